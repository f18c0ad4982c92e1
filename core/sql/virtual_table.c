#include "core/sql/virtual_table.h"

#include "core/sql/cells.h"
#include "core/sql/cursor.h"

/* It stands for the columns of a wide table that are not declared, so only `*` reads it. */
#define OTHER_COLUMNS "\xfd"

enum { MAX_DECLARED = 1998, COLUMNS_WITH_BITS = 63 };

static bool may_name(const char *sql, const char *name) {
    return strcasestr(sql, name) || strpbrk(name, "\"`");
}

static ew_status declare_column(ew_virtual_table *v, ew_buffer *sql, const char *name, const ew_column *c,
                                bool hidden) {
    uint32_t number;
    if (!(name = ew_sql_mark_name(v->task, v->names, name)))
        return ew_failure(v->task);
    EW_TRY(ew_dictionary_add(v->task, &v->declared, ew_text_of(name), &number));
    v->columns[number].column = c;
    EW_TRY(ew_buffer_printf(v->task, sql, "\""));
    for (const char *at = name; *at; at++)
        EW_TRY(ew_buffer_add(v->task, sql, *at == '"' ? "\"\"" : at, 1 + (*at == '"')));
    return ew_buffer_printf(v->task, sql, "\" %s%s, ", hidden ? "HIDDEN " : "", ew_sql_type(c));
}

static ew_status write_declaration(ew_virtual_table *v, ew_buffer *sql) {
    const ew_table *table = v->source.table;
    bool wide = table->count > MAX_DECLARED / 2;
    EW_NEW(v->task, v->columns, 2 * (size_t)table->count);
    EW_TRY(ew_buffer_printf(v->task, sql, "CREATE TABLE x("));
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
        if (table->count <= MAX_DECLARED || may_name(v->sql, c->name))
            EW_TRY(declare_column(v, sql, c->name, c, false));
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
        if (c->alias && ew_table_find_given(table, c->alias) == c && strcasecmp(c->alias, c->name) != 0 &&
            (!wide || may_name(v->sql, c->alias)))
            EW_TRY(declare_column(v, sql, c->alias, c, true));
    return ew_buffer_printf(v->task, sql, EW_SQL_ROW_COLUMN " HIDDEN%s)",
                            table->count > MAX_DECLARED ? ", " OTHER_COLUMNS : "");
}

static int connect_table(sqlite3 *db, void *table, int count, const char *const *arguments, sqlite3_vtab **connected,
                         char **error) {
    ew_virtual_table *v = table;
    ew_buffer sql = {0};
    if (write_declaration(v, &sql) != EW_OK)
        return SQLITE_NOMEM;
    *connected = &v->base;
    return sqlite3_declare_vtab(db, sql.data);
}

static int disconnect_table(sqlite3_vtab *table) {
    return SQLITE_OK;
}

static const ew_column *declared(const ew_virtual_table *v, int number) {
    return number >= 0 && (uint32_t)number < v->declared.strings.count ? v->columns[number].column : NULL;
}

static void mark_read(const ew_virtual_table *v, const ew_column *c) {
    if (c && v->source.reads)
        v->source.reads[c - v->source.table->columns] = true;
}

static const ew_column *indexable(const ew_virtual_table *v, int number) {
    const ew_column *c = declared(v, number);
    return c && !v->source.piece && ew_can_index(c, v->source.table->rows) ? c : NULL;
}

/* A guess at how many rows share a value. It does not depend on what has been loaded or indexed, so neither does a
 * plan. Text is loaded to count its strings, unless the statement may only be being checked. */
static double rows_per_value(ew_virtual_table *v, ew_declared_column *d) {
    double rows = (double)v->source.table->rows + 1, values = d->column->type == EW_BOOL ? 2 : sqrt(rows);
    if (d->column->type == EW_TEXT && v->source.dataset)
        values = ew_sql_load_cells(v, d) == EW_OK ? d->cells.strings.count : 1;
    else if (d->column->type == EW_NODE || d->column->type == EW_MEMBER)
        values = d->column->strings.count;
    return EW_MAX(rows / EW_MAX(values, 1), 1);
}

/* Refuses a comparison with a literal that cannot mean what it seems to. SQLite shows a table only the terms that are
 * joined by AND or OR. */
static ew_status check_literal(const ew_virtual_table *v, sqlite3_index_info *info, int term) {
    const ew_column *c = declared(v, info->aConstraint[term].iColumn);
    int op = info->aConstraint[term].op;
    bool orders = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ||
                  op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
    sqlite3_value *literal;
    if (!c || c->shape != EW_SCALAR || (!orders && op != SQLITE_INDEX_CONSTRAINT_EQ) ||
        sqlite3_vtab_rhs_value(info, term, &literal) != SQLITE_OK)
        return EW_OK;
    int type = sqlite3_value_type(literal);
    if (orders && (c->type == EW_NODE || c->type == EW_MEMBER) && (type == SQLITE_INTEGER || type == SQLITE_FLOAT))
        return ew_fail_param(v->task, EW_INVALID_PARAMETER, v->parameter,
                             "'%s' orders ids by a number, but ids are text, in which 10 comes before 2. Write "
                             "CAST(%.64s AS INTEGER), or put the number in single quotes.",
                             v->parameter, c->name);
    return strcasecmp(sqlite3_vtab_collation(info, term), "time") == 0 ? ew_sql_check_sought(v, c, literal) : EW_OK;
}

/* Takes the most selective equality as a look-up, or else a scan in the order that is asked for. A look-up may find
 * too many rows, for SQLite tests each again by its own rules. */
static int choose_plan(sqlite3_vtab *table, sqlite3_index_info *info) {
    ew_virtual_table *v = (ew_virtual_table *)table;
    double rows = (double)v->source.table->rows + 3;
    int best = -1;
    for (int i = 0; i < COLUMNS_WITH_BITS; i++) /* the authorizer does not hear of those in USING */
        mark_read(v, info->colUsed >> i & 1 ? declared(v, i) : NULL);
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        const ew_column *c = indexable(v, constraint->iColumn);
        mark_read(v, declared(v, constraint->iColumn));
        if (check_literal(v, info, i) != EW_OK)
            return SQLITE_ERROR;
        if (!c || !constraint->usable || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        const char *collation = sqlite3_vtab_collation(info, i);
        if (strcasecmp(collation, "BINARY") != 0 && (c->type != EW_TIME || strcasecmp(collation, "time") != 0))
            continue;
        /* Where guesses tie, the column of a join is likelier to be a key than one that is compared with a literal. */
        bool literal = sqlite3_vtab_rhs_value(info, i, &(sqlite3_value *){0}) == SQLITE_OK;
        double guess = rows_per_value(v, &v->columns[constraint->iColumn]) + literal;
        if (guess < rows) {
            rows = guess;
            best = i;
        }
    }
    const ew_column *order = info->nOrderBy == 1 ? indexable(v, info->aOrderBy->iColumn) : NULL;
    if (best >= 0) {
        info->aConstraintUsage[best].argvIndex = 1;
        bool list = sqlite3_vtab_in(info, best, true); /* value by value, SQLite would forget their affinity */
        info->idxNum = ew_sql_plan(list ? EW_SQL_LOOK_UP_LIST : EW_SQL_LOOK_UP, info->aConstraint[best].iColumn);
    } else if (order && order->type != EW_U64) { /* of which the largest are rounded, and so may tie */
        info->orderByConsumed = true;
        info->idxNum = ew_sql_plan(info->aOrderBy->desc ? EW_SQL_DESCEND : EW_SQL_ASCEND, info->aOrderBy->iColumn);
    }
    info->estimatedRows = (sqlite3_int64)rows;
    info->estimatedCost = rows;
    return SQLITE_OK;
}

ew_status ew_virtual_table_add(ew_task *t, sqlite3 *db, const ew_sql_names *names, const char *sql,
                               const char *parameter, ew_sql_table table, ew_virtual_table **added) {
    ew_virtual_table *v;
    EW_NEW(t, v, 1);
    *v = (ew_virtual_table){
        .task = t, .source = table, .names = names, .sql = sql, .parameter = parameter, .scratch = {t}};
    v->module = ew_sql_cursor_methods;
    v->module.xConnect = connect_table;
    v->module.xBestIndex = choose_plan;
    v->module.xDisconnect = disconnect_table;
    *added = v;
    return sqlite3_create_module(db, table.name, &v->module, v) == SQLITE_OK ? EW_OK : ew_out_of_memory(t);
}

const ew_column *ew_virtual_column(const ew_virtual_table *v, const char *name) {
    uint32_t number = v->declared.strings.count ? ew_dictionary_find(&v->declared, ew_text_of(name)) : EW_NONE;
    return number == EW_NONE ? NULL : v->columns[number].column;
}

ew_status ew_virtual_table_read(const ew_virtual_table *v, const char *name) {
    if (strcmp(name, OTHER_COLUMNS) == 0)
        return ew_fail(v->task, EW_INVALID_PARAMETER, "The table '%s' has too many columns for *. Name those you need.",
                       v->source.name);
    mark_read(v, ew_virtual_column(v, name));
    return EW_OK;
}
