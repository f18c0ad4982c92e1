#include "core/learn/tasks/graph_features.h"

#include "core/base/sort.h"
#include "core/learn/features/group_by.h"

enum { MAX_COUNT_COLUMNS = 1024 };

/* The cells of the features, in any order, as three lists. */
typedef struct {
    ew_buffer keys, members, values;
} cell_list;

static size_t cells_in(const cell_list *cells) {
    return cells->keys.size / sizeof(ew_digest);
}

static ew_status add_cell(ew_task *t, cell_list *cells, ew_digest key, uint32_t member, double value) {
    if (value == 0 || isnan(value))
        return EW_OK;
    EW_TRY(ew_buffer_add(t, &cells->keys, &key, sizeof key));
    EW_PUSH(t, &cells->members, uint32_t, member);
    EW_PUSH(t, &cells->values, float, (float)value);
    return EW_OK;
}

/* Stored models depend on these keys. */
static ew_digest key_within(ew_digest outer, ew_digest inner) {
    return ew_digest_of((const ew_digest[]){outer, inner}, 2 * sizeof(ew_digest));
}

static ew_digest key_of(const char *table, const char *name) {
    return key_within(ew_digest_of(table, strlen(table)), ew_digest_of(name, strlen(name)));
}

bool ew_describes_members(const ew_column *c, const char *labels) {
    if (labels && strcmp(labels, "none") == 0 && strcasecmp(c->name, "label") == 0)
        return false;
    return c->type != EW_NODE && c->type != EW_MEMBER && c->type != EW_TIME && ew_possible_statistics(c);
}

/* Whether a column gives features of its own, and not through the WL colours. */
static bool is_feature(const ew_graph_kernel *kernel, const ew_column *c, bool of_nodes) {
    const char *labels = of_nodes ? kernel->node_labels : kernel->edge_labels;
    bool colors = labels && kernel->kind == EW_KERNEL_WL && strcasecmp(c->name, labels) == 0;
    return !colors && ew_describes_members(c, labels);
}

static ew_status list_columns(ew_task *t, const ew_graph_kernel *kernel, const ew_table *table, bool of_nodes,
                              ew_strings *names) {
    ew_string_list list = {0};
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
        if (is_feature(kernel, c, of_nodes))
            EW_TRY(ew_list_string(t, &list, ew_text_of(c->name)));
    *names = ew_listed(&list);
    return EW_OK;
}

static ew_status require_columns(ew_task *t, const ew_dataset *d, const ew_strings *names, bool of_nodes) {
    const ew_table *table = of_nodes ? &d->nodes : &d->edges;
    for (uint32_t i = 0; table->rows && i < names->count; i++)
        if (!ew_table_find(table, ew_string(names, i).bytes))
            return ew_fail(
                t, EW_INVALID_INPUT,
                "The model reads the %s column '%s', and the graph '%s' has none of that name. Add it there.",
                of_nodes ? "node" : "edge", ew_string(names, i).bytes, d->name);
    return EW_OK;
}

ew_status ew_group_by_member(ew_task *t, const ew_collection *c, const ew_node *nodes, size_t rows, ew_graph *lists) {
    uint64_t *offsets;
    ew_node *listed;
    if (rows > UINT32_MAX)
        return ew_fail(t, EW_TOO_LARGE, "The collection has too many edges to make features of their columns.");
    EW_NEW(t, offsets, (size_t)c->members + 2);
    EW_NEW(t, listed, rows);
    for (size_t row = 0; row < rows; row++)
        offsets[c->member_of[nodes ? nodes[row] : row] + 2]++;
    for (uint32_t member = 0; member < c->members; member++)
        offsets[member + 2] += offsets[member + 1];
    for (size_t row = 0; row < rows; row++)
        listed[offsets[c->member_of[nodes ? nodes[row] : row] + 1]++] = (ew_node)row;
    *lists = (ew_graph){c->members, .offsets = offsets, .targets = listed};
    return EW_OK;
}

static ew_status add_statistics(ew_task *t, const ew_graph *lists, const char *table, const ew_column *c,
                                cell_list *cells) {
    unsigned statistics = ew_usual_statistics(c) & ~(1U << EW_STAT_COUNT);
    ew_column result[EW_STATISTICS];
    EW_TRY(ew_group_statistics(t, &(ew_groups){lists->n, lists}, c, statistics, result));
    for (ew_statistic s = 0; s < EW_STATISTICS; s++) {
        size_t width = statistics >> s & 1 ? ew_row_begin(&result[s], 1) : 0;
        for (size_t place = 0; place < width; place++) {
            const char *name = ew_statistic_name(s);
            ew_digest key =
                key_within(key_of(table, c->name), key_within(ew_digest_of(name, strlen(name)), (ew_digest){place}));
            for (uint32_t member = 0; member < lists->n; member++)
                EW_TRY(add_cell(t, cells, key, member, ew_element_number(&result[s], member * width + place)));
        }
    }
    return EW_OK;
}

static ew_status add_sizes(ew_task *t, const ew_graph *g, const ew_graph *nodes, cell_list *cells) {
    double *degrees;
    EW_NEW(t, degrees, g->n);
    for (ew_node u = 0; u < g->n; u++)
        degrees[u] = ew_degree(g, u);
    EW_TRY(add_statistics(t, nodes, "structure", &(ew_column){"degree", EW_F64, .values = degrees}, cells));
    for (uint32_t member = 0; member < nodes->n; member++) {
        double size = ew_degree(nodes, member), entries = 0;
        for (uint32_t i = 0; i < ew_degree(nodes, member); i++)
            entries += degrees[ew_neighbors(nodes, member)[i]];
        EW_TRY(add_cell(t, cells, key_of("structure", "nodes"), member, size));
        EW_TRY(add_cell(t, cells, key_of("structure", "density"), member, entries / (size * (size - 1))));
    }
    return EW_OK;
}

static ew_status add_measurements(ew_task *t, const ew_graph_kernel *kernel, const ew_dataset *d, const ew_graph *g,
                                  cell_list *cells) {
    ew_collection collection;
    ew_graph nodes, edges;
    EW_TRY(ew_collection_of(t, d, g, &collection));
    EW_TRY(ew_group_by_member(t, &collection, NULL, d->nodes.rows, &nodes));
    EW_TRY(ew_group_by_member(t, &collection, ew_sources(d), d->edges.rows, &edges));
    EW_TRY(add_sizes(t, g, &nodes, cells));
    for (const ew_column *c = d->nodes.columns; c < d->nodes.columns + d->nodes.count; c++)
        if (is_feature(kernel, c, true) && !ew_has_categories(c))
            EW_TRY(add_statistics(t, &nodes, "nodes", c, cells));
    for (const ew_column *c = d->edges.columns; c < d->edges.columns + d->edges.count; c++)
        if (is_feature(kernel, c, false) && !ew_has_categories(c))
            EW_TRY(add_statistics(t, &edges, "edges", c, cells));
    return EW_OK;
}

static ew_status add_named(ew_task *t, const ew_features *x, cell_list *cells) {
    ew_digest source = key_of("members", "named");
    for (uint32_t member = 0; member < x->rows; member++)
        for (ew_feature_cells at = ew_feature_cells_of(x, member); ew_next_feature_cell(&at);)
            EW_TRY(add_cell(t, cells, key_within(source, (ew_digest){at.column}), member, at.value));
    return EW_OK;
}

static ew_status add_profiles(ew_task *t, const ew_graph_kernel *kernel, const ew_dataset *d, const ew_graph *g,
                              ew_digest source, cell_list *cells) {
    ew_profiles p;
    EW_TRY(ew_profile_members(t, kernel, d, g, &p));
    for (uint32_t member = 0; member < p.rows; member++)
        for (uint64_t at = p.offsets[member]; at < p.offsets[member + 1]; at++)
            EW_TRY(add_cell(t, cells, key_within(source, p.keys[at]), member, p.values[at]));
    return ew_check(t);
}

/* A node column's values are counted as the colours of WL's round 0. Those of an edge column give colours in round 1:
 * one for each set of values that meet at a node. */
static ew_status add_counts(ew_task *t, const ew_graph_kernel *kernel, const ew_dataset *d, const ew_graph *g,
                            cell_list *cells) {
    for (const ew_column *c = d->nodes.columns; c < d->nodes.columns + d->nodes.count; c++)
        if (is_feature(kernel, c, true) && ew_has_categories(c))
            EW_TRY(add_profiles(t, &(ew_graph_kernel){EW_KERNEL_WL, .node_labels = c->name}, d, g,
                                key_of("nodes", c->name), cells));
    for (const ew_column *c = d->edges.columns; c < d->edges.columns + d->edges.count; c++)
        if (is_feature(kernel, c, false) && ew_has_categories(c))
            EW_TRY(add_profiles(t, &(ew_graph_kernel){EW_KERNEL_WL, .iterations = 1, .edge_labels = c->name}, d, g,
                                key_of("edges", c->name), cells));
    return add_profiles(t, kernel, d, g, key_of("structure", "kernel"), cells);
}

/* Takes the keys of the first `measurements` cells, and of the others those that the most members have. A count that
 * only one member has can teach nothing. */
static ew_status choose_vocabulary(ew_task *t, const cell_list *cells, size_t measurements, ew_vocabulary *vocabulary) {
    const ew_digest *keys = cells->keys.data;
    ew_numbering numbering;
    ew_keyed *order;
    ew_digest *chosen;
    EW_TRY(ew_number_keys(t, keys, cells_in(cells), &numbering));
    size_t distinct = numbering.distinct, count = 0;
    EW_NEW(t, order, 2 * distinct);
    for (size_t i = 0; i < distinct; i++)
        order[i] = (ew_keyed){UINT64_MAX, .index = numbering.first[i]};
    for (size_t i = 0; i < cells_in(cells); i++)
        order[numbering.number[i]].key--;
    while (count < distinct && order[count].index < measurements)
        count++;
    ew_sort_keyed(order + count, distinct - count, order + distinct);
    for (size_t most = EW_MIN(count + MAX_COUNT_COLUMNS, distinct); count < most && ~order[count].key > 1;)
        count++;
    EW_NEW(t, chosen, count);
    for (size_t i = 0; i < count; i++)
        chosen[i] = keys[order[i].index];
    *vocabulary = (ew_vocabulary){count, chosen};
    return EW_OK;
}

/* Sorts the cells whose keys are in the vocabulary into rows. Its keys are numbered first, so they get their columns.
 */
static ew_status make_rows(ew_task *t, const cell_list *cells, ew_vocabulary vocabulary, size_t members,
                           ew_features *x) {
    ew_buffer keys = {0};
    ew_numbering numbering;
    ew_keyed *order;
    size_t count = 0;
    EW_TRY(ew_buffer_add(t, &keys, vocabulary.keys, vocabulary.count * sizeof(ew_digest)));
    EW_TRY(ew_buffer_add(t, &keys, cells->keys.data, cells->keys.size));
    EW_TRY(ew_number_keys(t, keys.data, keys.size / sizeof(ew_digest), &numbering));
    ew_free(t, keys.data);
    EW_NEW(t, order, 2 * cells_in(cells));
    for (size_t i = 0; i < cells_in(cells); i++) {
        uint64_t member = ((const uint32_t *)cells->members.data)[i], column = numbering.number[vocabulary.count + i];
        if (column < vocabulary.count)
            order[count++] = (ew_keyed){member << 32 | column, .number = ((const float *)cells->values.data)[i]};
    }
    ew_sort_keyed(order, count, order + count);

    uint64_t *offsets;
    uint32_t *indices;
    float *values;
    EW_NEW(t, offsets, members + 1);
    EW_NEW(t, indices, count);
    EW_NEW(t, values, count);
    for (size_t i = 0; i < count; i++) {
        offsets[(order[i].key >> 32) + 1]++;
        indices[i] = (uint32_t)order[i].key;
        values[i] = (float)order[i].number;
    }
    for (size_t member = 0; member < members; member++)
        offsets[member + 1] += offsets[member];
    ew_free(t, order);
    *x =
        (ew_features){members, vocabulary.count, true, .sparse = {members, vocabulary.count, offsets, indices, values}};
    return EW_OK;
}

ew_status ew_graph_features(ew_task *t, const ew_graph_kernel *kernel, const ew_dataset *d, const ew_graph *g,
                            const ew_features *named, ew_vocabulary *vocabulary, ew_features *x) {
    cell_list cells = {0};
    EW_TRY(require_columns(t, d, &vocabulary->node_columns, true));
    EW_TRY(require_columns(t, d, &vocabulary->edge_columns, false));
    EW_TRY(add_measurements(t, kernel, d, g, &cells));
    EW_TRY(add_named(t, named, &cells));
    size_t measurements = cells_in(&cells);
    EW_TRY(add_counts(t, kernel, d, g, &cells));
    if (vocabulary->count == 0) {
        EW_TRY(choose_vocabulary(t, &cells, measurements, vocabulary));
        EW_TRY(list_columns(t, kernel, &d->nodes, true, &vocabulary->node_columns));
        EW_TRY(list_columns(t, kernel, &d->edges, false, &vocabulary->edge_columns));
    }
    EW_TRY(make_rows(t, &cells, *vocabulary, EW_MAX(d->members.rows, 1), x));
    ew_free(t, cells.keys.data);
    ew_free(t, cells.members.data);
    ew_free(t, cells.values.data);
    return EW_OK;
}
