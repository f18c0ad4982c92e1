#include "core/spectral/filter.h"

#include <assert.h>
#include <math.h>

#include "core/base/random.h"
#include "core/linalg/chebyshev.h"
#include "core/linalg/eigen.h"
#include "core/paths/components.h"
#include "core/spectral/fourier.h"

static const double NEGLIGIBLE = 1e-15;

/* Heat that would take more terms than this has left only the lowest frequencies, and those are found instead. */
enum { MAX_HEAT_TERMS = 20000, SPARE_TERMS = 16 };
enum { ROWS_PER_PIECE = 1 << 13 };
enum { STAGE_LENGTH = 4, MAX_STAGES = 5000 }; /* see heat_in_stages() */
enum { MAX_STEP_TERMS = 2000, STEP_SHARPNESS = 30, MIN_COUNTED_NODES = 1000 };
static const double COUNTING_ERROR = 0.2; /* the relative error allowed for in an estimated count of eigenvalues */

/* A polynomial in L, summed from its highest term down. */
typedef struct {
    ew_graph_matrix laplacian;
    ew_graph_matrix similar; /* see scale_at() */
    double unit;             /* makes the largest scale 1, so that no signal overflows */
    double low, high;        /* the interval that Chebyshev polynomials are scaled to */
    bool chebyshev;          /* whether the coefficients are those of Chebyshev polynomials, and not of powers */
    const double *coefficients;
    uint32_t degree;
    ew_panels signal, last, older;
} series;

/* With M = diag(d) + S·A·S, the product would read two numbers for each neighbour. But S·M = (diag(d) + S²·A)·S, so the
 * series is summed for S·x, with a matrix that has no scale on its right. */
static double scale_at(const series *s, size_t u) {
    return s->laplacian.right && s->laplacian.right[u] != 0 ? s->laplacian.right[u] * s->unit : 1;
}

static void begin_rows(void *context, ew_piece piece) {
    const series s = *(const series *)context;
    for (size_t u = piece.begin, width = s.signal.width; u < piece.end; u++)
        for (size_t i = u * width; i < (u + 1) * width; i++)
            s.last.data[i] = s.coefficients[s.degree] * (s.signal.data[i] *= scale_at(&s, u));
}

static void end_rows(void *context, ew_piece piece) {
    const series s = *(const series *)context;
    for (size_t u = piece.begin, width = s.signal.width; u < piece.end; u++)
        for (size_t i = u * width; i < (u + 1) * width; i++)
            s.signal.data[i] = s.last.data[i] / scale_at(&s, u);
}

static ew_status take_step(ew_task *t, void *context, uint32_t term, ew_spmv_scalars step) {
    series *s = context;
    EW_SWAP(s->last, s->older);
    EW_TRY(ew_spmv_and_add(t, &s->similar, step, s->signal.width, s->older.data, s->coefficients[term], s->signal.data,
                           s->last.data));
    return ew_progress(t, 1 - (double)term / s->degree);
}

static ew_status sum_panel(ew_task *t, series *s) {
    ew_pieces rows = ew_pieces_of(s->laplacian.graph->n, ROWS_PER_PIECE);
    EW_TRY(ew_for(t, rows, begin_rows, s));
    if (s->chebyshev)
        EW_TRY(ew_chebyshev_sum(t, &(ew_chebyshev){s->low, s->high, s->degree, take_step, s}));
    else
        for (uint32_t term = s->degree; term-- > 0;) /* Horner's rule */
            EW_TRY(take_step(t, s, term, (ew_spmv_scalars){1}));
    return ew_for(t, rows, end_rows, s);
}

static ew_status make_similar(ew_task *t, series *s) {
    const ew_graph_matrix m = s->similar = s->laplacian;
    if (!m.right)
        return EW_OK;
    double *left, largest = 0;
    EW_NEW(t, left, m.graph->n);
    for (ew_node u = 0; u < m.graph->n; u++) {
        left[u] = m.left[u] * m.right[u];
        largest = EW_MAX(largest, m.right[u]);
    }
    s->similar.left = left;
    s->similar.right = NULL;
    s->unit = 1 / largest;
    return EW_OK;
}

static ew_status sum_series(ew_task *t, series *s, ew_panels signals) {
    ew_scope scope = ew_scope_open(t);
    EW_TRY(make_similar(t, s));
    EW_TRY(ew_panels_new(t, signals.rows, signals.width, 1, &s->last));
    EW_TRY(ew_panels_new(t, signals.rows, signals.width, 1, &s->older));
    ew_phases phases = ew_phases_begin(t, (double)signals.count);
    for (size_t i = 0; i < signals.count; i++) {
        ew_phase(&phases, NULL, 1);
        s->signal = ew_panels_slice(signals, i, 1);
        EW_TRY(sum_panel(t, s));
    }
    ew_phases_end(&phases);
    ew_scope_close(t, scope);
    return EW_OK;
}

/* How many terms the heat kernel needs. With a = time · (high − low) / 2, the terms fall like e^(−i²/2a). */
static double heat_terms(double a) {
    return sqrt(-2 * a * log(NEGLIGIBLE)) + SPARE_TERMS;
}

/* e^(−a(s + 1)) = e^(−a)·(I₀(a) + 2 Σ (−1)ⁱ Iᵢ(a) Tᵢ(s)). The ratios of the Bessel functions are stable downwards
 * (Miller's method), and their scale follows from the value 1 at s = −1. The whole is multiplied by `factor`. */
static ew_status expand_heat(ew_task *t, double a, double factor, series *s) {
    uint32_t terms = (uint32_t)heat_terms(a);
    double *c, sum = 1;
    EW_NEW(t, c, terms + 1);
    for (uint32_t i = terms - 1; i > 0; i--)
        c[i] = a / (2 * i + a * c[i + 1]);
    c[0] = 1;
    c[1] *= 2;
    for (uint32_t i = 1; i < terms; i++) {
        c[i] *= -c[i - 1];
        sum += fabs(c[i]);
    }
    for (uint32_t i = 0; i < terms; i++) {
        s->degree = fabs(c[i] / sum) > NEGLIGIBLE ? i : s->degree;
        c[i] = c[i] / sum * factor;
    }
    s->coefficients = c;
    s->chebyshev = true;
    return EW_OK;
}

/* Negative eigenvalues make heat grow. One series for the whole time would have terms of e^(−time·low), whose rounding
 * would swamp whatever grows more slowly. So the time is cut into short stages. */
static ew_status heat_in_stages(ew_task *t, series *s, double time, ew_panels signals) {
    double stages = ceil(time * s->high / STAGE_LENGTH);
    if (stages > MAX_STAGES)
        return ew_fail_param(t, EW_TOO_LARGE, "time",
                             "With this matrix, 'time' can be %.3g at most. For heat that spreads and never grows, use "
                             "kind=combinatorial or kind=symmetric.",
                             MAX_STAGES * STAGE_LENGTH / s->high);
    double a = stages > 0 ? time * s->high / stages : 0;
    EW_TRY(expand_heat(t, a, exp(a), s));
    ew_phases phases = ew_phases_begin(t, stages);
    for (int stage = 0; stage < (int)stages; stage++) {
        ew_phase(&phases, NULL, 1);
        EW_TRY(sum_series(t, s, signals));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

/* A smooth step that is 1 at one end of the spectrum, and has fallen to nearly 0 after the share `reach` of its width.
 * Jackson's damping removes its ripples (Weisse, Wellein, Alvermann and Fehske 2006). */
static ew_status expand_step(ew_task *t, double reach, bool from_top, series *s) {
    uint32_t terms = (uint32_t)fmin(MAX_STEP_TERMS, STEP_SHARPNESS / sqrt(reach));
    double *c, blur = M_PI / (terms + 1), angle = fmin(M_PI, acos(2 * reach - 1) + 3 * blur);
    EW_NEW(t, c, terms);
    c[0] = 1 - angle / M_PI;
    for (uint32_t i = 1; i < terms; i++) {
        double damping = ((terms + 1 - i) * cos(i * blur) + sin(i * blur) / tan(blur)) / (terms + 1);
        c[i] = (from_top && i % 2 ? 2 : -2) * sin(i * angle) / (M_PI * i) * damping;
    }
    s->coefficients = c;
    s->degree = terms - 1;
    s->chebyshev = true;
    return EW_OK;
}

/* Finding ever more eigenvectors until there are enough, or too many, would take long, so their number is estimated
 * first. It is the trace of step(L), which is the mean of xᵀ·step(L)·x over vectors x of random signs (Hutchinson's
 * estimator). Only the largest component is counted. */
static ew_status estimate_count(ew_task *t, series s, ew_spectrum_request *side) {
    double reach = (side->largest ? s.high - side->cutoff : side->cutoff - s.low) / (s.high - s.low);
    ew_scope scope = ew_scope_open(t);
    ew_components c;
    EW_TRY(ew_weak_components(t, s.laplacian.graph, &c));
    uint32_t nodes = c.count ? ew_component_size(&c, 0) : 0;
    if (nodes > MIN_COUNTED_NODES && reach > 0) {
        ew_panels signs, filtered;
        ew_random random = {0};
        double products[EW_PANEL][EW_PANEL], count = 0;
        EW_TRY(ew_panels_new(t, s.laplacian.graph->n, EW_PANEL, 1, &signs));
        EW_TRY(ew_panels_new(t, s.laplacian.graph->n, EW_PANEL, 1, &filtered));
        for (size_t i = 0; i < (size_t)nodes * EW_PANEL; i++)
            *ew_panels_at(signs, c.nodes[i / EW_PANEL], i % EW_PANEL) = ew_random_below(&random, 2) ? 1 : -1;
        EW_TRY(ew_panel_copy(t, filtered, signs));
        EW_TRY(expand_step(t, reach, side->largest, &s));
        EW_TRY(sum_series(t, &s, filtered));
        EW_TRY(ew_panels_inner(t, signs, filtered, *products));
        for (unsigned i = 0; i < EW_PANEL; i++)
            count += products[i][i] / EW_PANEL;
        side->expected = (size_t)fmax(count / (1 + COUNTING_ERROR), 0);
        if (nodes > EW_MAX_DENSE_ROWS && side->expected > EW_MAX_BELOW_CUTOFF)
            return ew_refuse_cutoff(t, side, nodes);
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

/* For a response that is constant on the far side of the cutoff, which lies within the bounds. Most eigenvalues of the
 * matrices that are no Laplacians are near 0, so those on the cutoff's other side are the fewer. */
static ew_status filter_exactly(ew_task *t, const series *s, const ew_filter *f, double cutoff, ew_panels signals) {
    const ew_graph *g = s->laplacian.graph;
    ew_spectrum_request side = {f->kind, 0, f->kind >= EW_ADJACENCY && cutoff >= 0, cutoff, f->seed};
    bool removes = f->response == (side.largest ? EW_LOW_PASS : EW_HIGH_PASS); /* what is found, from the signal */
    ew_spectrum found;
    ew_panels coefficients;
    ew_phases phases = ew_phases_begin(t, 1);
    ew_phase(&phases, "counting eigenvalues", 0);
    EW_TRY(estimate_count(t, *s, &side));
    ew_phase(&phases, "eigenvectors", 1);
    EW_TRY(ew_find_spectrum(t, g, &side, &found));
    ew_phases_end(&phases);
    EW_TRY(ew_panels_new(t, found.count, signals.width, signals.count, &coefficients));
    EW_TRY(ew_fourier(t, &found, signals, coefficients));
    for (size_t j = 0; j < found.count; j++) {
        double gain = f->response == EW_HEAT ? exp(-f->time * found.pairs[j].value) : removes ? -1 : 1;
        for (size_t column = 0; column < ew_panels_columns(signals); column++)
            *ew_panels_at(coefficients, j, column) *= gain;
    }
    if (!removes)
        memset(signals.data, 0, signals.rows * ew_panels_columns(signals) * sizeof *signals.data);
    return ew_fourier_inverse(t, &found, coefficients, signals);
}

ew_status ew_apply_filter(ew_task *t, const ew_graph *g, const ew_filter *f, ew_panels signals) {
    assert(signals.rows >= g->n && (f->response < EW_POLYNOMIAL || f->count >= 1));
    assert(f->response != EW_CHEBYSHEV || f->lambda_max > 0);
    series s = {.high = f->lambda_max, .chebyshev = f->response == EW_CHEBYSHEV};
    EW_TRY(ew_laplacian(t, g, f->kind, &s.laplacian));
    if (f->response < EW_POLYNOMIAL)
        EW_TRY(ew_laplacian_bound(t, &s.laplacian, &s.high));
    s.low = f->kind >= EW_ADJACENCY ? -s.high : 0;
    if (f->response >= EW_POLYNOMIAL) {
        s.coefficients = f->coefficients;
        s.degree = (uint32_t)f->count - 1;
    } else if (f->response == EW_HEAT && s.low < 0) {
        return heat_in_stages(t, &s, f->time, signals);
    } else if (f->response == EW_HEAT) {
        double a = f->time * s.high / 2;
        if (heat_terms(a) > MAX_HEAT_TERMS)
            return filter_exactly(t, &s, f, -log(NEGLIGIBLE) / f->time, signals);
        EW_TRY(expand_heat(t, a, 1, &s));
    } else if (f->cutoff < s.high) {
        return filter_exactly(t, &s, f, f->cutoff, signals);
    } else {
        static const double none = 0, all = 1;
        s.coefficients = f->response == EW_LOW_PASS ? &all : &none;
    }
    return sum_series(t, &s, signals);
}
