#include "core/knn/scores.h"

#include <math.h>

enum { ELEMENTS_PER_PIECE = 1 << 17 };

static bool is_dense_floats(ew_vector_cell v) {
    return v.column->type == EW_F32 && v.column->shape == EW_FIXED;
}

static const float *floats_of(ew_vector_cell v) {
    return (const float *)v.column->values + v.row * v.column->width;
}

/* Reads two rows side by side. It subtracts before it squares, so that points far from the origin lose no digits. */
static ew_dot_sums merge_rows(ew_vector_cell a, ew_vector_cell b, double *squared_distance) {
    size_t i = ew_row_begin(a.column, a.row), i_end = ew_row_begin(a.column, a.row + 1);
    size_t j = ew_row_begin(b.column, b.row), j_end = ew_row_begin(b.column, b.row + 1);
    ew_dot_sums sums = {0};
    for (*squared_distance = 0; i < i_end || j < j_end;) {
        size_t in_a = i < i_end ? ew_place_in_vector(a, i) : SIZE_MAX;
        size_t in_b = j < j_end ? ew_place_in_vector(b, j) : SIZE_MAX;
        double x = in_a <= in_b ? ew_element_number(a.column, i++) : 0;
        double y = in_b <= in_a ? ew_element_number(b.column, j++) : 0;
        sums.product += x * y;
        sums.square += y * y;
        *squared_distance += (x - y) * (x - y);
    }
    return sums;
}

static ew_dot_sums dot_sums(const ew_task *t, ew_vector_cell a, ew_vector_cell b) {
    if (is_dense_floats(a) && is_dense_floats(b))
        return EW_SIMD_PICK(t, ew_dot_floats)(floats_of(a), floats_of(b), a.column->width);
    return merge_rows(a, b, &(double){0});
}

static double squared_distance(const ew_task *t, ew_vector_cell a, ew_vector_cell b) {
    double square;
    if (is_dense_floats(a) && is_dense_floats(b))
        return EW_SIMD_PICK(t, ew_squared_distance_of_floats)(floats_of(a), floats_of(b), a.column->width);
    merge_rows(a, b, &square);
    return square;
}

double ew_vector_length(const ew_task *t, ew_vector_cell v) {
    return ew_is_null(v.column, v.row) ? NAN : sqrt(dot_sums(t, v, v).square);
}

double ew_vector_score(const ew_task *t, ew_knn_metric metric, ew_vector_cell a, double length_of_a, ew_vector_cell b) {
    if (metric == EW_KNN_EUCLIDEAN)
        return sqrt(squared_distance(t, a, b));
    ew_dot_sums sums = dot_sums(t, a, b);
    if (metric == EW_KNN_DOT)
        return sums.product;
    double cosine = sums.product / (length_of_a * sqrt(sums.square));
    return fabs(cosine) > 1 ? copysign(1, cosine) : cosine; /* by rounding */
}

ew_pieces ew_pieces_of_vectors(const ew_column *vectors, size_t rows) {
    return ew_pieces_of(rows, 1 + ELEMENTS_PER_PIECE / (1 + ew_row_begin(vectors, rows) / EW_MAX(rows, 1)));
}

typedef struct {
    const ew_task *task;
    ew_vector_cell query;
    double length;
    const ew_column *vectors;
    double *cosines;
} single_query;

static void score_rows(void *context, ew_piece piece) {
    const single_query *q = context;
    for (size_t row = piece.begin; row < piece.end; row++)
        q->cosines[row] =
            ew_vector_score(q->task, EW_KNN_COSINE, q->query, q->length, (ew_vector_cell){q->vectors, row});
}

ew_status ew_cosines_with(ew_task *t, ew_vector_cell query, const ew_column *vectors, size_t rows, double *cosines) {
    single_query q = {t, query, ew_vector_length(t, query), vectors, cosines};
    return ew_for(t, ew_pieces_of_vectors(vectors, rows), score_rows, &q);
}
