#include "core/paths/cycles.h"

#include "core/base/sort.h"
#include "core/paths/components.h"

enum {
    ENTRIES_PER_PIECE = 512,
    CYCLES_PER_PIECE = 1 << 12,
    MAX_SHORT_LENGTH = 6, /* a longer search first rules out what it can, and looks out for dead ends */
    MIN_PATIENCE = 1 << 10
};
#define CHOSEN (1U << 31)

typedef struct {
    uint64_t first_link; /* 0 if it has none */
    uint32_t hops;       /* to the root; 0 if the backward search did not come here */
    uint32_t depth;      /* on the path; 0 if it is not on it */
} visit;

/* An edge that the backward search crossed, in a list of those that leave one node. */
typedef struct {
    ew_node target;
    uint32_t hops; /* of the target */
    uint64_t next;
} way_back;

/* A node of the path. */
typedef struct {
    ew_node node;
    bool linked;   /* its steps come from its links, and not from its row */
    uint64_t next; /* the link, or the entry, to try next */

    /* With times: the earliest arrival if they never fell on the way, and if they fell once. */
    uint64_t risen, restarted;
    const struct ew_departure *latest_start, *earliest_end; /* of any round that has the path's edges */
} frame;

typedef struct {
    _Alignas(64) ew_task *task;
    ew_cycle_query query;
    const uint32_t *rank;      /* the degree, with CHOSEN for the nodes of `through`; numbers break ties */
    const uint32_t *component; /* strong; NULL without direction, and in a short search */
    const uint8_t *closes;     /* see find_closing_roots(); NULL in a short search */

    ew_node root;
    uint64_t root_key;
    uint32_t max_length; /* for this root */
    visit *visits;
    frame *path;
    uint64_t *entries; /* with times: the entry that leaves each node of the path, and room for as many again */
    size_t unchecked;

    /* The backward search has come `reach` hops. Its last level is reached[head] up to reached[tail]. */
    uint32_t reach;
    ew_node *reached;
    size_t head, tail;
    int64_t level_cost; /* the entries of that level, less the forward search's work since it was reached */
    ew_buffer links;    /* of way_back; the first is not used */
    size_t link_count;

    size_t fruitless, patience; /* the work since the last cycle, and how much of it calls for a look at the path */
    uint8_t *seen;              /* these two serve that look */
    ew_node *queue;

    ew_list_writer *writer; /* NULL if cycles are only counted */
    int64_t *counts;
    uint64_t total;
} search;

typedef struct {
    search *searches; /* for each slot */
    unsigned slots;
    bool counts; /* whether each node's cycles are counted, and none is stored */
} listing;

static inline uint64_t key_of(const search *s, ew_node u) {
    return (uint64_t)s->rank[u] << 32 | u;
}

static inline bool is_below_root(const search *s, ew_node u) {
    return key_of(s, u) < s->root_key && (!s->component || s->component[u] == s->component[s->root]);
}

static uint64_t moment_after(const ew_schedule *schedule, uint64_t entry, uint64_t moment) {
    const struct ew_departure *d = ew_departure_after(schedule, entry, moment);
    return d ? d->moment : EW_NEVER;
}

/* Works out when path[depth] is reached, and tells whether the path can still be part of a round. Once times have
 * fallen they must stay before the path's first edge, which comes later in the round. */
static bool arrives_in_time(search *s, uint32_t depth) {
    const ew_schedule *schedule = s->query.timing->schedule;
    frame *to = &s->path[depth], *from = to - 1;
    uint64_t entry = s->entries[depth - 1] = ew_entry_from(s->query.graph, from->node, to->node);
    to->risen = moment_after(schedule, entry, from->risen);
    to->restarted = moment_after(schedule, entry, depth > 1 && from->risen != EW_NEVER ? 0 : from->restarted);
    if (!ew_departure_after(schedule, s->entries[0], to->restarted))
        to->restarted = EW_NEVER;
    if (to->risen == EW_NEVER && to->restarted == EW_NEVER)
        return false;
    const struct ew_departure *first = schedule->departures + schedule->offsets[entry];
    const struct ew_departure *last = schedule->departures + schedule->offsets[entry + 1] - 1;
    to->latest_start = depth > 1 && from->latest_start->moment < last->moment ? from->latest_start : last;
    to->earliest_end = depth > 1 && from->earliest_end->moment > first->moment ? from->earliest_end : first;
    return ew_is_in_time(s->query.timing, to->latest_start, to->earliest_end);
}

/* The end of the earliest round from any start, which goes into *start. */
static uint64_t earliest_of_rounds(const search *s, const uint64_t *entries, uint32_t length, uint32_t *start) {
    uint64_t earliest = EW_NEVER;
    for (uint32_t i = 0; i < length; i++) {
        uint64_t end = ew_earliest_round(s->query.timing, entries, length, i, NULL);
        *start = end < earliest ? i : *start;
        earliest = EW_MIN(earliest, end);
    }
    return earliest;
}

/* Whether the closed path has a round. Without direction it is found both ways, and the earlier way counts. */
static bool has_round(search *s, uint32_t length, uint32_t *start) {
    const ew_graph *g = s->query.graph;
    s->entries[length - 1] = ew_entry_from(g, s->path[length - 1].node, s->root);
    s->unchecked += (size_t)length * length;
    uint64_t end = earliest_of_rounds(s, s->entries, length, start), *backwards = s->entries + length;
    if (end == EW_NEVER || g->directed || length == 1)
        return end != EW_NEVER;
    for (uint32_t i = 0; i < length; i++)
        backwards[length - 1 - i] = ew_entry_from(g, s->path[(i + 1) % length].node, s->path[i].node);
    uint64_t other = earliest_of_rounds(s, backwards, length, &(uint32_t){0});
    return end < other || (end == other && s->path[1].node < s->path[length - 1].node);
}

/* An edge leads from the last of these nodes of the path back to the root. */
static inline ew_status close_cycle(search *s, uint32_t length) {
    const frame *path = s->path;
    bool two_ways = !s->query.graph->directed && length > 1;
    uint32_t start = 0;
    s->fruitless = 0;
    if (length < s->query.min_length || (two_ways && length == 2))
        return EW_OK;
    if (s->query.timing ? !has_round(s, length, &start) : two_ways && path[1].node > path[length - 1].node)
        return EW_OK;
    s->total++;
    if (!s->writer) {
        for (uint32_t i = 0; i < length; i++)
            s->counts[path[i].node]++;
        return EW_OK;
    }
    for (uint32_t i = 1; i < length && !s->query.timing && !s->query.through; i++)
        start = path[i].node < path[start].node ? i : start;
    ew_node *nodes;
    EW_TRY(ew_add_list(s->task, s->writer, length, &nodes));
    for (uint32_t i = 0; nodes && i < length; i++)
        nodes[i < start ? i + length - start : i - start] = path[i].node;
    return EW_OK;
}

/* Takes the backward search one hop further, and gives `hops` and links to the nodes that it comes to. */
static ew_status extend_reach(search *s) {
    const ew_graph *reversed = s->query.reversed;
    size_t tail = s->tail, link_count = s->link_count;
    uint32_t hops = s->reach++;
    for (size_t head = s->head; head < s->tail; head++) {
        ew_node v = s->reached[head];
        uint32_t degree = ew_degree(reversed, v);
        s->links.size = hops ? link_count * sizeof(way_back) : 0;
        EW_TRY(ew_buffer_reserve(s->task, &s->links, ((size_t)degree + 1) * sizeof(way_back)));
        EW_TRY(ew_check_after(s->task, &s->unchecked, degree));
        way_back *links = s->links.data;
        for (const ew_node *u = ew_neighbors(reversed, v), *end = u + degree; u < end; u++) {
            if (!is_below_root(s, *u))
                continue;
            visit *at = &s->visits[*u];
            s->reached[tail] = *u;
            tail += !at->hops;
            at->hops = at->hops ? at->hops : hops + 1;
            if (hops) {
                links[link_count] = (way_back){v, hops, at->first_link};
                at->first_link = link_count++;
            }
        }
    }
    s->head = s->tail;
    s->tail = tail;
    s->link_count = link_count;
    if (s->head == tail) /* every node that leads to the root is known */
        s->reach = s->max_length;
    s->level_cost = s->reach < s->max_length / 2 ? 0 : INT64_MAX;
    for (size_t i = s->head; s->level_cost < INT64_MAX && i < tail; i++)
        s->level_cost += ew_degree(reversed, s->reached[i]);
    return EW_OK;
}

/* Whether any short enough way leads from path[depth] back to the root, past the nodes before it. */
static bool can_close(search *s, uint32_t depth, size_t *work) {
    const ew_graph *g = s->query.graph;
    size_t head = 0, tail = 1;
    bool closed = false;
    s->queue[0] = s->path[depth].node;
    for (uint32_t left = s->max_length - depth; left > 0 && head < tail && !closed; left--)
        for (size_t end = tail; head < end && !closed; head++) {
            ew_node u = s->queue[head];
            closed = s->visits[u].hops == 1;
            *work += ew_degree(g, u);
            for (const ew_node *v = ew_neighbors(g, u); v < ew_neighbors(g, u + 1); v++) {
                const visit *at = &s->visits[*v];
                uint32_t least_hops = at->hops ? at->hops : s->reach + 1;
                if (s->seen[*v] || (at->depth && at->depth <= depth) || least_hops >= left || !is_below_root(s, *v))
                    continue;
                s->seen[*v] = true;
                s->queue[tail++] = *v;
            }
        }
    for (size_t i = 0; i < tail; i++)
        s->seen[s->queue[i]] = false;
    return closed;
}

/* Cuts the path back to the last node from which it can be closed, and returns that depth. These looks get a fifth of
 * the time at most. */
static uint32_t leave_dead_end(search *s, uint32_t depth) {
    uint32_t alive = 0;
    size_t work = 0;
    for (uint32_t dead = depth + 1; alive + 1 < dead;) {
        uint32_t middle = alive + (dead - alive) / 2;
        *(can_close(s, middle, &work) ? &alive : &dead) = middle;
    }
    for (; depth > alive; depth--)
        s->visits[s->path[depth].node].depth = 0;
    s->fruitless = 0;
    s->patience = MIN_PATIENCE + 4 * work;
    s->unchecked += work;
    return alive;
}

/* The next node after `f` from which the root may be reached in fewer than `left` edges; EW_NONE if there is none. */
static inline ew_node next_step(const search *s, frame *f, uint32_t left) {
    if (f->linked) {
        while (f->next) {
            const way_back *link = (const way_back *)s->links.data + f->next;
            f->next = link->next;
            if (link->hops < left && !s->visits[link->target].depth)
                return link->target;
        }
        return EW_NONE;
    }
    const ew_graph *g = s->query.graph;
    for (uint64_t entry = f->next, end = g->offsets[f->node + 1]; entry < end; entry++) {
        ew_node v = g->targets[entry];
        bool near_enough = left - 1 > s->reach ? is_below_root(s, v) : s->visits[v].hops - 1 < left - 1; /* 0 wraps */
        if (near_enough && !s->visits[v].depth) {
            f->next = entry + 1;
            return v;
        }
    }
    return EW_NONE;
}

static ew_status search_forwards(search *s) {
    const ew_graph *g = s->query.graph;
    for (uint32_t depth = 0;;) {
        uint32_t left = s->max_length - depth;
        ew_node v = next_step(s, &s->path[depth], left);
        if (v == EW_NONE) {
            if (depth == 0)
                return EW_OK;
            s->visits[s->path[depth--].node].depth = 0;
            continue;
        }
        size_t work = left - 1 > s->reach ? ew_degree(g, v) : 0;
        EW_TRY(ew_check_after(s->task, &s->unchecked, work));
        s->path[depth + 1].node = v;
        if (s->query.timing && !arrives_in_time(s, depth + 1))
            continue;
        if (s->visits[v].hops == 1)
            EW_TRY(close_cycle(s, depth + 2));
        if (left == 2)
            continue;
        s->visits[v].depth = ++depth;
        s->path[depth].linked = left - 1 <= s->reach;
        s->path[depth].next = s->path[depth].linked ? s->visits[v].first_link : g->offsets[v];
        if ((s->level_cost -= (int64_t)work) < 0)
            EW_TRY(extend_reach(s));
        if (s->seen && (s->fruitless += work + 1) > s->patience)
            depth = leave_dead_end(s, depth);
    }
}

static ew_status search_from(search *s, ew_node root) {
    const ew_graph *g = s->query.graph;
    s->root = root;
    s->root_key = key_of(s, root);
    s->max_length = !s->closes || s->closes[root] ? s->query.max_length : 2;
    s->path[0] = (frame){root, .next = g->offsets[root], .risen = 0, .restarted = EW_NEVER};
    if (ew_has_edge(g, root, root))
        EW_TRY(close_cycle(s, 1));
    if (s->max_length < 2 || ew_degree(g, root) == 0)
        return EW_OK;
    s->reached[0] = root;
    s->reach = s->head = 0;
    s->tail = s->link_count = 1;
    EW_TRY(extend_reach(s));
    if (s->tail > (g->directed ? 1 : 2)) { /* without direction a cycle needs two neighbours */
        if (s->max_length >= 4)
            EW_TRY(extend_reach(s));
        EW_TRY(search_forwards(s));
    }
    for (size_t i = 1; i < s->tail; i++)
        s->visits[s->reached[i]] = (visit){0};
    return EW_OK;
}

static ew_status search_roots(void *context, ew_piece piece, ew_list_writer *writer) {
    const listing *l = context;
    search *s = &l->searches[piece.slot];
    s->writer = writer;
    s->fruitless = 0; /* these affect the order of the cycles, so no other piece may have a say in them */
    s->patience = MIN_PATIENCE;
    for (ew_node root = (ew_node)piece.begin; root < piece.end; root++)
        if (!s->query.through || s->rank[root] & CHOSEN)
            EW_TRY(search_from(s, root));
    return EW_OK;
}

static void count_from_roots(void *context, ew_piece piece) {
    (void)search_roots(context, piece, NULL);
}

/* Adds the set of v to that of the root, and tells whether they were one already. */
static bool join_to_root(ew_node *parent, ew_node root, ew_node v) {
    while (parent[v] != v) {
        parent[v] = parent[parent[v]];
        v = parent[v];
    }
    parent[v] = root;
    return v == root;
}

/* Marks the roots of which two neighbours are connected through lower nodes, whatever the direction. No other root has
 * a cycle of three nodes or more, but its search could still walk through a whole tree. */
static ew_status find_closing_roots(ew_task *t, const search *s, uint8_t *closes) {
    const ew_graph *g = s->query.graph, *reversed = s->query.reversed;
    uint64_t *keys;
    ew_node *parent;
    EW_NEW(t, keys, 2 * (size_t)g->n);
    EW_NEW(t, parent, g->n);
    for (ew_node u = 0; u < g->n; u++)
        keys[u] = key_of(s, u);
    ew_sort_u64(keys, g->n, keys + g->n);
    for (size_t i = 0, unchecked = 0; i < g->n; i++) {
        ew_node root = (ew_node)keys[i];
        parent[root] = root;
        for (const ew_node *v = ew_neighbors(g, root); v < ew_neighbors(g, root + 1); v++)
            closes[root] |= key_of(s, *v) < keys[i] && join_to_root(parent, root, *v);
        for (const ew_node *v = ew_neighbors(reversed, root); g->directed && v < ew_neighbors(reversed, root + 1); v++)
            closes[root] |= key_of(s, *v) < keys[i] && !ew_has_edge(g, root, *v) && join_to_root(parent, root, *v);
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, root) + ew_degree(reversed, root)));
    }
    ew_free(t, keys);
    ew_free(t, parent);
    return EW_OK;
}

/* Sets up what all the slots share. */
static ew_status prepare(ew_task *t, const ew_cycle_query *query, search *s) {
    const ew_graph *g = query->graph;
    uint32_t *rank;
    EW_NEW(t, rank, g->n);
    for (ew_node u = 0; u < g->n; u++)
        rank[u] = (uint32_t)EW_MIN((uint64_t)ew_degree(g, u) + ew_degree(query->reversed, u), CHOSEN - 1);
    for (size_t i = 0; query->through && i < query->through->count; i++)
        rank[query->through->nodes[i]] |= CHOSEN;
    *s = (search){t, *query, rank};
    s->query.max_length = EW_MIN(query->max_length, g->n);
    if (s->query.max_length <= MAX_SHORT_LENGTH)
        return EW_OK;
    if (g->directed) {
        ew_components strong;
        EW_TRY(ew_strong_components(t, g, &strong));
        s->component = strong.of;
    }
    uint8_t *closes;
    EW_NEW(t, closes, g->n);
    s->closes = closes;
    return find_closing_roots(t, s, closes);
}

static ew_status open_searches(ew_task *t, const ew_cycle_query *query, listing *l) {
    search shared;
    size_t n = query->graph->n;
    EW_TRY(prepare(t, query, &shared));
    EW_NEW(t, l->searches, l->slots);
    for (search *s = l->searches; s < l->searches + l->slots; s++) {
        *s = shared;
        EW_NEW(t, s->visits, n);
        EW_NEW(t, s->reached, n + 1);
        EW_NEW(t, s->path, s->query.max_length);
        EW_NEW(t, s->entries, query->timing ? 2 * (size_t)s->query.max_length : 0);
        EW_NEW(t, s->counts, l->counts ? n : 0);
        if (s->query.max_length > MAX_SHORT_LENGTH) {
            EW_NEW(t, s->seen, n);
            EW_NEW(t, s->queue, n);
        }
    }
    return EW_OK;
}

static ew_pieces pieces_of_roots(const ew_graph *g) {
    return ew_pieces_of_rows(g->offsets, g->n, ENTRIES_PER_PIECE);
}

ew_status ew_list_cycles(ew_task *t, const ew_cycle_query *query, ew_node_lists *cycles) {
    ew_pieces pieces = pieces_of_roots(query->graph);
    listing l = {.slots = ew_slots(t, pieces)};
    EW_TRY(open_searches(t, query, &l));
    EW_TRY(ew_collect_lists(t, pieces, search_roots, &l, cycles));
    for (search *s = l.searches; s < l.searches + l.slots; s++) {
        ew_free(t, s->visits);
        ew_free(t, s->links.data);
    }
    return EW_OK;
}

ew_status ew_count_cycles(ew_task *t, const ew_cycle_query *query, int64_t *counts, uint64_t *total) {
    ew_scope scope = ew_scope_open(t);
    ew_pieces pieces = pieces_of_roots(query->graph);
    listing l = {.slots = ew_slots(t, pieces), .counts = true};
    EW_TRY(open_searches(t, query, &l));
    EW_TRY(ew_for_progress(t, pieces, count_from_roots, &l));
    *total = 0;
    for (const search *s = l.searches; s < l.searches + l.slots; s++) {
        *total += s->total;
        for (ew_node u = 0; u < query->graph->n; u++)
            counts[u] += s->counts[u];
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

typedef struct {
    const ew_cycle_query *query;
    const ew_node_lists *cycles;
    const ew_edge_rows *from;
    uint64_t *entries; /* these two go with the nodes of the cycles */
    size_t *rows;
} tracing;

static void trace_cycles(void *context, ew_piece piece) {
    const tracing *c = context;
    for (size_t cycle = piece.begin; cycle < piece.end; cycle++) {
        uint64_t begin = c->cycles->offsets[cycle], end = c->cycles->offsets[cycle + 1];
        const ew_node *nodes = c->cycles->nodes;
        for (uint64_t i = begin; i < end; i++) {
            c->entries[i] = ew_entry_from(c->query->graph, nodes[i], nodes[i + 1 < end ? i + 1 : begin]);
            if (!c->query->timing)
                c->rows[i] = c->from->rows[c->from->offsets[c->entries[i]]];
        }
        if (c->query->timing)
            ew_earliest_round(c->query->timing, c->entries + begin, (uint32_t)(end - begin), 0, c->rows + begin);
    }
}

ew_status ew_cycle_edges(ew_task *t, const ew_cycle_query *query, const ew_node_lists *cycles, const ew_edge_rows *from,
                         size_t **rows) {
    tracing c = {query, cycles, from};
    EW_NEW(t, c.rows, cycles->offsets[cycles->count]);
    EW_NEW(t, c.entries, cycles->offsets[cycles->count]);
    EW_TRY(ew_for(t, ew_pieces_of(cycles->count, CYCLES_PER_PIECE), trace_cycles, &c));
    ew_free(t, c.entries);
    *rows = c.rows;
    return EW_OK;
}
