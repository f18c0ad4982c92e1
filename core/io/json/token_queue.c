#include "core/io/json/token_queue.h"

enum { TOKENS_A_FILL = 4096, TEXT_A_FILL = 32 << 10 }; /* little enough to stay in the cache */

static size_t count_of(const ew_token_queue *q) {
    return q->tokens.size / sizeof(ew_queued_token);
}

void ew_tokens_open(ew_task *t, ew_file *f, ew_token_queue *q) {
    static const ew_json_dialect dialect = {"file", EW_INVALID_INPUT, EW_TOO_LARGE, .many_values = true,
                                            .not_finite = true};
    *q = (ew_token_queue){t, {t, &dialect, f}};
}

static void drop_front(ew_buffer *b, size_t bytes) {
    memmove(b->data, (char *)b->data + bytes, b->size -= bytes);
}

/* The last token that was passed stays, for it may be the key of the next value. */
static void drop_passed(ew_token_queue *q) {
    if (q->at <= 1)
        return;
    size_t tokens = q->at - 1, text = ((const ew_queued_token *)q->tokens.data)[tokens].start - q->text_dropped;
    drop_front(&q->text, text);
    drop_front(&q->tokens, tokens * sizeof(ew_queued_token));
    q->text_dropped += text;
    q->tokens_dropped += tokens;
    q->at = 1;
}

/* Queues the tokenizer's token. A close completes the span of its array or object, if that is still in the queue. */
static ew_status push_token(ew_token_queue *q) {
    const ew_json_tokenizer *z = &q->tokenizer;
    size_t number = q->tokens_dropped + count_of(q);
    EW_TRY(ew_buffer_reserve(q->task, &q->tokens, sizeof(ew_queued_token)));
    ew_queued_token *tokens = q->tokens.data, *token = tokens + count_of(q);
    q->tokens.size += sizeof *token;
    *token = (ew_queued_token){z->kind, (uint32_t)z->text.length, q->text_dropped + q->text.size, 1, ew_json_line(z)};
    if (ew_token_nests(token)) {
        token->span = 0;
        q->opens[z->depth - 1] = number;
    } else if (z->kind == EW_TOKEN_CLOSE && q->opens[z->depth] >= q->tokens_dropped) {
        tokens[q->opens[z->depth] - q->tokens_dropped].span = number + 1 - q->opens[z->depth];
    }
    return ew_buffer_add(q->task, &q->text, z->text.bytes, z->text.length);
}

static ew_status fill(ew_token_queue *q) {
    drop_passed(q);
    size_t text_before = q->text.size;
    for (int i = 0; i < TOKENS_A_FILL && q->text.size - text_before < TEXT_A_FILL; i++) {
        EW_TRY(ew_json_next(&q->tokenizer));
        if ((q->ended = q->tokenizer.kind == EW_TOKEN_END))
            break;
        EW_TRY(push_token(q));
    }
    return EW_OK;
}

ew_status ew_tokens_peek(ew_token_queue *q, size_t ahead, bool whole, const ew_queued_token **token) {
    static const ew_queued_token end = {EW_TOKEN_END};
    for (;;) {
        *token = q->at + ahead < count_of(q) ? (const ew_queued_token *)q->tokens.data + q->at + ahead : &end;
        if (q->ended || (*token != &end && (!whole || (*token)->span)))
            return EW_OK;
        EW_TRY(fill(q));
    }
}

const ew_queued_token *ew_token_find(const ew_token_queue *q, const ew_queued_token *object, const char *name) {
    ew_text wanted = ew_text_of(name);
    const ew_queued_token *alike = NULL;
    if (!object || object->kind != EW_TOKEN_OBJECT)
        return NULL;
    for (const ew_queued_token *key = object + 1; key->kind != EW_TOKEN_CLOSE; key = ew_next_key(key))
        if (ew_text_equal(ew_token_text(q, key), wanted))
            return key + 1;
        else if (!alike && key->length == wanted.length && ew_text_is(ew_token_text(q, key), name))
            alike = key + 1;
    return alike;
}

static void print_value(const ew_token_queue *q, const ew_queued_token *value, ew_printer *p) {
    bool object = value->kind == EW_TOKEN_OBJECT;
    if (value->kind == EW_TOKEN_STRING) {
        ew_print_json_text(p, ew_token_text(q, value));
    } else if (!ew_token_nests(value)) {
        ew_print_bytes(p, ew_token_text(q, value).bytes, value->length);
    } else {
        size_t count = 0;
        ew_print_char(p, object ? '{' : '[');
        for (const ew_queued_token *item = value + 1; item->kind != EW_TOKEN_CLOSE;
             item = ew_next_item(item), count++) {
            if (count)
                ew_print_char(p, object && count % 2 ? ':' : ',');
            print_value(q, item, p);
        }
        ew_print_char(p, object ? '}' : ']');
    }
}

ew_status ew_token_format(const ew_token_queue *q, const ew_queued_token *value, ew_printer *scratch, ew_text *text) {
    *text = ew_token_text(q, value);
    if (!ew_token_nests(value))
        return EW_OK;
    scratch->text.size = 0;
    print_value(q, value, scratch);
    *text = (ew_text){scratch->text.data, scratch->text.size};
    return ew_check(q->task);
}
