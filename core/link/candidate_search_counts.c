/* Candidates by a formula of the number of common neighbours, such as Jaccard's. A formula leaves MaxScore little to
 * prune, so unless the source has great hubs beside it, it is quicker to count through all its neighbours' rows.
 *
 * In a sparse graph, most of the nodes reached share just one neighbour with the source. Those score the better the
 * lower their degree, so the best of them stand at the fronts of the rows sorted by degree. Only the nodes that are
 * reached twice need be listed and scored one by one. */
#include <assert.h>

#include "core/base/grain.h"
#include "core/link/candidate_search.h"
#include "core/link/overlap.h"

enum { MAX_MEAN_ROW = 2048 }; /* tests lower it with the grain, so that their small hubs count as great */

bool ew_counting_pays(const ew_candidate_search *f, ew_node u) {
    const ew_graph *g = f->graph;
    if (!f->rows_by_degree || ew_link_metrics[f->query.metric].term || f->query.overall || f->query.max_row)
        return false;
    uint64_t entries = 0;
    for (const ew_node *a = ew_neighbors(g, u), *end = a + ew_degree(g, u); a < end; a++)
        entries += ew_degree(g, *a);
    return entries <= EW_MIN(MAX_MEAN_ROW, ew_max_grain) * ew_degree(g, u);
}

/* Makes room above `zero` for counts of up to `most`. */
static ew_status start_counting(ew_task *t, ew_node n, uint32_t most, ew_neighbor_counts *c) {
    if (!c->of) {
        EW_NEW(t, c->of, n);
        EW_NEW(t, c->repeated, (size_t)n + 1);
    }
    if (most >= UINT32_MAX - c->highest) {
        memset(c->of, 0, n * sizeof *c->of);
        c->highest = 0;
    }
    c->zero = c->highest;
    c->highest += most;
    c->repeated_count = 0;
    return EW_OK;
}

/* A node is written to the list in any case, but counted only when it is reached a second time, which saves a branch.
 */
static void count_row(const ew_graph *g, ew_node a, ew_neighbor_counts *c) {
    uint32_t *counts = c->of, zero = c->zero;
    ew_node *repeated = c->repeated + c->repeated_count;
    for (const ew_node *v = ew_neighbors(g, a), *end = v + ew_degree(g, a); v < end; v++) {
        ew_node node = *v;
        uint32_t before = counts[node];
        counts[node] = EW_MAX(before, zero) + 1;
        *repeated = node;
        repeated += before == zero + 1;
    }
    c->repeated_count = (ew_node)(repeated - c->repeated);
}

/* `metric` is a constant wherever this is inlined, and with it the formula. */
static inline __attribute__((always_inline)) ew_status
offer_repeated(ew_link_metric metric, const ew_candidate_search *f, ew_candidate_slot *w, ew_node u) {
    const ew_neighbor_counts c = w->counts;
    const ew_graph g = *f->graph;
    double degree = ew_degree(&g, u), threshold = f->query.min_score;
    for (const ew_node *v = c.repeated; v < c.repeated + c.repeated_count; v++) {
        double score = ew_overlap_score(metric, c.of[*v] - c.zero, degree, ew_degree(&g, *v));
        if (score >= threshold) {
            EW_TRY(ew_offer(f, &w->best, (ew_link){score, u, *v}));
            threshold = EW_MAX(threshold, ew_threshold_score(&w->best));
        }
    }
    return EW_OK;
}

static ew_status offer_singles(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u, ew_node a) {
    const ew_graph *g = f->graph;
    for (const ew_node *v = f->rows_by_degree + g->offsets[a], *end = v + ew_degree(g, a); v < end; v++) {
        ew_link link = {ew_overlap_score(f->query.metric, 1, ew_degree(g, u), ew_degree(g, *v)), u, *v};
        if (!ew_is_good_enough(f, &w->best, link))
            break;
        if (w->counts.of[*v] == w->counts.zero + 1)
            EW_TRY(ew_offer(f, &w->best, link));
    }
    return EW_OK;
}

ew_status ew_offer_by_counting(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u) {
    assert(f->rows_by_degree);
    const ew_graph *g = f->graph;
    const ew_node *first = ew_neighbors(g, u), *end = first + ew_degree(g, u);
    EW_TRY(start_counting(f->task, g->n, ew_degree(g, u), &w->counts));
    for (const ew_node *a = first; a < end; a++)
        __builtin_prefetch(ew_neighbors(g, *a));
    for (const ew_node *a = first; a < end; a++) {
        count_row(g, *a, &w->counts);
        EW_TRY(ew_check_after(f->task, &w->accumulator->unchecked, ew_degree(g, *a)));
    }
    EW_TRY(f->query.metric == EW_JACCARD  ? offer_repeated(EW_JACCARD, f, w, u)
           : f->query.metric == EW_COSINE ? offer_repeated(EW_COSINE, f, w, u)
                                          : offer_repeated(f->query.metric, f, w, u));
    ew_link best_single = {ew_overlap_score(f->query.metric, 1, ew_degree(g, u), 1), u, 0};
    for (const ew_node *a = first; a < end && ew_is_good_enough(f, &w->best, best_single); a++)
        EW_TRY(offer_singles(f, w, u, *a));
    return EW_OK;
}
