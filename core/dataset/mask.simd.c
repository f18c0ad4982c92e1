/* Each loop is plain enough for the compiler to do in vectors. */
#include <float.h>

#include "core/base/sort.h"
#include "core/dataset/mask.h"

/* A value below `low` wraps round to a great one, so one comparison tests both ends. */
#define MARK_INTEGERS(type, low, high)                                     \
    do {                                                                   \
        const type *restrict cells = (const type *)c->values + first;      \
        const type from = (type)(low), span = (type)((high) - (low));      \
        for (size_t i = 0; i < count; i++)                                 \
            met[i] = (uint8_t)((type)(cells[i] - from) <= span) ^ outside; \
    } while (0)

/* What is not finite is null, and so neither between nor outside. */
#define MARK_FLOATS(type, magnitude, most)                                                    \
    do {                                                                                      \
        const type *restrict cells = (const type *)c->values + first;                         \
        const type from = (type)ew_f64_of_key(low), to = (type)ew_f64_of_key(high);           \
        for (size_t i = 0; !outside && i < count; i++)                                        \
            met[i] = (cells[i] >= from) & (cells[i] <= to);                                   \
        for (size_t i = 0; outside && i < count; i++)                                         \
            met[i] = ((cells[i] < from) | (cells[i] > to)) & (magnitude(cells[i]) <= (most)); \
    } while (0)

void EW_SIMD(ew_mark_range)(const ew_condition *condition, size_t first, size_t count, uint8_t *restrict met) {
    const ew_column *c = &condition->column;
    const uint64_t low = condition->low, high = condition->high;
    const uint8_t outside = condition->test == EW_IS_OUTSIDE;
    switch (c->type) {
    case EW_BOOL: MARK_INTEGERS(uint8_t, ew_f64_of_key(low) >= 1, ew_f64_of_key(high) >= 1); break;
    case EW_I64:
    case EW_TIME: MARK_INTEGERS(uint64_t, low ^ ew_key_of_i64(0), high ^ ew_key_of_i64(0)); break;
    case EW_U64: MARK_INTEGERS(uint64_t, low, high); break;
    case EW_F32: MARK_FLOATS(float, fabsf, FLT_MAX); break;
    case EW_F64: MARK_FLOATS(double, fabs, DBL_MAX); break;
    default: MARK_INTEGERS(uint32_t, low, high);
    }
    const uint8_t *restrict nulls = c->nulls;
    for (size_t i = 0; nulls && i < count; i++)
        met[i] &= !nulls[first + i];
}
