#include "core/spectral/spectrum.h"

#include <assert.h>
#include <cblas.h>
#include <math.h>

#include "core/base/sort.h"
#include "core/graph/csr.h"
#include "core/linalg/eigen.h"
#include "core/paths/bfs.h"
#include "core/paths/components.h"
#include "core/spectral/shift_invert.h"

/* Tolerances are relative to the eigenvalue. Hubs make the largest eigenvalues large, so theirs is tighter. */
static const double LOW_TOLERANCE = 1e-8, HIGH_TOLERANCE = 1e-10;
static const double SAME_VALUE = 1e-9, ROUNDING = 1e-14; /* relative to the value; to the largest there can be */
static const double SAME_ENTRY = 1e-6;

/* The search for a cutoff tries this many eigenpairs, and then GROWTH times more. */
enum { FIRST_TRY = 20, GROWTH = 3 };
enum { SORTED_ROWS = 4096 };

/* One component's Laplacian, or for EW_ADJACENCY ±A. */
typedef struct {
    ew_laplacian_kind kind;
    ew_graph graph;
    ew_node *number; /* in `graph`, of each node of the component; NULL if they are in their own order */
    ew_graph_matrix matrix;
    ew_operator laplacian;
    double *null_vector;
    uint64_t seed;
    ew_cholesky cholesky; /* made when the eigensolver first asks for it */
    double *scale;        /* the preconditioner scales by this before and after; NULL until `cholesky` is made */
} problem;

typedef struct {
    const ew_graph *graph;
    const ew_spectrum_request *request;
    ew_components components;
    ew_buffer pairs;
    double bound; /* on the eigenvalues of all components so far */
} search;

/* Whether the wanted end of the spectrum is where a Laplacian has its null vector. */
static bool seeks_null_end(const ew_spectrum_request *request) {
    return request->kind != EW_ADJACENCY && request->largest == (request->kind == EW_RENORMALIZED);
}

/* The symmetric Laplacian's inverse is D^½ (D − A)⁻¹ D^½. The other is scaled only to keep the numbers near 1. */
static ew_status precondition(ew_task *t, void *context, ew_panels x) {
    problem *p = context;
    if (!p->scale) {
        EW_NEW(t, p->scale, p->graph.n);
        for (ew_node u = 0; u < p->graph.n; u++)
            p->scale[u] = p->matrix.left ? 1 / p->matrix.left[u] : sqrt(p->laplacian.high);
        EW_TRY(ew_approximate_cholesky(t, &p->graph, NULL, p->seed, &p->cholesky));
    }
    return ew_cholesky_solve(t, &p->cholesky, p->scale, x);
}

/* Breadth-first order keeps neighbours near in memory, and runs of equally long rows have predictable ends. */
static ew_status renumber(ew_task *t, problem *p) {
    ew_graph old = p->graph, unweighted = {old.n, false, old.offsets, old.targets};
    EW_NEW(t, p->number, old.n);
    ew_scope scope = ew_scope_open(t);
    ew_path_search hops;
    ew_keyed *order;
    EW_NEW(t, order, 2 * (size_t)old.n);
    EW_TRY(ew_path_search_open(t, &unweighted, &hops));
    EW_TRY(ew_bfs(t, &hops, 0, EW_NONE, SIZE_MAX));
    for (ew_node i = 0; i < old.n; i++)
        order[i] = (ew_keyed){(uint64_t)(i / SORTED_ROWS) << 32 | ew_degree(&old, hops.order[i]), {hops.order[i]}};
    ew_sort_keyed(order, old.n, order + old.n);
    for (ew_node i = 0; i < old.n; i++)
        p->number[order[i].index] = i;
    ew_scope_close(t, scope);
    return ew_graph_renumber(t, &old, p->number, &p->graph);
}

static ew_status restore_order(ew_task *t, const problem *p, size_t k, double *vectors) {
    double *copy;
    EW_NEW(t, copy, p->graph.n);
    for (double *v = vectors; v < vectors + k * p->graph.n; v += p->graph.n) {
        memcpy(copy, v, p->graph.n * sizeof *v);
        for (ew_node u = 0; u < p->graph.n; u++)
            v[u] = copy[p->number[u]];
        EW_TRY(ew_check(t));
    }
    return EW_OK;
}

/* Makes the matrix that is solved in place of the one that was asked for. */
static ew_status make_matrix(ew_task *t, const ew_spectrum_request *request, problem *p) {
    EW_TRY(ew_laplacian(t, &p->graph, p->kind, &p->matrix));
    p->matrix.subtract = p->kind != EW_ADJACENCY || !request->largest;
    if (p->kind != EW_RENORMALIZED)
        return EW_OK;
    double *diagonal;
    EW_NEW(t, diagonal, p->graph.n);
    for (ew_node u = 0; u < p->graph.n; u++)
        diagonal[u] = ew_strength(&p->graph, u) * p->matrix.diagonal[u];
    p->matrix.diagonal = diagonal;
    return EW_OK;
}

/* The eigenvalue that was asked for, from that of the matrix that was solved. */
static double restore_value(const problem *p, double value) {
    return p->kind == EW_RENORMALIZED ? 1 - value : p->kind == EW_ADJACENCY && p->matrix.subtract ? 0 - value : value;
}

static ew_status open_problem(ew_task *t, search *s, uint32_t component, problem *p) {
    *p = (problem){s->request->kind, .seed = s->request->seed};
    EW_TRY(ew_component_graph(t, s->graph, &s->components, component, &p->graph));
    if (p->graph.n > SORTED_ROWS)
        EW_TRY(renumber(t, p));
    EW_TRY(make_matrix(t, s->request, p));
    p->laplacian = (ew_operator){p->graph.n, 0, 0, ew_spmv, &p->matrix, precondition, p};
    EW_TRY(ew_laplacian_bound(t, &p->matrix, &p->laplacian.high));
    p->laplacian.low = p->kind == EW_ADJACENCY ? -p->laplacian.high : 0;
    s->bound = fmax(s->bound, p->laplacian.high);
    int n = (int)p->graph.n;
    EW_NEW(t, p->null_vector, n);
    for (int u = 0; u < n; u++)
        p->null_vector[u] = p->matrix.left && n > 1 ? 1 / p->matrix.left[u] : 1;
    cblas_dscal(n, 1 / cblas_dnrm2(n, p->null_vector, 1), p->null_vector, 1);
    return EW_OK;
}

/* The null vector is known exactly. This rotates all the vectors by the least angle that makes the one at index `null`
 * equal to it, so they stay orthonormal. */
static void pin_null_vector(const problem *p, size_t k, size_t null, double *vectors) {
    int n = (int)p->graph.n;
    double *axis = vectors + null * n, overlap = cblas_ddot(n, axis, 1, p->null_vector, 1);
    cblas_dscal(n, copysign(1, overlap), axis, 1);
    cblas_daxpy(n, 1, p->null_vector, 1, axis, 1);
    for (double *v = vectors; v < vectors + k * n; v += n)
        if (v != axis)
            cblas_daxpy(n, -cblas_ddot(n, v, 1, p->null_vector, 1) / (1 + fabs(overlap)), axis, 1, v, 1);
    cblas_dcopy(n, p->null_vector, 1, axis, 1);
}

/* Makes the first of the largest entries positive. 0 − x, unlike −x, gives no negative zero. */
static void choose_sign(double *vector, int n) {
    double largest = fabs(vector[cblas_idamax(n, vector, 1)]);
    int first = 0;
    while (fabs(vector[first]) < largest * (1 - SAME_ENTRY))
        first++;
    if (vector[first] < 0)
        for (int i = 0; i < n; i++)
            vector[i] = 0 - vector[i];
}

/* Resizes *found to hold k values, and after them k vectors. */
static ew_status solve_problem(ew_task *t, const search *s, problem *p, size_t k, double **found) {
    bool largest = !seeks_null_end(s->request); /* of the matrix that is solved */
    size_t n = p->graph.n;
    if (!(*found = ew_resize(t, *found, k, (n + 1) * sizeof **found)))
        return ew_failure(t);
    double *values = *found, *vectors = values + k;
    if (k == 1 && (!largest || n == 1)) {
        values[0] = restore_value(p, 0);
        memcpy(vectors, p->null_vector, n * sizeof *vectors);
        return EW_OK;
    }
    ew_eigen_request request = {k, largest, largest ? HIGH_TOLERANCE : LOW_TOLERANCE, p->seed,
                                largest ? NULL : p->null_vector};
    p->scale = NULL; /* an earlier factorization was freed with the eigensolver's scratch */
    ew_operator laplacian = p->laplacian;
    ew_shift_invert top;
    if (largest)
        ew_use_shift_invert(&laplacian, &top);
    EW_TRY(ew_eigen(t, &laplacian, &request, values, vectors));
    if (p->kind != EW_ADJACENCY) {
        for (size_t j = 0; j < k; j++)
            values[j] = fmax(values[j], nextafter(0, 1)); /* so that only the null vector has 0 */
        if (!largest || k == n) {
            values[largest ? k - 1 : 0] = 0;
            pin_null_vector(p, k, largest ? k - 1 : 0, vectors);
        }
    }
    for (size_t j = 0; j < k; j++)
        values[j] = restore_value(p, values[j]);
    return EW_OK;
}

static bool is_above(const search *s, double value, double limit) {
    return value - limit > SAME_VALUE * fabs(limit) + ROUNDING * s->bound;
}

static bool is_past_cutoff(const search *s, double value) {
    return is_above(s, value, s->request->cutoff) != s->request->largest;
}

ew_status ew_refuse_cutoff(ew_task *t, const ew_spectrum_request *request, size_t nodes) {
    return ew_fail(t, EW_TOO_LARGE,
                   "More than %d frequencies lie %s %g, too many to find on a component of %zu nodes. %s the "
                   "cutoff, or use a smooth filter: filter=heat with a moderate time.",
                   EW_MAX_BELOW_CUTOFF, request->largest ? "above" : "below", request->cutoff, nodes,
                   request->largest ? "Raise" : "Lower");
}

/* Finds ever more eigenpairs until one is past the cutoff. */
static ew_status solve_up_to_cutoff(ew_task *t, const search *s, problem *p, size_t expected, double **found,
                                    size_t *k) {
    size_t n = p->graph.n, first_try = FIRST_TRY;
    while (first_try < EW_MIN(expected, EW_MAX_BELOW_CUTOFF))
        first_try *= GROWTH;
    bool only_null = p->kind < EW_ADJACENCY && s->request->cutoff <= 0;
    for (size_t tried = only_null ? 1 : first_try;; tried *= GROWTH) {
        if (tried > EW_MAX_BELOW_CUTOFF && n > EW_MAX_DENSE_ROWS)
            return ew_refuse_cutoff(t, s->request, n);
        bool all = tried > EW_MAX_BELOW_CUTOFF || (tried > 1 && ew_eigen_is_dense(n, GROWTH * tried));
        *k = all ? n : tried;
        EW_TRY(solve_problem(t, s, p, *k, found));
        if (all || *k == 1 || is_past_cutoff(s, (*found)[*k - 1]))
            return EW_OK;
    }
}

/* Adds the component's first k eigenpairs to the list, or with k = 0 those up to the cutoff. */
static ew_status search_component(ew_task *t, search *s, uint32_t component, size_t k) {
    uint32_t n = ew_component_size(&s->components, component);
    double *found;
    problem p;
    EW_NEW(t, found, 0);
    ew_scope scope = ew_scope_open(t);
    EW_TRY(open_problem(t, s, component, &p));
    k = EW_MIN(k, n);
    EW_TRY(k ? solve_problem(t, s, &p, k, &found)
             : solve_up_to_cutoff(t, s, &p, component ? 0 : s->request->expected, &found, &k));
    if (p.number)
        EW_TRY(restore_order(t, &p, k, found + k));
    ew_scope_close(t, scope);
    for (size_t j = 0; j < k && (s->request->k || !is_past_cutoff(s, found[j])); j++) {
        double *vector = found + k + j * n;
        choose_sign(vector, (int)n);
        EW_PUSH(t, &s->pairs, ew_eigenpair,
                {found[j], n, s->components.nodes + s->components.begin[component], vector});
    }
    return ew_check(t);
}

/* Equal values keep their order. */
static ew_status sort_pairs(ew_task *t, ew_spectrum *s, bool descending) {
    ew_keyed *order;
    ew_eigenpair *sorted;
    EW_NEW(t, order, 2 * s->count);
    EW_NEW(t, sorted, s->count);
    for (size_t j = 0; j < s->count; j++)
        order[j] = (ew_keyed){ew_key_of_f64(descending ? -s->pairs[j].value : s->pairs[j].value), {j}};
    ew_sort_keyed(order, s->count, order + s->count);
    for (size_t j = 0; j < s->count; j++)
        sorted[j] = s->pairs[order[j].index];
    ew_free(t, order);
    ew_free(t, s->pairs);
    s->pairs = sorted;
    return EW_OK;
}

/* How many eigenpairs any one component may have to give. Each of the others gives at least its null vector. One
 * more than is asked for shows whether k cuts through a repeated eigenvalue. */
static size_t pairs_per_component(const search *s) {
    size_t k = s->request->k, count = s->components.count, spare = !s->request->ignores_repeats;
    if (k == 0)
        return 0;
    return !seeks_null_end(s->request) ? k + spare : k <= count ? 1 : k - count + 1 + spare;
}

ew_status ew_find_spectrum(ew_task *t, const ew_graph *g, const ew_spectrum_request *request, ew_spectrum *spectrum) {
    assert(!g->directed && request->k <= g->n);
    assert(request->kind != EW_RANDOM_WALK);
    search s = {g, request};
    EW_TRY(ew_weak_components(t, g, &s.components));
    size_t each = pairs_per_component(&s), count = each == 1 && seeks_null_end(request)
                                                       ? EW_MIN(s.components.count, request->k + 1)
                                                       : s.components.count;
    ew_phases phases = ew_phases_begin(t, g->n);
    for (uint32_t i = 0; i < count; i++) {
        ew_phase(&phases, "eigenvectors", ew_component_size(&s.components, i));
        EW_TRY(search_component(t, &s, i, each));
    }
    ew_phases_end(&phases);
    *spectrum = (ew_spectrum){s.pairs.size / sizeof(ew_eigenpair), s.pairs.data};
    EW_TRY(sort_pairs(t, spectrum, request->largest));
    if (request->k && request->k < spectrum->count) {
        double kept = spectrum->pairs[request->k - 1].value, next = spectrum->pairs[request->k].value;
        spectrum->cuts_repeat = !is_above(&s, fmax(kept, next), fmin(kept, next));
        spectrum->count = request->k;
    }
    return request->largest ? sort_pairs(t, spectrum, false) : EW_OK;
}

typedef struct {
    const ew_spectrum *spectrum;
    double *rows;
} row_writer;

/* A piece fills a cache line's worth of columns. */
static void write_columns(void *context, ew_piece piece) {
    const row_writer *w = context;
    for (size_t j = piece.begin; j < piece.end; j++) {
        const ew_eigenpair *pair = &w->spectrum->pairs[j];
        for (uint32_t i = 0; i < pair->size; i++)
            w->rows[pair->nodes[i] * w->spectrum->count + j] = pair->entries[i];
    }
}

ew_status ew_spectrum_rows(ew_task *t, const ew_spectrum *s, double *rows) {
    return ew_for(t, ew_pieces_of(s->count, EW_PANEL), write_columns, &(row_writer){s, rows});
}
