#include "core/centrality/personalized_pagerank.h"

#include <assert.h>
#include <stdalign.h>

#include "core/base/top_k.h"
#include "core/centrality/pagerank.h"
#include "core/linalg/graph_matrix.h"

enum { FIRST_BITS = 10, DIRECT_RATIO = 8 };

typedef struct {
    double residual;
    float limit; /* the residual at which the node is pushed */
    ew_node key; /* the node plus 1; 0 in an empty cell */
} cell;

/* The nodes that one source has touched, by open addressing. Once a table would have a cell for one node of the graph
 * in DIRECT_RATIO, it gets one for each, and node u is in cell u. */
typedef struct {
    size_t size, count;
    unsigned bits; /* the size is 2^bits, unless it is n */
    bool direct;
    cell *cells;
    double *pushed;    /* [size]: the sum of the residuals that a cell has passed on */
    uint32_t *touched; /* [size + 1]: the first `count` are the cells in use, oldest first */
} node_table;

/* What one thread works with. */
typedef struct {
    alignas(64) node_table table;
    ew_buffer round, next_round; /* of nodes that have reached their limits */
    ew_top_k top;
    ew_buffer found; /* of ew_keyed: the best targets of all its sources so far */
    double missing;
} pusher;

/* Which part of which slot's `found` belongs to a source. */
typedef struct {
    size_t first, count;
    unsigned slot;
} finding;

typedef struct {
    ew_task *task;
    const ew_graph *graph;
    ew_push_request request;
    pusher *slots;
    finding *findings;
} work;

/* The cell that holds u, or the empty one where it belongs. */
static inline size_t place_of(const node_table *table, ew_node u) {
    if (table->direct)
        return u;
    size_t at = (u * 0x9e3779b97f4a7c15) >> (64 - table->bits);
    while (table->cells[at].key && table->cells[at].key != u + 1)
        at = (at + 1) & (table->size - 1);
    return at;
}

/* Makes room for so many more nodes, with at least half of the cells left empty. */
static ew_status reserve(ew_task *t, const ew_graph *g, node_table *table, size_t more) {
    if (table->cells && (table->direct || 2 * (table->count + more) <= table->size))
        return EW_OK;
    node_table larger = {.count = table->count, .bits = FIRST_BITS};
    while ((size_t)1 << larger.bits < 2 * (table->count + more))
        larger.bits++;
    larger.direct = (size_t)DIRECT_RATIO << larger.bits >= g->n;
    larger.size = larger.direct ? g->n : (size_t)1 << larger.bits;
    EW_NEW(t, larger.cells, larger.size);
    EW_NEW(t, larger.pushed, larger.size);
    EW_NEW(t, larger.touched, larger.size + 1);
    for (size_t i = 0; i < table->count; i++) {
        size_t from = table->touched[i], to = place_of(&larger, table->cells[from].key - 1);
        larger.cells[to] = table->cells[from];
        larger.pushed[to] = table->pushed[from];
        larger.touched[i] = (uint32_t)to;
    }
    ew_free(t, table->cells);
    ew_free(t, table->pushed);
    ew_free(t, table->touched);
    *table = larger;
    return EW_OK;
}

/* Adds to v's residual, and says whether that takes it to its limit. A dead end is never pushed. Whether a node is new
 * cannot be predicted, so its cell is written either way. */
static inline bool add_residual(node_table *table, const ew_graph *g, float tolerance, ew_node v, double amount) {
    size_t at = place_of(table, v);
    cell before = table->cells[at], after = {before.residual + amount, tolerance * (float)ew_degree(g, v), v + 1};
    table->touched[table->count] = (uint32_t)at;
    table->count += !before.key;
    table->cells[at] = after;
    return (before.residual < after.limit) & (after.residual >= after.limit);
}

static ew_status push(ew_task *t, const work *w, pusher *p, ew_node u) {
    const ew_graph g = *w->graph;
    double strength = ew_strength(&g, u);
    EW_TRY(ew_check_divisible(t, strength));
    EW_TRY(reserve(t, &g, &p->table, ew_degree(&g, u)));
    EW_TRY(ew_buffer_reserve(t, &p->next_round, ew_degree(&g, u) * sizeof(ew_node)));
    node_table table = p->table; /* a copy stays in registers across the stores */
    size_t at = place_of(&table, u);
    double share = w->request.damping * table.cells[at].residual / strength;
    float tolerance = (float)w->request.tolerance;
    table.pushed[at] += table.cells[at].residual;
    table.cells[at].residual = 0;
    ew_node *next = (ew_node *)((char *)p->next_round.data + p->next_round.size);
    for (uint64_t e = g.offsets[u], end = g.offsets[u + 1]; e < end; e++) {
        ew_node v = *next = g.targets[e];
        next += add_residual(&table, &g, tolerance, v, share * ew_value(&g, e));
    }
    p->next_round.size = (size_t)((char *)next - (char *)p->next_round.data);
    p->table.count = table.count;
    return EW_OK;
}

static ew_status push_from(ew_task *t, const work *w, pusher *p, ew_node source) {
    const ew_graph *g = w->graph;
    EW_TRY(reserve(t, g, &p->table, 1));
    add_residual(&p->table, g, 0, source, 1);
    if (ew_degree(g, source) > 0)
        EW_PUSH(t, &p->next_round, ew_node, source);
    for (size_t unchecked = 0; p->next_round.size > 0;) {
        EW_SWAP(p->round, p->next_round);
        p->next_round.size = 0;
        for (const ew_node *u = p->round.data, *end = u + p->round.size / sizeof *u; u < end; u++) {
            EW_TRY(push(t, w, p, *u));
            EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, *u)));
        }
    }
    return EW_OK;
}

/* Offers the scores to p->top, and empties the table. A node is sure of its share of its own residual too. The rest of
 * that is `left` unplaced, or at a dead end starts again from the source, which only scales all scores alike: they are
 * to be divided by *total. */
static ew_status rank_targets(ew_task *t, const work *w, pusher *p, double *total) {
    node_table *table = &p->table;
    double damping = w->request.damping, placed = 0, left = 0;
    for (size_t i = 0; i < table->count; i++) {
        size_t at = table->touched[i];
        cell c = table->cells[at];
        double score = (1 - damping) * (table->pushed[at] + c.residual);
        placed += score;
        left += c.limit > 0 ? damping * c.residual : 0;
        if (score > 0 && (!w->request.candidate || w->request.candidate[c.key - 1]))
            EW_TRY(ew_top_k_offer(t, &p->top, (ew_keyed){~ew_key_of_f64(score), {c.key - 1}}));
        table->cells[at] = (cell){0};
        table->pushed[at] = 0;
    }
    table->count = 0;
    *total = placed + left;
    p->missing = fmax(p->missing, left / *total);
    return EW_OK;
}

static ew_status find_best(ew_task *t, const work *w, ew_piece piece) {
    pusher *p = &w->slots[piece.slot];
    finding *f = &w->findings[piece.index];
    const ew_keyed *best;
    double total;
    *f = (finding){.first = p->found.size / sizeof *best, .slot = piece.slot};
    EW_TRY(push_from(t, w, p, w->request.sources[piece.index]));
    EW_TRY(rank_targets(t, w, p, &total));
    EW_TRY(ew_top_k_drain(t, &p->top, &best, &f->count));
    for (size_t i = 0; i < f->count; i++)
        EW_PUSH(t, &p->found, ew_keyed, {best[i].index, .number = ew_f64_of_key(~best[i].key) / total});
    return EW_OK;
}

static void source_piece(void *context, ew_piece piece) {
    const work *w = context;
    (void)find_best(w->task, w, piece);
}

/* Replaces the request's sources by a list in which each stands once, where it first did. */
static ew_status list_sources(ew_task *t, const ew_graph *g, ew_push_request *r) {
    size_t given = r->sources ? r->count : g->n, count = 0;
    node_table seen = {0};
    ew_node *sources;
    EW_NEW(t, sources, given);
    EW_TRY(reserve(t, g, &seen, given));
    for (size_t i = 0; i < given; i++) {
        sources[count] = r->sources ? r->sources[i] : (ew_node)i;
        add_residual(&seen, g, 0, sources[count], 0);
        count = seen.count;
    }
    r->sources = sources;
    r->count = count;
    return EW_OK;
}

static ew_status push_from_all(ew_task *t, work *w) {
    EW_TRY(list_sources(t, w->graph, &w->request));
    ew_pieces pieces = ew_pieces_of(w->request.count, 1);
    EW_NEW(t, w->findings, pieces.count);
    EW_NEW(t, w->slots, ew_slots(t, pieces));
    for (unsigned slot = 0; slot < ew_slots(t, pieces); slot++)
        w->slots[slot].top = (ew_top_k){w->request.top};
    return ew_for_progress(t, pieces, source_piece, w);
}

static ew_status gather(ew_task *t, const work *w, ew_push_result *result) {
    size_t rows = 0;
    for (size_t i = 0; i < w->request.count; i++)
        rows += w->findings[i].count;
    *result = (ew_push_result){0};
    EW_NEW(t, result->sources, rows);
    EW_NEW(t, result->targets, rows);
    EW_NEW(t, result->scores, rows);
    for (size_t i = 0; i < w->request.count; i++) {
        finding f = w->findings[i];
        const ew_keyed *found = w->slots[f.slot].found.data;
        result->missing = fmax(result->missing, w->slots[f.slot].missing);
        for (size_t at = f.first; at < f.first + f.count; at++, result->count++) {
            result->sources[result->count] = w->request.sources[i];
            result->targets[result->count] = (ew_node)found[at].key;
            result->scores[result->count] = found[at].number;
        }
    }
    return EW_OK;
}

ew_status ew_personalized_pagerank(ew_task *t, const ew_graph *g, const ew_push_request *request,
                                   ew_push_result *result) {
    assert(request->damping >= 0 && request->damping < 1 && (float)request->tolerance > 0 && request->top > 0);
    ew_task scratch;
    ew_task_open_child(&scratch, t);
    work w = {&scratch, g, *request};
    ew_status status = push_from_all(&scratch, &w);
    if (status == EW_OK)
        status = gather(t, &w, result);
    ew_task_close(&scratch);
    return status;
}
