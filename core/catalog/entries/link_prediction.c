#include "core/learn/tasks/link_prediction.h"
#include "core/base/notes.h"
#include "core/catalog/answers.h"
#include "core/catalog/candidates.h"
#include "core/catalog/feature_list.h"
#include "core/catalog/supervised.h"
#include "core/learn/tasks/link_ranking.h"
#include "core/learn/tasks/split.h"

#define AS_CHOICE(constant, name, ...) name "|"

/* The items of `features` that describe a node, and the job whose model keeps their recipe. */
typedef struct {
    const ew_input *in;
    json_t *items;
    ew_result *out;
    bool named; /* by the user */
    json_t *network_items;
    ew_result network_part; /* has the recipe of those that was fitted last */
} node_items;

static ew_status make_node_features(ew_task *t, void *context, const ew_dataset *d, bool kept, ew_features *x) {
    const node_items *nodes = context;
    ew_input rest = *nodes->in;
    ew_result discarded;
    rest.dataset = d;
    EW_TRY(ew_result_open(t, &discarded));
    return ew_features_fit(t, &rest, nodes->items, NULL, kept ? nodes->out : &discarded, x);
}

/* A result as the networks see it: all that it has, but with their part of the model. */
static ew_result network_part_of(const ew_result *whole) {
    ew_result part = *whole;
    part.model = ew_link_networks_of(whole->model);
    return part;
}

static ew_status fit_network_features(ew_task *t, void *context, const ew_dataset *d, bool kept, ew_features *x,
                                      bool *replayable) {
    node_items *nodes = context;
    ew_input rest = *nodes->in;
    rest.dataset = d;
    nodes->network_part = network_part_of(nodes->out);
    if (!kept)
        EW_TRY(ew_result_open(t, &nodes->network_part));
    size_t notes = ew_mark_notes(t);
    EW_TRY(ew_features_fit(t, &rest, nodes->network_items, NULL, &nodes->network_part, x));
    if (!nodes->named)
        ew_rewind_notes(t, notes);
    *replayable = !ew_arbitrary_source(nodes->network_part.provenance);
    return EW_OK;
}

/* Its notes would be about graphs that the user never sees. */
static ew_status replay_network_features(ew_task *t, void *context, const ew_dataset *d, ew_features *x) {
    const node_items *nodes = context;
    ew_input other = *nodes->in;
    other.dataset = d;
    size_t notes = ew_mark_notes(t);
    EW_TRY(ew_features_replay(t, &other, &nodes->network_part, NULL, d->nodes.rows, x));
    ew_rewind_notes(t, notes);
    return EW_OK;
}

/* The vector column; or without one, structure, and an embedding that says where in the graph a node is. */
static ew_status default_network_items(ew_task *t, const ew_input *in, json_t **items) {
    enum { DIMENSIONS = 96 };
    const ew_column *vectors = ew_usual_vectors(in);
    EW_JSON(t, *items,
            vectors
                ? json_pack("[s]", vectors->name)
                : json_pack("[s, {s:s, s:{s:i}}]", EW_AUTO, "algorithm", "fastrp", "params", "dimensions", DIMENSIONS));
    return EW_OK;
}

static ew_status default_to_all_metrics(ew_task *t, const ew_input *in) {
    json_t *names = json_array();
    EW_TRY(ew_arg_record(t, in, "features", names));
    for (ew_link_metric m = 0; m < EW_LINK_METRICS; m++)
        EW_TRY(ew_json_append(t, names, json_string(ew_link_metric_name(m))));
    return EW_OK;
}

/* Sorts `features` into metrics of a pair and items that describe a node. */
static ew_status read_features(ew_task *t, const ew_input *in, ew_metric_list *metrics, json_t **items) {
    size_t i;
    json_t *item;
    if (ew_names_a_job(ew_arg(in, "features")))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "features",
                             "A job cannot be a feature here, for it has seen the test edges. Name its algorithm, as "
                             "{\"algorithm\", \"params\"}, and it will run without them.");
    EW_JSON(t, *items, json_array());
    json_array_foreach(ew_arg(in, "features"), i, item) {
        ew_link_metric metric;
        if (json_is_string(item) && ew_link_metric_find(ew_text_of(json_string_value(item)), &metric))
            ew_metric_list_add(metrics, metric);
        else
            EW_TRY(ew_json_append(t, *items, json_incref(item)));
    }
    return EW_OK;
}

/* Gives the task its metrics, and the makers of features for those of its candidates that take some. */
static ew_status choose_features(ew_task *t, const ew_input *in, node_items *nodes, ew_link_task *task) {
    static const ew_network_features_maker maker = {fit_network_features, replay_network_features};
    bool high, only_network = task->method == EW_LINK_GRAPHSAGE;
    EW_TRY(ew_arg_high_effort(t, in, &high));
    EW_TRY(default_network_items(t, in, &nodes->network_items));
    if (!nodes->named)
        EW_TRY(only_network ? ew_arg_record(t, in, "features", json_incref(nodes->network_items))
                            : default_to_all_metrics(t, in));
    EW_TRY(read_features(t, in, &task->metrics, &nodes->items));
    if (only_network && task->metrics.count)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "features",
                             "graphsage takes features of nodes, and '%s' is a metric of pairs. To blend networks with "
                             "metrics, send effort=high in place of 'method'.",
                             ew_link_metric_name(*task->metrics.at));
    nodes->network_items = nodes->named ? nodes->items : nodes->network_items;
    task->node_features = json_array_size(nodes->items) && !only_network ? make_node_features : NULL;
    task->network_features = only_network || (high && json_array_size(nodes->network_items)) ? &maker : NULL;
    return high && !task->network_features
               ? ew_note(t, "No networks were tried, for 'features' names no feature of nodes.")
               : EW_OK;
}

static ew_status describe_by_metric(ew_task *t, const double *figures, json_t *object) {
    json_t *baselines = json_object();
    EW_TRY(ew_json_set(t, object, "baselines", baselines));
    for (ew_link_metric m = 0; m < EW_LINK_METRICS; m++)
        EW_TRY(ew_json_set(t, baselines, ew_link_metric_name(m), ew_json_number(figures[m])));
    return EW_OK;
}

static ew_status summarize_hits(ew_task *t, const ew_link_hits *hits, ew_result *out) {
    json_t *object = json_pack("{s:o, s:I, s:I}", "model", ew_json_number(hits->model), "nodes",
                               (json_int_t)hits->nodes, "links", (json_int_t)hits->links);
    EW_TRY(ew_summarize(t, out, "hits_at_10", object));
    return describe_by_metric(t, hits->baselines, object);
}

static ew_status describe_scores(ew_task *t, const ew_link_test_scores *scores, json_t *object) {
    EW_TRY(ew_json_set(t, object, "auc", ew_json_number(scores->model.auc)));
    EW_TRY(ew_json_set(t, object, "average_precision", ew_json_number(scores->model.average_precision)));
    ew_result part = {.summary = object};
    EW_TRY(ew_summarize_interval(t, &part, "auc", scores->model.intervals.auc));
    EW_TRY(ew_summarize_interval(t, &part, "average_precision", scores->model.intervals.average_precision));
    EW_TRY(ew_summarize_count(t, &part, "counts", EW_TEST, scores->model.positives + scores->model.negatives));
    EW_TRY(describe_by_metric(t, scores->baselines, object));
    return ew_json_set(t, object, "scored_edges", json_integer((json_int_t)scores->links));
}

static ew_status summarize_part(ew_task *t, const char *key, const ew_link_test_scores *scores, ew_result *out) {
    json_t *object = json_object();
    EW_TRY(ew_summarize(t, out, key, object));
    return describe_scores(t, scores, object);
}

static ew_status summarize(ew_task *t, const ew_link_evaluation *e, bool timed, ew_result *out) {
    EW_TRY(describe_scores(t, &e->all, out->summary));
    EW_TRY(summarize_hits(t, &e->hits, out));
    if (timed) {
        EW_TRY(summarize_part(t, "with_history", &e->with_history, out));
        EW_TRY(summarize_part(t, "without_history", &e->without_history, out));
    }
    EW_TRY(ew_summarize(t, out, "train_edges", json_integer((json_int_t)e->train_edges)));
    return ew_summarize(t, out, "test_edges", json_integer((json_int_t)e->test_edges));
}

/* The probabilities of `pairs`, or if there are none the likeliest links. */
static ew_status add_links(ew_task *t, const ew_input *in, const ew_link_model *model, ew_result *out) {
    ew_link_setup s = ew_link_model_setup(model, in->dataset, in->spec.column);
    ew_candidates links;
    if (ew_arg_given(in, "pairs")) {
        EW_TRY(ew_arg_pairs(t, in, "pairs", &links.sources, &links.targets, &links.count));
        EW_TRY(ew_score_given_pairs(t, &s, model, &links));
    } else {
        ew_node *nodes;
        size_t count;
        const uint8_t *targets;
        EW_TRY(ew_arg_candidates(t, in, &targets));
        EW_TRY(ew_arg_answered(t, in, &nodes, &count));
        EW_TRY(ew_recommend(t, &s, model, nodes, count, targets, (size_t)ew_arg_integer(in, "top"), &links));
    }
    out->table.rows = links.count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"source", EW_NODE, .values = links.sources}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"target", EW_NODE, .values = links.targets}));
    return ew_table_add(t, &out->table, (ew_column){"probability", EW_F64, .values = links.scores});
}

static ew_status run_link_prediction(ew_task *t, const ew_input *in, ew_result *out) {
    node_items nodes = {in, .out = out, .named = ew_arg_given(in, "features")};
    ew_link_task task = {in->dataset,
                         in->spec.column,
                         .context = &nodes,
                         .stored = out->model,
                         .op = ew_arg_choice(in, "operator"),
                         .method = ew_arg_choice(in, "method"),
                         .test = ew_arg_number(in, "test"),
                         .seed = in->seed};
    ew_link_model model;
    ew_link_evaluation evaluation;
    EW_TRY(ew_arg_record(t, in, "direction", json_string("undirected"))); /* for the features, which inherit it */
    EW_TRY(choose_features(t, in, &nodes, &task));
    EW_TRY(ew_arg_column(t, in, "time", &task.time));
    task.time_declined = !task.time && ew_arg_given(in, "time");

    ew_phases phases = ew_phases_begin(t, 4);
    ew_phase(&phases, NULL, 3); /* it scores three sets of pairs, and the ranking one */
    EW_TRY(ew_link_train(t, &task, &model, &evaluation));
    EW_TRY(ew_link_model_save(t, &model, out->model));
    EW_TRY(summarize(t, &evaluation, task.time != NULL, out));
    EW_TRY(ew_summarize_candidates(t, model.fitted.reports, out));
    EW_TRY(ew_summarize_trials(t, evaluation.trials, out));
    ew_phase(&phases, NULL, 1);
    EW_TRY(add_links(t, in, &model, out));
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_status apply_link_prediction(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    ew_link_model model;
    if (ew_arg_given(in, "pairs") && (ew_arg_given(in, "nodes") || ew_arg_given(in, "top") ||
                                      ew_arg_given(in, "answer_filter") || ew_arg_given(in, "candidate_filter")))
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, "pairs",
            "Send either 'pairs' to score, or 'nodes', 'top' and their filters to find the likeliest links.");
    if (!ew_arg_given(in, "pairs") && !ew_arg_given(in, "top"))
        EW_TRY(ew_arg_record(t, in, "top", json_integer(ew_json_integer_at(trained->params, "top"))));
    EW_TRY(ew_link_model_load(t, trained->model, &model));
    ew_phases phases = ew_phases_begin(t, 1 + ew_link_model_uses_vectors(&model) + model.networks.count);
    if (ew_link_model_uses_vectors(&model)) {
        ew_phase(&phases, "features", 1);
        EW_TRY(ew_features_replay(t, in, trained, NULL, 0, &model.vectors));
    }
    if (model.networks.count) {
        ew_result part = network_part_of(trained);
        ew_features x;
        ew_phase(&phases, "inference", model.networks.count);
        EW_TRY(ew_recipe_check_graph(t, ew_recipe_of(&part), &trained->dataset, in->dataset));
        EW_TRY(ew_features_replay(t, in, &part, NULL, in->dataset->nodes.rows, &x));
        EW_TRY(ew_embed_for_links(t, in->dataset, &x, &model.networks));
    }
    ew_phase(&phases, "ranking", 1);
    EW_TRY(ew_link_model_adapt(t, in->dataset, trained->dataset.nodes.rows, &model));
    EW_TRY(add_links(t, in, &model, out));
    ew_phases_end(&phases);
    return EW_OK;
}

EW_ALGORITHM(link_prediction) = {
    .name = "link_prediction",
    .group = "links",
    .summary = "Learns which missing links are likely, and measures how well on edges that it has never seen.",
    .details =
        "Training hides a tenth of the pairs, computes every feature on the rest, and teaches a model to "
        "tell the hidden pairs from as many distinct non-edges. Each non-edge joins the same two node types as a "
        "hidden pair. Metrics enter as log(1 + x), with `paths3` in units of 0.01 and `katz` of 10⁻⁹, and `distance` "
        "as 1/d; all ignore direction, so (u, v) and (v, u) score alike. `walk_count` takes 3 steps, and `katz` walks "
        "of up to 6. Algorithms in `features` ignore direction too, unless their own `params` set it.\n\n"
        "`linear` is logistic regression on all those pairs; if the features are metrics only, and one alone ranks "
        "the training pairs better, it is trained on only that one, with a note. `auto` starts from that regression, "
        "and tries a tuned one, boosted trees, and a `ranker` of each kind, which learns to tell a node's hidden links "
        "from its other candidates. Nodes that hold a fifth of the hidden links are set apart, and a candidate gets a "
        "share only if it improves their ranking, without clearly lowering the AUC, the hits in each node's best ten "
        "or the "
        "average precision among their candidates. Under 2,500 edges there are too few for that, and `auto` is "
        "`linear`. `trees` blends only the two kinds of trees.\n\n"
        "`graphsage` embeds each node with two layers, and scores a pair by a product of its two embeddings. It takes "
        "the vector column `features`, or without one `auto` and `fastrp`, and no metrics. It learns in up to ten "
        "rounds, each of which hides its links from the messages and from the features, and it needs 200 edges. "
        "`effort=high` searches among GraphSAGE and GCN networks on the same features, and offers the best three to "
        "the blend of `auto`. That helps most where nodes have features.\n\n"
        "Training is done twice. First the share `test` of the pairs is removed, with all their repeats, and the model "
        "trained without them is scored on them: that gives the summary. Then the whole graph trains the model that is "
        "kept. A `{\"job\"}` feature has seen the test edges, and is refused.\n\n"
        "With `time` the test pairs are those that first appear last, and every other edge from then on is removed "
        "too. The non-edge for each keeps the end that is busier in that period, such as the user, and draws the "
        "other. No metric knows anything of an end with no earlier edge. The non-edges have such ends as often as the "
        "test pairs do, and the summary gives the two kinds of pair apart.\n\n"
        "The model ranks a shortlist of each node's best `link_candidates`, at least 100 for each of `nodes`. The list "
        "grows for ranks further down, so a larger `top` only adds rows at the end. A probability assumes that links "
        "and non-edges are equally common, so it serves to rank, and overstates the chance of any one link. `predict` "
        "scores other pairs and nodes, on later revisions too. There a pair that is a link already gets 1, and a loop, "
        "or a pair of types that no edge joins, 0.\n\n"
        "The time is near-linear in the edges. Where nodes times edges pass 10⁸, `distance` and `katz` are estimated "
        "from the walks that meet within about 1,000 edges of the pair, and `paths3` and `walk_count` sample the edges "
        "of hubs, in `baselines` too. A pair gets the same estimate however it is asked for. Training and testing each "
        "take at most 50,000 of their hidden pairs, drawn at random.",
    .example = "top=5",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_UNDIRECTED | EW_VIEW_NONE,
    .params =
        (const ew_param[]){
            {"features", EW_PARAM_FEATURE,
             "Metrics of `link_scores`, and features of nodes: columns, algorithms' names or `{\"algorithm\", "
             "\"params\"}`. The default is all metrics.",
             .choices = EW_LINK_METRIC_TABLE(AS_CHOICE) EW_STRUCTURE, .list = true},
            {"method", EW_PARAM_TEXT,
             "Logistic regression, boosted trees, a network, or with `auto` a blend of the first two.",
             .default_value = "auto", .choices = "auto|linear|trees|graphsage"},
            EW_EFFORT_PARAM,
            {"operator", EW_PARAM_TEXT,
             "How two nodes' features a and b become the pair's: ab, (a + b)/2, the size of a − b, or its square.",
             .default_value = "hadamard", .choices = "hadamard|average|l1|l2"},
            {"test", EW_PARAM_NUMBER, "The share of the pairs to test on.", .default_value = "0.1", .range = "(0, 1)"},
            {"time", EW_PARAM_EDGE_COLUMN, "Test on the pairs that first appear last by this edge column."},
            {"top", EW_PARAM_INTEGER, "How many links to give.", .default_value = "100", .range = "[1, 1000000]"},
            {"nodes", EW_PARAM_NODE, "Give the `top` links of each of these nodes, and not of the whole graph.",
             .list = true},
            EW_ANSWER_FILTER_PARAM,
            EW_CANDIDATE_FILTER_PARAM,
            {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "One end; with `nodes`, the node that was asked about."},
                                  {"target", "text", "The other end."},
                                  {"probability", "number", "That the pair is a link; the highest come first."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){
            {"auc", "number", "The chance that a test edge scores above a non-edge; 0.5 is guessing."},
            {"average_precision", "number", "The mean precision at which test edges are found."},
            {"intervals", "object", "For each of those two, by name, its 95% interval as `[low, high]`."},
            {"counts", "object", "In `test`, how many pairs the figures rest on: `scored_edges` and their non-edges."},
            {"baselines", "object", "Each metric's own AUC on the same pairs."},
            {"hits_at_10", "object",
             "In `model`, the share of test edges that are among their node's ten best links; in `baselines`, the same "
             "if each metric ranks the node's shortlist. It is taken on the test `links` of a sample of `nodes`."},
            {"candidates", "list",
             "Each candidate's `name`, `method`, `score` (the share of the held-out loss that "
             "it removes by itself; for a ranker, among candidates) and `share` of the model that is kept."},
            {"train_edges", "integer", "Pairs that the tested model could see."},
            {"test_edges", "integer", "Pairs that were held out."},
            {"scored_edges", "integer", "Those that the figures come from: all, or a sample."},
            {"with_history", "object",
             "With `time`: `auc`, `average_precision`, `intervals`, `counts`, `baselines` and `scored_edges` for the "
             "pairs whose ends both "
             "had an edge before the test period."},
            {"without_history", "object",
             "The same for the pairs with an end that had none. A figure is null if there are no such pairs."},
            {0}},
    .run = run_link_prediction,
    .apply = apply_link_prediction,
    .apply_params = "pairs|top|candidate_filter",
};
