#include "core/flow/blocks.h"

#include <assert.h>

/* A node on the search's path. `low` is the least preorder number that an edge from its subtree is known to reach. */
typedef struct {
    ew_node node;
    uint32_t low;
    uint32_t followed; /* edges so far */
} path_step;

typedef struct {
    ew_graph graph;
    ew_blocks blocks;
    uint32_t *preorder; /* from 1; 0 until the node is reached */
    path_step *path;
    ew_node *open; /* reached, and not yet in a block */
    uint32_t reached;
    size_t unchecked;
} block_search;

/* The open nodes from `top` on make a block with the parent of `top`. Gives how many stay open. */
static uint32_t close_block(block_search *s, uint32_t open_count, ew_node top) {
    uint32_t left = open_count;
    do
        s->blocks.toward[s->open[--left]] = s->blocks.count;
    while (s->open[left] != top);
    s->blocks.size[s->blocks.count++] = open_count - left + 1;
    return left;
}

static void prefetch_around(const void *memory) {
    enum { CACHE_LINE = 64 };
    __builtin_prefetch((const char *)memory - CACHE_LINE);
    __builtin_prefetch((const char *)memory + CACHE_LINE);
}

/* The search mostly waits for memory. On a road map or a mesh it goes on to nodes with near numbers. */
static void prefetch_next_steps(const block_search *s, ew_node u) {
    const ew_graph *g = &s->graph;
    prefetch_around(&g->offsets[u]);
    prefetch_around(ew_neighbors(g, u));
    prefetch_around(&s->preorder[u]);
    ew_node first = g->targets[g->offsets[u]], last = g->targets[g->offsets[u + 1] - 1];
    __builtin_prefetch(&g->offsets[first]);
    __builtin_prefetch(&g->offsets[last]);
    __builtin_prefetch(&s->preorder[last]);
}

static ew_status search_from(ew_task *t, block_search *s, ew_node root) {
    const ew_graph g = s->graph;
    uint32_t *preorder = s->preorder, depth = 0, open_count = 0, root_blocks = 0;
    path_step at = {root, preorder[root] = ++s->reached};
    s->blocks.toward[root] = EW_NONE;
    for (;;) {
        const ew_node *neighbors = ew_neighbors(&g, at.node);
        uint32_t degree = ew_degree(&g, at.node);
        for (uint32_t seen; at.followed < degree && (seen = preorder[neighbors[at.followed]]); at.followed++)
            at.low = EW_MIN(at.low, seen);
        if (at.followed < degree) {
            ew_node child = neighbors[at.followed++];
            prefetch_next_steps(s, child);
            s->path[depth++] = at;
            s->open[open_count++] = child;
            at = (path_step){child, preorder[child] = ++s->reached};
            continue;
        }
        EW_TRY(ew_check_after(t, &s->unchecked, degree));
        if (depth == 0)
            return EW_OK;
        path_step child = at;
        at = s->path[--depth];
        at.low = EW_MIN(at.low, child.low);
        if (child.low >= preorder[at.node]) {
            open_count = close_block(s, open_count, child.node);
            s->blocks.is_cut[at.node] = depth > 0 || ++root_blocks > 1;
        }
    }
}

ew_status ew_find_blocks(ew_task *t, const ew_graph *g, ew_blocks *b) {
    assert(!g->directed);
    block_search s = {.graph = *g};
    EW_NEW(t, s.blocks.size, g->n);
    EW_NEW(t, s.blocks.toward, g->n);
    EW_NEW(t, s.blocks.is_cut, g->n);
    ew_scope scope = ew_scope_open(t);
    EW_NEW(t, s.preorder, g->n);
    EW_NEW(t, s.path, g->n);
    EW_NEW(t, s.open, g->n);
    for (ew_node root = 0; root < g->n; root++)
        if (!s.preorder[root])
            EW_TRY(search_from(t, &s, root));
    ew_scope_close(t, scope);
    *b = s.blocks;
    return EW_OK;
}
