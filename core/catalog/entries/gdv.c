#include "core/catalog/args.h"
#include "core/structure/orbits.h"

static ew_status run_gdv(ew_task *t, const ew_input *in, ew_result *out) {
    unsigned size = (unsigned)ew_arg_integer(in, "size");
    uint64_t *orbits;
    EW_RESULT_VECTORS(t, out, orbits, "orbits", EW_U64, ew_orbits_up_to(size));
    return ew_count_orbits(t, in->graph, size, orbits);
}

EW_ALGORITHM(gdv) = {
    .name = "gdv",
    .group = "nodes",
    .summary = "Gives each node its graphlet degree vector: how often it plays each role in a small subgraph.",
    .details =
        "A graphlet is a connected graph on 2 to 5 nodes, and an orbit is a role in one, such as the centre of a star. "
        "Element i counts the induced subgraphs in which the node is in orbit i, numbered as in Przulj 2007 and in "
        "ORCA: 0 is the degree, 1 and 2 are the end and the middle of a path, and 3 counts triangles. The counts are "
        "exact, and one that passes 2^64 makes the result `undefined`.\n\n"
        "Only cliques, cycles and patterns on the common neighbours of two nodes are searched for. The other orbits "
        "follow by formula, as in ESCAPE (Pinar, Seshadhri and Vishal 2017) and EVOKE (Pashanasangi and Seshadhri "
        "2020). Up to size 4, the time is a small multiple of that for counting triangles. Size 5 also visits each "
        "4-clique, and each path of two edges but those through a node's two largest neighbours. Memory is linear in "
        "the graph.",
    .view = EW_VIEW_UNDIRECTED,
    .params = (const ew_param[]){{"size", EW_PARAM_INTEGER, "The most nodes in a graphlet: 3, 4 or 5.",
                                  .default_value = "4", .range = "[3, 5]"},
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"orbits", "vector", "4, 15 or 73 integers, for a `size` of 3, 4 or 5."}, {0}},
    .view_only = true,
    .run = run_gdv,
};
