/* The one columnar type, for nodes, edges, members and results alike. A column is an element type, a shape and
 * nulls. Its arrays do not change once the table is complete, so tables may share them. */
#pragma once

#include <math.h>

#include "core/table/strings.h"

typedef uint32_t ew_node;

typedef enum {
    EW_BOOL,   /* uint8_t */
    EW_I64,    /* int64_t */
    EW_U64,    /* uint64_t */
    EW_F32,    /* float; what is not finite reads as null */
    EW_F64,    /* double; likewise */
    EW_TIME,   /* int64_t, microseconds since 1970 UTC */
    EW_TEXT,   /* uint32_t, the number of one of the column's own strings */
    EW_NODE,   /* ew_node, a row of the dataset's node table */
    EW_MEMBER, /* uint32_t, a row of its member table */
    EW_TYPES
} ew_type;

typedef enum {
    EW_SCALAR, /* one element a row */
    EW_FIXED,  /* `width` elements a row */
    EW_RAGGED, /* row i has the elements from offsets[i] to offsets[i + 1] */
    EW_SPARSE, /* as ragged, and indices[] gives their ascending places among `width` zeros */
    EW_SHAPES
} ew_shape;

typedef struct ew_column_source ew_column_source;

typedef struct {
    const char *name;
    ew_type type;
    ew_shape shape;
    uint32_t width;
    bool categorical; /* integers that name groups, and have no order or size */
    void *values;
    uint64_t *offsets;
    uint32_t *indices;
    uint8_t *nulls;                 /* 1 for each null row, whose elements are zeros; NULL if there is none */
    ew_strings strings;             /* what a text, node or member element stands for; see ew_dataset_link() */
    const char *alias;              /* its name in the uploaded file, if a role such as `time` renamed it; or NULL */
    const ew_column_source *source; /* if it is only declared, where its cells are; NULL once it is loaded */
    const char *provenance; /* of a graph's column that results wrote: what they were made from, a line each; or NULL */
} ew_column;

/* Where a declared column gets its cells. Whoever declares one puts this first in a struct of their own. Both functions
 * find the column described and without arrays, and give it arrays that last until the task's scope closes. */
struct ew_column_source {
    ew_status (*load)(ew_task *t, const ew_column_source *source, ew_column *c);

    /* Only some rows of a scalar column, on any thread. NULL if the column can only be had whole. */
    ew_status (*read)(ew_task *t, const ew_column_source *source, size_t first, size_t count, ew_column *c);
};

/* The same column with no rows. */
ew_column ew_column_described(const ew_column *c);

/* Leaves a column its name, type and shape, and no cells: to read one before loading the column crashes. */
void ew_column_declare(ew_column *c, const ew_column_source *source);

/* Gives a declared column its cells, until the task's scope closes; a loaded one stays as it is. Tables are shared, so
 * `c` must be the caller's own copy. */
ew_status ew_column_load(ew_task *t, ew_column *c);

/* Some rows of a scalar column. One whose source can read() is not loaded for this, so a pass over its slices takes
 * little memory. Sources read fastest at multiples of EW_SLICE_ROWS. */
enum { EW_SLICE_ROWS = 1 << 18 };
ew_status ew_column_slice(ew_task *t, const ew_column *c, size_t first, size_t count, ew_column *slice);

enum { EW_MAX_COLUMNS = 10000 };

typedef struct {
    size_t rows;
    uint32_t count;
    ew_column *columns;
} ew_table;

/* Loads every column. If any was only declared, the table gets a list of columns that the task owns. */
ew_status ew_columns_load(ew_task *t, ew_table *table);

size_t ew_type_size(ew_type type);

/* Whether elements stand for strings; whether they are numbers, which booleans and times are not. */
static inline bool ew_is_coded(ew_type type) {
    return type == EW_TEXT || type == EW_NODE || type == EW_MEMBER;
}

static inline bool ew_is_numeric(ew_type type) {
    return type == EW_I64 || type == EW_U64 || type == EW_F32 || type == EW_F64;
}

/* The column's type as users see it: number, integer, text, boolean, time or vector. */
const char *ew_column_kind(const ew_column *c);

/* The first element of a row. Given the number of rows, the number of elements. */
static inline size_t ew_row_begin(const ew_column *c, size_t row) {
    return c->shape == EW_SCALAR ? row : c->shape == EW_FIXED ? row * c->width : c->offsets[row];
}

/* Steps through the places of a row, whatever its shape:
 *
 *     for (ew_places at = ew_places_of(c, row); ew_next_place(&at);)
 *
 * At each, `element` is its element if `stored`; if not, it is a zero that a sparse row leaves out. */
typedef struct {
    size_t place, element;
    bool stored;
    size_t count, end; /* of places; of elements */
    const uint32_t *indices;
} ew_places;

static inline ew_places ew_places_of(const ew_column *c, size_t row) {
    size_t begin = ew_row_begin(c, row), end = ew_row_begin(c, row + 1);
    bool sparse = c->shape == EW_SPARSE;
    return (ew_places){SIZE_MAX, begin, false, sparse ? c->width : end - begin, end, sparse ? c->indices : NULL};
}

static inline bool ew_next_place(ew_places *at) {
    at->element += at->stored;
    at->place++;
    at->stored = at->element < at->end && (!at->indices || at->indices[at->element] == at->place);
    return at->place < at->count;
}

/* An element of a column that is not coded (a time counts in seconds), and of one that is. */
static inline double ew_element_number(const ew_column *c, size_t element) {
    switch (c->type) {
    case EW_BOOL: return ((const uint8_t *)c->values)[element];
    case EW_I64: return (double)((const int64_t *)c->values)[element];
    case EW_U64: return (double)((const uint64_t *)c->values)[element];
    case EW_F32: return ((const float *)c->values)[element];
    case EW_F64: return ((const double *)c->values)[element];
    case EW_TIME: return (double)((const int64_t *)c->values)[element] / 1e6;
    default: return NAN;
    }
}

static inline ew_text ew_element_text(const ew_column *c, size_t element) {
    return ew_string(&c->strings, ((const uint32_t *)c->values)[element]);
}

static inline bool ew_is_null(const ew_column *c, size_t row) {
    if (c->nulls && c->nulls[row])
        return true;
    return c->shape == EW_SCALAR && (c->type == EW_F32 || c->type == EW_F64) && !isfinite(ew_element_number(c, row));
}

/* A scalar column, which may be only declared, as doubles with NaN for null: its own array if it is that already, else
 * a new one. Text serves if every cell reads as a number. Errors: EW_INVALID_INPUT, naming the column and a cell that
 * does not. */
ew_status ew_column_numbers(ew_task *t, const ew_column *column, size_t rows, const double **numbers);

/* A new column of the listed rows, in that order. A row of EW_NO_ROW becomes null. The strings are shared. A declared
 * column is loaded for this. */
#define EW_NO_ROW SIZE_MAX
ew_status ew_column_take(ew_task *t, const ew_column *column, const size_t *rows, size_t count, ew_column *taken);
ew_status ew_table_take(ew_task *t, const ew_table *table, const size_t *rows, size_t count, ew_table *taken);

/* The column of exactly that name, or NULL. */
ew_column *ew_table_find(const ew_table *table, const char *name);

/* The same, or else one whose name differs only in case: for the usual names (label, type, split, time). */
ew_column *ew_table_find_usual(const ew_table *table, const char *name);

/* The same again, or else the column with that alias: for a name that the user gave. */
ew_column *ew_table_find_given(const ew_table *table, const char *name);

/* That column, for a name given in `parameter`. `what` is "node", "edge" or the like.
 * Errors: EW_INVALID_PARAMETER, listing the columns there are. */
ew_status ew_table_require(ew_task *t, const ew_table *table, const char *what, const char *parameter, const char *name,
                           const ew_column **column);

/* Appends a column, with a copy of its name. Pointers to the table's columns do not survive this, and the table's
 * list of columns must be the task's own (or NULL). Errors: EW_TOO_LARGE past EW_MAX_COLUMNS. */
ew_status ew_table_add(ew_task *t, ew_table *table, ew_column column);

/* Appends a column of zeros, scalar or `width` wide, and returns its values; NULL on failure. */
void *ew_table_add_scalars(ew_task *t, ew_table *table, const char *name, ew_type type);
void *ew_table_add_vectors(ew_task *t, ew_table *table, const char *name, ew_type type, uint32_t width);

/* Appends a node or member column that counts up from 0. */
ew_status ew_table_add_ids(ew_task *t, ew_table *table, const char *name, ew_type type);
