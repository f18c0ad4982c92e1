/* Clustering coefficients that heed weights or direction. Both give each undirected edge a value, and sum over a node's
 * triangles the product of their three values (triangles.h), at the same cost as counting them.
 *
 * Each fills score[n] and, with the plain count that ignores weights and direction, triangles[n]. Of the figures of the
 * whole graph, only the average is of these scores. */
#pragma once

#include "core/structure/triangles.h"

/* A triangle counts for the geometric mean of its weights, in units of the largest weight of the undirected graph `g`.
 * A loop may be that largest, and has no other effect.
 * Source: Onnela, Saramäki, Kertész and Kaski 2005, "Intensity and Coherence of Motifs in Weighted Complex Networks".
 */
ew_status ew_weighted_clustering(ew_task *t, const ew_graph *g, uint64_t *triangles, double *score,
                                 ew_clustering *whole);

/* The directed triangles at a node, whichever way their edges run, over those that its edges could form. `undirected`
 * has the edges of `g` and `reversed` together, and none has loops.
 * Source: Fagiolo 2007, "Clustering in Complex Directed Networks". */
ew_status ew_directed_clustering(ew_task *t, const ew_graph *g, const ew_graph *reversed, const ew_graph *undirected,
                                 uint64_t *triangles, double *score, ew_clustering *whole);
