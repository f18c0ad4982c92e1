/* Many jobs at once: listing them, deleting those that pass a filter, and those that have expired. */
#include <inttypes.h>

#include "server/store/job_rows.h"
#include "server/store/sql.h"

/* clang-format off */

/* ?1 to ?4 are the caller's prefix and the filter's words. Only jobs before ?5, a time, and ?6, a number, pass. */
#define PASSES                                                                                       \
    " (?2 ISNULL OR +graph = ?2) AND (?3 ISNULL OR +state = ?3) AND (?4 ISNULL OR +algorithm = ?4)" \
    " AND (created_at, number) < (?5, ?6)"
#define STORED(index) " FROM jobs WHERE " index " AND (?1 = '' OR " EW_SQL_OWNS("+filed_under", "?1") ") AND" PASSES
#define UNSTORED                                                                                             \
    " FROM (SELECT -key AS number, value ->> 'graph' AS graph, value ->> 'state' AS state,"                  \
    "  value ->> 'algorithm' AS algorithm, value ->> 'created_at' AS created_at, value FROM json_each(?7))" \
    " WHERE" PASSES
#define NEWEST_FIRST " ORDER BY created_at DESC, number DESC"
#define DELETED                                                                                                  \
    " RETURNING json_object('id', id, 'name', name, 'filed_under', filed_under, 'algorithm', algorithm, 'graph'," \
    " graph, 'revision', record ->> 'revision')"
#define LIMIT_TO(count) " LIMIT " #count
#define BATCH_OF(count) LIMIT_TO(count)
#define A_BATCH BATCH_OF(EW_DELETION_BATCH)

/* A filter's statements, for the condition that an index is to serve. Only the page's records are read. */
#define STATEMENTS(index) {                                                                                       \
    "SELECT json_array(number, json(coalesce(value, (SELECT " EW_JOB_UP_TO_DATE("listed")                         \
    "  FROM jobs JOIN listed_jobs USING (number) WHERE number = page.number))))"                                  \
    " FROM (SELECT number, created_at, NULL AS value" STORED(index)                                               \
    "  UNION ALL SELECT number, created_at, value" UNSTORED NEWEST_FIRST " LIMIT ?8 OFFSET ?9) AS page"           \
    NEWEST_FIRST,                                                                                                 \
    "SELECT (SELECT count(*)" STORED(index) ") + (SELECT count(*)" UNSTORED ")",                                  \
    "DELETE FROM jobs WHERE number IN (SELECT number" STORED(index) NEWEST_FIRST A_BATCH ")" DELETED}

#define BY_REQUEST " FROM jobs WHERE expires_in NOTNULL AND kept_since + expires_in"
#define BY_DEFAULT " FROM jobs INDEXED BY jobs_without_a_name WHERE name ISNULL AND expires_in ISNULL AND kept_since"

static const char next_expiry[] =
    "SELECT min(coalesce((SELECT kept_since + expires_in" BY_REQUEST " > 0 ORDER BY 1 LIMIT 1), ?1),"
    " coalesce((SELECT kept_since" BY_DEFAULT " > 0 ORDER BY 1 LIMIT 1) + " EW_KEEP_JOBS ", ?1))";

static const char expire[] =
    "DELETE FROM jobs WHERE number IN (SELECT number" BY_REQUEST " <= ?1"
    " UNION ALL SELECT number" BY_DEFAULT " <= ?1 - " EW_KEEP_JOBS A_BATCH ")" DELETED;

/* clang-format on */

typedef struct {
    const char *page, *count, *delete;
} statements;

static const statements *statements_for(const ew_task *t, ew_job_filter filter) {
    static const statements none = STATEMENTS("false"), all = STATEMENTS("true");
    static const statements by_graph = STATEMENTS("graph = ?2"), by_state = STATEMENTS("state = ?3");
    static const statements by_algorithm = STATEMENTS("algorithm = ?4");
    static const statements by_prefix = STATEMENTS(EW_SQL_OWNS("filed_under", "?1"));
    return filter.only_unstored    ? &none
           : filter.graph          ? &by_graph
           : filter.state          ? &by_state
           : filter.algorithm      ? &by_algorithm
           : *ew_caller(t)->prefix ? &by_prefix
                                   : &all;
}

/* The arguments ?1 to ?4; and the first place that `before` leaves out. '~' sorts after every time. */
#define WORDS(t, filter) ew_caller(t)->prefix, (filter).graph, (filter).state, (filter).algorithm
#define LIMIT_OF(filter) (filter).before ? (filter).before : "~", INT64_MIN

static ew_status count_jobs(ew_task *t, ew_connection *c, ew_job_filter filter, const json_t *unstored,
                            int64_t *total) {
    if (filter.graph || filter.state || filter.algorithm || filter.before || filter.only_unstored ||
        *ew_caller(t)->prefix)
        return ew_sql_rows(t, c, ew_to_integer(total), statements_for(t, filter)->count, "sssssij", WORDS(t, filter),
                           LIMIT_OF(filter), unstored);
    return ew_sql_rows(t, c, ew_to_integer(total), "SELECT count(*) + ? FROM jobs", "i",
                       (int64_t)json_object_size(unstored));
}

/* One job more than the page holds is read, to learn whether another page follows. */
static ew_status list_jobs(ew_task *t, ew_connection *c, ew_job_filter filter, const json_t *unstored, json_t **page) {
    json_t *rows;
    int64_t total = 0;
    size_t limit = (size_t)EW_MIN(filter.limit, (int64_t)INT32_MAX);
    ew_job_place after = {LIMIT_OF(filter)};
    if (filter.after.created_at && strcmp(filter.after.created_at, after.created_at) < 0)
        after = filter.after;
    EW_JSON(t, rows, json_array());
    EW_TRY(ew_sql_rows(t, c, ew_to_json_array(rows), statements_for(t, filter)->page, "sssssijii", WORDS(t, filter),
                       after.created_at, after.number, unstored, (int64_t)limit + 1, filter.offset));
    EW_TRY(count_jobs(t, c, filter, unstored, &total));
    EW_JSON(t, *page, json_pack("{s:[], s:I}", "jobs", "total", (json_int_t)total));
    for (size_t i = 0; i < EW_MIN(limit, json_array_size(rows)); i++)
        EW_TRY(
            ew_json_append(t, json_object_get(*page, "jobs"), json_incref(json_array_get(json_array_get(rows, i), 1))));
    if (limit == 0 || json_array_size(rows) <= limit)
        return EW_OK;
    const json_t *last = json_array_get(rows, limit - 1);
    return ew_json_set(t, *page, "next",
                       json_sprintf("%s_%" PRId64, ew_json_string_at(json_array_get(last, 1), "created_at"),
                                    (int64_t)json_integer_value(json_array_get(last, 0))));
}

ew_status ew_store_jobs(ew_task *t, ew_store *s, ew_job_filter filter, const json_t *unstored, json_t **page) {
    ew_connection *c;
    EW_TRY(ew_connection_borrow(t, s, &c));
    ew_status status = list_jobs(t, c, filter, unstored, page);
    ew_connection_return(s, c);
    return status;
}

static ew_status add_deleted(ew_task *t, sqlite3_stmt *row, void *gone) {
    json_t *job;
    EW_TRY(ew_to_json(NULL).read(t, row, &job));
    return ew_json_set(t, gone, ew_json_string_at(job, "id"), json_incref(job));
}

static ew_status begin_deleting(ew_task *t, ew_store *s, json_t **gone) {
    EW_JSON(t, *gone, json_object());
    return ew_begin(t, s, true);
}

static ew_status end_deleting(ew_task *t, ew_store *s, ew_status status) {
    EW_TRY(ew_commit(t, s, status));
    ew_sweeper_wake(s);
    return EW_OK;
}

ew_status ew_store_delete_job(ew_task *t, ew_store *s, const char *id, json_t **gone) {
    EW_TRY(begin_deleting(t, s, gone));
    return end_deleting(
        t, s,
        ew_sql_rows(t, &s->writer, (ew_rows_to){add_deleted, *gone}, "DELETE FROM jobs WHERE id = ?" DELETED, "s", id));
}

ew_status ew_store_delete_jobs(ew_task *t, ew_store *s, ew_job_filter filter, json_t **gone) {
    EW_TRY(ew_require_valid(t, ew_caller(t)));
    EW_TRY(begin_deleting(t, s, gone));
    return end_deleting(t, s,
                        ew_sql_rows(t, &s->writer, (ew_rows_to){add_deleted, *gone}, statements_for(t, filter)->delete,
                                    "sssssi", WORDS(t, filter), LIMIT_OF(filter)));
}

ew_status ew_store_expire_jobs(ew_task *t, ew_store *s, int64_t now, json_t **gone) {
    EW_TRY(begin_deleting(t, s, gone));
    return end_deleting(t, s, ew_sql_rows(t, &s->writer, (ew_rows_to){add_deleted, *gone}, expire, "i", now / 1000));
}

ew_status ew_store_next_expiry(ew_task *t, ew_store *s, int64_t *when) {
    EW_TRY(ew_sql_rows(t, &s->reader, ew_to_integer(when), next_expiry, "i", INT64_MAX / 1000));
    *when *= 1000;
    return EW_OK;
}

/* A start that changes nothing writes nothing, and so works on a full disk. */
ew_status ew_store_keep_jobs(ew_task *t, ew_store *s, int64_t milliseconds) {
    EW_TRY(ew_begin(t, s, true));
    return ew_commit(t, s,
                     ew_sql(t, &s->writer,
                            "UPDATE retention SET keep_jobs = nullif(?1, 0) WHERE keep_jobs IS NOT nullif(?1, 0)", "i",
                            milliseconds));
}
