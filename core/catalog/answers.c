#include "core/catalog/answers.h"

#include "core/filter/expression.h"

static ew_status nodes_passing(ew_task *t, const ew_input *in, const char *parameter, const uint8_t **passing) {
    const char *text = ew_arg_text(in, parameter);
    *passing = NULL;
    if (!text)
        return EW_OK;
    EW_TRY(ew_nodes_where(t, in->dataset, parameter, text, passing));
    return memchr(*passing, 1, in->dataset->nodes.rows) ? EW_OK : ew_note(t, "No node passes '%s'.", parameter);
}

ew_status ew_keep_marked_nodes(ew_task *t, size_t n, const uint8_t *marks, ew_node **nodes, size_t *count) {
    const ew_node *listed = *nodes;
    size_t asked = listed ? *count : n;
    if (!listed)
        EW_NEW(t, *nodes, ew_mask_count(&(ew_mask){n, (uint8_t *)marks}));
    *count = 0;
    for (size_t i = 0; i < asked; i++) {
        ew_node u = listed ? listed[i] : (ew_node)i;
        if (marks[u])
            (*nodes)[(*count)++] = u;
    }
    return EW_OK;
}

ew_status ew_arg_answered(ew_task *t, const ew_input *in, ew_node **nodes, size_t *count) {
    const uint8_t *passing;
    EW_TRY(ew_arg_nodes(t, in, "nodes", nodes, count));
    EW_TRY(nodes_passing(t, in, "answer_filter", &passing));
    return passing ? ew_keep_marked_nodes(t, in->dataset->nodes.rows, passing, nodes, count) : EW_OK;
}

ew_status ew_arg_candidates(ew_task *t, const ew_input *in, const uint8_t **offered) {
    return nodes_passing(t, in, "candidate_filter", offered);
}
