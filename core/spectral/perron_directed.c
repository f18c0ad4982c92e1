#include "core/spectral/perron_directed.h"

#include <assert.h>
#include <math.h>

#include "core/linalg/spmv.h"
#include "core/paths/components.h"

static const double TOLERANCE = 1e-12;
static const double THIN_DEGREE = 2.25; /* a mean degree: that of a ring or a two-way chain, with some shortcuts */
enum { MIN_ROUNDS = 10000, WORK_PER_ROUND = 500, HOPEFUL_ROUNDS = 256, STAGES = 32 };

double ew_max_power_work = 1e10;

/* How many rounds power iteration may still take. They are divided into stages, after each of which its pace is
 * judged. */
typedef struct {
    uint64_t left, stage; /* in rounds */
    bool thin;            /* a strong component with so few edges that its cycles are likely to be long */
    double residual;      /* when the last stage ended */
} round_budget;

static round_budget budget_for(const ew_graph_matrix *a) {
    const ew_graph *g = a->graph;
    uint64_t rounds = (uint64_t)fmax(MIN_ROUNDS, ew_max_power_work / (double)(ew_entries(g) + g->n + WORK_PER_ROUND));
    return (round_budget){rounds / STAGES * STAGES, rounds / STAGES, !a->left && ew_entries(g) < THIN_DEGREE * g->n};
}

/* Takes a round from the budget. A thin graph gives up once the pace of the last stage shows that the rest would not
 * do. Others may stall while one dense region overtakes another, and still finish. */
static bool can_go_on(round_budget *a, double residual) {
    if (--a->left % a->stage == 0) {
        double fall = log(a->residual / residual), stages = (double)a->left / (double)a->stage;
        if (a->thin && fall > 0 && fall * stages < log(residual / TOLERANCE))
            return false;
        a->residual = residual;
    }
    return a->left > 0 && isfinite(residual);
}

/* Power iteration from x, which becomes a unit vector. Any positive shift of the matrix gives the same limit, and half
 * the eigenvalue serves whatever the scale of the weights. *radius starts as a guess of the right magnitude. If it
 * proves to be below `least`, because every entry of x grows by less, it becomes 0. If it is slow to converge
 * and proves in the same way to be `enough` or more, it becomes infinite. */
static ew_status power_iterate(ew_task *t, const ew_graph_matrix *a, double least, double enough, double *x,
                               double *radius) {
    ew_node n = a->graph->n;
    round_budget rounds = budget_for(a);
    double *image;
    EW_NEW(t, image, n);
    uint64_t impatient = rounds.left - HOPEFUL_ROUNDS;
    for (double unit = *radius, residual = 1; !(residual <= TOLERANCE);) {
        if (!can_go_on(&rounds, residual))
            return ew_fail(t, EW_UNDEFINED,
                           "The largest eigenvalue did not converge: others lie too close to it, as on road networks "
                           "and where cycles are long and few. Try pagerank, or direction=undirected.");
        EW_TRY(ew_spmv(t, a, (ew_spmv_scalars){1 / unit}, 1, x, image));
        double before = 0, after = 0, error = 0;
        bool below = true, above = rounds.left < impatient;
        for (ew_node u = 0; u < n; u++) {
            below &= image[u] * unit < least * x[u];
            above &= image[u] * unit >= enough * x[u];
            before += x[u] * x[u];
            after += image[u] * image[u];
        }
        if (below || above) {
            *radius = below ? 0 : INFINITY;
            break;
        }
        double length = sqrt(after), growth = sqrt(after / before), shift = growth / 2;
        for (ew_node u = 0; u < n; u++) {
            error += (image[u] - growth * x[u]) * (image[u] - growth * x[u]);
            x[u] = (image[u] + shift * x[u]) * (2 / (3 * length));
        }
        residual = sqrt(error / after);
        *radius = unit * growth;
        EW_TRY(ew_progress(t, log(fmax(residual, TOLERANCE)) / log(TOLERANCE)));
    }
    ew_free(t, image);
    return EW_OK;
}

/* The eigenvalues of a directed graph are those of its strong components. */
typedef struct {
    ew_components strong;
    double *radii; /* 0 for one that cannot have the largest */
    double radius, enough;
} component_radii;

/* Whether the component's radius is that of the whole graph. */
static bool is_leading(const component_radii *c, uint32_t component) {
    return c->radii[component] >= c->radius * (1 - EW_SAME_RADIUS);
}

static ew_status solve_component(ew_task *t, const ew_graph *g, component_radii *c, uint32_t component,
                                 double *vector) {
    const ew_node *nodes = c->strong.nodes + c->strong.begin[component];
    if (ew_component_size(&c->strong, component) == 1 && !ew_has_edge(g, *nodes, *nodes))
        return EW_OK;
    ew_scope scope = ew_scope_open(t);
    ew_graph part;
    double *x, *sums, radius;
    EW_TRY(ew_component_graph(t, g, &c->strong, component, &part));
    EW_NEW(t, x, part.n);
    EW_NEW(t, sums, part.n);
    EW_TRY(ew_row_sums(t, &part, x, sums, &radius));
    if (radius >= c->radius * (1 - EW_SAME_RADIUS)) {
        EW_TRY(power_iterate(t, &(ew_graph_matrix){&part}, c->radius * (1 - EW_SAME_RADIUS), c->enough, x, &radius));
        c->radii[component] = radius;
        c->radius = fmax(c->radius, radius);
        for (ew_node i = 0; vector && i < part.n; i++)
            vector[nodes[i]] = x[i];
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

/* Unless it is NULL, `vector` gets each leading component's own eigenvector. */
static ew_status solve_components(ew_task *t, const ew_graph *g, double enough, component_radii *c, double *vector) {
    *c = (component_radii){.enough = enough};
    EW_TRY(ew_strong_components(t, g, &c->strong));
    EW_NEW(t, c->radii, c->strong.count);
    for (uint32_t i = 0; i < c->strong.count; i++)
        EW_TRY(solve_component(t, g, c, i, vector));
    return EW_OK;
}

/* A component's level is the most leading components on any path from it, itself included. The levels come from
 * a depth-first search, which counts the nodes and edges that it has done in each. */
static ew_status find_levels(ew_task *t, const ew_graph *g, const component_radii *c, uint32_t *level) {
    const ew_components *s = &c->strong;
    uint32_t *path, *nodes_done, *edges_done;
    EW_NEW(t, path, s->count);
    EW_NEW(t, nodes_done, s->count);
    EW_NEW(t, edges_done, s->count);
    for (uint32_t root = 0; root < s->count; root++) {
        path[0] = root;
        for (uint32_t depth = nodes_done[root] == 0; depth > 0;) {
            uint32_t i = path[depth - 1];
            ew_node u = s->nodes[s->begin[i] + nodes_done[i]];
            if (edges_done[i] == ew_degree(g, u)) {
                edges_done[i] = 0;
                if (++nodes_done[i] == ew_component_size(s, i)) {
                    level[i] += is_leading(c, i);
                    depth--;
                }
                continue;
            }
            uint32_t j = s->of[ew_neighbors(g, u)[edges_done[i]]];
            if (j != i && nodes_done[j] == 0) {
                path[depth++] = j;
            } else {
                level[i] = EW_MAX(level[i], level[j]);
                edges_done[i]++;
            }
        }
    }
    return ew_check(t);
}

/* Where one leading component feeds another, (A + I)ᵏ·1 grows on level h like kʰ⁻¹(λ + 1)ᵏ, and plain iteration would
 * near its limit only like 1/k. So the levels are solved in turn, each starting from what the one below feeds it. Below
 * a level with just one leading component nothing matters, for that fixes the vector but for its length. */
static ew_status solve_levels(ew_task *t, const ew_graph *g, const component_radii *c, double *vector, bool *tied) {
    uint32_t *level, *leaders, top = 0;
    double *mask, *fed;
    EW_NEW(t, level, c->strong.count);
    EW_NEW(t, leaders, (size_t)c->strong.count + 1);
    EW_NEW(t, mask, g->n);
    EW_NEW(t, fed, g->n);
    EW_TRY(find_levels(t, g, c, level));
    for (uint32_t i = 0; i < c->strong.count; i++) {
        leaders[level[i]] += is_leading(c, i);
        top = EW_MAX(top, level[i]);
    }
    *tied = top > 1 || leaders[1] > 1;
    uint32_t first = top;
    while (first > 1 && leaders[first] > 1)
        first--;
    ew_graph_matrix a = {g, .left = mask};
    for (uint32_t h = first; h <= top; h++) {
        bool from_ones = h == first && leaders[h] > 1;
        if (h > first)
            EW_TRY(ew_spmv(t, &(ew_graph_matrix){g}, (ew_spmv_scalars){1 / c->radius}, 1, vector, fed));
        for (ew_node u = 0; u < g->n; u++) {
            uint32_t i = c->strong.of[u];
            mask[u] = level[i] == h || (from_ones && level[i] == 0);
            vector[u] = mask[u] * (h > first ? fed[u] : from_ones ? 1 : is_leading(c, i) * vector[u]);
        }
        EW_TRY(power_iterate(t, &a, 0, INFINITY, vector, &(double){c->radius}));
    }
    for (ew_node u = 0; u < g->n; u++)
        vector[u] *= level[c->strong.of[u]] == top;
    return EW_OK;
}

ew_status ew_directed_perron_vector(ew_task *t, const ew_graph *g, double *vector, double *radius, bool *tied) {
    assert(g->directed);
    component_radii c;
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, "spectral radius", 1);
    EW_TRY(solve_components(t, g, INFINITY, &c, vector));
    ew_phase(&phases, "eigenvector", 1);
    *radius = c.radius;
    if (c.radius > 0)
        EW_TRY(solve_levels(t, g, &c, vector, tied));
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_directed_radius(ew_task *t, const ew_graph *g, double enough, double *radius) {
    assert(g->directed);
    component_radii c;
    EW_TRY(solve_components(t, g, enough, &c, NULL));
    *radius = c.radius;
    return EW_OK;
}
