#include "core/base/grain.h"
#include "core/paths/cycles.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

enum { MAX_NODES = 40 };

/* The oracle tries every path from every node through higher ones, and with times every choice of edges. */
typedef struct {
    const ew_dataset *d;
    ew_cycle_query query;
    const int64_t *times; /* or NULL */
    int64_t max_duration;
    ew_node path[MAX_NODES];
    int64_t counts[MAX_NODES];
    uint64_t total, digest;
} oracle;

static bool joins(const ew_dataset *d, size_t row, ew_node u, ew_node v) {
    ew_node source = ew_sources(d)[row], target = ew_targets(d)[row];
    return (source == u && target == v) || (!d->directed && source == v && target == u);
}

/* The earliest end of a round of ring[0], ring[step], ... that has `left` edges to go. */
static int64_t earliest_end(const oracle *o, const ew_node *ring, int step, uint32_t left, int64_t first, int64_t now) {
    if (left == 0)
        return now - first <= o->max_duration ? now : INT64_MAX;
    int64_t best = INT64_MAX;
    for (size_t row = 0; row < o->d->edges.rows; row++)
        if (o->times[row] > now && joins(o->d, row, ring[0], ring[step])) {
            int64_t end = earliest_end(o, ring + step, step, left - 1, now < 0 ? o->times[row] : first, o->times[row]);
            best = EW_MIN(best, end);
        }
    return best;
}

static int64_t earliest_round(const oracle *o, const ew_node *cycle, uint32_t length) {
    ew_node ring[3 * MAX_NODES];
    int64_t best = INT64_MAX;
    for (uint32_t i = 0; i < 3 * length; i++)
        ring[i] = cycle[i % length];
    for (uint32_t start = 0; start < length; start++)
        for (int step = 1; step >= (o->d->directed ? 1 : -1); step -= 2) {
            int64_t end = earliest_end(o, ring + length + start, step, length, -1, -1);
            best = EW_MIN(best, end);
        }
    return best;
}

/* It depends on the cycle's edges, and not on where it starts. */
static uint64_t digest_of(const ew_node *cycle, uint32_t length, bool directed) {
    uint64_t digest = 1;
    for (uint32_t i = 0; i < length; i++) {
        ew_node u = cycle[i], v = cycle[(i + 1) % length];
        ew_random random = {directed || u < v ? u * MAX_NODES + v : v * MAX_NODES + u};
        digest *= 2 * (uint64_t)ew_random_below(&random, UINT32_MAX) + 1;
    }
    return digest;
}

static bool has_node(const ew_node *nodes, size_t count, ew_node u) {
    for (size_t i = 0; i < count; i++)
        if (nodes[i] == u)
            return true;
    return false;
}

static bool is_wanted(const oracle *o, uint32_t length) {
    bool through = !o->query.through;
    for (size_t i = 0; o->query.through && i < o->query.through->count; i++)
        through |= has_node(o->path, length, o->query.through->nodes[i]);
    if (!o->d->directed && length > 1 && o->path[1] >= o->path[length - 1])
        return false;
    return through && length >= o->query.min_length && (!o->times || earliest_round(o, o->path, length) < INT64_MAX);
}

static void try_paths(oracle *o, uint32_t length) {
    const ew_graph *g = o->query.graph;
    ew_node last = o->path[length - 1];
    if (ew_has_edge(g, last, o->path[0]) && is_wanted(o, length)) {
        o->total++;
        o->digest += digest_of(o->path, length, g->directed);
        for (uint32_t i = 0; i < length; i++)
            o->counts[o->path[i]]++;
    }
    for (uint32_t i = 0; length < o->query.max_length && i < ew_degree(g, last); i++) {
        ew_node v = ew_neighbors(g, last)[i];
        if (v > o->path[0] && !has_node(o->path, length, v)) {
            o->path[length] = v;
            try_paths(o, length + 1);
        }
    }
}

static void check_rounds(ew_task *t, const oracle *o, const ew_node_lists *cycles) {
    size_t *rows;
    assert_ok(ew_cycle_edges(t, &o->query, cycles, NULL, &rows));
    for (size_t c = 0; c < cycles->count; c++) {
        uint64_t begin = cycles->offsets[c], end = cycles->offsets[c + 1];
        for (uint64_t i = begin; i < end; i++) {
            assert_true(joins(o->d, rows[i], cycles->nodes[i], cycles->nodes[i + 1 < end ? i + 1 : begin]));
            assert_true(i == begin || o->times[rows[i]] > o->times[rows[i - 1]]);
        }
        assert_true(o->times[rows[end - 1]] - o->times[rows[begin]] <= o->max_duration);
        assert_int_equal(o->times[rows[end - 1]], earliest_round(o, cycles->nodes + begin, (uint32_t)(end - begin)));
    }
}

static void check_cycles(ew_task *t, oracle *o) {
    const ew_graph *g = o->query.graph;
    ew_node_lists cycles, alone;
    int64_t counts[MAX_NODES] = {0};
    uint64_t total, digest = 0;
    for (o->path[0] = 0; o->path[0] < g->n; o->path[0]++)
        try_paths(o, 1);
    assert_ok(ew_list_cycles(t, &o->query, &cycles));
    assert_int_equal(cycles.count, o->total);
    for (size_t c = 0; c < cycles.count; c++)
        digest += digest_of(cycles.nodes + cycles.offsets[c], (uint32_t)(cycles.offsets[c + 1] - cycles.offsets[c]),
                            g->directed);
    assert_int_equal(digest, o->digest);
    assert_ok(ew_count_cycles(t, &o->query, counts, &total));
    assert_int_equal(total, o->total);
    assert_memory_equal(counts, o->counts, sizeof counts);
    if (o->times)
        check_rounds(t, o, &cycles);
    t->threads = 1;
    assert_ok(ew_list_cycles(t, &o->query, &alone));
    t->threads = 3;
    assert_memory_equal(alone.nodes, cycles.nodes, cycles.offsets[cycles.count] * sizeof(ew_node));
}

static ew_cycle_query query_of(ew_task *t, const ew_dataset *d, uint32_t max_length) {
    return (ew_cycle_query){view_as(t, d, (ew_view_spec){.loops = true}),
                            view_as(t, d, (ew_view_spec){EW_REVERSED, .loops = true}), 1, max_length};
}

static void random_graphs_match_the_oracle(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(600, 150); seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_random random = {seed};
        uint32_t max_length = 1 + ew_random_below(&random, 9);
        const ew_dataset *d = random_dataset(t, seed, max_length > 4 ? 9 : 30, ew_random_below(&random, 2));
        oracle o = {d, query_of(t, d, max_length)};
        ew_node chosen[] = {ew_random_below(&random, o.query.graph->n), ew_random_below(&random, o.query.graph->n)};
        ew_node_list through = {chosen, 2};
        o.query.through = ew_random_below(&random, 3) ? NULL : &through;
        o.query.min_length = 1 + ew_random_below(&random, 3);
        check_cycles(t, &o);
        ew_scope_close(t, scope);
    }
}

static void times_match_the_oracle(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(400, 100); seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_random random = {seed};
        const ew_dataset *d = random_dataset(t, seed, 8, ew_random_below(&random, 2));
        int64_t *times = must_alloc(t, d->edges.rows, sizeof *times);
        for (size_t row = 0; row < d->edges.rows; row++)
            times[row] = ew_random_below(&random, 20);
        ew_column column = {"time", EW_I64, .values = times};
        oracle o = {d, query_of(t, d, 2 + ew_random_below(&random, 6)), times, 1 + ew_random_below(&random, 30)};
        ew_timeline timeline;
        ew_schedule schedule;
        assert_ok(ew_timeline_of(t, ew_sources(d), ew_targets(d), &column, d->edges.rows, &timeline));
        assert_ok(ew_schedule_of(t, &timeline, o.query.graph, true, !d->directed, &schedule));
        o.query.timing = &(ew_timing){&schedule, o.max_duration < 20 ? &column : NULL, (double)o.max_duration};
        check_cycles(t, &o);
        ew_scope_close(t, scope);
    }
}

/* Rings with chords have long paths that lead nowhere. */
static void long_cycles_match_the_oracle(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(30, 6); seed++) {
        ew_random random = {seed};
        ew_buffer edges = {0};
        for (uint32_t u = 0; u < MAX_NODES; u++)
            for (uint32_t step = ew_random_below(&random, 3) ? 1 : 2; step > 0; step--)
                assert_ok(ew_buffer_printf(t, &edges, "%u%c%u ", u, seed % 2 ? '-' : '>', (u + step) % MAX_NODES));
        const ew_dataset *d = dataset_of(t, edges.data);
        check_cycles(t, &(oracle){d, query_of(t, d, 28 + (uint32_t)seed / 2)});
    }
}

/* A chain of 100 triangles has 2^100 paths, and those from its hub cannot come back. */
static void dead_ends_are_left(void **state) {
    ew_task *t = *state;
    ew_buffer edges = {0};
    assert_ok(ew_buffer_printf(t, &edges, "0-p 0-q 0-r "));
    for (int i = 0; i < 100; i++)
        assert_ok(ew_buffer_printf(t, &edges, "%d-%d %d-x%d x%d-%d ", i, i + 1, i, i, i, i + 1));
    ew_cycle_query query = query_of(t, dataset_of(t, edges.data), UINT32_MAX);
    ew_node_lists cycles;
    assert_ok(ew_list_cycles(t, &query, &cycles));
    assert_int_equal(cycles.count, 100);
}

/* A search of all that lies below each root would take 10^10 steps. */
static void a_long_two_way_ring_takes_linear_time(void **state) {
    ew_task *t = *state;
    enum { NODES = 150000 };
    ew_node *ends = must_alloc(t, NODES + 1, sizeof *ends);
    for (ew_node u = 0; u < NODES; u++)
        ends[u] = u;
    ew_graph g;
    ew_node_lists cycles;
    assert_ok(ew_graph_from_edges(t, &(ew_edge_list){NODES, NODES, ends, ends + 1}, &g));
    g.directed = true;
    assert_ok(ew_list_cycles(t, &(ew_cycle_query){&g, &g, 1, NODES}, &cycles));
    assert_int_equal(cycles.count, NODES + 2);
}

UNIT_TESTS(UNIT_TEST(a_long_two_way_ring_takes_linear_time), UNIT_TEST(random_graphs_match_the_oracle),
           UNIT_TEST(times_match_the_oracle), UNIT_TEST(long_cycles_match_the_oracle), UNIT_TEST(dead_ends_are_left))
