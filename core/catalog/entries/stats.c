#include "core/structure/stats.h"
#include "core/catalog/args.h"
#include "core/paths/components.h"
#include "core/structure/triangles.h"

static ew_status add_degrees(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *reversed;
    ew_degree_histogram h;
    double assortativity;
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_TRY(ew_degree_distribution(t, in->graph, reversed, &h));
    out->table.rows = h.count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){.name = "degree", .type = EW_I64, .values = h.degree}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){.name = "count", .type = EW_I64, .values = h.nodes}));
    EW_TRY(ew_summarize(t, out, "isolated", json_integer(h.isolated)));
    EW_TRY(ew_summarize(t, out, "max_degree", json_integer(h.max_degree)));
    EW_TRY(ew_assortativity(t, in->graph, reversed, &assortativity));
    return ew_summarize(t, out, "assortativity", ew_json_number(assortativity));
}

static ew_status add_sizes(ew_task *t, const ew_graph *g, ew_result *out) {
    ew_graph_size size = ew_graph_size_of(g);
    EW_TRY(ew_summarize(t, out, "nodes", json_integer(g->n)));
    EW_TRY(ew_summarize(t, out, "edges", json_integer((json_int_t)size.edges)));
    EW_TRY(ew_summarize(t, out, "directed", json_boolean(g->directed)));
    EW_TRY(ew_summarize(t, out, "density", ew_json_number(size.density)));
    return ew_summarize(t, out, "average_degree", ew_json_number(size.average_degree));
}

static ew_status add_components(ew_task *t, const ew_graph *g, ew_result *out) {
    ew_components found;
    EW_TRY(ew_weak_components(t, g, &found));
    EW_TRY(ew_summarize(t, out, "components", json_integer(found.count)));
    EW_TRY(ew_summarize(t, out, "largest_component", json_integer(ew_largest_component_size(&found))));
    ew_components_free(t, &found);
    return EW_OK;
}

static ew_status add_triangles(ew_task *t, const ew_graph *g, ew_result *out) {
    uint64_t *triangles;
    EW_NEW(t, triangles, g->n);
    EW_TRY(ew_triangles(t, g, triangles));
    ew_clustering whole = ew_clustering_from(g, triangles, NULL);
    EW_TRY(ew_summarize(t, out, "triangles", json_integer((json_int_t)whole.triangles)));
    EW_TRY(ew_summarize(t, out, "average_clustering", ew_json_number(whole.average)));
    return ew_summarize(t, out, "transitivity", ew_json_number(whole.transitivity));
}

static ew_status run_stats(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *g = in->graph, *undirected = g;
    if (g->directed)
        EW_TRY(ew_view(t, in->dataset, (ew_view_spec){.direction = EW_UNDIRECTED}, &undirected));
    EW_TRY(add_sizes(t, g, out));
    EW_TRY(add_degrees(t, in, out));
    EW_TRY(ew_summarize(t, out, "reciprocity", ew_json_number(g->directed ? ew_reciprocity(g, undirected) : NAN)));
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, "components", 1);
    EW_TRY(add_components(t, g, out));
    ew_phase(&phases, "triangles", 1);
    EW_TRY(add_triangles(t, undirected, out));
    ew_phases_end(&phases);
    return EW_OK;
}

EW_ALGORITHM(stats) = {
    .name = "stats",
    .group = "nodes",
    .summary = "Gives a first look at a graph: its size, degrees, components and triangles.",
    .details =
        "The rows are the degree distribution; on a directed graph a degree is in plus out. A repeated edge counts "
        "once, and loops and weights do not count. Components and triangles ignore direction.\n\n"
        "`assortativity` is the correlation between the degrees at the two ends of an edge (Newman 2003); on a "
        "directed graph, between the source's out-degree and the target's in-degree. NetworkX counts loops in it and "
        "in `reciprocity`; here they are left out, as from every other figure.",
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"degree", "integer", "Each degree that occurs, in rising order."},
                                  {"count", "integer", "The nodes that have it."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){
            {"nodes", "integer", "How many there are."},
            {"edges", "integer", "Distinct pairs, without loops."},
            {"directed", "boolean", "Whether the edges were taken with their direction."},
            {"density", "number", "The share of possible edges that exist."},
            {"average_degree", "number", "Twice the edges over the nodes."},
            {"isolated", "integer", "Nodes of degree 0."},
            {"max_degree", "integer", "The largest degree."},
            {"assortativity", "number",
             "From −1 to 1: above 0 if hubs join hubs. Null if the degrees at an end never vary."},
            {"reciprocity", "number", "The share of edges that also run the other way; null if undirected."},
            {"components", "integer", "Weakly connected components."},
            {"largest_component", "integer", "The nodes in the largest."},
            {"triangles", "integer", "Triangles in the graph."},
            {"average_clustering", "number", "The mean of the nodes' clustering coefficients."},
            {"transitivity", "number", "The share of two-edge paths that a third edge closes."},
            {0}},
    .view_only = true,
    .run = run_stats,
};
