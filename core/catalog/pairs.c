#include "core/catalog/pairs.h"

#include <stdio.h>

#include "core/base/parallel.h"
#include "core/catalog/packed_pairs.h"
#include "core/dataset/near_miss.h"
#include "core/io/json/tokenizer.h"

enum { BYTES_PER_PIECE = 1 << 17 };

void ew_pairs_add(ew_pair_packer *packer, ew_text id) {
    if (packer->ids % 2)
        ew_print_char(&packer->text, ',');
    else if (packer->ids)
        ew_print(&packer->text, "],\n[");
    else
        ew_print(&packer->text, "[\n[");
    ew_print_json_text(&packer->text, id);
    packer->ids++;
}

json_t *ew_pairs_finish(ew_pair_packer *packer) {
    ew_task *t = packer->text.task;
    ew_print(&packer->text, packer->ids ? "]]" : "[]");
    json_t *packed =
        t->root->status == EW_OK ? ew_packed_pairs((ew_text){packer->text.text.data, packer->text.text.size}) : NULL;
    ew_free(t, packer->text.text.data);
    *packer = (ew_pair_packer){.text.task = t};
    return packed;
}

static json_t *pack(ew_task *t, const json_t *pairs) {
    ew_pair_packer packer = {.text.task = t};
    for (size_t i = 0; i < 2 * json_array_size(pairs); i++) {
        const json_t *id = json_array_get(json_array_get(pairs, i / 2), i % 2);
        char digits[24];
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(id));
        ew_pairs_add(&packer, ew_text_of(json_is_string(id) ? json_string_value(id) : digits));
    }
    return ew_pairs_finish(&packer);
}

/* The text is cut into chunks at any byte, one for each piece of the loop. A chunk has the pairs whose line breaks
 * stand in it. */
typedef struct {
    size_t first;        /* the number of its first pair */
    const char *unknown; /* a copy of its first id that is no node, or NULL */
} chunk;

typedef struct {
    ew_task *task;
    ew_text text;
    const ew_dictionary *index;
    chunk *chunks; /* [pieces + 1] */
    ew_node *ends[2];
} lookup;

static void count_pairs(void *context, ew_piece piece) {
    const lookup *f = context;
    size_t count = 0;
    for (size_t i = piece.begin; i < piece.end; i++)
        count += f->text.bytes[i] == '\n';
    f->chunks[piece.index + 1].first = count;
}

/* Each line begins with a pair, which is tokenized as if it were all the text. */
static ew_status find_pairs_of(const lookup *f, ew_piece piece) {
    static const ew_json_dialect dialect = {"list of pairs", EW_INVALID_PARAMETER, EW_INVALID_PARAMETER};
    chunk *s = &f->chunks[piece.index];
    ew_json_tokenizer z = {.rest = {f->text.bytes + piece.begin, f->text.length - piece.begin}};
    for (size_t pair = s->first; pair < s[1].first && !s->unknown; pair++) {
        while (*z.rest.bytes != '\n')
            z.rest = (ew_text){z.rest.bytes + 1, z.rest.length - 1};
        z = (ew_json_tokenizer){f->task, &dialect, .rest = z.rest, .unescaped = z.unescaped};
        EW_TRY(ew_json_next(&z)); /* the bracket */
        for (int end = 0; end < 2 && !s->unknown; end++) {
            EW_TRY(ew_json_next(&z));
            if ((f->ends[end][pair] = ew_dictionary_find(f->index, z.text)) == EW_NONE &&
                !(s->unknown = ew_copy(f->task, z.text.bytes, z.text.length)))
                return ew_failure(f->task);
        }
    }
    ew_free(f->task, z.unescaped.data);
    return EW_OK;
}

/* A failure stays on the task, where ew_for() finds it. */
static void find_pairs(void *context, ew_piece piece) {
    (void)find_pairs_of(context, piece);
}

ew_status ew_pairs_find(ew_task *t, const json_t *pairs, const ew_dataset *d, const char *parameter, ew_node **sources,
                        ew_node **targets, size_t *count) {
    if (json_is_array(pairs))
        EW_JSON(t, pairs, pack(t, pairs));
    ew_dictionary index;
    EW_TRY(ew_node_index(t, d, &index));
    lookup f = {t, .text = ew_packed_pairs_text(pairs), .index = &index};
    ew_pieces pieces = ew_pieces_of(f.text.length, BYTES_PER_PIECE);
    EW_NEW(t, f.chunks, pieces.count + 1);
    EW_TRY(ew_for(t, pieces, count_pairs, &f));
    for (size_t i = 0; i < pieces.count; i++)
        f.chunks[i + 1].first += f.chunks[i].first;
    *count = f.chunks[pieces.count].first;
    EW_NEW(t, f.ends[0], *count);
    EW_NEW(t, f.ends[1], *count);
    EW_TRY(ew_for(t, pieces, find_pairs, &f));
    for (const chunk *s = f.chunks; s < f.chunks + pieces.count; s++)
        if (s->unknown)
            return ew_fail_unknown_node(t, d, parameter, ew_text_of(s->unknown));
    *sources = f.ends[0];
    *targets = f.ends[1];
    return EW_OK;
}
