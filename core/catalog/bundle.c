#include "core/catalog/bundle.h"

#include <stb/stb_sprintf.h>
#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored arrays are little-endian");

enum { MAX_NAME_LENGTH = 64 };

static const char *const type_names[EW_TYPES] = {"bool", "i64", "u64", "f32", "f64", "time", "text", "node", "member"};
static const char *const shape_names[EW_SHAPES] = {"scalar", "fixed", "ragged", "sparse"};

ew_status ew_bundle_put(ew_task *t, ew_bundle *b, const char *name, const void *data, size_t size) {
    uint32_t i;
    EW_TRY(ew_buffer_reserve(t, &b->parts, sizeof(ew_part)));
    EW_TRY(ew_dictionary_add(t, &b->names, ew_text_of(name), &i));
    b->parts.size = ew_bundle_count(b) * sizeof(ew_part);
    *ew_bundle_part(b, i) = (ew_part){data, size};
    return EW_OK;
}

const ew_part *ew_bundle_find(const ew_bundle *b, const char *name) {
    uint32_t i = ew_dictionary_find(&b->names, ew_text_of(name));
    return i == EW_NONE ? NULL : ew_bundle_part(b, i);
}

bool ew_has_prefix(const char *name, const char *prefixes) {
    for (size_t length;; prefixes += length + 1) {
        length = strcspn(prefixes, ",");
        if (strncmp(name, prefixes, length) == 0)
            return true;
        if (!prefixes[length])
            return false;
    }
}

/* Empty arrays are left out. */
static ew_status put(ew_task *t, ew_bundle *b, const char *owner, const char *role, const void *data, size_t size) {
    char name[2 * MAX_NAME_LENGTH];
    stbsp_snprintf(name, sizeof name, "%s/%s", owner, role);
    return data && size ? ew_bundle_put(t, b, name, data, size) : EW_OK;
}

static ew_part get(const ew_bundle *b, const char *owner, const char *role) {
    char name[2 * MAX_NAME_LENGTH];
    stbsp_snprintf(name, sizeof name, "%s/%s", owner, role);
    const ew_part *part = ew_bundle_find(b, name);
    return part ? *part : (ew_part){0};
}

static ew_status damaged(ew_task *t, const char *owner) {
    return ew_fail(t, EW_INTERNAL, "The arrays of '%s' do not fit their description; the data is damaged.", owner);
}

static size_t bytes_of_strings(const ew_strings *s) {
    return s->count ? s->ends[s->count - 1] : 0;
}

static ew_status pack_strings(ew_task *t, const ew_strings *s, const char *owner, ew_bundle *b) {
    EW_TRY(put(t, b, owner, "ends", s->ends, s->count * sizeof *s->ends));
    return put(t, b, owner, "bytes", s->bytes, bytes_of_strings(s));
}

static ew_status unpack_strings(ew_task *t, const ew_bundle *b, const char *owner, ew_strings *s) {
    ew_part ends = get(b, owner, "ends"), bytes = get(b, owner, "bytes");
    *s = (ew_strings){(uint32_t)(ends.size / sizeof *s->ends), ends.data, bytes.data};
    return bytes.size == bytes_of_strings(s) ? EW_OK : damaged(t, owner);
}

static bool has_offsets(const ew_column *c) {
    return c->shape == EW_RAGGED || c->shape == EW_SPARSE;
}

/* The bytes in each array of a column. */
typedef struct {
    size_t values, offsets, indices, nulls;
} extent;

static extent extent_of(const ew_column *c, size_t rows) {
    size_t elements = ew_row_begin(c, rows);
    return (extent){elements * ew_type_size(c->type), has_offsets(c) ? (rows + 1) * sizeof *c->offsets : 0,
                    c->shape == EW_SPARSE ? elements * sizeof *c->indices : 0, c->nulls ? rows : 0};
}

/* A part that starts past any end is all in the store, if it is there at all. */
static ew_status leave_in_store(ew_task *t, const char *owner, ew_bundle *b) {
    static const char *const roles[] = {"values", "offsets", "indices", "nulls", "ends", "bytes"};
    for (size_t i = 0; i < EW_COUNT(roles); i++) {
        char name[2 * MAX_NAME_LENGTH];
        stbsp_snprintf(name, sizeof name, "%s/%s", owner, roles[i]);
        EW_TRY(ew_bundle_put(t, b, name, "", 0));
        ew_bundle_part(b, ew_bundle_count(b) - 1)->start = INT64_MAX;
    }
    return EW_OK;
}

static ew_status pack_column(ew_task *t, const ew_column *c, size_t rows, const char *owner, ew_bundle *b) {
    if (c->source)
        return leave_in_store(t, owner, b);
    extent bytes = extent_of(c, rows);
    EW_TRY(put(t, b, owner, "values", c->values, bytes.values));
    EW_TRY(put(t, b, owner, "offsets", c->offsets, bytes.offsets));
    EW_TRY(put(t, b, owner, "indices", c->indices, bytes.indices));
    EW_TRY(put(t, b, owner, "nulls", c->nulls, bytes.nulls));
    return c->type == EW_TEXT ? pack_strings(t, &c->strings, owner, b) : EW_OK;
}

ew_status ew_unpack_column(ew_task *t, const ew_bundle *b, const char *table, uint32_t index, size_t rows,
                           ew_column *c) {
    char owner[MAX_NAME_LENGTH];
    stbsp_snprintf(owner, sizeof owner, "%s/%u", table, index);
    ew_part values = get(b, owner, "values"), offsets = get(b, owner, "offsets");
    ew_part indices = get(b, owner, "indices"), nulls = get(b, owner, "nulls");
    if (offsets.size != (has_offsets(c) ? (rows + 1) * sizeof *c->offsets : 0) || (nulls.data && nulls.size != rows))
        return damaged(t, owner);
    c->values = (void *)values.data;
    c->offsets = (uint64_t *)offsets.data;
    c->indices = (uint32_t *)indices.data;
    c->nulls = (uint8_t *)nulls.data;
    size_t elements = ew_row_begin(c, rows);
    if (values.size / ew_type_size(c->type) != elements ||
        indices.size / sizeof *c->indices != (c->shape == EW_SPARSE ? elements : 0))
        return damaged(t, owner);
    return c->type == EW_TEXT ? unpack_strings(t, b, owner, &c->strings) : EW_OK;
}

ew_status ew_pack_table(ew_task *t, const ew_table *table, const char *name, ew_bundle *b) {
    json_t *columns = json_array();
    EW_TRY(
        ew_json_set(t, b->header, name, json_pack("{s:I, s:o}", "rows", (json_int_t)table->rows, "columns", columns)));
    for (uint32_t i = 0; i < table->count; i++) {
        const ew_column *c = &table->columns[i];
        char owner[MAX_NAME_LENGTH];
        stbsp_snprintf(owner, sizeof owner, "%s/%u", name, i);
        EW_TRY(ew_json_append(t, columns,
                              json_pack("[o, s, s, I, b, s*]", ew_json_text(c->name), type_names[c->type],
                                        shape_names[c->shape], (json_int_t)c->width, c->categorical, c->provenance)));
        EW_TRY(pack_column(t, c, table->rows, owner, b));
    }
    return EW_OK;
}

static int position(const char *name, const char *const *names, int count) {
    int i = 0;
    while (i < count && strcmp(name, names[i]) != 0)
        i++;
    return i;
}

static bool read_description(json_t *description, ew_column *c) {
    const char *type, *shape;
    json_int_t width;
    int categorical;
    if (json_unpack(description, "[s, s, s, I, b]", &c->name, &type, &shape, &width, &categorical) != 0)
        return false;
    c->type = (ew_type)position(type, type_names, EW_TYPES);
    c->shape = (ew_shape)position(shape, shape_names, EW_SHAPES);
    c->width = (uint32_t)width;
    c->categorical = categorical;
    c->provenance = json_string_value(json_array_get(description, 5));
    return c->type < EW_TYPES && c->shape < EW_SHAPES;
}

/* A revision's header remembers which column of a table's file took each role. */
static void add_aliases(const json_t *header, const char *name, ew_table *table) {
    const char *const roles[] = {"source", "target", "node", "member", "time", "weight"};
    const json_t *choices = json_object_get(header, "choices");
    if (strcmp(name, EW_EDGE_PARTS) != 0)
        choices = json_object_get(choices, name);
    for (size_t i = 0; i < EW_COUNT(roles); i++) {
        const char *alias = ew_json_string_at(choices, roles[i]);
        const char *stored = strcmp(roles[i], "weight") == 0 ? ew_json_string_at(header, "weight") : roles[i];
        ew_column *c = alias && stored && strcmp(alias, "none") != 0 ? ew_table_find(table, stored) : NULL;
        if (c)
            c->alias = alias;
    }
}

ew_edge_notation ew_unpack_notation(const ew_bundle *b) {
    const json_t *choices = json_object_get(b->header, "choices");
    const char *decimal = ew_json_string_at(choices, "decimal");
    return (ew_edge_notation){{ew_json_string_at(choices, "source_type"), ew_json_string_at(choices, "target_type")},
                              ew_json_string_at(choices, "time_format"),
                              *(decimal ? decimal : "")};
}

ew_status ew_unpack_table(ew_task *t, const ew_bundle *b, const char *name, bool columns_only, ew_table *table) {
    const json_t *description = json_object_get(b->header, name), *columns = json_object_get(description, "columns");
    *table = (ew_table){.rows = columns_only ? 0 : (size_t)ew_json_integer_at(description, "rows"),
                        .count = (uint32_t)json_array_size(columns)};
    EW_NEW(t, table->columns, table->count);
    for (uint32_t i = 0; i < table->count; i++) {
        if (!read_description(json_array_get(columns, i), &table->columns[i]))
            return damaged(t, name);
        if (!columns_only)
            EW_TRY(ew_unpack_column(t, b, name, i, table->rows, &table->columns[i]));
    }
    add_aliases(b->header, name, table);
    return table->count > 0 ? EW_OK : damaged(t, name);
}

ew_status ew_table_hand_over(ew_task *from, ew_task *to, ew_table *table) {
    table->columns = ew_hand_over(from, to, table->columns, table->count * sizeof *table->columns);
    for (uint32_t i = table->count; table->columns && i-- > 0;) { /* a task finds its newest memory soonest */
        ew_column *c = &table->columns[i];
        extent bytes = extent_of(c, table->rows);
        c->name = ew_hand_over(from, to, c->name, strlen(c->name) + 1);
        c->alias = c->provenance = NULL;
        c->values = ew_hand_over(from, to, c->values, bytes.values);
        c->offsets = ew_hand_over(from, to, c->offsets, bytes.offsets);
        c->indices = ew_hand_over(from, to, c->indices, bytes.indices);
        c->nulls = ew_hand_over(from, to, c->nulls, bytes.nulls);
        if (c->type == EW_TEXT) {
            c->strings.bytes = ew_hand_over(from, to, c->strings.bytes, bytes_of_strings(&c->strings));
            c->strings.ends = ew_hand_over(from, to, c->strings.ends, c->strings.count * sizeof *c->strings.ends);
        }
    }
    return to->root->status;
}

ew_status ew_pack_ids(ew_task *t, const ew_dataset *d, ew_bundle *b) {
    json_t *graph = json_pack("{s:s, s:I, s:b, s:s?}", "name", d->name, "origin", (json_int_t)d->origin, "directed",
                              d->directed, "weight", d->weight);
    if (json_object_update_new(b->header, graph) != 0)
        return ew_out_of_memory(t);
    EW_TRY(pack_strings(t, &d->node_ids, "node_ids", b));
    return pack_strings(t, &d->member_ids, "member_ids", b);
}

ew_status ew_unpack_ids(ew_task *t, const ew_bundle *b, ew_dataset *d) {
    *d = (ew_dataset){.name = ew_json_string_at(b->header, "name"),
                      .origin = ew_json_integer_at(b->header, "origin"),
                      .directed = json_is_true(json_object_get(b->header, "directed")),
                      .weight = ew_json_string_at(b->header, "weight")};
    EW_TRY(unpack_strings(t, b, "node_ids", &d->node_ids));
    EW_TRY(unpack_strings(t, b, "member_ids", &d->member_ids));
    d->nodes.rows = d->node_ids.count;
    d->members.rows = d->member_ids.count;
    return d->name ? EW_OK : damaged(t, "node_ids");
}

ew_status ew_pack_dataset(ew_task *t, const ew_dataset *d, ew_bundle *b) {
    *b = (ew_bundle){0};
    EW_JSON(t, b->header, json_object());
    EW_TRY(ew_pack_ids(t, d, b));
    EW_TRY(ew_pack_table(t, &d->nodes, "nodes", b));
    EW_TRY(ew_pack_table(t, &d->members, "members", b));
    return ew_pack_table(t, &d->edges, EW_EDGE_PARTS, b);
}

ew_status ew_unpack_dataset(ew_task *t, const ew_bundle *b, ew_dataset *d) {
    EW_TRY(ew_unpack_ids(t, b, d));
    EW_TRY(ew_unpack_table(t, b, "nodes", false, &d->nodes));
    EW_TRY(ew_unpack_table(t, b, "members", false, &d->members));
    EW_TRY(ew_unpack_table(t, b, EW_EDGE_PARTS, true, &d->edges));
    ew_dataset_link(d, &d->nodes);
    ew_dataset_link(d, &d->members);
    return EW_OK;
}

size_t ew_part_start(const ew_table *edges, const char *part, size_t row) {
    char *role;
    if (row == 0 || !ew_text_starts(ew_text_of(part), EW_EDGE_PARTS "/"))
        return 0;
    unsigned long column = strtoul(part + strlen(EW_EDGE_PARTS "/"), &role, 10);
    if (column < edges->count && strcmp(role, "/values") == 0)
        return row * ew_type_size(edges->columns[column].type);
    return strcmp(role, "/nulls") == 0 ? row : 0;
}

ew_status ew_bundle_follow(ew_task *t, ew_bundle *b, const ew_table *edges, size_t first) {
    for (uint32_t i = 0; i < ew_bundle_count(b); i++)
        ew_bundle_part(b, i)->start = ew_part_start(edges, ew_bundle_name(b, i), first);
    return ew_json_set(t, json_object_get(b->header, EW_EDGE_PARTS), "rows",
                       json_integer((json_int_t)first + (json_int_t)edges->rows));
}
