/* A precomputed row holds its own number, counted from 1, and then its product with every example. libsvm reads
 * these by position, and a support vector is only a pointer to such a number. */
#include "core/learn/estimators/svm.h"

#include "core/base/parallel.h"

static const double TOLERANCE = 1e-3, ROUGH_TOLERANCE = 0.1;

/* For numbers on a scale of 1: errors within the tube cost nothing. */
static const double TUBE = 0.1, NUMBER_TOLERANCE = 0.02;
static const double MAX_CACHE_MEGABYTES = 100, MEGABYTE = 1 << 20;

/* libsvm's arrays beside its cache, with room to spare: for each example, and for each example and class. */
enum { BYTES_A_ROW = 256, BYTES_A_ROW_AND_CLASS = 32 };
enum { CELLS_A_PIECE = 1 << 16 };

static void print_nothing(const char *text) {
}

static void silence_library(void) {
    svm_set_print_string_function(print_nothing);
}

static struct svm_node *row_of(const ew_svm_data *data, size_t row) {
    return data->rows + row * (data->labels->rows + 2);
}

static void write_row(const double *products, size_t count, size_t number, struct svm_node *row) {
    row[0] = (struct svm_node){0, (double)number};
    for (size_t i = 0; i < count; i++)
        row[i + 1] = (struct svm_node){(int)i + 1, products[i]};
    row[count + 1].index = -1;
}

ew_status ew_svm_open(ew_task *t, const ew_labels *labels, unsigned slots, ew_svm_data *data) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_library);
    size_t n = labels->rows;
    double whole_cache = (double)(n * n) * sizeof(float) + (double)n * BYTES_A_ROW;
    *data = (ew_svm_data){labels, .cache_megabytes = fmin(whole_cache / MEGABYTE, MAX_CACHE_MEGABYTES)};
    EW_NEW(t, data->rows, n * (n + 2));
    EW_NEW(t, data->problems, slots);
    for (unsigned slot = 0; slot < slots; slot++) {
        EW_NEW(t, data->problems[slot].x, n);
        EW_NEW(t, data->problems[slot].y, n);
    }
    size_t arrays = n * (BYTES_A_ROW + (size_t)BYTES_A_ROW_AND_CLASS * labels->classes);
    return ew_charge(t, slots * ((size_t)(data->cache_megabytes * MEGABYTE) + arrays));
}

typedef struct {
    const ew_svm_data *data;
    const double *kernel;
    double *excess; /* of each row's diagonal over its mean */
} loading;

static void load_rows(void *context, ew_piece piece) {
    const loading *l = context;
    size_t n = l->data->labels->rows;
    for (size_t row = piece.begin; row < piece.end; row++) {
        const double *products = l->kernel + row * n;
        double sum = 0;
        write_row(products, n, row + 1, row_of(l->data, row));
        for (size_t i = 0; i < n; i++)
            sum += products[row] - products[i];
        l->excess[row] = sum / (double)n;
    }
}

ew_status ew_svm_set_kernel(ew_task *t, const double *kernel, ew_svm_data *data) {
    size_t n = data->labels->rows;
    loading l = {data, kernel};
    EW_NEW(t, l.excess, n);
    EW_TRY(ew_for(t, ew_pieces_of(n, CELLS_A_PIECE / n), load_rows, &l));
    double variance = 0, size = 0;
    for (size_t row = 0; row < n; row++) {
        variance += l.excess[row] / (double)n;
        size += kernel[row * n + row] / (double)n;
    }
    /* libsvm rounds products to floats, and goes in circles if differences that are lost in that are magnified. */
    data->variance = size > 0 ? fmax(variance, TOLERANCE * size) : 1;
    ew_free(t, l.excess);
    return EW_OK;
}

struct svm_model *ew_svm_fit(const ew_svm_data *data, unsigned slot, const uint32_t *fold, uint32_t left_out,
                             double cost) {
    struct svm_problem problem = data->problems[slot];
    for (size_t row = 0; row < data->labels->rows; row++)
        if (fold[row] != EW_NONE && fold[row] != left_out) {
            problem.x[problem.l] = row_of(data, row);
            problem.y[problem.l++] = data->numbers ? (double)data->numbers[row] : ew_label_of(data->labels, row);
        }
    double tolerance = data->numbers ? NUMBER_TOLERANCE : left_out == EW_NONE ? TOLERANCE : ROUGH_TOLERANCE;
    return svm_train(&problem, &(struct svm_parameter){.svm_type = data->numbers ? EPSILON_SVR : C_SVC,
                                                       .kernel_type = PRECOMPUTED,
                                                       .cache_size = data->cache_megabytes,
                                                       .eps = tolerance,
                                                       .p = TUBE,
                                                       .C = cost / data->variance,
                                                       .shrinking = 1});
}

void ew_svm_free(struct svm_model *model) {
    svm_free_and_destroy_model(&model);
}

/* libsvm numbers the classes as it meets them, and its decision value is positive for the first. */
static ew_svm_decision predict_row(const struct svm_model *model, const struct svm_node *row) {
    if (model->param.svm_type == EPSILON_SVR)
        return (ew_svm_decision){.margin = svm_predict(model, row)};
    if (model->nr_class != 2)
        return (ew_svm_decision){(uint32_t)svm_predict(model, row)};
    double value;
    uint32_t class = (uint32_t)svm_predict_values(model, row, &value);
    return (ew_svm_decision){class, model->label[0] ? value : -value};
}

ew_svm_decision ew_svm_predict(const ew_svm_data *data, const struct svm_model *model, size_t row) {
    return predict_row(model, row_of(data, row));
}

ew_status ew_svm_export(ew_task *t, const struct svm_model *model, ew_svm *svm) {
    size_t classes = (size_t)model->nr_class, supports = (size_t)model->l;
    *svm = (ew_svm){(uint32_t)classes, (uint32_t)supports};
    EW_NEW(t, svm->rows, supports);
    EW_NEW(t, svm->groups, 2 * classes);
    EW_NEW(t, svm->coefficients, ew_svm_coefficient_count(svm));
    for (size_t i = 0; i < supports; i++)
        svm->rows[i] = (uint32_t)model->SV[i]->value - 1;
    memcpy(svm->groups, model->label, classes * sizeof *svm->groups);
    memcpy(svm->groups + classes, model->nSV, classes * sizeof *svm->groups);
    for (size_t i = 0; i + 1 < classes; i++)
        memcpy(svm->coefficients + i * supports, model->sv_coef[i], supports * sizeof(double));
    memcpy(svm->coefficients + (classes - 1) * supports, model->rho, classes * (classes - 1) / 2 * sizeof(double));
    return EW_OK;
}

static ew_status rebuild(ew_task *t, const ew_svm *svm, struct svm_model *model) {
    struct svm_node *numbers;
    *model = (struct svm_model){.param = {.svm_type = C_SVC, .kernel_type = PRECOMPUTED},
                                .nr_class = (int)svm->classes,
                                .l = (int)svm->supports,
                                .rho = svm->coefficients + (size_t)(svm->classes - 1) * svm->supports,
                                .label = svm->groups,
                                .nSV = svm->groups + svm->classes};
    EW_NEW(t, numbers, svm->supports);
    EW_NEW(t, model->SV, svm->supports);
    EW_NEW(t, model->sv_coef, svm->classes - 1);
    for (uint32_t i = 0; i < svm->supports; i++) {
        numbers[i].value = i + 1;
        model->SV[i] = numbers + i;
    }
    for (size_t i = 0; i + 1 < svm->classes; i++)
        model->sv_coef[i] = svm->coefficients + i * svm->supports;
    return EW_OK;
}

typedef struct {
    struct svm_model model;
    const double *kernel;
    struct svm_node *rows; /* one for each slot */
    ew_svm_decision *decisions;
} application;

static void predict_rows(void *context, ew_piece piece) {
    const application *a = context;
    size_t supports = (size_t)a->model.l;
    struct svm_node *row = a->rows + piece.slot * (supports + 2);
    for (size_t i = piece.begin; i < piece.end; i++) {
        write_row(a->kernel + i * supports, supports, 0, row);
        a->decisions[i] = predict_row(&a->model, row);
    }
}

ew_status ew_svm_apply(ew_task *t, const ew_svm *svm, const double *kernel, size_t count, ew_svm_decision *decisions) {
    application a = {.kernel = kernel, .decisions = decisions};
    ew_pieces pieces = ew_pieces_of(count, CELLS_A_PIECE / (svm->supports + 1));
    EW_TRY(rebuild(t, svm, &a.model));
    EW_NEW(t, a.rows, (size_t)ew_slots(t, pieces) * (svm->supports + 2));
    return ew_for(t, pieces, predict_rows, &a);
}

/* The likelihood is concave in the slope, so its derivative is bisected. Each label is trusted a little less than
 * fully, or the slope would have no bound when every decision is right. */
double ew_calibrate_margins(const ew_labels *truth, const ew_svm_decision *decisions, ew_row_list rows) {
    double low = 0.01, high = 100, trust = ((double)rows.count + 1) / ((double)rows.count + 2);
    while (high > low * (1 + TOLERANCE)) {
        double slope = sqrt(low * high), derivative = 0;
        for (size_t i = 0; i < rows.count; i++) {
            double margin = decisions[rows.items[i]].margin * (ew_label_of(truth, rows.items[i]) ? 1 : -1);
            derivative += margin * (trust - ew_platt_probability(1, margin, slope));
        }
        *(derivative > 0 ? &low : &high) = slope;
    }
    return low;
}
