#include "core/catalog/spectral.h"
#include "core/spectral/filter.h"

/* A parameter that the chosen filter would pass over is surely a slip. */
static ew_status check_need(ew_task *t, const ew_input *in, const char *name, bool needed, const char *users) {
    if (ew_arg_given(in, name) == needed)
        return EW_OK;
    if (needed)
        return ew_fail_param(t, EW_INVALID_PARAMETER, name, "filter=%s needs '%s'.", ew_arg_text(in, "filter"), name);
    return ew_fail_param(t, EW_INVALID_PARAMETER, name, "'%s' has no effect on filter=%s. It goes with %s.", name,
                         ew_arg_text(in, "filter"), users);
}

static ew_status find_lambda_max(ew_task *t, const ew_input *in, ew_filter *filter) {
    ew_scope scope = ew_scope_open(t);
    ew_spectrum top;
    filter->lambda_max = 1; /* any number gives the same s on a graph without edges */
    if (ew_entries(in->graph) > 0) {
        ew_spectrum_request largest = {filter->kind, 1, true, .seed = in->seed, .ignores_repeats = true};
        EW_TRY(ew_find_spectrum(t, in->graph, &largest, &top));
        filter->lambda_max = top.pairs[0].value;
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

static ew_status run_spectral_filter(ew_task *t, const ew_input *in, ew_result *out) {
    ew_filter filter = {ew_arg_matrix_kind(in),    ew_arg_choice(in, "filter"),
                        ew_arg_number(in, "time"), ew_arg_number(in, "cutoff"),
                        .seed = in->seed,          .lambda_max = ew_arg_number(in, "lambda_max")};
    ew_signal signal, coefficients;
    EW_TRY(check_need(t, in, "cutoff", filter.response == EW_LOW_PASS || filter.response == EW_HIGH_PASS,
                      "filter=low_pass or filter=high_pass"));
    EW_TRY(
        check_need(t, in, "coefficients", filter.response >= EW_POLYNOMIAL, "filter=polynomial or filter=chebyshev"));
    if (filter.response != EW_CHEBYSHEV)
        EW_TRY(check_need(t, in, "lambda_max", false, "filter=chebyshev"));
    if (filter.cutoff < 0 && filter.kind < EW_ADJACENCY)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "cutoff",
                             "A Laplacian has no eigenvalue below 0, so 'cutoff' must be 0 or more.");
    if (filter.response >= EW_POLYNOMIAL) {
        EW_TRY(ew_arg_coefficients(t, in, &coefficients, &filter.count));
        filter.coefficients = coefficients.panels.data;
    }
    EW_TRY(ew_arg_signal(t, in, &signal));
    if (filter.response == EW_CHEBYSHEV) {
        if (!ew_arg_given(in, "lambda_max"))
            EW_TRY(find_lambda_max(t, in, &filter));
        EW_TRY(ew_summarize(t, out, "lambda_max", ew_json_number(filter.lambda_max)));
    }
    EW_TRY(ew_apply_filter(t, in->graph, &filter, signal.panels));
    return ew_result_signal(t, out, "value", &signal);
}

EW_ALGORITHM(spectral_filter) = {
    .name = "spectral_filter",
    .group = "spectra",
    .summary = "Smooths or sharpens a signal on the nodes by weighing its frequencies.",
    .details =
        "The result is `U g(Λ) Uᵀx`, where `UΛUᵀ` is the matrix of `kind`. Each place of a vector column is filtered "
        "on its own.\n\n"
        "| `filter` | g(λ) |\n|---|---|\n"
        "| `heat` | e^(−time·λ) |\n"
        "| `low_pass` | 1 if λ ≤ cutoff, else 0 |\n"
        "| `high_pass` | 1 if λ > cutoff, else 0 |\n"
        "| `polynomial` | Σ cᵢλⁱ, from c₀ |\n"
        "| `chebyshev` | Σ cᵢTᵢ(s), from c₀ |\n\n"
        "The Chebyshev polynomials are T₀ = 1, T₁ = s and Tᵢ = 2sTᵢ₋₁ − Tᵢ₋₂. For a Laplacian s is 2λ/λ_max − 1, and "
        "for `adjacency` and `gcn` it is λ/λ_max. Those two matrices have their smooth vectors at the largest "
        "eigenvalues, and g is the same function of λ: so there `high_pass` smooths, and `heat` makes the rough part "
        "grow.\n\n"
        "`heat` is summed to rounding error as a series of Chebyshev polynomials (Hammond, Vandergheynst and "
        "Gribonval 2011). It and the polynomials need only a few vectors, on a graph of any size. The two sharp "
        "filters are exact: they find every eigenvector on one side of the cutoff, which on a component of over 10,000 "
        "nodes may be about 500. On a smaller one, a cutoff in the middle of the spectrum takes time in proportion to "
        "the cube of its nodes. An eigenvalue within 10⁻⁹ of the cutoff, relatively, counts as equal to it.",
    .example = "signal=node&time=2",
    .view = EW_SPECTRAL_VIEW,
    .params = (const ew_param[]){EW_MATRIX_PARAM,
                                 {"signal", EW_PARAM_NODE_COLUMN,
                                  "A node column of numbers or vectors, with no empty cell.", .required = true},
                                 {"filter", EW_PARAM_TEXT, "The response g.", .default_value = "heat",
                                  .choices = "heat|low_pass|high_pass|polynomial|chebyshev"},
                                 {"time", EW_PARAM_NUMBER, "For `heat`: how long the signal spreads.",
                                  .default_value = "1", .range = "[0, inf)"},
                                 {"cutoff", EW_PARAM_NUMBER,
                                  "For the sharp filters: the highest eigenvalue that counts as low."},
                                 {"coefficients", EW_PARAM_NUMBER,
                                  "For `polynomial` and `chebyshev`: c₀, c₁ and so on.", .list = true},
                                 {"lambda_max", EW_PARAM_NUMBER,
                                  "For `chebyshev`: λ_max. The default is the largest eigenvalue, which takes longer "
                                  "to find than the filter to run.",
                                  .range = "(0, inf)"},
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"value", "number", "The filtered signal; a vector if the signal is one."}, {0}},
    .summary_fields = (const ew_field[]){{"lambda_max", "number", "With `chebyshev`: the λ_max that was used."}, {0}},
    .run = run_spectral_filter,
    .view_only = true,
};
