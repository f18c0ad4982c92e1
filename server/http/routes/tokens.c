/* Making, listing and revoking tokens. */
#include "server/store/tokens.h"

#include "core/table/parse.h"
#include "server/app/log.h"
#include "server/app/secret.h"
#include "server/errors/status.h"
#include "server/http/request.h"

static const ew_param token_params[] = {
    {"name", EW_PARAM_TEXT, "What the log and the metrics call the token.", .required = true},
    {"access", EW_PARAM_TEXT, "What it may do: everything under its prefix, read and run, or read /metrics.",
     .choices = EW_ROLE_NAMES, .required = true},
    {"prefix", EW_PARAM_TEXT,
     "How the names of its graphs and jobs begin, as in risk. with the dot. By default, anyhow."},
    {"read_prefixes", EW_PARAM_TEXT, "Further graphs that it may read and run on.", .list = true, .may_be_empty = true},
    {"expires_at", EW_PARAM_TEXT, "When it stops working, as in 2031-01-31T12:00:00Z. By default, never."},
    {"limits", EW_PARAM_OBJECT, "Any of running_jobs, job_seconds, job_memory and stored_bytes. Sizes are in bytes."},
    {0}};

static const ew_param limit_params[] = {
    {"running_jobs", EW_PARAM_INTEGER, "The most jobs of the prefix that run at once.", .range = "[1, inf)"},
    {"job_seconds", EW_PARAM_NUMBER, "The longest that one job runs.", .range = "(0, inf)"},
    {"job_memory", EW_PARAM_INTEGER, "The most bytes that the prefix's running jobs hold together.",
     .range = "[1, inf)"},
    {"stored_bytes", EW_PARAM_INTEGER, "The most bytes that the prefix takes on disk.", .range = "[1, inf)"},
    {0}};

static ew_status check_prefix(ew_task *t, const char *parameter, const char *prefix) {
    size_t length = strlen(prefix);
    if (ew_check_name(t, "prefix", prefix) == EW_OK && prefix[length - 1] == '.')
        return EW_OK;
    ew_task_recover(t);
    return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                         "'%.140s' is no prefix. A prefix is the start of a graph's name, and ends in a dot: 'risk.'.",
                         prefix);
}

static ew_status check_prefixes(ew_task *t, const json_t *args) {
    const char *prefix = ew_json_string_at(args, "prefix");
    ew_names others;
    EW_TRY(ew_json_names(t, json_object_get(args, "read_prefixes"), &others));
    for (size_t i = 0; i < others.count; i++)
        EW_TRY(check_prefix(t, "read_prefixes", others.items[i]));
    if (!prefix && others.count)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "prefix",
                             "A token without a 'prefix' sees every graph, whatever its 'read_prefixes'. Give it one.");
    if (prefix && ew_choice_index(EW_ROLE_NAMES, ew_json_string_at(args, "access")) == EW_SCRAPER)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "prefix",
                             "The metrics are those of the whole daemon, so a token for them takes no 'prefix'.");
    return prefix ? check_prefix(t, "prefix", prefix) : EW_OK;
}

/* Gives the time in UTC. */
static ew_status read_expiry(ew_task *t, const char *given, char text[EW_TIMESTAMP_SIZE]) {
    int64_t time;
    if (!ew_parse_time(ew_text_of(given), &time) || time < 1000000)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "expires_at",
                             "'expires_at' must be a time after 1970, such as 2031-01-31T12:00:00Z, not '%.60s'.",
                             given);
    ew_format_time(time, text);
    return EW_OK;
}

static ew_status make_record(ew_task *t, const json_t *args, json_t **record) {
    const char *expiry = ew_json_string_at(args, "expires_at");
    json_t *others = json_object_get(args, "read_prefixes"), *limits;
    char created_at[EW_TIMESTAMP_SIZE], expires_at[EW_TIMESTAMP_SIZE];
    EW_TRY(ew_check_name(t, "token", ew_json_string_at(args, "name")));
    EW_TRY(check_prefixes(t, args));
    EW_TRY(expiry ? read_expiry(t, expiry, expires_at) : EW_OK);
    EW_TRY(ew_params_refuse_unknown(t, (ew_param_lists){limit_params, NULL}, json_object_get(args, "limits")));
    EW_TRY(ew_params_resolve(t, (ew_param_lists){limit_params, NULL}, json_object_get(args, "limits"), &limits));
    ew_format_time(ew_wall_clock(), created_at);
    EW_JSON(t, *record,
            json_pack("{s:O, s:O, s:O?, s:o, s:s?, s:O, s:s}", "name", json_object_get(args, "name"), "access",
                      json_object_get(args, "access"), "prefix", json_object_get(args, "prefix"), "read_prefixes",
                      others ? json_incref(others) : json_array(), "expires_at", expiry ? expires_at : NULL, "limits",
                      limits, "created_at", created_at));
    return EW_OK;
}

static ew_status make_token(ew_task *t, ew_request *r) {
    json_t *record;
    char secret[EW_TOKEN_LENGTH + 1];
    if (!r->service->token)
        return ew_fail(t, EW_FORBIDDEN,
                       "This daemon serves everyone who can reach it, so a token would keep nobody out. Start it with "
                       "--token-file.");
    EW_TRY(make_record(t, r->args, &record));
    EW_TRY(ew_random_text(t, secret, EW_TOKEN_LENGTH));
    EW_TRY(ew_store_add_token(t, r->service->ctx->store, record, secret));
    ew_log("the token %s was made", ew_json_string_at(record, "name"));
    EW_TRY(ew_json_set(t, record, "token", json_string(secret)));
    EW_TRY(ew_reply_json(r, MHD_HTTP_CREATED, record));
    return ew_reply_header(r, "Cache-Control", "no-store");
}

static ew_status list_tokens(ew_task *t, ew_request *r) {
    json_t *tokens, *page;
    EW_JSON(t, tokens, json_array());
    for (const ew_token *token = ew_store_tokens(r->service->ctx->store); token; token = token->older)
        if (!token->revoked)
            EW_TRY(ew_json_append(t, tokens, json_incref(token->record)));
    EW_JSON(t, page, json_pack("{s:O, s:I}", "tokens", tokens, "total", (json_int_t)json_array_size(tokens)));
    return ew_reply_json(r, MHD_HTTP_OK, page);
}

static ew_status revoke_token(ew_task *t, ew_request *r) {
    EW_TRY(ew_store_revoke_token(t, r->service->ctx->store, r->name));
    return ew_reply_empty(r);
}

EW_ROUTES(tokens) = {
    {"POST", "/v1/tokens", make_token, EW_NEEDS_OWN_TOKEN, EW_JSON_BODY, {token_params}},
    {"GET", "/v1/tokens", list_tokens, EW_NEEDS_OWN_TOKEN},
    {"DELETE", "/v1/tokens/{name}", revoke_token, EW_NEEDS_OWN_TOKEN},
    {0},
};
