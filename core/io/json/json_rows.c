#include "core/io/json/json_rows.h"

#include "core/io/infer/endpoints.h"
#include "core/io/infer/names.h"
#include "core/table/parse.h"

enum { MAX_KEYS = 64, SAMPLE_TOKENS = 20000 };

/* The keys of the first row name the columns. There are none if it holds lists or objects. */
static size_t list_keys(const ew_token_queue *q, const ew_queued_token *row, ew_text names[MAX_KEYS]) {
    size_t count = 0;
    for (const ew_queued_token *key = row + 1; row->kind == EW_TOKEN_OBJECT && key->kind != EW_TOKEN_CLOSE;
         key = ew_next_key(key)) {
        if (count == MAX_KEYS || ew_token_nests(key + 1))
            return 0;
        names[count++] = ew_token_text(q, key);
    }
    return count;
}

static ew_status add_record(ew_task *t, const ew_token_queue *q, const ew_queued_token *row, const ew_layout *l,
                            ew_buffer *records) {
    ew_text *cells;
    EW_NEW(t, cells, l->width);
    for (size_t i = 0; i < l->width; i++)
        cells[i] = ew_text_of("");
    for (const ew_queued_token *key = row + 1; key->kind != EW_TOKEN_CLOSE; key = ew_next_key(key))
        for (size_t i = 0; i < l->width && key[1].kind > EW_TOKEN_NULL && !ew_token_nests(key + 1); i++)
            if (ew_text_equal(ew_token_text(q, key), l->names[i]))
                cells[i] = ew_token_text(q, key + 1);
    EW_PUSH(t, records, ew_record, {cells, l->width});
    return EW_OK;
}

/* Tokens move while more are read, so all the rows are fetched before any is looked into. */
static ew_status fetch_rows(ew_token_queue *q, size_t *tokens, const ew_queued_token **first) {
    const ew_queued_token *row;
    for (*tokens = 0; *tokens < SAMPLE_TOKENS; *tokens += row->span) {
        EW_TRY(ew_tokens_peek(q, *tokens, false, &row));
        if (row->kind != EW_TOKEN_OBJECT)
            break;
        EW_TRY(ew_tokens_peek(q, *tokens, true, &row));
    }
    return ew_tokens_peek(q, 0, true, first);
}

static ew_status check_sample(ew_task *t, ew_json_file *f, const ew_queued_token *first, size_t tokens) {
    const ew_builder *builder = f->builder;
    ew_text names[MAX_KEYS];
    ew_buffer records = {0};
    ew_layout l = {.header = &(ew_record){names}, .names = names, .width = list_keys(&f->tokens, first, names)};
    l.ends[0] = l.ends[1] = l.member = l.weight = l.time = l.index = EW_NO_COLUMN;
    bool recalled = ew_find_name(names, l.width, builder->told.source) != EW_NO_COLUMN &&
                    ew_find_name(names, l.width, builder->told.target) != EW_NO_COLUMN;
    if (l.width < 2 || recalled)
        return EW_OK;
    ew_find_pair(names, l.width, l.ends);
    for (const ew_queued_token *row = first; row < first + tokens; row = ew_next_item(row))
        EW_TRY(add_record(t, &f->tokens, row, &l, &records));
    l.rows = (ew_sample){records.data, records.size / sizeof(ew_record), l.width};
    return ew_check_endpoints(t, builder, &l);
}

ew_status ew_json_check_rows(ew_task *t, ew_json_file *f) {
    const ew_builder *builder = f->builder;
    const ew_queued_token *first;
    size_t tokens;
    if (f->rows_checked || builder->listed.size > 0 || builder->into != EW_EDGES || builder->options.source ||
        builder->options.target)
        return EW_OK;
    f->rows_checked = true;
    EW_TRY(fetch_rows(&f->tokens, &tokens, &first));
    if (tokens == 0 || ew_json_is_node(f, first))
        return EW_OK;
    ew_task scratch;
    ew_task_open_child(&scratch, t);
    ew_status status = check_sample(&scratch, f, first, tokens);
    ew_task_close(&scratch);
    return status;
}

ew_status ew_json_check_not_matrix(ew_task *t, ew_json_file *f) {
    static const char shape[] =
        "[[dnn][ndn][nnd]]"; /* a token each: builder is a number on the diagonal, n one off it */
    const ew_builder *builder = f->builder;
    bool binary = true, hollow = true;
    if (builder->into != EW_EDGES || builder->graph || builder->options.format || builder->options.source ||
        builder->options.target)
        return EW_OK;
    for (size_t i = 0; shape[i]; i++) {
        const ew_queued_token *token;
        double value = 0;
        EW_TRY(ew_tokens_peek(&f->tokens, i, false, &token));
        if (token->kind != (shape[i] == '['   ? EW_TOKEN_ARRAY
                            : shape[i] == ']' ? EW_TOKEN_CLOSE
                                              : EW_TOKEN_NUMBER) ||
            (token->kind == EW_TOKEN_NUMBER && !ew_parse_number(ew_token_text(&f->tokens, token), &value)))
            return EW_OK;
        binary &= value == 0 || value == 1;
        hollow &= shape[i] != 'd' || value == 0;
    }
    if (!binary && !hollow)
        return EW_OK;
    ew_record_error(t, EW_AMBIGUOUS_INPUT, 0, "format",
                    "The array looks like an adjacency matrix, which is not read from JSON: send one as CSV with "
                    "format=matrix. Send format=json if it is three edges with weights.");
    return ew_suggest(t, "format", "json");
}
