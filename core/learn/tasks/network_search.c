#include "core/learn/tasks/network_search.h"

#include <assert.h>

#include "core/learn/estimators/loss.h"

/* The trials are first compared after 2^-HALVINGS of their epochs. */
enum { HALVINGS = 3 };

static void drop_trial(ew_network_trial *trial) {
    if (trial->task)
        ew_scope_close(trial->task, 0);
    trial->task = NULL;
}

static void close_task(void *task) {
    ew_task_close(task);
}

static ew_status admit(ew_task *t, ew_network_trial *trial) {
    EW_NEW(t, trial->task, 1);
    ew_task_open_child(trial->task, t);
    return ew_defer(t, close_task, trial->task);
}

static ew_status admit_affordable(ew_task *t, const ew_network_search *s) {
    ew_buffer left_out = {0};
    double spare = s->seconds / s->plan->count;
    for (ew_network_trial *trial = s->trials.items; trial < s->trials.items + s->trials.count; trial++) {
        if (trial > s->trials.items && trial->seconds > spare) {
            EW_TRY(ew_buffer_printf(t, &left_out, "%s%s", left_out.size ? ", " : "", trial->name));
            continue;
        }
        spare -= trial->seconds;
        EW_TRY(admit(t, trial));
    }
    return left_out.size
               ? ew_note(t, "These candidates were left out, for they would take too long on so much data: %s.",
                         (const char *)left_out.data)
               : EW_OK;
}

static ew_status open_trial(const ew_network_search *s, ew_network_trial *trial) {
    ew_task *t = trial->task;
    ew_examples *examples;
    ew_network *networks;
    EW_NEW(t, examples, s->plan->count);
    EW_NEW(t, networks, s->plan->count);
    EW_NEW(t, trial->trainers, s->plan->count);
    for (unsigned fit = 0; fit < s->plan->count; fit++) {
        ew_network_training training = trial->training;
        ew_head head;
        training.seed = ew_subseed(training.seed, fit);
        examples[fit] = *s->examples;
        examples[fit].train = s->plan->fits[fit].train;
        examples[fit].val = s->plan->fits[fit].stop;
        EW_TRY(s->open(t, s->context, &trial->design, examples + fit, networks + fit, &head));
        EW_TRY(ew_trainer_open(networks + fit, &head, &training, trial->trainers + fit));
        ew_arena_free(t, &networks[fit].workspace.arena);
    }
    return EW_OK;
}

/* Only the network that is training holds the tensors of a pass. */
static ew_status train_trial(const ew_network_search *s, ew_network_trial *trial, unsigned halvings) {
    double fits = s->plan->count;
    ew_validation mean = {0};
    if (!trial->trainers)
        EW_TRY(open_trial(s, trial));
    ew_phases phases = ew_phases_begin(trial->task, fits);
    for (ew_trainer *r = trial->trainers; r < trial->trainers + s->plan->count; r++) {
        ew_phase(&phases, NULL, 1);
        EW_TRY(ew_trainer_run(r, EW_MAX(trial->training.epochs >> halvings, 1)));
        ew_arena_free(trial->task, &r->network->workspace.arena);
        ew_validation best = r->history[r->best].val;
        mean = (ew_validation){mean.loss + best.loss / fits, mean.accuracy + best.accuracy / fits,
                               mean.score + best.score / fits};
        trial->epochs = EW_MAX(trial->epochs, r->epochs);
    }
    ew_phases_end(&phases);
    trial->val = mean;
    return EW_OK;
}

static ew_status drop_failed(ew_task *t, ew_network_trial *trial, ew_status status) {
    if (status != EW_UNDEFINED && status != EW_TOO_LARGE)
        return status;
    ew_task_recover(t);
    drop_trial(trial);
    trial->epochs = 0;
    return ew_note(t, "The candidate %s was left out, for %s.", trial->name,
                   status == EW_UNDEFINED ? "its loss stopped being finite" : "it would not fit the memory budget");
}

static ew_status find_base_loss(ew_task *t, const ew_network_search *s, double *mean) {
    ew_scope scope = ew_scope_open(t);
    ew_loss loss;
    float *base;
    EW_NEW(t, base, ew_output_count(s->examples));
    EW_TRY(ew_base_scores(t, s->examples, s->examples->train, base));
    EW_TRY(ew_loss_open(t, s->examples, s->plan->held, &loss));
    EW_TRY(ew_loss_at(t, &loss, base, mean));
    ew_scope_close(t, scope);
    return EW_OK;
}

static unsigned count_running(ew_network_trials trials) {
    unsigned count = 0;
    for (unsigned i = 0; i < trials.count; i++)
        count += trials.items[i].task != NULL;
    return count;
}

static ew_status train_all(ew_task *t, const ew_network_search *s, unsigned halvings) {
    double base_loss;
    EW_TRY(find_base_loss(t, s, &base_loss));
    ew_phases phases = ew_phases_begin(t, EW_MAX(count_running(s->trials), 1));
    for (ew_network_trial *trial = s->trials.items; trial < s->trials.items + s->trials.count; trial++) {
        if (!trial->task)
            continue;
        ew_phase(&phases, NULL, 1);
        EW_TRY(drop_failed(t, trial, train_trial(s, trial, halvings)));
        trial->score = base_loss > 0 ? 1 - trial->val.loss / base_loss : 0;
    }
    ew_phases_end(&phases);
    return EW_OK;
}

static void drop_worst(ew_network_trials trials) {
    ew_network_trial *worst = NULL;
    for (ew_network_trial *trial = trials.items; trial < trials.items + trials.count; trial++)
        if (trial->task && !(worst && ew_validates_better(trial->val, worst->val)))
            worst = trial;
    assert(worst);
    drop_trial(worst);
}

ew_status ew_search_networks(ew_task *t, const ew_network_search *s) {
    assert(s->trials.count > 0 && s->finalists > 0 && s->plan->held.count > 0);
    EW_TRY(admit_affordable(t, s));
    ew_phases phases = ew_phases_begin(t, HALVINGS + 1);
    for (unsigned halvings = HALVINGS + 1; halvings-- > 0 && count_running(s->trials) > s->finalists;) {
        ew_phase(&phases, "searching", 1);
        EW_TRY(train_all(t, s, halvings));
        unsigned kept = EW_MAX(halvings ? (count_running(s->trials) + 1) / 2 : 0, s->finalists);
        while (count_running(s->trials) > kept)
            drop_worst(s->trials);
    }
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_finish_finalists(ew_task *t, const ew_network_search *s) {
    EW_TRY(train_all(t, s, 0));
    for (const ew_network_trial *trial = s->trials.items; trial < s->trials.items + s->trials.count; trial++)
        for (unsigned fit = 0; trial->task && fit < s->plan->count; fit++)
            ew_trainer_finish(trial->trainers + fit);
    return EW_OK;
}

ew_status ew_choose_network(ew_task *t, const ew_network_search *s) {
    assert(s->finalists == 1);
    EW_TRY(ew_search_networks(t, s));
    for (ew_network_trial *trial = s->trials.items; trial < s->trials.items + s->trials.count; trial++) {
        trial->share = trial->task != NULL;
        drop_trial(trial);
    }
    return EW_OK;
}
