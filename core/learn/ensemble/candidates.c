/* Candidates are fitted in batches: as many at a time as have room for their blocks, which is usually all. */
#include "core/learn/ensemble/candidates.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/learn/estimators/trees.h"

/* A fit takes at most so many rows, and at most so many rows times outputs. */
enum { MAX_FITTED_ROWS = 100000, MAX_LINEAR_SCORES = 4000000, MAX_TREE_SCORES = 200000 };

/* What a linear fit takes, beside its matrix and as much again for partial sums and principal axes. */
enum { BYTES_A_ROW = 32, BYTES_A_SCORE = 8, BYTES_A_COEFFICIENT = 208 };

enum { TREE_SLOWNESS = 32 }; /* the time of trees over that of a linear model on the same matrix */

typedef struct {
    ew_task *task;
    const ew_ensemble_options *options;
    ew_block_store *store;
    ew_holdout plan;
    size_t outputs;
    ew_fitted_candidates *fitted;
} fitting;

static size_t max_fitted_rows(const fitting *f, const ew_candidate *c) {
    size_t scores = c->estimator == &ew_trees_estimator ? MAX_TREE_SCORES : MAX_LINEAR_SCORES;
    return EW_MIN(MAX_FITTED_ROWS, EW_MAX(scores / f->outputs, 2 * f->outputs));
}

/* These two are of the matrix that one fit reads. */
static size_t matrix_rows(const fitting *f, const ew_candidate *c) {
    return EW_MIN(f->plan.fits->train.count, max_fitted_rows(f, c)) + f->plan.fits->stop.count;
}

static size_t matrix_bytes(const fitting *f, const ew_candidate *c) {
    return ew_blocks_bytes(&f->store->maker, c->blocks) / f->store->maker.rows * matrix_rows(f, c);
}

static size_t fit_bytes(const fitting *f, const ew_candidate *c) {
    size_t rows = matrix_rows(f, c), matrix = matrix_bytes(f, c), columns = 0;
    for (unsigned b = 0; b < EW_MAX_BLOCKS; b++)
        columns += ew_has_block(c->blocks, b) ? f->store->maker.columns[b] : 0;
    if (c->estimator == &ew_trees_estimator)
        return matrix + ew_trees_fit_bytes(f->options->examples, rows, columns, matrix / sizeof(float));
    return 2 * matrix + rows * (BYTES_A_ROW + f->outputs * BYTES_A_SCORE) + columns * f->outputs * BYTES_A_COEFFICIENT;
}

/* The most that is needed to make these blocks, and then to run one fit of that size on them. */
static size_t peak_bytes(const fitting *f, ew_block_set blocks, size_t fit) {
    return EW_MAX(ew_blocks_peak(&f->store->maker, blocks), ew_blocks_bytes(&f->store->maker, blocks) + fit);
}

static ew_status choose_affordable(const fitting *f) {
    ew_task *t = f->task;
    const ew_candidate *all = f->options->candidates, *smallest = all;
    size_t room = ew_room_for_blocks(t, f->store->maker.reserved), least = SIZE_MAX;
    ew_buffer left_out = {0};
    for (const ew_candidate *c = all; c < all + f->options->count; c++) {
        size_t bytes = peak_bytes(f, c->blocks, fit_bytes(f, c));
        smallest = bytes < least ? c : smallest;
        least = EW_MIN(least, bytes);
    }
    for (const ew_candidate *c = all; c < all + f->options->count; c++)
        if (c == smallest || peak_bytes(f, c->blocks, fit_bytes(f, c)) <= room)
            f->fitted->candidates[f->fitted->count++] = c;
        else
            EW_TRY(ew_buffer_printf(t, &left_out, "%s%s", left_out.size ? ", " : "", c->name));
    return left_out.size ? ew_note(t, "These candidates were left out, for they would not fit the memory budget: %s.",
                                   (const char *)left_out.data)
                         : EW_OK;
}

/* The examples of a matrix that has the rows `train` and then the rows `stop`, which are listed in *rows. */
static ew_status take_examples(ew_task *t, const ew_examples *all, ew_row_list train, ew_row_list stop,
                               ew_row_list *rows, ew_examples *taken) {
    size_t count = train.count + stop.count;
    uint32_t *places;
    *rows = (ew_row_list){.count = count};
    EW_NEW(t, rows->items, count);
    EW_NEW(t, places, count);
    for (size_t i = 0; i < count; i++) {
        rows->items[i] = i < train.count ? train.items[i] : stop.items[i - train.count];
        places[i] = (uint32_t)i;
    }
    *taken = (ew_examples){{count, all->labels.classes, all->labels.multilabel},
                           {places, train.count},
                           {places + train.count, stop.count}};
    if (all->numbers) {
        float *numbers;
        EW_NEW(t, numbers, count);
        for (size_t i = 0; i < count; i++)
            numbers[i] = all->numbers[rows->items[i]];
        taken->numbers = numbers;
        return EW_OK;
    }
    ew_labels *y = &taken->labels;
    EW_NEW(t, y->offsets, count + 1);
    for (size_t i = 0; i < count; i++)
        y->offsets[i + 1] = y->offsets[i] + ew_label_count(&all->labels, rows->items[i]);
    EW_NEW(t, y->items, y->offsets[count]);
    for (size_t i = 0; i < count; i++)
        memcpy(y->items + y->offsets[i], ew_labels_at(&all->labels, rows->items[i]),
               ew_label_count(y, i) * sizeof *y->items);
    return all->weights ? ew_balance_classes(t, taken) : EW_OK;
}

/* One fit of one candidate. It runs in a task of its own, which keeps the predictor. */
typedef struct {
    unsigned candidate, index;
    ew_task owner;
    ew_matrix scores; /* of its fold, and then of the validation rows */
} fit_job;

static ew_status run_fit(ew_task *scratch, const fitting *f, fit_job *job) {
    const ew_examples *all = f->options->examples;
    const ew_candidate *c = f->fitted->candidates[job->candidate];
    const ew_holdout_fit *plan = &f->plan.fits[job->index];
    ew_member *member = &f->fitted->members[job->candidate];
    ew_estimator_settings settings = {.seed = f->options->seed};
    ew_row_list train, rows;
    ew_examples e;
    ew_features x;
    EW_TRY(ew_sample_rows(scratch, plan->train, &all->labels, max_fitted_rows(f, c), f->options->seed, &train));
    EW_TRY(take_examples(scratch, all, train, plan->stop, &rows, &e));
    e.base = f->fitted->held.base;
    EW_TRY(ew_member_features(scratch, member, f->store, rows, &x));
    EW_TRY(ew_predictor_fit(&job->owner, c->estimator, &x, &e, &settings, &member->fits[job->index]));
    ew_features stop = ew_features_slice(&x, train.count, rows.count);
    return stop.rows ? ew_predictor_apply(&job->owner, &member->fits[job->index], &stop, &job->scores) : EW_OK;
}

typedef struct {
    const fitting *fitting;
    fit_job *jobs;
    ew_keyed *order;
    atomic_size_t started;
} fit_loop;

/* Whichever piece comes next takes the longest fit that is left, so that the threads end together. */
static void run_next_fit(void *context, ew_piece piece) {
    fit_loop *loop = context;
    fit_job *job = &loop->jobs[loop->order[loop->started++].index];
    ew_task scratch;
    ew_task_open_child(&scratch, &job->owner);
    (void)run_fit(&scratch, loop->fitting, job);
    ew_task_close(&scratch);
}

static void close_task(void *task) {
    ew_task_close(task);
}

static void add_held_scores(const fitting *f, const fit_job *job) {
    const ew_held_scores *held = &f->fitted->held;
    size_t fold_rows = f->plan.fits[job->index].fold.count, first = 0;
    for (unsigned i = 0; i < job->index; i++)
        first += f->plan.fits[i].fold.count;
    for (size_t i = 0; i < job->scores.rows; i++) {
        bool in_fold = i < fold_rows;
        size_t place = in_fold ? first + i : held->rows.count - job->scores.rows + i;
        float *sums = ew_matrix_row(&held->scores, job->candidate) + place * f->outputs;
        for (size_t c = 0; c < f->outputs; c++)
            sums[c] += (ew_matrix_row(&job->scores, i)[c] - held->base[c]) / (in_fold ? 1 : (float)f->plan.count);
    }
}

/* Only a linear model of several blocks needs them scaled. */
static ew_status open_member(const fitting *f, const ew_candidate *c, ew_member *member) {
    bool scaled = c->estimator != &ew_trees_estimator && __builtin_popcount(c->blocks) > 1;
    *member = (ew_member){c->name, c->blocks, .fit_count = f->plan.count};
    for (unsigned b = 0; b < EW_MAX_BLOCKS; b++) {
        if (!ew_has_block(c->blocks, b))
            continue;
        member->columns += f->store->blocks[b].x.columns;
        member->scales[b] = EW_UNSCALED;
        if (scaled)
            EW_TRY(ew_block_scale_fit(f->task, &f->store->blocks[b].x, &member->scales[b]));
    }
    return EW_OK;
}

/* Fits the candidates from `begin` to `end`, whose blocks are held, with at most `at_once` fits in memory. */
static ew_status fit_batch(const fitting *f, unsigned begin, unsigned end, size_t at_once) {
    ew_task *t = f->task;
    size_t count = (size_t)(end - begin) * f->plan.count;
    fit_loop loop = {f};
    EW_NEW(t, loop.jobs, count);
    EW_NEW(t, loop.order, 2 * count);
    for (unsigned k = begin; k < end; k++)
        EW_TRY(open_member(f, f->fitted->candidates[k], &f->fitted->members[k]));
    unsigned threads = t->threads, side_by_side = (unsigned)EW_MIN(EW_MIN(at_once, count), threads);
    for (size_t i = 0; i < count; i++) {
        fit_job *job = &loop.jobs[i];
        *job = (fit_job){begin + (unsigned)(i / f->plan.count), (unsigned)(i % f->plan.count)};
        const ew_candidate *c = f->fitted->candidates[job->candidate];
        loop.order[i] =
            (ew_keyed){~(matrix_bytes(f, c) * (c->estimator == &ew_trees_estimator ? TREE_SLOWNESS : 1)), {i}};
        ew_task_open_child(&job->owner, t);
        job->owner.threads = side_by_side > 1 ? 1 : threads;
        EW_TRY(ew_defer(t, close_task, &job->owner));
    }
    ew_sort_keyed(loop.order, count, loop.order + count);
    t->threads = side_by_side;
    ew_status status = ew_for_progress(t, ew_pieces_of(count, 1), run_next_fit, &loop);
    t->threads = threads;
    EW_TRY(status);
    for (fit_job *job = loop.jobs; job < loop.jobs + count; job++) {
        add_held_scores(f, job);
        ew_free(&job->owner, job->scores.values);
    }
    return EW_OK;
}

static ew_status fit_in_batches(const fitting *f) {
    ew_task *t = f->task;
    size_t room = ew_room_for_blocks(t, f->store->maker.reserved);
    ew_phases phases = ew_phases_begin(t, 2.0 * f->fitted->count);
    for (unsigned begin = 0, end = 0; begin < f->fitted->count; begin = end) {
        ew_block_set blocks = 0;
        size_t largest_fit = 1;
        for (; end < f->fitted->count; end++) {
            const ew_candidate *c = f->fitted->candidates[end];
            size_t fit = EW_MAX(largest_fit, fit_bytes(f, c));
            if (end > begin && peak_bytes(f, blocks | c->blocks, fit) > room)
                break;
            blocks |= c->blocks;
            largest_fit = fit;
        }
        size_t spare = room - EW_MIN(room, ew_blocks_bytes(&f->store->maker, blocks));
        ew_keep_only_blocks(f->store, blocks);
        ew_phase(&phases, NULL, end - begin);
        EW_TRY(ew_hold_blocks(t, f->store, blocks));
        ew_phase(&phases, "training", end - begin);
        EW_TRY(fit_batch(f, begin, end, EW_MAX(spare / largest_fit, 1)));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_fit_candidates(ew_task *t, const ew_ensemble_options *options, ew_block_store *store,
                            ew_fitted_candidates *fitted) {
    const ew_examples *e = options->examples;
    fitting f = {t, options, store, .outputs = ew_output_count(e), fitted};
    float *base;
    EW_NEW(t, base, f.outputs);
    if (e->base)
        memcpy(base, e->base, f.outputs * sizeof *base);
    else
        EW_TRY(ew_base_scores(t, e, e->train, base));
    EW_TRY(ew_plan_holdout(t, e, options->fold, options->seed, &f.plan));
    *fitted = (ew_fitted_candidates){.held = {e, f.plan.held, base}, f.plan};
    EW_NEW(t, fitted->candidates, options->count);
    EW_NEW(t, fitted->members, options->count);
    EW_TRY(choose_affordable(&f));
    EW_TRY(ew_matrix_new(t, fitted->count, f.plan.held.count * f.outputs, &fitted->held.scores));
    return fit_in_batches(&f);
}
