#include "core/spectral/perron.h"

#include <math.h>
#include <string.h>

#include "core/paths/components.h"
#include "core/spectral/laplacian.h"
#include "core/spectral/perron_directed.h"
#include "core/spectral/shift_invert.h"

static const double TOLERANCE = 1e-11;
enum { LARGE_COMPONENT = 256 /* nodes */ };

/* `any_vector` says that any vector of the leading eigenspace will do, which permits a preconditioner. A radius that is
 * surely below `least` is not sought, and is given as 0. */
static ew_status solve_undirected(ew_task *t, const ew_graph *g, bool any_vector, double least, double *vector,
                                  double *radius) {
    ew_operator a = {g->n, .apply = ew_spmv, .matrix = &(ew_graph_matrix){g}};
    EW_TRY(ew_adjacency_bound(t, g, vector, &a.high));
    a.low = -a.high;
    *radius = 0;
    if (a.high < least)
        return EW_OK;
    ew_shift_invert preconditioner;
    if (any_vector)
        ew_use_shift_invert(&a, &preconditioner);
    return ew_eigen(t, &a, &(ew_eigen_request){1, true, TOLERANCE, .start = vector}, radius, vector);
}

/* Each large component is solved alone, for only then may the eigensolver use a preconditioner; the small ones go
 * together. In the limit of power iteration from all ones, each group that has the largest radius holds its unit
 * eigenvector, weighted by the sum of that vector's entries. */
static ew_status solve_by_component(ew_task *t, const ew_graph *g, const ew_components *c, double *vector,
                                    double *radius) {
    ew_components groups;
    uint32_t *label;
    double *radii;
    EW_NEW(t, label, g->n);
    for (ew_node u = 0; u < g->n; u++)
        label[u] = ew_component_size(c, c->of[u]) >= LARGE_COMPONENT ? c->of[u] : c->count - 1;
    EW_TRY(ew_components_of_labels(t, g->n, label, &groups));
    EW_NEW(t, radii, groups.count);
    for (uint32_t i = 0; i < groups.count; i++) {
        ew_scope scope = ew_scope_open(t);
        const ew_node *nodes = groups.nodes + groups.begin[i];
        ew_graph part;
        double *x, sum = 0;
        EW_TRY(ew_component_graph(t, g, &groups, i, &part));
        EW_NEW(t, x, part.n);
        bool connected = ew_component_size(c, c->of[*nodes]) == part.n;
        EW_TRY(solve_undirected(t, &part, connected, *radius * (1 - TOLERANCE), x, &radii[i]));
        *radius = fmax(*radius, radii[i]);
        for (ew_node u = 0; u < part.n; u++)
            sum += x[u];
        for (ew_node u = 0; u < part.n; u++)
            vector[nodes[u]] = sum * x[u];
        ew_scope_close(t, scope);
    }
    for (ew_node u = 0; u < g->n; u++)
        vector[u] *= radii[groups.of[u]] >= *radius * (1 - TOLERANCE);
    return EW_OK;
}

/* Whether the first component surely has a larger radius than any other. A component's radius lies between its mean
 * strength and its largest. */
static bool first_leads_alone(const ew_graph *g, const ew_components *c) {
    double mean = 0, rival = 0;
    for (ew_node u = 0; u < g->n; u++)
        if (c->of[u] == 0)
            mean += ew_strength(g, u) / ew_component_size(c, 0);
        else
            rival = fmax(rival, ew_strength(g, u));
    return rival < mean * (1 - EW_SAME_RADIUS);
}

/* In the limit, a component whose radius is the graph's holds at least 1/n of the squared length, and any other
 * holds nothing. This sets the others to exactly 0, and scales the vector to unit length. */
static ew_status clear_lesser_components(ew_task *t, const ew_graph *g, ew_components c, double *vector, bool *tied) {
    double *squares, least = 0, kept = 0;
    EW_NEW(t, squares, c.count);
    for (ew_node u = 0; u < g->n; u++)
        squares[c.of[u]] += vector[u] * vector[u];
    for (uint32_t i = 0; i < c.count; i++)
        least += squares[i] / 2 / g->n;
    for (uint32_t i = 0; i < c.count; i++)
        if (squares[i] >= least) {
            *tied = kept > 0;
            kept += squares[i];
        }
    for (ew_node u = 0; u < g->n; u++)
        vector[u] = squares[c.of[u]] >= least ? fabs(vector[u]) / sqrt(kept) : 0;
    return EW_OK;
}

ew_status ew_spectral_radius(ew_task *t, const ew_graph *g, double *radius) {
    return ew_spectral_radius_up_to(t, g, INFINITY, radius);
}

ew_status ew_spectral_radius_up_to(ew_task *t, const ew_graph *g, double enough, double *radius) {
    ew_scope scope = ew_scope_open(t);
    *radius = 0;
    if (g->directed) {
        EW_TRY(ew_directed_radius(t, g, enough, radius));
    } else if (ew_entries(g)) {
        double *vector;
        EW_NEW(t, vector, g->n);
        EW_TRY(solve_undirected(t, g, true, 0, vector, radius));
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_perron_vector(ew_task *t, const ew_graph *g, double *vector, double *radius, bool *tied) {
    ew_scope scope = ew_scope_open(t);
    *radius = 0;
    *tied = false;
    memset(vector, 0, g->n * sizeof *vector);
    if (g->directed) {
        EW_TRY(ew_directed_perron_vector(t, g, vector, radius, tied));
    } else if (g->n) {
        ew_components c;
        EW_TRY(ew_weak_components(t, g, &c));
        EW_TRY(first_leads_alone(g, &c) ? solve_undirected(t, g, true, 0, vector, radius)
                                        : solve_by_component(t, g, &c, vector, radius));
        EW_TRY(clear_lesser_components(t, g, c, vector, tied));
    }
    ew_scope_close(t, scope);
    return EW_OK;
}
