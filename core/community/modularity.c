#include "core/community/modularity.h"

#include <assert.h>

/* The weight of some rows' entries that stay within their group, and of those that leave it. */
typedef struct {
    double inner, cut;
} tally;

typedef struct {
    const ew_graph *g;
    const uint32_t *group;
    tally *of_node;
} tallying;

static void tally_rows(void *context, ew_piece piece) {
    const tallying *all = context;
    const ew_graph g = *all->g;
    const uint32_t *group = all->group;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        uint32_t own = group[u], inner = 0, loops = 0;
        tally sums = {0};
        if (g.values) {
            for (uint64_t entry = g.offsets[u]; entry < g.offsets[u + 1]; entry++) {
                ew_node v = g.targets[entry];
                double weight = g.values[entry] * (1 + (v == u && !g.directed)), inside = weight * (group[v] == own);
                sums.inner += inside;
                sums.cut += weight - inside;
            }
        } else {
            for (uint64_t entry = g.offsets[u]; entry < g.offsets[u + 1]; entry++) {
                inner += group[g.targets[entry]] == own;
                loops += g.targets[entry] == u;
            }
            sums = (tally){inner + (g.directed ? 0 : loops), ew_degree(&g, u) - inner};
        }
        all->of_node[u] = sums;
    }
}

static ew_status tally_groups(ew_task *t, const ew_graph *g, const ew_components *groups, tally **of_group) {
    tallying all = {g, groups->of};
    EW_NEW(t, *of_group, groups->count);
    EW_NEW(t, all.of_node, g->n);
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), tally_rows, &all));
    for (ew_node u = 0; u < g->n; u++) {
        (*of_group)[groups->of[u]].inner += all.of_node[u].inner;
        (*of_group)[groups->of[u]].cut += all.of_node[u].cut;
    }
    ew_free(t, all.of_node);
    return EW_OK;
}

static double volume_of(tally sums) {
    return sums.inner + sums.cut;
}

ew_status ew_score_partition(ew_task *t, const ew_graph *g, const ew_graph *reversed, const ew_components *groups,
                             double resolution, ew_partition_scores *scores) {
    assert(reversed->n == g->n && resolution >= 0);
    EW_NEW(t, scores->share, groups->count);
    EW_NEW(t, scores->conductance, groups->count);
    ew_scope scope = ew_scope_open(t);
    tally *out, *in;
    double *later, total = 0, inner = 0, expected = 0;
    EW_TRY(tally_groups(t, g, groups, &out));
    in = out;
    if (g->directed)
        EW_TRY(tally_groups(t, reversed, groups, &in));
    /* The rest's volume is summed from both sides, for `total` less a volume that is nearly all of it is rounding. */
    EW_NEW(t, later, groups->count);
    for (uint32_t c = groups->count; c-- > 0;) {
        later[c] = total;
        total += volume_of(out[c]);
        inner += out[c].inner;
    }
    double earlier = 0;
    for (uint32_t c = 0; c < groups->count; c++) {
        double volume = volume_of(out[c]), chance = resolution * (volume / total) * (volume_of(in[c]) / total);
        scores->share[c] = out[c].inner / total - chance;
        scores->conductance[c] = (out[c].cut + (g->directed ? in[c].cut : 0)) / EW_MIN(volume, earlier + later[c]);
        expected += chance;
        earlier += volume;
    }
    scores->modularity = total > 0 ? inner / total - expected : NAN;
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_modularity(ew_task *t, const ew_graph *g, const ew_components *groups, double resolution,
                        double *modularity) {
    assert(!g->directed);
    ew_scope scope = ew_scope_open(t);
    ew_partition_scores scores;
    EW_TRY(ew_score_partition(t, g, g, groups, resolution, &scores));
    *modularity = scores.modularity;
    ew_scope_close(t, scope);
    return EW_OK;
}
