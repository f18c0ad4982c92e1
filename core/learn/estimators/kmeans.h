/* k-means finds k centroids such that the sum of squared distances from each row to its nearest is locally least.
 *
 * Greedy k-means++ picks the first centroids among the rows, each with a chance that grows with its distance from
 * those so far (Arthur and Vassilvitskii 2007, "k-means++: The Advantages of Careful Seeding"). Lloyd's iteration then
 * assigns each row to its nearest centroid and moves each centroid to the mean of its rows, until little is gained
 * (Lloyd 1982, "Least Squares Quantization in PCM"). The best of a few such runs is kept.
 * Cost: O(k * entries of x) an iteration. */
#pragma once

#include "core/learn/features/features.h"

typedef struct {
    uint32_t *cluster; /* of each row; numbered from 0, largest first */
    uint32_t count;    /* of clusters that have rows: k, unless fewer rows are distinct */
    double inertia;    /* the sum of squared distances */
} ew_clusters;

/* 1 <= k <= x->rows. */
ew_status ew_kmeans(ew_task *t, const ew_features *x, uint32_t k, uint64_t seed, ew_clusters *clusters);

/* Centroids that only need to spread over the data, for an index: a few of Lloyd's iterations from the first k rows,
 * which should be a random sample. *centroids is new, with a column for each. */
ew_status ew_rough_centroids(ew_task *t, const ew_features *x, uint32_t k, int iterations, ew_matrix *centroids);
