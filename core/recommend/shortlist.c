#include "core/recommend/shortlist.h"

#include "core/graph/graph.h"

/* The high half of a key sorts as the score does, and the low half as the number of holders; both descend. */
static uint64_t key_of(float score, uint32_t holders) {
    uint32_t bits;
    score += 0.0F; /* -0 ties with 0 */
    memcpy(&bits, &score, sizeof bits);
    return (uint64_t)(bits >> 31 ? bits : bits ^ INT32_MAX) << 32 | ~holders;
}

static float score_of(uint64_t key) {
    uint32_t bits = (uint32_t)(key >> 32);
    float score;
    bits = bits >> 31 ? bits : bits ^ INT32_MAX;
    memcpy(&score, &bits, sizeof score);
    return score;
}

static bool has(ew_item_set set, uint32_t item) {
    const uint64_t offsets[] = {0, set.count};
    return ew_has_edge(&(ew_graph){.offsets = offsets, .targets = set.items}, 0, item);
}

ew_status ew_shortlist_consider(ew_task *t, ew_shortlist *list, uint32_t item, float score) {
    const ew_shelf *shelf = list->shelf;
    ew_keyed entry = {key_of(score, shelf->holders[item]), {item}};
    if ((shelf->offered && !shelf->offered[item]) || !ew_top_k_accepts(&list->best, entry) || has(list->had, item) ||
        has(list->disliked, item))
        return EW_OK;
    EW_TRY(ew_top_k_insert(t, &list->best, entry));
    if (ew_top_k_threshold(&list->best))
        list->floor = score_of(ew_top_k_threshold(&list->best)->key);
    return EW_OK;
}

ew_status ew_shortlist_scan(ew_task *t, ew_shortlist *list, const float *scores, size_t count, const uint32_t *items,
                            uint32_t first) {
    for (size_t at = 0; (at = EW_SIMD_PICK(t, ew_next_at_least)(scores, at, count, list->floor)) < count; at++)
        EW_TRY(ew_shortlist_consider(t, list, items ? items[at] : first + (uint32_t)at, scores[at]));
    return EW_OK;
}

ew_status ew_shortlist_fill(ew_task *t, ew_shortlist *list, float per_holder, const float *scored) {
    const ew_shelf *shelf = list->shelf;
    for (uint32_t i = 0; i < shelf->count && ew_top_k_count(&list->best) < list->best.k; i++) {
        uint32_t item = shelf->by_popularity[i];
        if (!scored || scored[item] == 0)
            EW_TRY(ew_shortlist_consider(t, list, item, per_holder * (float)shelf->holders[item]));
    }
    return EW_OK;
}

ew_status ew_shortlist_close(ew_task *t, ew_shortlist *list, uint32_t *items, float *scores, uint32_t *count) {
    const ew_keyed *sorted;
    size_t found;
    EW_TRY(ew_top_k_drain(t, &list->best, &sorted, &found));
    for (size_t i = 0; i < found; i++) {
        items[i] = (uint32_t)sorted[i].index;
        scores[i] = score_of(sorted[i].key);
    }
    *count = (uint32_t)found;
    ew_top_k_free(t, &list->best);
    return EW_OK;
}
