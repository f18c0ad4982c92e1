/* Making a graph from a file, from a job's result, or as a copy of another. */
#include "core/catalog/filters.h"
#include "server/http/filtering.h"
#include "server/http/graphs.h"
#include "server/http/reading.h"

static const ew_param copy_params[] = {
    {"graph", EW_PARAM_GRAPH, "A graph to copy in place of the file, less what the filters drop."},
    EW_GRAPH_FILTER_PARAMS,
    {0}};

/* A copy takes the filters and nothing else, and only a copy takes them. */
static ew_status refuse_strangers(ew_task *t, json_t *args, bool copies) {
    const char *name;
    json_t *value;
    json_object_foreach(args, name, value) {
        if (copies != (ew_param_find((ew_param_lists){copy_params, NULL}, name) != NULL))
            return ew_fail_param(t, EW_INVALID_PARAMETER, name,
                                 copies ? "'%s' does not apply to a copy, which takes only filters."
                                        : "'%s' filters a copy, so it needs 'graph'.",
                                 name);
    }
    return EW_OK;
}

static ew_status upload_graph(ew_task *t, ew_request *r) {
    ew_graph_write write = ew_graph_write_of(r);
    ew_written written;
    bool copies = json_object_get(r->args, "graph");
    EW_TRY(refuse_strangers(t, r->args, copies));
    EW_TRY(ew_find_stand_in(t, r, &write));
    ew_begin_filtering(r);
    EW_TRY(ew_end_filtering(r, (copies ? ew_copy_graph : ew_write_graph_from_file)(t, &write, &written)));
    return ew_reply_written(r, written);
}

EW_ROUTES(upload) = {
    {"PUT", "/v1/graphs/{name}", upload_graph, EW_NEEDS_WRITE, EW_FILE_BODY,
     .params = {ew_file_params, ew_edge_file_params, copy_params}},
    {0},
};
