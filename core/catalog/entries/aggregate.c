#include "core/learn/features/aggregate.h"

#include "core/catalog/args.h"
#include "core/learn/features/categories.h"
#include "core/learn/features/windows.h"
#include "core/table/time_span.h"

enum { MAX_WINDOWS = 16 };

/* The edges that are aggregated, and the columns that have been made of them. A window's categories are those of the
 * whole graph, so that all windows have the same columns. */
typedef struct {
    const ew_input *in;
    const ew_dataset *dataset;
    ew_table *out;
} figures;

/* A bit for each of `stats`; 0 if it was not given. */
static unsigned asked_statistics(const ew_input *in) {
    const json_t *names = ew_arg(in, "stats");
    unsigned statistics = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        statistics |= 1U << ew_choice_index(EW_STATISTIC_NAMES, json_string_value(json_array_get(names, i)));
    return statistics;
}

static ew_status check_column(ew_task *t, const ew_column *c, bool of_nodes, unsigned asked) {
    const char *parameter = of_nodes ? "node_columns" : "edge_columns";
    unsigned possible = ew_possible_statistics(c);
    if (!possible || (c->shape != EW_SCALAR && !of_nodes))
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                             "The column '%s' in '%s' holds lists. Only a node column of vectors, all of one length, "
                             "can be aggregated.",
                             c->name, parameter);
    if (asked && !(asked & possible))
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, "stats", "The column '%s' has none of these 'stats': %s.", c->name,
            c->type == EW_TIME ? "times have no sum" : "categories have only a count and a mean, which is their share");
    return EW_OK;
}

/* Finds the categories of a column that get columns. */
static ew_status choose_categories(ew_task *t, const ew_table *whole, const char *name, ew_strings *chosen) {
    size_t distinct;
    EW_TRY(ew_commonest_categories(t, ew_table_find(whole, name), whole->rows, chosen, &distinct));
    if (distinct == 0)
        return ew_note(t, "'%s' has no values, so it gets no columns.", name);
    if (distinct > chosen->count)
        return ew_note(t, "'%s' has %zu values, and only the %u commonest get columns.", name, distinct, chosen->count);
    return EW_OK;
}

/* A column `type` names categories even if it holds numbers. */
static ew_column with_role(ew_column c) {
    c.categorical |= c.shape == EW_SCALAR && ew_text_is(ew_text_of(c.name), "type");
    return c;
}

/* `shown` is the name that its figures go by. */
static ew_status add_column(ew_task *t, const figures *f, const char *name, const char *shown, bool of_nodes) {
    const ew_dataset *whole = f->in->dataset;
    unsigned asked = asked_statistics(f->in);
    ew_column c = with_role(*ew_table_find(of_nodes ? &f->dataset->nodes : &f->dataset->edges, name));
    ew_aggregation what = {&c, of_nodes, asked ? asked : ew_usual_statistics(&c)};
    ew_strings categories;
    c.name = shown;
    EW_TRY(check_column(t, &c, of_nodes, asked));
    if (ew_has_categories(&c)) {
        EW_TRY(choose_categories(t, of_nodes ? &whole->nodes : &whole->edges, name, &categories));
        what.categories = &categories;
    }
    return ew_aggregate(t, f->dataset, what, (unsigned)ew_arg_integer(f->in, "hops"), f->out);
}

/* With no columns named, the graph's weight, times and edge types are aggregated. */
static ew_status add_roles(ew_task *t, const figures *f) {
    const ew_dataset *d = f->dataset;
    ew_edge_roles roles = ew_edge_roles_of(d);
    unsigned asked = asked_statistics(f->in), hops = (unsigned)ew_arg_integer(f->in, "hops");
    uint32_t before = f->out->count;
    if (d->weight && !roles.weight)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "weight",
                             "The column '%s' holds no numbers, so it cannot be the weight. Name it in 'edge_columns'.",
                             d->weight);
    if (!asked) {
        ew_strings types;
        if (roles.type) {
            EW_TRY(choose_categories(t, &f->in->dataset->edges, roles.type->name, &types));
            roles.types = &types;
        }
        return ew_aggregate_roles(t, d, roles, hops, f->out);
    }
    if (asked >> EW_STAT_COUNT & 1)
        EW_TRY(ew_aggregate(t, d, (ew_aggregation){0}, hops, f->out));
    const ew_column *const columns[] = {roles.weight, roles.time, roles.type};
    for (size_t i = 0; i < EW_COUNT(columns); i++) {
        ew_column c = columns[i] ? with_role(*columns[i]) : (ew_column){0};
        if (columns[i] && asked & ew_possible_statistics(&c))
            EW_TRY(add_column(t, f, c.name, c.name, false));
    }
    if (f->out->count == before)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "stats",
                             "The graph has no weight, times or edge types with these 'stats'. Name columns in "
                             "'edge_columns' or 'node_columns'.");
    return EW_OK;
}

static ew_status add_figures(ew_task *t, const figures *f) {
    ew_table edges, nodes;
    EW_TRY(ew_arg_columns(t, f->in, "edge_columns", &edges));
    EW_TRY(ew_arg_columns(t, f->in, "node_columns", &nodes));
    if (edges.count + nodes.count == 0)
        return add_roles(t, f);
    ew_phases phases = ew_phases_begin(t, edges.count + nodes.count);
    for (uint32_t i = 0; i < edges.count; i++) {
        ew_phase(&phases, "edge columns", 1);
        EW_TRY(add_column(t, f, edges.columns[i].name, edges.columns[i].name, false));
    }
    for (uint32_t i = 0; i < nodes.count; i++) {
        const char *name = nodes.columns[i].name;
        const char *shown = ew_table_find(&edges, name) ? ew_format(t, "neighbor_%s", name) : name;
        ew_phase(&phases, "node columns", 1);
        EW_TRY(shown ? add_column(t, f, name, shown, true) : ew_failure(t));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

/* A window ends before `until`, or else with the latest edge. So an edge that is just one span old is in the first, and
 * not in the second. */
static ew_status add_window(ew_task *t, const figures *whole, const ew_edge_times *times, const char *name) {
    ew_table columns = {whole->out->rows};
    ew_dataset window;
    double span;
    EW_TRY(ew_read_positive_span(t, "windows", name, times->ticks_a_second, &span));
    double from =
        isnan(times->until) ? fmin(nextafter(times->latest - span, INFINITY), times->latest) : times->until - span;
    EW_TRY(ew_edges_since(t, whole->dataset, times->of_edge, from, &window));
    EW_TRY(add_figures(t, &(figures){whole->in, &window, &columns}));
    return ew_add_window_columns(t, &columns, name, whole->out);
}

static ew_status run_aggregate(ew_task *t, const ew_input *in, ew_result *out) {
    ew_dataset d;
    ew_names windows = {0};
    ew_edge_times times = {0};
    figures whole = {in, &d, &out->table};
    EW_TRY(ew_orient_edges(t, in->dataset, in->spec.direction, &d));
    d.weight = in->spec.column;
    if (ew_arg_given(in, "windows")) {
        EW_TRY(ew_json_names(t, ew_arg(in, "windows"), &windows));
        EW_TRY(ew_edge_times_of(t, &d, "windows", ew_arg_text(in, "until"), &times));
    }
    if (windows.count > MAX_WINDOWS)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "windows", "'windows' takes at most %d spans.", MAX_WINDOWS);
    if (times.undated)
        EW_TRY(ew_note(t, "%zu of %zu edges have no time, and are in no window.", times.undated, d.edges.rows));
    ew_phases phases = ew_phases_begin(t, 1 + (double)windows.count);
    for (size_t i = 0; i <= windows.count; i++) {
        ew_phase(&phases, NULL, 1);
        EW_TRY(i == 0 ? add_figures(t, &whole) : add_window(t, &whole, &times, windows.items[i - 1]));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

EW_ALGORITHM(aggregate) = {
    .name = "aggregate",
    .group = "nodes",
    .summary = "Gives each node statistics of its edges' columns, or of its neighbours'.",
    .details =
        "`edge_columns=amount` gives `amount_sum`, `amount_mean` and so on, over each node's edge rows. Repeats count, "
        "and a loop counts once. `node_columns=age` does the same over its distinct neighbours, whatever their "
        "weights. On a directed graph every column comes twice, as `in_amount_mean` and `out_amount_mean`; "
        "`direction=undirected` joins the two sides. A node column that has the name of one of `edge_columns` gives "
        "`neighbor_amount_mean`.\n\n"
        "Nulls are passed over, and zero and negative values count. With no values, `count` and `sum` are 0 and the "
        "rest are null. `std` divides by the count, and `span` is `max` less `min`.\n\n"
        "| Column | Without `stats` | Remarks |\n|---|---|---|\n"
        "| number | all but `span` | |\n"
        "| boolean | `count`, `sum`, `mean` | True is 1, so `mean` is a share. |\n"
        "| time | all but `sum`, which it lacks | `mean`, `min` and `max` are times; `std` and `span` are seconds. |\n"
        "| text, or any `type` | `count` | Columns such as `type=cites_count` for the 32 commonest values. Their "
        "`mean` is a share. |\n"
        "| vector | `mean` | Vectors, place by place. Only for node columns. |\n\n"
        "With no columns named, it takes the weight, `time` and `type` that the graph's edges have. Without `stats` "
        "it then gives the columns below, which models use as features. None is an absolute time, for that would "
        "mislead a model about later days.\n\n"
        "`hops=2` adds columns such as `amount_mean_hop2`, made from the neighbours' values of the hop before: the "
        "sum of their counts and sums, the least minimum, the greatest maximum, and the mean of the rest. So it "
        "follows walks, which can return to the node, and each hop takes linear time.\n\n"
        "`windows=1h,7d` adds every column again for the edges of each window, as `amount_sum_7d`. A window ends just "
        "before `until`, or else with the latest edge. Neighbours are then those of the window's edges.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params =
        (const ew_param[]){
            {"edge_columns", EW_PARAM_EDGE_COLUMN, "Columns to aggregate over each node's edges.", .list = true},
            {"node_columns", EW_PARAM_NODE_COLUMN, "Columns to aggregate over each node's neighbours.", .list = true},
            {"stats", EW_PARAM_TEXT, "The statistics. Each column gets those that its type has.",
             .choices = EW_STATISTIC_NAMES, .list = true},
            {"windows", EW_PARAM_TEXT, "Spans such as `1h,7d`, or numbers in the unit of the times.", .list = true},
            {"hops", EW_PARAM_INTEGER, "How many steps away to look.", .default_value = "1", .range = "[1, 8]"},
            {0}},
    .rows = EW_ROW_PER_NODE,
    .columns =
        (const ew_field[]){
            {"count", "integer", "The node's edge rows. Directed graphs have `in_count` and `out_count`, and so on."},
            {"WEIGHT_sum", "number", "Also `_mean`, `_std`, `_min` and `_max`, under the weight column's own name."},
            {"WEIGHT_balance", "number", "Directed graphs: (in − out) / (\\|in\\| + \\|out\\|) of those sums."},
            {"time_span", "number", "From its first edge to its last. Also `time_std`."},
            {"time_mean_lag", "number", "Directed graphs: the mean time out less that in. Also for `min` and `max`."},
            {"type=NAME_count", "integer", "Its edge rows of each type."},
            {0}},
    .run = run_aggregate,
};
