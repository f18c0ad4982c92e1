#include "core/learn/tasks/link_lists.h"

#include "core/base/random.h"
#include "core/learn/tasks/link_ranking.h"

ew_status ew_shuffle_contestants(ew_task *t, const ew_link_contest *c, uint64_t seed, ew_row_list *nodes) {
    const ew_dataset *d = c->setup.dataset;
    const ew_link_types *types;
    ew_random random = ew_random_stream(seed, 0);
    uint8_t *starts; /* for each type: whether an edge starts there */
    EW_TRY(ew_link_types_of(t, d, &types));
    bool sided = types->of && types->unlike;
    EW_NEW(t, starts, sided ? types->joined.n : 0);
    for (size_t row = 0; sided && row < d->edges.rows; row++)
        starts[types->of[ew_sources(d)[row]]] = 1;
    *nodes = (ew_row_list){0};
    EW_NEW(t, nodes->items, c->whole->n);
    for (ew_node u = 0; u < c->whole->n; u++)
        if (ew_held_links_of(c, u) && (!sided || starts[types->of[u]]))
            nodes->items[nodes->count++] = u;
    ew_shuffle(&random, nodes->items, nodes->count);
    return ew_check(t);
}

/* A node has no more candidates than walks of two steps, unless they lie three steps away. */
ew_status ew_count_contestants(ew_task *t, const ew_link_contest *c, ew_row_list nodes, size_t pairs, size_t *count) {
    const ew_link_types *types;
    size_t taken = 0;
    EW_TRY(ew_link_types_of(t, c->setup.dataset, &types));
    for (*count = 0; *count < nodes.count && taken < pairs; ++*count) {
        ew_node u = nodes.items[*count];
        size_t walks = types->unlike ? c->length : 1;
        for (size_t i = 0; i < ew_degree(c->past, u) && walks < c->length; i++)
            walks += ew_degree(c->past, ew_neighbors(c->past, u)[i]) - 1;
        taken += EW_MIN(walks, c->length);
    }
    return EW_OK;
}

ew_status ew_list_candidates(ew_task *t, const ew_link_contest *c, const ew_link_model *model, ew_row_list nodes,
                             ew_link_lists *lists) {
    ew_candidates found = {0};
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, NULL, 1);
    if (nodes.count)
        EW_TRY(ew_link_shortlists(t, &c->setup, nodes.items, nodes.count, c->length, &found));
    lists->pairs = (ew_pairs){found.count, found.sources, found.targets};
    EW_NEW(t, lists->is_link, found.count);
    for (size_t i = 0; i < found.count; i++)
        lists->is_link[i] = ew_has_edge(c->whole, found.sources[i], found.targets[i]);
    ew_phase(&phases, NULL, 1);
    EW_TRY(ew_measure_pairs(t, &c->setup, model, lists->pairs, &lists->measures));
    ew_phases_end(&phases);
    return EW_OK;
}

static double chance_of_hit(const double *scores, size_t count, double own) {
    size_t above = 0, tied = 0;
    for (size_t i = 0; i < count && above < EW_BEST_FEW; i++) {
        above += scores[i] > own;
        tied += scores[i] == own;
    }
    return above < EW_BEST_FEW && tied ? fmin((double)(EW_BEST_FEW - above) / (double)tied, 1) : 0;
}

double ew_count_hits(const ew_node *nodes, const uint8_t *is_link, const double *scores, size_t count) {
    double hits = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && nodes[end] == nodes[begin])
            end++;
        for (size_t i = begin; i < end; i++)
            hits += is_link[i] ? chance_of_hit(scores + begin, end - begin, scores[i]) : 0;
    }
    return hits;
}
