#include "core/paths/eccentricity.h"
#include "core/catalog/lengths.h"

static ew_status run_eccentricity(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *g = in->graph, *reversed;
    ew_components c;
    double *eccentricity, diameter = 0, radius = INFINITY;
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_TRY((g->directed ? ew_strong_components : ew_weak_components)(t, g, &c));
    EW_RESULT_SCALARS(t, out, eccentricity, "eccentricity", EW_F64);
    EW_TRY(ew_eccentricity(t, g, reversed, &c, eccentricity));
    for (uint32_t i = 0; i < ew_largest_component_size(&c); i++) {
        diameter = EW_MAX(diameter, eccentricity[c.nodes[i]]);
        radius = EW_MIN(radius, eccentricity[c.nodes[i]]);
    }
    if (c.count > 1)
        EW_TRY(ew_note(t,
                       "The graph has %u %scomponents, and each node is measured within its own. The diameter and the "
                       "radius are those of the largest, which has %u of the %u nodes.%s",
                       c.count, g->directed ? "strong " : "", ew_largest_component_size(&c), g->n,
                       g->directed ? " To ignore direction, send direction=undirected." : ""));
    EW_TRY(ew_summarize(t, out, "diameter", c.count ? json_real(diameter) : json_null()));
    return ew_summarize(t, out, "radius", c.count ? json_real(radius) : json_null());
}

EW_ALGORITHM(eccentricity) = {
    .name = "eccentricity",
    .group = "nodes",
    .summary = "Measures how far each node is from the farthest in its component, and so the diameter and the radius.",
    .details = "On a directed graph distances lead *from* the node, and the components are the strong ones. A node "
               "that is alone in its component has 0. NetworkX gives the same numbers, but refuses a graph of several "
               "components.\n\n"
               "The answer is exact. Searches from a few nodes bound all the others (Takes and Kosters 2013), so most "
               "graphs take far less than nodes × edges steps; one whose nodes are all alike, such as a torus, takes "
               "that many.",
    .params = (const ew_param[]){EW_LENGTH_PARAM, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"eccentricity", "number", "The greatest distance to a node of its component."}, {0}},
    .summary_fields = (const ew_field[]){{"diameter", "number", "The greatest eccentricity in the largest component."},
                                         {"radius", "number", "The least eccentricity in the largest component."},
                                         {0}},
    .run = run_eccentricity,
    .view_only = true,
};
