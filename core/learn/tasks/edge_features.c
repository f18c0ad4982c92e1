#include "core/learn/tasks/edge_features.h"

#include <assert.h>

ew_status ew_entry_features(ew_task *t, const ew_edge_encoding *encoding, const ew_dataset *d, ew_view_spec spec,
                            ew_sparse *features) {
    enum { OUTGOING, INCOMING, BOTH };
    ew_features x, directions = ew_features_of((ew_matrix){3, 2, (float[]){0, 1, 1, 0, 1, 1}});
    const ew_graph *g;
    const ew_edge_rows *from;
    ew_buffer indices = {0}, values = {0};
    uint64_t *offsets;
    size_t unchecked = 0;
    EW_TRY(ew_view(t, d, spec, &g));
    assert(!g->directed);
    EW_TRY(ew_view_edge_rows(t, d, spec, &from));
    EW_TRY(ew_table_features(t, &encoding->columns, &d->edges, &x));
    EW_NEW(t, offsets, ew_entries(g) + 1);
    for (ew_node u = 0; u < g->n; u++) {
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, u) * (x.columns + 1)));
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; offsets[++e] = values.size / sizeof(float))
            for (uint64_t at = from->offsets[e]; at < from->offsets[e + 1]; at++) {
                size_t direction = !d->directed ? BOTH : ew_targets(d)[from->rows[at]] == u ? INCOMING : OUTGOING;
                EW_TRY(ew_append_feature_row(t, &x, from->rows[at], 0, &indices, &values));
                if (encoding->directed)
                    EW_TRY(ew_append_feature_row(t, &directions, direction, x.columns, &indices, &values));
            }
    }
    ew_features_free(t, &x);
    *features = (ew_sparse){ew_entries(g), ew_edge_encoding_width(encoding), offsets, indices.data, values.data};
    return EW_OK;
}

ew_status ew_edge_encoding_save(ew_task *t, const ew_edge_encoding *encoding, ew_model m) {
    EW_TRY(ew_model_put_flag(t, m, "directed", encoding->directed));
    return ew_table_encoding_save(t, &encoding->columns, m);
}

ew_status ew_edge_encoding_load(ew_task *t, ew_model m, ew_edge_encoding *encoding) {
    EW_TRY(ew_model_get_flag(t, m, "directed", &encoding->directed));
    return ew_table_encoding_load(t, m, &encoding->columns);
}
