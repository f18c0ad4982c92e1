#include "core/dataset/update_edges.h"

#include "core/dataset/change.h"
#include "core/dataset/join_rows.h"
#include "core/graph/csr.h"
#include "core/table/compact.h"
#include "core/table/upsert.h"

enum { GRAIN = 1 << 16, AHEAD = 16 };

/* The rows of `more` as a graph on the dataset's nodes, so that an entry is a pair. One further node stands for the ids
 * that the dataset lacks. */
typedef struct {
    const ew_dataset *dataset, *more;
    ew_edge_update how;
    size_t *node_of; /* for each node of `more` */
    ew_node *sources, *targets;
    ew_graph pairs;
    ew_edge_rows rows_of;
    size_t *found; /* for each edge: first its pair's entry, and in the end its row; or EW_NO_ROW */
} matching;

static void translate_ends(void *context, ew_piece piece) {
    const matching *m = context;
    for (size_t row = piece.begin; row < piece.end; row++) {
        ew_node u = (ew_node)EW_MIN(m->node_of[ew_sources(m->more)[row]], m->dataset->nodes.rows);
        ew_node v = (ew_node)EW_MIN(m->node_of[ew_targets(m->more)[row]], m->dataset->nodes.rows);
        m->sources[row] = m->dataset->directed ? u : EW_MIN(u, v);
        m->targets[row] = m->dataset->directed ? v : EW_MAX(u, v);
    }
}

static size_t entry_of(const ew_graph *g, ew_node u, ew_node v) {
    uint64_t at = ew_entry_from(g, u, v);
    return at < g->offsets[u + 1] && g->targets[at] == v ? at : EW_NO_ROW;
}

static inline ew_node first_end(const ew_dataset *d, size_t e) {
    return d->directed ? ew_sources(d)[e] : EW_MIN(ew_sources(d)[e], ew_targets(d)[e]);
}

static inline ew_node second_end(const ew_dataset *d, size_t e) {
    return ew_sources(d)[e] ^ ew_targets(d)[e] ^ first_end(d, e);
}

/* The loop waits for memory, so it asks ahead for a node's offset, and then for its row. */
static void find_pairs(void *context, ew_piece piece) {
    const matching *m = context;
    const ew_dataset *d = m->dataset;
    const ew_graph *g = &m->pairs;
    for (size_t e = piece.begin; e < piece.end; e++) {
        if (e + 2 * (size_t)AHEAD < piece.end) {
            __builtin_prefetch(&g->offsets[first_end(d, e + 2 * (size_t)AHEAD)]);
            __builtin_prefetch(ew_neighbors(g, first_end(d, e + AHEAD)));
        }
        m->found[e] = entry_of(g, first_end(d, e), second_end(d, e));
        if (m->found[e] == EW_NO_ROW && m->how.both_ways && d->directed)
            m->found[e] = entry_of(g, second_end(d, e), first_end(d, e));
    }
}

static bool cells_equal(const ew_column *c, size_t a, size_t b) {
    if (ew_is_null(c, a) || ew_is_null(c, b))
        return ew_is_null(c, a) == ew_is_null(c, b);
    size_t at = ew_row_begin(c, a), other = ew_row_begin(c, b), length = ew_row_begin(c, a + 1) - at;
    size_t size = ew_type_size(c->type);
    return length == ew_row_begin(c, b + 1) - other &&
           (length == 0 ||
            memcmp((char *)c->values + at * size, (char *)c->values + other * size, length * size) == 0) &&
           (c->shape != EW_SPARSE || length == 0 ||
            memcmp(c->indices + at, c->indices + other, length * sizeof *c->indices) == 0);
}

/* What is known of each pair while edges are given their rows. */
typedef struct {
    uint32_t edges, taken;
} tally;

static size_t rows_in(const matching *m, size_t pair) {
    return m->rows_of.offsets[pair + 1] - m->rows_of.offsets[pair];
}

/* A column in which the rows of a pair differ, or NULL. */
static const ew_column *disagreement(const matching *m, size_t pair) {
    const ew_table *given = &m->more->edges;
    const size_t *rows = m->rows_of.rows + m->rows_of.offsets[pair];
    for (const ew_column *c = given->columns + 2; c < given->columns + given->count; c++)
        for (size_t i = 1; i < rows_in(m, pair); i++)
            if (!cells_equal(c, rows[0], rows[i]))
                return c;
    return NULL;
}

static ew_status refuse_pair(ew_task *t, const matching *m, size_t pair, size_t edges) {
    const ew_dataset *more = m->more;
    size_t row = m->rows_of.rows[m->rows_of.offsets[pair]];
    return ew_fail(
        t, EW_INVALID_INPUT, "The pair '%.*s', '%.*s' has %zu rows that differ in '%.120s', and %zu edge%s. %s",
        EW_SHOW(ew_string(&more->node_ids, ew_sources(more)[row])),
        EW_SHOW(ew_string(&more->node_ids, ew_targets(more)[row])), rows_in(m, pair), disagreement(m, pair)->name,
        edges, edges == 1 ? "" : "s",
        rows_in(m, pair) == edges
            ? "To tell which is whose, list all rows in the order of the edges, as with ORDER BY edges.rowid."
            : "Give one row for each pair, or one for each of its edges.");
}

/* Turns entries into rows. Says whether those of the pairs with a row for each edge follow the order of the edges. */
static bool take_rows(const matching *m, tally *tallies) {
    size_t *found = m->found, least = 0;
    bool in_order = true;
    for (size_t e = 0; e < m->dataset->edges.rows; e++) {
        size_t pair = found[e];
        if (pair == EW_NO_ROW)
            continue;
        bool one_each = rows_in(m, pair) == tallies[pair].edges;
        found[e] = m->rows_of.rows[m->rows_of.offsets[pair] + (one_each ? tallies[pair].taken++ : 0)];
        in_order &= !one_each || found[e] >= least;
        least = one_each ? found[e] : least;
    }
    return in_order;
}

static ew_status assign_rows(ew_task *t, const matching *m) {
    size_t unused = 0;
    tally *tallies;
    EW_NEW(t, tallies, ew_entries(&m->pairs));
    for (size_t e = 0; e < m->dataset->edges.rows; e++)
        if (m->found[e] != EW_NO_ROW)
            tallies[m->found[e]].edges++;
    bool in_order = take_rows(m, tallies) || m->how.any_order;
    for (size_t pair = 0; pair < ew_entries(&m->pairs); pair++) {
        size_t count = rows_in(m, pair), edges = tallies[pair].edges;
        unused += edges ? 0 : count;
        if (count > 1 && edges > 0 && (count != edges || !in_order) && disagreement(m, pair))
            return refuse_pair(t, m, pair, edges);
    }
    return unused ? ew_note(t, "Rows whose pair is no edge of the graph were left out: %zu.", unused) : ew_check(t);
}

/* Rows that list the edges just as they are stored need no search. */
static bool lists_the_edges(const matching *m) {
    const ew_dataset *d = m->dataset;
    if (m->more->edges.rows != d->edges.rows)
        return false;
    for (size_t e = 0; e < d->edges.rows; e++)
        if (m->sources[e] != first_end(d, e) || m->targets[e] != second_end(d, e))
            return false;
    return true;
}

static ew_status match_rows(ew_task *t, matching *m) {
    const ew_dataset *d = m->dataset;
    size_t rows = m->more->edges.rows;
    EW_TRY(ew_join_rows(t, ew_keys_of_ids(m->more->node_ids), ew_keys_of_nodes(d, NULL, d->nodes.rows), &m->node_of));
    EW_NEW(t, m->sources, rows);
    EW_NEW(t, m->targets, rows);
    EW_TRY(ew_for(t, ew_pieces_of(rows, GRAIN), translate_ends, m));
    if (lists_the_edges(m)) {
        for (size_t e = 0; e < rows; e++)
            m->found[e] = e;
        return EW_OK;
    }
    ew_edge_list list = {(ew_node)d->nodes.rows + 1, rows, m->sources, m->targets, .directed = true, .loops = true};
    EW_TRY(ew_graph_from_edges(t, &list, &m->pairs));
    EW_TRY(ew_edge_rows_of(t, &list, &m->pairs, &m->rows_of));
    EW_TRY(ew_for(t, ew_pieces_of(d->edges.rows, GRAIN), find_pairs, m));
    return assign_rows(t, m);
}

/* Marks in `taken` the cells that are to stay as they are, and says whether there are any. */
static bool mark_unset(const ew_column *given, const size_t *rows, size_t count, ew_column *taken) {
    bool any = false;
    for (size_t e = 0; taken->nulls && e < count; e++)
        if (rows[e] == EW_NO_ROW || (given->nulls && given->nulls[rows[e]] == EW_UNSET)) {
            taken->nulls[e] = EW_UNSET;
            any = true;
        }
    return any;
}

static ew_status set_column(ew_task *t, ew_table *edges, const ew_column *given, const size_t *rows, bool clear) {
    ew_column *old = ew_table_find(edges, given->name), taken, column;
    EW_TRY(ew_column_take(t, given, rows, edges->rows, &taken));
    EW_TRY(ew_column_compact(t, &taken, edges->rows));
    if (!old)
        return ew_table_add(t, edges, taken);
    column = taken;
    if (!clear && mark_unset(given, rows, edges->rows, &taken))
        EW_TRY(ew_upsert_column(t, &(ew_upsert){edges->rows, edges->rows, edges->rows, .in_place = true}, old, &taken,
                                &column));
    *old = column;
    return EW_OK;
}

ew_status ew_update_edges(ew_task *t, ew_dataset *d, const ew_dataset *more, ew_edge_update how) {
    if (more->edges.count == 2)
        return ew_fail_param(t, EW_INVALID_INPUT, "update", "There is no column to set, besides the two ends.");
    ew_dataset with_ends = *d;
    matching m = {&with_ends, more, how};
    size_t lacking = 0;
    EW_TRY(ew_dataset_load_ends(t, &with_ends));
    EW_NEW(t, m.found, d->edges.rows);
    ew_scope scope = ew_scope_open(t);
    EW_TRY(match_rows(t, &m));
    ew_scope_close(t, scope);
    for (size_t e = 0; e < d->edges.rows; e++)
        lacking += m.found[e] == EW_NO_ROW;
    if (lacking && !how.clear)
        EW_TRY(ew_note_lacking(t, "Edges", lacking));
    d->memo = (ew_memo){0};
    EW_TRY(ew_dataset_unshare(t, d));
    for (const ew_column *c = more->edges.columns + 2; c < more->edges.columns + more->edges.count; c++)
        EW_TRY(set_column(t, &d->edges, c, m.found, how.clear));
    ew_complete_weights(d, more);
    return EW_OK;
}
