#include "core/recommend/als.h"

#include <lapacke.h>

#include "core/base/random.h"
#include "core/linalg/matmul_tiles.h"
#include "core/recommend/method.h"

enum {
    FACTORS = EW_ALS_FACTORS,
    SWEEPS = 8,
    RESUMED_SWEEPS = 2,
    BLOCK_ROWS = 48,
    TILE_ITEMS = 64, /* scored at a time */
};

static const float FITTING_TOLERANCE = 0.05F, SERVING_TOLERANCE = 1e-5F, ROUNDING_MARGIN = 1.001F;

static ew_recommender_cost cost(const ew_interactions *x) {
    double rows = (double)(x->by_user.rows + x->by_item.rows), entries = (double)x->by_user.offsets[x->by_user.rows];
    return (ew_recommender_cost){(rows + 2 * (double)x->by_item.rows) * FACTORS * sizeof(float),
                                 SWEEPS * (40 * entries + 1000 * rows), x->by_item.rows * FACTORS};
}

typedef struct {
    ew_task *task;
    ew_als_problem problem;
    const ew_sparse *rows;
    ew_matrix *factors;  /* that are being written */
    const float *change; /* [FACTORS, FACTORS]: what they are multiplied by */
} pass;

/* Writes rows of factors, which are solved for or else the old ones, times the change of basis. */
static void write_factors(void *context, ew_piece piece) {
    const pass *p = context;
    _Alignas(64) float block[BLOCK_ROWS * FACTORS];
    for (size_t first = piece.begin; first < piece.end; first += BLOCK_ROWS) {
        size_t count = EW_MIN(BLOCK_ROWS, piece.end - first);
        if (!p->rows)
            memcpy(block, ew_matrix_row(p->factors, first), count * FACTORS * sizeof *block);
        for (size_t i = 0; p->rows && i < count; i++)
            EW_SIMD_PICK(p->task, ew_als_solve_row)(&p->problem, p->rows, first + i, block + i * FACTORS);
        EW_SIMD_PICK(p->task, ew_gemm_block)
        (&(ew_strided){count, FACTORS, FACTORS, 1, block}, p->change, FACTORS, (ew_gemm_scalars){1, 0},
         ew_matrix_row(p->factors, first));
    }
}

/* With YᵀY + λI = LLᵀ, replaces Y by YL⁻ᵀ, and gives L⁻¹, which takes a solution back to the old basis. */
static ew_status whiten(ew_task *t, double regularization, ew_matrix *y, float *back) {
    ew_scope scope = ew_scope_open(t);
    ew_matrix square;
    double *l; /* LAPACK stores by columns, so our lower triangle is its upper one */
    EW_TRY(ew_matrix_new(t, FACTORS, FACTORS, &square));
    EW_NEW(t, l, (size_t)FACTORS * FACTORS);
    EW_TRY(ew_gemm_tn(t, y, y, &(ew_buffer){0}, &square));
    for (size_t i = 0; i < FACTORS; i++)
        for (size_t j = 0; j <= i; j++)
            l[i * FACTORS + j] = square.values[i * FACTORS + j] + (i == j ? regularization : 0);
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', FACTORS, l, FACTORS) != 0)
        return ew_fail(t, EW_UNDEFINED, "The factors of ALS did not converge. Try another method, or weight=none.");
    LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', FACTORS, l, FACTORS);
    for (size_t i = 0; i < (size_t)FACTORS * FACTORS; i++)
        back[i] = fabs(l[i]) < 1e-15 ? 0 : (float)l[i];
    ew_matrix_transpose(&(ew_matrix){FACTORS, FACTORS, back}, &square);
    EW_TRY(ew_for(t, ew_pieces_of(y->rows, (size_t)16 * BLOCK_ROWS), write_factors,
                  &(pass){t, .factors = y, .change = square.values}));
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_als_solve(ew_task *t, ew_als_settings settings, const ew_sparse *rows, ew_matrix *fixed,
                       ew_matrix *solved) {
    _Alignas(64) float back[FACTORS * FACTORS];
    EW_TRY(whiten(t, settings.regularization, fixed, back));
    return ew_for(t, ew_pieces_of_rows(rows->offsets, rows->rows, 1 << 13), write_factors,
                  &(pass){t, {fixed->values, settings.confidence, settings.tolerance}, rows, solved, back});
}

static float length_of(const float *factors) {
    float squares = 0;
    for (size_t k = 0; k < FACTORS; k++)
        squares += factors[k] * factors[k];
    return sqrtf(squares);
}

/* Keeps the items a second time: longest first, in tiles of [FACTORS, TILE_ITEMS], each with its greatest length. */
static ew_status save_tiles(ew_task *t, const ew_matrix *items, ew_model m) {
    size_t count = (items->rows + TILE_ITEMS - 1) / TILE_ITEMS;
    ew_matrix tiles, lengths;
    ew_keyed *sorted;
    uint32_t *order;
    EW_TRY(ew_matrix_new(t, count * FACTORS, TILE_ITEMS, &tiles));
    EW_TRY(ew_matrix_new(t, count, 1, &lengths));
    EW_NEW(t, order, items->rows);
    EW_NEW(t, sorted, 2 * items->rows);
    for (size_t i = 0; i < items->rows; i++)
        sorted[i] = (ew_keyed){~ew_key_of_f64(length_of(ew_matrix_row(items, i))), {i}};
    ew_sort_keyed(sorted, items->rows, sorted + items->rows);
    for (size_t i = 0; i < items->rows; i++) {
        const float *factors = ew_matrix_row(items, order[i] = (uint32_t)sorted[i].index);
        for (size_t k = 0; k < FACTORS; k++)
            ew_matrix_row(&tiles, i / TILE_ITEMS * FACTORS + k)[i % TILE_ITEMS] = factors[k];
        if (i % TILE_ITEMS == 0)
            lengths.values[i / TILE_ITEMS] = length_of(factors);
    }
    ew_free(t, sorted);
    EW_TRY(ew_model_put_matrix(t, m, "tiles", &tiles));
    EW_TRY(ew_model_put_matrix(t, m, "tile_lengths", &lengths));
    return ew_numbers_save(t, order, items->rows, m, "tile_items");
}

/* The fewer of all pairs there are, the more each must count against the rest. */
static float confidence_for(const ew_sparse *x) {
    double density = (double)(x->offsets[x->rows] + 1) / ((double)x->rows * (double)x->columns);
    return (float)EW_MIN(EW_MAX(0.4 / sqrt(density), 1), 10);
}

static ew_status fit(ew_task *t, const ew_recommender_fit *request, ew_model m) {
    const ew_interactions *x = request->x;
    float confidence = confidence_for(&x->by_user), back[FACTORS * FACTORS];
    ew_als_settings settings = {request->setting * (1 + confidence), confidence, FITTING_TOLERANCE};
    ew_matrix users, items = {x->by_item.rows, FACTORS, request->state};
    int sweeps = request->resumes ? RESUMED_SWEEPS : SWEEPS;
    EW_TRY(ew_matrix_new(t, x->by_user.rows, FACTORS, &users));
    if (!request->resumes)
        ew_random_signs(&(ew_random){request->seed}, 0.1F, items.values, items.rows * FACTORS);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        EW_TRY(ew_als_solve(t, settings, &x->by_user, &items, &users));
        EW_TRY(ew_als_solve(t, settings, &x->by_item, &users, &items));
        EW_TRY(ew_progress(t, (sweep + 1.0) / sweeps));
    }
    ew_free(t, users.values);
    if (!(items.values = ew_copy(t, items.values, items.rows * FACTORS * sizeof(float))))
        return ew_failure(t);
    EW_TRY(whiten(t, settings.regularization, &items, back));
    EW_TRY(ew_model_put_number(t, m, "confidence", confidence));
    EW_TRY(ew_model_put_matrix(t, m, "factors", &items));
    return save_tiles(t, &items, m);
}

/* The users whose shortlists may yet change. */
typedef struct {
    size_t count;
    float vectors[EW_MAX_RANKED_AT_ONCE][FACTORS], scores[BLOCK_ROWS][TILE_ITEMS], lengths[EW_MAX_RANKED_AT_ONCE];
    ew_shortlist *lists[EW_MAX_RANKED_AT_ONCE];
} open_users;

/* No score exceeds the product of the two lengths. */
static void drop_finished(open_users *open, float item_length) {
    for (size_t i = open->count; i-- > 0;)
        if (open->lengths[i] * item_length * ROUNDING_MARGIN < open->lists[i]->floor) {
            size_t last = --open->count;
            memmove(open->vectors[i], open->vectors[last], sizeof *open->vectors);
            open->lengths[i] = open->lengths[last];
            open->lists[i] = open->lists[last];
        }
}

static ew_status score_tile(ew_task *t, open_users *open, const float *tile, const uint32_t *items, size_t count) {
    for (size_t first = 0; first < open->count; first += BLOCK_ROWS) {
        ew_strided users = {EW_MIN(BLOCK_ROWS, open->count - first), FACTORS, FACTORS, 1, open->vectors[first]};
        EW_SIMD_PICK(t, ew_gemm_block)(&users, tile, TILE_ITEMS, (ew_gemm_scalars){1, 0}, (float *)open->scores);
        for (size_t i = 0; i < users.rows; i++)
            EW_TRY(ew_shortlist_scan(t, open->lists[first + i], open->scores[i], count, items, 0));
    }
    return EW_OK;
}

static ew_status rank(ew_task *t, ew_model m, const ew_sparse *profiles, ew_shortlist *lists, float *zeros) {
    size_t items = profiles->columns, count = (items + TILE_ITEMS - 1) / TILE_ITEMS, unchecked = 0;
    ew_matrix factors, tiles, lengths;
    const uint32_t *order;
    double confidence;
    open_users *open;
    EW_TRY(ew_model_get_number(t, m, "confidence", &confidence));
    EW_TRY(ew_model_get_matrix(t, m, "factors", items, FACTORS, &factors));
    EW_TRY(ew_model_get_matrix(t, m, "tiles", count * FACTORS, TILE_ITEMS, &tiles));
    EW_TRY(ew_model_get_matrix(t, m, "tile_lengths", count, 1, &lengths));
    EW_TRY(ew_numbers_load(t, m, "tile_items", items, &order));
    EW_NEW(t, open, 1);
    const ew_als_problem problem = {factors.values, (float)confidence, SERVING_TOLERANCE};
    for (size_t i = 0; i < profiles->rows; i++, open->count++) {
        EW_SIMD_PICK(t, ew_als_solve_row)(&problem, profiles, i, open->vectors[i]);
        open->lengths[i] = length_of(open->vectors[i]);
        open->lists[i] = &lists[i];
    }
    for (size_t tile = 0; tile < count && open->count > 0; tile++) {
        size_t first = tile * TILE_ITEMS;
        drop_finished(open, lengths.values[tile]);
        EW_TRY(score_tile(t, open, ew_matrix_row(&tiles, tile * FACTORS), order + first,
                          EW_MIN(TILE_ITEMS, items - first)));
        EW_TRY(ew_check_after(t, &unchecked, open->count * TILE_ITEMS));
    }
    return EW_OK;
}

/* λ is the setting times 1 + α. */
const ew_recommender_method ew_als = {
    .name = "als",
    .setting_name = "regularization",
    .settings = {0.1, 0.4, 1, 2.5, 6, 15},
    .setting_count = 6,
    .usual_setting = 3,
    .cost = cost,
    .fit = fit,
    .rank = rank,
};
