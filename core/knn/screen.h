/* Compares blocks of vectors, and keeps each query's nearest so far.
 *
 * The vectors become *points* of floats, such that under every metric x is nearer to y the higher
 *     x·y - offset(x) - offset(y)
 * is. For cosines the points have length 1; for distances they are centred, and the offset is |x|² / 2. So one matrix
 * product compares a block of points with another. It only screens: a pair that could enter a top-k, allowing for the
 * product's rounding, is scored again in double precision from the column itself. The answer is therefore that of
 * comparing every pair in double precision, whatever the blocks and their order. */
#pragma once

#include "core/base/top_k.h"
#include "core/knn/knn.h"
#include "core/learn/features/features.h"

typedef struct {
    const uint32_t *rows;
    size_t count;
} ew_point_list;

static inline ew_point_list ew_part_of_points(ew_point_list list, size_t first, size_t max_count) {
    return (ew_point_list){list.rows + first, EW_MIN(max_count, list.count - first)};
}

typedef struct {
    ew_task *task;
    const ew_knn_search *search;
    const double *lengths; /* [rows], of the vectors */
    ew_features points;    /* a row for each vector */
    double unit;           /* the length, in the vectors' units, of a point of length 1; for cosines 1 */
    float *offsets;        /* [rows], less an allowance for rounding */
    float *handicaps;      /* [rows]: the offset of a target, and infinity for any other row */
    float *thresholds;     /* [rows]: what x·y - handicap(y) must pass to matter to x; infinity unless x is a query */
    ew_top_k *nearest;     /* [rows]; only queries have room in theirs, for k items and no more */
} ew_screen;

/* Makes the points. lengths[rows] is NaN for the rows to leave out; k is at least 1. */
ew_status ew_screen_open(ew_task *t, const ew_knn_search *search, const double *lengths, ew_point_list queries,
                         ew_point_list targets, size_t k, ew_screen *s);

/* Forgets what was found for a query. */
void ew_screen_forget(const ew_screen *s, uint32_t query);

/* Offers each of the targets to each of the queries; if `mutual`, the other way round too. Both lists may hold rows
 * that are not what they are called. It runs on the calling thread, so no other may be offering to the same rows.
 * No pair may be offered twice. A failure stays on the task. */
void ew_screen_compare(const ew_screen *s, ew_point_list queries, ew_point_list targets, bool mutual);

/* The same one way round, for long lists, on all threads. */
ew_status ew_screen_compare_all(ew_task *t, const ew_screen *s, ew_point_list queries, ew_point_list targets);

/* The score of an item of `nearest`. Its index is the neighbour's row. */
double ew_screen_score(const ew_screen *s, ew_keyed item);

enum { EW_PANEL_COLUMNS = 64 };

/* The points that stand in the columns of a product. */
typedef struct {
    float handicaps[EW_PANEL_COLUMNS], thresholds[EW_PANEL_COLUMNS];
} ew_knn_panel;

/* A bit for each of the `count` products of one point with a panel's that could matter to either of its points. */
EW_SIMD_DECLARE(uint64_t, ew_promising_products,
                (const float *products, size_t count, const ew_knn_panel *panel, float handicap, float threshold));
