/* components, eigenvector, layout and the group `spectra`, as a client sees them. */
#include <stdio.h>

#include "tests/support/api.h"

#define RUN(graph, query) POST(NULL, "/v1/graphs/%s/run/%s", graph, query)

static void upload(const char *graph, const char *query, const char *edges) {
    assert_status(PUT(edges, "/v1/graphs/%s?%s", graph, query), 201);
}

static double cell(const reply *r, int row, const char *column) {
    return number_in(r, text_of("rows.%d.%s", row, column));
}

static void components_come_largest_first(void **state) {
    upload("parts", "directed=true", "source,target\nx,y\na,b\nb,c\nc,b\n");
    assert_json(RUN("parts", "components"), "summary", "{'count': 2, 'largest': 3}");
    assert_json(RUN("parts", "components"), "rows.0", "{'node': 'x', 'component': 1}");
    const reply *strong = RUN("parts", "components?kind=strong&where=component:0");
    assert_json(strong, "rows", "[{'node': 'b', 'component': 0}, {'node': 'c', 'component': 0}]");
    assert_json(strong, "summary.count", "4");
}

static void eigenvector_does_not_oscillate_on_a_star(void **state) {
    upload("star", "", "source,target\nh,a\nh,b\nh,c\nh,d\n");
    const reply *r = RUN("star", "eigenvector");
    assert_close(cell(r, 0, "score"), M_SQRT1_2, 1e-9);
    assert_close(cell(r, 4, "score"), M_SQRT1_2 / 2, 1e-9);
    assert_close(number_in(r, "summary.eigenvalue"), 2, 1e-9);
    assert_json(r, "notes", "[]");
}

static void eigenvector_follows_direction(void **state) {
    upload("acyclic", "directed=true", "source,target\na,b\nb,c\na,c\n");
    assert_problem(RUN("acyclic", "eigenvector"), 422, "undefined", "pagerank");
    const reply *r = RUN("parts", "eigenvector");
    assert_json(r, "rows.2", "{'node': 'a', 'score': 0}");
    assert_close(cell(r, 3, "score"), M_SQRT1_2, 1e-9);
    assert_contains(string_in(r, "notes.0"), "2 components");
    assert_close(cell(RUN("parts", "eigenvector?direction=reversed"), 2, "score"), 1 / sqrt(3), 1e-9);
    upload("cited", "directed=true", "source,target\na,b\nb,c\nc,d\nd,e\ne,d\n");
    assert_contains(string_in(RUN("cited", "eigenvector"), "notes.0"), "3 of the 5 nodes score 0");
}

/* The path a-b-c with weights 1 and 3, and a node d that has only a loop. */
static void laplacians_have_their_textbook_entries(void **state) {
    upload("path", "", "source,target,weight\na,b,1\nb,c,3\nd,d,5\n");
    assert_status(POST("node,x,gappy,word\na,1,1,p\nb,0,,q\nc,-2,3,r\nd,7,4,s\n", "/v1/graphs/path/nodes"), 200);
    const reply *r = RUN("path", "laplacian");
    assert_json(r, "total", "7");
    assert_json(r, "rows.3", "{'source': 'b', 'target': 'b', 'value': 4}");
    assert_json(r, "rows.4", "{'source': 'b', 'target': 'c', 'value': -3}");
    assert_close(cell(RUN("path", "laplacian?kind=symmetric"), 4, "value"), -3 / sqrt(12), 1e-15);
    assert_close(cell(RUN("path", "laplacian?kind=random_walk"), 4, "value"), -0.75, 1e-15);
    assert_json(RUN("path", "laplacian?kind=adjacency"), "total", "4");
    r = RUN("path", "laplacian?kind=gcn");
    assert_close(cell(r, 4, "value"), 3 / sqrt(20), 1e-15);
    assert_json(r, "rows.7", "{'source': 'd', 'target': 'd', 'value': 1}");
}

static void spectra_count_repeats(void **state) {
    const reply *r = RUN("path", "spectrum");
    assert_json(r, "rows.3.vector", "[0, 1, 0, 0]");
    assert_json(r, "summary.eigenvalues.1", "0");
    assert_close(number_in(r, "summary.eigenvalues.2"), 4 - sqrt(7), 1e-12);
    assert_close(number_in(RUN("path", "spectrum?k=2&which=largest"), "summary.eigenvalues.1"), 4 + sqrt(7), 1e-12);
    assert_contains(string_in(RUN("star", "spectrum?k=2"), "notes.0"), "repeated eigenvalue 1,");
    assert_problem(RUN("path", "spectrum?k=5"), 400, "invalid_parameter", "4 at most");
}

static void the_inverse_transform_returns_the_signal(void **state) {
    static const double signal[] = {1, 0, -2, 7};
    const reply *r = RUN("path", "fourier?signal=x&kind=symmetric");
    r = POST(text_of("{\"coefficients\": [%.17g, %.17g, %.17g, %.17g]}", cell(r, 0, "coefficient"),
                     cell(r, 1, "coefficient"), cell(r, 2, "coefficient"), cell(r, 3, "coefficient")),
             "/v1/graphs/path/run/fourier?kind=symmetric");
    assert_json(r, "columns", "['node', 'value']");
    for (int u = 0; u < 4; u++)
        assert_close(cell(r, u, "value"), signal[u], 1e-12);
    assert_problem(RUN("path", "fourier"), 400, "invalid_parameter", "either");
    assert_problem(RUN("path", "fourier?coefficients=1,2,3,4,5"), 400, "invalid_parameter", "only 4 frequencies");
}

static void filters_take_numbers_and_vectors(void **state) {
    assert_json(RUN("path", "spectral_filter?signal=x&filter=polynomial&coefficients=0,1"), "rows.1.value", "5");
    assert_close(cell(RUN("path", "spectral_filter?signal=x&time=100"), 0, "value"), -1.0 / 3, 1e-12);
    assert_close(cell(RUN("path", "spectral_filter?signal=x&filter=high_pass&cutoff=0"), 0, "value"), 4.0 / 3, 1e-12);
    assert_status(POST("%%MatrixMarket matrix coordinate real general\n4 2 2\n1 1 3\n3 2 6\n",
                       "/v1/graphs/path/nodes?rows=table"),
                  200);
    const reply *r = RUN("path", "spectral_filter?signal=features&filter=low_pass&cutoff=0.5");
    assert_close(cell(r, 1, "value.0"), 1, 1e-12);
    assert_close(cell(r, 1, "value.1"), 2, 1e-12);
    assert_close(cell(RUN("path", "fourier?signal=features&k=1"), 0, "coefficient.1"), 6 / sqrt(3), 1e-12);
}

static void bad_input_is_named(void **state) {
    assert_problem(RUN("path", "spectral_filter?signal=gappy"), 422, "invalid_input", "node 'b'");
    assert_problem(RUN("path", "fourier?signal=word"), 422, "invalid_input", "'p'");
    assert_problem(RUN("path", "spectral_filter?signal=x&filter=low_pass"), 400, "invalid_parameter", "cutoff");
    assert_problem(RUN("path", "spectral_filter?signal=x&cutoff=1"), 400, "invalid_parameter", "low_pass");
    assert_problem(RUN("path", "spectral_filter?signal=x&filter=polynomial&coefficients=0,1e308"), 422, "undefined",
                   "overflows");
    upload("negative", "", "source,target,weight\na,b,1\nb,c,-1\n");
    assert_problem(RUN("negative", "spectrum"), 422, "invalid_input", "'b' to 'c'");
}

static void too_many_frequencies_are_refused_at_once(void **state) {
    enum { LEAVES = 200000, LINE = 10 };
    char *edges = malloc((size_t)LEAVES * LINE), *at = edges;
    require(edges, "no memory");
    for (int leaf = 1; leaf <= LEAVES; leaf++)
        at += snprintf(at, LINE, "0 %d\n", leaf);
    upload("hub", "", edges);
    free(edges);
    assert_problem(RUN("hub", "fourier?signal=node"), 413, "too_large", "Pass k");
    assert_problem(RUN("hub", "spectral_filter?signal=node&kind=symmetric&filter=low_pass&cutoff=1.5"), 413,
                   "too_large", "Lower the cutoff");
    assert_status(RUN("hub", "fourier?signal=node&k=1"), 200);
}

static void planted_communities_are_recovered_beside_tiny_components(void **state) {
    assert_status(POST("{\"model\": \"sbm\", \"sizes\": [120, 100, 80], \"p_in\": 0.2, \"p_out\": 0.01}",
                       "/v1/graphs/planted/generate"),
                  201);
    assert_status(POST("source,target\np,q\nr,s\nt,u\nu,v\n", "/v1/graphs/planted/edges"), 200);
    const reply *r = RUN("planted", "spectral_clustering?k=3&columns=label,cluster");
    assert_json(r, "summary.count", "3");
    assert_contains(string_in(r, "notes.0"), "7 nodes lie in components");
    for (int u = 0; u < 300; u++)
        assert_close(cell(r, u, "cluster"), cell(r, u, "label"), 0);
}

static void a_layout_parts_the_two_factions(void **state) {
    const reply *r = RUN("karate", "layout?sort=x&columns=label");
    const char *left = string_in(r, "rows.0.label");
    for (int i = 0; i < 10; i++) {
        assert_string_equal(string_in(r, text_of("rows.%d.label", i)), left);
        assert_string_not_equal(string_in(r, text_of("rows.%d.label", 33 - i)), left);
    }
}

static void the_laplacian_keeps_direction_if_asked(void **state) {
    assert_status(PUT("source,target,weight\na,b,4\nb,a,1\nb,c,3\nb,b,9\n", "/v1/graphs/flow?directed=true"), 201);
    assert_json(RUN("flow", "laplacian"), "rows.1.value", "-5");
    const reply *r = RUN("flow", "laplacian?directed=true&format=csv");
    assert_string_equal(r->body, "source,target,value\na,a,4\na,b,-4\nb,a,-1\nb,b,4\nb,c,-3\n");
    assert_json(RUN("flow", "laplacian?directed=true&kind=random_walk"), "rows.4.value", "-0.75");
    assert_json(RUN("flow", "laplacian?directed=true&kind=symmetric"), "total", "4");
    assert_json(RUN("flow", "laplacian?directed=true&direction=reversed"), "rows.0.value", "1");
    assert_problem(RUN("flow", "laplacian?directed=maybe"), 400, "invalid_parameter", "directed");
}

/* On a single edge A has the eigenvalues ±1, L has 0 and 2, and the matrix of `gcn` 0 and 1. */
static void other_matrices_and_chebyshev_series_serve_too(void **state) {
    assert_status(PUT("source,target\n1,3\n", "/v1/graphs/pair"), 201);
    assert_close(number_in(RUN("pair", "spectrum?kind=adjacency"), "summary.eigenvalues.0"), -1, 1e-15);
    assert_json(RUN("pair", "spectrum?kind=gcn&k=1&which=largest"), "summary.eigenvalues", "[1]");
    assert_close(cell(RUN("pair", "spectral_filter?signal=node&kind=gcn&filter=high_pass&cutoff=0.5"), 0, "value"), 2,
                 1e-15);
    assert_close(
        cell(RUN("pair", "spectral_filter?signal=node&kind=adjacency&filter=low_pass&cutoff=-0.5"), 0, "value"), -1,
        1e-15);
    const reply *r = RUN("pair", "spectral_filter?signal=node&filter=chebyshev&coefficients=0,1");
    assert_close(number_in(r, "summary.lambda_max"), 2, 1e-15);
    assert_close(cell(r, 0, "value"), -3, 1e-15);
    assert_json(RUN("pair", "spectral_filter?signal=node&filter=chebyshev&coefficients=0,1&lambda_max=4"),
                "rows.0.value", "-2");
    assert_problem(RUN("pair", "spectral_filter?signal=node&filter=chebyshev"), 400, "invalid_parameter",
                   "coefficients");
    assert_problem(RUN("pair", "spectral_filter?signal=node&lambda_max=2"), 400, "invalid_parameter", "chebyshev");
    assert_problem(RUN("pair", "spectral_filter?signal=node&filter=low_pass&cutoff=-1"), 400, "invalid_parameter",
                   "below 0");
    assert_problem(RUN("pair", "spectral_filter?signal=node&kind=adjacency&time=1000"), 422, "undefined", "");
    assert_problem(RUN("pair", "spectral_filter?signal=node&kind=gcn&time=1e9"), 413, "too_large", "'time'");
    assert_problem(RUN("pair", "spectrum?kind=random_walk"), 400, "invalid_parameter", "gcn");
}

API_TESTS(API_TEST(the_laplacian_keeps_direction_if_asked), API_TEST(other_matrices_and_chebyshev_series_serve_too),
          API_TEST(components_come_largest_first), API_TEST(eigenvector_does_not_oscillate_on_a_star),
          API_TEST(eigenvector_follows_direction), API_TEST(laplacians_have_their_textbook_entries),
          API_TEST(spectra_count_repeats), API_TEST(the_inverse_transform_returns_the_signal),
          API_TEST(filters_take_numbers_and_vectors), API_TEST(bad_input_is_named),
          API_TEST(too_many_frequencies_are_refused_at_once),
          API_TEST(planted_communities_are_recovered_beside_tiny_components), API_TEST(a_layout_parts_the_two_factions))
