/* The journal: the latest changes to jobs and graphs, in order, for the clients of /v1/events. It is in memory, and the
 * oldest entries give way to new ones. Any thread may call any function, with or without the lock of the jobs. */
#pragma once

#include "server/access/token.h"

enum { EW_JOURNAL_LENGTH = 8192, EW_EVENT_ID_SIZE = 17 };

typedef struct ew_journal ew_journal;

/* Each needs only the members that it has; text may be NULL. */
typedef struct {
    const char *job; /* its id; NULL if the event is a graph's */
    const char *name, *filed_under, *algorithm, *state;
    const char *graph;
    int64_t revision; /* 0 for a graph that was deleted */
} ew_event;

/* NULL if there is no memory. */
ew_journal *ew_journal_open(void);
void ew_journal_close(ew_journal *j);

void ew_journal_add(ew_journal *j, ew_event event);

/* A position counts the events that a reader has passed. Clients get it as an id that shows no count, for that would
 * tell one team how busy the others are. Ids of one position differ if their `salt` does. */
uint64_t ew_journal_end(ew_journal *j);
void ew_journal_id(uint64_t position, uint16_t salt, char id[EW_EVENT_ID_SIZE]);

/* The position of an id. If it is none of this run of the daemon, reading from there gives EW_JOURNAL_GAP. */
uint64_t ew_journal_position(const char *id);

typedef enum { EW_JOURNAL_SILENCE, EW_JOURNAL_JOB, EW_JOURNAL_GRAPH, EW_JOURNAL_GAP } ew_journal_news;

/* Waits `seconds` at most for the next event that the token may see, and moves *position past it. *data is the event as
 * the API shows it, which the caller releases, or NULL. If events have been lost, *position moves to the end. */
ew_journal_news ew_journal_next(ew_journal *j, const ew_token *token, double seconds, uint64_t *position,
                                json_t **data);
