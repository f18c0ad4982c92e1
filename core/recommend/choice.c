#include "core/recommend/choice.h"

#include <assert.h>

/* Nanoseconds of one core: for all of a method's trials; and for one fit of EASE, unasked and asked for. Those two
 * allow about 12,000 and 20,000 users or items. */
static const double TRIALS_TIME = 4e9, EASE_TIME = 25e9, ASKED_EASE_TIME = 120e9;

/* At worst ALS scores every item for every user. Beyond so many pairs, it has to prove that it is worth that. */
static const double MANY_PAIRS = 2e9;

/* A model may take this share of the budget. It is in memory twice while it is being stored. */
enum { BUDGET_SHARE = 3 };

static const double HALF_LIVES[] = {64, 16, 4, 1, 0.25};

typedef struct {
    ew_recommender_choice choice;
    ew_verdict verdict;
} trial;

typedef struct {
    const ew_event_split *spec;
    ew_event_parts holdout;
    ew_interactions early; /* without weights */
    double usual_weight;
    ew_verdict spare; /* room for the verdict on a trial */
    float *state;     /* of the one method that iterates */
    bool resumable;   /* fits are too slow to start afresh, so each goes on from the last */
} search;

static ew_status interactions_before(ew_task *t, const search *s, ew_event_part part, double usual_weight,
                                     ew_interactions *x) {
    const ew_profile_spec profiles = {s->spec->histories, s->holdout.parts, part, {usual_weight}};
    return ew_interactions_of(t, &profiles, s->spec->users, s->spec->user_count, x);
}

static ew_status train(ew_task *t, const search *s, ew_recommender_choice choice, const ew_interactions *x, ew_model m,
                       ew_recommender *r) {
    const ew_recommender_fit fit = {x, choice.method->settings[choice.setting], s->spec->seed, s->state, s->resumable};
    *r = (ew_recommender){choice.method, choice.values};
    return ew_recommender_train(t, &fit, m, r);
}

/* Judges a recommender, and makes it the best if it leads by that many standard errors, or is the first. */
static ew_status challenge(ew_task *t, search *s, const ew_recommender *r, ew_recommender_choice choice, double errors,
                           trial *best, bool *won) {
    EW_TRY(ew_judge(t, r, s->spec->histories, &s->holdout, EW_CHOOSING_PART, &s->spare));
    *won = best->verdict.users == 0;
    if (!*won) {
        ew_user_mean lead = ew_lead_over(&s->spare, &best->verdict);
        *won = lead.mean > (errors ? errors * lead.error : 0);
    }
    if (*won) {
        EW_SWAP(best->verdict, s->spare);
        best->choice = choice;
        best->choice.ndcg = best->verdict.ndcg.mean;
    }
    return EW_OK;
}

/* A long half life changes little, so the search ends only at the second in a row that does not help. */
static ew_status try_half_lives(ew_task *t, search *s, ew_recommender *r, trial *best) {
    for (size_t i = 0, losses = 0; i < EW_COUNT(HALF_LIVES) && losses < 2; i++) {
        ew_recommender_choice choice = best->choice;
        bool won;
        r->values.half_life = choice.values.half_life = HALF_LIVES[i];
        EW_TRY(challenge(t, s, r, choice, 0, best, &won));
        losses = won ? 0 : losses + 1;
    }
    return EW_OK;
}

static ew_status try_fit(ew_task *t, search *s, ew_recommender_choice choice, double errors, trial *best, bool *won) {
    ew_scope scope = ew_scope_open(t);
    ew_interactions x = s->early;
    ew_recommender r;
    ew_model m;
    bool first = best->verdict.users == 0;
    if (choice.values.usual_weight)
        EW_TRY(interactions_before(t, s, EW_CHOOSING_PART, choice.values.usual_weight, &x));
    EW_TRY(ew_model_new(t, EW_MODEL_VERSION, &m));
    EW_TRY(train(t, s, choice, &x, m, &r));
    EW_TRY(challenge(t, s, &r, choice, errors, best, won));
    if (first && choice.method->rank && s->spec->histories->ages)
        EW_TRY(try_half_lives(t, s, &r, best));
    ew_scope_close(t, scope);
    return EW_OK;
}

/* Steps from the usual setting for as long as that helps: downwards, or if the first step fails, upwards. */
static ew_status try_settings(ew_task *t, search *s, int *fits, ew_phases *phases, trial *best) {
    const ew_recommender_method *method = best->choice.method;
    for (int step = -1; step <= 1 && best->choice.setting == method->usual_setting; step += 2)
        for (bool won = true; won && *fits > 0; --*fits) {
            ew_recommender_choice choice = best->choice;
            choice.setting += step;
            if (choice.setting < 0 || choice.setting >= method->setting_count)
                break;
            ew_phase(phases, NULL, 1);
            EW_TRY(try_fit(t, s, choice, 0, best, &won));
        }
    return EW_OK;
}

static ew_status tune(ew_task *t, search *s, trial *best) {
    const ew_recommender_method *method = best->choice.method;
    bool weighs = s->usual_weight && method->rank, won;
    double affordable = TRIALS_TIME / (method->cost(&s->early).nanoseconds + 1);
    int fits = (int)EW_MIN(affordable, method->setting_count - 1);
    ew_phases phases = ew_phases_begin(t, 1 + fits + weighs);
    s->resumable = false;
    ew_phase(&phases, NULL, 1);
    EW_TRY(try_fit(t, s, best->choice, 0, best, &won));
    s->resumable = affordable < 2;
    EW_TRY(try_settings(t, s, &fits, &phases, best));
    if (weighs) {
        ew_recommender_choice choice = best->choice;
        choice.values.usual_weight = s->usual_weight;
        ew_phase(&phases, NULL, 1);
        EW_TRY(try_fit(t, s, choice, 0, best, &won));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

static bool fits(const ew_task *t, const search *s, const ew_recommender_method *method, bool asked_for) {
    ew_recommender_cost cost = method->cost(&s->early);
    bool inverts = method == &ew_ease || method == &ew_ease_of_head;
    return cost.bytes <= (double)t->budget->limit / BUDGET_SHARE &&
           (!inverts || cost.nanoseconds <= (asked_for ? ASKED_EASE_TIME : EASE_TIME));
}

/* In the order in which they are trusted where held-out edges cannot tell them apart. */
static ew_status list_candidates(ew_task *t, search *s, const ew_recommender_method *asked,
                                 ew_recommender_report *report) {
    const ew_recommender_method *methods[] = {&ew_ease, &ew_als, &ew_rp3, NULL, &ew_popularity};
    bool alone = asked && fits(t, s, asked, true);
    size_t floats = 0;
    if ((double)s->early.by_user.rows * (double)s->early.by_item.rows > MANY_PAIRS)
        EW_SWAP(methods[1], methods[2]);
    if (!asked && !fits(t, s, &ew_ease, false))
        methods[3] = &ew_ease_of_head;
    for (size_t i = 0; i < EW_COUNT(methods); i++) {
        const ew_recommender_method *method = methods[i];
        if (!method || (alone ? method != asked : !fits(t, s, method, false)))
            continue;
        report->candidates[report->candidate_count++] =
            (ew_recommender_choice){method, method->usual_setting, .ndcg = NAN};
        floats = EW_MAX(floats, method->cost(&s->early).state_floats);
    }
    EW_NEW(t, s->state, floats);
    return EW_OK;
}

/* Popularity is the simplest, so any lead is enough for it. */
static ew_status choose(ew_task *t, search *s, ew_recommender_report *report) {
    size_t users = s->holdout.judged[EW_CHOOSING_PART].count;
    ew_phases phases = ew_phases_begin(t, (double)report->candidate_count);
    trial best = {0}, next = {0};
    bool resumable = false;
    EW_NEW(t, s->spare.ndcgs, users);
    EW_NEW(t, best.verdict.ndcgs, users);
    EW_NEW(t, next.verdict.ndcgs, users);
    for (size_t i = 0; i < report->candidate_count; i++) {
        next.choice = report->candidates[i];
        next.verdict.users = 0;
        ew_phase(&phases, NULL, 1);
        EW_TRY(tune(t, s, &next));
        report->candidates[i] = next.choice;
        ew_user_mean lead = i > 0 ? ew_lead_over(&next.verdict, &best.verdict) : (ew_user_mean){1, 0};
        if (lead.mean > lead.error || (next.choice.method == &ew_popularity && lead.mean > 0)) {
            EW_SWAP(best, next);
            report->chosen = i;
            resumable = s->resumable;
        }
    }
    s->resumable = resumable;
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_status test(ew_task *t, const search *s, ew_recommender_report *report) {
    ew_recommender_choice choice = report->candidates[report->chosen];
    ew_interactions x;
    ew_recommender r;
    ew_model m;
    EW_NEW(t, report->test.ndcgs, s->holdout.judged[EW_TESTING_PART].count);
    EW_NEW(t, report->popularity.ndcgs, s->holdout.judged[EW_TESTING_PART].count);
    ew_scope scope = ew_scope_open(t);
    EW_TRY(interactions_before(t, s, EW_TESTING_PART, choice.values.usual_weight, &x));
    EW_TRY(ew_model_new(t, EW_MODEL_VERSION, &m));
    EW_TRY(train(t, s, choice, &x, m, &r));
    EW_TRY(ew_judge(t, &r, s->spec->histories, &s->holdout, EW_TESTING_PART, &report->test));
    r.method = &ew_popularity;
    EW_TRY(ew_judge(t, &r, s->spec->histories, &s->holdout, EW_TESTING_PART, &report->popularity));
    ew_scope_close(t, scope);
    return EW_OK;
}

static void free_sparse(ew_task *t, const ew_sparse *a) {
    ew_free(t, a->offsets);
    ew_free(t, a->indices);
    ew_free(t, a->values);
}

ew_status ew_choose_recommender(ew_task *t, const ew_event_split *spec, const ew_recommender_method *method, ew_model m,
                                ew_recommender *r, ew_recommender_report *report) {
    assert(spec->user_count > 0);
    search s = {spec, .usual_weight = ew_usual_weight(spec->histories, spec->users, spec->user_count)};
    ew_phases phases = ew_phases_begin(t, 6);
    ew_interactions all;
    ew_phase(&phases, "choosing", 4);
    EW_TRY(ew_hold_out_events(t, spec, &s.holdout));
    EW_TRY(interactions_before(t, &s, EW_CHOOSING_PART, 0, &s.early));
    *report = (ew_recommender_report){s.holdout.kind};
    EW_TRY(list_candidates(t, &s, method, report));
    if (s.holdout.judged[EW_CHOOSING_PART].count > 0)
        EW_TRY(choose(t, &s, report));
    free_sparse(t, &s.early.by_user);
    free_sparse(t, &s.early.by_item);
    ew_recommender_choice choice = report->candidates[report->chosen];
    if (method && method != choice.method)
        EW_TRY(ew_note(t, "%s would take too much memory or time for %zu users and %u items, so %s was used.",
                       method->name, spec->user_count, spec->histories->item_count, choice.method->name));

    ew_phase(&phases, "testing", 1);
    if (s.holdout.judged[EW_TESTING_PART].count > 0)
        EW_TRY(test(t, &s, report));
    ew_phase(&phases, "training", 1);
    EW_TRY(interactions_before(t, &s, EW_ALL_PARTS, choice.values.usual_weight, &all));
    EW_TRY(train(t, &s, choice, &all, m, r));
    free_sparse(t, &all.by_user);
    ew_phases_end(&phases);
    return EW_OK;
}
