/* An approximate search by inverted lists (Sivic and Zisserman 2003, "Video Google: A Text Retrieval Approach to Object
 * Matching in Videos").
 *
 * k-means cuts the targets into lists, and a query *probes* only the lists whose centroids are nearest to it. How many
 * that takes depends on the data. So a sample of the queries is answered exactly, and the others probe as many lists
 * as would have found 96% of the sample's neighbours. A second sample measures what that finds. In round r every query
 * probes its r-th list. That gives each list a crowd of queries for one matrix product, and each query one thread.
 * Cost: with n targets there are 2√n lists, so O(√n) dot products for each query and each list that it probes. */
#pragma once

#include "core/knn/screen.h"

/* Whether there are so many rows that lists could save time. */
bool ew_lists_could_pay(const ew_screen *s, ew_point_list queries, ew_point_list targets);

/* Finds each query's nearest, and as many of them as an exact search would. If it would have to compare more than
 * `max_pairs` pairs, it finds none and *recall is NaN. */
ew_status ew_search_lists(ew_task *t, const ew_screen *s, ew_point_list queries, ew_point_list targets,
                          double max_pairs, double *recall);
