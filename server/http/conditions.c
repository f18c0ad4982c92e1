#include "server/http/conditions.h"

#include <inttypes.h>
#include <stb/stb_sprintf.h>
#include <stdio.h>

#include "server/app/embed.h"
#include "server/errors/status.h"
#include "server/http/compress.h"

bool ew_has_conditions(const ew_request *r) {
    return ew_header(r, "If-Match") || ew_header(r, "If-None-Match");
}

static bool is_text(ew_text item, const char *text) {
    return item.length == strlen(text) && memcmp(item.bytes, text, item.length) == 0;
}

/* The quotes may be left out, as a shell so easily does. */
static ew_text unquoted(ew_text tag) {
    bool quoted = tag.length >= 2 && tag.bytes[0] == '"' && tag.bytes[tag.length - 1] == '"';
    return quoted ? (ew_text){tag.bytes + 1, tag.length - 2} : tag;
}

static ew_text as_strong(ew_text tag) {
    size_t mark = tag.length > 2 && memcmp(tag.bytes, "W/", 2) == 0 ? 2 : 0;
    return (ew_text){tag.bytes + mark, tag.length - mark};
}

static bool matches_strongly(ew_text tag, const void *revision) {
    ew_text inside = unquoted(tag);
    const char *dash = memchr(inside.bytes, '-', inside.length);
    return is_text(tag, "*") ||
           is_text(dash ? (ew_text){inside.bytes, (size_t)(dash - inside.bytes)} : inside, revision);
}

static bool matches_weakly(ew_text tag, const void *revision) {
    return matches_strongly(as_strong(tag), revision);
}

static bool is_same_tag(ew_text tag, const void *own) {
    return is_text(tag, "*") || is_text(unquoted(as_strong(tag)), own);
}

ew_status ew_check_conditions(ew_task *t, const ew_request *r, int64_t revision) {
    bool reads = strcmp(r->route->method, "GET") == 0, match = ew_header(r, "If-Match");
    const char *consequence = reads ? "" : ", so nothing was changed";
    char tag[24];
    if (!ew_has_conditions(r))
        return EW_OK;
    if (!revision)
        return match ? ew_fail(t, EW_PRECONDITION_FAILED, "If-Match was sent, but there is no graph '%s'.", r->name)
                     : EW_OK;
    snprintf(tag, sizeof tag, "%" PRId64, revision);
    if (match && !ew_header_lists(r, "If-Match", matches_strongly, tag))
        return ew_fail(t, EW_PRECONDITION_FAILED, "If-Match does not name the revision, which is \"%s\"%s.", tag,
                       consequence);
    if (!reads && ew_header_lists(r, "If-None-Match", matches_weakly, tag))
        return ew_fail(t, EW_PRECONDITION_FAILED, "The graph is at revision \"%s\", which If-None-Match rules out%s.",
                       tag, consequence);
    return EW_OK;
}

/* A graph that is absent is left to the route, which may have to say so, unless this is a PUT. */
ew_status ew_check_conditions_early(ew_task *t, const ew_request *r) {
    int64_t revision;
    if (!ew_has_conditions(r))
        return EW_OK;
    ew_scope scope = ew_scope_open(t);
    EW_TRY(ew_store_graph(t, r->service->ctx->store, r->name, &revision, NULL));
    ew_scope_close(t, scope);
    return revision || strcmp(r->method, "PUT") == 0 ? ew_check_conditions(t, r, revision) : EW_OK;
}

ew_status ew_identify_job(ew_task *t, const ew_request *r, const char **id) {
    json_t *json;
    EW_TRY(ew_jobs_get(t, r->service->jobs, r->name, (ew_waiter){0}, &json));
    *id = ew_json_string_at(json, "id");
    return ew_check_conditions(t, r, ew_json_integer_at(json, "revision"));
}

void ew_tag_reply(ew_request *r, int64_t revision, uint64_t variant) {
    char *tag = r->representation.tag;
    const int room = sizeof r->representation.tag;
    if (!variant)
        stbsp_snprintf(tag, room, "%" PRId64, revision);
    else if (!revision)
        stbsp_snprintf(tag, room, "%016" PRIx64, variant);
    else
        stbsp_snprintf(tag, room, "%" PRId64 "-%016" PRIx64, revision, variant);
}

uint64_t ew_variant_of(const ew_request *r, const char *rest) {
    const char *const texts[] = {ew_build, r->route->path, rest};
    uint64_t variant = ew_json_digest(r->args, NULL).low64;
    for (size_t i = 0; i < EW_COUNT(texts); i++)
        variant = ew_hash(texts[i], strlen(texts[i]), variant);
    return variant;
}

/* Whether a reply would be long enough to compress is not known yet, so the client may have it either way. */
bool ew_client_has_reply(ew_request *r) {
    char packed[sizeof r->representation.tag + 16];
    if (strcmp(r->route->method, "GET") != 0 || !ew_header(r, "If-None-Match"))
        return false;
    if (ew_header_lists(r, "If-None-Match", is_same_tag, r->representation.tag))
        return true;
    ew_coding coding = ew_accepted_coding(r);
    snprintf(packed, sizeof packed, "%s-%s", r->representation.tag, ew_coding_name(coding));
    if (ew_header_lists(r, "If-None-Match", is_same_tag, packed))
        r->representation.coding = coding;
    return r->representation.coding != EW_IDENTITY;
}
