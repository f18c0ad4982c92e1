#include "core/embed/knn.h"

#include <assert.h>
#include <float.h>

#include "core/base/parallel.h"
#include "core/base/top_k.h"
#include "core/linalg/matmul.h"

enum {
    ELEMENTS_PER_PIECE = 1 << 17,
    TILE_QUERIES = 128,
    TILE_CANDIDATES = 512,
    MAX_TILE_ELEMENTS = 1 << 19, /* very wide vectors have fewer queries in a tile */
};

/* Exact scores. */

static size_t place_of(const ew_column *c, size_t row, size_t element) {
    return c->shape == EW_SPARSE ? c->indices[element] : element - ew_row_begin(c, row);
}

/* NaN for a row that is null or has a null element. */
static double length_of(const ew_column *c, size_t row) {
    double square = 0;
    for (size_t element = ew_row_begin(c, row); element < ew_row_begin(c, row + 1); element++) {
        double x = ew_element_number(c, element);
        square += isfinite(x) ? x * x : NAN;
    }
    return ew_is_null(c, row) ? NAN : sqrt(square);
}

/* Writes a row's stored elements, divided by `divisor`, to their places in dense[c->width]. */
static void scatter_row(const ew_column *c, size_t row, double divisor, double *dense) {
    for (size_t element = ew_row_begin(c, row); element < ew_row_begin(c, row + 1); element++)
        dense[place_of(c, row, element)] = ew_element_number(c, element) / divisor;
}

/* The dot product of a row with dense[c->width]. It adds the square of the row's length to *square. */
static double dot_product(const ew_column *c, size_t row, const double *dense, double *square) {
    double product = 0;
    for (size_t element = ew_row_begin(c, row); element < ew_row_begin(c, row + 1); element++) {
        double x = ew_element_number(c, element);
        product += x * dense[place_of(c, row, element)];
        *square += x * x;
    }
    return product;
}

static void cosines_of_rows(const ew_task *t, const ew_column *c, size_t first, size_t count, const double *unit,
                            double *cosines) {
    if (c->type == EW_F32 && c->shape == EW_FIXED) {
        const float *rows = (const float *)c->values + first * c->width;
        EW_SIMD_PICK(t, ew_cosines)(rows, count, c->width, unit, cosines);
    } else {
        for (size_t i = 0; i < count; i++) {
            double square = 0, product = dot_product(c, first + i, unit, &square);
            cosines[i] = product / sqrt(square);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (fabs(cosines[i]) > 1) /* by rounding */
            cosines[i] = copysign(1, cosines[i]);
}

/* It merges the two rows and subtracts before it squares, so that points far from the origin lose no digits. */
static double distance_of_rows(const ew_column *c, size_t a, size_t b) {
    size_t i = ew_row_begin(c, a), i_end = ew_row_begin(c, a + 1), j = ew_row_begin(c, b),
           j_end = ew_row_begin(c, b + 1);
    double square = 0;
    while (i < i_end || j < j_end) {
        size_t in_a = i < i_end ? place_of(c, a, i) : SIZE_MAX, in_b = j < j_end ? place_of(c, b, j) : SIZE_MAX;
        double x = in_a <= in_b ? ew_element_number(c, i++) : 0, y = in_b <= in_a ? ew_element_number(c, j++) : 0;
        square += (x - y) * (x - y);
    }
    return sqrt(square);
}

static ew_pieces pieces_of_rows(const ew_column *c, size_t rows) {
    return ew_pieces_of(rows, ELEMENTS_PER_PIECE / (1 + ew_row_begin(c, rows) / EW_MAX(rows, 1)));
}

typedef struct {
    const ew_task *task;
    const ew_column *vectors;
    double *unit, *cosines;
} single_query;

static void score_rows(void *context, ew_piece piece) {
    const single_query *q = context;
    cosines_of_rows(q->task, q->vectors, piece.begin, piece.end - piece.begin, q->unit, q->cosines + piece.begin);
}

ew_status ew_knn_cosines(ew_task *t, const ew_column *vectors, size_t rows, size_t query, double *cosines) {
    assert(query < rows);
    single_query q = {t, vectors, .cosines = cosines};
    double length = length_of(vectors, query);
    if (!isnormal(length)) {
        for (size_t row = 0; row < rows; row++)
            cosines[row] = NAN;
        return EW_OK;
    }
    EW_NEW(t, q.unit, vectors->width);
    scatter_row(vectors, query, length, q.unit);
    EW_TRY(ew_for(t, pieces_of_rows(vectors, rows), score_rows, &q));
    ew_free(t, q.unit);
    return EW_OK;
}

/* The search. */

typedef struct {
    ew_task *task;
    const ew_knn_search *search;
    double *lengths; /* [rows]; NaN for a row that is left out */
    float *units;    /* the column's elements, with each row scaled to length 1, or zeros if it cannot be */
    double rounding; /* the most by which a product of two of those can fall short of the true cosine */
    uint32_t *queries;
    size_t k;
    size_t *first_pairs; /* [queries + 1]: where each query's pairs begin */
    ew_knn_pairs *pairs;
} knn;

static bool is_target(const knn *s, size_t row) {
    return !isnan(s->lengths[row]) && (!s->search->targets || s->search->targets[row]);
}

static void normalize_rows(void *context, ew_piece piece) {
    const knn *s = context;
    const ew_column *c = s->search->vectors;
    for (size_t row = piece.begin; row < piece.end; row++) {
        double length = length_of(c, row);
        if ((s->search->excluded && s->search->excluded[row]) || (s->search->metric == EW_KNN_COSINE && length == 0))
            length = NAN;
        s->lengths[row] = length;
        for (size_t element = ew_row_begin(c, row); length > 0 && element < ew_row_begin(c, row + 1); element++)
            s->units[element] = (float)(ew_element_number(c, element) / length);
    }
}

/* Under every metric, the closeness of two rows x and y is
 *     cosine(x, y) * scale(x) * scale(y) - offset(x) - offset(y).
 * It is the cosine itself, or the dot product, or minus half the squared distance: x.y - |x|^2 / 2 - |y|^2 / 2. */
static double scale_of(const knn *s, size_t row) {
    return s->search->metric == EW_KNN_COSINE ? 1 : s->lengths[row];
}

/* It is a little too small, so that rounding in double precision cannot screen a neighbour out. */
static double offset_of(const knn *s, size_t row) {
    return s->search->metric == EW_KNN_EUCLIDEAN ? s->lengths[row] * s->lengths[row] / 2 * (1 - FLT_EPSILON) : 0;
}

/* The queries of one piece. */
typedef struct {
    const uint32_t *rows;
    ew_matrix units; /* [width][queries], for screening */
    double *exact;   /* [queries][width], for scoring; for cosines they have length 1 */
    ew_top_k top[TILE_QUERIES];
    double scale[TILE_QUERIES];
    double cutoff[TILE_QUERIES]; /* the query's offset, plus the closeness of its k-th candidate so far */
} query_tile;

static ew_status open_tile(ew_task *t, const knn *s, ew_piece piece, query_tile *tile) {
    const ew_column *c = s->search->vectors;
    size_t count = piece.end - piece.begin;
    tile->rows = s->queries + piece.begin;
    EW_TRY(ew_matrix_new(t, c->width, count, &tile->units));
    EW_NEW(t, tile->exact, count * c->width);
    for (size_t q = 0; q < count; q++) {
        size_t row = tile->rows[q];
        for (size_t element = ew_row_begin(c, row); element < ew_row_begin(c, row + 1); element++)
            ew_matrix_row(&tile->units, place_of(c, row, element))[q] = s->units[element];
        scatter_row(c, row, s->search->metric == EW_KNN_COSINE ? s->lengths[row] : 1, tile->exact + q * c->width);
        tile->top[q] = (ew_top_k){s->k};
        tile->scale[q] = scale_of(s, row);
        tile->cutoff[q] = -INFINITY;
    }
    return EW_OK;
}

static double exact_score(const knn *s, const query_tile *tile, size_t q, size_t row) {
    const ew_column *c = s->search->vectors;
    double cosine;
    if (s->search->metric == EW_KNN_EUCLIDEAN)
        return distance_of_rows(c, tile->rows[q], row);
    if (s->search->metric == EW_KNN_DOT)
        return dot_product(c, row, tile->exact + q * c->width, &(double){0});
    cosines_of_rows(s->task, c, row, 1, tile->exact + q * c->width, &cosine);
    return cosine;
}

/* The top-k keeps the lowest keys, so the key of a similarity is inverted. */
static uint64_t key_mask(const knn *s) {
    return s->search->metric == EW_KNN_EUCLIDEAN ? 0 : UINT64_MAX;
}

static ew_status offer_candidate(ew_task *t, const knn *s, query_tile *tile, size_t q, size_t row) {
    EW_TRY(
        ew_top_k_offer(t, &tile->top[q], (ew_keyed){ew_key_of_f64(exact_score(s, tile, q, row)) ^ key_mask(s), {row}}));
    const ew_keyed *last = ew_top_k_threshold(&tile->top[q]);
    if (last) {
        double score = ew_f64_of_key(last->key ^ key_mask(s));
        tile->cutoff[q] =
            offset_of(s, tile->rows[q]) + (s->search->metric == EW_KNN_EUCLIDEAN ? -score * score / 2 : score);
    }
    return EW_OK;
}

/* Sets cosines[candidate][query], for the candidates from the row `first` on. */
static ew_status multiply_tiles(ew_task *t, const knn *s, const query_tile *tile, size_t first, ew_matrix *cosines) {
    const ew_column *c = s->search->vectors;
    if (c->shape == EW_SPARSE)
        return ew_spmm(t, 1, &(ew_sparse){cosines->rows, c->width, c->offsets + first, c->indices, s->units},
                       &tile->units, 0, cosines);
    return ew_gemm(t, 1, &(ew_matrix){cosines->rows, c->width, s->units + first * c->width}, &tile->units, 0, cosines);
}

/* Candidates come in the order of their rows, so one that can at best tie with the k-th is not needed. */
static ew_status screen_candidate(ew_task *t, const knn *s, query_tile *tile, size_t row, const float *cosines) {
    double scale = scale_of(s, row), offset = offset_of(s, row), rounding = s->rounding;
    for (size_t q = 0, count = tile->units.columns; q < count; q++)
        if ((cosines[q] + rounding) * scale * tile->scale[q] - offset > tile->cutoff[q] && row != tile->rows[q])
            EW_TRY(offer_candidate(t, s, tile, q, row));
    return EW_OK;
}

static ew_status write_pairs(ew_task *t, const knn *s, query_tile *tile, size_t first_pair) {
    for (size_t q = 0, at = first_pair; q < tile->units.columns; q++) {
        const ew_keyed *nearest;
        size_t count;
        EW_TRY(ew_top_k_drain(t, &tile->top[q], &nearest, &count));
        assert(count <= s->k);
        for (size_t i = 0; i < count; i++, at++) {
            s->pairs->sources[at] = tile->rows[q];
            s->pairs->targets[at] = (uint32_t)nearest[i].index;
            s->pairs->scores[at] = ew_f64_of_key(nearest[i].key ^ key_mask(s));
        }
    }
    return EW_OK;
}

static ew_status search_tile(ew_task *t, const knn *s, ew_piece piece) {
    query_tile tile;
    ew_matrix cosines;
    EW_TRY(open_tile(t, s, piece, &tile));
    EW_TRY(ew_matrix_new(t, TILE_CANDIDATES, tile.units.columns, &cosines));
    for (size_t first = 0; first < s->search->rows; first += cosines.rows) {
        cosines.rows = EW_MIN(TILE_CANDIDATES, s->search->rows - first);
        EW_TRY(multiply_tiles(t, s, &tile, first, &cosines));
        for (size_t i = 0; i < cosines.rows; i++)
            if (is_target(s, first + i))
                EW_TRY(screen_candidate(t, s, &tile, first + i, ew_matrix_row(&cosines, i)));
    }
    return write_pairs(t, s, &tile, s->first_pairs[piece.begin]);
}

static void search_piece(void *context, ew_piece piece) {
    const knn *s = context;
    ew_task alone;
    ew_task_open_child(&alone, s->task);
    alone.threads = 1;
    (void)search_tile(&alone, s, piece); /* a failure stays on the task */
    ew_task_close(&alone);
}

static ew_status normalize(ew_task *t, knn *s) {
    const ew_column *c = s->search->vectors;
    size_t rows = s->search->rows, longest = 0;
    EW_NEW(t, s->lengths, rows);
    EW_NEW(t, s->units, ew_row_begin(c, rows));
    EW_TRY(ew_for(t, pieces_of_rows(c, rows), normalize_rows, s));
    for (size_t row = 0; row < rows; row++) {
        if (s->lengths[row] > sqrt(DBL_MAX) / 2)
            return ew_fail(t, EW_INVALID_INPUT, "The numbers in '%s' are too large to square. Scale them down.",
                           c->name);
        s->pairs->left_out += isnan(s->lengths[row]) != 0;
        longest = EW_MAX(longest, ew_row_begin(c, row + 1) - ew_row_begin(c, row));
    }
    s->rounding = (double)(longest + 2) * FLT_EPSILON; /* twice the usual bound for a sum of so many products */
    return EW_OK;
}

/* Lists the distinct queries that are not left out. */
static ew_status list_queries(ew_task *t, knn *s, size_t *count) {
    const ew_knn_search *search = s->search;
    size_t asked = search->queries ? search->query_count : search->rows;
    bool *listed;
    EW_NEW(t, listed, search->rows);
    EW_NEW(t, s->queries, asked);
    for (size_t i = 0; i < asked; i++) {
        uint32_t row = search->queries ? search->queries[i] : (uint32_t)i;
        if (!listed[row] && !isnan(s->lengths[row]))
            s->queries[(*count)++] = row;
        listed[row] = true;
    }
    ew_free(t, listed);
    return EW_OK;
}

/* Where the targets are fewer than k, a query that is one of them has one pair less than the others. */
static ew_status count_pairs(ew_task *t, knn *s, size_t queries) {
    size_t targets = 0;
    for (size_t row = 0; row < s->search->rows; row++)
        targets += is_target(s, row);
    s->k = EW_MIN(s->search->k, targets);
    EW_NEW(t, s->first_pairs, queries + 1);
    for (size_t q = 0; q < queries; q++)
        s->first_pairs[q + 1] = s->first_pairs[q] + EW_MIN(s->k, targets - is_target(s, s->queries[q]));
    s->pairs->count = s->first_pairs[queries];
    return EW_OK;
}

ew_status ew_knn(ew_task *t, const ew_knn_search *search, ew_knn_pairs *pairs) {
    const ew_column *c = search->vectors;
    assert(!ew_is_coded(c->type) && (c->shape == EW_FIXED || c->shape == EW_SPARSE) && search->k > 0);
    knn s = {t, search, .pairs = pairs};
    size_t queries = 0;
    *pairs = (ew_knn_pairs){0};
    EW_TRY(normalize(t, &s));
    EW_TRY(list_queries(t, &s, &queries));
    EW_TRY(count_pairs(t, &s, queries));
    EW_NEW(t, pairs->sources, pairs->count);
    EW_NEW(t, pairs->targets, pairs->count);
    EW_NEW(t, pairs->scores, pairs->count);
    size_t per_tile = EW_MIN(TILE_QUERIES, MAX_TILE_ELEMENTS / EW_MAX(c->width, 1));
    EW_TRY(ew_for_progress(t, ew_pieces_of(s.k ? queries : 0, per_tile), search_piece, &s));
    ew_free(t, s.units);
    ew_free(t, s.lengths);
    ew_free(t, s.queries);
    ew_free(t, s.first_pairs);
    return EW_OK;
}
