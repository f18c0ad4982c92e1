/* The operating system as users' SQL sees it (SQLite's VFS): it has no clock, and no files but temporary ones, which
 * are memory of the thread's task (allocator.h).
 *
 * SQLite's own temp_store=MEMORY would sort all rows as one linked list, which is slow and hears no cancel. Given
 * files, it sorts runs that fit the CPU's cache, and merges them through calls that can fail. */
#pragma once

/* Its name, for sqlite3_open_v2(). */
const char *ew_sql_vfs(void);
