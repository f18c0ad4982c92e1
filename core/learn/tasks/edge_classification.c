#include "core/learn/tasks/edge_classification.h"

#include "core/learn/ensemble/example_sample.h"
#include "core/learn/ensemble/matrix_ensemble.h"
#include "core/learn/features/categories.h"
#include "core/learn/recipe/leakage.h"
#include "core/learn/tasks/unlabeled.h"
#include "core/table/time_span.h"

enum { CHOSEN_WINDOWS = 4 };

/* Some edges, earliest first. */
typedef struct {
    const double *times; /* of all edges */
    uint32_t *rows;
    size_t count;
} dated_rows;

static double time_at(const dated_rows *e, size_t place) {
    return e->times[e->rows[place]];
}

static ew_status order_edges(ew_task *t, const ew_column *time, size_t rows, dated_rows *e) {
    EW_TRY(ew_column_numbers(t, time, rows, &e->times));
    EW_TRY(ew_rows_by_time(t, e->times, rows, &e->rows, &e->count));
    if (e->count == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "time", "No edge has a time: the column '%s' is empty.", time->name);
    if (e->count == rows)
        return EW_OK;
    return ew_note(t,
                   "%zu of %zu edges have no time. They are in no split and in no edge's past, and were scored from "
                   "their own columns alone.",
                   rows - e->count, rows);
}

/* An empty label says nothing until the delay has passed. So the latest edges leave `e`, the positives with the rest,
 * and their empty labels stay empty. */
static ew_status fill_labels(ew_task *t, const ew_edge_task_options *options, const ew_column *text, double delay,
                             dated_rows *e, ew_classification_options *task) {
    size_t dated = e->count, *taken;
    double latest = time_at(e, dated - 1);
    ew_column *filled;
    EW_NEW(t, filled, 2);
    EW_TRY(ew_fill_unlabeled(t, options->label, task->rows, &task->positive, filled));
    task->label = filled;
    while (e->count > 0 && time_at(e, e->count - 1) > latest - delay)
        e->count--;
    if (e->count == 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "label_delay",
                             "No edge is as old as the 'label_delay' of %s, so none is known to be negative.",
                             options->label_delay);
    if (e->count == dated)
        return EW_OK;
    EW_NEW(t, taken, task->rows);
    for (size_t row = 0; row < task->rows; row++)
        taken[row] = e->times[row] > latest - delay && ew_is_unlabeled(text, row) ? EW_NO_ROW : row;
    EW_TRY(ew_column_take(t, filled, taken, task->rows, filled + 1));
    task->label = filled + 1;
    ew_free(t, taken);
    return ew_note(t, "The %zu edges of the last %s are in no split, for their labels may be yet to come.",
                   dated - e->count, options->label_delay);
}

static ew_status keep_labelled(ew_task *t, const ew_column *text, dated_rows *e) {
    size_t kept = 0, alike = 0;
    for (size_t i = 0; i < e->count; i++)
        if (!ew_is_unlabeled(text, e->rows[i]))
            e->rows[kept++] = e->rows[i];
    while (alike < kept && ew_text_equal(ew_element_text(text, e->rows[alike]), ew_element_text(text, *e->rows)))
        alike++;
    if (kept > 0 && alike == kept && kept < e->count)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The column '%s' has only one class, '%.*s'. If the edges without a label are negative, "
                             "send unlabeled=negative.",
                             text->name, EW_SHOW(ew_element_text(text, *e->rows)));
    e->count = kept;
    return EW_OK;
}

/* The first place whose time has its middle at `place` or later, so that edges of one time stay together. It is after
 * the first time. */
static size_t boundary_near(const dated_rows *e, double place) {
    size_t begin = 0;
    for (size_t end = 0; begin < e->count; begin = end) {
        while (end < e->count && time_at(e, end) == time_at(e, begin))
            end++;
        if (begin > 0 && (double)(begin + end) / 2 >= place)
            break;
    }
    return begin;
}

/* A model that goes live at the place `test` cannot have learned from the labels that are pending then. *known counts
 * the others, unless a long delay leaves too few to make a model of. */
static ew_status count_known(ew_task *t, const ew_edge_task_options *options, const dated_rows *e, size_t test,
                             double delay, size_t *known) {
    enum { LEAST_PART = 5 };
    for (*known = test; test<e->count && * known> 0 && time_at(e, *known - 1) > time_at(e, test) - delay;)
        --*known;
    size_t pending = test - *known;
    if (pending == 0)
        return EW_OK;
    if (LEAST_PART * *known >= test)
        return ew_note(t,
                       "The %zu edges within the 'label_delay' of %s before the test period are in no split, for their "
                       "labels are pending when it begins.",
                       pending, options->label_delay);
    *known = test;
    return ew_note(t,
                   "The figures are in hindsight: with a 'label_delay' of %s, %zu of the %zu labels that train and "
                   "validate are still pending when the test period begins. A forecast takes a longer history.",
                   options->label_delay, pending, test);
}

/* The first time always trains, and the last tests. It leaves the training edges in `e`. */
static ew_status split_by_time(ew_task *t, const ew_edge_task_options *options, double delay, dated_rows *e,
                               ew_table *split) {
    double train = options->train, val_end = (1 + train) / 2;
    size_t known;
    uint8_t *roles;
    if (e->count == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "label", "No edge has both a time and a label in the column '%s'.",
                             options->label->name);
    if (train < 1 && time_at(e, 0) == time_at(e, e->count - 1))
        return ew_fail_param(t, EW_INVALID_INPUT, "time",
                             "The %zu labelled edges all have the same time in '%s', so none has a past, and they "
                             "cannot be split by time.",
                             e->count, options->time->name);
    size_t test = boundary_near(e, val_end * (double)e->count);
    while (train < 1 && (test == e->count || time_at(e, test - 1) == time_at(e, test)))
        test--;
    EW_TRY(count_known(t, options, e, test, delay, &known));
    size_t val = boundary_near(e, train * ((double)e->count - (double)(test - known) / val_end));
    val = EW_MIN(val, known);
    EW_NEW(t, roles, split->rows);
    memset(roles, EW_NO_ROLE, split->rows);
    for (size_t i = 0; i < e->count; i++)
        roles[e->rows[i]] = i < val ? EW_TRAIN : i < known ? EW_VAL : i < test ? EW_NO_ROLE : EW_TEST;
    e->count = val;
    return ew_add_split_column(t, roles, split);
}

/* The longest round spans that fit three times into the training period, but none so short that it would always be
 * empty. The period leaves out the first hundredth of the edges, among which a stray date would be. */
static void choose_windows(const dated_rows *training, ew_edge_history_spec *spec) {
    static const double SECONDS[] = {1, 10, 60, 600, 3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400, 3650 * 86400};
    enum { POWERS = 40 }; /* of 5, for times that are no dates */
    double period = time_at(training, training->count - 1) - time_at(training, training->count / 100), step = period;
    for (size_t i = 1; i < training->count; i++)
        if (time_at(training, i) > time_at(training, i - 1))
            step = fmin(step, time_at(training, i) - time_at(training, i - 1));
    bool dates = spec->ticks_a_second > 0;
    for (int i = dates ? (int)EW_COUNT(SECONDS) : POWERS; i-- > 0 && spec->window_count < CHOSEN_WINDOWS;) {
        double span = dates ? SECONDS[i] * spec->ticks_a_second : pow(5, i - POWERS / 2.0);
        if (span >= step && 3 * span <= period) {
            memmove(spec->windows + 1, spec->windows, spec->window_count++ * sizeof *spec->windows);
            spec->windows[0] = span;
        }
    }
}

static ew_status read_windows(ew_task *t, ew_names given, ew_edge_history_spec *spec) {
    if (given.count > EW_MAX_HISTORY_WINDOWS)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "windows", "'windows' takes at most %d spans.",
                             EW_MAX_HISTORY_WINDOWS);
    for (size_t i = 0; i < given.count; i++) {
        double span;
        unsigned at = 0;
        EW_TRY(ew_read_positive_span(t, "windows", given.items[i], spec->ticks_a_second, &span));
        while (at < spec->window_count && spec->windows[at] < span)
            at++;
        if (at < spec->window_count && spec->windows[at] == span)
            continue;
        memmove(spec->windows + at + 1, spec->windows + at, (spec->window_count++ - at) * sizeof span);
        spec->windows[at] = span;
    }
    return EW_OK;
}

static ew_status choose_amounts(ew_task *t, const ew_table *own, ew_edge_history_spec *spec) {
    for (const ew_column *c = own->columns; c < own->columns + own->count; c++) {
        if (c->shape != EW_SCALAR || c->categorical || !(ew_is_numeric(c->type) || c->type == EW_BOOL))
            continue;
        if (spec->amounts == EW_MAX_AMOUNTS)
            return ew_note(t,
                           "Only the first %d numeric columns are summed over earlier edges. From '%s' on, a column "
                           "describes its own edge alone.",
                           EW_MAX_AMOUNTS, c->name);
        spec->names[spec->amounts++] = c->name;
    }
    return EW_OK;
}

ew_status ew_edge_task_open(ew_task *t, const ew_dataset *d, const ew_edge_task_options *options, ew_edge_task *task) {
    ew_classification_options c = {"edge",
                                   d->edges.rows,
                                   options->label,
                                   EW_BARS_KEPT,
                                   .train = options->train,
                                   .positive = options->positive,
                                   .balanced = options->balanced};
    ew_edge_history_spec *spec = &task->model.spec;
    ew_table split = {c.rows};
    ew_column text;
    dated_rows e;
    if (options->label->shape != EW_SCALAR)
        return ew_fail_param(t, EW_INVALID_INPUT, "label", "The label '%s' holds vectors, and not one class an edge.",
                             options->label->name);
    task->model = (ew_edge_model){options->time->name, options->label->name, options->unlabeled_negative};
    EW_NEW(t, task->model.own.encoders, options->own.count); /* only their names, until they are fitted */
    for (uint32_t i = 0; i < options->own.count; i++)
        task->model.own.encoders[task->model.own.count++].column = options->own.columns[i].name;
    EW_TRY(ew_load_edges_for(t, &task->model, d, &task->dataset));
    EW_TRY(order_edges(t, options->time, c.rows, &e));
    spec->ticks_a_second = ew_ticks_a_second(options->time, time_at(&e, e.count / 2));
    EW_TRY(ew_read_span(t, "label_delay", options->label_delay, spec->ticks_a_second, &spec->label_delay));
    EW_TRY(read_windows(t, options->windows, spec));

    EW_TRY(ew_column_as_text(t, options->label, c.rows, &text));
    if (options->unlabeled_negative)
        EW_TRY(fill_labels(t, options, &text, spec->label_delay, &e, &c));
    else
        EW_TRY(keep_labelled(t, &text, &e));
    EW_TRY(split_by_time(t, options, spec->label_delay, &e, &split));
    c.split = split.columns;
    EW_TRY(ew_classification_open(t, &c, &task->classification));

    if (spec->window_count == 0)
        choose_windows(&e, spec);
    ew_free(t, e.rows);
    task->model.classes = task->classification.classes;
    EW_TRY(choose_amounts(t, &options->own, spec));
    if (task->model.classes.names.count > EW_MAX_COUNTED_CLASSES)
        EW_TRY(ew_note(t, "All %u classes are predicted, but only the first %d are counted among earlier edges.",
                       task->model.classes.names.count, EW_MAX_COUNTED_CLASSES));
    return ew_count_edge_classes(t, &task->model);
}

static ew_status fit_encodings(ew_task *t, const ew_table *own, ew_example_sample *s, const ew_described_edges *edges,
                               ew_edge_model *model) {
    ew_target target = {model->label, &s->examples.labels, s->roles, &s->examples};
    ew_table columns = {s->count};
    for (uint32_t i = 0; i < own->count; i++) {
        ew_column *c = ew_table_find(&edges->columns, own->columns[i].name);
        EW_TRY(ew_note_separation(t, &target, c->name, &(ew_table){s->count, 1, c}));
        EW_TRY(ew_table_add(t, &columns, *c));
    }
    EW_TRY(ew_table_encoding_fit(t, &columns, true, &model->own));
    return ew_scaling_fit(t, &edges->past, EW_SCALE_ADAPTIVE, &model->scaling);
}

ew_status ew_edge_task_fit(ew_task *t, const ew_edge_task_options *options, const ew_candidate *candidates,
                           unsigned count, ew_edge_task *task, ew_candidate_reports *reports, ew_block_store **sample) {
    ew_described_edges *edges;
    ew_fitted_ensemble fitted;
    ew_example_sample s;
    uint8_t *fold;
    ew_phases phases = ew_phases_begin(t, 4);
    ew_phase(&phases, "features", 1);
    EW_NEW(t, edges, 1);
    EW_TRY(ew_sample_examples(t, &task->classification.examples, options->seed, &s));
    EW_TRY(ew_describe_stored_edges(t, &task->model, &task->dataset, s.rows, s.count, edges));
    EW_TRY(fit_encodings(t, &options->own, &s, edges, &task->model));
    EW_TRY(ew_open_edge_blocks(t, &task->model, edges, sample));
    ew_phase(&phases, "training", 3);
    EW_TRY(ew_deal_example_folds(t, &s.examples, options->seed, &fold));
    ew_ensemble_options ensemble = {&s.examples, fold, candidates, count, .seed = options->seed};
    EW_TRY(ew_ensemble_fit(t, &ensemble, *sample, &fitted));
    ew_phases_end(&phases);
    task->model.ensemble = fitted.blend;
    *reports = fitted.reports;
    if (!ew_too_few_to_hold_out(&s.examples))
        return EW_OK;
    return ew_note(t,
                   "With %zu training edges there are too few labels to hold any out, so no candidate was judged and "
                   "the answers are not calibrated.",
                   s.examples.train.count);
}
