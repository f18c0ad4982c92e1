#include "core/learn/tasks/past_features.h"

#include "core/learn/blocks/structure_columns.h"
#include "core/learn/features/group_by.h"
#include "core/linalg/propagate.h"
#include "core/table/calendar.h"
#include "core/table/time_span.h"

enum { WINDOWS = 3, MAX_SIDES = 3, COLUMNS_A_PRODUCT = 16 };

typedef struct {
    const ew_past *past;
    const ew_past_description *how;
    ew_dataset oriented;
    double windows[WINDOWS];
    const char *window_names[WINDOWS];
    ew_table *out;
} description;

/* A quarter of a horizon is rounded down to days or hours, for the sake of its name. */
static ew_status choose_windows(ew_task *t, description *d) {
    double horizon = d->how->horizon, ticks = d->how->ticks_a_second, quarter = horizon / 4;
    double day = EW_SECONDS_A_DAY * ticks, unit = quarter >= day ? day : day / 24;
    d->windows[0] = ticks > 0 && quarter >= unit ? floor(quarter / unit) * unit : quarter;
    d->windows[1] = horizon;
    d->windows[2] = 4 * horizon;
    for (int w = 0; w < WINDOWS; w++)
        d->window_names[w] = ew_format_span(t, d->windows[w], ticks);
    return ew_check(t);
}

static ew_status add_as(ew_task *t, ew_table *out, const char *name, ew_column c) {
    c.name = name;
    return name ? ew_table_add(t, out, c) : ew_failure(t);
}

/* Turns a statistic of times into how long before the cut that was. */
static ew_status add_time_since(ew_task *t, const description *d, const char *side, const char *name, ew_column times) {
    double *spans, clock = d->past->cut + d->past->shift;
    EW_NEW(t, spans, d->out->rows);
    for (size_t u = 0; u < d->out->rows; u++)
        spans[u] = ew_is_null(&times, u) ? NAN : clock - ew_element_number(&times, u);
    return add_as(t, d->out, ew_format(t, "%s%s", side, name), (ew_column){.type = EW_F64, .values = spans});
}

static const char *const SIDE_NAMES[MAX_SIDES] = {"", "in_", "out_"};

static unsigned side_count(const description *d) {
    return d->oriented.directed ? MAX_SIDES : 1;
}

static ew_status add_ages(ew_task *t, const description *d) {
    const ew_node *sources = ew_sources(&d->oriented), *targets = ew_targets(&d->oriented);
    const ew_column times = {"time", EW_F64, .values = (void *)d->past->times};
    for (unsigned side = 0; side < side_count(d); side++) {
        ew_groups edges = {(ew_node)d->out->rows, .rows = d->oriented.edges.rows, .ends = side == 1 ? targets : sources,
                           .other_ends = side == 0 ? targets : NULL};
        ew_column found[EW_STATISTICS];
        EW_TRY(ew_group_statistics(t, &edges, &times, 1 << EW_STAT_MIN | 1 << EW_STAT_MAX, found));
        EW_TRY(add_time_since(t, d, SIDE_NAMES[side], "age", found[EW_STAT_MIN]));
        EW_TRY(add_time_since(t, d, SIDE_NAMES[side], "idle", found[EW_STAT_MAX]));
    }
    return EW_OK;
}

static ew_status add_activity(ew_task *t, const description *d, const ew_column *weight) {
    ew_dataset lean = d->oriented;
    lean.edges = (ew_table){lean.edges.rows};
    EW_TRY(ew_table_add(t, &lean.edges, d->oriented.edges.columns[0]));
    EW_TRY(ew_table_add(t, &lean.edges, d->oriented.edges.columns[1]));
    if (weight)
        EW_TRY(ew_table_add(t, &lean.edges, *weight));
    for (int w = 0; w < WINDOWS; w++) {
        ew_table figures = {d->out->rows};
        ew_dataset window;
        EW_TRY(ew_edges_since(t, &lean, d->past->times, d->past->cut + d->past->shift - d->windows[w], &window));
        EW_TRY(ew_aggregate(t, &window, (ew_aggregation){0}, 1, &figures));
        if (weight) {
            ew_aggregation amounts = {&window.edges.columns[2], .statistics = 1 << EW_STAT_SUM | 1 << EW_STAT_MAX};
            EW_TRY(ew_aggregate(t, &window, amounts, 1, &figures));
        }
        EW_TRY(ew_add_window_columns(t, &figures, d->window_names[w], d->out));
    }
    return EW_OK;
}

/* Fills in the means of so many columns from `first` on, which lie `own` columns further on. Empty cells do not count,
 * so beside each column goes one that has 1 for each cell with a value, and their two means are divided. */
static ew_status average_columns(ew_task *t, const ew_sparse *transitions, uint32_t first, uint32_t count, uint32_t own,
                                 const ew_table *table) {
    const ew_column *columns = table->columns + first;
    ew_scope scope = ew_scope_open(t);
    ew_matrix x, means;
    EW_TRY(ew_matrix_new(t, table->rows, 2 * (size_t)count, &x));
    EW_TRY(ew_matrix_new(t, x.rows, x.columns, &means));
    for (size_t u = 0; u < x.rows; u++)
        for (uint32_t j = 0; j < count; j++)
            if (!ew_is_null(&columns[j], u)) {
                ew_matrix_row(&x, u)[j] = (float)ew_element_number(&columns[j], u);
                ew_matrix_row(&x, u)[count + j] = 1;
            }
    EW_TRY(ew_propagate(t, transitions, &x, &means));
    for (size_t u = 0; u < x.rows; u++)
        for (uint32_t j = 0; j < count; j++) {
            float sum = ew_matrix_row(&means, u)[j], filled = ew_matrix_row(&means, u)[count + j];
            ((float *)columns[own + j].values)[u] = filled > 0 ? sum / filled : NAN;
        }
    ew_scope_close(t, scope);
    return EW_OK;
}

static ew_status add_neighbor_means(ew_task *t, const ew_graph *g, ew_table *table) {
    uint32_t own = table->count;
    ew_sparse transitions;
    EW_TRY(ew_transition_matrix(t, g, &transitions));
    for (uint32_t i = 0; i < own; i++) {
        const char *name = ew_format(t, "neighbor_mean_%s", table->columns[i].name);
        if (!name || !ew_table_add_scalars(t, table, name, EW_F32))
            return ew_failure(t);
    }
    for (uint32_t first = 0; first < own; first += COLUMNS_A_PRODUCT)
        EW_TRY(average_columns(t, &transitions, first, EW_MIN(own - first, COLUMNS_A_PRODUCT), own, table));
    return EW_OK;
}

/* One column of the labels, as far as they became known in so long before the cut. */
static ew_status recent_labels(ew_task *t, const description *d, const ew_column *label, double span,
                               ew_column *known) {
    const ew_past *past = d->past;
    double *values;
    EW_NEW(t, values, d->out->rows);
    for (size_t u = 0; u < d->out->rows; u++) {
        double time = d->how->labelled[past->original[u]];
        values[u] = time < past->cut && time >= past->cut - span ? ew_element_number(label, past->original[u])
                                                                 : d->how->unknown;
    }
    *known = (ew_column){label->name, EW_F64, .values = values};
    return EW_OK;
}

/* A node that is forecast has no known label, so none can come back to it over two hops. */
static ew_status add_labels(ew_task *t, const description *d, const char *side, const ew_groups *neighbors,
                            const ew_column *label) {
    const char *name = ew_format(t, "%sneighbor_%s", side, label->name);
    ew_column known, near[EW_STATISTICS], far[EW_STATISTICS];
    EW_TRY(name ? recent_labels(t, d, label, INFINITY, &known) : ew_failure(t));
    EW_TRY(ew_group_statistics(t, neighbors, &known, 1 << EW_STAT_SUM | 1 << EW_STAT_MEAN, near));
    EW_TRY(ew_group_statistics(t, neighbors, &near[EW_STAT_MEAN], 1 << EW_STAT_MEAN, far));
    EW_TRY(add_as(t, d->out, ew_format(t, "%s_sum", name), near[EW_STAT_SUM]));
    EW_TRY(add_as(t, d->out, ew_format(t, "%s_mean", name), near[EW_STAT_MEAN]));
    EW_TRY(add_as(t, d->out, ew_format(t, "%s_mean_hop2", name), far[EW_STAT_MEAN]));
    for (int w = 0; w < WINDOWS; w++) {
        EW_TRY(recent_labels(t, d, label, d->windows[w], &known));
        EW_TRY(ew_group_statistics(t, neighbors, &known, 1 << EW_STAT_SUM, near));
        EW_TRY(add_as(t, d->out, ew_format(t, "%s_sum_%s", name, d->window_names[w]), near[EW_STAT_SUM]));
    }
    return EW_OK;
}

ew_status ew_past_features(ew_task *t, const ew_past *past, const ew_past_description *how, ew_table *features) {
    static const ew_direction DIRECTIONS[MAX_SIDES] = {EW_UNDIRECTED, EW_REVERSED, EW_STORED};
    description d = {past, how, .out = features};
    EW_TRY(choose_windows(t, &d));
    EW_TRY(ew_orient_edges(t, &past->dataset, how->direction, &d.oriented));
    d.oriented.weight = how->weight;
    ew_edge_roles roles = ew_edge_roles_of(&d.oriented);
    roles.type = how->types ? roles.type : NULL;
    roles.types = how->types;
    EW_TRY(ew_structure_columns(t, &d.oriented, EW_STORED, roles, features));
    EW_TRY(add_ages(t, &d));
    EW_TRY(add_activity(t, &d, roles.weight));
    for (unsigned side = 0; side < side_count(&d); side++) {
        ew_groups neighbors = {(ew_node)features->rows};
        EW_TRY(ew_view(t, &d.oriented, (ew_view_spec){DIRECTIONS[side]}, &neighbors.graph));
        if (side == 0)
            EW_TRY(add_neighbor_means(t, neighbors.graph, features));
        for (uint32_t i = 0; i < how->labels.count; i++)
            EW_TRY(add_labels(t, &d, SIDE_NAMES[side], &neighbors, &how->labels.columns[i]));
    }
    return EW_OK;
}
