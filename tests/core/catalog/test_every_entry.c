/* What must hold for every catalog entry, so that a new one is tested without a line being added here. Each runs with
 * its example's parameters, and a trained model is also applied through `predict`. */
#include <ctype.h>

#include "core/base/grain.h"
#include "core/generate/karate.h"
#include "core/io/print.h"
#include "tests/support/catalog.h"
#include "tests/support/kept_rows.h"

/* Even these small graphs are then cut into many pieces, so three threads really share the work. */
const size_t ew_max_grain = EW_EXACT_GRAIN;

/* Any entry that has one of these parameters gets it, unless its example does: the sweeps repeat a run many times. */
static const char *const light[][2] = {{"epochs", "3"}, {"walks", "2"}, {"walk_length", "8"}, {"dimensions", "8"},
                                       {"hidden", "4"}, {"heads", "2"}, {"folds", "2"},       {"iterations", "2"}};

typedef struct {
    const ew_algorithm *algorithm;
    const ew_dataset *dataset;
    const char *query;
    const ew_result *model;
} trial;

static const char *query_for(ew_task *t, const ew_algorithm *algorithm) {
    json_t *example;
    ew_buffer query = {0};
    assert_ok(params_of(t, algorithm, algorithm->example, &example));
    for (size_t i = 0; i < EW_COUNT(light); i++)
        if (ew_param_find((ew_param_lists){ew_own_params(algorithm), NULL}, light[i][0]) &&
            !json_object_get(example, light[i][0]))
            assert_ok(ew_buffer_printf(t, &query, "%s=%s&", light[i][0], light[i][1]));
    assert_ok(ew_buffer_printf(t, &query, "%s", algorithm->example ? algorithm->example : ""));
    return query.data;
}

static ew_dataset *labelled(ew_task *t, ew_dataset *d) {
    int64_t *label = ew_table_add_scalars(t, &d->nodes, "label", EW_I64);
    require(label, "no memory");
    for (size_t u = 0; u < d->nodes.rows; u++)
        label[u] = (int64_t)(u % 2);
    return d;
}

/* Rings and paths of 3 to 7 nodes, labelled by which they are. */
static ew_dataset *collection(ew_task *t, uint32_t members) {
    ew_buffer edges = {0};
    uint32_t *member = must_alloc(t, members, 7 * sizeof *member), n = 0;
    for (uint32_t m = 0; m < members; m++) {
        uint32_t size = 3 + m % 5;
        for (uint32_t i = 0; i < size; i++) {
            member[n + i] = m;
            if (i + 1 < size || m % 2)
                assert_ok(ew_buffer_printf(t, &edges, "%u-%u ", n + i + 1, n + (i + 1) % size + 1));
        }
        n += size;
    }
    ew_dataset *d = labelled(t, dataset_of(t, edges.data));
    assert_ok(ew_counting_ids(t, members, 1, &d->member_ids));
    d->members = (ew_table){.rows = members};
    assert_ok(ew_table_add_ids(t, &d->members, "member", EW_MEMBER));
    int64_t *label = ew_table_add_scalars(t, &d->members, "label", EW_I64);
    require(label, "no memory");
    for (uint32_t m = 0; m < members; m++)
        label[m] = m % 2;
    assert_ok(ew_table_add(t, &d->nodes, (ew_column){.name = "member", .type = EW_MEMBER, .values = member}));
    ew_dataset_link(d, &d->nodes);
    ew_dataset_link(d, &d->members);
    return d;
}

/* Two edges come at each time, and every third is positive. */
static ew_dataset *with_dated_labels(ew_task *t, ew_dataset *d) {
    int64_t *time = ew_table_add_scalars(t, &d->edges, "time", EW_I64);
    int64_t *label = ew_table_add_scalars(t, &d->edges, "label", EW_I64);
    require(time && label, "no memory");
    for (size_t e = 0; e < d->edges.rows; e++) {
        time[e] = (int64_t)e / 2;
        label[e] = e % 3 == 0;
    }
    return d;
}

/* What the entry's example is written for. */
static const ew_dataset *sample_for(ew_task *t, const ew_algorithm *algorithm) {
    if (strcmp(algorithm->group, "graphs") == 0)
        return collection(t, 12);
    ew_dataset *d = must_alloc(t, 1, sizeof *d);
    assert_ok(ew_karate(t, d));
    d->directed = strcmp(algorithm->name, "topological_order") == 0; /* each tie leads to a later member */
    return strcmp(algorithm->name, "edge_classification") == 0 ? with_dated_labels(t, d) : d;
}

static ew_status run_trial(ew_task *t, const trial *r, ew_result *result) {
    return try_entry(t, r->algorithm->name, r->dataset, r->query, r->model, result);
}

static bool is_documented(const ew_field *fields, const char *name) {
    for (; fields && fields->name; fields++)
        if (strcmp(fields->name, name) == 0 || isupper((unsigned char)*fields->name)) /* capitals stand for any name */
            return true;
    return false;
}

static void check_documented(const ew_algorithm *algorithm, const ew_result *result) {
    const char *key;
    const json_t *figure;
    for (uint32_t i = algorithm->rows != EW_ROWS_OTHER; i < result->table.count; i++)
        require(is_documented(algorithm->columns, result->table.columns[i].name),
                "%s does not document its column '%s'", algorithm->name, result->table.columns[i].name);
    json_object_foreach(result->summary, key, figure) {
        require(is_documented(algorithm->summary_fields, key), "%s does not document '%s' of its summary",
                algorithm->name, key);
    }
}

static void check_same_bytes(const char *name, const ew_bundle *a, const ew_bundle *b) {
    bool same = ew_bundle_count(a) == ew_bundle_count(b) && json_equal(a->header, b->header);
    for (uint32_t i = 0; same && i < ew_bundle_count(a); i++) {
        const ew_part *x = ew_bundle_part(a, i), *y = ew_bundle_part(b, i);
        same = x->size == y->size && (x->size == 0 || memcmp(x->data, y->data, x->size) == 0);
    }
    require(same, "%s gives other bytes on three threads than on one", name);
}

static void check_finite(const char *name, const ew_table *table) {
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
        for (size_t i = 0; c->shape != EW_SCALAR && ew_is_numeric(c->type) && i < ew_row_begin(c, table->rows); i++)
            require(isfinite(ew_element_number(c, i)), "%s has a vector in '%s' that is not finite", name, c->name);
}

/* The entry either answers, the same on any number of threads, or refuses for a reason that is the user's to mend. */
static bool check_trial(ew_task *t, const trial *r, ew_result *result) {
    ew_result again;
    t->threads = 1;
    ew_status status = run_trial(t, r, result);
    t->threads = 3;
    require(status == EW_OK || status == EW_UNDEFINED || status == EW_INVALID_INPUT || status == EW_INVALID_PARAMETER ||
                status == EW_UNKNOWN_NODE,
            "%s on %zu nodes: %s", r->algorithm->name, r->dataset->nodes.rows, t->error.detail);
    ew_task_recover(t);
    assert_int_equal(run_trial(t, r, &again), status);
    ew_task_recover(t);
    if (status != EW_OK)
        return false;
    ew_bundle first, second;
    assert_ok(ew_pack_result(t, result, &first));
    assert_ok(ew_pack_result(t, &again, &second));
    check_same_bytes(r->algorithm->name, &first, &second);
    check_documented(r->algorithm, result);
    check_finite(r->algorithm->name, &result->table);
    if (r->algorithm->rows == EW_ROW_PER_NODE)
        assert_int_equal(result->table.rows, r->dataset->nodes.rows);
    return true;
}

static bool needs_a_job(const ew_algorithm *algorithm) {
    for (const ew_param *p = ew_own_params(algorithm); p->name; p++)
        if (p->type == EW_PARAM_JOB && p->required)
            return true;
    return false;
}

static trial prediction(const trial *training, const ew_result *model) {
    return (trial){ew_catalog_find("predict"), training->dataset, "model=trained", model};
}

static void entries_cope_with_odd_graphs(void **state) {
    ew_task *t = *state;
    const ew_dataset *odd[] = {
        dataset_of(t, "1"),
        labelled(t, dataset_of(t, "1-1")),
        labelled(t, dataset_of(t, "1-2")),
        labelled(t, dataset_of(t, "1 2 3 4 5 6 7 8")),
        labelled(t, dataset_of(t, "1-2 1-3 1-4 1-5 1-6 1-7 1-8 1-9 1-10 1-11 1-12")),
        labelled(t, dataset_of(t, "1>2:2 2>3:0 3>3:1 3>4:1e-9 1>2:5 5>6:1e9 6>5 7")),
        labelled(t, dataset_of(t, "1-2:1e-323 2-3:5e-324 3-1:5e-324")),
        labelled(t, dataset_of(t, "1-2:1e150 1-2:1e150 2-3:5e-324 3-1:1e-200 3-4:1e150 4-5:1 5-1:1e-300")),
        labelled(t, dataset_of(t, "1-2:1e308 2-3:1e308 3-1:1e308")),
        labelled(t, dataset_of(t, "1-2:0 2-3:0 3-1:0 3-4:1")),
        with_dated_labels(t, dataset_of(t, "1>1:1e308 1>2:5e-324 2>1:0 1>2:1e308 2>3:1 3>1:1e150 1>1:2 3>2:1e308")),
        labelled(t, random_dataset(t, 1, 600, 0)),
        labelled(t, random_dataset(t, 3, 600, DIRECTED | WEIGHTED)),
        collection(t, 12),
        collection(t, 70)};
    for (size_t i = 0; i < ew_catalog_size(); i++)
        for (size_t g = 0; g < EW_COUNT(odd) && !needs_a_job(ew_catalog_entry(i)); g++) {
            ew_scope scope = ew_scope_open(t);
            ew_result result, predicted;
            trial r = {ew_catalog_entry(i), odd[g], query_for(t, ew_catalog_entry(i))};
            if (check_trial(t, &r, &result) && r.algorithm->apply) {
                trial applying = prediction(&r, &result);
                require(check_trial(t, &applying, &predicted), "%s's model does not apply to its own graph",
                        r.algorithm->name);
            }
            if (odd[g]->weight && ew_param_find((ew_param_lists){ew_own_params(r.algorithm), NULL}, "length")) {
                r.query = ew_format(t, "length=weight&%s", r.query);
                check_trial(t, &r, &result);
            }
            ew_scope_close(t, scope);
        }
}

/* The result as a reader sees it, with ids in place of the numbers of nodes; or the error. */
static const char *outcome_of(ew_task *t, const trial *r, ew_result *result, bool *succeeded) {
    ew_printer p = {t};
    *succeeded = run_trial(t, r, result) == EW_OK;
    if (!*succeeded) {
        ew_error error = t->error;
        ew_task_recover(t);
        return ew_format(t, "%s", error.detail);
    }
    for (const ew_column *c = result->table.columns; c < result->table.columns + result->table.count; c++)
        for (size_t row = 0; row < result->table.rows; row++) {
            ew_print(&p, row ? " " : c->name);
            ew_print_json_cell(&p, c, row);
        }
    return ew_format(t, "%.*s %s", (int)p.text.size, p.text.size ? (char *)p.text.data : "",
                     ew_json_print(t, result->summary));
}

static bool check_filtered(ew_task *t, trial whole, const char *filters, const trial *copied, ew_result results[2]) {
    bool succeeded;
    whole.query = ew_format(t, "%s&%s", filters, whole.query);
    const char *got = outcome_of(t, &whole, &results[0], &succeeded);
    const char *expected = outcome_of(t, copied, &results[1], &succeeded);
    require(strcmp(got, expected) == 0, "%s?%s gives\n%.500s\nand not\n%.500s", whole.algorithm->name, whole.query, got,
            expected);
    return succeeded;
}

static void a_filtered_run_equals_the_run_on_just_those_rows(void **state) {
    ew_task *t = *state;
    for (size_t i = 0; i < ew_catalog_size(); i++)
        for (uint64_t seed = 0; seed < SIZED(6, 2) && !needs_a_job(ew_catalog_entry(i)); seed++) {
            ew_scope scope = ew_scope_open(t);
            const ew_algorithm *a = ew_catalog_entry(i);
            ew_dataset d = seed % 3 == 0   ? *sample_for(t, a)
                           : seed % 3 == 1 ? *collection(t, 30)
                                           : *labelled(t, random_dataset(t, seed, 90, DIRECTED | WEIGHTED));
            int for_nodes = seed < 3, for_members = d.members.rows ? 2 : 0;
            const char *filters =
                ew_format(t, "edge_filter=%s%s%s", seed % 2 ? "lot >= 2" : "lot NOT IN (0, 1)",
                          for_nodes ? "&node_filter=lot > 0" : "", for_members ? "&member_filter=lot > 1" : "");
            trial whole = {a, &d, query_for(t, a)}, copied = whole;
            ew_result results[2], predicted[2];
            copied.dataset = draw_lots(t, &d, seed, for_nodes, 2, for_members);
            if (check_filtered(t, whole, filters, &copied, results) && a->apply) {
                trial applying = prediction(&copied, &results[1]);
                assert_true(check_filtered(t, prediction(&whole, &results[0]), filters, &applying, predicted));
            }
            ew_scope_close(t, scope);
        }
}

static ew_status run_for_faults(ew_task *t, const void *context) {
    return run_trial(t, context, &(ew_result){0});
}

static void entries_survive_failing_allocations_and_cancellation(void **state) {
    ew_task *t = *state;
    for (size_t i = 0; i < ew_catalog_size(); i++) {
        const ew_algorithm *algorithm = ew_catalog_entry(i);
        if (needs_a_job(algorithm))
            continue;
        ew_result result;
        trial r = {algorithm, sample_for(t, algorithm), query_for(t, algorithm)};
        require(run_trial(t, &r, &result) == EW_OK, "the example of %s fails: %s", algorithm->name, t->error.detail);
        sweep_faults(run_for_faults, &r);
        if (algorithm->apply) {
            trial applying = prediction(&r, &result);
            sweep_faults(run_for_faults, &applying);
        }
    }
}

static void entries_are_described(void **state) {
    ew_task *t = *state;
    for (size_t i = 0; i < ew_catalog_size(); i++) {
        const ew_algorithm *a = ew_catalog_entry(i);
        require(a->summary && a->details && a->columns && ew_catalog_find(a->name) == a, "%s is incomplete", a->name);
        assert_true(ew_choice_index("nodes|links|graphs|embeddings|spectra|learning", a->group) >= 0);
        for (const ew_param *p = ew_own_params(a); p->name; p++) {
            json_t *resolved;
            require(p->help && !ew_param_find((ew_param_lists){ew_common_params, NULL}, p->name), "%s: %s", a->name,
                    p->name);
            if (p->default_value)
                assert_ok(ew_params_resolve(t, (ew_param_lists){(ew_param[]){*p, {0}}, NULL}, NULL, &resolved));
        }
    }
}

UNIT_TESTS(UNIT_TEST(a_filtered_run_equals_the_run_on_just_those_rows), UNIT_TEST(entries_are_described),
           UNIT_TEST(entries_cope_with_odd_graphs), UNIT_TEST(entries_survive_failing_allocations_and_cancellation))
