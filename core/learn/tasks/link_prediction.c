#include "core/learn/tasks/link_prediction.h"

#include <assert.h>

#include "core/base/random.h"
#include "core/learn/tasks/link_blend.h"
#include "core/learn/tasks/link_ranking.h"

enum {
    MIN_PAIRS = 10,
    MIN_TRAINING_PAIRS = 5,
    MIN_PAIRS_TO_BLEND = 2500, /* which leaves a hundred examples to blend by */
    MIN_PAIRS_FOR_NETWORKS = 200,
    ENOUGH_NETWORK_LINKS = 40000,
    TEST_CANDIDATES = 1 << 16,
    MAX_TRAINING_LIST = 200, /* candidates of a node */
    MAX_EXAMPLES = 50000,    /* links, in training and in the test */
    EFFORT = 1024,           /* see ew_link_setup */
    PATHS_DIGITS = 2,        /* see ew_link_model */
    FAR_LARGER = 2,          /* times the nodes of the training */
};

enum {
    TEST_PAIRS,
    TEST_NON_EDGES,
    TRAINING_PAIRS,
    TRAINING_NON_EDGES,
    FITTING,
    CONTESTANTS,
    ROUNDS
}; /* random streams */

static const double HIDDEN_SHARE = 0.1, ROUND_SHARE = 0.15;

/* Nodes times edges, past which metrics of paths are estimated around each pair. */
static const double MAX_EXACT_WORK = 1e8;

static size_t pairs_in(const ew_graph *g) {
    return ew_entries(g) / 2;
}

static size_t share_of(double share, const ew_graph *g) {
    return (size_t)fmax(1, round(share * (double)pairs_in(g)));
}

/* For progress: about how long a fit takes, where scoring a set of pairs takes 1. */
static double weight_of_fit(const ew_link_task *task) {
    return task->network_features ? 20 : task->method == EW_LINK_LINEAR ? 1 : 3;
}

static ew_status bound_effort(ew_task *t, const ew_graph *g, ew_link_model *model) {
    if (g->n * (double)pairs_in(g) <= MAX_EXACT_WORK)
        return EW_OK;
    model->effort = EFFORT;
    return ew_note(t, "On a graph this large, distance, katz, paths3 and walk_count are estimated around each pair. "
                      "link_scores gives them exactly.");
}

/* Makes examples of the hidden pairs, or of enough of them, and of as many non-edges of `g`. With `time`, nodes that
 * have no edge in `past` are common, and would tell the two apart if they were not as common in both. */
static ew_status draw_examples(ew_task *t, const ew_link_task *task, const ew_graph *g, const ew_graph *past,
                               int stream, ew_link_holdout *h) {
    const ew_link_types *types;
    uint64_t seed = ew_subseed(task->seed, stream);
    EW_TRY(ew_link_types_of(t, task->dataset, &types));
    ew_sample_hidden(h, MAX_EXAMPLES, seed);
    EW_TRY(ew_draw_non_edges(t, g, types, task->time ? past : NULL, seed, h));
    if (h->count == h->hidden)
        return ew_fail(t, EW_UNDEFINED, "Every pair that could be joined is an edge, so there is no link to predict.");
    return h->count < 2 * h->hidden ? ew_note(t, "The graph is so dense that fewer non-edges were drawn than edges.")
                                    : EW_OK;
}

/* Hides another share of the links of `d` from networks, with all else that a round needs. `g` is the graph from which
 * non-edges are drawn. */
static ew_status add_round(ew_task *t, const ew_link_task *task, const ew_dataset *d, const ew_graph *g, int stream,
                           ew_link_round *round) {
    const ew_graph *before;
    const ew_link_types *types;
    ew_link_holdout *h;
    uint64_t seed = ew_subseed(task->seed, stream);
    EW_NEW(t, h, 1);
    EW_TRY(ew_link_graph(t, d, &before));
    EW_TRY(ew_link_types_of(t, task->dataset, &types));
    EW_TRY(ew_hide_at_random(t, d, before, share_of(ROUND_SHARE, before), seed, h));
    EW_TRY(ew_draw_non_edges(t, g, types, NULL, ew_subseed(seed, 1), h));
    *round = (ew_link_round){.sources = h->sources, h->targets};
    EW_TRY(ew_link_graph(t, &h->rest, &round->graph));
    EW_TRY(ew_link_pair_examples(t, h->count, h->hidden, &round->examples));
    return task->network_features->replay(t, task->context, &h->rest, &round->x);
}

/* The first round has the hidden pairs that all candidates learn from. A network needs more than a small graph's tenth,
 * so further rounds hide other pairs too. The validation links are missing from them all. */
static ew_status train_networks(ew_task *t, const ew_link_task *task, const ew_link_contest *c,
                                const ew_link_holdout *h, const ew_examples *e, bool kept, ew_network_trials *trials) {
    ew_link_round *rounds;
    bool replayable;
    if (e->val.count == 0)
        return ew_fail(t, EW_UNDEFINED, "The graph is so dense that no pairs can be spared to stop a network by.");
    EW_NEW(t, rounds, EW_LINK_STEPS);
    ew_link_network_inputs inputs = {&h->rest, rounds, 1, task->method == EW_LINK_AUTO,
                                     ew_subseed(task->seed, FITTING)};
    *rounds = (ew_link_round){c->past, .sources = h->sources, h->targets, *e};
    ew_phases phases = ew_phases_begin(t, 5 * EW_LINK_STEPS);
    ew_phase(&phases, "features", 1);
    EW_TRY(task->network_features->fit(t, task->context, &h->rest, kept, &rounds->x, &replayable));
    for (; replayable && inputs.count < EW_LINK_STEPS && inputs.count * h->hidden < ENOUGH_NETWORK_LINKS;
         inputs.count++) {
        ew_phase(&phases, "features", 1);
        EW_TRY(add_round(t, task, &h->rest, c->whole, ROUNDS + (int)inputs.count, rounds + inputs.count));
    }
    ew_phase(&phases, "networks", 5 * EW_LINK_STEPS - inputs.count);
    EW_TRY(ew_train_link_networks(t, &inputs, trials));
    ew_phases_end(&phases);
    return EW_OK;
}

/* The networks that were kept pass messages on the whole of the task's graph. */
static ew_status embed(ew_task *t, const ew_link_task *task, ew_link_networks *networks) {
    ew_features x;
    EW_TRY(task->network_features->replay(t, task->context, task->dataset, &x));
    return ew_embed_for_links(t, task->dataset, &x, networks);
}

static ew_status fit_blend(ew_task *t, const ew_link_task *task, ew_link_contest *c, const ew_link_holdout *h,
                           bool kept, ew_link_model *model, ew_network_trials *trials) {
    ew_link_examples examples;
    double networks = task->network_features ? 20 : 0;
    if (task->method != EW_LINK_GRAPHSAGE && pairs_in(c->whole) >= MIN_PAIRS_TO_BLEND / 2)
        c->length = EW_MIN(ew_shortlist_length(c->past), MAX_TRAINING_LIST);
    ew_phases phases = ew_phases_begin(t, 2 + networks);
    ew_phase(&phases, NULL, 1);
    EW_TRY(ew_make_link_examples(t, c, model, h, ew_subseed(task->seed, CONTESTANTS), &examples));
    ew_phase(&phases, NULL, networks);
    if (task->network_features)
        EW_TRY(train_networks(t, task, c, h, &examples.drawn, kept, trials));
    ew_phase(&phases, NULL, 1);
    model->networks.stored = ew_link_networks_of(task->stored);
    if (!kept)
        EW_TRY(ew_model_new(t, EW_MODEL_VERSION, &model->networks.stored));
    EW_TRY(ew_link_blend_fit(t, model, &examples, task->method, *trials, ew_subseed(task->seed, FITTING)));
    ew_phases_end(&phases);
    return task->network_features && model->networks.count ? embed(t, task, &model->networks) : EW_OK;
}

static ew_status fit_linear(ew_task *t, const ew_link_setup *s, const ew_link_holdout *h, ew_link_model *model) {
    ew_pair_measures measures;
    EW_TRY(ew_measure_pairs(t, s, model, ew_held_pairs(h), &measures));
    return ew_link_linear_fit(t, model, &measures, h->hidden);
}

/* The one routine that trains. Every feature of the hidden pairs is computed on a dataset that lacks them. */
static ew_status fit(ew_task *t, const ew_link_task *task, bool kept, ew_link_model *model, ew_network_trials *trials) {
    const ew_graph *g;
    ew_link_holdout *h;
    uint64_t seed = ew_subseed(task->seed, TRAINING_PAIRS);
    EW_NEW(t, h, 1);
    EW_TRY(ew_link_graph(t, task->dataset, &g));
    EW_TRY(ew_hide_at_random(t, task->dataset, g, share_of(HIDDEN_SHARE, g), seed, h));
    EW_TRY(draw_examples(t, task, g, g, TRAINING_NON_EDGES, h));
    ew_link_contest contest = {ew_link_model_setup(model, &h->rest, task->weight), .whole = g};
    EW_TRY(ew_link_graph(t, &h->rest, &contest.past));
    ew_phases phases = ew_phases_begin(t, task->node_features ? 2 : 1);
    if (task->node_features) {
        ew_phase(&phases, "features", 1);
        EW_TRY(task->node_features(t, task->context, &h->rest, kept, &model->vectors));
    }
    ew_phase(&phases, NULL, 1);
    EW_TRY(task->method == EW_LINK_LINEAR ? fit_linear(t, &contest.setup, h, model)
                                          : fit_blend(t, task, &contest, h, kept, model, trials));
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_status note_unused_time(ew_task *t, const ew_link_task *task) {
    const ew_column *time = ew_table_find_usual(&task->dataset->edges, "time");
    if (!time || task->time_declined)
        return EW_OK;
    return ew_note(t,
                   "The test pairs are drawn at random, so the model has seen edges later than they are, and the "
                   "figures are in hindsight. To test on the latest pairs, send time=%s.",
                   time->name);
}

static ew_status hold_out_test(ew_task *t, const ew_link_task *task, const ew_graph *g, ew_link_holdout *h) {
    size_t pairs = pairs_in(g), count = EW_MIN(share_of(task->test, g), pairs - 1);
    if (task->time) {
        const double *times;
        EW_TRY(ew_column_numbers(t, task->time, task->dataset->edges.rows, &times));
        EW_TRY(ew_hide_latest(t, task->dataset, g, times, count, h));
    } else {
        EW_TRY(note_unused_time(t, task));
        EW_TRY(ew_hide_at_random(t, task->dataset, g, count, ew_subseed(task->seed, TEST_PAIRS), h));
    }
    if (pairs - h->hidden < MIN_TRAINING_PAIRS)
        return ew_fail_param(t, EW_UNDEFINED, "test",
                             "The graph is too small to split so: %zu of its %zu edges would be left to train on, and "
                             "%d are needed. Lower 'test'.",
                             pairs - h->hidden, pairs, MIN_TRAINING_PAIRS);
    return EW_OK;
}

/* The test pairs and their non-edges, with all their metrics and the model's log odds. */
typedef struct {
    ew_link_holdout holdout;
    ew_pair_measures measures;
    double *odds;
} test_set;

/* How well the scores rank the pairs that `chosen` marks, or all if it is NULL; and how many of those are links. */
static ew_status rank_chosen(ew_task *t, const ew_link_holdout *h, const uint8_t *chosen, const double *scores,
                             ew_ranking *ranking, size_t *links) {
    double *kept;
    size_t count = *links = 0;
    EW_NEW(t, kept, h->count);
    for (size_t i = 0; i < h->count; i++)
        if (!chosen || chosen[i]) {
            kept[count++] = scores[i];
            *links += i < h->hidden;
        }
    EW_TRY(ew_rank_links(t, kept, count, *links, ranking));
    ew_free(t, kept);
    return EW_OK;
}

static ew_status score_chosen(ew_task *t, const test_set *test, const uint8_t *chosen, ew_link_test_scores *scores) {
    for (ew_link_metric m = 0; m < EW_LINK_METRICS; m++) {
        ew_ranking baseline;
        EW_TRY(rank_chosen(t, &test->holdout, chosen, test->measures.of[m], &baseline, &scores->links));
        scores->baselines[m] = baseline.auc;
    }
    return rank_chosen(t, &test->holdout, chosen, test->odds, &scores->model, &scores->links);
}

static ew_status score_by_history(ew_task *t, const test_set *test, const ew_graph *past, ew_link_evaluation *e) {
    const ew_link_holdout *h = &test->holdout;
    uint8_t *known, *unknown;
    EW_NEW(t, known, h->count);
    EW_NEW(t, unknown, h->count);
    for (size_t i = 0; i < h->count; i++) {
        known[i] = ew_degree(past, h->sources[i]) > 0 && ew_degree(past, h->targets[i]) > 0;
        unknown[i] = !known[i];
    }
    EW_TRY(score_chosen(t, test, known, &e->with_history));
    EW_TRY(score_chosen(t, test, unknown, &e->without_history));
    if (e->without_history.links == 0)
        return EW_OK;
    return ew_note(t,
                   "%zu of the %zu test pairs have an end with no earlier edge, of which the metrics know nothing. "
                   "'with_history' has the figures for the others.",
                   e->without_history.links, h->hidden);
}

/* `baselines` is the model with every metric. */
static ew_status count_test_hits(ew_task *t, const ew_link_contest *c, const ew_link_model *model,
                                 const ew_link_model *baselines, uint64_t seed, ew_link_hits *hits) {
    ew_row_list nodes;
    ew_link_lists lists;
    double *odds;
    EW_TRY(ew_shuffle_contestants(t, c, seed, &nodes));
    EW_TRY(ew_count_contestants(t, c, nodes, TEST_CANDIDATES, &nodes.count));
    EW_TRY(ew_list_candidates(t, c, baselines, nodes, &lists));
    EW_TRY(ew_link_model_score(t, model, &lists.measures, &odds));
    *hits = (ew_link_hits){.nodes = nodes.count};
    for (size_t i = 0; i < nodes.count; i++)
        hits->links += ew_held_links_of(c, nodes.items[i]);
    double links = hits->links ? (double)hits->links : NAN;
    hits->model = ew_count_hits(lists.pairs.sources, lists.is_link, odds, lists.pairs.count) / links;
    for (ew_link_metric m = 0; m < EW_LINK_METRICS; m++)
        hits->baselines[m] =
            ew_count_hits(lists.pairs.sources, lists.is_link, lists.measures.of[m], lists.pairs.count) / links;
    return EW_OK;
}

/* Trains a copy of the model, which never sees the test pairs, and scores it on them. */
static ew_status evaluate(ew_task *t, const ew_link_task *task, const ew_graph *g, ew_link_model model,
                          ew_link_evaluation *e) {
    test_set test;
    ew_link_holdout *h = &test.holdout;
    ew_link_task rest = *task;
    const ew_graph *past;
    EW_TRY(hold_out_test(t, task, g, h));
    *e = (ew_link_evaluation){.train_edges = pairs_in(g) - h->hidden, .test_edges = h->hidden};
    rest.dataset = &h->rest;
    EW_TRY(ew_link_graph(t, rest.dataset, &past));
    EW_TRY(draw_examples(t, task, g, past, TEST_NON_EDGES, h));
    if (h->hidden < e->test_edges)
        EW_TRY(ew_note(t, "The figures come from a sample of %zu of the %zu test edges.", h->hidden, e->test_edges));

    ew_phases phases = ew_phases_begin(t, 2 + weight_of_fit(task));
    ew_phase(&phases, NULL, weight_of_fit(task));
    EW_TRY(fit(t, &rest, false, &model, &(ew_network_trials){0}));
    ew_phase(&phases, NULL, 1);
    ew_link_model baselines = model;
    baselines.metrics = ew_all_link_metrics();
    ew_link_contest contest = {ew_link_model_setup(&model, &h->rest, task->weight), past, g, ew_shortlist_length(past)};
    EW_TRY(ew_measure_pairs(t, &contest.setup, &baselines, ew_held_pairs(h), &test.measures));
    ew_phase(&phases, NULL, 1);
    EW_TRY(count_test_hits(t, &contest, &model, &baselines, ew_subseed(task->seed, CONTESTANTS), &e->hits));
    ew_phases_end(&phases);
    EW_TRY(ew_link_model_score(t, &model, &test.measures, &test.odds));
    EW_TRY(score_chosen(t, &test, NULL, &e->all));
    if (!ew_clearly_ranks(&e->all.model))
        EW_TRY(ew_note(t,
                       "The model does not beat the baseline of a random ranking by three standard errors, on %zu test "
                       "edges. It may need other features, or more edges.",
                       e->all.links));
    return task->time ? score_by_history(t, &test, past, e) : EW_OK;
}

/* Chooses what a graph of so many pairs can afford to hold out for. */
static ew_status settle_method(ew_task *t, size_t pairs, ew_link_task *task) {
    if (task->method == EW_LINK_GRAPHSAGE && pairs < MIN_PAIRS_FOR_NETWORKS)
        return ew_fail_param(t, EW_UNDEFINED, "method",
                             "The graph is too small to train a network on: it has %zu edges, and %d are needed. Leave "
                             "out 'method'.",
                             pairs, MIN_PAIRS_FOR_NETWORKS);
    if (task->method != EW_LINK_AUTO || pairs >= MIN_PAIRS_TO_BLEND)
        return EW_OK;
    if (task->network_features)
        EW_TRY(ew_note(t, "No networks were tried, for under %d edges there are too few to judge them by.",
                       MIN_PAIRS_TO_BLEND));
    task->method = EW_LINK_LINEAR;
    task->network_features = NULL;
    return EW_OK;
}

ew_status ew_link_train(ew_task *t, const ew_link_task *task, ew_link_model *model, ew_link_evaluation *evaluation) {
    assert(task->metrics.count > 0 || task->node_features || task->method == EW_LINK_GRAPHSAGE);
    assert(task->network_features || task->method != EW_LINK_GRAPHSAGE);
    assert(task->test > 0 && task->test < 1);
    const ew_graph *g;
    *model = (ew_link_model){.op = task->op, .paths_digits = PATHS_DIGITS};
    for (ew_link_metric m = 0; m < EW_LINK_METRICS; m++) /* the order in which they were named has no effect */
        if (ew_metric_list_has(&task->metrics, m))
            ew_metric_list_add(&model->metrics, m);
    EW_TRY(ew_link_graph(t, task->dataset, &g));
    if (pairs_in(g) < MIN_PAIRS)
        return ew_fail(t, EW_UNDEFINED,
                       "The graph is too small to split: it has %zu edges, and %d are needed. "
                       "link_candidates ranks missing links without training.",
                       pairs_in(g), MIN_PAIRS);
    EW_TRY(bound_effort(t, g, model));
    ew_link_task settled = *task;
    EW_TRY(settle_method(t, pairs_in(g), &settled));

    ew_phases phases = ew_phases_begin(t, 2 + 2 * weight_of_fit(&settled));
    ew_phase(&phases, "evaluation", 2 + weight_of_fit(&settled));
    ew_scope scope = ew_scope_open(t);
    EW_TRY(evaluate(t, &settled, g, *model, evaluation));
    ew_scope_close(t, scope);
    ew_phase(&phases, "training", weight_of_fit(&settled));
    EW_TRY(fit(t, &settled, true, model, &evaluation->trials));
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_link_model_adapt(ew_task *t, const ew_dataset *d, size_t trained_nodes, ew_link_model *model) {
    const ew_graph *g;
    EW_TRY(ew_link_graph(t, d, &g));
    return model->metrics.count && g->n > FAR_LARGER * trained_nodes ? bound_effort(t, g, model) : EW_OK;
}
