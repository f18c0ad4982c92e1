/* EASE (Steck 2019, "Embarrassingly Shallow Autoencoders for Sparse Data"): each item is predicted from all the others
 * by ridge regression. With P = (XᵀX + λI)⁻¹, a profile p gives an item j that it lacks the score −(pP)_j / P_jj.
 *
 * With fewer users than items, the Woodbury identity lets the smaller K = (XXᵀ + λI)⁻¹ stand for P, and the same score
 * is pXᵀK x_j / (1 − x_jᵀ K x_j), where x_j is the item's column.
 *
 * Where both sides are too large, it can be fitted to the *head* alone: the most popular items, which most good lists
 * are made of. All other items then score 0, and so do those that would score less.
 * Cost: n³ operations and n² floats, where n is the size of the smaller side. */
#include <assert.h>
#include <float.h>

#include "core/linalg/inverse.h"
#include "core/linalg/matmul.h"
#include "core/recommend/method.h"

enum { BATCH = 48, ITEM_BLOCK = 256 }; /* users that are scored together, and items that they are scored on at a time */

/* Ranking reads a row of the head for each edge, which for more edges takes far longer than the other methods do. */
enum { HEAD_ITEMS = 8000, MOST_EDGES_FOR_HEAD = 2000000 };

static bool inverts_users(const ew_interactions *x) {
    return x->by_user.rows < x->by_item.rows;
}

/* Of the products of n of a's columns with each other, and of their inverse. */
static ew_recommender_cost cost_of_inverting(const ew_sparse *a, double n) {
    double pairs = 0;
    for (size_t row = 0; row < a->rows; row++)
        pairs += pow(fmin((double)ew_sparse_row_length(a, row), n), 2);
    return (ew_recommender_cost){n * n * sizeof(float), n * n * n / 80 + pairs};
}

static ew_recommender_cost cost(const ew_interactions *x) {
    const ew_sparse *longer = inverts_users(x) ? &x->by_item : &x->by_user;
    return cost_of_inverting(longer, (double)longer->columns);
}

typedef struct {
    const ew_sparse *rows, *columns; /* a matrix A of the smaller side, and Aᵀ */
    float regularization;
    ew_matrix square; /* AAᵀ + λI, and then its inverse */
    float *scales;    /* for each item, what its scores are multiplied by */
} fitting;

static void multiply_rows(void *context, ew_piece piece) {
    const fitting *f = context;
    const ew_sparse *a = f->rows, *b = f->columns;
    for (size_t i = piece.begin; i < piece.end; i++) {
        float *sums = ew_matrix_row(&f->square, i);
        for (uint64_t e = a->offsets[i]; e < a->offsets[i + 1]; e++)
            for (uint64_t at = b->offsets[a->indices[e]]; b->indices[at] < i; at++) /* the row has i itself */
                sums[b->indices[at]] += a->values[e] * b->values[at];
        double diagonal = f->regularization;
        for (uint64_t e = a->offsets[i]; e < a->offsets[i + 1]; e++)
            diagonal += a->values[e] * a->values[e];
        sums[i] = (float)diagonal;
    }
}

static void scale_columns(void *context, ew_piece piece) {
    const fitting *f = context;
    for (size_t i = piece.begin; i < piece.end; i++) {
        float *row = ew_matrix_row(&f->square, i);
        for (size_t j = 0; j < f->square.columns; j++)
            row[j] *= f->scales[j];
        row[i] = 0;
    }
}

static void scale_by_leverage(void *context, ew_piece piece) {
    const fitting *f = context;
    const ew_sparse *x = f->columns;
    for (size_t item = piece.begin; item < piece.end; item++) {
        double leverage = 0;
        for (uint64_t e = x->offsets[item]; e < x->offsets[item + 1]; e++) {
            const float *row = ew_matrix_row(&f->square, x->indices[e]);
            float earlier = 0;
            for (uint64_t at = x->offsets[item]; at < e; at++)
                earlier += row[x->indices[at]] * x->values[at];
            leverage += x->values[e] * (2 * earlier + row[x->indices[e]] * x->values[e]);
        }
        f->scales[item] = (float)(1 / (1 - leverage));
    }
}

static ew_status fit(ew_task *t, const ew_recommender_fit *request, ew_model m) {
    const ew_interactions *x = request->x;
    size_t items = x->by_item.rows;
    fitting f = {&x->by_item, &x->by_user, (float)request->setting};
    if (inverts_users(x))
        EW_SWAP(f.rows, f.columns);
    EW_TRY(ew_matrix_new(t, f.rows->rows, f.rows->rows, &f.square));
    EW_NEW(t, f.scales, items);
    EW_TRY(ew_for(t, ew_pieces_of_rows(f.rows->offsets, f.rows->rows, 1 << 12), multiply_rows, &f));
    EW_TRY(ew_invert_positive_definite(t, &f.square));
    if (inverts_users(x)) {
        EW_TRY(ew_for(t, ew_pieces_of_rows(x->by_item.offsets, items, 1 << 12), scale_by_leverage, &f));
        EW_TRY(ew_sparse_save(t, &x->by_item, ew_submodel(m, "by_item")));
        EW_TRY(ew_model_put_matrix(t, m, "scales", &(ew_matrix){items, 1, f.scales}));
        return ew_model_put_matrix(t, m, "inverse", &f.square);
    }
    for (size_t j = 0; j < items; j++)
        f.scales[j] = -1 / ew_matrix_row(&f.square, j)[j];
    EW_TRY(ew_for(t, ew_pieces_of(items, 64), scale_columns, &f));
    ew_free(t, f.scales);
    return ew_model_put_matrix(t, m, "weights", &f.square);
}

static ew_recommender_cost cost_of_head(const ew_interactions *x) {
    const ew_sparse *a = &x->by_user;
    if (EW_MIN(a->rows, a->columns) <= HEAD_ITEMS || a->offsets[a->rows] > MOST_EDGES_FOR_HEAD)
        return (ew_recommender_cost){INFINITY, INFINITY};
    return cost_of_inverting(a, HEAD_ITEMS);
}

/* The columns of the head, which `places` numbers from 1. */
static ew_status take_head(ew_task *t, const ew_sparse *a, const uint32_t *places, ew_sparse *head) {
    uint64_t *offsets, kept = 0;
    uint32_t *indices;
    float *values;
    EW_NEW(t, offsets, a->rows + 1);
    EW_NEW(t, indices, a->offsets[a->rows]);
    EW_NEW(t, values, a->offsets[a->rows]);
    for (size_t row = 0; row < a->rows; offsets[++row] = kept)
        for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++)
            if (places[a->indices[e]]) {
                indices[kept] = places[a->indices[e]] - 1;
                values[kept++] = a->values[e];
            }
    *head = (ew_sparse){a->rows, head->columns, offsets, indices, values};
    return EW_OK;
}

ew_status ew_fit_ease_to_head(ew_task *t, const ew_recommender_fit *request, uint32_t count, ew_model m) {
    const ew_sparse *all = &request->x->by_user;
    ew_interactions x = {{.columns = count}};
    uint32_t *places, *head;
    assert(count <= EW_MIN(all->rows, all->columns));
    EW_NEW(t, places, all->columns);
    EW_NEW(t, head, count);
    for (uint32_t i = 0; i < count; i++)
        places[request->by_popularity[i]] = 1;
    for (uint32_t item = 0, placed = 0; item < all->columns; item++)
        if (places[item]) {
            head[placed] = item;
            places[item] = ++placed;
        }
    EW_TRY(take_head(t, all, places, &x.by_user));
    EW_TRY(ew_sparse_transpose(t, &x.by_user, &x.by_item));
    EW_TRY(ew_numbers_save(t, places, all->columns, m, "places"));
    EW_TRY(ew_numbers_save(t, head, count, m, "head"));
    return fit(t, &(ew_recommender_fit){&x, request->setting}, m);
}

static ew_status fit_head(ew_task *t, const ew_recommender_fit *request, ew_model m) {
    return ew_fit_ease_to_head(t, request, HEAD_ITEMS, m);
}

static ew_sparse rows_from(const ew_sparse *a, size_t first, size_t most) {
    return (ew_sparse){EW_MIN(most, a->rows - first), a->columns, a->offsets + first, a->indices, a->values};
}

static ew_status rank_by_weights(ew_task *t, ew_model m, const ew_sparse *profiles, ew_shortlist *lists) {
    ew_matrix weights, scores;
    EW_TRY(ew_model_get_matrix(t, m, "weights", profiles->columns, profiles->columns, &weights));
    EW_TRY(ew_matrix_new(t, EW_MIN(BATCH, profiles->rows), profiles->columns, &scores));
    for (size_t first = 0; first < profiles->rows; first += BATCH) {
        ew_sparse batch = rows_from(profiles, first, BATCH);
        scores.rows = batch.rows;
        EW_TRY(ew_spmm(t, 1, &batch, &weights, 0, &scores));
        for (size_t i = 0; i < batch.rows; i++)
            EW_TRY(ew_shortlist_scan(t, &lists[first + i], ew_matrix_row(&scores, i), scores.columns, NULL, 0));
    }
    return EW_OK;
}

static ew_status rank_by_head(ew_task *t, ew_model m, const ew_sparse *profiles, ew_shortlist *lists, float *zeros) {
    const uint32_t *places, *head;
    ew_matrix weights, scores;
    EW_TRY(ew_model_get_matrix(t, m, "weights", EW_ANY_SIZE, EW_ANY_SIZE, &weights));
    ew_sparse known = {.columns = weights.rows};
    EW_TRY(ew_numbers_load(t, m, "places", profiles->columns, &places));
    EW_TRY(ew_numbers_load(t, m, "head", weights.columns, &head));
    EW_TRY(take_head(t, profiles, places, &known));
    EW_TRY(ew_matrix_new(t, 1, weights.columns, &scores));
    for (size_t u = 0; u < known.rows; u++) {
        ew_sparse profile = rows_from(&known, u, 1);
        EW_TRY(ew_spmm(t, 1, &profile, &weights, 0, &scores));
        lists[u].floor = FLT_TRUE_MIN;
        EW_TRY(ew_shortlist_scan(t, &lists[u], scores.values, scores.columns, head, 0));
        if (ew_top_k_count(&lists[u].best) == lists[u].best.k)
            continue;
        for (size_t i = 0; i < scores.columns; i++)
            zeros[head[i]] = scores.values[i] > 0;
        EW_TRY(ew_shortlist_fill(t, &lists[u], 0, zeros));
        for (size_t i = 0; i < scores.columns; i++)
            zeros[head[i]] = 0;
    }
    return EW_OK;
}

/* The model on the users' side, and room for a batch. */
typedef struct {
    ew_sparse by_item;
    ew_matrix inverse, scales;
    ew_matrix overlaps, mixes; /* [BATCH, users]: pXᵀ, and pXᵀK */
    ew_matrix block;           /* [ITEM_BLOCK, BATCH] */
} user_side;

/* The last product is always a whole batch wide, so a user's scores are summed alike in any company. */
static ew_status rank_batch(ew_task *t, user_side *s, const ew_sparse *batch, ew_shortlist *lists) {
    const ew_sparse *x = &s->by_item;
    ew_matrix turned = {x->columns, BATCH, s->overlaps.values};
    float scores[ITEM_BLOCK];
    memset(s->overlaps.values, 0, batch->rows * x->columns * sizeof(float));
    for (size_t i = 0; i < batch->rows; i++)
        for (uint64_t e = batch->offsets[i]; e < batch->offsets[i + 1]; e++)
            for (uint64_t at = x->offsets[batch->indices[e]]; at < x->offsets[batch->indices[e] + 1]; at++)
                ew_matrix_row(&s->overlaps, i)[x->indices[at]] += batch->values[e] * x->values[at];
    EW_TRY(ew_gemm(t, 1, &s->overlaps, &s->inverse, 0, &(ew_matrix){batch->rows, x->columns, s->mixes.values}));
    ew_matrix_transpose(&s->mixes, &turned);
    for (size_t first = 0; first < x->rows; first += ITEM_BLOCK) {
        ew_sparse items = rows_from(x, first, ITEM_BLOCK);
        s->block.rows = items.rows;
        EW_TRY(ew_spmm(t, 1, &items, &turned, 0, &s->block));
        for (size_t i = 0; i < batch->rows; i++) {
            for (size_t j = 0; j < items.rows; j++)
                scores[j] = s->block.values[j * BATCH + i] * s->scales.values[first + j];
            EW_TRY(ew_shortlist_scan(t, &lists[i], scores, items.rows, NULL, (uint32_t)first));
        }
    }
    return EW_OK;
}

static ew_status rank(ew_task *t, ew_model m, const ew_sparse *profiles, ew_shortlist *lists, float *zeros) {
    if (ew_model_has(m, "head"))
        return rank_by_head(t, m, profiles, lists, zeros);
    if (ew_model_has(m, "weights"))
        return rank_by_weights(t, m, profiles, lists);
    user_side s;
    EW_TRY(ew_model_get_matrix(t, m, "inverse", EW_ANY_SIZE, EW_ANY_SIZE, &s.inverse));
    EW_TRY(ew_model_get_matrix(t, m, "scales", profiles->columns, 1, &s.scales));
    s.by_item = (ew_sparse){profiles->columns, s.inverse.rows};
    EW_TRY(ew_sparse_load(t, ew_submodel(m, "by_item"), &s.by_item));
    EW_TRY(ew_matrix_new(t, BATCH, s.inverse.rows, &s.overlaps));
    EW_TRY(ew_matrix_new(t, BATCH, s.inverse.rows, &s.mixes));
    EW_TRY(ew_matrix_new(t, ITEM_BLOCK, BATCH, &s.block));
    for (size_t first = 0; first < profiles->rows; first += BATCH) {
        ew_sparse batch = rows_from(profiles, first, BATCH);
        EW_TRY(rank_batch(t, &s, &batch, lists + first));
    }
    return EW_OK;
}

#define EASE                                                                                                \
    .name = "ease", .setting_name = "regularization", .settings = {3, 10, 30, 100, 300, 1000, 3000, 10000}, \
    .setting_count = 8, .usual_setting = 4, .rank = rank, .needs_zeros = true

const ew_recommender_method ew_ease = {EASE, .cost = cost, .fit = fit};
const ew_recommender_method ew_ease_of_head = {EASE, .cost = cost_of_head, .fit = fit_head, .head = HEAD_ITEMS};
