#include "core/link/candidates.h"

#include <assert.h>

#include "core/graph/degree_order.h"
#include "core/link/candidate_search.h"

enum { SOURCES_IN_PIECE = 64 };

/* What a piece found, in bytes of its slot's buffer. */
typedef struct {
    unsigned slot;
    size_t begin, end;
} segment;

typedef struct {
    ew_candidate_search shared;
    ew_pieces pieces;
    segment *segments; /* one for each piece, and one more for the best overall */
} search;

static ew_status build_by_degree(ew_task *t, const void *g, const void **value) {
    ew_node *nodes;
    EW_TRY(ew_nodes_by_degree(t, g, true, &nodes));
    *value = nodes;
    return EW_OK;
}

/* The graph's rows, each sorted by its nodes' degrees. */
static ew_status build_rows_by_degree(ew_task *t, const void *graph, const void **value) {
    const ew_graph *g = graph;
    ew_node *rows, *nodes;
    uint32_t *filled;
    EW_NEW(t, rows, ew_entries(g));
    ew_scope scope = ew_scope_open(t);
    EW_NEW(t, filled, g->n);
    EW_TRY(ew_nodes_by_degree(t, g, false, &nodes));
    size_t unchecked = 0;
    for (const ew_node *v = nodes; v < nodes + g->n; v++) {
        for (const ew_node *u = ew_neighbors(g, *v), *end = u + ew_degree(g, *v); u < end; u++)
            rows[g->offsets[*u] + filled[*u]++] = *v;
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, *v)));
    }
    ew_scope_close(t, scope);
    *value = rows;
    return EW_OK;
}

static ew_status list_targets_by_degree(ew_task *t, ew_candidate_search *f, const ew_node *all) {
    ew_node *offered;
    f->by_degree = all;
    f->by_degree_count = f->graph->n;
    if (!all || !f->query.targets)
        return EW_OK;
    EW_NEW(t, offered, f->graph->n);
    f->by_degree = offered;
    f->by_degree_count = 0;
    for (const ew_node *v = all; v < all + f->graph->n; v++)
        if (f->query.targets[*v])
            offered[f->by_degree_count++] = *v;
    return EW_OK;
}

static ew_status scale_weights(ew_task *t, const ew_dataset *d, ew_view_spec spec, ew_candidate_search *f) {
    ew_graph *scaled;
    EW_TRY(ew_unit_weights_of(t, d, spec, &f->unit));
    EW_NEW(t, scaled, 1);
    *scaled = *f->graph;
    scaled->values = f->unit->values;
    f->graph = scaled;
    return EW_OK;
}

static ew_status load_graphs(ew_task *t, const ew_link_setup *s, ew_candidate_search *f) {
    ew_link_metric metric = f->query.metric;
    ew_view_spec spec = ew_link_spec(s, metric);
    const void *nodes = NULL, *rows = NULL;
    EW_TRY(ew_view(t, s->dataset, spec, &f->graph));
    f->plain = f->graph;
    if (!f->query.similar && (f->graph->directed || f->graph->values))
        EW_TRY(ew_link_graph(t, s->dataset, &f->plain));
    if (ew_link_metrics[metric].family == EW_OF_DEGREES)
        EW_TRY(ew_view_remember(t, s->dataset, spec, "nodes by degree", build_by_degree, &nodes));
    if (metric == EW_WEIGHTED_COSINE)
        EW_TRY(scale_weights(t, s->dataset, spec, f));
    else if (ew_link_metrics[metric].family == EW_OF_COMMON_NEIGHBORS && ew_link_metrics[metric].formula)
        EW_TRY(ew_view_remember(t, s->dataset, spec, "rows by degree", build_rows_by_degree, &rows));
    EW_TRY(list_targets_by_degree(t, f, nodes));
    f->rows_by_degree = rows;
    return f->query.similar ? EW_OK : ew_link_types_of(t, s->dataset, &f->types);
}

/* Replaces the query's nodes by a list that has each source once. */
static ew_status list_sources(ew_task *t, ew_candidate_search *f) {
    ew_candidate_query *q = &f->query;
    size_t given = q->nodes ? q->count : f->graph->n;
    ew_node *sources;
    EW_NEW(t, sources, given + 1);
    EW_NEW(t, f->is_source, f->graph->n);
    q->count = 0;
    for (size_t i = 0; i < given; i++) {
        ew_node u = sources[q->count] = q->nodes ? q->nodes[i] : (ew_node)i;
        q->count += !f->is_source[u];
        f->is_source[u] = true;
    }
    q->nodes = sources;
    return EW_OK;
}

static ew_status open_slot(ew_task *t, const ew_candidate_search *f, ew_candidate_slot *slot) {
    slot->best.k = slot->trial.k = f->query.top;
    if (f->series || f->by_degree)
        return EW_OK;
    if (f->query.metric == EW_DISTANCE)
        return ew_path_search_open(t, f->graph, &slot->search);
    EW_TRY(ew_accumulators_open(t, f->graph, 1, &slot->accumulator));
    slot->accumulator->max_row = f->query.max_row ? f->query.max_row : UINT32_MAX;
    return EW_OK;
}

static ew_status open_slots(ew_task *t, const ew_link_setup *s, search *all) {
    ew_candidate_search *f = &all->shared;
    const ew_candidate_query *q = &f->query;
    all->pieces = ew_pieces_of(q->count, SOURCES_IN_PIECE);
    if (q->metric == EW_KATZ)
        EW_TRY(ew_katz_open(t, s, q->count, &all->pieces, &f->series));
    EW_NEW(t, all->segments, all->pieces.count + 1);
    EW_NEW(t, f->slots, ew_slots(t, all->pieces));
    for (unsigned slot = 0; slot < ew_slots(t, all->pieces); slot++)
        EW_TRY(open_slot(t, f, &f->slots[slot]));
    return EW_OK;
}

static ew_status move_best_to_found(ew_task *t, ew_candidate_slot *slot) {
    const ew_keyed *best;
    size_t count;
    EW_TRY(ew_top_k_drain(t, &slot->best, &best, &count));
    return ew_buffer_add(t, &slot->found, best, count * sizeof *best);
}

static ew_status search_sources(const search *all, ew_piece piece) {
    const ew_candidate_search *f = &all->shared;
    ew_candidate_slot *slot = &f->slots[piece.slot];
    size_t begin = slot->found.size;
    EW_TRY(ew_prepare_candidates(f, piece));
    for (size_t i = piece.begin; i < piece.end; i++) {
        EW_TRY(ew_offer_candidates(f, piece, i));
        if (!f->query.overall)
            EW_TRY(move_best_to_found(f->task, slot));
    }
    all->segments[piece.index] = (segment){piece.slot, begin, slot->found.size};
    return EW_OK;
}

static void search_piece(void *context, ew_piece piece) {
    (void)search_sources(context, piece);
}

/* The best of all are among the best of each slot. They become the last segment. */
static ew_status merge_slots(ew_task *t, search *all) {
    ew_candidate_slot *first = all->shared.slots;
    for (const ew_candidate_slot *slot = first + 1; slot < first + ew_slots(t, all->pieces); slot++)
        for (size_t i = 0; i < ew_top_k_count(&slot->best); i++)
            EW_TRY(ew_top_k_offer(t, &first->best, ((const ew_keyed *)slot->best.items.data)[i]));
    EW_TRY(move_best_to_found(t, first));
    all->segments[all->pieces.count] = (segment){0, 0, first->found.size};
    return EW_OK;
}

/* Copies the segments in the order of their pieces, and turns negated distances back. */
static ew_status collect(ew_task *t, const search *all, ew_candidates *found) {
    const segment *last = all->segments + all->pieces.count;
    size_t count = 0;
    for (const segment *s = all->segments; s <= last; s++)
        count += (s->end - s->begin) / sizeof(ew_keyed);
    *found = (ew_candidates){0};
    EW_NEW(t, found->sources, count);
    EW_NEW(t, found->targets, count);
    EW_NEW(t, found->scores, count);
    for (const segment *s = all->segments; s <= last; s++)
        for (size_t i = s->begin / sizeof(ew_keyed); i < s->end / sizeof(ew_keyed); i++, found->count++) {
            ew_link link = ew_link_of_item(((const ew_keyed *)all->shared.slots[s->slot].found.data)[i]);
            found->sources[found->count] = link.source;
            found->targets[found->count] = link.target;
            found->scores[found->count] = fabs(link.score);
        }
    return EW_OK;
}

static ew_status run_search(ew_task *t, search *all, ew_candidates *found) {
    EW_TRY(all->shared.series ? ew_katz_for(t, all->shared.series, all->pieces, search_piece, all)
                              : ew_for_progress(t, all->pieces, search_piece, all));
    if (all->shared.query.overall)
        EW_TRY(merge_slots(all->shared.task, all));
    return collect(t, all, found);
}

static ew_status search_in_scratch(ew_task *t, const ew_link_setup *s, const ew_candidate_search *f,
                                   ew_candidates *found) {
    ew_task scratch; /* owns the slots, so that only what is found stays with `t` */
    search all = {*f};
    all.shared.task = &scratch;
    ew_task_open_child(&scratch, t);
    ew_status status = open_slots(&scratch, s, &all);
    if (status == EW_OK)
        status = run_search(t, &all, found);
    ew_task_close(&scratch);
    return status;
}

/* Searches from the last node of each family of twins, whose candidates the others inherit. */
static ew_status search_for_twins(ew_task *t, const ew_link_setup *s, ew_candidate_search *f, ew_twins twins) {
    ew_candidate_search last = *f;
    last.query.top++;
    last.query.nodes = twins.last;
    last.query.count = twins.count;
    last.query.overall = false;
    EW_TRY(search_in_scratch(t, s, &last, &f->inherited));
    EW_NEW(t, f->inherited_from, (size_t)twins.count + 1);
    for (size_t family = 0, i = 0; family < twins.count; f->inherited_from[++family] = i)
        while (i < f->inherited.count && f->inherited.sources[i] == twins.last[family])
            i++;
    f->twins = twins;
    return EW_OK;
}

ew_status ew_link_candidates(ew_task *t, const ew_link_setup *s, const ew_candidate_query *q, ew_candidates *found) {
    assert(q->top > 0 && (q->metric < EW_LINK_METRICS || q->similar));
    ew_candidate_search f = {.query = *q, .types = &(ew_link_types){0}, .steps = s->steps};
    ew_twins twins = {0};
    EW_TRY(load_graphs(t, s, &f));
    EW_TRY(list_sources(t, &f));
    if (q->metric != EW_DISTANCE && !f.by_degree) /* those searches stop early anyway */
        EW_TRY(ew_find_twins(t, f.graph, f.plain, f.types, &f.query, &twins));
    ew_phases phases = ew_phases_begin(t, (double)(twins.count + f.query.count));
    ew_phase(&phases, NULL, twins.count);
    if (twins.count > 0)
        EW_TRY(search_for_twins(t, s, &f, twins));
    ew_phase(&phases, NULL, (double)f.query.count);
    EW_TRY(search_in_scratch(t, s, &f, found));
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_explain_no_candidates(ew_task *t, const ew_link_setup *s, ew_link_metric metric) {
    const ew_link_types *types;
    bool two_steps =
        ew_link_metrics[metric].family == EW_OF_COMMON_NEIGHBORS || (metric == EW_WALK_COUNT && s->steps == 2);
    EW_TRY(ew_link_types_of(t, s->dataset, &types));
    if (types->unlike && two_steps)
        return ew_note(
            t,
            "There are no rows, as %s finds nodes with a neighbour in common. Here those are of types that no "
            "edge joins, such as two items, and so are no candidates. metric=paths3 finds links between "
            "the types, and similarity finds the items that are like each item.",
            ew_link_metric_name(metric));
    return ew_note(t, "There are no rows: every node that %s reaches is a neighbour already%s.",
                   ew_link_metric_name(metric), types->of ? ", or of a type that no edge joins to the source's" : "");
}
