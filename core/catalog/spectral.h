/* What the entries of the group `spectra` share: the choice of Laplacian, and reading and writing signals. */
#pragma once

#include "core/catalog/args.h"
#include "core/spectral/signal.h"
#include "core/spectral/spectrum.h"

#define EW_SPECTRAL_VIEW (EW_VIEW_UNDIRECTED | EW_VIEW_WEIGHTS)

#define EW_LAPLACIAN_PARAM                                                                              \
    {                                                                                                   \
        "kind", EW_PARAM_TEXT, "The Laplacian: `combinatorial` is D − A, `symmetric` I − D^-½ A D^-½.", \
            .default_value = "combinatorial", .choices = "combinatorial|symmetric"                      \
    }

#define EW_MATRIX_PARAM                                                                                             \
    {                                                                                                               \
        "kind", EW_PARAM_TEXT, "The matrix, as in `laplacian`.", .default_value = "combinatorial",                  \
                                                                 .choices = "combinatorial|symmetric|adjacency|gcn" \
    }

/* Every kind of matrix, in the order of ew_laplacian_kind; and the one that `kind` names. */
#define EW_MATRIX_KINDS "combinatorial|symmetric|random_walk|adjacency|gcn"

static inline ew_laplacian_kind ew_arg_matrix_kind(const ew_input *in) {
    return (ew_laplacian_kind)ew_choice_index(EW_MATRIX_KINDS, ew_arg_text(in, "kind"));
}

/* k eigenpairs of the matrix that `kind` names, with a note if they cut through a repeated eigenvalue. */
ew_status ew_input_spectrum(ew_task *t, const ew_input *in, size_t k, bool largest, ew_spectrum *spectrum);

/* The node column that `signal` names. Errors: EW_INVALID_INPUT, naming a node that has no number there. */
ew_status ew_arg_signal(ew_task *t, const ew_input *in, ew_signal *signal);

/* The list `coefficients`, which must have been given. */
ew_status ew_arg_coefficients(ew_task *t, const ew_input *in, ew_signal *coefficients, size_t *count);

/* Adds the signal to the result as a column. Errors: EW_UNDEFINED if it has overflowed. */
ew_status ew_result_signal(ew_task *t, ew_result *out, const char *name, const ew_signal *signal);
