/* The tokens of Graphviz's DOT language. */
#pragma once

#include "core/io/builder.h"
#include "core/io/file.h"

/* Any other token is one of the marks { } [ ] = ; , : and is of that kind. */
enum { EW_DOT_END, EW_DOT_WORD, EW_DOT_STRING, EW_DOT_ARROW, EW_DOT_LINE };

/* It starts as {file, builder}, and keeps the builder's line up to date. */
typedef struct {
    ew_file *file;
    ew_builder *builder;
    int kind;
    ew_text text; /* until the next token; a string has lost its quotes, and is joined to those after a plus */

    ew_text rest; /* of the line; NULL bytes at the file's end */
    ew_buffer copy;
} ew_dot_tokens;

/* Errors: EW_INVALID_INPUT; EW_TOO_LARGE for a string past the limit of a line. */
ew_status ew_dot_next(ew_task *t, ew_dot_tokens *d);
