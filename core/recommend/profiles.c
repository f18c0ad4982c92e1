#include "core/recommend/profiles.h"

enum { USERS_A_PIECE = 1024, USERS_FOR_A_MEAN = 20000 };

typedef struct {
    const ew_profile_spec *spec;
    const ew_node *users;
    uint64_t *offsets;
    uint32_t *items; /* NULL while the rows are only counted */
    float *values;
} profiling;

static bool counts(const ew_profile_spec *spec, uint64_t event) {
    return !spec->parts || spec->parts[event] < spec->before;
}

/* What the events of one item come to. The weight is 0 if none of them counts. */
typedef struct {
    float weight;
    uint32_t age;
} holding;

static holding holding_of(const ew_profile_spec *spec, uint64_t first, uint64_t end) {
    const ew_histories *h = spec->histories;
    holding held = {0, UINT32_MAX};
    for (uint64_t e = first; e < end; e++)
        if (counts(spec, e)) {
            held.weight += h->weights ? h->weights[e] : 1;
            held.age = EW_MIN(held.age, h->ages ? h->ages[e] : 0);
        }
    return held;
}

static size_t count_profile(const ew_profile_spec *spec, ew_node u) {
    const ew_histories *h = spec->histories;
    size_t count = 0;
    uint32_t last = EW_NONE;
    for (uint64_t e = h->offsets[u]; e < h->offsets[u + 1]; e++)
        if (counts(spec, e)) {
            count += h->items[e] != last;
            last = h->items[e];
        }
    return count + (count > 0 && h->item_of[u] != EW_NONE);
}

/* Puts the user's own item in its place among the `count` others. */
static void insert_self(uint32_t self, size_t count, uint32_t *items, float *values) {
    for (; count > 0 && items[count - 1] > self; count--) {
        items[count] = items[count - 1];
        values[count] = values[count - 1];
    }
    items[count] = self;
    values[count] = 1;
}

static void write_profile(const ew_profile_spec *spec, ew_node u, uint32_t *items, float *values) {
    const ew_histories *h = spec->histories;
    float usual = (float)spec->values.usual_weight, half_life = (float)spec->values.half_life, total = 0;
    uint32_t youngest = half_life ? holding_of(spec, h->offsets[u], h->offsets[u + 1]).age : 0;
    size_t count = 0;
    for (uint64_t e = h->offsets[u], end; e < h->offsets[u + 1]; e = end) {
        holding held = holding_of(spec, e, end = ew_repeats_end(h, u, e));
        if (held.weight == 0)
            continue;
        float recency = half_life ? half_life / (half_life + (float)(held.age - youngest)) : 1;
        total += recency;
        items[count] = h->items[e];
        values[count++] = recency * (usual ? log2f(1 + EW_MIN(EW_MAX(held.weight / usual, 1e-6F), 1e6F)) : 1);
    }
    for (size_t i = 0; half_life && i < count; i++)
        values[i] *= (float)count / total;
    if (count > 0 && h->item_of[u] != EW_NONE)
        insert_self(h->item_of[u], count, items, values);
}

static void profile_users(void *context, ew_piece piece) {
    const profiling *p = context;
    for (size_t i = piece.begin; i < piece.end; i++)
        if (p->items)
            write_profile(p->spec, p->users[i], p->items + p->offsets[i], p->values + p->offsets[i]);
        else
            p->offsets[i + 1] = count_profile(p->spec, p->users[i]);
}

ew_status ew_profiles_of(ew_task *t, const ew_profile_spec *spec, const ew_node *users, size_t count, ew_sparse *rows) {
    profiling p = {spec, users};
    EW_NEW(t, p.offsets, count + 1);
    EW_TRY(ew_for(t, ew_pieces_of(count, USERS_A_PIECE), profile_users, &p));
    for (size_t i = 0; i < count; i++)
        p.offsets[i + 1] += p.offsets[i];
    EW_NEW(t, p.items, p.offsets[count]);
    EW_NEW(t, p.values, p.offsets[count]);
    *rows = (ew_sparse){count, spec->histories->item_count, p.offsets, p.items, p.values};
    return ew_for(t, ew_pieces_of(count, USERS_A_PIECE), profile_users, &p);
}

double ew_usual_weight(const ew_histories *h, const ew_node *users, size_t count) {
    double logarithms = 0, pairs = 0, first = 0;
    bool varies = false;
    for (size_t i = 0; i < count; i += count / USERS_FOR_A_MEAN + 1)
        for (uint64_t e = h->offsets[users[i]], end; e < h->offsets[users[i] + 1]; e = end, pairs++) {
            double weight = holding_of(&(ew_profile_spec){h}, e, end = ew_repeats_end(h, users[i], e)).weight;
            first = first ? first : weight;
            varies |= weight != first;
            logarithms += log(weight);
        }
    return varies ? exp(logarithms / pairs) : 0;
}

typedef struct {
    const ew_sparse *rows;
    uint64_t *next;    /* for each piece, and each column: a count, and then the place of its next entry */
    uint32_t *indices; /* NULL while counting */
    float *values;
} transposing;

static void transpose_rows(void *context, ew_piece piece) {
    const transposing *p = context;
    const ew_sparse *a = p->rows;
    uint64_t *next = p->next + piece.index * a->columns;
    for (size_t row = piece.begin; row < piece.end; row++)
        for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++) {
            uint64_t at = next[a->indices[e]]++;
            if (p->indices) {
                p->indices[at] = (uint32_t)row;
                p->values[at] = a->values[e];
            }
        }
}

ew_status ew_sparse_transpose(ew_task *t, const ew_sparse *a, ew_sparse *transposed) {
    size_t entries = a->offsets[a->rows];
    ew_pieces pieces = ew_pieces_at_most(a->rows, USERS_A_PIECE, EW_MIN(entries / (4 * a->columns) + 1, 64));
    transposing p = {a};
    uint64_t *offsets, placed = 0;
    EW_NEW(t, offsets, a->columns + 1);
    EW_NEW(t, p.next, pieces.count * a->columns);
    EW_TRY(ew_for(t, pieces, transpose_rows, &p));
    for (size_t column = 0; column < a->columns; offsets[++column] = placed)
        for (uint64_t *next = p.next + column; next < p.next + pieces.count * a->columns; next += a->columns) {
            placed += *next;
            *next = placed - *next;
        }
    EW_NEW(t, p.indices, entries);
    EW_NEW(t, p.values, entries);
    EW_TRY(ew_for(t, pieces, transpose_rows, &p));
    ew_free(t, p.next);
    *transposed = (ew_sparse){a->columns, a->rows, offsets, p.indices, p.values};
    return EW_OK;
}

ew_status ew_interactions_of(ew_task *t, const ew_profile_spec *spec, const ew_node *users, size_t count,
                             ew_interactions *x) {
    const ew_histories *h = spec->histories;
    uint32_t *holders;
    EW_TRY(ew_profiles_of(t, spec, users, count, &x->by_user));
    EW_TRY(ew_sparse_transpose(t, &x->by_user, &x->by_item));
    EW_NEW(t, holders, h->item_count);
    for (uint32_t item = 0; item < h->item_count; item++)
        holders[item] = (uint32_t)ew_sparse_row_length(&x->by_item, item);
    for (size_t i = 0; i < count; i++)
        if (h->item_of[users[i]] != EW_NONE && ew_sparse_row_length(&x->by_user, i) > 0)
            holders[h->item_of[users[i]]]--;
    x->holders = holders;
    return EW_OK;
}
