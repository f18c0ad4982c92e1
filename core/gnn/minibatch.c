/* Gathers the features of a sampled subgraph. Mini-batch training does that at every step, so it runs in parallel and
 * takes its memory from an arena. */
#include "core/gnn/basis.h"
#include "core/gnn/pass.h"

enum { GRAIN = 1 << 15, ROW_COST = 32, AHEAD = 16, WORDS_IN_LINE = 16, MAX_PREFETCHED = 128 };

/* With more seeds, a copy of their rows would push the basis itself out of the cache. */
enum { MIN_NODES_PER_SEED = 4 };

typedef struct {
    const ew_features *all;
    ew_minibatch *batch;
    uint32_t *indices;
} gathering;

/* The processor fetches the rest of a long row by itself. */
static inline void prefetch(const void *row, size_t words) {
    for (size_t at = 0; at < EW_MIN(words, MAX_PREFETCHED); at += WORDS_IN_LINE)
        __builtin_prefetch((const uint32_t *)row + at);
}

static void gather_dense(void *context, ew_piece piece) {
    const gathering *g = context;
    const ew_node *nodes = g->batch->subgraph.nodes;
    ew_matrix from = g->all->dense, to = g->batch->x.dense;
    for (size_t i = piece.begin; i < piece.end; i++) {
        prefetch(ew_matrix_row(&from, nodes[EW_MIN(i + AHEAD, piece.end - 1)]), from.columns);
        memcpy(ew_matrix_row(&to, i), ew_matrix_row(&from, nodes[i]), from.columns * sizeof(float));
    }
}

static void gather_sparse(void *context, ew_piece piece) {
    const gathering *g = context;
    const ew_node *nodes = g->batch->subgraph.nodes;
    const ew_sparse *from = &g->all->sparse, *to = &g->batch->x.sparse;
    for (size_t i = piece.begin; i < piece.end; i++) {
        __builtin_prefetch(from->offsets + nodes[EW_MIN(i + 2 * (size_t)AHEAD, piece.end - 1)]);
        const uint64_t *soon = from->offsets + nodes[EW_MIN(i + AHEAD, piece.end - 1)];
        prefetch(from->indices + soon[0], soon[1] - soon[0]);
        prefetch(from->values + soon[0], soon[1] - soon[0]);
        uint64_t source = from->offsets[nodes[i]], at = to->offsets[i], length = to->offsets[i + 1] - at;
        memcpy(g->indices + at, from->indices + source, length * sizeof *g->indices);
        memcpy(to->values + at, from->values + source, length * sizeof *to->values);
    }
}

ew_status ew_minibatch_gather(ew_task *t, ew_arena *a, const ew_features *x, ew_minibatch *batch) {
    const ew_node *nodes = batch->subgraph.nodes;
    size_t rows = batch->subgraph.count;
    gathering g = {x, batch};
    *batch = (ew_minibatch){batch->subgraph, *x};
    if (!nodes)
        return EW_OK;
    batch->x.rows = batch->x.dense.rows = rows;
    if (!x->is_sparse) {
        EW_TAKE(t, a, batch->x.dense.values, rows * x->columns);
        return ew_for(t, ew_pieces_of(rows, GRAIN / (x->columns + ROW_COST)), gather_dense, &g);
    }
    uint64_t *offsets;
    EW_TAKE(t, a, offsets, rows + 1);
    offsets[0] = 0;
    for (size_t i = 0; i < rows; i++)
        offsets[i + 1] = offsets[i] + x->sparse.offsets[nodes[i] + 1] - x->sparse.offsets[nodes[i]];
    EW_TAKE(t, a, g.indices, offsets[rows]);
    batch->x.sparse = (ew_sparse){rows, x->columns, offsets, g.indices};
    EW_TAKE(t, a, batch->x.sparse.values, offsets[rows]);
    return ew_for(t, ew_pieces_of_rows(offsets, rows, GRAIN), gather_sparse, &g);
}

ew_status ew_minibatch_of(ew_network *n, ew_arena *a, const ew_features *x, const ew_node *seeds, size_t count,
                          uint64_t seed, ew_minibatch *batch) {
    EW_TRY(ew_sample_subgraph(n->task, a, &n->sampler, seeds, count, seed, &batch->subgraph));
    return ew_minibatch_gather(n->task, a, x, batch);
}

ew_status ew_minibatch_restrict_basis(ew_network *n, ew_minibatch *batch) {
    ew_sampled_subgraph *subgraph = &batch->subgraph;
    if (!n->design.basis || ew_has_projections(&n->design) || n->design.relations ||
        subgraph->seed_count > subgraph->count / MIN_NODES_PER_SEED)
        return EW_OK;
    EW_TRY(ew_basis_rows(n->task, n->design.basis, subgraph->seed_rows, subgraph->seed_count, &batch->seed_basis));
    subgraph->seed_rows = NULL;
    return EW_OK;
}
