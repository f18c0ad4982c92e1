#include "core/catalog/classifier.h"
#include "core/catalog/explain.h"
#include "core/catalog/forecast.h"

static ew_status run_node_classification(ew_task *t, const ew_input *in, ew_result *out) {
    ew_classifier c;
    ew_matrix scores, logits;
    if (ew_wants_forecast(in))
        return ew_forecast_classes(t, in, out);
    EW_TRY(ew_classifier_read_labels(t, in, &c.task));
    ew_target target = {c.task.label->name, &c.task.truth, c.task.role, &c.task.examples};
    EW_TRY(ew_train_node_model(t, in, &target, &c.task.examples, 1, out, &scores));
    EW_TRY(ew_logits_of_scores(t, &scores, &logits));
    return ew_classifier_report(t, &c, &logits, out);
}

static ew_status answer(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                        const ew_matrix *scores, ew_result *out) {
    ew_matrix logits;
    EW_TRY(ew_logits_of_scores(t, scores, &logits));
    return ew_classifier_answer(t, in, trained, nodes, &logits, out);
}

static ew_status apply_node_classification(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    return ew_apply_node_model(t, in, trained, answer, out);
}

EW_ALGORITHM(node_classification) = {
    .name = "node_classification",
    .group = "learning",
    .summary =
        "Learns a node column of classes, and predicts it for every node. It chooses its own features and model.",
    .details =
        "With one label a node the classes compete; with several (`a|b`), each label is learned against the rest.\n\n"
        "**Candidates.** By default it makes features from the graph: the vector column `features` and its means over "
        "neighbours, structure, aggregates of the edges' weights, times and types, the neighbours' training labels, "
        "`fastrp`, and who the neighbours are. It fits logistic regression to several groups of these, and boosted "
        "trees (XGBoost) unless the classes are many. Any other node column could hide the label, so it must be named: "
        "`features=auto,age,country`, which also adds its mean over neighbours. Features that are named without "
        "`auto` are all that any candidate sees. Neighbours' labels and vectors are also averaged by the edges' "
        "weights "
        "and signs, by direction and by type.\n\n"
        "**The blend.** Candidates are stopped and judged on the `val` nodes; if those are under 100, or nearly all of "
        "one class, on folds of the training nodes too. Their raw scores are blended with the weights that give those "
        "nodes the least cross-entropy, which also calibrates `probability` and `score`. A candidate that adds little "
        "is dropped, the more complex first, and one that would not fit the memory budget is left out with a note. "
        "With under 8 training nodes nothing is held out, and the linear candidates are averaged. A fit samples at "
        "most 100,000 nodes, and keeps rare classes whole. Nothing is fitted or chosen on test labels.\n\n"
        "**High effort.** `effort=high` also trains `gcn` of 2, 6 and 12 layers, `gat`, `gin`, `graphsage`, and `rgcn` "
        "if edges have types. They read the named features; or else the vector column, or `auto`. The worse half are "
        "dropped after an eighth of their epochs, and more after a quarter, judged on the same held-out nodes. The "
        "last three are blended with the blend above, which is all that `importance` describes. Networks that by the "
        "sizes would take over about ten minutes of one core in all are left out, with a note. With a network as the "
        "`method`, the same search tries its defaults and about ten variations, each of one setting that is not given. "
        "The best is trained anew, and the job's `params` show it.\n\n"
        "**Plain logistic regression.** With `c` there is one fit to `features`, and no calibration. L-BFGS minimises "
        "`c` times the cross-entropy of the training nodes plus half the sum of the squared coefficients, as "
        "scikit-learn's `LogisticRegression` does. The default features are then the vector column `features`, or else "
        "`structure`.\n\n"
        "**Networks.** `method=gcn`, `gat`, `graphsage`, `chebnet`, `spectral_cnn`, `gin` or `rgcn` trains that graph "
        "neural "
        "network, whose layer the entry of the same name defines. Its features are the vector column `features`; or "
        "else "
        "`auto`, with `fastrp` if that lowers a linear model's `val` loss by 1%. "
        "A `residual` network has a dense layer before its `layers` and one after them, and each layer between gives "
        "h + ReLU(norm(f(h) + h W) + b), where f is the method's layer; so a dozen layers train (Luo, Shi and Wu "
        "2024). "
        "On a directed graph f also adds the mean over a node's successors "
        "and that over its predecessors, each with weights of its own; `direction=undirected` leaves that out. "
        "With at most 40 training nodes a class and over 128 features, any but `rgcn` keeps direction only if it "
        "validates better with it than without. "
        "Without dense layers, the last layer gives the classes and has no activation.\n\n"
        "With at most 40 training nodes a class and a wide, sparse vector, the default settings are the papers'. "
        "Otherwise the network is residual, with layer norm and about 64 wide, and its `weight_decay` falls as the "
        "labels grow; but `rgcn` on typed edges with so few labels is not residual. "
        "Adam minimises the cross-entropy, and the epoch with the best `val` accuracy is kept; with two classes, "
        "the best mean of AUC and average precision; with several labels, the least loss; with no `val` nodes, the "
        "last. Given 100 `val` nodes, with 10 of each of two classes, the outputs are calibrated on them, and "
        "blended with a linear model of the node's own features, so that a network does no worse than that where the "
        "graph misleads. `candidates` gives their shares. "
        "A loss that stops being finite is `undefined`.\n\n"
        "`preset=paper` takes the published settings. It neither calibrates nor blends, keeps the epoch with the best "
        "`val` "
        "accuracy (with two classes, the least loss), takes `structure` where there is no vector column, and ignores "
        "direction except in `rgcn`.\n\n"
        "**Named features.** Text and group numbers become one-hot, and an empty cell takes its feature's mean. Text "
        "whose values are mostly unique is refused. "
        "A feature that is the label, or was made from it through any number of jobs, is refused. So is one whose "
        "parameters name `val` or `test` nodes in a way that follows the labels (by Fisher's exact test, at 0.001), as "
        "`pagerank` does with all positives as its `sources`. If it names a few of them by chance, the figures leave "
        "those out. If it names only training nodes by their labels, it is cross-fitted: each training node's value "
        "comes from one of five runs that does not name it. A job cannot be run again so, and is refused.\n\n"
        "**Forecasts.** With `label_time`, time is divided into periods of one `horizon`, counted back from now: just "
        "after the latest edge or label, or `until`. At the *cut* that begins a period, features see only strictly "
        "earlier edges and labels, and only nodes with an earlier edge are examples. The last period tests, the one "
        "before validates, and the earlier ones train: 64 in all at most, and down to 8 on millions of edges. If the "
        "labels stop over half a horizon before now, the periods end with the latest label. The figures are about "
        "those "
        "examples. The rows are the forecast from now, and `split` is null; so are the predictions of a node whose "
        "label "
        "is known.\n\n"
        "With `unlabeled=negative`, or if only one class has times, `score` is the chance that a node is found "
        "positive "
        "within the horizon, and every node that has not been is an example and is scored. Otherwise the examples are "
        "the nodes whose labels became known in the period, and the model says which label that will be.\n\n"
        "A forecast's `auto` has structure and aggregates, each node's `age` and `idle` time, its edges in windows of "
        "about a quarter, one and four horizons, the means of all those over neighbours, and the neighbours' known and "
        "recent labels. Named algorithms run at each cut, with the clock set so that the cut is the training's now. A "
        "column of dates becomes the time since. Other node columns and jobs have no history, and a note names them. "
        "Algorithms whose numbers differ in meaning from cut to cut (groups and embeddings), features that list nodes, "
        "and networks are refused.\n\n"
        "A random split keeps each class's share, and leaves every class a training node. "
        "To rank rare cases, sort by `score` and judge by `average_precision`; accuracy will be close to "
        "`majority_baseline` whatever the model. With `class_weight=balanced`, scores are calibrated as if the classes "
        "were equally common. `predict` applies the model to new nodes and other graphs.",
    .example = "method=auto",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){EW_CLASSIFIER_PARAMS,
                                 EW_FORECAST_PARAMS,
                                 EW_METHOD_PARAM,
                                 {"c", EW_PARAM_NUMBER,
                                  "Selects plain logistic regression, and says how much the training nodes count "
                                  "against its penalty.",
                                  .range = "[1e-30, 1e30]"},
                                 EW_NETWORK_TASK_PARAMS,
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){EW_CLASSIFIER_COLUMNS, {0}},
    .summary_fields = (const ew_field[]){EW_CLASSIFIER_METRICS,
                                         EW_CANDIDATES_FIELD,
                                         EW_IMPORTANCE_FIELD,
                                         EW_FORECAST_FIELDS,
                                         EW_TRAINING_FIELDS,
                                         {0}},
    .run = run_node_classification,
    .apply = apply_node_classification,
    .apply_outputs = "contributions|attention|features",
    .shift_invariant = true,
};
