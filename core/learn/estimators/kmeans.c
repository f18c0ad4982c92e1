#include "core/learn/estimators/kmeans.h"

#include <assert.h>
#include <math.h>

#include "core/base/sort.h"
#include "core/learn/estimators/centroids.h"

enum {
    MAX_ITERATIONS = 300,
    TYPICAL_ITERATIONS = 20,
    FEW_RUNS = 3,
    MANY_RUNS = 10,
    SMALL_WORK = 1 << 24,
    MAX_UPDATE_PIECES = 16,
    UPDATE_PIECE_WORK = 1 << 16,
    DOUBLES_IN_LINE = 8,
};

static const double MIN_GAIN = 1e-5; /* of inertia, as a share, that an iteration must gain for another to follow */

typedef struct {
    uint32_t row, from, to;
} move;

typedef struct {
    double inertia;
    size_t moves;
} piece_totals;

typedef struct {
    ew_points points;
    ew_centroids centroids;
    uint32_t k;
    uint32_t *assignment; /* each row's cluster, or EW_NONE before the first iteration */
    move *moves;          /* those of a piece begin at its first row */
    piece_totals *totals; /* of each piece */
    uint32_t *nearest;    /* these two are scratch for each slot */
    float *partial_distances;
    double *sums; /* for each cluster, the sum of its rows and then their number */
} clustering;

/* The doubles that one cluster has in `sums`: whole cache lines, so that threads share none. */
static size_t sum_size(const clustering *c) {
    return (c->points.x->columns / DOUBLES_IN_LINE + 1) * DOUBLES_IN_LINE;
}

static double size_of(const clustering *c, uint32_t cluster) {
    return c->sums[cluster * sum_size(c) + c->points.x->columns];
}

static void find_moves(void *context, ew_piece piece) {
    const clustering *c = context;
    uint32_t *nearest = c->nearest + piece.slot * c->points.pieces.grain;
    float *partial_distances = c->partial_distances + piece.slot * c->points.pieces.grain;
    piece_totals found = {0};
    EW_SIMD_PICK(c->points.task, ew_nearest_centroids)
    (ew_points_products(&c->points, &c->centroids, piece), c->centroids.bias, nearest, partial_distances);
    for (size_t row = piece.begin; row < piece.end; row++, nearest++) {
        found.inertia += ew_squared_distance(&c->points, row, *partial_distances++);
        if (c->assignment[row] != *nearest) {
            c->moves[piece.begin + found.moves++] = (move){(uint32_t)row, c->assignment[row], *nearest};
            c->assignment[row] = *nearest;
        }
    }
    c->totals[piece.index] = found;
}

/* Few rows move after the first iterations, so the sums are corrected and not made again. Each piece takes a range of
 * clusters. */
static void correct_sums(void *context, ew_piece clusters) {
    const clustering *c = context;
    const ew_features *x = c->points.x;
    for (size_t piece = 0; piece < c->points.pieces.count && ew_check(c->points.task) == EW_OK; piece++)
        for (const move *m = c->moves + piece * c->points.pieces.grain, *end = m + c->totals[piece].moves; m < end;
             m++) {
            if (clusters.begin <= m->from && m->from < clusters.end) {
                ew_features_add_row(x, m->row, -1, c->sums + m->from * sum_size(c));
                c->sums[m->from * sum_size(c) + x->columns]--;
            }
            if (clusters.begin <= m->to && m->to < clusters.end) {
                ew_features_add_row(x, m->row, 1, c->sums + m->to * sum_size(c));
                c->sums[m->to * sum_size(c) + x->columns]++;
            }
        }
}

static ew_status lloyd_step(ew_task *t, clustering *c, double *inertia) {
    piece_totals all = {0};
    EW_TRY(ew_for(t, c->points.pieces, find_moves, c));
    for (const piece_totals *found = c->totals; found < c->totals + c->points.pieces.count; found++)
        all = (piece_totals){all.inertia + found->inertia, all.moves + found->moves};
    *inertia = all.inertia;
    /* Every piece reads all moves, so rows that are short to add are not worth many. */
    size_t work = ew_row_work(c->points.x), update_pieces = EW_MIN(all.moves * work / UPDATE_PIECE_WORK, work / 2) + 1;
    EW_TRY(ew_for(t, ew_pieces_at_most(c->k, 1, EW_MIN(update_pieces, MAX_UPDATE_PIECES)), correct_sums, c));
    for (uint32_t i = 0; i < c->k; i++)
        if (size_of(c, i) > 0)
            ew_place_centroid(&c->points, &c->centroids, i, c->sums + i * sum_size(c), size_of(c, i));
    return EW_OK;
}

static ew_status run_lloyd(ew_task *t, clustering *c, int max_iterations, double *inertia) {
    memset(c->assignment, 0xff, c->points.x->rows * sizeof *c->assignment);
    memset(c->sums, 0, c->k * sum_size(c) * sizeof *c->sums);
    *inertia = INFINITY;
    for (int iteration = 0; iteration < max_iterations; iteration++) {
        double before = *inertia;
        EW_TRY(lloyd_step(t, c, inertia));
        EW_TRY(ew_progress(t, (double)iteration / (iteration + TYPICAL_ITERATIONS)));
        if (!(*inertia < before * (1 - MIN_GAIN)))
            break;
    }
    return EW_OK;
}

static ew_status open_clustering(ew_task *t, const ew_features *x, uint32_t k, clustering *c) {
    *c = (clustering){.k = k};
    EW_TRY(ew_points_open(t, x, k, &c->points));
    ew_pieces pieces = c->points.pieces;
    EW_NEW(t, c->assignment, x->rows);
    EW_NEW(t, c->moves, x->rows);
    EW_NEW(t, c->totals, pieces.count);
    EW_NEW(t, c->nearest, ew_slots(t, pieces) * pieces.grain);
    EW_NEW(t, c->partial_distances, ew_slots(t, pieces) * pieces.grain);
    EW_NEW(t, c->sums, k * sum_size(c));
    return ew_centroids_open(t, &c->points, k, &c->centroids);
}

/* Numbers the clusters by size, and those of one size by their first row. */
static ew_status number_clusters(ew_task *t, const clustering *c, ew_clusters *clusters) {
    ew_keyed *order;
    uint32_t *number;
    EW_NEW(t, order, 2 * (size_t)c->k);
    EW_NEW(t, number, c->k);
    clusters->count = 0;
    for (size_t row = 0; row < c->points.x->rows; row++)
        if (number[c->assignment[row]]++ == 0)
            order[clusters->count++] =
                (ew_keyed){~(uint64_t)size_of(c, c->assignment[row]), .index = c->assignment[row]};
    ew_sort_keyed(order, clusters->count, order + c->k);
    for (uint32_t i = 0; i < clusters->count; i++)
        number[order[i].index] = i;
    for (size_t row = 0; row < c->points.x->rows; row++)
        clusters->cluster[row] = number[c->assignment[row]];
    return EW_OK;
}

ew_status ew_kmeans(ew_task *t, const ew_features *x, uint32_t k, uint64_t seed, ew_clusters *clusters) {
    assert(k >= 1 && k <= x->rows);
    clustering c;
    int runs = ew_iteration_work(x, k) <= SMALL_WORK / x->rows ? MANY_RUNS : FEW_RUNS;
    EW_NEW(t, clusters->cluster, x->rows);
    ew_scope scope = ew_scope_open(t);
    EW_TRY(open_clustering(t, x, k, &c));
    ew_phases phases = ew_phases_begin(t, 2 * runs);
    for (int run = 0; run < runs; run++) {
        double inertia;
        ew_phase(&phases, "seeding", 1);
        EW_TRY(ew_seed_centroids(t, &c.points, ew_random_stream(seed, (uint64_t)run), &c.centroids));
        ew_phase(&phases, "clustering", 1);
        EW_TRY(run_lloyd(t, &c, MAX_ITERATIONS, &inertia));
        if (run == 0 || inertia < clusters->inertia) {
            clusters->inertia = inertia;
            EW_TRY(number_clusters(t, &c, clusters));
        }
    }
    ew_phases_end(&phases);
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_rough_centroids(ew_task *t, const ew_features *x, uint32_t k, int iterations, ew_matrix *centroids) {
    assert(k >= 1 && k <= x->rows);
    clustering c;
    EW_TRY(ew_matrix_new(t, x->columns, k, centroids));
    ew_scope scope = ew_scope_open(t);
    EW_TRY(open_clustering(t, x, k, &c));
    for (uint32_t i = 0; i < k; i++) {
        ew_features_add_row(x, i, 1, c.sums + i * sum_size(&c));
        ew_place_centroid(&c.points, &c.centroids, i, c.sums + i * sum_size(&c), 1);
    }
    EW_TRY(run_lloyd(t, &c, iterations, &(double){0}));
    for (size_t at = 0; at < x->columns * k; at++)
        centroids->values[at] = c.centroids.coordinates.values[at] + (float)c.points.mean[at / k];
    ew_scope_close(t, scope);
    return EW_OK;
}
