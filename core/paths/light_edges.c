#include "core/paths/light_edges.h"

#include "core/graph/sieve.h"

static bool is_light(const ew_sieve *s, ew_node u, uint64_t entry) {
    return s->graph.values[entry] < *(const double *)s->context;
}

static void sift_light(void *sieve, ew_piece rows) {
    ew_sift_rows(sieve, rows, is_light);
}

ew_status ew_light_edges(ew_task *t, const ew_graph *g, double limit, ew_graph *light) {
    return ew_sift(t, (ew_sieve){*g, &limit}, sift_light, light);
}
