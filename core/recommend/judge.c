#include "core/recommend/judge.h"

#include <assert.h>

typedef struct {
    double count, sum, squares;
} moments;

static void add(moments *m, double value) {
    m->count++;
    m->sum += value;
    m->squares += value * value;
}

static ew_user_mean mean_of(moments m) {
    double mean = m.sum / m.count, spread = EW_MAX(m.squares - m.sum * mean, 0);
    return (ew_user_mean){mean, m.count > 1 ? sqrt(spread / (m.count - 1) / m.count) : INFINITY};
}

ew_user_mean ew_lead_over(const ew_verdict *one, const ew_verdict *other) {
    assert(one->users == other->users);
    moments lead = {0};
    for (size_t i = 0; i < one->users; i++)
        add(&lead, one->ndcgs[i] - other->ndcgs[i]);
    return mean_of(lead);
}

ew_status ew_judge(ew_task *t, const ew_recommender *r, const ew_histories *h, const ew_event_parts *holdout,
                   ew_event_part part, ew_verdict *verdict) {
    ew_judged_users judged = holdout->judged[part];
    assert(judged.count > 0);
    ew_scope scope = ew_scope_open(t);
    ew_recommendations best = {EW_MIN(EW_JUDGED_TOP, h->item_count)};
    ew_mask shown = {h->item_count};
    moments recall = {0}, ndcg = {0};
    EW_NEW(t, shown.keep, h->item_count);
    EW_TRY(ew_rank_items(t, r, (ew_profile_spec){h, holdout->parts, part}, judged.users, judged.count, &best));
    verdict->pairs = 0;
    for (size_t i = 0; i < judged.count; i++) {
        size_t new_items[EW_ALL_PARTS];
        double hits = 0, gain = 0, most = 0;
        ew_count_new_items(h, holdout->parts, judged.users[i], new_items);
        for (size_t rank = 0; rank < best.counts[i]; rank++) {
            uint32_t item = best.items[i * best.top + rank];
            double worth = 1 / log2((double)rank + 2);
            bool hit = ew_first_part(h, holdout->parts, judged.users[i], item) == part;
            shown.keep[item] = 1;
            hits += hit;
            gain += hit * worth;
            most += rank < new_items[part] ? worth : 0;
        }
        verdict->pairs += new_items[part];
        add(&recall, hits / (double)new_items[part]);
        add(&ndcg, verdict->ndcgs[i] = gain / most);
    }
    verdict->users = judged.count;
    verdict->recall = mean_of(recall);
    verdict->ndcg = mean_of(ndcg);
    verdict->coverage = (double)ew_mask_count(&shown) / h->item_count;
    ew_scope_close(t, scope);
    return EW_OK;
}
