#include "core/recommend/sides.h"

#include "core/link/node_types.h"

enum { FEWEST_SHARED_IDS = 100, SAMPLED_EDGES = 1 << 18 };

static const double LEAST_VARIANCE = 1e-3; /* below it, degrees count as constant */

typedef struct {
    const ew_node *from, *to;
    size_t count;
} arcs;

static arcs reversed(arcs a) {
    return (arcs){a.to, a.from, a.count};
}

/* The commonest type at the start of the arcs that end at the type `end`, or anywhere if that is EW_NONE. If there is
 * no such arc, they are taken the other way. EW_NONE if that finds none either. */
static ew_status commonest_start(ew_task *t, const ew_node_types *types, arcs a, uint32_t end, uint32_t *start) {
    size_t *counts, most = 0;
    EW_NEW(t, counts, types->names.count);
    *start = EW_NONE;
    for (int turn = 0; turn < 2 && most == 0; turn++, a = reversed(a)) {
        for (size_t e = 0; e < a.count; e++)
            counts[types->of[a.from[e]]] += a.from[e] != a.to[e] && (end == EW_NONE || types->of[a.to[e]] == end);
        for (uint32_t type = 0; type < types->names.count; type++)
            if (counts[type] > most)
                most = counts[ *start = type];
    }
    ew_free(t, counts);
    return ew_check(t);
}

static ew_status mark_by_types(ew_task *t, const ew_node_types *types, arcs a, ew_node n, ew_sides *sides,
                               uint8_t *is_user, uint8_t *is_item) {
    uint32_t user = EW_NONE, item = EW_NONE;
    if (sides->source_type)
        EW_TRY(ew_node_type_require(t, types, "source_type", sides->source_type, &user));
    if (sides->target_type)
        EW_TRY(ew_node_type_require(t, types, "target_type", sides->target_type, &item));
    if (user == EW_NONE)
        EW_TRY(commonest_start(t, types, a, item, &user));
    if (item == EW_NONE)
        EW_TRY(commonest_start(t, types, reversed(a), user, &item));
    if (user == EW_NONE || item == EW_NONE)
        return EW_OK;
    for (ew_node u = 0; u < n; u++) {
        is_user[u] = types->of[u] == user;
        is_item[u] = types->of[u] == item;
    }
    sides->source_type = ew_string(&types->names, user).bytes;
    sides->target_type = ew_string(&types->names, item).bytes;
    sides->one_sided = user == item;
    sides->both_ways |= !sides->one_sided;
    return EW_OK;
}

/* Shorter ids come first, so numbers are in their own order. */
static bool id_precedes(const ew_strings *ids, ew_node u, ew_node v) {
    ew_text a = ew_string(ids, u), b = ew_string(ids, v);
    return a.length != b.length ? a.length < b.length : ew_text_compare(a, b) < 0;
}

/* Whether the logarithms of the two degrees show no correlation, among enough nodes that have both. */
static bool are_unrelated(const uint32_t *out, const uint32_t *in, ew_node n) {
    double count = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (ew_node u = 0; u < n; u++)
        if (out[u] && in[u]) {
            double a = log(out[u]), b = log(in[u]);
            count++, x += a, y += b, xx += a * a, yy += b * b, xy += a * b;
        }
    if (count < FEWEST_SHARED_IDS)
        return false;
    xx -= x * x / count, yy -= y * y / count, xy -= x * y / count;
    return EW_MIN(xx, yy) > LEAST_VARIANCE * count && fabs(xy) < EW_MAX(0.05, 3 / sqrt(count)) * sqrt(xx * yy);
}

/* Whether an undirected file numbers two kinds of thing, whose ids happen to overlap. One kind of thing, written in any
 * order, gives about as many sources as targets, or is a busy source where it is a busy target, or has its lesser id
 * always on the same side. */
static bool numbers_two_kinds(const ew_strings *ids, arcs a, const uint32_t *out, const uint32_t *in) {
    size_t sources = 0, targets = 0, shared = 0, rising = 0;
    for (ew_node u = 0; u < ids->count; u++) {
        sources += out[u] > 0;
        targets += in[u] > 0;
    }
    if (4 * EW_MAX(sources, targets) < 5 * EW_MIN(sources, targets) || !are_unrelated(out, in, ids->count))
        return false;
    for (size_t e = 0; e < a.count; e += a.count / SAMPLED_EDGES + 1)
        if (in[a.from[e]] && out[a.to[e]]) {
            shared++;
            rising += id_precedes(ids, a.from[e], a.to[e]);
        }
    return 10 * EW_MIN(rising, shared - rising) > shared;
}

static ew_status mark_by_ends(ew_task *t, const ew_dataset *d, arcs a, ew_direction direction, ew_sides *sides,
                              uint8_t *is_user, uint8_t *is_item) {
    ew_node n = d->node_ids.count;
    uint32_t *out, *in;
    bool overlap = false;
    EW_NEW(t, out, n);
    EW_NEW(t, in, n);
    for (size_t e = 0; e < a.count; e++) {
        out[a.from[e]] += a.from[e] != a.to[e];
        in[a.to[e]] += a.from[e] != a.to[e];
    }
    for (ew_node u = 0; u < n; u++)
        overlap |= out[u] && in[u];
    bool two_kinds =
        overlap && !d->directed && direction != EW_UNDIRECTED && numbers_two_kinds(&d->node_ids, a, out, in);
    sides->one_sided = overlap && !two_kinds;
    sides->both_ways = !overlap || (sides->both_ways && !two_kinds);
    for (ew_node u = 0; u < n; u++) {
        is_user[u] = sides->one_sided || out[u];
        is_item[u] = sides->one_sided || in[u];
    }
    ew_free(t, out);
    ew_free(t, in);
    return two_kinds
               ? ew_note(t, "Sources and targets seem to be two kinds of thing with overlapping ids, so the sources "
                            "were taken as users. Upload with source_type and target_type to keep them apart, or "
                            "send direction=undirected if they are one kind.")
               : EW_OK;
}

static bool joins(arcs a, const uint8_t *is_user, const uint8_t *is_item) {
    for (size_t e = 0; e < a.count; e++)
        if (a.from[e] != a.to[e] && is_user[a.from[e]] && is_item[a.to[e]])
            return true;
    return false;
}

ew_status ew_find_sides(ew_task *t, const ew_dataset *d, ew_direction direction, ew_sides *sides) {
    ew_node n = d->node_ids.count, *items;
    ew_column sources = d->edges.columns[0], targets = d->edges.columns[1];
    ew_node_types types;
    uint8_t *is_user, *is_item;
    EW_TRY(ew_column_load(t, &sources));
    EW_TRY(ew_column_load(t, &targets));
    EW_TRY(ew_node_types_of(t, d, &types));
    EW_NEW(t, is_user, n);
    EW_NEW(t, is_item, n);
    arcs a = {sources.values, targets.values, d->edges.rows};
    a = direction == EW_REVERSED ? reversed(a) : a;
    sides->both_ways = !d->directed || direction == EW_UNDIRECTED;
    if (types.of || sides->source_type || sides->target_type)
        EW_TRY(mark_by_types(t, &types, a, n, sides, is_user, is_item));
    else
        EW_TRY(mark_by_ends(t, d, a, direction, sides, is_user, is_item));
    if (!joins(a, is_user, is_item) && !joins(reversed(a), is_user, is_item))
        return ew_fail(t, EW_INVALID_INPUT, "No edge joins a user to an item, so there is nothing to learn from.%s",
                       types.of ? " Check 'source_type' and 'target_type'." : "");
    EW_NEW(t, items, ew_mask_count(&(ew_mask){n, is_item}));
    sides->item_count = 0;
    for (ew_node u = 0; u < n; u++)
        if (is_item[u])
            items[sides->item_count++] = u;
    sides->items = items;
    sides->is_user = is_user;
    ew_free(t, is_item);
    ew_free(t, types.of);
    return EW_OK;
}
