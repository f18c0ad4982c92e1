#include "core/learn/tasks/periods.h"

#include "core/table/calendar.h"
#include "core/table/time_span.h"

enum {
    MIN_PERIODS = EW_ROLES,
    MIN_TRAINING_LABELS = 3,
    FEW_TEST_LABELS = 10,
    AMPLE_LABELS = 30, /* in each split; more are no reason for a longer horizon */

    /* Each period costs a pass over the graph, so a large graph takes only the latest few. */
    MAX_PERIODS = 64,
    PERIODS_OF_LARGE_GRAPH = 8,
    MAX_EDGE_VISITS = 20000000
};

typedef struct {
    const ew_outcomes *outcomes;
    double first, latest; /* of the labels */
    size_t most_periods;
} history;

/* How one horizon divides the history. */
typedef struct {
    double horizon, end;
    double whole;   /* how many periods fit */
    size_t periods; /* and how many of those are used */
    size_t labels[EW_ROLES];
} division;

static double cut_of(const division *d, size_t periods_back) {
    return d->end - (double)periods_back * d->horizon;
}

static bool becomes_known(const ew_outcomes *o, ew_node u, double cut, double end) {
    return ew_is_open_case(o, u, cut) && ew_label_is_known(o, u, end);
}

static uint8_t role_of(size_t periods_back) {
    return periods_back == 1 ? EW_TEST : periods_back == 2 ? EW_VAL : EW_TRAIN;
}

/* Labels that stop long before now may just not have come in yet, and none may have been collected before the first. So
 * the periods cover only the time between. Each needs an earlier edge. */
static division divide(const history *h, double horizon) {
    const ew_chronology *line = &h->outcomes->line;
    division d = {horizon,
                  line->now - h->latest > horizon / 2 ? ew_time_after(h->latest, line->whole_numbers) : line->now};
    d.whole = fmax(0, fmin(ceil((d.end - line->edges.first) / horizon) - 1, ceil((d.end - h->first) / horizon)));
    d.periods = (size_t)fmin(d.whole, (double)h->most_periods);
    while (d.periods > 0 && cut_of(&d, d.periods) <= line->edges.first) /* by rounding */
        d.periods--;
    for (ew_node u = 0; u < line->dataset->nodes.rows; u++)
        for (size_t back = 1; back <= d.periods && ew_label_is_known(h->outcomes, u, cut_of(&d, back - 1)); back++)
            d.labels[role_of(back)] += becomes_known(h->outcomes, u, cut_of(&d, back), cut_of(&d, back - 1));
    return d;
}

static bool will_do(const division *d) {
    return d->periods >= MIN_PERIODS && d->labels[EW_TRAIN] >= MIN_TRAINING_LABELS && d->labels[EW_TEST] > 0;
}

/* Labels to learn from count before labels to judge by. */
static size_t merit(const division *d) {
    size_t training = EW_MIN(d->labels[EW_TRAIN], AMPLE_LABELS);
    size_t held_out = EW_MIN(EW_MIN(d->labels[EW_VAL], d->labels[EW_TEST]), AMPLE_LABELS);
    return will_do(d) ? training * (AMPLE_LABELS + 1) + held_out : 0;
}

/* The round spans in rising order, and then infinity. */
static double round_span(size_t i, double ticks_a_second) {
    enum { HOUR = 3600, DAY = EW_SECONDS_A_DAY, DECADES = 24, FIRST_DECADE = -9 };
    static const double SECONDS[] = {1,        10,        60,        600,       HOUR,      6 * HOUR,
                                     DAY,      3 * DAY,   7 * DAY,   14 * DAY,  30 * DAY,  60 * DAY,
                                     90 * DAY, 180 * DAY, 365 * DAY, 730 * DAY, 1825 * DAY};
    static const double STEPS[] = {1, 2, 5};
    if (ticks_a_second > 0)
        return i < EW_COUNT(SECONDS) ? SECONDS[i] * ticks_a_second : INFINITY;
    size_t decade = i / EW_COUNT(STEPS);
    return decade < DECADES ? STEPS[i % EW_COUNT(STEPS)] * pow(10, (double)decade + FIRST_DECADE) : INFINITY;
}

/* It goes by counts of labels alone. A span so short that most of the history would be left out must do better than
 * all longer ones. Where none will do, the horizon is 0. */
static ew_status choose_division(ew_task *t, const history *h, division *best) {
    const ew_chronology *line = &h->outcomes->line;
    *best = (division){0};
    for (size_t i = 0;; i++) {
        double span = round_span(i, line->edges.ticks_a_second);
        if (span >= line->now - line->edges.first)
            return EW_OK;
        if (line->whole_numbers && span < 1)
            continue;
        division d = divide(h, span);
        if (merit(&d) > merit(best) || (merit(&d) == merit(best) && best->whole > MAX_PERIODS))
            *best = d;
        EW_TRY(ew_check(t));
    }
}

static const char *span_text(ew_task *t, const history *h, double span) {
    const char *text = ew_format_span(t, span, h->outcomes->line.edges.ticks_a_second);
    return text ? text : "";
}

static const char *noun_of(const history *h) {
    return h->outcomes->events ? "positives" : "labels";
}

static const char *describe(ew_task *t, const history *h, const division *d) {
    const char *text = ew_format(t, "%zu whole periods, with %zu %s to train on, %zu to validate and %zu to test",
                                 d->periods, d->labels[EW_TRAIN], noun_of(h), d->labels[EW_VAL], d->labels[EW_TEST]);
    return text ? text : "";
}

static ew_status refuse(ew_task *t, const history *h, const division *d) {
    division best;
    EW_TRY(choose_division(t, h, &best));
    const char *way_out = best.horizon > 0 ? ew_format(t, "horizon=%s would do: it leaves %s.",
                                                       span_text(t, h, best.horizon), describe(t, h, &best))
                                           : "No round horizon would do, so it takes a longer history or more labels.";
    return ew_fail_param(t, EW_INVALID_INPUT, "horizon",
                         "A horizon of %s leaves %s. It takes %d periods, %d %s to train on and 1 to test, among nodes "
                         "that had an edge before their period. %s",
                         span_text(t, h, d->horizon), describe(t, h, d), MIN_PERIODS, MIN_TRAINING_LABELS, noun_of(h),
                         way_out ? way_out : "");
}

static ew_status note_limits(ew_task *t, const history *h, const division *d) {
    const ew_chronology *line = &h->outcomes->line;
    division best;
    if (d->end < line->now)
        EW_TRY(ew_note(t,
                       "None of the %s became known in the last %.1f horizons, so the test period ends with the latest "
                       "of them. The rows are still the forecast from now.",
                       noun_of(h), (line->now - d->end) / d->horizon));
    if (d->whole > (double)h->most_periods)
        EW_TRY(ew_note(t, "Only the latest %zu of %.0f periods were used.", d->periods, d->whole));
    if (d->labels[EW_TEST] >= FEW_TEST_LABELS)
        return EW_OK;
    EW_TRY(choose_division(t, h, &best));
    bool helps = best.labels[EW_TEST] > d->labels[EW_TEST];
    return ew_note(t, "The test period has only %zu of the %s, so its figures say little. %s%s%s%s.",
                   d->labels[EW_TEST], noun_of(h), helps ? "horizon=" : "To test on another period, send 'until'",
                   helps ? span_text(t, h, best.horizon) : "", helps ? " leaves " : "",
                   helps ? describe(t, h, &best) : "");
}

static bool is_example(const ew_outcomes *o, ew_node u, const ew_period *p) {
    return o->events ? o->outcome[u] != EW_OUTCOME_UNKNOWN && ew_is_open_case(o, u, p->cut)
                     : becomes_known(o, u, p->cut, p->end);
}

static ew_status list_examples(ew_task *t, const ew_outcomes *o, const division *d, ew_periods *all) {
    size_t n = o->line.dataset->nodes.rows;
    *all = (ew_periods){d->horizon, .count = d->periods};
    EW_NEW(t, all->items, all->count);
    for (size_t back = all->count; back > 0; back--) {
        ew_period *p = all->items + all->count - back;
        *p = (ew_period){cut_of(d, back), cut_of(d, back - 1), role_of(back), all->examples};
        for (ew_node u = 0; u < n; u++)
            p->count += is_example(o, u, p);
        all->examples += p->count;
    }
    if (all->examples >= EW_NONE)
        return ew_fail_param(t, EW_TOO_LARGE, "horizon", "The periods have %zu examples, which is too many.",
                             all->examples);
    EW_NEW(t, all->node, all->examples);
    EW_NEW(t, all->role, all->examples);
    EW_NEW(t, all->became_known, all->examples);
    for (ew_period *p = all->items; p < all->items + all->count; p++)
        for (ew_node u = 0, at = (ew_node)p->first; u < n; u++)
            if (is_example(o, u, p)) {
                all->node[at] = u;
                all->role[at] = p->role;
                p->labels += all->became_known[at++] = ew_label_is_known(o, u, p->end);
            }
    return ew_check(t);
}

ew_status ew_periods_of(ew_task *t, const ew_outcomes *outcomes, double horizon, ew_periods *periods) {
    const ew_chronology *line = &outcomes->line;
    size_t affordable = MAX_EDGE_VISITS / line->dataset->edges.rows, dated = 0;
    history h = {outcomes, NAN, NAN, EW_MAX(PERIODS_OF_LARGE_GRAPH, EW_MIN(affordable, MAX_PERIODS))};
    division d;
    for (ew_node u = 0; u < line->dataset->nodes.rows; u++)
        if (ew_label_is_known(outcomes, u, line->now)) {
            h.first = fmin(h.first, line->labelled[u]);
            h.latest = fmax(h.latest, line->labelled[u]);
            dated++;
        }
    if (dated == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "label_time", "None of the %s has a time%s in 'label_time'.",
                             noun_of(&h), isnan(line->edges.until) ? "" : " before 'until'");
    if (horizon > 0)
        d = divide(&h, horizon);
    else
        EW_TRY(choose_division(t, &h, &d));
    if (d.horizon == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "horizon",
                             "No round horizon suits the times of these %zu %s. It takes %d periods, %d %s to train on "
                             "and 1 to test, among nodes that had an edge before their period.",
                             dated, noun_of(&h), MIN_PERIODS, MIN_TRAINING_LABELS, noun_of(&h));
    if (!will_do(&d))
        return refuse(t, &h, &d);
    EW_TRY(note_limits(t, &h, &d));
    return list_examples(t, outcomes, &d, periods);
}
