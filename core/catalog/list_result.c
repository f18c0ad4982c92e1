#include "core/catalog/list_result.h"

typedef struct {
    const uint64_t *offsets;
    int64_t *lengths;
} measuring;

static void measure_lists(void *context, ew_piece piece) {
    const measuring m = *(const measuring *)context;
    for (size_t i = piece.begin; i < piece.end; i++)
        m.lengths[i] = (int64_t)(m.offsets[i + 1] - m.offsets[i]);
}

ew_status ew_start_list_result(ew_task *t, const ew_node_lists *lists, const char *name, const char *length_name,
                               ew_result *out) {
    measuring m = {lists->offsets};
    out->table.rows = lists->count;
    EW_TRY(ew_table_add(t, &out->table,
                        (ew_column){name, EW_NODE, EW_RAGGED, .values = lists->nodes, .offsets = lists->offsets}));
    EW_RESULT_SCALARS(t, out, m.lengths, length_name, EW_I64);
    return ew_for(t, ew_pieces_of(lists->count, 1 << 16), measure_lists, &m);
}

ew_status ew_blame_bound(ew_task *t, ew_status status, const char *parameter, const char *things, const char *advice) {
    if (status != EW_TOO_LARGE)
        return status;
    ew_task_recover(t);
    ew_record_error_with(t, EW_RAISE_BUDGET, EW_TOO_LARGE, 0, parameter,
                         "The %s do not fit in the memory budget of %zu bytes. %s", things, t->budget->limit, advice);
    return EW_TOO_LARGE;
}
