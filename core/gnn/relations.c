/* A counting sort by relation. Targets are visited in order, so the members of each group come out side by side. */
#include "core/gnn/relations.h"

enum { GRAIN = 1 << 13 };

static const uint64_t NO_ENTRY = UINT64_MAX;

typedef struct {
    size_t groups, members; /* how many the relation has; then where its next ones go */
    size_t last_target;     /* 1 + the target of its latest group */
} cursor;

typedef struct {
    ew_task *task;
    const ew_sampler *sampler;
    const ew_sampled_subgraph *subgraph;
    ew_sparse edges;
    uint64_t *entries; /* for each entry of `edges`, that of the graph; NO_ENTRY for a node's loop */
    cursor *cursors;

    /* The arrays of the result; NULL while counting. */
    uint64_t *offsets;
    uint32_t *sources, *targets;
} grouping;

static void find_entries(void *context, ew_piece piece) {
    const grouping *s = context;
    for (size_t i = piece.begin; i < piece.end; i++)
        for (uint64_t e = s->edges.offsets[i]; e < s->edges.offsets[i + 1]; e++) {
            ew_node u = ew_sampled_node(s->subgraph, i), v = ew_sampled_node(s->subgraph, s->edges.indices[e]);
            s->entries[e] = u == v ? NO_ENTRY : ew_entry_from(s->sampler->graph, u, v);
        }
}

static inline void add_member(const grouping *s, cursor *c, size_t target, uint32_t source) {
    bool opens_group = c->last_target != target + 1;
    if (s->offsets && opens_group) {
        s->offsets[c->groups] = c->members;
        s->targets[c->groups] = (uint32_t)target;
    }
    if (s->offsets)
        s->sources[c->members] = source;
    *c = (cursor){c->groups + opens_group, c->members + 1, target + 1};
}

static ew_status visit_members(const grouping *s) {
    const ew_entry_relations *r = s->sampler->relations;
    for (size_t i = 0, unchecked = 0; i < s->edges.rows; i++) {
        EW_TRY(ew_check_after(s->task, &unchecked, 1 + s->edges.offsets[i + 1] - s->edges.offsets[i]));
        for (uint64_t e = s->edges.offsets[i]; e < s->edges.offsets[i + 1]; e++) {
            if (s->entries[e] == NO_ENTRY)
                continue;
            for (uint64_t at = r->offsets[s->entries[e]]; at < r->offsets[s->entries[e] + 1]; at++)
                add_member(s, &s->cursors[r->items[at]], i, s->edges.indices[e]);
        }
    }
    return EW_OK;
}

static ew_status make_matrices(ew_arena *a, const grouping *s, size_t groups, ew_grouped_hop *grouped) {
    ew_task *t = s->task;
    uint64_t *one_each;
    float *shares, *ones;
    EW_TAKE(t, a, one_each, groups + 1);
    EW_TAKE(t, a, ones, groups);
    EW_TAKE(t, a, shares, s->offsets[groups]);
    one_each[0] = 0;
    for (size_t g = 0; g < groups; g++) {
        one_each[g + 1] = g + 1;
        ones[g] = 1;
        for (uint64_t e = s->offsets[g]; e < s->offsets[g + 1]; e++)
            shares[e] = 1 / (float)(s->offsets[g + 1] - s->offsets[g]);
    }
    grouped->means = (ew_hop){{groups, s->edges.columns, s->offsets, s->sources, shares}};
    grouped->owners = (ew_hop){{groups, s->edges.rows, one_each, s->targets, ones}};
    return ew_transpose_hop(t, a, false, &grouped->owners);
}

static ew_status group_hop(ew_arena *a, grouping s, ew_grouped_hop *grouped) {
    ew_task *t = s.task;
    uint32_t relations = s.sampler->relations->count;
    size_t *starts;
    EW_TAKE(t, a, starts, relations + 1);
    EW_TAKE(t, a, s.entries, s.edges.offsets[s.edges.rows]);
    EW_TAKE(t, a, s.cursors, relations);
    memset(s.cursors, 0, relations * sizeof *s.cursors);
    EW_TRY(ew_for(t, ew_pieces_of_rows(s.edges.offsets, s.edges.rows, GRAIN), find_entries, &s));
    EW_TRY(visit_members(&s));
    cursor total = {0};
    for (uint32_t r = 0; r < relations; r++) {
        cursor own = s.cursors[r];
        s.cursors[r] = total;
        starts[r] = total.groups;
        total = (cursor){total.groups + own.groups, total.members + own.members};
    }
    starts[relations] = total.groups;
    if (total.groups > UINT32_MAX)
        return ew_fail(t, EW_TOO_LARGE, "The graph has too many edges for one pass. Use graphsage, which samples.");
    EW_TAKE(t, a, s.offsets, total.groups + 1);
    EW_TAKE(t, a, s.targets, total.groups);
    EW_TAKE(t, a, s.sources, total.members);
    s.offsets[total.groups] = total.members;
    EW_TRY(visit_members(&s));
    *grouped = (ew_grouped_hop){relations, starts};
    return make_matrices(a, &s, total.groups, grouped);
}

ew_status ew_group_by_relation(ew_task *t, ew_arena *a, const ew_sampler *sampler, ew_sampled_subgraph *subgraph) {
    const ew_graph *g = sampler->graph;
    grouping s = {t, sampler, subgraph, {g->n, g->n, g->offsets, g->targets}};
    EW_TAKE(t, a, subgraph->grouped, EW_MAX(subgraph->depth, 1));
    for (uint32_t d = 0; d < EW_MAX(subgraph->depth, 1); d++) {
        if (subgraph->depth)
            s.edges = subgraph->hops[d].edges;
        if (ew_repeats_last_hop(subgraph, d))
            subgraph->grouped[d] = subgraph->grouped[d - 1];
        else
            EW_TRY(group_hop(a, s, &subgraph->grouped[d]));
    }
    return EW_OK;
}
