#include "core/base/random.h"
#include "core/graph/csr.h"
#include "tests/support/declared.h"
#include "tests/support/unit.h"

/* The view as a dense matrix, in which 0 is no edge. */
static double *plain_matrix(ew_task *t, const ew_dataset *d, ew_view_spec spec) {
    size_t n = d->nodes.rows;
    double *matrix = must_alloc(t, n * n, sizeof *matrix);
    for (size_t e = 0; e < d->edges.rows; e++) {
        size_t u = ew_sources(d)[e], v = ew_targets(d)[e];
        if (spec.direction == EW_REVERSED)
            EW_SWAP(u, v);
        double value = spec.column ? ((const double *)d->edges.columns[2].values)[e] : 1, *cell = &matrix[u * n + v];
        if (u == v && !spec.loops)
            continue;
        *cell = *cell == 0 || !spec.column ? value : spec.lengths ? fmin(*cell, value) : *cell + value;
        if (!d->directed || spec.direction == EW_UNDIRECTED)
            matrix[v * n + u] = *cell;
    }
    return matrix;
}

static void check_graph(const ew_graph *g, const double *matrix, const ew_node *number) {
    size_t entries = 0;
    for (ew_node u = 0; u < g->n; u++)
        for (ew_node v = 0; v < g->n; v++) {
            ew_node a = number ? number[u] : u, b = number ? number[v] : v;
            double value = ew_has_edge(g, a, b) ? ew_value(g, ew_entry_from(g, a, b)) : 0;
            require(value == matrix[(size_t)u * g->n + v], "entry %u, %u is %g", u, v, value);
            entries += value != 0;
        }
    assert_int_equal(ew_entries(g), entries);
}

static void views_match_a_dense_matrix(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 150; seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_random r = ew_random_stream(seed, 1);
        const ew_dataset *d = random_dataset(t, seed, seed < 146 ? 60 : 1500, (unsigned)ew_random_below(&r, 4));
        ew_view_spec spec = {(ew_direction)ew_random_below(&r, 3), d->weight, ew_random_below(&r, 2),
                             ew_random_below(&r, 2)};
        const double *matrix = plain_matrix(t, d, spec);
        const ew_graph *g = view_as(t, d, spec);
        check_graph(g, matrix, NULL);

        ew_node *number = must_alloc(t, g->n, sizeof *number);
        for (ew_node u = 0; u < g->n; u++)
            number[u] = u;
        ew_shuffle(&r, number, g->n);
        ew_graph renumbered;
        assert_ok(ew_graph_renumber(t, g, number, &renumbered));
        check_graph(&renumbered, matrix, number);
        ew_scope_close(t, scope);
    }
}

static void bad_values_name_their_edge(void **state) {
    ew_task *t = *state;
    const ew_graph *g;
    assert_refused(ew_view(t, dataset_of(t, "a-b:1 b-c:-1"), (ew_view_spec){.column = "weight"}, &g), EW_INVALID_INPUT,
                   "from 'b' to 'c' has the weight -1");
    assert_refused(ew_view(t, dataset_of(t, "a-b:-2"), (ew_view_spec){.column = "weight", .lengths = true}, &g),
                   EW_INVALID_INPUT, "from 'a' to 'b' has the length -2");
    assert_int_equal(ew_entries(view_of(t, dataset_of(t, "a-b:0 b-c:2"))), 2);
}

static ew_status refuse_to_load(ew_task *t, const ew_column_source *source, ew_column *c) {
    return ew_fail(t, EW_INTERNAL, "The column '%s' was loaded whole.", c->name);
}

static void assert_same_array(const void *a, const void *b, size_t size) {
    assert_true(a && b ? memcmp(a, b, size) == 0 : a == b);
}

static void long_columns_are_read_in_slices(void **state) {
    ew_task *t = *state;
    enum { NODES = 900, EDGES = 2 * EW_SLICE_ROWS + 77 };
    ew_random r = ew_random_stream(1, 1);
    ew_node *sources = must_alloc(t, EDGES, sizeof *sources), *targets = must_alloc(t, EDGES, sizeof *targets);
    ew_strings ids;
    ew_dataset d, declared;
    assert_ok(ew_counting_ids(t, NODES, 0, &ids));
    assert_ok(ew_dataset_make(t, ids, EDGES, sources, targets, &d));
    int64_t *weights = ew_table_add_scalars(t, &d.edges, "w", EW_I64);
    require(weights, "no memory");
    uint8_t *nulls = d.edges.columns[2].nulls = must_alloc(t, EDGES, 1);
    for (size_t e = 0; e < EDGES; e++) {
        sources[e] = (ew_node)ew_random_below(&r, NODES);
        targets[e] = (ew_node)ew_random_below(&r, NODES);
        nulls[e] = e % 1000 == 0;
        weights[e] = nulls[e] ? 0 : (int64_t)ew_random_below(&r, 5);
    }
    d.directed = true;
    assert_ok(declare_dataset(t, &d, &declared));
    for (uint32_t i = 0; i < 3; i++)
        ((ew_column_source *)declared.edges.columns[i].source)->load = refuse_to_load;
    size_t limit = t->budget->limit;
    t->budget->limit = 100 << 20;
    for (ew_direction direction = EW_STORED; direction <= EW_UNDIRECTED; direction++) {
        ew_scope scope = ew_scope_open(t);
        ew_view_spec spec = {direction, direction == EW_STORED ? NULL : "w", .loops = direction == EW_REVERSED};
        const ew_graph *g = view_as(t, &d, spec), *sliced = view_as(t, &declared, spec);
        const ew_edge_rows *rows, *sliced_rows;
        assert_same_array(g->offsets, sliced->offsets, (NODES + 1) * sizeof *g->offsets);
        assert_same_array(g->targets, sliced->targets, ew_entries(g) * sizeof *g->targets);
        assert_same_array(g->values, sliced->values, ew_entries(g) * sizeof *g->values);
        assert_ok(ew_view_edge_rows(t, &d, spec, &rows));
        assert_ok(ew_view_edge_rows(t, &declared, spec, &sliced_rows));
        assert_same_array(rows->rows, sliced_rows->rows, rows->offsets[ew_entries(g)] * sizeof *rows->rows);
        ew_scope_close(t, scope);
    }
    weights[EW_SLICE_ROWS - 1] = -1;
    weights[EW_SLICE_ROWS] = -2;
    assert_refused(ew_view(t, &declared, (ew_view_spec){.column = "w", .loops = true}, &(const ew_graph *){NULL}),
                   EW_INVALID_INPUT, "has the weight -1");
    t->budget->limit = limit;
}

UNIT_TESTS(UNIT_TEST(long_columns_are_read_in_slices), UNIT_TEST(views_match_a_dense_matrix),
           UNIT_TEST(bad_values_name_their_edge))
