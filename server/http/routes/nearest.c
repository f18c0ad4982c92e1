/* Cosine neighbours in a job's vectors. */
#include "core/catalog/untrained.h"
#include "core/dataset/near_miss.h"
#include "core/knn/scores.h"
#include "core/table/order.h"
#include "server/http/conditions.h"
#include "server/http/tables.h"

static const ew_param nearest_params[] = {
    {"vector", EW_PARAM_NUMBER, "A vector to find the neighbours of, in place of `node`.", .list = true},
    {"top", EW_PARAM_INTEGER, "How many neighbours to return, of those that pass the filters.", .default_value = "10",
     .range = "[1, inf)"},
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

/* A column with one row, of the same kind as the job's vectors. A cosine does not mind a scale, so the numbers get one
 * at which floats hold them. */
static ew_status read_vector(ew_task *t, const json_t *numbers, const ew_column *vectors, ew_column *vector) {
    if (json_array_size(numbers) != vectors->width)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "vector",
                             "'vector' has %zu numbers, but the job's vectors have %u.", json_array_size(numbers),
                             vectors->width);
    double largest = 0;
    for (size_t j = 0; j < vectors->width; j++)
        largest = fmax(largest, fabs(json_number_value(json_array_get(numbers, j))));
    if (largest == 0)
        return ew_fail_param(t, EW_UNDEFINED, "vector", "'vector' is all zeros, so it has no cosine with others.");
    float *values;
    *vector = (ew_column){"vector", EW_F32, vectors->shape, vectors->width};
    EW_NEW(t, values, vectors->width);
    EW_NEW(t, vector->indices, vectors->width);
    EW_NEW(t, vector->offsets, 2);
    vector->values = values;
    for (uint32_t j = 0; j < vectors->width; j++) {
        uint64_t at = vector->offsets[1];
        values[at] = (float)ldexp(json_number_value(json_array_get(numbers, j)), -ilogb(largest));
        vector->indices[at] = j;
        vector->offsets[1] += vectors->shape == EW_FIXED || values[at] != 0;
    }
    return EW_OK;
}

/* The vector that the request gives, or that of the node which it names. */
static ew_status read_query(ew_request *r, const ew_result *result, const ew_column *vectors, ew_vector_cell *query) {
    ew_task *t = &r->task;
    const json_t *node = json_array_get(json_object_get(r->args, "node"), 0);
    if (!node) {
        ew_column *vector;
        EW_NEW(t, vector, 1);
        *query = (ew_vector_cell){vector};
        return read_vector(t, json_object_get(r->args, "vector"), vectors, vector);
    }
    *query = (ew_vector_cell){vectors};
    EW_TRY(find_row(r, result, ew_text_of(json_string_value(node)), &query->row));
    if (!isnormal(ew_vector_length(t, *query)))
        return ew_fail(t, EW_UNDEFINED, "The vector of '%.*s' is null or all zeros, so it has no cosine with others.",
                       EW_SHOW(ew_element_text(result->table.columns, query->row)));
    return EW_OK;
}

/* The table of every row's id and `similarity`, which the filters may read. */
static ew_status compare_with(ew_task *t, const ew_table *table, const ew_column *vectors, ew_vector_cell query,
                              ew_table *similar) {
    double *cosines;
    *similar = (ew_table){table->rows};
    EW_TRY(ew_table_add(t, similar, table->columns[0]));
    if (!(cosines = ew_table_add_scalars(t, similar, "similarity", EW_F64)))
        return ew_failure(t);
    return ew_cosines_with(t, query, vectors, table->rows, cosines);
}

/* A vector that was never trained is random, and so it is like no other, whatever the cosine says. */
static ew_status find_nearest(ew_request *r, const ew_result *result, const ew_column *vectors, ew_vector_cell query,
                              ew_table *nearest) {
    ew_task *t = &r->task;
    const uint8_t *untrained;
    ew_table similar;
    uint8_t *among;
    size_t *rows, candidates = 0;
    EW_TRY(compare_with(t, &result->table, vectors, query, &similar));
    EW_TRY(ew_rows_passing(r, &result->dataset, &similar, &among));
    EW_TRY(ew_untrained_rows(t, result, &untrained));
    bool is_row = query.column == vectors, is_random = is_row && untrained && untrained[query.row];
    if (is_row)
        among[query.row] = 0;
    for (size_t i = 0; untrained && i < similar.rows; i++)
        among[i] &= !untrained[i] && !is_random;
    for (size_t i = 0; i < similar.rows; i++)
        candidates += among[i];
    if (is_random)
        EW_TRY(
            ew_note(t,
                    "'%.*s' was never trained, as happens to a node without edges. Its vector is random, so no node is "
                    "near it.",
                    EW_SHOW(ew_element_text(similar.columns, query.row))));
    size_t top = EW_MIN((size_t)ew_json_integer_at(r->args, "top"), candidates);
    EW_NEW(t, rows, top);
    EW_TRY(ew_first_rows(t, (ew_ordering){&similar.columns[1], similar.rows, among, .descending = true}, top, rows));
    return ew_table_take(t, &similar, rows, top, nearest);
}

static ew_status get_nearest(ew_task *t, ew_request *r) {
    const ew_result *result;
    json_t *json;
    if (json_array_size(json_object_get(r->args, "node")) + (json_object_get(r->args, "vector") != NULL) != 1)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "node",
                             "Name the one node whose neighbours you want, node=ID, or else give a 'vector'.");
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
    ew_vector_cell query;
    ew_table *nearest;
    ew_result *source; /* the reply names the job, but the job's summary and notes are not about this table */
    EW_TRY(read_query(r, result, vectors, &query));
    EW_NEW(t, nearest, 1);
    EW_TRY(find_nearest(r, result, vectors, query, nearest));
    EW_NEW(t, source, 1);
    EW_TRY(ew_result_open(t, source));
    source->job = result->job;
    EW_JSON(t, source->notes, ew_json_notes(t));
    json_object_del(r->args, "node"); /* here it does not filter rows */
    return ew_reply_table(r, &result->dataset, nearest, source);
}

EW_ROUTES(nearest) = {
    {"GET", "/v1/jobs/{job}/nearest", get_nearest, EW_NEEDS_READ, .params = {nearest_params, ew_table_params}},
    {"POST", "/v1/jobs/{job}/nearest", get_nearest, EW_NEEDS_READ, EW_JSON_BODY, {nearest_params, ew_table_params}},
    {0},
};
