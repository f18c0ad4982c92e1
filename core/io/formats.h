/* The formats that can be read, and telling them apart. */
#pragma once

#include "core/io/builder.h"
#include "core/io/file.h"

/* The values of the parameter `format`. A workbook has no reader of its own: its sheet is read as a table. */
#define EW_READ_FORMATS "csv|adjlist|matrix|json|graphml|gexf|gml|pajek|mtx|npy|tu|xlsx|dot|sif|triples"

typedef struct {
    const char *name;
    /* Streams the file into the builder. It may set builder->used.format to a more exact name. */
    ew_status (*read)(ew_task *t, ew_file *f, ew_builder *builder);
    bool raw;     /* it takes bytes, and not decoded text; unless the request names an encoding, see f->decoded */
    bool guesses; /* it may be in doubt and make suggestions, which are tried before the user sees them */
} ew_file_format;

/* The format that builder->options.format names or else, from its first bytes and its name in an archive, that of an
 * unpacked file. The file stays unread, and may begin with a byte-order mark. */
ew_status ew_find_format(ew_task *t, ew_file *f, const ew_builder *builder, const ew_file_format **format);
