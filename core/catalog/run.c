/* What happens around every entry's run(): filters, the view and the first column before it, and ids after it. */
#include <stdio.h>

#include "core/catalog/filters.h"
#include "core/catalog/lengths.h"
#include "core/catalog/written_columns.h"

/* The column that a parameter names, or NULL. "none" stands for no column, unless there is one of that name. */
static const char *edge_column(const ew_dataset *d, const json_t *params, const char *parameter) {
    const char *name = ew_json_string_at(params, parameter);
    return name && (strcmp(name, "none") != 0 || ew_table_find(&d->edges, name)) ? name : NULL;
}

ew_status ew_catalog_view(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *params,
                          ew_view_spec *spec) {
    bool weighted = algorithm->view & EW_VIEW_WEIGHTS;
    bool takes_length = ew_param_find((ew_param_lists){ew_own_params(algorithm), NULL}, "length") != NULL;
    const char *directions = ew_param_find((ew_param_lists){ew_common_params, NULL}, "direction")->choices;
    *spec =
        (ew_view_spec){.direction = (ew_direction)ew_choice_index(directions, ew_json_string_at(params, "direction")),
                       .column = edge_column(d, params, weighted ? "weight" : "length"),
                       .lengths = !weighted,
                       .loops = algorithm->view & EW_VIEW_LOOPS};
    if ((algorithm->view & EW_VIEW_UNDIRECTED) && d->directed && spec->direction != EW_UNDIRECTED) {
        spec->direction = EW_UNDIRECTED;
        EW_TRY(ew_note(t, "%s is defined on undirected graphs, so it ran on the undirected view.", algorithm->name));
    }
    if (!weighted && edge_column(d, params, "weight"))
        EW_TRY(ew_note(t, "%s does not use weights, so 'weight' had no effect.%s", algorithm->name,
                       takes_length ? " To treat a column as distances, send it as 'length'." : ""));
    else if (!weighted && takes_length)
        EW_TRY(ew_note_hops(t, d, params));
    return EW_OK;
}

ew_status ew_catalog_start_rows(ew_task *t, ew_rows rows, const ew_dataset *d, ew_result *out) {
    if (rows == EW_ROWS_OTHER)
        return EW_OK;
    if (rows == EW_ROW_PER_NODE || d->members.rows > 0) {
        const ew_table *table = rows == EW_ROW_PER_NODE ? &d->nodes : &d->members;
        out->table.rows = table->rows;
        return ew_table_add(t, &out->table, table->columns[0]);
    }
    ew_dictionary name = {0}; /* a plain graph is one member, with the graph's name */
    uint32_t *code;
    out->table.rows = 1;
    EW_RESULT_SCALARS(t, out, code, "member", EW_TEXT);
    EW_TRY(ew_dictionary_add(t, &name, ew_text_of(d->name), code));
    out->table.columns[0].strings = name.strings;
    return EW_OK;
}

/* Turns the numbers of a filtered dataset's nodes, or of its members, back into those of the whole. */
static ew_status restore_numbers(ew_task *t, ew_type type, const uint32_t *original, ew_table *table) {
    for (ew_column *c = table->columns; c < table->columns + table->count; c++)
        if (c->type == type) {
            size_t elements = ew_row_begin(c, table->rows);
            uint32_t *numbers;
            EW_NEW(t, numbers, elements);
            for (size_t i = 0; i < elements; i++)
                numbers[i] = c->shape == EW_SCALAR && ew_is_null(c, i) ? 0 : original[((const uint32_t *)c->values)[i]];
            c->values = numbers;
        }
    return EW_OK;
}

/* The members that stay are in their old order. */
static ew_status restore_member_numbers(ew_task *t, const ew_dataset *part, const ew_dataset *whole, ew_table *table) {
    uint32_t *original;
    EW_NEW(t, original, part->members.rows);
    for (uint32_t member = 0, was = 0; member < part->members.rows; was++)
        if (ew_text_equal(ew_string(&part->member_ids, member), ew_string(&whole->member_ids, was)))
            original[member++] = was;
    return restore_numbers(t, EW_MEMBER, original, table);
}

/* The sums have room for every node of the whole graph, so that their size does not depend on the filters. */
static ew_status run_entry_or_shard(ew_task *t, const ew_input *in, const ew_shard *shard, size_t nodes,
                                    ew_result *out) {
    const ew_sharding *sharding = in->algorithm->sharding;
    if (!shard || !sharding)
        return in->algorithm->run(t, in, out);
    if (shard->sums)
        return sharding->finish(t, in, shard->sums, out);
    uint64_t *sums;
    EW_NEW(t, sums, nodes * sharding->words);
    EW_TRY(sharding->add(t, in, shard->index, shard->count, sums));
    out->sums = (ew_part){sums, nodes * sharding->words * sizeof *sums};
    return EW_OK;
}

/* A node that a parameter names may well be in the whole graph. */
static ew_status blame_filters(ew_task *t, ew_status status) {
    char *detail = t->root->error.detail;
    const char *hint = " Nodes that the filters drop do not count.";
    if (status == EW_UNKNOWN_NODE && !strstr(detail, hint))
        snprintf(detail + strlen(detail), sizeof t->error.detail - strlen(detail), "%s", hint);
    return status;
}

static ew_status run_filtered(ew_task *t, ew_input in, const ew_dataset *whole, const ew_shard *shard, ew_result *out) {
    const ew_node *original;
    EW_TRY(ew_filters_apply(t, whole, in.params, &in.dataset, &original));
    ew_dataset part = *in.dataset;
    in.dataset = &part;
    if (!in.algorithm->view_only)
        EW_TRY(ew_dataset_load(t, &part));
    EW_TRY(ew_catalog_view(t, in.algorithm, in.dataset, in.params, &in.spec));
    if (!(in.algorithm->view & EW_VIEW_NONE))
        EW_TRY(ew_view(t, in.dataset, in.spec, &in.graph));
    EW_TRY(ew_result_open(t, out));
    EW_TRY(ew_catalog_start_rows(t, in.algorithm->rows, in.dataset, out));
    ew_status status = run_entry_or_shard(t, &in, shard, whole->nodes.rows, out);
    EW_TRY(original ? blame_filters(t, status) : status);
    EW_TRY(ew_record_origins_of_run(t, out->provenance, &in));
    if (original)
        EW_TRY(restore_numbers(t, EW_NODE, original, &out->table));
    if (part.members.rows < whole->members.rows)
        EW_TRY(restore_member_numbers(t, &part, whole, &out->table));
    ew_dataset_link(whole, &out->table);
    return ew_check(t);
}

ew_status ew_catalog_run(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *given,
                         const ew_resolver *resolver, ew_result *out, json_t **used) {
    return ew_catalog_run_shard(t, algorithm, d, given, resolver, NULL, out, used);
}

ew_status ew_catalog_run_shard(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *given,
                               const ew_resolver *resolver, const ew_shard *shard, ew_result *out, json_t **used) {
    ew_input in = {.algorithm = algorithm, .resolver = resolver};
    EW_TRY(ew_catalog_resolve(t, algorithm, d, given, &in.params));
    in.seed = (uint64_t)ew_arg_integer(&in, "seed");
    if (used)
        *used = in.params;
    unsigned threads = t->threads;
    if (ew_arg_given(&in, "threads"))
        t->threads = (unsigned)EW_MIN(ew_arg_integer(&in, "threads"), threads);
    ew_status status = run_filtered(t, in, d, shard, out);
    t->threads = threads;
    return status;
}
