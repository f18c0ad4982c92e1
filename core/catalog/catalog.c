#include "core/catalog/catalog.h"

#include <assert.h>

#include "core/base/did_you_mean.h"
#include "core/catalog/filters.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names the ends of a section so. */
extern const ew_algorithm *const __start_ew_catalog[], *const __stop_ew_catalog[];
/* NOLINTEND(bugprone-reserved-identifier) */

const ew_param ew_common_params[] = {
    {"direction", EW_PARAM_TEXT, "Follow edges as stored, turned round, or both ways (opposite weights then add up).",
     .default_value = "stored", .choices = "stored|reversed|undirected"},
    {"weight", EW_PARAM_EDGE_COLUMN,
     "The edge column that holds strengths, or `none`. The default is the graph's weight column."},
    EW_GRAPH_FILTER_PARAMS,
    {"seed", EW_PARAM_INTEGER, "Every random choice follows from it.", .default_value = "0"},
    {"threads", EW_PARAM_INTEGER, "The most threads to use. It never changes the result.", .range = "[1, inf)"},
    {"timeout", EW_PARAM_NUMBER, "Seconds of running after which the job fails.", .range = "(0, inf)"},
    {0}};

size_t ew_catalog_size(void) {
    return (size_t)(__stop_ew_catalog - __start_ew_catalog);
}

const ew_algorithm *ew_catalog_entry(size_t index) {
    assert(index < ew_catalog_size());
    return __start_ew_catalog[index];
}

const ew_algorithm *ew_catalog_find(const char *name) {
    for (size_t i = 0; i < ew_catalog_size(); i++)
        if (strcmp(ew_catalog_entry(i)->name, name) == 0)
            return ew_catalog_entry(i);
    return NULL;
}

ew_status ew_catalog_require(ew_task *t, const char *name, const ew_algorithm **algorithm) {
    if ((*algorithm = ew_catalog_find(name)))
        return EW_OK;
    ew_closest_name closest = {.name = name};
    for (size_t i = 0; i < ew_catalog_size(); i++)
        ew_closest_name_try(&closest, ew_catalog_entry(i)->name);
    return ew_fail_remedy(t, EW_NOT_FOUND, EW_LIST_ALGORITHMS, "There is no algorithm '%.64s'.%s", name,
                          ew_did_you_mean(t, &closest));
}

const ew_param *ew_own_params(const ew_algorithm *algorithm) {
    static const ew_param none[] = {{0}};
    return algorithm->params ? algorithm->params : none;
}

ew_status ew_catalog_resolve(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *given,
                             json_t **params) {
    ew_param_lists lists = {ew_own_params(algorithm), ew_common_params, NULL};
    EW_TRY(ew_params_refuse_unknown(t, lists, given));
    EW_TRY(ew_params_resolve(t, lists, given, params));
    if ((algorithm->view & EW_VIEW_WEIGHTS) && !json_object_get(*params, "weight"))
        EW_TRY(ew_json_set(t, *params, "weight", json_string(d->weight ? d->weight : "none")));
    return EW_OK;
}
