#include "core/link/candidate_search.h"

#include <assert.h>

#include "core/link/overlap.h"
#include "core/link/paths3.h"
#include "core/link/walk_count.h"

bool ew_is_candidate(const ew_candidate_search *f, ew_node u, ew_node v) {
    bool belongs_to_v =
        f->query.overall && !f->graph->directed && v < u && f->is_source[v] && ew_may_offer(&f->query, u);
    return u != v && ew_may_offer(&f->query, v) && !belongs_to_v &&
           (f->query.similar || (ew_link_possible(f->types, u, v) && !ew_has_edge(f->plain, u, v)));
}

/* Scores fall with the degree, so the first node that is turned away ends the search. */
static ew_status offer_by_degree(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u) {
    size_t unchecked = 0;
    for (const ew_node *v = f->by_degree; v < f->by_degree + f->by_degree_count; v++) {
        ew_link link = {ew_overlap_score(f->query.metric, 0, ew_degree(f->graph, u), ew_degree(f->graph, *v)), u, *v};
        if (link.score == 0 || !ew_accepts_link(&w->best, link))
            break;
        EW_TRY(ew_offer(f, &w->best, link));
        EW_TRY(ew_check_after(f->task, &unchecked, 0));
    }
    return EW_OK;
}

ew_status ew_keep_if_candidate(const ew_candidate_search *f, ew_top_k *best, ew_link link) {
    return ew_is_candidate(f, link.source, link.target) ? ew_top_k_insert(f->task, best, ew_item_of_link(link)) : EW_OK;
}

static ew_status offer_paths3(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u) {
    EW_TRY(ew_paths3_start(f->task, w->accumulator, u, EW_SKIP_NO_ROW));
    EW_TRY(ew_paths3_finish(f->task, w->accumulator, u));
    const ew_sparse_vector sums = w->accumulator->current;
    for (const ew_node *v = sums.nodes; v < sums.nodes + sums.count; v++)
        EW_TRY(ew_offer(f, &w->best, (ew_link){sums.at[*v].sum, u, *v}));
    return EW_OK;
}

static ew_status offer_walks(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u) {
    EW_TRY(ew_count_walks_from(f->task, w->accumulator, u, f->steps, EW_SKIP_NO_ROW));
    const ew_sparse_vector counts = w->accumulator->current;
    for (const ew_node *v = counts.nodes; v < counts.nodes + counts.count; v++) {
        if (counts.at[*v].count == EW_COUNT_OVERFLOW && ew_is_candidate(f, u, *v))
            return ew_fail_walk_overflow(f->task);
        EW_TRY(ew_offer(f, &w->best, (ew_link){(double)counts.at[*v].count, u, *v}));
    }
    return EW_OK;
}

/* Searches ever further, until it has found `top` candidates or all there are. */
static ew_status offer_nearest(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u) {
    ew_path_search *s = &w->search;
    size_t found = 0;
    ew_node offered = 0;
    for (size_t most = EW_MIN(f->query.top, f->graph->n) + ew_degree(f->plain, u) + 1;; most *= 2) {
        EW_TRY(ew_nearest_nodes(f->task, s, u, most));
        for (; offered < s->reached && found < f->query.top; offered++) {
            ew_node v = s->order[offered];
            found += ew_is_candidate(f, u, v);
            EW_TRY(ew_offer(f, &w->best, (ew_link){-s->distance[v], u, v}));
        }
        if (found == f->query.top || s->reached < most)
            return EW_OK;
    }
}

static ew_status offer_katz(const ew_candidate_search *f, ew_top_k *best, const ew_katz *k, unsigned lane) {
    for (const ew_node *v = k->reached; v < k->reached + k->count; v++)
        if (ew_katz_to(k, lane, *v) > 0)
            EW_TRY(ew_offer(f, best, (ew_link){ew_katz_to(k, lane, *v), k->reached[lane], *v}));
    return ew_check(f->task);
}

/* An ew_katz_smallest_used: the lowest threshold that the sums so far give any source of the piece. */
static ew_status smallest_katz_kept(const void *shared, ew_piece piece, double *smallest) {
    const ew_candidate_search *f = shared;
    ew_top_k *trial = &f->slots[piece.slot].trial;
    const ew_katz *series = &f->series[piece.slot];
    *smallest = INFINITY;
    for (unsigned lane = 0; *smallest > 0 && lane < series->sources; lane++) {
        ew_top_k_clear(trial);
        EW_TRY(offer_katz(f, trial, series, lane));
        *smallest = fmin(*smallest, ew_threshold_score(trial));
    }
    return EW_OK;
}

static uint32_t family_of(const ew_candidate_search *f, ew_node u) {
    return f->twins.of ? f->twins.of[u] : EW_NONE;
}

/* Twins have the same candidates, except that each stands in the other's list. Ties go to lower nodes, so the last twin
 * can be among the best of u only if u is among its own. */
static ew_status offer_inherited(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u, uint32_t family) {
    for (size_t i = f->inherited_from[family]; i < f->inherited_from[family + 1]; i++) {
        ew_node v = f->inherited.targets[i];
        EW_TRY(ew_offer(f, &w->best, (ew_link){f->inherited.scores[i], u, v == u ? f->twins.last[family] : v}));
    }
    return EW_OK;
}

ew_status ew_prepare_candidates(const ew_candidate_search *f, ew_piece piece) {
    ew_node sources[EW_SOURCE_LANES];
    unsigned count = 0;
    for (size_t i = piece.begin; f->series && i < piece.end; i++)
        if (family_of(f, f->query.nodes[i]) == EW_NONE)
            sources[count++] = f->query.nodes[i];
    return count ? ew_katz_from(f->task, &f->series[piece.slot], sources, count, smallest_katz_kept, f, piece) : EW_OK;
}

/* The vector lane in which ew_prepare_candidates() summed this source's series. */
static unsigned lane_of(const ew_katz *k, ew_node source) {
    unsigned lane = 0;
    while (k->reached[lane] != source)
        lane++;
    return lane;
}

ew_status ew_offer_candidates(const ew_candidate_search *f, ew_piece piece, size_t i) {
    assert(piece.begin <= i && i < piece.end);
    ew_candidate_slot *w = &f->slots[piece.slot];
    ew_node u = f->query.nodes[i];
    if (family_of(f, u) != EW_NONE)
        return offer_inherited(f, w, u, family_of(f, u));
    switch (f->query.metric) {
    case EW_DISTANCE: return offer_nearest(f, w, u);
    case EW_PATHS3: return offer_paths3(f, w, u);
    case EW_WALK_COUNT: return offer_walks(f, w, u);
    case EW_KATZ: return offer_katz(f, &w->best, &f->series[piece.slot], lane_of(&f->series[piece.slot], u));
    default: break;
    }
    ew_link_metric_family family = ew_link_metrics[f->query.metric].family;
    assert(family != EW_OF_PATHS);
    if (family == EW_OF_DEGREES)
        return offer_by_degree(f, w, u);
    return ew_counting_pays(f, u) ? ew_offer_by_counting(f, w, u) : ew_offer_overlaps(f, w, u);
}
