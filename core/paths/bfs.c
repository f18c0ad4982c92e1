#include "core/paths/bfs.h"

enum {
    ROWS_AHEAD = 8, /* how early a row is prefetched */
    PUSH_COST = 12, /* of an edge top-down, in edges of unreached nodes; bottom-up reads few of those */
};

/* When to stop, and the work done since the task was last checked. */
typedef struct {
    ew_node target;
    size_t max_reached, unchecked;
} goal;

static inline void reach(ew_path_search *s, ew_node v, ew_node from) {
    s->distance[v] = s->distance[from] + 1;
    s->previous[v] = from;
    s->order[s->reached++] = v;
}

static inline bool is_over(const ew_path_search *s, const goal *until) {
    return s->reached >= until->max_reached || (until->target != EW_NONE && s->distance[until->target] < INFINITY);
}

/* A top-down step: the frontier, which is s->order from `first` on, reaches its unreached neighbours. */
static inline ew_status push_level(ew_task *t, ew_path_search *s, ew_node first, goal *until) {
    const ew_graph g = *s->graph;
    for (ew_node i = first, end = s->reached; i < end; i++) {
        ew_node u = s->order[i], degree = ew_degree(&g, u);
        __builtin_prefetch(ew_neighbors(&g, s->order[EW_MIN(i + ROWS_AHEAD, end - 1)]));
        for (const ew_node *v = ew_neighbors(&g, u), *last = v + degree; v < last; v++)
            if (s->distance[*v] == INFINITY) {
                reach(s, *v, u);
                if (*v == until->target || s->reached == until->max_reached)
                    return EW_OK;
            }
        EW_TRY(ew_check_after(t, &until->unchecked, degree));
    }
    return EW_OK;
}

/* A bottom-up step: each unreached node looks for a neighbour in the frontier, which lies at this distance, and stops
 * at the first. */
static inline ew_status pull_level(ew_task *t, ew_path_search *s, double distance, goal *until) {
    const ew_graph g = *s->graph;
    for (ew_node v = 0; v < g.n; v++)
        if (s->distance[v] == INFINITY) {
            const ew_node *u = ew_neighbors(&g, v), *last = u + ew_degree(&g, v);
            while (u < last && s->distance[*u] != distance)
                u++;
            if (u < last)
                reach(s, v, *u);
            EW_TRY(ew_check_after(t, &until->unchecked, ew_degree(&g, v)));
        }
    return EW_OK;
}

ew_status ew_bfs(ew_task *t, ew_path_search *search, ew_node source, ew_node target, size_t max_reached) {
    ew_path_search_restart(search, source);
    goal until = {target, max_reached};
    ew_path_search s = *search; /* a copy stays in registers across the stores */
    const ew_graph g = *s.graph;
    bool can_pull = !g.directed && until.max_reached == SIZE_MAX;
    uint64_t to_pull = ew_entries(&g) + g.n;
    s.order[s.reached++] = source;
    for (ew_node first = 0, end; first < (end = s.reached) && !is_over(&s, &until); first = end) {
        uint64_t to_push = 0;
        for (ew_node i = first; can_pull && i < end; i++)
            to_push += ew_degree(&g, s.order[i]);
        to_pull -= to_push;
        EW_TRY(to_push * PUSH_COST > to_pull ? pull_level(t, &s, s.distance[s.order[first]], &until)
                                             : push_level(t, &s, first, &until));
    }
    search->reached = s.reached;
    return EW_OK;
}

ew_status ew_bfs_depth(ew_task *t, const ew_graph *g, ew_node source, ew_node *depth) {
    ew_scope scope = ew_scope_open(t);
    ew_graph hops = *g;
    ew_path_search s;
    hops.values = NULL;
    EW_TRY(ew_path_search_open(t, &hops, &s));
    EW_TRY(ew_bfs(t, &s, source, EW_NONE, SIZE_MAX));
    *depth = (ew_node)s.distance[s.order[s.reached - 1]];
    ew_scope_close(t, scope);
    return EW_OK;
}
