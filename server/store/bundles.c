/* Bundles as chunks. The table `links` says which chunks make up each array of each bundle. Where an array is cut
 * depends only on its length: at the multiples of CHUNK, and what is left at those of SMALL_CHUNK. So a revision that
 * changes or extends an array writes only the chunks that it touches, and any history of appends leaves the layout of
 * one upload. */
#include <assert.h>
#include <stdlib.h>

#include "core/base/hash.h"
#include "server/store/append.h"
#include "server/store/parts.h"
#include "server/store/sql.h"

/* Large chunks keep a revision's links few, and small ones at the end keep small what an append rewrites. The batch is
 * small enough that other writers get their turn. */
enum { CHUNK = EW_TAIL_ROWS, SMALL_CHUNK = 32 << 10, BATCH = 4 << 20 };

/* How far the writing of a bundle has come. */
typedef struct {
    const ew_bundle *bundle;
    int64_t id, base;
    uint32_t part; /* where the next chunk is */
    size_t start;
} write_cursor;

static ew_status write_chunk(ew_task *t, ew_store *s, const write_cursor *w, size_t size, size_t *written) {
    const char *name = ew_bundle_name(w->bundle, w->part);
    const ew_part *part = ew_bundle_part(w->bundle, w->part);
    const char *bytes = (const char *)part->data + w->start;
    int64_t start = (int64_t)(part->start + w->start);
    ew_digest digest = ew_digest_of(bytes, size);
    int64_t chunk = 0;
    if (w->base)
        EW_TRY(ew_sql_rows(
            t, &s->writer, ew_to_integer(&chunk),
            "SELECT chunk FROM links WHERE bundle = ? AND part = ? AND start = ? AND size = ? AND digest = ?", "isiib",
            w->base, name, start, (int64_t)size, &digest, sizeof digest));
    *written += chunk ? size / 16 : size; /* a shared chunk costs only its digest and a link */
    if (!chunk) {
        EW_TRY(ew_sql(t, &s->writer, "INSERT INTO chunks (bytes) VALUES (?)", "b", bytes, size));
        chunk = sqlite3_last_insert_rowid(s->writer.db);
    }
    return ew_sql(t, &s->writer, "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)", "isiibi", w->id, name, start,
                  (int64_t)size, &digest, sizeof digest, chunk);
}

/* Writes the next chunks, within a transaction. A part that leaves out its start (see ew_part) links to the base's. */
static ew_status write_batch(ew_task *t, ew_store *s, write_cursor *w) {
    if (!w->id) {
        EW_TRY(ew_sql(t, &s->writer, "INSERT INTO bundles (header) VALUES (?)", "j", w->bundle->header));
        w->id = sqlite3_last_insert_rowid(s->writer.db);
        EW_TRY(ew_pin_add(t, s, w->id, true));
    }
    for (size_t written = 0; w->part < ew_bundle_count(w->bundle) && written < BATCH;) {
        const ew_part *part = ew_bundle_part(w->bundle, w->part);
        size_t left = part->size - w->start, size = left >= CHUNK ? CHUNK : EW_MIN(left, SMALL_CHUNK);
        if (w->start == 0 && part->start > 0)
            EW_TRY(ew_sql(t, &s->writer,
                          "INSERT INTO links SELECT ?, part, start, size, digest, chunk FROM links"
                          " WHERE bundle = ? AND part = ? AND start < ?",
                          "iisi", w->id, w->base, ew_bundle_name(w->bundle, w->part), (int64_t)part->start));
        if (left > 0)
            EW_TRY(write_chunk(t, s, w, size, &written));
        w->start = left > size ? w->start + size : 0;
        w->part += left == size;
    }
    return EW_OK;
}

static ew_status write_batches(ew_task *t, ew_store *s, write_cursor *w, unsigned *batches) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < ew_bundle_count(w->bundle); i++)
        bytes += ew_bundle_part(w->bundle, i)->start + ew_bundle_part(w->bundle, i)->size;
    EW_TRY(ew_check_quota_early(t, s, bytes));
    do {
        ++*batches;
        EW_TRY(ew_check(t));
        EW_TRY(ew_begin(t, s, false));
        EW_TRY(ew_commit(t, s, write_batch(t, s, w)));
    } while (w->part < ew_bundle_count(w->bundle));
    return EW_OK;
}

ew_status ew_store_write(ew_task *t, ew_store *s, const ew_bundle *b, int64_t base, int64_t *id) {
    write_cursor w = {.bundle = b, .base = base};
    unsigned batches = 0;
    for (uint32_t i = 0; i < ew_bundle_count(b); i++)
        assert(base || ew_bundle_part(b, i)->start == 0);
    EW_TRY(write_batches(t, s, &w, &batches));
    if (batches > 1) /* or some small write that follows would pay for moving this one out of the log */
        ew_truncate_wal(s);
    *id = w.id;
    return EW_OK;
}

ew_status ew_store_extend(ew_task *t, ew_store *s, const char *name, ew_part part, int64_t *id) {
    assert(part.start % CHUNK == 0);
    ew_scope scope = ew_scope_open(t);
    ew_bundle b = {0};
    write_cursor w = {.bundle = &b, .id = *id};
    EW_JSON(t, b.header, json_object());
    EW_TRY(ew_bundle_put(t, &b, name, part.data, part.size));
    ew_bundle_part(&b, 0)->start = part.start;
    EW_TRY(write_batches(t, s, &w, &(unsigned){0}));
    if (*id) /* the first scope has the pin */
        ew_scope_close(t, scope);
    *id = w.id;
    return EW_OK;
}

/* The old links wait under the id's negative, so that the new ones can share their chunks. */
ew_status ew_bundle_rewrite(ew_task *t, ew_store *s, int64_t id, const ew_bundle *b) {
    write_cursor w = {.bundle = b, .id = id, .base = -id};
    EW_TRY(ew_sql(t, &s->writer, "UPDATE links SET bundle = -bundle WHERE bundle = ?", "i", id));
    EW_TRY(ew_sql(t, &s->writer, "UPDATE bundles SET header = ? WHERE id = ?", "ji", b->header, id));
    while (w.part < ew_bundle_count(b))
        EW_TRY(write_batch(t, s, &w));
    for (bool more = true; more;)
        EW_TRY(ew_bundle_delete_some(t, s, -id, &more));
    return EW_OK;
}

static ew_status damaged(ew_task *t) {
    return ew_fail(t, EW_INTERNAL,
                   "The database is damaged (stored data fails its checksum). Restore it from a backup.");
}

typedef struct {
    const char *prefix;
    bool others;
    const ew_table *edges; /* whose rows before `first` are left out */
    size_t first;
    ew_bundle *bundle;
    sqlite3_blob *blob;
    size_t bytes_read;
} part_reader;

static ew_status allocate_part(ew_task *t, sqlite3_stmt *row, void *context) {
    const part_reader *r = context;
    const char *name = (const char *)sqlite3_column_text(row, 0);
    if (r->others && ew_has_prefix(name, r->prefix))
        return EW_OK;
    size_t size = (size_t)sqlite3_column_int64(row, 1), start = ew_part_start(r->edges, name, r->first);
    if (size != (size_t)sqlite3_column_int64(row, 2) || start > size)
        return damaged(t);
    char *data;
    EW_NEW(t, data, size - start);
    EW_TRY(ew_bundle_put(t, r->bundle, name, data, size - start));
    ew_bundle_part(r->bundle, ew_bundle_count(r->bundle) - 1)->start = start;
    return EW_OK;
}

/* Reading through a blob handle copies the bytes straight to their place. */
static ew_status read_chunk(ew_task *t, sqlite3_stmt *row, void *context) {
    part_reader *r = context;
    const ew_part *part = ew_bundle_find(r->bundle, (const char *)sqlite3_column_text(row, 0));
    size_t start = (size_t)sqlite3_column_int64(row, 1), size = (size_t)sqlite3_column_int64(row, 2);
    if (!part || start < part->start)
        return EW_OK;
    start -= part->start;
    int64_t chunk = sqlite3_column_int64(row, 4);
    if (start > part->size || size > part->size - start || size > CHUNK ||
        sqlite3_column_bytes(row, 3) != sizeof(ew_digest))
        return damaged(t);
    char *bytes = (char *)part->data + start;
    int code = r->blob ? sqlite3_blob_reopen(r->blob, chunk)
                       : sqlite3_blob_open(sqlite3_db_handle(row), "main", "chunks", "bytes", chunk, 0, &r->blob);
    if (code != SQLITE_OK || sqlite3_blob_read(r->blob, bytes, (int)size, 0) != SQLITE_OK)
        return damaged(t);
    r->bytes_read += size;
    ew_digest digest = ew_digest_of(bytes, size);
    return memcmp(&digest, sqlite3_column_blob(row, 3), sizeof digest) == 0 ? ew_check(t) : damaged(t);
}

static ew_status read_header(ew_task *t, ew_connection *c, int64_t id, json_t **header) {
    *header = NULL;
    EW_TRY(ew_sql_rows(t, c, ew_to_json(header), "SELECT header FROM bundles WHERE id = ?", "i", id));
    return *header ? EW_OK : ew_fail(t, EW_NOT_FOUND, "That data has been deleted.");
}

ew_status ew_store_read_header(ew_task *t, ew_store *s, int64_t id, json_t **header) {
    return read_header(t, &s->reader, id, header);
}

#define LINKS_BY_PREFIX " FROM links WHERE bundle = ?1 AND part >= ?2 AND part < ?2 || x'ff'"

/* Runs a statement that ends in LINKS_BY_PREFIX for each of the prefixes, which commas separate. */
static ew_status for_prefixes(ew_task *t, ew_connection *c, ew_rows_to rows, const char *sql, int64_t id,
                              const char *prefixes) {
    char *copy = ew_format(t, "%s", prefixes);
    if (!copy)
        return ew_failure(t);
    for (char *rest = copy; rest;)
        EW_TRY(ew_sql_rows(t, c, rows, sql, "is", id, strsep(&rest, ",")));
    ew_free(t, copy);
    return EW_OK;
}

static ew_status read_parts(ew_task *t, ew_connection *c, int64_t id, part_reader r) {
    const char *prefixes = r.others ? "" : r.prefix;
    *r.bundle = (ew_bundle){0};
    EW_TRY(read_header(t, c, id, &r.bundle->header));
    EW_TRY(for_prefixes(t, c, (ew_rows_to){allocate_part, &r},
                        "SELECT part, sum(size), max(start + size)" LINKS_BY_PREFIX " GROUP BY part", id, prefixes));
    ew_status status = for_prefixes(t, c, (ew_rows_to){read_chunk, &r},
                                    "SELECT part, start, size, digest, chunk" LINKS_BY_PREFIX, id, prefixes);
    sqlite3_blob_close(r.blob);
    return status;
}

static ew_status read_bundle(ew_task *t, ew_store *s, int64_t id, part_reader r) {
    ew_connection *c;
    EW_TRY(ew_connection_borrow(t, s, &c));
    ew_status status = read_parts(t, c, id, r);
    ew_connection_return(s, c);
    return status;
}

ew_status ew_bundle_read_whole(ew_task *t, ew_store *s, int64_t id, ew_bundle *b) {
    return read_parts(t, &s->writer, id, (part_reader){"", .bundle = b});
}

ew_status ew_store_read(ew_task *t, ew_store *s, int64_t id, const char *prefix, bool others, ew_bundle *b) {
    return read_bundle(t, s, id, (part_reader){prefix, others, .bundle = b});
}

/* *bytes is NULL if there is no such part. */
static ew_status read_range(ew_task *t, ew_connection *c, int64_t id, const char *name, size_t start, size_t size,
                            void **bytes) {
    int64_t first = (int64_t)(start / CHUNK * CHUNK), end = 0;
    EW_TRY(ew_sql_rows(
        t, c, ew_to_integer(&end),
        "SELECT start + size FROM links WHERE bundle = ? AND part = ? AND start < ? ORDER BY start DESC LIMIT 1", "isi",
        id, name, (int64_t)(start + size)));
    *bytes = NULL;
    if (end == 0)
        return EW_OK;
    if ((size_t)end < start + size)
        return damaged(t);
    ew_bundle b = {0};
    part_reader r = {.bundle = &b};
    char *data;
    EW_NEW(t, data, (size_t)(end - first));
    EW_TRY(ew_bundle_put(t, &b, name, data, (size_t)(end - first)));
    ew_bundle_part(&b, 0)->start = (size_t)first;
    ew_status status = ew_sql_rows(t, c, (ew_rows_to){read_chunk, &r},
                                   "SELECT part, start, size, digest, chunk FROM links"
                                   " WHERE bundle = ? AND part = ? AND start >= ? AND start < ?",
                                   "isii", id, name, first, end);
    sqlite3_blob_close(r.blob);
    *bytes = data + (start - (size_t)first);
    return status == EW_OK && r.bytes_read != (size_t)(end - first) ? damaged(t) : status;
}

ew_status ew_store_read_rows(ew_task *t, ew_store *s, int64_t id, const char *table, uint32_t index, size_t first,
                             size_t count, ew_column *c) {
    assert(c->shape == EW_SCALAR && count > 0);
    const char *values = ew_format(t, "%s/%u/values", table, index), *nulls = ew_format(t, "%s/%u/nulls", table, index);
    size_t size = ew_type_size(c->type);
    ew_connection *connection;
    void *marks = NULL;
    EW_TRY(values && nulls ? ew_connection_borrow(t, s, &connection) : ew_failure(t));
    ew_status status = read_range(t, connection, id, values, first * size, count * size, &c->values);
    if (status == EW_OK)
        status = c->values ? read_range(t, connection, id, nulls, first, count, &marks) : damaged(t);
    ew_connection_return(s, connection);
    c->nulls = marks;
    return status;
}

static ew_status add_to_digest(ew_task *t, sqlite3_stmt *row, void *context) {
    ew_digest *digest = context, parts[3] = {*digest};
    for (int i = 0; i < 2; i++) {
        const void *bytes = sqlite3_column_blob(row, i);
        parts[1 + i] = ew_digest_of(bytes, (size_t)sqlite3_column_bytes(row, i));
    }
    *digest = ew_digest_of(parts, sizeof parts);
    return EW_OK;
}

ew_status ew_store_digest(ew_task *t, ew_store *s, int64_t id, const char *prefix, ew_digest *digest) {
    *digest = (ew_digest){0};
    return for_prefixes(t, &s->reader, (ew_rows_to){add_to_digest, digest},
                        "SELECT part, digest" LINKS_BY_PREFIX " ORDER BY part, start", id, prefix);
}

ew_status ew_store_read_tail(ew_task *t, ew_store *s, int64_t id, const ew_table *columns, size_t first,
                             ew_table *tail) {
    assert(first % EW_TAIL_ROWS == 0);
    ew_bundle b;
    EW_TRY(read_bundle(t, s, id, (part_reader){EW_EDGE_PARTS, false, columns, first, &b}));
    json_t *edges = json_object_get(b.header, EW_EDGE_PARTS);
    EW_TRY(ew_json_set(t, edges, "rows", json_integer(ew_json_integer_at(edges, "rows") - (json_int_t)first)));
    return ew_unpack_table(t, &b, EW_EDGE_PARTS, false, tail);
}
