/* A job that waits must not hold memory, or a long queue would leave none for the job at its head. Its graphs and the
 * stored results that it names are pinned only on disk. What exists only in memory, which is large parameters and the
 * results of unstored runs, is `resident`, and is spilled to the store if the job has to wait. A spilled bundle belongs
 * to no row, so it is swept when the job ends. */
#include "server/app/log.h"
#include "server/jobs/job.h"

enum { LARGE_BYTES = 64 << 10 };

ew_status ew_job_set_params(ew_job *job, json_t *params) {
    size_t bytes = ew_json_footprint(params);
    job->large_params = bytes > LARGE_BYTES;
    double asked = json_number_value(json_object_get(params, "timeout")), limit = job->lane->token->limits.job_seconds;
    job->timeout = asked > 0 && limit > 0 ? EW_MIN(asked, limit) : EW_MAX(asked, limit);
    ew_task *owner = job->large_params ? &job->resident : &job->owner;
    EW_JSON(owner, job->spec.params, json_incref(params));
    return ew_charge(owner, bytes);
}

json_t *ew_job_brief_params(const ew_job *job) {
    json_t *shown = ew_params_shown(job->spec.params), *value;
    if (!job->large_params)
        return shown;
    json_t *brief = json_object();
    const char *name;
    json_object_foreach(shown, name, value) {
        bool large = ew_json_footprint(value) > LARGE_BYTES;
        json_object_set_new(brief, name, large ? json_string("(long, not shown)") : json_incref(value));
    }
    json_decref(shown);
    return brief;
}

ew_status ew_job_load_spec(ew_task *t, const ew_job *job, ew_job_spec *spec) {
    ew_store *store = job->jobs->ctx->store;
    *spec = job->spec;
    if (spec->params)
        return EW_OK;
    ew_bundle b;
    EW_TRY(job->stored ? ew_store_job_params(t, store, job->id, &b.header)
                       : ew_store_read(t, store, job->spilled_params, "", false, &b));
    spec->params = b.header;
    return ew_charge(t, ew_json_footprint(spec->params));
}

/* The bundle of the result that is the job's input under `key`; 0 if there is none, or it is only in memory. */
static int64_t bundle_at(const ew_job *job, const char *key) {
    return json_integer_value(json_array_get(json_object_get(job->spec.inputs, key), 1));
}

/* The copy that another job has made of this input, or 0. */
static int64_t find_copy(ew_jobs *jobs, const char *key) {
    int64_t bundle = 0;
    pthread_mutex_lock(&jobs->lock);
    for (const ew_job *other = jobs->newest; other && !bundle; other = other->older)
        bundle = bundle_at(other, key);
    pthread_mutex_unlock(&jobs->lock);
    return bundle;
}

ew_status ew_job_store_input(ew_task *t, const ew_job *job, const ew_result *result, int64_t *bundle) {
    ew_context *ctx = job->jobs->ctx;
    const char *key = ew_format(t, "job %s", result->job);
    EW_TRY(key ? EW_OK : ew_failure(t));
    if ((*bundle = find_copy(job->jobs, key)) && ew_store_pin(t, ctx->store, *bundle) == EW_OK)
        return EW_OK;
    ew_task_recover(t); /* that job may have ended just now, and its copy gone with it */
    return ew_store_result(t, ctx, result, bundle);
}

static ew_status spill_result(ew_task *t, ew_job *job, const char *id, json_t *bundles) {
    const ew_result *result;
    int64_t bundle;
    EW_TRY(ew_load_result(t, job->jobs->ctx, id, 0, &result));
    if (!result) /* it was deleted, as the job will say when it runs */
        return EW_OK;
    EW_TRY(ew_job_store_input(t, job, result, &bundle));
    EW_TRY(ew_store_pin(&job->owner, job->jobs->ctx->store, bundle));
    pthread_mutex_lock(&job->jobs->lock);
    json_integer_set(json_array_get(bundles, 1), bundle);
    pthread_mutex_unlock(&job->jobs->lock);
    return EW_OK;
}

static ew_status write_resident(ew_task *t, ew_job *job) {
    ew_store *store = job->jobs->ctx->store;
    const char *key;
    json_t *bundles;
    json_object_foreach(job->spec.inputs, key, bundles) {
        if (strncmp(key, "job ", 4) == 0 && !bundle_at(job, key))
            EW_TRY(spill_result(t, job, key + 4, bundles));
    }
    if (!job->large_params || job->stored) /* a stored job's row has them */
        return EW_OK;
    EW_TRY(ew_store_write(t, store, &(ew_bundle){.header = job->spec.params}, 0, &job->spilled_params));
    return ew_store_pin(&job->owner, store, job->spilled_params);
}

void ew_job_spill(ew_job *job) {
    if (!job->resident.held)
        return;
    ew_task t;
    ew_task_open(&t, &job->jobs->ctx->budget, NULL);
    t.patience = 1000;
    if (write_resident(&t, job) == EW_OK) {
        job->spec.params = job->large_params ? NULL : job->spec.params;
        ew_scope_close(&job->resident, 0);
    } else {
        ew_log("job id=%s waits with its inputs in memory: %s", job->id, t.error.detail);
        ew_task_recover(&job->owner);
    }
    ew_task_close(&t);
}
