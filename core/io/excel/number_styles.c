/* A workbook holds a date as a count of days, and only its format tells it from any other number. */
#include <ctype.h>

#include "core/io/excel/workbook.h"

enum { MAX_DIGITS = 32 };

/* ECMA-376, part 1, 18.8.30. Those from 27 to 36, and from 50, are East Asian and Thai. */
ew_number_style ew_builtin_style(uint32_t format) {
    switch (format) {
    case 14 ... 17:
    case 22:
    case 27 ... 31:
    case 34 ... 36:
    case 50 ... 58:
    case 71 ... 74:
    case 77:
    case 81: return (ew_number_style){EW_AS_DATE};
    case 18 ... 21:
    case 32 ... 33:
    case 45:
    case 47:
    case 75 ... 76:
    case 78:
    case 80: return (ew_number_style){EW_AS_CLOCK};
    case 46:
    case 79: return (ew_number_style){EW_AS_DURATION};
    default: return (ew_number_style){EW_AS_NUMBER};
    }
}

/* Quotes and escapes hold literal text, and brackets a colour, a locale, a condition or, as in [h], elapsed time. An
 * `m` is a month unless hours or seconds stand beside it. */
ew_number_style ew_custom_style(const char *code) {
    size_t zeros = strspn(code, "0");
    bool day = false, month = false, clock = false;
    if (!code[zeros])
        return (ew_number_style){EW_AS_NUMBER, (int)EW_MIN(zeros, MAX_DIGITS)};
    for (const char *at = code; *at && *at != ';'; at += *at != '\0') {
        int letter = tolower((uint8_t)*at);
        if (letter == '[' && at[1] != ']' && at[1 + strspn(at + 1, "hHmMsS")] == ']')
            return (ew_number_style){EW_AS_DURATION};
        if (letter == '"' || letter == '[')
            at = strchrnul(at + 1, letter == '[' ? ']' : '"');
        else if (letter == '\\' || letter == '_' || letter == '*')
            at++;
        day |= letter == 'd' || letter == 'y';
        month |= letter == 'm';
        clock |= letter == 'h' || letter == 's';
    }
    return (ew_number_style){day || (month && !clock) ? EW_AS_DATE : clock ? EW_AS_CLOCK : EW_AS_NUMBER};
}
