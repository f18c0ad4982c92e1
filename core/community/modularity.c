#include "core/community/modularity.h"

#include <assert.h>

/* The weight of some rows' entries that stay within their group, and of those that leave it. */
typedef struct {
    double inner, cut;
} tally;

enum { SHORT_ROW = 4 };
enum { MAX_PIECES = 64, MIN_PIECE = 1 << 15, ENTRIES_PER_TALLY = 16, TALLIES_PER_LINE = 64 / sizeof(tally) };

typedef struct {
    const ew_graph *g;
    const uint32_t *group;
    tally *partial; /* for each piece, one for each group */
    size_t stride;
} tallying;

static inline tally tally_row(const ew_graph *g, const uint32_t *group, ew_node u) {
    tally sums = {0};
    for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
        ew_node v = g->targets[entry];
        double weight = ew_value(g, entry) * (1 + (v == u && !g->directed)), inside = weight * (group[v] == group[u]);
        sums.inner += inside;
        sums.cut += weight - inside;
    }
    return sums;
}

/* Without weights or direction, an inner edge is counted for both its ends from the greater, so half of the row goes
 * unread. A node's own figures are then off, and its group's are exact. */
static inline tally tally_half_row(const ew_graph *g, const uint32_t *group, ew_node u) {
    const ew_node *v = ew_neighbors(g, u), *end = v + ew_degree(g, u);
    int64_t inner = 0;
    for (; v < end && *v < u; v++)
        inner += group[*v] == group[u];
    int64_t loop = v < end && *v == u;
    return (tally){(double)(2 * (inner + loop)), (double)(ew_degree(g, u) - 2 * inner - loop)};
}

/* The same for a row of at most SHORT_ROW entries. A loop's end would be mispredicted, so this reads on into the next
 * rows, and ignores what it finds there. */
static inline tally tally_short_row(const ew_graph *g, const uint32_t *group, ew_node u) {
    const ew_node *row = ew_neighbors(g, u);
    uint32_t degree = ew_degree(g, u), own = group[u], inner = 0, loop = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < SHORT_ROW; i++) {
        ew_node v = row[i] | -(uint32_t)(i >= degree);
        inner += (v | -(uint32_t)(group[row[i]] != own)) < u;
        loop += v == u;
    }
    return (tally){(double)(2 * (inner + loop)), (double)((int64_t)degree - 2 * inner - loop)};
}

static void tally_rows(void *context, ew_piece piece) {
    const tallying *all = context;
    const ew_graph g = *all->g;
    const uint32_t *group = all->group;
    tally *of_group = all->partial + piece.index * all->stride;
    uint64_t short_until = ew_entries(&g) <= (uint64_t)SHORT_ROW * g.n ? ew_entries(&g) : 0;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        bool is_short = g.offsets[u] + SHORT_ROW <= short_until && ew_degree(&g, u) <= SHORT_ROW;
        tally row = g.values || g.directed ? tally_row(&g, group, u)
                    : is_short             ? tally_short_row(&g, group, u)
                                           : tally_half_row(&g, group, u);
        of_group[group[u]].inner += row.inner;
        of_group[group[u]].cut += row.cut;
    }
}

/* The more groups there are, the fewer pieces can afford tallies of their own. */
static ew_status tally_groups(ew_task *t, const ew_graph *g, const ew_components *groups, tally **of_group) {
    size_t work = ew_entries(g) + g->n, grain = EW_MAX(work / MAX_PIECES, ENTRIES_PER_TALLY * (size_t)groups->count);
    ew_pieces pieces = ew_pieces_of_rows(g->offsets, g->n, EW_MAX(grain, MIN_PIECE));
    tallying all = {g, groups->of, .stride = (size_t)groups->count + TALLIES_PER_LINE};
    EW_NEW(t, all.partial, EW_MAX(pieces.count, 1) * all.stride);
    EW_TRY(ew_for(t, pieces, tally_rows, &all));
    for (size_t i = 1; i < pieces.count; i++)
        for (uint32_t c = 0; c < groups->count; c++) {
            all.partial[c].inner += all.partial[i * all.stride + c].inner;
            all.partial[c].cut += all.partial[i * all.stride + c].cut;
        }
    *of_group = all.partial;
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
