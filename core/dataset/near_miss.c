#include "core/dataset/near_miss.h"

#include "core/table/parse.h"

/* EW_NONE unless exactly one row has the label. */
static ew_node only_bearer(const ew_column *labels, size_t rows, ew_text label, bool any_case) {
    ew_node bearer = EW_NONE;
    int64_t number;
    if (labels->type != EW_TEXT && (labels->type != EW_I64 || !ew_parse_integer(label, &number)))
        return EW_NONE;
    for (ew_node u = 0; u < rows; u++) {
        if (ew_is_null(labels, u))
            continue;
        bool bears = labels->type != EW_TEXT ? ((const int64_t *)labels->values)[u] == number
                     : any_case              ? ew_text_is(label, ew_element_text(labels, u).bytes)
                                             : ew_text_equal(label, ew_element_text(labels, u));
        if (bears && bearer != EW_NONE)
            return EW_NONE;
        bearer = bears ? u : bearer;
    }
    return bearer;
}

const char *ew_label_hint(ew_task *t, const ew_dataset *d, ew_text label) {
    const ew_column *declared = ew_table_find_usual(&d->nodes, "label");
    if (!declared || declared->shape != EW_SCALAR)
        return "";
    ew_column labels = *declared;
    if (ew_column_load(t, &labels) != EW_OK)
        return "";
    ew_node u = only_bearer(&labels, d->nodes.rows, label, false);
    if (u == EW_NONE && (u = only_bearer(&labels, d->nodes.rows, label, true)) == EW_NONE)
        return "";
    const char *hint = ew_format(t, " Did you mean '%.*s', which has that label?", EW_SHOW(ew_string(&d->node_ids, u)));
    return hint ? hint : "";
}

ew_status ew_fail_unknown_node(ew_task *t, const ew_dataset *d, const char *parameter, ew_text id) {
    const char *hint = ew_label_hint(t, d, id);
    return ew_fail_param(t, EW_UNKNOWN_NODE, parameter, "The graph has no node '%.*s'.%s", EW_SHOW(id), hint);
}
