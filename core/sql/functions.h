/* The functions that users' SQL may call: those of SQLite that depend on their arguments alone. */
#pragma once

#include "core/base/did_you_mean.h"

bool ew_sql_function_is_allowed(const char *name);

/* Tries each of their names. */
void ew_sql_closest_function(ew_closest_name *closest);
