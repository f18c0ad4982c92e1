#include "core/dataset/view.h"

#include <assert.h>
#include <math.h>

/* Sums of values, and their products with counts of nodes, must stay far from overflow. */
static const double MAX_VALUE = 1e150;

/* A column of nodes that would take more than this share of the budget is read in slices. Shorter ones are loaded,
 * and so serve the next view too. */
enum { LOADED_SHARE = 64 };

typedef struct view_request {
    const ew_dataset *dataset;
    ew_view_spec spec;
    ew_status (*make)(ew_task *t, const struct view_request *r, const ew_edge_list *edges, const void **value);
    const ew_graph *graph; /* the view itself, when its edge rows are asked for */
} view_request;

/* The columns that a view is built from. */
typedef struct {
    const ew_dataset *dataset;
    ew_view_spec spec;
    ew_column columns[3]; /* sources, targets and, if the view has them, values */
} view_input;

static ew_status refuse_value(ew_task *t, const view_input *in, ew_node source, ew_node target, double value) {
    const ew_strings *ids = &in->dataset->node_ids;
    const char *role = in->spec.lengths ? "length" : "weight";
    const char *rule = "This algorithm cannot use negative weights; weight=none ignores them";
    if (value > MAX_VALUE || (value < 0 && in->spec.negative))
        rule = "Values beyond ±1e150 would overflow; scale them down";
    else if (in->spec.lengths)
        rule = in->spec.negative ? "Every edge needs a length" : "Every edge needs a length of zero or more";
    else if (isnan(value))
        rule = "Every edge needs a weight; weight=none ignores them";
    const char *found = isnan(value) ? "no value" : ew_format(t, "the %s %g", role, value);
    if (!found)
        return ew_failure(t);
    return ew_fail_param(t, EW_INVALID_INPUT, role, "The edge from '%.*s' to '%.*s' has %s in the column '%s'. %s.",
                         EW_SHOW(ew_string(ids, source)), EW_SHOW(ew_string(ids, target)), found, in->spec.column,
                         rule);
}

/* Reads and checks the value of each edge of a slice. */
static ew_status read_values(ew_task *t, const view_input *in, size_t first, ew_edge_list *slice) {
    const char *weight = in->dataset->weight;
    ew_column column;
    const double *values;
    EW_TRY(ew_column_slice(t, &in->columns[2], first, slice->count, &column));
    EW_TRY(ew_column_numbers(t, &column, slice->count, &values));
    bool copied = values != column.values;
    bool empty_is_one = !in->spec.lengths || (weight && strcmp(weight, column.name) == 0);
    for (size_t e = 0; e < slice->count; e++) {
        if (copied && empty_is_one && isnan(values[e]))
            ((double *)values)[e] = 1;
        bool good = values[e] >= (in->spec.negative ? -MAX_VALUE : 0) && values[e] <= MAX_VALUE;
        if (!good && (in->spec.loops || slice->sources[e] != slice->targets[e]))
            return refuse_value(t, in, slice->sources[e], slice->targets[e], values[e]);
    }
    slice->values = values;
    return EW_OK;
}

static ew_status read_edges(ew_task *t, const void *input, size_t first, ew_edge_list *slice) {
    const view_input *in = input;
    ew_column sources, targets;
    EW_TRY(ew_column_slice(t, &in->columns[0], first, slice->count, &sources));
    EW_TRY(ew_column_slice(t, &in->columns[1], first, slice->count, &targets));
    slice->sources = sources.values;
    slice->targets = targets.values;
    if (in->spec.column)
        EW_TRY(read_values(t, in, first, slice));
    if (in->spec.direction == EW_REVERSED)
        EW_SWAP(slice->sources, slice->targets);
    return EW_OK;
}

ew_status ew_list_edges(ew_task *t, const ew_dataset *d, ew_view_spec spec, ew_edge_list *edges) {
    view_input *in;
    EW_NEW(t, in, 1);
    *in = (view_input){d, spec, {d->edges.columns[0], d->edges.columns[1]}};
    if (spec.column) {
        const ew_column *values;
        EW_TRY(ew_table_require(t, &d->edges, "edge", spec.lengths ? "length" : "weight", spec.column, &values));
        in->columns[2] = *values;
        if (values->shape != EW_SCALAR)
            return ew_column_numbers(t, values, 0, &(const double *){NULL}); /* which refuses it */
    }
    *edges = (ew_edge_list){.n = d->node_ids.count,
                            .count = d->edges.rows,
                            .directed = spec.direction != EW_UNDIRECTED,
                            .loops = spec.loops,
                            .take_min = spec.lengths,
                            .context = in,
                            .valued = spec.column != NULL};
    bool is_short = d->edges.rows * sizeof(ew_node) <= t->budget->limit / LOADED_SHARE;
    for (ew_column *c = in->columns; c < in->columns + 2 + edges->valued; c++)
        if (!is_short && c->source && c->source->read)
            edges->read = read_edges;
        else
            EW_TRY(ew_column_load(t, c));
    return edges->read ? EW_OK : read_edges(t, in, 0, edges);
}

/* Reads the edges in order. Given `found`, it stops at the first negative value, or without values the first loop. */
static ew_status scan_edges(ew_task *t, const ew_edge_list *edges, bool *found) {
    for (size_t first = 0; first < edges->count && !(found && *found); first += EW_SLICE_ROWS) {
        ew_scope scope = ew_scope_open(t);
        ew_edge_list slice = {.count = EW_MIN(EW_SLICE_ROWS, edges->count - first)};
        EW_TRY(read_edges(t, edges->context, first, &slice));
        for (size_t e = 0; found && e < slice.count; e++)
            if (slice.values ? slice.values[e] < 0 : slice.sources[e] == slice.targets[e])
                *found = true;
        ew_scope_close(t, scope);
    }
    return EW_OK;
}

/* What reading the edges takes belongs to a task of its own, so that the value does not keep it. */
static ew_status build_from_edges(ew_task *t, const void *request, const void **value) {
    const view_request *r = request;
    ew_task reader;
    ew_edge_list edges;
    ew_task_open_child(&reader, t);
    reader.for_cache = false;
    ew_status status = ew_list_edges(&reader, r->dataset, r->spec, &edges);
    if (status == EW_OK && (status = r->make(t, r, &edges, value)) == EW_INVALID_INPUT && edges.read) {
        ew_task_recover(t); /* which slice fails first depends on the threads, and the error must not */
        status = scan_edges(&reader, &edges, NULL);
        assert(status != EW_OK);
    }
    ew_task_close(&reader);
    return status;
}

static ew_status make_view(ew_task *t, const view_request *r, const ew_edge_list *edges, const void **value) {
    ew_graph *g;
    EW_NEW(t, g, 1);
    *value = g;
    return ew_graph_from_edges(t, edges, g);
}

static ew_status make_edge_rows(ew_task *t, const view_request *r, const ew_edge_list *edges, const void **value) {
    ew_edge_rows *rows;
    EW_NEW(t, rows, 1);
    *value = rows;
    return ew_edge_rows_of(t, edges, r->graph, rows);
}

static ew_status find_by_scan(ew_task *t, const view_request *r, const ew_edge_list *edges, const void **value) {
    bool *found;
    EW_NEW(t, found, 1);
    *value = found;
    return scan_edges(t, edges, found);
}

/* Specs that mean the same on this dataset become the same, and so get one key. */
static ew_status key_of(ew_task *t, const ew_dataset *d, ew_view_spec *spec, const char *name, const char **key) {
    const void *has_loops;
    if (!d->directed)
        spec->direction = EW_UNDIRECTED;
    if (spec->loops && d->memo.get) {
        EW_TRY(ew_remember_with_edges(t, d, "has loops", build_from_edges, &(view_request){d, {0}, find_by_scan},
                                      &has_loops));
        spec->loops = *(const bool *)has_loops;
    }
    const char *values = !spec->column ? "none" : spec->negative ? "signed" : spec->lengths ? "lengths" : "weights";
    *key = ew_format(t, "%s %d %d %s %s", name, spec->direction, spec->loops, values, spec->column ? spec->column : "");
    return *key ? EW_OK : ew_failure(t);
}

ew_status ew_has_negative_lengths(ew_task *t, const ew_dataset *d, const char *column, bool *negative) {
    ew_view_spec spec = {.column = column, .lengths = true, .negative = true};
    const void *found;
    const char *key;
    EW_TRY(key_of(t, d, &spec, "has negative", &key));
    EW_TRY(ew_remember_with_edges(t, d, key, build_from_edges, &(view_request){d, spec, find_by_scan}, &found));
    *negative = *(const bool *)found;
    return EW_OK;
}

ew_status ew_view(ew_task *t, const ew_dataset *d, ew_view_spec spec, const ew_graph **g) {
    const void *value;
    const char *key;
    EW_TRY(key_of(t, d, &spec, "view", &key));
    EW_TRY(ew_remember_with_edges(t, d, key, build_from_edges, &(view_request){d, spec, make_view}, &value));
    *g = value;
    return EW_OK;
}

ew_status ew_view_edge_rows(ew_task *t, const ew_dataset *d, ew_view_spec spec, const ew_edge_rows **from) {
    const ew_graph *g;
    const void *value;
    const char *key;
    EW_TRY(ew_view(t, d, spec, &g));
    EW_TRY(key_of(t, d, &spec, "edge rows", &key));
    EW_TRY(ew_remember_with_edges(t, d, key, build_from_edges, &(view_request){d, spec, make_edge_rows, g}, &value));
    *from = value;
    return EW_OK;
}

ew_status ew_view_remember(ew_task *t, const ew_dataset *d, ew_view_spec spec, const char *name, ew_memo_build *build,
                           const void **value) {
    const ew_graph *g;
    const char *key;
    EW_TRY(ew_view(t, d, spec, &g));
    EW_TRY(key_of(t, d, &spec, name, &key));
    return ew_remember_with_edges(t, d, key, build, g, value);
}
