/* Reading the file in a request's body. */
#pragma once

#include "server/graphs/write.h"
#include "server/http/request.h"

/* The parameters for every file, and the further ones for a file of edges. */
extern const ew_param ew_file_params[], ew_edge_file_params[];

/* Gives the write the job's result, or the graph, that the request names in place of a file, if it does.
 * Errors: EW_NOT_FOUND, those of ew_jobs_result(), and EW_INVALID_PARAMETER if there is a body too. */
ew_status ew_find_stand_in(ew_task *t, ew_request *r, ew_graph_write *write);

/* Reads the body, or the one file of a multipart form, as ew_read_file() does. The request gives d->options. */
ew_status ew_read_upload(ew_task *t, ew_request *r, ew_builder *d, ew_dataset *dataset);
