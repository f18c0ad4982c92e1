#include "tests/support/declared.h"

typedef struct {
    ew_column_source source;
    ew_column column;
} kept_column;

static ew_status load(ew_task *t, const ew_column_source *source, ew_column *c) {
    *c = ((const kept_column *)source)->column;
    return ew_column_load(t, c);
}

static ew_status read_rows(ew_task *t, const ew_column_source *source, size_t first, size_t count, ew_column *c) {
    return ew_column_slice(t, &((const kept_column *)source)->column, first, count, c);
}

static ew_status declare_from(ew_task *t, ew_table *table, uint32_t first) {
    kept_column *kept;
    EW_NEW(t, kept, table->count);
    for (uint32_t i = first; i < table->count; i++) {
        ew_column *c = &table->columns[i];
        kept[i] = (kept_column){{load, c->shape == EW_SCALAR && c->type != EW_TEXT ? read_rows : NULL}, *c};
        ew_column_declare(c, &kept[i].source);
    }
    return EW_OK;
}

ew_status declare_dataset(ew_task *t, const ew_dataset *d, ew_dataset *declared) {
    *declared = *d;
    EW_TRY(ew_dataset_unshare(t, declared));
    EW_TRY(declare_from(t, &declared->nodes, 1));
    EW_TRY(declare_from(t, &declared->members, 1));
    return declare_from(t, &declared->edges, 0);
}
