#include "tests/fuzz/trial.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/filter/select.h"
#include "core/io/read.h"
#include "core/io/write_graph.h"
#include "server/errors/problem.h"
#include "server/graphs/describe.h"
#include "server/remote/wire.h"
#include "tests/support/unit.h"

/* A few bytes can declare a million nodes. Past these sizes an input is only slower, and reaches no new code. */
enum { BUDGET = 8 << 20, MAX_ROWS = 2000, MAX_OUTPUT_LENGTH = 256 << 10 };

static ew_budget budget = {.limit = BUDGET};

void trial_fail(const ew_task *t, const char *what) {
    fprintf(stderr, "Broken: %s. %s\n", what, t->status == EW_OK ? "" : t->error.detail);
    abort();
}

void trial_open(ew_task *t) {
    ew_task_open(t, &budget, NULL);
}

void trial_close(ew_task *t, ew_status status) {
    if ((status == EW_OK) != (t->status == EW_OK))
        trial_fail(t, "the status that was returned is not the task's");
    if (t->status == EW_INTERNAL)
        trial_fail(t, "an internal error");
    if (status != EW_OK) {
        json_t *problem = ew_problem_of(&t->error);
        if (!json_string_length(json_object_get(problem, "detail")))
            trial_fail(t, "a refusal without a message");
        json_decref(problem);
    }
    ew_task_close(t);
    if (budget.used)
        trial_fail(t, "memory is left in the budget");
}

static ew_status read_text(ew_task *t, ew_text text, ew_dataset *d) {
    ew_builder builder = {.options.mirrored = EW_NO};
    return ew_read_file(t, source_of(t, text.bytes, text.length, SIZE_MAX), SIZE_MAX, &builder, d);
}

const ew_dataset *trial_graph(void) {
    static const char file[] =
        "{\"nodes\": [{\"id\": 0, \"label\": \"a\", \"n\": 1, \"x\": 0.5, \"on\": true, \"v\": [1, 2], \"r\": [1]},"
        "{\"id\": 1, \"label\": \"Zoë\", \"n\": -7, \"time\": \"2021-03-04\", \"v\": [3, 4], \"r\": [1, 2]}, {\"id\": "
        "2}],"
        "\"edges\": [{\"source\": 0, \"target\": 1, \"weight\": 2, \"type\": \"t\"}, [1, 2, 0.5], [2, 2]]}";
    static ew_budget unlimited = {.limit = SIZE_MAX};
    static ew_task owner;
    static ew_dataset graph;
    if (!graph.name) {
        ew_task_open(&owner, &unlimited, NULL);
        if (read_text(&owner, ew_text_of(file), &graph) != EW_OK)
            trial_fail(&owner, "the sample graph cannot be read");
        graph.name = "g";
    }
    return &graph;
}

static ew_status keep_output(ew_task *t, void *context, const void *bytes, size_t size) {
    ew_buffer *output = context;
    return output->size > MAX_OUTPUT_LENGTH ? ew_fail(t, EW_TOO_LARGE, "Enough was written.")
                                            : ew_buffer_add(t, output, bytes, size);
}

/* Not every format can hold every table, nor every view every weight; the trial goes on without them. */
static ew_status allow_refusal(ew_task *t, ew_status status) {
    if (status != EW_INVALID_INPUT && status != EW_INVALID_PARAMETER)
        return status;
    ew_task_recover(t);
    return EW_OK;
}

static void require_json(const ew_task *t, const ew_buffer *output) {
    json_t *value = json_loadb(output->data, output->size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    if (!value)
        trial_fail(t, "what was written is not JSON");
    json_decref(value);
}

ew_status try_table(ew_task *t, const ew_dataset *d, const ew_table *table) {
    static ew_table_writer *const writers[] = {ew_write_ndjson, ew_write_csv, ew_write_aligned, ew_write_npz,
                                               ew_write_word2vec};
    ew_report report = {ew_select_all(table), .summary = "{}"};
    ew_buffer output = {0};
    const ew_sink sink = {keep_output, &output};
    if (table->rows > MAX_ROWS)
        return EW_OK;
    EW_TRY(ew_write_json(t, &report, sink));
    require_json(t, &output);
    for (size_t i = 0; i < EW_COUNT(writers); i++) {
        output.size = 0;
        EW_TRY(allow_refusal(t, writers[i](t, &report, sink)));
    }
    ew_query query = {.sort = {&table->columns[table->count - 1].name, 1}, .limit = SIZE_MAX};
    return allow_refusal(t, ew_select(t, d, table, &query, &report.selection));
}

/* The check of what a worker sends knows all that makes a table safe to read. */
static ew_status require_sound(ew_task *t, const ew_dataset *d, const ew_table *table) {
    ew_result result;
    ew_bundle bundle;
    EW_TRY(ew_result_open(t, &result));
    result.table = *table;
    EW_TRY(ew_result_finish(t, "trial", result.summary, d, &result));
    EW_TRY(ew_pack_result(t, &result, &bundle));
    if (ew_wire_unpack(t, &bundle, "trial", d, &result) == EW_INVALID_INPUT)
        trial_fail(t, "a table is not sound");
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
        if (ew_table_find(table, c->name) != c)
            trial_fail(t, "two columns have one name");
    return ew_check(t);
}

static ew_status try_exports(ew_task *t, const ew_dataset *d) {
    static ew_graph_writer *const writers[] = {ew_export_csv, ew_export_graphml, ew_export_gexf, ew_export_mtx};
    const ew_export graph = {*d};
    ew_buffer output = {0};
    const ew_sink sink = {keep_output, &output};
    for (size_t i = 0; i < EW_COUNT(writers); i++, output.size = 0)
        EW_TRY(allow_refusal(t, writers[i](t, &graph, sink)));
    EW_TRY(ew_export_json(t, &graph, sink));
    ew_dataset back;
    ew_status status = read_text(t, (ew_text){output.data, output.size}, &back);
    if (status == EW_TOO_LARGE)
        return status;
    if (status != EW_OK || back.nodes.rows != d->nodes.rows || back.edges.rows != d->edges.rows)
        trial_fail(t, "the exported JSON does not read back");
    return EW_OK;
}

ew_status try_dataset(ew_task *t, ew_dataset *d) {
    const ew_table *tables[] = {&d->nodes, &d->edges, &d->members};
    const ew_graph *view;
    json_t *read_as, *record;
    ew_bundle bundle;
    ew_dataset unpacked;
    if (d->nodes.rows + d->edges.rows > MAX_ROWS)
        return EW_OK;
    d->name = "g";
    EW_JSON(t, read_as, json_object());
    EW_TRY(ew_describe_graph(t, d, read_as, &record));
    EW_TRY(ew_pack_dataset(t, d, &bundle));
    EW_TRY(ew_unpack_dataset(t, &bundle, &unpacked));
    for (size_t i = 0; i < EW_COUNT(tables); i++) {
        EW_TRY(require_sound(t, d, tables[i]));
        EW_TRY(try_table(t, d, tables[i]));
    }
    EW_TRY(allow_refusal(t, ew_view(t, d, (ew_view_spec){.column = d->weight, .loops = true}, &view)));
    return try_exports(t, d);
}
