/* Betweenness and closeness where some lengths are 0, against a list of every simple path. */
#include "tests/support/catalog.h"

enum { MAX_NODES = 8 };

typedef struct {
    const ew_graph *g;
    double distance[MAX_NODES], paths[MAX_NODES], through[MAX_NODES][MAX_NODES]; /* by target */
    double along[MAX_NODES][MAX_NODES][MAX_NODES];                               /* by target, and the edge's ends */
    ew_node next[MAX_NODES];                                                     /* on the present path */
} census;

static void follow(census *c, ew_node source, ew_node u, unsigned visited, double length) {
    if (length < c->distance[u]) {
        c->distance[u] = length;
        c->paths[u] = 0;
        memset(c->through[u], 0, sizeof c->through[u]);
        memset(c->along[u], 0, sizeof c->along[u]);
    }
    c->paths[u] += length == c->distance[u];
    for (ew_node v = 0; v < c->g->n; v++)
        c->through[u][v] += length == c->distance[u] && v != source && (visited >> v & 1);
    for (ew_node v = source; v != u; v = c->next[v])
        c->along[u][v][c->next[v]] += length == c->distance[u];
    visited |= 1U << u;
    for (uint64_t e = c->g->offsets[u]; e < c->g->offsets[u + 1]; e++)
        if (!(visited >> c->g->targets[e] & 1))
            follow(c, source, c->next[u] = c->g->targets[e], visited, length + c->g->values[e]);
}

static void check_score(const ew_result *result, ew_node u, double expected) {
    if (isfinite(expected))
        assert_close(number_at(result, "score", u), expected, 1e-9);
    else
        assert_false(isfinite(number_at(result, "score", u)));
}

static void check_graph(ew_task *t, const ew_dataset *d) {
    const ew_graph *g = view_as(t, d, (ew_view_spec){.column = "weight", .lengths = true});
    const ew_result *closeness = run_entry(t, "closeness", d, "length=weight"),
                    *harmonic = run_entry(t, "harmonic", d, "length=weight"),
                    *betweenness = run_entry(t, "betweenness", d, "length=weight&normalized=false"),
                    *with_ends = run_entry(t, "betweenness", d, "length=weight&normalized=false&endpoints=true"),
                    *edges = run_entry(t, "edge_betweenness", d, "length=weight&normalized=false");
    const ew_node *from = column_of(edges, "source")->values, *to = column_of(edges, "target")->values;
    double between[MAX_NODES] = {0}, ends[MAX_NODES] = {0}, along[MAX_NODES * MAX_NODES] = {0};
    for (ew_node source = 0; source < g->n; source++) {
        census c = {g};
        double reached = 0, sum = 0, inverses = 0;
        for (ew_node u = 0; u < g->n; u++)
            c.distance[u] = INFINITY;
        follow(&c, source, source, 0, 0);
        for (ew_node u = 0; u < g->n; u++)
            if (u != source && c.paths[u] > 0) {
                reached++;
                ends[source] += g->directed;
                ends[u]++;
                for (size_t row = 0; row < edges->table.rows; row++)
                    along[row] += c.along[u][from[row]][to[row]] / c.paths[u];
                sum += c.distance[u];
                inverses += 1 / c.distance[u];
                for (ew_node v = 0; v < g->n; v++)
                    between[v] += c.through[u][v] / c.paths[u] / (g->directed ? 1 : 2);
            }
        check_score(closeness, source, reached > 0 ? reached / sum * reached / (g->n - 1) : 0);
        check_score(harmonic, source, inverses);
    }
    for (ew_node u = 0; u < g->n; u++) {
        check_score(betweenness, u, between[u]);
        check_score(with_ends, u, between[u] + ends[u]);
    }
    for (ew_node row = 0; row < edges->table.rows; row++)
        check_score(edges, row, along[row]);
}

static void scores_follow_their_definitions(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_random random = ew_random_stream(seed, 0);
        ew_buffer edges = {0};
        for (uint64_t e = 0; e < 1 + seed % 17; e++) {
            int u = (int)ew_random_below(&random, MAX_NODES), v = (int)ew_random_below(&random, MAX_NODES);
            assert_ok(
                ew_buffer_printf(t, &edges, "%d%c%d:%d ", u, "->"[seed % 2], v, (int)ew_random_below(&random, 3)));
        }
        check_graph(t, dataset_of(t, edges.data));
        ew_scope_close(t, scope);
    }
}

static void a_clique_of_zeros_has_too_many_paths(void **state) {
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 0; u < 20; u++)
        for (int v = 0; v < u; v++)
            assert_ok(ew_buffer_printf(t, &edges, "%d-%d:0 ", u, v));
    assert_refused(try_entry(t, "betweenness", dataset_of(t, edges.data), "length=weight", NULL, &(ew_result){0}),
                   EW_UNDEFINED, "too many paths");
}

static ew_status run_betweenness(ew_task *t, const void *d) {
    return try_entry(t, "betweenness", d, "length=weight", NULL, &(ew_result){0});
}

static void faults_are_survived(void **state) {
    sweep_faults(run_betweenness, dataset_of(*state, "a-b:1 b-c:0 c-d:0 d-b:0 d-a:1"));
}

UNIT_TESTS(UNIT_TEST(scores_follow_their_definitions), UNIT_TEST(a_clique_of_zeros_has_too_many_paths),
           UNIT_TEST(faults_are_survived))
