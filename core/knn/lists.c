#include "core/knn/lists.h"

#include <math.h>

#include "core/base/random.h"
#include "core/learn/estimators/kmeans.h"

enum {
    PLANNING_QUERIES = 1024,
    CHECKING_QUERIES = 512,
    MIN_LISTS = 64,
    MAX_CENTROID_ELEMENTS = 1 << 24,
    TRAINING_ROWS_PER_LIST = 32,
    TRAINING_ITERATIONS = 6,
    RANKED_AT_ONCE = 96,
    KEPT_RANKS = 4,
    CROWD_SIZE = 1024, /* more queries of one list make several pieces */
};

static const double WANTED_RECALL = 0.96;

typedef uint16_t list_number;

/* Rows, grouped by a list that each has. */
typedef struct {
    uint64_t *offsets; /* [lists + 1] */
    uint32_t *rows;
} grouping;

typedef struct {
    const ew_screen *screen;
    uint32_t count;
    ew_matrix centroids;             /* [width][count] */
    ew_knn_panel *panels;            /* a centroid's handicap is half of its squared length */
    list_number (*near)[KEPT_RANKS]; /* [rows]: the lists nearest to each target, which is in the first */
    grouping members;
} lists;

static uint32_t list_count(const ew_screen *s, size_t targets) {
    size_t count = EW_MIN(2 * (size_t)sqrt((double)targets), MAX_CENTROID_ELEMENTS / (s->points.columns + 1));
    return (uint32_t)EW_MIN(count, UINT16_MAX);
}

bool ew_lists_could_pay(const ew_screen *s, ew_point_list queries, ew_point_list targets) {
    return queries.count > 2 * PLANNING_QUERIES && list_count(s, targets.count) >= MIN_LISTS;
}

/* Ranking the lists for each of some rows. */

typedef struct {
    const lists *lists;
    ew_point_list of;
    bool by_distance;    /* or else by dot product */
    size_t depth;        /* how many lists each row gets */
    list_number *ranked; /* [depth][of.count]: the first list of every row, then the second, and so on */
} ranking;

/* Offers the lists to a row that has these products with their centroids. */
static ew_status offer_lists(ew_task *t, const ranking *r, const float *products, ew_top_k *top) {
    static const ew_knn_panel no_offsets;
    float threshold = -INFINITY;
    for (size_t first = 0; first < r->lists->count; first += EW_PANEL_COLUMNS) {
        const ew_knn_panel *panel = r->by_distance ? &r->lists->panels[first / EW_PANEL_COLUMNS] : &no_offsets;
        uint64_t nearer = EW_SIMD_PICK(t, ew_promising_products)(
            products + first, EW_MIN(EW_PANEL_COLUMNS, r->lists->count - first), panel, INFINITY, threshold);
        for (; nearer; nearer &= nearer - 1) {
            size_t at = (size_t)__builtin_ctzll(nearer);
            EW_TRY(ew_top_k_offer(
                t, top, (ew_keyed){~ew_key_of_f64(products[first + at] - panel->handicaps[at]), {first + at}}));
        }
        if (ew_top_k_threshold(top))
            threshold = (float)ew_f64_of_key(~ew_top_k_threshold(top)->key);
    }
    return EW_OK;
}

static ew_status rank_rows(ew_task *t, const ranking *r, ew_piece piece) {
    const lists *l = r->lists;
    ew_top_k top = {r->depth};
    ew_features x;
    ew_matrix products;
    EW_TRY(ew_features_take(t, &l->screen->points, r->of.rows + piece.begin, piece.end - piece.begin, &x));
    EW_TRY(ew_matrix_new(t, x.rows, l->count, &products));
    EW_TRY(ew_features_product(t, &x, &l->centroids, &products));
    for (size_t i = 0; i < x.rows; i++) {
        EW_TRY(offer_lists(t, r, ew_matrix_row(&products, i), &top));
        const ew_keyed *nearest;
        size_t count;
        EW_TRY(ew_top_k_drain(t, &top, &nearest, &count));
        for (size_t rank = 0; rank < count; rank++)
            r->ranked[rank * r->of.count + piece.begin + i] = (list_number)nearest[rank].index;
    }
    return EW_OK;
}

static void rank_piece(void *context, ew_piece piece) {
    const ranking *r = context;
    ew_task alone;
    ew_task_open_child(&alone, r->lists->screen->task);
    alone.threads = 1;
    (void)rank_rows(&alone, r, piece); /* a failure stays on the task */
    ew_task_close(&alone);
}

static ew_status rank_lists(ew_task *t, ranking *r) {
    EW_NEW(t, r->ranked, r->depth * r->of.count);
    return ew_for_progress(t, ew_pieces_of(r->of.count, RANKED_AT_ONCE), rank_piece, r);
}

/* The lists that these queries would probe. */
static ranking probes_of(const lists *l, ew_point_list queries, size_t depth) {
    return (ranking){l, queries, l->screen->search->metric != EW_KNN_DOT, depth};
}

/* Making the lists. */

/* A counting sort, where list[i] is that of the i-th row. */
static ew_status group_rows(ew_task *t, uint32_t count, ew_point_list rows, const list_number *list, grouping *g) {
    EW_NEW(t, g->offsets, (size_t)count + 2);
    EW_NEW(t, g->rows, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        g->offsets[list[i] + 2]++;
    for (size_t i = 2; i < (size_t)count + 2; i++)
        g->offsets[i] += g->offsets[i - 1];
    for (size_t i = 0; i < rows.count; i++)
        g->rows[g->offsets[list[i] + 1]++] = rows.rows[i];
    return EW_OK;
}

static ew_point_list group_of(const grouping *g, size_t list) {
    return (ew_point_list){g->rows + g->offsets[list], g->offsets[list + 1] - g->offsets[list]};
}

static ew_status shuffled_copy(ew_task *t, uint64_t seed, ew_point_list *rows) {
    uint32_t *copy = ew_copy(t, rows->rows, rows->count * sizeof *copy);
    if (!copy)
        return ew_failure(t);
    ew_shuffle(&(ew_random){seed}, copy, rows->count);
    rows->rows = copy;
    return EW_OK;
}

static ew_status place_centroids(ew_task *t, lists *l, ew_point_list targets) {
    ew_features sample;
    EW_TRY(shuffled_copy(t, ew_subseed(l->screen->search->seed, 0), &targets));
    EW_TRY(ew_features_take(t, &l->screen->points, targets.rows,
                            EW_MIN(targets.count, (size_t)l->count * TRAINING_ROWS_PER_LIST), &sample));
    EW_TRY(ew_rough_centroids(t, &sample, l->count, TRAINING_ITERATIONS, &l->centroids));
    ew_features_free(t, &sample);
    EW_NEW(t, l->panels, l->count / EW_PANEL_COLUMNS + 1);
    for (size_t j = 0; j < l->centroids.rows; j++)
        for (size_t list = 0; list < l->count; list++)
            l->panels[list / EW_PANEL_COLUMNS].handicaps[list % EW_PANEL_COLUMNS] +=
                ew_matrix_row(&l->centroids, j)[list] * ew_matrix_row(&l->centroids, j)[list] / 2;
    return EW_OK;
}

static ew_status fill_lists(ew_task *t, lists *l, ew_point_list targets) {
    ranking nearest = {l, targets, .by_distance = true, .depth = KEPT_RANKS};
    EW_TRY(rank_lists(t, &nearest));
    EW_NEW(t, l->near, l->screen->points.rows);
    for (size_t i = 0; i < targets.count; i++)
        for (size_t rank = 0; rank < KEPT_RANKS; rank++)
            l->near[targets.rows[i]][rank] = nearest.ranked[rank * targets.count + i];
    return group_rows(t, l->count, targets, nearest.ranked, &l->members);
}

/* Choosing how many to probe. */

typedef struct {
    size_t probes;
    double recall;
    double pairs; /* that a query is compared in, on average */
} plan;

/* Counts probes until they would have found that share of the sample's true neighbours, which it has, or are so many.
 */
static ew_status try_probes(ew_task *t, const lists *l, ew_point_list sample, double recall, size_t max_probes,
                            plan *p) {
    ranking all = probes_of(l, sample, l->count);
    size_t *found_at, *rank_of, neighbors = 0, found = 0;
    EW_TRY(rank_lists(t, &all));
    EW_NEW(t, found_at, l->count);
    EW_NEW(t, rank_of, l->count);
    for (size_t i = 0; i < sample.count; i++) {
        const ew_top_k *nearest = &l->screen->nearest[sample.rows[i]];
        for (size_t rank = 0; rank < l->count; rank++)
            rank_of[all.ranked[rank * sample.count + i]] = rank;
        for (size_t j = 0; j < ew_top_k_count(nearest); j++, neighbors++)
            found_at[rank_of[l->near[((const ew_keyed *)nearest->items.data)[j].index][0]]]++;
    }
    for (; p->recall < recall && p->probes < max_probes; p->probes++) {
        found += found_at[p->probes];
        p->recall = (double)found / (double)neighbors;
        for (size_t i = 0; i < sample.count; i++)
            p->pairs += (double)group_of(&l->members, all.ranked[p->probes * sample.count + i]).count;
    }
    p->pairs /= (double)sample.count;
    return EW_OK;
}

/* Probing. */

typedef struct {
    ew_point_list queries, targets;
} crowd;

typedef struct {
    const ew_screen *screen;
    crowd *crowds;
} probe_round;

static void compare_crowd(void *context, ew_piece piece) {
    const probe_round *r = context;
    ew_screen_compare(r->screen, r->crowds[piece.index].queries, r->crowds[piece.index].targets, false);
}

/* The i-th query probes list[i]. */
static ew_status probe(ew_task *t, const lists *l, ew_point_list queries, const list_number *list) {
    ew_scope scope = ew_scope_open(t);
    probe_round r = {l->screen};
    grouping visitors;
    size_t count = 0;
    EW_TRY(group_rows(t, l->count, queries, list, &visitors));
    EW_NEW(t, r.crowds, l->count + queries.count / CROWD_SIZE);
    for (size_t i = 0; i < l->count; i++)
        for (size_t first = 0; first < group_of(&visitors, i).count; first += CROWD_SIZE)
            r.crowds[count++] =
                (crowd){ew_part_of_points(group_of(&visitors, i), first, CROWD_SIZE), group_of(&l->members, i)};
    EW_TRY(ew_for(t, ew_pieces_of(count, 1), compare_crowd, &r));
    ew_scope_close(t, scope);
    return EW_OK;
}

/* A query whose lists held too few targets is compared with all. */
static ew_status complete_short_answers(ew_task *t, const ew_screen *s, ew_point_list queries, ew_point_list targets) {
    uint32_t *rows;
    size_t count = 0;
    EW_NEW(t, rows, queries.count);
    for (const uint32_t *query = queries.rows; query < queries.rows + queries.count; query++)
        if (!ew_top_k_threshold(&s->nearest[*query])) {
            ew_screen_forget(s, *query);
            rows[count++] = *query;
        }
    return ew_screen_compare_all(t, s, (ew_point_list){rows, count}, targets);
}

/* Queries that are targets too had their first few lists ranked when they were put into one. */
static ew_status rank_probes(ew_task *t, ranking *r) {
    bool known = r->by_distance && r->depth <= KEPT_RANKS;
    for (size_t i = 0; known && i < r->of.count; i++)
        known = isfinite(r->lists->screen->handicaps[r->of.rows[i]]);
    if (!known)
        return rank_lists(t, r);
    EW_NEW(t, r->ranked, r->depth * r->of.count);
    for (size_t i = 0; i < r->of.count; i++)
        for (size_t rank = 0; rank < r->depth; rank++)
            r->ranked[rank * r->of.count + i] = r->lists->near[r->of.rows[i]][rank];
    return EW_OK;
}

static ew_status probe_all(ew_task *t, const lists *l, ew_point_list queries, ew_point_list targets, size_t probes) {
    ranking r = probes_of(l, queries, probes);
    ew_phases phases = ew_phases_begin(t, (double)probes + 5);
    ew_phase(&phases, NULL, 4);
    EW_TRY(rank_probes(t, &r));
    for (size_t round = 0; round < probes; round++) {
        ew_phase(&phases, NULL, 1);
        EW_TRY(probe(t, l, queries, r.ranked + round * queries.count));
    }
    ew_phase(&phases, NULL, 1);
    EW_TRY(complete_short_answers(t, l->screen, queries, targets));
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_search_lists(ew_task *t, const ew_screen *s, ew_point_list queries, ew_point_list targets,
                          double max_pairs, double *recall) {
    ew_scope scope = ew_scope_open(t);
    lists l = {s, list_count(s, targets.count)};
    plan p = {0}, check = {0};
    EW_TRY(shuffled_copy(t, ew_subseed(s->search->seed, 1), &queries));
    ew_point_list sample = ew_part_of_points(queries, 0, PLANNING_QUERIES + CHECKING_QUERIES);
    ew_phases phases = ew_phases_begin(t, 20);
    ew_phase(&phases, NULL, 1);
    EW_TRY(place_centroids(t, &l, targets));
    ew_phase(&phases, NULL, 1);
    EW_TRY(fill_lists(t, &l, targets));
    ew_phase(&phases, NULL, 1);
    EW_TRY(ew_screen_compare_all(t, s, sample, targets));
    ew_phase(&phases, NULL, 1);
    EW_TRY(try_probes(t, &l, ew_part_of_points(sample, 0, PLANNING_QUERIES), WANTED_RECALL, l.count, &p));
    EW_TRY(try_probes(t, &l, ew_part_of_points(sample, PLANNING_QUERIES, SIZE_MAX), INFINITY, p.probes, &check));
    *recall = p.pairs * (double)queries.count <= max_pairs ? check.recall : NAN;
    if (isnan(*recall)) {
        for (size_t i = 0; i < sample.count; i++)
            ew_screen_forget(s, sample.rows[i]);
    } else {
        ew_phase(&phases, NULL, 16);
        EW_TRY(probe_all(t, &l, ew_part_of_points(queries, sample.count, SIZE_MAX), targets, p.probes));
    }
    ew_phases_end(&phases);
    ew_scope_close(t, scope);
    return EW_OK;
}
