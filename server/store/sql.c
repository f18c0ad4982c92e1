#include "server/store/sql.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "server/errors/status.h"

enum { BUSY_MILLISECONDS = 10000, CHECKPOINT_MILLISECONDS = 100, SPARE_BYTES = 1 << 20 };

/* SQLite reports ENOSPC as SQLITE_FULL, but a quota or a file size limit as a plain I/O error. */
static ew_status failed(ew_task *t, const ew_connection *c, int code) {
    int cause = sqlite3_system_errno(c->db);
    bool no_room = code == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG);
    if (code == SQLITE_FULL || no_room)
        return ew_fail(t, EW_STORAGE_FULL, "The disk is full, and nothing was changed. Free some space and try again.");
    if (code == SQLITE_BUSY)
        return ew_fail(t, EW_BUSY, "Another program holds the database. Try again shortly.");
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return ew_fail(t, EW_INTERNAL, "The database is damaged (%s). Restore it from a backup.",
                       sqlite3_errmsg(c->db));
    return ew_fail(t, EW_INTERNAL, "The database failed: %s.", sqlite3_errmsg(c->db));
}

ew_status ew_connection_open(ew_task *t, const char *path, ew_connection *c) {
    *c = (ew_connection){.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    int code = sqlite3_open_v2(path, &c->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK)
        return failed(t, c, code);
    sqlite3_busy_timeout(c->db, BUSY_MILLISECONDS);
    /* Statement journals and sorts would go to /var/tmp, which may be read-only and is not ours to leave data in. */
    return ew_sql_script(t, c, "PRAGMA temp_store = MEMORY");
}

void ew_connection_close(ew_connection *c) {
    for (size_t i = 0; i < EW_MAX_STATEMENTS; i++)
        sqlite3_finalize(c->prepared[i].statement);
    sqlite3_close(c->db);
    *c = (ew_connection){0};
}

ew_status ew_connection_borrow(ew_task *t, ew_store *s, ew_connection **c) {
    for (size_t i = 0; i < EW_COUNT(s->spares); i++)
        if ((*c = atomic_exchange(&s->spares[i], NULL)))
            return EW_OK;
    if (!(*c = malloc(sizeof **c)))
        return ew_out_of_memory(t);
    ew_status status = ew_connection_open(t, s->path, *c);
    if (status != EW_OK) {
        ew_connection_close(*c);
        free(*c);
        *c = NULL;
    }
    return status;
}

/* A few are kept, without their cached pages, for opening a connection takes longer than most reads. */
void ew_connection_return(ew_store *s, ew_connection *c) {
    sqlite3_db_release_memory(c->db);
    for (size_t i = 0; i < EW_COUNT(s->spares); i++)
        if (atomic_compare_exchange_strong(&s->spares[i], &(ew_connection *){NULL}, c))
            return;
    ew_connection_close(c);
    free(c);
}

void ew_close_spare_connections(ew_store *s) {
    for (size_t i = 0; i < EW_COUNT(s->spares); i++) {
        ew_connection *c = atomic_exchange(&s->spares[i], NULL);
        if (c)
            ew_connection_close(c);
        free(c);
    }
}

ew_status ew_sql_script(ew_task *t, ew_connection *c, const char *sql) {
    pthread_mutex_lock(&c->lock);
    int code = sqlite3_exec(c->db, sql, NULL, NULL, NULL);
    ew_status status = code == SQLITE_OK ? EW_OK : failed(t, c, code);
    pthread_mutex_unlock(&c->lock);
    return status;
}

static ew_status read_integer(ew_task *t, sqlite3_stmt *row, void *into) {
    *(int64_t *)into = sqlite3_column_int64(row, 0);
    return EW_OK;
}

static ew_status read_json(ew_task *t, sqlite3_stmt *row, void *into) {
    json_t *value = json_loads((const char *)sqlite3_column_text(row, 0), 0, NULL);
    if (!value)
        return ew_fail(t, EW_INTERNAL, "The database is damaged (a record is not JSON). Restore it from a backup.");
    EW_JSON(t, *(json_t **)into, value);
    return EW_OK;
}

static ew_status read_json_item(ew_task *t, sqlite3_stmt *row, void *into) {
    json_t *value;
    EW_TRY(read_json(t, row, &value));
    EW_TRY(ew_charge(t, ew_json_footprint(value)));
    return ew_json_append(t, into, json_incref(value));
}

ew_rows_to ew_to_integer(int64_t *integer) {
    return (ew_rows_to){read_integer, integer};
}

ew_rows_to ew_to_json(json_t **value) {
    return (ew_rows_to){read_json, value};
}

ew_rows_to ew_to_json_array(json_t *array) {
    return (ew_rows_to){read_json_item, array};
}

static ew_status prepare(ew_task *t, ew_connection *c, const char *sql, sqlite3_stmt **statement) {
    size_t i = 0;
    while (i + 1 < EW_MAX_STATEMENTS && c->prepared[i].sql && c->prepared[i].sql != sql)
        i++;
    if (c->prepared[i].sql != sql) {
        sqlite3_finalize(c->prepared[i].statement);
        int code = sqlite3_prepare_v3(c->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &c->prepared[i].statement, NULL);
        c->prepared[i].sql = code == SQLITE_OK ? sql : NULL;
        if (code != SQLITE_OK)
            return failed(t, c, code);
    }
    *statement = c->prepared[i].statement;
    return EW_OK;
}

static int bind_one(sqlite3_stmt *statement, int place, char type, va_list *arguments) {
    if (type == 'i')
        return sqlite3_bind_int64(statement, place, va_arg(*arguments, int64_t));
    if (type == 's')
        return sqlite3_bind_text(statement, place, va_arg(*arguments, const char *), -1, SQLITE_STATIC);
    if (type == 'j') {
        const json_t *value = va_arg(*arguments, const json_t *);
        if (!value)
            return sqlite3_bind_null(statement, place);
        char *text = json_dumps(value, JSON_COMPACT);
        return text ? sqlite3_bind_text(statement, place, text, -1, free) : SQLITE_NOMEM;
    }
    const void *bytes = va_arg(*arguments, const void *);
    return sqlite3_bind_blob64(statement, place, bytes, va_arg(*arguments, size_t), SQLITE_STATIC);
}

static ew_status run(ew_task *t, ew_connection *c, sqlite3_stmt *statement, ew_rows_to rows, const char *types,
                     va_list *arguments) {
    int code = SQLITE_OK;
    for (int i = 0; types[i] && code == SQLITE_OK; i++)
        code = bind_one(statement, i + 1, types[i], arguments);
    if (code == SQLITE_OK)
        while ((code = sqlite3_step(statement)) == SQLITE_ROW)
            if (rows.read)
                EW_TRY(rows.read(t, statement, rows.into));
    return code == SQLITE_DONE ? EW_OK : failed(t, c, code);
}

ew_status ew_sql_rows(ew_task *t, ew_connection *c, ew_rows_to rows, const char *sql, const char *types, ...) {
    sqlite3_stmt *statement = NULL;
    pthread_mutex_lock(&c->lock);
    if (c->keeps_snapshot && sqlite3_get_autocommit(c->db))
        sqlite3_exec(c->db, "BEGIN", NULL, NULL, NULL);
    ew_status status = prepare(t, c, sql, &statement);
    if (status == EW_OK) {
        va_list arguments;
        va_start(arguments, types);
        status = run(t, c, statement, rows, types, &arguments);
        va_end(arguments);
        sqlite3_reset(statement);
        sqlite3_clear_bindings(statement);
    }
    pthread_mutex_unlock(&c->lock);
    return status;
}

/* A commit goes to the log, and only a later checkpoint grows the database. If the disk filled between the two, the log
 * could never be emptied, and nothing could be written again, not even a deletion. So the database may grow only by
 * what fits twice, once in the log and once in itself, and is reported full a little early. */
static ew_status limit_growth(ew_task *t, ew_store *s) {
    struct statvfs disk;
    struct stat file;
    struct rlimit size_limit;
    int64_t pages = 0;
    if (statvfs(s->path, &disk) != 0 || stat(s->path, &file) != 0 || getrlimit(RLIMIT_FSIZE, &size_limit) != 0)
        return ew_fail(t, EW_INTERNAL, "The database cannot be found: %m.");
    EW_TRY(ew_sql_rows(t, &s->writer, ew_to_integer(&pages), "PRAGMA page_count", ""));
    double size = (double)pages * EW_PAGE_BYTES, only_in_log = EW_MAX(size - (double)file.st_size, 0);
    double room = disk.f_blocks ? (double)disk.f_bavail * (double)disk.f_frsize - only_in_log - SPARE_BYTES : 0x1p60;
    double limit = EW_MIN(size + EW_MAX(room, 0) / 2, (double)size_limit.rlim_cur) / EW_PAGE_BYTES;
    char pragma[64];
    snprintf(pragma, sizeof pragma, "PRAGMA max_page_count = %.0f", EW_MAX(1, EW_MIN(limit - 1, 0xfffffffe)));
    return ew_sql_script(t, &s->writer, pragma);
}

/* The reader must see each commit, and must not keep the log from being emptied. Only this process writes. */
static void keep_reader_snapshot(ew_store *s, bool keeps_snapshot) {
    pthread_mutex_lock(&s->reader.lock);
    if (!sqlite3_get_autocommit(s->reader.db))
        sqlite3_exec(s->reader.db, "ROLLBACK", NULL, NULL, NULL);
    s->reader.keeps_snapshot = keeps_snapshot;
    pthread_mutex_unlock(&s->reader.lock);
}

static void lock_writer(ew_store *s) {
    pthread_mutex_lock(&s->writer.lock);
    keep_reader_snapshot(s, false);
}

static void unlock_writer(ew_store *s) {
    keep_reader_snapshot(s, true);
    pthread_mutex_unlock(&s->writer.lock);
}

static void checkpoint(ew_store *s) {
    sqlite3_busy_timeout(s->writer.db, CHECKPOINT_MILLISECONDS);
    sqlite3_wal_checkpoint_v2(s->writer.db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_timeout(s->writer.db, BUSY_MILLISECONDS);
}

ew_status ew_begin(ew_task *t, ew_store *s, bool durable) {
    lock_writer(s);
    ew_status status = limit_growth(t, s);
    if (status == EW_OK)
        status = ew_sql_script(t, &s->writer,
                               durable ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
                                       : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE");
    if (status != EW_OK)
        unlock_writer(s);
    return status;
}

ew_status ew_commit(ew_task *t, ew_store *s, ew_status status) {
    if (status == EW_OK)
        status = ew_sql(t, &s->writer, "COMMIT", "");
    if (!sqlite3_get_autocommit(s->writer.db))
        sqlite3_exec(s->writer.db, "ROLLBACK", NULL, NULL, NULL);
    if (status == EW_STORAGE_FULL)
        checkpoint(s);
    unlock_writer(s);
    return status;
}

void ew_truncate_wal(ew_store *s) {
    lock_writer(s);
    checkpoint(s);
    unlock_writer(s);
}
