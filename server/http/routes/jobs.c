/* Running algorithms, and looking after jobs. */
#include <math.h>
#include <stdio.h>

#include "core/table/parse.h"
#include "server/errors/status.h"
#include "server/http/conditions.h"
#include "server/http/idempotency.h"
#include "server/http/tables.h"

/* clang-format off */
#define KEEPING_PARAMS                                                                                          \
    {"name", EW_PARAM_TEXT, "A name to find the job by. A named job stays on disk until it is deleted."},       \
    {"replace", EW_PARAM_BOOL, "If the name is in use, move it to this job once that succeeds.",                \
     .default_value = "false"},                                                                                 \
    {"expires_in", EW_PARAM_TEXT, "Store the job, and delete it this long after it ends: seconds, or as in 30d."}
/* clang-format on */

static const ew_param run_params[] = {KEEPING_PARAMS,
                                      {"wait", EW_PARAM_NUMBER,
                                       "Seconds after which a job that is unfinished comes back as 202, and goes on.",
                                       .range = "[0, inf)"},
                                      {0}};

static const ew_param submit_params[] = {{"algorithm", EW_PARAM_TEXT, "The algorithm's name.", .required = true},
                                         {"graph", EW_PARAM_TEXT, "The graph's name.", .required = true},
                                         {"params", EW_PARAM_OBJECT, "The algorithm's parameters."},
                                         KEEPING_PARAMS,
                                         {0}};

static const ew_param filter_params[] = {
    {"graph", EW_PARAM_TEXT, "Only the jobs on this graph."},
    {"state", EW_PARAM_TEXT, "Only the jobs in this state.", .choices = "queued|running|succeeded|failed|cancelled"},
    {"algorithm", EW_PARAM_TEXT, "Only the jobs of this algorithm."},
    {"before", EW_PARAM_TEXT,
     "Only the jobs that were submitted before this date or time, as in 2030-01-31T12:00:00Z."},
    {0}};

static const ew_param page_params[] = {
    {"after", EW_PARAM_TEXT, "Only the jobs after this place in the list: the `next` of the page before."},
    {"limit", EW_PARAM_INTEGER, "The most jobs to return.", .default_value = "100", .range = "[0, inf)"},
    {"offset", EW_PARAM_INTEGER, "How many jobs to skip.", .default_value = "0", .range = "[0, inf)"},
    {0}};

static const ew_param wait_params[] = {
    {"wait", EW_PARAM_NUMBER, "Seconds to wait for the job to end.", .range = "[0, inf)"}, {0}};

static ew_status read_keeping(ew_task *t, const ew_request *r, ew_job_request *job) {
    job->request_id = r->id;
    job->name = ew_json_string_at(r->args, "name");
    job->replace = json_is_true(json_object_get(r->args, "replace"));
    EW_TRY(ew_read_lifetime(t, "expires_in", ew_json_string_at(r->args, "expires_in"), &job->expires_in));
    if (job->expires_in && r->read_only)
        return ew_fail_param(t, EW_FORBIDDEN, "expires_in", "A read token stores no job. Leave 'expires_in' out.");
    if (job->name && r->read_only)
        return ew_fail_param(t, EW_FORBIDDEN, "name", "A read token cannot name a job. Leave 'name' out.");
    return job->name ? ew_check_name(t, "job", job->name) : EW_OK;
}

static ew_status reply_accepted(ew_request *r, const json_t *json) {
    EW_TRY(ew_reply_json(r, MHD_HTTP_ACCEPTED, json));
    EW_TRY(ew_reply_header(r, "Edgewise-Job", "%s", ew_json_string_at(json, "id")));
    return ew_reply_location(r, "jobs", ew_json_string_at(json, "id"));
}

/* A run is answered with the node columns of the revision that it ran on, which its job has pinned for the client.
 * One with a key may be a retry, long after that revision has gone, so it is answered as a job's result is. */
static ew_status reply_result(ew_task *t, ew_request *r, const ew_result *result) {
    ew_dataset d = result->dataset;
    if (r->algorithm && !ew_idempotency_key(r) && ew_names_columns(r))
        EW_TRY(ew_open_dataset(t, r->service->ctx, d.revision, &d));
    return ew_reply_table(r, &d, &result->table, result);
}

static ew_status reply_result_of_job(ew_task *t, ew_request *r, const json_t *json) {
    const ew_result *result;
    EW_TRY(ew_jobs_result(t, r->service->jobs, json, &result));
    return reply_result(t, r, result);
}

/* If only the reply fails, as for a wrong `sort`, the job has its name, and the same run again would be a conflict. */
static ew_status reply_named_result(ew_task *t, ew_request *r, const json_t *json) {
    ew_status status = reply_result_of_job(t, r, json);
    size_t length = strlen(t->error.detail);
    if (status != EW_OK && strcmp(ew_json_string_at(json, "state"), "succeeded") == 0)
        snprintf(t->error.detail + length, sizeof t->error.detail - length,
                 " The job itself succeeded: GET /v1/jobs/%s/result.", ew_json_string_at(r->args, "name"));
    return status;
}

static ew_status check_revision(ew_task *t, void *request, int64_t revision) {
    return ew_check_conditions(t, request, revision);
}

/* Stores a job, or finds the one that the request's key stored. Submitting holds the key's lock until its scope
 * closes, so it does not wait for the job. */
static ew_status store_job(ew_task *t, ew_request *r, ew_job_request job, const char **id) {
    char *copy;
    const ew_result *result;
    EW_NEW(t, copy, EW_MAX_NAME_LENGTH + 1);
    job.stored = true;
    job.waiter = ew_waiter_of(r, 0);
    job.check_revision = check_revision;
    ew_scope scope = ew_scope_open(t);
    EW_TRY(ew_key_for_job(t, r, &job.idempotency));
    EW_TRY(ew_jobs_submit(t, r->service->jobs, &job, id, &result));
    memccpy(copy, *id, '\0', EW_MAX_NAME_LENGTH);
    ew_scope_close(t, scope);
    *id = copy;
    return EW_OK;
}

static ew_status run(ew_task *t, ew_request *r) {
    const char *cache_control = ew_header(r, "Cache-Control");
    const json_t *wait = json_object_get(r->args, "wait");
    ew_job_request job = {
        .algorithm = r->algorithm, .graph = r->name, .params = r->given, .check_revision = check_revision};
    const char *id;
    const ew_result *result = NULL;
    json_t *json;
    EW_TRY(read_keeping(t, r, &job));
    job.waiter = ew_waiter_of(r, wait ? json_number_value(wait) : INFINITY);
    job.stored = job.name || job.expires_in || (r->algorithm->apply && !r->read_only);
    bool keyed = job.stored && ew_idempotency_key(r); /* any other run writes nothing */
    job.reuse = !job.name && !job.expires_in && !keyed && !(cache_control && strcasestr(cache_control, "no-cache"));
    EW_TRY(keyed ? store_job(t, r, job, &id) : ew_jobs_submit(t, r->service->jobs, &job, &id, &result));
    if (result && !job.name)
        return reply_result(t, r, result);
    job.waiter.seconds -= ew_now() - r->started;
    EW_TRY(ew_jobs_get(t, r->service->jobs, id, job.waiter, &json));
    if (ew_job_has_ended(json))
        return job.name ? reply_named_result(t, r, json) : reply_result_of_job(t, r, json);
    ew_jobs_release(r->service->jobs, id);
    return reply_accepted(r, json);
}

static ew_status submit(ew_task *t, ew_request *r) {
    ew_job_request job = {.graph = ew_json_string_at(r->args, "graph"), .params = json_object_get(r->args, "params")};
    const char *id;
    json_t *json;
    EW_TRY(read_keeping(t, r, &job));
    EW_TRY(ew_catalog_require(t, ew_json_string_at(r->args, "algorithm"), &job.algorithm));
    EW_TRY(store_job(t, r, job, &id));
    EW_TRY(ew_jobs_get(t, r->service->jobs, id, (ew_waiter){0}, &json));
    return reply_accepted(r, json);
}

static ew_status read_filter(ew_task *t, const ew_request *r, ew_job_filter *filter) {
    const char *before = ew_json_string_at(r->args, "before");
    const ew_algorithm *known;
    int64_t time;
    char *text;
    *filter = (ew_job_filter){ew_json_string_at(r->args, "graph"), ew_json_string_at(r->args, "state"),
                              ew_json_string_at(r->args, "algorithm")};
    if (filter->algorithm)
        EW_TRY(ew_catalog_require(t, filter->algorithm, &known));
    if (!before)
        return EW_OK;
    if (!ew_parse_time(ew_text_of(before), &time))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "before",
                             "'before' must be a date or time such as 2030-01-31 or 2030-01-31T12:00:00Z, not '%.60s'.",
                             before);
    EW_NEW(t, text, EW_TIMESTAMP_SIZE);
    ew_format_time(EW_MAX(time, 0), text);
    filter->before = text;
    return EW_OK;
}

static ew_status read_place(ew_task *t, const char *text, ew_job_place *place) {
    const char *mark = strchr(text, '_');
    ew_text time = {text, mark ? (size_t)(mark - text) : 0};
    if (!mark || !ew_parse_time(time, &(int64_t){0}) || !ew_parse_integer(ew_text_of(mark + 1), &place->number))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "after", "'after' must be the `next` of a page of jobs.");
    return (place->created_at = ew_copy(t, time.bytes, time.length)) ? EW_OK : ew_failure(t);
}

static ew_status list_jobs(ew_task *t, ew_request *r) {
    ew_job_filter filter;
    json_t *page;
    EW_TRY(read_filter(t, r, &filter));
    filter.offset = ew_json_integer_at(r->args, "offset");
    filter.limit = ew_json_integer_at(r->args, "limit");
    if (json_object_get(r->args, "after"))
        EW_TRY(read_place(t, ew_json_string_at(r->args, "after"), &filter.after));
    EW_TRY(ew_jobs_list(t, r->service->jobs, filter, &page));
    return ew_reply_json(r, MHD_HTTP_OK, page);
}

static ew_status delete_jobs(ew_task *t, ew_request *r) {
    ew_job_filter filter;
    size_t count;
    json_t *reply;
    int64_t sent;
    char until[EW_TIMESTAMP_SIZE];
    EW_TRY(read_filter(t, r, &filter));
    if (!filter.graph && !filter.state && !filter.algorithm && !filter.before)
        return ew_fail(t, EW_INVALID_PARAMETER, "Say which jobs to delete, by graph, state, algorithm or before.");
    EW_TRY(ew_time_first_sent(t, r, &sent));
    ew_format_time(sent + 1000, until); /* times are kept to the millisecond */
    if (!filter.before || strcmp(until, filter.before) < 0)
        filter.before = until;
    EW_TRY(ew_jobs_delete_all(t, r->service->jobs, filter, &count));
    EW_JSON(t, reply, json_pack("{s:I}", "deleted", (json_int_t)count));
    return ew_reply_json(r, MHD_HTTP_OK, reply);
}

static ew_status await_job(ew_task *t, ew_request *r, json_t **json) {
    double seconds = json_number_value(json_object_get(r->args, "wait"));
    return ew_jobs_get(t, r->service->jobs, r->name, ew_waiter_of(r, seconds), json);
}

static ew_status get_job(ew_task *t, ew_request *r) {
    json_t *json;
    EW_TRY(await_job(t, r, &json));
    r->representation.revision = ew_json_integer_at(json, "revision");
    return ew_reply_json(r, MHD_HTTP_OK, json);
}

static ew_status get_result(ew_task *t, ew_request *r) {
    json_t *json;
    EW_TRY(await_job(t, r, &json));
    return reply_result_of_job(t, r, json);
}

static ew_status cancel_job(ew_task *t, ew_request *r) {
    ew_jobs *jobs = r->service->jobs;
    EW_TRY(r->read_only ? ew_jobs_cancel_as_reader(t, jobs, r->name) : ew_jobs_cancel(t, jobs, r->name));
    return get_job(t, r);
}

static ew_status delete_job(ew_task *t, ew_request *r) {
    EW_TRY(ew_jobs_delete(t, r->service->jobs, r->name));
    return ew_reply_empty(r);
}

EW_ROUTES(jobs) = {
    {"POST",
     "/v1/graphs/{name}/run/{algorithm}",
     run,
     EW_NEEDS_READ,
     EW_JSON_BODY,
     {run_params, ew_table_params},
     true},
    {"POST", "/v1/jobs", submit, EW_NEEDS_WRITE, EW_JSON_BODY, {submit_params}},
    {"GET", "/v1/jobs", list_jobs, EW_NEEDS_READ, .params = {filter_params, page_params}},
    {"DELETE", "/v1/jobs", delete_jobs, EW_NEEDS_WRITE, .params = {filter_params}},
    {"GET", "/v1/jobs/{job}", get_job, EW_NEEDS_READ, .params = {wait_params}},
    {"DELETE", "/v1/jobs/{job}", delete_job, EW_NEEDS_WRITE},
    {"GET", "/v1/jobs/{job}/result", get_result, EW_NEEDS_READ, .params = {wait_params, ew_table_params}},
    {"POST", "/v1/jobs/{job}/cancel", cancel_job, EW_NEEDS_READ},
    {0},
};
