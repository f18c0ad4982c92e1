/* The readers of every format but CSV. Each streams a file into a builder.
 * docs/formats.md says what each accepts.
 * Errors: EW_INVALID_INPUT, with the line if there is one; EW_TOO_LARGE past a limit. */
#pragma once

#include "core/io/builder.h"
#include "core/io/file.h"

typedef ew_status ew_reader(ew_task *t, ew_file *f, ew_builder *builder);

ew_reader ew_read_adjlist, ew_read_matrix, ew_read_json, ew_read_gml, ew_read_pajek, ew_read_mtx;
ew_reader ew_read_dot, ew_read_sif, ew_read_triples;

/* These take bytes that are not yet decoded. The first reads GraphML or GEXF, as the root element says. */
ew_reader ew_read_xml, ew_read_npy, ew_read_tu;

/* Whether a file of this name belongs to a TU collection. */
bool ew_is_tu_part(const char *path);

/* Whether every line of a file's head is SIF, with one of Cytoscape's usual interactions such as `pp`. */
bool ew_is_sif(ew_text head, bool whole);
