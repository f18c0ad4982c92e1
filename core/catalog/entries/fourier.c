#include <inttypes.h>

#include "core/catalog/spectral.h"
#include "core/spectral/fourier.h"

static ew_status transform(ew_task *t, const ew_input *in, ew_result *out) {
    int64_t k = in->graph->n, *index;
    double *eigenvalue;
    ew_signal signal;
    ew_spectrum spectrum;
    EW_TRY(ew_arg_given(in, "k") ? ew_arg_fit(t, in, "k", k, &k) : ew_arg_record(t, in, "k", json_integer(k)));
    EW_TRY(ew_arg_signal(t, in, &signal));
    EW_TRY(ew_input_spectrum(t, in, (size_t)k, false, &spectrum));
    out->table.rows = spectrum.count;
    EW_RESULT_SCALARS(t, out, index, "index", EW_I64);
    EW_RESULT_SCALARS(t, out, eigenvalue, "eigenvalue", EW_F64);
    for (size_t j = 0; j < spectrum.count; j++) {
        index[j] = (int64_t)j;
        eigenvalue[j] = spectrum.pairs[j].value;
    }
    ew_signal coefficients = signal;
    EW_TRY(ew_panels_new(t, spectrum.count, signal.panels.width, signal.panels.count, &coefficients.panels));
    EW_TRY(ew_fourier(t, &spectrum, signal.panels, coefficients.panels));
    return ew_result_signal(t, out, "coefficient", &coefficients);
}

static ew_status invert(ew_task *t, const ew_input *in, ew_result *out) {
    size_t count;
    ew_signal coefficients, signal = {.columns = 1};
    ew_spectrum spectrum;
    EW_TRY(ew_arg_coefficients(t, in, &coefficients, &count));
    int64_t k = EW_MIN((int64_t)count, in->graph->n);
    EW_TRY(ew_arg_given(in, "k") ? ew_arg_fit(t, in, "k", in->graph->n, &k)
                                 : ew_arg_record(t, in, "k", json_integer(k)));
    if (count > (size_t)k)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "coefficients",
                             "There are %zu coefficients, but only %" PRId64 " frequencies.", count, k);
    EW_TRY(ew_input_spectrum(t, in, (size_t)k, false, &spectrum));
    spectrum.count = count;
    EW_TRY(ew_panels_new(t, in->graph->n, 1, 1, &signal.panels));
    EW_TRY(ew_fourier_inverse(t, &spectrum, coefficients.panels, signal.panels));
    EW_TRY(ew_catalog_start_rows(t, EW_ROW_PER_NODE, in->dataset, out));
    return ew_result_signal(t, out, "value", &signal);
}

static ew_status run_fourier(ew_task *t, const ew_input *in, ew_result *out) {
    if (ew_arg_given(in, "signal") == ew_arg_given(in, "coefficients"))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "signal",
                             "Pass either 'signal', a node column to transform, or 'coefficients', for the inverse.");
    return (ew_arg_given(in, "signal") ? transform : invert)(t, in, out);
}

EW_ALGORITHM(fourier) = {
    .name = "fourier",
    .group = "spectra",
    .summary = "Takes the graph Fourier transform of a signal on the nodes, or its inverse.",
    .details = "With the eigenvectors U of `spectrum`, the transform of the signal x is `Uᵀx`, and the inverse of the "
               "coefficients c is `Uc`. Each place of a vector column is a signal of its own.\n\n"
               "Within a repeated eigenvalue the basis depends on `k` and `seed`, so invert with the same ones. "
               "Coefficients that are left off the end count as 0. All the frequencies can be had for up to 10,000 "
               "nodes; beyond that, pass `k`. Source: Shuman, Narang, Frossard, Ortega and Vandergheynst 2013.",
    .example = "coefficients=0,1",
    .view = EW_SPECTRAL_VIEW,
    .params = (const ew_param[]){EW_LAPLACIAN_PARAM,
                                 {"signal", EW_PARAM_NODE_COLUMN,
                                  "A node column of numbers or vectors, with no empty cell."},
                                 {"coefficients", EW_PARAM_NUMBER,
                                  "In place of `signal`: what to invert, lowest frequency first.", .list = true},
                                 {"k", EW_PARAM_INTEGER,
                                  "How many of the lowest frequencies. By default all, or one for each coefficient.",
                                  .range = "[1, inf)"},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"index", "integer", "The frequency's place, from 0."},
                                  {"eigenvalue", "number", "The frequency."},
                                  {"coefficient", "number",
                                   "How much of it the signal holds; a vector if that is one."},
                                  {"node", "text", "Inverse: the node."},
                                  {"value", "number", "Inverse: the signal there."},
                                  {0}},
    .run = run_fourier,
    .view_only = true,
    .arbitrary = true,
};
