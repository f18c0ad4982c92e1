#include "server/http/tables.h"

#include <stb/stb_sprintf.h>

#include "core/filter/select.h"
#include "core/io/write.h"
#include "server/http/accept.h"
#include "server/http/conditions.h"
#include "server/http/filtering.h"

enum { MAX_LIST_SHOWN_LENGTH = 20, MAX_VALUE_WIDTH = 100 };

typedef struct {
    const char *type;
    ew_table_writer *write;
} table_format;

/* In the order of the choices of `format`. */
static const table_format formats[] = {
    {"application/json", ew_write_json},       {"application/x-ndjson", ew_write_ndjson},
    {"text/csv; charset=utf-8", ew_write_csv}, {"text/plain; charset=utf-8", ew_write_aligned},
    {"application/x-npz", ew_write_npz},       {"text/plain; charset=utf-8", ew_write_word2vec},
};

const ew_param ew_table_params[] = {
    {"format", EW_PARAM_TEXT, "How to write the table. Without it, the Accept header decides, and else it is JSON.",
     .choices = "json|ndjson|csv|table|npz|word2vec"},
    {"columns", EW_PARAM_TEXT,
     "Which columns, in order. With a row for each node or member, its columns may be named too; and those of a "
     "`source` or `target`, as in `target_title`.",
     .list = true},
    {"sort", EW_PARAM_TEXT,
     "Columns to sort by, each after `-` to descend. Ties keep their order, and nulls come last.", .list = true,
     .whole = true},
    {"limit", EW_PARAM_INTEGER, "The most rows to return.", .range = "[0, inf)"},
    {"offset", EW_PARAM_INTEGER, "How many rows to skip.", .range = "[0, inf)"},
    {"node", EW_PARAM_NODE, "Only the rows of these nodes; for edges and pairs, at either end.", .list = true},
    {"where", EW_PARAM_TEXT, "Only rows with this COLUMN:VALUE. Several values of one column are alternatives.",
     .list = true, .whole = true},
    {"row_filter", EW_PARAM_TEXT, "Only rows where this SQLite expression is true."},
    {"search", EW_PARAM_TEXT, "Only rows with this text in an id or a text cell, in any case."},
    {"verbatim", EW_PARAM_BOOL, "In CSV, do not guard text that a spreadsheet would run as a formula.",
     .default_value = "false"},
    {0}};

/* JSON, if the client accepts none of them. */
static const table_format *format_of(ew_request *r) {
    const char *name = ew_json_string_at(r->args, "format");
    const table_format *best = formats;
    ew_preference preference = {0};
    if (name)
        return &formats[ew_choice_index(ew_table_params[0].choices, name)];
    const char *accept = ew_header(r, "Accept");
    r->representation.by_accept = true;
    for (size_t i = 0; accept && strcmp(accept, "*/*") != 0 && i < EW_COUNT(formats); i++)
        if (ew_prefers(ew_preference_for(r, "Accept", formats[i].type), &preference))
            best = &formats[i];
    return best;
}

typedef struct {
    const table_format *format;
    ew_report report;
} table_reply;

static ew_status write_table(ew_task *t, const void *context, ew_sink sink) {
    const table_reply *reply = context;
    return reply->format->write(t, &reply->report, sink);
}

static ew_status read_query(ew_task *t, const json_t *args, ew_query *query) {
    *query = (ew_query){.row_filter = ew_json_string_at(args, "row_filter"),
                        .search = ew_json_string_at(args, "search"),
                        .offset = (size_t)ew_json_integer_at(args, "offset"),
                        .limit = json_object_get(args, "limit") ? (size_t)ew_json_integer_at(args, "limit") : SIZE_MAX};
    EW_TRY(ew_json_names(t, json_object_get(args, "columns"), &query->columns));
    EW_TRY(ew_json_names(t, json_object_get(args, "sort"), &query->sort));
    EW_TRY(ew_json_names(t, json_object_get(args, "node"), &query->nodes));
    return ew_json_names(t, json_object_get(args, "where"), &query->where);
}

/* A long list, such as a network's history, shows only its ends. */
static const char *print_summary_value(ew_task *t, const json_t *value) {
    size_t count = json_array_size(value);
    if (count <= MAX_LIST_SHOWN_LENGTH)
        return ew_json_print(t, value);
    const char *first = ew_json_print(t, json_array_get(value, 0));
    const char *last = ew_json_print(t, json_array_get(value, count - 1));
    return first && last ? ew_format(t, "[%s, ... %zu more ..., %s]", first, count - 2, last) : NULL;
}

static ew_status add_line(ew_task *t, ew_buffer *lines, const char *line) {
    if (!line)
        return ew_failure(t);
    EW_PUSH(t, lines, const char *, line);
    return EW_OK;
}

/* An object, or a short list of objects or lists, that is too wide for a line gets one for each of its first items. */
static ew_status list_value(ew_task *t, const char *name, json_t *value, ew_buffer *lines) {
    const json_t *first = json_array_size(value) <= MAX_LIST_SHOWN_LENGTH ? json_array_get(value, 0) : NULL;
    const char *text = print_summary_value(t, value), *key;
    json_t *item;
    size_t i = 0;
    if (!name || !text)
        return ew_failure(t);
    if (strlen(text) <= MAX_VALUE_WIDTH || !(json_is_object(value) || json_is_object(first) || json_is_array(first)))
        return add_line(t, lines, ew_format(t, "%s = %s", name, text));
    json_array_foreach(value, i, item) {
        const char *row = ew_json_print(t, item);
        EW_TRY(add_line(t, lines, row ? ew_format(t, "%s[%zu] = %s", name, i, row) : NULL));
    }
    json_object_foreach(value, key, item) {
        if (i == MAX_LIST_SHOWN_LENGTH)
            return add_line(t, lines, ew_format(t, "%s has %zu more", name, json_object_size(value) - i));
        EW_TRY(list_value(t, ew_format(t, "%s.%s", name, key), item, lines));
        i++;
    }
    return EW_OK;
}

static ew_status list_summary(ew_task *t, json_t *summary, ew_names *list) {
    ew_buffer lines = {0};
    const char *name;
    json_t *value;
    json_object_foreach(summary, name, value) {
        EW_TRY(list_value(t, name, value, &lines));
    }
    *list = (ew_names){lines.data, lines.size / sizeof name};
    return EW_OK;
}

bool ew_names_columns(const ew_request *r) {
    return json_object_get(r->args, "columns") || json_object_get(r->args, "sort") ||
           json_object_get(r->args, "where") || json_object_get(r->args, "row_filter");
}

/* Whether the list `parameter` names only columns that the table has. A doubt counts as no. */
static bool names_own_columns(const ew_request *r, const char *parameter, const ew_table *table) {
    const json_t *names = json_object_get(r->args, parameter);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || !table || !ew_table_find(table, name + (*name == '-' && strcmp(parameter, "sort") == 0)))
            return false;
    }
    return true;
}

static bool may_join_columns(const ew_request *r, const ew_table *table) {
    return json_object_get(r->args, "where") || json_object_get(r->args, "row_filter") ||
           json_object_get(r->args, "candidate_filter") || !names_own_columns(r, "columns", table) ||
           !names_own_columns(r, "sort", table);
}

static ew_status tag_table(ew_request *r, const ew_dataset *d, const ew_table *table, const char *job,
                           const table_format *format) {
    int64_t joined = 0;
    char rest[96];
    if (d->nodes.count == 0 && may_join_columns(r, table))
        EW_TRY(ew_store_current(&r->task, r->service->ctx->store, d->origin, &joined));
    stbsp_snprintf(rest, sizeof rest, "%d %s %" PRId64, (int)(format - formats), job, joined);
    ew_tag_reply(r, d->revision, ew_variant_of(r, rest));
    return EW_OK;
}

ew_status ew_tag_derived_table(ew_request *r, const ew_result *result) {
    return tag_table(r, &result->dataset, NULL, result->job, format_of(r));
}

static ew_status select_with_graph(ew_request *r, const ew_dataset *d, const ew_table *table, ew_query query,
                                   ew_selection *selection) {
    ew_dataset now;
    bool has_columns = d->nodes.count > 0;
    if (has_columns || !ew_query_names_columns(&query)) {
        ew_status status = ew_select(&r->task, d, table, &query, selection);
        if (has_columns || status != EW_UNKNOWN_NODE)
            return status;
        ew_task_recover(&r->task); /* to fail again with the graph at hand, whose labels may show what was meant */
    }
    EW_TRY(ew_load_current(&r->task, r->service->ctx, d, &now));
    query.graph = &now;
    return ew_select(&r->task, d, table, &query, selection);
}

static ew_status select_rows(ew_request *r, const ew_dataset *d, const ew_table *table, ew_query query,
                             ew_selection *selection) {
    ew_begin_filtering(r);
    return ew_end_filtering(r, select_with_graph(r, d, table, query, selection));
}

ew_status ew_rows_passing(ew_request *r, const ew_dataset *d, const ew_table *table, uint8_t **passed) {
    ew_task *t = &r->task;
    ew_query asked;
    ew_selection selection = ew_select_all(table);
    EW_TRY(read_query(t, r->args, &asked));
    ew_query filters = {.where = asked.where,
                        .row_filter = asked.row_filter,
                        .candidate_filter = ew_json_string_at(r->args, "candidate_filter"),
                        .search = asked.search,
                        .limit = SIZE_MAX};
    if (asked.search) /* it looks in the columns that are shown */
        filters.columns = asked.columns;
    if (ew_query_names_columns(&filters) || asked.search)
        EW_TRY(select_rows(r, d, table, filters, &selection));
    EW_NEW(t, *passed, table->rows);
    for (size_t i = 0; i < selection.count; i++)
        (*passed)[ew_selected_row(&selection, i)] = 1;
    return EW_OK;
}

ew_status ew_reply_table(ew_request *r, const ew_dataset *d, const ew_table *table, const ew_result *result) {
    ew_task *t = &r->task;
    table_reply *reply;
    ew_query query;
    EW_NEW(t, reply, 1);
    reply->format = format_of(r);
    if (!*r->representation.tag)
        EW_TRY(tag_table(r, d, table, result ? result->job : "", reply->format));
    if (ew_client_has_reply(r))
        return ew_reply_not_modified(r);
    reply->report = (ew_report){.summary = "{}", .verbatim = json_is_true(json_object_get(r->args, "verbatim"))};
    if (result) {
        reply->report.job = result->job;
        if (!(reply->report.summary = ew_json_print(t, result->summary)))
            return ew_failure(t);
        if (reply->format->write == ew_write_aligned)
            EW_TRY(list_summary(t, result->summary, &reply->report.summary_lines));
        EW_TRY(ew_json_names(t, result->notes, &reply->report.notes));
    }
    EW_TRY(read_query(t, r->args, &query));
    EW_TRY(select_rows(r, d, table, query, &reply->report.selection));
    EW_TRY(ew_reply_stream(r, reply->format->type, write_table, reply));
    if (reply->format->write != ew_write_json && reply->format->write != ew_write_aligned)
        EW_TRY(ew_reply_notes(r, reply->report.notes));
    return result ? ew_reply_header(r, "Edgewise-Job", "%s", result->job) : EW_OK;
}
