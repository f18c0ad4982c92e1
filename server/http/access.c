/* Without a token the daemon trusts whatever can reach its loopback address, so it must tell programs on this machine
 * from web pages (by Origin), from other names that resolve here (by Host) and from proxies, as far as they show. With
 * a token none of that matters: a browser sends no bearer token by itself. */
#include "server/http/access.h"

#include <arpa/inet.h>
#include <strings.h>

#include "server/app/log.h"
#include "server/app/secret.h"
#include "server/errors/status.h"

static bool is_loopback_host(const char *host) {
    char name[64] = "";
    size_t bracket = *host == '[', length = strcspn(host + bracket, bracket ? "]" : ":");
    if (length < sizeof name)
        memcpy(name, host + bracket, length);
    struct in_addr v4;
    struct in6_addr v6;
    if (bracket)
        return inet_pton(AF_INET6, name, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(name, "localhost") == 0 || (inet_pton(AF_INET, name, &v4) == 1 && ntohl(v4.s_addr) >> 24 == 127);
}

static enum MHD_Result find_forwarding(void *found, enum MHD_ValueKind kind, const char *name, const char *value) {
    *(bool *)found |= strcasecmp(name, "Forwarded") == 0 || strncasecmp(name, "X-Forwarded-", 12) == 0 ||
                      strcasecmp(name, "X-Real-IP") == 0 || strcasecmp(name, "Via") == 0;
    return MHD_YES;
}

/* Unless it is told otherwise, nginx rewrites Host and adds no header. It shows only by speaking HTTP/1.0. */
bool ew_is_proxied(const ew_request *r) {
    bool forwarded = r->http_1_0;
    MHD_get_connection_values(r->connection, MHD_HEADER_KIND, find_forwarding, &forwarded);
    return forwarded;
}

static bool is_own(const char *origin, const char *host) {
    const char *authority = strstr(origin, "://");
    return authority && strcasecmp(authority + 3, host) == 0;
}

static bool is_listed(const ew_request *r, const char *origin) {
    ew_names origins = r->service->options->origins;
    for (size_t i = 0; origin && i < origins.count; i++)
        if (strcasecmp(origins.items[i], origin) == 0)
            return true;
    return false;
}

static ew_status refuse_origin(ew_task *t, const char *origin) {
    return ew_fail(t, EW_FORBIDDEN, "Pages from %.200s may not use this service. List that origin with --cors-origin.",
                   origin);
}

static bool is_health_check(const ew_request *r) {
    return strcmp(r->path, "/healthz") == 0 || strcmp(r->path, "/readyz") == 0;
}

static ew_status check_local(ew_task *t, const ew_request *r) {
    const char *host = ew_header(r, "Host"), *origin = ew_header(r, "Origin");
    if (is_health_check(r) && !origin)
        return EW_OK;
    if (!host || !is_loopback_host(host) || ew_is_proxied(r))
        return ew_fail(t, EW_FORBIDDEN,
                       "Without a token, only direct requests for localhost are served, and none in HTTP/1.0, which "
                       "proxies speak. To serve other names, or through a proxy, start with --token-file.");
    return !origin || is_own(origin, host) || is_listed(r, origin) ? EW_OK : refuse_origin(t, origin);
}

static ew_token *find_token(const ew_service *service, const char *secret) {
    if (ew_secret_equals(service->token, secret))
        return &ew_own_writer;
    if (service->read_token && ew_secret_equals(service->read_token, secret))
        return &ew_own_reader;
    return ew_store_find_token(service->ctx->store, secret);
}

static ew_status check_route(ew_task *t, const ew_token *token, ew_access needs) {
    if (token->role == EW_SCRAPER && needs != EW_NEEDS_METRICS)
        return ew_fail(t, EW_FORBIDDEN, "A metrics token may only read /metrics.");
    if (token->role == EW_READER && (needs == EW_NEEDS_WRITE || needs == EW_NEEDS_OWN_TOKEN))
        return ew_fail(t, EW_FORBIDDEN, "A read token may only read and run. This needs a write token.");
    if (needs == EW_NEEDS_OWN_TOKEN && token != &ew_own_writer)
        return ew_fail(t, EW_FORBIDDEN, "This needs the daemon's own write token, that of --token-file.");
    if (needs == EW_NEEDS_METRICS && *token->prefix)
        return ew_fail(t, EW_FORBIDDEN, "The metrics are those of all teams. They need a token without a prefix.");
    return EW_OK;
}

static bool has_lapsed(void *token) {
    return ew_token_has_lapsed(token);
}

/* When a token lapses, the requests that came with it are cancelled. */
static ew_status check_token(ew_task *t, ew_request *r) {
    const char *header = ew_header(r, "Authorization");
    if (!header || strncasecmp(header, "Bearer ", 7) != 0)
        return ew_fail(t, EW_UNAUTHORIZED,
                       "This service needs a token. Send the header 'Authorization: Bearer TOKEN'.");
    ew_token *token = find_token(r->service, header + 7 + strspn(header + 7, " "));
    if (!token)
        return ew_fail(t, EW_UNAUTHORIZED, "That token is not one of this service's.");
    t->caller = t->abandoned_context = token;
    t->abandoned = token->id ? has_lapsed : NULL;
    r->read_only = token->role == EW_READER;
    EW_TRY(ew_require_valid(t, token));
    return check_route(t, token, r->route ? r->route->access : EW_NEEDS_READ);
}

ew_status ew_check_access(ew_task *t, ew_request *r) {
    if (r->service->token)
        return r->route && r->route->access == EW_NEEDS_NOTHING ? EW_OK : check_token(t, r);
    EW_TRY(check_local(t, r));
    t->caller = &ew_own_writer;
    return EW_OK;
}

static ew_status answer_preflight(ew_task *t, ew_request *r) {
    if (!is_listed(r, ew_header(r, "Origin")))
        return refuse_origin(t, ew_header(r, "Origin"));
    EW_TRY(ew_reply_empty(r));
    EW_TRY(ew_reply_header(r, "Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, DELETE"));
    MHD_add_response_header(
        r->response, "Access-Control-Allow-Headers",
        "Authorization, Content-Type, Content-Encoding, Accept, Cache-Control, If-Match, If-None-Match, "
        "Idempotency-Key, Last-Event-ID, X-Request-Id, X-Correlation-Id, Request-Id, Request-Context, "
        "traceparent, tracestate, baggage, b3, X-B3-TraceId, X-B3-SpanId, X-B3-ParentSpanId, X-B3-Sampled, X-B3-Flags, "
        "sentry-trace, uber-trace-id, newrelic, X-Amzn-Trace-Id, X-Cloud-Trace-Context, X-Datadog-Trace-Id, "
        "X-Datadog-Parent-Id, X-Datadog-Origin, X-Datadog-Sampling-Priority, X-Datadog-Tags");
    return ew_reply_header(r, "Access-Control-Max-Age", "600");
}

const ew_route *ew_preflight_route(const ew_request *r) {
    static const ew_route preflight = {"OPTIONS", "*", answer_preflight, EW_NEEDS_NOTHING, .any_query = true};
    return strcmp(r->method, "OPTIONS") == 0 && ew_header(r, "Origin") ? &preflight : NULL;
}

void ew_add_access_headers(ew_request *r) {
    const char *origin = ew_header(r, "Origin");
    if (r->service->options->origins.count > 0)
        MHD_add_response_header(r->response, "Vary", "Origin");
    if (is_listed(r, origin)) {
        MHD_add_response_header(r->response, "Access-Control-Allow-Origin", origin);
        MHD_add_response_header(r->response, "Access-Control-Expose-Headers",
                                "Location, ETag, Retry-After, Edgewise-Job, Edgewise-Notes, X-Request-Id");
    }
}

static bool has_stored_tokens(ew_store *store) {
    const ew_token *token = ew_store_tokens(store);
    while (token && token->revoked)
        token = token->older;
    return token != NULL;
}

/* Where teams have tokens, a flag that was forgotten must not open their data to everyone. */
ew_status ew_load_tokens(ew_task *t, ew_service *service) {
    const ew_options *o = service->options;
    const char *file = o->token_file;
    if (o->loopback && !file && !o->read_token_file && !has_stored_tokens(service->ctx->store))
        return EW_OK;
    if (!file) {
        EW_TRY((file = ew_format(t, "%s/token", o->data)) ? ew_ensure_token(t, file) : ew_failure(t));
        ew_log("requests need a token; it is in %s", file);
    }
    EW_TRY(ew_read_token(t, file, &service->token));
    if (o->read_token_file)
        EW_TRY(ew_read_token(t, o->read_token_file, &service->read_token));
    if (service->read_token && strcmp(service->token, service->read_token) == 0)
        return ew_fail(t, EW_INVALID_PARAMETER, "The read token and the write token must differ.");
    return EW_OK;
}
