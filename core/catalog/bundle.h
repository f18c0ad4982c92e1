/* A bundle is a JSON header and named arrays of bytes: the form in which revisions and results are stored and
 * moved. Packing copies nothing, and neither does unpacking. The bytes are in the machine's order, little-endian. */
#pragma once

#include "core/catalog/json.h"

typedef struct {
    const void *data;
    size_t size;
    size_t start; /* how many bytes of the array come before these, and are left in the store */
} ew_part;

/* It starts as {0}. */
typedef struct {
    json_t *header;
    ew_dictionary names;
    ew_buffer parts; /* an ew_part for each name */
} ew_bundle;

static inline uint32_t ew_bundle_count(const ew_bundle *b) {
    return b->names.strings.count;
}

static inline const char *ew_bundle_name(const ew_bundle *b, uint32_t i) {
    return ew_string(&b->names.strings, i).bytes;
}

static inline ew_part *ew_bundle_part(const ew_bundle *b, uint32_t i) {
    return (ew_part *)b->parts.data + i;
}

/* Adds a part, or replaces the one of that name. The bytes must outlive the bundle. */
ew_status ew_bundle_put(ew_task *t, ew_bundle *b, const char *name, const void *data, size_t size);

/* NULL if there is no such part. */
const ew_part *ew_bundle_find(const ew_bundle *b, const char *name);

/* Whether a part's name begins with one of these, which commas separate. */
bool ew_has_prefix(const char *name, const char *prefixes);

/* Describes a table under `name` in the header, and adds its arrays as "name/COLUMN/ROLE". Its node and member
 * columns must be linked after unpacking. A table whose arrays were not loaded unpacks, if `columns_only`, as its
 * columns with no rows. Errors: EW_INTERNAL if arrays do not fit their description. */
ew_status ew_pack_table(ew_task *t, const ew_table *table, const char *name, ew_bundle *b);
ew_status ew_unpack_table(ew_task *t, const ew_bundle *b, const char *name, bool columns_only, ew_table *table);

/* Gives one column of a table, which is described already, its arrays. */
ew_status ew_unpack_column(ew_task *t, const ew_bundle *b, const char *table, uint32_t index, size_t rows,
                           ew_column *c);

/* Gives `to` the arrays that packing would take, as ew_hand_over() does. Its ids must be linked afterwards. */
ew_status ew_table_hand_over(ew_task *from, ew_task *to, ew_table *table);

/* What a result keeps of the dataset that it was computed on: the ids, the name, the origin and the name of the weight
 * column. Packing adds to the bundle's header. Unpacking gives tables that have rows but no columns. */
#define EW_ID_PARTS "node_ids/,member_ids/"
ew_status ew_pack_ids(ew_task *t, const ew_dataset *d, ew_bundle *b);
ew_status ew_unpack_ids(ew_task *t, const ew_bundle *b, ew_dataset *d);

/* The names of the edge table's parts all begin with EW_EDGE_PARTS. Any column may be only declared, and
 * ew_store_write() then takes it from the same place in its base. Unpacking leaves the edge table without rows. */
#define EW_EDGE_PARTS "edges"
ew_status ew_pack_dataset(ew_task *t, const ew_dataset *d, ew_bundle *b);
ew_status ew_unpack_dataset(ew_task *t, const ew_bundle *b, ew_dataset *d);

/* Of a stored revision. It points into the header. */
ew_edge_notation ew_unpack_notation(const ew_bundle *b);

/* The byte at which a row begins in a part of an edge table of scalars; 0 for a part that is not by rows. */
size_t ew_part_start(const ew_table *edges, const char *part, size_t row);

/* Says that the packed edges follow `first` rows, which ew_store_write() is to take from its base. */
ew_status ew_bundle_follow(ew_task *t, ew_bundle *b, const ew_table *edges, size_t first);
