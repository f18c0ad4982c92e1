#include "core/io/infer/suggestions.h"

enum { HEAD_BYTES = 1 << 20 };

ew_status ew_trial_prepare(ew_task *t, ew_file *f, const ew_builder *builder, ew_trial *trial) {
    ew_text head;
    EW_TRY(ew_file_peek(t, f, HEAD_BYTES, &head));
    trial->whole = head.length < HEAD_BYTES;
    head.length = EW_MIN(head.length, HEAD_BYTES);
    if (!trial->whole && !trial->binary) {
        const char *line_end = memrchr(head.bytes, '\n', HEAD_BYTES);
        line_end = line_end ? line_end : memrchr(head.bytes, '\r', HEAD_BYTES);
        head.length = line_end ? (size_t)(line_end + 1 - head.bytes) : HEAD_BYTES;
    }
    if (!(head.bytes = ew_copy(t, head.bytes, head.length)))
        return ew_failure(t);
    trial->builder = *builder;
    trial->builder.ends.spool = NULL;
    trial->head = ew_file_of(head);
    trial->head.decoded = f->decoded;
    return EW_OK;
}

/* False if the request has the parameter already. */
static bool add_setting(ew_read_options *o, const ew_setting *setting) {
    if (strcmp(setting->parameter, "decimal") == 0)
        return !o->decimal && (o->decimal = *setting->value);
    const struct {
        const char *name, **text;
        ew_choice *choice;
    } fields[] = {{"format", &o->format},
                  {"sheet", &o->sheet},
                  {"source", &o->source},
                  {"target", &o->target},
                  {"weight", &o->weight},
                  {"time", &o->time},
                  {"node", &o->node},
                  {"member", &o->member},
                  {"source_type", &o->source_type},
                  {"target_type", &o->target_type},
                  {"header", NULL, &o->header},
                  {"mirrored", NULL, &o->mirrored},
                  {"directed", NULL, &o->directed}};
    for (size_t i = 0; i < EW_COUNT(fields); i++) {
        if (strcmp(fields[i].name, setting->parameter) != 0)
            continue;
        if (fields[i].text)
            return !*fields[i].text && (*fields[i].text = setting->value);
        return !*fields[i].choice && (*fields[i].choice = strcmp(setting->value, "true") == 0 ? EW_YES : EW_NO);
    }
    return false;
}

static uint64_t lines_in(const ew_file *head) {
    uint64_t lines = 0;
    for (const char *at = head->buffer.data, *end = at + head->buffer.size; at < end; at++)
        lines += *at == '\n';
    return lines;
}

/* A head that was cut from a longer file may lack declared rows, the end of its last value, or the mirrors of edges. */
static bool is_due_to_cut(const ew_trial *trial, const ew_file *head, const ew_error *error) {
    if (error->status == EW_AMBIGUOUS_INPUT)
        return !trial->whole && strcmp(error->parameter, "mirrored") == 0;
    if (trial->whole || error->status != EW_INVALID_INPUT)
        return false;
    if (trial->binary) /* less than one number was left to read */
        return head->buffer.size - head->at < sizeof(double);
    return !error->line || error->line >= lines_in(head);
}

/* The reading has a task of its own, so that its notes and its error do not become the request's. */
static ew_status read_head(ew_task *t, const ew_trial *trial, const ew_suggestion *s, ew_error *error) {
    ew_builder builder = trial->builder;
    ew_file head = trial->head;
    ew_task reading;
    ew_task_open(&reading, t->budget, NULL);
    reading.patience = t->root->patience;
    ew_status status = EW_OK;
    for (const ew_setting *setting = s->settings; setting < s->settings + s->count && status == EW_OK; setting++)
        if (!add_setting(&builder.options, setting))
            status = ew_fail_param(&reading, EW_INVALID_PARAMETER, setting->parameter,
                                   "The file does not fit the value of '%s'. Leave it out.", setting->parameter);
    if (status == EW_OK)
        status = trial->read(&reading, &head, &builder);
    if (status != EW_OK)
        *error = reading.error;
    ew_task_close(&reading);
    return status == EW_OK || is_due_to_cut(trial, &head, error) ? EW_OK : status;
}

/* Whether the head is read with the suggestion, once that has been completed. If not, `error` says why. */
static bool complete(ew_task *t, const ew_trial *trial, ew_suggestion *s, ew_error *error) {
    ew_status status = read_head(t, trial, s, error);
    if (status != EW_AMBIGUOUS_INPUT)
        return status == EW_OK;
    const ew_error further = *error;
    for (const ew_suggestion *more = further.suggestions; more < further.suggestions + further.suggestion_count;
         more++) {
        ew_suggestion both = *s;
        if (more->count == 0 || both.count + more->count > EW_MAX_SETTINGS)
            continue;
        memcpy(both.settings + both.count, more->settings, more->count * sizeof *more->settings);
        both.count += more->count;
        if (complete(t, trial, &both, error)) {
            *s = both;
            return true;
        }
    }
    return false;
}

ew_status ew_try_suggestions(ew_task *t, const ew_trial *trial) {
    ew_error *asked = &t->root->error, first = *asked, later;
    unsigned kept = 0;
    if (asked->suggestion_count == 0)
        return EW_AMBIGUOUS_INPUT;
    for (unsigned i = 0; i < asked->suggestion_count; i++)
        if (complete(t, trial, &asked->suggestions[i], i == 0 ? &first : &later))
            asked->suggestions[kept++] = asked->suggestions[i];
    asked->suggestion_count = kept;
    if (kept > 0)
        return EW_AMBIGUOUS_INPUT;
    const ew_error doubt = *asked;
    ew_task_recover(t);
    ew_status status = first.status == EW_AMBIGUOUS_INPUT ? EW_INVALID_INPUT : first.status;
    ew_record_error_with(t, doubt.remedy ? doubt.remedy : first.remedy, status, first.line, first.parameter,
                         "%s That is under the likeliest reading of the file. %s", first.detail, doubt.detail);
    return status;
}
