#include "core/community/leiden.h"

#include "core/catalog/node_groups.h"
#include "core/catalog/warm_start.h"
#include "core/community/modularity.h"
#include "core/community/renumber.h"
#include "core/graph/degree.h"

/* A repair never divides a community that is still connected, so a full search follows once this share of the graph's
 * weight has changed since the last. */
static const double MAX_REPAIRED_CHANGE = 0.01;

/* What a result keeps for a run that starts from it. */
typedef struct {
    float *strengths; /* [n]; they show which nodes' edges have changed */
    double change;    /* since the last full search */
    uint32_t unused;  /* the first number that no community has had in this chain of runs */
} history;

static ew_status measure_strengths(ew_task *t, const ew_graph *g, history *h) {
    double *strengths;
    EW_NEW(t, h->strengths, g->n);
    EW_NEW(t, strengths, g->n);
    EW_TRY(ew_add_strengths(t, g, strengths));
    for (ew_node u = 0; u < g->n; u++)
        h->strengths[u] = (float)strengths[u];
    ew_free(t, strengths);
    return EW_OK;
}

static ew_status save_history(ew_task *t, const history *h, ew_result *out) {
    EW_TRY(ew_model_put_array(t, out->model, "strengths", (ew_array){EW_ARRAY_F32, out->table.rows, 1, h->strengths}));
    EW_TRY(ew_model_put_number(t, out->model, "change", h->change));
    return ew_model_put_integer(t, out->model, "unused", h->unused);
}

/* Makes each node's earlier number, or EW_NONE. */
static ew_status read_numbers(ew_task *t, const ew_warm_start *start, ew_node n, history *h, uint32_t **earlier) {
    const int64_t *numbers = start->job->table.columns[1].values;
    int64_t unused = 0;
    if (ew_model_has(start->job->model, "unused"))
        EW_TRY(ew_model_get_integer(t, start->job->model, "unused", 0, UINT32_MAX, &unused));
    for (size_t row = 0; row < start->job->table.rows; row++)
        unused = EW_MAX(unused, numbers[row] + 1);
    if (unused + n >= EW_NONE)
        return ew_fail_param(t, EW_TOO_LARGE, "init", "The numbers of communities have run out. Leave 'init' out.");
    h->unused = (uint32_t)unused;
    EW_NEW(t, *earlier, n);
    for (ew_node u = 0; u < n; u++)
        (*earlier)[u] = start->row_of[u] == EW_NO_ROW ? EW_NONE : (uint32_t)numbers[start->row_of[u]];
    return EW_OK;
}

/* The search names a community after its first node. A new node starts alone, and its first move takes it to the best
 * of its neighbours. */
static ew_status start_partition(ew_task *t, const uint32_t *earlier, ew_node n, uint32_t numbers,
                                 const uint32_t **start) {
    uint32_t *first, *community;
    EW_NEW(t, community, n);
    EW_NEW(t, first, numbers);
    for (ew_node u = n; u-- > 0;)
        if (earlier[u] != EW_NONE)
            first[earlier[u]] = u;
    for (ew_node u = 0; u < n; u++)
        community[u] = earlier[u] == EW_NONE ? u : first[earlier[u]];
    ew_free(t, first);
    *start = community;
    return EW_OK;
}

/* Marks the nodes whose strength has changed, if so little has that a repair will do. Edges that moved and left the
 * strengths alone are not seen here; they show in the modularity. */
static ew_status plan_repair(ew_task *t, const ew_input *in, const ew_warm_start *start, history *h,
                             const bool **marks) {
    const ew_result *job = start->job;
    ew_array before = {EW_ARRAY_F32, job->table.rows, 1};
    double earlier_change, difference = 0, total = 0;
    bool *changed;
    if (ew_arg_given(in, "iterations") || ew_arg_bool(in, "levels") || !ew_model_has(job->model, "strengths") ||
        ew_arg_number(in, "resolution") != json_number_value(json_object_get(job->params, "resolution")))
        return EW_OK;
    EW_TRY(ew_model_get_array(t, job->model, "strengths", &before));
    EW_TRY(ew_model_get_number(t, job->model, "change", &earlier_change));
    EW_NEW(t, changed, in->graph->n);
    for (ew_node u = 0; u < in->graph->n; u++) {
        float was = start->row_of[u] == EW_NO_ROW ? 0 : ((const float *)before.data)[start->row_of[u]];
        changed[u] = h->strengths[u] != was;
        difference += fabs((double)h->strengths[u] - was);
        total += h->strengths[u];
    }
    if (earlier_change + difference / total <= MAX_REPAIRED_CHANGE) {
        h->change = earlier_change + difference / total;
        *marks = changed;
    }
    return EW_OK;
}

/* Searches from the earlier partition, and gives the communities their earlier numbers. */
static ew_status search_again(ew_task *t, const ew_input *in, const ew_warm_start *start, ew_leiden_options *options,
                              history *h, ew_leiden_result *found, ew_result *out) {
    ew_node n = in->graph->n;
    uint32_t *earlier, *number;
    EW_TRY(read_numbers(t, start, n, h, &earlier));
    EW_TRY(start_partition(t, earlier, n, h->unused, &options->start));
    EW_TRY(plan_repair(t, in, start, h, &options->changed));
    EW_TRY(ew_leiden(t, in->graph, *options, found));
    double lost = json_number_value(json_object_get(start->job->summary, "modularity")) - found->modularity;
    if (options->changed && lost > MAX_REPAIRED_CHANGE / 2) {
        options->changed = NULL;
        h->change = 0;
        EW_TRY(ew_leiden(t, in->graph, *options, found));
    }
    EW_NEW(t, number, n);
    EW_TRY(ew_renumber_groups(t, &found->communities, earlier, &h->unused, number));
    double moved = 0;
    for (ew_node u = 0; u < n; u++)
        moved += earlier[u] != EW_NONE && earlier[u] != number[u];
    EW_TRY(ew_add_groups(t, out, "community", number));
    return ew_summarize_drift(t, start, moved / (double)start->shared, out);
}

/* A node with an empty cell starts alone. */
static ew_status read_labels(ew_task *t, const ew_input *in, const uint32_t **start) {
    const ew_column *column;
    ew_node *first;
    EW_TRY(ew_arg_node_groups(t, in, "labels", &column, &first));
    if (column && ew_arg_given(in, "init"))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "labels",
                             "'labels' and 'init' both say where the search starts. Pass only one of them.");
    for (ew_node u = 0; column && u < in->graph->n; u++)
        first[u] = first[u] == EW_NONE ? u : first[u];
    *start = first;
    return EW_OK;
}

static ew_status describe_level(ew_task *t, json_t *list, uint32_t count, double modularity) {
    return ew_json_append(
        t, list, json_pack("{s:I, s:o}", "count", (json_int_t)count, "modularity", ew_json_number(modularity)));
}

/* The last level is the column `community`, which is in place. */
static ew_status add_levels(ew_task *t, const ew_input *in, const ew_leiden_result *found, ew_result *out) {
    size_t n = in->graph->n, finer = n ? found->levels.size / sizeof(uint32_t) / n : 0, width = finer + 1;
    const int64_t *community = out->table.columns[1].values;
    int64_t *levels;
    json_t *list;
    EW_RESULT_VECTORS(t, out, levels, "levels", EW_I64, (uint32_t)width);
    EW_JSON(t, list, json_array());
    for (size_t level = 0; level < finer; level++) {
        ew_scope scope = ew_scope_open(t);
        ew_components clusters;
        double modularity;
        EW_TRY(ew_components_of_labels(t, in->graph->n, (uint32_t *)found->levels.data + level * n, &clusters));
        EW_TRY(ew_modularity(t, in->graph, &clusters, ew_arg_number(in, "resolution"), &modularity));
        for (size_t u = 0; u < n; u++)
            levels[u * width + level] = clusters.of[u];
        ew_scope_close(t, scope);
        EW_TRY(describe_level(t, list, clusters.count, modularity));
    }
    for (size_t u = 0; u < n; u++)
        levels[u * width + finer] = community[u];
    EW_TRY(describe_level(t, list, found->communities.count, found->modularity));
    return ew_summarize(t, out, "levels", json_incref(list));
}

static ew_status run_leiden(ew_task *t, const ew_input *in, ew_result *out) {
    ew_leiden_options options = {ew_arg_number(in, "resolution"), ew_arg_integer(in, "iterations"), in->seed,
                                 .levels = ew_arg_bool(in, "levels")};
    ew_leiden_result found;
    ew_warm_start start;
    history h = {0};
    EW_TRY(read_labels(t, in, &options.start));
    EW_TRY(ew_read_warm_start(t, in, "leiden", out, &start));
    EW_TRY(measure_strengths(t, in->graph, &h));
    if (start.job) {
        EW_TRY(search_again(t, in, &start, &options, &h, &found, out));
    } else {
        EW_TRY(ew_leiden(t, in->graph, options, &found));
        EW_TRY(ew_add_groups(t, out, "community", found.communities.of));
    }
    if (options.levels)
        EW_TRY(add_levels(t, in, &found, out));
    if (!options.iterations && !options.changed)
        EW_TRY(ew_arg_record(t, in, "iterations", json_integer(found.iterations)));
    EW_TRY(save_history(t, &h, out));
    EW_TRY(ew_summarize(t, out, "count", json_integer(found.communities.count)));
    return ew_summarize(t, out, "modularity", ew_json_number(found.modularity));
}

EW_ALGORITHM(leiden) = {
    .name = "leiden",
    .group = "nodes",
    .summary = "Finds communities: groups of nodes with more edges among them than chance would give.",
    .details =
        "The Leiden algorithm (Traag, Waltman and van Eck 2019) searches for a partition of high modularity,\n\n"
        "    Q = Σ_c [ w_c / m − resolution · (k_c / 2m)² ],\n\n"
        "where w_c is the weight of the edges within community c, k_c the strength of its nodes, and m the weight "
        "of all edges. A loop adds twice its weight to its node's strength. Every community is connected, so an "
        "isolated node is one of its own.\n\n"
        "An iteration moves nodes between communities, splits these into well-connected clusters, merges each "
        "cluster into one node, and repeats on the smaller graph. The best partition is not guaranteed: another "
        "`seed` or more `iterations` may find a better one.\n\n"
        "`levels=true` also gives the clusters that the last iteration merged, step by step. Each is connected and "
        "lies "
        "within one of the next level, and the last level is `community`.\n\n"
        "With `labels` the search starts from the groups of that column, and nodes with an empty cell start alone. "
        "With `init` the search starts from that job's communities. Each community takes the number of the earlier one "
        "that it shares most nodes with, and a new one gets a number that has not been used. Until 1% of the edges' "
        "weight has changed, the search only repairs: it moves the nodes round the changes, splits communities that "
        "have come apart, and merges others. Give `iterations` for a full search.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_UNDIRECTED | EW_VIEW_LOOPS,
    .params = (const ew_param[]){{"resolution", EW_PARAM_NUMBER, "Higher values give more and smaller communities.",
                                  "1", "[0, 1e15]"},
                                 {"iterations", EW_PARAM_INTEGER,
                                  "The most passes of the whole algorithm; it stops at one that gains nothing. By "
                                  "default it goes on while a pass adds 0.001 to Q: up to 10 times, and twice on "
                                  "graphs of a million edges.",
                                  .range = "[1, 1000000]"},
                                 {"labels", EW_PARAM_NODE_COLUMN, "A node column of groups to start from."},
                                 {"levels", EW_PARAM_BOOL, "Whether to give the finer levels too.", "false"},
                                 EW_INIT_PARAM("Communities keep their numbers."),
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"community", "integer", "From 0, largest first; with `init`, numbered as before."},
                                  {"levels", "vector",
                                   "With `levels`: the node's cluster at each level, finest first."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){{"count", "integer", "How many communities there are."},
                           {"modularity", "number", "Q, at this resolution; null if there are no edges."},
                           {"levels", "list", "With `levels`: the `count` and `modularity` of each."},
                           EW_INIT_FIELDS("of the nodes that both results have, the share whose number has changed."),
                           {0}},
    .view_only = true,
    .run = run_leiden,
    .arbitrary = true,
};
