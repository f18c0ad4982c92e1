#include "core/catalog/recommendations.h"

#include "core/dataset/near_miss.h"
#include "core/filter/expression.h"
#include "core/link/node_types.h"

/* A node column, of some rows only. */
typedef struct {
    ew_column_source source;
    const ew_column *whole;
    const size_t *rows;
    size_t count;
} some_cells;

static ew_status take_cells(ew_task *t, const ew_column_source *source, ew_column *c) {
    const some_cells *some = (const some_cells *)source;
    return ew_column_take(t, some->whole, some->rows, some->count, c);
}

/* A 1 for each of the nodes that passes a filter, which EW_NONE never does. The filter sees only their rows, where
 * those of answers.h see every node. Without a filter, *passing is NULL. */
static ew_status filter_among(ew_task *t, const ew_input *in, const char *parameter, const ew_node *nodes, size_t count,
                              uint8_t **passing) {
    const ew_table *whole = &in->dataset->nodes;
    ew_table table = {count, whole->count};
    ew_mask mask = {count};
    some_cells *sources;
    size_t *rows;
    *passing = NULL;
    if (!ew_arg_given(in, parameter))
        return EW_OK;
    EW_NEW(t, mask.keep, count);
    EW_NEW(t, rows, count);
    EW_NEW(t, sources, whole->count);
    EW_NEW(t, table.columns, whole->count);
    for (size_t i = 0; i < count; i++) {
        mask.keep[i] = nodes[i] != EW_NONE;
        rows[i] = mask.keep[i] ? nodes[i] : EW_NO_ROW;
    }
    for (uint32_t i = 0; i < whole->count; i++) {
        sources[i] = (some_cells){{take_cells}, &whole->columns[i], rows, count};
        table.columns[i] = whole->columns[i];
        ew_column_declare(&table.columns[i], &sources[i].source);
    }
    EW_TRY(ew_mask_where(t, &table, (ew_sql_expression){ew_arg_text(in, parameter), parameter, "nodes"}, &mask));
    *passing = mask.keep;
    return memchr(mask.keep, 1, count) ? EW_OK : ew_note(t, "No node passes '%s'.", parameter);
}

static ew_status find_offered(ew_task *t, const ew_input *in, const ew_histories *h, const uint8_t **offered) {
    uint8_t *passing;
    EW_TRY(filter_among(t, in, "candidate_filter", h->node_of, h->item_count, &passing));
    if (!passing && h->missing) {
        EW_NEW(t, passing, h->item_count);
        for (uint32_t item = 0; item < h->item_count; item++)
            passing[item] = h->node_of[item] != EW_NONE;
    }
    *offered = passing;
    return EW_OK;
}

/* Who is answered, each once. */
typedef struct {
    ew_node *nodes; /* EW_NONE for an id that the graph does not have */
    size_t count;
    ew_dictionary ids; /* of those that were listed */
    size_t unknown;
} audience;

static bool has_edges(const ew_histories *h, ew_node u) {
    return ew_history_length(h, u) > 0 || (h->dislikes && ew_history_length(h->dislikes, u) > 0);
}

static ew_status list_all_users(ew_task *t, const ew_input *in, const ew_recommendation_source *from,
                                const ew_column *types, audience *a) {
    char room[EW_TYPE_NAME_ROOM];
    const ew_histories *h = from->histories;
    EW_NEW(t, a->nodes, in->dataset->nodes.rows);
    for (ew_node u = 0; u < in->dataset->nodes.rows; u++)
        if (types ? ew_text_equal(ew_node_type_name(types, u, room), ew_text_of(from->source_type))
                  : from->one_sided || has_edges(h, u))
            a->nodes[a->count++] = u;
    return EW_OK;
}

/* A node that came without a type may be a user. */
static ew_status require_user(ew_task *t, const ew_recommendation_source *from, const ew_column *types, ew_node u,
                              ew_text id) {
    char room[EW_TYPE_NAME_ROOM];
    ew_text type = types ? ew_node_type_name(types, u, room) : ew_text_of("");
    if (type.length && !ew_text_equal(type, ew_text_of(from->source_type)))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "nodes",
                             "'%.*s' has the type '%.*s', and this model recommends to the type '%.120s'.", EW_SHOW(id),
                             EW_SHOW(type), from->source_type);
    if (!from->one_sided && from->histories->item_of[u] != EW_NONE && !has_edges(from->histories, u))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "nodes",
                             "'%.*s' is an item, and no user. For the items that are like it, run similarity.",
                             EW_SHOW(id));
    return EW_OK;
}

static ew_status list_named_users(ew_task *t, const ew_input *in, const ew_recommendation_source *from,
                                  const ew_column *types, audience *a) {
    ew_dictionary index;
    ew_names names;
    EW_TRY(ew_json_names(t, ew_arg(in, "nodes"), &names));
    EW_TRY(ew_node_index(t, in->dataset, &index));
    EW_NEW(t, a->nodes, names.count);
    for (size_t i = 0; i < names.count; i++) {
        ew_text id = ew_text_of(names.items[i]);
        uint32_t place;
        EW_TRY(ew_dictionary_add(t, &a->ids, id, &place));
        if (place < a->count)
            continue;
        ew_node u = a->nodes[a->count++] = ew_dictionary_find(&index, id);
        if (u != EW_NONE)
            EW_TRY(require_user(t, from, types, u, id));
        else if (!from->welcomes_unknown)
            return ew_fail_unknown_node(t, in->dataset, "nodes", id);
        a->unknown += u == EW_NONE;
    }
    return EW_OK;
}

static ew_status find_audience(ew_task *t, const ew_input *in, const ew_recommendation_source *from, audience *a) {
    ew_column types;
    uint8_t *passing;
    bool typed = false;
    if (from->source_type)
        EW_TRY(ew_type_column(t, in->dataset, &types, &typed));
    EW_TRY((ew_arg_given(in, "nodes") ? list_named_users : list_all_users)(t, in, from, typed ? &types : NULL, a));
    EW_TRY(filter_among(t, in, "answer_filter", a->nodes, a->count, &passing));
    if (passing) {
        size_t asked = a->count;
        a->count = a->unknown = 0;
        for (size_t i = 0; i < asked; i++)
            if (passing[i])
                a->nodes[a->count++] = a->nodes[i];
    }
    return EW_OK;
}

static ew_status note_newcomers(ew_task *t, const ew_input *in, const ew_histories *h, const audience *a) {
    size_t idle = 0, first_idle = 0, first_unknown = 0;
    for (size_t i = a->count; i-- > 0;)
        if (a->nodes[i] == EW_NONE) {
            first_unknown = i;
        } else if (ew_history_length(h, a->nodes[i]) == 0) {
            first_idle = i;
            idle++;
        }
    if (a->unknown)
        EW_TRY(ew_note(t, "Users that the graph does not have got the popular items: %zu, the first being '%.*s'.",
                       a->unknown, EW_SHOW(ew_string(&a->ids.strings, (uint32_t)first_unknown))));
    if (idle)
        EW_TRY(ew_note(t,
                       "Users who have none of the model's items got the popular items: %zu, the first being "
                       "'%.*s'.",
                       idle, EW_SHOW(ew_string(&in->dataset->node_ids, a->nodes[first_idle]))));
    return EW_OK;
}

/* An id that is no node can only stand in a column of text. */
static ew_status add_columns(ew_task *t, const ew_histories *h, const audience *a, ew_recommendations best,
                             ew_result *out) {
    uint32_t *sources;
    size_t rows = 0;
    for (size_t i = 0; i < a->count; i++)
        out->table.rows += best.counts[i];
    EW_RESULT_SCALARS(t, out, sources, "source", a->unknown ? EW_TEXT : EW_NODE);
    if (a->unknown)
        out->table.columns[0].strings = a->ids.strings;
    for (size_t i = 0; i < a->count; i++)
        for (size_t at = i * best.top; at < i * best.top + best.counts[i]; at++, rows++) {
            sources[rows] = a->unknown ? (uint32_t)i : a->nodes[i];
            best.items[rows] = h->node_of[best.items[at]];
            best.scores[rows] = best.scores[at];
        }
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"target", EW_NODE, .values = best.items}));
    return ew_table_add(t, &out->table, (ew_column){"score", EW_F32, .values = best.scores});
}

ew_status ew_add_recommendations(ew_task *t, const ew_input *in, const ew_recommendation_source *from, ew_result *out) {
    const ew_histories *h = from->histories;
    ew_recommender r = from->recommender;
    ew_recommendations best = {EW_MAX(EW_MIN((size_t)ew_arg_integer(in, "top"), h->item_count), 1)};
    audience a = {0};
    if (ew_arg_integer(in, "top") > 0) {
        EW_TRY(find_audience(t, in, from, &a));
        EW_TRY(find_offered(t, in, h, &r.shelf.offered));
        EW_TRY(note_newcomers(t, in, h, &a));
    }
    EW_TRY(ew_rank_items(t, &r, (ew_profile_spec){h}, a.nodes, a.count, &best));
    return add_columns(t, h, &a, best, out);
}
