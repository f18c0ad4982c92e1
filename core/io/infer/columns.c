/* Turns the builder's cells into the columns of the dataset: finds the weights and the times, gives each column a
 * free name, and gathers the rules for its type from the request, earlier requests and the graph. */
#include "core/io/infer/infer.h"

static const char *const table_words[EW_TABLES] = {"edge", "node", "member"};

static ew_table *table_of(const ew_dataset *dataset, ew_table_id table) {
    return (ew_table *)(table == EW_EDGES ? &dataset->edges : table == EW_NODES ? &dataset->nodes : &dataset->members);
}

static uint32_t columns_in(const ew_builder *builder, ew_table_id table) {
    return builder->tables[table].names.strings.count;
}

/* By the name that it had in the file: exactly, or else in any case. NULL if there is none, or no name. */
static ew_cells *find_cells(const ew_builder *builder, ew_table_id table, const char *name) {
    if (!name)
        return NULL;
    const ew_dictionary *names = &builder->tables[table].names;
    uint32_t found = ew_dictionary_find(names, ew_text_of(name));
    for (uint32_t i = 0; i < names->strings.count && found == EW_NONE; i++)
        if (ew_text_is(ew_string(&names->strings, i), name))
            found = i;
    return found == EW_NONE ? NULL : ew_builder_cells(builder, table, found);
}

static ew_status refuse_name(ew_task *t, const ew_builder *builder, const char *parameter, ew_text name) {
    ew_buffer names = {0};
    EW_TRY(ew_buffer_printf(t, &names, "%s", columns_in(builder, builder->into) ? "" : "none"));
    for (uint32_t i = 0; i < columns_in(builder, builder->into) && names.size < 600; i++)
        EW_TRY(
            ew_buffer_printf(t, &names, "%s%.100s", i ? ", " : "", ew_builder_cells(builder, builder->into, i)->name));
    return ew_fail_param(t, EW_INVALID_PARAMETER, parameter, "'%s' names no column '%.*s'. The %s attributes are: %s.",
                         parameter, EW_SHOW(name), table_words[builder->into], (const char *)names.data);
}

static bool is_none(const char *name) {
    return name && strcmp(name, "none") == 0;
}

/* Whether a weighted graph keeps this edge column beside its weights. */
static bool is_plain_attribute(const ew_builder *builder, const char *name) {
    return builder->graph && builder->graph->weight && strcmp(name, builder->graph->weight) != 0 &&
           ew_table_find(&builder->graph->edges, name);
}

static ew_status find_weights(ew_task *t, ew_builder *builder, ew_cells **weights) {
    const char *named = builder->weight ? builder->weight : builder->options.weight;
    *weights = NULL;
    if (is_none(named) || (!named && is_none(builder->earlier.weight))) {
        builder->used.weight = "none";
        return EW_OK;
    }
    const char *const usual[] = {builder->told.weight, builder->graph ? builder->graph->weight : NULL, "weight",
                                 "value"};
    for (size_t i = 0; i < EW_COUNT(usual) && !*weights; i++)
        if (named || i == 0 || !is_plain_attribute(builder, usual[i]))
            *weights = find_cells(builder, EW_EDGES, named ? named : usual[i]);
    if (named && !*weights)
        return refuse_name(t, builder, "weight", ew_text_of(named));
    if (*weights && !builder->used.weight)
        builder->used.weight = (*weights)->name;
    if (*weights && builder->graph && builder->graph->weight)
        (*weights)->name = builder->graph->weight;
    return EW_OK;
}

static ew_status find_times(ew_task *t, ew_builder *builder, ew_cells **times) {
    const char *named = builder->time ? builder->time : builder->options.time;
    *times = find_cells(builder, builder->into, named ? named : builder->earlier.time);
    if (named && !*times)
        return refuse_name(t, builder, "time", ew_text_of(named));
    if (!*times && !(*times = find_cells(builder, builder->into, "time")))
        return EW_OK;
    if (!builder->used.time)
        builder->used.time = (*times)->name;
    (*times)->name = "time";
    if ((*times)->declared == EW_KIND_TEXT) { /* GraphML has no type for dates */
        (*times)->declared = EW_KIND_UNKNOWN;
        (*times)->quoted = true;
    }
    return EW_OK;
}

/* Splits an item such as "zip:text". */
static ew_status read_type(ew_task *t, const char *item, const char **name, ew_kind *kind) {
    const char *colon = strrchr(item, ':');
    *kind = colon ? ew_kind_named(ew_text_of(colon + 1)) : EW_KIND_UNKNOWN;
    *name = ew_copy(t, item, colon ? (size_t)(colon - item) : 0);
    return *name ? EW_OK : ew_failure(t);
}

/* Sets kinds[column] for the columns of the file's own table whose types earlier requests gave. */
static ew_status recall_types(ew_task *t, const ew_builder *builder, ew_kind *kinds) {
    for (size_t i = 0; i < builder->told.types.count; i++) {
        const char *name;
        ew_kind kind;
        EW_TRY(read_type(t, builder->told.types.items[i], &name, &kind));
        const ew_cells *cells = find_cells(builder, builder->into, name);
        if (cells)
            kinds[cells - ew_builder_cells(builder, builder->into, 0)] = kind;
    }
    return EW_OK;
}

/* Sets kinds[table][column] for the columns that the request names in `types`. */
static ew_status read_types(ew_task *t, const ew_builder *builder, ew_kind *kinds[EW_TABLES]) {
    for (size_t i = 0; i < builder->options.types.count; i++) {
        const char *name;
        ew_kind kind;
        EW_TRY(read_type(t, builder->options.types.items[i], &name, &kind));
        if (kind == EW_KIND_UNKNOWN || kind == EW_KIND_VECTOR)
            return ew_fail_param(
                t, EW_INVALID_PARAMETER, "types",
                "'types' lists columns with their types, as in zip:text,born:time. The types are text, "
                "integer, number, boolean and time.");
        bool found = false;
        for (ew_table_id table = 0; table < EW_TABLES; table++) {
            const ew_cells *cells = find_cells(builder, table, name);
            if (cells)
                kinds[table][cells - ew_builder_cells(builder, table, 0)] = kind;
            found |= cells != NULL;
        }
        if (!found && kind != EW_KIND_TEXT) /* ids are text anyway */
            return refuse_name(t, builder, "types", ew_text_of(name));
        if (!found)
            EW_TRY(ew_note(t, "'types' names '%.120s', which is not an attribute in this file.", name));
    }
    return EW_OK;
}

typedef struct {
    ew_builder *builder;
    ew_table_id id;
    ew_table *table;
    const ew_cells *weights, *times;
    ew_dictionary taken;       /* the names of the table's columns */
    bool shown[EW_MARK_SIGNS]; /* by its columns, if the decimal mark is in question */
} table_inference;

/* The times and the weights get their names before any other column does. */
static bool is_kept_for(const ew_cells *owner, const ew_cells *cells, const char *name) {
    return owner && cells != owner && strcmp(name, owner->name) == 0;
}

static ew_status choose_name(ew_task *t, table_inference *s, ew_cells *cells) {
    static const char *const usual[] = {"label", "type", "split", "time", "weight"};
    const char *name = *cells->name ? cells->name : "column";
    for (size_t i = 0; i < EW_COUNT(usual); i++)
        if (strcasecmp(name, usual[i]) == 0 && find_cells(s->builder, s->id, usual[i]) == cells)
            name = usual[i];
    const char *free_name = name;
    bool reserved = is_kept_for(s->times, cells, name) || is_kept_for(s->weights, cells, name);
    for (unsigned n = 2; reserved || ew_dictionary_find(&s->taken, ew_text_of(free_name)) != EW_NONE; n++) {
        if (!(free_name = ew_format(t, "%s_%u", name, n)))
            return ew_failure(t);
        reserved = false;
    }
    if (free_name != name)
        EW_TRY(ew_note(t, "The %s attribute '%.120s' is stored as '%.130s', as its name was taken.", table_words[s->id],
                       cells->name, free_name));
    cells->name = free_name;
    return ew_dictionary_add(t, &s->taken, ew_text_of(free_name), &(uint32_t){0});
}

/* The kind of the graph's column of this name, if it has one that shows a kind. */
static ew_kind stored_kind(const table_inference *s, const char *name) {
    const ew_table *table = s->builder->graph ? table_of(s->builder->graph, s->id) : NULL;
    const ew_column *c = table ? ew_table_find(table, name) : NULL;
    return c && (table->rows == 0 || !ew_is_untyped(c, table->rows)) ? ew_kind_of(c) : EW_KIND_UNKNOWN;
}

/* `kind` is what the request says, and `recalled` what an earlier one said. In a delimited table a row may leave out
 * its last cells, so there a missing cell is an empty one. */
static ew_cell_rules rules_for(const table_inference *s, const ew_cells *cells, ew_kind kind, ew_kind recalled) {
    const ew_builder *builder = s->builder;
    bool delimited = builder->used.delimiter && s->id == builder->into;
    ew_cell_rules rules = {
        .kind = kind,
        .widens = !kind,
        .codes = delimited && cells != s->times,
        .marks_unset = builder->graph && (s->id != EW_EDGES || builder->updates) && !delimited,
        .weights = cells == s->weights,
        .commas = builder->commas || (delimited && builder->told.decimal == ',' && ew_cells_have_commas(cells)),
        .decimal = builder->options.decimal ? builder->options.decimal : builder->earlier.decimal,
        .only_decimal = builder->options.decimal,
        .time_format = builder->options.time_format ? builder->options.time_format : builder->earlier.time_format};
    if (kind)
        return rules;
    ew_kind stored = stored_kind(s, cells->name);
    rules.kind = stored ? stored : recalled;
    rules.inherited = stored && !recalled && !rules.weights && !cells->declared;
    if (!rules.kind && cells == s->times && (builder->options.time_format || builder->told.time_format))
        rules.kind = EW_KIND_TIME;
    return rules;
}

/* Spreadsheets write semicolons where the comma is the decimal mark, and there 1.234 is over a thousand. */
static bool is_mark_in_question(const table_inference *s) {
    const ew_builder *builder = s->builder;
    return builder->used.delimiter == ';' && s->id == builder->into && !builder->options.decimal &&
           !builder->earlier.decimal;
}

/* A column such as 1.234 and 2.500 follows the other columns of its file, or else the fractions that the graph has. */
static ew_status choose_mark(ew_task *t, const table_inference *s, const ew_cells *cells, ew_cell_rules *rules) {
    if (!s->shown[EW_SHOWS_EITHER] || (rules->kind ? rules->kind : cells->declared) == EW_KIND_TEXT ||
        ew_cells_mark_sign(cells) != EW_SHOWS_EITHER)
        return EW_OK;
    rules->decimal = s->shown[EW_SHOWS_COMMA] ? ',' : 0;
    if (s->shown[EW_SHOWS_COMMA] ? !s->shown[EW_SHOWS_POINT]
                                 : s->shown[EW_SHOWS_POINT] || stored_kind(s, cells->name) == EW_KIND_NUMBER)
        return EW_OK;
    ew_record_error(t, EW_AMBIGUOUS_INPUT, 0, "decimal",
                    "In the column '%.120s' a point may mark decimals or thousands, as in 1.234. Send decimal=. for "
                    "decimals, or decimal=, for thousands.",
                    cells->name);
    (void)ew_suggest(t, "decimal", ",");
    return ew_suggest(t, "decimal", ".");
}

static ew_status add_column(ew_task *t, table_inference *s, ew_cells *cells, ew_kind kind, ew_kind recalled) {
    ew_builder *builder = s->builder;
    EW_TRY(choose_name(t, s, cells));
    ew_cell_rules rules = rules_for(s, cells, kind, recalled);
    EW_TRY(choose_mark(t, s, cells, &rules));
    ew_column column;
    EW_TRY(ew_cells_finish(t, cells, s->table->rows, &rules, &column));
    if (column.type == EW_F64 && rules.decimal)
        builder->used.decimal = rules.decimal;
    if (column.type == EW_TIME && rules.time_format)
        builder->used.time_format = rules.time_format;
    return ew_table_add(t, s->table, column);
}

static ew_status add_sides(ew_task *t, table_inference *s) {
    const char *const *sides = s->builder->sides.data;
    ew_cells types = {"type"};
    for (size_t node = 0; node < s->builder->sides.size / sizeof *sides; node++)
        if (sides[node])
            EW_TRY(ew_cells_set(t, &types, node, ew_text_of(sides[node]), 0));
    ew_free(t, sides);
    return add_column(t, s, &types, EW_KIND_TEXT, EW_KIND_UNKNOWN);
}

static ew_status add_columns(ew_task *t, table_inference *s, const ew_kind *kinds) {
    ew_builder *builder = s->builder;
    ew_kind *recalled;
    EW_NEW(t, recalled, columns_in(builder, s->id));
    if (s->id == builder->into)
        EW_TRY(recall_types(t, builder, recalled));
    for (uint32_t i = 0; i < s->table->count; i++)
        EW_TRY(ew_dictionary_add(t, &s->taken, ew_text_of(s->table->columns[i].name), &(uint32_t){0}));
    for (uint32_t i = 0; i < columns_in(builder, s->id) && is_mark_in_question(s); i++)
        s->shown[ew_cells_mark_sign(ew_builder_cells(builder, s->id, i))] = true;
    if (s->id == EW_NODES && builder->sides.size)
        EW_TRY(add_sides(t, s));
    for (uint32_t i = 0; i < columns_in(builder, s->id); i++)
        EW_TRY(add_column(t, s, ew_builder_cells(builder, s->id, i), kinds[i], recalled[i]));
    return EW_OK;
}

ew_status ew_infer_columns(ew_task *t, ew_builder *builder, ew_dataset *dataset) {
    ew_kind *kinds[EW_TABLES];
    ew_cells *weights = NULL, *times;
    for (ew_table_id table = 0; table < EW_TABLES; table++)
        EW_NEW(t, kinds[table], columns_in(builder, table));
    EW_TRY(read_types(t, builder, kinds));
    if (builder->into == EW_EDGES)
        EW_TRY(find_weights(t, builder, &weights));
    EW_TRY(find_times(t, builder, &times));
    for (ew_table_id table = 0; table < EW_TABLES; table++) {
        table_inference s = {builder, table, table_of(dataset, table), table == EW_EDGES ? weights : NULL,
                             table == builder->into ? times : NULL};
        EW_TRY(add_columns(t, &s, kinds[table]));
    }
    dataset->weight = weights ? weights->name : NULL;
    return EW_OK;
}
