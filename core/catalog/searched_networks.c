#include "core/catalog/searched_networks.h"

/* The result as the networks see it: all that it has, but with their part of the model. */
static ew_result part_of(const ew_result *whole) {
    ew_result part = *whole;
    part.model = ew_submodel(whole->model, "search");
    return part;
}

/* Weights may be amounts or have signs, so they reach these networks only as features. */
static ew_status open_inputs(ew_task *t, const ew_input *in, ew_network_inputs *inputs) {
    *inputs = (ew_network_inputs){{in->dataset, {EW_UNDIRECTED}, .direction = in->spec.direction}, .seed = in->seed};
    return ew_view(t, in->dataset, inputs->on.spec, &inputs->on.graph);
}

/* Where nothing but `auto` is named, networks take the vector column alone if there is one. They take no embedding, for
 * the ensemble has one, and without it they serve any graph. */
static ew_status choose_items(ew_task *t, const ew_input *in, json_t **items) {
    const ew_column *vectors = ew_usual_vectors(in);
    *items = ew_arg(in, "features");
    if (vectors && json_array_size(*items) == 1 && ew_is_auto_item(in, json_array_get(*items, 0)))
        EW_JSON(t, *items, json_pack("[s]", vectors->name));
    return EW_OK;
}

ew_status ew_add_searched_networks(ew_task *t, const ew_input *in, const ew_target *target,
                                   const ew_fitted_ensemble *ensemble, bool cross_fitted, ew_result *out,
                                   ew_matrix *scores, ew_network_trials *trials) {
    ew_result part = part_of(out);
    ew_network_inputs inputs;
    json_t *items;
    if (ensemble->plan.held.count == 0)
        return ew_note(t, "No networks were tried, for there are too few labels to judge them by.");
    if (cross_fitted && ensemble->plan.fits->fold.count)
        return ew_note(t, "No networks were tried. With so few 'val' nodes they would be judged on training nodes, "
                          "whose labels a feature shows to their neighbours.");
    ew_phases phases = ew_phases_begin(t, 20);
    ew_phase(&phases, "features", 1);
    EW_TRY(open_inputs(t, in, &inputs));
    EW_TRY(choose_items(t, in, &items));
    EW_TRY(ew_features_fit(t, in, items, target, &part, &inputs.x));
    ew_phase(&phases, NULL, 19);
    EW_TRY(ew_node_networks_fit(t, &inputs, ensemble, part.model, scores, trials));
    ew_phases_end(&phases);
    return EW_OK;
}

bool ew_has_searched_networks(const ew_result *trained) {
    return ew_has_node_networks(part_of(trained).model);
}

ew_status ew_ensemble_has_weight(ew_task *t, const ew_result *trained, bool *has) {
    double weight = 1;
    if (ew_has_searched_networks(trained))
        EW_TRY(ew_model_get_number(t, part_of(trained).model, "ensemble_weight", &weight));
    *has = weight > 0;
    return EW_OK;
}

ew_status ew_apply_searched_networks(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                                     size_t count, ew_matrix *scores) {
    ew_result part = part_of(trained);
    ew_network_inputs inputs;
    EW_TRY(open_inputs(t, in, &inputs));
    EW_TRY(ew_features_replay(t, in, &part, NULL, in->dataset->nodes.rows, &inputs.x));
    return ew_node_networks_apply(t, &inputs, part.model, nodes, count, scores);
}
