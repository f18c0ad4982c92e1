/* The streaming JSON tokenizer, against jansson and at its limits. */
#include "core/io/json/token_queue.h"
#include "tests/support/json_oracle.h"
#include "tests/support/unit.h"

#define PICK(r, array) (array)[ew_random_below(r, EW_COUNT(array))]

static const ew_json_dialect strict = {"text", EW_INVALID_INPUT, EW_TOO_LARGE};

static void print_blanks(ew_printer *p, ew_random *r) {
    static const char *const blanks[] = {"", "", "", " ", "\n", "\r\n", "\t "};
    ew_print(p, PICK(r, blanks));
}

static void print_string(ew_printer *p, ew_random *r) {
    static const char *const parts[] = {
        "a",       "NaN",          "some plain words", "\\\"",           "\\\\", "\\/", "\\b\\f\\n\\r\\t",
        "\\u00e9", "\\u0001",      "\\uFFFF",          "\\ud83d\\ude00", "é",    "€",   "😀",
        "\x7f",    "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf", "\\uDBFF\\uDFFF"};
    ew_print_char(p, '"');
    for (size_t count = ew_random_below(r, 4); count > 0; count--)
        ew_print(p, PICK(r, parts));
    ew_print_char(p, '"');
}

static void print_value(ew_printer *p, ew_random *r, int depth) {
    static const char *const words[] = {"null", "true", "false", "0",      "-0",      "7",
                                        "-120", "0.25", "1e5",   "2.5E-3", "-0.0e+1", "123456789012345678901234"};
    enum { WORD, STRING, ARRAY, OBJECT } kind = ew_random_below(r, depth < 3 ? 4 : 2);
    print_blanks(p, r);
    if (kind == WORD) {
        ew_print(p, PICK(r, words));
    } else if (kind == STRING) {
        print_string(p, r);
    } else {
        ew_print_char(p, kind == OBJECT ? '{' : '[');
        for (size_t count = ew_random_below(r, 4); count > 0; count--) {
            if (kind == OBJECT) {
                print_string(p, r);
                print_blanks(p, r);
                ew_print_char(p, ':');
            }
            print_value(p, r, depth + 1);
            ew_print(p, count > 1 ? "," : "");
        }
        ew_print_char(p, kind == OBJECT ? '}' : ']');
    }
    print_blanks(p, r);
}

/* Replaces, drops or repeats one byte, or cuts the text short. */
static void damage(ew_printer *p, ew_random *r) {
    static const char bytes[] = "\"\\,:[]{}0-+.eu d\n\f\x01\x80\xbf\xc0\xe0\xed\xf4\xff";
    size_t at = ew_random_below(r, p->text.size), kind = ew_random_below(r, 5);
    if (kind == 0)
        ew_print_char(p, ' ');
    char *text = p->text.data;
    if (kind == 0)
        memmove(text + at + 1, text + at, p->text.size - at - 1);
    else if (kind == 1)
        memmove(text + at, text + at + 1, --p->text.size - at);
    else if (kind == 2)
        p->text.size = at;
    else
        text[at] = PICK(r, bytes);
}

static bool agreed_verdict(const ew_task *t, ew_text text) {
    bool accepted;
    const char *difference = differs_from_jansson(t->budget, text, 1, &accepted);
    require(!difference, "%s: %.*s", difference, (int)text.length, text.bytes);
    return accepted;
}

static void random_texts_are_read_as_jansson_reads_them(void **state) {
    ew_task *t = *state;
    ew_printer p = {t};
    size_t refused = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        ew_random r = ew_random_stream(seed, 0);
        p.text.size = 0;
        print_value(&p, &r, 0);
        assert_true(agreed_verdict(t, (ew_text){p.text.data, p.text.size}));
        damage(&p, &r);
        refused += !agreed_verdict(t, (ew_text){p.text.data, p.text.size});
    }
    assert_in_range(refused, 750, 1400);
}

static void near_misses_are_refused(void **state) {
    static const char texts[] =
        "| |01|-|+1|1.|.5|1e|1e+|0x1|-NaN|NaN|Infinity|True|nul|truefalse|1 2|{}{}|[1,]|[,1]|[1 2]|[1}|{]|]|{1:2}|"
        "{\"a\"}|{\"a\":}|{\"a\":1,}|{\"a\"::1}|'a'|\f1|[1]//|\xef\xbb\xbf{}|\"\t\"|\"\\x\"|\"\\u12\"|\"\\u00g0\"|"
        "\"\\u0000\"|\"\\ud83d\"|\"\\ude00\"|\"\\ud83d\\u0041\"|\"\\ud83d\\ud83d\"|\"\\ude00\\ude00\"|\"\x80\"|"
        "\"\xc3\"|"
        "\"\xc0\xaf\"|\"\xe0\x9f\xbf\"|\"\xed\xa0\x80\"|\"\xf0\x8f\xbf\xbf\"|\"\xf4\x90\x80\x80\"|"
        "\"\xf8\x90\x80\x80\"|";
    for (const char *at = texts, *end; (end = strchr(at, '|')); at = end + 1)
        require(!agreed_verdict(*state, (ew_text){at, (size_t)(end - at)}), "%s", at);
}

static ew_status read_all(ew_json_tokenizer z) {
    do
        EW_TRY(ew_json_next(&z));
    while (z.kind != EW_TOKEN_END);
    return EW_OK;
}

static void nesting_is_bounded(void **state) {
    ew_task *t = *state;
    char text[2 * EW_MAX_NESTING + 2];
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    assert_ok(read_all((ew_json_tokenizer){t, &strict, .rest = {text + 1, sizeof text - 2}}));
    assert_refused(read_all((ew_json_tokenizer){t, &strict, .rest = {text, sizeof text}}), EW_TOO_LARGE, "64 deep");
}

static ew_status read_endless_string(ew_task *t, void *begun, void *bytes, size_t room, size_t *got) {
    memset(bytes, 'a', *got = room);
    if (!*(bool *)begun)
        *(char *)bytes = '"';
    *(bool *)begun = true;
    return EW_OK;
}

static void a_long_token_counts_against_the_budget(void **state) {
    ew_task t;
    ew_task_open(&t, &(ew_budget){.limit = 1 << 20}, NULL);
    ew_file endless = {{read_endless_string, &(bool){false}}};
    assert_int_equal(read_all((ew_json_tokenizer){&t, &strict, &endless}), EW_TOO_LARGE);
    assert_contains(t.error.detail, "budget");
    ew_task_close(&t);
}

/* Readers pass a key and then look far ahead into its value, which refills the queue. */
static void the_queue_keeps_the_last_token_passed(void **state) {
    ew_task *t = *state;
    ew_printer p = {t};
    ew_print(&p, "{\"a\": 1, \"key\": [0");
    for (int i = 0; i < 20000; i++)
        ew_print(&p, ",0");
    ew_print(&p, "]}");
    ew_file f = {source_of(t, p.text.data, p.text.size, 100)};
    ew_token_queue queue;
    const ew_queued_token *value;
    ew_tokens_open(t, &f, &queue);
    assert_ok(ew_tokens_peek(&queue, 4, false, &value));
    ew_tokens_pass(&queue, 4);
    assert_ok(ew_tokens_peek(&queue, 0, true, &value));
    assert_int_equal(value->span, 20003);
    assert_true(ew_text_is(ew_token_text(&queue, value - 1), "key"));
}

UNIT_TESTS(UNIT_TEST(random_texts_are_read_as_jansson_reads_them), UNIT_TEST(near_misses_are_refused),
           UNIT_TEST(nesting_is_bounded), UNIT_TEST(a_long_token_counts_against_the_budget),
           UNIT_TEST(the_queue_keeps_the_last_token_passed))
