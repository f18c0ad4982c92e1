#include "core/learn/tasks/link_examples.h"

enum { ONE_VALIDATION_PAIR_IN = 5, VALIDATION_CANDIDATES = 1 << 15, TRAINING_CANDIDATES = 1 << 15 };

/* Moves the validation nodes to the front, marks them, and counts them. A hub that would take more than is left of the
 * share stays in training. */
static size_t set_apart(const ew_link_contest *c, ew_row_list nodes, uint8_t *validates) {
    size_t left = (ew_entries(c->whole) - ew_entries(c->past)) / 2 / ONE_VALIDATION_PAIR_IN, count = 0;
    for (size_t i = 0; i < nodes.count; i++)
        if (ew_held_links_of(c, nodes.items[i]) <= left) {
            left -= ew_held_links_of(c, nodes.items[i]);
            validates[nodes.items[i]] = 1;
            EW_SWAP(nodes.items[i], nodes.items[count]);
            count++;
        }
    return count;
}

static ew_status split_drawn(ew_task *t, const ew_link_holdout *h, const uint8_t *validates, ew_examples *e) {
    EW_TRY(ew_link_pair_examples(t, h->count, h->hidden, e));
    EW_NEW(t, e->val.items, h->count);
    e->train.count = 0;
    for (uint32_t i = 0; i < h->count; i++) {
        bool apart = i < h->hidden ? validates[h->sources[i]] || validates[h->targets[i]]
                                   : (i - h->hidden) % ONE_VALIDATION_PAIR_IN == 1;
        ew_row_list *rows = apart ? &e->val : &e->train;
        rows->items[rows->count++] = i;
    }
    return EW_OK;
}

/* A validation node that is a training node's candidate is in neither set. */
static ew_status split_listed(ew_task *t, const ew_link_lists *lists, const uint8_t *validates, ew_examples *e) {
    const ew_pairs *pairs = &lists->pairs;
    uint32_t *class_of;
    EW_NEW(t, class_of, pairs->count);
    EW_NEW(t, e->train.items, pairs->count);
    EW_NEW(t, e->val.items, pairs->count);
    for (uint32_t i = 0; i < pairs->count; i++) {
        ew_row_list *rows = validates[pairs->sources[i]] ? &e->val : validates[pairs->targets[i]] ? NULL : &e->train;
        class_of[i] = rows ? lists->is_link[i] : EW_NONE;
        if (rows)
            rows->items[rows->count++] = i;
    }
    return ew_labels_from(t, class_of, pairs->count, 2, &e->labels);
}

/* The first `apart` of the nodes are for validation. */
static ew_status make_lists(ew_task *t, const ew_link_contest *c, const ew_link_model *model, ew_row_list nodes,
                            size_t apart, ew_link_examples *e) {
    ew_row_list val = {nodes.items, apart}, train = {nodes.items + apart, nodes.count - apart};
    EW_TRY(ew_count_contestants(t, c, val, VALIDATION_CANDIDATES, &val.count));
    EW_TRY(ew_count_contestants(t, c, train, TRAINING_CANDIDATES, &train.count));
    for (size_t i = 0; i < val.count; i++)
        e->val_links += ew_held_links_of(c, val.items[i]);
    memmove(val.items + val.count, train.items, train.count * sizeof *train.items);
    return ew_list_candidates(t, c, model, (ew_row_list){nodes.items, val.count + train.count}, &e->lists);
}

ew_status ew_make_link_examples(ew_task *t, const ew_link_contest *c, const ew_link_model *model,
                                const ew_link_holdout *h, uint64_t seed, ew_link_examples *e) {
    ew_row_list nodes;
    uint8_t *validates;
    *e = (ew_link_examples){.links = h->hidden};
    EW_NEW(t, validates, c->whole->n);
    EW_TRY(ew_shuffle_contestants(t, c, seed, &nodes));
    size_t apart = set_apart(c, nodes, validates);
    EW_TRY(split_drawn(t, h, validates, &e->drawn));
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, NULL, 1);
    EW_TRY(ew_measure_pairs(t, &c->setup, model, ew_held_pairs(h), &e->measures));
    ew_phase(&phases, NULL, 1);
    if (c->length)
        EW_TRY(make_lists(t, c, model, nodes, apart, e));
    ew_phases_end(&phases);
    return split_listed(t, &e->lists, validates, &e->listed);
}
