/* The spool of an upload. Each list of edges is written, as it comes, to a bundle that nothing will refer to. The
 * revision then shares its chunks, and the sweep deletes the bundle: after a failure or a crash, with all that it held.
 */
#pragma once

#include "core/io/ends.h"
#include "server/store/store.h"

/* It lasts until the task's scope closes. */
ew_status ew_spool_open(ew_task *t, ew_store *store, const ew_spool **spool);

/* The bundle that has the ends of these edges, which a spool declared; 0 if they are in memory. */
int64_t ew_spooled_bundle(const ew_table *edges);
