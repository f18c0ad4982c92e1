/* The truss decomposition. The k-truss is the largest subgraph in which every edge lies in k - 2 triangles or more,
 * and an edge's truss is the largest k whose k-truss has it. The triangles at each edge, its support, are counted
 * first. Then edges are peeled level by level, as nodes are for cores: all that have no more support than the level go
 * in one parallel round, which lowers the support of the edges that they shared a triangle with.
 *
 * Cost: O(m sqrt m log m) at worst, and near O(m) on sparse graphs; 40 bytes an edge. No triangle is stored.
 * Sources: Cohen 2008, "Trusses: Cohesive Subgraphs for Social Network Analysis"; Kabir and Madduri 2017,
 * "Shared-Memory Graph Truss Decomposition". */
#pragma once

#include "core/graph/graph.h"

/* Fills truss[entry] for an undirected graph without loops; *largest is 0 if it has no edges. */
ew_status ew_truss_numbers(ew_task *t, const ew_graph *g, uint32_t *truss, uint32_t *largest);
