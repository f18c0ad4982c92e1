/* In the cache, "job ID" holds a job's status and its key; "run KEY" holds the id of the latest job that succeeded with
 * that key. When a result is computed again the new copy takes the old one's place, for they are the same bytes. */
#include <stb/stb_sprintf.h>

#include "server/jobs/job.h"

enum { MAX_KEY_LENGTH = 64 };

static const double QUICK_SECONDS = 0.002;

typedef struct {
    const ew_job *job;
    const ew_job_status *status;
} ending;

typedef struct {
    ew_job_status status;
    char key[EW_KEY_SIZE];
} ended_job;

static const char *cache_key(char key[MAX_KEY_LENGTH], const char *kind, const char *value) {
    stbsp_snprintf(key, MAX_KEY_LENGTH, "%s %s", kind, value);
    return key;
}

static ew_status find(ew_task *t, ew_context *ctx, const char *kind, const char *value, const void **found) {
    return ew_cache_get(t, ctx->cache, cache_key((char[MAX_KEY_LENGTH]){""}, kind, value), NULL, NULL, found);
}

static ew_status build_ended(ew_task *t, const void *context, const void **value) {
    const ending *e = context;
    ended_job *ended;
    EW_NEW(t, ended, 1);
    ended->status = ew_job_status_copy(e->status);
    memcpy(ended->key, e->job->key, EW_KEY_SIZE);
    *value = ended;
    EW_TRY(ew_defer(t, ew_job_status_release, &ended->status));
    return ew_charge(t, ew_json_footprint(e->status->params) + ew_json_footprint(e->status->summary) +
                            ew_json_footprint(e->status->notes) + ew_json_footprint(e->status->error));
}

static ew_status build_id(ew_task *t, const void *id, const void **value) {
    return (*value = ew_copy(t, id, EW_ID_SIZE)) ? EW_OK : ew_failure(t);
}

ew_status ew_unstored_keep(ew_task *t, const ew_job *job, const ew_job_status *status) {
    ew_context *ctx = job->jobs->ctx;
    char key[MAX_KEY_LENGTH];
    const void *kept;
    EW_TRY(ew_cache_get(t, ctx->cache, cache_key(key, "job", job->id), build_ended, &(ending){job, status}, &kept));
    if (!status->summary)
        return EW_OK;
    EW_TRY(ew_cache_get(t, ctx->cache, cache_key(key, "run", job->key), build_id, job->id, &kept));
    if (strcmp(kept, job->id) == 0)
        return EW_OK;
    ew_drop_result(ctx, kept, false);
    ew_cache_drop(ctx->cache, key);
    return ew_cache_get(t, ctx->cache, key, build_id, job->id, &kept);
}

void ew_unstored_note_answered(const ew_job *job) {
    ew_jobs *jobs = job->jobs;
    ew_quick_run name;
    char key[MAX_KEY_LENGTH];
    if (job->status.seconds > QUICK_SECONDS)
        return;
    memcpy(name.id, job->id, sizeof name.id);
    memcpy(name.key, job->key, sizeof name.key);
    pthread_mutex_lock(&jobs->lock);
    ew_quick_run *oldest = &jobs->quick[jobs->quick_count++ % EW_QUICK_RUNS];
    EW_SWAP(name, *oldest);
    pthread_mutex_unlock(&jobs->lock);
    if (!*name.id)
        return;
    ew_cache_evict(jobs->ctx->cache, cache_key(key, "run", name.key));
    ew_cache_evict(jobs->ctx->cache, cache_key(key, "job", name.id));
    ew_drop_result(jobs->ctx, name.id, false);
}

ew_status ew_unstored_json(ew_task *t, ew_context *ctx, const char *id, json_t **json) {
    const void *found;
    *json = NULL;
    EW_TRY(find(t, ctx, "job", id, &found));
    const ended_job *ended = found;
    if (ended && ew_token_owns(ew_caller(t), ended->status.filed_under))
        EW_JSON(t, *json, ew_job_status_to_json(id, &ended->status));
    return EW_OK;
}

void ew_unstored_drop(ew_context *ctx, const char *id) {
    ew_cache_drop(ctx->cache, cache_key((char[MAX_KEY_LENGTH]){""}, "job", id));
}

/* The job's status is pinned too, for its id is about to be given out. */
ew_status ew_unstored_by_key(ew_task *t, ew_context *ctx, const char *key, const ew_result **result) {
    const void *id, *ended = NULL;
    *result = NULL;
    EW_TRY(find(t, ctx, "run", key, &id));
    if (id)
        EW_TRY(find(t, ctx, "job", id, &ended));
    return ended ? ew_load_result(t, ctx, id, 0, result) : EW_OK;
}

ew_status ew_unstored_successor(ew_task *t, ew_context *ctx, const char *id, const ew_result **result) {
    const void *ended;
    *result = NULL;
    EW_TRY(find(t, ctx, "job", id, &ended));
    return ended ? ew_unstored_by_key(t, ctx, ((const ended_job *)ended)->key, result) : EW_OK;
}
