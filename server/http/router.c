/* From a method, a path, a query and a body to a route and its parameters. */
#include <ctype.h>
#include <stdio.h>

#include "server/errors/status.h"
#include "server/http/access.h"
#include "server/http/body.h"
#include "server/http/idempotency.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names the ends of a section so. */
extern const ew_route *const __start_ew_routes[], *const __stop_ew_routes[];
/* NOLINTEND(bugprone-reserved-identifier) */

const ew_route *ew_route_at(size_t index) {
    for (const ew_route *const *list = __start_ew_routes; list != __stop_ew_routes; list++)
        for (const ew_route *route = *list; route->path; route++)
            if (index-- == 0)
                return route;
    return NULL;
}

ew_status ew_check_name(ew_task *t, const char *what, const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (length > 0 && name[length] && strchr("._-", name[length])))
        length++;
    if (length == 0 || length > EW_MAX_NAME_LENGTH || name[length])
        return ew_fail(t, EW_BAD_REQUEST,
                       "'%.140s' cannot name a %s. Use up to %d letters, digits, '.', '_' and '-', starting with a "
                       "letter or digit.",
                       name, what, EW_MAX_NAME_LENGTH);
    if (strncmp(name, "j_", 2) == 0)
        return ew_fail(t, EW_BAD_REQUEST, "'%s' cannot name a %s: the prefix j_ is kept for job ids.", name, what);
    return EW_OK;
}

typedef struct {
    ew_text name, algorithm, other;
} placeholders;

static bool matches(const char *pattern, const char *path, placeholders *found) {
    *found = (placeholders){0};
    while (*pattern)
        if (*pattern == '{') {
            ew_text segment = {path, strcspn(path, "/")};
            if (segment.length == 0)
                return false;
            *(pattern[1] == 'n' ? &found->name : pattern[1] == 'a' ? &found->algorithm : &found->other) = segment;
            path += segment.length;
            pattern += strcspn(pattern, "/");
        } else if (*pattern++ != *path++) {
            return false;
        }
    return !*path;
}

static ew_status decode(ew_task *t, ew_text escaped, const char **text) {
    char *copy = ew_copy(t, escaped.bytes, escaped.length);
    if (!copy)
        return ew_failure(t);
    *text = copy;
    size_t length = MHD_http_unescape(copy);
    return length == strlen(copy) ? EW_OK : ew_fail(t, EW_BAD_REQUEST, "A URL may not hold %%00.");
}

static void find_route(ew_request *r, placeholders *found) {
    const char *method = strcmp(r->method, "HEAD") == 0 ? "GET" : r->method;
    for (const ew_route *const *list = __start_ew_routes; list != __stop_ew_routes; list++)
        for (const ew_route *route = *list; route->path && !r->route; route++) {
            if (!matches(route->path, r->path, found))
                continue;
            size_t used = strlen(r->allowed);
            if (strcmp(route->method, method) == 0)
                r->route = route;
            else
                snprintf(r->allowed + used, sizeof r->allowed - used, "%s%s", used ? ", " : "", route->method);
        }
}

ew_status ew_route_request(ew_task *t, ew_request *r) {
    placeholders found = {0};
    if (!(r->route = ew_preflight_route(r)))
        find_route(r, &found);
    EW_TRY(ew_check_access(t, r));
    if (!r->route && *r->allowed)
        return ew_fail(t, EW_METHOD_NOT_ALLOWED, "This path does not take %.16s. Use %s.", r->method, r->allowed);
    if (!r->route)
        return ew_fail(t, EW_NOT_FOUND, "There is no route %.200s. /openapi.json describes them all.", r->path);
    EW_TRY(ew_read_idempotency_key(t, r));
    if (found.other.bytes)
        EW_TRY(decode(t, found.other, &r->name));
    if (found.name.bytes) {
        EW_TRY(decode(t, found.name, &r->name));
        EW_TRY(ew_check_name(t, strstr(r->route->path, "/tokens/") ? "token" : "graph", r->name));
    }
    const char *algorithm;
    if (found.algorithm.bytes) {
        EW_TRY(decode(t, found.algorithm, &algorithm));
        EW_TRY(ew_catalog_require(t, algorithm, &r->algorithm));
    }
    return EW_OK;
}

typedef struct {
    ew_request *request;
    const ew_param *lists[EW_MAX_PARAM_LISTS + 3];
} query;

static ew_status add_argument(ew_task *t, const query *q, const char *name, const char *value) {
    EW_TRY(decode(t, ew_text_of(name), &name));
    if (value)
        EW_TRY(decode(t, ew_text_of(value), &value));
    return *name || value ? ew_params_add_text(t, q->lists, name, value, q->request->given) : EW_OK;
}

static enum MHD_Result visit_argument(void *context, enum MHD_ValueKind kind, const char *name, const char *value) {
    const query *q = context;
    return add_argument(&q->request->task, q, name, value) == EW_OK ? MHD_YES : MHD_NO;
}

static ew_status add_body(ew_task *t, ew_request *r) {
    json_t *body, *value;
    EW_TRY(ew_parse_body(t, (ew_text){r->body.data, r->body.size}, &body));
    ew_free(t, r->body.data);
    r->body = (ew_buffer){0};
    const char *name;
    json_object_foreach(body, name, value) {
        if (json_object_get(r->given, name))
            return ew_fail_param(t, EW_INVALID_PARAMETER, name, "'%s' is in both the query and the body.", name);
        EW_TRY(ew_json_set(t, r->given, name, json_incref(value)));
    }
    return EW_OK;
}

ew_status ew_read_arguments(ew_task *t, ew_request *r) {
    query q = {.request = r};
    size_t count = 0;
    if (r->route->algorithm_params) {
        q.lists[count++] = ew_own_params(r->algorithm);
        q.lists[count++] = ew_common_params;
    }
    memcpy(q.lists + count, r->route->params, sizeof r->route->params);
    EW_JSON(t, r->given, json_object());
    if (!r->route->any_query)
        MHD_get_connection_values(r->connection, MHD_GET_ARGUMENT_KIND, visit_argument, &q);
    EW_TRY(ew_check(t));
    if (r->body.size > 0)
        EW_TRY(add_body(t, r));
    EW_TRY(ew_params_refuse_unknown(t, q.lists, r->given));
    EW_TRY(ew_params_resolve(t, r->route->params, r->given, &r->args));
    for (const ew_param *const *list = r->route->params; *list; list++)
        for (const ew_param *p = *list; p->name; p++)
            json_object_del(r->given, p->name);
    return EW_OK;
}
