#include "core/sql/guards.h"

#include "core/sql/allocator.h"
#include "core/sql/vfs.h"

enum { MAX_PRODUCT = 100000000, CHECKED_PRODUCT = 100000, SHORT_PATTERN = 100, SHORT_TEXT = 1000 };

/* False if it has set an error. */
static bool may_call(sqlite3_context *result, sqlite3_value **values) {
    int64_t product = 1;
    for (int i = 0; i < 2; i++) {
        int type = sqlite3_value_type(values[i]);
        product *= type == SQLITE_TEXT || type == SQLITE_BLOB ? sqlite3_value_bytes(values[i]) + 1 : 1;
    }
    if (product > MAX_PRODUCT)
        sqlite3_result_error(result, "a text and what is sought in it are too long together", -1);
    else if (product > CHECKED_PRODUCT && ew_check(ew_sql_task()) != EW_OK)
        sqlite3_result_error_code(result, SQLITE_INTERRUPT);
    else
        return true;
    return false;
}

static int prepare_call(struct ew_sql_guard *guard, sqlite3 *guarded) {
    if (!*guard->plain) {
        int code = sqlite3_open_v2(":memory:", guard->plain, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, ew_sql_vfs());
        if (code != SQLITE_OK)
            return code;
        sqlite3_limit(*guard->plain, SQLITE_LIMIT_LENGTH, sqlite3_limit(guarded, SQLITE_LIMIT_LENGTH, -1));
        sqlite3_limit(*guard->plain, SQLITE_LIMIT_LIKE_PATTERN_LENGTH,
                      sqlite3_limit(guarded, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, -1));
    }
    return guard->statement ? SQLITE_OK : sqlite3_prepare_v2(*guard->plain, guard->call, -1, &guard->statement, NULL);
}

static void call_guarded(sqlite3_context *result, int count, sqlite3_value **values) {
    struct ew_sql_guard *guard = sqlite3_user_data(result);
    if (!may_call(result, values))
        return;
    int code = prepare_call(guard, sqlite3_context_db_handle(result));
    for (int i = 0; i < count && code == SQLITE_OK; i++)
        code = sqlite3_bind_value(guard->statement, i + 1, values[i]);
    if (code == SQLITE_OK && sqlite3_step(guard->statement) == SQLITE_ROW)
        sqlite3_result_value(result, sqlite3_column_value(guard->statement, 0));
    else
        sqlite3_result_error(result, sqlite3_errmsg(*guard->plain), -1);
    sqlite3_reset(guard->statement);
}

/* LIKE is common in filters, and SQLite offers its matcher directly. */
static void call_like(sqlite3_context *result, int count, sqlite3_value **values) {
    bool texts = sqlite3_value_type(values[0]) == SQLITE_TEXT && sqlite3_value_type(values[1]) == SQLITE_TEXT;
    if (!texts || sqlite3_value_bytes(values[0]) > SHORT_PATTERN || sqlite3_value_bytes(values[1]) > SHORT_TEXT) {
        call_guarded(result, count, values);
        return;
    }
    const char *pattern = (const char *)sqlite3_value_text(values[0]),
               *text = (const char *)sqlite3_value_text(values[1]);
    sqlite3_result_int(result, pattern && text && sqlite3_strlike(pattern, text, 0) == 0);
}

int ew_sql_guards_add(ew_sql_guards *g, sqlite3 *db) {
    static const struct {
        const char *name;
        int count;
        const char *call;
    } functions[EW_SQL_GUARDS] = {{"like", 2, "SELECT like(?, ?)"},   {"like", 3, "SELECT like(?, ?, ?)"},
                                  {"glob", 2, "SELECT glob(?, ?)"},   {"instr", 2, "SELECT instr(?, ?)"},
                                  {"trim", 2, "SELECT trim(?, ?)"},   {"ltrim", 2, "SELECT ltrim(?, ?)"},
                                  {"rtrim", 2, "SELECT rtrim(?, ?)"}, {"replace", 3, "SELECT replace(?, ?, ?)"}};
    int code = SQLITE_OK;
    for (size_t i = 0; i < EW_SQL_GUARDS && code == SQLITE_OK; i++) {
        g->guards[i] = (struct ew_sql_guard){&g->plain, functions[i].call};
        code = sqlite3_create_function(db, functions[i].name, functions[i].count, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                       &g->guards[i], i == 0 ? call_like : call_guarded, NULL, NULL);
    }
    return code;
}

void ew_sql_guards_close(ew_sql_guards *g) {
    for (size_t i = 0; i < EW_SQL_GUARDS; i++)
        sqlite3_finalize(g->guards[i].statement);
    sqlite3_close(g->plain);
}
