#include "core/knn/knn.h"

#include "core/catalog/feature_items.h"
#include "core/catalog/ranking.h"
#include "core/learn/features/concatenate.h"

/* Adds an item's columns to `columns`, and marks the nodes whose vectors it never trained. */
static ew_status add_item(ew_task *t, const ew_input *in, json_t *item, ew_table *columns, uint8_t *excluded) {
    ew_feature feature;
    EW_TRY(ew_feature_columns(t, in, item, &feature));
    ew_column *embedding = ew_table_find(&feature.table, "embedding");
    ew_table used = embedding ? (ew_table){columns->rows, 1, embedding} : feature.table;
    for (const ew_column *c = used.columns; c < used.columns + used.count; c++) {
        if (ew_is_coded(c->type) || c->categorical || c->shape == EW_RAGGED)
            return ew_fail_param(t, EW_INVALID_INPUT, "features",
                                 "The column '%s' holds neither numbers nor vectors of one length, so it gives no "
                                 "distances. Leave it out of 'features'.",
                                 c->name);
        EW_TRY(ew_table_add(t, columns, *c));
    }
    for (size_t u = 0; feature.untrained && u < columns->rows; u++)
        excluded[u] |= feature.untrained[u];
    return EW_OK;
}

static ew_status read_vectors(ew_task *t, const ew_input *in, ew_column *vectors, uint8_t *excluded) {
    const ew_column *usual = ew_table_find_usual(&in->dataset->nodes, "features");
    if (!ew_arg_given(in, "features") && usual)
        EW_TRY(ew_arg_record(t, in, "features", json_pack("[s]", usual->name)));
    const json_t *items = ew_arg(in, "features");
    ew_table columns = {in->dataset->nodes.rows};
    ew_phases phases = ew_phases_begin(t, (double)json_array_size(items));
    for (size_t i = 0; i < json_array_size(items); i++) {
        ew_phase(&phases, NULL, 1);
        EW_TRY(add_item(t, in, json_array_get(items, i), &columns, excluded));
    }
    ew_phases_end(&phases);
    if (columns.count == 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "features",
                             "Name the vectors to compare in 'features': node columns, a job, or an algorithm such as "
                             "node2vec.");
    return ew_concatenate_columns(t, &columns, vectors);
}

static ew_knn_method chosen_method(const ew_input *in) {
    if (!ew_arg_given(in, "exact"))
        return EW_KNN_EXACT_IF_QUICK;
    return ew_arg_bool(in, "exact") ? EW_KNN_EXACT : EW_KNN_APPROXIMATE;
}

static ew_status run_knn(ew_task *t, const ew_input *in, ew_result *out) {
    ew_ranking_args args;
    ew_column vectors;
    uint8_t *excluded;
    ew_knn_pairs pairs;
    EW_TRY(ew_arg_ranking(t, in, &args));
    EW_NEW(t, excluded, in->dataset->nodes.rows);
    ew_knn_search search = {&vectors,
                            in->dataset->nodes.rows,
                            ew_arg_choice(in, "metric"),
                            args.top,
                            args.sources,
                            args.source_count,
                            excluded,
                            args.targets,
                            chosen_method(in),
                            in->seed};
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, "features", 1);
    EW_TRY(read_vectors(t, in, &vectors, excluded));
    ew_phase(&phases, "search", 1);
    EW_TRY(ew_knn(t, &search, &pairs));
    ew_phases_end(&phases);
    if (pairs.left_out)
        EW_TRY(ew_note(t, "%zu of the nodes are left out, for their vectors are empty%s or were never trained.",
                       pairs.left_out, search.metric == EW_KNN_COSINE ? ", are all zeros" : ""));
    if (!pairs.exact && !ew_arg_given(in, "exact"))
        EW_TRY(ew_note(t,
                       "So many vectors were searched approximately, which found %.1f%% of a sample's true neighbours. "
                       "exact=true finds all, but takes longer.",
                       100 * pairs.recall));
    EW_TRY(ew_summarize(t, out, "exact", json_boolean(pairs.exact)));
    EW_TRY(ew_summarize(t, out, "recall", ew_json_number(pairs.recall)));
    return ew_ranked_rows(t, pairs.count, pairs.sources, pairs.targets, pairs.scores, out);
}

EW_ALGORITHM(knn) = {
    .name = "knn",
    .group = "embeddings",
    .summary = "Finds each node's nearest neighbours by its vector.",
    .details =
        "A node's vector is its `features` side by side, unscaled. An algorithm or a job that gives an `embedding` "
        "brings only that column. The rows come source by source, nearest first, and ties are in the order of the node "
        "table. A node is not its own neighbour.\n\n"
        "A node is neither a source nor a target if one of its features is empty, if its embedding was never trained "
        "or, for `cosine`, if its vector is all zeros. A note counts such nodes.\n\n"
        "An exact search compares each source with every target, so its time grows with the square of the nodes. Where "
        "that would take more than a few seconds, k-means cuts the vectors into lists, and a source is compared only "
        "with the lists nearest to it: as many as find 96% of the true neighbours of a sample of 1,024 sources. The "
        "scores are exact either way. If the vectors have so little structure that lists would save less than half of "
        "the work, the search is exact after all. Its memory is linear.",
    .example = "features=degree,clustering&metric=euclidean&top=3",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){{"features", EW_PARAM_FEATURE,
                                  "Numeric node columns, algorithms' names, `{\"algorithm\", \"params\"}` or "
                                  "`{\"job\"}`. The default is the "
                                  "vector column `features`.",
                                  .choices = EW_STRUCTURE, .list = true},
                                 {"metric", EW_PARAM_TEXT, "What `score` measures.", .default_value = "cosine",
                                  .choices = "cosine|euclidean|dot"},
                                 {"exact", EW_PARAM_BOOL,
                                  "Whether to compare all pairs. By default, only if that is quick."},
                                 EW_RANKING_PARAMS,
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "A node."},
                                  {"target", "text", "One of its nearest neighbours."},
                                  {"score", "number",
                                   "Their cosine or dot product, highest first; or their distance, lowest first."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){
            {"exact", "boolean", "Whether the search was exact."},
            {"recall", "number", "The share of the true neighbours that it found, as measured on 512 other sources."},
            {0}},
    .run = run_knn,
};
