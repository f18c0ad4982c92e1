/* The graph of those entries of another that pass a test. A first pass counts each row, and a second copies it. So that
 * the test is compiled into both, the caller wraps it:
 *
 *     static bool is_heavy(const ew_sieve *s, ew_node u, uint64_t entry) { return s->graph.values[entry] > 1; }
 *     static void sift_heavy(void *sieve, ew_piece rows) { ew_sift_rows(sieve, rows, is_heavy); }
 *     ...
 *     EW_TRY(ew_sift(t, (ew_sieve){*g}, sift_heavy, &heavy));
 *
 * Cost: O(n + m). */
#pragma once

#include "core/graph/graph.h"

/* So many targets of 0 follow the last row, for loops that prefetch. */
enum { EW_SIEVE_PADDING = 16 };

typedef struct {
    ew_graph graph;        /* the result has its direction, and its values if it has any */
    const void *context;   /* for the test */
    const ew_node *number; /* optional: a permutation that renumbers the nodes. The rows are then not sorted. */
    bool may_share;        /* whether the result may be `graph` itself, if every entry passes */

    uint64_t *offsets; /* these are ew_sift()'s own; `targets` is NULL in the first pass */
    ew_node *targets;
    double *values;
} ew_sieve;

ew_status ew_sift(ew_task *t, ew_sieve s, void (*sift_rows)(void *sieve, ew_piece rows), ew_graph *kept);

/* Every entry is written, and the next overwrites one that fails, which spares a branch. */
static inline __attribute__((always_inline)) void ew_sift_rows(const ew_sieve *sieve, ew_piece rows,
                                                               bool (*passes)(const ew_sieve *, ew_node, uint64_t)) {
    const ew_sieve s = *sieve;
    for (ew_node u = (ew_node)rows.begin; u < rows.end; u++) {
        uint64_t entry = s.graph.offsets[u], *row = s.offsets + (s.number ? s.number[u] : u);
        if (!s.targets) {
            uint64_t count = 0;
            for (; entry < s.graph.offsets[u + 1]; entry++)
                count += passes(&s, u, entry);
            row[1] = count;
            continue;
        }
        for (uint64_t at = row[0], end = row[1]; at < end; entry++) {
            bool passed = passes(&s, u, entry);
            s.targets[at] = s.number ? s.number[s.graph.targets[entry]] : s.graph.targets[entry];
            if (s.values)
                s.values[at] = s.graph.values[entry];
            at += passed;
        }
    }
}
