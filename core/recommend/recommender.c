#include "core/recommend/recommender.h"

#include <assert.h>

static ew_recommender_cost no_cost(const ew_interactions *x) {
    return (ew_recommender_cost){0};
}

/* Every recommender knows the popular items, so this method has nothing of its own. */
const ew_recommender_method ew_popularity = {.name = "popularity", .setting_count = 1, .cost = no_cost};

const ew_recommender_method *const ew_recommender_methods[] = {&ew_ease, &ew_als, &ew_rp3, &ew_popularity};

static ew_status sort_by_popularity(ew_task *t, ew_shelf *shelf) {
    uint32_t *order;
    uint64_t *keys;
    EW_NEW(t, order, shelf->count);
    EW_NEW(t, keys, 2 * (size_t)shelf->count);
    for (uint32_t item = 0; item < shelf->count; item++)
        keys[item] = (uint64_t)~shelf->holders[item] << 32 | item;
    ew_sort_u64(keys, shelf->count, keys + shelf->count);
    for (uint32_t i = 0; i < shelf->count; i++)
        order[i] = (uint32_t)keys[i];
    ew_free(t, keys);
    shelf->by_popularity = order;
    return EW_OK;
}

ew_status ew_recommender_train(ew_task *t, const ew_recommender_fit *fit, ew_model m, ew_recommender *r) {
    r->shelf = (ew_shelf){(uint32_t)fit->x->by_item.rows, fit->x->holders};
    r->users = (int64_t)fit->x->by_user.rows;
    r->fitted = ew_submodel(m, "%s", r->method->name);
    EW_TRY(sort_by_popularity(t, &r->shelf));
    EW_TRY(ew_model_put_text(t, m, "method", r->method->name));
    EW_TRY(ew_model_put_integer(t, m, "users", r->users));
    EW_TRY(ew_numbers_save(t, r->shelf.holders, r->shelf.count, m, "holders"));
    EW_TRY(ew_numbers_save(t, r->shelf.by_popularity, r->shelf.count, m, "by_popularity"));
    EW_TRY(ew_model_put_number(t, m, "usual_weight", r->values.usual_weight));
    EW_TRY(ew_model_put_number(t, m, "half_life", r->values.half_life));
    ew_recommender_fit request = *fit;
    request.by_popularity = r->shelf.by_popularity;
    return r->method->fit ? r->method->fit(t, &request, r->fitted) : EW_OK;
}

ew_status ew_recommender_load(ew_task *t, ew_model m, uint32_t items, ew_recommender *r) {
    const char *names[EW_RECOMMENDER_METHODS];
    int method;
    for (int i = 0; i < EW_RECOMMENDER_METHODS; i++)
        names[i] = ew_recommender_methods[i]->name;
    EW_TRY(ew_model_get_choice(t, m, "method", names, EW_RECOMMENDER_METHODS, &method));
    *r = (ew_recommender){ew_recommender_methods[method], .shelf = {items},
                          .fitted = ew_submodel(m, "%s", names[method])};
    EW_TRY(ew_model_get_integer(t, m, "users", 1, INT32_MAX, &r->users));
    EW_TRY(ew_numbers_load(t, m, "holders", items, &r->shelf.holders));
    EW_TRY(ew_numbers_load(t, m, "by_popularity", items, &r->shelf.by_popularity));
    EW_TRY(ew_model_get_number(t, m, "usual_weight", &r->values.usual_weight));
    return ew_model_get_number(t, m, "half_life", &r->values.half_life);
}

typedef struct {
    ew_task *task;
    const ew_recommender *recommender;
    ew_profile_spec known;
    const ew_node *users;
    const ew_recommendations *out;
    float *zeros; /* for each slot and item, or NULL */
} ranking;

/* Dislikes are not dealt into parts, so to heed them on a held-out part could be to learn from its future. */
static ew_shortlist shortlist_for(const ranking *r, ew_node u, ew_item_set had) {
    const ew_histories *dislikes = r->known.histories->dislikes;
    ew_shortlist list = {&r->recommender->shelf, had, .floor = -INFINITY, .best = {r->out->top}};
    if (dislikes && u != EW_NONE && !r->known.parts)
        list.disliked = (ew_item_set){dislikes->items + dislikes->offsets[u], ew_history_length(dislikes, u)};
    return list;
}

static ew_status finish(ew_task *t, const ranking *r, size_t place, bool by_popularity, ew_shortlist *list) {
    const ew_recommendations *out = r->out;
    if (by_popularity)
        EW_TRY(ew_shortlist_fill(t, list, 1 / (float)r->recommender->users, NULL));
    return ew_shortlist_close(t, list, out->items + place * out->top, out->scores + place * out->top,
                              &out->counts[place]);
}

static ew_status rank_piece(ew_task *t, const ranking *r, ew_piece piece) {
    const ew_recommender_method *method = r->recommender->method;
    const ew_histories *h = r->known.histories;
    ew_shortlist lists[EW_MAX_RANKED_AT_ONCE];
    ew_node users[EW_MAX_RANKED_AT_ONCE];
    size_t places[EW_MAX_RANKED_AT_ONCE], count = 0;
    ew_sparse profiles;
    for (size_t i = piece.begin; i < piece.end; i++) {
        ew_node u = r->users[i];
        if (u != EW_NONE && ew_history_length(h, u) > 0) {
            users[count] = u;
            places[count++] = i;
            continue;
        }
        ew_shortlist list = shortlist_for(r, u, u == EW_NONE ? (ew_item_set){0} : (ew_item_set){&h->item_of[u], 1});
        EW_TRY(finish(t, r, i, true, &list));
    }
    EW_TRY(ew_profiles_of(t, &r->known, users, count, &profiles));
    for (size_t i = 0; i < count; i++)
        lists[i] = shortlist_for(
            r, users[i], (ew_item_set){profiles.indices + profiles.offsets[i], ew_sparse_row_length(&profiles, i)});
    if (method->rank && count > 0)
        EW_TRY(method->rank(t, r->recommender->fitted, &profiles, lists,
                            r->zeros ? r->zeros + (size_t)piece.slot * h->item_count : NULL));
    for (size_t i = 0; i < count; i++)
        EW_TRY(finish(t, r, places[i], !method->rank, &lists[i]));
    return EW_OK;
}

static void rank_users(void *context, ew_piece piece) {
    const ranking *r = context;
    ew_task own;
    ew_task_open_child(&own, r->task);
    own.threads = 1;
    if (ew_check(&own) == EW_OK) /* a piece that failed may have left the slot's zeros dirty */
        (void)rank_piece(&own, r, piece);
    ew_task_close(&own);
}

ew_status ew_rank_items(ew_task *t, const ew_recommender *r, ew_profile_spec known, const ew_node *users, size_t count,
                        ew_recommendations *out) {
    assert(out->top > 0 && out->top <= r->shelf.count && r->shelf.count == known.histories->item_count);
    ew_pieces pieces = ew_pieces_of(count, EW_MAX_RANKED_AT_ONCE);
    ranking all = {t, r, known, users, out};
    all.known.values = r->values;
    EW_NEW(t, out->counts, count);
    EW_NEW(t, out->items, count * out->top);
    EW_NEW(t, out->scores, count * out->top);
    if (r->method->needs_zeros)
        EW_NEW(t, all.zeros, (size_t)ew_slots(t, pieces) * r->shelf.count);
    EW_TRY(ew_for_progress(t, pieces, rank_users, &all));
    ew_free(t, all.zeros);
    return EW_OK;
}
