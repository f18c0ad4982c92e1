#include "tests/support/catalog.h"

#include "tests/support/declared.h"

ew_status params_of(ew_task *t, const ew_algorithm *algorithm, const char *query, json_t **params) {
    char *copy = ew_format(t, "%s", query ? query : "");
    if (!copy)
        return ew_failure(t);
    for (char *plus = copy; (plus = strchr(plus, '+'));)
        *plus = ' ';
    EW_JSON(t, *params, json_object());
    for (char *value; (value = strsep(&copy, "&")) && *value;) {
        const char *name = strsep(&value, "=");
        EW_TRY(ew_params_add_text(t, (ew_param_lists){ew_own_params(algorithm), ew_common_params, NULL}, name, value,
                                  *params));
    }
    return EW_OK;
}

typedef struct {
    const ew_dataset *dataset;
    const ew_result *job;
} world;

static ew_status the_graph(ew_task *t, void *context, const char *name, ew_dataset *d) {
    *d = *((const world *)context)->dataset;
    return EW_OK;
}

static ew_status the_job(ew_task *t, void *context, const char *name, const ew_result **result) {
    *result = ((const world *)context)->job;
    return *result ? EW_OK : ew_fail(t, EW_NOT_FOUND, "There is no job '%s'.", name);
}

ew_status try_entry(ew_task *t, const char *algorithm, const ew_dataset *d, const char *query, const ew_result *job,
                    ew_result *result) {
    const ew_resolver resolver = {the_graph, the_job, &(world){d, job}};
    const ew_algorithm *entry;
    json_t *params;
    ew_bundle packed;
    ew_dataset stored;
    EW_TRY(ew_catalog_require(t, algorithm, &entry));
    EW_TRY(params_of(t, entry, query, &params));
    EW_TRY(declare_dataset(t, d, &stored));
    EW_TRY(ew_catalog_bind(t, entry, &stored, params, &resolver, &params));
    EW_TRY(ew_catalog_run(t, entry, &stored, params, &resolver, result, &params));
    EW_TRY(ew_result_finish(t, algorithm, params, d, result));
    EW_TRY(ew_pack_result(t, result, &packed));
    EW_TRY(ew_unpack_result(t, &packed, d, result));
    result->job = "j_test";
    return EW_OK;
}

const ew_result *run_entry(ew_task *t, const char *algorithm, const ew_dataset *d, const char *query) {
    ew_result *result = must_alloc(t, 1, sizeof *result);
    assert_ok(try_entry(t, algorithm, d, query, NULL, result));
    return result;
}

const ew_column *column_of(const ew_result *result, const char *name) {
    const ew_column *column = ew_table_find(&result->table, name);
    require(column, "%s gave no column '%s'", result->algorithm, name);
    return column;
}

double number_at(const ew_result *result, const char *column, size_t row) {
    require(row < result->table.rows, "there is no row %zu", row);
    const ew_column *c = column_of(result, column);
    return ew_is_null(c, row) ? NAN : ew_element_number(c, row);
}
