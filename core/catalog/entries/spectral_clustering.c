#include "core/catalog/args.h"
#include "core/catalog/spectral.h"
#include "core/spectral/clusters.h"

static ew_status run_spectral_clustering(ew_task *t, const ew_input *in, ew_result *out) {
    int64_t k;
    ew_clusters found = {0};
    EW_TRY(ew_arg_fit(t, in, "k", in->graph->n, &k));
    if (k > 0)
        EW_TRY(ew_spectral_clusters(t, in->graph, (uint32_t)k, in->seed, &found));
    EW_TRY(ew_add_groups(t, out, "cluster", found.cluster));
    return ew_summarize(t, out, "count", json_integer(found.count));
}

EW_ALGORITHM(spectral_clustering) = {
    .name = "spectral_clustering",
    .group = "spectra",
    .summary = "Splits the nodes into k clusters by the graph's leading eigenvectors.",
    .details = "Takes the k leading eigenvectors of `(D + τI)^-½ A (D + τI)^-½`, where τ is the mean strength, scales "
               "each node's row to unit length, and runs k-means on the rows. Adding τ keeps tiny components and "
               "dangling trees from using up the clusters; the nodes of components that no eigenvector lies on all go "
               "to one cluster. If you do not know k, try `leiden`. Source: Qin and Rohe 2013.",
    .example = "k=2",
    .view = EW_SPECTRAL_VIEW,
    .params = (const ew_param[]){{"k", EW_PARAM_INTEGER, "How many clusters; at most the number of nodes.",
                                  .range = "[1, inf)", .required = true},
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"cluster", "integer", "From 0, largest first."}, {0}},
    .summary_fields = (const ew_field[]){{"count", "integer", "How many clusters have nodes."}, {0}},
    .view_only = true,
    .run = run_spectral_clustering,
    .arbitrary = true,
};
