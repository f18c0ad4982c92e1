/* If-Match and If-None-Match (RFC 9110, 13.1).
 *
 * An entity tag is REVISION-VARIANT-CODING. The variant is a digest of all else that decides the bytes. A graph's
 * record has no variant, a list has no revision, and a reply that is not compressed has no coding. A read is answered
 * with 304 by the whole tag; every other condition looks only at the revision. */
#pragma once

#include "server/http/request.h"

bool ew_has_conditions(const ew_request *r);

/* Tests them against a revision, which is 0 if there is no such graph. Errors: EW_PRECONDITION_FAILED. */
ew_status ew_check_conditions(ew_task *t, const ew_request *r, int64_t revision);

/* For a write: tests them against the graph in the path as it is now, so that no upload is read in vain. */
ew_status ew_check_conditions_early(ew_task *t, const ew_request *r);

/* The id of the job in the path, if they hold for the revision that it read. Errors: EW_NOT_FOUND too. */
ew_status ew_identify_job(ew_task *t, const ew_request *r, const char **id);

/* Gives the reply that is about to be set its tag. One of `revision` and `variant` may be 0 for none. A GET that is not
 * given a tag gets one from its bytes, unless it is long. */
void ew_tag_reply(ew_request *r, int64_t revision, uint64_t variant);

/* A variant for the request's route and parameters, and whatever `rest` says. Work it out before reading what `rest`
 * stands for: a tag that is older than its bytes costs one more reply, but one that is newer would keep them for good.
 */
uint64_t ew_variant_of(const ew_request *r, const char *rest);

/* Whether this is a GET whose If-None-Match has that tag, so that it is to be answered with 304. */
bool ew_client_has_reply(ew_request *r);
