#include "core/io/json/json_graph.h"

#include "core/io/infer/names.h"
#include "core/table/parse.h"

enum { MAX_KEYS_SEARCHED = 64, MAX_MENTIONS = 4096 };

#define FROM_PANDAS " From pandas, write to_json(orient='records')."

static size_t count_in(const ew_buffer *numbers) {
    return numbers->size / sizeof(uint32_t);
}

/* Cytoscape keeps everything in "data". */
static const ew_queued_token *find(const ew_json_file *f, const ew_queued_token *object, const char *name) {
    const ew_queued_token *found = ew_token_find(&f->tokens, object, name);
    return found ? found : ew_token_find(&f->tokens, ew_token_find(&f->tokens, object, "data"), name);
}

/* The value under `named` if the request names a key; else under the one that an earlier request named, or the first
 * of the usual ones. */
static const ew_queued_token *find_id(const ew_json_file *f, const ew_queued_token *object, const char *named,
                                      const char *told, const char *usual) {
    const char *const keys[] = {told, "id", usual, "key", "_id"};
    const ew_queued_token *id = named ? find(f, object, named) : NULL;
    for (size_t i = !told; !named && !id && i < EW_COUNT(keys); i++)
        id = find(f, object, keys[i]);
    return id;
}

/* NetworkX writes an id that is a tuple as an array. Once d3 has run, an edge's end is the whole node. */
static ew_status format_id(ew_task *t, ew_json_file *f, const ew_queued_token **id, ew_text *text) {
    if ((*id)->kind == EW_TOKEN_OBJECT) {
        const ew_queued_token *inner = find(f, *id, "id");
        *id = inner ? inner : find(f, *id, "index");
    }
    if (!*id)
        return ew_refuse(t, f->builder, "An object stands where an id should." FROM_PANDAS);
    if ((*id)->kind < EW_TOKEN_NUMBER || ((*id)->kind == EW_TOKEN_STRING && (*id)->length == 0))
        return ew_refuse(t, f->builder, "An id must be a number, or a string that is not empty.");
    return ew_token_format(&f->tokens, *id, &f->formatted, text);
}

static ew_status format_position(ew_task *t, ew_json_file *f, size_t position, ew_text *text) {
    f->formatted.text.size = 0;
    ew_print_u64(&f->formatted, position);
    *text = (ew_text){f->formatted.text.data, f->formatted.text.size};
    return ew_check(t);
}

/* A node without an id may still be known to the edges by its name. */
static ew_status keep_name(ew_task *t, ew_json_graph *g, ew_json_row *row, const ew_queued_token *object) {
    ew_json_file *f = g->file;
    const ew_queued_token *name = find(f, object, "name"), *label = find(f, object, "label"),
                          *known = name ? name : label;
    uint32_t number;
    if (!known || known->kind != EW_TOKEN_STRING)
        return EW_OK;
    EW_TRY(ew_dictionary_add(g->scratch, &g->names, ew_token_text(&f->tokens, known), &number));
    if (number < count_in(&g->named))
        ((uint32_t *)g->named.data)[number] = EW_NONE;
    else
        EW_PUSH(g->scratch, &g->named, uint32_t, (uint32_t)count_in(&g->nodes) - 1);
    return label ? EW_OK : ew_json_set_cell(t, f, row, ew_text_of("label"), row->used[0] = name);
}

static const ew_queued_token *find_member(const ew_json_file *f, const ew_queued_token *object) {
    const ew_builder *builder = f->builder;
    const ew_queued_token *told =
        builder->told.member && !builder->options.member ? find(f, object, builder->told.member) : NULL;
    return told ? told : find(f, object, builder->options.member ? builder->options.member : "member");
}

static ew_status add_named_member(ew_task *t, ew_json_file *f, const ew_queued_token *id, uint32_t *member) {
    ew_text text;
    EW_TRY(format_id(t, f, &id, &text));
    return ew_builder_member(t, f->builder, text, member);
}

/* In a collection, a node that stands outside its member names it. */
static ew_status join_member(ew_task *t, ew_json_file *f, ew_json_row *row, const ew_queued_token *object) {
    ew_builder *builder = f->builder;
    bool collection = builder->member_ids.strings.count || builder->options.member ||
                      (builder->graph && builder->graph->members.rows);
    uint32_t member;
    if (!(row->used[1] = collection && !builder->within ? find_member(f, object) : NULL))
        return EW_OK;
    EW_TRY(add_named_member(t, f, row->used[1], &member));
    return ew_builder_join(t, builder, (ew_node)row->row, member);
}

/* Cytoscape's "group" and APOC's "type" only say what kind of element this is. */
static const ew_queued_token *find_tag(const ew_json_file *f, const ew_queued_token *object, const char *key,
                                       const char *kind) {
    const ew_queued_token *tag = ew_token_find(&f->tokens, object, key);
    return tag && ew_text_is(ew_token_text(&f->tokens, tag), kind) ? tag : NULL;
}

ew_status ew_json_add_node(ew_task *t, ew_json_graph *g, const ew_queued_token *value, const ew_queued_token *id) {
    ew_json_file *f = g->file;
    ew_builder *builder = f->builder;
    const ew_queued_token *object = value->kind == EW_TOKEN_OBJECT ? value : NULL;
    if (!id && value->kind == EW_TOKEN_ARRAY && value->span > 2 && ew_next_item(value + 1)->kind == EW_TOKEN_OBJECT)
        id = value + 1, object = ew_next_item(id); /* [id, {attributes}] */
    else if (!id)
        id = object ? find_id(f, object, builder->options.node, builder->told.node, "node") : value;
    if (!id && (builder->into != EW_EDGES || builder->options.node || g->positional != (g->nodes.size > 0)))
        return ew_refuse(t, builder, "This node has no id. Give it an \"id\", or name the key with node=." FROM_PANDAS);
    if (id && g->positional)
        return ew_refuse(t, builder, "This node has an id, and those before it have none. Give each an \"id\".");
    if (id && id == ew_token_find(&f->tokens, object, "key"))
        f->implied = EW_YES; /* graphology */
    ew_json_row row = {EW_NODES, .used = {id, NULL, find_tag(f, object, "group", "nodes")}};
    if (g->mixed_rows)
        row.used[3] = find_tag(f, object, "type", "node");
    ew_text text;
    uint32_t number, node;
    EW_TRY(id ? format_id(t, f, &id, &text) : format_position(t, f, count_in(&g->nodes), &text));
    EW_TRY(ew_ids_add(g->scratch, &g->ids, text, &number));
    EW_PUSH(g->scratch, &g->nodes, uint32_t, number);
    EW_TRY(ew_builder_node(t, builder, text, &node));
    row.row = node;
    EW_PUSH(t, &builder->listed, ew_node, node);
    g->numeric_ids |= id && id->kind == EW_TOKEN_NUMBER;
    if ((g->positional = !id))
        EW_TRY(keep_name(t, g, &row, object));
    EW_TRY(join_member(t, f, &row, object));
    return object ? ew_json_set_cells(t, f, &row, object) : EW_OK;
}

ew_status ew_json_add_member(ew_task *t, ew_json_file *f, const ew_queued_token *value, uint32_t *member) {
    static const char *const lists[] = {"nodes", "edges", "links"};
    ew_builder *builder = f->builder;
    const ew_queued_token *id = find_id(f, value, builder->options.member, builder->told.member, "member");
    uint32_t before = builder->member_ids.strings.count;
    ew_json_row row = {EW_MEMBERS, .used = {id}};
    ew_text text;
    if (value->kind != EW_TOKEN_OBJECT || (!id && (builder->graph || builder->options.member)))
        return ew_refuse(t, builder, "A member must be an object with an \"id\", or with the key that member= names.");
    EW_TRY(id ? format_id(t, f, &id, &text) : format_position(t, f, before, &text));
    EW_TRY(ew_builder_member(t, builder, text, member));
    if (*member < before && builder->into == EW_EDGES)
        return ew_refuse(t, builder, "Two members have the id '%.*s'.", EW_SHOW(text));
    for (size_t i = 0; i < EW_COUNT(lists); i++) {
        const ew_queued_token *list = ew_token_find(&f->tokens, value, lists[i]);
        row.used[i + 1] = list && ew_token_nests(list) ? list : NULL;
    }
    row.row = *member;
    return ew_json_set_cells(t, f, &row, value);
}

static const char *const pairs[][2] = {{"source", "target"}, {"from", "to"},   {"src", "dst"},
                                       {"start", "end"},     {"_from", "_to"}, {"node1", "node2"}};
enum { TELLING_PAIRS = 3 }; /* the others are likely ids too */

static bool find_ends(const ew_json_file *f, const ew_queued_token *object, const ew_queued_token *ends[2]) {
    const ew_read_options *named = &f->builder->options, *told = &f->builder->told;
    if (told->source && told->target && !named->source && !named->target && (ends[0] = find(f, object, told->source)) &&
        (ends[1] = find(f, object, told->target)))
        return true;
    for (size_t i = 0; i < EW_COUNT(pairs); i++)
        if ((ends[0] = find(f, object, named->source ? named->source : pairs[i][0])) &&
            (ends[1] = find(f, object, named->target ? named->target : pairs[i][1])))
            return true;
    return false;
}

/* Slower: keys that would be the ends in a table's header, as source_id and target_id. */
static bool find_ends_as_header(const ew_json_file *f, const ew_queued_token *object, const ew_queued_token *ends[2]) {
    const ew_queued_token *values[MAX_KEYS_SEARCHED];
    ew_text names[MAX_KEYS_SEARCHED];
    size_t count = 0, pair[2];
    if (object->kind != EW_TOKEN_OBJECT || f->builder->options.source || f->builder->options.target)
        return false;
    for (const ew_queued_token *key = object + 1; key->kind != EW_TOKEN_CLOSE && count < EW_COUNT(names);
         key = ew_next_key(key)) {
        names[count] = ew_token_text(&f->tokens, key);
        values[count++] = key + 1;
    }
    if (ew_find_pair(names, count, pair) == EW_NO_PAIR)
        return false;
    ends[EW_SOURCE] = values[pair[EW_SOURCE]];
    ends[EW_TARGET] = values[pair[EW_TARGET]];
    return true;
}

bool ew_json_is_node(const ew_json_file *f, const ew_queued_token *value) {
    const ew_queued_token *data = ew_token_find(&f->tokens, value, "data"), *ends[2];
    return (ew_token_find(&f->tokens, data, "id") || find_tag(f, value, "type", "node")) &&
           !find_ends(f, value, ends) && !find_ends_as_header(f, value, ends);
}

static ew_status look_up_ends(ew_json_graph *g) {
    ew_mentions *m = &g->last_ends;
    EW_TRY(ew_mentions_find(g->scratch, &g->ids, m));
    EW_TRY(ew_mentions_add(g->scratch, &g->ids, m));
    EW_TRY(ew_buffer_add(g->scratch, &g->ends, m->numbers.data, m->numbers.size));
    ew_mentions_clear(m);
    return EW_OK;
}

static ew_status mention_end(ew_json_graph *g, ew_text id) {
    EW_TRY(ew_mention(g->scratch, &g->ids, &g->last_ends, id));
    return ew_mention_count(&g->last_ends) < MAX_MENTIONS ? EW_OK : look_up_ends(g);
}

static ew_status add_end(ew_task *t, ew_json_graph *g, const ew_queued_token *id) {
    ew_text text;
    if (id->kind == EW_TOKEN_ARRAY && g->nodes.size == 0)
        return ew_refuse(t, g->file->builder,
                         "An edge's end is a list. Write each edge as an object or pair of its own.");
    EW_TRY(format_id(t, g->file, &id, &text));
    g->text_ends |= id->kind != EW_TOKEN_NUMBER;
    return mention_end(g, text);
}

/* [source, target], then a weight, or attributes with or without NetworkX's key before them. */
static ew_status add_listed_edge(ew_task *t, ew_json_graph *g, const ew_json_row *row, const ew_queued_token *array) {
    const ew_queued_token *items[5];
    size_t count = 0;
    for (const ew_queued_token *item = array + 1; item->kind != EW_TOKEN_CLOSE && count < EW_COUNT(items);
         item = ew_next_item(item))
        items[count++] = item;
    const ew_queued_token *object = count > 2 && items[count - 1]->kind == EW_TOKEN_OBJECT ? items[--count] : NULL;
    if (count < 2 || count > 3)
        return ew_refuse(t, g->file->builder, "An edge in brackets is [source, target] or [source, target, weight].");
    EW_TRY(add_end(t, g, items[0]));
    EW_TRY(add_end(t, g, items[1]));
    if (count == 3)
        EW_TRY(ew_json_set_cell(t, g->file, row, ew_text_of(object ? "key" : "weight"), items[2]));
    return object ? ew_json_set_cells(t, g->file, row, object) : EW_OK;
}

ew_status ew_json_add_edge(ew_task *t, ew_json_graph *g, const ew_queued_token *value, const uint32_t *source) {
    ew_json_file *f = g->file;
    ew_json_row row = {EW_EDGES, f->builder->edges + (count_in(&g->ends) + ew_mention_count(&g->last_ends)) / 2};
    if (value->kind == EW_TOKEN_ARRAY && !source)
        return add_listed_edge(t, g, &row, value);
    if (source ? !(row.used[1] = find(f, value, "id"))
               : !find_ends(f, value, row.used) && !find_ends_as_header(f, value, row.used))
        return ew_refuse(
            t, f->builder,
            "A graph with \"nodes\" and \"edges\", or an edge with \"source\" and \"target\", should stand "
            "here. If the ends have other keys, name them with source= and target=." FROM_PANDAS);
    EW_TRY(source ? mention_end(g, ew_string(&g->ids.all.strings, *source)) : add_end(t, g, row.used[0]));
    EW_TRY(add_end(t, g, row.used[1]));
    const ew_queued_token *data = ew_token_find(&f->tokens, value, "data");
    if (data && data < row.used[1] && row.used[1] < ew_next_item(data)) {
        f->implied = EW_YES; /* Cytoscape */
        row.used[2] = find_tag(f, value, "group", "edges");
    } else if (row.used[1]->kind == EW_TOKEN_OBJECT && (row.used[2] = find_tag(f, value, "type", "relationship"))) {
        f->implied = EW_YES; /* APOC */
        row.type = ew_token_find(&f->tokens, value, "label");
    }
    const ew_queued_token *directed = g->wrapped ? ew_token_find(&f->tokens, value, "directed") : NULL;
    const ew_queued_token *flag = directed ? directed : ew_token_find(&f->tokens, value, "undirected"); /* graphology */
    if (flag && flag->kind == EW_TOKEN_BOOLEAN) {
        row.used[3] = flag;
        bool one_way = ew_text_is(ew_token_text(&f->tokens, flag), directed ? "true" : "false");
        EW_TRY(ew_builder_direct(t, f->builder, row.row, one_way));
    }
    return ew_json_set_cells(t, f, &row, value);
}

/* A first row such as ["source", "target"], as a spreadsheet's cells give it. */
static bool looks_like_header(const ew_json_graph *g, const ew_queued_token *row) {
    const ew_token_queue *q = &g->file->tokens;
    if (row->kind != EW_TOKEN_ARRAY || g->file->builder->edges || g->ends.size || ew_mention_count(&g->last_ends) ||
        g->nodes.size || row[1].kind != EW_TOKEN_STRING || row[2].kind != EW_TOKEN_STRING)
        return false;
    bool weight = row[3].kind == EW_TOKEN_STRING && ew_text_is(ew_token_text(q, row + 3), "weight");
    for (size_t i = 0; i < TELLING_PAIRS && row[3 + weight].kind == EW_TOKEN_CLOSE; i++)
        if (ew_text_is(ew_token_text(q, row + 1), pairs[i][0]) && ew_text_is(ew_token_text(q, row + 2), pairs[i][1]))
            return true;
    return false;
}

static ew_status ask_about_header(ew_task *t, const ew_builder *builder, const ew_queued_token *row) {
    ew_record_error(
        t, EW_AMBIGUOUS_INPUT, builder->line, "header",
        "The first row may name the columns. Send header=true to skip it, or header=false if it is an edge.");
    ew_status status = ew_suggest(t, "header", "true");
    return row[3].kind == EW_TOKEN_CLOSE ? ew_suggest(t, "header", "false") : status;
}

ew_status ew_json_add_edge_row(ew_task *t, ew_json_graph *g, const ew_queued_token *value) {
    ew_json_file *f = g->file;
    if (f->builder->options.header != EW_NO && looks_like_header(g, value))
        return f->builder->options.header ? EW_OK : ask_about_header(t, f->builder, value);
    ew_json_row row = {EW_EDGES, f->builder->edges, .used[2] = g->nodes.size ? NULL : find_member(f, value)};
    if (!row.used[2] || !(find_ends(f, value, row.used) || find_ends_as_header(f, value, row.used)) ||
        row.used[2] == row.used[EW_SOURCE] || row.used[2] == row.used[EW_TARGET])
        return ew_json_add_edge(t, g, value, NULL);
    if (g->ends.size > 0 || ew_mention_count(&g->last_ends) > 0)
        return ew_refuse(t, f->builder, "This edge names its member, and those before it do not. Give each a member.");
    uint32_t member;
    ew_node ends[2];
    EW_TRY(add_named_member(t, f, row.used[2], &member));
    ew_builder_enter(f->builder, member);
    for (ew_side side = EW_SOURCE; side <= EW_TARGET; side++) {
        const ew_queued_token *id = row.used[side];
        ew_text text;
        EW_TRY(format_id(t, f, &id, &text));
        EW_TRY(ew_builder_end(t, f->builder, side, text, &ends[side]));
    }
    ew_builder_enter(f->builder, EW_NONE);
    EW_TRY(ew_builder_edge(t, f->builder, ends[EW_SOURCE], ends[EW_TARGET]));
    return ew_json_set_cells(t, f, &row, value);
}

/* The position of the listed node that an end stands for if it is not an id, or EW_NONE. */
static uint32_t position_meant(const ew_json_graph *g, uint32_t end) {
    ew_text text = ew_string(&g->ids.all.strings, end);
    int64_t position;
    if (g->text_ends) {
        uint32_t name = ew_dictionary_find(&g->names, text);
        return name == EW_NONE ? EW_NONE : ((const uint32_t *)g->named.data)[name];
    }
    bool fits = ew_parse_integer(text, &position) && position >= 0 && (size_t)position < count_in(&g->nodes);
    return fits && (g->links || !g->numeric_ids) ? (uint32_t)position : EW_NONE;
}

/* Ends are ids, unless some are not listed and all make sense as names or positions. Those become ids here. */
static ew_status interpret_ends(ew_task *t, ew_json_graph *g) {
    uint32_t *ends = g->ends.data;
    const uint32_t *nodes = g->nodes.data;
    size_t count = count_in(&g->ends), stray = 0, fitting = 0;
    uint8_t *listed;
    EW_NEW(g->scratch, listed, g->ids.all.strings.count);
    for (size_t i = 0; i < count_in(&g->nodes); i++)
        listed[nodes[i]] = 1;
    while (stray < count && listed[ends[stray]])
        stray++;
    bool by_name = g->positional && g->text_ends;
    if ((stray == count && !by_name) || (g->file->builder->graph && !g->positional))
        return EW_OK;
    while (fitting < count && position_meant(g, ends[fitting]) != EW_NONE)
        fitting++;
    if (fitting < count && stray < count && g->positional)
        return ew_fail(t, EW_INVALID_INPUT,
                       "An edge ends at '%.*s', which is neither the position nor the name of exactly one node. "
                       "Give each node an \"id\", or name the key with node=.",
                       EW_SHOW(ew_string(&g->ids.all.strings, ends[fitting])));
    if (fitting < count || count == 0)
        return EW_OK;
    for (size_t i = 0; i < count; i++)
        ends[i] = nodes[position_meant(g, ends[i])];
    return ew_note(t, "The ends of edges were read as %s.",
                   by_name ? "the nodes' names" : "positions in the list of nodes");
}

ew_status ew_json_flush_edges(ew_task *t, ew_json_graph *g) {
    ew_node(*known)[2]; /* 1 + the node that an id is on each side, or 0 */
    EW_TRY(look_up_ends(g));
    EW_TRY(interpret_ends(t, g));
    const uint32_t *ends = g->ends.data;
    EW_NEW(g->scratch, known, g->ids.all.strings.count);
    for (size_t i = 0; i < count_in(&g->ends); i += 2) {
        for (ew_side side = EW_SOURCE; side <= EW_TARGET; side++) {
            ew_node *node = &known[ends[i + side]][side];
            if (*node == 0) {
                EW_TRY(ew_builder_end(t, g->file->builder, side, ew_string(&g->ids.all.strings, ends[i + side]), node));
                ++*node;
            }
        }
        EW_TRY(ew_builder_edge(t, g->file->builder, known[ends[i]][EW_SOURCE] - 1, known[ends[i + 1]][EW_TARGET] - 1));
    }
    g->ends.size = 0;
    return EW_OK;
}
