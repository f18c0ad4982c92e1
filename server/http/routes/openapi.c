/* The OpenAPI description. schema/openapi.json says what each route is for and what it returns; the parameters come
 * from the lists that check them, and the route that runs algorithms is spelled out once for each. */
#include <ctype.h>

#include "core/catalog/describe.h"
#include "server/app/embed.h"
#include "server/http/access.h"

EW_EMBED(fixed_routes, "schema/openapi.json");

static bool fits_a_query(const ew_param *p) {
    return p->type != EW_PARAM_OBJECT && p->type != EW_PARAM_PAIRS && p->type != EW_PARAM_FEATURE;
}

static void add_query(ew_task *t, json_t *parameters, ew_param_lists lists) {
    for (; *lists; lists++)
        for (const ew_param *p = *lists; p->name; p++)
            if (fits_a_query(p))
                json_array_append_new(parameters,
                                      json_pack("{s:s, s:s, s:s, s:b, s:o}", "name", p->name, "in", "query",
                                                "description", p->help, "required", p->required && !p->default_value,
                                                "schema", ew_param_schema(t, p)));
}

static void add_body(ew_task *t, json_t *operation, ew_param_lists lists) {
    json_t *schema = ew_params_schema(t, lists);
    bool required = json_array_size(json_object_get(schema, "required")) > 0;
    json_object_set_new(
        operation, "requestBody",
        json_pack("{s:b, s:{s:{s:o}}}", "required", required, "content", "application/json", "schema", schema));
}

static json_t *parameters_of(json_t *operation, const char *path) {
    if (!json_object_get(operation, "parameters"))
        json_object_set_new(operation, "parameters", json_array());
    json_t *parameters = json_object_get(operation, "parameters");
    while ((path = strchr(path, '{')) && *++path)
        json_array_append_new(parameters,
                              json_pack("{s:s+#}", "$ref", "#/components/parameters/", path, (int)strcspn(path, "}")));
    return parameters;
}

/* Gives each algorithm its own copy of a general operation. */
static ew_status add_per_algorithm(ew_task *t, json_t *paths, const ew_route *route, const json_t *general) {
    for (size_t i = 0; i < ew_catalog_size(); i++) {
        const ew_algorithm *a = ew_catalog_entry(i);
        const char *path = ew_format(t, "%.*s%s", (int)(strrchr(route->path, '{') - route->path), route->path, a->name);
        json_t *operation;
        EW_TRY(path ? EW_OK : ew_failure(t));
        EW_JSON(t, operation, json_deep_copy(general));
        json_object_set_new(operation, "operationId", json_sprintf("run_%s", a->name));
        json_object_set_new(operation, "summary", json_string(a->summary));
        json_object_set_new(operation, "description", json_string(a->details));
        add_query(t, parameters_of(operation, path), route->params);
        add_body(t, operation, (ew_param_lists){ew_own_params(a), ew_common_params, NULL});
        EW_TRY(ew_json_set(t, paths, path, json_pack("{s:O}", "post", operation)));
    }
    return EW_OK;
}

/* Every read but a stream of events has an ETag. */
static void add_not_modified(json_t *operation, json_t *parameters) {
    json_t *responses = json_object_get(operation, "responses");
    if (json_object_get(json_object_get(json_object_get(responses, "200"), "content"), "text/event-stream"))
        return;
    json_array_append_new(parameters, json_pack("{s:s}", "$ref", "#/components/parameters/If-None-Match"));
    json_object_set_new(responses, "304", json_pack("{s:s}", "description", "If-None-Match has the reply's ETag."));
}

static ew_status complete(ew_task *t, json_t *paths, const ew_route *route) {
    char method[8] = "";
    for (size_t i = 0; route->method[i]; i++)
        method[i] = (char)tolower(route->method[i]);
    json_t *operation = json_object_get(json_object_get(paths, route->path), method);
    if (!operation) /* the console's files and the workers' routes are not for clients */
        return EW_OK;
    json_object_set_new(json_object_get(operation, "responses"), "default",
                        json_pack("{s:s}", "$ref", "#/components/responses/Problem"));
    if (route->access == EW_NEEDS_NOTHING)
        json_object_set_new(operation, "security", json_array());
    if (route->algorithm_params)
        EW_TRY(add_per_algorithm(t, paths, route, operation));
    json_t *parameters = parameters_of(operation, route->path);
    if (strcmp(method, "get") == 0)
        add_not_modified(operation, parameters);
    if (route->body == EW_JSON_BODY && !route->algorithm_params)
        add_body(t, operation, route->params);
    else
        add_query(t, parameters, route->params);
    return EW_OK;
}

static ew_status get_openapi(ew_task *t, ew_request *r) {
    json_t *document;
    EW_JSON(t, document, json_loads(fixed_routes, 0, NULL));
    EW_TRY(ew_json_set(t, json_object_get(document, "info"), "version", json_string(ew_version)));
    if (ew_is_proxied(r)) /* without this the paths start at the root, which is wrong under a sub-path */
        EW_TRY(ew_json_set(t, document, "servers", json_pack("[{s:s}]", "url", ".")));
    for (size_t i = 0; ew_route_at(i); i++)
        EW_TRY(complete(t, json_object_get(document, "paths"), ew_route_at(i)));
    EW_TRY(ew_charge(t, ew_json_footprint(document)));
    return ew_reply_json(r, MHD_HTTP_OK, document);
}

EW_ROUTES(openapi) = {
    {"GET", "/openapi.json", get_openapi, EW_NEEDS_NOTHING},
    {0},
};
