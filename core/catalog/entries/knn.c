#include "core/embed/knn.h"

#include "core/catalog/answers.h"
#include "core/catalog/feature_items.h"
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

static ew_status run_knn(ew_task *t, const ew_input *in, ew_result *out) {
    ew_column vectors;
    uint8_t *excluded;
    ew_node *nodes;
    ew_knn_pairs pairs;
    ew_knn_search search = {&vectors, in->dataset->nodes.rows, ew_arg_choice(in, "metric"), ew_arg_integer(in, "top")};
    EW_TRY(ew_arg_answered(t, in, &nodes, &search.query_count));
    EW_TRY(ew_arg_candidates(t, in, &search.targets));
    EW_NEW(t, excluded, search.rows);
    search.queries = nodes;
    search.excluded = excluded;
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, "features", 1);
    EW_TRY(read_vectors(t, in, &vectors, excluded));
    ew_phase(&phases, "search", 1);
    EW_TRY(ew_knn(t, &search, &pairs));
    ew_phases_end(&phases);
    if (pairs.left_out)
        EW_TRY(ew_note(t, "%zu of the nodes are left out, for their vectors are empty%s or were never trained.",
                       pairs.left_out, search.metric == EW_KNN_COSINE ? ", are all zeros" : ""));
    out->table.rows = pairs.count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"source", EW_NODE, .values = pairs.sources}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"target", EW_NODE, .values = pairs.targets}));
    return ew_table_add(t, &out->table, (ew_column){"score", EW_F64, .values = pairs.scores});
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
        "The search is exact. It compares each source with every node, so its time grows with the square of the nodes "
        "unless `nodes` is given. Its memory is linear.",
    .example = "features=degree,clustering&metric=euclidean&top=3",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){{"features", EW_PARAM_FEATURE,
                                  "Numeric node columns, algorithms' names, `{\"algorithm\", \"params\"}` or "
                                  "`{\"job\"}`. The default is the "
                                  "vector column `features`.",
                                  .choices = EW_STRUCTURE, .list = true},
                                 {"metric", EW_PARAM_TEXT, "What `score` measures.", .default_value = "cosine",
                                  .choices = "cosine|euclidean|dot"},
                                 {"top", EW_PARAM_INTEGER, "Neighbours for each source.", .default_value = "10",
                                  .range = "[1, 1000000]"},
                                 {"nodes", EW_PARAM_NODE, "The sources; by default every node.", .list = true},
                                 EW_ANSWER_FILTER_PARAM,
                                 EW_CANDIDATE_FILTER_PARAM,
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "A node."},
                                  {"target", "text", "One of its nearest neighbours."},
                                  {"score", "number",
                                   "Their cosine or dot product, highest first; or their distance, lowest first."},
                                  {0}},
    .run = run_knn,
};
