#include "core/sql/vfs.h"

#include <sqlite3.h>

#include "core/base/buffer.h"
#include "core/sql/allocator.h"

typedef struct {
    sqlite3_file base;
    ew_task *task;
    ew_buffer bytes;
} memory_file;

static int close_file(sqlite3_file *file) {
    memory_file *f = (memory_file *)file;
    ew_free(f->task, f->bytes.data);
    return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *to, int size, sqlite3_int64 offset) {
    memory_file *f = (memory_file *)file;
    if (ew_check(f->task) != EW_OK)
        return SQLITE_IOERR_READ;
    size_t found = (size_t)offset < f->bytes.size ? EW_MIN((size_t)size, f->bytes.size - (size_t)offset) : 0;
    if (found)
        memcpy(to, (char *)f->bytes.data + offset, found);
    memset((char *)to + found, 0, (size_t)size - found);
    return found == (size_t)size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int write_file(sqlite3_file *file, const void *from, int size, sqlite3_int64 offset) {
    memory_file *f = (memory_file *)file;
    ew_sql_account *account = ew_sql_switch_account(NULL);
    ew_status status = ew_buffer_pad(f->task, &f->bytes, (size_t)(offset + size));
    ew_sql_switch_account(account);
    if (status != EW_OK)
        return SQLITE_IOERR_WRITE;
    memcpy((char *)f->bytes.data + offset, from, (size_t)size);
    return SQLITE_OK;
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
    memory_file *f = (memory_file *)file;
    f->bytes.size = EW_MIN(f->bytes.size, (size_t)size);
    return SQLITE_OK;
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size) {
    *size = (sqlite3_int64)((memory_file *)file)->bytes.size;
    return SQLITE_OK;
}

static int do_nothing(sqlite3_file *file, int how) {
    return SQLITE_OK;
}

static int control_file(sqlite3_file *file, int operation, void *argument) {
    return SQLITE_NOTFOUND;
}

static int no_traits(sqlite3_file *file) {
    return 0;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags) {
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = close_file,
        .xRead = read_file,
        .xWrite = write_file,
        .xTruncate = truncate_file,
        .xSync = do_nothing,
        .xFileSize = measure_file,
        .xLock = do_nothing,
        .xUnlock = do_nothing,
        .xFileControl = control_file,
        .xSectorSize = no_traits,
        .xDeviceCharacteristics = no_traits,
    };
    *(memory_file *)file = (memory_file){{name ? NULL : &methods}, ew_sql_task()};
    if (out_flags)
        *out_flags = flags;
    return name ? SQLITE_CANTOPEN : SQLITE_OK;
}

static int refuse_path(sqlite3_vfs *vfs, const char *name, int size, char *path) {
    return SQLITE_CANTOPEN;
}

/* SQLite takes a failure here for a time of NULL, so it is the task that fails. */
static int refuse_clock(sqlite3_vfs *vfs, sqlite3_int64 *now) {
    ew_record_error(ew_sql_task(), EW_INVALID_PARAMETER, 0, NULL,
                    "SQL cannot read the clock, for a result must be the same whenever it is computed. Write the time "
                    "in place of 'now'.");
    return SQLITE_ERROR;
}

static sqlite3_vfs sandbox_vfs = {
    .iVersion = 2,
    .szOsFile = sizeof(memory_file),
    .mxPathname = 64,
    .zName = "edgewise-sandbox",
    .xOpen = open_file,
    .xFullPathname = refuse_path,
    .xCurrentTimeInt64 = refuse_clock,
};

static void register_vfs(void) {
    sqlite3_vfs_register(&sandbox_vfs, false);
}

const char *ew_sql_vfs(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    return sandbox_vfs.zName;
}
