/* Pieces of SQL about the rows of jobs and graphs. */
#pragma once

/* clang-format off */

#define EW_KEEP_JOBS "(SELECT keep_jobs FROM retention)"

/* A job's record, with what may have changed since that was written. */
#define EW_JOB_UP_TO_DATE(column)                                                                         \
    "json_set(" column ", '$.name', name, '$.state', state, '$.bytes', bytes, '$.expires_at',"            \
    " strftime('%Y-%m-%dT%H:%M:%fZ',"                                                                     \
    "  (kept_since + coalesce(expires_in, iif(name ISNULL, " EW_KEEP_JOBS ", NULL))) / 1e3, 'unixepoch'))"

/* What a bundle takes on disk, counting the chunks that it shares; 0 for NULL. */
#define EW_BUNDLE_BYTES(id)                                                     \
    "(coalesce((SELECT sum(size) FROM links WHERE bundle = " id "), 0)"         \
    " + coalesce((SELECT length(header) FROM bundles WHERE bundles.id = " id "), 0))"

#define EW_MEASURE_JOBS "UPDATE jobs SET bytes = length(record) + length(params) + " EW_BUNDLE_BYTES("jobs.result")

/* clang-format on */
