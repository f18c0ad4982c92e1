/* Looking at a pinned bundle's arrays without reading them whole. */
#pragma once

#include "core/base/hash.h"
#include "server/store/store.h"

/* Gives a described scalar column, number `index` of `table`, the arrays of `count` rows from `first` on. Text gets no
 * strings. */
ew_status ew_store_read_rows(ew_task *t, ew_store *s, int64_t id, const char *table, uint32_t index, size_t first,
                             size_t count, ew_column *c);

/* Covers the names and the bytes of the parts that ew_store_read() gives for `prefix`. It reads only their links. */
ew_status ew_store_digest(ew_task *t, ew_store *s, int64_t id, const char *prefix, ew_digest *digest);
