#include "core/table/time_span.h"

#include "core/table/parse.h"

static const struct {
    char letter;
    double seconds;
} UNITS[] = {{'w', 7 * 86400}, {'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}};

double ew_ticks_a_second(const ew_column *column, double time) {
    static const double YEAR_1973 = 1e8;
    static const double TICKS[] = {1e9, 1e6, 1e3, 1};
    if (column->type == EW_TIME)
        return 1;
    for (size_t i = 0; i < EW_COUNT(TICKS); i++)
        if (time >= YEAR_1973 * TICKS[i])
            return TICKS[i];
    return 0;
}

const char *ew_tick_name(double ticks_a_second) {
    static const char *const NAMES[] = {"seconds", "milliseconds", "microseconds", "nanoseconds"};
    return NAMES[(ticks_a_second > 1) + (ticks_a_second > 1e3) + (ticks_a_second > 1e6)];
}

ew_status ew_read_span(ew_task *t, const char *parameter, const char *text, double ticks_a_second, double *span) {
    ew_text number = ew_text_of(text);
    double unit = 1;
    for (size_t i = 0; i < EW_COUNT(UNITS) && *text; i++)
        if (text[strlen(text) - 1] == UNITS[i].letter) {
            unit = UNITS[i].seconds * EW_MAX(ticks_a_second, 1);
            number.length--;
        }
    if (ew_parse_number(number, span) && *span >= 0 && isfinite(*span *= unit))
        return EW_OK;
    return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                         "'%s' must be a span such as 90s, 15m, 12h, 30d or 2w, or a number in the unit of the times, "
                         "and not '%.120s'.",
                         parameter, text);
}

ew_status ew_read_positive_span(ew_task *t, const char *parameter, const char *text, double ticks_a_second,
                                double *span) {
    EW_TRY(ew_read_span(t, parameter, text, ticks_a_second, span));
    return *span > 0
               ? EW_OK
               : ew_fail_param(t, EW_INVALID_PARAMETER, parameter, "A span in '%s' must be longer than 0.", parameter);
}

const char *ew_format_span(ew_task *t, double span, double ticks_a_second) {
    for (size_t i = 1; i < EW_COUNT(UNITS) && ticks_a_second > 0 && span > 0; i++)
        if (fmod(span, UNITS[i].seconds * ticks_a_second) == 0)
            return ew_format(t, "%.15g%c", span / (UNITS[i].seconds * ticks_a_second), UNITS[i].letter);
    return ew_format(t, "%.15g", span);
}
