#include "core/learn/tasks/edge_model.h"

#include <stdatomic.h>

#include "core/learn/features/categories.h"
#include "core/learn/features/float_block.h"
#include "core/learn/model/stored_scaling.h"
#include "core/learn/tasks/unlabeled.h"
#include "core/table/time_span.h"

enum { OWN, HISTORY, SCALED_HISTORY, BLOCKS };
static const char *const BLOCK_NAMES[] = {"own", "history", "scaled_history", NULL};

enum { EDGES_A_BATCH = 1 << 14 };

const ew_candidate ew_edge_candidates[2] = {{"linear", &ew_linear_estimator, 1 << OWN | 1 << SCALED_HISTORY},
                                            {"trees", &ew_trees_estimator, 1 << OWN | 1 << HISTORY}};

/* The class that a measure counts. */
static ew_text class_of_measure(const ew_edge_model *model, unsigned measure) {
    const ew_classes *c = &model->classes;
    return ew_string(&c->names, c->positive != EW_NONE ? c->positive : measure - model->spec.amounts);
}

ew_status ew_count_edge_classes(ew_task *t, ew_edge_model *model) {
    ew_edge_history_spec *spec = &model->spec;
    bool binary = model->classes.positive != EW_NONE;
    spec->measures = spec->amounts + (binary ? 1 : EW_MIN(model->classes.names.count, EW_MAX_COUNTED_CLASSES));
    for (unsigned m = spec->amounts; m < spec->measures; m++)
        spec->names[m] = binary ? model->label : ew_format(t, "%s_%s", model->label, class_of_measure(model, m).bytes);
    return ew_check(t);
}

ew_status ew_edge_model_save(ew_task *t, const ew_edge_model *model, ew_model m) {
    const ew_edge_history_spec *spec = &model->spec;
    const double *windows = ew_copy(t, spec->windows, sizeof spec->windows);
    ew_model history = ew_submodel(m, "history");
    ew_string_list amounts = {0};
    EW_TRY(windows ? EW_OK : ew_failure(t));
    for (unsigned i = 0; i < spec->amounts; i++)
        EW_TRY(ew_list_string(t, &amounts, ew_text_of(spec->names[i])));
    EW_TRY(ew_model_put_text(t, history, "time", model->time));
    EW_TRY(ew_model_put_text(t, history, "label", model->label));
    EW_TRY(ew_model_put_flag(t, history, "unlabeled_negative", model->unlabeled_negative));
    EW_TRY(ew_model_put_number(t, history, "label_delay", spec->label_delay));
    EW_TRY(ew_model_put_number(t, history, "ticks_a_second", spec->ticks_a_second));
    EW_TRY(ew_model_put_array(t, history, "windows", (ew_array){EW_ARRAY_F64, spec->window_count, 1, windows}));
    EW_TRY(ew_model_put_strings(t, history, "amounts", ew_listed(&amounts)));
    EW_TRY(ew_table_encoding_save(t, &model->own, ew_submodel(m, "own")));
    EW_TRY(ew_scaling_save(t, &model->scaling, ew_submodel(m, "scaling")));
    return ew_ensemble_save(t, &model->ensemble, BLOCK_NAMES, ew_submodel(m, "ensemble"));
}

ew_status ew_edge_model_load(ew_task *t, ew_model m, ew_edge_model *model) {
    ew_edge_history_spec *spec = &model->spec;
    ew_model history = ew_submodel(m, "history");
    ew_array windows = {EW_ARRAY_F64, EW_ANY_SIZE, 1};
    ew_strings amounts;
    *model = (ew_edge_model){0};
    EW_TRY(ew_model_get_text(t, history, "time", &model->time));
    EW_TRY(ew_model_get_text(t, history, "label", &model->label));
    EW_TRY(ew_model_get_flag(t, history, "unlabeled_negative", &model->unlabeled_negative));
    EW_TRY(ew_model_get_number(t, history, "label_delay", &spec->label_delay));
    EW_TRY(ew_model_get_number(t, history, "ticks_a_second", &spec->ticks_a_second));
    EW_TRY(ew_model_get_array(t, history, "windows", &windows));
    EW_TRY(ew_model_get_strings(t, history, "amounts", &amounts));
    if (windows.rows > EW_MAX_HISTORY_WINDOWS || amounts.count > EW_MAX_AMOUNTS)
        return ew_model_damaged(t, history, amounts.count > EW_MAX_AMOUNTS ? "amounts" : "windows", "is too long");
    for (; spec->window_count < windows.rows; spec->window_count++)
        spec->windows[spec->window_count] = ((const double *)windows.data)[spec->window_count];
    for (; spec->amounts < amounts.count; spec->amounts++)
        spec->names[spec->amounts] = ew_string(&amounts, spec->amounts).bytes;
    EW_TRY(ew_classes_load(t, m, &model->classes));
    EW_TRY(ew_count_edge_classes(t, model));
    EW_TRY(ew_table_encoding_load(t, ew_submodel(m, "own"), &model->own));
    EW_TRY(ew_scaling_load(t, ew_submodel(m, "scaling"), EW_ANY_SIZE, &model->scaling));
    return ew_ensemble_load(t, ew_submodel(m, "ensemble"), BLOCK_NAMES, &model->ensemble);
}

static bool reads_column(const ew_edge_model *model, const char *name) {
    for (uint32_t i = 0; i < model->own.count; i++)
        if (strcmp(name, model->own.encoders[i].column) == 0)
            return true;
    return strcmp(name, model->time) == 0 || strcmp(name, model->label) == 0;
}

ew_status ew_load_edges_for(ew_task *t, const ew_edge_model *model, const ew_dataset *d, ew_dataset *loaded) {
    *loaded = *d;
    loaded->edges = (ew_table){d->edges.rows};
    for (uint32_t i = 0; i < d->edges.count; i++)
        if (i < 2 || reads_column(model, d->edges.columns[i].name))
            EW_TRY(ew_table_add(t, &loaded->edges, d->edges.columns[i]));
    return ew_columns_load(t, &loaded->edges);
}

ew_status ew_edges_at_nodes(ew_task *t, const ew_dataset *d, const ew_node *nodes, size_t count, size_t **rows,
                            ew_table *edges) {
    const ew_node *sources = ew_sources(d), *targets = ew_targets(d);
    ew_buffer found = {0};
    bool *listed;
    EW_NEW(t, listed, d->nodes.rows);
    for (size_t i = 0; i < count; i++)
        if (nodes[i] != EW_NONE)
            listed[nodes[i]] = true;
    EW_TRY(ew_buffer_reserve(t, &found, 0));
    for (size_t row = 0; row < d->edges.rows; row++)
        if (listed[sources[row]] || listed[targets[row]])
            EW_PUSH(t, &found, size_t, row);
    *rows = found.data;
    return ew_table_take(t, &d->edges, *rows, found.size / sizeof(size_t), edges);
}

static ew_status read_numbers(ew_task *t, const ew_table *edges, const char *name, const double **numbers) {
    const ew_column *c = ew_table_find(edges, name);
    return c ? ew_column_numbers(t, c, edges->rows, numbers)
             : ew_fail(t, EW_INVALID_INPUT, "The model needs the edge column '%s', which this graph lacks.", name);
}

/* The ends, the times and the amounts. */
static ew_status read_edges(ew_task *t, const ew_edge_model *model, const ew_table *table, ew_node nodes,
                            ew_dated_edges *edges) {
    *edges = (ew_dated_edges){table->rows, nodes, table->columns[0].values, table->columns[1].values};
    EW_TRY(read_numbers(t, table, model->time, &edges->times));
    for (; edges->measures < model->spec.amounts; edges->measures++)
        EW_TRY(read_numbers(t, table, model->spec.names[edges->measures], &edges->values[edges->measures]));
    return EW_OK;
}

static ew_status add_labels(ew_task *t, const ew_edge_model *model, const ew_table *table, ew_dated_edges *edges) {
    const ew_column *label = ew_table_find(table, model->label);
    bool labelled = label && label->shape == EW_SCALAR;
    ew_column text;
    if (labelled)
        EW_TRY(ew_column_as_text(t, label, table->rows, &text));
    for (; edges->measures < model->spec.measures; edges->measures++) {
        ew_text counted = class_of_measure(model, edges->measures);
        double *values, unknown = model->unlabeled_negative ? 0 : NAN;
        EW_NEW(t, values, table->rows);
        for (size_t row = 0; row < table->rows; row++)
            values[row] = labelled && !ew_is_unlabeled(&text, row)
                              ? ew_text_equal(ew_class_name_in(ew_element_text(&text, row)), counted)
                              : unknown;
        edges->values[edges->measures] = values;
        EW_TRY(ew_check(t));
    }
    return EW_OK;
}

typedef struct {
    const ew_edge_model *model;
    const ew_dataset *dataset;
} history_source;

static ew_status build_from(ew_task *scratch, ew_task *t, const history_source *s, ew_edge_history *history) {
    ew_dated_edges edges;
    ew_dataset d;
    EW_TRY(ew_load_edges_for(scratch, s->model, s->dataset, &d));
    EW_TRY(read_edges(scratch, s->model, &d.edges, d.node_ids.count, &edges));
    EW_TRY(add_labels(scratch, s->model, &d.edges, &edges));
    return ew_edge_history_build(t, &edges, history);
}

static ew_status build_history(ew_task *t, const void *source, const void **value) {
    ew_edge_history *history;
    ew_task scratch;
    EW_NEW(t, history, 1);
    *value = history;
    ew_task_open_child(&scratch, t);
    ew_status status = build_from(&scratch, t, source, history);
    ew_task_close(&scratch);
    return status;
}

/* The windows and the delay are no part of a history, so models that differ only in those share one. */
static ew_status name_history(ew_task *t, const ew_edge_model *model, ew_buffer *key) {
    const ew_edge_history_spec *spec = &model->spec;
    EW_TRY(ew_buffer_printf(t, key, "history %d %u %zu:%s%zu:%s", model->unlabeled_negative, spec->amounts,
                            strlen(model->time), model->time, strlen(model->label), model->label));
    for (unsigned m = 0; m < spec->measures; m++) {
        const char *name = m < spec->amounts ? spec->names[m] : class_of_measure(model, m).bytes;
        EW_TRY(ew_buffer_printf(t, key, "%zu:%s", strlen(name), name));
    }
    return EW_OK;
}

static ew_status find_history(ew_task *t, const ew_edge_model *model, const ew_dataset *d,
                              const ew_edge_history **history) {
    ew_buffer key = {0};
    EW_TRY(name_history(t, model, &key));
    return ew_remember_with_edges(t, d, key.data, build_history, &(history_source){model, d}, (const void **)history);
}

static ew_status build_counter(ew_task *t, const void *context, const void **value) {
    atomic_uint *counter;
    EW_NEW(t, counter, 1);
    *value = counter;
    return EW_OK;
}

/* A graph that was written to may soon be again, as when each payment is scored and then stored. A history of all nodes
 * would then be built for one request, so the first few on such a revision make one of their own nodes alone. */
static ew_status expects_reuse(ew_task *t, const ew_edge_model *model, const ew_dataset *d, bool *reused) {
    enum { FIRST_REQUESTS = 3 };
    const void *history = NULL, *requests;
    ew_buffer key = {0};
    *reused = d->memo.get != NULL;
    if (!*reused || d->revision == d->origin)
        return EW_OK;
    EW_TRY(name_history(t, model, &key));
    EW_TRY(ew_remember_with_edges(t, d, key.data, NULL, NULL, &history));
    EW_TRY(ew_remember_with_edges(t, d, "history requests", build_counter, NULL, &requests));
    *reused = history || atomic_fetch_add((atomic_uint *)requests, 1) >= FIRST_REQUESTS;
    return EW_OK;
}

/* A history that is complete for these nodes, of which any may be EW_NONE. */
static ew_status find_history_of(ew_task *t, const ew_edge_model *model, const ew_dataset *d, const ew_node *nodes,
                                 size_t count, const ew_edge_history **history) {
    ew_edge_history *own;
    ew_dataset all, part;
    const double *times;
    size_t *rows;
    bool reused;
    EW_TRY(expects_reuse(t, model, d, &reused));
    if (reused)
        return find_history(t, model, d, history);
    EW_TRY(ew_load_edges_for(t, model, d, &all));
    part = all;
    EW_TRY(ew_edges_at_nodes(t, &all, nodes, count, &rows, &part.edges));
    EW_TRY(build_history(t, &(history_source){model, &part}, (const void **)&own));
    EW_TRY(read_numbers(t, &all.edges, model->time, &times));
    for (size_t row = 0; row < all.edges.rows; row++)
        if (times[row] > own->latest && isfinite(times[row]))
            own->latest = times[row];
    *history = own;
    return EW_OK;
}

static ew_status describe_rows(ew_task *t, const ew_edge_model *model, const ew_edge_history *history,
                               const ew_table *all, const size_t *rows, size_t count, ew_described_edges *described) {
    ew_dated_edges edges;
    *described = (ew_described_edges){*all, {count}};
    if (rows)
        EW_TRY(ew_table_take(t, all, rows, count, &described->columns));
    EW_TRY(read_edges(t, model, &described->columns, history->nodes, &edges));
    return ew_history_features(t, &model->spec, history, &edges, &described->past);
}

ew_status ew_describe_stored_edges(ew_task *t, const ew_edge_model *model, const ew_dataset *d, const size_t *rows,
                                   size_t count, ew_described_edges *described) {
    const ew_edge_history *history;
    EW_TRY(find_history(t, model, d, &history));
    return describe_rows(t, model, history, &d->edges, rows, count, described);
}

static ew_status date_the_undated(ew_task *t, double latest, ew_dated_edges *edges) {
    double *times;
    size_t undated = 0;
    EW_NEW(t, times, edges->count);
    for (size_t i = 0; i < edges->count; i++)
        latest = fmax(latest, edges->times[i]);
    for (size_t i = 0; i < edges->count; i++) {
        undated += isnan(edges->times[i]) != 0;
        times[i] = isnan(edges->times[i]) && isfinite(latest) ? ew_time_after(latest, latest == floor(latest))
                                                              : edges->times[i];
    }
    edges->times = times;
    return undated ? ew_note(t, "%zu of %zu edges have no time, and were scored as if they came just after the latest.",
                             undated, edges->count)
                   : EW_OK;
}

ew_status ew_describe_new_edges(ew_task *t, const ew_edge_model *model, const ew_dataset *d, const ew_table *edges,
                                ew_described_edges *described) {
    const ew_strings *ids = &edges->columns[0].strings;
    const ew_edge_history *history;
    ew_added_edges added;
    ew_dictionary index;
    ew_node *stored;
    EW_TRY(ew_node_index(t, d, &index));
    EW_NEW(t, stored, ids->count);
    ew_dictionary_find_all(&index, ids, stored);
    added.stored = stored;
    EW_TRY(find_history_of(t, model, d, stored, ids->count, &history));
    EW_TRY(read_edges(t, model, edges, ids->count, &added.edges));
    EW_TRY(add_labels(t, model, edges, &added.edges));
    EW_TRY(date_the_undated(t, history->latest, &added.edges));
    *described = (ew_described_edges){*edges, {edges->rows}};
    return ew_added_edge_features(t, &model->spec, history, &added, &described->past);
}

typedef struct {
    const ew_edge_model *model;
    const ew_described_edges *edges;
} block_source;

static ew_status make_block(ew_task *t, const void *context, unsigned block, ew_feature_block *made) {
    const block_source *s = context;
    const ew_table_encoding *own = &s->model->own;
    if (block != OWN)
        return ew_block_of_floats(t, &s->edges->past, block == SCALED_HISTORY ? &s->model->scaling : NULL, made);
    made->names.count = own->count;
    EW_NEW(t, made->names.items, own->count);
    for (size_t i = 0; i < own->count; i++)
        made->names.items[i] = (ew_feature_name){own->encoders[i].column, own->encoders[i].width};
    return ew_table_features(t, own, &s->edges->columns, &made->x);
}

ew_status ew_open_edge_blocks(ew_task *t, const ew_edge_model *model, const ew_described_edges *edges,
                              ew_block_store **store) {
    const ew_scaling *own = &model->own.scaling;
    size_t rows = edges->past.rows, width = edges->past.count;
    if (width != model->scaling.width)
        return ew_fail(t, EW_INTERNAL, "The model is damaged: it was fitted to other features. Train it again.");
    ew_block_maker maker = {rows, make_block, ew_copy(t, &(block_source){model, edges}, sizeof(block_source)),
                            .columns = {own->width, width, width}};
    for (unsigned b = 0; b < BLOCKS; b++)
        maker.bytes[b] = rows * sizeof(float) * (b == OWN && own->sparse ? 2 * model->own.count : maker.columns[b]);
    maker.reserved = maker.bytes[HISTORY];
    return maker.context ? ew_block_store_open(t, &maker, store) : ew_failure(t);
}

ew_status ew_edge_logits(ew_task *t, const ew_edge_model *model, const ew_described_edges *edges, ew_matrix *logits) {
    ew_block_store *store;
    ew_matrix scores;
    EW_TRY(ew_open_edge_blocks(t, model, edges, &store));
    EW_TRY(ew_ensemble_apply(t, &model->ensemble, store, &scores));
    return ew_logits_of_scores(t, &scores, logits);
}

ew_status ew_stored_edge_logits(ew_task *t, const ew_edge_model *model, const ew_dataset *d, const size_t *rows,
                                size_t count, ew_matrix *logits) {
    const ew_edge_history *history;
    size_t *batch;
    EW_TRY(find_history(t, model, d, &history));
    EW_TRY(ew_matrix_new(t, count, model->classes.names.count, logits));
    EW_NEW(t, batch, EW_MIN(count, EDGES_A_BATCH));
    ew_phases phases = ew_phases_begin(t, (double)count);
    for (size_t first = 0, size; first < count; first += size) {
        ew_scope scope = ew_scope_open(t);
        ew_described_edges edges;
        ew_matrix part;
        size = EW_MIN(count - first, EDGES_A_BATCH);
        ew_phase(&phases, "predicting", (double)size);
        for (size_t i = 0; i < size; i++)
            batch[i] = rows ? rows[first + i] : first + i;
        EW_TRY(describe_rows(t, model, history, &d->edges, batch, size, &edges));
        EW_TRY(ew_edge_logits(t, model, &edges, &part));
        if (part.columns != logits->columns)
            return ew_fail(t, EW_INTERNAL, "The model is damaged: it was fitted to other classes. Train it again.");
        memcpy(ew_matrix_row(logits, first), part.values, size * part.columns * sizeof *part.values);
        ew_scope_close(t, scope);
    }
    ew_phases_end(&phases);
    return EW_OK;
}
