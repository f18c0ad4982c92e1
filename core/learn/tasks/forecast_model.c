#include "core/learn/tasks/forecast_model.h"

#include <assert.h>

#include "core/learn/ensemble/example_sample.h"
#include "core/learn/ensemble/matrix_ensemble.h"
#include "core/learn/features/categories.h"
#include "core/learn/features/float_block.h"
#include "core/learn/model/stored_scaling.h"
#include "core/learn/tasks/classes.h"
#include "core/learn/tasks/past_features.h"
#include "core/learn/tasks/unlabeled.h"
#include "core/table/parse.h"

/* Trees take the dated features as they are, for the rare cases lie in the tails that scaling clips. */
enum { TIMELESS, DATED, SCALED_DATED, BLOCKS };
static const char *const BLOCK_NAMES[] = {"timeless", "dated", "scaled_dated", NULL};

enum { NODES_A_BATCH = 1 << 15 };

ew_status ew_forecast_model_save(ew_task *t, const ew_forecast_model *model, ew_model m) {
    ew_model own = ew_submodel(m, "forecast");
    EW_TRY(ew_model_put_flag(t, own, "automatic", model->automatic));
    EW_TRY(ew_model_put_flag(t, own, "events", model->events));
    EW_TRY(ew_model_put_flag(t, own, "numbers", model->numbers));
    EW_TRY(ew_model_put_strings(t, own, "classes", model->classes));
    EW_TRY(ew_model_put_number(t, own, "horizon", model->horizon));
    EW_TRY(ew_model_put_number(t, own, "ticks_a_second", model->ticks_a_second));
    EW_TRY(ew_model_put_number(t, own, "clock", model->clock));
    EW_TRY(ew_model_put_strings(t, own, "types", model->types));
    EW_TRY(ew_model_put_strings(t, own, "names", model->names));
    if (model->names.count)
        EW_TRY(ew_scaling_save(t, &model->scaling, ew_submodel(own, "scaling")));
    return ew_ensemble_save(t, &model->ensemble, BLOCK_NAMES, ew_submodel(m, "ensemble"));
}

ew_status ew_forecast_model_load(ew_task *t, ew_model m, ew_forecast_model *model) {
    ew_model own = ew_submodel(m, "forecast");
    *model = (ew_forecast_model){0};
    EW_TRY(ew_model_get_flag(t, own, "automatic", &model->automatic));
    EW_TRY(ew_model_get_flag(t, own, "events", &model->events));
    EW_TRY(ew_model_get_flag(t, own, "numbers", &model->numbers));
    EW_TRY(ew_model_get_strings(t, own, "classes", &model->classes));
    EW_TRY(ew_model_get_number(t, own, "horizon", &model->horizon));
    EW_TRY(ew_model_get_number(t, own, "ticks_a_second", &model->ticks_a_second));
    EW_TRY(ew_model_get_number(t, own, "clock", &model->clock));
    EW_TRY(ew_model_get_strings(t, own, "types", &model->types));
    EW_TRY(ew_model_get_strings(t, own, "names", &model->names));
    if (model->names.count)
        EW_TRY(ew_scaling_load(t, ew_submodel(own, "scaling"), model->names.count, &model->scaling));
    return ew_ensemble_load(t, ew_submodel(m, "ensemble"), BLOCK_NAMES, &model->ensemble);
}

/* Labels. */

static ew_status add_label_columns(ew_task *t, const ew_forecast_model *model, ew_table *labels) {
    if (model->numbers || model->events)
        return ew_table_add_scalars(t, labels, "label", EW_F64) ? EW_OK : ew_failure(t);
    for (uint32_t c = 0; c < model->classes.count; c++) {
        const char *name = ew_format(t, "label=%s", ew_string(&model->classes, c).bytes);
        if (!name || !ew_table_add_scalars(t, labels, name, EW_F64))
            return ew_failure(t);
    }
    return EW_OK;
}

/* Sets the row of a node that has a label, and gives its outcome. */
static ew_outcome read_label(const ew_forecast_model *model, ew_text cell, ew_node u, const ew_table *labels) {
    assert(labels->count == (model->numbers ? 1 : model->classes.count));
    if (model->numbers) {
        double *number = (double *)labels->columns[0].values + u;
        if (!ew_parse_number(cell, number))
            *number = NAN;
        return EW_OUTCOME_LABELLED;
    }
    uint32_t class = ew_strings_scan(&model->classes, cell);
    if (class < labels->count)
        ((double *)labels->columns[class].values)[u] = 1;
    return model->events && class == EW_NONE ? EW_OUTCOME_NEGATIVE : EW_OUTCOME_LABELLED;
}

ew_status ew_read_outcomes(ew_task *t, const ew_forecast_model *model, const ew_column *label, bool unlabeled_negative,
                           ew_forecast_source *source) {
    const ew_chronology *line = &source->outcomes.line;
    size_t n = line->dataset->nodes.rows, undated = 0;
    uint8_t *outcome;
    ew_column text;
    source->labels = (ew_table){n};
    EW_TRY(add_label_columns(t, model, &source->labels));
    if (label)
        EW_TRY(ew_column_as_text(t, label, n, &text));
    EW_NEW(t, outcome, n);
    for (ew_node u = 0; u < n; u++) {
        if (label && !ew_is_unlabeled(&text, u)) {
            outcome[u] = (uint8_t)read_label(model, ew_class_name_in(ew_element_text(&text, u)), u, &source->labels);
            undated += outcome[u] == EW_OUTCOME_LABELLED && isnan(line->labelled[u]);
            continue;
        }
        outcome[u] = unlabeled_negative ? EW_OUTCOME_NEGATIVE : EW_OUTCOME_UNKNOWN;
        for (uint32_t i = 0; i < source->labels.count && !model->events; i++)
            ((double *)source->labels.columns[i].values)[u] = NAN;
    }
    source->outcomes.events = model->events;
    source->outcomes.outcome = outcome;
    return undated ? ew_note(t,
                             "%zu %s have no time in 'label_time'. They are no examples, no feature sees them, and "
                             "they are not scored.",
                             undated, model->events ? "positives" : "labels")
                   : EW_OK;
}

/* Features. */

/* All dated features of the nodes that had appeared, on a task of their own. */
typedef struct {
    ew_task task;
    ew_past past;
    ew_table features;
} measured_cut;

static void close_cut(void *cut) {
    ew_task_close(&((measured_cut *)cut)->task);
}

/* The cut is closed with the task's present scope. */
static ew_status open_cut(ew_task *t, const ew_forecast_model *model, const ew_forecast_source *source, double cut,
                          measured_cut **opened) {
    ew_chronology line = source->outcomes.line;
    ew_dataset bare = *line.dataset;
    EW_NEW(t, *opened, 1);
    ew_task_open_child(&(*opened)->task, t);
    EW_TRY(ew_defer(t, close_cut, *opened));
    if (!source->add_named) { /* only named features can read node columns, which are then not copied */
        bare.nodes.count = 1;
        bare.members.rows = 0;
        line.dataset = &bare;
    }
    return ew_past_at(&(*opened)->task, &line, cut, model->clock, &(*opened)->past);
}

static ew_status measure(const ew_forecast_model *model, const ew_forecast_source *source, measured_cut *m) {
    ew_past_description how = {source->direction,
                               source->weight,
                               model->types.count ? &model->types : NULL,
                               model->horizon,
                               model->ticks_a_second,
                               source->labels,
                               source->outcomes.line.labelled,
                               model->events ? 0 : NAN};
    m->features = (ew_table){m->past.dataset.nodes.rows};
    if (model->automatic)
        EW_TRY(ew_past_features(&m->task, &m->past, &how, &m->features));
    return source->add_named ? source->add_named(&m->task, source->context, &m->past, &m->features) : EW_OK;
}

static ew_status new_description(ew_task *t, const ew_forecast_model *model, const ew_node *nodes, size_t count,
                                 ew_described_nodes *described) {
    *described = (ew_described_nodes){nodes, {count}};
    for (uint32_t j = 0; j < model->names.count; j++)
        if (!ew_table_add_scalars(t, &described->dated, ew_string(&model->names, j).bytes, EW_F32))
            return ew_failure(t);
    return EW_OK;
}

static size_t place_in_past(const ew_past *past, ew_node u) {
    size_t low = 0;
    for (size_t high = past->dataset.nodes.rows; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(past->original[middle] <= u ? &low : &high) = middle;
    }
    return low;
}

/* Fills `count` rows of the description, from `first` on. */
static ew_status copy_features(ew_task *t, const measured_cut *m, size_t first, size_t count,
                               const ew_described_nodes *described) {
    size_t *places;
    EW_NEW(t, places, count);
    for (size_t i = 0; i < count; i++)
        places[i] = place_in_past(&m->past, described->nodes[first + i]);
    for (uint32_t j = 0; j < described->dated.count; j++) {
        const ew_column *to = &described->dated.columns[j], *from = ew_table_find(&m->features, to->name);
        for (size_t i = 0; i < count; i++) {
            float value = from && !ew_is_null(from, places[i]) ? (float)ew_element_number(from, places[i]) : NAN;
            ((float *)to->values)[first + i] = isfinite(value) ? value : NAN;
        }
        EW_TRY(ew_check(t));
    }
    ew_free(t, places);
    return EW_OK;
}

static ew_status note_lacking_features(ew_task *t, const ew_forecast_model *model, const ew_table *features) {
    const char *example = NULL;
    uint32_t lacking = 0;
    for (uint32_t j = 0; j < model->names.count; j++)
        if (!ew_table_find(features, ew_string(&model->names, j).bytes) && lacking++ == 0)
            example = ew_string(&model->names, j).bytes;
    return lacking
               ? ew_note(t, "The graph does not give %u of the model's features, such as '%s', so they count as empty.",
                         lacking, example)
               : EW_OK;
}

static ew_status measure_cut(ew_task *t, const ew_forecast_model *model, const ew_forecast_source *source, double cut,
                             measured_cut **m) {
    EW_TRY(open_cut(t, model, source, cut, m));
    EW_TRY(measure(model, source, *m));
    return cut == source->outcomes.line.now ? note_lacking_features(t, model, &(*m)->features) : EW_OK;
}

ew_status ew_describe_nodes(ew_task *t, const ew_forecast_model *model, const ew_forecast_source *source, double cut,
                            const ew_node *nodes, size_t count, ew_described_nodes *described) {
    measured_cut *m;
    EW_TRY(new_description(t, model, nodes, count, described));
    ew_scope scope = ew_scope_open(t);
    EW_TRY(measure_cut(t, model, source, cut, &m));
    EW_TRY(copy_features(t, m, 0, count, described));
    ew_scope_close(t, scope);
    return EW_OK;
}

/* Blocks. */

typedef struct {
    const ew_forecast_model *model;
    const ew_feature_block *timeless;
    ew_described_nodes described;
} block_source;

static ew_status make_block(ew_task *t, const void *context, unsigned block, ew_feature_block *made) {
    const block_source *s = context;
    const ew_table *dated = &s->described.dated;
    if (block != TIMELESS)
        return ew_block_of_floats(t, dated, block == SCALED_DATED ? &s->model->scaling : NULL, made);
    made->names = s->timeless->names;
    return ew_features_take(t, &s->timeless->x, s->described.nodes, dated->rows, &made->x);
}

ew_status ew_open_forecast_blocks(ew_task *t, const ew_forecast_model *model, const ew_forecast_source *source,
                                  const ew_described_nodes *described, ew_block_store **store) {
    const ew_features *timeless = &source->timeless.x;
    size_t rows = described->dated.rows, width = described->dated.count;
    block_source from = {model, &source->timeless, *described};
    ew_block_maker maker = {rows, make_block, ew_copy(t, &from, sizeof from), {timeless->columns, width, width}};
    for (unsigned b = 0; b < BLOCKS; b++)
        maker.bytes[b] = rows * sizeof(float) * maker.columns[b];
    if (timeless->is_sparse)
        maker.bytes[TIMELESS] =
            rows * sizeof(float) * 2 * (timeless->sparse.offsets[timeless->rows] / timeless->rows + 1);
    maker.reserved = maker.bytes[DATED];
    return maker.context ? ew_block_store_open(t, &maker, store) : ew_failure(t);
}

ew_status ew_forecast_scores(ew_task *t, const ew_forecast_model *model, const ew_forecast_source *source, double cut,
                             const ew_node *nodes, size_t count, size_t first, ew_matrix *scores) {
    ew_scope whole = ew_scope_open(t);
    measured_cut *m = NULL;
    if (count > 0)
        EW_TRY(measure_cut(t, model, source, cut, &m));
    for (size_t done = 0; done < count; done += NODES_A_BATCH) {
        ew_scope batch = ew_scope_open(t);
        size_t size = EW_MIN(count - done, NODES_A_BATCH);
        ew_described_nodes described;
        ew_block_store *store;
        ew_matrix part;
        EW_TRY(new_description(t, model, nodes + done, size, &described));
        EW_TRY(copy_features(t, m, 0, size, &described));
        EW_TRY(ew_open_forecast_blocks(t, model, source, &described, &store));
        EW_TRY(ew_ensemble_apply(t, &model->ensemble, store, &part));
        memcpy(ew_matrix_row(scores, first + done), part.values, size * part.columns * sizeof *part.values);
        ew_scope_close(t, batch);
    }
    ew_scope_close(t, whole);
    return EW_OK;
}

/* Fitting. */

/* Settles which features there are, by those of this cut. What it chooses belongs to `t`. */
static ew_status choose_features(ew_task *t, const ew_forecast_source *source, measured_cut *m,
                                 ew_forecast_model *model) {
    const ew_column *type = ew_edge_roles_of(&m->past.dataset).type;
    ew_string_list names = {0};
    if (type && model->automatic)
        EW_TRY(ew_commonest_categories(t, type, m->past.dataset.edges.rows, &model->types, NULL));
    EW_TRY(measure(model, source, m));
    for (uint32_t j = 0; j < m->features.count; j++)
        EW_TRY(ew_list_string(t, &names, ew_text_of(m->features.columns[j].name)));
    model->names = ew_listed(&names);
    return EW_OK;
}

/* It goes back from the latest period that has rows in the sample, which settles the features. */
static ew_status describe_sample(ew_task *t, const ew_forecast_source *source, const ew_periods *periods,
                                 const ew_example_sample *sample, ew_forecast_model *model,
                                 ew_described_nodes *described) {
    ew_node *nodes;
    EW_NEW(t, nodes, sample->count);
    for (size_t i = 0; i < sample->count; i++)
        nodes[i] = periods->node[sample->rows[i]];
    ew_phases phases = ew_phases_begin(t, (double)periods->count);
    for (size_t p = periods->count, end = sample->count, first = end; p-- > 0; end = first) {
        measured_cut *m;
        while (first > 0 && sample->rows[first - 1] >= periods->items[p].first)
            first--;
        ew_phase(&phases, NULL, 1);
        if (first == end)
            continue;
        EW_TRY(open_cut(t, model, source, periods->items[p].cut, &m));
        if (end == sample->count) {
            EW_TRY(choose_features(t, source, m, model));
            EW_TRY(new_description(t, model, nodes, sample->count, described));
        } else {
            EW_TRY(measure(model, source, m));
        }
        EW_TRY(copy_features(t, m, first, end - first, described));
        ew_scope_close(&m->task, 0);
    }
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_forecast_model_fit(ew_task *t, const ew_forecast_source *source, const ew_periods *periods,
                                const ew_examples *examples, ew_node_method method, uint64_t seed,
                                ew_forecast_model *model, ew_candidate_reports *reports, ew_block_store **sample) {
    ew_example_sample s;
    ew_described_nodes described = {0};
    ew_fitted_ensemble fitted;
    ew_candidate *candidates;
    uint8_t *fold;
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, "features", 1);
    EW_TRY(ew_sample_examples(t, examples, seed, &s));
    EW_TRY(describe_sample(t, source, periods, &s, model, &described));
    bool dated = model->names.count > 0, timeless = source->timeless.x.columns > 0;
    if (!dated && !timeless)
        return ew_fail_param(t, EW_INVALID_INPUT, "features", "The named features give no column of numbers.");
    if (dated)
        EW_TRY(ew_scaling_fit(t, &described.dated, EW_SCALE_ADAPTIVE, &model->scaling));
    EW_TRY(ew_open_forecast_blocks(t, model, source, &described, sample));

    ew_phase(&phases, "training", 1);
    EW_NEW(t, candidates, 2);
    candidates[0] = (ew_candidate){"linear", &ew_linear_estimator, timeless << TIMELESS | dated << SCALED_DATED};
    candidates[1] = (ew_candidate){"trees", &ew_trees_estimator, timeless << TIMELESS | dated << DATED};
    EW_TRY(ew_deal_example_folds(t, &s.examples, seed, &fold));
    ew_ensemble_options options = {&s.examples, fold, candidates + (method == EW_METHOD_TREES),
                                   method == EW_METHOD_AUTO ? 2 : 1, .seed = seed};
    EW_TRY(ew_ensemble_fit(t, &options, *sample, &fitted));
    ew_phases_end(&phases);
    model->ensemble = fitted.blend;
    *reports = fitted.reports;
    return EW_OK;
}
