/* Compressing a reply while it is written. */
#pragma once

#include "server/http/request.h"

/* The coding that Accept-Encoding rates highest; zstd among equals. */
ew_coding ew_accepted_coding(const ew_request *r);

/* As in Content-Encoding. */
const char *ew_coding_name(ew_coding coding);

/* Runs write(), and passes what it writes on to `sink` in this coding. It holds a few megabytes at most, and the bytes
 * do not depend on the number of threads. */
ew_status ew_write_encoded(ew_task *t, ew_coding coding, ew_body_writer *write, const void *context, ew_sink sink);
