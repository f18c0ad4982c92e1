#include "core/paths/earliest_arrival.h"

#include "core/base/sort.h"

typedef struct {
    ew_path_tree tree;
    uint64_t *arrival; /* a moment; 0 at a source, and UINT64_MAX where not reached */
    size_t *last_row;
} journeys;

static uint64_t key_of_time(const ew_column *times, const double *numbers, size_t row) {
    if (numbers)
        return ew_key_of_f64(numbers[row]);
    return times->type == EW_U64 ? ((const uint64_t *)times->values)[row]
                                 : ew_key_of_i64(((const int64_t *)times->values)[row]);
}

ew_status ew_timeline_of(ew_task *t, const ew_node *sources, const ew_node *targets, const ew_column *times,
                         size_t rows, ew_timeline *timeline) {
    *timeline = (ew_timeline){0};
    EW_NEW(t, timeline->contacts, rows);
    ew_scope scope = ew_scope_open(t);
    const double *numbers = NULL;
    ew_keyed *order;
    if (times->shape != EW_SCALAR || (times->type != EW_TIME && times->type != EW_I64 && times->type != EW_U64))
        EW_TRY(ew_column_numbers(t, times, rows, &numbers));
    EW_NEW(t, order, 2 * rows);
    for (size_t row = 0; row < rows; row++)
        if (!ew_is_null(times, row))
            order[timeline->count++] = (ew_keyed){key_of_time(times, numbers, row), .index = row};
    ew_sort_keyed(order, timeline->count, order + rows);
    for (size_t i = 0, moment = 0, unchecked = 0; i < timeline->count; i++) {
        size_t row = order[i].index;
        moment += i == 0 || order[i].key != order[i - 1].key;
        timeline->contacts[i] = (struct ew_contact){sources[row], targets[row], moment, row};
        EW_TRY(ew_check_after(t, &unchecked, 0));
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

static inline void follow(const journeys *j, ew_node u, ew_node v, const struct ew_contact *c) {
    if ((j->arrival[u] >= c->moment) | (j->arrival[v] < c->moment) || j->tree.distance[u] + 1 >= j->tree.distance[v])
        return;
    j->arrival[v] = c->moment;
    j->last_row[v] = c->row;
    j->tree.distance[v] = j->tree.distance[u] + 1;
    j->tree.previous[v] = u;
}

ew_status ew_earliest_arrival(ew_task *t, const ew_timeline *timeline, ew_node n, bool forwards, bool backwards,
                              ew_node_list sources, ew_path_tree *tree, size_t **last_row) {
    EW_TRY(ew_path_tree_open(t, n, sources, tree));
    EW_NEW(t, *last_row, n);
    journeys j = {*tree, .last_row = *last_row};
    EW_NEW(t, j.arrival, n);
    for (ew_node u = 0; u < n; u++) {
        j.arrival[u] = tree->distance[u] == 0 ? 0 : UINT64_MAX;
        j.last_row[u] = EW_NO_ROW;
    }
    for (size_t i = 0, unchecked = 0; i < timeline->count; i++) {
        const struct ew_contact *c = &timeline->contacts[i];
        if (forwards)
            follow(&j, c->source, c->target, c);
        if (backwards)
            follow(&j, c->target, c->source, c);
        EW_TRY(ew_check_after(t, &unchecked, 0));
    }
    ew_free(t, j.arrival);
    return EW_OK;
}
