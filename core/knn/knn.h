/* The k nearest neighbours (kNN) among the rows of a column of vectors.
 *
 * The exact search compares every query with every target, by tiles of a matrix product (screen.h). If they are much
 * the same rows, each product serves both of its rows, which halves the work. Where that would take long, a query is
 * compared only with the targets that lie in its part of the space (lists.h). Either way the scores are exact.
 * Cost: one multiplication for each query and each stored element, or the share of them that the lists leave; memory
 * for one copy of the vectors as floats. */
#pragma once

#include "core/knn/scores.h"

typedef enum { EW_KNN_EXACT, EW_KNN_EXACT_IF_QUICK, EW_KNN_APPROXIMATE } ew_knn_method;

typedef struct {
    const ew_column *vectors; /* numeric, and fixed or sparse */
    size_t rows;
    ew_knn_metric metric;
    size_t k;
    const uint32_t *queries; /* the rows to find neighbours for; NULL stands for all */
    size_t query_count;
    const uint8_t *excluded; /* [rows]: 1 for a row to leave out; may be NULL */
    const uint8_t *targets;  /* [rows]: 1 for each row that may be a neighbour; NULL for all */
    ew_knn_method method;    /* even an approximate search is exact where lists would save little */
    uint64_t seed;
} ew_knn_search;

/* Pairs of rows, query by query and nearest first. Ties are in the order of the rows. The task owns the arrays. */
typedef struct {
    size_t count;
    uint32_t *sources, *targets;
    double *scores;
    size_t left_out; /* how many rows are neither sources nor targets */
    bool exact;
    double recall; /* the share of the true neighbours that were found, as measured on a sample */
} ew_knn_pairs;

/* The k nearest other rows of each query, which is answered once even if it is listed twice. Besides the excluded
 * rows, it leaves out those that are null or have a null element and, for cosines, those that are all zeros.
 * Errors: EW_INVALID_INPUT if the square of a vector's length overflows. */
ew_status ew_knn(ew_task *t, const ew_knn_search *search, ew_knn_pairs *pairs);
