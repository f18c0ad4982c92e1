#include "core/io/matrix.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "core/base/sort.h"
#include "core/io/numbered_nodes.h"

static ew_status begin_features(ew_task *t, ew_matrix_builder *m) {
    ew_builder *builder = m->builder;
    EW_TRY(ew_check_node_count(t, builder, m->rows));
    if (builder->graph &&
        m->rows > builder->graph->nodes.rows) { /* before any work is spent on a height that is absurd */
        ew_record_error_with(t, EW_READ_AS_NODES, EW_INVALID_INPUT, builder->line, NULL,
                             "The matrix has %" PRIu64
                             " rows, but the graph has %zu nodes. Add the nodes without edges first.",
                             m->rows, builder->graph->nodes.rows);
        return EW_INVALID_INPUT;
    }
    if (m->columns == 0 || m->columns > INT32_MAX)
        return ew_fail_line(t, m->columns ? EW_TOO_LARGE : EW_INVALID_INPUT, builder->line,
                            "A matrix of features has 1 to %d columns, and not %" PRIu64 ".", INT32_MAX, m->columns);
    builder->matrix_rows = m->rows;
    builder->matrix = (ew_column){.type = m->dense && m->single ? EW_F32 : EW_F64,
                                  .shape = m->dense ? EW_FIXED : EW_SPARSE,
                                  .width = (uint32_t)m->columns};
    if (m->dense && !(builder->matrix.values = ew_alloc(t, m->rows * m->columns, ew_type_size(builder->matrix.type))))
        return ew_failure(t);
    return EW_OK;
}

/* The edges before this one had no need of the column. */
static ew_status add_weights(ew_task *t, ew_matrix_builder *m, size_t edges_before) {
    m->weighted = true;
    EW_TRY(ew_builder_column(t, m->builder, EW_EDGES, ew_text_of("weight"), EW_KIND_NUMBER, &m->weight));
    for (size_t e = 0; e < edges_before; e++)
        EW_TRY(ew_builder_number(t, m->builder, EW_EDGES, m->weight, e, 1));
    return EW_OK;
}

ew_status ew_matrix_begin(ew_task *t, ew_matrix_builder *m) {
    assert(m->builder && m->entries.size == 0);
    ew_builder *builder = m->builder;
    if (builder->into == EW_MEMBERS)
        return ew_refuse(t, builder, "A matrix is a graph, or the features of nodes. Send members as a table.");
    if (builder->into == EW_NODES)
        return begin_features(t, m);
    EW_TRY(ew_check_node_count(t, builder, EW_MAX(m->rows, m->columns)));
    if (m->rows != m->columns) {
        ew_builder_two_sides(builder);
        builder->directed = EW_UNSAID;
    }
    if (!m->ends[EW_SOURCE])
        EW_TRY(ew_add_numbered_nodes(t, builder, EW_SOURCE, m->rows, &m->ends[EW_SOURCE]));
    if (!m->ends[EW_TARGET])
        EW_TRY(ew_add_numbered_nodes(t, builder, EW_TARGET, m->columns, &m->ends[EW_TARGET]));
    return m->weighted ? add_weights(t, m, 0) : EW_OK;
}

static ew_node node_at(const ew_matrix_builder *m, ew_side side, uint32_t place) {
    return m->ends[side] ? m->ends[side][place] : place;
}

static ew_status put_edge(ew_task *t, ew_matrix_builder *m, uint32_t row, uint32_t column, double value) {
    ew_builder *builder = m->builder;
    if (m->dense && value == 0)
        return EW_OK;
    if (!isfinite(value))
        return ew_refuse(t, builder, "The weight in row %u, column %u is not a finite number.", row + 1, column + 1);
    if (value != 1 && !m->weighted)
        EW_TRY(add_weights(t, m, builder->edges));
    EW_TRY(ew_builder_edge(t, builder, node_at(m, EW_SOURCE, row), node_at(m, EW_TARGET, column)));
    return m->weighted ? ew_builder_number(t, builder, EW_EDGES, m->weight, builder->edges - 1, value) : EW_OK;
}

ew_status ew_matrix_put(ew_task *t, ew_matrix_builder *m, uint32_t row, uint32_t column, double value) {
    const ew_column *features = &m->builder->matrix;
    if (m->builder->into != EW_NODES)
        return put_edge(t, m, row, column, value);
    if (!m->dense)
        EW_PUSH(t, &m->entries, ew_keyed, {(uint64_t)row << 32 | column, .number = value});
    else if (features->type == EW_F32)
        ((float *)features->values)[row * m->columns + column] = (float)value;
    else
        ((double *)features->values)[row * m->columns + column] = value;
    return EW_OK;
}

ew_status ew_matrix_repeats(ew_task *t, const ew_matrix_builder *m, bool *repeats) {
    const ew_builder *builder = m->builder;
    const ew_keyed *entries = m->entries.data;
    size_t count = entries ? m->entries.size / sizeof *entries : builder->edges;
    uint64_t *cells;
    EW_NEW(t, cells, 2 * count);
    for (size_t i = 0; entries && i < count; i++)
        cells[i] = entries[i].key;
    for (size_t first = 0; !entries && first < count;) {
        ew_scope scope = ew_scope_open(t);
        ew_ends_slice slice;
        EW_TRY(ew_ends_read(t, &builder->ends, first, &slice));
        for (size_t e = 0; e < slice.count; e++)
            cells[first++] = (uint64_t)slice.sources[e] << 32 | slice.targets[e];
        ew_scope_close(t, scope);
    }
    ew_sort_u64(cells, count, cells + count);
    *repeats = false;
    for (size_t i = 1; i < count; i++)
        *repeats |= cells[i] == cells[i - 1];
    ew_free(t, cells);
    return EW_OK;
}

/* Makes a sparse column (CSR) of the entries, whose keys are row << 32 | column. Entries for one cell add up. */
static ew_status compress_rows(ew_task *t, ew_matrix_builder *m, ew_column *features) {
    ew_keyed *entries = m->entries.data, *scratch;
    size_t count = m->entries.size / sizeof *entries, kept = 0;
    double *values;
    EW_NEW(t, scratch, count);
    ew_sort_keyed(entries, count, scratch);
    ew_free(t, scratch);
    EW_NEW(t, values, count);
    EW_NEW(t, features->indices, count);
    EW_NEW(t, features->offsets, m->rows + 1);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || entries[i].key != entries[i - 1].key) {
            features->indices[kept++] = (uint32_t)entries[i].key;
            features->offsets[(entries[i].key >> 32) + 1]++;
        }
        values[kept - 1] += entries[i].number;
    }
    for (size_t row = 0; row < m->rows; row++)
        features->offsets[row + 1] += features->offsets[row];
    features->values = values;
    ew_free(t, entries);
    return kept < count ? ew_note(t, "Entries for a cell that had one already were added to it: %zu.", count - kept)
                        : EW_OK;
}

static ew_status narrow_if_exact(ew_task *t, ew_column *features, size_t count) {
    const double *wide = features->values;
    float *narrow;
    for (size_t i = 0; i < count; i++)
        if ((float)wide[i] != wide[i] && !isnan(wide[i]))
            return EW_OK;
    EW_NEW(t, narrow, count);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (float)wide[i];
    ew_free(t, wide);
    features->type = EW_F32;
    features->values = narrow;
    return EW_OK;
}

ew_status ew_matrix_end(ew_task *t, ew_matrix_builder *m) {
    ew_column *features = &m->builder->matrix;
    if (m->builder->into != EW_NODES)
        return EW_OK;
    if (!m->dense)
        EW_TRY(compress_rows(t, m, features));
    return features->type == EW_F64 ? narrow_if_exact(t, features, ew_row_begin(features, m->rows)) : EW_OK;
}
