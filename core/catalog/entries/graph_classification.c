#include "core/catalog/classifier.h"
#include "core/catalog/member_args.h"
#include "core/learn/tasks/member_classification.h"

static ew_status read_folds(ew_task *t, const ew_input *in, const ew_classification *c, ew_member_folds *plan) {
    uint32_t rarest;
    size_t size;
    int64_t folds = 0;
    EW_TRY(ew_rarest_class(t, c, &rarest, &size));
    if (!c->split_given) /* the task refuses too many folds, and names the class */
        EW_TRY(ew_arg_fit(t, in, "folds", ew_arg_given(in, "folds") ? INT64_MAX : (int64_t)EW_MAX(size, 2), &folds));
    *plan = (ew_member_folds){folds, ew_arg_integer(in, "repeats")};
    return EW_OK;
}

static ew_status run_graph_classification(ew_task *t, const ew_input *in, ew_result *out) {
    ew_classification c;
    ew_member_training training;
    ew_member_folds folds;
    ew_member_report report;
    EW_TRY(ew_require_collection(t, in, "classify its nodes, use node_classification"));
    EW_TRY(ew_classifier_read_labels(t, in, &c));
    EW_TRY(ew_arg_member_training(t, in, c.label, &training));
    EW_TRY(read_folds(t, in, &c, &folds));
    EW_TRY(ew_classify_members(t, &c, training, folds, out->model, &out->table, &report));
    EW_TRY(ew_summarize(t, out, "accuracy", ew_json_number(report.accuracy)));
    EW_TRY(ew_summarize(t, out, "accuracy_std", ew_json_number(report.accuracy_std)));
    EW_TRY(ew_summarize_interval(t, out, "accuracy", report.accuracy_interval));
    EW_TRY(ew_summarize_count(t, out, "counts", EW_TEST, report.tested));
    EW_TRY(ew_summarize(t, out, "majority_baseline", ew_json_number(report.majority_baseline)));
    if (c.classes.positive != EW_NONE) {
        EW_TRY(ew_summarize(t, out, "auc", ew_json_number(report.ranking.auc)));
        EW_TRY(ew_summarize(t, out, "average_precision", ew_json_number(report.ranking.average_precision)));
        EW_TRY(ew_summarize_interval(t, out, "auc", report.ranking.intervals.auc));
        EW_TRY(ew_summarize_interval(t, out, "average_precision", report.ranking.intervals.average_precision));
    }
    if (training.kernel.kind == EW_KERNEL_WL && report.candidates.shares[EW_MEMBER_NETWORK] < 1)
        EW_TRY(ew_summarize(t, out, "iterations", json_integer(report.iterations)));
    EW_TRY(ew_summarize(t, out, "penalty", ew_json_number(report.penalty)));
    EW_TRY(ew_summarize_member_candidates(t, &training, &report.candidates, out));
    return ew_summarize_classes(t, &c, report.confusion, out);
}

static ew_status apply_graph_classification(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    ew_classes classes;
    ew_member_model model;
    const ew_graph *g;
    EW_TRY(ew_member_view(t, in, &g));
    EW_TRY(ew_classes_load(t, trained->model, &classes));
    EW_TRY(ew_member_model_load(t, trained->model, classes.names.count, &model));
    EW_TRY(ew_start_member_answer(t, in, trained, out));
    return ew_member_model_predict(t, &model, &classes, in->dataset, g, &out->table);
}

EW_ALGORITHM(graph_classification) = {
    .name = "graph_classification",
    .group = "graphs",
    .summary = "Learns the members' labels with a graph kernel, boosted trees or a network, and measures how well.",
    .details =
        "The labelled members are split into stratified folds, and each fold is predicted by a model that was fitted "
        "on the others. A last model is fitted on all of them. It predicts the members without a label, and `predict` "
        "applies it to other collections. With a `split` column there is only that model: it learns from `train` and "
        "`val`, and the metrics are those of `test`.\n\n"
        "`svm` is a support vector machine (libsvm, one against one) on the `kernel`. `trees` are boosted on each "
        "member's size, density and degrees; on statistics of every node and edge column of numbers or vectors; and on "
        "its counts of the 1,024 most widespread WL colours (of 3 rounds by default) or graphlets, and values of text "
        "columns. So remove any node or edge column that gives the label away. With `auto` each model tries both "
        "on its own training members. Of two classes it takes their mean, unless one is more accurate by two standard "
        "errors. Of more it takes the machine, unless the trees are more accurate by one.\n\n" EW_MEMBER_NETWORK_DETAILS
        " `auto` tries `gin` from 200 training members on, unless it would take minutes. It joins the model if it is "
        "more accurate than the others by one standard error, and replaces them at two, or with more than two classes "
        "at one. The folds try it only if the last model takes it.\n\n"
        "Each machine makes its choices on its own training members, by up to five inner folds or on `val`: first "
        "`iterations` from 1 to 7, unless that is given, and then the penalty C from 0.1, 1, 10 and 100, divided by "
        "the members' variance under the kernel. Of 0.1 and 100, only the one beside the better of 1 and 10 is "
        "tried.\n\n"
        "`score` is the logistic function of the distance from the boundary. Its slope is fitted to the predictions "
        "out of fold (Platt 1999), so that it reads as a probability; with a `split` it is fixed.\n\n"
        "The machine needs 24 bytes for each pair of members, which suits up to about 20,000; past the memory budget "
        "`auto` takes trees alone. A cancelled job stops when the "
        "fits that are running end, which takes seconds at that size.",
    .view = EW_VIEW_NONE,
    .params = (const ew_param[]){EW_MEMBER_METHOD_PARAMS,
                                 {"split", EW_PARAM_MEMBER_COLUMN,
                                  "A member column of `train`, `val` and `test`, to replace the folds.",
                                  .default_value = "split"},
                                 {"folds", EW_PARAM_INTEGER,
                                  "At most the size of the smallest class, to which the default shrinks.",
                                  .default_value = "10", .range = "[2, 1000]", .fits = true},
                                 {"repeats", EW_PARAM_INTEGER,
                                  "How often to draw the folds. The rows, `auc` and `confusion` are of the first time.",
                                  .default_value = "1", .range = "[1, 100]"},
                                 {"positive", EW_PARAM_TEXT,
                                  "With two classes, the one that `score` is about. The default is the rarer."},
                                 {0}},
    .rows = EW_ROW_PER_MEMBER,
    .columns =
        (const ew_field[]){
            {"label", "text", "What the member is known to be, in the type of the label column."},
            {"split", "text", "With a `split` column: `train`, `val`, `test` or null."},
            {"prediction", "text",
             "Its class, by a model that did not see its label. With a `split`, `train` and `val` were seen."},
            {"score", "number", "With two classes: the probability of `positive`."},
            {0}},
    .summary_fields =
        (const ew_field[]){
            {"accuracy", "number", "The share of right predictions, over all folds and repeats."},
            {"accuracy_std", "number", "Its standard deviation among the folds; null with a `split`."},
            {"majority_baseline", "number", "The accuracy of always answering the commonest class."},
            {"auc", "number", "With two classes: the area under the ROC curve of `score`."},
            {"average_precision", "number", "With two classes: the mean precision at which positives are found."},
            {"iterations", "integer", "For `wl`: those of the model that is kept."},
            {"penalty", "number", "The C of the last support vector machine; null if none was fitted."},
            {"candidates", "list",
             "For the model that is kept, each method's `name`, `method`, `score` (its accuracy on members held out of "
             "the training) and `share`. With `effort=high`, each setting of the network, with its `epochs`."},
            EW_UNCERTAINTY_METRICS,
            {"classes", "list", "The classes, in the order of `confusion`."},
            {"confusion", "list", "Members counted by true class (rows) and prediction (columns)."},
            {0}},
    .run = run_graph_classification,
    .apply = apply_graph_classification,
};
