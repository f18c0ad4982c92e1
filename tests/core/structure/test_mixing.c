/* Clustering by weight and by direction, assortativity and reciprocity, each beside its definition. */
#include "core/base/grain.h"
#include "tests/support/catalog.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

static double weight_of(const ew_graph *g, ew_node u, ew_node v) {
    return u != v && ew_has_edge(g, u, v) ? ew_value(g, ew_entry_from(g, u, v)) : 0;
}

static double figure(const ew_result *result, const char *name) {
    const json_t *value = json_object_get(result->summary, name);
    return json_is_null(value) ? NAN : json_number_value(value);
}

ORACLE static double onnela(const ew_graph *g, ew_node u) {
    double largest = 0, sum = 0, k = ew_degree(g, u) - ew_has_edge(g, u, u);
    for (uint64_t entry = 0; entry < ew_entries(g); entry++)
        largest = fmax(largest, ew_value(g, entry));
    for (ew_node v = 0; v < g->n; v++)
        for (ew_node w = 0; w < g->n; w++)
            sum += cbrt(weight_of(g, u, v) * weight_of(g, v, w) * weight_of(g, w, u));
    return sum > 0 ? sum / largest / (k * (k - 1)) : 0;
}

static double ways(const ew_graph *g, ew_node u, ew_node v) {
    return weight_of(g, u, v) + weight_of(g, v, u);
}

ORACLE static double fagiolo(const ew_graph *g, ew_node u) {
    double sum = 0, degree = 0, mutual = 0;
    for (ew_node v = 0; v < g->n; v++) {
        degree += ways(g, u, v);
        mutual += ways(g, u, v) == 2;
        for (ew_node w = 0; w < g->n; w++)
            sum += ways(g, u, v) * ways(g, v, w) * ways(g, w, u);
    }
    return sum > 0 ? sum / (2 * (degree * (degree - 1) - 2 * mutual)) : 0;
}

static void check_clustering(ew_task *t, const ew_dataset *d, const char *query, const ew_graph *g,
                             double (*oracle)(const ew_graph *, ew_node)) {
    const ew_result *plain = run_entry(t, "clustering", d, NULL), *got = run_entry(t, "clustering", d, query);
    double sum = 0;
    for (ew_node u = 0; u < g->n; u++) {
        assert_close(number_at(got, "score", u), oracle(g, u), 1e-13);
        assert_close(number_at(got, "triangles", u), number_at(plain, "triangles", u), 0);
        sum += number_at(got, "score", u);
    }
    assert_close(figure(got, "average"), sum / g->n, 1e-13);
    assert_close(figure(got, "transitivity"), figure(plain, "transitivity"), 0);
}

static void clustering_matches_onnela_and_fagiolo(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 72; seed++) {
        const ew_dataset *d = random_dataset(t, seed, 30, seed / 6 % 4);
        check_clustering(t, d, "kind=weighted", view_as(t, d, (ew_view_spec){EW_UNDIRECTED, d->weight, .loops = true}),
                         onnela);
        check_clustering(t, d, "kind=directed", view_as(t, d, (ew_view_spec){0}), fagiolo);
    }
}

static void light_triangles_keep_their_digits(void **state) {
    ew_task *t = *state;
    const ew_dataset *d = dataset_of(t, "a-b:1e-100 b-c:2e-100 c-a:4e-100 d-e:1e100");
    assert_close(number_at(run_entry(t, "clustering", d, "kind=weighted"), "score", 0) * 1e200, 2, 1e-13);
}

static void assortativity_and_reciprocity_match_their_definitions(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 96; seed++) {
        const ew_dataset *d = random_dataset(t, seed, 60, seed / 6 % 4);
        const ew_graph *g = view_of(t, d), *reversed = view_as(t, d, (ew_view_spec){EW_REVERSED});
        double m = (double)ew_entries(g), x = 0, y = 0, xx = 0, yy = 0, xy = 0, mutual = 0;
        for (ew_node u = 0; u < g->n; u++)
            for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
                double out = ew_degree(g, u), in = ew_degree(reversed, g->targets[entry]);
                x += out;
                y += in;
                xx += out * out;
                yy += in * in;
                xy += out * in;
                mutual += ew_has_edge(g, g->targets[entry], u);
            }
        const ew_result *got = run_entry(t, "stats", d, NULL);
        double spread = sqrt((m * xx - x * x) * (m * yy - y * y));
        if (spread > 0)
            assert_close(figure(got, "assortativity"), (m * xy - x * y) / spread, 1e-12);
        else
            assert_true(isnan(figure(got, "assortativity")));
        if (g->directed && m > 0)
            assert_close(figure(got, "reciprocity"), mutual / m, 0);
        else
            assert_true(isnan(figure(got, "reciprocity")));
    }
}

UNIT_TESTS(UNIT_TEST(clustering_matches_onnela_and_fagiolo), UNIT_TEST(light_triangles_keep_their_digits),
           UNIT_TEST(assortativity_and_reciprocity_match_their_definitions))
