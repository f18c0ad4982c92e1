#include "core/centrality/degree_one.h"

#include <assert.h>

#include "core/base/random.h"

/* Takes away leaves until none is left. Afterwards degree[] is that of the core. */
static void peel(const ew_graph *g, uint32_t *degree, ew_reduced_graph *f) {
    for (ew_node start = 0; start < g->n; start++)
        for (ew_node leaf = start, parent; degree[leaf] == 1; leaf = parent) {
            uint64_t e = g->offsets[leaf];
            while (degree[g->targets[e]] == 0)
                e++;
            parent = g->targets[e];
            degree[leaf] = 0;
            degree[parent]--;
            f->pairs[parent] += (uint64_t)(f->mass[parent] - 1) * f->mass[leaf]; /* from branch to branch */
            f->mass[parent] += f->mass[leaf];
            f->leaves[f->leaf_count++] = (struct ew_leaf){leaf, parent, ew_value(g, e)};
        }
}

typedef struct {
    const ew_graph *graph;
    const uint32_t *degree;
    uint64_t *offsets;
    ew_node *targets;
    double *values;
} core_builder;

static void copy_core_rows(void *context, ew_piece piece) {
    const core_builder *c = context;
    const ew_graph *g = c->graph;
    for (size_t u = piece.begin; u < piece.end; u++)
        for (uint64_t from = g->offsets[u], to = c->offsets[u]; to < c->offsets[u + 1]; from++) {
            c->targets[to] = g->targets[from];
            if (c->values)
                c->values[to] = g->values[from];
            to += c->degree[g->targets[from]] > 0;
        }
}

/* The subgraph of the nodes whose degree[] is above 0. That must be their degree in the subgraph. */
static ew_status keep_core(ew_task *t, const ew_graph *g, const uint32_t *degree, ew_graph *core) {
    core_builder c = {g, degree};
    EW_NEW(t, c.offsets, (size_t)g->n + 1);
    for (ew_node u = 0; u < g->n; u++)
        c.offsets[u + 1] = c.offsets[u] + degree[u];
    EW_NEW(t, c.targets, c.offsets[g->n]);
    if (g->values)
        EW_NEW(t, c.values, c.offsets[g->n]);
    *core = (ew_graph){g->n, false, c.offsets, c.targets, c.values};
    return ew_for(t, ew_pieces_by_entries(g), copy_core_rows, &c);
}

ew_status ew_reduce_degree_one(ew_task *t, const ew_graph *g, ew_reduced_graph *f) {
    assert(!g->directed);
    uint32_t *degree;
    *f = (ew_reduced_graph){0};
    EW_NEW(t, f->mass, g->n);
    EW_NEW(t, f->pairs, g->n);
    EW_NEW(t, f->leaves, g->n);
    EW_NEW(t, f->twin, g->n);
    EW_NEW(t, f->copies, g->n);
    EW_NEW(t, degree, g->n);
    for (ew_node u = 0; u < g->n; u++) {
        f->mass[u] = f->copies[u] = 1;
        f->twin[u] = u;
        degree[u] = ew_degree(g, u);
    }
    peel(g, degree, f);
    EW_TRY(ew_weak_components(t, g, &f->components));
    for (ew_node u = 0; u < g->n; u++) /* from the branches to the rest */
        f->pairs[u] += (uint64_t)(f->mass[u] - 1) * (ew_size_of_component_at(f, u) - f->mass[u]);
    EW_TRY(keep_core(t, g, degree, &f->core));
    ew_free(t, degree);
    return EW_OK;
}

/* The way from the core into a tree crosses a leaf's edge once for each node of its mass. A step along that edge comes
 * nearer to those nodes, and leaves all the others behind. */
ew_status ew_restore_tree_distances(ew_task *t, const ew_reduced_graph *f, double *sums) {
    double *in_trees;
    EW_NEW(t, in_trees, f->components.count);
    for (const struct ew_leaf *leaf = f->leaves; leaf < f->leaves + f->leaf_count; leaf++)
        in_trees[f->components.of[leaf->node]] += leaf->length * f->mass[leaf->node];
    for (ew_node u = 0; u < f->core.n; u++)
        sums[u] += in_trees[f->components.of[u]];
    for (ew_node i = f->leaf_count; i-- > 0;) {
        struct ew_leaf leaf = f->leaves[i];
        sums[leaf.node] =
            sums[leaf.parent] + leaf.length * (ew_size_of_component_at(f, leaf.node) - 2.0 * f->mass[leaf.node]);
    }
    ew_free(t, in_trees);
    return EW_OK;
}

/* Whether u and v, which are neighbours of equal degree, have the same other neighbours. */
static bool are_twins(const ew_graph *g, ew_node u, ew_node v) {
    const ew_node *a = ew_neighbors(g, u), *b = ew_neighbors(g, v);
    for (uint32_t others = ew_degree(g, u) - 1; others > 0; others--) {
        a += *a == v;
        b += *b == u;
        if (*a++ != *b++)
            return false;
    }
    return true;
}

/* A node's first twin comes first in its row. Hashes of the neighbourhoods spare nearly all comparisons that fail. */
ew_status ew_merge_twins(ew_task *t, ew_reduced_graph *f) {
    assert(!f->core.values);
    const ew_graph g = f->core;
    uint64_t *hash;
    uint32_t *degree;
    EW_NEW(t, hash, g.n);
    EW_NEW(t, degree, g.n);
    for (ew_node u = 0; u < g.n; u++)
        degree[u] = ew_degree(&g, u);
    for (ew_node u = 0; u < g.n; u++) {
        const ew_node *row = ew_neighbors(&g, u), *end = row + ew_degree(&g, u);
        hash[u] = ew_mix(u + 1);
        for (const ew_node *v = row; v < end; v++)
            hash[u] += ew_mix(*v + 1);
        for (const ew_node *v = row; v < end && *v < u && f->twin[u] == u; v++)
            if (hash[*v] == hash[u] && ew_degree(&g, *v) == ew_degree(&g, u) && are_twins(&g, u, *v))
                f->twin[u] = *v;
        if (f->twin[u] == u)
            continue;
        f->mass[f->twin[u]] += f->mass[u];
        f->copies[f->twin[u]]++;
        degree[u] = 0;
        for (const ew_node *v = row; v < end; v++)
            degree[*v] -= f->twin[*v] == *v;
    }
    EW_TRY(keep_core(t, &g, degree, &f->core));
    ew_graph_free(t, &g);
    ew_free(t, hash);
    ew_free(t, degree);
    return EW_OK;
}
