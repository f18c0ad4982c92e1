#include "core/recommend/method.h"

ew_status ew_numbers_save(ew_task *t, const uint32_t *numbers, size_t count, ew_model m, const char *name) {
    return ew_model_put_array(t, m, name, (ew_array){EW_ARRAY_U32, count, 1, numbers});
}

ew_status ew_numbers_load(ew_task *t, ew_model m, const char *name, size_t count, const uint32_t **numbers) {
    ew_array a = {EW_ARRAY_U32, count, 1};
    EW_TRY(ew_model_get_array(t, m, name, &a));
    *numbers = a.data;
    return EW_OK;
}

ew_status ew_sparse_save(ew_task *t, const ew_sparse *a, ew_model m) {
    EW_TRY(ew_model_put_array(t, m, "offsets", (ew_array){EW_ARRAY_U64, a->rows + 1, 1, a->offsets}));
    EW_TRY(ew_numbers_save(t, a->indices, a->offsets[a->rows], m, "indices"));
    return ew_model_put_matrix(t, m, "values", &(ew_matrix){a->offsets[a->rows], 1, a->values});
}

ew_status ew_sparse_load(ew_task *t, ew_model m, ew_sparse *a) {
    ew_array offsets = {EW_ARRAY_U64, a->rows + 1, 1};
    ew_matrix values;
    EW_TRY(ew_model_get_array(t, m, "offsets", &offsets));
    a->offsets = offsets.data;
    EW_TRY(ew_numbers_load(t, m, "indices", a->offsets[a->rows], &a->indices));
    EW_TRY(ew_model_get_matrix(t, m, "values", a->offsets[a->rows], 1, &values));
    a->values = values.values;
    return EW_OK;
}
