#include "core/paths/path_tree.h"

enum { SHORT_ROW = 4, LONG_ROW = 16 };

typedef struct {
    const ew_graph *reversed, *light;
    ew_path_tree tree;
    atomic_size_t orphans; /* reached nodes, the sources among them, that no nearer node accounts for */
} choice;

ew_status ew_path_tree_open(ew_task *t, ew_node n, ew_node_list sources, ew_path_tree *tree) {
    EW_NEW(t, tree->distance, n);
    EW_NEW(t, tree->previous, n);
    for (ew_node u = 0; u < n; u++) {
        tree->distance[u] = INFINITY;
        tree->previous[u] = EW_NONE;
    }
    for (size_t i = 0; i < sources.count; i++)
        tree->distance[sources.nodes[i]] = 0;
    return EW_OK;
}

static inline bool accounts_for(const ew_graph *reversed, const double *distance, uint64_t entry, double here) {
    double there = distance[reversed->targets[entry]];
    return (there + ew_value(reversed, entry) == here) & (there < here);
}

/* A short row is read whole, and past its end, so that nothing branches on its length. */
__attribute__((always_inline)) static inline ew_node predecessor_of(const ew_graph *reversed, const double *distance,
                                                                    ew_node v, uint64_t entries) {
    uint64_t e = reversed->offsets[v], end = reversed->offsets[v + 1];
    double here = distance[v];
    if (end - e <= SHORT_ROW && e + SHORT_ROW < entries) {
        unsigned found = ~0U << (end - e);
#pragma GCC unroll 4
        for (unsigned i = 0; i < SHORT_ROW; i++)
            found |= (unsigned)accounts_for(reversed, distance, e + i, here) << i;
        e += (unsigned)__builtin_ctz(found);
        return reversed->targets[e] | -(ew_node)(e == end);
    }
    for (; e < end && here < INFINITY; e++)
        if (ew_value(reversed, e) <= here && accounts_for(reversed, distance, e, here))
            return reversed->targets[e];
    return EW_NONE;
}

static void choose_predecessors(void *context, ew_piece piece) {
    choice *c = context;
    const ew_graph reversed = *c->reversed;
    const ew_path_tree tree = c->tree;
    uint64_t entries = ew_entries(&reversed);
    size_t orphans = 0;
    for (ew_node v = (ew_node)piece.begin; v < piece.end; v++) {
        bool has_many = c->light && ew_degree(&reversed, v) > LONG_ROW;
        ew_node u = has_many ? predecessor_of(c->light, tree.distance, v, 0) : EW_NONE;
        tree.previous[v] = u != EW_NONE ? u : predecessor_of(&reversed, tree.distance, v, entries);
        orphans += (tree.previous[v] == EW_NONE) & (tree.distance[v] < INFINITY);
    }
    c->orphans += orphans;
}

/* An orphan was reached over an edge too short to change the distance. Such edges can form cycles, so a breadth-first
 * search follows them from the nodes that are in the tree. */
static ew_status adopt_orphans(ew_task *t, const ew_graph *g, const uint8_t *is_source, ew_path_tree tree) {
    ew_node *queue, queued = 0;
    EW_NEW(t, queue, g->n);
    for (ew_node u = 0; u < g->n; u++)
        if (is_source[u] || tree.previous[u] != EW_NONE)
            queue[queued++] = u;
    for (size_t i = 0, unchecked = 0; i < queued; i++) {
        ew_node u = queue[i];
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++) {
            ew_node v = g->targets[e];
            if (tree.previous[v] == EW_NONE && !is_source[v] && tree.distance[u] + ew_value(g, e) == tree.distance[v]) {
                tree.previous[v] = u;
                queue[queued++] = v;
            }
        }
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, u)));
    }
    return EW_OK;
}

ew_status ew_shortest_path_tree(ew_task *t, const ew_graph *g, const ew_graph *reversed, const ew_graph *light,
                                ew_node_list sources, ew_path_tree *tree) {
    EW_NEW(t, tree->distance, g->n);
    EW_NEW(t, tree->previous, g->n);
    ew_scope scope = ew_scope_open(t);
    ew_stepping *search;
    uint8_t *is_source;
    choice c = {reversed, light, *tree};
    EW_NEW(t, is_source, g->n);
    EW_TRY(ew_stepping_open(t, g, light, t->threads, &search));
    EW_TRY(ew_stepping_run(search, sources, (ew_node_list){0}, tree->distance));
    EW_TRY(ew_for(t, ew_pieces_by_entries(reversed), choose_predecessors, &c));
    for (size_t i = 0; i < sources.count; i++) {
        c.orphans -= !is_source[sources.nodes[i]];
        is_source[sources.nodes[i]] = true;
    }
    if (c.orphans > 0)
        EW_TRY(adopt_orphans(t, g, is_source, *tree));
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_path_tree_roots(ew_task *t, const ew_path_tree *tree, ew_node n, ew_node **roots) {
    EW_NEW(t, *roots, n);
    ew_node *root = *roots;
    for (ew_node u = 0; u < n; u++)
        root[u] = tree->previous[u] == EW_NONE && tree->distance[u] < INFINITY ? u : EW_NONE;
    for (size_t u = 0, unchecked = 0; u < n; u++) {
        ew_node known = (ew_node)u;
        size_t steps = 0;
        for (; root[known] == EW_NONE && tree->previous[known] != EW_NONE; steps++)
            known = tree->previous[known];
        for (ew_node v = (ew_node)u; v != known; v = tree->previous[v])
            root[v] = root[known];
        EW_TRY(ew_check_after(t, &unchecked, steps));
    }
    return EW_OK;
}

ew_status ew_path_in_tree(ew_task *t, const ew_path_tree *tree, ew_node target, ew_node_list *path) {
    size_t count = 0;
    ew_node *nodes;
    for (ew_node u = target; u != EW_NONE && tree->distance[u] < INFINITY; u = tree->previous[u])
        count++;
    EW_NEW(t, nodes, count);
    *path = (ew_node_list){nodes, count};
    for (ew_node u = target; count > 0; u = tree->previous[u])
        nodes[--count] = u;
    return EW_OK;
}
