#include "server/http/filtering.h"

static bool has_expression(const ew_request *r) {
    const char *name;
    const json_t *value;
    json_object_foreach(r->args, name, value) {
        if (strstr(name, "_filter") || strcmp(name, "matching") == 0)
            return true;
    }
    return false;
}

/* A client counts as gone when its token lapses, too. */
void ew_begin_filtering(ew_request *r) {
    ew_task *t = &r->task;
    const ew_limits *limits = &ew_caller(t)->limits;
    if (!has_expression(r))
        return;
    t->abandoned = ew_waiter_of(r, 0).gone;
    t->abandoned_context = r;
    t->deadline = limits->job_seconds > 0 ? ew_now() + limits->job_seconds : 0;
    t->memory_limit = limits->job_memory ? t->held + limits->job_memory : 0;
}

ew_status ew_end_filtering(ew_request *r, ew_status status) {
    ew_task *t = &r->task;
    const ew_limits *limits = &ew_caller(t)->limits;
    bool too_long = status == EW_TIMEOUT && t->deadline > 0;
    bool too_large = status == EW_TOO_LARGE && t->memory_limit && t->wanted > t->memory_limit;
    t->deadline = 0;
    t->memory_limit = 0;
    if (!too_long && !too_large)
        return status;
    ew_task_recover(t);
    if (too_long)
        return ew_fail(t, EW_TIMEOUT,
                       "Filtering ran past the token's limit job_seconds, which is %g. Use a simpler filter.",
                       limits->job_seconds);
    return ew_fail(t, EW_TOO_LARGE, "Filtering needs more memory than the token's limit job_memory, which is %zu.",
                   limits->job_memory);
}
