#include "core/layout/layout.h"

#include "core/catalog/warm_start.h"

/* The mean distance that the earlier nodes have moved, over the root of their mean squared distance from their centre.
 */
static double drift_of(const ew_earlier_layout *e, ew_node n, double known, const double *x, const double *y) {
    double moved = 0, mean_x = 0, mean_y = 0, squares = 0;
    for (ew_node u = 0; u < n; u++)
        if (!e->is_new[u]) {
            moved += hypot(x[u] - e->x[u], y[u] - e->y[u]) / known;
            mean_x += e->x[u] / known;
            mean_y += e->y[u] / known;
            squares += (e->x[u] * e->x[u] + e->y[u] * e->y[u]) / known;
        }
    return moved / sqrt(fmax(squares - mean_x * mean_x - mean_y * mean_y, 1));
}

static ew_status run_layout(ew_task *t, const ew_input *in, ew_result *out) {
    ew_node n = in->graph->n;
    ew_warm_start start;
    ew_table columns;
    double *x, *y;
    bool *is_new;
    EW_TRY(ew_read_warm_start(t, in, "layout", out, &start));
    EW_RESULT_SCALARS(t, out, x, "x", EW_F64);
    EW_RESULT_SCALARS(t, out, y, "y", EW_F64);
    if (!start.job)
        return ew_force_layout(t, in->graph, in->seed, x, y);
    EW_TRY(ew_warm_start_columns(t, in, &start, &columns));
    EW_NEW(t, is_new, n);
    for (ew_node u = 0; u < n; u++)
        is_new[u] = start.row_of[u] == EW_NO_ROW;
    ew_earlier_layout earlier = {columns.columns[0].values, columns.columns[1].values, is_new};
    EW_TRY(ew_force_layout_from(t, in->graph, in->seed, &earlier, x, y));
    return ew_summarize_drift(t, &start, drift_of(&earlier, n, (double)start.shared, x, y), out);
}

EW_ALGORITHM(layout) = {
    .name = "layout",
    .group = "nodes",
    .summary = "Places the nodes in the plane, so that the graph can be drawn and its communities seen.",
    .details =
        "Edges pull like springs, and all nodes push each other away, hubs most. The positions lie near a minimum "
        "of `½ Σ d(u, v)² − Σ (kᵤ + 1)(kᵥ + 1) ln d(u, v)`, where the first sum is over edges, the second over "
        "pairs, and k is the degree: the energy of ForceAtlas2 (Jacomy, Venturini, Heymann and Bastian 2014). "
        "A further push between near nodes keeps them from covering each other. Weights play no part.\n\n"
        "Each component is drawn on its own, with about one unit of area for each node, and they are set side "
        "by side, largest first. Another `seed` gives another drawing.\n\n"
        "The time is near-linear: a coarsened graph is drawn first and then refined (Walshaw 2003), and distant "
        "nodes push as groups (Barnes and Hut 1986).\n\n"
        "With `init` the nodes settle from where they were, and a new node from among its neighbours. New components "
        "are set to the right, and coordinates may be negative.",
    .view = EW_VIEW_UNDIRECTED,
    .params = (const ew_param[]){EW_INIT_PARAM("The drawing stays in place."), {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"x", "number", "From 0 rightwards."},
                                  {"y", "number", "From 0, at the same scale."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){
            EW_INIT_FIELDS("the mean distance that a node has moved, as a share of the drawing's radius."), {0}},
    .arbitrary = true,
    .view_only = true,
    .run = run_layout,
};
