/* The web console's files, which are compiled in. */
#include "server/app/embed.h"
#include "server/http/request.h"

/* clang-format off */
#define SCRIPTS(X) X(api) X(app) X(canvas) X(charts) X(dom) X(drawing) X(form) X(graph) X(graphs) X(jobs) \
                   X(pictures) X(place) X(projection) X(run) X(table) X(upload)
/* clang-format on */

#define EMBED_SCRIPT(name) EW_EMBED(script_##name, "server/console/" #name ".js");
#define LIST_SCRIPT(name) {#name ".js", "text/javascript; charset=utf-8", script_##name},

SCRIPTS(EMBED_SCRIPT)
EW_EMBED(script_d3, D3_FILE);
EW_EMBED(page, "server/console/index.html");
EW_EMBED(style, "server/console/style.css");
EW_EMBED(icon, "server/console/icon.svg");

typedef struct {
    const char *name, *type, *text;
} file;

static const file files[] = {{"style.css", "text/css; charset=utf-8", style},
                             {"icon.svg", "image/svg+xml", icon},
                             LIST_SCRIPT(d3) SCRIPTS(LIST_SCRIPT)};

static ew_status reply_file(ew_request *r, const char *type, const char *text) {
    EW_TRY(ew_reply_bytes(r, MHD_HTTP_OK, type, text, strlen(text)));
    return ew_reply_header(
        r, "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
}

static ew_status get_page(ew_task *t, ew_request *r) {
    return reply_file(r, "text/html; charset=utf-8", page);
}

static ew_status get_file(ew_task *t, ew_request *r) {
    for (const file *f = files; f < files + EW_COUNT(files); f++)
        if (strcmp(f->name, r->name) == 0)
            return reply_file(r, f->type, f->text);
    return ew_fail(t, EW_NOT_FOUND, "The console has no file '%.64s'.", r->name);
}

EW_ROUTES(console) = {
    {"GET", "/", get_page, EW_NEEDS_NOTHING, .any_query = true},
    {"GET", "/console/{file}", get_file, EW_NEEDS_NOTHING},
    {0},
};
