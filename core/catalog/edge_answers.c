#include "core/catalog/edge_answers.h"

#include "core/catalog/answers.h"
#include "core/catalog/new_edges.h"
#include "core/learn/tasks/edge_model.h"
#include "core/learn/tasks/reasons.h"
#include "core/table/time_span.h"

ew_status ew_start_dated_edge_rows(ew_task *t, const ew_table *edges, const char *time, ew_result *out) {
    ew_column times = *ew_table_find(edges, time);
    times.name = "time";
    out->table.rows = edges->rows;
    EW_TRY(ew_table_add(t, &out->table, edges->columns[0]));
    EW_TRY(ew_table_add(t, &out->table, edges->columns[1]));
    return ew_table_add(t, &out->table, times);
}

/* The edges that a request is about. */
typedef struct {
    bool stored;
    ew_dataset dataset; /* loaded, if they are stored */
    size_t *rows;       /* of stored edges; NULL for all */
    ew_table table;
} asked_edges;

static ew_status find_asked_edges(ew_task *t, const ew_input *in, const ew_edge_model *model, asked_edges *asked) {
    const ew_dataset *d = &asked->dataset;
    ew_node *nodes;
    size_t count;
    *asked = (asked_edges){!ew_arg_given(in, "edges"), *in->dataset};
    EW_TRY(ew_arg_answered(t, in, &nodes, &count));
    if (!asked->stored && nodes)
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, "edges",
            "'nodes' and 'answer_filter' choose among the stored edges, so neither goes with 'edges'.");
    if (!asked->stored)
        return ew_arg_new_edges(t, in, &asked->table);
    EW_TRY(ew_load_edges_for(t, model, in->dataset, &asked->dataset));
    asked->table = d->edges;
    if (!nodes)
        return EW_OK;
    return ew_edges_at_nodes(t, d, nodes, count, &asked->rows, &asked->table);
}

/* Milliseconds that are taken for seconds would leave every window empty. A few stored times may be strays. */
static ew_status check_time_unit(ew_task *t, const ew_edge_model *model, const asked_edges *asked) {
    const ew_column *time = ew_table_find(&asked->table, model->time);
    double ticks = model->spec.ticks_a_second;
    size_t odd = 0;
    if (!time || ticks == 0 || time->shape != EW_SCALAR || ew_is_coded(time->type))
        return EW_OK;
    for (size_t row = 0; row < asked->table.rows; row++) {
        double own = ew_is_null(time, row) ? 0 : ew_ticks_a_second(time, ew_element_number(time, row));
        if (own > 0 && own != ticks && ++odd > (asked->stored ? asked->table.rows / 2 : 0))
            return ew_fail(t, EW_INVALID_INPUT,
                           "The model counts time in %s, but the time %.17g looks like %s. Give both in one unit.",
                           ew_tick_name(ticks), ew_element_number(time, row), ew_tick_name(own));
    }
    return EW_OK;
}

static ew_status describe(ew_task *t, const ew_edge_model *model, const asked_edges *asked, ew_described_edges *edges) {
    return asked->stored ? ew_describe_stored_edges(t, model, &asked->dataset, asked->rows, asked->table.rows, edges)
                         : ew_describe_new_edges(t, model, &asked->dataset, &asked->table, edges);
}

static ew_status note_missing_cells(ew_task *t, const ew_edge_model *model, const asked_edges *asked) {
    for (uint32_t i = 0; i < model->own.count; i++) {
        ew_column *c = ew_table_find(&asked->table, model->own.encoders[i].column);
        if (c)
            EW_TRY(ew_note_empty_rows(t, c->name, &(ew_table){asked->table.rows, 1, c}));
    }
    ew_column *time = ew_table_find(&asked->table, model->time);
    if (time && asked->stored)
        EW_TRY(ew_note_empty_rows(t, time->name, &(ew_table){asked->table.rows, 1, time}));
    if (ew_table_find(&asked->table, model->label))
        return EW_OK;
    return ew_note(t,
                   "This graph has no edge column '%s', so no earlier label was seen, and the training's figures may "
                   "not hold.",
                   model->label);
}

/* Adds a column of the training's rows: the asked ones if they are `known`, and else only nulls of its type. */
static ew_status add_trained_column(ew_task *t, const ew_result *trained, const char *name, const asked_edges *asked,
                                    bool known, ew_result *out) {
    ew_column column;
    size_t *rows;
    EW_NEW(t, rows, out->table.rows);
    for (size_t i = 0; i < out->table.rows; i++)
        rows[i] = !known ? EW_NO_ROW : asked->rows ? asked->rows[i] : i;
    EW_TRY(ew_column_take(t, ew_table_find(&trained->table, name), rows, out->table.rows, &column));
    return ew_table_add(t, &out->table, column);
}

/* Edges have no ids, so their splits are known only while all rows are the training's. Other filters could keep as many
 * rows of the same revision, but hardly with the same times. */
static bool has_trained_rows(const ew_dataset *d, const char *time, const ew_result *trained) {
    const ew_column *now = ew_table_find(&d->edges, time), *then = ew_table_find(&trained->table, "time");
    return d->revision == trained->dataset.revision && d->edges.rows == trained->table.rows &&
           now->type == then->type && memcmp(now->values, then->values, d->edges.rows * ew_type_size(now->type)) == 0;
}

static ew_status add_label_and_split(ew_task *t, const ew_result *trained, const ew_edge_model *model,
                                     const asked_edges *asked, ew_result *out) {
    const ew_column *label = ew_table_find(&asked->table, model->label);
    bool same = asked->stored && has_trained_rows(&asked->dataset, model->time, trained);
    if (label && !same) {
        ew_column renamed = *label;
        renamed.name = "label";
        EW_TRY(ew_table_add(t, &out->table, renamed));
    } else {
        EW_TRY(add_trained_column(t, trained, "label", asked, same, out));
    }
    return add_trained_column(t, trained, "split", asked, same, out);
}

static ew_status answer_classes(ew_task *t, const ew_result *trained, const ew_edge_model *model,
                                const asked_edges *asked, ew_result *out) {
    ew_described_edges edges;
    ew_matrix logits;
    if (asked->stored) {
        EW_TRY(ew_stored_edge_logits(t, model, &asked->dataset, asked->rows, asked->table.rows, &logits));
    } else {
        EW_TRY(describe(t, model, asked, &edges));
        EW_TRY(ew_edge_logits(t, model, &edges, &logits));
    }
    EW_TRY(ew_start_dated_edge_rows(t, &asked->table, model->time, out));
    EW_TRY(add_label_and_split(t, trained, model, asked, out));
    return ew_predict_classes(t, &model->classes, &logits, &out->table, &(ew_predictions){0});
}

static ew_status add_columns(ew_task *t, const ew_table *from, uint32_t first, ew_table *to) {
    for (uint32_t i = first; i < from->count; i++)
        EW_TRY(ew_table_add(t, to, from->columns[i]));
    return EW_OK;
}

static ew_status answer_features(ew_task *t, const ew_edge_model *model, const asked_edges *asked, ew_result *out) {
    ew_described_edges edges;
    EW_TRY(describe(t, model, asked, &edges));
    EW_TRY(ew_start_dated_edge_rows(t, &asked->table, model->time, out));
    return add_columns(t, &edges.past, 0, &out->table);
}

static ew_status check_reason_count(ew_task *t, const ew_edge_model *model, size_t edges) {
    size_t sums = model->classes.positive == EW_NONE ? model->classes.names.count : 1;
    size_t each = sums * (model->own.count + model->scaling.width + 1);
    if (edges <= EW_MAX_CONTRIBUTIONS / each)
        return EW_OK;
    return ew_fail_param(t, EW_TOO_LARGE, "nodes",
                         "The contributions of %zu edges would take %zu rows each, and at most %d are given. Choose "
                         "fewer with 'nodes', or list them in 'edges'.",
                         edges, each, EW_MAX_CONTRIBUTIONS);
}

/* The table of contributions numbers its rows as nodes. Here that column gives way to the edges themselves. */
static ew_status answer_reasons(ew_task *t, const ew_result *trained, const ew_edge_model *model,
                                const asked_edges *asked, ew_result *out) {
    ew_table values = {asked->table.rows}, reasons = {0}, named;
    ew_described_edges edges;
    ew_block_store *store;
    size_t *rows;
    int64_t *places;
    EW_TRY(check_reason_count(t, model, asked->table.rows));
    EW_TRY(describe(t, model, asked, &edges));
    EW_TRY(add_columns(t, &edges.columns, 2, &values));
    EW_TRY(add_columns(t, &edges.past, 0, &values));
    EW_TRY(ew_open_edge_blocks(t, model, &edges, &store));
    EW_TRY(ew_contribution_table(t, &model->ensemble, store, trained->model, NULL, &values, &reasons));
    EW_NEW(t, rows, reasons.rows);
    for (size_t i = 0; i < reasons.rows; i++)
        rows[i] = ((const ew_node *)reasons.columns[0].values)[i];
    EW_TRY(ew_start_dated_edge_rows(t, &asked->table, model->time, out));
    named = out->table;
    EW_TRY(ew_table_take(t, &named, rows, reasons.rows, &out->table));
    EW_RESULT_SCALARS(t, out, places, "edge", EW_I64);
    for (size_t i = 0; i < reasons.rows; i++)
        places[i] = (int64_t)rows[i];
    return add_columns(t, &reasons, 1, &out->table);
}

ew_status ew_apply_edge_model(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    const char *output = ew_arg_text(in, "output");
    ew_edge_model model;
    asked_edges asked;
    EW_TRY(ew_edge_model_load(t, trained->model, &model));
    EW_TRY(find_asked_edges(t, in, &model, &asked));
    EW_TRY(check_time_unit(t, &model, &asked));
    EW_TRY(note_missing_cells(t, &model, &asked));
    if (strcmp(output, "features") == 0)
        return answer_features(t, &model, &asked, out);
    if (strcmp(output, "contributions") == 0)
        return answer_reasons(t, trained, &model, &asked, out);
    return answer_classes(t, trained, &model, &asked, out);
}
