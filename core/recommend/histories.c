#include "core/recommend/histories.h"

#include "core/base/sort.h"

/* Weights are kept as floats, and only their logarithms count. */
static const double LEAST_WEIGHT = 1e-25, GREATEST_WEIGHT = 1e25;

typedef struct {
    ew_task *task; /* owns what is needed only while building */
    const ew_dataset *dataset;
    const ew_history_spec *spec;
    ew_histories *h;
    ew_edge_list edges;
    const double *row_times;
    bool of_dislikes; /* it gathers those, in place of the events */
    uint64_t *events; /* the item in the high half, and the edge row in the low */
    uint32_t *items, *ages;
    float *weights;
    double *times;
} building;

static ew_status find_items(ew_task *t, const building *b) {
    ew_dictionary index;
    ew_node *node_of;
    uint32_t *item_of, count = b->spec->item_ids.count;
    EW_TRY(ew_node_index(b->task, b->dataset, &index));
    EW_NEW(t, node_of, count);
    EW_NEW(t, item_of, index.strings.count);
    memset(item_of, 0xff, index.strings.count * sizeof *item_of);
    ew_dictionary_find_all(&index, &b->spec->item_ids, node_of);
    *b->h = (ew_histories){count, node_of, item_of};
    for (uint32_t item = 0; item < count; item++)
        if (node_of[item] == EW_NONE)
            b->h->missing++;
        else
            item_of[node_of[item]] = item;
    return EW_OK;
}

static ew_status read_columns(ew_task *t, building *b) {
    const ew_table *edges = &b->dataset->edges;
    const ew_column *time;
    if (edges->rows > UINT32_MAX)
        return ew_fail(t, EW_TOO_LARGE, "A recommender takes at most 2³² edges. Leave out the oldest with 'since'.");
    EW_TRY(
        ew_list_edges(t, b->dataset, (ew_view_spec){b->spec->direction, b->spec->weight, .negative = true}, &b->edges));
    if (b->edges.read)
        EW_TRY(b->edges.read(t, b->edges.context, 0, &b->edges));
    if (!b->spec->time)
        return EW_OK;
    EW_TRY(ew_table_require(t, edges, "edge", "time", b->spec->time, &time));
    return ew_column_numbers(t, time, edges->rows, &b->row_times);
}

static bool is_dislike(const building *b, size_t row) {
    return b->edges.values && b->edges.values[row] <= 0;
}

/* Advances next[u] for each event of u, and if there is room for the events, puts it there. */
static ew_status place_events(const building *b, uint64_t *next) {
    const ew_node *from = b->edges.sources, *to = b->edges.targets;
    for (int turn = 0; turn < (b->spec->direction == EW_UNDIRECTED ? 2 : 1); turn++) {
        for (size_t row = 0, unchecked = 0; row < b->edges.count; row++) {
            uint64_t item = b->h->item_of[to[row]];
            EW_TRY(ew_check_after(b->task, &unchecked, 0));
            if (item == EW_NONE || from[row] == to[row] || is_dislike(b, row) != b->of_dislikes)
                continue;
            uint64_t at = next[from[row]]++;
            if (b->events)
                b->events[at] = item << 32 | row;
        }
        EW_SWAP(from, to);
    }
    return EW_OK;
}

static void count_later_events(const double *times, size_t count, ew_keyed *scratch, uint32_t *ages) {
    for (size_t i = 0; i < count; i++)
        scratch[i] = (ew_keyed){~ew_key_of_f64(times[i]), {i}};
    ew_sort_keyed(scratch, count, scratch + count);
    for (size_t i = 0, later = 0; i < count; i++) {
        later = scratch[i].key == scratch[later].key ? later : i;
        ages[scratch[i].index] = (uint32_t)later;
    }
}

static void sort_histories(void *context, ew_piece piece) {
    const building *b = context;
    size_t longest = 0;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++)
        longest = EW_MAX(longest, ew_history_length(b->h, u));
    void *scratch = ew_alloc(b->task, 2 * longest, sizeof(ew_keyed));
    for (ew_node u = (ew_node)piece.begin; scratch && u < piece.end; u++) {
        size_t first = b->h->offsets[u], count = ew_history_length(b->h, u);
        ew_sort_u64(b->events + first, count, scratch);
        for (size_t e = first; e < first + count; e++) {
            uint32_t row = (uint32_t)b->events[e];
            b->items[e] = (uint32_t)(b->events[e] >> 32);
            if (b->weights)
                b->weights[e] = (float)EW_MIN(EW_MAX(b->edges.values[row], LEAST_WEIGHT), GREATEST_WEIGHT);
            if (b->times)
                b->times[e] = isnan(b->row_times[row]) ? -INFINITY : b->row_times[row];
        }
        if (b->times)
            count_later_events(b->times + first, count, scratch, b->ages + first);
    }
    ew_free(b->task, scratch);
}

static ew_status gather_events(ew_task *t, building *b) {
    ew_node n = b->dataset->node_ids.count;
    uint64_t *offsets;
    EW_NEW(t, offsets, (size_t)n + 2);
    EW_TRY(place_events(b, offsets + 2));
    for (ew_node u = 0; u < n; u++)
        offsets[u + 2] += offsets[u + 1];
    size_t count = offsets[n + 1];
    EW_NEW(b->task, b->events, count);
    EW_NEW(t, b->items, count);
    if (b->spec->weight && !b->of_dislikes)
        EW_NEW(t, b->weights, count);
    if (b->spec->time && !b->of_dislikes) {
        EW_NEW(t, b->times, count);
        EW_NEW(t, b->ages, count);
    }
    EW_TRY(place_events(b, offsets + 1));
    *b->h = (ew_histories){b->h->item_count, b->h->node_of, b->h->item_of, b->h->missing, offsets,
                           b->items,         b->weights,    b->times,      b->ages};
    return ew_for(t, ew_pieces_of_rows(offsets, n, 1 << 14), sort_histories, b);
}

static ew_status gather_histories(ew_task *t, building *b) {
    size_t row = 0;
    EW_TRY(find_items(t, b));
    EW_TRY(read_columns(b->task, b));
    building disliked = *b;
    EW_TRY(gather_events(t, b));
    while (row < b->edges.count && !is_dislike(b, row))
        row++;
    if (row == b->edges.count)
        return EW_OK;
    EW_NEW(t, disliked.h, 1);
    disliked.h->item_of = b->h->item_of;
    disliked.of_dislikes = true;
    b->h->dislikes = disliked.h;
    return gather_events(t, &disliked);
}

static ew_status build_histories(ew_task *t, const void *context, const void **value) {
    building b = *(const building *)context;
    ew_task scratch;
    EW_NEW(t, b.h, 1);
    *value = b.h;
    ew_task_open_child(b.task = &scratch, t);
    scratch.for_cache = false;
    ew_status status = gather_histories(t, &b);
    ew_task_close(&scratch);
    return status;
}

ew_status ew_histories_of(ew_task *t, const ew_dataset *d, const ew_history_spec *spec, const ew_histories **h) {
    const char *weight = spec->weight ? spec->weight : "";
    const char *key = ew_format(t, "histories %s %d %zu %s %s", spec->digest, spec->direction, strlen(weight), weight,
                                spec->time ? spec->time : "");
    const void *value;
    if (!key)
        return ew_failure(t);
    EW_TRY(ew_remember_with_edges(t, d, key, build_histories, &(building){.dataset = d, .spec = spec}, &value));
    *h = value;
    return EW_OK;
}
