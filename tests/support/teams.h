/* For tests of tokens. A token is handled as the header that carries it. */
#pragma once

#include "tests/support/api.h"

#define OPERATOR "Authorization: Bearer operator-secret"

/* Restarts the daemon with OPERATOR as its own write token. */
void restart_with_token(int signal, const char *flags);

/* A request with a token. The body may be NULL. In a body of JSON, ' stands for ". */
const reply *send_as(const char *token, const char *method, const char *path, const char *body);

/* `members` are those of the request's object. */
const char *make_token(const char *members);

/* Waits until GET `path` has this text, and gives that reply. */
const reply *await_as(const char *token, const char *path, const char *text);
