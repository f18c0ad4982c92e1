#include "core/spectral/spectrum.h"

#include <lapacke.h>

#include "core/base/random.h"
#include "core/graph/csr.h"
#include "core/spectral/filter.h"
#include "core/spectral/fourier.h"
#include "tests/support/unit.h"

enum { K = 12, FEW_NODES = 24 };

static const ew_laplacian_kind kinds[] = {EW_COMBINATORIAL, EW_SYMMETRIC, EW_ADJACENCY, EW_RENORMALIZED};

/* From the definition. */
ORACLE static double *dense_laplacian(ew_task *t, const ew_graph *g, ew_laplacian_kind kind) {
    size_t n = g->n;
    double *l = must_alloc(t, n * n, sizeof *l), *strength = must_alloc(t, n, sizeof *strength);
    for (ew_node u = 0; u < n; u++)
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++) {
            l[u * n + g->targets[e]] = -ew_value(g, e);
            l[u * n + u] = strength[u] += ew_value(g, e);
        }
    for (size_t i = 0; kind == EW_SYMMETRIC && i < n * n; i++)
        l[i] = l[i] == 0 ? 0 : l[i] / sqrt(strength[i / n] * strength[i % n]);
    for (size_t i = 0; kind >= EW_ADJACENCY && i < n * n; i++) {
        l[i] = i / n == i % n ? kind == EW_RENORMALIZED : -l[i];
        l[i] /= kind == EW_RENORMALIZED ? sqrt((strength[i / n] + 1) * (strength[i % n] + 1)) : 1;
    }
    return l;
}

/* The matrix's rows become the eigenvectors if `job` is 'V'. */
static double *lapack_values(ew_task *t, double *matrix, ew_node n, char job) {
    double *values = must_alloc(t, n, sizeof *values);
    assert_int_equal(LAPACKE_dsyev(LAPACK_COL_MAJOR, job, 'L', (int)n, matrix, (int)n, values), 0);
    return values;
}

ORACLE static void check_residual(const ew_graph *g, ew_laplacian_kind kind, const double *vector, size_t stride,
                                  double value, const double *strength) {
    double squares = 0;
    for (ew_node u = 0; u < g->n; u++) {
        double sum = ((kind == EW_RENORMALIZED ? 1 / (strength[u] + 1) : 0) - value) * vector[u * stride];
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++) {
            ew_node v = g->targets[e];
            double own = kind == EW_SYMMETRIC ? strength[u] : 1;
            double other = kind == EW_SYMMETRIC ? sqrt(strength[u] * strength[v]) : 1;
            other = kind == EW_RENORMALIZED ? sqrt((strength[u] + 1) * (strength[v] + 1)) : other;
            double along = vector[v * stride] / other;
            sum += ew_value(g, e) * (kind >= EW_ADJACENCY ? along : vector[u * stride] / own - along);
        }
        squares += sum * sum;
    }
    assert_close(sqrt(squares), 0, 1e-8 * fabs(kind == EW_RENORMALIZED ? 1 - value : value) + 1e-9);
}

/* `all` holds every eigenvalue, ascending. */
ORACLE static void check_spectrum(ew_task *t, const ew_graph *g, ew_laplacian_kind kind, bool largest,
                                  const double *all) {
    size_t k = EW_MIN(K, g->n), first = largest ? g->n - k : 0;
    double *rows = must_alloc(t, g->n * k, sizeof *rows), *strength = must_alloc(t, g->n, sizeof *strength);
    ew_spectrum s;
    assert_ok(ew_find_spectrum(t, g, &(ew_spectrum_request){kind, k, largest}, &s));
    assert_int_equal(s.count, k);
    assert_ok(ew_spectrum_rows(t, &s, rows));
    for (ew_node u = 0; u < g->n; u++)
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
            strength[u] += ew_value(g, e);
    for (size_t j = 0; j < k; j++) {
        double highest = 0, lowest = 0;
        assert_close(s.pairs[j].value, all[first + j], 1e-10);
        check_residual(g, kind, rows + j, k, s.pairs[j].value, strength);
        for (size_t i = 0; i <= j; i++) {
            double product = 0;
            for (ew_node u = 0; u < g->n; u++) {
                product += rows[u * k + i] * rows[u * k + j];
                highest = fmax(highest, rows[u * k + j]);
                lowest = fmin(lowest, rows[u * k + j]);
            }
            assert_close(product, i == j, 1e-10);
        }
        assert_true(highest >= -lowest * (1 - 1e-6));
    }
    size_t after_cut = largest ? first : k;
    assert_int_equal(s.cuts_repeat, k < g->n && all[after_cut] - all[after_cut - 1] < 1e-11);
}

static void check_against_lapack(ew_task *t, const ew_graph *g) {
    for (size_t i = 0; i < EW_COUNT(kinds); i++) {
        const double *all = lapack_values(t, dense_laplacian(t, g, kinds[i]), g->n, 'N');
        FOR_EACH_ISA(t) {
            if (kinds[i] >= EW_ADJACENCY && t->isa != ew_best_isa())
                continue; /* they run the same vector code as the others */
            check_spectrum(t, g, kinds[i], false, all);
            check_spectrum(t, g, kinds[i], true, all);
        }
    }
}

static void random_graphs_match_lapack(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 36; seed++) {
        ew_node most_nodes = seed < SIZED(12, 7) ? 450 : FEW_NODES;
        check_against_lapack(t, view_of(t, random_dataset(t, seed, most_nodes, seed % 5 ? WEIGHTED : 0)));
    }
}

/* Node u of a torus with these sides is joined to the next along each. With sides of 2 that is a hypercube. */
static const ew_graph *torus(ew_task *t, const ew_node *sides, size_t dimensions, double **all) {
    ew_node n = 1;
    for (size_t d = 0; d < dimensions; d++)
        n *= sides[d];
    ew_node *ends = must_alloc(t, 2 * n * dimensions, sizeof *ends);
    *all = must_alloc(t, n, sizeof **all);
    for (ew_node u = 0; u < n; u++)
        for (ew_node d = 0, stride = 1; d < dimensions; stride *= sides[d++]) {
            ew_node at = u / stride % sides[d];
            ends[d * n + u] = u;
            ends[(dimensions + d) * n + u] = u - at * stride + (at + 1) % sides[d] * stride;
            (*all)[u] += (sides[d] == 2 ? 1 : 2) * (1 - cos(2 * M_PI * at / sides[d]));
        }
    assert_int_equal(LAPACKE_dlasrt('I', (int)n, *all), 0);
    ew_graph *g = must_alloc(t, 1, sizeof *g);
    assert_ok(ew_graph_from_edges(t, &(ew_edge_list){n, n * dimensions, ends, ends + n * dimensions}, g));
    return g;
}

static void repeated_eigenvalues_match_their_closed_forms(void **state) {
    enum { RING = SIZED(3000, 1000) };
    static const struct {
        size_t dimensions;
        ew_node sides[9];
    } tori[] = {{1, {RING}}, {1, {RING + 1}}, {2, {30, 30}}, {3, {9, 9, 9}}, {9, {2, 2, 2, 2, 2, 2, 2, 2, 2}}};
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(tori); i++) {
        double *all;
        const ew_graph *g = torus(t, tori[i].sides, tori[i].dimensions, &all);
        check_spectrum(t, g, EW_COMBINATORIAL, false, all);
        check_spectrum(t, g, EW_COMBINATORIAL, true, all);
    }
}

/* A chord across a ring lifts one eigenvalue far above 4. The others interlace with the ring's own, which come in
 * pairs. */
static void a_cluster_is_found_behind_an_outlier(void **state) {
    enum { N = SIZED(15000, 4500) };
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 0; u < N; u++)
        assert_ok(ew_buffer_printf(t, &edges, "%d-%d ", u, (u + 1) % N));
    assert_ok(ew_buffer_printf(t, &edges, "0-%d", N / 3));
    const ew_graph *g = view_of(t, dataset_of(t, edges.data));
    double *rows = must_alloc(t, N * K, sizeof *rows);
    ew_spectrum s;
    t->failing_check = 60000; /* filters alone would need more checks than this */
    assert_ok(ew_find_spectrum(t, g, &(ew_spectrum_request){EW_COMBINATORIAL, K, true}, &s));
    assert_ok(ew_spectrum_rows(t, &s, rows));
    assert_close(s.pairs[K - 1].value, 2 + 2 * M_SQRT2, 1e-10);
    for (int j = 0; j < K - 1; j++) {
        int waves = j / 2 + 1, at = K - 2 - j;
        assert_true(s.pairs[at].value > 2 + 2 * cos(2 * M_PI * waves / N) - 1e-12);
        assert_true(s.pairs[at].value < 2 + 2 * cos(2 * M_PI * (waves - 1 + j % 2) / N) + 1e-12);
        check_residual(g, EW_COMBINATORIAL, rows + at, K, s.pairs[at].value, NULL);
    }
}

static void complete_graphs_and_stars_have_few_eigenvalues(void **state) {
    enum { N = 230 };
    ew_task *t = *state;
    for (int hubs = 1; hubs <= N; hubs += N - 1) {
        ew_buffer edges = {0};
        for (int u = 0; u < hubs; u++)
            for (int v = u + 1; v < N; v++)
                assert_ok(ew_buffer_printf(t, &edges, "%d-%d ", u, v));
        check_against_lapack(t, view_of(t, dataset_of(t, edges.data)));
    }
}

/* A ring with chords, whose weights span six orders of magnitude: no polynomial of a sane degree would do. */
static const ew_graph *uneven_ring(ew_task *t) {
    enum { N = 260 };
    ew_buffer edges = {0};
    ew_random random = {1};
    for (int u = 0; u < N; u++)
        assert_ok(ew_buffer_printf(t, &edges, "%d-%d:%.9f %d-%d:0.01 ", u, (u + 1) % N,
                                   pow(10, 6 * ew_random_unit(&random) - 3), u, (int)ew_random_below(&random, N)));
    return view_of(t, dataset_of(t, edges.data));
}

static void uneven_weights_converge(void **state) {
    check_against_lapack(*state, uneven_ring(*state));
}

static ew_status find_low_end(ew_task *t, const void *graph) {
    return ew_find_spectrum(t, graph, &(ew_spectrum_request){EW_COMBINATORIAL, 3}, &(ew_spectrum){0});
}

static void the_sparse_solver_survives_faults_and_ignores_threads(void **state) {
    ew_task *t = *state;
    double *all;
    sweep_faults(find_low_end, uneven_ring(t));
    const ew_graph *g = torus(t, (ew_node[]){900, 5}, 2, &all);
    ew_spectrum found[2];
    for (int i = 0; i < 2; i++) {
        t->threads = i ? 3 : 1;
        assert_ok(ew_find_spectrum(t, g, &(ew_spectrum_request){EW_SYMMETRIC, K}, &found[i]));
    }
    for (size_t j = 0; j < K; j++)
        assert_memory_equal(found[0].pairs[j].entries, found[1].pairs[j].entries, g->n * sizeof(double));
}

/* The sizes end a block of reflections in each possible way. */
static void large_dense_spectra_are_right_on_any_threads(void **state) {
    ew_task *t = *state;
    for (ew_node n = 256; n <= 258; n++) {
        double *all;
        const ew_graph *g = torus(t, (ew_node[]){n}, 1, &all);
        ew_spectrum found[2];
        for (int i = 0; i < 2; i++) {
            t->threads = i ? 3 : 1;
            assert_ok(ew_find_spectrum(t, g, &(ew_spectrum_request){EW_COMBINATORIAL, n - n % 2 * 100}, &found[i]));
        }
        for (size_t j = 0; j < found[0].count; j++) {
            assert_close(found[0].pairs[j].value, all[j], 1e-12);
            check_residual(g, EW_COMBINATORIAL, found[0].pairs[j].entries, 1, all[j], NULL);
            assert_memory_equal(found[0].pairs[j].entries, found[1].pairs[j].entries, n * sizeof(double));
        }
    }
}

static ew_panels random_signals(ew_task *t, ew_node n, unsigned width, uint64_t seed) {
    ew_panels signals;
    ew_random random = {seed};
    assert_ok(ew_panels_new(t, n, width, 2, &signals));
    for (size_t i = 0; i < n * ew_panels_columns(signals); i++)
        *ew_panels_at(signals, i % n, i / n) = random_normal(&random);
    return signals;
}

static void the_inverse_transform_returns_the_signal(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        const ew_graph *g = view_of(t, random_dataset(t, seed, FEW_NODES, WEIGHTED));
        ew_panels signals = random_signals(t, g->n, seed % 5 ? EW_PANEL : 1, seed), coefficients, back;
        ew_spectrum s;
        assert_ok(ew_panels_new(t, g->n, signals.width, signals.count, &coefficients));
        assert_ok(ew_panels_new(t, g->n, signals.width, signals.count, &back));
        assert_ok(ew_find_spectrum(t, g, &(ew_spectrum_request){kinds[seed / 6 % 2], g->n}, &s));
        assert_ok(ew_fourier(t, &s, signals, coefficients));
        assert_ok(ew_fourier_inverse(t, &s, coefficients, back));
        for (size_t i = 0; i < signals.rows * ew_panels_columns(signals); i++)
            assert_close(back.data[i], signals.data[i], 1e-12);
    }
}

static double gain_of(const ew_filter *f, double value) {
    if (f->response == EW_POLYNOMIAL)
        return f->coefficients[0] + value * (f->coefficients[1] + value * f->coefficients[2]);
    double s = f->kind >= EW_ADJACENCY ? value / f->lambda_max : 2 * value / f->lambda_max - 1;
    if (f->response == EW_CHEBYSHEV)
        return f->coefficients[0] + f->coefficients[1] * s + f->coefficients[2] * (2 * s * s - 1);
    if (f->response == EW_HEAT)
        return fabs(value) < 1e-11 ? 1 : exp(-f->time * value);
    return (value <= f->cutoff + 1e-11) == (f->response == EW_LOW_PASS);
}

/* For heat, this is the matrix exponential. */
static void check_filter(ew_task *t, const ew_graph *g, const ew_filter *f, unsigned width) {
    double *basis = dense_laplacian(t, g, f->kind), *values = lapack_values(t, basis, g->n, 'V');
    double *expected = must_alloc(t, g->n, sizeof *expected);
    ew_panels signals = random_signals(t, g->n, width, 0);
    size_t column = ew_panels_columns(signals) - 1;
    for (size_t j = 0; j < g->n; j++) {
        double coefficient = 0;
        for (ew_node u = 0; u < g->n; u++)
            coefficient += basis[j * g->n + u] * *ew_panels_at(signals, u, column);
        for (ew_node u = 0; u < g->n; u++)
            expected[u] += basis[j * g->n + u] * gain_of(f, values[j]) * coefficient;
    }
    FOR_EACH_ISA(t) {
        signals = random_signals(t, g->n, width, 0);
        assert_ok(ew_apply_filter(t, g, f, signals));
        for (ew_node u = 0; u < g->n; u++)
            assert_close(*ew_panels_at(signals, u, column), expected[u], 1e-9);
    }
}

static void filters_match_their_definitions(void **state) {
    static const double coefficients[] = {1, -0.5, 0.125};
    static const ew_filter filters[] = {
        {.response = EW_HEAT, .time = 0},
        {.response = EW_HEAT, .time = 1e-3},
        {.response = EW_HEAT, .time = 1},
        {.response = EW_HEAT, .time = 50},
        {.response = EW_HEAT, .time = 1e12},
        {.response = EW_LOW_PASS, .cutoff = 0},
        {.response = EW_LOW_PASS, .cutoff = 1},
        {.response = EW_HIGH_PASS, .cutoff = 0.7},
        {.response = EW_HIGH_PASS, .cutoff = 1000},
        {.response = EW_LOW_PASS, .cutoff = -0.1},
        {.response = EW_HIGH_PASS, .cutoff = -1000},
        {.response = EW_CHEBYSHEV, .coefficients = coefficients, .count = 3, .lambda_max = 3},
        {.response = EW_POLYNOMIAL, .coefficients = coefficients, .count = 3}};
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 48; seed++)
        for (size_t i = 0; i < EW_COUNT(filters); i++) {
            ew_filter f = filters[i];
            f.kind = kinds[seed / 6 % 4];
            f.time = fmin(f.time, f.kind == EW_ADJACENCY ? 0.5 : f.kind == EW_RENORMALIZED ? 10 : INFINITY);
            check_filter(t, view_of(t, random_dataset(t, seed, FEW_NODES, seed < 24 ? WEIGHTED : 0)), &f,
                         seed % 5 ? EW_PANEL : 1);
        }
}

/* On one edge of weight w, e^(−A) takes (1, 0) to (cosh w, −sinh w). */
static void heat_that_grows_on_one_component_spares_another(void **state) {
    ew_task *t = *state;
    const ew_graph *g = view_of(t, dataset_of(t, "a-b:300 c-d:1"));
    ew_panels signal;
    assert_ok(ew_panels_new(t, 4, 1, 1, &signal));
    signal.data[0] = signal.data[2] = 1;
    assert_ok(ew_apply_filter(t, g, &(ew_filter){EW_ADJACENCY, EW_HEAT, 1}, signal));
    assert_close(signal.data[0], cosh(300), 1e-10);
    assert_close(signal.data[3], -sinh(1), 1e-10);
}

static void a_low_pass_on_a_long_ring_keeps_just_the_slow_wave(void **state) {
    enum { N = 2000, SLOW = 14, FAST = 15 };
    ew_task *t = *state;
    double *all;
    const ew_graph *g = torus(t, (ew_node[]){N}, 1, &all);
    ew_panels signal;
    assert_ok(ew_panels_new(t, N, 1, 1, &signal));
    for (int u = 0; u < N; u++)
        signal.data[u] = sin(2 * M_PI * SLOW * u / N) + cos(2 * M_PI * FAST * u / N);
    assert_ok(ew_apply_filter(t, g, &(ew_filter){.response = EW_LOW_PASS, .cutoff = all[2 * SLOW]}, signal));
    for (int u = 0; u < N; u++)
        assert_close(signal.data[u], sin(2 * M_PI * SLOW * u / N), 1e-7);
}

UNIT_TESTS(UNIT_TEST(random_graphs_match_lapack), UNIT_TEST(repeated_eigenvalues_match_their_closed_forms),
           UNIT_TEST(a_cluster_is_found_behind_an_outlier), UNIT_TEST(complete_graphs_and_stars_have_few_eigenvalues),
           UNIT_TEST(uneven_weights_converge), UNIT_TEST(large_dense_spectra_are_right_on_any_threads),
           UNIT_TEST(the_sparse_solver_survives_faults_and_ignores_threads),
           UNIT_TEST(the_inverse_transform_returns_the_signal), UNIT_TEST(filters_match_their_definitions),
           UNIT_TEST(heat_that_grows_on_one_component_spares_another),
           UNIT_TEST(a_low_pass_on_a_long_ring_keeps_just_the_slow_wave))
