/* Writing and reading a pinned bundle's arrays without having them whole. */
#pragma once

#include "core/base/hash.h"
#include "server/store/store.h"

/* Adds bytes at the end of the part `name`, which is `part.start` and a multiple of EW_SLICE_ROWS. If *id is 0 it
 * begins a bundle with an empty header, and pins it. Nothing may refer to such a bundle, but it can be the base of
 * another. */
ew_status ew_store_extend(ew_task *t, ew_store *s, const char *name, ew_part part, int64_t *id);

/* Gives a described scalar column, number `index` of `table`, the arrays of `count` rows from `first` on. Text gets no
 * strings. */
ew_status ew_store_read_rows(ew_task *t, ew_store *s, int64_t id, const char *table, uint32_t index, size_t first,
                             size_t count, ew_column *c);

/* Covers the names and the bytes of the parts that ew_store_read() gives for `prefix`. It reads only their links. */
ew_status ew_store_digest(ew_task *t, ew_store *s, int64_t id, const char *prefix, ew_digest *digest);
