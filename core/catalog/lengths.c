#include "core/catalog/lengths.h"

ew_status ew_note_hops(ew_task *t, const ew_dataset *d, const json_t *params) {
    const ew_column *length = ew_table_find_usual(&d->edges, "length");
    const char *column = length ? length->name : d->weight;
    if (!column || json_object_get(params, "length") || json_object_get(params, "time"))
        return EW_OK;
    return ew_note(t, "Distances count hops. To add up the column '%.120s' instead, send it as 'length'.", column);
}

/* A checked copy of the column's numbers, in which an empty weight is 1. */
static ew_status read_signed_lengths(ew_task *t, const ew_dataset *d, const ew_column *column, const double *numbers,
                                     const double **checked) {
    double *lengths, if_empty = d->weight && strcmp(d->weight, column->name) == 0 ? 1 : NAN;
    EW_NEW(t, lengths, d->edges.rows);
    for (size_t row = 0; row < d->edges.rows; row++)
        if (!(fabs(lengths[row] = isnan(numbers[row]) ? if_empty : numbers[row]) <= 1e150))
            return ew_fail_param(t, EW_INVALID_INPUT, "length",
                                 "The edge from '%.*s' to '%.*s' needs a length within ±1e150 in the column '%s'.",
                                 EW_SHOW(ew_string(&d->node_ids, ew_sources(d)[row])),
                                 EW_SHOW(ew_string(&d->node_ids, ew_targets(d)[row])), column->name);
    *checked = lengths;
    return EW_OK;
}

typedef struct {
    const ew_dataset *dataset;
    ew_column column; /* loaded */
} length_request;

static ew_status build_signed_lengths(ew_task *t, const void *context, const void **value) {
    const length_request *r = context;
    const double *numbers, *lengths;
    EW_TRY(ew_column_numbers(t, &r->column, r->dataset->edges.rows, &numbers));
    EW_TRY(read_signed_lengths(t, r->dataset, &r->column, numbers, &lengths));
    if (numbers != r->column.values)
        ew_free(t, numbers);
    *value = lengths;
    return EW_OK;
}

ew_status ew_signed_lengths(ew_task *t, const ew_dataset *d, const char *name, const double **lengths) {
    const ew_column *column;
    const void *value;
    EW_TRY(ew_table_require(t, &d->edges, "edge", "length", name, &column));
    length_request r = {d, *column};
    EW_TRY(ew_column_load(t, &r.column));
    const char *key = ew_format(t, "signed lengths %s", column->name);
    if (!key)
        return ew_failure(t);
    EW_TRY(ew_remember(t, d, key, build_signed_lengths, &r, &value));
    *lengths = value;
    return EW_OK;
}
