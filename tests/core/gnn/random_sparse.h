#pragma once

#include "core/linalg/matrix.h"
#include "tests/support/unit.h"

/* Each row has up to two normal entries, which may be in the same column. */
static inline const ew_sparse *random_sparse(ew_task *t, size_t rows, size_t columns, ew_random *r) {
    ew_sparse *m = must_alloc(t, 1, sizeof *m);
    uint64_t *offsets = must_alloc(t, rows + 1, sizeof *offsets), count = 0;
    uint32_t *indices = must_alloc(t, 2 * rows + 1, sizeof *indices);
    float *values = must_alloc(t, 2 * rows + 1, sizeof *values);
    for (size_t i = 0; i < rows; offsets[++i] = count)
        for (uint32_t left = ew_random_below(r, 3); left > 0; left--, count++) {
            indices[count] = ew_random_below(r, (uint32_t)columns);
            values[count] = (float)random_normal(r);
        }
    *m = (ew_sparse){rows, columns, offsets, indices, values};
    return m;
}
