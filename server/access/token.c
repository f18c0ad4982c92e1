#include "server/access/token.h"

#include "server/app/log.h"
#include "server/errors/status.h"

/* No stored token's name begins with '_', and no name of any kind with a space. */
ew_token ew_own_writer = {"_write", EW_WRITER, ""};
ew_token ew_own_reader = {"_read", EW_READER, ""};
ew_token ew_nobody = {"_none", EW_SCRAPER, " "};

bool ew_token_has_lapsed(const ew_token *token) {
    return token->revoked || (token->expires_at && ew_wall_clock() >= token->expires_at);
}

ew_status ew_require_valid(ew_task *t, const ew_token *token) {
    if (!ew_token_has_lapsed(token))
        return EW_OK;
    return ew_fail(t, EW_UNAUTHORIZED, "That token has %s. Ask for a new one.",
                   token->revoked ? "been revoked" : "expired");
}

static bool begins_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

bool ew_token_owns(const ew_token *token, const char *name) {
    return begins_with(name, token->prefix);
}

bool ew_token_sees_graph(const ew_token *token, const char *name) {
    for (size_t i = 0; i < json_array_size(token->read_prefixes); i++)
        if (begins_with(name, json_string_value(json_array_get(token->read_prefixes, i))))
            return true;
    return ew_token_owns(token, name);
}

static ew_status not_found(ew_task *t, const char *what, const char *name, const char *hint) {
    const char *prefix = ew_caller(t)->prefix;
    if (!*prefix)
        return ew_fail(t, EW_NOT_FOUND, "There is no %s '%.128s'.%s", what, name, hint);
    return ew_fail(t, EW_NOT_FOUND, "There is no %s '%.128s'.%s The names that this token gives must begin with '%s'.",
                   what, name, hint, prefix);
}

ew_status ew_no_graph(ew_task *t, const char *name) {
    return not_found(t, "graph", name, " GET /v1/graphs lists them.");
}

ew_status ew_no_job(ew_task *t, const char *name) {
    return not_found(t, "job", name,
                     begins_with(name, "j_") ? " A run without a name is kept only while there is room for it." : "");
}

ew_status ew_require_writable(ew_task *t, const char *graph) {
    const ew_token *token = ew_caller(t);
    EW_TRY(ew_require_valid(t, token));
    if (!ew_token_sees_graph(token, graph))
        return ew_no_graph(t, graph);
    if (token->role == EW_WRITER && ew_token_owns(token, graph))
        return EW_OK;
    return ew_fail(t, EW_FORBIDDEN, "This token may read '%s' and run on it, but not write it.", graph);
}
