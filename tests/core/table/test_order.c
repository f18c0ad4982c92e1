/* The first rows of an order, against picking the least that is left, again and again. */
#include "core/base/random.h"
#include "core/table/order.h"
#include "tests/support/unit.h"

enum { ROWS = 3000 };

static bool comes_before(ew_ordering by, size_t a, size_t b) {
    const ew_column *c = by.column;
    ew_ordering alone = {c, .descending = by.descending};
    if (by.then && !comes_before(alone, a, b) && !comes_before(alone, b, a))
        return comes_before(*by.then, a, b);
    if (ew_is_null(c, a) || ew_is_null(c, b))
        return !ew_is_null(c, a);
    if (by.descending)
        EW_SWAP(a, b);
    return c->type == EW_TEXT ? ew_text_compare(ew_element_text(c, a), ew_element_text(c, b)) < 0
                              : ew_element_number(c, a) < ew_element_number(c, b);
}

/* Many ties, and texts that agree in their first words or end with one. */
static ew_column random_column(ew_task *t, ew_random *random, bool text) {
    static const char *const words[] = {"12345678", "12345678", "12345678", "a", "é"};
    ew_column c = {"c", text ? EW_TEXT : EW_F64, .values = must_alloc(t, ROWS, 8), .nulls = must_alloc(t, ROWS, 1)};
    ew_dictionary strings = {0};
    ew_buffer cell = {0};
    for (size_t row = 0; row < ROWS; row++, cell.size = 0) {
        c.nulls[row] = ew_random_below(random, 9) == 0;
        for (uint64_t left = ew_random_below(random, 7) + 1; left > 0; left--)
            assert_ok(ew_buffer_printf(t, &cell, "%s", words[ew_random_below(random, EW_COUNT(words))]));
        if (text)
            assert_ok(ew_dictionary_add(t, &strings, (ew_text){cell.data, cell.size}, (uint32_t *)c.values + row));
        else
            ((double *)c.values)[row] = round(row / 100.0 + 9 * random_normal(random));
    }
    c.strings = strings.strings;
    return c;
}

static void pages_match_the_oracle(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 18; seed++) {
        ew_random random = {seed};
        ew_column c = random_column(t, &random, seed % 2);
        uint8_t left[ROWS];
        size_t first[ROWS], count = (size_t[]){1, 70, 300}[seed % 3];
        for (size_t row = 0; row < ROWS; row++)
            left[row] = count < 300 || row % 10 == 0;
        ew_column second = random_column(t, &random, seed % 4 < 2), third = random_column(t, &random, false);
        ew_ordering last = {&third}, next = {&second, .descending = seed % 5 < 2, &last};
        ew_ordering by = {&c, ROWS, left, seed >= 6 && seed < 15, seed >= 12 ? &next : NULL};
        assert_ok(ew_first_rows(t, by, count, first));
        for (size_t i = 0; i < count; left[first[i++]] = 0) {
            size_t least = EW_NO_ROW;
            for (size_t row = 0; row < ROWS; row++)
                if (left[row] && (least == EW_NO_ROW || comes_before(by, row, least)))
                    least = row;
            assert_int_equal(first[i], least);
        }
    }
}

UNIT_TESTS(UNIT_TEST(pages_match_the_oracle))
