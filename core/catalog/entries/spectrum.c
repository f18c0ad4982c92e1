#include "core/catalog/spectral.h"

enum { SMALLEST, LARGEST };

static ew_status run_spectrum(ew_task *t, const ew_input *in, ew_result *out) {
    int64_t k;
    double *vectors, *values;
    ew_spectrum spectrum;
    EW_TRY(ew_arg_fit(t, in, "k", in->graph->n, &k));
    EW_RESULT_VECTORS(t, out, vectors, "vector", EW_F64, (uint32_t)k);
    EW_TRY(ew_input_spectrum(t, in, (size_t)k, ew_arg_choice(in, "which") == LARGEST, &spectrum));
    EW_TRY(ew_spectrum_rows(t, &spectrum, vectors));
    EW_NEW(t, values, spectrum.count);
    for (size_t j = 0; j < spectrum.count; j++)
        values[j] = spectrum.pairs[j].value;
    return ew_summarize(t, out, "eigenvalues", ew_json_numbers(values, spectrum.count));
}

EW_ALGORITHM(spectrum) = {
    .name = "spectrum",
    .group = "spectra",
    .summary = "Finds the lowest or highest eigenvalues of the Laplacian or a related matrix, and their eigenvectors.",
    .details =
        "Solves `Lu = λu`. The vectors are orthonormal, and each one's largest entry (the first of equals) is "
        "positive. A repeated eigenvalue appears as often as it occurs; its vectors are then one basis among "
        "many, and a note says when `k` cuts through it. Each vector lies on a single component. A Laplacian has the "
        "eigenvalue 0 once for each component, largest first, and `gcn` likewise has 1. The smooth vectors of "
        "`adjacency` and `gcn` are at `which=largest`.\n\n"
        "Small components, and those of which more than about a ninth of the spectrum is wanted, go to LAPACK, "
        "which takes up to 10,000 nodes. The rest go to LOBPCG (Knyazev 2001), sped up by Chebyshev filters or, "
        "for eigenvalues that crowd at one end, by approximate Gaussian elimination (Kyng and Sachdeva 2016). It stops "
        "when each ‖Lu − λu‖ is below 10⁻⁸λ + 2·10⁻¹³ times a bound on the largest eigenvalue; if it cannot get "
        "there, the answer is `undefined`.",
    .example = "k=4",
    .view = EW_SPECTRAL_VIEW,
    .params = (const ew_param[]){EW_MATRIX_PARAM,
                                 {"k", EW_PARAM_INTEGER, "How many eigenpairs; at most the number of nodes.",
                                  .default_value = "16", .range = "[1, inf)", .fits = true},
                                 {"which", EW_PARAM_TEXT, "The end of the spectrum.", .default_value = "smallest",
                                  .choices = "smallest|largest"},
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"vector", "vector", "The node's entry in each eigenvector."}, {0}},
    .summary_fields = (const ew_field[]){{"eigenvalues", "list", "Ascending, in the order of the entries of `vector`."},
                                         {0}},
    .view_only = true,
    .run = run_spectrum,
    .arbitrary = true,
};
