#include "core/catalog/forecast_features.h"
#include "tests/support/catalog.h"

enum { NODES = 110, EDGES = 700, DAYS = 100 };

/* A dated graph. Whatever happens before `cut` follows from `past` alone, and all else from `future`: the edges' ends,
 * amounts, types and times, and the labels and their times. Times are few, so many rows fall just on the cut. */
static ew_dataset *history_of(ew_task *t, uint64_t past, uint64_t future, int cut) {
    ew_random early = {past}, late = {future};
    ew_dataset *d = must_alloc(t, 1, sizeof *d);
    ew_node *sources = must_alloc(t, EDGES, sizeof *sources), *targets = must_alloc(t, EDGES, sizeof *targets);
    ew_strings ids;
    assert_ok(ew_counting_ids(t, NODES, 0, &ids));
    assert_ok(ew_dataset_make(t, ids, EDGES, sources, targets, d));
    d->directed = past % 2;
    d->weight = "amount";
    double *time = ew_table_add_scalars(t, &d->edges, "time", EW_F64);
    double *amount = ew_table_add_scalars(t, &d->edges, "amount", EW_F64);
    int64_t *type = ew_table_add_scalars(t, &d->edges, "type", EW_I64);
    for (size_t e = 0; e < EDGES; e++) {
        int day = (int)ew_random_below(&early, DAYS);
        ew_random *r = day < cut ? &early : &late;
        time[e] = day < cut ? day : cut + (int)ew_random_below(r, 3) * (int)ew_random_below(r, 20);
        sources[e] = (ew_node)ew_random_below(r, day < cut ? 60 + (uint32_t)day / 2 : NODES);
        targets[e] = (ew_node)ew_random_below(r, day < cut ? 60 + (uint32_t)day / 2 : NODES);
        amount[e] = 1 + 99 * ew_random_unit(r);
        type[e] = (int64_t)ew_random_below(r, day < cut ? 2 : 4);
        time[e] = ew_random_below(r, 50) ? time[e] : NAN;
    }
    double *label = ew_table_add_scalars(t, &d->nodes, "label", EW_F64);
    double *label_time = ew_table_add_scalars(t, &d->nodes, "label_time", EW_F64);
    for (size_t u = 0; u < NODES; u++) {
        int day = (int)ew_random_below(&early, DAYS);
        ew_random *r = day < cut ? &early : &late;
        label_time[u] = day < cut ? day : cut + (int)ew_random_below(r, 3);
        label[u] = ew_random_below(r, 8) ? (double)ew_random_below(r, 2) : NAN;
    }
    return d;
}

/* The features of every node that had appeared by the cut. */
static ew_table features_at(ew_task *t, const ew_result *trained, const ew_dataset *d, int cut) {
    ew_input in = {ew_catalog_find(trained->algorithm), trained->params, .dataset = d, .spec.column = "amount"};
    ew_node *nodes = must_alloc(t, NODES, sizeof *nodes);
    ew_forecast_source source = {0};
    ew_forecast_model model;
    ew_described_nodes described;
    size_t count = 0;
    assert_ok(ew_forecast_model_load(t, trained->model, &model));
    assert_ok(ew_chronology_open(t, d, ew_table_find(&d->nodes, "label_time"), NULL, &source.outcomes.line));
    assert_ok(ew_read_outcomes(t, &model, ew_table_find(&d->nodes, "label"), false, &source));
    assert_ok(ew_forecast_features_replay(t, &in, trained, &source));
    for (ew_node u = 0; u < NODES; u++)
        if (source.outcomes.line.appeared[u] < cut)
            nodes[count++] = u;
    assert_ok(ew_describe_nodes(t, &model, &source, cut, nodes, count, &described));
    return described.dated;
}

static uint32_t differing_columns(ew_table a, ew_table b) {
    uint32_t count = 0;
    for (uint32_t j = 0; j < a.count; j++)
        count += a.rows != b.rows || memcmp(a.columns[j].values, b.columns[j].values, a.rows * sizeof(float)) != 0;
    return count;
}

#define QUERY "label_time=label_time&horizon=12&method=linear&features=auto,pagerank,aggregate,structure"

static void nothing_from_a_cut_on_changes_its_features(void **state) {
    ew_task *t = *state;
    static const char *const tasks[][2] = {{"node_classification", QUERY "&unlabeled=negative"},
                                           {"node_classification", QUERY},
                                           {"node_regression", QUERY}};
    for (uint64_t kind = 0; kind < 2 * EW_COUNT(tasks); kind++) {
        const ew_result *trained = run_entry(t, tasks[kind / 2][0], history_of(t, kind, 0, DAYS), tasks[kind / 2][1]);
        for (uint64_t seed = 1; seed <= SIZED(12, 2); seed++) {
            ew_scope scope = ew_scope_open(t);
            int cut = 5 + (int)(seed * 37 + kind) % 80;
            const ew_dataset *one = history_of(t, kind + 2 * seed, 1, cut),
                             *other = history_of(t, kind + 2 * seed, 2, cut);
            ew_table seen = features_at(t, trained, one, cut);
            assert_true(seen.count > 50 && seen.rows > 0);
            assert_int_equal(differing_columns(seen, features_at(t, trained, other, cut)), 0);
            assert_true(differing_columns(features_at(t, trained, one, cut + 1),
                                          features_at(t, trained, other, cut + 1)) > seen.count / 2);
            ew_scope_close(t, scope);
        }
    }
}

static void features_do_not_depend_on_the_date(void **state) {
    ew_task *t = *state;
    ew_dataset *d = history_of(t, 1, 0, DAYS), *later = history_of(t, 1, 0, DAYS);
    const ew_result *trained = run_entry(t, "node_classification", d, QUERY);
    for (size_t e = 0; e < EDGES; e++)
        ((double *)ew_table_find(&later->edges, "time")->values)[e] += 1000;
    for (size_t u = 0; u < NODES; u++)
        ((double *)ew_table_find(&later->nodes, "label_time")->values)[u] += 1000;
    assert_int_equal(differing_columns(features_at(t, trained, d, 70), features_at(t, trained, later, 1070)), 0);
}

static ew_status forecast(ew_task *t, const void *dataset) {
    return try_entry(t, "node_classification", dataset,
                     "horizon=12&method=linear&unlabeled=negative&features=auto,pagerank", NULL, &(ew_result){0});
}

static void faults_leave_nothing_behind(void **state) {
    sweep_faults(forecast, history_of(*state, 0, 0, DAYS));
}

UNIT_TESTS(UNIT_TEST(nothing_from_a_cut_on_changes_its_features), UNIT_TEST(features_do_not_depend_on_the_date),
           UNIT_TEST(faults_leave_nothing_behind))
