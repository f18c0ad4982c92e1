/* For HTTP tests that put one small graph after another under the name "g", and run entries on it. */
#pragma once

#include "tests/support/api.h"

/* `edges` is CSV that goes on from "source,target", with more of the header or with a new line. */
static inline void upload(const char *edges, bool directed) {
    const reply *r = PUT(text_of("source,target%s", edges), "/v1/graphs/g?directed=%s", directed ? "true" : "false");
    assert_in_range(r->status, 200, 201);
}

static inline const reply *run(const char *request_path) {
    return POST(NULL, "/v1/graphs/g/run/%s", request_path);
}
