/* The table of graphs: each name's current revision, and its record. */
#include <assert.h>

#include "server/store/job_rows.h"
#include "server/store/sql.h"

#define SEEN_GRAPHS "graphs WHERE " EW_SQL_SEES_GRAPH("name", "?1", "?2")
#define SEEN_BY(t) ew_caller(t)->prefix, ew_caller(t)->read_prefixes

static ew_status find_and_pin(ew_task *t, ew_store *s, const char *name, int64_t *revision, json_t **record) {
    *revision = 0;
    if (record)
        *record = NULL;
    if (!ew_token_sees_graph(ew_caller(t), name))
        return EW_OK;
    if (record) {
        EW_TRY(ew_sql_rows(t, &s->reader, ew_to_json(record), "SELECT record FROM graphs WHERE name = ?", "s", name));
        *revision = ew_json_integer_at(*record, "revision");
    } else {
        EW_TRY(ew_sql_rows(t, &s->reader, ew_to_integer(revision), "SELECT revision FROM graphs WHERE name = ?", "s",
                           name));
    }
    return *revision ? ew_pin_add(t, s, *revision, false) : EW_OK;
}

ew_status ew_store_graph(ew_task *t, ew_store *s, const char *name, int64_t *revision, json_t **record) {
    pthread_mutex_lock(&s->reader.lock);
    ew_status status = find_and_pin(t, s, name, revision, record);
    pthread_mutex_unlock(&s->reader.lock);
    return status;
}

ew_status ew_store_require_graph(ew_task *t, ew_store *s, const char *name, int64_t *revision, json_t **record) {
    EW_TRY(ew_store_graph(t, s, name, revision, record));
    return *revision ? EW_OK : ew_no_graph(t, name);
}

ew_status ew_store_current(ew_task *t, ew_store *s, int64_t origin, int64_t *revision) {
    *revision = 0;
    pthread_mutex_lock(&s->reader.lock);
    ew_status status = ew_sql_rows(t, &s->reader, ew_to_integer(revision),
                                   "SELECT revision FROM " SEEN_GRAPHS " AND origin = ?3", "sji", SEEN_BY(t), origin);
    if (status == EW_OK && *revision)
        status = ew_pin_add(t, s, *revision, false);
    pthread_mutex_unlock(&s->reader.lock);
    return status;
}

/* The ranges of names that the caller sees, none inside another, so that the index finds its graphs among all others.
 */
#define SEEN_RANGES                                                                     \
    "WITH given (prefix) AS (SELECT ?1 UNION SELECT value FROM json_each(?2)),"         \
    " seen AS (SELECT prefix FROM given WHERE NOT EXISTS (SELECT 1 FROM given AS wider" \
    "  WHERE given.prefix > wider.prefix AND given.prefix < wider.prefix || '~')) "

typedef struct {
    ew_buffer *text;
    int64_t limit, count;
    char last[EW_MAX_NAME_LENGTH + 1];
} graph_page;

static ew_status list_record(ew_task *t, sqlite3_stmt *row, void *into) {
    graph_page *page = into;
    if (page->count++ == page->limit)
        return EW_OK;
    memccpy(page->last, sqlite3_column_text(row, 1), '\0', EW_MAX_NAME_LENGTH);
    return ew_buffer_printf(t, page->text, "%s%s", page->count > 1 ? "," : "",
                            (const char *)sqlite3_column_text(row, 0));
}

/* One graph more than the page holds is read, to learn whether another page follows. */
static ew_status list_graphs(ew_task *t, ew_connection *c, const char *after, int64_t offset, graph_page *page) {
    int64_t total = 0;
    EW_TRY(ew_buffer_printf(t, page->text, "{\"graphs\":["));
    EW_TRY(ew_sql_rows(t, c, (ew_rows_to){list_record, page},
                       SEEN_RANGES
                       "SELECT record, name FROM graphs WHERE name IN (SELECT name FROM seen, graphs"
                       " WHERE name IN (SELECT name FROM graphs WHERE name > max(prefix, ?3) AND name < prefix || '~'"
                       "  ORDER BY name LIMIT ?4 + ?5) ORDER BY name LIMIT ?4 OFFSET ?5) ORDER BY name",
                       "sjsii", SEEN_BY(t), after, page->limit + 1, offset));
    EW_TRY(*ew_caller(t)->prefix
               ? ew_sql_rows(t, c, ew_to_integer(&total),
                             SEEN_RANGES
                             "SELECT count(*) FROM seen CROSS JOIN graphs ON " EW_SQL_OWNS("name", "prefix"),
                             "sj", SEEN_BY(t))
               : ew_sql_rows(t, c, ew_to_integer(&total), "SELECT count(*) FROM graphs", ""));
    EW_TRY(ew_buffer_printf(t, page->text, "],\"total\":%lld", (long long)total));
    if (page->limit > 0 && page->count > page->limit)
        EW_TRY(ew_buffer_printf(t, page->text, ",\"next\":\"%s\"", page->last));
    return ew_buffer_printf(t, page->text, "}\n");
}

ew_status ew_store_graph_page(ew_task *t, ew_store *s, const char *after, int64_t offset, int64_t limit,
                              ew_buffer *page) {
    const int64_t most = INT32_MAX;
    ew_connection *c;
    *page = (ew_buffer){0};
    EW_TRY(ew_connection_borrow(t, s, &c));
    ew_status status =
        list_graphs(t, c, after, EW_MIN(offset, most), &(graph_page){page, limit < 0 ? most : EW_MIN(limit, most)});
    ew_connection_return(s, c);
    return status;
}

static ew_status set_revision(ew_task *t, ew_store *s, int64_t revision, const json_t *record, ew_deletion deletion,
                              const ew_receipt *receipt) {
    int64_t origin = 0;
    EW_TRY(ew_update_receipts(t, s, ew_json_string_at(record, "name"), deletion, receipt));
    EW_TRY(ew_sql_rows(t, &s->writer, ew_to_integer(&origin),
                       "INSERT INTO graphs (name, revision, origin, record) VALUES (?1, ?2, ?2, ?3)"
                       " ON CONFLICT (name) DO UPDATE SET revision = ?2, record = ?3 RETURNING origin",
                       "sij", ew_json_string_at(record, "name"), revision, record));
    EW_TRY(ew_sql(t, &s->writer,
                  "UPDATE bundles SET header = json_set(header, '$.origin', ?2)"
                  " WHERE id = ?1 AND header ->> 'origin' IS NOT ?2",
                  "ii", revision, origin));
    return ew_check_quota(t, s, ew_json_string_at(record, "name"));
}

ew_status ew_store_publish(ew_task *t, ew_store *s, int64_t revision, json_t *record, ew_deletion deletion,
                           const ew_receipt *receipt) {
    assert(revision > 0 && ew_json_string_at(record, "name"));
    int64_t bytes = 0;
    EW_TRY(ew_sql_rows(t, &s->reader, ew_to_integer(&bytes), "SELECT " EW_BUNDLE_BYTES("?1"), "i", revision));
    EW_TRY(ew_json_set(t, record, "revision", json_integer(revision)));
    EW_TRY(ew_json_set(t, record, "bytes", json_integer(bytes)));
    EW_TRY(ew_require_writable(t, ew_json_string_at(record, "name")));
    EW_TRY(ew_check(t));
    EW_TRY(ew_begin(t, s, true));
    EW_TRY(ew_commit(t, s, set_revision(t, s, revision, record, deletion, receipt)));
    ew_sweeper_wake(s);
    return EW_OK;
}

static ew_status delete_graph(ew_task *t, ew_store *s, const char *name, const ew_receipt *receipt) {
    int64_t deleted = 0;
    EW_TRY(ew_sql_rows(t, &s->writer, ew_to_integer(&deleted), "DELETE FROM graphs WHERE name = ? RETURNING 1", "s",
                       name));
    return deleted ? ew_update_receipts(t, s, name, EW_DELETES_GRAPH, receipt) : ew_no_graph(t, name);
}

ew_status ew_store_delete_graph(ew_task *t, ew_store *s, const char *name, const ew_receipt *receipt) {
    EW_TRY(ew_require_writable(t, name));
    EW_TRY(ew_begin(t, s, true));
    EW_TRY(ew_commit(t, s, delete_graph(t, s, name, receipt)));
    ew_sweeper_wake(s);
    return EW_OK;
}
