/* A job's status, and the JSON that the API shows of it. */
#include "core/catalog/packed_pairs.h"
#include "core/table/parse.h"
#include "server/app/log.h"
#include "server/errors/problem.h"
#include "server/jobs/job.h"

ew_job_status ew_job_status_copy(const ew_job_status *status) {
    json_t *const values[] = {status->params, status->summary, status->notes, status->error, status->workers};
    for (size_t i = 0; i < EW_COUNT(values); i++)
        json_incref(values[i]);
    return *status;
}

void ew_job_status_release(void *object) {
    const ew_job_status *status = object;
    json_t *const values[] = {status->params, status->summary, status->notes, status->error, status->workers};
    for (size_t i = 0; i < EW_COUNT(values); i++)
        json_decref(values[i]);
}

ew_job_status ew_job_status_from_json(const json_t *json) {
    ew_job_status status = {.algorithm = ew_json_string_at(json, "algorithm"),
                            .revision = ew_json_integer_at(json, "revision"),
                            .params = json_incref(json_object_get(json, "params"))};
    memccpy(status.graph, ew_json_string_at(json, "graph"), '\0', EW_MAX_NAME_LENGTH);
    ew_parse_time(ew_text_of(ew_json_string_at(json, "created_at")), &status.created_at);
    return status;
}

static json_t *workers_of(const ew_job *job) {
    json_t *workers = json_array();
    for (unsigned i = 0; i < job->shard_count; i++) {
        unsigned first = 0;
        while (strcmp(job->shards[first].worker, job->shards[i].worker) != 0)
            first++;
        if (first == i && *job->shards[i].worker)
            json_array_append_new(workers, ew_json_text(job->shards[i].worker));
    }
    return workers;
}

static ew_job_status status_now(const ew_job *job) {
    ew_job_status status = ew_job_status_copy(&job->status);
    if (job->stage == EW_QUEUED) {
        status.state = "queued";
        status.waiting_for = !job->offered && ew_lane_is_at_limit(job->jobs, job->lane) ? "running_jobs"
                             : job->shards                                              ? "worker"
                             : job->needs                                               ? "memory"
                                                                                        : "turn";
    }
    if (job->stage != EW_RUNNING)
        return status;
    status.state = "running";
    status.started_at = job->started_at;
    status.seconds = ew_now() - job->started;
    status.peak = job->peak;
    status.workers = job->shards ? workers_of(job) : NULL;
    for (unsigned i = 0; job->shards && i < job->shard_count; i++) {
        status.progress += job->shards[i].progress / job->shard_count;
        if (!*status.phase && job->shards[i].state == EW_CLAIMED)
            memcpy(status.phase, job->shards[i].phase, sizeof status.phase);
    }
    if (job->task) {
        const char *phase = job->task->phase;
        memccpy(status.phase, phase ? phase : "", '\0', sizeof status.phase - 1);
        status.progress = job->task->progress;
        pthread_mutex_lock(&job->task->lock);
        status.peak = job->task->peak;
        pthread_mutex_unlock(&job->task->lock);
    }
    return status;
}

ew_job_status ew_job_status_final(const ew_job *job, const ew_error *error, const ew_result *result) {
    ew_job_status status = status_now(job);
    bool cancelled = error && error->status == EW_CANCELLED;
    status.state = cancelled ? "cancelled" : error ? "failed" : "succeeded";
    status.waiting_for = NULL;
    *status.phase = '\0';
    status.finished_at = ew_wall_clock();
    status.error = error && !cancelled ? ew_problem_of(error) : NULL;
    if (!error) {
        json_decref(status.params);
        status.progress = 1;
        status.params = json_incref(result->params);
        status.summary = json_incref(result->summary);
        status.notes = json_incref(result->notes);
    }
    return status;
}

static json_t *timestamp(int64_t microseconds) {
    char text[EW_TIMESTAMP_SIZE];
    ew_format_time(microseconds, text);
    return microseconds ? json_string(text) : json_null();
}

static json_t *rounded_if(bool known, double value) {
    return known ? json_real((double)(int64_t)(value * 1e6) / 1e6) : json_null();
}

static json_t *list_or(json_t *list, const char *otherwise) {
    return list ? json_incref(list) : json_pack("[s*]", otherwise);
}

static json_t *with_pairs_unpacked(json_t *params) {
    ew_text packed = ew_packed_pairs_text(json_object_get(params, "pairs"));
    if (!packed.bytes)
        return json_incref(params);
    json_t *shown = json_copy(params);
    json_object_set_new(shown, "pairs", json_loadb(packed.bytes, packed.length, 0, NULL));
    return shown;
}

json_t *ew_job_status_to_json(const char *id, const ew_job_status *status) {
    bool foreseeable = status->progress > 1e-6 && !status->finished_at;
    return json_pack(
        "{s:s, s:n, s:s, s:s, s:I, s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:I, s:O?, s:o, s:O?, s:s?, s:o, s:o,"
        " s:i, s:n}",
        "id", id, "name", "algorithm", status->algorithm, "graph", status->graph, "revision",
        (json_int_t)status->revision, "params", with_pairs_unpacked(status->params), "state", status->state, "progress",
        rounded_if(true, status->progress), "eta_seconds",
        rounded_if(foreseeable, status->seconds / status->progress - status->seconds), "created_at",
        timestamp(status->created_at), "started_at", timestamp(status->started_at), "finished_at",
        timestamp(status->finished_at), "seconds", rounded_if(status->started_at, status->seconds), "peak_bytes",
        (json_int_t)status->peak, "summary", status->summary, "notes", list_or(status->notes, NULL), "error",
        status->error, "waiting_for", status->waiting_for, "ran_on",
        list_or(status->workers, status->started_at ? "local" : NULL), "phase",
        *status->phase ? ew_json_text(status->phase) : json_null(), "bytes", 0, "expires_at");
}

json_t *ew_job_json(const ew_job *job) {
    ew_job_status status = status_now(job);
    json_t *json = ew_job_status_to_json(job->id, &status);
    ew_job_status_release(&status);
    return json;
}

bool ew_job_has_ended(const json_t *json) {
    return ew_json_string_at(json, "finished_at") != NULL;
}
