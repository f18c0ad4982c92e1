/* The result of a job as the file of a write. */
#pragma once

#include "core/catalog/result.h"
#include "core/io/builder.h"
#include "server/cache/context.h"

/* Reads it as `args`, the request's parameters, say. Its columns are given its provenance. */
ew_status ew_read_result(ew_task *t, ew_context *ctx, const ew_result *result, const json_t *args, ew_builder *builder,
                         ew_dataset *d);

/* Whether a row of the result speaks of its pair in both directions. */
bool ew_result_is_undirected(const ew_result *result);
