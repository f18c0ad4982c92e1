/* Opening and closing the data folder. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/errors/status.h"
#include "server/store/sql.h"

static ew_status make_folder(ew_task *t, const char *folder) {
    char *path = ew_format(t, "%s/", folder);
    if (!path)
        return ew_failure(t);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0700) != 0 && errno != EEXIST)
            return ew_fail(t, EW_INTERNAL, "Cannot create the folder %s: %m.", path);
    }
    return EW_OK;
}

/* SQLite's own exclusive mode would shut out this process's other connections, and backups. */
ew_status ew_folder_lock(ew_task *t, const char *folder, int *lock_file) {
    EW_TRY(make_folder(t, folder));
    const char *path = ew_format(t, "%s/edgewise.lock", folder);
    if (!path)
        return ew_failure(t);
    if ((*lock_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
        return ew_fail(t, EW_INTERNAL, "Cannot open %s: %m.", path);
    if (flock(*lock_file, LOCK_EX | LOCK_NB) != 0)
        return ew_fail(t, EW_CONFLICT,
                       "Another edgewise is already using %s. Stop it, or choose another --data folder.", folder);
    return EW_OK;
}

/* A backup that was put in place may find the write-ahead log of the database that it replaced, which SQLite would
 * apply to it. A served database says in its header that it has a log, and a backup does not. */
static ew_status remove_foreign_wal(ew_task *t, const ew_store *s) {
    enum { WRITE_VERSION_AT = 18, WITHOUT_LOG = 1 };
    char header[WRITE_VERSION_AT + 1] = "";
    int file = open(s->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return EW_OK;
    bool restored = read(file, header, sizeof header) == sizeof header && strcmp(header, "SQLite format 3") == 0 &&
                    header[WRITE_VERSION_AT] == WITHOUT_LOG;
    close(file);
    const char *log = ew_format(t, "%s-wal", s->path);
    if (log && restored)
        unlink(log);
    return ew_check(t);
}

static ew_status open_database(ew_task *t, ew_store *s, const char *folder) {
    int64_t version = 0;
    struct stat status;
    EW_TRY(ew_folder_lock(t, folder, &s->lock_file));
    if (access(s->path, R_OK | W_OK) != 0 && errno == EACCES)
        return ew_fail(t, EW_INTERNAL,
                       "This user may not open %s. If it is a backup that was copied there, move it away, and as root "
                       "run: edgewise restore FILE --data %s",
                       s->path, folder);
    if (access(s->path, F_OK) != 0 && stat(folder, &status) == 0 && !(status.st_mode & S_ISVTX)) /* not /tmp */
        chmod(folder, 0700); /* if the folder is another user's, the files are private all the same */
    EW_TRY(remove_foreign_wal(t, s));
    EW_TRY(ew_connection_open(t, s->path, &s->writer));
    EW_TRY(ew_read_version(t, &s->writer, s->path, &version));
    if (version == 0)
        EW_TRY(ew_sql_script(t, &s->writer, EW_NEW_DATABASE));
    EW_TRY(ew_sql_script(t, &s->writer,
                         "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 33554432;"
                         "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON"));
    EW_TRY(ew_connection_open(t, s->path, &s->reader));
    EW_TRY(ew_migrate(t, s, version));
    EW_TRY(ew_read_tokens(t, s));
    return ew_sweeper_start(t, s);
}

ew_status ew_store_open(ew_task *t, const char *folder, void (*swept)(void *, int64_t), void *context,
                        ew_store **store) {
    ew_store *s = calloc(1, sizeof *s);
    if (!s || asprintf(&s->path, "%s/edgewise.db", folder) < 0) {
        free(s);
        return ew_out_of_memory(t);
    }
    s->lock_file = -1;
    s->swept = swept;
    s->swept_context = context;
    pthread_mutex_init(&s->names_lock, NULL);
    pthread_cond_init(&s->name_unlocked, NULL);
    ew_status status = open_database(t, s, folder);
    if (status == EW_OK)
        *store = s;
    else
        ew_store_close(s);
    return status;
}

void ew_store_close(ew_store *s) {
    ew_sweeper_stop(s);
    ew_close_spare_connections(s);
    ew_connection_close(&s->reader);
    ew_connection_close(&s->writer);
    if (s->lock_file >= 0)
        close(s->lock_file);
    ew_free_tokens(s);
    free(s->path);
    free(s);
}

size_t ew_store_bytes(const ew_store *s) {
    char log[PATH_MAX];
    struct stat file, log_file;
    snprintf(log, sizeof log, "%s-wal", s->path);
    return (size_t)((stat(s->path, &file) == 0 ? file.st_size : 0) +
                    (stat(log, &log_file) == 0 ? log_file.st_size : 0));
}

ew_status ew_store_has_milestone(ew_task *t, ew_store *s, const char *milestone, bool *reached) {
    int64_t found = 0;
    EW_TRY(
        ew_sql_rows(t, &s->reader, ew_to_integer(&found), "SELECT 1 FROM milestones WHERE name = ?", "s", milestone));
    *reached = found;
    return EW_OK;
}

ew_status ew_store_add_milestone(ew_task *t, ew_store *s, const char *milestone) {
    EW_TRY(ew_begin(t, s, false));
    return ew_commit(t, s, ew_sql(t, &s->writer, "INSERT OR IGNORE INTO milestones VALUES (?)", "s", milestone));
}
