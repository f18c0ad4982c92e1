/* Everything that is on disk, in one SQLite database. Any thread may call any function.
 *
 * A revision or a result is stored as a bundle, and a graph or a job as a row whose `record` is the JSON that the API
 * shows. Graphs and jobs refer to bundles. A bundle that neither refers to, and that no task has pinned, is deleted by
 * a sweep in the background. A pin lasts until the task's scope closes. Errors, of every function: EW_STORAGE_FULL,
 * EW_INTERNAL.
 *
 * Graphs and jobs that the task's caller may not see are absent: see server/access/token.h. */
#pragma once

#include "core/catalog/bundle.h"
#include "server/store/receipts.h"
#include "server/store/tokens.h"

typedef struct ew_store ew_store;

/* Creates the folder and the database if need be, and migrates an older one. Refuses a newer or damaged database,
 * and a folder that another process has open. swept(context, bundle) is told of each bundle that goes. */
ew_status ew_store_open(ew_task *t, const char *folder, void (*swept)(void *, int64_t), void *context,
                        ew_store **store);
void ew_store_close(ew_store *s);

/* Writes a consistent copy of a folder's database, even while it is served. The file appears whole or not at all, and
 * holds nothing that had been deleted. */
ew_status ew_store_back_up(ew_task *t, const char *folder, const char *file);

/* Puts a backup in the place of a folder's database, as a file of the folder's owner. Errors: EW_CONFLICT while the
 * folder is served. */
ew_status ew_store_restore(ew_task *t, const char *folder, const char *file);

/* What the database and its log take on disk. */
size_t ew_store_bytes(const ew_store *s);

/* Whether something that is done once for each data folder has been done; and recording that it has. */
ew_status ew_store_has_milestone(ew_task *t, ew_store *s, const char *milestone, bool *reached);
ew_status ew_store_add_milestone(ew_task *t, ew_store *s, const char *milestone);

/* Takes the lock for a name, such as a graph's or an idempotency key, and holds it until the scope closes. The
 * wait ends if the task is cancelled. */
ew_status ew_store_lock_name(ew_task *t, ew_store *s, const char *name);

/* Bundles */

/* Writes a new bundle, and pins it. It shares the chunks that it has in common with the bundle `base`, if that is
 * still there; to follow on from `base`, pin it. It is durable once a graph or job that refers to it is. */
ew_status ew_store_write(ew_task *t, ew_store *s, const ew_bundle *b, int64_t base, int64_t *id);

/* Reads a pinned bundle: its header, and the parts whose names begin with `prefix` or, if `others`, do not. Several
 * prefixes are separated by commas. */
ew_status ew_store_read(ew_task *t, ew_store *s, int64_t id, const char *prefix, bool others, ew_bundle *b);

/* Errors: EW_NOT_FOUND if it has been swept. */
ew_status ew_store_pin(ew_task *t, ew_store *s, int64_t id);

/* Graphs */

/* Pins the graph's current revision, and gives its record unless `record` is NULL. *revision is 0 if there is no
 * such graph; ew_store_require_graph() makes that EW_NOT_FOUND. */
ew_status ew_store_graph(ew_task *t, ew_store *s, const char *name, int64_t *revision, json_t **record);
ew_status ew_store_require_graph(ew_task *t, ew_store *s, const char *name, int64_t *revision, json_t **record);

/* Pins the current revision of the graph with this origin; 0 if that graph has been deleted. */
ew_status ew_store_current(ew_task *t, ew_store *s, int64_t origin, int64_t *revision);

/* {"graphs": [record], "total", "next"} as text, by name, from the first name after `after`. A negative `limit` is
 * none. `next` is the page's last name, and is there only if more follow. */
ew_status ew_store_graph_page(ew_task *t, ew_store *s, const char *after, int64_t offset, int64_t limit,
                              ew_buffer *page);

/* Makes a written bundle the current revision of the graph that `record` names, and sets the record's `revision` and
 * `bytes`. The bundle's header gets the graph's origin. A `receipt`, unless it is NULL, is stored in the same
 * transaction. Errors: EW_CONFLICT if its key has one already. */
ew_status ew_store_publish(ew_task *t, ew_store *s, int64_t revision, json_t *record, ew_deletion deletion,
                           const ew_receipt *receipt);
ew_status ew_store_delete_graph(ew_task *t, ew_store *s, const char *name, const ew_receipt *receipt);

/* Jobs */

typedef struct {
    json_t *record, *params;
    json_t *inputs; /* an object whose values are arrays of the bundles that it needs */
    const char *key;
    const char *idempotency, *request; /* both or neither */
    bool replace;
    const char *filed_under;
    int64_t expires_in; /* milliseconds from its end, or 0 */
} ew_new_job;

/* Errors: EW_CONFLICT if the record's name is in use, unless `replace`; then the job goes without until it succeeds. */
ew_status ew_store_add_job(ew_task *t, ew_store *s, const ew_new_job *job);

typedef enum { EW_BY_ID, EW_BY_NAME, EW_BY_KEY, EW_BY_IDEMPOTENCY } ew_job_lookup;

/* The job's row as an object of `record`, `result`, `request` and `filed_under`; NULL if there is none. Its result is
 * pinned. By key, only a job that succeeded is found. */
ew_status ew_store_job(ew_task *t, ew_store *s, ew_job_lookup by, const char *value, json_t **row);

/* A job's place in the list. One that is not stored has a negative number. */
typedef struct {
    const char *created_at;
    int64_t number;
} ew_job_place;

typedef struct {
    const char *graph, *state, *algorithm; /* NULL for any */
    const char *before;                    /* a time as `created_at` shows it, or NULL */
    bool only_unstored;
    ew_job_place after; /* the last of the page before, if it has a time */
    int64_t offset, limit;
} ew_job_filter;

/* A record as lists show it, as a new reference: the long values of its parameters and its summary are left out. */
json_t *ew_listed_job(json_t *record);

/* {"jobs": [listed record], "total", "next"}, newest first, counting as well the records that `unstored` has by their
 * numbers. `next` is the page's last place, as TIME_NUMBER, and is there only if more follow. */
ew_status ew_store_jobs(ew_task *t, ew_store *s, ew_job_filter filter, const json_t *unstored, json_t **page);

/* Marks a job that has not ended as running or queued. This survives a crash, if not a power cut. */
ew_status ew_store_mark_job(ew_task *t, ew_store *s, const char *id, const char *state);

/* Counts a dead worker against a job, and gives its crashes so far. */
ew_status ew_store_count_crash(ew_task *t, ew_store *s, const char *id, int64_t *crashes);

/* Stores the final record and the written result, or 0. The job lets go of its revision and its other inputs. */
ew_status ew_store_end_job(ew_task *t, ew_store *s, json_t *record, int64_t result);

#define EW_DELETION_BATCH 256 /* jobs, so that other writes get their turn */

/* These delete one job; a batch of those that pass a filter, whatever its page; and a batch of those that have expired.
 * `gone` has by id the `name`, `filed_under`, `algorithm`, `graph` and `revision` of each. */
ew_status ew_store_delete_job(ew_task *t, ew_store *s, const char *id, json_t **gone);
ew_status ew_store_delete_jobs(ew_task *t, ew_store *s, ew_job_filter filter, json_t **gone);
ew_status ew_store_expire_jobs(ew_task *t, ew_store *s, int64_t now, json_t **gone);

/* When the next job expires, on ew_wall_clock() as `now` is; the far future if none does. */
ew_status ew_store_next_expiry(ew_task *t, ew_store *s, int64_t *when);

/* Sets how long all jobs are kept that have neither a name nor an `expires_in`; 0 is for ever. */
ew_status ew_store_keep_jobs(ew_task *t, ew_store *s, int64_t milliseconds);

/* Counts the time for which a finished job is kept from now. */
ew_status ew_store_renew_job(ew_task *t, ew_store *s, const char *id);

/* Notes that another job has run beside this one, so that the next crash is not proof against it. */
ew_status ew_store_excuse_job(ew_task *t, ew_store *s, const char *id);

/* The parameters of a job that has not ended. Errors: EW_CANCELLED if it has ended, or was deleted. */
ew_status ew_store_job_params(ew_task *t, ew_store *s, const char *id, json_t **params);

/* Queues the running jobs again, counting a crash against each, or clearing its count. */
ew_status ew_store_requeue(ew_task *t, ew_store *s, bool crashed);

/* The queued jobs, oldest first, as objects of `record`, `inputs`, `key`, `crashes`, `excused`, `filed_under` and
 * `token`. */
ew_status ew_store_queued(ew_task *t, ew_store *s, json_t **rows);
