/* Who may ask for what. */
#pragma once

#include "server/http/request.h"

/* Gives the service its tokens, if it needs any; they belong to `t`. It makes the write token if no file names one. */
ew_status ew_load_tokens(ew_task *t, ew_service *service);

/* Makes the request's token the caller of its task, and refuses a route that is not for that token. The request's route
 * may be NULL, so that only those who may ask learn what exists. */
ew_status ew_check_access(ew_task *t, ew_request *r);

/* Whether the request shows that it came through a proxy. */
bool ew_is_proxied(const ew_request *r);

/* The route of a browser's CORS preflight, whatever its path; NULL for any other request. */
const ew_route *ew_preflight_route(const ew_request *r);

/* Lets a listed origin read the reply that was set. */
void ew_add_access_headers(ew_request *r);
