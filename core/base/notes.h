/* Takes back the notes of some inner work that is no concern of the user's. */
#pragma once

#include <stdlib.h>

#include "core/base/task.h"

static inline size_t ew_mark_notes(const ew_task *t) {
    return t->root->note_count;
}

/* Drops the notes that were left since the mark. */
static inline void ew_rewind_notes(ew_task *t, size_t mark) {
    while (t->root->note_count > mark)
        free(t->root->notes[--t->root->note_count]);
}
