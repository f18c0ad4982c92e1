/* Uploads whose edges are written as they come, and views that read them in slices. A small budget brings both about,
 * and what it gives must equal what a large one does. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/api.h"

enum { NODES = 5000, EDGES = 600000 };

#define TIGHT "--memory 24M --threads 2"

/* A few hubs have many of the edges. With `mirrored`, the second half repeats the first the other way round. */
static char *edge_list(size_t count, bool mirrored, bool weighted) {
    char *text = malloc(count * 16 + 32), *at = text;
    assert_non_null(text);
    at += sprintf(at, weighted ? "source,target,weight\n" : "source,target\n");
    for (size_t e = 0; e < count; e++) {
        bool back = mirrored && e >= count / 2;
        uint64_t x = (e - back * (count / 2) + 1) * 0x9e3779b97f4a7c15;
        x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
        unsigned u = (unsigned)(x >> 40) % (x & 256 ? 7 : NODES), v = (unsigned)(x >> 16) % NODES;
        at += sprintf(at, weighted ? "%u,%u,%u\n" : "%u,%u\n", back ? v : u, back ? u : v, (unsigned)(x >> 9) % 4);
    }
    return text;
}

/* All that the graph shows, but for its revision and its size on disk. */
static const char *answers(void) {
    const reply *graph = assert_status(GET("/v1/graphs/g"), 200);
    json_object_del(graph->json, "revision");
    json_object_del(graph->json, "bytes");
    char *record = json_dumps(graph->json, JSON_COMPACT);
    const char *all =
        text_of("%s\n%s%s%s", record, assert_status(POST(NULL, "/v1/graphs/g/run/pagerank?format=csv"), 200)->body,
                assert_status(POST(NULL, "/v1/graphs/g/run/core_number?format=csv"), 200)->body,
                assert_status(GET("/v1/graphs/g/edges?format=csv&offset=262000&limit=300"), 200)->body);
    free(record);
    return all;
}

static void check_same_in_both_budgets(char *text, const char *query) {
    const char *seen[2];
    for (int tight = 0; tight < 2; tight++) {
        restart_daemon(SIGTERM, tight ? TIGHT : "--memory 2G");
        require(PUT(text, "/v1/graphs/g%s", query)->status / 100 == 2, "the upload failed");
        if (tight)
            restart_daemon(SIGKILL, TIGHT);
        assert_status(POST("source,target\n1,2\n3,new\n", "/v1/graphs/g/edges"), 200);
        seen[tight] = answers();
    }
    free(text);
    assert_true(strcmp(seen[0], seen[1]) == 0);
}

static void a_directed_list_is_the_same(void **state) {
    check_same_in_both_budgets(edge_list(EDGES, false, false), "?directed=true");
}

static void a_mirrored_list_is_folded_the_same(void **state) {
    check_same_in_both_budgets(edge_list(EDGES, true, false), "");
    assert_in_range(number_in(GET("/v1/graphs/g"), "edge_rows"), EDGES / 2, EDGES / 2 + 200); /* loops stay twice */
}

static void weights_stay_with_their_edges(void **state) {
    check_same_in_both_budgets(edge_list(EDGES / 2, true, true), "");
}

static void a_failed_upload_changes_nothing(void **state) {
    char *text = edge_list(EDGES, false, false);
    const char *before = answers();
    sprintf(text + strlen(text), "\"x\n");
    assert_status(PUT(text, "/v1/graphs/g"), 422);
    free(text);
    assert_true(strcmp(before, answers()) == 0);
}

static void more_edges_than_the_budget_could_index_are_refused(void **state) {
    enum { COUNT = 2 << 20 };
    char *text = calloc(COUNT + 1, 4);
    assert_non_null(text);
    for (size_t e = 0; e < COUNT; e++)
        memcpy(text + 4 * e, e % 2 ? "1,2\n" : "2,3\n", 5);
    restart_daemon(SIGTERM, "--memory 10M");
    assert_problem(PUT(text, "/v1/graphs/long"), 413, "too_large", "budget");
    free(text);
}

API_TESTS(API_TEST(a_directed_list_is_the_same), API_TEST(a_mirrored_list_is_folded_the_same),
          API_TEST(weights_stay_with_their_edges), API_TEST(a_failed_upload_changes_nothing),
          API_TEST(more_edges_than_the_budget_could_index_are_refused))
