/* What the files of the store share: its state, and a short way to run SQL. */
#pragma once

#include <semaphore.h>
#include <sqlite3.h>

#include "server/store/store.h"

enum { EW_MAX_STATEMENTS = 96, EW_PAGE_BYTES = 16384 };

/* These must come before anything is written, and before the write-ahead log is set up. */
#define EW_NEW_DATABASE "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL"

typedef struct {
    sqlite3 *db;
    bool keeps_snapshot;  /* its read transaction stays open after a statement, which spares the next one SQLite's file
                             locks */
    pthread_mutex_t lock; /* recursive: each statement takes it, and a caller may hold it across several */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[EW_MAX_STATEMENTS];
} ew_connection;

typedef struct ew_pin ew_pin;
typedef struct ew_name_lock ew_name_lock;

struct ew_store {
    char *path;
    int lock_file;
    ew_connection writer;
    ew_connection reader;               /* for short reads; it keeps its snapshot between writes */
    _Atomic(ew_connection *) spares[8]; /* for the next long reads, or NULL */
    ew_pin *pins;                       /* under the reader's lock, so that a look-up and its pin are one step */
    ew_name_lock *locked_names;         /* under `names_lock` */
    pthread_mutex_t names_lock;
    pthread_cond_t name_unlocked;
    _Atomic(ew_token *) tokens; /* the newest */

    pthread_t sweeper;
    sem_t sweep_wanted;
    bool sweeping;
    atomic_bool closing;
    void (*swept)(void *, int64_t);
    void *swept_context;
};

ew_status ew_connection_open(ew_task *t, const char *path, ew_connection *c);
void ew_connection_close(ew_connection *c);

/* A long read has a connection to itself, and holds up no one. */
ew_status ew_connection_borrow(ew_task *t, ew_store *s, ew_connection **c);
void ew_connection_return(ew_store *s, ew_connection *c);
void ew_close_spare_connections(ew_store *s);

/* Runs statements that have no parameters, and keeps none of them. */
ew_status ew_sql_script(ew_task *t, ew_connection *c, const char *sql);

/* What to do with each row of a result. */
typedef struct {
    ew_status (*read)(ew_task *t, sqlite3_stmt *row, void *into);
    void *into;
} ew_rows_to;

/* The first column goes to an integer; to JSON that the task owns; onto a JSON array, charged to the task. No
 * row changes nothing. */
ew_rows_to ew_to_integer(int64_t *integer);
ew_rows_to ew_to_json(json_t **value);
ew_rows_to ew_to_json_array(json_t *array);

/* Runs one statement, which must be a literal: it is prepared once. Each letter of `types` binds arguments:
 * i an int64_t, s a string or NULL, j a json_t as text or NULL, b a pointer and a size_t. */
ew_status ew_sql_rows(ew_task *t, ew_connection *c, ew_rows_to rows, const char *sql, const char *types, ...);
#define ew_sql(t, c, ...) ew_sql_rows(t, c, (ew_rows_to){0}, __VA_ARGS__)

/* A write: `EW_TRY(ew_begin(t, s, true)); return ew_commit(t, s, statements(t, s));`. Given a failure, ew_commit()
 * rolls back. A durable commit waits for the disk, and makes all earlier ones durable too. */
ew_status ew_begin(ew_task *t, ew_store *s, bool durable);
ew_status ew_commit(ew_task *t, ew_store *s, ew_status status);

/* Checkpoints the write-ahead log (WAL): moves it into the database and gives its space back, unless a long read is
 * using it. */
void ew_truncate_wal(ew_store *s);

/* store.c: creates the folder if need be, and keeps other processes out of it until *lock_file is closed. */
ew_status ew_folder_lock(ew_task *t, const char *folder, int *lock_file);

/* migrate.c. The first refuses a database that is damaged, foreign or newer, and only reads; an empty one has version
 * 0. The second brings the store up to date, in one transaction. */
ew_status ew_read_version(ew_task *t, ew_connection *c, const char *path, int64_t *version);
ew_status ew_migrate(ew_task *t, ew_store *s, int64_t version);

/* bundles.c, for a migration's transaction: reading all of a bundle, and giving its id other contents. */
ew_status ew_bundle_read_whole(ew_task *t, ew_store *s, int64_t id, ew_bundle *b);
ew_status ew_bundle_rewrite(ew_task *t, ew_store *s, int64_t id, const ew_bundle *b);

/* jobs.c: within a write, keeps the short form of a stored job's record. */
ew_status ew_write_listed_job(ew_task *t, ew_store *s, json_t *record);

/* tokens.c, for opening and closing the store. */
ew_status ew_read_tokens(ew_task *t, ew_store *s);
void ew_free_tokens(ew_store *s);

/* quota.c, at the end of a write of the graph with this name or the job with this id. Both count it toward the limits
 * `stored_bytes`, and the second refuses it if it takes the caller's prefix further past its own. */
ew_status ew_count_toward_quotas(ew_task *t, ew_store *s, const char *written);
ew_status ew_check_quota(ew_task *t, ew_store *s, const char *written);

/* Before a bundle takes any disk: refuses one so large that ew_check_quota() would, whatever it replaces. */
ew_status ew_check_quota_early(ew_task *t, ew_store *s, size_t bytes);

/* sweep.c: deletes some of a bundle, within a write, and says whether there is more of it. */
ew_status ew_bundle_delete_some(ew_task *t, ew_store *s, int64_t bundle, bool *more);

/* Pins a bundle that is known to exist: the caller holds the reader's lock, or has not yet committed the bundle.
 * Set `sweep_after` if nothing else may refer to the bundle: then a sweep follows when the pin goes. */
ew_status ew_pin_add(ew_task *t, ew_store *s, int64_t bundle, bool sweep_after);

ew_status ew_sweeper_start(ew_task *t, ew_store *s);
void ew_sweeper_wake(ew_store *s);
void ew_sweeper_stop(ew_store *s);
