/* Exact k nearest neighbours (kNN) among the rows of a column of vectors.
 *
 * All rows are scaled to length 1 in single precision, so that one matrix product gives the cosines of a tile of
 * queries with a tile of candidates. Each query keeps a running top-k. The product only screens: a candidate that could
 * enter the top-k, allowing for the product's rounding, is scored again in double precision from the column itself. So
 * the answer is that of comparing every pair in double precision, whatever the tiles and the other queries are.
 * Cost: one multiplication for each query and each stored element; memory for one copy of the vectors as floats. */
#pragma once

#include "core/table/table.h"

/* The nearest have the highest cosine, the lowest Euclidean distance or the highest dot product. */
typedef enum { EW_KNN_COSINE, EW_KNN_EUCLIDEAN, EW_KNN_DOT } ew_knn_metric;

typedef struct {
    const ew_column *vectors; /* numeric, and fixed or sparse */
    size_t rows;
    ew_knn_metric metric;
    size_t k;
    const uint32_t *queries; /* the rows to find neighbours for; NULL stands for all */
    size_t query_count;
    const uint8_t *excluded; /* [rows]: 1 for a row to leave out; may be NULL */
    const uint8_t *targets;  /* [rows]: 1 for each row that may be a neighbour; NULL for all */
} ew_knn_search;

/* Pairs of rows, query by query and nearest first. Ties are in the order of the rows. The task owns the arrays. */
typedef struct {
    size_t count;
    uint32_t *sources, *targets;
    double *scores;
    size_t left_out; /* how many rows are neither sources nor targets */
} ew_knn_pairs;

/* The k nearest other rows of each query, which is answered once even if it is listed twice. Besides the excluded
 * rows, it leaves out those that are null or have a null element and, for cosines, those that are all zeros.
 * Errors: EW_INVALID_INPUT if the square of a vector's length overflows. */
ew_status ew_knn(ew_task *t, const ew_knn_search *search, ew_knn_pairs *pairs);

/* Fills cosines[rows] with the scores that ew_knn() gives for one query, for a caller that filters on them before it
 * takes the top k. A row that has no cosine gets NaN; if that is the query, all do. Cost: one pass over the vectors. */
ew_status ew_knn_cosines(ew_task *t, const ew_column *vectors, size_t rows, size_t query, double *cosines);

/* The cosines of `count` dense rows with a vector of length 1. */
EW_SIMD_DECLARE(void, ew_cosines, (const float *rows, size_t count, size_t width, const double *unit, double *cosines));
