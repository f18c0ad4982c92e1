#include "core/knn/knn.h"

#include <assert.h>
#include <float.h>
#include <math.h>

#include "core/base/random.h"
#include "core/knn/lists.h"
#include "core/learn/estimators/centroids.h"

enum { MAX_BLOCK_ROWS = 1024, MIN_BLOCKS = 32, MANY_QUERIES = 256 };

static const double QUICK_WORK = 5e11; /* multiplications: a few seconds */

typedef struct {
    const ew_task *task;
    const ew_knn_search *search;
    double *lengths;        /* [rows]; NaN for a row that is left out */
    uint64_t *digests;      /* [rows]: equal for rows that have the same score with every query; may be NULL */
    ew_point_list queries;  /* each once, in the order in which they were asked for */
    ew_point_list targets;  /* ascending */
    ew_point_list involved; /* the rows that are in either list */
} knn;

/* Choosing the rows. */

static uint64_t digest_of(ew_vector_cell v, double divisor) {
    uint64_t digest = 0;
    for (size_t at = ew_row_begin(v.column, v.row); at < ew_row_begin(v.column, v.row + 1); at++) {
        uint64_t bits = ew_key_of_f64(ew_element_number(v.column, at) / divisor);
        digest += ew_mix(bits ^ ew_mix(ew_place_in_vector(v, at)));
    }
    return digest;
}

static void measure_rows(void *context, ew_piece piece) {
    const knn *s = context;
    bool cosine = s->search->metric == EW_KNN_COSINE;
    for (size_t row = piece.begin; row < piece.end; row++) {
        ew_vector_cell v = {s->search->vectors, row};
        double length = ew_vector_length(s->task, v);
        bool left_out = (s->search->excluded && s->search->excluded[row]) || (cosine && length == 0);
        s->lengths[row] = left_out ? NAN : length;
        if (s->digests)
            s->digests[row] = digest_of(v, cosine ? length : 1);
    }
}

static ew_status measure(ew_task *t, knn *s, size_t *left_out) {
    const ew_knn_search *search = s->search;
    EW_NEW(t, s->lengths, search->rows);
    if ((search->queries ? search->query_count : search->rows) >= MANY_QUERIES)
        EW_NEW(t, s->digests, search->rows);
    EW_TRY(ew_for(t, ew_pieces_of_vectors(search->vectors, search->rows), measure_rows, s));
    for (size_t row = 0; row < search->rows; row++) {
        if (s->lengths[row] > sqrt(DBL_MAX) / 2)
            return ew_fail(t, EW_INVALID_INPUT, "The numbers in '%s' are too large to square. Scale them down.",
                           search->vectors->name);
        *left_out += isnan(s->lengths[row]) != 0;
    }
    return EW_OK;
}

/* Of equal vectors, only the first k + 1 can be among any query's k nearest. The others would tie with them for every
 * query near by, and no screen could turn them away. */
static ew_status drop_copies(ew_task *t, const knn *s, uint8_t *is_target) {
    ew_keyed *items;
    size_t count = 0, k = s->search->k;
    EW_NEW(t, items, 2 * s->search->rows);
    for (size_t row = 0; row < s->search->rows; row++)
        if (is_target[row])
            items[count++] = (ew_keyed){s->digests[row], {row}};
    ew_sort_keyed(items, count, items + count);
    for (size_t i = k + 1; i < count; i++)
        is_target[items[i].index] = items[i].key != items[i - k - 1].key;
    ew_free(t, items);
    return EW_OK;
}

static ew_status list_marked(ew_task *t, const uint8_t *marks, size_t count, ew_point_list *list) {
    uint32_t *rows;
    EW_NEW(t, rows, count);
    *list = (ew_point_list){rows};
    for (size_t row = 0; row < count; row++)
        if (marks[row])
            rows[list->count++] = (uint32_t)row;
    return EW_OK;
}

static ew_status list_rows(ew_task *t, knn *s) {
    const ew_knn_search *search = s->search;
    size_t asked = search->queries ? search->query_count : search->rows;
    uint8_t *is_target, *marks;
    uint32_t *queries;
    EW_NEW(t, is_target, search->rows);
    EW_NEW(t, marks, search->rows);
    EW_NEW(t, queries, asked);
    s->queries.rows = queries;
    for (size_t i = 0; i < asked; i++) {
        uint32_t row = search->queries ? search->queries[i] : (uint32_t)i;
        if (!marks[row] && !isnan(s->lengths[row])) {
            queries[s->queries.count++] = row;
            marks[row] = 1;
        }
    }
    for (size_t row = 0; row < search->rows; row++)
        is_target[row] = !isnan(s->lengths[row]) && (!search->targets || search->targets[row]);
    if (s->digests)
        EW_TRY(drop_copies(t, s, is_target));
    for (size_t row = 0; row < search->rows; row++)
        marks[row] |= is_target[row];
    EW_TRY(list_marked(t, is_target, search->rows, &s->targets));
    return list_marked(t, marks, search->rows, &s->involved);
}

/* Comparing all rows with each other: a round-robin tournament of blocks. In round r, the blocks whose numbers add up
 * to r, modulo their count, meet. So every two meet once, each also meets itself, and none is in two meetings at once.
 */

typedef struct {
    const ew_screen *screen;
    ew_point_list rows;
    ew_pieces blocks;
    size_t round;
} tournament;

static void meet(void *context, ew_piece piece) {
    const tournament *m = context;
    size_t one = piece.index, other = (m->round + m->blocks.count - one) % m->blocks.count, size = m->blocks.grain;
    if (one <= other)
        ew_screen_compare(m->screen, ew_part_of_points(m->rows, one * size, size),
                          ew_part_of_points(m->rows, other * size, size), one != other);
}

static ew_status compare_mutually(ew_task *t, const ew_screen *screen, ew_point_list rows) {
    size_t size = EW_MIN(MAX_BLOCK_ROWS, (rows.count / MIN_BLOCKS / EW_PANEL_COLUMNS + 1) * EW_PANEL_COLUMNS);
    tournament m = {screen, rows, ew_pieces_of(rows.count, size)};
    for (; m.round < m.blocks.count; m.round++) {
        EW_TRY(ew_for(t, ew_pieces_of(m.blocks.count, 1), meet, &m));
        EW_TRY(ew_progress(t, (double)(m.round + 1) / (double)m.blocks.count));
    }
    return EW_OK;
}

static ew_status find_nearest(ew_task *t, const knn *s, const ew_screen *screen, ew_knn_pairs *pairs) {
    double one_way = (double)s->queries.count * (double)s->targets.count;
    double mutual = (double)s->involved.count * (double)s->involved.count / 2, exact = fmin(one_way, mutual);
    bool quick = exact * (double)EW_MAX(ew_row_work(&screen->points), 16) <= QUICK_WORK;
    ew_knn_method method = s->search->method;
    if ((method == EW_KNN_APPROXIMATE || (method == EW_KNN_EXACT_IF_QUICK && !quick)) &&
        ew_lists_could_pay(screen, s->queries, s->targets)) {
        double recall;
        EW_TRY(ew_search_lists(t, screen, s->queries, s->targets, exact / 2, &recall));
        if (!isnan(recall)) {
            pairs->exact = false;
            pairs->recall = recall;
            return EW_OK;
        }
    }
    return mutual < one_way ? compare_mutually(t, screen, s->involved)
                            : ew_screen_compare_all(t, screen, s->queries, s->targets);
}

/* Writing the answer. */

typedef struct {
    const ew_screen *screen;
    ew_point_list queries;
    uint64_t *offsets; /* [queries + 1]: where each query's pairs begin */
    ew_knn_pairs *pairs;
} answer;

static ew_status write_pairs(ew_task *t, const answer *a, ew_piece piece) {
    ew_top_k sorter = {a->screen->search->k, .batched = true};
    for (size_t q = piece.begin; q < piece.end; q++) {
        const ew_buffer *found = &a->screen->nearest[a->queries.rows[q]].items;
        const ew_keyed *nearest;
        size_t count;
        EW_TRY(ew_buffer_add(t, &sorter.items, found->data, found->size));
        EW_TRY(ew_top_k_drain(t, &sorter, &nearest, &count));
        for (size_t i = 0, at = a->offsets[q]; i < count; i++, at++) {
            a->pairs->sources[at] = a->queries.rows[q];
            a->pairs->targets[at] = (uint32_t)nearest[i].index;
            a->pairs->scores[at] = ew_screen_score(a->screen, nearest[i]);
        }
    }
    ew_top_k_free(t, &sorter);
    return EW_OK;
}

static void write_piece(void *context, ew_piece piece) {
    const answer *a = context;
    (void)write_pairs(a->screen->task, a, piece); /* a failure stays on the task */
}

static ew_status search_in_scratch(ew_task *t, ew_task *scratch, const ew_knn_search *search, ew_knn_pairs *pairs) {
    knn s = {t, search};
    ew_screen screen;
    EW_TRY(measure(scratch, &s, &pairs->left_out));
    EW_TRY(list_rows(scratch, &s));
    size_t k = EW_MIN(search->k, s.targets.count);
    answer a = {&screen, s.queries, .pairs = pairs};
    EW_NEW(t, pairs->sources, s.queries.count * k);
    EW_NEW(t, pairs->targets, s.queries.count * k);
    EW_NEW(t, pairs->scores, s.queries.count * k);
    if (s.queries.count * k == 0)
        return EW_OK;
    EW_NEW(scratch, a.offsets, s.queries.count + 1);
    EW_TRY(ew_screen_open(scratch, search, s.lengths, s.queries, s.targets, k, &screen));
    EW_TRY(find_nearest(t, &s, &screen, pairs));
    for (size_t q = 0; q < s.queries.count; q++)
        a.offsets[q + 1] = pairs->count += ew_top_k_count(&screen.nearest[s.queries.rows[q]]);
    return ew_for(t, ew_pieces_of_rows(a.offsets, s.queries.count, 1 << 14), write_piece, &a);
}

ew_status ew_knn(ew_task *t, const ew_knn_search *search, ew_knn_pairs *pairs) {
    const ew_column *c = search->vectors;
    assert(!ew_is_coded(c->type) && (c->shape == EW_FIXED || c->shape == EW_SPARSE) && search->k > 0);
    ew_task scratch; /* so that only the pairs stay with `t` */
    *pairs = (ew_knn_pairs){.exact = true, .recall = 1};
    ew_task_open_child(&scratch, t);
    ew_status status = search_in_scratch(t, &scratch, search, pairs);
    ew_task_close(&scratch);
    return status;
}
