#include "core/catalog/network_tuning.h"

#include "core/learn/ensemble/matrix_ensemble.h"

/* Each departs from the defaults in one parameter, and the other defaults follow it. The first keeps them all. */
static const struct variation {
    const char *parameter, *value;
    bool deep; /* too deep for sampled neighbourhoods, which multiply with each layer */
} VARIATIONS[] = {{0},
                  {"residual", "true"},
                  {"residual", "false"},
                  {"layers", "1"},
                  {"layers", "3"},
                  {"dropout", "0.7"},
                  {"dropout", "0.1"},
                  {"hidden", "16"},
                  {"hidden", "64"},
                  {"learning_rate", "0.003"},
                  {"weight_decay", "0.005"},
                  {"layers", "12", true},
                  {"layers", "6", true}};

static bool may_try(const ew_input *in, const struct variation *v) {
    return !v->parameter || !(ew_arg_given(in, v->parameter) || (v->deep && ew_arg_given(in, "batch_size")));
}

/* `own` becomes the job with that variation, and with every default recorded. */
static ew_status trial_of(ew_task *t, const struct variation *v, const ew_algorithm *entry,
                          const ew_network_inputs *inputs, const ew_examples *e, ew_input *own,
                          ew_network_trial *trial) {
    const char *name = v->parameter ? ew_format(t, "%s %s=%s", entry->name, v->parameter, v->value) : entry->name;
    ew_network_settings settings;
    if (!name)
        return ew_failure(t);
    EW_JSON(t, own->params, json_copy(own->params));
    if (v->parameter)
        EW_TRY(ew_arg_record(t, own, v->parameter, json_loads(v->value, JSON_DECODE_ANY, NULL)));
    EW_TRY(ew_network_settings_of(t, own, entry, inputs->on.graph, &inputs->x, e, &settings));
    settings.design.directed &= !settings.doubts_direction;
    *trial = (ew_network_trial){name, entry->name, settings.design, settings.training};
    return EW_OK;
}

ew_status ew_tune_network(ew_task *t, const ew_input *in, const ew_algorithm *entry, const ew_network_inputs *inputs,
                          const ew_examples *e, ew_network_trials *trials) {
    json_t *params[EW_COUNT(VARIATIONS)] = {0};
    ew_holdout plan;
    *trials = (ew_network_trials){0};
    EW_TRY(ew_matrix_holdout(t, e, in->seed, &plan));
    if (plan.held.count == 0)
        return ew_note(t, "No other settings were tried, for there are too few labels to judge them by.");
    EW_NEW(t, trials->items, EW_COUNT(VARIATIONS));
    for (const struct variation *v = VARIATIONS; v < VARIATIONS + EW_COUNT(VARIATIONS); v++) {
        ew_input own = *in;
        if (!may_try(in, v))
            continue;
        EW_TRY(trial_of(t, v, entry, inputs, e, &own, trials->items + trials->count));
        if (!json_equal(own.params, params[0]))
            params[trials->count++] = own.params;
    }
    EW_TRY(ew_choose_node_network(t, inputs, e, &plan, *trials));
    for (unsigned i = 0; i < trials->count; i++)
        if (trials->items[i].share > 0 && json_object_update(in->params, params[i]) != 0)
            return ew_out_of_memory(t);
    return EW_OK;
}
