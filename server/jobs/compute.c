#include "server/jobs/compute.h"

typedef struct {
    ew_context *ctx;
    const json_t *inputs;
} sources;

static ew_status input_of(ew_task *t, const sources *s, const char *kind, const char *name, size_t index,
                          int64_t *bundle) {
    const char *key = ew_format(t, "%s %s", kind, name);
    if (!key)
        return ew_failure(t);
    const json_t *bundles = json_object_get(s->inputs, key);
    *bundle = json_integer_value(json_array_get(bundles, index));
    return bundles ? EW_OK : ew_fail(t, EW_NOT_FOUND, "The %s is not among this job's inputs.", key);
}

static ew_status bound_graph(ew_task *t, void *context, const char *name, ew_dataset *d) {
    const sources *s = context;
    int64_t revision;
    EW_TRY(input_of(t, s, "graph", name, 0, &revision));
    return ew_load_dataset(t, s->ctx, revision, true, d);
}

static ew_status bound_job(ew_task *t, void *context, const char *id, const ew_result **result) {
    const sources *s = context;
    int64_t bundle;
    EW_TRY(input_of(t, s, "job", id, 1, &bundle));
    EW_TRY(ew_load_result(t, s->ctx, id, bundle, result));
    return *result ? EW_OK : ew_fail(t, EW_NOT_FOUND, "The job '%s' was deleted before this one could read it.", id);
}

int64_t ew_spec_revision(const ew_job_spec *spec) {
    return json_integer_value(json_array_get(json_object_get(spec->inputs, "revision"), 0));
}

static ew_status compute_result(ew_task *t, ew_context *ctx, const ew_job_spec *spec, const ew_shard *shard,
                                ew_result *result) {
    const ew_resolver resolver = {bound_graph, bound_job, &(sources){ctx, spec->inputs}};
    ew_dataset d;
    json_t *used;
    EW_TRY(ew_open_dataset(t, ctx, ew_spec_revision(spec), &d));
    EW_TRY(ew_catalog_run_shard(t, spec->algorithm, &d, spec->params, &resolver, shard, result, &used));
    t->deadline = 0; /* the work is done, and putting it away does not count */
    t->memory_limit = 0;
    return ew_result_finish(t, spec->algorithm->name, used, &d, result);
}

ew_status ew_compute(ew_task *t, ew_context *ctx, const ew_job_spec *spec, const ew_shard *shard, ew_result *result) {
    ew_status status = compute_result(t, ctx, spec, shard, result);
    if (status != EW_TOO_LARGE || !t->memory_limit || t->wanted <= t->memory_limit)
        return status;
    ew_task_recover(t);
    return ew_fail(t, EW_TOO_LARGE,
                   "This needs at least %zu bytes of memory, and its token's limit job_memory is %zu. Use a smaller "
                   "graph, smaller parameters or fewer threads.",
                   t->wanted, t->memory_limit);
}
