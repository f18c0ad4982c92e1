/* The columns of stored revisions, which are declared first and loaded when they are wanted. */
#pragma once

#include "server/cache/context.h"

/* Declares the table `name` that the header of `b`, a revision of the graph `d`, describes. The table lasts as long as
 * the task's memory, and its columns can be loaded while the revision is pinned. */
ew_status ew_declare_stored_table(ew_task *t, ew_context *ctx, const ew_dataset *d, const ew_bundle *b,
                                  const char *name, ew_table *table);

/* Gives the memo of `d`, whose header `b` has, the prefix that it shares with all revisions of the same node ids and
 * edges. What the cache keeps for the graph's other edges goes. */
ew_status ew_share_edge_memo(ew_task *t, ew_context *ctx, const ew_bundle *b, ew_dataset *d);

/* Frees what the cache keeps of the columns and edges of a graph that has been deleted or replaced. */
void ew_forget_columns(ew_context *ctx, const char *graph);
