#include "core/learn/tasks/member_methods.h"

enum { TREE_ITERATIONS = 3, BYTES_PER_PAIR = sizeof(double) + sizeof(struct svm_node) };
enum { MIN_NETWORK_MEMBERS = 200, MAX_NETWORK_SECONDS = 120 };

ew_status ew_choose_member_methods(ew_task *t, const ew_member_training *training, size_t members, bool *tried) {
    const ew_dataset *d = training->dataset;
    bool automatic = training->method == EW_MEMBER_AUTO;
    for (ew_member_method m = EW_MEMBER_SVM; m < EW_MEMBER_METHODS; m++)
        tried[m] = automatic || m == training->method;
    if (automatic && !training->high_effort) {
        bool slow = ew_member_network_cost(&training->network, d, members) > MAX_NETWORK_SECONDS;
        tried[EW_MEMBER_NETWORK] = members >= MIN_NETWORK_MEMBERS && !slow;
        if (slow)
            EW_TRY(ew_note(t, "The candidate gin was left out, for it would take minutes. effort=high tries it."));
    }
    ew_status status = tried[EW_MEMBER_SVM] ? ew_check_kernel_fits(t, &training->kernel, d->members.rows,
                                                                   d->members.rows, BYTES_PER_PAIR)
                                            : EW_OK;
    if (status != EW_TOO_LARGE || !automatic)
        return status;
    ew_task_recover(t);
    tried[EW_MEMBER_SVM] = false;
    return ew_note(t, "The candidate svm was left out, for its kernel matrix would not fit the memory budget.");
}

ew_status ew_member_model_open(ew_task *t, const ew_member_training *training, ew_member_model *model,
                               ew_features *named) {
    *model = (ew_member_model){0};
    if (training->named.count)
        EW_TRY(ew_table_encoding_fit(t, &training->named, true, &model->named));
    return ew_named_member_features(t, model, training->dataset, named);
}

ew_graph_kernel ew_candidate_kernel(const ew_member_training *training, unsigned candidate) {
    ew_graph_kernel kernel = training->kernel;
    if (training->choose_iterations)
        kernel.iterations = candidate + 1;
    return kernel;
}

static ew_status candidate_profiles(ew_task *t, const ew_member_training *training, unsigned candidate,
                                    ew_profiles *profiles) {
    ew_graph_kernel kernel = ew_candidate_kernel(training, candidate);
    *profiles = training->profiles;
    return profiles->offsets ? EW_OK : ew_profile_members(t, &kernel, training->dataset, training->graph, profiles);
}

ew_status ew_profile_only_kernel(ew_task *t, ew_member_training *training) {
    return training->choose_iterations ? EW_OK : candidate_profiles(t, training, 0, &training->profiles);
}

ew_status ew_fill_member_kernel(ew_task *t, const void *training, unsigned candidate, double *matrix) {
    ew_graph_kernel kernel = ew_candidate_kernel(training, candidate);
    ew_profiles profiles;
    EW_TRY(candidate_profiles(t, training, candidate, &profiles));
    return ew_kernel_of_profiles(t, &kernel, &profiles, &profiles, matrix);
}

ew_status ew_keep_supports(ew_task *t, const ew_member_training *training, unsigned candidate, ew_member_model *model) {
    ew_profiles profiles;
    model->kernel = ew_candidate_kernel(training, candidate);
    EW_TRY(candidate_profiles(t, training, candidate, &profiles));
    return ew_profiles_take(t, &profiles, model->svm.rows, model->svm.supports, &model->supports);
}

ew_status ew_member_trees_open(ew_task *t, const ew_member_training *training, const ew_features *named,
                               ew_member_trees *trees, ew_features *x) {
    trees->kernel = ew_candidate_kernel(training, TREE_ITERATIONS - 1);
    return ew_graph_features(t, &trees->kernel, training->dataset, training->graph, named, &trees->vocabulary, x);
}

void ew_drop_unshared_parts(const ew_member_candidates *candidates, ew_member_model *model) {
    if (candidates->shares[EW_MEMBER_SVM] == 0) {
        model->svm = (ew_svm){0};
        model->supports = (ew_profiles){0};
    }
    if (candidates->shares[EW_MEMBER_TREES] == 0)
        model->trees.ensemble.count = 0;
    if (candidates->shares[EW_MEMBER_NETWORK] == 0)
        model->networks.weights.rows = 0;
}
