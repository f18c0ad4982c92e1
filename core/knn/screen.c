#include "core/knn/screen.h"

#include <assert.h>
#include <float.h>
#include <math.h>

enum {
    BLOCK_TARGETS = 1024,         /* are gathered at once, and stay in the cache while the queries pass */
    TILE_TARGETS = 48,            /* are multiplied at once, so that their products stay in the fastest cache */
    PIECE_QUERIES = 256,          /* share the gathering of each block */
    MAX_PANEL_ELEMENTS = 1 << 19, /* very wide vectors have fewer columns in a panel */
    QUERIES_AHEAD = 8,
    FLOATS_IN_LINE = 16,
};

static const double MAX_UNDERFLOW = 1e-30; /* more than products of floats lose where they are too small to hold */

/* Points. */

typedef struct {
    ew_screen *screen;
    double *center;  /* [width], or NULL */
    double rounding; /* bounds the error of a product and its test, as a share of (|x|² + |y|²) / 2 */
} conversion;

static void convert_rows(void *context, ew_piece piece) {
    const conversion *v = context;
    const ew_screen *s = v->screen;
    const ew_column *c = s->search->vectors;
    ew_knn_metric metric = s->search->metric;
    float *values = s->points.is_sparse ? s->points.sparse.values : s->points.dense.values;
    for (size_t row = piece.begin; row < piece.end; row++) {
        double scale = 1 / (metric == EW_KNN_COSINE ? s->lengths[row] : s->unit), square = 0;
        size_t begin = ew_row_begin(c, row), end = isnan(s->lengths[row]) ? begin : ew_row_begin(c, row + 1);
        for (size_t at = begin; at < end; at++) {
            double x = (ew_element_number(c, at) - (v->center ? v->center[at - begin] : 0)) * scale;
            values[at] = (float)x;
            square += x * x;
        }
        s->offsets[row] = (float)(square / 2 * ((metric == EW_KNN_EUCLIDEAN) - v->rounding));
        s->handicaps[row] = s->thresholds[row] = INFINITY;
    }
}

/* Distances between points far from the origin would drown in rounding. Any point among them serves as the centre, so
 * it is the mean of a few. */
static ew_status find_center(ew_task *t, const ew_column *c, ew_point_list targets, double **center) {
    enum { SAMPLE = 256 };
    size_t count = EW_MIN(targets.count, SAMPLE);
    EW_NEW(t, *center, c->width);
    for (size_t i = 0; i < count; i++) {
        size_t begin = ew_row_begin(c, targets.rows[i * targets.count / count]);
        for (size_t j = 0; j < c->width; j++)
            (*center)[j] += ew_element_number(c, begin + j) / (double)count;
    }
    return EW_OK;
}

static ew_status make_points(ew_task *t, ew_screen *s, ew_point_list targets) {
    const ew_column *c = s->search->vectors;
    size_t rows = s->search->rows, longest = 0;
    conversion v = {s};
    float *values;
    for (size_t row = 0; row < rows; row++) {
        longest = EW_MAX(longest, ew_row_begin(c, row + 1) - ew_row_begin(c, row));
        s->unit = s->lengths[row] > s->unit ? s->lengths[row] : s->unit;
    }
    if (s->search->metric == EW_KNN_COSINE || s->unit == 0)
        s->unit = 1;
    v.rounding = (double)(longest + 6) * FLT_EPSILON; /* twice the usual bound for a sum of so many products */
    if (s->search->metric == EW_KNN_EUCLIDEAN && c->shape == EW_FIXED)
        EW_TRY(find_center(t, c, targets, &v.center));
    EW_NEW(t, values, ew_row_begin(c, rows));
    s->points = c->shape == EW_SPARSE
                    ? (ew_features){rows, c->width, true, .sparse = {rows, c->width, c->offsets, c->indices, values}}
                    : ew_features_of((ew_matrix){rows, c->width, values});
    return ew_for(t, ew_pieces_of_vectors(c, rows), convert_rows, &v);
}

ew_status ew_screen_open(ew_task *t, const ew_knn_search *search, const double *lengths, ew_point_list queries,
                         ew_point_list targets, size_t k, ew_screen *s) {
    assert(k > 0);
    ew_keyed *room;
    *s = (ew_screen){t, search, lengths};
    EW_NEW(t, s->offsets, search->rows);
    EW_NEW(t, s->handicaps, search->rows);
    EW_NEW(t, s->thresholds, search->rows);
    EW_NEW(t, s->nearest, search->rows);
    EW_NEW(t, room, queries.count * k);
    EW_TRY(make_points(t, s, targets));
    for (size_t i = 0; i < targets.count; i++)
        s->handicaps[targets.rows[i]] = s->offsets[targets.rows[i]];
    for (size_t i = 0; i < queries.count; i++) {
        s->nearest[queries.rows[i]] = (ew_top_k){k, .items = {room + i * k, .capacity = k * sizeof *room}};
        ew_screen_forget(s, queries.rows[i]);
    }
    return EW_OK;
}

void ew_screen_forget(const ew_screen *s, uint32_t query) {
    ew_top_k_clear(&s->nearest[query]);
    s->thresholds[query] = -INFINITY;
}

/* Keeping the nearest. */

/* A top-k keeps the lowest keys, so the key of a similarity is inverted. */
static uint64_t key_mask(const ew_screen *s) {
    return s->search->metric == EW_KNN_EUCLIDEAN ? 0 : UINT64_MAX;
}

double ew_screen_score(const ew_screen *s, ew_keyed item) {
    return ew_f64_of_key(item.key ^ key_mask(s));
}

static ew_status offer(ew_task *t, const ew_screen *s, uint32_t query, uint32_t target, double score) {
    EW_TRY(ew_top_k_offer(t, &s->nearest[query], (ew_keyed){ew_key_of_f64(score) ^ key_mask(s), {target}}));
    const ew_keyed *last = ew_top_k_threshold(&s->nearest[query]);
    if (last) {
        double scaled = ew_screen_score(s, *last) / s->unit;
        double nearness = s->search->metric == EW_KNN_EUCLIDEAN ? -scaled * scaled / 2 : scaled / s->unit;
        double threshold = nearness + s->offsets[query];
        s->thresholds[query] = (float)(threshold - fabs(threshold) * FLT_EPSILON - MAX_UNDERFLOW);
    }
    return EW_OK;
}

static ew_status score_pair(ew_task *t, const ew_screen *s, uint32_t query, uint32_t target, float product,
                            bool mutual) {
    const ew_column *c = s->search->vectors;
    double score = ew_vector_score(t, s->search->metric, (ew_vector_cell){c, query}, s->lengths[query],
                                   (ew_vector_cell){c, target});
    if (product - s->handicaps[target] > s->thresholds[query])
        EW_TRY(offer(t, s, query, target, score));
    if (mutual && product - s->handicaps[query] > s->thresholds[target])
        EW_TRY(offer(t, s, target, query, score));
    return EW_OK;
}

/* Products. */

typedef struct {
    const ew_screen *screen;
    bool mutual;
    ew_point_list queries, targets; /* of this panel and this block */
    ew_features block;              /* the targets' points */
    ew_matrix columns;              /* [width][queries]: the queries' points */
    ew_knn_panel panel;
    float products[TILE_TARGETS * EW_PANEL_COLUMNS];
} comparison;

/* Writes the queries' points, times `factor`, into their columns. So 0 clears what sparse points have left there. */
static void fill_columns(comparison *c, float factor) {
    const ew_features *x = &c->screen->points;
    size_t count = c->columns.columns = c->queries.count;
    for (size_t q = 0; q < count; q++) {
        size_t row = c->queries.rows[q], soon = c->queries.rows[EW_MIN(q + QUERIES_AHEAD, count - 1)];
        for (size_t j = 0; !x->is_sparse && j < x->columns; j += FLOATS_IN_LINE)
            __builtin_prefetch(ew_matrix_row(&x->dense, soon) + j);
        if (x->is_sparse)
            for (uint64_t at = x->sparse.offsets[row]; at < x->sparse.offsets[row + 1]; at++)
                c->columns.values[x->sparse.indices[at] * count + q] = factor * x->sparse.values[at];
        else
            for (size_t j = 0; j < x->columns; j++)
                c->columns.values[j * count + q] = factor * ew_matrix_row(&x->dense, row)[j];
    }
}

static ew_status screen_target(ew_task *t, comparison *c, uint32_t target, const float *products) {
    const ew_screen *s = c->screen;
    uint64_t promising = EW_SIMD_PICK(t, ew_promising_products)(
        products, c->queries.count, &c->panel, s->handicaps[target], c->mutual ? s->thresholds[target] : INFINITY);
    for (; promising; promising &= promising - 1) {
        int q = __builtin_ctzll(promising);
        uint32_t query = c->queries.rows[q];
        if (query != target)
            EW_TRY(score_pair(t, s, query, target, products[q], c->mutual));
        c->panel.thresholds[q] = s->thresholds[query];
    }
    return EW_OK;
}

static ew_status compare_panel(ew_task *t, comparison *c) {
    for (size_t q = 0; q < c->queries.count; q++) {
        c->panel.handicaps[q] = c->mutual ? c->screen->handicaps[c->queries.rows[q]] : INFINITY;
        c->panel.thresholds[q] = c->screen->thresholds[c->queries.rows[q]];
    }
    fill_columns(c, 1);
    for (size_t first = 0; first < c->targets.count; first += TILE_TARGETS) {
        ew_features tile = ew_features_slice(&c->block, first, EW_MIN(first + TILE_TARGETS, c->targets.count));
        ew_matrix products = {tile.rows, c->queries.count, c->products};
        EW_TRY(ew_features_product(t, &tile, &c->columns, &products));
        for (size_t i = 0; i < tile.rows; i++)
            EW_TRY(screen_target(t, c, c->targets.rows[first + i], ew_matrix_row(&products, i)));
    }
    if (c->block.is_sparse)
        fill_columns(c, 0);
    return EW_OK;
}

static ew_status compare(ew_task *t, const ew_screen *s, ew_point_list queries, ew_point_list targets, bool mutual) {
    size_t width = s->points.columns, per_panel = EW_MIN(EW_PANEL_COLUMNS, 1 + MAX_PANEL_ELEMENTS / (width + 1));
    comparison c = {s, mutual};
    EW_TRY(ew_matrix_new(t, width, EW_MIN(per_panel, queries.count), &c.columns));
    for (size_t first = 0; first < targets.count; first += BLOCK_TARGETS) {
        c.targets = ew_part_of_points(targets, first, BLOCK_TARGETS);
        EW_TRY(ew_features_take(t, &s->points, c.targets.rows, c.targets.count, &c.block));
        for (size_t q = 0; q < queries.count; q += per_panel) {
            c.queries = ew_part_of_points(queries, q, per_panel);
            EW_TRY(compare_panel(t, &c));
        }
        ew_features_free(t, &c.block);
    }
    return EW_OK;
}

void ew_screen_compare(const ew_screen *s, ew_point_list queries, ew_point_list targets, bool mutual) {
    ew_task alone;
    ew_task_open_child(&alone, s->task);
    alone.threads = 1;
    (void)compare(&alone, s, queries, targets, mutual);
    ew_task_close(&alone);
}

typedef struct {
    const ew_screen *screen;
    ew_point_list queries, targets;
} long_comparison;

static void compare_piece(void *context, ew_piece piece) {
    const long_comparison *c = context;
    ew_screen_compare(c->screen, ew_part_of_points(c->queries, piece.begin, piece.end - piece.begin), c->targets,
                      false);
}

ew_status ew_screen_compare_all(ew_task *t, const ew_screen *s, ew_point_list queries, ew_point_list targets) {
    return ew_for_progress(t, ew_pieces_of(queries.count, PIECE_QUERIES), compare_piece,
                           &(long_comparison){s, queries, targets});
}
