/* Brandes's algorithm, the inner part of betweenness. From a source, the shortest paths form a DAG. A forward pass
 * counts sigma[v], the shortest paths to each node v. A backward pass accumulates v's dependency
 *
 *     delta[v] = sigma[v] * the sum over its successors w of (1 + delta[w]) / sigma[w],
 *
 * which is what the source adds to the betweenness of v. The code calls a term of that sum the `share` of w. In a
 * reduced graph the 1 becomes w's mass. The edge from v to w carries sigma[v] times that share.
 *
 *   brandes.simd.c    takes 16 sources at once, and is the usual way;
 *   brandes_sparse.simd.c  does so on graphs with short rows;
 *   brandes.c         takes one source, when sources lie far apart, sigma is too large or a length is nearly 0;
 *   brandes_zeros.c   takes one source, on graphs with edges of length 0. */
#pragma once

#include "core/paths/multi_source_paths.h"

enum { EW_FRACTION_BITS = 48 };

/* A number in units of 2^-EW_FRACTION_BITS. Sums of these do not depend on their order, and so not on the threads. */
typedef unsigned __int128 ew_fixed_point;

static inline ew_fixed_point ew_to_fixed_point(double x) {
    int64_t whole = (int64_t)x;
    int64_t fraction = (int64_t)((x - (double)whole) * (double)(1LL << EW_FRACTION_BITS) + 0.5);
    return ((ew_fixed_point)whole << EW_FRACTION_BITS) + (uint64_t)fraction;
}

/* Sums of lengths are equal if neither is more than this times the other. */
#define EW_LENGTH_TIE (1 + 1e-12)

/* How many nodes of the original graph a node of the reduced one represents: `mass` as the end of a path, which counts
 * its hanging trees, and `copies` as an inner node, which counts its twins. Each twin gets the whole of its score. */
typedef struct {
    double mass, copies;
} ew_multiplicity;

/* An edge to this node, which lies on shortest paths from the sources in these lanes. */
typedef struct __attribute__((packed)) {
    ew_node node;
    ew_lane_mask lanes;
} ew_dag_edge;

/* Every simple path that has only edges of length 0, each node's empty path among them. Those from u are
 * steps[first[u]] up to steps[first[u + 1]]. Each is the path to its `parent`, which comes before it, and one more
 * node. */
typedef struct {
    uint64_t *first; /* NULL if no edge has length 0 */
    struct ew_zero_step {
        ew_node node;
        uint32_t parent; /* counting from first[u]; EW_NONE for the empty path */
    } * steps;
    size_t max_paths; /* from one node */
} ew_zero_paths;

/* Errors: EW_UNDEFINED if they are far more than the edges. Counting them is #P-hard in general. */
ew_status ew_list_zero_paths(ew_task *t, const ew_graph *g, ew_zero_paths *zeros);

/* What a shortest path counts for. The last two need a graph whose twins have not been merged. */
typedef enum { EW_FOR_INNER_NODES, EW_FOR_ALL_NODES, EW_FOR_ENTRIES } ew_path_credit;

/* What one thread works with. Between batches all that is indexed by node is zero, except `total`. */
typedef struct {
    alignas(64) const ew_graph *graph;
    const ew_multiplicity *multiplicity;
    const double *source_mass; /* [n]: for how many sources a node stands */
    ew_path_credit credit;
    ew_fixed_point *total; /* [n], or [entries] if those get the credit: the dependencies of all sources so far */

    /* For all sources at once. */
    double *sigma, *delta;         /* [n][EW_SOURCE_LANES]; like `total`, summed over the lanes */
    ew_lane_mask *seen, *arriving; /* [n]: lanes that have reached a node; that do so at the next level */
    ew_node *reached;              /* [n + 1] */
    double *share;                 /* like sigma; NULL unless the rows are short */
    const uint32_t *depth;         /* [n], beside `share`: see ew_brandes_depths() */
    ew_buffer visits, steps;
    ew_buffer places; /* if entries get the credit: where in its row each step is, as a uint32_t */

    /* Beside those, if there are lengths. */
    ew_multi_source_paths distances;
    ew_dag_edge *tight; /* all edges on shortest paths; a node's are from first_tight[u] up to end_tight[u] */
    uint64_t *first_tight, *end_tight;
    uint32_t *tight_places; /* like `places` */
    double *in_degree;      /* [n][EW_SOURCE_LANES]: the tight edges into a node that have not been taken yet */

    /* For one source at a time; made when first needed. */
    ew_path_search search;
    struct ew_path_count *counts;
    ew_node *order, ordered; /* [n + 1]: the nodes that the source reaches, nearest first */

    /* The same, if some lengths are 0. */
    struct ew_zero_count *zero_counts; /* [n] */
    long double *onward;               /* [zeros->max_paths] */
} ew_brandes;

ew_status ew_brandes_open(ew_task *t, const ew_graph *g, const ew_multiplicity *multiplicity, const double *source_mass,
                          ew_path_credit credit, ew_brandes *b);

/* If the rows are short, *depth gets for each node the edges on a shortest path to the centre of its component; else
 * NULL. The deeper sources of a batch get a head start, so that all searches reach the centre at one level. Most
 * other nodes are then reached at fewer different levels too. All depths of a directed graph are 0. */
ew_status ew_brandes_depths(ew_task *t, const ew_graph *g, uint32_t **depth);

/* Gives an open search what it needs for several sources at once. */
ew_status ew_brandes_open_lanes(ew_task *t, const uint32_t *depth, ew_brandes *b);

/* Credits node v with so many paths that lead on from it, and with so many that end there. */
static inline void ew_credit_node(const ew_brandes *b, ew_node source, ew_node v, double onward, double ending) {
    if (b->credit == EW_FOR_ALL_NODES)
        onward += v == source ? 0 : ending;
    else if (b->credit == EW_FOR_ENTRIES || v == source)
        return;
    b->total[v] += ew_to_fixed_point(b->source_mass[source] * onward);
}

/* Credits the edge from u to v with so many paths. */
static inline void ew_credit_edge(const ew_brandes *b, ew_node source, ew_node u, ew_node v, double paths) {
    if (b->credit == EW_FOR_ENTRIES)
        b->total[ew_entry_from(b->graph, u, v)] += ew_to_fixed_point(b->source_mass[source] * paths);
}

/* Adds the dependencies of up to EW_SOURCE_LANES distinct sources to b->total. It takes them singly unless
 * the lanes are open, and is fastest if they lie close together. */
ew_status ew_brandes_add(ew_task *t, ew_brandes *b, const ew_node *sources, unsigned count);

/* The same for one source, on a graph that has edges of length 0. */
ew_status ew_brandes_add_over_zeros(ew_task *t, ew_brandes *b, const ew_zero_paths *zeros, ew_node source);

/* The same with a source in each vector lane. If doubles are too narrow for these counts or lengths, it adds nothing
 * and clears *added. */
EW_SIMD_DECLARE(ew_status, ew_brandes_in_lanes,
                (ew_task * t, ew_brandes *b, const ew_node *sources, unsigned count, bool *added));

/* Its two passes on a graph with short rows, once the sources have their visits and their sigma. With lengths, the
 * tight edges have been listed. */
EW_SIMD_DECLARE(ew_status, ew_brandes_sparse,
                (ew_task * t, ew_brandes *b, unsigned sources, double *source_mass, bool *added));
