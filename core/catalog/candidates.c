#include "core/catalog/candidates.h"

ew_status ew_summarize_candidate(ew_task *t, const char *name, const char *method, double score, double share,
                                 uint32_t epochs, ew_result *out) {
    if (!json_object_get(out->summary, "candidates"))
        EW_TRY(ew_summarize(t, out, "candidates", json_array()));
    return ew_json_append(t, json_object_get(out->summary, "candidates"),
                          json_pack("{s:s, s:s, s:o, s:o, s:o*}", "name", name, "method", method, "score",
                                    ew_json_number(score), "share", ew_json_number(share), "epochs",
                                    epochs ? json_integer(epochs) : NULL));
}

ew_status ew_summarize_candidates(ew_task *t, ew_candidate_reports reports, ew_result *out) {
    EW_TRY(ew_summarize(t, out, "candidates", json_array()));
    for (const ew_candidate_report *r = reports.items; r < reports.items + reports.count; r++)
        EW_TRY(
            ew_summarize_candidate(t, r->candidate->name, r->candidate->estimator->name, r->score, r->share, 0, out));
    return EW_OK;
}

ew_status ew_summarize_trials(ew_task *t, ew_network_trials trials, ew_result *out) {
    for (const ew_network_trial *r = trials.items; r < trials.items + trials.count; r++)
        if (r->epochs)
            EW_TRY(ew_summarize_candidate(t, r->name, r->method, r->score, r->share, r->epochs, out));
    return EW_OK;
}

ew_status ew_arg_high_effort(ew_task *t, const ew_input *in, bool *high) {
    const char *method = ew_arg_given(in, "c") ? "linear" : ew_arg_text(in, "method");
    *high = ew_wants_high_effort(in);
    if (*high && strcmp(method, "auto") != 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "effort",
                             "effort=high has nothing to search with %s, which this request selects. Use method=auto.",
                             method);
    return EW_OK;
}
