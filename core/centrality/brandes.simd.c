/* Brandes's method with a source in each vector lane. Nearby sources reach a node at only two or three different
 * levels, so a batch costs little more than two or three searches.
 *
 * With lengths the distances are found first, and a node joins a level in the lanes where all the tight edges into it,
 * those on shortest paths, have been taken.
 *
 * The forward pass leaves a trail: a visit for each node and level, and under it a step for each edge that some lane
 * took from there. The backward pass follows the trail alone, and never looks at the graph. It turns each sigma, in
 * place, into the share (mass + delta) / sigma that the node's predecessors add up. */
#include "core/centrality/brandes_lanes.h"

/* How many visits or steps early their memory is asked for. */
enum { AHEAD = 8 };

/* Adds a visit to v if any lanes are arriving there. It writes one either way, so that nothing branches. */
static inline void add_visit(const ew_brandes *b, trail *r, ew_node v) {
    ew_lane_mask lanes = take_arrivals(b, r, v);
    ((visit *)b->visits.data)[r->visits] = (visit){.node = v, .lanes = lanes};
    r->visits += lanes != 0;
}

/* The next level is where the steps from `first` on have led. If those are many, looking at every node is less work,
 * and puts the visits in the order of memory. */
static inline ew_status begin_level(ew_task *t, ew_brandes *b, trail *r, size_t first) {
    ew_node n = b->graph->n;
    b->visits.size = r->visits * sizeof(visit);
    EW_TRY(ew_buffer_reserve(t, &b->visits, (EW_MIN(r->steps - first, n) + 1) * sizeof(visit)));
    const ew_brandes same = *b; /* copies stay in registers across the stores */
    trail now = *r;
    if (now.steps - first >= n / 2)
        for (ew_node v = 0; v < n; v++)
            add_visit(&same, &now, v);
    else
        for (size_t i = first; i < now.steps; i++)
            add_visit(&same, &now, ((const ew_dag_edge *)same.steps.data)[i].node);
    *r = now;
    return EW_OK;
}

/* Lists the edges that take some of these lanes somewhere new. A branch on that could not be predicted, so each edge is
 * written and only the count depends on the test. `places` may be NULL. */
SPECIALIZED uint32_t find_steps(const ew_graph *g, const ew_lane_mask *seen, visit at, ew_dag_edge *steps,
                                uint32_t *places) {
    size_t count = 0;
    for (const ew_node *row = ew_neighbors(g, at.node), *v = row, *end = v + ew_degree(g, at.node); v < end; v++) {
        unsigned lanes = at.lanes & ~(unsigned)seen[*v];
        steps[count] = (ew_dag_edge){*v, (ew_lane_mask)lanes};
        if (places)
            places[count] = (uint32_t)(v - row);
        count += lanes != 0;
    }
    return (uint32_t)count;
}

/* The same with lengths: the tight edges that lie in some of these lanes. */
SPECIALIZED uint32_t pick_steps(const ew_brandes *b, visit at, ew_dag_edge *steps, uint32_t *places) {
    size_t count = 0;
    for (const ew_dag_edge *to = b->tight + b->first_tight[at.node], *end = b->tight + b->end_tight[at.node]; to < end;
         to++) {
        unsigned lanes = at.lanes & to->lanes;
        steps[count] = (ew_dag_edge){to->node, (ew_lane_mask)lanes};
        if (places)
            places[count] = b->tight_places[to - b->tight];
        count += lanes != 0;
    }
    return (uint32_t)count;
}

static inline void prefetch_visit(const ew_brandes *b, ew_node u) {
    prefetch_lanes(b->sigma, u);
    __builtin_prefetch(b->multiplicity + u);
}

/* Passes the sigma of a visited node on along its edges, and adds it to *sigma_sum. */
static inline void take_steps(const ew_brandes *b, visit at, const ew_dag_edge *steps, bool lengths,
                              ew_vf64 *sigma_sum) {
    double *sigma = b->sigma;
    ew_lane_mask *arriving = b->arriving;
    ew_vf64 here[PARTS];
    FOR_PARTS(p)
        here[p] =
            parts_of(sigma, at.node)[p] * b->multiplicity[at.node].copies; /* at the source this scales all alike */
    FOR_PARTS(p)
        *sigma_sum += here[p];
    for (uint32_t i = 0; i < at.steps; i++) {
        ew_dag_edge to = steps[i];
        arriving[to.node] |= lengths ? remove_in_edge(b->in_degree, to) : to.lanes;
        FOR_PARTS(p)
            parts_of(sigma, to.node)[p] += only(to.lanes, p, here[p]);
    }
}

/* The forward pass, level by level. It says whether sigma stayed in range. */
SPECIALIZED ew_status count_paths(ew_task *t, ew_brandes *b, trail *r, bool lengths, bool entries, bool *in_range) {
    ew_vf64 sigma_sum = {0};
    const ew_graph g = *b->graph;
    for (size_t next = 0; next < r->visits;) {
        size_t first_step = r->steps;
        for (; next < r->visits; next++) {
            visit *at = (visit *)b->visits.data + next;
            uint32_t degree = ew_degree(&g, at->node);
            if (next + 2 * AHEAD < r->visits) {
                __builtin_prefetch(g.offsets + at[2 * AHEAD].node);
                __builtin_prefetch(ew_neighbors(&g, at[AHEAD].node));
                prefetch_visit(b, at[AHEAD].node);
            }
            b->steps.size = r->steps * sizeof(ew_dag_edge);
            EW_TRY(ew_buffer_reserve(t, &b->steps, degree * sizeof(ew_dag_edge)));
            ew_dag_edge *steps = (ew_dag_edge *)b->steps.data + r->steps;
            uint32_t *places = NULL;
            if (entries) {
                b->places.size = r->steps * sizeof *places;
                EW_TRY(ew_buffer_reserve(t, &b->places, degree * sizeof *places));
                places = (uint32_t *)b->places.data + r->steps;
            }
            at->steps = lengths ? pick_steps(b, *at, steps, places) : find_steps(&g, b->seen, *at, steps, places);
            r->steps += at->steps;
            take_steps(b, *at, steps, lengths, &sigma_sum);
            EW_TRY(ew_check_after(t, &r->unchecked, degree));
        }
        EW_TRY(begin_level(t, b, r, first_step));
    }
    *in_range = sum_of(sigma_sum) < MAX_SIGMA;
    return EW_OK;
}

/* Lists the tight edges out of u from b->tight[count] on, and returns the new count. */
static inline uint64_t find_tight(const ew_brandes *b, const ew_graph *g, ew_node u, uint64_t count) {
    double *distance = b->distances.distance;
    ew_dag_edge *tight = b->tight;
    uint32_t *places = b->tight_places;
    unsigned reached = b->distances.lanes[u];
    ew_vf64 here[PARTS];
    FOR_PARTS(p)
        here[p] = parts_of(distance, u)[p];
    for (uint64_t e = g->offsets[u], end = g->offsets[u + 1]; e < end; e++) {
        unsigned slack = 0;
        FOR_PARTS(p)
            slack |= lanes_below(p, parts_of(distance, g->targets[e])[p] * EW_LENGTH_TIE, here[p] + g->values[e]);
        tight[count] = (ew_dag_edge){g->targets[e], (ew_lane_mask)(reached & ~slack)};
        if (places)
            places[count] = (uint32_t)(e - g->offsets[u]);
        count += (reached & ~slack) != 0;
    }
    return count;
}

/* Lists the tight edges, and counts those into each node. Clears *acyclic if a length is too small to change a sum, for
 * tight edges could then form a cycle. */
static inline ew_status build_dag(ew_task *t, ew_brandes *b, bool *acyclic) {
    const ew_graph g = *b->graph;
    const ew_multi_source_paths s = b->distances;
    size_t unchecked = 0;
    uint64_t count = 0;
    unsigned backwards = 0;
    for (const ew_node *u = s.reached; u < s.reached + s.count; u++) {
        b->first_tight[*u] = count;
        b->end_tight[*u] = count = find_tight(b, &g, *u, count);
        for (const ew_dag_edge *to = b->tight + b->first_tight[*u]; to < b->tight + count; to++) {
            unsigned onwards = 0;
            FOR_PARTS(p) {
                onwards |= lanes_below(p, parts_of(s.distance, *u)[p], parts_of(s.distance, to->node)[p]);
                parts_of(b->in_degree, to->node)[p] += only(to->lanes, p, (ew_vf64){0} + 1);
            }
            backwards |= to->lanes & ~onwards;
        }
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(&g, *u)));
    }
    *acyclic = !backwards;
    for (const ew_node *u = s.reached; backwards && u < s.reached + s.count; u++)
        memset(parts_of(b->in_degree, *u), 0, EW_SOURCE_LANES * sizeof(double));
    return EW_OK;
}

/* The backward pass: fills b->delta from the visits, of which the first `sources` are those at the sources. Most
 * entries of long rows are no steps, so an entry's credit goes straight to its total. */
SPECIALIZED ew_status accumulate_dependencies(ew_task *t, const ew_brandes *b, trail *r, unsigned sources,
                                              double *source_mass, ew_path_credit credit) {
    const visit *visits = b->visits.data;
    const ew_dag_edge *steps = b->steps.data;
    const uint32_t *places = b->places.data;
    size_t step = r->steps, first = credit == EW_FOR_INNER_NODES ? sources : 0;
    double *sigma = b->sigma;
    for (size_t i = r->visits; i-- > first;) {
        visit at = visits[i];
        prefetch_visit(b, visits[i - EW_MIN(i, 2 * AHEAD)].node);
        ew_multiplicity node = b->multiplicity[at.node];
        ew_vf64 onward[PARTS] = {0}, delta = {0}, *here = parts_of(sigma, at.node);
        for (uint32_t k = 0; k < at.steps; k++) {
            ew_dag_edge to = steps[--step];
            prefetch_lanes(sigma, steps[step - EW_MIN(step, 2 * AHEAD)].node);
            ew_vf64 carried = {0};
            FOR_PARTS(p) {
                ew_vf64 share = only(to.lanes, p, parts_of(sigma, to.node)[p]);
                onward[p] += share;
                carried += here[p] * share;
            }
            if (credit == EW_FOR_ENTRIES)
                b->total[b->graph->offsets[at.node] + places[step]] += ew_to_fixed_point(sum_of(carried));
        }
        FOR_PARTS(p) {
            ew_vf64 share = parts_of(source_mass, 0)[p] * node.mass / here[p] + node.copies * onward[p];
            delta += here[p] * onward[p];
            if (credit == EW_FOR_ALL_NODES && i >= sources)
                delta += only(at.lanes, p, parts_of(source_mass, 0)[p] * node.mass);
            here[p] = choose(at.lanes, p, share, here[p]);
        }
        if (credit != EW_FOR_ENTRIES)
            b->delta[at.node] += sum_of(delta);
        EW_TRY(ew_check_after(t, &r->unchecked, at.steps));
    }
    return EW_OK;
}

SPECIALIZED ew_status run_passes(ew_task *t, ew_brandes *b, trail *r, double *source_mass, ew_path_credit credit,
                                 bool *added) {
    unsigned sources = r->reached;
    bool entries = credit == EW_FOR_ENTRIES;
    EW_TRY(b->graph->values ? count_paths(t, b, r, true, entries, added) : count_paths(t, b, r, false, entries, added));
    if (*added)
        EW_TRY(accumulate_dependencies(t, b, r, sources, source_mass, credit));
    end_batch(b, r, entries);
    return EW_OK;
}

ew_status EW_SIMD(ew_brandes_in_lanes)(ew_task *t, ew_brandes *b, const ew_node *sources, unsigned count, bool *added) {
    if (b->graph->values) {
        EW_TRY(EW_SIMD(ew_multi_source_paths_run)(t, &b->distances, sources, count));
        EW_TRY(build_dag(t, b, added));
        if (!*added)
            return EW_OK;
    }
    trail r = {0};
    b->visits.size = 0;
    EW_TRY(ew_buffer_reserve(t, &b->visits, count * sizeof(visit)));
    double source_mass[EW_SOURCE_LANES] = {0};
    for (unsigned lane = 0; lane < count; lane++) {
        ew_node s = sources[lane];
        b->arriving[s] = (ew_lane_mask)(1U << lane);
        add_visit(b, &r, s);
        b->sigma[(size_t)s * EW_SOURCE_LANES + lane] = 1;
        source_mass[lane] = b->source_mass[s];
    }
    if (b->share)
        return EW_SIMD(ew_brandes_sparse)(t, b, count, source_mass, added);
    switch (b->credit) {
    case EW_FOR_INNER_NODES: return run_passes(t, b, &r, source_mass, EW_FOR_INNER_NODES, added);
    case EW_FOR_ALL_NODES: return run_passes(t, b, &r, source_mass, EW_FOR_ALL_NODES, added);
    default: return run_passes(t, b, &r, source_mass, EW_FOR_ENTRIES, added);
    }
}
