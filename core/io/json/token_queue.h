/* A JSON file as a queue of tokens. It is filled a little at a time, so a reader can stream through a long list and
 * still look at each item whole. Any number of values may follow one another, as in JSON Lines. */
#pragma once

#include <assert.h>

#include "core/dataset/dataset.h"
#include "core/io/json/tokenizer.h"
#include "core/io/print.h"

typedef struct {
    ew_token_kind kind;
    uint32_t length; /* of its text */
    size_t start;    /* counted over all tokens' text */
    size_t span;     /* how many tokens the value has, with its close; 0 until that has come */
    uint64_t line;
} ew_queued_token;

typedef struct {
    ew_task *task;
    ew_json_tokenizer tokenizer;
    bool ended;

    ew_buffer tokens, text;
    size_t at;                           /* the first of `tokens` that has not been passed */
    size_t tokens_dropped, text_dropped; /* from the front of each */
    size_t opens[EW_MAX_NESTING];        /* the token of each open array and object, counted over all */
} ew_token_queue;

void ew_tokens_open(ew_task *t, ew_file *f, ew_token_queue *q);

/* The token that is `ahead` of the next; with `whole`, the rest of its value follows it in memory. The last token that
 * was passed is still there too. Tokens and their text last until the next call. */
ew_status ew_tokens_peek(ew_token_queue *q, size_t ahead, bool whole, const ew_queued_token **token);

/* Passes over tokens that have been peeked at. */
static inline void ew_tokens_pass(ew_token_queue *q, size_t count) {
    assert((q->at + count) * sizeof(ew_queued_token) <= q->tokens.size);
    q->at += count;
}

static inline ew_text ew_token_text(const ew_token_queue *q, const ew_queued_token *token) {
    return (ew_text){(const char *)q->text.data + (token->start - q->text_dropped), token->length};
}

static inline bool ew_token_nests(const ew_queued_token *token) {
    return token->kind >= EW_TOKEN_ARRAY;
}

/* For whole values. An array's items run from `array + 1`, and an object's keys from `object + 1`, to a close. Each
 * key is followed by its value. */
static inline const ew_queued_token *ew_next_item(const ew_queued_token *item) {
    return item + item->span;
}

static inline const ew_queued_token *ew_next_key(const ew_queued_token *key) {
    return ew_next_item(key + 1);
}

/* The value under `name`, or else under the same name in another case. NULL if `object` is NULL or is no object. */
const ew_queued_token *ew_token_find(const ew_token_queue *q, const ew_queued_token *object, const char *name);

/* A scalar's text; or an array or object as compact JSON, which lasts until `scratch` is used again. */
ew_status ew_token_format(const ew_token_queue *q, const ew_queued_token *value, ew_printer *scratch, ew_text *text);
