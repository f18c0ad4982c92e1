/* Suggestions as a client meets them, and appends whose layout differs from that of the upload. */
#include "tests/support/api.h"

#define G "/v1/graphs/g"

#define assert_edges(csv) assert_string_equal(assert_status(GET(G "/edges?format=csv"), 200)->body, csv)

static void put(const char *query, const char *body) {
    DELETE(G);
    assert_status(PUT(body, G "?%s", query), 201);
}

static void the_detail_ends_with_the_first_suggestion(void **state) {
    const char *file = "1 pp 2\n2 pp 3\n3 pd 4\n";
    const reply *r = assert_problem(PUT(file, G), 422, "ambiguous_input", "Try ?source=1&target=3");
    assert_json(r, "suggestions.0.target", "3");
    put("source=1&target=3", file);
    assert_status(POST("4 pd 5\n", G "/edges"), 200);
    assert_edges("source,target,type\n1,2,pp\n2,3,pp\n3,4,pd\n4,5,pd\n");
}

static void a_graph_without_a_header_is_continued_without_one(void **state) {
    put("header=false", "n7,n8\nn8,n9\n");
    assert_json(assert_status(POST("n1,n2\nn3,n4\n", G "/edges"), 200), "edges", "4");
    assert_status(POST("source,target\nn4,n5\n", G "/edges"), 200);
    assert_json(assert_status(POST("p1,p2\np3,p4\n", G "/edges"), 200), "edges", "7");
    put("", "source,target\nn7,n8\n");
    assert_problem(POST("n1,n2\nn3,n4\n", G "/edges"), 422, "ambiguous_input", "Try ?header=");
}

static void rows_that_lack_the_earlier_header_are_not_misread(void **state) {
    put("source=payer&target=payee", "tx,payer,payee\n1001,1,2\n");
    assert_problem(POST("1002,3,4\n", G "/edges"), 422, "ambiguous_input", "Try ?source=2&target=3");
    assert_status(POST("1002,3,4\n", G "/edges?source=2&target=3"), 200);
    assert_status(POST("1003,4,5\n", G "/edges"), 200);
    assert_edges("source,target,tx\n1,2,1001\n3,4,1002\n4,5,1003\n");
    put("directed=true", "target,source\n1,2\n");
    assert_problem(POST("3,4\n", G "/edges"), 422, "ambiguous_input", "Try ?source=2&target=1");
    put("source=payer&target=payee", "[{\"tx\": 1001, \"payer\": 1, \"payee\": 2}]");
    assert_problem(POST("1002,3,4\n", G "/edges"), 422, "ambiguous_input", "Try ?source=2&target=3");
    put("", "source,target,year,weight\n1,2,2001,3\n");
    assert_problem(POST("5,6,7\n", G "/edges"), 422, "ambiguous_input", "Try ?weight=3");
    put("", "source,target,amount,note\na,b,3,rent\n");
    assert_problem(POST("c,d,4\n", G "/edges"), 422, "ambiguous_input", "Try ?weight=none");
    put("", "tx,source,target\n1001,1,2\n");
    assert_problem(POST("1002,3,4\n", G "/edges"), 422, "ambiguous_input", "Try ?source=2&target=3");
}

static void plain_rows_are_added_unasked(void **state) {
    put("", "source,target,weight\n1,2,5\n");
    assert_status(POST("3,4,1\n", G "/edges"), 200);
    assert_edges("source,target,weight\n1,2,5\n3,4,1\n");
    put("", "source,target,year,weight\na,b,2020,2\n");
    assert_status(POST("c,d,2021,4\n", G "/edges"), 200);
    assert_edges("source,target,year,weight\na,b,2020,2\nc,d,2021,4\n");
    put("", "source,target,kind\na,b,kin\n");
    assert_status(POST("c,d,4\n", G "/edges"), 200);
    assert_edges("source,target,kind,weight\na,b,kin,1\nc,d,,4\n");
    put("source=payer&target=payee&weight=sum", "payer,payee,sum\n1,2,50\n");
    assert_json(assert_status(POST("3,4,70\n", G "/edges"), 200), "nodes", "4");
    assert_edges("source,target,sum\n1,2,50\n3,4,70\n");
}

/* A path of 12 weighted edges that are listed both ways, and one more edge that is not. */
static const char *nearly_mirrored(const char *head, const char *const edge[3], const char *tail) {
    const char *file = text_of("%s%s1%s9%s", head, edge[0], edge[1], edge[2]);
    for (int i = 1; i <= 12; i++)
        for (int back = 0; back < 2; back++)
            file = text_of("%s%s%d%s%d%s", file, edge[0], i + back, edge[1], i + !back, edge[2]);
    return text_of("%s%s", file, tail);
}

static void advice_on_mirrors_is_accepted_in_every_format(void **state) {
    const struct {
        const char *head, *edge[3], *tail;
        bool may_be_directed;
    } files[] = {
        {"source,target,weight\n", {"", ",", ",2\n"}, "", true},
        {"*Vertices 13\n*Edges\n", {"", " ", " 2\n"}, "", true},
        {"graph [\n", {"edge [ source ", " target ", " weight 2 ]\n"}, "]", true},
        {"<gexf><graph><edges>", {"<edge source='", "' target='", "' weight='2'/>"}, "</edges></graph></gexf>", true},
        {"%%MatrixMarket matrix coordinate real symmetric\n13 13 25\n", {"", " ", " 2\n"}, "", false},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const char *file = nearly_mirrored(files[i].head, files[i].edge, files[i].tail);
        const reply *r = assert_problem(PUT(file, "/v1/graphs/asked"), 422, "ambiguous_input", "listed both ways");
        assert_json(r, "suggestions",
                    text_of("[{'mirrored': true}, {'mirrored': false}%s]",
                            files[i].may_be_directed ? ", {'directed': true}" : ""));
        put("mirrored=true", file);
        put("mirrored=false", file);
        if (files[i].may_be_directed)
            put("directed=true", file);
    }
}

static void ids_are_compared_byte_for_byte(void **state) {
    put("", "source,target\nRen\u00e9,Rene\u0301\n");
    assert_json(GET(G), "nodes", "2");
}

API_TESTS(API_TEST(the_detail_ends_with_the_first_suggestion),
          API_TEST(a_graph_without_a_header_is_continued_without_one),
          API_TEST(rows_that_lack_the_earlier_header_are_not_misread), API_TEST(plain_rows_are_added_unasked),
          API_TEST(advice_on_mirrors_is_accepted_in_every_format), API_TEST(ids_are_compared_byte_for_byte))
