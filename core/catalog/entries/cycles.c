#include "core/paths/cycles.h"
#include "core/catalog/list_result.h"
#include "core/catalog/path_args.h"

/* The query points to `through` and `timing` if it has them. */
typedef struct {
    ew_cycle_query query;
    ew_node_list through;
    ew_timing timing;
    const ew_column *times; /* or NULL */
    ew_table shown;         /* the edge columns to show along each cycle */
    bool by_node;
} question;

typedef struct {
    const ew_input *in;
    const ew_timeline *timeline;
} scheduling;

static ew_status build_schedule(ew_task *t, const void *context, const void **value) {
    const scheduling *s = context;
    ew_direction direction = ew_input_direction(s->in);
    ew_schedule *schedule;
    EW_NEW(t, schedule, 1);
    *value = schedule;
    return ew_schedule_of(t, s->timeline, s->in->graph, direction != EW_REVERSED, direction != EW_STORED, schedule);
}

/* Text that reads as numbers can stand for times, and is then subtracted as those. */
static ew_status read_max_duration(ew_task *t, const ew_input *in, question *q) {
    q->timing.times = q->times;
    q->timing.max_duration = ew_arg_number(in, "max_duration");
    if (!ew_is_coded(q->times->type))
        return EW_OK;
    const double *numbers;
    EW_TRY(ew_column_numbers(t, q->times, in->dataset->edges.rows, &numbers));
    q->timing.times = ew_copy(t, &(ew_column){.type = EW_F64, .values = (double *)numbers}, sizeof(ew_column));
    return q->timing.times ? EW_OK : ew_failure(t);
}

static ew_status read_timing(ew_task *t, const ew_input *in, question *q) {
    EW_TRY(ew_arg_column(t, in, "time", &q->times));
    if (!q->times && ew_arg_given(in, "max_duration"))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "max_duration",
                             "'max_duration' needs 'time', the edge column that it is measured in.");
    if (!q->times)
        return EW_OK;
    scheduling s = {in};
    const void *schedule;
    const char *key = ew_format(t, "schedule %d %s", ew_input_direction(in), q->times->name);
    EW_TRY(key ? ew_input_timeline(t, in, q->times, &s.timeline) : ew_failure(t));
    EW_TRY(ew_remember(t, in->dataset, key, build_schedule, &s, &schedule));
    q->timing.schedule = schedule;
    q->query.timing = &q->timing;
    return ew_arg_given(in, "max_duration") ? read_max_duration(t, in, q) : EW_OK;
}

static ew_status read_shown(ew_task *t, const ew_input *in, question *q) {
    EW_TRY(ew_arg_columns(t, in, "edge_columns", &q->shown));
    if (q->shown.count && q->by_node)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "edge_columns",
                             "With by=node no cycle is listed, so leave out 'edge_columns'.");
    for (const ew_column *c = q->shown.columns; c < q->shown.columns + q->shown.count; c++)
        if (c->shape != EW_SCALAR)
            return ew_fail_param(t, EW_INVALID_PARAMETER, "edge_columns",
                                 "The column '%.120s' holds vectors; 'edge_columns' needs one value for each edge.",
                                 c->name);
    return EW_OK;
}

static ew_status read_question(ew_task *t, const ew_input *in, question *q) {
    int64_t min = ew_arg_integer(in, "min_length"), max = ew_arg_integer(in, "max_length");
    ew_node *nodes;
    if (min > max)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "max_length",
                             "'min_length' is %lld, so 'max_length' must be that or more, and not %lld.",
                             (long long)min, (long long)max);
    *q = (question){{in->graph, NULL, (uint32_t)EW_MIN(min, UINT32_MAX), (uint32_t)EW_MIN(max, UINT32_MAX)},
                    .by_node = strcmp(ew_arg_text(in, "by"), "node") == 0};
    EW_TRY(ew_arg_nodes(t, in, "nodes", &nodes, &q->through.count));
    q->through.nodes = nodes;
    q->query.through = nodes ? &q->through : NULL;
    EW_TRY(read_shown(t, in, q));
    EW_TRY(read_timing(t, in, q));
    return ew_input_reversed(t, in, &q->query.reversed);
}

/* A list of the edges' values for each cycle. A list cannot have gaps, so it is null if any of them is. */
static ew_status add_along(ew_task *t, const ew_column *column, const char *name, const ew_node_lists *cycles,
                           const size_t *rows, ew_result *out) {
    ew_column taken;
    uint8_t *nulls = NULL;
    EW_TRY(ew_column_take(t, column, rows, cycles->offsets[cycles->count], &taken));
    size_t size = ew_type_size(taken.type);
    if (taken.nulls)
        EW_NEW(t, nulls, cycles->count);
    for (size_t i = 0; nulls && i < cycles->count; i++) {
        size_t begin = cycles->offsets[i], length = cycles->offsets[i + 1] - begin;
        if ((nulls[i] = memchr(taken.nulls + begin, 1, length) != NULL))
            memset((char *)taken.values + begin * size, 0, length * size);
    }
    while (name && ew_table_find(&out->table, name))
        name = ew_format(t, "edge_%s", name);
    if (!name)
        return ew_failure(t);
    return ew_table_add(t, &out->table,
                        (ew_column){name, taken.type, EW_RAGGED, .values = taken.values, .offsets = cycles->offsets,
                                    .nulls = nulls, .strings = taken.strings});
}

/* The time of each cycle's first edge, or of its `last`. */
static ew_status add_time(ew_task *t, const question *q, const ew_node_lists *cycles, const size_t *rows, bool last,
                          ew_result *out) {
    size_t *picked;
    ew_column taken;
    EW_NEW(t, picked, cycles->count);
    for (size_t i = 0; i < cycles->count; i++)
        picked[i] = rows[cycles->offsets[i + last] - last];
    EW_TRY(ew_column_take(t, q->times, picked, cycles->count, &taken));
    ew_free(t, picked);
    taken.name = last ? "end" : "start";
    taken.alias = NULL;
    return ew_table_add(t, &out->table, taken);
}

static ew_status list_cycles(ew_task *t, const ew_input *in, const question *q, ew_result *out) {
    ew_node_lists cycles;
    const ew_edge_rows *from = NULL;
    size_t *rows;
    if (q->shown.count && !q->times)
        EW_TRY(ew_view_edge_rows(t, in->dataset, in->spec, &from));
    EW_TRY(ew_list_cycles(t, &q->query, &cycles));
    EW_TRY(ew_start_list_result(t, &cycles, "cycle", "length", out));
    EW_TRY(ew_summarize(t, out, "cycles", json_integer((json_int_t)cycles.count)));
    if (!q->times && !q->shown.count)
        return EW_OK;
    EW_TRY(ew_cycle_edges(t, &q->query, &cycles, from, &rows));
    if (q->times) {
        EW_TRY(add_time(t, q, &cycles, rows, false, out));
        EW_TRY(add_time(t, q, &cycles, rows, true, out));
        EW_TRY(add_along(t, q->times, "times", &cycles, rows, out));
    }
    for (const ew_column *c = q->shown.columns; c < q->shown.columns + q->shown.count; c++)
        EW_TRY(add_along(t, c, c->name, &cycles, rows, out));
    return EW_OK;
}

static ew_status run_cycles(ew_task *t, const ew_input *in, ew_result *out) {
    question q;
    EW_TRY(read_question(t, in, &q));
    if (!q.by_node)
        return ew_blame_bound(t, list_cycles(t, in, &q, out), "max_length", "cycles",
                              "Lower 'max_length', give the 'nodes' that they must pass through, or only count them "
                              "with by=node.");
    int64_t *counts;
    uint64_t total;
    EW_TRY(ew_catalog_start_rows(t, EW_ROW_PER_NODE, in->dataset, out));
    EW_RESULT_SCALARS(t, out, counts, "cycles", EW_I64);
    EW_TRY(ew_count_cycles(t, &q.query, counts, &total));
    return ew_summarize(t, out, "cycles", json_integer((json_int_t)total));
}

EW_ALGORITHM(cycles) = {
    .name = "cycles",
    .group = "links",
    .summary = "Lists the short cycles, such as rings of payments, or counts them for each node.",
    .details =
        "A cycle visits no node twice, and is listed once, as in NetworkX's `simple_cycles`. A loop is a cycle of "
        "length 1, and a directed pair that is linked both ways one of length 2. Repeats of an edge are one edge, so "
        "without direction no cycle has length 2. `max_length` has a default, unlike in NetworkX, because the number "
        "of cycles grows exponentially with it. If they do not fit in the memory budget the job is refused.\n\n"
        "With `time`, a cycle counts only if it can be travelled from one of its nodes with each edge strictly later "
        "than the one before. Every repeat of an edge is a chance of its own. The row shows the round that ends first, "
        "from the node at which it starts. Without `time`, `edge_columns` shows the first of repeated edges.\n\n"
        "`by=node` stores no cycle, so only time limits it. In a list of features, `cycles` means that count.\n\n"
        "Each cycle is found from its node of highest degree (Chiba and Nishizeki 1985), by searches forwards and "
        "backwards that meet in the middle.",
    .example = "max_length=3",
    .view = EW_VIEW_LOOPS,
    .params =
        (const ew_param[]){
            {"max_length", EW_PARAM_INTEGER, "The most edges that a cycle may have.", "4", "[1, inf)"},
            {"min_length", EW_PARAM_INTEGER, "The fewest; 3 leaves out loops and pairs.", "1", "[1, inf)"},
            {"nodes", EW_PARAM_NODE, "Only the cycles through at least one of these nodes.", .list = true},
            {"time", EW_PARAM_EDGE_COLUMN, "An edge column of times or numbers, which must rise along a cycle."},
            {"max_duration", EW_PARAM_NUMBER,
             "With `time`: the most from a cycle's first edge to its last, in seconds, or in the units of a column "
             "of numbers.",
             .range = "[0, inf)"},
            {"edge_columns", EW_PARAM_EDGE_COLUMN, "Edge columns to show along each cycle, such as an amount.",
             .list = true},
            {"by", EW_PARAM_TEXT, "Give a row for each cycle, or a count for each node.", "cycle",
             .choices = "cycle|node"},
            {0}},
    .rows = EW_ROWS_OTHER,
    .columns =
        (const ew_field[]){
            {"cycle", "vector", "The ids of its nodes, in order. An edge leads from the last back to the first."},
            {"length", "integer", "How many edges it has."},
            {"start", "time", "With `time`: that of its first edge, as the column has it."},
            {"end", "time", "With `time`: that of its last edge."},
            {"times", "vector", "With `time`: those of all its edges."},
            {"COLUMN", "vector",
             "For each of `edge_columns`: its value on the edge that leaves each node; null if one of them has none. "
             "A name that is taken gets `edge_` before it."},
            {"node", "text", "With `by=node`: the node's id."},
            {"cycles", "integer", "With `by=node`: how many of the cycles it lies on."},
            {0}},
    .summary_fields = (const ew_field[]){{"cycles", "integer", "How many there are."}, {0}},
    .run = run_cycles,
    .view_only = true,
};
