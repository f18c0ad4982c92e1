/* The formats of the database, and the way from each to the next: a script in schema/, and then C for what is inside
 * bundles. Bundles keep their ids, and so graphs keep their revision numbers. */
#include "core/catalog/result.h"
#include "core/dataset/change.h"
#include "core/table/compact.h"
#include "server/app/embed.h"
#include "server/app/log.h"
#include "server/store/format_1/models.h"
#include "server/store/job_rows.h"
#include "server/store/sql.h"

enum { APPLICATION_ID = 0x45646765 }; /* "Edge" */

/* Format 2 */

static ew_status unpack_revision(ew_task *t, const ew_bundle *b, ew_dataset *d) {
    EW_TRY(ew_unpack_dataset(t, b, d));
    EW_TRY(ew_unpack_table(t, b, EW_EDGE_PARTS, false, &d->edges));
    ew_dataset_link(d, &d->edges);
    return ew_dataset_compact(t, d);
}

static ew_status upgrade_revision(ew_task *t, const ew_bundle *old, ew_bundle *new) {
    ew_dataset d;
    EW_TRY(unpack_revision(t, old, &d));
    EW_TRY(ew_pack_dataset(t, &d, new));
    return json_object_update_missing(new->header, old->header) == 0 ? EW_OK : ew_out_of_memory(t);
}

static ew_status upgrade_result_bundle(ew_task *t, ew_store *s, const ew_bundle *old, ew_bundle *new) {
    ew_dataset ids, trained_on = {0};
    ew_bundle revision;
    ew_result result;
    EW_TRY(ew_unpack_ids(t, old, &ids));
    ids.revision = ew_packed_revision(old);
    if (ew_has_old_recipe(old)) { /* a job of format 1 held its revision, and nothing has been swept since */
        EW_TRY(ew_bundle_read_whole(t, s, ids.revision, &revision));
        EW_TRY(unpack_revision(t, &revision, &trained_on));
    }
    EW_TRY(ew_unpack_old_result(t, old, &ids, &trained_on, &result));
    EW_TRY(ew_table_compact(t, &result.table));
    EW_TRY(ew_pack_result(t, &result, new));
    return ew_pack_ids(t, &ids, new);
}

static ew_status upgrade_bundle(ew_task *t, ew_store *s, int64_t id) {
    ew_bundle old, new;
    ew_status status = ew_bundle_read_whole(t, s, id, &old);
    if (status == EW_OK)
        status = json_object_get(old.header, "algorithm") ? upgrade_result_bundle(t, s, &old, &new)
                                                          : upgrade_revision(t, &old, &new);
    if (status != EW_INTERNAL)
        return status == EW_OK ? ew_bundle_rewrite(t, s, id, &new) : status;
    /* Damage to one graph or result must not lock its owner out of all the others. Reading it gives this error. */
    ew_log("bundle id=%lld is left as it was: %s", (long long)id, t->error.detail);
    ew_task_recover(t);
    return EW_OK;
}

static ew_status upgrade_job(ew_task *t, ew_store *s, int64_t number) {
    json_t *record = NULL;
    EW_TRY(ew_sql_rows(t, &s->writer, ew_to_json(&record), "SELECT record FROM jobs WHERE number = ?", "i", number));
    return ew_write_listed_job(t, s, record);
}

/* `query` gives a JSON array of ids. One of them is in memory at a time. */
static ew_status upgrade_each(ew_task *t, ew_store *s, const char *query,
                              ew_status (*upgrade)(ew_task *, ew_store *, int64_t)) {
    json_t *ids = NULL;
    EW_TRY(ew_sql_rows(t, &s->writer, ew_to_json(&ids), query, ""));
    for (size_t i = 0; i < json_array_size(ids); i++) {
        ew_scope scope = ew_scope_open(t);
        EW_TRY(upgrade(t, s, json_integer_value(json_array_get(ids, i))));
        ew_scope_close(t, scope);
    }
    return EW_OK;
}

static ew_status upgrade_to_format_2(ew_task *t, ew_store *s) {
    EW_TRY(upgrade_each(t, s, "SELECT json_group_array(number) FROM jobs", upgrade_job));
    EW_TRY(upgrade_each(t, s,
                        "SELECT json_group_array(id) FROM bundles"
                        " WHERE id IN (SELECT revision FROM graphs UNION SELECT bundle FROM holds)",
                        upgrade_bundle));
    EW_TRY(ew_sql_script(t, &s->writer, EW_MEASURE_JOBS));
    return ew_sql_script(t, &s->writer,
                         "UPDATE graphs SET record = json_set(record, '$.bytes', " EW_BUNDLE_BYTES("revision") ")");
}

/* `user_version` counts the migrations that a database has had. Released ones never change. */

EW_EMBED(format_1, "schema/001_initial.sql");
EW_EMBED(format_2, "schema/002_format_2.sql");

static const struct {
    const char *script;
    ew_status (*then)(ew_task *t, ew_store *s); /* may be NULL */
} migrations[] = {{format_1}, {format_2, upgrade_to_format_2}};

ew_status ew_read_version(ew_task *t, ew_connection *c, const char *path, int64_t *version) {
    int64_t application = 0, tables = 0;
    EW_TRY(ew_sql_rows(t, c, ew_to_integer(&tables), "SELECT count(*) FROM sqlite_schema", ""));
    EW_TRY(ew_sql_rows(t, c, ew_to_integer(&application), "PRAGMA application_id", ""));
    EW_TRY(ew_sql_rows(t, c, ew_to_integer(version), "PRAGMA user_version", ""));
    if (*version < 0 || (application != APPLICATION_ID && (tables > 0 || *version > 0)))
        return ew_fail(t, EW_INTERNAL, "%s is not an Edgewise database. Choose another --data folder.", path);
    if (*version > (int64_t)EW_COUNT(migrations))
        return ew_fail(t, EW_INTERNAL,
                       "%s has format version %d, from a newer Edgewise; this one reads up to %zu. Upgrade it.", path,
                       (int)*version, EW_COUNT(migrations));
    /* Checking everything would take as long as reading it. Chunks have checksums; this is what all else hangs from. */
    int64_t sound = 1;
    if (*version > 0)
        EW_TRY(ew_sql_rows(t, c, ew_to_integer(&sound),
                           "SELECT quick_check = 'ok' FROM pragma_quick_check('graphs') LIMIT 1", ""));
    return sound ? EW_OK : ew_fail(t, EW_INTERNAL, "The database %s is damaged. Restore it from a backup.", path);
}

static ew_status run_migrations(ew_task *t, ew_store *s, size_t version) {
    for (; version < EW_COUNT(migrations); version++) {
        EW_TRY(ew_sql_script(t, &s->writer, migrations[version].script));
        if (migrations[version].then)
            EW_TRY(migrations[version].then(t, s));
    }
    const char *stamp = ew_format(t, "PRAGMA user_version = %zu; PRAGMA application_id = %d", version, APPLICATION_ID);
    return stamp ? ew_sql_script(t, &s->writer, stamp) : ew_failure(t);
}

ew_status ew_migrate(ew_task *t, ew_store *s, int64_t version) {
    if (version == (int64_t)EW_COUNT(migrations))
        return EW_OK;
    if (version > 0)
        ew_log("migrating the database from format %d to format %zu", (int)version, EW_COUNT(migrations));
    EW_TRY(ew_begin(t, s, true));
    return ew_commit(t, s, run_migrations(t, s, (size_t)version));
}
