#include "core/base/grain.h"
#include "core/learn/features/history_features.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

enum { AMOUNT, LABEL, MAX_EDGES = 200 };

typedef struct {
    ew_edge_history_spec spec;
    size_t count;
    ew_node nodes, sources[MAX_EDGES], targets[MAX_EDGES];
    double times[MAX_EDGES], values[2][MAX_EDGES];
} payments;

static double below(ew_random *r, uint64_t bound) {
    return (double)ew_random_below(r, bound);
}

/* Node 0 is a hub. Times often tie, and any cell may be empty. Amounts are quarters, so that all sums are exact. */
static void draw_edge(ew_random *r, payments *p, size_t e, double earliest) {
    p->sources[e] = (ew_node)ew_random_below(r, p->nodes);
    p->targets[e] = ew_random_below(r, 3) ? (ew_node)ew_random_below(r, p->nodes) : 0;
    p->times[e] = ew_random_below(r, 20) ? earliest + below(r, 40) : NAN;
    p->values[AMOUNT][e] = p->nodes % 2 || ew_random_below(r, 10) ? below(r, 400) / 4 - 10 : NAN;
    p->values[LABEL][e] = ew_random_below(r, 5) ? below(r, 2) : NAN;
}

static payments draw_payments(ew_random *r) {
    payments p = {{0, 3, {1, 4, 15}, 3 * below(r, 3), 1, 2, {"amount", "label"}}};
    p.count = 1 + ew_random_below(r, MAX_EDGES);
    p.nodes = 1 + (ew_node)ew_random_below(r, 12);
    for (size_t e = 0; e < p.count; e++)
        draw_edge(r, &p, e, -5);
    return p;
}

static ew_dated_edges rows_of(const payments *p, size_t begin, size_t end) {
    return (ew_dated_edges){end - begin,
                            p->nodes,
                            p->sources + begin,
                            p->targets + begin,
                            p->times + begin,
                            2,
                            {p->values[AMOUNT] + begin, p->values[LABEL] + begin}};
}

static ew_table features_of(ew_task *t, const payments *p) {
    ew_dated_edges edges = rows_of(p, 0, p->count);
    ew_edge_history history;
    ew_table table = {p->count};
    assert_ok(ew_edge_history_build(t, &edges, &history));
    assert_ok(ew_history_features(t, &p->spec, &history, &edges, &table));
    return table;
}

static void check_value(const ew_column *c, size_t row, double expected) {
    float got = ((const float *)c->values)[row];
    require(isfinite(expected) ? got == (float)expected : isnan(got), "%s of row %zu is %g, not %g", c->name, row, got,
            expected);
}

static bool is_in_run(const payments *p, const char *name, size_t e, size_t other) {
    ew_node u = p->sources[e], v = p->targets[e], from = p->sources[other], to = p->targets[other];
    if (*name == 'p' || *name == 'r')
        return *name == 'p' ? from == u && to == v : from == v && to == u;
    return (strstr(name, "_out_") ? from : to) == (*name == 's' ? u : v);
}

static bool opens_pair(const payments *p, size_t e) {
    for (size_t other = 0; other < p->count; other++)
        if (is_in_run(p, "pair", e, other) &&
            (p->times[other] < p->times[e] || (p->times[other] == p->times[e] && other < e)))
            return false;
    return true;
}

/* A feature as its name defines it. */
ORACLE static double by_definition(const payments *p, const char *name, size_t e) {
    const double *values = p->values[strstr(name, "label") ? LABEL : AMOUNT];
    double now = p->times[e], known_by = now - (strstr(name, "label") ? p->spec.label_delay : 0);
    double window = strtod(strrchr(name, '_') + 1, NULL), first = INFINITY, latest = -INFINITY;
    double count = 0, partners = 0, sum = 0, known = 0;
    bool seen[MAX_EDGES], wants_partners = strstr(name, "partners"), wants_last = strstr(name, "last");
    for (size_t i = 0; i < p->count; i++) {
        seen[i] = p->times[i] < now && p->times[i] <= known_by && (window == 0 || p->times[i] >= known_by - window) &&
                  is_in_run(p, name, e, i);
        first = seen[i] ? fmin(first, p->times[i]) : first;
        latest = seen[i] ? fmax(latest, p->times[i]) : latest;
    }
    for (size_t i = 0; i < p->count; i++)
        if (seen[i] && (!wants_last || p->times[i] == latest)) {
            count++;
            partners += wants_partners && opens_pair(p, i);
            sum += isnan(values[i]) ? 0 : values[i];
            known += !isnan(values[i]);
        }
    return strstr(name, "count")   ? count
           : wants_partners        ? partners
           : strstr(name, "idle")  ? now - latest
           : strstr(name, "age")   ? now - first
           : strstr(name, "sum")   ? sum
           : strstr(name, "ratio") ? values[e] / fabs(sum / known)
                                   : sum / known;
}

static void features_equal_their_definitions(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(30, 6); seed++) {
        payments p = draw_payments(&(ew_random){seed});
        ew_table table = features_of(t, &p);
        for (const ew_column *c = table.columns; c < table.columns + table.count; c++)
            for (size_t e = 0; e < p.count; e++)
                check_value(c, e, by_definition(&p, c->name, e));
    }
}

static void check_same_row(const ew_table *got, size_t row, const ew_table *expected, size_t expected_row) {
    assert_int_equal(got->count, expected->count);
    for (uint32_t j = 0; j < got->count; j++)
        check_value(&got->columns[j], row, ew_element_number(&expected->columns[j], expected_row));
}

/* All edges from an edge's own time on are drawn again, and so are its own label and those that it cannot know yet. */
static void the_future_changes_no_feature(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(200, 30); seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_random r = {seed};
        payments p = draw_payments(&r), changed = p;
        size_t e = ew_random_below(&r, p.count);
        changed.count = MAX_EDGES;
        for (size_t other = 0; other < changed.count; other++)
            if (other != e && (other >= p.count || !(p.times[other] < p.times[e])))
                draw_edge(&r, &changed, other, p.times[e]);
            else if (other == e || p.times[other] + p.spec.label_delay > p.times[e])
                changed.values[LABEL][other] = p.values[LABEL][other] != 1;
        ew_table before = features_of(t, &p), after = features_of(t, &changed);
        check_same_row(&after, e, &before, e);
        ew_scope_close(t, scope);
    }
}

/* The added edges may be earlier than stored ones. Their nodes are numbered backwards, and some are new. */
static void added_edges_have_the_features_that_they_get_once_stored(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(200, 30); seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_random r = {seed};
        payments p = draw_payments(&r), renumbered = p;
        size_t stored = seed % 3 ? ew_random_below(&r, p.count) : p.count - 1;
        ew_node *numbers = must_alloc(t, p.nodes, sizeof *numbers);
        memset(numbers, 0xff, p.nodes * sizeof *numbers);
        for (size_t e = 0; e < p.count; e++) {
            renumbered.sources[e] = p.nodes - 1 - p.sources[e];
            renumbered.targets[e] = p.nodes - 1 - p.targets[e];
            if (e < stored) {
                numbers[renumbered.sources[e]] = p.sources[e];
                numbers[renumbered.targets[e]] = p.targets[e];
            }
        }
        ew_dated_edges earlier = rows_of(&p, 0, stored);
        ew_added_edges added = {rows_of(&renumbered, stored, p.count), numbers};
        ew_table served = {p.count - stored}, trained = features_of(t, &p);
        ew_edge_history history;
        assert_ok(ew_edge_history_build(t, &earlier, &history));
        assert_ok(ew_added_edge_features(t, &p.spec, &history, &added, &served));
        for (size_t e = stored; e < p.count; e++)
            check_same_row(&served, e - stored, &trained, e);
        ew_scope_close(t, scope);
    }
}

UNIT_TESTS(UNIT_TEST(features_equal_their_definitions), UNIT_TEST(the_future_changes_no_feature),
           UNIT_TEST(added_edges_have_the_features_that_they_get_once_stored))
