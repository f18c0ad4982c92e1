#include "core/learn/features/edge_history.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"

enum { ENTRIES_A_PIECE = 1 << 14, MAX_COUNTING_PIECES = 8, FETCH_AHEAD = 16 };

ew_status ew_rows_by_time(ew_task *t, const double *times, size_t rows, uint32_t **order, size_t *count) {
    if (rows >= UINT32_MAX)
        return ew_fail(t, EW_TOO_LARGE, "At most %u edges can be put in order of time. Filter them.", UINT32_MAX - 1);
    EW_NEW(t, *order, rows);
    bool sorted = true;
    double last = -INFINITY;
    *count = 0;
    for (size_t row = 0; row < rows; row++)
        if (isfinite(times[row])) {
            sorted &= last <= times[row];
            last = times[row];
            (*order)[(*count)++] = (uint32_t)row;
        }
    if (sorted)
        return ew_check(t);
    ew_keyed *items;
    EW_NEW(t, items, 2 * *count);
    for (size_t i = 0; i < *count; i++)
        items[i] = (ew_keyed){ew_key_of_f64(times[(*order)[i]]), .index = (*order)[i]};
    ew_sort_keyed(items, *count, items + *count);
    for (size_t i = 0; i < *count; i++)
        (*order)[i] = (uint32_t)items[i].index;
    ew_free(t, items);
    return ew_check(t);
}

/* A stable counting sort of some rows by one of their ends. Each piece has counters of its own. */
typedef struct {
    const ew_node *ends;
    ew_node nodes;
    const uint32_t *rows;
    uint32_t *next; /* for each piece and node: a count, and then where its next row goes */
    uint32_t *grouped;
} grouping;

static void count_rows(void *context, ew_piece piece) {
    const grouping *g = context;
    uint32_t *counts = g->next + piece.index * g->nodes;
    for (size_t i = piece.begin; i < piece.end; i++)
        counts[g->ends[g->rows[i]]]++;
}

static void place_rows(void *context, ew_piece piece) {
    const grouping *g = context;
    uint32_t *next = g->next + piece.index * g->nodes;
    for (size_t i = piece.begin; i < piece.end; i++) {
        if (i + FETCH_AHEAD < piece.end)
            __builtin_prefetch(&g->ends[g->rows[i + FETCH_AHEAD]]);
        g->grouped[next[g->ends[g->rows[i]]]++] = g->rows[i];
    }
}

static ew_status group_rows(ew_task *t, grouping g, size_t count, uint32_t *first) {
    ew_pieces pieces = ew_pieces_at_most(count, EW_MAX(g.nodes, ENTRIES_A_PIECE), MAX_COUNTING_PIECES);
    EW_NEW(t, g.next, pieces.count * g.nodes);
    EW_TRY(ew_for(t, pieces, count_rows, &g));
    uint32_t at = 0;
    for (ew_node u = 0; u < g.nodes; first[++u] = at)
        for (size_t piece = 0; piece < pieces.count; piece++) {
            uint32_t *next = &g.next[piece * g.nodes + u], own = *next;
            *next = at;
            at += own;
        }
    EW_TRY(ew_for(t, pieces, place_rows, &g));
    ew_free(t, g.next);
    return EW_OK;
}

typedef struct {
    const ew_dated_edges *edges;
    const ew_ledger *ledger;
    const uint32_t *rows; /* of the entries */
    double *pair_target;  /* NULL unless the ledger is of pairs */
    uint8_t *opens_pair;  /* for each row: whether it is its pair's first. That ledger writes it, for the others */
} posting;

static void gather(const double *values, const uint32_t *rows, size_t begin, size_t end, double *gathered) {
    for (size_t at = begin; at < end; at++)
        gathered[at] = values[rows[at]];
}

/* Turns the values of one run into running totals. */
static void accumulate(const posting *p, size_t begin, size_t end) {
    const ew_ledger *l = p->ledger;
    for (unsigned m = 0; m < p->edges->measures; m++) {
        double sum = 0;
        uint32_t known = 0;
        for (size_t at = begin; at < end; at++) {
            bool is_known = isfinite(l->sum[m][at]);
            l->sum[m][at] = sum += is_known ? ew_bounded_measure(l->sum[m][at]) : 0;
            if (l->known[m])
                l->known[m][at] = known += is_known;
        }
    }
    for (size_t at = begin + 1; l->partners && at < end; at++)
        l->partners[at] += l->partners[at - 1];
}

/* A piece takes the nodes whose entries begin in it. This is the first of those. */
static ew_node first_node_from(const posting *p, size_t entry) {
    ew_node low = 0, high = p->edges->nodes;
    while (low < high) {
        ew_node middle = low + (high - low) / 2;
        if (p->ledger->first[middle] < entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void post_entries(void *context, ew_piece piece) {
    const posting *p = context;
    const ew_ledger *l = p->ledger;
    ew_node low = first_node_from(p, piece.begin), high = first_node_from(p, piece.end);
    size_t begin = l->first[low], end = l->first[high];
    gather(p->edges->times, p->rows, begin, end, l->time);
    for (unsigned m = 0; m < p->edges->measures; m++)
        gather(p->edges->values[m], p->rows, begin, end, l->sum[m]);
    for (size_t at = begin; at < end; at++)
        if (p->pair_target)
            p->pair_target[at] = p->edges->targets[p->rows[at]];
        else
            l->partners[at] = p->opens_pair[p->rows[at]];
    for (ew_node u = low; u < high; u++)
        for (size_t at = l->first[u], next; at < l->first[u + 1]; at = next) {
            next = p->pair_target ? at + 1 : l->first[u + 1];
            while (next < l->first[u + 1] && p->pair_target[next] == p->pair_target[at])
                next++;
            if (p->pair_target)
                p->opens_pair[p->rows[at]] = 1;
            accumulate(p, at, next);
        }
}

static bool all_known(const double *values, size_t count) {
    bool known = true;
    for (size_t i = 0; i < count; i++)
        known &= isfinite(values[i]);
    return known;
}

/* Readers may look at the first entry, even if there is none. */
static ew_status open_ledgers(ew_task *t, const ew_dated_edges *edges, ew_edge_history *h) {
    size_t room = EW_MAX(edges->count, 1);
    ew_ledger *ledgers[] = {&h->out, &h->in, &h->pairs};
    for (size_t i = 0; i < EW_COUNT(ledgers); i++) {
        EW_NEW(t, ledgers[i]->first, (size_t)edges->nodes + 1);
        EW_NEW(t, ledgers[i]->time, room);
    }
    for (unsigned m = 0; m < edges->measures; m++) {
        bool complete = all_known(edges->values[m], edges->count);
        for (size_t i = 0; i < EW_COUNT(ledgers); i++) {
            EW_NEW(t, ledgers[i]->sum[m], room);
            if (!complete)
                EW_NEW(t, ledgers[i]->known[m], room);
        }
    }
    EW_NEW(t, h->out.partners, room);
    EW_NEW(t, h->in.partners, room);
    EW_NEW(t, h->pair_target, room);
    return EW_OK;
}

ew_status ew_edge_history_build(ew_task *t, const ew_dated_edges *edges, ew_edge_history *h) {
    *h = (ew_edge_history){edges->nodes};
    EW_TRY(open_ledgers(t, edges, h));
    ew_scope scope = ew_scope_open(t);
    uint32_t *by_time, *by_target, *by_source;
    uint8_t *opens_pair;
    size_t count;
    EW_TRY(ew_rows_by_time(t, edges->times, edges->count, &by_time, &count));
    EW_NEW(t, by_target, count);
    EW_NEW(t, by_source, count);
    EW_NEW(t, opens_pair, edges->count);
    h->latest = count ? edges->times[by_time[count - 1]] : -INFINITY;
    ew_pieces pieces = ew_pieces_of(count, ENTRIES_A_PIECE);
    grouping sources = {edges->sources, edges->nodes, by_target, .grouped = by_source};

    /* The sorts are stable, so to group by target and then by source leaves each pair's rows together and in order. */
    EW_TRY(group_rows(t, (grouping){edges->targets, edges->nodes, by_time, .grouped = by_target}, count, h->in.first));
    EW_TRY(group_rows(t, sources, count, h->pairs.first));
    EW_TRY(ew_for(t, pieces, post_entries, &(posting){edges, &h->pairs, by_source, h->pair_target, opens_pair}));
    EW_TRY(ew_for(t, pieces, post_entries, &(posting){edges, &h->in, by_target, NULL, opens_pair}));
    sources.rows = by_time;
    EW_TRY(group_rows(t, sources, count, h->out.first));
    EW_TRY(ew_for(t, pieces, post_entries, &(posting){edges, &h->out, by_source, NULL, opens_pair}));
    ew_scope_close(t, scope);
    return EW_OK;
}

double ew_first_contact(const ew_edge_history *h, ew_node source, ew_node target) {
    if (source == EW_NONE)
        return NAN;
    size_t low = h->pairs.first[source], end = h->pairs.first[source + 1];
    for (size_t high = end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (h->pair_target[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && h->pair_target[low] == target ? h->pairs.time[low] : NAN;
}
