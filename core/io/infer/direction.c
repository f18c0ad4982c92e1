/* Whether a graph is directed, and whether its file is mirrored. A mirrored file lists each edge of an undirected
 * graph both ways, as a-b and b-a. Storing both would double every weight, so such pairs are folded into one row. */
#include "core/dataset/mirror.h"
#include "core/io/infer/infer.h"

/* Above this share of mirrored edges, a weighted file was probably meant to be wholly so. */
static const double NEARLY_MIRRORED = 0.9;

/* An edge's own direction, or else that of its file. */
static ew_choice direction_of(const ew_builder *builder, size_t edge) {
    ew_choice own = edge < builder->directions.size ? ((const uint8_t *)builder->directions.data)[edge] : EW_UNSAID;
    return own ? own : builder->directed;
}

/* Gephi's column `Type` says Directed or Undirected, and is no kind of edge, unless the graph has such kinds. */
static ew_status take_type_column(ew_task *t, ew_builder *builder, ew_table *edges) {
    ew_column *type = ew_table_find(edges, "type");
    if (!type || type->type != EW_TEXT || type->strings.count == 0 ||
        (builder->graph && ew_table_find(&builder->graph->edges, "type")))
        return EW_OK;
    for (uint32_t i = 0; i < type->strings.count; i++)
        if (!ew_text_is(ew_string(&type->strings, i), "directed") &&
            !ew_text_is(ew_string(&type->strings, i), "undirected"))
            return EW_OK;
    for (size_t e = 0; e < edges->rows; e++)
        if (!ew_is_null(type, e))
            EW_TRY(ew_builder_direct(t, builder, e, ew_text_is(ew_element_text(type, e), "directed")));
    memmove(type, type + 1, (size_t)(edges->columns + --edges->count - type) * sizeof *type);
    return EW_OK;
}

/* Of the columns from `first` on. One at a time, so that only one is held twice. */
static ew_status take_rows(ew_task *t, ew_table *edges, uint32_t first, const size_t *rows, size_t count) {
    for (ew_column *c = edges->columns + first; c < edges->columns + edges->count; c++) {
        ew_column old = *c;
        EW_TRY(ew_column_take(t, &old, rows, count, c));
        ew_free(t, old.values);
        ew_free(t, old.offsets);
        ew_free(t, old.nulls);
    }
    edges->rows = count;
    ew_free(t, rows);
    return EW_OK;
}

/* A directed graph stores an undirected edge as two rows. This appends the reverse of each, but for self-loops. */
static ew_status add_reverse_edges(ew_task *t, const ew_builder *builder, ew_dataset *dataset) {
    size_t *rows, before = dataset->edges.rows, count = before;
    EW_TRY(ew_dataset_load_ends(t, dataset));
    EW_NEW(t, rows, 2 * before);
    for (size_t e = 0; e < before; e++) {
        rows[e] = e;
        if (direction_of(builder, e) == EW_NO && ew_sources(dataset)[e] != ew_targets(dataset)[e])
            rows[count++] = e;
    }
    EW_TRY(take_rows(t, &dataset->edges, 0, rows, count));
    ew_node *sources = dataset->edges.columns[0].values, *targets = dataset->edges.columns[1].values;
    for (size_t e = before; e < count; e++)
        EW_SWAP(sources[e], targets[e]);
    return ew_note(t, "The graph is directed, so its undirected edges were stored both ways: %zu.", count - before);
}

/* Gives the table new ends, those of the rows that are marked in `keep`. Spooled ones are never all in memory. */
static ew_status keep_ends(ew_task *t, const ew_spool *spool, ew_table *edges, const uint8_t *keep) {
    const ew_column old[2] = {edges->columns[0], edges->columns[1]};
    ew_ends kept = {spool};
    for (int side = 0; side < 2; side++) /* so that the scopes below do not own them */
        EW_TRY(ew_buffer_reserve(t, &kept.held[side], 1));
    for (size_t first = 0; first < edges->rows; first += EW_SLICE_ROWS) {
        size_t count = EW_MIN(EW_SLICE_ROWS, edges->rows - first);
        ew_scope scope = ew_scope_open(t);
        for (int side = 0; side < 2; side++) {
            ew_buffer *held = &kept.held[side];
            ew_column slice;
            EW_TRY(ew_column_slice(t, &old[side], first, count, &slice));
            EW_TRY(ew_buffer_reserve(t, held, count * sizeof(ew_node)));
            ew_node *to = (ew_node *)((char *)held->data + held->size);
            size_t at = 0;
            for (size_t e = 0; e < count; at += keep[first + e++])
                to[at] = ((const ew_node *)slice.values)[e];
            held->size += at * sizeof(ew_node);
        }
        ew_scope_close(t, scope);
        EW_TRY(ew_ends_spool(t, &kept));
    }
    for (int side = 0; side < 2 && !old[side].source; side++)
        ew_free(t, old[side].values);
    return ew_ends_finish(t, &kept, edges);
}

/* Of the edges that a file lists both ways, leaves only the copy that is marked in `keep`. */
static ew_status drop_mirrors(ew_task *t, ew_builder *builder, ew_table *edges, const uint8_t *keep) {
    size_t *rows = NULL, count = 0;
    for (size_t e = 0; e < edges->rows; e++)
        count += keep[e];
    EW_TRY(ew_note(t, "The file is mirrored, so edges that it lists both ways were stored once: %zu.",
                   edges->rows - count));
    builder->used.mirrored = EW_YES;
    EW_TRY(keep_ends(t, builder->ends.spool, edges, keep));
    if (edges->count > 2) {
        EW_NEW(t, rows, count + 1);
        for (size_t e = 0, at = 0; e < edges->rows; at += keep[e++])
            rows[at] = e;
    }
    return take_rows(t, edges, 2, rows, count);
}

/* What the request says of mirroring, or else what an earlier one said. */
static ew_choice told_mirrored(const ew_builder *builder) {
    return builder->options.mirrored ? builder->options.mirrored : builder->told.mirrored;
}

static bool any_column(const char *name) {
    return true;
}

static bool is_not_id(const char *name) {
    static const char *const ids[] = {"id", "~id", "_id", "key", "edge_id", "edgeid"};
    for (size_t i = 0; i < EW_COUNT(ids); i++)
        if (strcasecmp(name, ids[i]) == 0)
            return false;
    return true;
}

static bool is_type_or_time(const char *name) {
    return strcmp(name, "type") == 0 || strcmp(name, "time") == 0;
}

typedef struct {
    double share;  /* of the rows that have a mirror */
    uint8_t *keep; /* for each row, whether it stays if the pairs are folded */
} mirrors;

/* An edge and its mirror must agree in the columns whose names `must_agree` accepts. */
static ew_status find_mirrors_in(ew_task *t, const ew_dataset *dataset, bool (*must_agree)(const char *),
                                 double min_share, mirrors *found) {
    const ew_table *edges = &dataset->edges;
    ew_column *alike;
    EW_NEW(t, alike, edges->count);
    ew_mirror_search search = {edges->rows, edges->columns, alike};
    for (uint32_t i = 2; i < edges->count; i++)
        if (must_agree(edges->columns[i].name))
            alike[search.alike_count++] = edges->columns[i];
    return ew_find_mirrors(t, &search, min_share, &found->share, &found->keep);
}

/* Unasked, rows are folded only if nothing is lost. Where the user says that the file is mirrored, the first of two
 * rows counts, but edges of different types or times are still different edges. */
static ew_status find_mirrors(ew_task *t, const ew_builder *builder, const ew_dataset *dataset, mirrors *found) {
    return told_mirrored(builder) == EW_YES ? find_mirrors_in(t, dataset, is_type_or_time, 0, found)
                                            : find_mirrors_in(t, dataset, any_column, NEARLY_MIRRORED, found);
}

/* Some exports give the two directions of an edge different ids. Folding them would lose one, so the user is only
 * told. */
static ew_status note_mirrors_with_ids(ew_task *t, const ew_dataset *dataset) {
    const ew_column *id = dataset->edges.columns, *end = id + dataset->edges.count;
    while (id < end && is_not_id(id->name))
        id++;
    mirrors found = {0};
    if (id < end)
        EW_TRY(find_mirrors_in(t, dataset, is_not_id, NEARLY_MIRRORED, &found));
    ew_free(t, found.keep);
    if (found.share <= NEARLY_MIRRORED)
        return EW_OK;
    return ew_note(t,
                   "Edges are listed both ways and differ only in '%s'. All rows were kept, so their weights add up. "
                   "Send mirrored=true to store each such pair once.",
                   id->name);
}

static ew_status refuse_nearly_mirrored(ew_task *t, const ew_builder *builder, double share) {
    bool may_be_directed = !builder->graph && !builder->options.directed && !builder->symmetric;
    ew_record_error(t, EW_AMBIGUOUS_INPUT, 0, "mirrored",
                    "%.1f%% of the edges are listed both ways with equal weights, but not all. Send mirrored=true to "
                    "store such pairs once, or mirrored=false to add their weights up.%s",
                    EW_MIN(100 * share, 99.9),
                    may_be_directed ? " If the edges have a direction, send directed=true." : "");
    (void)ew_suggest(t, "mirrored", "true");
    (void)ew_suggest(t, "mirrored", "false");
    return may_be_directed ? ew_suggest(t, "directed", "true") : EW_AMBIGUOUS_INPUT;
}

/* A wholly mirrored file is folded. One that is nearly so may be a mirrored file with slips, or a list of flows that
 * often happen to be equal. With weights the two give different graphs, so the user must choose. */
static ew_status resolve_mirrors(ew_task *t, ew_builder *builder, ew_dataset *dataset, mirrors found) {
    if (found.share == 1 || (told_mirrored(builder) == EW_YES && found.share > 0))
        return drop_mirrors(t, builder, &dataset->edges, found.keep);
    if (found.share > NEARLY_MIRRORED && dataset->weight)
        return refuse_nearly_mirrored(t, builder, found.share);
    return note_mirrors_with_ids(t, dataset);
}

/* An existing graph keeps its direction. A new one takes that of the request, or else what the file has `declared`. */
static ew_status choose_direction(ew_task *t, const ew_builder *builder, ew_choice declared, bool *directed) {
    ew_choice chosen = builder->options.directed ? builder->options.directed : declared;
    *directed = builder->graph ? builder->graph->directed : chosen == EW_YES;
    if (builder->graph && builder->options.directed && *directed != (chosen == EW_YES)) {
        ew_record_error_with(t, EW_REPLACE_GRAPH, EW_INVALID_PARAMETER, 0, "directed",
                             "The graph is %s, and adding edges cannot change that.",
                             *directed ? "directed" : "undirected");
        return EW_INVALID_PARAMETER;
    }
    if (builder->graph && !*directed && chosen == EW_YES)
        return ew_note(t, "The graph is undirected, so the direction that the file declares was ignored.");
    if (!builder->graph && !chosen)
        return ew_note(t,
                       "The file declares no direction, so the graph is undirected. Send directed=true if it has one.");
    return EW_OK;
}

ew_status ew_infer_direction(ew_task *t, ew_builder *builder, ew_dataset *dataset) {
    EW_TRY(take_type_column(t, builder, &dataset->edges));

    /* Which directions occur. That of the file counts if some edge has none of its own. One directed edge makes the
     * file directed. */
    bool has[EW_YES + 1] = {0};
    has[builder->directed] = builder->directions.size < builder->edges || builder->edges == 0;
    for (size_t e = 0; e < builder->directions.size; e++)
        has[direction_of(builder, e)] = true;
    ew_choice declared = has[EW_YES] ? EW_YES : has[EW_NO] ? EW_NO : EW_UNSAID;

    /* A matrix, or a SNAP file that calls itself directed, is taken for undirected if it is wholly mirrored. */
    mirrors found = {0};
    bool only_hinted = builder->unless_mirrored && !builder->options.directed && !builder->graph;
    if (only_hinted)
        EW_TRY(find_mirrors(t, builder, dataset, &found));
    EW_TRY(choose_direction(t, builder, found.share == 1 ? EW_NO : declared, &dataset->directed));
    builder->used.directed = dataset->directed ? EW_YES : EW_NO;
    builder->used.mirrored = builder->options.mirrored;

    if (dataset->directed && builder->options.mirrored == EW_YES)
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, "mirrored",
            "Only an undirected graph can be mirrored. Send directed=false too, or leave 'mirrored' out.");

    /* Undirected edges run both ways among directed ones, of this file or of the graph. But directed=true on a file
     * that has no directed edge says that the file is wrong, and that each row runs one way. */
    if (dataset->directed && has[EW_NO] && (has[EW_YES] || (builder->graph && !builder->options.directed)))
        EW_TRY(add_reverse_edges(t, builder, dataset));

    /* Unasked, an append is folded only if earlier files were. */
    bool may_fold = told_mirrored(builder) ? told_mirrored(builder) == EW_YES
                                           : !builder->graph || builder->earlier.mirrored == EW_YES;
    if (!dataset->directed && may_fold) {
        if (!only_hinted)
            EW_TRY(find_mirrors(t, builder, dataset, &found));
        EW_TRY(resolve_mirrors(t, builder, dataset, found));
    }
    ew_free(t, found.keep);
    ew_free(t, builder->directions.data);
    return EW_OK;
}
