/* Cosine neighbours in a job's vectors. */
#include "core/catalog/untrained.h"
#include "core/dataset/near_miss.h"
#include "core/embed/knn.h"
#include "core/table/order.h"
#include "server/http/conditions.h"
#include "server/http/tables.h"

static const ew_param nearest_params[] = {
    {"top", EW_PARAM_INTEGER, "How many neighbours of `node` to return, of those that pass the filters.",
     .default_value = "10", .range = "[1, inf)"},
    {"candidate_filter", EW_PARAM_TEXT,
     "An SQLite expression over node columns. Offer only the nodes where it is true."},
    {0}};

/* The `embedding`, or else the first column of numeric vectors, if each row stands for a node or a member. */
static const ew_column *vectors_of(const ew_table *table) {
    const ew_column *ids = table->columns, *found = NULL;
    if (ids->shape != EW_SCALAR || (ids->type != EW_NODE && ids->type != EW_MEMBER))
        return NULL;
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
        if ((c->shape == EW_FIXED || c->shape == EW_SPARSE) && ew_is_numeric(c->type) &&
            (!found || strcmp(c->name, "embedding") == 0))
            found = c;
    return found;
}

static ew_status find_row(ew_request *r, const ew_result *result, ew_text id, size_t *row) {
    ew_task *t = &r->task;
    const ew_table *table = &result->table;
    const uint32_t *numbers = table->columns->values;
    uint32_t number;
    if (table->columns->type == EW_NODE) {
        ew_dictionary index;
        EW_TRY(ew_node_index(t, &result->dataset, &index));
        number = ew_dictionary_find(&index, id);
    } else {
        number = ew_strings_scan(&table->columns->strings, id);
    }
    /* Usually there is a row for each, in order. */
    for (*row = number < table->rows && numbers[number] == number ? number : 0; *row < table->rows; ++*row)
        if (numbers[*row] == number)
            return EW_OK;
    const char *hint = "";
    if (number == EW_NONE && table->columns->type == EW_NODE) {
        ew_dataset now;
        EW_TRY(ew_load_current(t, r->service->ctx, &result->dataset, &now));
        hint = ew_label_hint(t, &now, id);
    }
    return ew_fail_param(t, EW_UNKNOWN_NODE, "node", "The job has no vector for '%.*s'.%s", EW_SHOW(id), hint);
}

/* The table of every row's id and `similarity`, which the filters may read. */
static ew_status compare_with_row(ew_task *t, const ew_table *table, const ew_column *vectors, size_t row,
                                  ew_table *similar) {
    double *cosines;
    *similar = (ew_table){table->rows};
    EW_TRY(ew_table_add(t, similar, table->columns[0]));
    if (!(cosines = ew_table_add_scalars(t, similar, "similarity", EW_F64)))
        return ew_failure(t);
    EW_TRY(ew_knn_cosines(t, vectors, table->rows, row, cosines));
    if (isnan(cosines[row]))
        return ew_fail(t, EW_UNDEFINED, "The vector of '%.*s' is null or all zeros, so it has no cosine with others.",
                       EW_SHOW(ew_element_text(table->columns, row)));
    return EW_OK;
}

/* A vector that was never trained is random, and so it is like no other, whatever the cosine says. */
static ew_status find_nearest(ew_request *r, const ew_result *result, const ew_column *vectors, size_t row,
                              ew_table *nearest) {
    ew_task *t = &r->task;
    const uint8_t *untrained;
    ew_table similar;
    uint8_t *among;
    size_t *rows, candidates = 0;
    EW_TRY(compare_with_row(t, &result->table, vectors, row, &similar));
    EW_TRY(ew_rows_passing(r, &result->dataset, &similar, &among));
    EW_TRY(ew_untrained_rows(t, result, &untrained));
    among[row] = 0;
    for (size_t i = 0; untrained && i < similar.rows; i++)
        among[i] &= !untrained[i] && !untrained[row];
    for (size_t i = 0; i < similar.rows; i++)
        candidates += among[i];
    if (untrained && untrained[row])
        EW_TRY(
            ew_note(t,
                    "'%.*s' was never trained, as happens to a node without edges. Its vector is random, so no node is "
                    "near it.",
                    EW_SHOW(ew_element_text(similar.columns, row))));
    size_t top = EW_MIN((size_t)ew_json_integer_at(r->args, "top"), candidates);
    EW_NEW(t, rows, top);
    EW_TRY(ew_first_rows(t, (ew_ordering){&similar.columns[1], similar.rows, among, .descending = true}, top, rows));
    return ew_table_take(t, &similar, rows, top, nearest);
}

static ew_status get_nearest(ew_task *t, ew_request *r) {
    const json_t *nodes = json_object_get(r->args, "node");
    const ew_result *result;
    json_t *json;
    if (json_array_size(nodes) != 1)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "node", "Name the one node whose neighbours you want: node=ID.");
    EW_TRY(ew_jobs_get(t, r->service->jobs, r->name, (ew_waiter){0}, &json));
    EW_TRY(ew_jobs_result(t, r->service->jobs, json, &result));
    const ew_column *vectors = vectors_of(&result->table);
    if (!vectors)
        return ew_fail(t, EW_UNDEFINED,
                       "This job ran %s, which gives no vector for each node. Use an embedding such as node2vec.",
                       result->algorithm);
    EW_TRY(ew_tag_derived_table(r, result));
    if (ew_client_has_reply(r))
        return ew_reply_not_modified(r);
    size_t row;
    ew_table *nearest;
    ew_result *source; /* the reply names the job, but the job's summary and notes are not about this table */
    EW_TRY(find_row(r, result, ew_text_of(json_string_value(json_array_get(nodes, 0))), &row));
    EW_NEW(t, nearest, 1);
    EW_TRY(find_nearest(r, result, vectors, row, nearest));
    EW_NEW(t, source, 1);
    EW_TRY(ew_result_open(t, source));
    source->job = result->job;
    EW_JSON(t, source->notes, ew_json_notes(t));
    json_object_del(r->args, "node"); /* here it does not filter rows */
    return ew_reply_table(r, &result->dataset, nearest, source);
}

EW_ROUTES(nearest) = {
    {"GET", "/v1/jobs/{job}/nearest", get_nearest, EW_NEEDS_READ, .params = {nearest_params, ew_table_params}},
    {0},
};
