/* Compressed replies, entity tags with 304, and Accept. */
#include <signal.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "tests/support/api.h"

static const reply *get_with(const char *path, const char *header, const char *another) {
    return send_request((request){"GET", path, .headers = {header, another}});
}

static const char *tag_of(const char *path) {
    return header_in(assert_status(GET("%s", path), 200), "etag");
}

static long status_if_not(const char *path, const char *tag) {
    return get_with(path, text_of("If-None-Match: %s", tag), NULL)->status;
}

static bool has_header(const reply *r, const char *name) {
    return json_object_get(r->headers, name) != NULL;
}

static void assert_unpacks_to(const reply *packed, const char *coding, const reply *plain) {
    char *room = (char *)text_of("%*s", (int)plain->size + 1, "");
    z_stream z = {.next_in = (const Bytef *)packed->body,
                  .avail_in = (uInt)packed->size,
                  .next_out = (Bytef *)room,
                  .avail_out = (uInt)plain->size + 1};
    assert_string_equal(header_in(packed, "content-encoding"), coding);
    if (strcmp(coding, "gzip") == 0) {
        assert_int_equal(inflateInit2(&z, 16 + MAX_WBITS), Z_OK);
        assert_int_equal(inflate(&z, Z_FINISH), Z_STREAM_END);
        assert_true(z.total_out == plain->size && z.avail_in == 0);
        inflateEnd(&z);
    } else {
        assert_int_equal(ZSTD_decompress(room, plain->size + 1, packed->body, packed->size), plain->size);
    }
    assert_true(memcmp(room, plain->body, plain->size) == 0 && packed->size < plain->size / 3 * 2);
}

static void short_and_long_replies_are_compressed(void **state) {
    static const char *const paths[] = {"/v1/graphs/karate/edges", "/v1/graphs/slow/edges?format=csv",
                                        "/v1/graphs/karate/export?format=graphml", "/v1/algorithms", "/console/d3.js"};
    make_slow_graph();
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const reply *plain = GET("%s", paths[i]);
        assert_false(has_header(plain, "content-encoding"));
        assert_contains(header_in(plain, "vary"), "Accept-Encoding");
        for (int zstd = 0; zstd < 2; zstd++) {
            const char *coding = zstd ? "zstd" : "gzip", *accept = text_of("Accept-Encoding: %s", coding);
            const reply *packed = assert_status(get_with(paths[i], accept, NULL), 200);
            const reply *head = send_request((request){"HEAD", paths[i], .headers = {accept}});
            const char *tag = header_in(packed, "etag"), *held = text_of("If-None-Match: %s", tag);
            assert_unpacks_to(packed, coding, plain);
            assert_string_not_equal(tag, header_in(plain, "etag"));
            assert_string_equal(header_in(head, "etag"), tag);
            assert_string_equal(header_in(head, "content-length"), text_of("%zu", packed->size));
            assert_string_equal(header_in(assert_status(get_with(paths[i], accept, held), 304), "etag"), tag);
            assert_status(get_with(paths[i], held, NULL), 200);
        }
    }
}

static void codings_go_by_their_weights(void **state) {
    static const char *const cases[][2] = {{"gzip, deflate, br, zstd", "zstd"},
                                           {"zstd;q=0.5, GZIP", "gzip"},
                                           {"*", "zstd"},
                                           {"*, zstd ; q=0", "gzip"},
                                           {"br", NULL},
                                           {"gzip;q=0", NULL},
                                           {"gzip;q=0.5, identity", NULL}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const reply *r = get_with("/v1/graphs/karate/edges", text_of("Accept-Encoding: %s", cases[i][0]), NULL);
        assert_string_equal(has_header(r, "content-encoding") ? header_in(r, "content-encoding") : "",
                            cases[i][1] ? cases[i][1] : "");
    }
    assert_false(
        has_header(get_with("/v1/graphs/karate/edges?limit=1", "Accept-Encoding: gzip", NULL), "content-encoding"));
}

static void formats_go_by_their_weights(void **state) {
    static const char *const cases[][3] = {{"edges", "application/json, text/plain, */*", "application/json"},
                                           {"edges", "text/plain;q=0.5, */*", "application/json"},
                                           {"edges", "*/*, text/csv", "text/csv"},
                                           {"edges", "text/*", "text/csv"},
                                           {"edges", "text/*, text/csv;q=0", "text/plain"},
                                           {"edges", "application/json;q=0, */*", "application/x-ndjson"},
                                           {"edges", "text/csv;x=\"a,;q=0\";Q=0.9, application/json;q=0.8", "text/csv"},
                                           {"edges", "image/png", "application/json"},
                                           {"edges?format=ndjson", "text/csv", "application/x-ndjson"},
                                           {"export", "text/csv;q=0.2, application/gexf+xml", "application/gexf+xml"},
                                           {"export", "text/html,application/xml;q=0.9,*/*;q=0.8", "application/json"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const reply *r =
            get_with(text_of("/v1/graphs/karate/%s", cases[i][0]), text_of("Accept: %s", cases[i][1]), NULL);
        assert_contains(header_in(r, "content-type"), cases[i][2]);
    }
    const reply *csv = get_with("/v1/graphs/karate/edges", "Accept: text/csv", NULL);
    assert_string_equal(header_in(csv, "vary"), "Accept, Accept-Encoding");
    assert_int_equal(status_if_not("/v1/graphs/karate/edges", header_in(csv, "etag")), 200);
}

static void each_representation_has_its_tag(void **state) {
    static const char *const paths[] = {
        "", "/nodes", "/edges", "/edges?limit=1", "/edges?format=csv", "/export", "/export?format=csv"};
    const char *tags[sizeof paths / sizeof *paths];
    int revision = (int)number_in(PUT("1 2\n2 3\n", "/v1/graphs/g"), "revision");
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const char *path = text_of("/v1/graphs/g%s", paths[i]), *start = text_of(i ? "\"%d-" : "\"%d\"", revision);
        assert_memory_equal(tags[i] = tag_of(path), start, strlen(start));
        assert_int_equal(status_if_not(path, text_of("\"x\", W/%s", tags[i])), 304);
        assert_status(get_with("/v1/graphs/g/nodes", text_of("If-Match: %s", tags[i]), NULL), 200);
        for (size_t j = 0; j < i; j++)
            assert_int_equal(status_if_not(path, tags[j]), 200);
    }
    const char *list = tag_of("/v1/graphs");
    assert_int_equal(status_if_not("/v1/graphs", list), 304);
    assert_status(POST("3 4\n", "/v1/graphs/g/edges"), 200);
    assert_int_equal(status_if_not("/v1/graphs", list), 200);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        assert_int_equal(status_if_not(text_of("/v1/graphs/g%s", paths[i]), tags[i]), 200);
    assert_int_equal(status_if_not("/v1/graphs/absent", "*"), 404);
}

static void a_tag_follows_joined_columns_and_names_that_move(void **state) {
    static const char *const joined[] = {"degrees/result?columns=node,city", "degrees/result?sort=-city",
                                         "degrees/result?where=city:Oslo", "degrees/result?row_filter=city%3E'P'",
                                         "vectors/nearest?node=1&candidate_filter=city%3E'P'"};
    const char *own = "/v1/jobs/degrees/result?sort=-degree", *export = "/v1/graphs/g/export?with=degrees";
    assert_status(POST(NULL, "/v1/graphs/g/run/degree?name=degrees"), 200);
    assert_status(POST(NULL, "/v1/graphs/g/run/node2vec?name=vectors&dimensions=4"), 200);
    const char *own_tag = tag_of(own);
    for (size_t i = 0; i < sizeof joined / sizeof *joined; i++) {
        assert_status(POST("node,city\n2,Oslo\n", "/v1/graphs/g/nodes"), 200);
        const char *path = text_of("/v1/jobs/%s", joined[i]), *tag = tag_of(path);
        assert_int_equal(status_if_not(path, tag), 304);
        assert_status(POST("node,city\n2,Rome\n", "/v1/graphs/g/nodes"), 200);
        assert_int_equal(status_if_not(path, tag), 200);
    }
    assert_int_equal(status_if_not(own, own_tag), 304);
    assert_status(POST(NULL, "/v1/graphs/g/run/degree?name=degrees&replace=true"), 200);
    const char *export_tag = tag_of(export), *record_tag = tag_of("/v1/jobs/degrees");
    own_tag = tag_of(own);
    restart_daemon(SIGTERM, "");
    assert_int_equal(status_if_not(export, export_tag), 304);
    assert_status(POST(NULL, "/v1/graphs/g/run/degree?name=degrees&replace=true"), 200);
    assert_int_equal(status_if_not(own, own_tag), 200);
    assert_int_equal(status_if_not(export, export_tag), 200);
    assert_int_equal(status_if_not("/v1/jobs/degrees", record_tag), 200);
}

static void a_location_is_relative_behind_a_proxy(void **state) {
    static const char *const cases[][4] = {
        {"PUT", "/v1/graphs/new", "1 2\n", "../graphs/new"},
        {"POST", "/v1/graphs/made/generate", "{\"model\": \"erdos_renyi\", \"nodes\": 3, \"edges\": 2}",
         "../../graphs/made"},
        {"POST", "/v1/jobs", "{\"algorithm\": \"degree\", \"graph\": \"g\"}", "jobs/j_"},
        {"POST", SLOW_RUN "?wait=0&timeout=0.1", NULL, "../../../jobs/j_"}};
    restart_daemon(SIGTERM,
                   text_of("--token-file %s --cors-origin https://dash.example", write_file("token", "secret")));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const reply *r =
            send_request((request){cases[i][0], cases[i][1], cases[i][2],
                                   .headers = {"Authorization: Bearer secret", "X-Forwarded-For: 127.0.0.1"}});
        assert_memory_equal(header_in(r, "location"), cases[i][3], strlen(cases[i][3]));
    }
    assert_json(send_request((request){"GET", "/openapi.json", .headers = {"X-Forwarded-For: 127.0.0.1"}}),
                "servers.0.url", "'.'");
}

static void pages_may_read_the_description_and_send_traces(void **state) {
    assert_status(GET("/openapi.json"), 200);
    const reply *r = send_request((request){"OPTIONS", "/v1/jobs", .headers = {"Origin: https://dash.example"}});
    assert_contains(header_in(r, "access-control-allow-headers"), "traceparent, tracestate, baggage");
    assert_contains(header_in(r, "access-control-allow-headers"), "X-Request-Id");
}

API_TESTS(API_TEST(short_and_long_replies_are_compressed), API_TEST(codings_go_by_their_weights),
          API_TEST(formats_go_by_their_weights), API_TEST(each_representation_has_its_tag),
          API_TEST(a_tag_follows_joined_columns_and_names_that_move), API_TEST(a_location_is_relative_behind_a_proxy),
          API_TEST(pages_may_read_the_description_and_send_traces))
