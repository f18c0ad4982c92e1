/* The table of stored jobs, and the bundles that they hold. */
#include <assert.h>

#include "server/app/log.h"
#include "server/errors/status.h"
#include "server/store/job_rows.h"
#include "server/store/sql.h"

#define RECORD EW_JOB_UP_TO_DATE("record")
#define ROW                                                                                                      \
    "SELECT json_object('record', " RECORD ", 'result', result, 'request', request, 'filed_under', filed_under)" \
    " FROM jobs WHERE " EW_SQL_OWNS("+filed_under", "?1") " AND "

/* A list of jobs leaves out any value that takes more bytes than this in memory, which is some 60 numbers. */
enum { MAX_LISTED_VALUE_BYTES = 4096 };

static json_t *short_members(json_t *object) {
    json_t *kept = json_object(), *value;
    const char *key;
    json_object_foreach(object, key, value) {
        if (ew_json_footprint(value) <= MAX_LISTED_VALUE_BYTES)
            json_object_set(kept, key, value);
    }
    return kept;
}

json_t *ew_listed_job(json_t *record) {
    static const char *const abridged[] = {"params", "summary"};
    json_t *listed = json_copy(record);
    for (size_t i = 0; i < EW_COUNT(abridged); i++)
        if (json_is_object(json_object_get(record, abridged[i])))
            json_object_set_new(listed, abridged[i], short_members(json_object_get(record, abridged[i])));
    return listed;
}

ew_status ew_write_listed_job(ew_task *t, ew_store *s, json_t *record) {
    json_t *listed;
    EW_JSON(t, listed, ew_listed_job(record));
    return ew_sql(t, &s->writer, "INSERT OR REPLACE INTO listed_jobs SELECT number, ? FROM jobs WHERE id = ?", "js",
                  listed, ew_json_string_at(record, "id"));
}

static ew_status insert_job(ew_task *t, ew_store *s, const ew_new_job *job) {
    const char *id = ew_json_string_at(job->record, "id"), *name = ew_json_string_at(job->record, "name");
    int64_t taken = 0;
    EW_TRY(ew_sql_rows(t, &s->writer, ew_to_integer(&taken), "SELECT 1 FROM jobs WHERE name = ?", "s", name));
    if (taken && !job->replace)
        return ew_fail_param(t, EW_CONFLICT, "name",
                             "A job is already named '%s'. Delete it, choose another name, or send replace=true.",
                             name);
    EW_TRY(ew_sql(t, &s->writer,
                  "INSERT INTO jobs (id, name, wants_name, graph, state, created_at, key, idempotency, request,"
                  " inputs, record, params, filed_under, token, algorithm, expires_in)"
                  " VALUES (?, ?, ?, ?, 'queued', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0))",
                  "ssssssssjjjsisi", id, taken ? NULL : name, taken ? name : NULL,
                  ew_json_string_at(job->record, "graph"), ew_json_string_at(job->record, "created_at"), job->key,
                  job->idempotency, job->request, job->inputs, job->record, job->params, job->filed_under,
                  ew_caller(t)->id, ew_json_string_at(job->record, "algorithm"), job->expires_in));
    EW_TRY(ew_check_quota(t, s, id));
    EW_TRY(ew_write_listed_job(t, s, job->record));
    EW_TRY(ew_sql(t, &s->writer, EW_MEASURE_JOBS " WHERE id = ?", "s", id));
    return ew_sql(t, &s->writer, "INSERT OR IGNORE INTO holds SELECT ?, atom FROM json_tree(?) WHERE type = 'integer'",
                  "sj", id, job->inputs);
}

ew_status ew_store_add_job(ew_task *t, ew_store *s, const ew_new_job *job) {
    assert(!job->idempotency == !job->request);
    EW_TRY(ew_begin(t, s, true));
    return ew_commit(t, s, insert_job(t, s, job));
}

static ew_status find_and_pin(ew_task *t, ew_store *s, ew_job_lookup by, const char *value, json_t **row) {
    static const char *const queries[] = {[EW_BY_ID] = ROW "id = ?",
                                          [EW_BY_NAME] = ROW "name = ?",
                                          [EW_BY_KEY] =
                                              ROW "key = ? AND +state = 'succeeded' ORDER BY number DESC LIMIT 1",
                                          [EW_BY_IDEMPOTENCY] = ROW "idempotency = ?"};
    *row = NULL;
    EW_TRY(ew_sql_rows(t, &s->reader, ew_to_json(row), queries[by], "ss", ew_caller(t)->prefix, value));
    int64_t result = ew_json_integer_at(*row, "result");
    return result ? ew_pin_add(t, s, result, false) : EW_OK;
}

ew_status ew_store_job(ew_task *t, ew_store *s, ew_job_lookup by, const char *value, json_t **row) {
    pthread_mutex_lock(&s->reader.lock);
    ew_status status = find_and_pin(t, s, by, value, row);
    pthread_mutex_unlock(&s->reader.lock);
    return status;
}

ew_status ew_store_mark_job(ew_task *t, ew_store *s, const char *id, const char *state) {
    EW_TRY(ew_begin(t, s, false));
    return ew_commit(t, s,
                     ew_sql(t, &s->writer, "UPDATE jobs SET state = ? WHERE id = ? AND state IN ('queued', 'running')",
                            "ss", state, id));
}

ew_status ew_store_count_crash(ew_task *t, ew_store *s, const char *id, int64_t *crashes) {
    EW_TRY(ew_begin(t, s, false));
    return ew_commit(t, s,
                     ew_sql_rows(t, &s->writer, ew_to_integer(crashes),
                                 "UPDATE jobs SET crashes = crashes + 1 WHERE id = ? RETURNING crashes", "s", id));
}

static ew_status update_ended(ew_task *t, ew_store *s, json_t *record, int64_t result) {
    const char *id = ew_json_string_at(record, "id");
    int64_t now = ew_wall_clock() / 1000;
    EW_TRY(ew_sql(t, &s->writer,
                  "UPDATE jobs SET state = ?, record = ?, result = nullif(?, 0), params = '{}', inputs = '{}',"
                  " kept_since = ? WHERE id = ?",
                  "sjiis", ew_json_string_at(record, "state"), record, result, now, id));
    EW_TRY(ew_sql(t, &s->writer, EW_MEASURE_JOBS " WHERE id = ?", "s", id));
    EW_TRY(ew_write_listed_job(t, s, record));
    EW_TRY(ew_sql(t, &s->writer, "DELETE FROM holds WHERE job = ?", "s", id));
    if (!result)
        return ew_count_toward_quotas(t, s, id);
    EW_TRY(ew_check_quota(t, s, id));
    EW_TRY(ew_sql(t, &s->writer, "INSERT INTO holds SELECT id, result FROM jobs WHERE id = ?", "s", id));
    EW_TRY(
        ew_sql(t, &s->writer,
               "UPDATE jobs SET name = NULL, kept_since = iif(expires_in ISNULL AND kept_since NOTNULL, ?, kept_since)"
               " WHERE name = (SELECT wants_name FROM jobs WHERE id = ?)",
               "is", now, id));
    return ew_sql(t, &s->writer,
                  "UPDATE jobs SET name = wants_name, wants_name = NULL WHERE id = ? AND wants_name NOTNULL", "s", id);
}

ew_status ew_store_end_job(ew_task *t, ew_store *s, json_t *record, int64_t result) {
    EW_TRY(ew_begin(t, s, true));
    EW_TRY(ew_commit(t, s, update_ended(t, s, record, result)));
    ew_sweeper_wake(s);
    return EW_OK;
}

ew_status ew_store_renew_job(ew_task *t, ew_store *s, const char *id) {
    EW_TRY(ew_begin(t, s, true));
    return ew_commit(
        t, s, ew_sql(t, &s->writer, "UPDATE jobs SET kept_since = ? WHERE id = ?", "is", ew_wall_clock() / 1000, id));
}

ew_status ew_store_excuse_job(ew_task *t, ew_store *s, const char *id) {
    EW_TRY(ew_begin(t, s, false));
    return ew_commit(t, s, ew_sql(t, &s->writer, "UPDATE jobs SET excused = 1 WHERE id = ?", "s", id));
}

ew_status ew_store_job_params(ew_task *t, ew_store *s, const char *id, json_t **params) {
    *params = NULL;
    EW_TRY(ew_sql_rows(t, &s->reader, ew_to_json(params),
                       "SELECT params FROM jobs WHERE id = ? AND state IN ('queued', 'running')", "s", id));
    return *params ? EW_OK : ew_fail(t, EW_CANCELLED, "The job was cancelled.");
}

ew_status ew_store_requeue(ew_task *t, ew_store *s, bool crashed) {
    EW_TRY(ew_begin(t, s, false));
    return ew_commit(t, s,
                     ew_sql(t, &s->writer,
                            "UPDATE jobs SET state = 'queued', crashes = (crashes + 1) * ?1, excused = excused * ?1"
                            " WHERE state = 'running'",
                            "i", (int64_t)crashed));
}

ew_status ew_store_queued(ew_task *t, ew_store *s, json_t **rows) {
    EW_JSON(t, *rows, json_array());
    return ew_sql_rows(t, &s->reader, ew_to_json_array(*rows),
                       "SELECT json_object('record', " RECORD ", 'inputs', json(inputs),"
                       " 'key', key, 'crashes', crashes, 'excused', excused,"
                       " 'filed_under', filed_under, 'token', token)"
                       " FROM jobs WHERE state = 'queued' ORDER BY number",
                       "");
}
