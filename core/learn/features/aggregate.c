#include "core/learn/features/aggregate.h"

#include <assert.h>

#include "core/learn/features/categories.h"
#include "core/learn/features/group_by.h"

#define BIT(statistic) (1U << (statistic))

const char *ew_statistic_name(ew_statistic statistic) {
    static const char *const names[EW_STATISTICS] = {"count", "sum", "mean", "std", "min", "max", "span"};
    return names[statistic];
}

unsigned ew_possible_statistics(const ew_column *c) {
    const unsigned all = BIT(EW_STATISTICS) - 1;
    if (c->shape != EW_SCALAR)
        return c->shape == EW_RAGGED || ew_is_coded(c->type) || c->type == EW_TIME ? 0 : all;
    return ew_has_categories(c) ? BIT(EW_STAT_COUNT) | BIT(EW_STAT_MEAN)
           : c->type == EW_TIME ? all & ~BIT(EW_STAT_SUM)
                                : all;
}

unsigned ew_usual_statistics(const ew_column *c) {
    unsigned usual = c->shape != EW_SCALAR  ? BIT(EW_STAT_MEAN)
                     : ew_has_categories(c) ? BIT(EW_STAT_COUNT)
                     : c->type == EW_BOOL   ? BIT(EW_STAT_COUNT) | BIT(EW_STAT_SUM) | BIT(EW_STAT_MEAN)
                     : c->type == EW_TIME   ? ~0U
                                            : ~BIT(EW_STAT_SPAN);
    return usual & ew_possible_statistics(c);
}

/* Whether string a is commoner than b, or as common and first in byte order. */
static bool ranks_before(const ew_strings *strings, const size_t *counts, uint32_t a, uint32_t b) {
    return counts[a] != counts[b] ? counts[a] > counts[b]
                                  : ew_text_compare(ew_string(strings, a), ew_string(strings, b)) < 0;
}

ew_status ew_commonest_categories(ew_task *t, const ew_column *c, size_t rows, ew_strings *categories,
                                  size_t *distinct) {
    assert(c->shape == EW_SCALAR);
    ew_column text;
    size_t *counts, seen = 0;
    EW_TRY(ew_column_as_text(t, c, rows, &text));
    EW_NEW(t, counts, text.strings.count);
    for (size_t row = 0; row < rows; row++)
        if (!text.nulls || !text.nulls[row])
            counts[((const uint32_t *)text.values)[row]]++;
    uint32_t best[EW_MAX_AGGREGATED_CATEGORIES + 1];
    for (uint32_t code = 0; code < text.strings.count; code++) {
        if (!counts[code])
            continue;
        size_t at = EW_MIN(seen, EW_MAX_AGGREGATED_CATEGORIES);
        for (; at && ranks_before(&text.strings, counts, code, best[at - 1]); at--)
            best[at] = best[at - 1];
        best[at] = code;
        seen++;
    }
    ew_free(t, counts);
    ew_string_list list = {0};
    for (size_t k = 0; k < EW_MIN(seen, EW_MAX_AGGREGATED_CATEGORIES); k++)
        EW_TRY(ew_list_string(t, &list, ew_string(&text.strings, best[k])));
    *categories = ew_listed(&list);
    if (distinct)
        *distinct = seen;
    return EW_OK;
}

/* A dataset that differs from the stored one must not share its remembered views. */
ew_status ew_orient_edges(ew_task *t, const ew_dataset *d, ew_direction direction, ew_dataset *oriented) {
    *oriented = *d;
    if (!d->directed || direction == EW_STORED)
        return EW_OK;
    oriented->memo = (ew_memo){0};
    oriented->directed = direction != EW_UNDIRECTED;
    EW_TRY(ew_dataset_unshare(t, oriented));
    oriented->edges.columns[0].values = d->edges.columns[1].values;
    oriented->edges.columns[1].values = d->edges.columns[0].values;
    return EW_OK;
}

/* One side of the graph, and where its columns go. */
typedef struct {
    const ew_dataset *dataset;
    const char *prefix;
    ew_direction direction; /* of the view whose rows are a node's neighbours on this side */
    unsigned hops;
    ew_table *out;
} side;

/* In and then out, or the one side of an undirected graph. Returns how many. */
static unsigned sides_of(const ew_dataset *d, unsigned hops, ew_table *out, side sides[2]) {
    assert(hops >= 1 && out->rows == d->nodes.rows);
    sides[0] = (side){d, d->directed ? "in_" : "", d->directed ? EW_REVERSED : EW_UNDIRECTED, hops, out};
    sides[1] = (side){d, "out_", EW_STORED, hops, out};
    return d->directed ? 2 : 1;
}

static ew_status groups_of(ew_task *t, const side *s, bool neighbors, ew_groups *groups) {
    const ew_dataset *d = s->dataset;
    *groups = (ew_groups){(ew_node)d->nodes.rows, .rows = d->edges.rows,
                          .ends = s->direction == EW_REVERSED ? ew_targets(d) : ew_sources(d),
                          .other_ends = d->directed ? NULL : ew_targets(d)};
    return neighbors ? ew_view(t, d, (ew_view_spec){.direction = s->direction}, &groups->graph) : EW_OK;
}

static ew_status add_named(ew_task *t, ew_table *out, const char *name, ew_column c) {
    if (!name)
        return ew_failure(t);
    if (ew_table_find(out, name))
        return ew_fail(t, EW_INVALID_PARAMETER,
                       "Two aggregates would both be called '%s'. Ask for them in separate jobs, or rename a column.",
                       name);
    c.name = name;
    return ew_table_add(t, out, c);
}

/* Adds a column of the first hop, and those that follow from it. `subject` is what it is a statistic of, or "". */
static ew_status add_hops(ew_task *t, const side *s, const char *subject, ew_statistic statistic, ew_column c) {
    static const ew_statistic onward[EW_STATISTICS] = {EW_STAT_SUM, EW_STAT_SUM, EW_STAT_MEAN, EW_STAT_MEAN,
                                                       EW_STAT_MIN, EW_STAT_MAX, EW_STAT_MEAN};
    const char *name = ew_format(t, "%s%s%s%s", s->prefix, subject, *subject ? "_" : "", ew_statistic_name(statistic));
    EW_TRY(add_named(t, s->out, name, c));
    for (unsigned hop = 2; hop <= s->hops; hop++) {
        ew_groups neighbors;
        ew_column next[EW_STATISTICS];
        EW_TRY(groups_of(t, s, true, &neighbors));
        EW_TRY(ew_group_statistics(t, &neighbors, &c, BIT(onward[statistic]), next));
        c = next[onward[statistic]];
        EW_TRY(add_named(t, s->out, ew_format(t, "%s_hop%u", name, hop), c));
    }
    return EW_OK;
}

static ew_status add_row_count(ew_task *t, const side *s, const ew_groups *groups) {
    int64_t *counts;
    EW_NEW(t, counts, groups->n);
    EW_TRY(ew_group_counts(t, groups, NULL, NULL, &counts));
    return add_hops(t, s, "", EW_STAT_COUNT, (ew_column){.type = EW_I64, .values = counts});
}

static ew_status add_statistics(ew_task *t, const side *s, const char *subject, unsigned statistics,
                                const ew_column result[EW_STATISTICS]) {
    for (ew_statistic statistic = 0; statistic < EW_STATISTICS; statistic++)
        if (statistics & BIT(statistic))
            EW_TRY(add_hops(t, s, subject, statistic, result[statistic]));
    return EW_OK;
}

/* Counts each node's rows of each category. One more category, the last, takes every other value. */
static ew_status count_categories(ew_task *t, const ew_groups *groups, const ew_column *text,
                                  const ew_strings *categories, int64_t **counts) {
    uint8_t *category_of;
    EW_NEW(t, category_of, text->strings.count);
    for (uint32_t code = 0; code < text->strings.count; code++) {
        uint32_t category = ew_strings_scan(categories, ew_string(&text->strings, code));
        category_of[code] = (uint8_t)EW_MIN(category, categories->count);
    }
    for (uint32_t k = 0; k <= categories->count; k++)
        EW_NEW(t, counts[k], groups->n);
    return ew_group_counts(t, groups, text, category_of, counts);
}

static ew_status add_categories(ew_task *t, const side *s, const ew_groups *groups, const ew_column *text,
                                const ew_strings *categories, unsigned statistics) {
    assert(categories->count <= EW_MAX_AGGREGATED_CATEGORIES);
    int64_t *counts[EW_MAX_AGGREGATED_CATEGORIES + 1];
    EW_TRY(count_categories(t, groups, text, categories, counts));
    int64_t *total = counts[categories->count];
    for (uint32_t k = 0; statistics & BIT(EW_STAT_MEAN) && k < categories->count; k++)
        for (ew_node u = 0; u < groups->n; u++)
            total[u] += counts[k][u];
    for (uint32_t k = 0; k < categories->count; k++) {
        double *shares = NULL;
        if (statistics & BIT(EW_STAT_MEAN))
            EW_NEW(t, shares, groups->n);
        for (ew_node u = 0; shares && u < groups->n; u++)
            shares[u] = total[u] ? (double)counts[k][u] / (double)total[u] : NAN;
        const ew_column result[EW_STATISTICS] = {[EW_STAT_COUNT] = {.type = EW_I64, .values = counts[k]},
                                                 [EW_STAT_MEAN] = {.type = EW_F64, .values = shares}};
        const char *subject = ew_format(t, "%s=%s", text->name, ew_string(categories, k).bytes);
        if (!subject)
            return ew_failure(t);
        EW_TRY(add_statistics(t, s, subject, statistics & (BIT(EW_STAT_COUNT) | BIT(EW_STAT_MEAN)), result));
    }
    ew_free(t, total);
    return EW_OK;
}

ew_status ew_aggregate(ew_task *t, const ew_dataset *d, ew_aggregation what, unsigned hops, ew_table *out) {
    const ew_column *c = what.column;
    assert(!c || ew_possible_statistics(c));
    size_t rows = what.of_nodes ? d->nodes.rows : d->edges.rows;
    bool by_category = c && (what.categories || ew_has_categories(c));
    ew_column text;
    ew_strings categories = what.categories ? *what.categories : (ew_strings){0};
    if (by_category)
        EW_TRY(ew_column_as_text(t, c, rows, &text));
    if (by_category && !what.categories)
        EW_TRY(ew_commonest_categories(t, &text, rows, &categories, NULL));

    side sides[2];
    for (unsigned i = 0, count = sides_of(d, hops, out, sides); i < count; i++) {
        ew_groups groups;
        EW_TRY(groups_of(t, &sides[i], what.of_nodes, &groups));
        if (!c) {
            EW_TRY(add_row_count(t, &sides[i], &groups));
        } else if (by_category) {
            EW_TRY(add_categories(t, &sides[i], &groups, &text, &categories, what.statistics));
        } else {
            ew_column result[EW_STATISTICS];
            unsigned statistics = what.statistics & ew_possible_statistics(c);
            EW_TRY(ew_group_statistics(t, &groups, c, statistics, result));
            EW_TRY(add_statistics(t, &sides[i], c->name, statistics, result));
        }
    }
    return EW_OK;
}

static const ew_column *if_scalar(const ew_column *c) {
    return c && c->shape == EW_SCALAR ? c : NULL;
}

ew_edge_roles ew_edge_roles_of(const ew_dataset *d) {
    const ew_column *weight = if_scalar(d->weight ? ew_table_find(&d->edges, d->weight) : NULL);
    const ew_column *time = if_scalar(ew_table_find_usual(&d->edges, "time"));
    const ew_column *type = if_scalar(ew_table_find_usual(&d->edges, "type"));
    return (ew_edge_roles){.weight = weight && !ew_is_coded(weight->type) ? weight : NULL,
                           .time = time && time != weight && !ew_is_coded(time->type) ? time : NULL,
                           .type = type};
}

/* Adds the `shown` statistics of a column on each side, and leaves all the `computed` ones in `result`. */
static ew_status add_role(ew_task *t, const side *sides, unsigned count, const ew_column *c, unsigned computed,
                          unsigned shown, ew_column result[2][EW_STATISTICS]) {
    for (unsigned i = 0; i < count; i++) {
        ew_groups groups;
        EW_TRY(groups_of(t, &sides[i], false, &groups));
        EW_TRY(ew_group_statistics(t, &groups, c, computed, result[i]));
        EW_TRY(add_statistics(t, &sides[i], c->name, shown, result[i]));
    }
    return EW_OK;
}

/* Appends a column of numbers called SUBJECT_SUFFIX. */
static ew_status add_numbers(ew_task *t, ew_table *out, const char *subject, const char *suffix, double **numbers) {
    EW_NEW(t, *numbers, out->rows);
    return add_named(t, out, ew_format(t, "%s_%s", subject, suffix), (ew_column){.type = EW_F64, .values = *numbers});
}

static ew_status add_balance(ew_task *t, const char *subject, const double *in, const double *outgoing, ew_table *out) {
    double *balance;
    EW_TRY(add_numbers(t, out, subject, "balance", &balance));
    for (size_t u = 0; u < out->rows; u++)
        balance[u] = in[u] == outgoing[u] ? 0 : (in[u] - outgoing[u]) / (fabs(in[u]) + fabs(outgoing[u]));
    return EW_OK;
}

static double number_at(const ew_column *c, size_t row) {
    return ew_is_null(c, row) ? NAN : ew_element_number(c, row);
}

/* Adds the span of both sides' times, and how long after the incoming edges the outgoing ones come. */
static ew_status add_lags(ew_task *t, const char *subject, const ew_column *in, const ew_column *outgoing,
                          ew_table *out) {
    double *span, *min_lag, *mean_lag, *max_lag;
    EW_TRY(add_numbers(t, out, subject, "span", &span));
    EW_TRY(add_numbers(t, out, subject, "min_lag", &min_lag));
    EW_TRY(add_numbers(t, out, subject, "mean_lag", &mean_lag));
    EW_TRY(add_numbers(t, out, subject, "max_lag", &max_lag));
    for (size_t u = 0; u < out->rows; u++) {
        double first_in = number_at(&in[EW_STAT_MIN], u), first_out = number_at(&outgoing[EW_STAT_MIN], u);
        double last_in = number_at(&in[EW_STAT_MAX], u), last_out = number_at(&outgoing[EW_STAT_MAX], u);
        span[u] = fmax(last_in, last_out) - fmin(first_in, first_out);
        min_lag[u] = first_out - first_in;
        mean_lag[u] = number_at(&outgoing[EW_STAT_MEAN], u) - number_at(&in[EW_STAT_MEAN], u);
        max_lag[u] = last_out - last_in;
    }
    return EW_OK;
}

ew_status ew_aggregate_roles(ew_task *t, const ew_dataset *d, ew_edge_roles roles, unsigned hops, ew_table *out) {
    const unsigned places = BIT(EW_STAT_MEAN) | BIT(EW_STAT_MIN) | BIT(EW_STAT_MAX),
                   spreads = BIT(EW_STAT_STD) | BIT(EW_STAT_SPAN);
    side sides[2];
    unsigned count = sides_of(d, hops, out, sides);
    ew_column result[2][EW_STATISTICS];
    EW_TRY(ew_aggregate(t, d, (ew_aggregation){0}, hops, out));
    if (roles.weight) {
        unsigned statistics = BIT(EW_STAT_SUM) | BIT(EW_STAT_STD) | places;
        EW_TRY(add_role(t, sides, count, roles.weight, statistics, statistics, result));
        if (d->directed)
            EW_TRY(
                add_balance(t, roles.weight->name, result[0][EW_STAT_SUM].values, result[1][EW_STAT_SUM].values, out));
    }
    if (roles.time) {
        EW_TRY(add_role(t, sides, count, roles.time, d->directed ? spreads | places : spreads, spreads, result));
        if (d->directed)
            EW_TRY(add_lags(t, roles.time->name, result[0], result[1], out));
    }
    if (!roles.type)
        return EW_OK;
    ew_column type;
    EW_TRY(ew_column_as_text(t, roles.type, d->edges.rows, &type));
    return ew_aggregate(t, d, (ew_aggregation){&type, false, BIT(EW_STAT_COUNT), roles.types}, hops, out);
}
