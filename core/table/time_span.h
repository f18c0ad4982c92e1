/* Lengths of time, as users write them: `30d`, or a plain number in the unit of the time column.
 *
 * A column of times is read with ew_column_numbers(), which gives dates in seconds and leaves numbers as they are. A
 * *tick* is 1 on that scale, and a span is a number of ticks. */
#pragma once

#include <math.h>

#include "core/table/table.h"

/* How many ticks a second has in this column, of which `time` is a typical value. Numbers of the size of a date in Unix
 * seconds, milliseconds, microseconds or nanoseconds are taken for that. Smaller ones, such as the steps of a
 * simulation, give 0: they are no dates. */
double ew_ticks_a_second(const ew_column *column, double time);

/* "seconds", "milliseconds" and so on, for ticks above 0. */
const char *ew_tick_name(double ticks_a_second);

/* The next time that there could be: 1 later if times are whole numbers, and else the next double. */
static inline double ew_time_after(double time, bool whole_numbers) {
    return fmax(nextafter(time, INFINITY), time + whole_numbers);
}

/* Reads a number of 0 or more, which one of s, m, h, d and w may follow. Times that are no dates then count as seconds.
 * Errors: EW_INVALID_PARAMETER, naming `parameter`. */
ew_status ew_read_span(ew_task *t, const char *parameter, const char *text, double ticks_a_second, double *span);

/* The same for a window or a horizon, which 0 cannot be. */
ew_status ew_read_positive_span(ew_task *t, const char *parameter, const char *text, double ticks_a_second,
                                double *span);

/* A span as ew_read_span() reads it, in the largest unit up to days that divides it; NULL on failure. */
const char *ew_format_span(ew_task *t, double span, double ticks_a_second);
