#include "core/catalog/candidates.h"

ew_status ew_summarize_candidates(ew_task *t, ew_candidate_reports reports, ew_result *out) {
    json_t *list = json_array();
    EW_TRY(ew_summarize(t, out, "candidates", list));
    for (const ew_candidate_report *r = reports.items; r < reports.items + reports.count; r++)
        EW_TRY(ew_json_append(t, list,
                              json_pack("{s:s, s:s, s:o, s:o}", "name", r->candidate->name, "method",
                                        r->candidate->estimator->name, "score", ew_json_number(r->score), "share",
                                        ew_json_number(r->share))));
    return EW_OK;
}

ew_status ew_summarize_trials(ew_task *t, ew_network_trials trials, ew_result *out) {
    for (const ew_network_trial *r = trials.items; r < trials.items + trials.count; r++)
        if (r->epochs)
            EW_TRY(ew_json_append(t, json_object_get(out->summary, "candidates"),
                                  json_pack("{s:s, s:s, s:o, s:o, s:i}", "name", r->name, "method", r->method, "score",
                                            ew_json_number(r->score), "share", ew_json_number(r->share), "epochs",
                                            (int)r->epochs)));
    return EW_OK;
}

ew_status ew_arg_high_effort(ew_task *t, const ew_input *in, bool *high) {
    const char *method = ew_arg_given(in, "c") ? "linear" : ew_arg_text(in, "method");
    *high = strcmp(ew_arg_text(in, "effort"), "high") == 0;
    if (*high && strcmp(method, "auto") != 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "effort",
                             "effort=high is a setting of method=auto, and this request selects %s.", method);
    return EW_OK;
}
