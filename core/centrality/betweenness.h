/* Betweenness: for each node v, the sum over pairs (s, t) of the share of their shortest paths that pass through v.
 * Pairs are unordered if the graph is undirected. Its values, if any, are lengths, and sums of them that agree to
 * 1e-12 are ties. Counts of paths may be of any size. Paths are simple, which matters where lengths are 0.
 *
 * Brandes's algorithm (brandes.h) searches from every source, or from a sample, and adds up each node's dependencies.
 * Before that, an undirected graph loses its hanging trees and twins (degree_one.h), and the nodes are reordered so
 * that sources which lie close together are searched from together.
 *
 * The work comes in two steps, so that several machines can share the first. Its sums are integers, so the scores are
 * the same bytes for any number of shards, added in any order.
 *
 * Cost: O(nm), or at worst O(nm log n) with lengths; each thread needs about 200 bytes a node (500 with lengths),
 * and 10 to 30 an entry.
 * Sources: Brandes 2001, "A Faster Algorithm for Betweenness Centrality"; Brandes and Pich 2007, "Centrality
 * Estimation in Large Networks". */
#pragma once

#include "core/graph/graph.h"

enum {
    EW_BETWEENNESS_WORDS = 2,            /* of sums, for each node */
    EW_BETWEENNESS_MAX_SHARDS = 1 << 15, /* before a word can overflow */
};

typedef struct {
    const ew_graph *graph, *reversed; /* the same, if undirected */
    ew_node samples;                  /* how many sources to draw, from 1 to n; n gives the exact answer */
    uint64_t seed;
    bool normalized; /* divide by the number of pairs that could count */
    bool endpoints;  /* a path counts for its two ends as well */
} ew_betweenness;

/* Into how many shards a search from so many sources is worth dividing; at least 1. */
unsigned ew_betweenness_shard_count(ew_node sources);

/* Adds what shard number `shard`, from 0 to shards - 1, contributes to sums[EW_BETWEENNESS_WORDS * n]. Arrays that
 * were filled apart are combined by adding them word for word. */
ew_status ew_betweenness_add_shard(ew_task *t, const ew_betweenness *b, unsigned shard, unsigned shards,
                                   uint64_t *sums);

/* Turns the sums of all shards into score[n]. It does not need b->reversed. */
void ew_betweenness_scores(const ew_betweenness *b, const uint64_t *sums, double *score);

/* The same measure for edges, in a graph without loops: fills score[entries], where both entries of an undirected edge
 * get the whole of its score. Each thread needs about 30 more bytes an entry.
 * Source: Brandes 2008, "On Variants of Shortest-Path Betweenness Centrality and their Generic Computation". */
ew_status ew_edge_betweenness(ew_task *t, const ew_betweenness *b, double *score);
