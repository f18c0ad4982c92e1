#include "core/io/read_table.h"

#include "core/dataset/mirror.h"
#include "core/io/print.h"
#include "core/table/compact.h"

/* Ids, in the order in which they first appear. Those that come from one list of strings are known to be distinct,
 * and are just listed; any others are looked up. */
typedef struct {
    ew_string_list listed;
    ew_ids indexed;
} id_list;

static ew_strings ids_in(const id_list *ids) {
    return ids->indexed.all.strings.count ? ids->indexed.all.strings : ew_listed(&ids->listed);
}

typedef struct {
    const ew_table *result;
    ew_builder *builder;
    ew_table picked; /* the columns to take, under their new names, less those that have been given a role */
    id_list node_ids, member_ids;
} reading;

/* Picking columns. */

static ew_status refuse_twice(ew_task *t, const char *name) {
    return ew_fail_param(t, EW_INVALID_PARAMETER, "columns",
                         "Two columns would be called '%.120s'. Rename one, as in columns=score:rank.", name);
}

static ew_status pick(ew_task *t, reading *r, ew_column column, const char *name) {
    static const char *const usual[] = {"label", "type", "split", "time", "weight"};
    column.name = name;
    for (size_t i = 0; i < EW_COUNT(usual); i++)
        if (strcasecmp(name, usual[i]) == 0)
            column.name = usual[i];
    if (!*name)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "columns", "A column needs a name, as in columns=score:rank.");
    if (ew_table_find(&r->picked, column.name))
        return refuse_twice(t, name);
    return ew_table_add(t, &r->picked, column);
}

/* A name may hold a colon itself. */
static ew_status pick_named(ew_task *t, reading *r, const char *item) {
    const char *colon = ew_table_find_given(r->result, item) ? NULL : strrchr(item, ':');
    const char *name = colon ? ew_copy(t, item, (size_t)(colon - item)) : item;
    const ew_column *column;
    EW_TRY(name ? ew_table_require(t, r->result, "result", "columns", name, &column) : ew_failure(t));
    return pick(t, r, *column, colon ? colon + 1 : column->name);
}

/* A model's result repeats the labels and the split that it saw, and the graph may have newer ones. */
static ew_status pick_all(ew_task *t, reading *r) {
    for (const ew_column *c = r->result->columns; c < r->result->columns + r->result->count; c++)
        if (strcasecmp(c->name, "label") == 0 || strcasecmp(c->name, "split") == 0)
            EW_TRY(ew_note(t, "The result's column '%s' was left out. Name it in 'columns' to write it.", c->name));
        else
            EW_TRY(pick(t, r, *c, c->name));
    return EW_OK;
}

/* Takes the column for a role out of those picked, or else finds it in the result. `given` is the name that the request
 * has for it. If there is no such column, its name is NULL. */
static ew_status take_role(ew_task *t, reading *r, const char *role, const char *given, ew_column *column) {
    ew_column *picked = ew_table_find_usual(&r->picked, given ? given : role);
    const ew_column *found = picked ? picked : ew_table_find_usual(r->result, role);
    if (given && !picked)
        EW_TRY(ew_table_require(t, r->result, "result", role, given, &found));
    *column = found ? *found : (ew_column){0};
    if (picked)
        memmove(picked, picked + 1, (size_t)(r->picked.columns + --r->picked.count - picked) * sizeof *picked);
    return EW_OK;
}

static ew_status take_ids(ew_task *t, reading *r, const char *role, const char *given, ew_column *column) {
    const ew_column *missing;
    EW_TRY(take_role(t, r, role, given, column));
    if (!column->name)
        return ew_table_require(t, r->result, "result", role, role, &missing);
    if (column->shape != EW_SCALAR)
        return ew_fail_param(t, EW_INVALID_PARAMETER, role, "The column '%.120s' holds lists, and not one id a row.",
                             column->name);
    return EW_OK;
}

/* Picks the column that the request names for a role, unless that is done, and gives it `name`. */
static ew_status pick_as(ew_task *t, reading *r, const char *role, const char *given, const char *name,
                         ew_column **picked) {
    const ew_column *column, *taken = name ? ew_table_find(&r->picked, name) : NULL;
    if (!(*picked = ew_table_find_usual(&r->picked, given))) {
        EW_TRY(ew_table_require(t, r->result, "result", role, given, &column));
        EW_TRY(pick(t, r, *column, name ? name : column->name));
        *picked = &r->picked.columns[r->picked.count - 1];
    } else if (taken && taken != *picked) {
        return refuse_twice(t, name);
    } else if (name) {
        (*picked)->name = name;
    }
    return EW_OK;
}

/* Numbering ids. */

typedef struct {
    ew_column column;
    id_list *ids;
    bool distinct;   /* no id comes twice, but by way of `known` */
    uint32_t *known; /* for each of the column's strings, 1 + the number of that id, or 0 */
    ew_printer printed;
    uint32_t *numbers; /* for each row */
} id_reader;

static ew_status open_ids(ew_task *t, ew_column column, size_t rows, id_list *ids, id_reader *r) {
    *r = (id_reader){column, ids, ew_is_coded(column.type), .printed = {t}};
    EW_NEW(t, r->numbers, rows);
    if (ew_is_coded(column.type))
        EW_NEW(t, r->known, column.strings.count);
    return EW_OK;
}

static ew_status add_id(ew_task *t, id_reader *r, size_t row) {
    const ew_column *c = &r->column;
    ew_text id = {0};
    r->printed.text.size = 0;
    if (!ew_is_null(c, row) && r->known)
        id = ew_element_text(c, row);
    else if (!ew_is_null(c, row) && ew_print_plain(&r->printed, c, row))
        id = (ew_text){r->printed.text.data, r->printed.text.size};
    if (id.length == 0)
        return ew_fail(t, EW_INVALID_INPUT,
                       "Row %zu of the result has no id in '%.120s'. Leave such rows out with a query.", row + 1,
                       c->name);
    if (id.length > EW_MAX_ID_LENGTH)
        return ew_fail(t, EW_INVALID_INPUT, "Row %zu of the result has an id of more than %d bytes.", row + 1,
                       EW_MAX_ID_LENGTH);
    r->numbers[row] = ew_listed(&r->ids->listed).count;
    EW_TRY(r->distinct ? ew_list_string(t, &r->ids->listed, id)
                       : ew_ids_add(t, &r->ids->indexed, id, &r->numbers[row]));
    if (r->known)
        r->known[((const uint32_t *)c->values)[row]] = r->numbers[row] + 1;
    return EW_OK;
}

static inline ew_status read_id(ew_task *t, id_reader *r, size_t row) {
    const ew_column *c = &r->column;
    uint32_t known = r->known && !(c->nulls && c->nulls[row]) ? r->known[((const uint32_t *)c->values)[row]] : 0;
    r->numbers[row] = known - 1;
    return known ? EW_OK : add_id(t, r, row);
}

/* Ids are numbered as they first appear, row by row, as in a file. */
static ew_status read_ids(ew_task *t, id_reader *readers, size_t count, size_t rows) {
    for (size_t row = 0, unchecked = 0; row < rows; row++) {
        for (size_t i = 0; i < count; i++)
            EW_TRY(read_id(t, &readers[i], row));
        EW_TRY(ew_check_after(t, &unchecked, count));
    }
    return EW_OK;
}

static ew_status read_distinct_ids(ew_task *t, reading *r, const char *role, const char *given, id_list *ids,
                                   const char **used) {
    ew_column column;
    id_reader reader;
    EW_TRY(take_ids(t, r, role, given, &column));
    EW_TRY(open_ids(t, column, r->result->rows, ids, &reader));
    EW_TRY(read_ids(t, &reader, 1, r->result->rows));
    *used = column.name;
    ew_strings distinct = ids_in(ids);
    for (size_t row = 0; row < r->result->rows; row++)
        if (reader.numbers[row] != row)
            return ew_fail(t, EW_INVALID_INPUT,
                           "The result has several rows for the %s '%.*s'. Make them one with a query.", role,
                           EW_SHOW(ew_string(&distinct, reader.numbers[row])));
    return EW_OK;
}

static ew_status read_ends(ew_task *t, reading *r, ew_node *ends[2]) {
    ew_builder *b = r->builder;
    ew_column source, target;
    id_reader readers[2];
    EW_TRY(take_ids(t, r, "source", b->options.source, &source));
    EW_TRY(take_ids(t, r, "target", b->options.target, &target));
    EW_TRY(open_ids(t, source, r->result->rows, &r->node_ids, &readers[EW_SOURCE]));
    EW_TRY(open_ids(t, target, r->result->rows, &r->node_ids, &readers[EW_TARGET]));
    if (source.type == EW_NODE && target.type == EW_NODE)
        readers[EW_TARGET].known = readers[EW_SOURCE].known;
    else
        readers[EW_SOURCE].distinct = readers[EW_TARGET].distinct = false;
    b->used.source = source.name;
    b->used.target = target.name;
    ends[EW_SOURCE] = readers[EW_SOURCE].numbers;
    ends[EW_TARGET] = readers[EW_TARGET].numbers;
    return read_ids(t, readers, 2, r->result->rows);
}

/* A column `member` beside nodes or edges puts those nodes in members. Their ids stay as they are. */
static ew_status read_membership(ew_task *t, reading *r, ew_dataset *d) {
    ew_column column;
    id_reader reader;
    uint32_t *members;
    if (!r->builder->options.member && !ew_table_find_usual(&r->picked, "member"))
        return EW_OK;
    EW_TRY(take_ids(t, r, "member", r->builder->options.member, &column));
    EW_TRY(open_ids(t, column, r->result->rows, &r->member_ids, &reader));
    EW_TRY(read_ids(t, &reader, 1, r->result->rows));
    r->builder->used.member = column.name;
    if (d->edges.rows == 0)
        return ew_table_add(t, &d->nodes, (ew_column){"member", EW_MEMBER, .values = reader.numbers});
    EW_NEW(t, members, d->nodes.rows);
    for (size_t e = 0; e < d->edges.rows; e++)
        members[ew_sources(d)[e]] = members[ew_targets(d)[e]] = reader.numbers[e];
    for (size_t e = 0; e < d->edges.rows; e++) {
        ew_node u = members[ew_sources(d)[e]] != reader.numbers[e] ? ew_sources(d)[e] : ew_targets(d)[e];
        if (members[u] != reader.numbers[e])
            return ew_fail(t, EW_INVALID_INPUT, "The node '%.*s' would be in two members. Give it an id for each.",
                           EW_SHOW(ew_string(&d->node_ids, u)));
    }
    return ew_table_add(t, &d->nodes, (ew_column){"member", EW_MEMBER, .values = members});
}

/* Weights and direction. */

/* The picked column that holds weights, if the request names none. */
static const char *usual_weight(const reading *r) {
    const ew_dataset *graph = r->builder->graph;
    const char *const usual[] = {graph ? graph->weight : NULL, "weight", "value"};
    for (size_t i = 0; i < EW_COUNT(usual); i++) {
        const ew_column *c = usual[i] ? ew_table_find(&r->picked, usual[i]) : NULL;
        if (c && (i == 0 || !graph || !ew_table_find(&graph->edges, c->name)))
            return c->name;
    }
    return NULL;
}

static ew_status read_weights(ew_task *t, reading *r, ew_dataset *d) {
    ew_builder *b = r->builder;
    const char *name = b->options.weight ? b->options.weight : usual_weight(r);
    const double *numbers;
    double *weights;
    ew_column *column;
    b->used.weight = name;
    if (!name || strcmp(name, "none") == 0)
        return EW_OK;
    EW_TRY(pick_as(t, r, "weight", name, b->graph ? b->graph->weight : NULL, &column));
    EW_TRY(ew_column_numbers(t, column, r->result->rows, &numbers));
    EW_NEW(t, weights, r->result->rows);
    for (size_t row = 0; row < r->result->rows; row++) {
        if (isinf(numbers[row]))
            return ew_fail(t, EW_INVALID_INPUT, "Row %zu of the result has an infinite weight.", row + 1);
        weights[row] = isnan(numbers[row]) ? 1 : numbers[row];
    }
    d->weight = column->name;
    *column = (ew_column){d->weight, EW_F64, .values = weights};
    return EW_OK;
}

static ew_status choose_direction(ew_task *t, ew_builder *b, ew_dataset *d) {
    ew_choice chosen = b->options.directed ? b->options.directed : b->directed;
    d->directed = b->graph ? b->graph->directed : chosen == EW_YES;
    b->used.directed = d->directed ? EW_YES : EW_NO;
    if (b->options.directed && b->options.directed != b->used.directed)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "directed",
                             "The graph is %s, and adding edges cannot change that.",
                             d->directed ? "directed" : "undirected");
    if (d->directed && b->options.mirrored == EW_YES)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "mirrored",
                             "Only an undirected graph can be mirrored. Send directed=false too.");
    return EW_OK;
}

/* Two rows that run opposite ways, and agree in every column, become one undirected edge. */
static ew_status fold_mirrors(ew_task *t, ew_table *edges) {
    ew_column *alike;
    uint8_t *keep = NULL;
    size_t *rows, count = 0;
    double share;
    EW_NEW(t, alike, edges->count);
    ew_mirror_search search = {edges->rows, edges->columns, alike};
    for (uint32_t i = 2; i < edges->count; i++)
        if (edges->columns[i].shape != EW_SPARSE)
            alike[search.alike_count++] = edges->columns[i];
    EW_TRY(ew_find_mirrors(t, &search, 0, &share, &keep));
    if (!keep || share == 0)
        return EW_OK;
    EW_NEW(t, rows, edges->rows);
    for (size_t e = 0; e < edges->rows; e++) {
        rows[count] = e;
        count += keep[e];
    }
    EW_TRY(ew_note(t, "Edges that the result lists both ways were stored once: %zu. Send mirrored=false to keep both.",
                   edges->rows - count));
    return ew_table_take(t, edges, rows, count, edges);
}

/* Putting it together. */

/* Ids in other columns become text, for they may be another graph's. */
static ew_status add_attributes(ew_task *t, const reading *r, ew_table *table) {
    for (uint32_t i = 0; i < r->picked.count; i++) {
        ew_column c = r->picked.columns[i];
        if (ew_table_find_usual(table, c.name) && ew_table_find_usual(table, c.name)->type >= EW_NODE)
            return ew_fail_param(t, EW_INVALID_PARAMETER, "columns",
                                 "The name '%s' is kept for ids. Leave that column out, or rename it in 'columns'.",
                                 c.name);
        c.type = ew_is_coded(c.type) ? EW_TEXT : c.type;
        c.alias = c.provenance = NULL;
        EW_TRY(ew_column_compact(t, &c, table->rows));
        EW_TRY(ew_table_add(t, table, c));
    }
    return EW_OK;
}

/* A new graph may be made of nodes alone. */
static ew_table_id table_to_fill(const reading *r) {
    const ew_builder *b = r->builder;
    bool has_edges = b->options.source || b->options.target || ew_table_find_usual(&r->picked, "target") ||
                     ew_table_find_usual(r->result, "target");
    bool has_nodes = b->options.node || ew_table_find_usual(&r->picked, "node") || ew_table_find(r->result, "node");
    return !b->graph && !has_edges && has_nodes ? EW_NODES : b->into;
}

static ew_status read_rows(ew_task *t, reading *r, ew_table_id into, ew_dataset *d) {
    ew_builder *b = r->builder;
    ew_node *ends[2] = {0};
    if (into == EW_EDGES)
        EW_TRY(read_ends(t, r, ends));
    else if (into == EW_NODES)
        EW_TRY(read_distinct_ids(t, r, "node", b->options.node, &r->node_ids, &b->used.node));
    else
        EW_TRY(read_distinct_ids(t, r, "member", b->options.member, &r->member_ids, &b->used.member));
    EW_TRY(ew_dataset_make(t, ids_in(&r->node_ids), into == EW_EDGES ? r->result->rows : 0, ends[0], ends[1], d));
    if (into != EW_MEMBERS)
        EW_TRY(read_membership(t, r, d));
    d->member_ids = ids_in(&r->member_ids);
    d->members = (ew_table){d->member_ids.count};
    EW_TRY(ew_table_add_ids(t, &d->members, "member", EW_MEMBER));
    ew_dataset_link(d, &d->members);
    ew_dataset_link(d, &d->nodes);
    return EW_OK;
}

ew_status ew_read_table(ew_task *t, const ew_table *table, ew_names columns, ew_builder *builder, ew_dataset *d) {
    reading r = {table, builder};
    builder->used.format = "job";
    builder->records = table->rows;
    if (!builder->graph && table->rows == 0)
        return ew_fail(t, EW_INVALID_INPUT, "The result has no rows, and a graph needs a node.");
    if (columns.count == 0)
        EW_TRY(pick_all(t, &r));
    for (size_t i = 0; i < columns.count; i++)
        EW_TRY(pick_named(t, &r, columns.items[i]));
    ew_table_id into = table_to_fill(&r);
    EW_TRY(read_rows(t, &r, into, d));
    if ((builder->used.time = builder->options.time))
        EW_TRY(pick_as(t, &r, "time", builder->options.time, "time", &(ew_column *){NULL}));
    if (builder->into == EW_EDGES)
        EW_TRY(choose_direction(t, builder, d));
    if (into == EW_EDGES)
        EW_TRY(read_weights(t, &r, d));
    EW_TRY(add_attributes(t, &r, into == EW_EDGES ? &d->edges : into == EW_NODES ? &d->nodes : &d->members));
    bool folds = !d->directed && !builder->updates && d->edges.rows > 0 && builder->options.mirrored == EW_YES;
    return folds ? fold_mirrors(t, &d->edges) : EW_OK;
}
