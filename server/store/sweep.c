/* Pins, and the sweep that deletes what nothing refers to. It is the only code that deletes data, whether after a
 * replacement, a deletion, a failed write or a crash. */

#include "server/app/log.h"
#include "server/errors/status.h"
#include "server/store/sql.h"

enum { LINKS_A_BATCH = 512, SPARE_PAGES = 128, QUIET_SECONDS = 1, MAX_IDLE_SECONDS = 3600 };

struct ew_pin {
    ew_pin *next, **link;
    ew_store *store;
    int64_t bundle;
    bool sweep_after;
};

static void unpin(void *object) {
    ew_pin *pin = object;
    pthread_mutex_lock(&pin->store->reader.lock);
    if ((*pin->link = pin->next))
        pin->next->link = pin->link;
    if (pin->sweep_after)
        ew_sweeper_wake(pin->store);
    pthread_mutex_unlock(&pin->store->reader.lock);
}

ew_status ew_pin_add(ew_task *t, ew_store *s, int64_t bundle, bool sweep_after) {
    ew_pin *pin;
    EW_NEW(t, pin, 1);
    pthread_mutex_lock(&s->reader.lock);
    *pin = (ew_pin){s->pins, &s->pins, s, bundle, sweep_after};
    if (pin->next)
        pin->next->link = &pin->next;
    s->pins = pin;
    pthread_mutex_unlock(&s->reader.lock);
    return ew_defer(t, unpin, pin);
}

/* Whether any task has pinned the bundle. If so, each pin will wake the sweep when it goes. Needs the reader's lock. */
static bool is_pinned(ew_store *s, int64_t bundle) {
    bool pinned = false;
    for (ew_pin *pin = s->pins; pin; pin = pin->next)
        if (pin->bundle == bundle)
            pinned = pin->sweep_after = true;
    return pinned;
}

static ew_status is_referred_to(ew_task *t, ew_store *s, int64_t bundle, int64_t *referred) {
    return ew_sql_rows(t, &s->reader, ew_to_integer(referred),
                       "SELECT EXISTS (SELECT 1 FROM graphs WHERE revision = ?1)"
                       " OR EXISTS (SELECT 1 FROM holds WHERE bundle = ?1)",
                       "i", bundle);
}

/* A bundle that is neither referred to nor pinned can never become either again, so the sweep may take its time. */
static ew_status is_alive(ew_task *t, ew_store *s, int64_t bundle, bool *alive) {
    int64_t referred = 0;
    EW_TRY(is_referred_to(t, s, bundle, &referred));
    *alive = referred || is_pinned(s, bundle);
    return EW_OK;
}

ew_status ew_store_pin(ew_task *t, ew_store *s, int64_t id) {
    bool alive = false;
    pthread_mutex_lock(&s->reader.lock);
    ew_status status = is_alive(t, s, id, &alive);
    if (status == EW_OK)
        status = alive ? ew_pin_add(t, s, id, true) : ew_fail(t, EW_NOT_FOUND, "That revision of the graph is gone.");
    pthread_mutex_unlock(&s->reader.lock);
    return status;
}

/* The chunks that only the first ?2 links of the bundle ?1 refer to. */
#define UNSHARED_CHUNKS                                                                           \
    "FROM (SELECT part, chunk FROM links WHERE bundle = ?1 ORDER BY part, start LIMIT ?2) AS own" \
    " WHERE NOT EXISTS (SELECT 1 FROM links WHERE chunk = own.chunk AND bundle != ?1)"

/* Deletes and overwrites the chunks that hold text. It takes one at a time, for a statement that deletes many keeps all
 * that it overwrites in memory. */
static ew_status delete_text(ew_task *t, ew_store *s, int64_t bundle) {
    json_t *chunks = NULL;
    EW_TRY(ew_sql_rows(t, &s->writer, ew_to_json(&chunks),
                       "SELECT json_group_array(chunk) " UNSHARED_CHUNKS " AND part GLOB '*/bytes'", "ii", bundle,
                       (int64_t)LINKS_A_BATCH));
    for (size_t i = 0; i < json_array_size(chunks); i++)
        EW_TRY(ew_sql(t, &s->writer, "DELETE FROM chunks WHERE id = ?", "i",
                      (int64_t)json_integer_value(json_array_get(chunks, i))));
    return EW_OK;
}

/* Chunks of numbers alone are deleted without being overwritten: they are most of a graph, and would all pass through
 * the log once more. */
static ew_status delete_numbers(ew_task *t, ew_store *s, int64_t bundle) {
    EW_TRY(ew_sql_script(t, &s->writer, "PRAGMA secure_delete = FAST"));
    ew_status status = ew_sql(t, &s->writer, "DELETE FROM chunks WHERE id IN (SELECT chunk " UNSHARED_CHUNKS ")", "ii",
                              bundle, (int64_t)LINKS_A_BATCH);
    EW_TRY(ew_sql_script(t, &s->writer, "PRAGMA secure_delete = ON"));
    return status;
}

ew_status ew_bundle_delete_some(ew_task *t, ew_store *s, int64_t bundle, bool *more) {
    EW_TRY(delete_text(t, s, bundle));
    EW_TRY(delete_numbers(t, s, bundle));
    EW_TRY(ew_sql(t, &s->writer,
                  "DELETE FROM links WHERE bundle = ?1 AND (part, start) IN"
                  " (SELECT part, start FROM links WHERE bundle = ?1 ORDER BY part, start LIMIT ?2)",
                  "ii", bundle, (int64_t)LINKS_A_BATCH));
    *more = sqlite3_changes(s->writer.db) == LINKS_A_BATCH;
    return *more ? EW_OK : ew_sql(t, &s->writer, "DELETE FROM bundles WHERE id = ?", "i", bundle);
}

static ew_status sweep_bundle(ew_task *t, ew_store *s, int64_t bundle) {
    bool alive = true;
    pthread_mutex_lock(&s->reader.lock);
    ew_status status = is_alive(t, s, bundle, &alive);
    pthread_mutex_unlock(&s->reader.lock);
    if (alive)
        return status;
    s->swept(s->swept_context, bundle);
    for (bool more = true; more && !s->closing;) {
        EW_TRY(ew_begin(t, s, false));
        EW_TRY(ew_commit(t, s, ew_bundle_delete_some(t, s, bundle, &more)));
    }
    return EW_OK;
}

/* Shrinks the file by its free pages, if there are more than `spare`. */
static ew_status vacuum(ew_task *t, ew_store *s, int64_t spare) {
    int64_t pages = 0;
    EW_TRY(ew_sql_rows(t, &s->reader, ew_to_integer(&pages), "PRAGMA freelist_count", ""));
    if (pages <= spare)
        return EW_OK;
    for (; pages > 0 && !s->closing; pages -= 256) {
        EW_TRY(ew_begin(t, s, false));
        EW_TRY(ew_commit(t, s, ew_sql(t, &s->writer, "PRAGMA incremental_vacuum(256)", "")));
    }
    ew_truncate_wal(s);
    return EW_OK;
}

/* The writer notes in memory each bundle that is new or has lost a reference, so a sweep looks at those and not at all
 * that are stored. At the start it notes those that a crash left behind. */
static const char note_loose_bundles[] =
    "CREATE TEMP TABLE loose AS SELECT id AS bundle FROM bundles"
    " WHERE id NOT IN (SELECT revision FROM graphs) AND id NOT IN (SELECT bundle FROM holds);"
    "CREATE TEMP TRIGGER written AFTER INSERT ON bundles BEGIN INSERT INTO loose VALUES (new.id); END;"
    "CREATE TEMP TRIGGER revised AFTER UPDATE ON graphs BEGIN INSERT INTO loose VALUES (old.revision); END;"
    "CREATE TEMP TRIGGER dropped AFTER DELETE ON graphs BEGIN INSERT INTO loose VALUES (old.revision); END;"
    "CREATE TEMP TRIGGER let_go AFTER DELETE ON holds BEGIN INSERT INTO loose VALUES (old.bundle); END";

static ew_status sweep(ew_task *t, ew_store *s) {
    json_t *bundles = NULL;
    EW_TRY(ew_purge_receipts(t, s));
    EW_TRY(ew_sql(t, &s->writer,
                  "DELETE FROM loose WHERE NOT EXISTS (SELECT 1 FROM bundles WHERE id = loose.bundle)"
                  " OR EXISTS (SELECT 1 FROM graphs WHERE revision = loose.bundle)"
                  " OR EXISTS (SELECT 1 FROM holds WHERE holds.bundle = loose.bundle)",
                  ""));
    EW_TRY(ew_sql_rows(t, &s->writer, ew_to_json(&bundles), "SELECT json_group_array(DISTINCT bundle) FROM loose", ""));
    for (size_t i = 0; i < json_array_size(bundles) && !s->closing; i++)
        EW_TRY(sweep_bundle(t, s, json_integer_value(json_array_get(bundles, i))));
    return vacuum(t, s, SPARE_PAGES); /* a run of appends uses those again at once */
}

/* Waits until a sweep is asked for. False if the time runs out first. */
static bool await_wake(ew_store *s, int seconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += seconds;
    return sem_timedwait(&s->sweep_wanted, &until) == 0;
}

/* Free pages and the log still have what was deleted. */
static ew_status erase_remains(ew_task *t, ew_store *s) {
    ew_truncate_wal(s);
    return vacuum(t, s, 0);
}

static void run_step(ew_store *s, ew_status (*work)(ew_task *, ew_store *)) {
    ew_budget budget = {.limit = SIZE_MAX / 2};
    ew_task t;
    ew_task_open(&t, &budget, NULL);
    ew_status status = work(&t, s);
    if (status == EW_STORAGE_FULL) { /* that emptied the log, which may have made room */
        ew_task_recover(&t);
        status = work(&t, s);
    }
    if (status != EW_OK)
        ew_log("deleted data stays on disk for now: %s", t.error.detail);
    ew_task_close(&t);
}

static void *run_sweeper(void *store) {
    ew_store *s = store;
    while (!s->closing) {
        run_step(s, sweep);
        if (!await_wake(s, QUIET_SECONDS)) {
            run_step(s, erase_remains);
            await_wake(s, MAX_IDLE_SECONDS); /* receipts expire even if nothing is written */
        }
        while (sem_trywait(&s->sweep_wanted) == 0)
            continue;
    }
    return NULL;
}

ew_status ew_sweeper_start(ew_task *t, ew_store *s) {
    sem_init(&s->sweep_wanted, 0, 0);
    EW_TRY(ew_sql_script(t, &s->writer, note_loose_bundles));
    s->sweeping = pthread_create(&s->sweeper, NULL, run_sweeper, s) == 0;
    return s->sweeping ? EW_OK : ew_fail(t, EW_INTERNAL, "Cannot start a thread.");
}

void ew_sweeper_wake(ew_store *s) {
    sem_post(&s->sweep_wanted);
}

void ew_sweeper_stop(ew_store *s) {
    s->closing = true;
    if (s->sweeping) {
        ew_sweeper_wake(s);
        pthread_join(s->sweeper, NULL);
    }
}
