#include "core/sql/times.h"

#include <ctype.h>

#include "core/table/parse.h"

enum { YEAR_LENGTH = 4, MONTH_LENGTH = 7, HOUR_LENGTH = 13, SECOND_LENGTH = 19 };

bool ew_sql_moment(ew_text text, int64_t *microseconds) {
    char whole[] = "0000-01-01T00:00";
    if (text.length == YEAR_LENGTH || text.length == MONTH_LENGTH || text.length == HOUR_LENGTH) {
        memcpy(whole, text.bytes, text.length);
        if (ew_parse_time(ew_text_of(whole), microseconds))
            return true;
    }
    return ew_parse_time(text, microseconds);
}

/* An offset can carry a cell from the last day of 9999 into the year 10000. Such a text sorts after all moments. */
static ew_status check_other(ew_task *t, const char *parameter, ew_text text) {
    if (text.length == 0 || !isdigit((unsigned char)*text.bytes) || ew_text_starts(text, "10000-"))
        return EW_OK;
    return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                         "'%s' compares a time with '%.*s', which is no time. Write one as '2025-06-01' or "
                         "'2025-06-01T10:30:00Z', or compare unixepoch(COLUMN) with seconds.",
                         parameter, EW_SHOW(text));
}

ew_status ew_sql_check_time(ew_task *t, const char *parameter, ew_text text) {
    return ew_sql_moment(text, &(int64_t){0}) ? EW_OK : check_other(t, parameter, text);
}

/* Most cells are printed so, and the order of their bytes is that of time. A leap second is the next minute's first. */
static bool is_whole_second(ew_text text) {
    const char *c = text.bytes;
    return text.length == SECOND_LENGTH + 1 && c[4] == '-' && c[7] == '-' && c[10] == 'T' && c[13] == ':' &&
           c[16] == ':' && c[17] < '6' && c[SECOND_LENGTH] == 'Z';
}

/* Sets *moment for any text: words lie at the two ends of the range. */
static bool place(ew_task *t, const char *parameter, ew_text text, int64_t *moment) {
    if (ew_sql_moment(text, moment))
        return true;
    (void)check_other(t, parameter, text);
    *moment = text.length == 0 || (unsigned char)*text.bytes < '0' ? INT64_MIN : INT64_MAX;
    return false;
}

int ew_sql_compare_times(ew_task *t, const char *parameter, ew_text a, ew_text b) {
    if (!is_whole_second(a) || !is_whole_second(b)) {
        int64_t x, y;
        bool is_moment = place(t, parameter, a, &x);
        place(t, parameter, b, &y);
        if (is_moment || x != y)
            return (x > y) - (x < y);
    }
    size_t shared = EW_MIN(a.length, b.length);
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}
