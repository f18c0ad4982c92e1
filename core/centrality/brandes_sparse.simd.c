/* Brandes's method in lanes where rows are short, as on roads. There a visit takes only a step or two, and a loop over
 * those would spend its time on branches that cannot be predicted. So each step names both its ends, and each pass is
 * one long loop over the steps. The shares then need an array of their own. */
#include "core/centrality/brandes_lanes.h"

enum {
    CHUNK = 4, /* entries of a row that are looked at without a branch */
};

#define FOR_CHUNK(k) _Pragma("GCC unroll 4") for (unsigned k = 0; (k) < CHUNK; (k)++)

typedef struct {
    ew_node from;
    uint32_t entry;
    ew_dag_edge to;
} step;

/* Lists the steps of a visit, and returns their end. It writes up to CHUNK more than the row has entries. */
SPECIALIZED step *find_steps(const ew_brandes *b, const ew_graph *g, visit at, step *steps, bool lengths,
                             bool entries) {
    uint64_t row = g->offsets[at.node], last = ew_entries(g) - 1;
    uint64_t first = lengths ? b->first_tight[at.node] : row,
             end = lengths ? b->end_tight[at.node] : g->offsets[at.node + 1];
    do {
        ew_dag_edge to[CHUNK];
        FOR_CHUNK(k) { /* all loads come first, so that none waits to learn where a store goes */
            uint64_t i = EW_MIN(first + k, last);
            to[k] = lengths ? b->tight[i] : (ew_dag_edge){g->targets[i], (ew_lane_mask)~b->seen[g->targets[i]]};
            to[k].lanes &= at.lanes & -(first + k < end);
        }
        FOR_CHUNK(k) {
            steps->from = at.node;
            steps->to = to[k];
            if (entries)
                steps->entry = (uint32_t)(lengths ? row + b->tight_places[EW_MIN(first + k, last)] : first + k);
            steps += to[k].lanes != 0;
        }
    } while ((first += CHUNK) < end);
    return steps;
}

/* Lists the steps of all visits of a level. */
SPECIALIZED ew_status list_level(ew_task *t, ew_brandes *b, trail *r, bool lengths, bool entries) {
    const ew_graph g = *b->graph;
    const visit *visits = b->visits.data;
    size_t first = r->steps;
    b->steps.size = r->steps * sizeof(step);
    EW_TRY(ew_buffer_reserve(t, &b->steps, (ew_entries(&g) + CHUNK) * sizeof(step)));
    const ew_brandes same = *b; /* copies stay in registers across the stores */
    step *end = (step *)same.steps.data + r->steps;
    for (size_t i = 0, count = r->visits; i < count; i++)
        end = find_steps(&same, &g, visits[i], end, lengths, entries);
    r->steps = (size_t)(end - (step *)same.steps.data);
    return ew_check_after(t, &r->unchecked, r->steps - first);
}

/* The visits at the sources whose searches have not begun. */
typedef struct {
    visit visits[EW_SOURCE_LANES];
    size_t count;
    uint32_t depth; /* of those that begin next */
} waiting_list;

static inline void hold_sources(const ew_brandes *b, trail *r, waiting_list *w) {
    for (*w = (waiting_list){0}; r->visits > 0; w->count++) {
        w->visits[w->count] = ((const visit *)b->visits.data)[--r->visits];
        w->depth = EW_MAX(w->depth, b->depth[w->visits[w->count].node]);
    }
}

/* Adds to the present level the sources whose turn has come. */
static inline void release_sources(const ew_brandes *b, trail *r, waiting_list *w) {
    for (size_t i = w->count; i-- > 0;)
        if (b->depth[w->visits[i].node] == w->depth) {
            ((visit *)b->visits.data)[r->visits++] = w->visits[i];
            w->visits[i] = w->visits[--w->count];
        }
    w->depth--;
}

/* The forward pass. Only the present level's visits are kept. */
SPECIALIZED ew_status count_paths(ew_task *t, ew_brandes *b, trail *r, bool lengths, bool entries) {
    waiting_list waiting;
    hold_sources(b, r, &waiting);
    while (r->visits + waiting.count > 0) {
        size_t first = r->steps;
        release_sources(b, r, &waiting);
        EW_TRY(list_level(t, b, r, lengths, entries));
        b->visits.size = r->visits = 0;
        EW_TRY(ew_buffer_reserve(t, &b->visits, (r->steps - first + 1 + waiting.count) * sizeof(visit)));
        const ew_brandes same = *b;
        const step *begin = (step *)same.steps.data + first, *end = (step *)same.steps.data + r->steps;
        visit *next = same.visits.data;
        for (const step *s = begin; s < end; s++) {
            step at = *s;
            double copies = entries ? 1 : same.multiplicity[at.from].copies;
            unsigned before = same.arriving[at.to.node],
                     lanes = lengths ? remove_in_edge(same.in_degree, at.to) : at.to.lanes;
            same.arriving[at.to.node] = (ew_lane_mask)(before | lanes);
            next->node = at.to.node;
            next += !before & (lanes != 0);
            FOR_PARTS(p)
                parts_of(same.sigma, at.to.node)[p] += only(at.to.lanes, p, parts_of(same.sigma, at.from)[p] * copies);
        }
        trail now = *r;
        for (visit *v = same.visits.data; v < next; v++)
            v->lanes = take_arrivals(&same, &now, v->node);
        r->reached = now.reached;
        r->visits = (size_t)(next - (visit *)same.visits.data);
    }
    return EW_OK;
}

/* The part of u's share that comes from the paths which end there. */
static inline ew_vf64 own_share(const ew_brandes *b, ew_node u, unsigned p, double *source_mass) {
    return only(b->seen[u], p, parts_of(source_mass, 0)[p] * b->multiplicity[u].mass / parts_of(b->sigma, u)[p]);
}

/* Gives each node that part, and says whether sigma is in range. No path ends at its own source. */
static inline bool start_shares(const ew_brandes *state, const trail *r, unsigned sources, double *source_mass) {
    const ew_brandes b = *state;
    ew_vf64 sigma_sum = {0};
    for (unsigned lane = 0; lane < sources; lane++)
        b.seen[b.reached[lane]] &= ~(1U << lane);
    for (const ew_node *u = b.reached; u < b.reached + r->reached; u++)
        FOR_PARTS(p) {
            parts_of(b.share, *u)[p] = own_share(&b, *u, p, source_mass);
            sigma_sum += parts_of(b.sigma, *u)[p];
        }
    return sum_of(sigma_sum) < MAX_SIGMA;
}

/* The backward pass. */
SPECIALIZED ew_status pass_shares_back(ew_task *t, const ew_brandes *state, trail *r, bool entries) {
    const ew_brandes b = *state;
    const step *steps = b.steps.data;
    size_t unchecked = 0;
    for (size_t i = r->steps; i-- > 0;) {
        step at = steps[i];
        double copies = entries ? 1 : b.multiplicity[at.from].copies;
        ew_vf64 carried = {0};
        FOR_PARTS(p) {
            ew_vf64 share = only(at.to.lanes, p, parts_of(b.share, at.to.node)[p]);
            parts_of(b.share, at.from)[p] += copies * share;
            carried += parts_of(b.sigma, at.from)[p] * share;
        }
        if (entries)
            b.delta[at.entry] += sum_of(carried);
        if (i % (1 << 12) == 0)
            EW_TRY(ew_check_after(t, &unchecked, 1 << 12));
    }
    return EW_OK;
}

static inline void find_node_dependencies(const ew_brandes *state, const trail *r, double *source_mass) {
    const ew_brandes b = *state;
    for (const ew_node *u = b.reached; u < b.reached + r->reached; u++) {
        ew_vf64 delta = {0};
        FOR_PARTS(p) {
            ew_vf64 share = parts_of(b.share, *u)[p];
            if (b.credit == EW_FOR_INNER_NODES)
                share = only(b.seen[*u], p, share - own_share(&b, *u, p, source_mass));
            delta += parts_of(b.sigma, *u)[p] * share;
        }
        b.delta[*u] = sum_of(delta) / b.multiplicity[*u].copies;
    }
}

/* If the batch reached many nodes, one loop over all entries is faster than one for each row. */
static inline void flush_entries(const ew_brandes *state, const trail *r) {
    const ew_brandes b = *state;
    const ew_graph g = *b.graph;
    if (r->reached >= g.n / 2)
        flush_dependencies(&b, 0, ew_entries(&g));
    else
        for (const ew_node *u = b.reached; u < b.reached + r->reached; u++)
            flush_dependencies(&b, g.offsets[*u], g.offsets[*u + 1]);
}

SPECIALIZED ew_status run_passes(ew_task *t, ew_brandes *b, unsigned sources, double *source_mass, bool entries,
                                 bool *added) {
    trail r = {.visits = sources, .reached = sources};
    EW_TRY(b->graph->values ? count_paths(t, b, &r, true, entries) : count_paths(t, b, &r, false, entries));
    *added = start_shares(b, &r, sources, source_mass);
    if (*added)
        EW_TRY(pass_shares_back(t, b, &r, entries));
    if (*added && !entries)
        find_node_dependencies(b, &r, source_mass);
    if (entries)
        flush_entries(b, &r);
    end_batch(b, &r, entries);
    return EW_OK;
}

ew_status EW_SIMD(ew_brandes_sparse)(ew_task *t, ew_brandes *b, unsigned sources, double *source_mass, bool *added) {
    return b->credit == EW_FOR_ENTRIES ? run_passes(t, b, sources, source_mass, true, added)
                                       : run_passes(t, b, sources, source_mass, false, added);
}
