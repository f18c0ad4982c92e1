#include "core/centrality/hits.h"

#include <assert.h>

#include "core/spectral/perron.h"

/* Node u is the hub u and the authority n + u. */
static ew_status split_roles(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_graph *roles) {
    if (g->n >= EW_NONE / 2)
        return ew_fail(t, EW_TOO_LARGE, "HITS takes directed graphs of fewer than %u nodes.", EW_NONE / 2);
    size_t n = g->n;
    uint64_t m = ew_entries(g), *offsets;
    ew_node *targets;
    double *values = NULL;
    EW_NEW(t, offsets, 2 * n + 1);
    EW_NEW(t, targets, 2 * m);
    if (g->values) {
        EW_NEW(t, values, 2 * m);
        memcpy(values, g->values, m * sizeof *values);
        memcpy(values + m, reversed->values, m * sizeof *values);
    }
    for (size_t u = 0; u <= n; u++) {
        offsets[u] = g->offsets[u];
        offsets[n + u] = m + reversed->offsets[u];
    }
    for (uint64_t e = 0; e < m; e++) {
        targets[e] = g->n + g->targets[e];
        targets[m + e] = reversed->targets[e];
    }
    *roles = (ew_graph){2 * g->n, false, offsets, targets, values};
    return EW_OK;
}

static void copy_as_shares(const double *vector, ew_node n, double *shares) {
    double sum = 0;
    for (ew_node u = 0; u < n; u++)
        sum += vector[u];
    for (ew_node u = 0; u < n; u++)
        shares[u] = sum > 0 ? vector[u] / sum : 0;
}

ew_status ew_hits(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_hits_scores *scores) {
    assert(reversed->n == g->n && ew_entries(reversed) == ew_entries(g));
    ew_scope scope = ew_scope_open(t);
    ew_graph roles = *g;
    double *vector;
    if (g->directed)
        EW_TRY(split_roles(t, g, reversed, &roles));
    EW_NEW(t, vector, roles.n);
    scores->singular_value = 0;
    scores->tied = false;
    if (ew_entries(g))
        EW_TRY(ew_perron_vector(t, &roles, vector, &scores->singular_value, &scores->tied));
    copy_as_shares(vector, g->n, scores->hub);
    copy_as_shares(vector + roles.n - g->n, g->n, scores->authority);
    ew_scope_close(t, scope);
    return EW_OK;
}
