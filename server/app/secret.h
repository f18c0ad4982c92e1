/* Tokens and keys, which are kept in small files so that they show in no list of processes. */
#pragma once

#include "core/base/memory.h"

enum { EW_TOKEN_LENGTH = 52 }; /* of those that the daemon makes */

/* The whole file, as text that the task owns. */
ew_status ew_read_secret(ew_task *t, const char *path, char **text);

/* The token in a file, less any white space at its end. Refuses one that is empty or cannot stand in a header. */
ew_status ew_read_token(ew_task *t, const char *path, const char **token);

/* Writes a new random token to `path`, unless that file exists. */
ew_status ew_ensure_token(ew_task *t, const char *path);

/* Fills text[length] with random letters and digits, five bits each, and ends it with a NUL. */
ew_status ew_random_text(ew_task *t, char *text, size_t length);

/* Takes a time that depends only on the length of `secret`. */
bool ew_secret_equals(const char *secret, const char *guess);
