/* From a request to a job: binding its inputs, and looking for an equal job before making a new one. */
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stb/stb_sprintf.h>

#include "server/app/embed.h"
#include "server/app/log.h"
#include "server/app/secret.h"
#include "server/errors/status.h"
#include "server/jobs/job.h"

static ew_status add_input(ew_task *t, ew_job *job, const char *kind, const char *name, json_t *bundles) {
    EW_JSON(t, bundles, bundles);
    const char *key = ew_format(t, "%s %s", kind, name);
    return key ? ew_json_set(t, job->spec.inputs, key, json_incref(bundles)) : ew_failure(t);
}

/* A job is filed under its name, or else under its token's prefix. A token without a prefix can join what belongs to
 * several teams, so its job is filed under what the names of all its graphs begin with, and is no team's if it reads
 * another job. */
static void file_job(ew_job *job, const ew_job_request *request) {
    const char *prefix = job->lane->token->prefix, *key;
    char *filed_under = job->status.filed_under;
    const json_t *bundles;
    memccpy(filed_under, request->name ? request->name : *prefix ? prefix : request->graph, '\0', EW_MAX_NAME_LENGTH);
    if (request->name || *prefix)
        return;
    json_object_foreach(job->spec.inputs, key, bundles) {
        const char *other = strncmp(key, "graph ", 6) == 0 ? key + 6 : strncmp(key, "job ", 4) == 0 ? "" : filed_under;
        size_t common = 0;
        while (filed_under[common] && filed_under[common] == other[common])
            common++;
        filed_under[common] = '\0';
    }
}

static ew_status bind_graph(ew_task *t, void *context, const char *name, ew_dataset *d) {
    ew_job *job = context;
    int64_t revision;
    EW_TRY(ew_store_require_graph(&job->owner, job->jobs->ctx->store, name, &revision, NULL));
    EW_TRY(add_input(t, job, "graph", name, json_pack("[I]", (json_int_t)revision)));
    return ew_open_dataset(t, job->jobs->ctx, revision, d);
}

/* A stored job must be able to run after a restart, so an input that was only in memory is stored with it. */
static ew_status bind_job(ew_task *t, void *context, const char *name, const ew_result **result) {
    ew_job *job = context;
    json_t *json;
    int64_t bundle;
    EW_TRY(ew_jobs_get(t, job->jobs, name, (ew_waiter){0}, &json));
    EW_TRY(ew_find_result(t, job->jobs, json, result, &bundle));
    const char *id = (*result)->job;
    if (job->stored && !bundle)
        EW_TRY(ew_job_store_input(t, job, *result, &bundle));
    EW_TRY(bundle ? ew_store_pin(&job->owner, job->jobs->ctx->store, bundle)
                  : ew_load_result(&job->resident, job->jobs->ctx, id, 0, &(const ew_result *){NULL}));
    return add_input(t, job, "job", id, json_pack("[i, I]", 0, (json_int_t)bundle));
}

static void write_key(ew_digest digest, char key[EW_KEY_SIZE]) {
    stbsp_snprintf(key, EW_KEY_SIZE, "%016" PRIx64 "%016" PRIx64, digest.high64, digest.low64);
}

/* Covers all that decides the result's bytes, and the prefix, for one team must not be given another's job.
 * Nor may a job that expires stand in for one that is to stay. */
static void make_key(ew_job *job, ew_isa isa, bool expires) {
    static const char *const no_bearing[] = {"threads", "timeout", NULL};
    const char *name = job->spec.algorithm->name, *prefix = job->lane->token->prefix;
    ew_digest parts[] = {ew_digest_of(ew_build, strlen(ew_build)), {.low64 = isa, .high64 = expires},
                         ew_digest_of(name, strlen(name)),         ew_digest_of(prefix, strlen(prefix)),
                         ew_json_digest(job->spec.inputs, NULL),   ew_json_digest(job->spec.params, no_bearing)};
    write_key(ew_digest_of(parts, sizeof parts), job->key);
}

static ew_status bind_inputs(ew_task *t, ew_job *job, const ew_job_request *request) {
    ew_dataset d;
    json_t *params;
    int64_t revision;
    job->spec.algorithm = request->algorithm;
    job->stored = request->stored;
    EW_TRY(ew_store_require_graph(&job->owner, job->jobs->ctx->store, request->graph, &revision, NULL));
    if (request->check_revision)
        EW_TRY(request->check_revision(t, request->waiter.context, revision));
    EW_JSON(&job->owner, job->spec.inputs, json_pack("{s:[I]}", "revision", (json_int_t)revision));
    EW_TRY(ew_open_dataset(t, job->jobs->ctx, revision, &d));
    const ew_resolver resolver = {bind_graph, bind_job, job, !request->stored && isinf(request->waiter.seconds)};
    EW_TRY(ew_catalog_bind(t, request->algorithm, &d, request->params, &resolver, &params));
    EW_TRY(ew_job_set_params(job, params));
    make_key(job, t->isa, request->expires_in > 0);
    return ew_job_divide(t, job);
}

static ew_status find_finished(ew_task *t, const ew_job *job, const char **id, const ew_result **result) {
    json_t *row = NULL;
    if (!job->stored)
        EW_TRY(ew_unstored_by_key(t, job->jobs->ctx, job->key, result));
    if (!*result)
        EW_TRY(ew_store_job(t, job->jobs->ctx->store, EW_BY_KEY, job->key, &row));
    *id = *result ? (*result)->job : ew_json_string_at(json_object_get(row, "record"), "id");
    bool renews = job->stored && ew_json_string_at(json_object_get(row, "record"), "expires_at");
    return renews ? ew_store_renew_job(t, job->jobs->ctx->store, *id) : EW_OK;
}

/* The last client to leave a job cancels it, unless it is stored or was released. */
static void remove_client(void *object) {
    ew_job *job = object;
    pthread_mutex_lock(&job->jobs->lock);
    bool abandoned = --job->clients == 0 && !job->stored && !job->released && job->stage != EW_ENDED;
    job->abandoned = abandoned; /* nobody may join it now */
    pthread_mutex_unlock(&job->jobs->lock);
    if (abandoned)
        ew_job_cancel(job);
    ew_job_unref(job);
}

/* Called with the lock, which it releases. */
static ew_status add_client(ew_task *t, ew_job *job, const char **id) {
    job->references++;
    job->clients++;
    pthread_mutex_unlock(&job->jobs->lock);
    *id = job->id;
    return ew_defer(t, remove_client, job);
}

/* A job with a timeout of its own is not shared, for it may fail where an equal one would not. Nor is one shared
 * between tokens, for their limits differ, and a read token may cancel its own. */
static ew_status join_unfinished(ew_task *t, const ew_job *job, const char **id) {
    ew_jobs *jobs = job->jobs;
    ew_job *other;
    if (job->timeout != job->lane->token->limits.job_seconds)
        return EW_OK;
    pthread_mutex_lock(&jobs->lock);
    TAILQ_FOREACH(other, &job->lane->jobs, in_lane) {
        if (other->stored == job->stored && !other->abandoned && strcmp(other->key, job->key) == 0 &&
            other->timeout == job->timeout)
            return add_client(t, other, id);
    }
    pthread_mutex_unlock(&jobs->lock);
    return EW_OK;
}

/* Finds the job that an earlier request with the same idempotency key made. `digest` is set to a digest of the request.
 */
static ew_status find_retried(ew_task *t, ew_jobs *jobs, const ew_job_request *request, char digest[EW_KEY_SIZE],
                              const char **id) {
    json_t *asked, *row;
    if (!*request->idempotency)
        return ew_fail(t, EW_BAD_REQUEST, "Idempotency-Key is empty. Leave it out, or give each job its own.");
    EW_JSON(t, asked,
            json_pack("[s, s, s?, O?]", request->algorithm->name, request->graph, request->name, request->params));
    if (request->replace)
        EW_TRY(ew_json_append(t, asked, json_true()));
    if (request->expires_in)
        EW_TRY(ew_json_append(t, asked, json_integer(request->expires_in)));
    write_key(ew_json_digest(asked, NULL), digest);
    EW_TRY(ew_store_lock_name(t, jobs->ctx->store, request->idempotency));
    EW_TRY(ew_store_job(t, jobs->ctx->store, EW_BY_IDEMPOTENCY, request->idempotency, &row));
    if (row && strcmp(ew_json_string_at(row, "request"), digest) != 0)
        return ew_fail(t, EW_CONFLICT,
                       "This Idempotency-Key was used for a different job. Send a new key for each job.");
    *id = ew_json_string_at(json_object_get(row, "record"), "id");
    return EW_OK;
}

static ew_status admit(ew_task *t, const ew_job *job) {
    pthread_mutex_lock(&job->jobs->lock);
    ew_status status = ew_check_queue(t, job->jobs, job->lane);
    pthread_mutex_unlock(&job->jobs->lock);
    return status;
}

static ew_status store_job(ew_task *t, const ew_job *job, const ew_job_request *request, const char *digest) {
    ew_new_job row = {NULL,   job->spec.params, job->spec.inputs,        job->key,           request->idempotency,
                      digest, request->replace, job->status.filed_under, request->expires_in};
    EW_JSON(t, row.record, ew_job_status_to_json(job->id, &job->status));
    EW_TRY(ew_json_set(t, row.record, "name", ew_json_text(request->name)));
    return ew_store_add_job(t, job->jobs->ctx->store, &row);
}

/* `digest` stands for what was asked, if that came with an idempotency key. */
static ew_status launch(ew_task *t, ew_job *job, const ew_job_request *request, const char *digest, const char **id,
                        const ew_result **result) {
    EW_TRY(admit(t, job));
    memcpy(job->id, "j_", 2);
    EW_TRY(ew_random_text(t, job->id + 2, EW_ID_SIZE - 3));
    job->status = (ew_job_status){.algorithm = request->algorithm->name,
                                  .state = "queued",
                                  .revision = ew_spec_revision(&job->spec),
                                  .created_at = ew_wall_clock(),
                                  .params = ew_job_brief_params(job)};
    memccpy(job->status.graph, request->graph, '\0', EW_MAX_NAME_LENGTH);
    memccpy(job->request_id, request->request_id, '\0', sizeof job->request_id - 1);
    memccpy(job->name, request->name ? request->name : "", '\0', EW_MAX_NAME_LENGTH);
    file_job(job, request);
    if (job->stored)
        EW_TRY(store_job(t, job, request, digest));
    job->references++;
    job->clients++;
    job->client_bytes = isinf(request->waiter.seconds) ? t->owned : 0;
    *id = job->id;
    *result = ew_job_enqueue(job, request->waiter);
    if (*result && !job->stored)
        ew_unstored_note_answered(job);
    return ew_defer(t, remove_client, job);
}

ew_status ew_jobs_submit(ew_task *t, ew_jobs *jobs, const ew_job_request *request, const char **id,
                         const ew_result **result) {
    assert(request->stored || (!request->name && !request->idempotency));
    char digest[EW_KEY_SIZE];
    *id = NULL;
    *result = NULL;
    if (request->name && !ew_token_owns(ew_caller(t), request->name))
        return ew_no_job(t, request->name);
    if (request->idempotency)
        EW_TRY(find_retried(t, jobs, request, digest, id));
    if (*id)
        return EW_OK;
    ew_job *job = ew_job_new(t, jobs);
    EW_TRY(job ? ew_defer(t, ew_job_unref, job) : ew_failure(t));
    ew_scope scope = ew_scope_open(t); /* a client that waits must not pin what binding looked at */
    EW_TRY(bind_inputs(t, job, request));
    ew_scope_close(t, scope);
    if (request->reuse)
        EW_TRY(find_finished(t, job, id, result));
    if (request->reuse && !*id)
        EW_TRY(join_unfinished(t, job, id));
    return *id ? EW_OK : launch(t, job, request, request->idempotency ? digest : NULL, id, result);
}

ew_status ew_jobs_cancel_as_reader(ew_task *t, ew_jobs *jobs, const char *id) {
    json_t *ended;
    pthread_mutex_lock(&jobs->lock);
    const ew_job *job = ew_job_find(jobs, id);
    bool own = job && job->lane->token == ew_caller(t);
    pthread_mutex_unlock(&jobs->lock);
    if (own)
        return ew_jobs_cancel(t, jobs, id);
    EW_TRY(ew_unstored_json(t, jobs->ctx, id, &ended)); /* its run may have just ended */
    if (!ended && *ew_caller(t)->prefix) /* to a team, what it cannot see is absent before it is forbidden */
        EW_TRY(ew_jobs_get(t, jobs, id, (ew_waiter){0}, &(json_t *){NULL}));
    return ended ? EW_OK : ew_fail(t, EW_FORBIDDEN, "A read token may cancel only the runs that were made with it.");
}

void ew_jobs_release(ew_jobs *jobs, const char *id) {
    pthread_mutex_lock(&jobs->lock);
    ew_job *job = ew_job_find(jobs, id);
    if (job && !job->released && !job->stored) {
        job->released = true;
        ew_job_announce(job);
    }
    pthread_mutex_unlock(&jobs->lock);
}
