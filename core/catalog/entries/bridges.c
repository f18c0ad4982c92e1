#include "core/catalog/args.h"
#include "core/catalog/edge_result.h"
#include "core/flow/blocks.h"

enum { ROWS_PER_PIECE = 1 << 15 };

typedef struct {
    ew_dataset dataset;               /* with the ends of its edges loaded */
    const ew_node *sources, *targets; /* of the result's rows */
    const uint64_t *entries;
    const ew_edge_rows *from; /* NULL if every row counts as a single edge */
    ew_blocks blocks;
    uint32_t *rank;     /* of each block, largest first */
    uint32_t first_two; /* the rank from which blocks have two nodes */
    int64_t *block;
    uint8_t *bridge;
    atomic_size_t bridges, doubled;
} bridge_rows;

/* A counting sort by size. */
static ew_status rank_blocks(ew_task *t, bridge_rows *r, uint32_t *largest) {
    const ew_blocks *b = &r->blocks;
    uint32_t *next;
    *largest = 0;
    for (uint32_t i = 0; i < b->count; i++)
        *largest = EW_MAX(*largest, b->size[i]);
    EW_NEW(t, next, (size_t)*largest + 3);
    EW_NEW(t, r->rank, b->count);
    for (uint32_t i = 0; i < b->count; i++)
        next[b->size[i] - 1]++;
    for (uint32_t size = *largest; size > 0; size--)
        next[size - 1] += next[size];
    r->first_two = next[2];
    for (uint32_t i = 0; i < b->count; i++)
        r->rank[i] = next[b->size[i]]++;
    return EW_OK;
}

/* In a directed graph, an edge and its opposite are the two ways of one link. */
static bool is_doubled(const bridge_rows *r, size_t row) {
    uint64_t begin = r->from->offsets[r->entries[row]], count = r->from->offsets[r->entries[row] + 1] - begin;
    if (count != 2 || !r->dataset.directed)
        return count > 1;
    const ew_node *sources = ew_sources(&r->dataset);
    return sources[r->from->rows[begin]] == sources[r->from->rows[begin + 1]];
}

static void fill_rows(void *context, ew_piece piece) {
    bridge_rows *r = context;
    const ew_blocks blocks = r->blocks;
    size_t single = 0, doubled = 0;
    for (size_t row = piece.begin; row < piece.end; row++) {
        uint32_t rank = r->rank[ew_block_of_edge(&blocks, r->sources[row], r->targets[row])];
        r->block[row] = rank;
        single += r->bridge[row] = rank >= r->first_two;
    }
    for (size_t row = piece.begin; r->from && row < piece.end; row++)
        if (r->bridge[row] && is_doubled(r, row)) {
            r->bridge[row] = false;
            doubled++;
        }
    r->bridges += single - doubled;
    r->doubled += doubled;
}

static ew_status run_bridges(ew_task *t, const ew_input *in, ew_result *out) {
    bridge_rows r = {*in->dataset};
    uint32_t largest;
    EW_TRY(ew_dataset_load_ends(t, &r.dataset));
    EW_TRY(ew_start_edge_result(t, in, NULL, out, &r.entries));
    r.sources = out->table.columns[0].values;
    r.targets = out->table.columns[1].values;
    if (ew_arg_bool(in, "parallel") && out->table.rows < in->dataset->edges.rows)
        EW_TRY(ew_view_edge_rows(t, in->dataset, in->spec, &r.from));
    EW_NEW(t, r.block, out->table.rows);
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"block", EW_I64, .categorical = true, .values = r.block}));
    EW_RESULT_SCALARS(t, out, r.bridge, "bridge", EW_BOOL);
    EW_TRY(ew_find_blocks(t, in->graph, &r.blocks));
    EW_TRY(rank_blocks(t, &r, &largest));
    EW_TRY(ew_for(t, ew_pieces_of(out->table.rows, ROWS_PER_PIECE), fill_rows, &r));
    if (r.doubled)
        EW_TRY(ew_note(t,
                       "Pairs that are no bridge only because their edge is repeated: %zu. If repeats are records of "
                       "one link, send parallel=false.",
                       (size_t)r.doubled));
    EW_TRY(ew_summarize(t, out, "bridges", json_integer((json_int_t)r.bridges)));
    EW_TRY(ew_summarize(t, out, "blocks", json_integer(r.blocks.count)));
    return ew_summarize(t, out, "largest", json_integer(largest));
}

EW_ALGORITHM(bridges) = {
    .name = "bridges",
    .group = "links",
    .summary = "Finds the edges whose loss would split the graph, and the blocks that survive the loss of any node.",
    .details =
        "A bridge is an edge that lies on no cycle. A block, or biconnected component, is a largest set of edges "
        "of which any two lie on a common cycle; a bridge is a block by itself. Each pair of neighbours has one "
        "row, and loops have none. Weights play no part.\n\n"
        "A repeated edge is no bridge, for its twin would remain, as in NetworkX's multigraphs and in igraph. "
        "In a directed graph, an edge and its opposite count as one link.\n\n"
        "The method is Hopcroft and Tarjan's depth-first search (1973).",
    .view = EW_VIEW_UNDIRECTED,
    .params = (const ew_param[]){{"parallel", EW_PARAM_BOOL,
                                  "Whether repeats of a pair are separate links, as cables are. Send `false` if they "
                                  "are records of one link, as messages are.",
                                  .default_value = "true"},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){EW_EDGE_FIELDS,
                                  {"block", "integer", "From 0, the block with the most nodes first."},
                                  {"bridge", "boolean", "Whether no other path joins its ends."},
                                  {0}},
    .summary_fields = (const ew_field[]){{"bridges", "integer", "How many bridges there are."},
                                         {"blocks", "integer", "How many blocks there are."},
                                         {"largest", "integer", "The nodes in block 0."},
                                         {0}},
    .run = run_bridges,
    .view_only = true,
    .arbitrary = true,
};
