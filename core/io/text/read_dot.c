/* Graphviz's DOT, by recursive descent. An end of an edge may be a subgraph, which stands for all its nodes, and the
 * attributes follow the last end. So a statement's ends are gathered first, on stacks that nested statements share. */
#include "core/io/notes.h"
#include "core/io/readers.h"
#include "core/io/text/dot_tokens.h"

/* Subgraphs as ends multiply. They may make this many edges, and one more for each byte of the file. */
enum { MAX_PRODUCT = 10 * 1000 * 1000 };

/* Names and values are numbers in `words`. */
typedef struct {
    ew_table_id table;
    uint32_t name, value;
} attribute;

typedef struct {
    ew_node node;
    uint32_t port; /* a word, or EW_NONE */
} end;

typedef struct {
    size_t from, to;
} span;

/* One with a name may be opened again, and then has its nodes and defaults still. */
typedef struct {
    ew_buffer spans; /* of `mentions` */
    ew_buffer defaults;
} subgraph;

typedef struct {
    int depth;
    uint64_t serial;      /* names of subgraphs are local to it */
    uint32_t name;        /* of the nearest subgraph that has one, or EW_NONE */
    size_t first_default; /* that is its own */
} scope;

typedef struct {
    ew_dot_tokens token;
    ew_builder *builder;
    bool strict;
    ew_dictionary pairs; /* of a strict graph, numbered as their edges are */
    ew_dictionary words;
    ew_buffer id, properties;
    ew_buffer defaults;   /* attributes, from the outermost scope inwards */
    ew_buffer attributes; /* of the present statement */
    ew_buffer ends;
    ew_buffer groups;    /* a span of `ends` for each side of an arrow */
    ew_buffer mentions;  /* every ew_node named within a subgraph */
    ew_buffer listed_in; /* for each node, the uint64_t number of the last listing that had it */
    ew_dictionary subgraph_keys;
    ew_buffer subgraphs;
    uint64_t listings, scopes, product;
} dot;

#define COUNT_OF(buffer, type) ((buffer).size / sizeof(type))

static ew_status next(ew_task *t, dot *d) {
    return ew_dot_next(t, &d->token);
}

static bool at_keyword(const dot *d, const char *word) {
    return d->token.kind == EW_DOT_WORD && ew_text_is(d->token.text, word);
}

static bool at_id(const dot *d) {
    return d->token.kind == EW_DOT_WORD || d->token.kind == EW_DOT_STRING;
}

static bool at_subgraph(const dot *d) {
    return d->token.kind == '{' || at_keyword(d, "subgraph");
}

static ew_status refuse_token(ew_task *t, const dot *d, const char *needed) {
    if (d->token.kind == EW_DOT_END)
        return ew_refuse(t, d->builder, "The file ends early, where DOT needs %s.", needed);
    return ew_refuse(t, d->builder, "DOT needs %s here, and not '%.*s'.", needed, EW_SHOW(d->token.text));
}

static ew_status pass(ew_task *t, dot *d, int kind, const char *needed) {
    return d->token.kind == kind ? next(t, d) : refuse_token(t, d, needed);
}

static ew_text word_of(const dot *d, uint32_t word) {
    return ew_string(&d->words.strings, word);
}

static ew_status take_word(ew_task *t, dot *d, const char *needed, uint32_t *word) {
    EW_TRY(at_id(d) ? ew_dictionary_add(t, &d->words, d->token.text, word) : refuse_token(t, d, needed));
    return next(t, d);
}

/* Copies an id to d->id, as the next token may take its place. */
static ew_status take_id(ew_task *t, dot *d) {
    if (!at_id(d) || at_keyword(d, "node") || at_keyword(d, "edge") || at_keyword(d, "graph") ||
        at_keyword(d, "digraph") || at_keyword(d, "subgraph"))
        return refuse_token(t, d, "a node");
    d->id.size = 0;
    EW_TRY(ew_buffer_add(t, &d->id, d->token.text.bytes, d->token.text.length));
    return next(t, d);
}

/* Attributes. */

/* The label \N, which Graphviz gives every node, only says to show the id. */
static ew_status set_cell(ew_task *t, dot *d, ew_table_id table, size_t row, ew_text name, ew_text value) {
    value.length = ew_text_equal(value, ew_text_of("\\N")) ? 0 : value.length;
    if (value.length == 0 && ew_dictionary_find(&d->builder->tables[table].names, name) == EW_NONE)
        return EW_OK;
    return ew_builder_named_cell(t, d->builder, table, name, row, value);
}

static ew_status set_cells(ew_task *t, dot *d, const ew_buffer *attributes, ew_table_id table, size_t row) {
    for (size_t i = 0; i < COUNT_OF(*attributes, attribute); i++) {
        const attribute *a = (const attribute *)attributes->data + i;
        if (a->table == table)
            EW_TRY(set_cell(t, d, table, row, word_of(d, a->name), word_of(d, a->value)));
    }
    return attributes->size ? ew_check(t) : EW_OK;
}

/* Adds to a list, in place of the same attribute if the list has it from `first` on. */
static ew_status put_attribute(ew_task *t, dot *d, ew_buffer *list, size_t first, attribute a) {
    attribute *all = list->data;
    for (size_t i = first; i < COUNT_OF(*list, attribute); i++)
        if (all[i].table == a.table && all[i].name == a.name) {
            all[i] = a;
            return EW_OK;
        }
    if (COUNT_OF(*list, attribute) - first >= 2 * (size_t)EW_MAX_COLUMNS)
        return ew_fail_line(t, EW_TOO_LARGE, d->builder->line, "A table may have %d columns at most.", EW_MAX_COLUMNS);
    return ew_buffer_add(t, list, &a, sizeof a);
}

/* What a subgraph says of itself only concerns its drawing. */
static ew_status set_property(ew_task *t, dot *d, const scope *s, ew_text name, uint32_t value) {
    return s->depth ? EW_OK : ew_gather_property(t, &d->properties, name, word_of(d, value));
}

/* Any number of lists in brackets. The table of the graph's own attributes is EW_TABLES. */
static ew_status read_attributes(ew_task *t, dot *d, const scope *s, ew_table_id table, ew_buffer *list, size_t first) {
    while (d->token.kind == '[') {
        EW_TRY(next(t, d));
        while (d->token.kind != ']') {
            attribute a = {table};
            EW_TRY(take_word(t, d, "an attribute or ']'", &a.name));
            EW_TRY(pass(t, d, '=', "'=' and the attribute's value"));
            EW_TRY(take_word(t, d, "a value", &a.value));
            EW_TRY(table == EW_TABLES ? set_property(t, d, s, word_of(d, a.name), a.value)
                                      : put_attribute(t, d, list, first, a));
            if (d->token.kind == ',' || d->token.kind == ';')
                EW_TRY(next(t, d));
        }
        EW_TRY(next(t, d));
    }
    return EW_OK;
}

/* Ends. */

/* `:port`, and perhaps `:compass`, as one word. */
static ew_status read_port(ew_task *t, dot *d, uint32_t *port) {
    d->id.size = 0;
    while (d->token.kind == ':') {
        EW_TRY(next(t, d));
        EW_TRY(at_id(d) ? ew_buffer_add(t, &d->id, ":", d->id.size > 0) : refuse_token(t, d, "a port"));
        EW_TRY(ew_buffer_add(t, &d->id, d->token.text.bytes, d->token.text.length));
        EW_TRY(next(t, d));
    }
    *port = EW_NONE;
    return d->id.size ? ew_dictionary_add(t, &d->words, (ew_text){d->id.data, d->id.size}, port) : EW_OK;
}

/* Nodes with commas between them, of which the first is in d->id. Each gets the defaults of where it first stands. */
static ew_status read_nodes(ew_task *t, dot *d, const scope *s) {
    for (end e;;) {
        uint32_t known = ew_builder_ids(d->builder)->count;
        EW_TRY(ew_builder_node(t, d->builder, (ew_text){d->id.data, d->id.size}, &e.node));
        if (e.node == known)
            EW_TRY(set_cells(t, d, &d->defaults, EW_NODES, e.node));
        if (s->name != EW_NONE)
            EW_TRY(set_cell(t, d, EW_NODES, e.node, ew_text_of("subgraph"), word_of(d, s->name)));
        if (s->depth)
            EW_PUSH(t, &d->mentions, ew_node, e.node);
        EW_TRY(read_port(t, d, &e.port));
        EW_TRY(ew_buffer_add(t, &d->ends, &e, sizeof e));
        if (d->token.kind != ',')
            return EW_OK;
        EW_TRY(next(t, d));
        EW_TRY(take_id(t, d));
    }
}

static ew_status count_product(ew_task *t, dot *d, uint64_t count) {
    if ((d->product += count) <= MAX_PRODUCT + ew_file_place(d->token.file))
        return EW_OK;
    return ew_fail_line(t, EW_TOO_LARGE, d->builder->line,
                        "Subgraphs at the ends of edges multiply to more than %d edges. Write the edges out.",
                        MAX_PRODUCT);
}

/* Adds each node of the spans to d->ends once. */
static ew_status list_nodes(ew_task *t, dot *d, const span *spans, size_t count) {
    EW_TRY(ew_buffer_pad(t, &d->listed_in, ew_builder_ids(d->builder)->count * sizeof d->listings));
    uint64_t *listed_in = d->listed_in.data, listing = ++d->listings;
    for (const span *s = spans; s < spans + count; s++) {
        EW_TRY(count_product(t, d, s->to - s->from));
        for (size_t i = s->from; i < s->to; i++) {
            ew_node node = ((const ew_node *)d->mentions.data)[i];
            if (listed_in[node] != listing)
                EW_PUSH(t, &d->ends, end, {node, EW_NONE});
            listed_in[node] = listing;
        }
    }
    return EW_OK;
}

static ew_status read_body(ew_task *t, dot *d, const scope *s);

static subgraph *subgraph_at(const dot *d, uint32_t number) {
    return (subgraph *)d->subgraphs.data + number;
}

static ew_status open_named(ew_task *t, dot *d, uint64_t outer, scope *s, uint32_t *number) {
    EW_TRY(take_word(t, d, "a name", &s->name));
    const uint64_t key[] = {outer, s->name};
    EW_TRY(ew_dictionary_add(t, &d->subgraph_keys, (ew_text){(const char *)key, sizeof key}, number));
    EW_TRY(ew_buffer_pad(t, &d->subgraphs, (*number + 1) * sizeof(subgraph)));
    s->serial = UINT64_MAX - *number;
    return ew_buffer_add(t, &d->defaults, subgraph_at(d, *number)->defaults.data,
                         subgraph_at(d, *number)->defaults.size);
}

static ew_status close_named(ew_task *t, const dot *d, const scope *s, span nodes, subgraph *named) {
    size_t own = COUNT_OF(d->defaults, attribute) - s->first_default;
    named->defaults.size = 0;
    if (own)
        EW_TRY(ew_buffer_add(t, &named->defaults, (const attribute *)d->defaults.data + s->first_default,
                             own * sizeof(attribute)));
    return nodes.to > nodes.from ? ew_buffer_add(t, &named->spans, &nodes, sizeof nodes) : EW_OK;
}

/* Its nodes are listed only if it is an end: `after_arrow`, or before one. */
static ew_status read_subgraph(ew_task *t, dot *d, const scope *outer, bool after_arrow) {
    scope s = {outer->depth + 1, ++d->scopes, outer->name, COUNT_OF(d->defaults, attribute)};
    span nodes = {COUNT_OF(d->mentions, ew_node)};
    uint32_t number = EW_NONE;
    if (s.depth > EW_MAX_NESTING)
        return ew_fail_line(t, EW_TOO_LARGE, d->builder->line, "Subgraphs are nested more than %d deep.",
                            EW_MAX_NESTING);
    if (d->token.kind != '{') {
        EW_TRY(next(t, d));
        EW_TRY(at_id(d) ? open_named(t, d, outer->serial, &s, &number) : EW_OK);
    }
    EW_TRY(read_body(t, d, &s));
    nodes.to = COUNT_OF(d->mentions, ew_node);
    subgraph *named = number == EW_NONE ? NULL : subgraph_at(d, number);
    if (named)
        EW_TRY(close_named(t, d, &s, nodes, named));
    d->defaults.size = s.first_default * sizeof(attribute);
    if (!after_arrow && d->token.kind != EW_DOT_ARROW && d->token.kind != EW_DOT_LINE)
        return EW_OK;
    return named ? list_nodes(t, d, named->spans.data, COUNT_OF(named->spans, span)) : list_nodes(t, d, &nodes, 1);
}

/* Statements. */

/* In a strict graph, a pair that comes again is the same edge. */
static ew_status add_edge(ew_task *t, dot *d, end tail, end head) {
    ew_builder *builder = d->builder;
    size_t row = builder->edges;
    if (d->strict) {
        bool turned = builder->directed == EW_NO && tail.node > head.node;
        const ew_node pair[] = {turned ? head.node : tail.node, turned ? tail.node : head.node};
        uint32_t number;
        EW_TRY(ew_dictionary_add(t, &d->pairs, (ew_text){(const char *)pair, sizeof pair}, &number));
        row = number;
    }
    if (row == builder->edges) {
        EW_TRY(ew_builder_edge(t, builder, tail.node, head.node));
        EW_TRY(set_cells(t, d, &d->defaults, EW_EDGES, row));
    }
    if (tail.port != EW_NONE)
        EW_TRY(set_cell(t, d, EW_EDGES, row, ew_text_of("tailport"), word_of(d, tail.port)));
    if (head.port != EW_NONE)
        EW_TRY(set_cell(t, d, EW_EDGES, row, ew_text_of("headport"), word_of(d, head.port)));
    return set_cells(t, d, &d->attributes, EW_EDGES, row);
}

static ew_status join_groups(ew_task *t, dot *d, span tails, span heads) {
    const end *ends = d->ends.data;
    EW_TRY(count_product(t, d, (uint64_t)(tails.to - tails.from) * (heads.to - heads.from)));
    for (size_t tail = tails.from; tail < tails.to; tail++)
        for (size_t head = heads.from; head < heads.to; head++)
            EW_TRY(add_edge(t, d, ends[tail], ends[head]));
    return EW_OK;
}

/* Nodes or a subgraph, and any number of arrows to others. If it begins with a node, that is in d->id. */
static ew_status read_chain(ew_task *t, dot *d, const scope *s, bool from_node) {
    size_t first_end = COUNT_OF(d->ends, end), first_group = COUNT_OF(d->groups, span), count = 0;
    bool directed = d->builder->directed == EW_YES;
    for (bool node = from_node;;) {
        size_t from = COUNT_OF(d->ends, end);
        EW_TRY(node ? read_nodes(t, d, s) : read_subgraph(t, d, s, count > 0));
        EW_PUSH(t, &d->groups, span, {from, COUNT_OF(d->ends, end)});
        count++;
        if (d->token.kind != EW_DOT_ARROW && d->token.kind != EW_DOT_LINE)
            break;
        EW_TRY(pass(t, d, directed ? EW_DOT_ARROW : EW_DOT_LINE,
                    directed ? "'->', as this is a digraph," : "'--', as this is no digraph,"));
        if ((node = !at_subgraph(d)))
            EW_TRY(take_id(t, d));
    }
    const span *groups = (const span *)d->groups.data + first_group;
    uint64_t line = d->builder->line;
    d->attributes.size = 0;
    EW_TRY(read_attributes(t, d, s, count > 1 ? EW_EDGES : EW_NODES, &d->attributes, 0));
    d->builder->line = line; /* and not that of the next statement */
    for (size_t i = groups->from; count == 1 && i < groups->to; i++)
        EW_TRY(set_cells(t, d, &d->attributes, EW_NODES, ((const end *)d->ends.data)[i].node));
    for (size_t i = 1; i < count; i++)
        EW_TRY(join_groups(t, d, groups[i - 1], groups[i]));
    d->builder->line = d->token.file->line;
    d->ends.size = first_end * sizeof(end);
    d->groups.size = first_group * sizeof(span);
    return EW_OK;
}

static ew_status read_statement(ew_task *t, dot *d, const scope *s) {
    uint32_t value;
    if (d->token.kind == ';')
        return next(t, d);
    if (at_subgraph(d))
        return read_chain(t, d, s, false);
    if (at_keyword(d, "graph") || at_keyword(d, "node") || at_keyword(d, "edge")) {
        ew_table_id table = at_keyword(d, "node") ? EW_NODES : at_keyword(d, "edge") ? EW_EDGES : EW_TABLES;
        EW_TRY(next(t, d));
        return d->token.kind == '[' ? read_attributes(t, d, s, table, &d->defaults, s->first_default)
                                    : refuse_token(t, d, "'[' after a keyword");
    }
    EW_TRY(at_id(d) ? take_id(t, d) : refuse_token(t, d, "a statement or '}'"));
    if (d->token.kind != '=')
        return read_chain(t, d, s, true);
    EW_TRY(next(t, d));
    EW_TRY(take_word(t, d, "a value", &value));
    return set_property(t, d, s, (ew_text){d->id.data, d->id.size}, value);
}

static ew_status read_body(ew_task *t, dot *d, const scope *s) {
    EW_TRY(pass(t, d, '{', "'{'"));
    while (d->token.kind != '}')
        EW_TRY(read_statement(t, d, s));
    return next(t, d);
}

ew_status ew_read_dot(ew_task *t, ew_file *f, ew_builder *builder) {
    dot d = {{f, builder}, builder};
    const scope whole = {.name = EW_NONE};
    uint32_t name;
    EW_TRY(next(t, &d));
    if ((d.strict = at_keyword(&d, "strict")))
        EW_TRY(next(t, &d));
    if (!at_keyword(&d, "graph") && !at_keyword(&d, "digraph"))
        return refuse_token(t, &d, "'graph' or 'digraph'");
    builder->directed = at_keyword(&d, "digraph") ? EW_YES : EW_NO;
    EW_TRY(next(t, &d));
    if (at_id(&d)) {
        EW_TRY(take_word(t, &d, "a name", &name));
        EW_TRY(set_property(t, &d, &whole, ew_text_of("name"), name));
    }
    EW_TRY(read_body(t, &d, &whole));
    while (d.token.kind == ';')
        EW_TRY(next(t, &d));
    if (d.token.kind != EW_DOT_END)
        return ew_refuse(t, builder,
                         "The file holds a second graph, or other text after the first. Send one at a time.");
    EW_TRY(ew_check_one_side(t, builder));
    return ew_note_properties(t, &d.properties);
}
