#include "core/learn/tasks/chronology.h"

#include <assert.h>

#include "core/table/time_span.h"

static bool are_whole(const double *times, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (times[i] > floor(times[i]))
            return false;
    return true;
}

static ew_status date_nodes(ew_task *t, ew_chronology *line) {
    const ew_dataset *d = line->dataset;
    double *appeared;
    EW_NEW(t, appeared, d->nodes.rows);
    for (size_t u = 0; u < d->nodes.rows; u++)
        appeared[u] = INFINITY;
    for (size_t row = 0; row < d->edges.rows; row++) {
        ew_node u = ew_sources(d)[row], v = ew_targets(d)[row];
        appeared[u] = fmin(appeared[u], line->edges.of_edge[row]);
        appeared[v] = fmin(appeared[v], line->edges.of_edge[row]);
    }
    line->appeared = appeared;
    return ew_check(t);
}

/* What the label's times must be multiplied by to be in the edges' ticks. */
static ew_status compare_units(ew_task *t, const ew_edge_times *edges, const ew_column *label_time, double latest,
                               double *factor) {
    double ticks = ew_ticks_a_second(label_time, latest);
    *factor = ticks > 0 && edges->ticks_a_second > 0 ? edges->ticks_a_second / ticks : 1;
    bool only_one_dated =
        (label_time->type == EW_TIME && edges->ticks_a_second == 0) || (edges->column->type == EW_TIME && ticks == 0);
    if (isnan(latest) || !only_one_dated)
        return EW_OK;
    return ew_fail_param(t, EW_INVALID_INPUT, "label_time",
                         "The node column '%s' holds %s, but the edges' times are %s. Give both on the same clock.",
                         label_time->name, ticks > 0 ? "dates" : "plain numbers",
                         ticks > 0 ? "plain numbers" : "dates");
}

static ew_status date_labels(ew_task *t, const ew_column *label_time, ew_chronology *line) {
    size_t n = line->dataset->nodes.rows;
    const double *given = NULL;
    double *labelled, latest = NAN, factor = 1;
    if (label_time && label_time->shape != EW_SCALAR)
        return ew_fail_param(t, EW_INVALID_INPUT, "label_time", "The column '%s' holds vectors, and not times.",
                             label_time->name);
    if (label_time) {
        EW_TRY(ew_column_numbers(t, label_time, n, &given));
        for (size_t u = 0; u < n; u++)
            latest = fmax(latest, given[u]);
        EW_TRY(compare_units(t, &line->edges, label_time, latest, &factor));
    }
    EW_NEW(t, labelled, n);
    for (size_t u = 0; u < n; u++) {
        double time = given ? given[u] * factor : NAN;
        labelled[u] = time >= line->edges.until ? INFINITY : time;
    }
    line->labelled = labelled;
    return EW_OK;
}

ew_status ew_chronology_open(ew_task *t, const ew_dataset *d, const ew_column *label_time, const char *until,
                             ew_chronology *line) {
    *line = (ew_chronology){d};
    EW_TRY(ew_edge_times_of(t, d, "label_time", until, &line->edges));
    if (isnan(line->edges.first))
        return ew_fail(t, EW_INVALID_INPUT, "A forecast needs edges with times, and there are none%s.",
                       until ? " before 'until'" : "");
    EW_TRY(date_nodes(t, line));
    EW_TRY(date_labels(t, label_time, line));
    double latest = line->edges.latest;
    for (size_t u = 0; u < d->nodes.rows; u++)
        latest = isfinite(line->labelled[u]) ? fmax(latest, line->labelled[u]) : latest;
    line->whole_numbers = are_whole(line->edges.of_edge, d->edges.rows) && are_whole(line->labelled, d->nodes.rows);
    line->now = isnan(line->edges.until) ? ew_time_after(latest, line->whole_numbers) : line->edges.until;
    if (line->edges.undated == 0)
        return EW_OK;
    return ew_note(t, "%zu of %zu edges have no time, so no feature sees them.", line->edges.undated, d->edges.rows);
}

ew_status ew_past_at(ew_task *t, const ew_chronology *line, double cut, double clock, ew_past *past) {
    assert(cut > line->edges.first);
    const ew_dataset *d = line->dataset;
    uint8_t *nodes, *edges;
    ew_node *original;
    double *times;
    size_t node_count = 0, edge_count = 0;
    EW_NEW(t, nodes, d->nodes.rows);
    EW_NEW(t, original, d->nodes.rows);
    EW_NEW(t, edges, d->edges.rows);
    for (ew_node u = 0; u < d->nodes.rows; u++)
        if ((nodes[u] = line->appeared[u] < cut))
            original[node_count++] = u;
    for (size_t row = 0; row < d->edges.rows; row++)
        edges[row] = line->edges.of_edge[row] < cut;
    *past = (ew_past){.original = original, .cut = cut, .shift = clock - cut};
    EW_TRY(ew_dataset_subset(t, d, nodes, edges, &past->dataset, &(const ew_node *){NULL}));
    EW_TRY(ew_dataset_unshare(t, &past->dataset));
    EW_NEW(t, times, past->dataset.edges.rows);
    for (size_t row = 0; row < d->edges.rows; row++)
        if (edges[row])
            times[edge_count++] = line->edges.of_edge[row] + past->shift;
    ew_column *time = ew_table_find_usual(&past->dataset.edges, "time");
    *time = (ew_column){time->name, EW_F64, .values = times, .alias = time->alias};
    past->times = times;
    return ew_check(t);
}
