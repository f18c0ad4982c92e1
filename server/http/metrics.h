/* Counts of requests, for GET /metrics. */
#pragma once

#include "server/http/request.h"

typedef struct ew_metrics ew_metrics;

/* They belong to `t`. */
ew_status ew_metrics_open(ew_task *t, ew_metrics **metrics);

/* `route` is NULL if none matched, and `status` is 0 if the client left before any reply. */
void ew_metrics_count(ew_metrics *metrics, const ew_route *route, ew_token *token, unsigned status, double seconds);
