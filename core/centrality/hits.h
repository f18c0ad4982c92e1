/* HITS: a good hub links to good authorities, and good hubs link to a good authority. The scores are the leading left
 * and right singular vectors of the adjacency matrix A.
 *
 * Together they are the Perron vector (core/spectral/perron.h) of the undirected graph in which each node stands twice,
 * once as a hub and once as an authority, and each edge joins a hub to an authority. On an undirected graph both are
 * that graph's own Perron vector.
 *
 * Cost: O(n + m) for each product; a directed graph is copied, with each edge both ways.
 * Source: Kleinberg 1999, "Authoritative Sources in a Hyperlinked Environment". */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    double *hub, *authority; /* [n], the caller's. Each adds up to 1, or is all zeros if there is no edge. */
    double singular_value;
    bool tied; /* several parts of the graph have that value, so other scores would do as well */
} ew_hits_scores;

/* Errors: EW_UNDEFINED if the eigensolver does not converge. */
ew_status ew_hits(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_hits_scores *scores);
