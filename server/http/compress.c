/* Both codings run at their fastest level, for the client is waiting. Even so deflate is slower than the table writers,
 * so blocks are deflated side by side and joined into one stream, as pigz does. */
#include "server/http/compress.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "core/base/parallel.h"
#include "server/http/accept.h"

enum {
    BLOCK = 128 << 10,
    BLOCKS_A_BATCH = 8,
    BLOCK_ROOM = BLOCK + BLOCK / 64, /* for one that does not shrink */
    DEFLATE_BYTES = 270 << 10,       /* that the libraries allocate */
    ZSTD_BYTES = 1400 << 10,
};

const char *ew_coding_name(ew_coding coding) {
    static const char *const names[] = {[EW_IDENTITY] = "identity", [EW_ZSTD] = "zstd", [EW_GZIP] = "gzip"};
    return names[coding];
}

ew_coding ew_accepted_coding(const ew_request *r) {
    static const ew_coding offers[] = {EW_ZSTD, EW_GZIP, EW_IDENTITY};
    ew_coding best = EW_IDENTITY;
    double best_weight = 0;
    for (size_t i = 0; i < EW_COUNT(offers); i++) {
        double weight = ew_preference_for(r, "Accept-Encoding", ew_coding_name(offers[i])).weight;
        if (weight > best_weight) {
            best = offers[i];
            best_weight = weight;
        }
    }
    return best;
}

/* gzip (RFC 1952) */

typedef struct {
    ew_task *task;
    ew_sink sink;
    ew_buffer plain, packed; /* the batch; and its blocks, BLOCK_ROOM apart */
    size_t sizes[BLOCKS_A_BATCH];
    uLong checks[BLOCKS_A_BATCH], check, length;
} gzip_writer;

/* A flush ends the block on a whole byte, so that the next can simply follow. */
static void deflate_blocks(void *context, ew_piece piece) {
    gzip_writer *w = context;
    for (size_t i = piece.begin; i < piece.end; i++) {
        z_stream z = {.next_in = (const Bytef *)w->plain.data + i * BLOCK,
                      .avail_in = (uInt)EW_MIN((size_t)BLOCK, w->plain.size - i * BLOCK),
                      .next_out = (Bytef *)w->packed.data + i * BLOCK_ROOM,
                      .avail_out = BLOCK_ROOM};
        w->checks[i] = crc32(0, z.next_in, z.avail_in);
        if (deflateInit2(&z, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK ||
            deflate(&z, Z_SYNC_FLUSH) != Z_OK)
            (void)ew_out_of_memory(w->task);
        w->sizes[i] = z.total_out;
        deflateEnd(&z);
    }
}

static ew_status deflate_batch(ew_task *t, gzip_writer *w) {
    ew_pieces blocks = ew_pieces_of((w->plain.size + BLOCK - 1) / BLOCK, 1);
    EW_TRY(ew_buffer_reserve(t, &w->packed, blocks.items * BLOCK_ROOM));
    ew_scope scope = ew_scope_open(t);
    EW_TRY(ew_charge(t, (size_t)ew_slots(t, blocks) * DEFLATE_BYTES));
    EW_TRY(ew_for(t, blocks, deflate_blocks, w));
    ew_scope_close(t, scope);
    for (size_t i = 0; i < blocks.items; i++) {
        w->check = crc32_combine(w->check, w->checks[i], (z_off_t)EW_MIN((size_t)BLOCK, w->plain.size - i * BLOCK));
        EW_TRY(w->sink.write(t, w->sink.context, (const char *)w->packed.data + i * BLOCK_ROOM, w->sizes[i]));
    }
    w->length += w->plain.size;
    w->plain.size = 0;
    return EW_OK;
}

static ew_status gzip_more(ew_task *t, void *context, const void *bytes, size_t size) {
    const size_t batch = (size_t)BLOCKS_A_BATCH * BLOCK;
    gzip_writer *w = context;
    for (size_t done = 0, part; done < size; done += part) {
        part = EW_MIN(size - done, batch - w->plain.size);
        EW_TRY(ew_buffer_add(t, &w->plain, (const char *)bytes + done, part));
        if (w->plain.size == batch)
            EW_TRY(deflate_batch(t, w));
    }
    return EW_OK;
}

static ew_status write_gzip(ew_task *t, ew_body_writer *write, const void *context, ew_sink sink) {
    static const uint8_t header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xff};
    uint8_t end[10] = {3, 0}; /* an empty last block, then the checksum and the length */
    gzip_writer w = {t, sink};
    EW_TRY(ew_buffer_reserve(t, &w.plain, 1)); /* here, so that they do not belong to a scope of write()'s */
    EW_TRY(ew_buffer_reserve(t, &w.packed, 1));
    EW_TRY(sink.write(t, sink.context, header, sizeof header));
    EW_TRY(write(t, context, (ew_sink){gzip_more, &w}));
    EW_TRY(deflate_batch(t, &w));
    for (int i = 0; i < 4; i++) {
        end[2 + i] = (uint8_t)(w.check >> 8 * i);
        end[6 + i] = (uint8_t)(w.length >> 8 * i);
    }
    return sink.write(t, sink.context, end, sizeof end);
}

/* zstd (RFC 8878) */

typedef struct {
    ew_sink sink;
    ZSTD_CCtx *stream;
    char *packed;
} zstd_writer;

static ew_status zstd_step(ew_task *t, const zstd_writer *w, ZSTD_inBuffer in, ZSTD_EndDirective directive) {
    for (size_t unsent = 1; directive == ZSTD_e_end ? unsent > 0 : in.pos < in.size;) {
        ZSTD_outBuffer out = {w->packed, BLOCK_ROOM};
        if (ZSTD_isError(unsent = ZSTD_compressStream2(w->stream, &out, &in, directive)))
            return ew_out_of_memory(t);
        if (out.pos > 0)
            EW_TRY(w->sink.write(t, w->sink.context, w->packed, out.pos));
    }
    return EW_OK;
}

static ew_status zstd_more(ew_task *t, void *writer, const void *bytes, size_t size) {
    return zstd_step(t, writer, (ZSTD_inBuffer){bytes, size}, ZSTD_e_continue);
}

static void free_zstd(void *stream) {
    ZSTD_freeCCtx(stream);
}

static ew_status write_zstd(ew_task *t, ew_body_writer *write, const void *context, ew_sink sink) {
    zstd_writer w = {sink, ZSTD_createCCtx()};
    EW_TRY(ew_defer(t, free_zstd, w.stream));
    EW_TRY(ew_charge(t, ZSTD_BYTES));
    EW_NEW(t, w.packed, BLOCK_ROOM);
    ZSTD_CCtx_setParameter(w.stream, ZSTD_c_compressionLevel, 1);
    EW_TRY(write(t, context, (ew_sink){zstd_more, &w}));
    return zstd_step(t, &w, (ZSTD_inBuffer){""}, ZSTD_e_end);
}

ew_status ew_write_encoded(ew_task *t, ew_coding coding, ew_body_writer *write, const void *context, ew_sink sink) {
    ew_scope scope = ew_scope_open(t);
    ew_status status = coding == EW_GZIP   ? write_gzip(t, write, context, sink)
                       : coding == EW_ZSTD ? write_zstd(t, write, context, sink)
                                           : write(t, context, sink);
    ew_scope_close(t, scope);
    return status;
}
