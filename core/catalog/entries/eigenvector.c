#include "core/catalog/args.h"
#include "core/paths/components.h"
#include "core/spectral/perron.h"

static ew_status note_components(ew_task *t, const ew_graph *g, bool tied) {
    if (tied)
        return ew_note(t,
                       "Several components share the largest eigenvalue, so the scores are not unique. These are the "
                       "limit of power iteration from all ones.");
    ew_components components;
    EW_TRY(ew_weak_components(t, g, &components));
    if (components.count <= 1)
        return EW_OK;
    return ew_note(t,
                   "The graph has %u components, and only the one with the largest eigenvalue scores above 0. "
                   "pagerank scores them all.",
                   components.count);
}

/* In a graph of citations, say, one short cycle may hold the whole score. */
static ew_status note_unreached(ew_task *t, const double *score, ew_node n) {
    ew_node zeros = 0;
    for (ew_node u = 0; u < n; u++)
        zeros += score[u] == 0;
    if (zeros == 0)
        return EW_OK;
    return ew_note(t,
                   "%u of the %u nodes score 0, as only what the dominant cycles lead to scores more. pagerank scores "
                   "them all.",
                   zeros, n);
}

static ew_status run_eigenvector(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *incoming;
    double *score, eigenvalue;
    bool tied;
    EW_RESULT_SCALARS(t, out, score, "score", EW_F64);
    EW_TRY(ew_view(t, in->dataset, ew_view_reversed(in->spec), &incoming));
    EW_TRY(ew_perron_vector(t, incoming, score, &eigenvalue, &tied));
    if (incoming->directed && eigenvalue == 0)
        return ew_fail(
            t, EW_UNDEFINED,
            "The graph is directed and has no cycle, so all its eigenvalues are 0 and eigenvector centrality "
            "says nothing. Use pagerank, or direction=undirected.");
    EW_TRY(note_components(t, incoming, tied));
    if (incoming->directed)
        EW_TRY(note_unreached(t, score, incoming->n));
    return ew_summarize(t, out, "eigenvalue", ew_json_number(eigenvalue + 0.0));
}

EW_ALGORITHM(eigenvector) = {
    .name = "eigenvector",
    .group = "nodes",
    .summary = "Scores each node in proportion to the scores of the nodes that link to it.",
    .details =
        "The scores c solve `λc = Aᵀc` for the largest eigenvalue λ of the weighted adjacency matrix A, in which "
        "a loop stands once. They are not negative, and have unit length.\n\n"
        "Where several components share λ, the result is the limit of power iteration on `A + I` from all ones. "
        "A node that no component with that eigenvalue reaches scores exactly 0. A directed graph with no cycle "
        "has no answer; `pagerank` has one.\n\n"
        "Undirected graphs go to the symmetric eigensolver (see `spectrum`). Directed ones take power iteration, "
        "strong component by strong component. Source: Bonacich 1972.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS | EW_VIEW_NONE,
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"score", "number", "The node's entry in the eigenvector."}, {0}},
    .summary_fields = (const ew_field[]){{"eigenvalue", "number", "λ, the spectral radius."}, {0}},
    .view_only = true,
    .run = run_eigenvector,
};
