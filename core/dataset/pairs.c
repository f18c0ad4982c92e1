#include "core/dataset/pairs.h"

#include <assert.h>

#include "core/base/sort.h"
#include "core/dataset/view.h"

enum { FILTER_BITS_EACH = 32 };

ew_status ew_index_pairs(ew_task *t, const ew_dataset *d, ew_pair_index *index) {
    ew_task reader; /* so that the index does not keep what reading the edges took */
    ew_edge_list edges;
    *index = (ew_pair_index){.rows = d->edges.rows};
    ew_task_open_child(&reader, t);
    reader.for_cache = false;
    ew_status status = ew_list_edges(&reader, d, (ew_view_spec){EW_STORED, .loops = true}, &edges);
    edges.upward = !d->directed;
    if (status == EW_OK)
        status = ew_graph_from_edges(t, &edges, &index->graph);
    ew_task_close(&reader);
    EW_TRY(status);
    index->count.pairs = ew_entries(&index->graph);
    for (ew_node u = 0; u < edges.n; u++)
        index->count.loops += ew_has_edge(&index->graph, u, u);
    return EW_OK;
}

static uint64_t key_of(bool directed, ew_node u, ew_node v) {
    return directed ? (uint64_t)u << 32 | v : (uint64_t)EW_MIN(u, v) << 32 | EW_MAX(u, v);
}

static uint64_t bit_of(const ew_pair_set *set, uint64_t key) {
    return key * 0x9e3779b97f4a7c15 >> set->shift;
}

ew_status ew_pair_set_of(ew_task *t, bool directed, const ew_node *sources, const ew_node *targets, size_t count,
                         ew_pair_set *set) {
    *set = (ew_pair_set){directed, .shift = (unsigned)__builtin_clzll((count + 2) * FILTER_BITS_EACH)};
    EW_NEW(t, set->keys, 2 * count);
    EW_NEW(t, set->filter, (UINT64_MAX >> set->shift) / 64 + 1);
    for (size_t e = 0; e < count; e++)
        set->keys[e] = key_of(directed, sources[e], targets[e]);
    ew_sort_u64(set->keys, count, set->keys + count);
    for (size_t e = 0; e < count; e++)
        if (e == 0 || set->keys[e] != set->keys[set->count - 1]) {
            uint64_t bit = bit_of(set, set->keys[e]);
            set->filter[bit / 64] |= 1ULL << bit % 64;
            set->keys[set->count++] = set->keys[e];
        }
    return ew_check(t);
}

size_t ew_pair_set_find(const ew_pair_set *set, ew_node source, ew_node target) {
    uint64_t key = key_of(set->directed, source, target), bit = bit_of(set, key);
    if (!(set->filter[bit / 64] >> bit % 64 & 1))
        return SIZE_MAX;
    size_t at = 0;
    for (size_t count = set->count; count > 1; count -= count / 2)
        at += set->keys[at + count / 2] <= key ? count / 2 : 0;
    return set->keys[at] == key ? at : SIZE_MAX;
}

ew_status ew_count_new_pairs(ew_task *t, const ew_dataset *d, size_t first, const ew_pair_index *index,
                             ew_pair_count *count) {
    assert(first <= d->edges.rows);
    const ew_node *sources = ew_sources(d), *targets = ew_targets(d);
    ew_pair_set set;
    uint8_t *known;
    *count = (ew_pair_count){0};
    if (first == d->edges.rows)
        return EW_OK;
    EW_TRY(ew_pair_set_of(t, d->directed, sources + first, targets + first, d->edges.rows - first, &set));
    EW_NEW(t, known, set.count);
    for (size_t e = 0; e < first; e++) {
        size_t found = ew_pair_set_find(&set, sources[e], targets[e]);
        if (found != SIZE_MAX)
            known[found] = 1;
    }
    for (size_t i = 0; i < set.count; i++) {
        ew_node u = (ew_node)(set.keys[i] >> 32), v = (ew_node)set.keys[i];
        bool is_new = !known[i] && (u >= index->graph.n || !ew_has_edge(&index->graph, u, v));
        count->pairs += is_new;
        count->loops += is_new && u == v;
    }
    return ew_check(t);
}
