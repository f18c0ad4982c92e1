#include "core/table/time_span.h"
#include "tests/support/unit.h"

static void spans_are_read_and_written_in_the_unit_of_the_times(void **state) {
    ew_task *t = *state;
    const struct {
        const char *text;
        double time, span;
        const char *written;
    } cases[] = {{"30d", 1.7e9, 2592000, "30d"},
                 {"2w", 1.7e9, 1209600, "14d"},
                 {"1.5h", 1.7e12, 5400000, "90m"},
                 {"1s", 1.7e18, 1e9, "1s"},
                 {"3600", 1.7e9, 3600, "1h"},
                 {"250", 1.7e12, 250, "250"},
                 {"0", 1.7e9, 0, "0"},
                 {"5", 150, 5, "5"},
                 {"1m", 150, 60, "60"}};
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        double ticks = ew_ticks_a_second(&(ew_column){"time", EW_I64}, cases[i].time), span;
        assert_ok(ew_read_span(t, "windows", cases[i].text, ticks, &span));
        assert_true(span == cases[i].span);
        assert_string_equal(ew_format_span(t, span, ticks), cases[i].written);
    }
    assert_true(ew_ticks_a_second(&(ew_column){"time", EW_TIME}, -5) == 1);
}

static void other_text_is_refused(void **state) {
    ew_task *t = *state;
    const char *const texts[] = {"", "d", "-1d", "1y", "1dd", "1e308w", "nan"};
    for (size_t i = 0; i < EW_COUNT(texts); i++)
        assert_refused(ew_read_span(t, "horizon", texts[i], 1, &(double){0}), EW_INVALID_PARAMETER, "'horizon'");
}

UNIT_TESTS(UNIT_TEST(spans_are_read_and_written_in_the_unit_of_the_times), UNIT_TEST(other_text_is_refused))
