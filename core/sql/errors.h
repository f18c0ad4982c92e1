/* SQLite's errors as ours: with the place in the user's text, and the name that may have been meant. */
#pragma once

#include "core/sql/sandbox.h"

/* Fails the task with the connection's error, unless it has failed already. `offset` is the byte of the user's text
 * that SQLite points at, or below 0. */
ew_status ew_sql_fail(ew_sandbox *s, ptrdiff_t offset);
