#include "core/catalog/chosen_view.h"

#include <assert.h>

ew_status ew_choose_view(ew_task *t, const ew_input *in, unsigned flags, ew_input *chosen) {
    assert(in->algorithm->view == (EW_VIEW_WEIGHTS | EW_VIEW_NONE));
    ew_algorithm algorithm = *in->algorithm;
    const char *usual = in->dataset->weight ? in->dataset->weight : "none";
    algorithm.view = flags;
    if (!(flags & EW_VIEW_WEIGHTS) && strcmp(ew_arg_text(in, "weight"), usual) == 0)
        json_object_del(in->params, "weight"); /* it is only the default, and needs no note */
    *chosen = *in;
    EW_TRY(ew_catalog_view(t, &algorithm, in->dataset, in->params, &chosen->spec));
    return ew_view(t, in->dataset, chosen->spec, &chosen->graph);
}
