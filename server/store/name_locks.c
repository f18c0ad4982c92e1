/* Locks on names. Each name has its own, so a long write to one graph holds up no other. */
#include "core/base/wait.h"
#include "server/store/sql.h"

static const double POLL_SECONDS = 0.05;

struct ew_name_lock {
    ew_name_lock *next;
    ew_store *store;
    const char *name;
};

/* The link to the name's lock, or the list's end. Needs `names_lock`. */
static ew_name_lock **link_to(ew_store *s, const char *name) {
    ew_name_lock **link = &s->locked_names;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static void unlock_name(void *object) {
    const ew_name_lock *lock = object;
    ew_store *s = lock->store;
    pthread_mutex_lock(&s->names_lock);
    *link_to(s, lock->name) = lock->next;
    pthread_mutex_unlock(&s->names_lock);
    pthread_cond_broadcast(&s->name_unlocked);
}

/* Waits a little at most. */
static bool try_lock(ew_store *s, ew_name_lock *lock) {
    pthread_mutex_lock(&s->names_lock);
    if (*link_to(s, lock->name))
        ew_wait_until(&s->name_unlocked, &s->names_lock, ew_now() + POLL_SECONDS);
    ew_name_lock **link = link_to(s, lock->name);
    bool is_free = !*link;
    if (is_free)
        *link = lock;
    pthread_mutex_unlock(&s->names_lock);
    return is_free;
}

ew_status ew_store_lock_name(ew_task *t, ew_store *s, const char *name) {
    ew_name_lock *lock;
    EW_NEW(t, lock, 1);
    *lock = (ew_name_lock){NULL, s, ew_copy(t, name, strlen(name))};
    if (!lock->name)
        return ew_failure(t);
    while (!try_lock(s, lock))
        EW_TRY(ew_check(t));
    return ew_defer(t, unlock_name, lock);
}
