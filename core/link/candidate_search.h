/* The inner part of ew_link_candidates(). Each metric has its way to list the candidates of a source, all or enough of
 * them, and offers them to a top-k. Higher scores are better there, so distances go in negated. */
#pragma once

#include "core/base/top_k.h"
#include "core/link/accumulator.h"
#include "core/link/candidates.h"
#include "core/link/katz.h"
#include "core/link/twins.h"
#include "core/link/unit_weights.h"
#include "core/paths/shortest_paths.h"

typedef struct {
    double score;
    ew_node source, target;
} ew_link;

/* A link as an item of a top-k. The highest score comes first; of equal ones the lower source, then the lower target.
 */
static inline ew_keyed ew_item_of_link(ew_link link) {
    return (ew_keyed){~ew_key_of_f64(link.score), .index = (uint64_t)link.source << 32 | link.target};
}

static inline ew_link ew_link_of_item(ew_keyed item) {
    return (ew_link){ew_f64_of_key(~item.key), (ew_node)(item.index >> 32), (ew_node)item.index};
}

static inline bool ew_accepts_link(const ew_top_k *best, ew_link link) {
    return ew_top_k_accepts(best, ew_item_of_link(link));
}

/* The score of the worst link kept, or 0 while there is room. */
static inline double ew_threshold_score(const ew_top_k *best) {
    const ew_keyed *last = ew_top_k_threshold(best);
    return last ? ew_link_of_item(*last).score : 0;
}

/* How many neighbours each node shares with one source. Each source counts from a higher `zero`, and what lies below
 * that is none, so nothing is cleared between sources. */
typedef struct {
    uint32_t *of; /* [n] */
    uint32_t zero, highest;
    ew_node *repeated; /* the nodes that share two or more */
    ew_node repeated_count;
} ew_neighbor_counts;

/* What one thread works with. */
typedef struct {
    alignas(64) ew_accumulator *accumulator; /* if the metric has one */
    ew_neighbor_counts counts;
    ew_path_search search;
    ew_top_k best, trial; /* `trial` ranks scores that are still growing, for a lower bound on the threshold */
    ew_buffer hubs;       /* of ew_keyed: the hubs beside the source, for metrics of common neighbours */
    ew_buffer found;      /* of ew_keyed: the best links of the pieces that this slot has done */
} ew_candidate_slot;

typedef struct {
    ew_task *task;
    ew_candidate_query query;      /* with its sources listed, each once */
    uint8_t *is_source;            /* [n] */
    uint32_t steps;                /* of the walks that are counted */
    const ew_graph *plain, *graph; /* the undirected view, and the metric's */
    const ew_link_types *types;
    const ew_node *by_degree; /* for metrics of degrees: the nodes that may be offered, highest first */
    size_t by_degree_count;
    const ew_node *rows_by_degree; /* for formulas of common neighbours: the graph's rows, each lowest first */
    const ew_unit_weights *unit;   /* for the weighted cosine; `graph` then has their values */
    ew_katz *series;               /* for Katz: one for each slot */
    ew_twins twins;
    ew_candidates inherited; /* the best top + 1 of the last node of each family of twins... */
    size_t *inherited_from;  /* [families + 1]: ...which begin here */
    ew_candidate_slot *slots;
} ew_candidate_search;

/* As in candidates.h; and for the best overall, a pair of two sources belongs to the lower, if that may be offered. */
bool ew_is_candidate(const ew_candidate_search *f, ew_node u, ew_node v);

static inline bool ew_is_good_enough(const ew_candidate_search *f, const ew_top_k *best, ew_link link) {
    return ew_accepts_link(best, link) && link.score >= f->query.min_score;
}

/* The slow part of ew_offer(). */
ew_status ew_keep_if_candidate(const ew_candidate_search *f, ew_top_k *best, ew_link link);

/* Keeps the link if it is good enough and is a candidate. Most links fail the first test, so only that is inline. */
static inline ew_status ew_offer(const ew_candidate_search *f, ew_top_k *best, ew_link link) {
    return ew_accepts_link(best, link) ? ew_keep_if_candidate(f, best, link) : EW_OK;
}

/* Does the work that the sources of a piece share: the Katz series is summed for all of them at once. */
ew_status ew_prepare_candidates(const ew_candidate_search *f, ew_piece piece);

/* Then offers the candidates of source i, which is in this piece, to its slot's `best`. */
ew_status ew_offer_candidates(const ew_candidate_search *f, ew_piece piece, size_t i);

/* The part of that for the metrics of common neighbours: by counting where that pays, and else by pruning. */
bool ew_counting_pays(const ew_candidate_search *f, ew_node u);
ew_status ew_offer_by_counting(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u);
ew_status ew_offer_overlaps(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u);
