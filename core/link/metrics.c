#include "core/link/metrics.h"

#include <assert.h>

bool ew_link_metric_find(ew_text name, ew_link_metric *metric) {
    for (*metric = 0; *metric < EW_LINK_METRICS; ++*metric)
        if (ew_text_compare(name, ew_text_of(ew_link_metric_name(*metric))) == 0)
            return true;
    return false;
}

ew_metric_list ew_all_link_metrics(void) {
    ew_metric_list all = {0};
    for (ew_link_metric m = 0; m < EW_LINK_METRICS; m++)
        all.at[all.count++] = m;
    return all;
}

bool ew_metric_list_has(const ew_metric_list *list, ew_link_metric metric) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->at[i] == metric)
            return true;
    return false;
}

void ew_metric_list_add(ew_metric_list *list, ew_link_metric metric) {
    assert(metric < EW_LINK_METRICS);
    if (!ew_metric_list_has(list, metric))
        list->at[list->count++] = metric;
}

ew_view_spec ew_link_spec(const ew_link_setup *s, ew_link_metric metric) {
    return (ew_view_spec){.direction = ew_link_metrics[metric].follows_direction ? s->direction : EW_UNDIRECTED,
                          .column = metric == EW_KATZ || metric == EW_WEIGHTED_COSINE ? s->weight
                                    : metric == EW_DISTANCE                           ? s->length
                                                                                      : NULL,
                          .lengths = metric == EW_DISTANCE};
}

ew_status ew_link_views(ew_task *t, const ew_link_setup *s, ew_link_metric metric, const ew_graph **g,
                        const ew_graph **reversed) {
    ew_view_spec spec = ew_link_spec(s, metric);
    EW_TRY(ew_view(t, s->dataset, spec, g));
    *reversed = *g;
    return (*g)->directed ? ew_view(t, s->dataset, ew_view_reversed(spec), reversed) : EW_OK;
}
