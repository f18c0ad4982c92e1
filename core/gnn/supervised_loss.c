#include "core/gnn/loss.h"
#include "core/learn/estimators/residuals.h"
#include "core/learn/labels/metrics.h"

enum { GRAIN = 1 << 13 };

typedef struct {
    double loss;
    size_t right;
} tally;

typedef struct {
    const ew_task *task;
    const ew_scored_rows *scored;
    ew_matrix *gradient;  /* or NULL, and then the right answers are counted */
    ew_matrix residuals;  /* a row for each example, which starts as its logits */
    ew_matrix intercepts; /* zeros, for the logits hold the bias */
    ew_matrix scratch;    /* a row for each slot */
    double *sums;         /* likewise; they are not read */
    tally *tallies;       /* of each piece */
} scoring;

static size_t row_of(const ew_scored_rows *c, size_t i) {
    return c->output_rows ? c->output_rows[i] : i;
}

/* A row is given its likeliest label; and with several labels, each that is more likely than not. */
static bool is_right(const ew_labels *labels, uint32_t u, const float *logits, size_t outputs) {
    if (outputs < labels->classes)
        return ew_label_of(labels, u) == (logits[0] > 0);
    uint32_t best = 0, likely = logits[0] > 0, count = ew_label_count(labels, u);
    float most = logits[0];
    for (uint32_t k = 1; k < labels->classes; k++) {
        best += (k - best) & -(uint32_t)(logits[k] > most);
        most = logits[k] > most ? logits[k] : most;
        likely += logits[k] > 0;
    }
    if (!labels->multilabel || likely == 0)
        return count == 1 && ew_label_of(labels, u) == best;
    bool right = likely == count;
    for (uint32_t j = 0; j < count; j++)
        right &= logits[ew_labels_at(labels, u)[j]] > 0;
    return right;
}

static void score_rows(void *context, ew_piece piece) {
    const scoring *s = context;
    const ew_scored_rows *c = s->scored;
    size_t classes = s->residuals.columns, right = 0;
    double *sums = memset(s->sums + piece.slot * classes, 0, classes * sizeof *sums);
    for (size_t i = piece.begin; i < piece.end; i++) {
        const float *logits = ew_matrix_row(c->outputs, row_of(c, i));
        memcpy(ew_matrix_row(&s->residuals, i), logits, classes * sizeof *logits);
        right +=
            !s->gradient && !c->examples->numbers && is_right(&c->examples->labels, c->rows.items[i], logits, classes);
    }
    double loss = EW_SIMD_PICK(s->task, ew_residuals)(c->examples, c->rows.items + piece.begin, s->intercepts.values,
                                                      ew_rows_of(&s->residuals, piece.begin, piece.end - piece.begin),
                                                      ew_matrix_row(&s->scratch, piece.slot), sums);
    s->tallies[piece.index] = (tally){loss, right};
    float share = 1 / (float)c->rows.count;
    for (size_t i = piece.begin; i < piece.end && s->gradient; i++) {
        float *gradient = ew_matrix_row(s->gradient, row_of(c, i));
        for (size_t k = 0; k < classes; k++)
            gradient[k] = share * s->residuals.values[i * classes + k];
    }
}

static ew_status tally_rows(ew_workspace *ws, const ew_scored_rows *c, ew_matrix *gradient, tally *sum) {
    size_t classes = c->outputs->columns;
    ew_pieces pieces = ew_pieces_of(c->rows.count, (GRAIN / EW_RESIDUAL_ROWS / classes + 1) * EW_RESIDUAL_ROWS);
    size_t slots = ew_slots(ws->task, pieces);
    scoring s = {ws->task, c, gradient};
    EW_TRY(ew_op_new(ws, c->rows.count, classes, &s.residuals));
    EW_TRY(ew_op_zeros(ws, 1, classes, &s.intercepts));
    EW_TRY(ew_op_new(ws, slots, 2 * classes * EW_RESIDUAL_ROWS, &s.scratch));
    EW_TAKE(ws->task, &ws->arena, s.sums, slots * classes);
    EW_TAKE(ws->task, &ws->arena, s.tallies, pieces.count);
    EW_TRY(ew_for(ws->task, pieces, score_rows, &s));
    *sum = (tally){0};
    for (size_t i = 0; i < pieces.count; i++) {
        sum->loss += s.tallies[i].loss;
        sum->right += s.tallies[i].right;
    }
    return EW_OK;
}

ew_status ew_supervised_loss(ew_workspace *ws, const ew_scored_rows *scored, ew_matrix *gradient, double *loss) {
    tally sum;
    EW_TRY(tally_rows(ws, scored, gradient, &sum));
    *loss = sum.loss / (double)scored->rows.count;
    return EW_OK;
}

/* Sets *score to the mean of the AUC and the average precision, unless the rows are all of one class. */
static ew_status score_ranking(ew_workspace *ws, const ew_scored_rows *c, double *score) {
    const ew_labels *labels = &c->examples->labels;
    size_t count = c->rows.count, ones = 0;
    double *margins;
    uint8_t *positive;
    EW_TAKE(ws->task, &ws->arena, margins, count);
    EW_TAKE(ws->task, &ws->arena, positive, count);
    for (size_t i = 0; i < count; i++)
        ones += ew_label_of(labels, c->rows.items[i]) == 1;
    uint32_t rarer = 2 * ones <= count;
    for (size_t i = 0; i < count; i++) {
        const float *logits = ew_matrix_row(c->outputs, row_of(c, i));
        double margin = c->outputs->columns == 1 ? logits[0] : (double)logits[1] - logits[0];
        margins[i] = isnan(margin) ? 0 : rarer ? margin : -margin;
        positive[i] = ew_label_of(labels, c->rows.items[i]) == rarer;
    }
    ew_ranking ranking;
    EW_TRY(ew_ranking_of(ws->task, margins, positive, count, &ranking));
    if (!isnan(ranking.auc))
        *score = (ranking.auc + ranking.average_precision) / 2;
    return EW_OK;
}

ew_status ew_validate_outputs(ew_workspace *ws, const ew_scored_rows *scored, ew_stopping stopping,
                              ew_validation *figures) {
    const ew_examples *e = scored->examples;
    tally sum;
    EW_TRY(tally_rows(ws, scored, NULL, &sum));
    double loss = sum.loss / (double)scored->rows.count;
    double accuracy = e->numbers ? NAN : (double)sum.right / (double)scored->rows.count;
    bool by_loss = stopping == EW_STOP_BY_LOSS || e->numbers || e->labels.classes == 2 ||
                   (e->labels.multilabel && stopping == EW_STOP_BY_RANKING);
    *figures = (ew_validation){loss, accuracy, by_loss ? -loss : accuracy};
    return ew_is_binary(e) && stopping == EW_STOP_BY_RANKING ? score_ranking(ws, scored, &figures->score) : EW_OK;
}
