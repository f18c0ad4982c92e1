#include "core/centrality/betweenness.h"

#include <assert.h>

#include "core/base/random.h"
#include "core/centrality/brandes.h"
#include "core/centrality/degree_one.h"
#include "core/graph/csr.h"
#include "core/graph/reorder.h"

/* The graph that is searched, and where its nodes came from. */
typedef struct {
    ew_task *task;
    const ew_betweenness *request;
    ew_path_credit credit;
    ew_reduced_graph reduced; /* all zeros if the graph is directed */
    ew_graph graph;
    ew_node *number; /* in `graph`, of each node of the original; graph.n or above if it was left out */
    ew_multiplicity *multiplicity;
    ew_zero_paths zeros;
    double *source_mass; /* for how many sources each node stands */
    ew_node *sources, source_count;
    unsigned width; /* of a batch: EW_SOURCE_LANES, or 1 */
    unsigned shard, shards;
    ew_brandes *slots;
    unsigned slot_count;
    uint64_t *sums;
    double *edge_score;
} plan;

enum { NODES_PER_PIECE = 1 << 12 };
static const uint64_t FRACTION = ((uint64_t)1 << EW_FRACTION_BITS) - 1;

/* The sample is drawn from all nodes, and each is searched from by way of the node that stands for it. */
static ew_status draw_sources(ew_task *t, const ew_betweenness *b, plan *p) {
    const ew_reduced_graph *reduced = &p->reduced;
    ew_node n = b->graph->n, *nodes;
    EW_NEW(t, p->source_mass, n);
    EW_NEW(t, nodes, n);
    for (ew_node u = 0; u < n; u++)
        nodes[u] = u;
    ew_random random = ew_random_stream(b->seed, 0);
    if (b->samples < n)
        ew_shuffle(&random, nodes, n);
    for (ew_node i = 0; i < b->samples; i++)
        p->source_mass[p->number[nodes[i]]] += (double)n / b->samples;
    for (const struct ew_leaf *leaf = reduced->leaves; leaf && leaf < reduced->leaves + reduced->leaf_count; leaf++)
        p->source_mass[p->number[leaf->parent]] += p->source_mass[p->number[leaf->node]];
    p->sources = nodes;
    for (ew_node u = 0; u < p->graph.n; u++)
        if (p->source_mass[u] > 0 && ew_degree(&p->graph, u) > 0)
            p->sources[p->source_count++] = u;
    return EW_OK;
}

/* Reduces and reorders the graph, and draws the sources. */
static ew_status make_plan(ew_task *t, const ew_betweenness *b, plan *p) {
    ew_node n = b->graph->n;
    bool reducing = !b->graph->directed;
    ew_reduced_graph *reduced = &p->reduced;
    if (reducing)
        EW_TRY(ew_reduce_degree_one(t, b->graph, reduced));
    /* A few searches would not repay the merging of twins. */
    if (reducing && !b->graph->values && b->samples == n && p->credit == EW_FOR_INNER_NODES)
        EW_TRY(ew_merge_twins(t, reduced));
    EW_NEW(t, p->number, n);
    EW_NEW(t, p->multiplicity, n);
    /* Sources that lead to one node see the graph alike, so the groups grow against the edges. */
    EW_TRY(ew_reorder_by_locality(t, reducing ? &reduced->core : b->reversed, EW_SOURCE_LANES, p->number));
    EW_TRY(ew_graph_renumber(t, reducing ? &reduced->core : b->graph, p->number, &p->graph));
    for (ew_node u = 0; u < n; u++)
        p->multiplicity[p->number[u]] =
            reducing ? (ew_multiplicity){reduced->mass[u], reduced->copies[u]} : (ew_multiplicity){1, 1};
    if (reducing) {
        for (ew_node u = 0; u < n; u++)
            p->number[u] = p->number[reduced->twin[u]];
        ew_drop_empty_rows(&p->graph);
        ew_graph_free(t, &reduced->core);
    }
    EW_TRY(ew_list_zero_paths(t, &p->graph, &p->zeros));
    return draw_sources(t, b, p);
}

/* Lanes help only if a batch's sources reach a node at a few different levels. A thin sample of a deep graph, such as a
 * road network, does not: there the nearest 16 of k sources lie about depth · √(16 / k) levels apart. */
static ew_status choose_width(ew_task *t, plan *p) {
    enum { MAX_SPREAD = 2 * EW_SOURCE_LANES };
    p->width = p->zeros.first ? 1 : EW_SOURCE_LANES;
    if (p->source_count == 0 || p->source_count > p->graph.n / EW_SOURCE_LANES)
        return EW_OK;
    ew_node depth;
    EW_TRY(ew_bfs_depth(t, &p->graph, p->sources[0], &depth));
    if (depth * sqrt((double)EW_SOURCE_LANES / p->source_count) > MAX_SPREAD)
        p->width = 1;
    return EW_OK;
}

/* A batch is `width` consecutive sources, and the shards take the batches in turn. */
static void add_batch(void *context, ew_piece piece) {
    const plan *p = context;
    size_t first = (piece.index * p->shards + p->shard) * p->width;
    unsigned count = (unsigned)EW_MIN(p->width, p->source_count - first);
    ew_brandes *b = &p->slots[piece.slot];
    if (p->zeros.first)
        (void)ew_brandes_add_over_zeros(p->task, b, &p->zeros, p->sources[first]);
    else
        (void)ew_brandes_add(p->task, b, p->sources + first, count);
}

/* Searches from the sources of the plan's shard, and leaves the dependencies in the totals of its slots. */
static ew_status search(ew_task *t, plan *p) {
    const ew_betweenness *b = p->request;
    assert(b->samples <= b->graph->n && b->reversed->n == b->graph->n);
    EW_TRY(make_plan(t, b, p));
    EW_TRY(choose_width(t, p));
    size_t batches = ew_pieces_of(p->source_count, p->width).count;
    ew_pieces pieces = ew_pieces_of((batches + p->shards - 1 - p->shard) / p->shards, 1);
    p->slot_count = ew_slots(t, pieces);
    EW_NEW(t, p->slots, p->slot_count);
    uint32_t *depth = NULL;
    if (p->width > 1)
        EW_TRY(ew_brandes_depths(t, &p->graph, &depth));
    for (unsigned slot = 0; slot < p->slot_count; slot++) {
        EW_TRY(ew_brandes_open(t, &p->graph, p->multiplicity, p->source_mass, p->credit, &p->slots[slot]));
        if (p->width > 1)
            EW_TRY(ew_brandes_open_lanes(t, depth, &p->slots[slot]));
    }
    return ew_for_progress(t, pieces, add_batch, p);
}

static ew_fixed_point total_at(const plan *p, uint64_t at) {
    ew_fixed_point total = 0;
    for (unsigned slot = 0; slot < p->slot_count; slot++)
        total += p->slots[slot].total[at];
    return total;
}

static double from_fixed_point(uint64_t whole, uint64_t fraction) {
    return (double)(whole + (fraction >> EW_FRACTION_BITS)) + ldexp((double)(fraction & FRACTION), -EW_FRACTION_BITS);
}

/* The pairs that count for a node of an undirected graph without any search: those whose paths end in its hanging
 * trees, and perhaps those that it is one of. */
static uint64_t known_pairs(const plan *p, ew_node u) {
    return p->reduced.pairs[u] + (p->request->endpoints ? ew_size_of_component_at(&p->reduced, u) - 1 : 0);
}

/* Adds the threads' totals to the sums: the whole part to a node's first word, and the fraction to its second. The
 * known pairs belong to shard 0. */
static void gather_nodes(void *context, ew_piece piece) {
    const plan *p = context;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        ew_fixed_point total = p->number[u] < p->graph.n ? total_at(p, p->number[u]) : 0;
        uint64_t *sums = p->sums + EW_BETWEENNESS_WORDS * (size_t)u;
        sums[0] += (uint64_t)(total >> EW_FRACTION_BITS);
        sums[1] += (uint64_t)total & FRACTION;
        if (p->shard == 0 && !p->graph.directed)
            sums[0] += 2 * known_pairs(p, u);
    }
}

/* How many ordered pairs use the edge from u to v. An edge of a hanging tree is the only way between the nodes below
 * it, which are the lesser mass, and the rest of the component. */
static double pairs_on_edge(const plan *p, ew_node u, ew_node v) {
    ew_node from = p->number[u], to = p->number[v];
    if (EW_MAX(from, to) >= p->graph.n) {
        double below = EW_MIN(p->reduced.mass[u], p->reduced.mass[v]);
        return 2 * below * (ew_size_of_component_at(&p->reduced, u) - below);
    }
    ew_fixed_point total = total_at(p, ew_entry_from(&p->graph, from, to));
    if (!p->graph.directed)
        total += total_at(p, ew_entry_from(&p->graph, to, from));
    return from_fixed_point((uint64_t)(total >> EW_FRACTION_BITS), (uint64_t)total & FRACTION);
}

/* What a count of ordered pairs is divided by, if the pairs are drawn from so many nodes. */
static double divisor_for(const ew_betweenness *b, double nodes) {
    return b->normalized && nodes > 1 ? nodes * (nodes - 1) : b->graph->directed ? 1 : 2;
}

static void gather_edges(void *context, ew_piece piece) {
    const plan *p = context;
    const ew_graph *g = p->request->graph;
    double divisor = divisor_for(p->request, g->n);
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++)
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
            p->edge_score[e] = pairs_on_edge(p, u, g->targets[e]) / divisor;
}

unsigned ew_betweenness_shard_count(ew_node sources) {
    enum { SOURCES_PER_SHARD = 1000, MAX_SHARDS = 64 };
    _Static_assert(MAX_SHARDS <= (int)EW_BETWEENNESS_MAX_SHARDS, "the sums of the shards must not overflow");
    return EW_MAX(1, EW_MIN(sources / SOURCES_PER_SHARD, MAX_SHARDS));
}

ew_status ew_betweenness_add_shard(ew_task *t, const ew_betweenness *b, unsigned shard, unsigned shards,
                                   uint64_t *sums) {
    assert(shard < shards && shards <= EW_BETWEENNESS_MAX_SHARDS);
    ew_scope scope = ew_scope_open(t);
    ew_path_credit credit = b->endpoints && b->graph->directed ? EW_FOR_ALL_NODES : EW_FOR_INNER_NODES;
    plan p = {t, b, credit, .shard = shard, .shards = shards, .sums = sums};
    EW_TRY(search(t, &p));
    EW_TRY(ew_for(t, ew_pieces_of(b->graph->n, NODES_PER_PIECE), gather_nodes, &p));
    ew_scope_close(t, scope);
    return EW_OK;
}

void ew_betweenness_scores(const ew_betweenness *b, const uint64_t *sums, double *score) {
    double divisor = divisor_for(b, (double)b->graph->n - !b->endpoints);
    for (size_t u = 0; u < b->graph->n; u++, sums += EW_BETWEENNESS_WORDS)
        score[u] = from_fixed_point(sums[0], sums[1]) / divisor;
}

ew_status ew_edge_betweenness(ew_task *t, const ew_betweenness *b, double *score) {
    ew_scope scope = ew_scope_open(t);
    plan p = {t, b, EW_FOR_ENTRIES, .shards = 1, .edge_score = score};
    EW_TRY(search(t, &p));
    EW_TRY(ew_for(t, ew_pieces_by_entries(b->graph), gather_edges, &p));
    ew_scope_close(t, scope);
    return EW_OK;
}
