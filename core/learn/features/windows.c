#include "core/learn/features/windows.h"

#include "core/table/calendar.h"
#include "core/table/parse.h"
#include "core/table/time_span.h"

static double read_until(const char *text, double ticks_a_second) {
    double number;
    int64_t microseconds;
    if (text && ew_parse_number(ew_text_of(text), &number))
        return number;
    if (text && ew_parse_time(ew_text_of(text), &microseconds))
        return (double)microseconds / (EW_MICROSECONDS / EW_MAX(ticks_a_second, 1));
    return NAN;
}

ew_status ew_edge_times_of(ew_task *t, const ew_dataset *d, const char *parameter, const char *until,
                           ew_edge_times *times) {
    *times = (ew_edge_times){ew_table_find_usual(&d->edges, "time"), .first = NAN, .latest = NAN};
    if (!times->column || times->column->shape != EW_SCALAR)
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                             "'%s' needs the edge column 'time', and the graph has none. Upload it with time=COLUMN.",
                             parameter);
    EW_TRY(ew_column_numbers(t, times->column, d->edges.rows, &times->of_edge));
    for (size_t row = 0; row < d->edges.rows; row++) {
        times->undated += isnan(times->of_edge[row]) != 0;
        times->first = fmin(times->first, times->of_edge[row]);
        times->latest = fmax(times->latest, times->of_edge[row]);
    }
    times->ticks_a_second = ew_ticks_a_second(times->column, times->latest);
    times->until = read_until(until, times->ticks_a_second);
    return ew_check(t);
}

ew_status ew_edges_since(ew_task *t, const ew_dataset *d, const double *times, double from, ew_dataset *window) {
    uint8_t *keep;
    EW_NEW(t, keep, d->edges.rows);
    for (size_t row = 0; row < d->edges.rows; row++)
        keep[row] = times[row] >= from;
    return ew_dataset_subset(t, d, NULL, keep, window, &(const ew_node *){NULL});
}

ew_status ew_add_window_columns(ew_task *t, const ew_table *figures, const char *window, ew_table *out) {
    for (uint32_t i = 0; i < figures->count; i++) {
        ew_column c = figures->columns[i];
        if (!(c.name = ew_format(t, "%s_%s", c.name, window)))
            return ew_failure(t);
        if (!ew_table_find(out, c.name))
            EW_TRY(ew_table_add(t, out, c));
    }
    return EW_OK;
}
