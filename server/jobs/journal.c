#include "server/jobs/journal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/hash.h"
#include "core/base/wait.h"

enum { SALT_BITS = 16, ROUNDS = 6 };

typedef struct {
    char job[24], algorithm[48], state[16];
    char name[EW_MAX_NAME_LENGTH + 1], filed_under[EW_MAX_NAME_LENGTH + 1], graph[EW_MAX_NAME_LENGTH + 1];
    int64_t revision;
} entry;

struct ew_journal {
    pthread_mutex_t lock;
    pthread_cond_t grown;
    uint64_t end;
    entry ring[EW_JOURNAL_LENGTH];
};

ew_journal *ew_journal_open(void) {
    ew_journal *j = calloc(1, sizeof *j);
    if (j) {
        pthread_mutex_init(&j->lock, NULL);
        pthread_cond_init(&j->grown, NULL);
    }
    return j;
}

void ew_journal_close(ew_journal *j) {
    free(j);
}

#define COPY(field) memccpy(e->field, event.field ? event.field : "", '\0', sizeof e->field - 1)

void ew_journal_add(ew_journal *j, ew_event event) {
    pthread_mutex_lock(&j->lock);
    entry *e = &j->ring[j->end++ % EW_JOURNAL_LENGTH];
    COPY(job), COPY(algorithm), COPY(state), COPY(name), COPY(filed_under), COPY(graph);
    e->revision = event.revision;
    pthread_mutex_unlock(&j->lock);
    pthread_cond_broadcast(&j->grown);
}

uint64_t ew_journal_end(ew_journal *j) {
    pthread_mutex_lock(&j->lock);
    uint64_t end = j->end;
    pthread_mutex_unlock(&j->lock);
    return end;
}

/* A Feistel network under the key of this process: a permutation, which the rounds in reverse order undo. */
static uint64_t scramble(uint64_t value, bool undo) {
    uint32_t left = (uint32_t)(value >> 32), right = (uint32_t)value;
    for (uint32_t i = 0; i < ROUNDS; i++) {
        const uint32_t input[] = {right, undo ? ROUNDS - 1 - i : i};
        left ^= (uint32_t)ew_hash(input, sizeof input, ew_process_key());
        EW_SWAP(left, right);
    }
    return (uint64_t)right << 32 | left;
}

void ew_journal_id(uint64_t position, uint16_t salt, char id[EW_EVENT_ID_SIZE]) {
    snprintf(id, EW_EVENT_ID_SIZE, "%016" PRIx64, scramble(position << SALT_BITS | salt, false));
}

uint64_t ew_journal_position(const char *id) {
    bool sound = strspn(id, "0123456789abcdef") == EW_EVENT_ID_SIZE - 1 && !id[EW_EVENT_ID_SIZE - 1];
    return sound ? scramble(strtoull(id, NULL, 16), true) >> SALT_BITS : UINT64_MAX;
}

static json_t *entry_to_json(const entry *e) {
    json_t *revision = e->revision ? json_integer(e->revision) : json_null();
    if (!*e->job)
        return json_pack("{s:s, s:o}", "name", e->graph, "revision", revision);
    return json_pack("{s:s, s:s?, s:s, s:s, s:o, s:s}", "id", e->job, "name", *e->name ? e->name : NULL, "algorithm",
                     e->algorithm, "graph", e->graph, "revision", revision, "state", e->state);
}

static ew_journal_news next_locked(ew_journal *j, const ew_token *token, double until, uint64_t *position,
                                   entry *found) {
    for (;;) {
        if (*position > j->end || j->end - *position > EW_JOURNAL_LENGTH) {
            *position = j->end;
            return EW_JOURNAL_GAP;
        }
        while (*position < j->end) {
            const entry *e = &j->ring[(*position)++ % EW_JOURNAL_LENGTH];
            if (*e->job ? ew_token_owns(token, e->filed_under) : ew_token_sees_graph(token, e->graph)) {
                *found = *e;
                return *e->job ? EW_JOURNAL_JOB : EW_JOURNAL_GRAPH;
            }
        }
        if (ew_now() >= until)
            return EW_JOURNAL_SILENCE;
        ew_wait_until(&j->grown, &j->lock, until);
    }
}

ew_journal_news ew_journal_next(ew_journal *j, const ew_token *token, double seconds, uint64_t *position,
                                json_t **data) {
    entry found;
    pthread_mutex_lock(&j->lock);
    ew_journal_news news = next_locked(j, token, ew_now() + seconds, position, &found);
    pthread_mutex_unlock(&j->lock);
    *data = news == EW_JOURNAL_JOB || news == EW_JOURNAL_GRAPH ? entry_to_json(&found) : NULL;
    return news;
}
