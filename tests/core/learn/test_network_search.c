/* Successive halving, on heads whose validation follows a script. */
#include "core/learn/tasks/network_search.h"
#include "tests/support/unit.h"

enum { EPOCHS = 80, TRIALS = 6 };

/* A trial's score rises by `gain` in each epoch. With a negative gain, its loss is not finite. */
typedef struct {
    double gain, score;
} script;

static ew_status step(void *context, const ew_training_step *step, double *loss) {
    script *s = context;
    s->score += s->gain;
    *loss = s->gain < 0 ? NAN : 1;
    return EW_OK;
}

static ew_status validate(void *context, ew_validation *figures) {
    *figures = (ew_validation){1, 0, ((script *)context)->score};
    return EW_OK;
}

static ew_status open_scripted(ew_task *t, const void *gains, const ew_architecture *design, ew_examples *e,
                               ew_network *n, ew_head *head) {
    static const uint64_t start;
    static const ew_graph no_graph = {.offsets = &start};
    script *s;
    EW_NEW(t, s, 1);
    s->gain = ((const double *)gains)[design->seed];
    *head = (ew_head){s, e->train, 0, step, validate};
    return ew_network_open(t, design, &no_graph, n);
}

/* Trial i would take i + 1 seconds. */
static const ew_network_trial *search(ew_task *t, const double *gains, const uint32_t *epochs, double seconds) {
    static uint32_t rows[] = {0, 1};
    static const float numbers[] = {0, 1};
    ew_row_list train = {rows, 1}, val = {rows + 1, 1};
    ew_examples e = {{2}, train, val, .numbers = numbers};
    ew_holdout plan = {{{train, val}}, 1, val, val};
    ew_network_trial *trials = ew_alloc(t, TRIALS, sizeof *trials);
    assert_non_null(trials);
    for (unsigned i = 0; i < TRIALS; i++)
        trials[i] = (ew_network_trial){
            "trial", "gcn", {&ew_gcn, 1, 1, 1, 1, .seed = i}, {0.01F, .epochs = epochs ? epochs[i] : EPOCHS}, i + 1};
    ew_network_search s = {{trials, TRIALS}, &e, &plan, 1, seconds, open_scripted, gains};
    assert_ok(ew_search_networks(t, &s));
    assert_ok(ew_finish_finalists(t, &s));
    return trials;
}

static void assert_epochs(const ew_network_trial *trials, const uint32_t *epochs, unsigned winner) {
    for (unsigned i = 0; i < TRIALS; i++) {
        assert_int_equal(trials[i].epochs, epochs[i]);
        assert_int_equal(trials[i].task != NULL, i == winner);
    }
}

static void the_worse_half_is_dropped_and_the_earlier_wins_a_tie(void **state) {
    assert_epochs(search(*state, (double[]){1, 5, 2, 4, 5, 3}, NULL, 100), (uint32_t[]){10, 80, 10, 20, 40, 10}, 1);
}

static void a_slow_trial_is_judged_after_a_share_of_its_own_epochs(void **state) {
    assert_epochs(search(*state, (double[]){1, 5, 2, 4, 5, 3}, (uint32_t[]){800, 80, 80, 80, 80, 80}, 100),
                  (uint32_t[]){800, 40, 10, 10, 20, 10}, 0);
}

static void trials_that_diverge_or_take_too_long_are_left_out(void **state) {
    const double gains[] = {1, -1, 2, 4, 5, 3};
    assert_epochs(search(*state, gains, NULL, 6), (uint32_t[]){10, 0, 80, 0, 0, 0}, 2);
    assert_epochs(search(*state, gains, NULL, 0), (uint32_t[]){80, 0, 0, 0, 0, 0}, 0);
}

UNIT_TESTS(UNIT_TEST(the_worse_half_is_dropped_and_the_earlier_wins_a_tie),
           UNIT_TEST(a_slow_trial_is_judged_after_a_share_of_its_own_epochs),
           UNIT_TEST(trials_that_diverge_or_take_too_long_are_left_out))
