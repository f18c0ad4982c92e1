#include "core/learn/tasks/link_ranking.h"

#include <assert.h>
#include <math.h>

#include "core/base/sort.h"

enum {
    /* Ranking the whole graph: its nodes share SHORTLIST candidates, with MIN_EACH to MAX_EACH for a node. If they are
     * too many for that, the shortlist is the best MIN_OVERALL of all pairs. */
    SHORTLIST = 100000,
    MIN_EACH = 10,
    MAX_EACH = 500,
    MIN_OVERALL = 20000,
    /* Ranking for listed nodes: each gets 1 / n of LISTED_SHORTLIST, however few are listed, and at least MIN_LISTED.
     */
    LISTED_SHORTLIST = 1 << 21,
    MIN_LISTED = 100,
    SPARE = 4, /* further candidates for each link that is given */
    /* The search for the shortlist may read READS_AN_ENTRY times the graph's entries, and at least MIN_READS. Listed
     * nodes divide that as if there were USUAL_SOURCES of them. */
    MIN_READS = 1 << 29,
    READS_AN_ENTRY = 32,
    USUAL_SOURCES = 1024,
};

/* The candidates come in lists, best first by the cheap metric: one for each source, or one in all. The first `always`
 * of each list compete for every rank, and SPARE more join them with each rank further down. Nothing but the length of
 * the lists depends on `top`, and nothing on which other nodes are listed. */
typedef struct {
    ew_candidate_query query;
    size_t always;
    size_t lists; /* that feed one ranking */
} shortlist;

/* How much of each row the search for the shortlist may read, if reading all would not be linear in the edges. */
static uint32_t max_row_of(const ew_graph *g, ew_link_metric metric, double sources) {
    double entries = (double)ew_entries(g);
    double reads = fmax(MIN_READS, READS_AN_ENTRY * entries), each = reads / (entries * sources / g->n);
    return sources * entries <= reads ? 0 : (uint32_t)fmin(metric == EW_PATHS3 ? sqrt(each) : each, g->n);
}

size_t ew_shortlist_length(const ew_graph *g) {
    return EW_MAX(LISTED_SHORTLIST / EW_MAX(g->n, 1), MIN_LISTED);
}

/* A graph too large to take a few candidates from every node gives its best overall. */
static shortlist shortlist_of(const ew_graph *g, ew_link_metric metric, const ew_node *nodes, size_t count,
                              size_t top) {
    size_t n = EW_MAX(g->n, 1);
    shortlist s = {{metric, .nodes = nodes, .count = count, .overall = !nodes && n > SHORTLIST / 2}, .lists = 1};
    if (nodes) {
        s.always = ew_shortlist_length(g);
    } else if (s.query.overall) {
        s.always = MIN_OVERALL;
    } else {
        s.always = EW_MAX(EW_MIN(SHORTLIST / n, MAX_EACH), MIN_EACH);
        s.lists = n;
    }
    s.query.top = s.always + SPARE * (top - 1) / s.lists;
    s.query.max_row = max_row_of(g, metric, (double)(nodes ? EW_MIN(n, USUAL_SOURCES) : n));
    return s;
}

ew_status ew_link_shortlists(ew_task *t, const ew_link_setup *s, const ew_node *nodes, size_t count, size_t length,
                             ew_candidates *found) {
    assert(nodes && length > 0);
    const ew_link_types *types;
    const ew_graph *g;
    EW_TRY(ew_link_types_of(t, s->dataset, &types));
    EW_TRY(ew_link_graph(t, s->dataset, &g));
    ew_candidate_query query = shortlist_of(g, ew_usual_candidate_metric(types), nodes, count, 1).query;
    query.top = length;
    return ew_link_candidates(t, s, &query, found);
}

/* Sets each candidate's first rank: the highest, counting from 0, that it competes for. */
static void find_first_ranks(const shortlist *s, const ew_candidates *c, size_t *first_ranks) {
    for (size_t i = 0, place = 0; i < c->count; i++) {
        place = i == 0 || (!s->query.overall && c->sources[i] != c->sources[i - 1]) ? 1 : place + 1;
        first_ranks[i] = place <= s->always ? 0 : ((place - s->always) * s->lists + SPARE - 1) / SPARE;
    }
}

/* Turns each pair so that (user, item) is not written (item, user). Within one type the earlier node comes first.
 * But a node that may not be offered stays the source. */
static ew_status orient(ew_task *t, const ew_dataset *d, const ew_link_types *types, const ew_candidate_query *q,
                        ew_candidates *c) {
    int64_t *lead; /* of each type: the edges that start there, less those that end there */
    EW_NEW(t, lead, types->of ? types->joined.n : 0);
    for (size_t row = 0; types->of && row < d->edges.rows; row++) {
        lead[types->of[ew_sources(d)[row]]]++;
        lead[types->of[ew_targets(d)[row]]]--;
    }
    for (size_t i = 0; i < c->count; i++) {
        int64_t ahead = types->of ? lead[types->of[c->sources[i]]] - lead[types->of[c->targets[i]]] : 0;
        if (ew_may_offer(q, c->sources[i]) && (ahead < 0 || (ahead == 0 && c->sources[i] > c->targets[i])))
            EW_SWAP(c->sources[i], c->targets[i]);
    }
    return EW_OK;
}

/* A pair that is in the lists of both its ends stays once, with the higher of its first ranks. */
static void drop_repeats(ew_candidates *c, size_t *first_ranks, ew_keyed *order) {
    size_t count = c->count;
    for (size_t i = 0; i < count; i++)
        order[i] = (ew_keyed){(uint64_t)c->sources[i] << 32 | c->targets[i], .index = first_ranks[i]};
    ew_sort_keyed(order, count, order + count);
    c->count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || order[i].key != order[i - 1].key) {
            first_ranks[c->count] = order[i].index;
            c->sources[c->count] = (ew_node)(order[i].key >> 32);
            c->targets[c->count++] = (ew_node)order[i].key;
        } else {
            first_ranks[c->count - 1] = EW_MIN(first_ranks[c->count - 1], order[i].index);
        }
}

/* Appends the best `top` of the candidates from `begin` to `end`. One that would land above its first rank is passed
 * over, as a request that ended there would not have seen it. Returns how many were. There is no telling how many
 * that will be, so this sorts them all, where a top-k would need to know. */
static size_t keep_best(const ew_candidates *c, const size_t *first_ranks, size_t begin, size_t end, size_t top,
                        ew_keyed *order, ew_candidates *best) {
    size_t rank = 0, seen = 0;
    for (size_t i = begin; i < end; i++)
        order[i - begin] = (ew_keyed){~ew_key_of_f64(c->scores[i]), .index = i};
    ew_sort_keyed(order, end - begin, order + (end - begin));
    for (; seen < end - begin && rank < top; seen++) {
        size_t i = order[seen].index;
        if (first_ranks[i] > rank)
            continue;
        best->sources[best->count] = c->sources[i];
        best->targets[best->count] = c->targets[i];
        best->scores[best->count++] = c->scores[i];
        rank++;
    }
    return seen - rank;
}

static ew_status find_log_odds(ew_task *t, const ew_link_setup *s, const ew_link_model *model, ew_candidates *c) {
    ew_pair_measures measures;
    EW_TRY(ew_measure_pairs(t, s, model, (ew_pairs){c->count, c->sources, c->targets}, &measures));
    return ew_link_model_score(t, model, &measures, &c->scores);
}

static void make_probabilities(ew_candidates *c) {
    for (size_t i = 0; i < c->count; i++)
        c->scores[i] = 1 / (1 + exp(-c->scores[i]));
}

static ew_status note_nodes_without_links(ew_task *t, const ew_dataset *d, const ew_node *nodes, size_t count,
                                          const ew_candidates *links) {
    uint8_t *served;
    if (links->count == 0 && (!nodes || count > 0))
        return ew_note(t, "No missing link lies within a few steps. To score distant pairs, send 'pairs' to predict.");
    EW_NEW(t, served, d->nodes.rows);
    for (size_t i = 0; i < links->count; i++)
        served[links->sources[i]] = 1;
    for (size_t i = 0; i < count; i++)
        if (!served[nodes[i]])
            return ew_note(
                t, "Some nodes, such as '%.*s', get no rows, as no missing link lies within a few steps of them.",
                EW_SHOW(ew_string(&d->node_ids, nodes[i])));
    return EW_OK;
}

ew_status ew_recommend(ew_task *t, const ew_link_setup *s, const ew_link_model *model, const ew_node *nodes,
                       size_t count, const uint8_t *targets, size_t top, ew_candidates *best) {
    assert(top > 0 && (nodes || count == 0));
    const ew_link_types *types;
    const ew_graph *g;
    ew_candidates c;
    ew_keyed *order;
    size_t *first_ranks, passed_over = 0;
    EW_TRY(ew_link_types_of(t, s->dataset, &types));
    EW_TRY(ew_link_graph(t, s->dataset, &g));
    shortlist list = shortlist_of(g, ew_usual_candidate_metric(types), nodes, count, top);
    list.query.targets = targets;
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, "candidates", 1);
    EW_TRY(ew_link_candidates(t, s, &list.query, &c));
    EW_NEW(t, order, 2 * c.count);
    EW_NEW(t, first_ranks, c.count);
    find_first_ranks(&list, &c, first_ranks);
    if (!nodes) {
        EW_TRY(orient(t, s->dataset, types, &list.query, &c));
        drop_repeats(&c, first_ranks, order);
    }
    ew_phase(&phases, "ranking", 1);
    EW_TRY(find_log_odds(t, s, model, &c));
    ew_phases_end(&phases);

    size_t most = nodes ? c.count : EW_MIN(c.count, top);
    *best = (ew_candidates){0};
    EW_NEW(t, best->sources, most);
    EW_NEW(t, best->targets, most);
    EW_NEW(t, best->scores, most);
    for (size_t begin = 0, end = 0; begin < c.count; begin = end) {
        while (end < c.count && (!nodes || c.sources[end] == c.sources[begin]))
            end++;
        passed_over += keep_best(&c, first_ranks, begin, end, top, order, best);
    }
    if (passed_over)
        EW_TRY(ew_note(t,
                       "%zu pairs are left out that the model ranks far higher than %s does, so that the order does "
                       "not depend on 'top'. predict scores any 'pairs'.",
                       passed_over, ew_link_metric_name(list.query.metric)));
    make_probabilities(best);
    EW_TRY(note_nodes_without_links(t, s->dataset, nodes, count, best));
    return ew_check(t);
}

ew_status ew_score_given_pairs(ew_task *t, const ew_link_setup *s, const ew_link_model *model, ew_candidates *pairs) {
    const ew_link_types *types;
    const ew_graph *g;
    size_t edges = 0;
    EW_TRY(ew_link_types_of(t, s->dataset, &types));
    EW_TRY(ew_link_graph(t, s->dataset, &g));
    EW_TRY(find_log_odds(t, s, model, pairs));
    for (size_t i = 0; i < pairs->count; i++) {
        ew_node u = pairs->sources[i], v = pairs->targets[i];
        if (u == v || !ew_link_possible(types, u, v)) {
            pairs->scores[i] = -INFINITY;
        } else if (ew_has_edge(g, u, v)) {
            pairs->scores[i] = INFINITY;
            edges++;
        }
    }
    make_probabilities(pairs);
    return edges ? ew_note(t, "Pairs that are links already have the probability 1; there are %zu.", edges) : EW_OK;
}
