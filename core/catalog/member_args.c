#include "core/catalog/member_args.h"

#include "core/gnn/layer.h"
#include "core/learn/recipe/known_columns.h"

static const char *const method_names[] = {"auto", "svm", "trees", "gin"};

static const char *const of_kernel[] = {"kernel", "iterations", "normalized", NULL};
static const char *const of_network[] = {"layers",        "hidden",  "residual",   "norm",
                                         "edge_features", "epochs",  "batch_size", "learning_rate",
                                         "weight_decay",  "dropout", "patience",   NULL};

ew_status ew_require_collection(ew_task *t, const ew_input *in, const char *instead) {
    if (in->dataset->members.rows > 0)
        return EW_OK;
    return ew_fail(t, EW_INVALID_INPUT,
                   "%s needs a collection whose members have a 'label' column, and '%s' is one graph. To %s.",
                   in->algorithm->name, in->dataset->name, instead);
}

static const char *first_given(const ew_input *in, const char *const *names) {
    while (*names && !ew_arg_given(in, *names))
        names++;
    return *names;
}

static ew_status read_method(ew_task *t, const ew_input *in, ew_member_method *method) {
    const char *setting = first_given(in, of_network);
    *method = setting ? EW_MEMBER_NETWORK : first_given(in, of_kernel) ? EW_MEMBER_SVM : EW_MEMBER_AUTO;
    if (!ew_arg_given(in, "method"))
        return ew_arg_record(t, in, "method", json_string(method_names[*method]));
    *method = EW_MIN(ew_arg_choice(in, "method"), EW_MEMBER_NETWORK);
    if (setting && (*method == EW_MEMBER_SVM || *method == EW_MEMBER_TREES))
        return ew_fail_param(t, EW_INVALID_PARAMETER, setting,
                             "'%s' is a setting of the networks, and not of method=%s.", setting,
                             method_names[*method]);
    return EW_OK;
}

static ew_status read_kernel(ew_task *t, const ew_input *in, ew_member_training *training) {
    if (!ew_arg_given(in, "kernel"))
        EW_TRY(ew_arg_record(t, in, "kernel", json_string("wl")));
    ew_kernel_kind kind = ew_arg_choice(in, "kernel");
    if (!ew_arg_given(in, "normalized"))
        EW_TRY(ew_arg_record(t, in, "normalized", json_boolean(kind == EW_KERNEL_GRAPHLET)));
    training->choose_iterations = kind == EW_KERNEL_WL && !ew_arg_given(in, "iterations");
    return ew_arg_kernel(t, in, kind, &training->kernel);
}

static double number_or(const ew_input *in, const char *name, double usual) {
    return ew_arg_given(in, name) ? ew_arg_number(in, name) : usual;
}

static ew_status read_network(ew_task *t, const ew_input *in, ew_member_network_settings *settings) {
    enum { LAYERS = 4, HIDDEN = 64, BATCH_SIZE = 32 };
    const double learning_rate = 0.003;
    ew_table *edge_columns;
    *settings = (ew_member_network_settings){
        {.kind = strcmp(ew_arg_text(in, "method"), "gcn") == 0 ? &ew_gcn : &ew_gin,
         .layers = (uint32_t)number_or(in, "layers", LAYERS),
         .hidden = (size_t)number_or(in, "hidden", HIDDEN),
         .residual = !json_is_false(ew_arg(in, "residual")),
         .layer_norm = !ew_arg_given(in, "norm") || strcmp(ew_arg_text(in, "norm"), "layer") == 0,
         .directed = in->dataset->directed && in->spec.direction != EW_UNDIRECTED,
         .batch_size = (size_t)number_or(in, "batch_size", BATCH_SIZE)},
        {.learning_rate = (float)number_or(in, "learning_rate", learning_rate),
         .weight_decay = (float)ew_arg_number(in, "weight_decay"),
         .dropout = (float)ew_arg_number(in, "dropout"),
         .epochs = ew_arg_integer(in, "epochs"),
         .patience = ew_arg_integer(in, "patience"),
         .seed = in->seed,
         .anneals = true},
        .given = {ew_arg_given(in, "layers"), ew_arg_given(in, "hidden"), ew_arg_given(in, "dropout"),
                  ew_arg_given(in, "learning_rate")}};
    if (!ew_arg_given(in, "edge_features"))
        return EW_OK;
    EW_NEW(t, edge_columns, 1);
    settings->edge_columns = edge_columns;
    EW_TRY(ew_arg_columns(t, in, "edge_features", edge_columns));
    if (edge_columns->count && settings->design.kind != &ew_gin)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "edge_features", "Only method=gin reads 'edge_features'.");
    return EW_OK;
}

static ew_status read_named(ew_task *t, const ew_input *in, const ew_column *label, ew_member_training *training) {
    EW_TRY(ew_arg_columns(t, in, "features", &training->named));
    if (ew_table_find(&training->named, label->name))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "features", "'%s' is the label, so it cannot be a feature.",
                             label->name);
    if (training->named.count && training->method == EW_MEMBER_SVM)
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, "features",
            "A kernel reads no member columns. Leave 'features' out, or use method=auto, trees or gin.");
    return EW_OK;
}

ew_status ew_arg_member_training(ew_task *t, const ew_input *in, const ew_column *label, ew_member_training *training) {
    *training = (ew_member_training){in->dataset, .seed = in->seed};
    EW_TRY(read_method(t, in, &training->method));
    training->high_effort = ew_wants_high_effort(in);
    if (training->method != EW_MEMBER_NETWORK)
        EW_TRY(ew_arg_high_effort(t, in, &training->high_effort));
    EW_TRY(read_kernel(t, in, training));
    EW_TRY(read_network(t, in, &training->network));
    if (training->high_effort)
        training->network.search_seconds = EW_SEARCH_SECONDS;
    if (training->network.design.directed && training->method != EW_MEMBER_NETWORK)
        EW_TRY(ew_note(t, "Kernels and trees are defined on undirected graphs, so they ran on the undirected view."));
    EW_TRY(ew_member_view(t, in, &training->graph));
    return read_named(t, in, label, training);
}

ew_status ew_summarize_member_candidates(ew_task *t, const ew_member_training *training,
                                         const ew_member_candidates *candidates, ew_result *out) {
    ew_network_trials trials = candidates->trials;
    bool searched = false;
    for (ew_network_trial *trial = trials.items; trial < trials.items + trials.count; trial++)
        if (trial->share > 0) { /* it stands for the method */
            searched = true;
            trial->score = candidates->scores[EW_MEMBER_NETWORK];
            trial->share = candidates->shares[EW_MEMBER_NETWORK];
        }
    json_t *list = json_array();
    EW_TRY(ew_summarize(t, out, "candidates", list));
    for (ew_member_method m = EW_MEMBER_SVM; m < (searched ? EW_MEMBER_NETWORK : EW_MEMBER_METHODS); m++) {
        const char *name = m == EW_MEMBER_NETWORK ? training->network.design.kind->name : method_names[m];
        if (candidates->shares[m] > 0 || !isnan(candidates->scores[m]))
            EW_TRY(ew_json_append(t, list,
                                  json_pack("{s:s, s:s, s:o, s:f}", "name", name, "method", name, "score",
                                            ew_json_number(candidates->scores[m]), "share", candidates->shares[m])));
    }
    return ew_summarize_trials(t, trials, out);
}

ew_status ew_start_member_answer(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    const ew_dataset *d = in->dataset;
    const ew_column *label =
        d->members.rows ? ew_table_find(&d->members, ew_json_string_at(trained->params, "label")) : NULL;
    EW_TRY(ew_catalog_start_rows(t, EW_ROW_PER_MEMBER, d, out));
    return ew_add_known_labels(t, label, NULL, &trained->table, &out->table);
}
