#include "core/centrality/betweenness.h"

#include "core/catalog/edge_result.h"
#include "core/catalog/lengths.h"

#define SAMPLES_PARAM \
    { "samples", EW_PARAM_INTEGER, "Estimate from this many sources, drawn by `seed`.", .range = "[1, inf)" }

static ew_node count_sources(ew_node nodes, const json_t *params) {
    int64_t samples = ew_json_integer_at(params, "samples");
    return samples && samples < nodes ? (ew_node)samples : nodes;
}

static unsigned count_shards(ew_node nodes, const json_t *params) {
    return ew_betweenness_shard_count(count_sources(nodes, params));
}

static ew_betweenness request_of(const ew_input *in) {
    return (ew_betweenness){.graph = in->graph,
                            .samples = count_sources(in->graph->n, in->params),
                            .seed = in->seed,
                            .normalized = ew_arg_bool(in, "normalized"),
                            .endpoints = ew_arg_bool(in, "endpoints")};
}

static ew_status note_if_exact(ew_task *t, const ew_input *in) {
    return ew_arg_given(in, "samples") && ew_arg_integer(in, "samples") >= in->graph->n
               ? ew_note(t, "'samples' covers every node, so the scores are exact.")
               : EW_OK;
}

static ew_status add_shard(ew_task *t, const ew_input *in, unsigned shard, unsigned shards, uint64_t *sums) {
    ew_betweenness b = request_of(in);
    EW_TRY(ew_input_reversed(t, in, &b.reversed));
    return ew_betweenness_add_shard(t, &b, shard, shards, sums);
}

static ew_status finish(ew_task *t, const ew_input *in, const uint64_t *sums, ew_result *out) {
    ew_betweenness b = request_of(in);
    double *score;
    EW_RESULT_SCALARS(t, out, score, "score", EW_F64);
    ew_betweenness_scores(&b, sums, score);
    return note_if_exact(t, in);
}

static ew_status run_betweenness(ew_task *t, const ew_input *in, ew_result *out) {
    uint64_t *sums;
    EW_NEW(t, sums, (size_t)in->graph->n * EW_BETWEENNESS_WORDS);
    EW_TRY(add_shard(t, in, 0, 1, sums));
    return finish(t, in, sums, out);
}

EW_ALGORITHM(betweenness) = {
    .name = "betweenness",
    .group = "nodes",
    .summary = "Scores each node by how many shortest paths between other nodes pass through it.",
    .details =
        "The score of v is Σ σ_st(v) / σ_st over pairs of other nodes, where σ_st counts the shortest paths from s to "
        "t, and σ_st(v) those through v. Pairs are unordered on an undirected graph. Loops and repeated edges have no "
        "effect. Sums of `length` that agree to 1e-12 (relative) are ties, and counts of paths may be of any size. "
        "Lengths may be 0; a path never visits a node twice. If edges of length 0 alone form millions of paths, the "
        "answer is `undefined`.\n\n"
        "The exact answer takes time in proportion to nodes × edges. On a large graph use `samples`: the estimate is "
        "unbiased, and a few hundred sources usually find the top nodes. On an undirected graph, the part of a score "
        "that comes from the node's own hanging trees is exact even then.\n\n"
        "The method is Brandes's (2001), run for 16 nearby sources at once after hanging trees are folded away and "
        "twins merged (Sarıyüce et al. 2013).",
    .params = (const ew_param[]){{"normalized", EW_PARAM_BOOL,
                                  "Divide by the number of pairs without the node, or with `endpoints` of all pairs, "
                                  "to lie between 0 and 1.",
                                  "true"},
                                 EW_LENGTH_PARAM,
                                 SAMPLES_PARAM,
                                 {"endpoints", EW_PARAM_BOOL, "A path counts for its two ends as well.", "false"},
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"score", "number", "The node's betweenness."}, {0}},
    .run = run_betweenness,
    .view_only = true,
    .sharding = &(const ew_sharding){EW_BETWEENNESS_WORDS, count_shards, add_shard, finish},
};

static ew_status run_edge_betweenness(ew_task *t, const ew_input *in, ew_result *out) {
    ew_betweenness b = request_of(in);
    const uint64_t *entries;
    double *score;
    EW_TRY(ew_input_reversed(t, in, &b.reversed));
    EW_TRY(ew_start_edge_result(t, in, NULL, out, &entries));
    EW_NEW(t, score, ew_entries(in->graph));
    EW_TRY(ew_edge_betweenness(t, &b, score));
    EW_TRY(ew_add_entry_numbers(t, out, "score", entries, score));
    return note_if_exact(t, in);
}

EW_ALGORITHM(edge_betweenness) = {
    .name = "edge_betweenness",
    .group = "links",
    .summary = "Scores each edge by how many shortest paths run along it.",
    .details =
        "The score of e is Σ σ_st(e) / σ_st over all pairs of nodes, its own ends among them, where σ_st counts the "
        "shortest paths from s to t, and σ_st(e) those along e. Pairs are unordered on an undirected graph. Repeated "
        "edges count as one, with the least `length`, and have one row; a loop has none. Edges that score high "
        "tend to join communities (Girvan and Newman 2002).\n\n"
        "Ties, lengths of 0, `samples` and the method are as for `betweenness`. On an undirected graph, the edges of "
        "hanging trees get their exact scores even from a sample.",
    .params = (const ew_param[]){{"normalized", EW_PARAM_BOOL, "Divide by the number of pairs, to lie between 0 and 1.",
                                  "true"},
                                 EW_LENGTH_PARAM,
                                 SAMPLES_PARAM,
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){EW_EDGE_FIELDS, {"score", "number", "The edge's betweenness."}, {0}},
    .run = run_edge_betweenness,
    .view_only = true,
};
