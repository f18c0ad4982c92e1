#include "core/sql/expression.h"

#include <assert.h>

#include "core/base/parallel.h"
#include "core/sql/sandbox.h"

enum { ROWS_PER_PIECE = 1 << 14 };

/* The statement scans a piece of the table under this name, and its subqueries see the whole. */
#define PIECE_TABLE "\xfe"

typedef struct {
    ew_sql_table tables[2];
    struct ew_sql_piece piece;
    ew_sandbox *sandbox;
} evaluator;

/* Compiles the expression twice: between parentheses, which its own may close, and between words that take no
 * parenthesis. Only a whole expression passes both. */
static ew_status open_evaluator(ew_task *t, const ew_table *table, ew_sql_expression expression, bool *reads,
                                evaluator *e) {
    e->tables[0] = (ew_sql_table){PIECE_TABLE, table, .reads = reads, .piece = &e->piece};
    e->tables[1] = (ew_sql_table){expression.table_name, table, .reads = reads};
    EW_TRY(ew_sandbox_open(t, (ew_sql_source){expression.text, expression.parameter, e->tables, 2}, &e->sandbox));
    static const char *const brackets[][2] = {{"CASE WHEN ", "\nTHEN 1 END"}, {"(", "\n)"}};
    for (size_t i = 0; i < EW_COUNT(brackets); i++) {
        const char *before = ew_format(t, "SELECT " EW_SQL_ROW_COLUMN " FROM " PIECE_TABLE " AS \"%s\" WHERE %s",
                                       expression.table_name, brackets[i][0]);
        EW_TRY(before ? ew_sandbox_prepare(e->sandbox, before, brackets[i][1]) : ew_failure(t));
    }
    if (sqlite3_bind_parameter_count(e->sandbox->statement) > 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, expression.parameter,
                             "'%s' takes no parameters such as ? or :name. Write the value in its place.",
                             expression.parameter);
    return EW_OK;
}

ew_status ew_sql_check(ew_task *t, const ew_table *table, ew_sql_expression expression) {
    ew_scope scope = ew_scope_open(t);
    evaluator e = {0};
    ew_status status = open_evaluator(t, table, expression, NULL, &e);
    ew_scope_close(t, scope);
    return status;
}

typedef struct {
    evaluator *evaluators; /* one for each slot */
    const uint8_t *before;
    uint8_t *keep;
} narrowing;

static ew_status keep_row(void *keep, sqlite3_stmt *row) {
    ((uint8_t *)keep)[sqlite3_column_int64(row, 0)] = 1;
    return EW_OK;
}

static void narrow_piece(void *context, ew_piece piece) {
    const narrowing *n = context;
    evaluator *e = &n->evaluators[piece.slot];
    e->piece = (struct ew_sql_piece){piece.begin, piece.end, n->before};
    (void)ew_sandbox_run(e->sandbox, keep_row, n->keep);
}

/* Pieces must not load columns, so those that the expression reads are loaded for them, in the task's own table. */
static ew_status load_columns(ew_task *t, const bool *reads, ew_table *table) {
    for (uint32_t i = 0; i < table->count; i++)
        EW_TRY(reads[i] ? ew_column_load(t, &table->columns[i]) : EW_OK);
    return EW_OK;
}

static ew_status evaluate(ew_task *t, const ew_table *table, ew_sql_expression expression, narrowing *n) {
    ew_pieces pieces = ew_pieces_of(table->rows, ROWS_PER_PIECE);
    unsigned slots = ew_slots(t, pieces);
    EW_NEW(t, n->evaluators, slots);
    ew_table own = {table->rows, table->count, ew_copy(t, table->columns, table->count * sizeof(ew_column))};
    bool *reads;
    EW_NEW(t, reads, table->count);
    EW_TRY(own.columns ? open_evaluator(t, &own, expression, reads, n->evaluators) : ew_failure(t));
    EW_TRY(own.rows ? load_columns(t, reads, &own) : EW_OK);
    if (n->evaluators->sandbox->selects > 1) { /* each piece would compute the subqueries again */
        narrow_piece(n, (ew_piece){.end = table->rows});
        return ew_check(t);
    }
    for (unsigned slot = 1; slot < slots; slot++)
        EW_TRY(open_evaluator(t, &own, expression, NULL, &n->evaluators[slot]));
    return ew_for(t, pieces, narrow_piece, n);
}

ew_status ew_sql_narrow(ew_task *t, const ew_table *table, ew_sql_expression expression, ew_mask *mask) {
    assert(mask->rows == table->rows);
    narrowing n = {.before = mask->keep};
    ew_task reader; /* holds the columns, so that a mask that is remembered does not */
    EW_NEW(t, n.keep, table->rows);
    ew_task_open_child(&reader, t);
    reader.for_cache = false;
    ew_status status = evaluate(&reader, table, expression, &n);
    ew_task_close(&reader);
    EW_TRY(status);
    ew_free(t, mask->keep);
    mask->keep = n.keep;
    return EW_OK;
}
