#include "core/catalog/lengths.h"
#include "core/catalog/ranking.h"
#include "core/link/candidates.h"
#include "core/link/katz.h"
#include "core/link/scores.h"

enum { MAX_NODES_FOR_ALL_PAIRS = 1000 };

/* The metrics' names, joined by bars or commas; the index skips the separator before the first. */
#define AFTER_BAR(constant, name, ...) "|" name
#define AFTER_COMMA(constant, name, ...) "," name
#define METRIC_CHOICES (&EW_LINK_METRIC_TABLE(AFTER_BAR)[1])
#define ALL_METRICS (&EW_LINK_METRIC_TABLE(AFTER_COMMA)[1])

#define AS_COLUMN(constant, name, kind, definition, ...) {name, kind, definition},

#define METRIC_PARAMS                                                                                               \
    {"beta", EW_PARAM_NUMBER, "For `katz`: the damping of each step. By default 0.5 / λ_max, or 0.5 if that is 0.", \
     .range = "(0, inf)"},                                                                                          \
        {"max_length", EW_PARAM_INTEGER, "For `katz`: sum only walks of up to this many steps.",                    \
         .range = "[1, 1000000]"},                                                                                  \
        {"steps", EW_PARAM_INTEGER, "For `walk_count`: the length of the walks.", "3", "[1, 1000000]"},             \
        EW_LENGTH_PARAM

#define BETA_FIELD \
    { "beta", "number", "The `beta` that `katz` used." }

/* Whether the job sees directed edges, and some metric follows them; or if `follows` is false, ignores them. */
static bool any_on_directed(const ew_input *in, const ew_metric_list *metrics, bool follows) {
    bool any = false;
    for (uint32_t i = 0; i < metrics->count; i++)
        any |= ew_link_metrics[metrics->at[i]].follows_direction == follows;
    return any && in->dataset->directed && in->spec.direction != EW_UNDIRECTED;
}

/* Reads the parameters that the chosen metrics depend on. */
static ew_status read_setup(ew_task *t, const ew_input *in, const ew_metric_list *metrics, ew_link_setup *s,
                            ew_result *out) {
    const ew_column *length;
    EW_TRY(ew_arg_column(t, in, "length", &length));
    *s = (ew_link_setup){.dataset = in->dataset,
                         .direction = in->spec.direction,
                         .weight = in->spec.column,
                         .length = length ? length->name : NULL,
                         .steps = (uint32_t)ew_arg_integer(in, "steps"),
                         .beta = ew_arg_number(in, "beta"),
                         .max_length = (uint32_t)ew_arg_integer(in, "max_length")};
    if (any_on_directed(in, metrics, false))
        EW_TRY(ew_note(t, "Only distance, walk_count and katz follow direction; other metrics ran on the "
                          "undirected view."));
    if (ew_metric_list_has(metrics, EW_DISTANCE))
        EW_TRY(ew_note_hops(t, in->dataset, in->params));
    if (!ew_metric_list_has(metrics, EW_KATZ))
        return EW_OK;
    EW_TRY(ew_katz_beta(t, s, &s->beta));
    return ew_summarize(t, out, "beta", ew_json_number(s->beta));
}

static ew_status add_pairs(ew_task *t, ew_pairs pairs, ew_result *out) {
    out->table.rows = pairs.count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"source", EW_NODE, .values = (void *)pairs.sources}));
    return ew_table_add(t, &out->table, (ew_column){"target", EW_NODE, .values = (void *)pairs.targets});
}

static ew_status read_pairs(ew_task *t, const ew_input *in, const ew_metric_list *metrics, ew_pairs *pairs) {
    size_t n = in->dataset->nodes.rows;
    if (ew_arg_given(in, "pairs")) {
        ew_node *sources, *targets;
        size_t count;
        EW_TRY(ew_arg_pairs(t, in, "pairs", &sources, &targets, &count));
        *pairs = (ew_pairs){count, sources, targets};
        return EW_OK;
    }
    if (n > MAX_NODES_FOR_ALL_PAIRS)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "pairs",
                             "Without 'pairs' every pair is scored, which is for graphs of up to %d nodes, and this "
                             "has %zu. Send 'pairs', or find the best ones with link_candidates.",
                             MAX_NODES_FOR_ALL_PAIRS, n);
    return ew_all_pairs(t, (ew_node)n, any_on_directed(in, metrics, true), pairs);
}

static ew_status run_link_scores(ew_task *t, const ew_input *in, ew_result *out) {
    ew_metric_list metrics = {0};
    ew_link_setup setup;
    ew_pairs pairs;
    size_t i;
    const json_t *name;
    json_array_foreach(ew_arg(in, "metrics"), i, name)
        ew_metric_list_add(&metrics, (ew_link_metric)ew_choice_index(METRIC_CHOICES, json_string_value(name)));
    EW_TRY(read_pairs(t, in, &metrics, &pairs));
    EW_TRY(add_pairs(t, pairs, out));
    EW_TRY(read_setup(t, in, &metrics, &setup, out));
    return ew_link_score_columns(t, &setup, &pairs, &metrics, &out->table);
}

EW_ALGORITHM(link_scores) = {
    .name = "link_scores",
    .group = "links",
    .summary = "Measures how closely the two nodes of each given pair are tied.",
    .details =
        "Below, k is a node's degree and C is the set of the pair's common neighbours. Loops never count. `distance`, "
        "`walk_count` and `katz` follow direction; the other metrics take a directed graph as undirected. Only `katz` "
        "uses weights.\n\n"
        "Without `pairs`, a graph of up to 1,000 nodes gets a row for every pair: both ways round if a chosen metric "
        "follows direction, else once.\n\n"
        "The metrics of common neighbours take microseconds a pair on a graph of any size. The others do work for each "
        "distinct source, and `katz` by far the most, about 25 passes over the edges; so on a large graph name the "
        "`metrics` that you need. A `beta` of 1 / λ_max or more is `undefined` unless `max_length` cuts the sum, and "
        "so is a count of walks beyond 64 bits.\n\n"
        "Sources: Katz 1953; Liben-Nowell and Kleinberg 2007; Zhou, Lü and Zhang 2009; Kovács et al. 2019.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){{"pairs", EW_PARAM_PAIRS, "The pairs to score, each as `[source, target]`."},
                                 {"metrics", EW_PARAM_TEXT, "The columns wanted.", ALL_METRICS,
                                  .choices = METRIC_CHOICES, .list = true},
                                 METRIC_PARAMS,
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "The first node of the pair."},
                                  {"target", "text", "The second."},
                                  EW_LINK_METRIC_TABLE(AS_COLUMN) /* a column for each metric */
                                  {0}},
    .summary_fields = (const ew_field[]){BETA_FIELD, {0}},
    .run = run_link_scores,
    .view_only = true,
};

static ew_status choose_metric(ew_task *t, const ew_input *in, ew_link_metric *metric) {
    if (ew_arg_given(in, "metric")) {
        *metric = (ew_link_metric)ew_arg_choice(in, "metric");
        return EW_OK;
    }
    const ew_link_types *types;
    EW_TRY(ew_link_types_of(t, in->dataset, &types));
    *metric = ew_usual_candidate_metric(types);
    return ew_arg_record(t, in, "metric", json_string(ew_link_metric_name(*metric)));
}

static ew_status run_link_candidates(ew_task *t, const ew_input *in, ew_result *out) {
    ew_candidate_query query = {.top = (size_t)ew_arg_integer(in, "top"), .overall = ew_arg_bool(in, "overall")};
    ew_link_setup setup;
    ew_candidates found;
    ew_node *nodes;
    EW_TRY(choose_metric(t, in, &query.metric));
    EW_TRY(ew_arg_answered(t, in, &nodes, &query.count));
    EW_TRY(ew_arg_candidates(t, in, &query.targets));
    query.nodes = nodes;
    EW_TRY(read_setup(t, in, &(ew_metric_list){1, {query.metric}}, &setup, out));
    EW_TRY(ew_link_candidates(t, &setup, &query, &found));
    if (found.count == 0 && !query.targets && !ew_arg_given(in, "answer_filter"))
        EW_TRY(ew_explain_no_candidates(t, &setup, query.metric));
    return ew_ranked_rows(t, found.count, found.sources, found.targets, found.scores, out);
}

EW_ALGORITHM(link_candidates) = {
    .name = "link_candidates",
    .group = "links",
    .summary = "Finds the best missing links of each node, or of the whole graph, by one link metric.",
    .details = "A node's candidates are the nodes that no edge joins to it, in either direction, and whose score is "
               "above zero; so it may have fewer than `top`. They come best first, ties in the order of the node "
               "table. By `distance` the nearest are best, and the search decides which of the last ties are kept. "
               "The metrics are those of `link_scores`.\n\n"
               "If nodes have a `type`, candidates lie only between types that some edge joins: on a graph of users "
               "and items, a user gets items.\n\n"
               "It looks outwards from each node and never builds all pairs, so memory grows only with the graph and "
               "the answer. The metrics of common neighbours skip the edges of hubs where those cannot change the "
               "best. `paths3` and `walk_count` cross a hub once for every source near it, and `katz` all that lies "
               "within a few dozen steps, so on a large social graph give them `nodes`.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){{"metric", EW_PARAM_TEXT,
                                  "By default `adamic_adar`, or `paths3` if edges join only nodes of unlike types.",
                                  .choices = METRIC_CHOICES},
                                 {"top", EW_PARAM_INTEGER, "The most links for each node, or with `overall` in all.",
                                  "10", "[1, inf)"},
                                 {"nodes", EW_PARAM_NODE, "Find links only from these nodes.", .list = true},
                                 EW_ANSWER_FILTER_PARAM,
                                 EW_CANDIDATE_FILTER_PARAM,
                                 {"overall", EW_PARAM_BOOL, "Rank all nodes' links together, each pair once.", "false"},
                                 METRIC_PARAMS,
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "The node that the link is for."},
                                  {"target", "text", "The node that it would lead to."},
                                  {"score", "number", "The metric's value."},
                                  {0}},
    .summary_fields = (const ew_field[]){BETA_FIELD, {0}},
    .run = run_link_candidates,
    .view_only = true,
};
