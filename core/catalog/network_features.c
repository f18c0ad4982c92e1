#include "core/catalog/network_features.h"

#include "core/catalog/network_settings.h"
#include "core/learn/ensemble/holdout.h"
#include "core/learn/estimators/linear.h"

/* The validation loss of a linear model on a feature list. Only so many training nodes are needed to tell. */
static ew_status probe(ew_task *t, const ew_input *in, json_t *items, const ew_target *target, double *value) {
    enum { MAX_ROWS = 10000 };
    ew_examples e = *target->examples;
    ew_scope scope = ew_scope_open(t);
    ew_result scratch;
    ew_features x, held;
    ew_matrix model;
    ew_loss loss;
    EW_TRY(ew_result_open(t, &scratch));
    EW_TRY(ew_features_fit(t, in, items, NULL, &scratch, &x));
    EW_TRY(ew_sample_rows(t, e.train, NULL, MAX_ROWS, in->seed, &e.train));
    EW_TRY(ew_linear_fit(t, &x, &e, &(double){0}, &model));
    EW_TRY(ew_features_take(t, &x, e.val.items, e.val.count, &held));
    EW_TRY(ew_loss_open(t, &e, e.val, &loss));
    EW_TRY(ew_linear_loss(t, &held, &model, &loss, &(ew_buffer){0}, value, NULL));
    ew_scope_close(t, scope);
    return EW_OK;
}

/* An embedding says where in the graph a node lies. Where that does not matter it is only noise to overfit, and it
 * would tie the model to this graph's ids. */
static ew_status choose_items(ew_task *t, const ew_input *in, const ew_target *target, json_t **items) {
    enum { MAX_CELLS = 1 << 26, MIN_DIMENSIONS = 32, MAX_DIMENSIONS = 256 };
    const double clear_gain = 0.99;
    const ew_graph *g;
    json_t *embedded;
    const char *own = ew_table_find(&in->dataset->nodes, EW_AUTO) ? EW_STRUCTURE : EW_AUTO;
    EW_TRY(ew_view(t, in->dataset, (ew_view_spec){EW_UNDIRECTED}, &g));
    EW_JSON(t, *items, json_pack("[s]", own));
    if (ew_entries(g) == 0)
        return EW_OK;
    json_int_t dimensions = EW_MAX(EW_MIN(MAX_CELLS / g->n, MAX_DIMENSIONS), MIN_DIMENSIONS);
    EW_JSON(t, embedded,
            json_pack("[s, {s:s, s:{s:I, s:s}}]", own, "algorithm", "fastrp", "params", "dimensions", dimensions,
                      "direction", "undirected"));
    double without = INFINITY, with = 0;
    if (target->examples->val.count) {
        EW_TRY(probe(t, in, *items, target, &without));
        EW_TRY(probe(t, in, embedded, target, &with));
    }
    if (with < clear_gain * without)
        *items = embedded;
    return EW_OK;
}

ew_status ew_network_features_fit(ew_task *t, const ew_input *in, const ew_target *target, ew_result *out,
                                  ew_features *x) {
    const ew_column *column = ew_table_find_usual(&in->dataset->nodes, "features");
    json_t *items = ew_arg(in, "features");
    if (!items && !ew_wants_paper_preset(in) && !(column && column->shape != EW_SCALAR)) {
        bool automatic;
        EW_TRY(ew_features_choose(t, in, &automatic, &items)); /* notes the columns that are left out */
        EW_TRY(choose_items(t, in, target, &items));
        EW_TRY(ew_arg_record(t, in, "features", json_incref(items)));
    }
    return ew_features_fit(t, in, items, target, out, x);
}
