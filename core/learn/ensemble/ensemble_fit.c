#include "core/learn/ensemble/ensemble_fit.h"

#include <assert.h>
#include <math.h>

#include "core/learn/ensemble/candidates.h"

/* Without held-out rows there is nothing to choose by. */
static ew_status weigh_alike(ew_task *t, const ew_candidate **candidates, size_t count, size_t outputs,
                             ew_blend *blend) {
    size_t strong = 0;
    EW_NEW(t, blend->weights, count);
    EW_NEW(t, blend->kept, count);
    EW_NEW(t, blend->bias, outputs);
    for (size_t k = 0; k < count; k++)
        strong += !candidates[k]->weak;
    for (size_t k = 0; k < count; k++) {
        blend->kept[k] = !candidates[k]->weak || strong == 0;
        blend->weights[k] = blend->kept[k] / (double)(strong ? strong : count);
    }
    return EW_OK;
}

/* Blends so many candidates from `first` on. Each one's share goes to `reports`, unless that is NULL. */
static ew_status blend_members(ew_task *t, const ew_fitted_candidates *all, unsigned first, unsigned count,
                               ew_ensemble *ensemble, ew_candidate_report *reports) {
    size_t outputs = ew_output_count(all->held.examples);
    ew_held_scores held = all->held;
    ew_blend blend;
    held.scores = (ew_matrix){count, held.scores.columns, ew_matrix_row(&held.scores, first)};
    EW_TRY(held.rows.count ? ew_blend_fit(t, &held, &blend)
                           : weigh_alike(t, all->candidates + first, count, outputs, &blend));
    *ensemble = (ew_ensemble){.bias = {1, outputs, blend.bias}};
    EW_NEW(t, ensemble->members, count);
    double sum = 0;
    for (unsigned k = 0; k < count; k++) {
        sum += blend.weights[k];
        if (!blend.kept[k])
            continue;
        ensemble->members[ensemble->count] = all->members[first + k];
        ensemble->members[ensemble->count++].weight = blend.weights[k];
    }
    for (unsigned k = 0; reports && k < count; k++)
        reports[k].share = sum > 0 ? blend.weights[k] / sum : blend.kept[k];
    return EW_OK;
}

static ew_status score_candidates(ew_task *t, const ew_fitted_candidates *all, ew_fitted_ensemble *fitted) {
    double *skills;
    EW_NEW(t, skills, all->count);
    EW_NEW(t, fitted->reports.items, all->count);
    fitted->reports.count = all->count;
    if (all->held.rows.count)
        EW_TRY(ew_candidate_skills(t, &all->held, skills));
    for (unsigned k = 0; k < all->count; k++)
        fitted->reports.items[k] = (ew_candidate_report){all->candidates[k], all->held.rows.count ? skills[k] : NAN};
    return EW_OK;
}

static ew_status score_blend(ew_task *t, const ew_fitted_candidates *all, ew_fitted_ensemble *fitted) {
    const ew_ensemble *blend = &fitted->blend;
    size_t outputs = blend->bias.columns, size = all->held.scores.columns;
    fitted->plan = all->plan;
    fitted->held = all->held;
    EW_TRY(ew_matrix_new(t, 1, size, &fitted->held.scores));
    float *sums = fitted->held.scores.values;
    for (size_t i = 0; i < size; i++)
        sums[i] = blend->bias.values[i % outputs] - all->held.base[i % outputs];
    for (unsigned k = 0, kept = 0; k < all->count && kept < blend->count; k++) {
        if (all->members[k].name != blend->members[kept].name)
            continue;
        float weight = (float)blend->members[kept++].weight;
        for (size_t i = 0; i < size; i++)
            sums[i] += weight * (ew_matrix_row(&all->held.scores, k)[i] + all->held.base[i % outputs]);
    }
    return EW_OK;
}

ew_status ew_ensemble_fit(ew_task *t, const ew_ensemble_options *options, ew_block_store *store,
                          ew_fitted_ensemble *fitted) {
    assert(options->count > 0 && store->maker.rows == options->examples->labels.rows);
    ew_fitted_candidates all;
    *fitted = (ew_fitted_ensemble){0};
    EW_TRY(ew_fit_candidates(t, options, store, &all));
    EW_TRY(score_candidates(t, &all, fitted));
    EW_TRY(blend_members(t, &all, 0, all.count, &fitted->blend, fitted->reports.items));
    EW_TRY(score_blend(t, &all, fitted));
    if (!(ew_ensemble_blocks(&fitted->blend, 0) & options->transductive))
        return EW_OK;
    unsigned best = all.count;
    for (unsigned k = 0; k < all.count; k++)
        if (!(all.members[k].blocks & options->transductive) &&
            (best == all.count || fitted->reports.items[k].score > fitted->reports.items[best].score))
            best = k;
    return best < all.count ? blend_members(t, &all, best, 1, &fitted->inductive, NULL) : EW_OK;
}
