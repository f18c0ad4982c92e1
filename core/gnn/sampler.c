#include "core/gnn/sampler.h"

#include <assert.h>

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/gnn/neighbor_sample.h"
#include "core/gnn/relations.h"

enum { GRAIN = 1 << 12, CHECK_EVERY = 1 << 14, AHEAD = 48, SORTED_RUN = 1 << 11 };

typedef struct {
    ew_task *task;
    ew_arena *arena;
    const ew_sampler *sampler;
    ew_sampled_subgraph *subgraph;
    ew_node *nodes;
    size_t capacity; /* in `nodes` */

    /* For a subgraph with every edge. */
    uint64_t *offsets;
    uint32_t *indices;
    float *values;
    double *scales;
    uint64_t *entries;
} builder;

/* Makes sure that `more` nodes can be numbered. */
static ew_status reserve_nodes(builder *b, size_t more) {
    const ew_node *before = b->nodes;
    size_t count = b->subgraph->count, needed = EW_MIN(count + more, b->sampler->graph->n);
    if (before && needed <= b->capacity)
        return EW_OK;
    b->capacity = needed;
    EW_TAKE(b->task, b->arena, b->nodes, needed + 1);
    if (before)
        memcpy(b->nodes, before, count * sizeof *before);
    return EW_OK;
}

/* Returns a node's row, and gives it the next free one if it is new. The CPU cannot predict which, so there is no
 * branch: the node is always written, and counted only if it is new. */
static inline uint32_t number_node(ew_node u, uint32_t *row_of_node, ew_node *nodes, size_t *count) {
    uint32_t known = row_of_node[u];
    nodes[*count] = u;
    *count += !known;
    return (row_of_node[u] = known + (uint32_t)(!known * *count)) - 1;
}

/* Replaces each node of a list by its row. */
static ew_status number_nodes(builder *b, uint32_t *list, size_t count) {
    EW_TRY(reserve_nodes(b, count));
    size_t numbered = b->subgraph->count;
    uint32_t *row_of_node = b->sampler->row_of_node;
    ew_node *nodes = b->nodes;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(row_of_node + list[EW_MIN(i + AHEAD, count - 1)]);
        list[i] = number_node(list[i], row_of_node, nodes, &numbered);
    }
    b->subgraph->count = numbered;
    return ew_check(b->task);
}

static ew_status add_sampled_hop(builder *b, uint32_t d, uint64_t seed, ew_hop *hop) {
    const ew_sampler *r = b->sampler;
    ew_neighbor_sample s = {r->graph,   b->nodes, b->subgraph->count, r->fanouts[d], r->sequences, ew_subseed(seed, d),
                            r->node_ids};
    EW_TRY(ew_sample_neighbors(b->task, b->arena, &s));
    EW_TRY(number_nodes(b, s.drawn, s.offsets[s.count]));
    *hop = (ew_hop){{s.count, b->subgraph->count, s.offsets, s.drawn, s.values}, .is_sampled = true};
    return EW_OK;
}

/* Renumbers the rows from `first` on, so that rows of one length follow each other: most are short, and the processor
 * would misjudge where each ends. Only short runs are sorted, which keeps the locality of the BFS order. */
static void sort_rows_by_degree(builder *b, size_t first) {
    uint64_t keys[SORTED_RUN], scratch[SORTED_RUN];
    for (; first < b->subgraph->count; first += SORTED_RUN) {
        size_t count = EW_MIN(SORTED_RUN, b->subgraph->count - first);
        ew_node *nodes = b->nodes + first;
        for (size_t i = 0; i < count; i++)
            keys[i] = (uint64_t)ew_degree(b->sampler->graph, nodes[i]) << 32 | nodes[i];
        ew_sort_u64(keys, count, scratch);
        for (size_t i = 0; i < count; i++) {
            nodes[i] = (ew_node)keys[i];
            b->sampler->row_of_node[nodes[i]] = (uint32_t)(first + i + 1);
        }
    }
}

/* Numbers the neighbours of the rows from `first` on, and gives the hop its shape. */
static ew_status add_full_hop(builder *b, size_t first, ew_hop *hop) {
    const ew_graph *g = b->sampler->graph;
    size_t targets = b->subgraph->count, count = targets, entries = 0;
    for (size_t i = first; i < targets; i++)
        entries += ew_degree(g, b->nodes[i]);
    EW_TRY(reserve_nodes(b, entries));
    for (size_t i = first; i < targets && count < g->n; i++) {
        if (i % CHECK_EVERY == 0)
            EW_TRY(ew_check(b->task));
        for (uint64_t e = g->offsets[b->nodes[i]]; e < g->offsets[b->nodes[i] + 1]; e++)
            number_node(g->targets[e], b->sampler->row_of_node, b->nodes, &count);
    }
    b->subgraph->count = count;
    if (b->sampler->sort_by_degree)
        sort_rows_by_degree(b, targets);
    *hop = (ew_hop){{targets, count}};
    return EW_OK;
}

static void find_scales(void *context, ew_piece piece) {
    const builder *b = context;
    const ew_graph *g = b->sampler->graph;
    for (size_t i = piece.begin; i < piece.end; i++) {
        ew_node u = b->nodes[i];
        double strength = g->values ? 0 : ew_degree(g, u);
        for (uint64_t e = g->offsets[u]; g->values && e < g->offsets[u + 1]; e++)
            strength += g->values[e];
        b->scales[i] = 1 / sqrt(strength + b->sampler->loop_weight);
    }
}

static void fill_rows(void *context, ew_piece piece) {
    const builder *b = context;
    const ew_graph *g = b->sampler->graph;
    for (size_t i = piece.begin; i < piece.end; i++) {
        ew_node u = b->nodes[i];
        uint64_t at = b->offsets[i];
        bool weighted = !b->sampler->unweighted;
        if (b->sampler->loop_weight > 0) {
            b->indices[at] = (uint32_t)i;
            b->values[at++] = weighted ? (float)(b->sampler->loop_weight * b->scales[i] * b->scales[i]) : 1;
        }
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++, at++) {
            b->indices[at] = b->sampler->row_of_node[g->targets[e]] - 1;
            b->values[at] = weighted ? (float)(ew_value(g, e) * b->scales[i] * b->scales[b->indices[at]]) : 1;
            if (b->entries)
                b->entries[at] = e;
        }
    }
}

/* Without sampling a node has the same row at every hop, so all hops are prefixes of one matrix. */
static ew_status fill_full_hops(builder *b) {
    ew_task *t = b->task;
    ew_sampled_subgraph *subgraph = b->subgraph;
    size_t rows = subgraph->hops[subgraph->depth - 1].edges.rows;
    EW_TAKE(t, b->arena, b->offsets, rows + 1);
    b->offsets[0] = 0;
    for (size_t i = 0; i < rows; i++)
        b->offsets[i + 1] = b->offsets[i] + ew_degree(b->sampler->graph, b->nodes[i]) + (b->sampler->loop_weight > 0);
    EW_TAKE(t, b->arena, b->indices, b->offsets[rows]);
    EW_TAKE(t, b->arena, b->values, b->offsets[rows]);
    EW_TAKE(t, b->arena, b->scales, subgraph->count);
    if (b->sampler->needs_entries)
        EW_TAKE(t, b->arena, b->entries, b->offsets[rows]);
    for (ew_hop *hop = subgraph->hops; hop < subgraph->hops + subgraph->depth; hop++)
        *hop =
            (ew_hop){{hop->edges.rows, hop->edges.columns, b->offsets, b->indices, b->values}, .entries = b->entries};
    if (!b->sampler->unweighted)
        EW_TRY(ew_for(t, ew_pieces_of(subgraph->count, GRAIN), find_scales, b));
    return ew_for(t, ew_pieces_of_rows(b->offsets, rows, GRAIN), fill_rows, b);
}

double ew_max_sampled_nodes(const ew_sampler *sampler, size_t seeds) {
    double reached = (double)seeds;
    for (uint32_t d = 0; sampler->fanouts && d < sampler->depth; d++)
        reached *= 1 + sampler->fanouts[sampler->first_hop + d];
    return reached;
}

ew_status ew_sample_subgraph(ew_task *t, ew_arena *a, const ew_sampler *sampler, const ew_node *seeds, size_t count,
                             uint64_t seed, ew_sampled_subgraph *subgraph) {
    assert(!sampler->graph->directed && sampler->row_of_node);
    *subgraph = (ew_sampled_subgraph){.seed_rows = seeds, .seed_count = count, .depth = sampler->depth};
    if (sampler->depth == 0) {
        subgraph->count = sampler->graph->n;
        return sampler->relations ? ew_group_by_relation(t, a, sampler, subgraph) : EW_OK;
    }
    builder b = {t, a, sampler, subgraph};
    uint32_t *seed_rows;
    EW_TAKE(t, a, seed_rows, count);
    EW_TAKE(t, a, subgraph->hops, subgraph->depth);
    for (size_t i = 0; i < count; i++)
        seed_rows[i] = seeds ? seeds[i] : (ew_node)i;
    EW_TRY(number_nodes(&b, seed_rows, count));
    if (seeds && sampler->sort_by_degree) {
        sort_rows_by_degree(&b, 0);
        for (size_t i = 0; i < count; i++)
            seed_rows[i] = sampler->row_of_node[seeds[i]] - 1;
    }
    for (uint32_t d = 0; d < subgraph->depth; d++)
        EW_TRY(sampler->fanouts ? add_sampled_hop(&b, sampler->first_hop + d, seed, &subgraph->hops[d])
                                : add_full_hop(&b, d ? subgraph->hops[d - 1].edges.rows : 0, &subgraph->hops[d]));
    if (!sampler->fanouts)
        EW_TRY(fill_full_hops(&b));
    for (size_t i = 0; i < subgraph->count; i++)
        sampler->row_of_node[b.nodes[i]] = 0;
    if (seeds) {
        subgraph->nodes = b.nodes;
        subgraph->seed_rows = seed_rows;
    }
    return sampler->relations ? ew_group_by_relation(t, a, sampler, subgraph) : EW_OK;
}
