#include "core/paths/k_shortest_paths.h"

#include "core/base/sort.h"
#include "core/paths/heap.h"

enum { FIRST_PATIENCE = 64 };

typedef struct {
    double distance; /* from the source */
    ew_node node;
} step;

/* A path that has been found. It leaves its parent after the step `branch`; the first has no parent. */
typedef struct path {
    const struct path *parent;
    uint32_t branch, count;
    step steps[];
} path;

/* Stands for all paths that follow `path` up to the step `at`, and then go where no path so far has gone. */
typedef struct {
    double bound; /* none of them is shorter */
    const path *path;
    uint32_t at;
    uint32_t patience; /* the nodes that its search may take before it yields to a spur of a lower bound */
} spur;

/* Each field but `place` counts only while its stamp is that of the present search. */
typedef struct {
    double distance;
    ew_node previous;
    uint32_t place; /* 1 + its step in the marked path, or 0 */
    uint64_t reached, closed, cut_off;
} label;

typedef struct {
    ew_task *task;
    const ew_graph *graph;
    ew_path_tree onward; /* each node's distance to the target, and as `previous` its next node on the way */
    label *labels;
    ew_heap heap;
    uint64_t stamp;
    const path *marked;
    ew_buffer spurs; /* a binary heap */
    ew_buffer paths; /* of pointers */
    size_t unchecked;
} yen;

static ew_status push_spur(yen *y, spur s) {
    size_t at = y->spurs.size / sizeof s;
    EW_PUSH(y->task, &y->spurs, spur, s);
    spur *spurs = y->spurs.data;
    for (; at > 0 && s.bound <= spurs[(at - 1) / 2].bound; at = (at - 1) / 2)
        spurs[at] = spurs[(at - 1) / 2];
    spurs[at] = s;
    return EW_OK;
}

static spur pop_spur(yen *y) {
    size_t count = (y->spurs.size -= sizeof(spur)) / sizeof(spur), at = 0;
    spur *spurs = y->spurs.data, least = spurs[0], last = spurs[count];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && spurs[child + 1].bound < spurs[child].bound;
        if (last.bound <= spurs[child].bound)
            break;
        spurs[at] = spurs[child];
    }
    spurs[at] = last;
    return least;
}

static void mark_path(yen *y, const path *p) {
    if (p == y->marked)
        return;
    for (uint32_t i = 0; y->marked && i < y->marked->count; i++)
        y->labels[y->marked->steps[i].node].place = 0;
    for (uint32_t i = 0; i < p->count; i++)
        y->labels[p->steps[i].node].place = i + 1;
    y->marked = p;
    y->unchecked += p->count;
}

static inline bool is_kept(const yen *y, const spur *s, ew_node u) {
    return y->labels[u].place - 1 <= s->at;
}

/* Offers a path to each neighbour of u, but those that are kept or closed. A node is queued by the least length that a
 * whole path through it can have. */
static void relax_row(yen *y, const spur *s, ew_node u, double here) {
    const ew_graph *g = y->graph;
    for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++) {
        ew_node v = g->targets[e];
        label *l = &y->labels[v];
        double there = here + ew_value(g, e);
        if (is_kept(y, s, v) || l->closed == y->stamp || (l->reached == y->stamp && l->distance <= there) ||
            y->onward.distance[v] == INFINITY)
            continue;
        l->distance = there;
        l->previous = u;
        l->reached = y->stamp;
        ew_heap_push(&y->heap, v, there + y->onward.distance[v]);
    }
    y->unchecked += ew_degree(g, u);
}

/* Sets `closed` for the next nodes of the paths so far that share the kept steps. */
static void close_old_ways(yen *y, const spur *s, uint64_t closed) {
    for (const path *p = s->path; p; p = p->branch == s->at ? p->parent : NULL)
        y->labels[p->steps[s->at + 1].node].closed = closed;
}

/* Only the first step is barred from the old ways, for their nodes may be reached by a detour. */
static void start_search(yen *y, const spur *s) {
    ew_heap_clear(&y->heap);
    mark_path(y, s->path);
    close_old_ways(y, s, ++y->stamp);
    relax_row(y, s, s->path->steps[s->at].node, s->path->steps[s->at].distance);
    close_old_ways(y, s, 0);
}

/* Whether u's path in the tree avoids the kept steps. If not, none of its nodes is walked again in this search. */
static bool has_clear_way(yen *y, const spur *s, ew_node u) {
    const ew_node *next = y->onward.previous;
    ew_node end = u;
    for (; end != EW_NONE && !is_kept(y, s, end) && y->labels[end].cut_off != y->stamp; y->unchecked++)
        end = next[end];
    for (; end != EW_NONE && u != end; u = next[u])
        y->labels[u].cut_off = y->stamp;
    return end == EW_NONE;
}

/* Adds the path that follows the spur's search to `joint` and the tree from there, and queues its own spurs. The first
 * path has no spur. */
static ew_status add_path(yen *y, const spur *s, ew_node joint) {
    uint32_t kept = s->path ? s->at + 1 : 0, before = kept;
    for (ew_node u = joint; s->path && !is_kept(y, s, u = y->labels[u].previous);)
        before++;
    uint32_t count = before;
    for (ew_node u = joint; u != EW_NONE; u = y->onward.previous[u])
        count++;
    path *p = ew_alloc(y->task, 1, sizeof *p + count * sizeof(step));
    if (!p)
        return ew_failure(y->task);
    *p = (path){s->path, s->at, count};
    EW_PUSH(y->task, &y->paths, const path *, p);
    step *steps = p->steps;
    if (s->path)
        memcpy(steps, s->path->steps, kept * sizeof *steps);
    steps[before].node = joint;
    for (uint32_t i = before; i > kept; i--)
        steps[i - 1].node = y->labels[steps[i].node].previous;
    for (uint32_t i = before + 1; i < count; i++)
        steps[i].node = y->onward.previous[steps[i - 1].node];
    for (uint32_t i = EW_MAX(kept, 1); i < count; i++)
        steps[i].distance =
            steps[i - 1].distance + ew_value(y->graph, ew_entry_from(y->graph, steps[i - 1].node, steps[i].node));
    for (spur next = {0, p, s->at, FIRST_PATIENCE}; next.at + 1 < count; next.at++) {
        start_search(y, &next);
        next.bound = ew_heap_least_key(&y->heap);
        if (y->heap.count)
            EW_TRY(push_spur(y, next));
    }
    return EW_OK;
}

/* Adds the spur's shortest path if no other spur can beat it, or else queues the spur again with a better bound. */
static ew_status search_spur(yen *y, spur s) {
    double rival = y->spurs.size ? ((const spur *)y->spurs.data)->bound : INFINITY;
    start_search(y, &s);
    for (uint32_t taken = 0; y->heap.count; taken++) {
        s.bound = ew_heap_least_key(&y->heap);
        ew_node u = ew_heap_pop(&y->heap);
        bool clear = has_clear_way(y, &s, u);
        if (s.bound > rival && (clear || taken >= s.patience)) {
            s.patience = (uint32_t)EW_MIN(4 * (uint64_t)taken + FIRST_PATIENCE, UINT32_MAX);
            return push_spur(y, s);
        }
        if (clear)
            return add_path(y, &s, u);
        y->labels[u].closed = y->stamp;
        relax_row(y, &s, u, y->labels[u].distance);
        EW_TRY(ew_check_after(y->task, &y->unchecked, 0));
    }
    return EW_OK;
}

/* Bounds add up a path from its end, so rounding can leave the paths a little out of order. */
static ew_status rank_paths(ew_task *t, const path *const *paths, size_t count, ew_ranked_paths *ranked) {
    ew_keyed *order;
    size_t steps = 0;
    EW_NEW(t, order, 2 * count);
    for (size_t i = 0; i < count; i++) {
        order[i] = (ew_keyed){ew_key_of_f64(paths[i]->steps[paths[i]->count - 1].distance), .index = i};
        steps += paths[i]->count;
    }
    ew_sort_keyed(order, count, order + count);
    ranked->count = count;
    EW_NEW(t, ranked->distance, count);
    EW_NEW(t, ranked->offsets, count + 1);
    EW_NEW(t, ranked->nodes, steps);
    for (size_t i = 0, at = 0; i < count; ranked->offsets[++i] = at) {
        const path *p = paths[order[i].index];
        ranked->distance[i] = ew_f64_of_key(order[i].key);
        for (uint32_t j = 0; j < p->count; j++)
            ranked->nodes[at++] = p->steps[j].node;
    }
    return EW_OK;
}

ew_status ew_k_shortest_paths(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_node source, ew_node target,
                              size_t k, ew_ranked_paths *ranked) {
    yen y = {t, g};
    EW_TRY(ew_shortest_path_tree(t, reversed, g, NULL, (ew_node_list){&target, 1}, &y.onward));
    EW_NEW(t, y.labels, g->n);
    EW_TRY(ew_heap_open(t, g->n, &y.heap));
    if (k > 0 && y.onward.distance[source] < INFINITY)
        EW_TRY(add_path(&y, &(spur){0}, source));
    while (y.paths.size / sizeof(path *) < k && y.spurs.size) {
        EW_TRY(search_spur(&y, pop_spur(&y)));
        EW_TRY(ew_check_after(t, &y.unchecked, 0));
    }
    return rank_paths(t, y.paths.data, y.paths.size / sizeof(path *), ranked);
}
