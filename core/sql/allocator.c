#include "core/sql/allocator.h"

#include <assert.h>
#include <sqlite3.h>

enum { MIN_CHARGE = 16 << 10, MALLOC_OVERHEAD = 16, LONG_TEXT = 16 << 10 };

static sqlite3_mem_methods plain;
static _Thread_local ew_sql_account *current;

ew_sql_account *ew_sql_switch_account(ew_sql_account *account) {
    EW_SWAP(current, account);
    return account;
}

ew_task *ew_sql_task(void) {
    assert(current);
    return current->task;
}

/* Charges in steps of an eighth, so that few allocations reach the task. SQLite looks for a cancel only where its
 * program jumps, and a run of functions on long texts has no jump; but it allocates. */
static bool can_afford(int64_t bytes) {
    if (current && bytes >= LONG_TEXT && ew_check(current->task) != EW_OK)
        return false;
    if (!current || current->used + bytes <= current->charged)
        return true;
    int64_t step = current->used + bytes - current->charged + EW_MAX(current->charged / 8, MIN_CHARGE);
    ew_sql_account *account = ew_sql_switch_account(NULL); /* making room may call the store */
    bool granted = ew_charge(account->task, (size_t)step) == EW_OK;
    account->charged += granted ? step : 0;
    current = account;
    return granted;
}

static void count(void *memory, int64_t sign) {
    if (current && memory)
        current->used += sign * (plain.xSize(memory) + MALLOC_OVERHEAD);
}

static void *charged_malloc(int size) {
    void *memory = can_afford(size) ? plain.xMalloc(size) : NULL;
    count(memory, 1);
    return memory;
}

static void charged_free(void *memory) {
    count(memory, -1);
    plain.xFree(memory);
}

static void *charged_realloc(void *memory, int size) {
    count(memory, -1);
    void *moved = can_afford(size) ? plain.xRealloc(memory, size) : NULL;
    count(moved ? moved : memory, 1);
    return moved;
}

/* SQLite's own statistics are turned off, for they put every allocation of every thread under one lock. */
__attribute__((constructor)) static void install_allocator(void) {
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain);
    sqlite3_mem_methods charged = plain;
    charged.xMalloc = charged_malloc;
    charged.xFree = charged_free;
    charged.xRealloc = charged_realloc;
    int code = sqlite3_config(SQLITE_CONFIG_MALLOC, &charged);
    assert(code == SQLITE_OK);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}
