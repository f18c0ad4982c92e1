/* How near two vectors are, in double precision, from the columns that hold them. The columns are numeric, fixed or
 * sparse, and of one width. Cost: the stored elements of both rows. */
#pragma once

#include "core/base/parallel.h"
#include "core/table/table.h"

/* The nearest have the highest cosine, the lowest Euclidean distance or the highest dot product. */
typedef enum { EW_KNN_COSINE, EW_KNN_EUCLIDEAN, EW_KNN_DOT } ew_knn_metric;

typedef struct {
    const ew_column *column;
    size_t row;
} ew_vector_cell;

/* Where in its vector a stored element of that row stands. */
static inline size_t ew_place_in_vector(ew_vector_cell v, size_t element) {
    return v.column->shape == EW_SPARSE ? v.column->indices[element] : element - ew_row_begin(v.column, v.row);
}

/* NaN for a row that is null or has a null element. */
double ew_vector_length(const ew_task *t, ew_vector_cell v);

/* The score is the same either way round. A cosine with zeros is NaN. */
double ew_vector_score(const ew_task *t, ew_knn_metric metric, ew_vector_cell a, double length_of_a, ew_vector_cell b);

/* The rows, cut for a loop that reads each of their elements once. */
ew_pieces ew_pieces_of_vectors(const ew_column *vectors, size_t rows);

/* Fills cosines[rows] with the cosine of each row with the query, or NaN if it has none. */
ew_status ew_cosines_with(ew_task *t, ew_vector_cell query, const ew_column *vectors, size_t rows, double *cosines);

typedef struct {
    double product, square; /* a·b and b·b */
} ew_dot_sums;

EW_SIMD_DECLARE(ew_dot_sums, ew_dot_floats, (const float *a, const float *b, size_t width));
EW_SIMD_DECLARE(double, ew_squared_distance_of_floats, (const float *a, const float *b, size_t width));
