/* What the routes that read and write graphs share. */
#pragma once

#include "server/graphs/write.h"
#include "server/http/request.h"

/* The current revision of the graph in the path, with its columns declared.
 * Errors: EW_NOT_FOUND, EW_PRECONDITION_FAILED. */
ew_status ew_request_dataset(ew_task *t, ew_request *r, ew_dataset *d);

/* The request as a write to the graph in its path. The body is its file, it fails with EW_PRECONDITION_FAILED if
 * If-Match or If-None-Match forbids it, and it stores a receipt if there is an Idempotency-Key. */
ew_graph_write ew_graph_write_of(ew_request *r);

/* Replies with what a write has done, and tells the journal. The graph's name is still locked, so its events keep their
 * order. */
ew_status ew_reply_written(ew_request *r, ew_written written);

/* Creates or replaces the graph in the path, and replies with it. */
ew_status ew_put_graph(ew_task *t, ew_request *r, ew_dataset *d, json_t *read_as, ew_edge_header header);

/* Replies with a graph's record and its ETag. */
ew_status ew_reply_graph(ew_request *r, unsigned status, const json_t *record);
