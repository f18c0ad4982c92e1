#include "core/io/builder.h"

#include <assert.h>

#include "core/dataset/change.h"
#include "core/io/infer/infer.h"

static inline ew_status check_id(ew_task *t, const ew_builder *builder, const char *what, ew_text id) {
    if (id.length == 0)
        return ew_fail_line(t, EW_INVALID_INPUT, builder->line,
                            "The id of a %s is empty. Fill it in, or remove its row.", what);
    if (id.length > EW_MAX_ID_LENGTH)
        return ew_fail_line(t, EW_TOO_LARGE, builder->line,
                            "The id '%.40s...' is longer than %d bytes, which is the limit.", id.bytes,
                            EW_MAX_ID_LENGTH);
    return EW_OK;
}

static inline ew_status add_plain(ew_task *t, ew_builder *builder, ew_text id, ew_node *node) {
    EW_TRY(check_id(t, builder, "node", id));
    if (!builder->whole)
        return ew_ids_add(t, &builder->node_ids, id, node);
    *node = ew_mention_count(&builder->mentions);
    return ew_mention(t, &builder->whole->node_ids, &builder->mentions, id);
}

ew_status ew_builder_set_side(ew_task *t, ew_builder *builder, ew_node node, const char *type) {
    if (!type || node < builder->sides.size / sizeof type)
        return EW_OK;
    EW_TRY(ew_buffer_pad(t, &builder->sides, node * sizeof type));
    return ew_buffer_add(t, &builder->sides, &type, sizeof type);
}

/* An id sent to an existing graph may be one that the graph gave out, and has its prefix then. */
static ew_status add_prefix(ew_task *t, ew_builder *builder, ew_text prefix, ew_text *id) {
    EW_TRY(ew_buffer_add(t, &builder->id, prefix.bytes, prefix.length));
    EW_PUSH(t, &builder->id, char, '/');
    if (builder->graph && id->length > prefix.length + 1 && memcmp(id->bytes, prefix.bytes, prefix.length) == 0 &&
        id->bytes[prefix.length] == '/')
        *id = (ew_text){id->bytes + prefix.length + 1, id->length - prefix.length - 1};
    return EW_OK;
}

static ew_status add_prefixed(ew_task *t, ew_builder *builder, const char *type, ew_text id, ew_node *node) {
    EW_TRY(check_id(t, builder, "node", id));
    builder->id.size = 0;
    if (builder->within)
        EW_TRY(add_prefix(t, builder, ew_string(&builder->member_ids.strings, builder->within - 1), &id));
    if (type)
        EW_TRY(add_prefix(t, builder, ew_text_of(type), &id));
    EW_TRY(ew_buffer_add(t, &builder->id, id.bytes, id.length));
    EW_TRY(add_plain(t, builder, (ew_text){builder->id.data, builder->id.size}, node));
    if (builder->within)
        EW_TRY(ew_builder_join(t, builder, *node, builder->within - 1));
    return ew_builder_set_side(t, builder, *node, type);
}

ew_status ew_builder_node(ew_task *t, ew_builder *builder, ew_text id, ew_node *node) {
    const char *type = builder->options.node_type ? builder->options.node_type : builder->used.node_type;
    return type || builder->within ? add_prefixed(t, builder, type, id, node) : add_plain(t, builder, id, node);
}

static const char *type_of(const ew_read_options *o, ew_side side) {
    return side == EW_SOURCE ? o->source_type : o->target_type;
}

const char *ew_builder_side_type(const ew_builder *builder, ew_side side) {
    if (type_of(&builder->options, side))
        return type_of(&builder->options, side);
    return type_of(&builder->used, side) ? type_of(&builder->used, side) : type_of(&builder->earlier, side);
}

ew_status ew_builder_end(ew_task *t, ew_builder *builder, ew_side side, ew_text id, ew_node *node) {
    const char *type = ew_builder_side_type(builder, side);
    return type || builder->within ? add_prefixed(t, builder, type, id, node) : add_plain(t, builder, id, node);
}

void ew_builder_two_sides(ew_builder *builder) {
    builder->used.source_type = builder->earlier.source_type ? builder->earlier.source_type : "left";
    builder->used.target_type = builder->earlier.target_type ? builder->earlier.target_type : "right";
}

ew_status ew_builder_edge(ew_task *t, ew_builder *builder, ew_node source, ew_node target) {
    builder->edges++;
    return ew_ends_add(t, &builder->ends, source, target);
}

ew_status ew_builder_link(ew_task *t, ew_builder *builder, ew_text source, ew_text target) {
    ew_node u, v;
    EW_TRY(ew_builder_end(t, builder, EW_SOURCE, source, &u));
    EW_TRY(ew_builder_end(t, builder, EW_TARGET, target, &v));
    return ew_builder_edge(t, builder, u, v);
}

ew_status ew_builder_direct(ew_task *t, ew_builder *builder, size_t edge, bool directed) {
    EW_TRY(ew_buffer_pad(t, &builder->directions, edge + 1));
    ((uint8_t *)builder->directions.data)[edge] = directed ? EW_YES : EW_NO;
    return EW_OK;
}

ew_status ew_builder_member(ew_task *t, ew_builder *builder, ew_text id, uint32_t *member) {
    EW_TRY(check_id(t, builder, "member", id));
    return ew_dictionary_add(t, &builder->member_ids, id, member);
}

bool ew_builder_may_join(const ew_builder *builder, ew_node node, uint32_t member) {
    uint32_t joined =
        node < builder->membership.size / sizeof member ? ((const uint32_t *)builder->membership.data)[node] : 0;
    return !joined || joined == member + 1;
}

ew_status ew_builder_join(ew_task *t, ew_builder *builder, ew_node node, uint32_t member) {
    if (!ew_builder_may_join(builder, node, member)) {
        EW_TRY(ew_builder_require_whole(t, builder));
        return ew_fail_line(t, EW_INVALID_INPUT, builder->line,
                            "The node '%.*s' is in two members. Give it an id in each.",
                            EW_SHOW(ew_string(ew_builder_ids(builder), node)));
    }
    EW_TRY(ew_buffer_pad(t, &builder->membership, ((size_t)node + 1) * sizeof member));
    ((uint32_t *)builder->membership.data)[node] = member + 1;
    return EW_OK;
}

ew_status ew_builder_column(ew_task *t, ew_builder *builder, ew_table_id table, ew_text name, ew_kind kind,
                            uint32_t *column) {
    assert(table < EW_TABLES);
    ew_builder_table *to = &builder->tables[table];
    uint32_t known = to->names.strings.count, found = ew_dictionary_find(&to->names, name);
    if (found != EW_NONE) {
        *column = found;
        return EW_OK;
    }
    EW_TRY(ew_builder_require_whole(t, builder));
    EW_TRY(ew_dictionary_add(t, &to->names, name, column));
    if (known == EW_MAX_COLUMNS)
        return ew_fail_line(t, EW_TOO_LARGE, builder->line,
                            "A table may have %d columns at most. Send wide numbers as a feature matrix.",
                            EW_MAX_COLUMNS);
    const char *copy = ew_copy(t, name.bytes, name.length);
    if (!copy)
        return ew_failure(t);
    EW_PUSH(t, &to->cells, ew_cells, {.name = copy, .declared = kind});
    return EW_OK;
}

ew_status ew_builder_named_cell(ew_task *t, ew_builder *builder, ew_table_id table, ew_text name, size_t row,
                                ew_text text) {
    uint32_t column;
    EW_TRY(ew_builder_column(t, builder, table, name, EW_KIND_UNKNOWN, &column));
    return ew_builder_cell(t, builder, table, column, row, text);
}

static ew_status add_members(ew_task *t, ew_builder *builder, ew_dataset *dataset) {
    EW_TRY(ew_dictionary_finish(t, &builder->member_ids));
    dataset->member_ids = builder->member_ids.strings;
    dataset->members = (ew_table){.rows = dataset->member_ids.count};
    EW_TRY(ew_table_add_ids(t, &dataset->members, "member", EW_MEMBER));
    if (!builder->membership.data)
        return EW_OK;
    EW_TRY(ew_buffer_pad(t, &builder->membership, dataset->nodes.rows * sizeof(uint32_t)));
    uint32_t *members = builder->membership.data;
    for (ew_node u = 0; u < dataset->nodes.rows; u++)
        if (members[u]-- == 0)
            return ew_fail(t, EW_INVALID_INPUT, "The node '%.*s' is in no member. In a collection every node has one.",
                           EW_SHOW(ew_string(&dataset->node_ids, u)));
    return ew_table_add(t, &dataset->nodes, (ew_column){.name = "member", .type = EW_MEMBER, .values = members});
}

ew_status ew_builder_finish(ew_task *t, ew_builder *builder, ew_dataset *dataset) {
    assert(!builder->whole);
    if ((builder->into == EW_MEMBERS ? builder->member_ids : builder->node_ids.all).strings.count == 0)
        return ew_fail_remedy(t, EW_INVALID_INPUT, builder->used.header == EW_YES ? EW_KEEP_LINE_ENDS : EW_NO_REMEDY,
                              "The file holds no %s.%s", builder->into == EW_MEMBERS ? "members" : "nodes",
                              builder->used.header == EW_YES
                                  ? " Its one row was read as a header; if it is an edge, send "
                                    "header=false."
                                  : "");
    ew_free(t, builder->node_ids.numbered.data);
    EW_TRY(ew_dictionary_finish(t, &builder->node_ids.all));
    EW_TRY(ew_dataset_make(t, *ew_builder_ids(builder), builder->edges, NULL, NULL, dataset));
    EW_TRY(ew_ends_finish(t, &builder->ends, &dataset->edges));
    EW_TRY(add_members(t, builder, dataset));
    ew_dataset_link(dataset, &dataset->nodes);
    ew_dataset_link(dataset, &dataset->members);
    builder->records = builder->into == EW_EDGES   ? builder->edges
                       : builder->into == EW_NODES ? dataset->nodes.rows
                                                   : dataset->members.rows;
    EW_TRY(ew_infer_columns(t, builder, dataset));
    if (builder->into == EW_EDGES) {
        builder->used.source_type = ew_builder_side_type(builder, EW_SOURCE);
        builder->used.target_type = ew_builder_side_type(builder, EW_TARGET);
        EW_TRY(ew_infer_direction(t, builder, dataset));
    } else if (builder->used.header == EW_YES) {
        EW_TRY(ew_drop_totals(t, builder, dataset));
    }
    return ew_dataset_compact(t, dataset); /* rows may have been replaced or folded */
}
