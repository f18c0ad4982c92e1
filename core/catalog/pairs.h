/* Lists of pairs of ids. A million of them would take jansson seconds and hundreds of megabytes, so a request's body
 * hands them on packed (packed_pairs.h): as their JSON text, with every id in quotes and a pair to a line. */
#pragma once

#include "core/catalog/json.h"
#include "core/dataset/dataset.h"
#include "core/io/print.h"

/* Packs ids, a source and then its target. It starts as {.text.task = t}. */
typedef struct {
    ew_printer text;
    size_t ids;
} ew_pair_packer;

void ew_pairs_add(ew_pair_packer *packer, ew_text id);

/* A new reference, or NULL on failure. The packer is empty again. */
json_t *ew_pairs_finish(ew_pair_packer *packer);

/* The nodes of a checked list, packed or not, which the user gave in `parameter`. Errors: EW_UNKNOWN_NODE. */
ew_status ew_pairs_find(ew_task *t, const json_t *pairs, const ew_dataset *d, const char *parameter, ew_node **sources,
                        ew_node **targets, size_t *count);
