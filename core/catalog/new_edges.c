#include "core/catalog/new_edges.h"

#include "core/table/cells.h"

/* A string itself, and any other value as JSON prints it; NULL on failure. */
static const char *text_of_value(ew_task *t, const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : ew_json_print(t, value);
}

static ew_status refuse_cell(ew_task *t, size_t row, const char *name, const char *wanted) {
    return ew_fail_param(t, EW_INVALID_PARAMETER, "edges", "Item %zu of 'edges' needs %s as its '%.120s'.", row + 1,
                         wanted, name);
}

static bool is_of_side(const char *id, const char *side) {
    return ew_text_starts(ew_text_of(id), side) && id[strlen(side)] == '/';
}

/* In a graph of two sides, an id may be the file's own or the stored TYPE/id. */
static ew_status read_end(ew_task *t, const json_t *id, size_t row, const char *name, const char *side,
                          ew_dictionary *ids, ew_node *node) {
    if (!json_is_integer(id) && json_string_length(id) == 0)
        return refuse_cell(t, row, name, "a node's id");
    const char *text = text_of_value(t, id);
    if (text && side && !is_of_side(text, side))
        text = ew_format(t, "%s/%s", side, text);
    return text ? ew_dictionary_add(t, ids, ew_text_of(text), node) : ew_failure(t);
}

static ew_status read_cell(ew_task *t, const json_t *value, size_t row, ew_cells *cells) {
    if (json_is_object(value))
        return refuse_cell(t, row, cells->name, "a value, and not an object,");
    if (!json_is_array(value)) {
        const char *text = text_of_value(t, value);
        return text ? ew_cells_set(t, cells, row, ew_text_of(text), 0) : ew_failure(t);
    }
    double *numbers;
    EW_NEW(t, numbers, json_array_size(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!json_is_number(json_array_get(value, i)))
            return refuse_cell(t, row, cells->name, "a list of numbers");
        numbers[i] = json_number_value(json_array_get(value, i));
    }
    return ew_cells_set_vector(t, cells, row, numbers, json_array_size(value));
}

/* `cells` has an item for each stored column, of which those of the two ends stay empty. */
static ew_status read_edge(ew_task *t, const ew_dataset *d, json_t *edge, size_t row, ew_dictionary *ids,
                           ew_node *const ends[2], ew_cells *cells) {
    const ew_table *stored = &d->edges;
    const json_t *value, *id[2] = {0};
    const char *name;
    json_object_foreach(edge, name, value) {
        const ew_column *c;
        EW_TRY(ew_table_require(t, stored, "edge", "edges", name, &c));
        if (c < stored->columns + 2)
            id[c - stored->columns] = value;
        else if (!json_is_null(value))
            EW_TRY(read_cell(t, value, row, &cells[c - stored->columns]));
    }
    for (int end = 0; end < 2; end++)
        EW_TRY(read_end(t, id[end], row, stored->columns[end].name, d->notation.sides[end], ids, &ends[end][row]));
    return EW_OK;
}

static ew_status fill_weights(ew_task *t, ew_cells *cells, size_t rows) {
    size_t lacking = 0;
    for (size_t row = 0; row < rows; row++)
        if (!ew_cells_has(cells, row)) {
            EW_TRY(ew_cells_set(t, cells, row, ew_text_of("1"), 0));
            lacking++;
        }
    return lacking ? ew_note(t, "%zu of %zu edges have no '%s', which counts as 1, as it would once they were stored.",
                             lacking, rows, cells->name)
                   : EW_OK;
}

ew_status ew_arg_new_edges(ew_task *t, const ew_input *in, ew_table *edges) {
    const ew_table *stored = &in->dataset->edges;
    const ew_edge_notation *notation = &in->dataset->notation;
    const json_t *list = ew_arg(in, "edges");
    ew_dictionary ids = {0};
    ew_node *ends[2];
    ew_cells *cells;
    *edges = (ew_table){json_array_size(list)};
    EW_NEW(t, ends[0], edges->rows);
    EW_NEW(t, ends[1], edges->rows);
    EW_NEW(t, cells, stored->count);
    for (uint32_t i = 0; i < stored->count; i++)
        cells[i].name = stored->columns[i].name;
    for (size_t row = 0, unchecked = 0; row < edges->rows; row++) {
        EW_TRY(read_edge(t, in->dataset, json_array_get(list, row), row, &ids, ends, cells));
        EW_TRY(ew_check_after(t, &unchecked, stored->count));
    }
    for (uint32_t i = 0; i < 2; i++)
        EW_TRY(ew_table_add(t, edges, (ew_column){cells[i].name, EW_TEXT, .values = ends[i], .strings = ids.strings}));
    for (uint32_t i = 2; i < stored->count; i++) {
        bool weights = in->dataset->weight && strcmp(in->dataset->weight, cells[i].name) == 0;
        bool commas = notation->decimal == ',' && ew_cells_have_commas(&cells[i]); /* JSON's own numbers have points */
        ew_cell_rules rules = {ew_kind_of(&stored->columns[i]),
                               .widens = true,
                               .weights = weights,
                               .commas = commas,
                               .decimal = commas ? ',' : 0,
                               .time_format = notation->time_format};
        ew_column column;
        if (weights)
            EW_TRY(fill_weights(t, &cells[i], edges->rows));
        EW_TRY(ew_cells_finish(t, &cells[i], edges->rows, &rules, &column));
        EW_TRY(ew_table_add(t, edges, column));
    }
    return EW_OK;
}
