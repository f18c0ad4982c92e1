#include "server/http/reading.h"

#include "core/io/formats.h"
#include "core/io/read.h"
#include "server/graphs/read_options.h"

const ew_param ew_file_params[] = {
    {"format", EW_PARAM_TEXT, "The file's format. By default its content tells.", .choices = EW_READ_FORMATS},
    {"encoding", EW_PARAM_TEXT, "The encoding of a text that is not UTF-8: any name that iconv knows."},
    {"sheet", EW_PARAM_TEXT, "The one sheet of a workbook to read, by name or position from 1."},
    {"header", EW_PARAM_BOOL, "Whether the table's first row names its columns."},
    {"delimiter", EW_PARAM_TEXT, "What splits cells: one character, or comma, semicolon, tab, pipe or space."},
    {"decimal", EW_PARAM_TEXT, "The decimal mark: a point or a comma."},
    {"types", EW_PARAM_TEXT, "Types of columns, as in zip:text,born:time.", .list = true},
    {"time", EW_PARAM_TEXT, "The column, by name or position from 1, to store as `time`."},
    {"time_format", EW_PARAM_TEXT, "How dates are written, as for strptime: %d/%m/%Y."},
    {"node", EW_PARAM_TEXT, "The column of node ids in a node table."},
    {"member", EW_PARAM_TEXT, "The column of member ids."},
    {"job", EW_PARAM_JOB, "A finished job, by id or name, whose result stands in place of the file."},
    {"columns", EW_PARAM_TEXT,
     "The result's columns to write, as in score or score:rank. By default all but `label` and `split`.", .list = true},
    {0}};

const ew_param ew_edge_file_params[] = {
    {"directed", EW_PARAM_BOOL, "Whether edges have a direction. By default they have if the file says so."},
    {"mirrored", EW_PARAM_BOOL, "Whether to store once the edges that an undirected file lists both ways."},
    {"source", EW_PARAM_TEXT, "The column, by name or position from 1, where edges start."},
    {"target", EW_PARAM_TEXT, "The column where they end."},
    {"weight", EW_PARAM_TEXT, "The column of weights, or none."},
    {"source_type", EW_PARAM_TEXT, "The type of the sources, which are then stored as TYPE/id."},
    {"target_type", EW_PARAM_TEXT, "The type of the targets, likewise."},
    {0}};

static ew_status refuse_body(ew_task *t, ew_request *r, const char *parameter) {
    char byte;
    size_t got;
    EW_TRY(r->upload.read(t, r->upload.context, &byte, 1, &got));
    return got ? ew_fail_param(t, EW_INVALID_PARAMETER, parameter, "'%s' stands in place of a file, so send no body.",
                               parameter)
               : EW_OK;
}

ew_status ew_find_stand_in(ew_task *t, ew_request *r, ew_graph_write *write) {
    const char *job = ew_json_string_at(r->args, "job"), *graph = ew_json_string_at(r->args, "graph");
    json_t *found;
    if (!job && json_object_get(r->args, "columns"))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "columns", "'columns' picks from a result, so it needs 'job'.");
    if (job || graph)
        EW_TRY(refuse_body(t, r, job ? "job" : "graph"));
    if (graph)
        return ew_store_require_graph(t, r->service->ctx->store, graph, &write->original.id, &write->original.record);
    if (!job)
        return EW_OK;
    EW_TRY(ew_jobs_get(t, r->service->jobs, job, (ew_waiter){0}, &found));
    return ew_jobs_result(t, r->service->jobs, found, &write->result);
}

ew_status ew_read_upload(ew_task *t, ew_request *r, ew_builder *d, ew_dataset *dataset) {
    EW_TRY(ew_options_from_json(t, r->args, &d->options));
    EW_TRY(ew_json_names(t, json_object_get(r->args, "types"), &d->options.types));
    EW_TRY(ew_read_file(t, r->upload, r->service->options->max_upload, d, dataset));
    return ew_finish_upload(t, r);
}
