/* What the entries on paths and cycles share: edges in order of time, and cycles in messages. */
#pragma once

#include "core/catalog/args.h"
#include "core/paths/earliest_arrival.h"

/* The timeline of a loaded edge column, which is remembered with the dataset. A note counts the edges without a time.
 */
ew_status ew_input_timeline(ew_task *t, const ew_input *in, const ew_column *times, const ew_timeline **timeline);

/* How the entry follows the stored edges. */
static inline ew_direction ew_input_direction(const ew_input *in) {
    return in->dataset->directed ? in->spec.direction : EW_UNDIRECTED;
}

/* The cycle as in 'a' → 'b' → 'a'. Long ids and the middle of a long cycle are cut. */
ew_status ew_show_cycle(ew_task *t, const ew_dataset *d, ew_node_list cycle, const char **text);
