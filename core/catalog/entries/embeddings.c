/* Walks, and the embeddings that are trained by skip-gram with negative sampling (SGNS). They share most of their
 * parameters. */
#include "core/catalog/untrained.h"
#include "core/catalog/warm_start.h"
#include "core/embed/align.h"
#include "core/embed/line.h"
#include "core/embed/node2vec.h"

// clang-format off
#define WALK_PARAMS(lengths)                                                                                  \
    {"walks", EW_PARAM_INTEGER, "Walks from each node.", "10", "[1, 1000000000]"},                            \
    {"walk_length", EW_PARAM_INTEGER, "Nodes in a walk, unless it meets a dead end.", "80", lengths}
#define BIAS_PARAMS                                                                                           \
    {"p", EW_PARAM_NUMBER, "Below 1, walks tend to step back; above 1, they avoid it.", "1", "[1e-30, 1e30]"}, \
    {"q", EW_PARAM_NUMBER, "Below 1, walks tend to move away; above 1, to stay near.", "1", "[1e-30, 1e30]"}
#define TRAINING_PARAMS                                                                                       \
    {"dimensions", EW_PARAM_INTEGER, "Numbers in each vector.", "128", "[1, 65536]"},                         \
    {"negatives", EW_PARAM_INTEGER, "Random nodes that each pair is set against.", "5", "[1, 1000]"},         \
    {"learning_rate", EW_PARAM_NUMBER, "The size of the first steps; it falls linearly to 0.", "0.025", "(0, 1000]"}, \
    EW_INIT_PARAM("The vectors stay comparable with its own, which must have as many dimensions.")
#define DEEPWALK_PARAMS                                                                                       \
    WALK_PARAMS("[2, 100000]"),                                                                               \
    {"window", EW_PARAM_INTEGER, "The most steps between the two nodes of a pair.", "10", "[1, 1000]"},       \
    {"epochs", EW_PARAM_INTEGER, "Passes over the walks.", "1", "[1, 1000000000]"},                           \
    TRAINING_PARAMS
// clang-format on

static const ew_field embedding_columns[] = {{"embedding", "vector", "The node's vector."}, {0}};
static const ew_field embedding_summary[] = {
    {"history", "list",
     "`{epoch, loss}` at up to 20 points: the passes done, and a pair's mean loss since the last point."},
    EW_INIT_FIELDS("the mean of 1 − cosine between a node's vector and its earlier one."),
    {0}};

static ew_status open_walker(ew_task *t, const ew_input *in, ew_walker *walker) {
    bool biased = ew_arg_given(in, "p");
    return ew_walker_open(t, in->graph, biased ? ew_arg_number(in, "p") : 1, biased ? ew_arg_number(in, "q") : 1,
                          walker);
}

/* A node that is listed twice would only repeat its walks. */
static ew_status distinct_starts(ew_task *t, const ew_input *in, ew_walk_series *series) {
    ew_node *nodes;
    size_t count;
    bool *seen;
    EW_TRY(ew_arg_nodes(t, in, "nodes", &nodes, &count));
    EW_NEW(t, seen, in->graph->n);
    series->starts = nodes;
    series->start_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!seen[nodes[i]]) {
            seen[nodes[i]] = true;
            nodes[series->start_count++] = nodes[i];
        }
    return EW_OK;
}

static ew_status run_walks(ew_task *t, const ew_input *in, ew_result *out) {
    ew_walker walker;
    ew_walk_series series = {&walker, NULL, in->graph->n, ew_arg_integer(in, "walk_length"), in->seed};
    ew_column walks = {.name = "walk", .type = EW_NODE, .shape = EW_RAGGED};
    ew_node *nodes;
    if (ew_arg_given(in, "nodes"))
        EW_TRY(distinct_starts(t, in, &series));
    EW_TRY(open_walker(t, in, &walker));
    out->table.rows = series.start_count * ew_arg_integer(in, "walks");
    EW_TRY(ew_gather_walks(t, &series, out->table.rows, &walks.offsets, &nodes));
    walks.values = nodes;
    return ew_table_add(t, &out->table, walks);
}

/* The start of a training, and the vectors that it gives each node. */
typedef struct {
    ew_warm_start warm;
    ew_matrix vectors;
} earlier_embedding;

/* A vector that was never trained is random, so its node counts as new. */
static ew_status forget_untrained(ew_task *t, ew_node n, ew_warm_start *start) {
    const uint8_t *untrained;
    EW_TRY(ew_untrained_rows(t, start->job, &untrained));
    for (ew_node u = 0; untrained && u < n; u++)
        if (start->row_of[u] != EW_NO_ROW && untrained[start->row_of[u]]) {
            start->row_of[u] = EW_NO_ROW;
            start->shared--;
        }
    return EW_OK;
}

static ew_status read_earlier(ew_task *t, const ew_input *in, const ew_warm_start *start, uint32_t dimensions,
                              ew_matrix *vectors) {
    const ew_result *job = start->job;
    const char *order = ew_json_string_at(job->params, "order");
    ew_table columns;
    if (job->table.columns[1].width != dimensions)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "dimensions",
                             "The vectors in 'init' have %u dimensions, and not %u. Send dimensions=%u.",
                             job->table.columns[1].width, dimensions, job->table.columns[1].width);
    if (order && strcmp(order, ew_arg_text(in, "order")) != 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "order", "The job in 'init' had order=%s. Send the same.", order);
    EW_TRY(ew_warm_start_columns(t, in, start, &columns));
    *vectors = (ew_matrix){columns.rows, dimensions, columns.columns[0].values};
    return EW_OK;
}

/* `algorithms` are those whose vectors it can start from. */
static ew_status training_of(ew_task *t, const ew_input *in, const char *algorithms, ew_skipgram_options *training,
                             earlier_embedding *earlier, ew_result *out) {
    *training = (ew_skipgram_options){.dimensions = ew_arg_integer(in, "dimensions"),
                                      .negatives = ew_arg_integer(in, "negatives"),
                                      .learning_rate = ew_arg_number(in, "learning_rate"),
                                      .seed = in->seed};
    if (ew_entries(in->graph) == 0)
        return ew_fail(t, EW_UNDEFINED, "The graph has no edges, so there is nothing to learn an embedding from.");
    EW_TRY(ew_read_warm_start(t, in, algorithms, out, &earlier->warm));
    if (!earlier->warm.job)
        return EW_OK;
    EW_TRY(forget_untrained(t, in->graph->n, &earlier->warm));
    EW_TRY(read_earlier(t, in, &earlier->warm, training->dimensions, &earlier->vectors));
    training->start = earlier->vectors.values;
    return EW_OK;
}

/* Turns the vectors to fit the earlier ones: the first `half` columns and the rest apart, as they were trained. */
static ew_status align(ew_task *t, const earlier_embedding *earlier, size_t half, const ew_embedding *e,
                       ew_result *out) {
    if (!earlier->warm.job)
        return EW_OK;
    const ew_matrix *before = &earlier->vectors;
    ew_matrix now = {before->rows, before->columns, e->vectors};
    for (size_t u = 0; u < now.rows; u++)
        if (earlier->warm.row_of[u] == EW_NO_ROW || e->untrained[u])
            memset(ew_matrix_row(before, u), 0, before->columns * sizeof(float));
    EW_TRY(ew_align_embedding(t, before, 0, half, &now));
    EW_TRY(ew_align_embedding(t, before, half, now.columns - half, &now));
    return ew_summarize_drift(t, &earlier->warm, ew_mean_cosine_distance(before, &now), out);
}

static ew_status add_embedding(ew_task *t, const ew_embedding *e, uint32_t width, double epochs, ew_result *out) {
    json_t *points;
    EW_TRY(ew_keep_untrained_rows(t, e->untrained, out));
    EW_JSON(t, points, json_array());
    for (uint32_t stage = 0; stage < e->stages; stage++)
        if (isfinite(e->loss[stage]))
            EW_TRY(ew_json_append(
                t, points, json_pack("{sf sf}", "epoch", epochs * (stage + 1) / e->stages, "loss", e->loss[stage])));
    EW_TRY(ew_summarize(t, out, "history", json_incref(points)));
    return ew_table_add(t, &out->table, (ew_column){"embedding", EW_F32, EW_FIXED, width, .values = e->vectors});
}

static ew_status run_node2vec(ew_task *t, const ew_input *in, ew_result *out) {
    ew_walk_corpus corpus = {.walks = ew_arg_integer(in, "walks"),
                             .walk_length = ew_arg_integer(in, "walk_length"),
                             .window = ew_arg_integer(in, "window"),
                             .epochs = ew_arg_integer(in, "epochs")};
    ew_skipgram_options training;
    ew_walker walker;
    ew_embedding embedding;
    earlier_embedding earlier;
    EW_TRY(training_of(t, in, "deepwalk|node2vec", &training, &earlier, out));
    EW_TRY(open_walker(t, in, &walker));
    EW_TRY(ew_node2vec(t, &walker, corpus, training, &embedding));
    EW_TRY(align(t, &earlier, 0, &embedding, out));
    return add_embedding(t, &embedding, training.dimensions, corpus.epochs, out);
}

static ew_status run_line(ew_task *t, const ew_input *in, ew_result *out) {
    ew_tying order = ew_arg_choice(in, "order");
    ew_skipgram_options training;
    ew_embedding embedding;
    earlier_embedding earlier;
    EW_TRY(training_of(t, in, "line", &training, &earlier, out));
    if (order == EW_TIED_AND_UNTIED && training.dimensions < 2)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "dimensions", "With order=both, dimensions must be at least 2.");
    if (!ew_arg_given(in, "samples"))
        EW_TRY(ew_arg_record(t, in, "samples", json_integer((json_int_t)ew_line_samples(in->graph))));
    EW_TRY(ew_line(t, in->graph, order, ew_arg_integer(in, "samples"), training, &embedding));
    EW_TRY(align(t, &earlier, order == EW_TIED_AND_UNTIED ? training.dimensions / 2 : 0, &embedding, out));
    return add_embedding(t, &embedding, training.dimensions, 1, out);
}

EW_ALGORITHM(walks) = {
    .name = "walks",
    .group = "embeddings",
    .summary = "Takes random walks from each node.",
    .details = "A step follows an outgoing edge, chosen by weight. A walk stops early at a node that has none.\n\n"
               "After the step t → v, the weight of v → x is multiplied by 1/`p` if x is t, by 1 if the edge t → x "
               "exists, and otherwise by 1/`q` (Grover and Leskovec 2016). Steps follow this distribution exactly, in "
               "memory linear in the graph: they are drawn by rejection (Yang et al. 2019), or computed outright where "
               "that keeps failing.\n\n"
               "The rows come in rounds, each with one walk from every starting node. With the same `seed`, `p` and "
               "`q`, these are the walks that `node2vec` trains on.",
    .example = "walks=2&walk_length=6&q=0.5",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
    .params = (const ew_param[]){WALK_PARAMS("[1, 10000000]"),
                                 BIAS_PARAMS,
                                 {"nodes", EW_PARAM_NODE, "Start only from these nodes.", .list = true},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"walk", "vector", "The ids of the nodes visited, in order."}, {0}},
    .run = run_walks,
    .view_only = true,
};

EW_ALGORITHM(deepwalk) = {
    .name = "deepwalk",
    .group = "embeddings",
    .summary = "Learns vectors that are alike for nodes that random walks visit together.",
    .details =
        "DeepWalk (Perozzi, Al-Rfou and Skiena 2014) runs skip-gram with negative sampling on `walks`. Each node u "
        "of a walk is paired with every node c up to r steps before or after it, r being drawn from 1 to "
        "`window`. Gradient descent then lowers\n\n"
        "    −log σ(x_u · y_c) − Σ_k log σ(−x_u · y_k)\n\n"
        "over `negatives` nodes k, which are drawn by frequency^0.75. The vectors x are the result. Frequencies "
        "are counted on the first walks, and frequent nodes are not subsampled. A node without "
        "edges, or a dead end that no walk reaches, keeps a small random vector. A note counts such nodes, and "
        "`knn` and `/nearest` leave them out. A graph without edges is `undefined`.\n\n"
        "Pairs are sorted into blocks that share no vector (Zhu et al. 2019), so threads need no locks and the "
        "result does not depend on their number. Sixteen pairs share their negatives.\n\n"
        "The vectors of two runs are not comparable, unless the second names the first in `init`. Training then starts "
        "from the earlier vectors, a new node's from the mean of its neighbours', and takes as long as ever. The "
        "result is turned to fit the earlier one (orthogonal Procrustes), which changes no cosine within it. A model "
        "that takes vectors as features keeps them; see `predict`.",
    .example = "dimensions=8",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
    .params = (const ew_param[]){DEEPWALK_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = embedding_columns,
    .summary_fields = embedding_summary,
    .run = run_node2vec,
    .view_only = true,
    .arbitrary = true,
};

EW_ALGORITHM(node2vec) = {
    .name = "node2vec",
    .group = "embeddings",
    .summary = "Learns vectors from random walks that are steered to stay near or to move away.",
    .details = "node2vec (Grover and Leskovec 2016) is `deepwalk` on the biased walks that `walks` describes. With "
               "`p` = `q` = 1 the two give the same bytes.",
    .example = "dimensions=8&p=0.5&q=2",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
    .params = (const ew_param[]){BIAS_PARAMS, DEEPWALK_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = embedding_columns,
    .summary_fields = embedding_summary,
    .run = run_node2vec,
    .view_only = true,
    .arbitrary = true,
};

EW_ALGORITHM(line) = {
    .name = "line",
    .group = "embeddings",
    .summary = "Learns vectors that are alike for neighbours, and for nodes with the same neighbours.",
    .details =
        "LINE (Tang et al. 2015) draws edges u → v by weight and trains on them as `deepwalk` does on its pairs. "
        "The first order raises σ(x_u · x_v), so that neighbours come together. The second raises σ(x_u · y_v), "
        "where y is a separate context vector, so that nodes with the same out-neighbours do. Negatives are "
        "drawn by incoming weight^0.75.\n\n"
        "With `order=both` each order is trained on the same edges, in half of the dimensions; the first half of a "
        "vector is the first order's, and each half has length 1. A half that its order never trains is zero, as "
        "the second is for a dead end. A node that neither order trains keeps a random vector; a note counts such "
        "nodes, and `knn` and `/nearest` leave them out. A graph without edges is `undefined`.",
    .example = "dimensions=8&samples=5000",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
    .params =
        (const ew_param[]){
            {"order", EW_PARAM_TEXT, "Which proximity to keep.", "both", .choices = "1|2|both"},
            {"samples", EW_PARAM_INTEGER,
             "Edges drawn for each order; by default 2,000 for each node and 20 for each edge and direction.",
             .range = "[1, 1e15]"},
            TRAINING_PARAMS,
            {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = embedding_columns,
    .summary_fields = embedding_summary,
    .run = run_line,
    .view_only = true,
    .arbitrary = true,
};
