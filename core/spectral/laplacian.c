#include "core/spectral/laplacian.h"

#include <assert.h>
#include <math.h>

#include "core/graph/degree.h"

/* The degree of a filter grows with the bound on the eigenvalues, so there a tight one repays its products. */
enum { ROUGH_ROUNDS = 2, TIGHT_ROUNDS = 5 };

ew_status ew_laplacian(ew_task *t, const ew_graph *g, ew_laplacian_kind kind, ew_graph_matrix *m) {
    double *diagonal, *scale;
    *m = (ew_graph_matrix){g, .subtract = kind < EW_ADJACENCY};
    if (kind == EW_ADJACENCY)
        return EW_OK;
    EW_NEW(t, diagonal, g->n);
    EW_TRY(ew_add_strengths(t, g, diagonal));
    m->diagonal = diagonal;
    if (kind == EW_COMBINATORIAL)
        return EW_OK;
    EW_NEW(t, scale, g->n);
    m->left = scale;
    m->right = kind == EW_RANDOM_WALK ? NULL : scale;
    for (ew_node u = 0; u < g->n; u++) {
        double strength = diagonal[u] + (kind == EW_RENORMALIZED);
        if (strength == 0)
            continue;
        if (!isnormal(strength))
            return ew_fail(t, EW_UNDEFINED, "Some weights are too small to divide by. Scale them up.");
        scale[u] = 1 / (m->right ? sqrt(strength) : strength);
        diagonal[u] = kind == EW_RENORMALIZED ? 1 / strength : 1;
    }
    return EW_OK;
}

/* For any positive x, λ² is at most the largest (A²x)ᵤ / xᵤ (Collatz and Wielandt). With hubs this is far below the
 * largest row sum, once x has been through a product or two. */
static ew_status bound_in_rounds(ew_task *t, const ew_graph *g, int rounds, double *x, double *bound) {
    ew_graph_matrix a = {g};
    double *once, *twice;
    EW_NEW(t, once, g->n);
    EW_NEW(t, twice, g->n);
    EW_TRY(ew_row_sums(t, g, x, once, bound));
    for (int round = 0; round < rounds && *bound != 0; round++) {
        double unit = *bound, ratio = 0, largest = 0;
        if (round)
            EW_TRY(ew_spmv(t, &a, (ew_spmv_scalars){1}, 1, x, once));
        for (ew_node u = 0; u < g->n; u++)
            once[u] /= unit;
        EW_TRY(ew_spmv(t, &a, (ew_spmv_scalars){1 / unit}, 1, once, twice));
        for (ew_node u = 0; u < g->n; u++) {
            ratio = twice[u] > ratio * x[u] ? twice[u] / x[u] : ratio;
            largest = EW_MAX(largest, twice[u]);
        }
        for (ew_node u = 0; u < g->n; u++)
            x[u] = twice[u] / largest;
        *bound = unit * sqrt(fmin(ratio, 1));
    }
    ew_free(t, once);
    ew_free(t, twice);
    return EW_OK;
}

ew_status ew_adjacency_bound(ew_task *t, const ew_graph *g, double *x, double *bound) {
    return bound_in_rounds(t, g, ROUGH_ROUNDS, x, bound);
}

/* For D − A: the largest sum of a node's strength and the weighted mean of its neighbours' (Merris 1998). */
ew_status ew_laplacian_bound(ew_task *t, const ew_graph_matrix *laplacian, double *bound) {
    const ew_graph *g = laplacian->graph;
    const double *strength = laplacian->diagonal;
    assert(!g->directed);
    *bound = laplacian->subtract ? 2 : 1;
    if (laplacian->left)
        return EW_OK;
    double *around, strongest = 0;
    if (!strength) {
        EW_NEW(t, around, g->n);
        EW_TRY(bound_in_rounds(t, g, TIGHT_ROUNDS, around, bound));
        ew_free(t, around);
        return EW_OK;
    }
    for (ew_node u = 0; u < g->n; u++)
        strongest = EW_MAX(strongest, strength[u]);
    *bound = 2 * strongest;
    if (!isnormal(strongest * strongest))
        return EW_OK;
    EW_NEW(t, around, g->n);
    EW_TRY(ew_spmv(t, &(ew_graph_matrix){g}, (ew_spmv_scalars){1}, 1, strength, around));
    *bound = 0;
    for (ew_node u = 0; u < g->n; u++)
        if (strength[u] > 0)
            *bound = fmax(*bound, strength[u] + around[u] / strength[u]);
    ew_free(t, around);
    return EW_OK;
}

typedef struct {
    const ew_graph_matrix *matrix;
    ew_triplets list;
    uint64_t *starts; /* of each row in the list */
} listing;

static bool has_diagonal(const ew_graph_matrix *m, ew_node u) {
    return m->diagonal && m->diagonal[u] != 0;
}

static void put(const listing *l, uint64_t at, ew_node row, ew_node column, double value) {
    l->list.rows[at] = row;
    l->list.columns[at] = column;
    l->list.values[at] = value;
}

static void list_rows(void *context, ew_piece piece) {
    const listing *l = context;
    const ew_graph *g = l->matrix->graph;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        uint64_t first = g->offsets[u], middle = ew_entry_from(g, u, u);
        bool diagonal = has_diagonal(l->matrix, u);
        for (uint64_t e = first; e < g->offsets[u + 1]; e++)
            put(l, l->starts[u] + (e - first) + (diagonal && e >= middle), u, g->targets[e],
                ew_graph_matrix_entry(l->matrix, u, e));
        if (diagonal)
            put(l, l->starts[u] + (middle - first), u, u, l->matrix->diagonal[u]);
    }
}

/* Scaling by the inverse of a sink's strength makes the entries that lead to it 0. */
static void drop_zeros(listing *l) {
    size_t kept = 0;
    for (size_t i = 0; i < l->list.count; i++)
        if (l->list.values[i] != 0)
            put(l, kept++, l->list.rows[i], l->list.columns[i], l->list.values[i]);
    l->list.count = kept;
}

ew_status ew_list_entries(ew_task *t, const ew_graph_matrix *m, ew_triplets *list) {
    listing l = {m};
    EW_NEW(t, l.starts, m->graph->n);
    for (ew_node u = 0; u < m->graph->n; u++) {
        l.starts[u] = l.list.count;
        l.list.count += ew_degree(m->graph, u) + has_diagonal(m, u);
    }
    EW_NEW(t, l.list.rows, l.list.count);
    EW_NEW(t, l.list.columns, l.list.count);
    EW_NEW(t, l.list.values, l.list.count);
    EW_TRY(ew_for_progress(t, ew_pieces_by_entries(m->graph), list_rows, &l));
    if (m->graph->directed && m->right)
        drop_zeros(&l);
    *list = l.list;
    return EW_OK;
}
