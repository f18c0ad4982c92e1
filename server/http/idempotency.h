/* Idempotency-Key: a request that is sent again is carried out once. */
#pragma once

#include "server/http/request.h"
#include "server/store/receipts.h"

/* Reads the request's key; and gives it, or NULL. Each prefix has keys of its own, so the prefix is put in front. That
 * of a read token is passed over, for it writes nothing. */
ew_status ew_read_idempotency_key(ew_task *t, ew_request *r);
const char *ew_idempotency_key(const ew_request *r);

/* Runs the handler of a route that writes a graph, unless the request has been carried out; then it gets that reply.
 * Errors: EW_CONFLICT if the key came with another request. */
ew_status ew_write_graph_once(ew_task *t, ew_request *r);

/* The receipt that such a handler must store with its write, or NULL if there is no key. The body must have ended. */
ew_status ew_make_receipt(ew_task *t, const ew_request *r, unsigned status, json_t *reply, const ew_receipt **receipt);

/* The same for a route that cancels or deletes a job. */
ew_status ew_end_job_once(ew_task *t, ew_request *r);

/* For a route that stores a job, which then keeps the key itself. Errors: EW_CONFLICT if the key has a receipt. */
ew_status ew_key_for_job(ew_task *t, const ew_request *r, const char **key);

/* When the request was first sent with its key, on ew_wall_clock(); the present if it has none. A repeat of a deletion
 * in bulk spares what has come since. */
ew_status ew_time_first_sent(ew_task *t, ew_request *r, int64_t *time);
