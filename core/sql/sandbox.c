#include "core/sql/sandbox.h"

#include "core/sql/errors.h"
#include "core/sql/functions.h"
#include "core/sql/times.h"
#include "core/sql/vfs.h"

enum { STEPS_BETWEEN_CHECKS = 250 };

static const char *table_functions[] = {"json_each", "json_tree", NULL};

static const struct {
    int which, value;
} limits[] = {{SQLITE_LIMIT_LENGTH, 1000000},          {SQLITE_LIMIT_SQL_LENGTH, 1000000},
              {SQLITE_LIMIT_EXPR_DEPTH, 500},          {SQLITE_LIMIT_COMPOUND_SELECT, 100},
              {SQLITE_LIMIT_VDBE_OP, 100000},          {SQLITE_LIMIT_ATTACHED, 0},
              {SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 250}, {SQLITE_LIMIT_VARIABLE_NUMBER, 1000},
              {SQLITE_LIMIT_TRIGGER_DEPTH, 0},         {SQLITE_LIMIT_WORKER_THREADS, 0}},
  flags[] = {{SQLITE_DBCONFIG_DEFENSIVE, 1},      {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
             {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0}, {SQLITE_DBCONFIG_ENABLE_VIEW, 0},
             {SQLITE_DBCONFIG_DQS_DML, 0},        {SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0}};

static ew_virtual_table *table_named(const ew_sandbox *s, const char *name) {
    for (size_t i = 0; name && i < s->source.table_count; i++)
        if (strcasecmp(s->source.tables[i].name, name) == 0)
            return s->tables[i];
    return NULL;
}

/* SQLite asks to update its schema table whenever a virtual table declares its columns. A user's UPDATE of it is
 * refused in any case, as is every statement that writes. */
static int authorize(void *context, int action, const char *first, const char *second, const char *database,
                     const char *view) {
    ew_sandbox *s = context;
    const ew_virtual_table *table;
    switch (action) {
    case SQLITE_SELECT: s->selects++; return SQLITE_OK;
    case SQLITE_RECURSIVE: return SQLITE_OK;
    case SQLITE_FUNCTION: s->calls++; return ew_sql_function_is_allowed(second) ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_UPDATE: return strcmp(first, "sqlite_master") == 0 ? SQLITE_IGNORE : SQLITE_DENY;
    case SQLITE_READ:
        if ((table = table_named(s, first)))
            return ew_virtual_table_read(table, second) == EW_OK ? SQLITE_OK : SQLITE_DENY;
        return strncasecmp(first, "pragma_", strlen("pragma_")) == 0 ? SQLITE_DENY : SQLITE_OK;
    default: return SQLITE_DENY;
    }
}

static int must_stop(void *task) {
    return ew_check(task) != EW_OK;
}

static int collate_times(void *sandbox, int a_length, const void *a, int b_length, const void *b) {
    ew_sandbox *s = sandbox;
    return ew_sql_compare_times(&s->task, s->source.parameter, (ew_text){a, (size_t)a_length},
                                (ew_text){b, (size_t)b_length});
}

static void close_sandbox(void *sandbox) {
    ew_sandbox *s = sandbox;
    sqlite3_finalize(s->statement);
    sqlite3_close(s->db);
    ew_sql_guards_close(&s->guards);
    ew_task_close(&s->task);
}

static ew_status connect(ew_sandbox *s, const char *vfs) {
    ew_task *t = &s->task;
    if (sqlite3_open_v2(":memory:", &s->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, vfs) != SQLITE_OK ||
        sqlite3_create_collation(s->db, "time", SQLITE_UTF8, s, collate_times) != SQLITE_OK ||
        ew_sql_guards_add(&s->guards, s->db) != SQLITE_OK)
        return ew_sql_fail(s, -1);
    sqlite3_drop_modules(s->db, table_functions);
    for (size_t i = 0; i < EW_COUNT(limits); i++)
        sqlite3_limit(s->db, limits[i].which, limits[i].value);
    for (size_t i = 0; i < EW_COUNT(flags); i++)
        sqlite3_db_config(s->db, flags[i].which, flags[i].value, NULL);
    sqlite3_set_authorizer(s->db, authorize, s);
    sqlite3_progress_handler(s->db, STEPS_BETWEEN_CHECKS, must_stop, t);
    for (size_t i = 0; i < s->source.table_count; i++)
        EW_TRY(ew_virtual_table_add(t, s->db, &s->names, s->source.text, s->source.parameter, s->source.tables[i],
                                    &s->tables[i]));
    return ew_check(t);
}

ew_status ew_sandbox_open(ew_task *t, ew_sql_source source, ew_sandbox **sandbox) {
    ew_sandbox *s;
    EW_NEW(t, s, 1);
    ew_task_open_child(&s->task, t);
    EW_TRY(ew_defer(t, close_sandbox, s));
    s->source = source;
    s->account = (ew_sql_account){&s->task};
    EW_NEW(&s->task, s->tables, source.table_count);
    for (size_t i = 0; i < source.table_count; i++)
        EW_TRY(ew_sql_find_twins(&s->task, &s->names, source.tables[i].table));
    const char *vfs = ew_sql_vfs();
    ew_sql_account *outer = ew_sql_switch_account(&s->account);
    ew_status status = connect(s, vfs);
    ew_sql_switch_account(outer);
    *sandbox = s;
    return status;
}

/* Whether the text is more than spaces, comments and semicolons. */
static bool has_statement(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement = NULL;
    bool found = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK || statement;
    sqlite3_finalize(statement);
    return found;
}

static ew_status compile(ew_sandbox *s, const char *sql, size_t ours) {
    ew_task *t = &s->task;
    const char *parameter = s->source.parameter, *rest;
    sqlite3_finalize(s->statement);
    s->selects = s->calls = 0;
    int code = sqlite3_prepare_v2(s->db, sql, -1, &s->statement, &rest);
    EW_TRY(ew_check(t));
    if (code == SQLITE_NOMEM) /* which is also how it reports a program past the limit */
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                             "'%s' is too long. Give long lists as JSON text, to json_each().", parameter);
    if (s->source.syntax_only && ew_text_starts(ew_text_of(sqlite3_errmsg(s->db)), "no such table"))
        return EW_OK;
    if (code != SQLITE_OK)
        return ew_sql_fail(s, sqlite3_error_offset(s->db) - (ptrdiff_t)ours);
    if (!s->statement || !sqlite3_stmt_readonly(s->statement) || sqlite3_stmt_isexplain(s->statement) ||
        sqlite3_column_count(s->statement) == 0 || has_statement(s->db, rest))
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter, "'%s' must be one %s, and nothing else.", parameter,
                             ours ? "expression" : "SELECT");
    return ew_check(t);
}

ew_status ew_sandbox_prepare(ew_sandbox *s, const char *before, const char *after) {
    const char *marked = ew_sql_mark_names(&s->task, &s->names, s->source.text);
    const char *sql = marked ? ew_format(&s->task, "%s%s%s", before, marked, after) : NULL;
    if (!sql)
        return ew_failure(&s->task);
    ew_sql_account *outer = ew_sql_switch_account(&s->account);
    ew_status status = compile(s, sql, strlen(before));
    ew_sql_switch_account(outer);
    return status;
}

ew_status ew_sandbox_run(ew_sandbox *s, ew_status (*take)(void *context, sqlite3_stmt *row), void *context) {
    ew_sql_account *outer = ew_sql_switch_account(&s->account);
    int code;
    do
        code = sqlite3_step(s->statement);
    while (code == SQLITE_ROW && take(context, s->statement) == EW_OK);
    ew_status status = code == SQLITE_DONE ? ew_check(&s->task) : ew_sql_fail(s, -1);
    sqlite3_reset(s->statement);
    ew_sql_switch_account(outer);
    return status;
}

const ew_column *ew_sandbox_origin(const ew_sandbox *s, int index) {
    const ew_virtual_table *table = table_named(s, sqlite3_column_table_name(s->statement, index));
    const char *name = sqlite3_column_origin_name(s->statement, index);
    return table && name ? ew_virtual_column(table, name) : NULL;
}
