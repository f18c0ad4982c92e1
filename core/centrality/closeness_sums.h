/* What exact and sampled closeness share: the way from searches to sums, and from sums to scores. */
#pragma once

#include "core/centrality/closeness.h"
#include "core/paths/multi_source_bfs.h"

/* The `one` of a multi-source BFS on n nodes: 0 for distances, and for inverses so much that n of them just fit. */
static inline uint64_t ew_closeness_unit(bool inverses, ew_node n) {
    return inverses ? 1ULL << __builtin_clzll(n | 1) : 0;
}

/* What the searches of all slots have found for u. If u is a target, it has reached itself. */
static inline void ew_total_of_searches(const ew_msbfs *bfs, unsigned slots, ew_node u, double *sum, double *reached) {
    uint64_t total = 0, count = 0;
    for (unsigned slot = 0; slot < slots; slot++) {
        total += bfs[slot].nodes[u].sum;
        count += bfs[slot].nodes[u].reached;
    }
    *sum = (double)total / (double)EW_MAX(bfs->one, 1);
    *reached = (double)count;
}

/* `sum` is that of the inverse distances if the kind is EW_HARMONIC, and else of the distances. */
static inline double ew_closeness_score(ew_closeness_kind kind, double sum, double reached, ew_node n) {
    if (kind == EW_HARMONIC || reached == 0)
        return sum;
    return kind == EW_CLOSENESS ? 1 / sum : reached / sum * (reached / (n - 1));
}
