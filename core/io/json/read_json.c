/* Finding the nodes, edges and members in a JSON file. Each value at its top is a document, which is an object with
 * such lists; a bare list of rows; or, as in JSON Lines, one row. The lists are streamed. */
#include "core/io/json/json_rows.h"
#include "core/io/notes.h"
#include "core/io/readers.h"

typedef enum { OTHER, NODES, EDGES, LINKS, ADJACENCY, MEMBERS, ROWS, INNER } role;

/* What has been learnt of a document. */
typedef struct {
    ew_json_graph *graph;
    bool member; /* its other keys are the member's attributes, and have been read */
    ew_choice directed;
    bool begun, has_edges;
    bool network;        /* it is VOSviewer's, whose nodes are "items" */
    const char *skipped; /* the key of some list that has no role */
} document;

static role role_of(ew_text key, const ew_queued_token *value) {
    static const struct {
        const char *key;
        role array, object;
    } roles[] = {{"nodes", NODES, NODES},   {"vertices", NODES, NODES}, {"edges", EDGES},    {"links", LINKS},
                 {"adjacency", ADJACENCY},  {"members", MEMBERS},       {"graphs", MEMBERS}, {"rows", ROWS},
                 {"elements", ROWS, INNER}, {"graph", OTHER, INNER}};
    for (size_t i = 0; ew_token_nests(value) && i < EW_COUNT(roles); i++)
        if (ew_text_is(key, roles[i].key))
            return value->kind == EW_TOKEN_ARRAY ? roles[i].array : roles[i].object;
    return OTHER;
}

/* VOSviewer wraps its graph in "network". As a row may have that key too, the first key within it decides. */
static ew_status is_network(ew_token_queue *q, size_t ahead, const ew_queued_token **value, bool *found) {
    const ew_queued_token *first;
    *found = false;
    if ((*value)->kind != EW_TOKEN_OBJECT || !ew_text_is(ew_token_text(q, *value - 1), "network"))
        return EW_OK;
    EW_TRY(ew_tokens_peek(q, ahead + 1, false, &first));
    *value = first - 1;
    if (first->kind != EW_TOKEN_CLOSE)
        *found = ew_text_is(ew_token_text(q, first), "items") || ew_text_is(ew_token_text(q, first), "links");
    return EW_OK;
}

/* Looks through the keys of the next object, until one has a role or the object shows itself to be a row. */
static ew_status is_document(ew_json_file *f, bool *found) {
    ew_token_queue *q = &f->tokens;
    const ew_queued_token *value;
    *found = false;
    for (size_t ahead = 1, ends = 0; ends < 2; ahead += 1 + value->span) {
        EW_TRY(ew_tokens_peek(q, ahead, false, &value));
        if (value->kind == EW_TOKEN_CLOSE)
            break;
        EW_TRY(ew_tokens_peek(q, ahead + 1, false, &value));
        EW_TRY(is_network(q, ahead + 1, &value, found));
        ew_text key = ew_token_text(q, value - 1);
        if ((*found |= role_of(key, value) != OTHER) || (f->builder->into == EW_NODES && ew_text_is(key, "id")))
            break;
        ends += ew_text_is(key, "source") || ew_text_is(key, "target");
        EW_TRY(ew_tokens_peek(q, ahead + 1, true, &value));
    }
    return EW_OK;
}

/* The next item of a list, whole and passed; or NULL, once the list's close has been passed. */
static ew_status next_item(ew_json_file *f, const ew_queued_token **item) {
    EW_TRY(ew_tokens_peek(&f->tokens, 0, true, item));
    ew_tokens_pass(&f->tokens, (*item)->span);
    f->builder->line = (*item)->line;
    *item = (*item)->kind == EW_TOKEN_CLOSE ? NULL : *item;
    return EW_OK;
}

/* A row belongs to the table that the file was sent to. */
static ew_status add_row(ew_task *t, ew_json_graph *g, const ew_queued_token *row) {
    ew_json_file *f = g->file;
    if (f->builder->into == EW_MEMBERS)
        return ew_json_add_member(t, f, row, &(uint32_t){0});
    if (f->builder->into == EW_EDGES && !ew_json_is_node(f, row))
        return ew_json_add_edge_row(t, g, row);
    g->mixed_rows = f->builder->into == EW_EDGES;
    return ew_json_add_node(t, g, row, NULL);
}

/* NetworkX's adjacency_data(): for each node in turn, a list of its neighbours. */
static ew_status add_neighbors(ew_task *t, ew_json_graph *g, const ew_queued_token *list, size_t position) {
    if (list->kind != EW_TOKEN_ARRAY || position >= g->nodes.size / sizeof(uint32_t))
        return ew_refuse(t, g->file->builder,
                         "\"adjacency\" must come after \"nodes\", and hold a list for each node.");
    for (const ew_queued_token *item = list + 1; item->kind != EW_TOKEN_CLOSE; item = ew_next_item(item))
        EW_TRY(ew_json_add_edge(t, g, item, (const uint32_t *)g->nodes.data + position));
    return EW_OK;
}

static ew_status read_list(ew_task *t, ew_json_graph *g, role kind) {
    ew_tokens_pass(&g->file->tokens, 1);
    if (kind == ROWS || kind == EDGES || kind == LINKS)
        EW_TRY(ew_json_check_rows(t, g->file));
    for (size_t position = 0;; position++) {
        const ew_queued_token *item;
        EW_TRY(next_item(g->file, &item));
        if (!item)
            return EW_OK;
        EW_TRY(kind == NODES       ? ew_json_add_node(t, g, item, NULL)
               : kind == ROWS      ? add_row(t, g, item)
               : kind == ADJACENCY ? add_neighbors(t, g, item, position)
                                   : ew_json_add_edge(t, g, item, NULL));
    }
}

/* Moves to the value of an object's next key, which stands just before it; NULL once the close has been passed. */
static ew_status next_value(ew_json_file *f, bool whole, const ew_queued_token **value) {
    EW_TRY(ew_tokens_peek(&f->tokens, 0, false, value));
    f->builder->line = (*value)->line;
    if ((*value)->kind == EW_TOKEN_CLOSE)
        *value = NULL;
    else
        EW_TRY(ew_tokens_peek(&f->tokens, 1, whole, value));
    ew_tokens_pass(&f->tokens, 1);
    return EW_OK;
}

/* The JSON Graph Format keeps nodes under their ids. */
static ew_status read_node_map(ew_task *t, ew_json_graph *g) {
    ew_tokens_pass(&g->file->tokens, 1);
    for (const ew_queued_token *value;; ew_tokens_pass(&g->file->tokens, value->span)) {
        EW_TRY(next_value(g->file, true, &value));
        if (!value)
            return EW_OK;
        if (value->kind != EW_TOKEN_OBJECT)
            return ew_refuse(t, g->file->builder, "\"nodes\" must be a list, or hold an object under each id.");
        EW_TRY(ew_json_add_node(t, g, value, value - 1));
    }
}

static ew_status read_document(ew_task *t, document *doc);

static ew_status read_member(ew_task *t, ew_json_graph *g, const ew_queued_token *value) {
    ew_builder *builder = g->file->builder;
    document doc = {g, true};
    size_t first_edge = builder->edges;
    uint32_t member;
    builder->line = value->line;
    EW_TRY(ew_json_add_member(t, g->file, value, &member));
    ew_builder_enter(builder, member);
    EW_TRY(read_document(t, &doc));
    EW_TRY(ew_json_flush_edges(t, g));
    ew_builder_enter(builder, EW_NONE);
    for (size_t e = first_edge; doc.directed && e < builder->edges; e++)
        if (e >= builder->directions.size || ((const uint8_t *)builder->directions.data)[e] == EW_UNSAID)
            EW_TRY(ew_builder_direct(t, builder, e, doc.directed == EW_YES));
    return EW_OK;
}

/* A member is held whole, for its id may come last. */
static ew_status read_members(ew_task *t, document *doc, bool wrapped) {
    ew_json_file *f = doc->graph->file;
    EW_TRY(ew_json_flush_edges(t, doc->graph));
    ew_tokens_pass(&f->tokens, 1);
    for (const ew_queued_token *value;;) {
        EW_TRY(ew_tokens_peek(&f->tokens, 0, true, &value));
        if (value->kind == EW_TOKEN_CLOSE)
            return next_item(f, &value);
        ew_task scratch;
        ew_task_open_child(&scratch, t);
        ew_status status = read_member(t, &(ew_json_graph){f, &scratch, .wrapped = wrapped}, value);
        ew_task_close(&scratch);
        EW_TRY(status);
    }
}

static ew_status read_direction(ew_task *t, document *doc, const ew_queued_token *value) {
    ew_json_file *f = doc->graph->file;
    ew_text word = ew_token_text(&f->tokens, value);
    if (ew_text_is(word, "true") || ew_text_is(word, "1") || ew_text_is(word, "directed") || ew_text_is(word, "mixed"))
        doc->directed = EW_YES;
    else if (ew_text_is(word, "false") || ew_text_is(word, "0") || ew_text_is(word, "undirected"))
        doc->directed = EW_NO;
    else if (value->kind != EW_TOKEN_NULL)
        return ew_refuse(t, f->builder, "The graph's direction must be true or false, and not '%.*s'.", EW_SHOW(word));
    return EW_OK;
}

/* A key without a role says something of the graph as a whole. */
static ew_status read_property(ew_task *t, document *doc, ew_text key) {
    ew_json_file *f = doc->graph->file;
    const ew_queued_token *value;
    ew_text text;
    if (!(key.bytes = ew_copy(t, key.bytes, key.length)))
        return ew_failure(t);
    EW_TRY(next_item(f, &value));
    if (ew_text_is(key, "hyperedges") && value->kind == EW_TOKEN_ARRAY && value->span > 2)
        return ew_refuse(t, f->builder,
                         "A hyperedge cannot be stored. Make it a node, with an edge to each of its ends.");
    const ew_queued_token *type = ew_text_is(key, "options") ? ew_token_find(&f->tokens, value, "type") : NULL;
    if (type || ew_text_is(key, "directed")) {
        EW_TRY(read_direction(t, doc, type ? type : value));
    } else if (!doc->member && value->kind >= EW_TOKEN_NUMBER && value->span != 2) {
        EW_TRY(ew_token_format(&f->tokens, value, &f->formatted, &text));
        EW_TRY(ew_gather_property(t, &f->properties, key, text));
        if (!doc->skipped && ew_token_nests(value) &&
            ew_token_nests(value + (value->kind == EW_TOKEN_OBJECT ? 2 : 1))) {
            doc->skipped = key.bytes;
            return EW_OK;
        }
    }
    ew_free(t, key.bytes);
    return EW_OK;
}

static ew_status read_part(ew_task *t, document *doc, const ew_queued_token *value) {
    ew_json_graph *g = doc->graph;
    bool network = false;
    if (!doc->member)
        EW_TRY(is_network(&g->file->tokens, 0, &value, &network));
    doc->network |= network;
    ew_text key = ew_token_text(&g->file->tokens, value - 1);
    role kind = network ? INNER : role_of(doc->network && ew_text_is(key, "items") ? ew_text_of("nodes") : key, value);
    doc->has_edges |= kind > NODES && kind < INNER;
    g->links |= kind == LINKS;
    if (kind == OTHER || (doc->member && kind >= MEMBERS))
        return read_property(t, doc, key);
    if (kind == INNER) {
        g->wrapped = ew_text_is(key, "graph");
        EW_TRY(read_document(t, doc));
        g->wrapped = false;
        return EW_OK;
    }
    if (kind == MEMBERS)
        return read_members(t, doc, ew_text_is(key, "graphs"));
    return value->kind == EW_TOKEN_OBJECT ? read_node_map(t, g) : read_list(t, g, kind);
}

static ew_status read_document(ew_task *t, document *doc) {
    ew_tokens_pass(&doc->graph->file->tokens, 1);
    for (const ew_queued_token *value;;) {
        EW_TRY(next_value(doc->graph->file, false, &value));
        if (!value)
            return EW_OK;
        EW_TRY(read_part(t, doc, value));
    }
}

static ew_status read_top_value(ew_task *t, document *doc, const ew_queued_token *value) {
    ew_json_file *f = doc->graph->file;
    bool found;
    if (value->kind == EW_TOKEN_OBJECT) {
        f->builder->line = value->line;
        EW_TRY(is_document(f, &found));
        if (found && doc->begun)
            return ew_refuse(t, f->builder,
                             "The file holds a second graph. Send one at a time, or all as {\"members\": [...]}.");
        doc->begun |= found;
        if (found)
            return read_document(t, doc);
        EW_TRY(ew_json_check_rows(t, f));
    } else if (value->kind == EW_TOKEN_ARRAY) {
        EW_TRY(ew_json_check_not_matrix(t, f));
        EW_TRY(ew_tokens_peek(&f->tokens, 1, false, &value));
        if (ew_token_nests(value) || value->kind == EW_TOKEN_CLOSE || f->builder->into != EW_EDGES)
            return read_list(t, doc->graph, ROWS);
    }
    EW_TRY(next_item(f, &value));
    return add_row(t, doc->graph, value);
}

static ew_status read_values(ew_task *t, ew_json_graph *g) {
    ew_json_file *f = g->file;
    document doc = {g};
    for (const ew_queued_token *value;;) {
        EW_TRY(ew_tokens_peek(&f->tokens, 0, false, &value));
        if (value->kind == EW_TOKEN_END)
            break;
        EW_TRY(read_top_value(t, &doc, value));
    }
    if (doc.skipped && !doc.has_edges && f->builder->into == EW_EDGES)
        return ew_fail(t, EW_INVALID_INPUT,
                       "The file has \"%.120s\" but no list \"edges\" or \"links\". Rename it, or add \"edges\": [].",
                       doc.skipped);
    if (f->builder->options.member && f->builder->into == EW_EDGES && f->builder->member_ids.strings.count == 0)
        return ew_fail(
            t, EW_INVALID_INPUT,
            "The file has no members. Send a collection as {\"members\": [...]}, or as rows that name them.");
    f->builder->directed = doc.directed ? doc.directed : f->implied;
    f->builder->line = 0;
    return ew_json_flush_edges(t, g);
}

ew_status ew_read_json(ew_task *t, ew_file *f, ew_builder *builder) {
    ew_json_file file = {.builder = builder, .formatted.task = t};
    ew_task scratch;
    ew_tokens_open(t, f, &file.tokens);
    ew_task_open_child(&scratch, t);
    ew_status status = read_values(t, &(ew_json_graph){&file, &scratch});
    ew_task_close(&scratch);
    EW_TRY(status);
    if (builder->into == EW_MEMBERS && builder->member_ids.strings.count > 0 && builder->edges > 0) /* whole members */
        builder->into = EW_EDGES;
    EW_TRY(ew_note_properties(t, &file.properties));
    return ew_note_node_list(t, builder);
}
