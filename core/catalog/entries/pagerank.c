#include "core/centrality/pagerank.h"

#include "core/catalog/ranking.h"
#include "core/catalog/warm_start.h"
#include "core/centrality/personalized_pagerank.h"

#define DAMPING_PARAM \
    { "damping", EW_PARAM_NUMBER, "The chance of following an edge.", "0.85", "[0, 1)" }

static double earlier_score(const ew_warm_start *start, ew_node u) {
    return start->row_of[u] == EW_NO_ROW ? 0 : ew_element_number(&start->job->table.columns[1], start->row_of[u]);
}

/* Reads the column `personalization`, scaled so that the largest is 1. */
static ew_status read_personalization(ew_task *t, const ew_input *in, const ew_column *column, double *preference) {
    const double *numbers;
    double largest = 0;
    EW_TRY(ew_column_numbers(t, column, in->graph->n, &numbers));
    for (ew_node u = 0; u < in->graph->n; u++) {
        preference[u] = isfinite(numbers[u]) ? numbers[u] : 0;
        if (preference[u] < 0)
            return ew_fail_param(t, EW_INVALID_INPUT, "personalization",
                                 "The node '%.*s' has %g in the column '%s'. A personalization cannot be below 0.",
                                 EW_SHOW(ew_string(&in->dataset->node_ids, u)), preference[u], column->name);
        largest = fmax(largest, preference[u]);
    }
    if (largest == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "personalization",
                             "No node has a number above 0 in the column '%s', so the walk has nowhere to jump to.",
                             column->name);
    for (ew_node u = 0; u < in->graph->n; u++)
        preference[u] /= largest;
    return EW_OK;
}

/* Where the walk jumps to; NULL if to all nodes alike. */
static ew_status read_preference(ew_task *t, const ew_input *in, double **preference) {
    const ew_column *column;
    ew_node *sources;
    size_t count;
    *preference = NULL;
    EW_TRY(ew_arg_column(t, in, "personalization", &column));
    EW_TRY(ew_arg_nodes(t, in, "sources", &sources, &count));
    if (count > 0 && column)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "personalization",
                             "'sources' and 'personalization' both say where the walk jumps to. Give only one.");
    if (count > 0 || column)
        EW_NEW(t, *preference, in->graph->n);
    for (size_t i = 0; i < count; i++)
        (*preference)[sources[i]] = 1;
    return column ? read_personalization(t, in, column, *preference) : EW_OK;
}

static ew_status run_pagerank(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *reversed;
    double *preference, *score, drift = 0;
    ew_warm_start start;
    EW_TRY(read_preference(t, in, &preference));
    EW_TRY(ew_read_warm_start(t, in, "pagerank", out, &start));
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_RESULT_SCALARS(t, out, score, "score", EW_F64);
    for (ew_node u = 0; start.job && u < in->graph->n; u++)
        score[u] = earlier_score(&start, u); /* the first round gives a new node its share from its neighbours */
    EW_TRY(ew_pagerank_from(t, in->graph, reversed, ew_arg_number(in, "damping"), preference, score));
    if (!start.job)
        return EW_OK;
    for (ew_node u = 0; u < in->graph->n; u++)
        if (start.row_of[u] != EW_NO_ROW)
            drift += fabs(score[u] - earlier_score(&start, u));
    return ew_summarize_drift(t, &start, drift, out);
}

EW_ALGORITHM(pagerank) = {
    .name = "pagerank",
    .group = "nodes",
    .summary = "Scores each node by how often a random walk visits it.",
    .details =
        "With probability `damping` the walk follows an outgoing edge, chosen by weight. Otherwise, and always at "
        "a dead end, it jumps to a random node, to one of `sources`, or by `personalization`. The score is the share "
        "of its time that "
        "it spends at a node (Page, Brin, Motwani and Winograd 1999).\n\n"
        "It is found by power iteration, after conjugate gradients if the graph is undirected, until the errors of all "
        "scores add up to about 10⁻¹⁰.",
    .example = "sources=1",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
    .params = (const ew_param[]){DAMPING_PARAM,
                                 {"sources", EW_PARAM_NODE, "Jump only to these nodes.", .list = true},
                                 {"personalization", EW_PARAM_NODE_COLUMN,
                                  "Jump to each node in proportion to its number in this column; an empty cell is 0."},
                                 EW_INIT_PARAM("The scores are the same, and take fewer rounds."),
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"score", "number", "The share of visits; the scores add up to 1."}, {0}},
    .summary_fields =
        (const ew_field[]){EW_INIT_FIELDS("the sum of the changes in the scores of the nodes that both results have."),
                           {0}},
    .run = run_pagerank,
    .view_only = true,
};

static ew_status run_personalized_pagerank(ew_task *t, const ew_input *in, ew_result *out) {
    ew_push_request request = {.damping = ew_arg_number(in, "damping"),
                               .tolerance = ew_arg_number(in, "tolerance"),
                               .top = (size_t)ew_arg_integer(in, "top")};
    ew_push_result found;
    ew_node *nodes;
    EW_TRY(ew_arg_answered(t, in, &nodes, &request.count));
    EW_TRY(ew_arg_candidates(t, in, &request.candidate));
    request.sources = nodes;
    EW_TRY(ew_personalized_pagerank(t, in->graph, &request, &found));
    EW_TRY(ew_ranked_rows(t, found.count, found.sources, found.targets, found.scores, out));
    return ew_summarize(t, out, "missing", ew_json_number(found.missing));
}

EW_ALGORITHM(personalized_pagerank) = {
    .name = "personalized_pagerank",
    .group = "links",
    .summary = "Finds, for each given node, the nodes that a random walk from it visits most.",
    .details =
        "The scores are those of `pagerank` with that one node as `sources`, so the node itself is among its targets, "
        "and usually the first; `row_filter=source != target` leaves it out. Targets come best first, ties in the "
        "order of the node table.\n\n"
        "The method is forward push (Andersen, Chung and Lang 2006), which spreads the walk outwards until no node "
        "holds more than `tolerance` times its degree. It reads at most 1 / (`tolerance` · (1 − `damping`)) edges for "
        "each node, "
        "besides the node's own, however large the graph is. No score is too high. On an undirected graph without "
        "weights, one is too low by at most `tolerance` times the target's degree. A node that the walk hardly reaches "
        "gets no row, so there may be fewer than `top`; a lower `tolerance` finds more.",
    .example = "nodes=1&top=5",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
    .params = (const ew_param[]){{"nodes", EW_PARAM_NODE, "Start from each of these nodes; by default from every node.",
                                  .list = true},
                                 EW_ANSWER_FILTER_PARAM,
                                 EW_CANDIDATE_FILTER_PARAM,
                                 {"top", EW_PARAM_INTEGER, "The most targets for each node.", "10", "[1, inf)"},
                                 DAMPING_PARAM,
                                 {"tolerance", EW_PARAM_NUMBER, "Lower is more exact, and slower.", "1e-6",
                                  "[1e-15, 1)"},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "The node that the walk starts from, and jumps back to."},
                                  {"target", "text", "A node that it visits."},
                                  {"score", "number", "The target's share of the visits."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){
            {"missing", "number",
             "The largest share of a walk that was left unplaced. All the errors of one source add up to no more."},
            {0}},
    .run = run_personalized_pagerank,
    .view_only = true,
};
