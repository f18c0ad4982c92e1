#include <inttypes.h>

#include "core/catalog/answers.h"
#include "core/catalog/feature_list.h"
#include "core/catalog/filters.h"
#include "core/learn/model/weights.h"
#include "core/learn/tasks/thresholds.h"

/* The first filter that this job and the training set differently, or NULL. */
static const char *changed_filter(const ew_input *in, const ew_result *model) {
    for (const ew_param *p = ew_graph_filter_params; p->name; p++) {
        const json_t *now = ew_arg(in, p->name), *then = json_object_get(model->params, p->name);
        if ((now || then) && !json_equal(now, then))
            return p->name;
    }
    return NULL;
}

/* Likewise `direction` or `weight`, once they are inherited. */
static const char *changed_view(const ew_input *in, const ew_result *model) {
    const char *weight = ew_json_string_at(model->params, "weight"), *own = model->dataset.weight;
    if (!json_equal(ew_arg(in, "direction"), json_object_get(model->params, "direction")))
        return "direction";
    return strcmp(ew_arg_text(in, "weight"), weight ? weight : own ? own : "none") != 0 ? "weight" : NULL;
}

/* A model is tied to its nodes and edges if its entry is transductive, or if it names an algorithm in "tied_by". */
static ew_status check_graph(ew_task *t, const ew_input *in, const ew_algorithm *trainer, const ew_result *model) {
    const char *tie = trainer->transductive ? trainer->name : NULL, *filter = changed_filter(in, model);
    if (!tie && ew_model_has(model->model, "tied_by"))
        EW_TRY(ew_model_get_text(t, model->model, "tied_by", &tie));
    bool unchanged;
    EW_TRY(ew_graph_is_unchanged(t, in, model, &unchanged));
    if (!unchanged)
        EW_TRY(ew_recipe_check_graph(t, ew_recipe_of(model), &model->dataset, in->dataset));
    if (tie && !unchanged)
        return ew_fail_param(t, EW_INVALID_INPUT, "model",
                             "This model is tied to revision %" PRId64 " of its graph, and this is revision %" PRId64
                             ", which has other nodes, edges or weights. It rests on numbers from %s, which mean "
                             "nothing here. Train it again, or use a model such as graphsage on node columns.",
                             model->dataset.revision, in->dataset->revision, tie);
    const char *changed = filter ? filter : changed_view(in, model);
    if (tie && changed)
        return ew_fail_param(t, EW_INVALID_PARAMETER, changed,
                             "This model is tied to the graph that it was trained on, for it rests on numbers from %s. "
                             "Send '%s' as it was in training.",
                             tie, changed);
    if (filter && !ew_arg_given(in, filter))
        return ew_note(t, "The model was trained with '%s', which was not repeated here.", filter);
    return EW_OK;
}

static bool is_listed(const char *list, const char *name) {
    return list && ew_choice_index(list, name) >= 0;
}

static bool wants(const ew_input *in, const char *output) {
    return strcmp(ew_arg_text(in, "output"), output) == 0;
}

/* These outputs are about the model alone, whatever graph the request names. */
static bool describes_model(const ew_input *in) {
    return wants(in, "thresholds") || wants(in, "weights");
}

/* A parameter of the request that means nothing to this kind of model, or NULL. */
static const char *idle_parameter(const ew_input *in, const ew_algorithm *trainer) {
    static const char *const optional[] = {"pairs", "edges", "top", "candidate_filter"};
    if (!wants(in, "predictions") && !describes_model(in) &&
        !is_listed(trainer->apply_outputs, ew_arg_text(in, "output")))
        return "output";
    if (trainer->rows == EW_ROW_PER_MEMBER && ew_arg_given(in, "nodes"))
        return "nodes";
    if (trainer->rows == EW_ROW_PER_MEMBER && ew_arg_given(in, "answer_filter"))
        return "answer_filter";
    for (size_t i = 0; i < EW_COUNT(optional); i++)
        if (ew_arg_given(in, optional[i]) && !is_listed(trainer->apply_params, optional[i]))
            return optional[i];
    return NULL;
}

/* A parameter that means nothing to the output that is asked for, or NULL. */
static const char *parameter_without_output(const ew_input *in) {
    static const char *const choose_rows[] = {"nodes", "pairs", "edges", "top", "answer_filter", "candidate_filter"};
    for (size_t i = 0; describes_model(in) && i < EW_COUNT(choose_rows); i++)
        if (ew_arg_given(in, choose_rows[i]))
            return choose_rows[i];
    return ew_arg_given(in, "threshold") && !wants(in, "predictions") ? "threshold" : NULL;
}

static ew_status check_request(ew_task *t, const ew_input *in, const ew_algorithm *trainer, const ew_result *model) {
    const char *idle = idle_parameter(in, trainer), *unused = parameter_without_output(in);
    if (!trainer->apply)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "model", "The job in 'model' ran %s, which trains no model.",
                             trainer->name);
    if (wants(in, "contributions") && !is_listed(trainer->apply_outputs, "contributions"))
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, "output",
            "A model from %s has no contributions: networks and kernels mix their features. Linear "
            "models and trees, from node_classification, node_regression or edge_classification, have them.",
            trainer->name);
    if (idle)
        return ew_fail_param(t, EW_INVALID_PARAMETER, idle, "'%s' does not apply to a model from %s.", idle,
                             trainer->name);
    if (unused)
        return ew_fail_param(t, EW_INVALID_PARAMETER, unused, "'%s' does not apply to output=%s.", unused,
                             ew_arg_text(in, "output"));
    if ((wants(in, "thresholds") || ew_arg_given(in, "threshold")) && !ew_model_has_positive_class(model->model))
        return ew_fail_param(t, EW_INVALID_PARAMETER, wants(in, "thresholds") ? "output" : "threshold",
                             "A threshold needs a model that chooses between two classes, and this one from %s does "
                             "not.",
                             trainer->name);
    return EW_OK;
}

/* The model sees this graph as it saw its own, except where the request says otherwise. A model that used its graph's
 * weights uses this one's. */
static ew_status inherit_view(ew_task *t, const ew_input *in, const ew_result *model) {
    const char *trained = ew_json_string_at(model->params, "weight"), *own = model->dataset.weight;
    const char *usual = in->dataset->weight ? in->dataset->weight : "none";
    if (trained && !(own && strcmp(trained, own) == 0) && strcmp(ew_arg_text(in, "weight"), usual) == 0)
        EW_TRY(strcmp(trained, "none") == 0 || ew_table_find(&in->dataset->edges, trained)
                   ? ew_arg_record(t, in, "weight", json_string(trained))
                   : ew_note(t,
                             "The model was trained with weight=%s. This graph has no such edge column, so weight=%s "
                             "was used.",
                             trained, usual));
    if (ew_arg_choice(in, "direction") == EW_STORED)
        EW_TRY(ew_arg_record(t, in, "direction", json_copy(json_object_get(model->params, "direction"))));
    return ew_arg_record(t, in, "seed", json_copy(json_object_get(model->params, "seed")));
}

static ew_status apply_model(ew_task *t, const ew_input *in, const ew_algorithm *trainer, const ew_result *model,
                             ew_result *out) {
    ew_input applied = *in;
    ew_dataset *d = ew_copy(t, in->dataset, sizeof *d);
    if (!d)
        return ew_failure(t);
    applied.dataset = d;
    if (!trainer->view_only)
        EW_TRY(ew_dataset_load(t, d));
    EW_TRY(inherit_view(t, &applied, model));
    EW_TRY(check_graph(t, &applied, trainer, model));

    json_t *viewed;
    EW_JSON(t, viewed, json_pack("{s:O}", "direction", ew_arg(in, "direction")));
    if (trainer->view & EW_VIEW_WEIGHTS)
        EW_TRY(ew_json_set(t, viewed, "weight", json_incref(ew_arg(in, "weight"))));
    EW_TRY(ew_catalog_view(t, trainer, d, viewed, &applied.spec));
    if (!(trainer->view & EW_VIEW_NONE))
        EW_TRY(ew_view(t, d, applied.spec, &applied.graph));
    applied.seed = (uint64_t)ew_arg_integer(in, "seed");
    return trainer->apply(t, &applied, model, out);
}

static ew_status run_predict(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_result *model;
    const ew_algorithm *trainer;
    ew_classes classes;
    EW_TRY(ew_arg_job(t, in, "model", &model));
    EW_TRY(ew_catalog_require(t, model->algorithm, &trainer));
    EW_TRY(check_request(t, in, trainer, model));
    if (ew_model_has_positive_class(model->model))
        EW_TRY(ew_classes_load(t, model->model, &classes));
    if (wants(in, "weights"))
        EW_TRY(ew_weight_table(t, model->model, &out->table));
    else if (wants(in, "thresholds"))
        EW_TRY(ew_threshold_table(t, &classes, model->model, &model->table, &out->table));
    else
        EW_TRY(apply_model(t, in, trainer, model, out));
    if (ew_arg_given(in, "threshold"))
        EW_TRY(ew_apply_threshold(t, &classes, ew_arg_number(in, "threshold"), &out->table));
    EW_TRY(ew_record_provenance(t, out->provenance, model->provenance));
    return ew_record_run(t, out->provenance, in, trainer, model->params);
}

EW_ALGORITHM(predict) = {
    .name = "predict",
    .group = "learning",
    .summary = "Applies a trained model to this graph, without training again.",
    .details =
        "The graph may be the one that the model was trained on, a later revision of it, or another graph. Features "
        "are made as in training: with its scaling, its categories (a new one counts as none of them) and its values "
        "for empty cells. Measures such as `pagerank` run again if the graph has changed. A model keeps the "
        "columns that it took from jobs, and joins them again by id, so those jobs may be deleted. "
        "A feature that is missing, or of another width, is named.\n\n"
        "The seed is the training's, and so are `direction` and `weight` unless they are given. Filters such as "
        "`until` and `node_filter` are not inherited, and a note says when one is not repeated.\n\n"
        "A model with the `auto` features spreads the graph's present labels, but never a node's own, nor those of "
        "nodes that are or were `val` or `test`. On another graph it uses its best candidate that needs no ids or "
        "labels, with a note. Until a write changes what it reads, a few `nodes` are answered at once; after that, "
        "its features cost a pass over the graph.\n\n"
        "Some features' numbers are arbitrary: those of groups (`leiden`, `components`, `kmeans`), embeddings, "
        "eigenvectors, `layout` and other models. They are never computed again. Each node keeps its values from "
        "training, and a new node takes the mean, or the commonest group, of its nearest neighbours that were there. "
        "Such a model serves any graph that has at least half of the edges it was trained on, judged by a sample, and "
        "is refused on others. So is one that names `fastrp` or `neighbor_labels` as a feature, though those are "
        "computed again. A `spectral_cnn` serves only while the nodes and edges are those of training."
        "\n\n`output=contributions` explains a linear model or trees, with the rows `node`, `class`, `feature`, "
        "`value` and `contribution`. For each node and class, the row `baseline` and the features add up to the "
        "logit; with two classes, to the log odds of `score`; for a regression, to `prediction`. A vector or a text "
        "counts as one feature. `value` is the unscaled number of a named or structural feature, and else null. A node "
        "column with the name of a structural feature, such as `degree`, is shown as `degree_`. At "
        "most ten million rows are given, so on a large graph list `nodes`.\n\n"
        "A forecast looks ahead from just after the graph's latest edge or label, or from `until`. It uses every label "
        "that was known by then, and costs a pass over the graph.\n\n"
        "A model from `edge_classification` answers for `edges`, or else for the stored edges: all, or those at "
        "`nodes`. Its contributions have `source`, `target`, `time` and `edge`, which counts the answered edges from "
        "0, in place of `node`.\n\n"
        "`output=thresholds` is for two classes. Its rows `threshold`, `alerts`, `precision` and `recall` say what "
        "would happen among the `val` and `test` labels of the training if every `score` of at least `threshold` were "
        "an alert. There is a row for each score, or at most 1,000, which lie densest where alerts are few.\n\n"
        "`output=weights` has a row for each array of any model: its `name`, `rows` and `columns`, and its numbers row "
        "by row in `values`, or its strings in `text`. That includes what the model keeps by node id.",
    .example = "model=trained",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params =
        (const ew_param[]){
            {"model", EW_PARAM_JOB, "The job that trained the model.", .required = true},
            {"nodes", EW_PARAM_NODE,
             "Answer for these nodes only. A link model or a recommender gives the `top` of each.", .list = true},
            EW_ANSWER_FILTER_PARAM,
            EW_CANDIDATE_FILTER_PARAM,
            {"edges", EW_PARAM_OBJECT,
             "`edge_classification`: edges that are not stored yet, each with `source`, `target` and its columns by "
             "name. They are scored as if they had been appended, so the later among them see the earlier.",
             .list = true},
            {"pairs", EW_PARAM_PAIRS, "Link models: the pairs to score."},
            {"top", EW_PARAM_INTEGER, "Link models and recommenders: how many to give. The default is the training's.",
             .range = "[1, 1000000]"},
            {"threshold", EW_PARAM_NUMBER,
             "With two classes: predict `positive` where `score` is at least this, and not where it is the likelier.",
             .range = "[0, 1]"},
            {"output", EW_PARAM_TEXT,
             "`contributions` explains the predictions, `thresholds` helps to choose a `threshold`, and `weights` "
             "lists the model. For `gat`, `attention` gives the columns `source`, `target`, `layer`, `head` and "
             "`weight`. For a forecast or `edge_classification`, `features` gives what each node's or edge's past "
             "looked like.",
             .default_value = "predictions",
             .choices = "predictions|attention|contributions|thresholds|weights|features"},
            {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"COLUMNS", "text", "The same as those of the job that trained the model."}, {0}},
    .run = run_predict,
    .view_only = true,
};
