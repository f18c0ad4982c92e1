/* A hash table of entries, and an LRU list of those that are not pinned. An entry may pin others, as a result
 * pins its graph's ids, so entries are always freed outside the lock. */
#include "server/cache/cache.h"

#include <assert.h>
#include <stdlib.h>

#include "core/base/hash.h"
#include "core/base/wait.h"

/* Many tiny entries cost more than the budget sees, so their number is limited too. */
enum { BUCKETS = 1 << 14, MAX_ENTRIES = 1 << 14 };

typedef struct entry {
    struct entry *next; /* in its bucket */
    struct entry *older, *newer;
    ew_cache *cache;
    size_t pins;
    size_t users;      /* the pins that are not other entries' */
    bool in_table;     /* if not, it is freed with its last pin */
    const void *value; /* NULL while it is being built */
    ew_task task;
    char key[];
} entry;

struct ew_cache {
    pthread_mutex_t lock;
    pthread_cond_t built;
    ew_budget *budget;
    entry *oldest, *newest;
    size_t count;
    entry *buckets[BUCKETS];
};

static entry **find_link(ew_cache *cache, const char *key) {
    entry **link = &cache->buckets[ew_hash(key, strlen(key), 0) % BUCKETS];
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    return link;
}

static void lru_remove(ew_cache *cache, const entry *e) {
    *(e->older ? &e->older->newer : &cache->oldest) = e->newer;
    *(e->newer ? &e->newer->older : &cache->newest) = e->older;
}

static void lru_append(ew_cache *cache, entry *e) {
    e->older = cache->newest;
    e->newer = NULL;
    *(e->older ? &e->older->newer : &cache->oldest) = e;
    cache->newest = e;
}

/* An entry without users counts as reclaimable, for those that pin it may be evicted too. */
static void add_user(entry *e) {
    if (e->users++ == 0)
        e->cache->budget->reclaimable -= e->task.owned;
}

static void remove_user(entry *e) {
    assert(e->users > 0);
    if (--e->users == 0)
        e->cache->budget->reclaimable += e->task.owned;
}

/* Takes an entry out of the table. If it is unpinned it joins the chain *to_free, for the caller to free. */
static void remove_from_table(ew_cache *cache, entry **link, entry **to_free) {
    entry *e = *link;
    *link = e->next;
    e->in_table = false;
    cache->count--;
    if (e->pins == 0) {
        lru_remove(cache, e);
        e->next = *to_free;
        *to_free = e;
    }
}

static void unlock_and_free(ew_cache *cache, entry *to_free) {
    pthread_mutex_unlock(&cache->lock);
    for (entry *next; to_free; to_free = next) {
        next = to_free->next;
        size_t bytes = to_free->task.owned;
        ew_task_close(&to_free->task);
        cache->budget->reclaimable -= bytes;
        free(to_free);
    }
}

static void unpin(entry *e, bool user) {
    entry *to_free = NULL;
    ew_cache *cache = e->cache;
    pthread_mutex_lock(&cache->lock);
    if (user)
        remove_user(e);
    if (--e->pins == 0 && e->in_table) {
        lru_append(cache, e);
    } else if (e->pins == 0) {
        e->next = NULL;
        to_free = e;
    }
    unlock_and_free(cache, to_free);
}

static void unpin_for_user(void *e) {
    unpin(e, true);
}

static void unpin_for_entry(void *e) {
    unpin(e, false);
}

static bool evict(void *context) {
    ew_cache *cache = context;
    entry *to_free = NULL;
    pthread_mutex_lock(&cache->lock);
    bool any = cache->oldest != NULL;
    if (any)
        remove_from_table(cache, find_link(cache, cache->oldest->key), &to_free);
    unlock_and_free(cache, to_free);
    return any;
}

/* Called with the lock, which it releases. Gives a pinned entry. */
static ew_status build_entry(ew_task *t, ew_cache *cache, const char *key, ew_memo_build *build, const void *context,
                             entry **built) {
    size_t size = strlen(key) + 1;
    entry *e = malloc(sizeof *e + size), *to_free = NULL;
    if (!e) {
        pthread_mutex_unlock(&cache->lock);
        return ew_out_of_memory(t);
    }
    memset(e, 0, offsetof(entry, task));
    e->cache = cache;
    e->pins = e->users = 1;
    e->in_table = true;
    memcpy(e->key, key, size);
    *find_link(cache, key) = e;
    if (++cache->count > MAX_ENTRIES && cache->oldest)
        remove_from_table(cache, find_link(cache, cache->oldest->key), &to_free);
    unlock_and_free(cache, to_free);

    const void *value = NULL;
    ew_task_open_child(&e->task, t);
    e->task.for_cache = true;
    ew_status status = ew_charge(&e->task, sizeof *e + size);
    if (status == EW_OK)
        status = build(&e->task, context, &value);
    ew_task_detach(&e->task);

    pthread_mutex_lock(&cache->lock);
    if (status == EW_OK)
        e->value = value;
    else if (e->in_table)
        remove_from_table(cache, find_link(cache, key), &to_free);
    if (t->for_cache)
        remove_user(e);
    pthread_cond_broadcast(&cache->built);
    pthread_mutex_unlock(&cache->lock);
    if (status != EW_OK)
        unpin(e, !t->for_cache);
    *built = e;
    return status;
}

/* If another task's build fails, which may be no more than its cancellation, a waiter takes its place. */
static ew_status find_entry(ew_task *t, ew_cache *cache, const char *key, ew_memo_build *build, const void *context,
                            entry **found) {
    entry *e;
    pthread_mutex_lock(&cache->lock);
    while ((e = *find_link(cache, key)) && !e->value) {
        if (ew_check(t) != EW_OK) {
            pthread_mutex_unlock(&cache->lock);
            return ew_failure(t);
        }
        ew_wait_until(&cache->built, &cache->lock, ew_now() + 0.01);
    }
    if (!e && build)
        return build_entry(t, cache, key, build, context, found);
    if (e && e->pins++ == 0)
        lru_remove(cache, e);
    if (e && !t->for_cache)
        add_user(e);
    pthread_mutex_unlock(&cache->lock);
    *found = e;
    return EW_OK;
}

ew_status ew_cache_get(ew_task *t, void *cache, const char *key, ew_memo_build *build, const void *context,
                       const void **value) {
    entry *e;
    EW_TRY(find_entry(t, cache, key, build, context, &e));
    *value = e ? e->value : NULL;
    if (!e)
        return EW_OK;
    if (ew_holds(t, e)) { /* one pin will do, and the task must not count the bytes twice */
        unpin(e, !t->for_cache);
        return EW_OK;
    }
    /* An entry that is being built needs its own pin, but shares the root's count. Other children may be detached. */
    bool counted = t->for_cache && ew_holds(t->root, e);
    return ew_borrow(t, t->for_cache ? unpin_for_entry : unpin_for_user, e, counted ? 0 : e->task.owned);
}

static void drop(ew_cache *cache, const char *key, bool even_if_pinned) {
    entry *to_free = NULL;
    pthread_mutex_lock(&cache->lock);
    entry **link = find_link(cache, key);
    if (*link && (even_if_pinned || (*link)->pins == 0))
        remove_from_table(cache, link, &to_free);
    unlock_and_free(cache, to_free);
}

void ew_cache_drop(ew_cache *cache, const char *key) {
    drop(cache, key, true);
}

void ew_cache_evict(ew_cache *cache, const char *key) {
    drop(cache, key, false);
}

void ew_cache_drop_all(ew_cache *cache, const char *prefix) {
    entry *to_free = NULL;
    size_t length = strlen(prefix);
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < BUCKETS; i++)
        for (entry **link = &cache->buckets[i]; *link;)
            if (strncmp((*link)->key, prefix, length) == 0)
                remove_from_table(cache, link, &to_free);
            else
                link = &(*link)->next;
    unlock_and_free(cache, to_free);
}

ew_cache *ew_cache_open(ew_budget *budget) {
    ew_cache *cache = calloc(1, sizeof *cache);
    if (cache) {
        pthread_mutex_init(&cache->lock, NULL);
        pthread_cond_init(&cache->built, NULL);
        cache->budget = budget;
        budget->reclaim = evict;
        budget->context = cache;
    }
    return cache;
}

void ew_cache_close(ew_cache *cache) {
    ew_cache_drop_all(cache, "");
    free(cache);
}
