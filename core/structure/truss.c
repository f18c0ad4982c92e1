/* An edge's number is its entry in the upward graph. */
#include "core/structure/truss.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/structure/upward.h"

enum { ENTRIES_PER_PIECE = 2048, EDGES_PER_PIECE = 64, FOUND_AT_ONCE = 256, MERGE_RATIO = 8, ROWS_AHEAD = 4 };
enum { ALIVE, LEAVING, GONE };

typedef struct {
    ew_node node;
    uint32_t edge;
} neighbor;

typedef struct {
    const ew_graph *graph;
    ew_graph upward;
    uint32_t longest_row;
    uint32_t *of_entry; /* each entry's edge, and in the end its truss */
    uint32_t *scratch;  /* for each slot: a mark for each node, then a count for each entry of a row */

    /* For each edge. */
    ew_node *source;
    uint32_t *support; /* its triangles that are left; once it is gone, the level at which it went */
    uint8_t *state;

    /* The graph's rows at their old offsets, from which the edges that are gone are dropped now and then. */
    neighbor *rows;
    uint32_t *degree;

    uint32_t level;
    uint32_t *queue; /* the edges in the order of their going; those from `head` on make the present round */
    size_t head;
    atomic_size_t tail;
} peeling;

static void add_support(const peeling *p, uint64_t edge, uint32_t count) {
    if (count)
        __atomic_fetch_add(&p->support[edge], count, __ATOMIC_RELAXED);
}

/* With the row of u marked, a triangle is a marked entry in the row of one of those neighbours. */
static void count_support(void *context, ew_piece piece) {
    const peeling *p = context;
    const ew_graph up = p->upward;
    uint32_t *marks = p->scratch + piece.slot * ((size_t)up.n + p->longest_row), *counts = marks + up.n;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        const ew_node *row = ew_neighbors(&up, u);
        uint32_t length = ew_degree(&up, u);
        for (uint32_t i = 0; i < length; i++)
            marks[row[i]] = i + 1;
        for (uint32_t i = 0; i < length; i++) {
            if (up.offsets[u] + i + ROWS_AHEAD < ew_entries(&up))
                __builtin_prefetch(ew_neighbors(&up, row[i + ROWS_AHEAD]));
            for (uint64_t edge = up.offsets[row[i]], end = up.offsets[row[i] + 1]; edge < end; edge++)
                if (marks[up.targets[edge]]) {
                    counts[marks[up.targets[edge]] - 1]++;
                    counts[i]++;
                    add_support(p, edge, 1);
                }
        }
        for (uint32_t i = 0; i < length; i++) {
            add_support(p, up.offsets[u] + i, counts[i]);
            p->source[up.offsets[u] + i] = u;
            marks[row[i]] = counts[i] = 0;
        }
    }
}

/* Numbers the entries, and gives the rows those edges that are in a triangle. */
static void fill_rows(void *context, ew_piece piece) {
    const peeling *p = context;
    const ew_graph g = *p->graph, up = p->upward;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        uint64_t own = up.offsets[u];
        uint32_t kept = 0;
        for (uint64_t entry = g.offsets[u]; entry < g.offsets[u + 1]; entry++) {
            ew_node v = g.targets[entry];
            bool upward = own < up.offsets[u + 1] && up.targets[own] == v;
            uint32_t edge = p->of_entry[entry] = (uint32_t)(upward ? own++ : ew_entry_from(&up, v, u));
            if (p->support[edge])
                p->rows[g.offsets[u] + kept++] = (neighbor){v, edge};
        }
        p->degree[u] = kept;
    }
}

static void compact_rows(void *context, ew_piece piece) {
    const peeling *p = context;
    for (size_t u = piece.begin; u < piece.end; u++) {
        neighbor *row = p->rows + p->graph->offsets[u];
        uint32_t kept = 0;
        for (uint32_t i = 0; i < p->degree[u]; i++) {
            row[kept] = row[i];
            kept += p->state[row[i].edge] != GONE;
        }
        p->degree[u] = kept;
    }
}

/* The edges that a piece has found for the next round. */
typedef struct {
    size_t count;
    uint32_t edges[FOUND_AT_ONCE];
} batch;

static void enqueue(peeling *p, batch *found) {
    memcpy(p->queue + atomic_fetch_add(&p->tail, found->count), found->edges, found->count * sizeof *found->edges);
    found->count = 0;
}

/* `edge` loses a triangle with `leaving` and `third`. If both of those leave in this round, the lower one acts. */
static inline void weaken(peeling *p, uint32_t edge, uint32_t leaving, uint32_t third, batch *found) {
    if (p->state[edge] != ALIVE || (p->state[third] == LEAVING && third < leaving))
        return;
    if (__atomic_sub_fetch(&p->support[edge], 1, __ATOMIC_RELAXED) != p->level)
        return;
    found->edges[found->count++] = edge;
    if (found->count == FOUND_AT_ONCE)
        enqueue(p, found);
}

/* The first neighbour that is not below `node`, or `end`. */
static inline const neighbor *seek(const neighbor *at, const neighbor *end, ew_node node) {
    for (size_t count = (size_t)(end - at); count > 1; count -= count / 2)
        at += at[count / 2 - 1].node < node ? count / 2 : 0;
    return at + (at->node < node);
}

/* Intersects the rows of the edge's ends until all its triangles are found. */
static void peel_edge(peeling *p, uint32_t edge, batch *found) {
    ew_node u = p->source[edge], v = p->upward.targets[edge];
    if (p->degree[u] > p->degree[v])
        EW_SWAP(u, v);
    const neighbor *a = p->rows + p->graph->offsets[u], *a_end = a + p->degree[u];
    const neighbor *b = p->rows + p->graph->offsets[v], *b_end = b + p->degree[v];
    bool lopsided = p->degree[v] / MERGE_RATIO > p->degree[u];
    for (uint32_t left = p->support[edge]; left && a < a_end && b < b_end;) {
        if (lopsided && (b = seek(b, b_end, a->node)) == b_end)
            break;
        ew_node x = a->node, y = b->node;
        if (x == y && p->state[a->edge] != GONE && p->state[b->edge] != GONE) {
            weaken(p, a->edge, edge, b->edge, found);
            weaken(p, b->edge, edge, a->edge, found);
            left--;
        }
        a += x <= y;
        b += y <= x;
    }
}

static void peel_edges(void *context, ew_piece piece) {
    peeling *p = context;
    batch found;
    found.count = 0;
    for (size_t i = piece.begin; i < piece.end; i++)
        peel_edge(p, p->queue[p->head + i], &found);
    enqueue(p, &found);
}

/* The last round, which ends at `total`, leaves no edge to weaken. */
static ew_status peel_round(ew_task *t, peeling *p, size_t total) {
    size_t end = p->tail;
    for (size_t i = p->head; i < end; i++)
        p->state[p->queue[i]] = LEAVING;
    if (end < total)
        EW_TRY(ew_for(t, ew_pieces_of(end - p->head, EDGES_PER_PIECE), peel_edges, p));
    for (; p->head < end; p->head++) {
        p->state[p->queue[p->head]] = GONE;
        p->support[p->queue[p->head]] = p->level;
    }
    return EW_OK;
}

/* Queues those of the `count` remaining edges whose support is the level, and keeps those that have more. */
static size_t start_level(peeling *p, uint32_t *remaining, size_t count) {
    size_t kept = 0, tail = p->tail;
    for (size_t i = 0; i < count; i++) {
        uint32_t edge = remaining[kept] = p->queue[tail] = remaining[i];
        kept += p->support[edge] > p->level;
        tail += p->support[edge] == p->level;
    }
    p->tail = tail;
    return kept;
}

static ew_status peel(ew_task *t, peeling *p, uint32_t *remaining) {
    size_t count = 0;
    for (uint32_t edge = 0; edge < ew_entries(&p->upward); edge++) {
        remaining[count] = edge;
        count += p->support[edge] > 0;
    }
    for (size_t total = count, in_rows = count; p->head < total;) {
        p->level++;
        count = start_level(p, remaining, count);
        while (p->head < p->tail) {
            EW_TRY(peel_round(t, p, total));
            if (in_rows - (total - p->head) > (in_rows + p->graph->n) / 4) {
                EW_TRY(ew_for(t, ew_pieces_by_entries(p->graph), compact_rows, p));
                in_rows = total - p->head;
            }
        }
        EW_TRY(ew_progress(t, (double)p->head / (double)total));
    }
    return EW_OK;
}

static void write_truss(void *context, ew_piece piece) {
    const peeling *p = context;
    for (size_t entry = piece.begin; entry < piece.end; entry++)
        p->of_entry[entry] = p->support[p->of_entry[entry]] + 2;
}

ew_status ew_truss_numbers(ew_task *t, const ew_graph *g, uint32_t *truss, uint32_t *largest) {
    size_t edges = ew_entries(g) / 2;
    if (edges > UINT32_MAX)
        return ew_fail(t, EW_TOO_LARGE, "Trusses are found among at most %u edges. Filter the graph.", UINT32_MAX);
    ew_scope scope = ew_scope_open(t);
    peeling p = {.graph = g, .of_entry = truss};
    uint32_t *remaining;
    EW_TRY(ew_upward_graph(t, g, &p.upward));
    p.longest_row = ew_longest_row(&p.upward);
    ew_pieces pieces = ew_pieces_of_rows(p.upward.offsets, g->n, ENTRIES_PER_PIECE);
    EW_NEW(t, p.scratch, ew_slots(t, pieces) * ((size_t)g->n + p.longest_row));
    EW_NEW(t, p.source, edges);
    EW_NEW(t, p.support, edges);
    EW_NEW(t, p.state, edges);
    EW_NEW(t, p.rows, 2 * edges);
    EW_NEW(t, p.degree, g->n);
    EW_NEW(t, p.queue, edges + 1);
    EW_NEW(t, remaining, edges);
    EW_TRY(ew_for(t, pieces, count_support, &p));
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), fill_rows, &p));
    EW_TRY(peel(t, &p, remaining));
    EW_TRY(ew_for(t, ew_pieces_of(2 * edges, 1 << 15), write_truss, &p));
    *largest = edges ? p.level + 2 : 0;
    ew_scope_close(t, scope);
    return EW_OK;
}
