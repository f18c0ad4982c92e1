#include "core/learn/blocks/structure_columns.h"

#include "core/structure/cores.h"
#include "core/structure/triangles.h"

typedef struct {
    int64_t *degree, *core;
    uint64_t *triangles;
    double *clustering;
} measures;

static ew_status build_measures(ew_task *t, const void *context, const void **value) {
    const ew_graph *g = context;
    measures *m;
    EW_NEW(t, m, 1);
    EW_NEW(t, m->degree, g->n);
    EW_NEW(t, m->core, g->n);
    EW_NEW(t, m->triangles, g->n);
    EW_NEW(t, m->clustering, g->n);
    ew_scope scope = ew_scope_open(t);
    ew_phases phases = ew_phases_begin(t, 4);
    ew_phase(&phases, NULL, 3);
    EW_TRY(ew_triangles(t, g, m->triangles));
    ew_phase(&phases, NULL, 1);
    EW_TRY(ew_core_numbers(t, g, m->core));
    ew_phases_end(&phases);
    ew_scope_close(t, scope);
    ew_clustering_from(g, m->triangles, m->clustering);
    for (ew_node u = 0; u < g->n; u++)
        m->degree[u] = ew_degree(g, u);
    *value = m;
    return EW_OK;
}

static ew_status add_directed_degrees(ew_task *t, const ew_graph *g, const int64_t *degree, ew_table *columns) {
    int64_t *in = ew_table_add_scalars(t, columns, "in_degree", EW_I64);
    int64_t *out = ew_table_add_scalars(t, columns, "out_degree", EW_I64);
    double *reciprocity = ew_table_add_scalars(t, columns, "reciprocity", EW_F64);
    if (!in || !out || !reciprocity)
        return ew_failure(t);
    for (uint64_t entry = 0; entry < ew_entries(g); entry++)
        in[g->targets[entry]]++;
    for (ew_node u = 0; u < g->n; u++) {
        out[u] = ew_degree(g, u);
        reciprocity[u] = (double)(in[u] + out[u] - degree[u]) / (double)EW_MAX(degree[u], 1);
    }
    return ew_check(t);
}

ew_status ew_structure_columns(ew_task *t, const ew_dataset *d, ew_direction direction, ew_edge_roles roles,
                               ew_table *columns) {
    const void *remembered;
    const ew_graph *directed;
    ew_dataset oriented;
    EW_TRY(ew_view_remember(t, d, (ew_view_spec){EW_UNDIRECTED}, "structure measures", build_measures, &remembered));
    const measures *m = remembered;
    *columns = (ew_table){d->nodes.rows};
    EW_TRY(ew_table_add(t, columns, (ew_column){"degree", EW_I64, .values = m->degree}));
    EW_TRY(ew_table_add(t, columns, (ew_column){"triangles", EW_U64, .values = m->triangles}));
    EW_TRY(ew_table_add(t, columns, (ew_column){"clustering", EW_F64, .values = m->clustering}));
    EW_TRY(ew_table_add(t, columns, (ew_column){"core_number", EW_I64, .values = m->core}));
    EW_TRY(ew_orient_edges(t, d, direction, &oriented));
    if (oriented.directed) {
        EW_TRY(ew_view(t, d, (ew_view_spec){direction}, &directed));
        EW_TRY(add_directed_degrees(t, directed, m->degree, columns));
    }
    return ew_aggregate_roles(t, &oriented, roles, 1, columns);
}
