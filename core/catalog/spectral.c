#include "core/catalog/spectral.h"

#include "core/linalg/eigen.h"

ew_status ew_input_spectrum(ew_task *t, const ew_input *in, size_t k, bool largest, ew_spectrum *spectrum) {
    if (k == in->graph->n && k > EW_MAX_DENSE_ROWS)
        return ew_fail(t, EW_TOO_LARGE,
                       "All the frequencies of %zu nodes take a full eigendecomposition, and the limit for that is %d "
                       "nodes. Pass k, such as k=64, for the lowest ones; spectral_filter works at any size.",
                       k, EW_MAX_DENSE_ROWS);
    ew_spectrum_request request = {ew_arg_matrix_kind(in), k, largest, .seed = in->seed};
    EW_TRY(ew_find_spectrum(t, in->graph, &request, spectrum));
    if (!spectrum->cuts_repeat)
        return EW_OK;
    return ew_note(t,
                   "k = %zu cuts through the repeated eigenvalue %.9g, so only some of its eigenvectors are here, and "
                   "others would do as well.",
                   k, spectrum->pairs[largest ? 0 : k - 1].value);
}

ew_status ew_arg_signal(ew_task *t, const ew_input *in, ew_signal *signal) {
    const ew_column *given;
    EW_TRY(ew_table_require(t, &in->dataset->nodes, "node", "signal", ew_arg_text(in, "signal"), &given));
    ew_column loaded = *given;
    EW_TRY(ew_column_load(t, &loaded));
    return ew_signal_of_column(t, &loaded, &in->dataset->node_ids, in->graph->n, signal);
}

ew_status ew_arg_coefficients(ew_task *t, const ew_input *in, ew_signal *coefficients, size_t *count) {
    const json_t *list = ew_arg(in, "coefficients");
    *count = json_array_size(list);
    if (*count == 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "coefficients", "'coefficients' needs at least one number.");
    *coefficients = (ew_signal){.columns = 1};
    EW_TRY(ew_panels_new(t, *count, 1, 1, &coefficients->panels));
    for (size_t i = 0; i < *count; i++)
        coefficients->panels.data[i] = json_number_value(json_array_get(list, i));
    return EW_OK;
}

ew_status ew_result_signal(ew_task *t, ew_result *out, const char *name, const ew_signal *signal) {
    double *values;
    if (signal->is_vector)
        EW_RESULT_VECTORS(t, out, values, name, EW_F64, signal->columns);
    else
        EW_RESULT_SCALARS(t, out, values, name, EW_F64);
    return ew_signal_rows(t, signal, out->table.rows, values);
}
