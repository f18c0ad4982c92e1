/* Networks and graph classifiers predict the same once they are loaded, and a damaged one is refused. */
#include "core/gnn/network.h"
#include "core/learn/tasks/member_classification.h"
#include "core/learn/tasks/network_model.h"
#include "tests/support/unit.h"

/* A copy of the model in which one array lacks its last row. */
static ew_model with_short_array(ew_task *t, ew_model m, uint32_t shortened) {
    ew_model copy;
    assert_ok(ew_model_new(t, EW_MODEL_VERSION, &copy));
    for (uint32_t i = 0; i < ew_model_count(m); i++) {
        ew_array a = *ew_model_array_at(m, i);
        a.rows -= i == shortened;
        assert_ok(ew_model_put_array(t, copy, ew_model_name_at(m, i), a));
    }
    return copy;
}

enum { INPUTS = 3, CLASSES = 2 };

static ew_status take_all(ew_task *t, const void *context, const ew_node *nodes, size_t count, ew_features *x) {
    const ew_features *all = context;
    *x = *all;
    return nodes ? ew_features_take(t, all, nodes, count, x) : EW_OK;
}

static ew_status infer(ew_network *n, const ew_features *x, ew_inference *inference) {
    return ew_network_predict(n, (ew_feature_source){take_all, x}, NULL, x->rows, inference);
}

static void check_network(ew_task *t, ew_network_graph on, const ew_features *x, ew_architecture design) {
    ew_network made, loaded;
    ew_inference before, after;
    ew_model m;
    design.layers = 2;
    design.inputs = INPUTS;
    design.hidden = 5;
    design.outputs = CLASSES;
    assert_ok(ew_network_open_on(t, on, design, &made));
    assert_ok(ew_network_initialize(&made, 1));
    assert_ok(infer(&made, x, &before));
    assert_ok(ew_model_new(t, EW_MODEL_VERSION, &m));
    assert_ok(ew_network_save(t, &made, m));
    assert_ok(ew_network_load(t, m, on, CLASSES, &loaded));
    assert_memory_equal(made.weights, loaded.weights, made.size * sizeof *made.weights);
    assert_ok(infer(&loaded, x, &after));
    assert_memory_equal(before.outputs.values, after.outputs.values, x->rows * CLASSES * sizeof(float));

    ew_features narrow = ew_features_of((ew_matrix){x->rows, INPUTS - 1, x->dense.values});
    assert_refused(infer(&loaded, &narrow, &after), EW_INTERNAL, "network/inputs");
    assert_refused(ew_network_load(t, m, on, CLASSES + 1, &loaded), EW_INTERNAL, "network/outputs");
    for (uint32_t i = 0; i < ew_model_count(m); i++)
        assert_refused(ew_network_load(t, with_short_array(t, m, i), on, CLASSES, &loaded), EW_INTERNAL,
                       ew_model_name_at(m, i));
}

static void every_kind_of_network_is_loaded_whole_or_refused(void **state) {
    ew_task *t = *state;
    const ew_dataset *d = dataset_of(t, "a-b b-c c-d d-a a-c d-e f-g h");
    ew_network_graph on = {d, {EW_UNDIRECTED}, view_of(t, d)};
    ew_random random = {1};
    ew_matrix values;
    assert_ok(ew_matrix_new(t, on.graph->n, INPUTS, &values));
    for (size_t i = 0; i < values.rows * INPUTS; i++)
        values.values[i] = (float)random_normal(&random);
    ew_features x = ew_features_of(values);
    check_network(t, on, &x, (ew_architecture){&ew_gcn});
    check_network(t, on, &x, (ew_architecture){&ew_chebnet, .order = 2});
    check_network(t, on, &x, (ew_architecture){&ew_gat, .heads = 3});
    check_network(t, on, &x, (ew_architecture){&ew_spectral_cnn, .frequencies = 3});
    check_network(t, on, &x, (ew_architecture){&ew_spectral_cnn, .frequencies = 3, .smooth = true});
    const ew_layer_kind *const sampling[] = {&ew_sage_mean, &ew_sage_pool, &ew_sage_lstm};
    for (size_t i = 0; i < EW_COUNT(sampling); i++)
        check_network(t, on, &x,
                      (ew_architecture){sampling[i], .fanouts = {2, 3}, .batch_size = 4, .aggregate = 4,
                                        .sample_by_id = i != 1, .seed = 7});
}

enum { MEMBERS = 12, NODES_EACH = 4 };

/* A member's label is its number modulo 3, and says whether it is a path, a star or a cycle. */
static ew_dataset *paths_stars_and_cycles(ew_task *t) {
    static const char *const shapes[] = {"011223", "010203", "01122330"};
    ew_buffer edges = {0};
    for (int member = 0; member < MEMBERS; member++)
        for (const char *edge = shapes[member % 3]; *edge; edge += 2)
            assert_ok(ew_buffer_printf(t, &edges, "%d.%c-%d.%c ", member, edge[0], member, edge[1]));
    ew_dataset *d = dataset_of(t, edges.data);
    uint32_t *member_of = must_alloc(t, d->nodes.rows, sizeof *member_of);
    int64_t *label = must_alloc(t, MEMBERS, sizeof *label);
    for (ew_node u = 0; u < d->nodes.rows; u++) {
        member_of[u] = u / NODES_EACH;
        label[u / NODES_EACH] = u / NODES_EACH % 3;
    }
    d->members = (ew_table){.rows = MEMBERS};
    assert_ok(ew_table_add(t, &d->members, (ew_column){"label", EW_I64, .values = label}));
    assert_ok(ew_table_add(t, &d->nodes, (ew_column){"member", EW_MEMBER, .values = member_of}));
    return d;
}

static void check_graph_classifier(ew_task *t, const ew_dataset *d, ew_member_training training, size_t repeats) {
    ew_classification c;
    ew_member_report report;
    ew_member_model loaded;
    ew_model m;
    ew_table trained = {MEMBERS}, predicted = {MEMBERS};
    assert_ok(
        ew_classification_open(t, &(ew_classification_options){"member", MEMBERS, d->members.columns, .train = 1}, &c));
    training.dataset = d;
    training.graph = view_of(t, d);
    assert_ok(ew_model_new(t, EW_MODEL_VERSION, &m));
    assert_ok(ew_classify_members(t, &c, training, (ew_member_folds){2, repeats}, m, &trained, &report));
    assert_true(report.accuracy == 1);
    assert_ok(ew_member_model_load(t, m, c.classes.names.count, &loaded));
    assert_ok(ew_member_model_predict(t, &loaded, &c.classes, d, view_of(t, d), &predicted));
    assert_memory_equal(predicted.columns->values, d->members.columns->values, MEMBERS * sizeof(int64_t));
    for (uint32_t i = 0; i < ew_model_count(m); i++)
        if (strncmp(ew_model_name_at(m, i), "classes/", strlen("classes/")) != 0)
            assert_refused(ew_member_model_load(t, with_short_array(t, m, i), c.classes.names.count, &loaded),
                           EW_INTERNAL,
                           strstr(ew_model_name_at(m, i), "categories") ? "scaling" : ew_model_name_at(m, i));
    if (training.method != EW_MEMBER_SVM)
        return;
    const int32_t past_the_classes[] = {0, 1, 3};
    assert_ok(ew_model_put_array(t, m, "svm/classes", (ew_array){EW_ARRAY_I32, 3, 1, past_the_classes}));
    assert_refused(ew_member_model_load(t, m, c.classes.names.count, &loaded), EW_INTERNAL, "out of range");
}

static void a_graph_classifier_is_loaded_whole_or_refused(void **state) {
    ew_task *t = *state;
    const ew_dataset *d = paths_stars_and_cycles(t);
    ew_member_training training = {.method = EW_MEMBER_SVM, .kernel = {EW_KERNEL_WL, .node_labels = "none"}, true};
    check_graph_classifier(t, d, training, 1);
    training = (ew_member_training){.method = EW_MEMBER_SVM, .kernel = {EW_KERNEL_GRAPHLET, true, .shapes = {4, true}}};
    check_graph_classifier(t, d, training, 2);
    training.method = EW_MEMBER_NETWORK;
    training.network = (ew_member_network_settings){{&ew_gin, 1, .hidden = 16, .batch_size = 8}, {0.02F, .epochs = 40}};
    check_graph_classifier(t, d, training, 1);
}

UNIT_TESTS(UNIT_TEST(every_kind_of_network_is_loaded_whole_or_refused),
           UNIT_TEST(a_graph_classifier_is_loaded_whole_or_refused))
