/* The size of a graph without loops, its degree distribution, and how its degrees mix. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    uint64_t edges;
    double density; /* the share of the possible edges that exist */
    double average_degree;
} ew_graph_size;

ew_graph_size ew_graph_size_of(const ew_graph *g);

typedef struct {
    size_t count;            /* of the degrees that some node has */
    int64_t *degree, *nodes; /* [count]: those degrees in rising order, and how many nodes have each */
    int64_t isolated, max_degree;
} ew_degree_histogram;

/* On a directed graph a degree is in plus out. `reversed` is g itself if that is undirected. Cost: O(n). */
ew_status ew_degree_distribution(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_degree_histogram *h);

/* Degree assortativity: Pearson's correlation, over the entries, of the source's out-degree with the target's
 * in-degree. NaN if either never varies. Source: Newman 2003, "Mixing Patterns in Networks". Cost: O(m). */
ew_status ew_assortativity(ew_task *t, const ew_graph *g, const ew_graph *reversed, double *assortativity);

/* The share of a directed graph's edges that also run the other way; NaN if it has none. Such a pair is one edge of
 * `undirected`, so the two sizes tell. */
static inline double ew_reciprocity(const ew_graph *g, const ew_graph *undirected) {
    return (double)(2 * ew_entries(g) - ew_entries(undirected)) / (double)ew_entries(g);
}
