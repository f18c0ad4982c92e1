#include "core/learn/estimators/svr.h"

#include "core/base/parallel.h"

/* The first wins a tie, as when no row is held out. */
static const double costs[] = {3, 0.3, 30};

/* A piece is a cost and a fit. */
typedef struct {
    const ew_svr_search *plan;
    size_t rows;
    ew_svm_data data;
    double *matrix;
    double *coefficients; /* [pieces][rows + 1]: of each row, and then libsvm's offset */
    ew_matrix scores;     /* [pieces, rows] */
} search;

static void fit_machine(void *context, ew_piece piece) {
    const search *s = context;
    double *coefficients = s->coefficients + piece.index * (s->rows + 1);
    struct svm_model *model = ew_svm_fit(&s->data, piece.slot, s->plan->fold, piece.index % s->plan->fits,
                                         costs[piece.index / s->plan->fits]);
    memset(coefficients, 0, s->rows * sizeof *coefficients);
    for (int i = 0; i < model->l; i++)
        coefficients[(size_t)model->SV[i]->value - 1] = model->sv_coef[0][i];
    coefficients[s->rows] = model->rho[0];
    for (size_t row = 0; row < s->rows; row++)
        ew_matrix_row(&s->scores, piece.index)[row] = (float)ew_svm_predict(&s->data, model, row).margin;
    ew_svm_free(model);
}

static double held_error(const search *s, size_t first_piece) {
    double sum = 0;
    for (unsigned fit = 0; fit < s->plan->fits; fit++)
        for (size_t i = 0; i < s->plan->held[fit].count; i++) {
            uint32_t row = s->plan->held[fit].items[i];
            sum += pow(ew_matrix_row(&s->scores, first_piece + fit)[row] - s->plan->examples->numbers[row], 2);
        }
    return sum;
}

static void keep_fits(const search *s, size_t first_piece, ew_svr *svr) {
    ew_svm *svm = &svr->mean;
    unsigned fits = s->plan->fits;
    memcpy(svr->scores.values, ew_matrix_row(&s->scores, first_piece), fits * s->rows * sizeof(float));
    svm->supports = 0;
    for (size_t row = 0; row <= s->rows; row++) {
        double mean = 0;
        for (size_t piece = first_piece; piece < first_piece + fits; piece++)
            mean += s->coefficients[piece * (s->rows + 1) + row] / fits;
        svm->coefficients[svm->supports] = mean;
        if (row < s->rows && mean != 0)
            svm->rows[svm->supports++] = (uint32_t)row;
    }
    memcpy(svm->groups, (int[]){1, 0, (int)svm->supports, 0}, 4 * sizeof(int));
}

ew_status ew_svr_fit(ew_task *t, const ew_svr_search *plan, ew_svr *svr) {
    search s = {plan, plan->examples->labels.rows};
    ew_pieces pieces = ew_pieces_of(EW_COUNT(costs) * plan->fits, 1);
    double least = INFINITY;
    *svr = (ew_svr){.mean.classes = 2};
    EW_NEW(t, svr->mean.rows, s.rows);
    EW_NEW(t, svr->mean.groups, 4);
    EW_NEW(t, svr->mean.coefficients, s.rows + 1);
    EW_TRY(ew_matrix_new(t, plan->fits, s.rows, &svr->scores));

    ew_scope scope = ew_scope_open(t);
    EW_NEW(t, s.matrix, s.rows * s.rows);
    EW_NEW(t, s.coefficients, pieces.count * (s.rows + 1));
    EW_TRY(ew_matrix_new(t, pieces.count, s.rows, &s.scores));
    EW_TRY(ew_svm_open(t, &plan->examples->labels, ew_slots(t, pieces), &s.data));
    s.data.numbers = plan->examples->numbers;
    ew_phases phases = ew_phases_begin(t, plan->kernels);
    for (unsigned kernel = 0; kernel < plan->kernels; kernel++) {
        ew_phase(&phases, "kernel", 0);
        EW_TRY(plan->fill(t, plan->context, kernel, s.matrix));
        EW_TRY(ew_svm_set_kernel(t, s.matrix, &s.data));
        ew_phase(&phases, "training", 1);
        EW_TRY(ew_for_progress(t, pieces, fit_machine, &s));
        for (size_t first = 0; first < pieces.count; first += plan->fits)
            if (held_error(&s, first) < least) {
                least = held_error(&s, first);
                svr->kernel = kernel;
                keep_fits(&s, first, svr);
            }
    }
    ew_phases_end(&phases);
    ew_scope_close(t, scope);
    return EW_OK;
}
