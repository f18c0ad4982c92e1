/* SQLite has one allocator for the whole process. Ours is installed before main(), and passes each call on to SQLite's
 * own. While a thread has an account open, it also charges that account's task; the store never opens one. */
#pragma once

#include "core/base/memory.h"

/* It starts as {task}. The task is charged for the most that was ever in use, until it closes. */
typedef struct {
    ew_task *task;
    int64_t used, charged;
} ew_sql_account;

/* Makes this the thread's account, or none if it is NULL. Returns the one before, which the caller puts back. */
ew_sql_account *ew_sql_switch_account(ew_sql_account *account);

/* The task of the thread's account, which there must be. */
ew_task *ew_sql_task(void);
