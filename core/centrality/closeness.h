/* Closeness and harmonic centrality: scores from the distances d that lead from a node to the r others that it reaches.
 * They come from multi-source BFS, or from multi-source shortest paths if the graph has values, which are lengths.
 * A node that reaches nothing scores 0, and one whose score divides by a distance of 0 scores INFINITY.
 *
 * Cost: O(nm), with 512 searches sharing each step and about 160 bytes a node for each thread; O(nm log n) at worst
 * with lengths. Closeness on an undirected forest costs O(n).
 * Sources: Wasserman and Faust 1994, "Social Network Analysis: Methods and Applications"; Boldi and Vigna 2014, "Axioms
 * for Centrality". */
#pragma once

#include "core/graph/graph.h"

typedef enum {
    EW_CLOSENESS,            /* 1 / sum of d */
    EW_CLOSENESS_NORMALIZED, /* (r / sum of d) * (r / (n - 1)) */
    EW_HARMONIC,             /* sum of 1 / d */
} ew_closeness_kind;

/* `reversed` is g itself if that is undirected. The caller owns score[g->n]. */
ew_status ew_closeness(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_closeness_kind kind, double *score);

/* The same, estimated from the distances to a sample of targets: `samples` of them, from 2 to n - 1, in each weak
 * component. A component with no more nodes than that, or with very few, is exact. The sums and r are unbiased. Cost:
 * O(samples · m) at most, or O(samples · m log n) with lengths. Source: Eppstein and Wang 2004, "Fast Approximation of
 * Centrality". */
ew_status ew_sampled_closeness(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_closeness_kind kind,
                               ew_node samples, uint64_t seed, double *score);

ew_node ew_count_infinite_scores(const double *score, ew_node n);
