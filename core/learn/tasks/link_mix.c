#include "core/learn/tasks/link_mix.h"

#include <assert.h>

#include "core/learn/ensemble/blend.h"

enum { AUC, HITS, PRECISION, FIGURES };
enum { MAX_SWEEPS = 3 };

static const double WEIGHTS[] = {0, 0.3, 1, 3};

/* A change must add this much to the total, and may leave the AUC this far below the first candidate's. */
static const double MIN_GAIN = 0.002, AUC_TOLERANCE = 0.001;

typedef struct {
    const ew_link_examples *examples;
    const ew_link_candidate_scores *scores;
    unsigned count;
    /* An item for each validation row: first the listed ones, and then the drawn. */
    ew_node *nodes;
    uint8_t *is_link;
    double *sums;
} judging;

static ew_status open_judging(ew_task *t, judging *j) {
    const ew_link_examples *e = j->examples;
    ew_row_list listed = e->listed.val, drawn = e->drawn.val;
    EW_NEW(t, j->nodes, listed.count);
    EW_NEW(t, j->is_link, listed.count + drawn.count);
    EW_NEW(t, j->sums, listed.count + drawn.count);
    for (size_t i = 0; i < listed.count; i++) {
        j->nodes[i] = e->lists.pairs.sources[listed.items[i]];
        j->is_link[i] = e->lists.is_link[listed.items[i]];
    }
    for (size_t i = 0; i < drawn.count; i++)
        j->is_link[listed.count + i] = (uint8_t)ew_label_of(&e->drawn.labels, drawn.items[i]);
    return EW_OK;
}

static void add_up(const judging *j, const ew_link_mix *mix) {
    ew_row_list listed = j->examples->listed.val, drawn = j->examples->drawn.val;
    memset(j->sums, 0, (listed.count + drawn.count) * sizeof *j->sums);
    for (unsigned k = 0; k < j->count; k++) {
        for (size_t i = 0; i < listed.count; i++)
            j->sums[i] += mix->weights[k] * j->scores[k].listed[listed.items[i]];
        for (size_t i = 0; i < drawn.count; i++)
            j->sums[listed.count + i] += mix->weights[k] * j->scores[k].drawn[drawn.items[i]];
    }
}

/* A figure that the rows cannot give is 0. */
static ew_status judge(ew_task *t, const judging *j, const ew_link_mix *mix, double figures[FIGURES]) {
    const ew_link_examples *e = j->examples;
    size_t listed = e->listed.val.count;
    ew_ranking near, far;
    add_up(j, mix);
    EW_TRY(ew_ranking_of(t, j->sums, j->is_link, listed, &near));
    EW_TRY(ew_ranking_of(t, j->sums + listed, j->is_link + listed, e->drawn.val.count, &far));
    double links = (double)EW_MAX(e->val_links, 1);
    figures[AUC] = fmax(far.auc, 0);
    figures[HITS] = ew_count_hits(j->nodes, j->is_link, j->sums, listed) / links;
    figures[PRECISION] = fmax(near.average_precision, 0) * (double)near.positives / links;
    return EW_OK;
}

/* Minus infinity if a figure is below its floor. */
static double total_of(const double *figures, const double *floors) {
    double total = 0;
    for (int f = 0; f < FIGURES; f++)
        total += figures[f] < floors[f] ? -INFINITY : figures[f];
    return total;
}

/* The two figures of lists rest on few links, and a lucky first candidate must not keep out a far better one. So they
 * may fall by two standard errors. */
static void allow_for_chance(double floors[FIGURES], size_t links) {
    floors[AUC] -= AUC_TOLERANCE;
    for (int f = HITS; f < FIGURES; f++)
        floors[f] -= 2 * sqrt(fmax(floors[f] * (1 - floors[f]), 0) / (double)EW_MAX(links, 1));
}

/* Goes round the candidates until none of them changes its weight. */
static ew_status climb(ew_task *t, const judging *j, ew_link_mix *mix) {
    double floors[FIGURES], figures[FIGURES];
    EW_TRY(judge(t, j, mix, floors));
    double best = total_of(floors, floors);
    allow_for_chance(floors, j->examples->val_links);
    for (unsigned turn = 0, idle = 0; turn < MAX_SWEEPS * (j->count - 1) && idle < j->count - 1; turn++, idle++) {
        unsigned k = 1 + turn % (j->count - 1);
        double before = mix->weights[k];
        for (size_t w = 0; w < EW_COUNT(WEIGHTS); w++) {
            ew_link_mix tried = *mix;
            tried.weights[k] = WEIGHTS[w];
            if (WEIGHTS[w] == before)
                continue;
            EW_TRY(judge(t, j, &tried, figures));
            if (total_of(figures, floors) > best + MIN_GAIN) {
                best = total_of(figures, floors);
                *mix = tried;
                idle = 0;
            }
        }
    }
    return EW_OK;
}

/* A sum that does not help would be flattened, and rank nothing, so it stays as it is. */
static ew_status calibrate(ew_task *t, const judging *j, ew_link_mix *mix) {
    const ew_examples *e = &j->examples->drawn;
    ew_held_scores held = {e, e->val, &(float){0}};
    ew_blend blend;
    EW_TRY(ew_matrix_new(t, 1, e->val.count, &held.scores));
    add_up(j, mix);
    for (size_t i = 0; i < e->val.count; i++)
        held.scores.values[i] = (float)j->sums[j->examples->listed.val.count + i];
    EW_TRY(ew_blend_fit(t, &held, &blend));
    for (unsigned k = 0; *blend.weights > 0 && k < j->count; k++) {
        mix->weights[k] *= *blend.weights;
        mix->bias = *blend.bias;
    }
    return EW_OK;
}

ew_status ew_choose_link_mix(ew_task *t, const ew_link_examples *e, const ew_link_candidate_scores *scores,
                             unsigned count, ew_link_mix *mix) {
    assert(count > 0 && count <= EW_MAX_LINK_CANDIDATES);
    judging j = {e, scores, count};
    *mix = (ew_link_mix){{1}};
    if (e->drawn.val.count == 0)
        return EW_OK;
    ew_scope scope = ew_scope_open(t);
    EW_TRY(open_judging(t, &j));
    EW_TRY(climb(t, &j, mix));
    EW_TRY(calibrate(t, &j, mix));
    ew_scope_close(t, scope);
    return EW_OK;
}
