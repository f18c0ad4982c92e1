/* Communities, the scores of a partition, and the kinds of clustering. Figures on the karate club are NetworkX's. */
#include "tests/support/api.h"

#define RUN(graph, query) POST(NULL, "/v1/graphs/%s/run/%s", graph, query)

/* Two triangles that an edge joins, and a pair apart. */
static void upload_teams(void **state) {
    assert_status(PUT("source,target\na,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\nx,y\n", "/v1/graphs/teams"), 201);
    assert_status(
        POST("node,community,seed,wide,half\na,7,red,-5000000000,0.5\nb,7,red,-5000000000,0.5\nc,7,,-5000000000,0.5\n"
             "d,3,,9,1.5\ne,3,blue,9,1.5\nf,3,blue,9,1.5\nx,0,,0,-0.0\ny,0,,0,0\n",
             "/v1/graphs/teams/nodes"),
        200);
    assert_status(POST("[{\"node\": \"a\", \"vector\": [1, 2]}]", "/v1/graphs/teams/nodes"), 200);
}

static void a_partition_is_scored_whatever_its_type(void **state) {
    const reply *r = RUN("karate", "modularity?community=label");
    assert_close(number_in(r, "summary.modularity"), 0.3582347140039448, 1e-14);
    assert_json(r, "rows.0.community", "'Mr. Hi'");
    assert_json(r, "rows.0.size", "17");
    assert_close(number_in(r, "rows.0.conductance"), 11.0 / 75, 1e-15);
    assert_json(RUN("teams", "modularity"), "rows.2",
                "{'community': 0, 'size': 2, 'conductance': 0, 'share': 0.109375}");
    assert_json(RUN("teams", "modularity?community=wide"), "summary", "{'count': 3, 'modularity': 0.4765625}");
    assert_json(RUN("teams", "modularity?community=half"), "summary", "{'count': 3, 'modularity': 0.4765625}");
    assert_json(RUN("teams", "modularity?resolution=0"), "summary.modularity", "0.875");
    assert_json(RUN("teams", "modularity?community=node&node_filter=community=0"), "rows.1.community", "'y'");
    assert_json(RUN("teams", "modularity?node_filter=community=0"), "rows.0.conductance", "null");
}

static void a_partition_must_be_whole(void **state) {
    assert_problem(RUN("karate", "modularity"), 400, "invalid_parameter", "community");
    assert_problem(RUN("teams", "modularity?community=none"), 400, "invalid_parameter", "none");
    assert_problem(RUN("teams", "modularity?community=seed"), 422, "invalid_input", "node 'c'");
    assert_problem(RUN("teams", "modularity?community=vector"), 400, "invalid_parameter", "one value");
    assert_problem(RUN("teams", "modularity?resolution=-1"), 400, "invalid_parameter", "resolution");
}

static void labels_spread_from_a_column(void **state) {
    const reply *r = RUN("teams", "label_propagation?labels=seed&fixed=true");
    assert_json(r, "rows.2", "{'node': 'c', 'community': 0, 'from_label': 'red'}");
    assert_json(r, "rows.3", "{'node': 'd', 'community': 1, 'from_label': 'blue'}");
    assert_json(r, "rows.7", "{'node': 'y', 'community': 2, 'from_label': null}");
    assert_json(r, "summary", "{'count': 3, 'modularity': 0.4765625}");
    assert_json(RUN("teams", "label_propagation"), "rows.7.node", "'y'");
    assert_problem(RUN("teams", "label_propagation?fixed=true"), 400, "invalid_parameter", "labels");
    assert_problem(RUN("teams", "label_propagation?labels=sead"), 400, "invalid_parameter", "seed");
    assert_problem(RUN("teams", "label_propagation?labels=vector"), 400, "invalid_parameter", "one value");
}

static void leiden_starts_from_labels_and_gives_levels(void **state) {
    assert_json(RUN("teams", "leiden?labels=seed&name=first"), "summary", "{'count': 3, 'modularity': 0.4765625}");
    assert_problem(RUN("teams", "leiden?labels=seed&init=first"), 400, "invalid_parameter", "only one");
    const reply *r = RUN("karate", "leiden?levels=true");
    size_t last = json_array_size(json_at(r, "summary.levels")) - 1;
    assert_true(number_in(r, "summary.levels.0.count") > 4);
    assert_json(r, text_of("summary.levels.%zu.count", last), "4");
    for (int row = 0; row < 34; row++)
        assert_close(number_in(r, text_of("rows.%d.levels.%zu", row, last)),
                     number_in(r, text_of("rows.%d.community", row)), 0);
    assert_json(RUN("teams", "leiden?levels=true&init=first&edge_filter=0"), "rows.0.levels", "[0]");
}

static void clustering_heeds_what_its_kind_says(void **state) {
    assert_status(PUT("source,target,weight\na,b,4\nb,a,4\nb,c,1\nc,a,1\nc,d,2\n", "/v1/graphs/arrows?directed=true"),
                  201);
    assert_json(RUN("arrows", "clustering"), "rows.0.score", "1");
    assert_close(number_in(RUN("arrows", "clustering?kind=weighted"), "rows.0.score"), 0.25, 1e-15);
    const reply *r = RUN("arrows", "clustering?kind=directed");
    assert_json(r, "rows.0", "{'node': 'a', 'score': 0.5, 'triangles': 1}");
    assert_null(strstr(r->body, "undirected view"));
    assert_null(strstr(r->body, "no effect"));
    assert_contains(RUN("arrows", "clustering?kind=weighted")->body, "undirected view");
    assert_problem(RUN("arrows", "clustering?kind=signed"), 400, "invalid_parameter", "kind");
    assert_problem(RUN("arrows", "clustering?kind=weighted&weight=cost"), 400, "invalid_parameter", "cost");
    assert_json(RUN("arrows", "stats"), "summary.reciprocity", "0.4");
    r = RUN("karate", "stats");
    assert_close(number_in(r, "summary.assortativity"), -0.47561309768461413, 1e-13);
    assert_json(r, "summary.reciprocity", "null");
}

API_TESTS(API_TEST(upload_teams), API_TEST(a_partition_is_scored_whatever_its_type),
          API_TEST(a_partition_must_be_whole), API_TEST(labels_spread_from_a_column),
          API_TEST(leiden_starts_from_labels_and_gives_levels), API_TEST(clustering_heeds_what_its_kind_says))
