/* An SQL expression is a program, and may never end. One that a request evaluates itself, outside any job, is held as a
 * job is: it stops when its client leaves, and at its token's `job_seconds` and `job_memory`.
 *
 *     ew_begin_filtering(r);
 *     EW_TRY(ew_end_filtering(r, work(t)));
 *
 * Neither does anything for a request without an expression. */
#pragma once

#include "server/http/request.h"

void ew_begin_filtering(ew_request *r);

/* Gives `status` back, and has the error name the limit if one was passed. */
ew_status ew_end_filtering(ew_request *r, ew_status status);
