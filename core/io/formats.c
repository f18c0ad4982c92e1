/* Each format but CSV announces itself in its first bytes. Whatever does not is taken for CSV. */
#include "core/io/formats.h"

#include "core/io/csv/read_csv.h"
#include "core/io/readers.h"
#include "core/io/scan.h"
#include "core/io/text/metis.h"

enum { HEAD = 16 << 10, WIDE_HEAD = 256, MAX_TITLE_LINES = 5 };

static const ew_file_format formats[] = {
    {"csv", ew_read_csv, .guesses = true},
    {"adjlist", ew_read_adjlist},
    {"matrix", ew_read_matrix, .guesses = true},
    {"json", ew_read_json, .guesses = true},
    {"graphml", ew_read_xml, .raw = true},
    {"gexf", ew_read_xml, .raw = true},
    {"gml", ew_read_gml},
    {"pajek", ew_read_pajek},
    {"mtx", ew_read_mtx},
    {"npy", ew_read_npy, .raw = true, .guesses = true},
    {"tu", ew_read_tu, .raw = true},
    {"dot", ew_read_dot},
    {"sif", ew_read_sif},
    {"triples", ew_read_triples},
};

/* Passes over `prefix`, in any case, and the blanks after it; false if it is not there. */
static bool take(ew_text *head, const char *prefix) {
    size_t length = strlen(prefix);
    if (head->length < length || strncasecmp(head->bytes, prefix, length) != 0)
        return false;
    ew_drop_bytes(head, length);
    ew_drop_blanks(head);
    return true;
}

/* The bytes are not decoded yet, and strchr() would find a NUL among any marks. */
static bool begins_with_any(const ew_text *head, const char *marks) {
    return head->length && *head->bytes && strchr(marks, *head->bytes);
}

static void drop_until(ew_text *head, const char *marks) {
    while (head->length && !begins_with_any(head, marks))
        ew_drop_bytes(head, 1);
}

static void drop_comments(ew_text *head, const char *marks) {
    for (; begins_with_any(head, marks); ew_drop_blanks(head))
        drop_until(head, "\r\n");
}

static bool is_mtx(ew_text head) {
    return (take(&head, "%%") || take(&head, "%")) && take(&head, "MatrixMarket");
}

static bool describes_matrix(ew_text text) {
    return take(&text, "matrix") && (take(&text, "coordinate") || take(&text, "array")) &&
           (take(&text, "real") || take(&text, "integer") || take(&text, "pattern"));
}

/* The banner is misspelt, or stands below a title. Read as a table, the line of sizes would become an edge. */
static bool is_damaged_mtx(ew_text head) {
    for (int line = 0; line <= MAX_TITLE_LINES; line++, ew_drop_blanks(&head))
        for (drop_comments(&head, "#"); head.length && !begins_with_any(&head, "\r\n"); ew_drop_bytes(&head, 1))
            if (describes_matrix(head))
                return true;
    return false;
}

/* Three backticks and perhaps a language, alone on a line. */
static bool is_fenced(ew_text head) {
    if (!ew_text_starts(head, "```"))
        return false;
    drop_until(&head, ",;|\t \r\n");
    while (begins_with_any(&head, " "))
        ew_drop_bytes(&head, 1);
    return begins_with_any(&head, "\r\n");
}

/* An edge list may begin with an id such as <http://example.org/a>. HTML counts, so as to be refused by name. */
static bool is_xml(ew_text head) {
    static const char *const starts[] = {"<?xml", "<!--", "<!DOCTYPE", "<graphml", "<gexf", "<html"};
    const char *end = begins_with_any(&head, "<") ? memchr(head.bytes, '>', head.length) : NULL;
    if (end && memmem(head.bytes, (size_t)(end - head.bytes), " xmlns", strlen(" xmlns")))
        return true;
    for (size_t i = 0; i < EW_COUNT(starts); i++)
        if (take(&head, starts[i]))
            return true;
    return false;
}

/* And a table's header with [source]. JSON has no comments, but must not pass for a table because of one. */
static bool is_json(ew_text head) {
    drop_comments(&head, "#/");
    if (take(&head, "{"))
        return head.length == 0 || begins_with_any(&head, "\"'}");
    return take(&head, "[") && (head.length == 0 || begins_with_any(&head, "[]{\"-0123456789"));
}

/* Projects often have a title, and `*Network` is optional. */
static bool is_pajek(ew_text head) {
    for (int line = 0; line <= MAX_TITLE_LINES; line++, ew_drop_blanks(&head)) {
        drop_comments(&head, "%#");
        if (take(&head, "*vertices"))
            return true;
        drop_until(&head, "\r\n");
    }
    return false;
}

/* Any keys with plain values, such as Creator, may stand before the graph. */
static bool is_gml(ew_text head) {
    for (int key = 0; key <= MAX_TITLE_LINES; key++, ew_drop_blanks(&head)) {
        drop_comments(&head, "#");
        if (take(&head, "graph") && take(&head, "["))
            return true;
        ew_take_word(&head);
        ew_drop_blanks(&head);
        bool quoted = take(&head, "\"");
        drop_until(&head, quoted ? "\"" : " \t\r\n");
        take(&head, "\"");
    }
    return false;
}

/* Comments begin with c, and then a line such as `p edge 30 80` states the problem. */
static bool is_dimacs(ew_text head) {
    drop_comments(&head, "c");
    bool problem = take(&head, "p edge ") || take(&head, "p col ") || take(&head, "p sp ") || take(&head, "p max ");
    return problem && ew_take_word(&head).length && begins_with_any(&head, " ");
}

/* `DL`, and then a setting such as `N = 34`. */
static bool is_ucinet(ew_text head) {
    if (!take(&head, "dl"))
        return false;
    take(&head, ",");
    bool setting =
        take(&head, "nr") || take(&head, "nc") || take(&head, "nm") || take(&head, "n") || take(&head, "format");
    return setting && take(&head, "=");
}

static bool is_dot(ew_text head) {
    for (drop_comments(&head, "#"); begins_with_any(&head, "/"); drop_comments(&head, "#")) {
        const char *close = ew_text_starts(head, "/*") ? memmem(head.bytes, head.length, "*/", 2) : NULL;
        if (close)
            ew_drop_bytes(&head, (size_t)(close + 2 - head.bytes));
        else
            drop_until(&head, "\r\n");
        ew_drop_blanks(&head);
    }
    take(&head, "strict");
    if (!take(&head, "digraph") && !take(&head, "graph"))
        return false;
    if (take(&head, "\""))
        drop_until(&head, "\"");
    drop_until(&head, "{[,;\r\n");
    ew_drop_blanks(&head);
    drop_comments(&head, "#/");
    return take(&head, "{");
}

/* Formats that are not read, but that could pass for one that is. */
static const char *foreign_name(const char *entry, ew_text head, bool whole) {
    if (ew_text_starts(head, "\xd0\xcf\x11\xe0"))
        return "an old Excel workbook (.xls) or one with a password";
    if (entry && (ew_text_starts(head, "application/vnd.oasis.opendocument") || strcmp(entry, "content.xml") == 0))
        return "an OpenDocument spreadsheet (.ods)";
    return ew_text_starts(head, "PAR1\x15") ? "Parquet"
           : is_dimacs(head)                ? "DIMACS"
           : is_ucinet(head)                ? "UCINET DL"
           : ew_is_metis(head, whole)       ? "METIS"
           : take(&head, "nodedef>")        ? "GDF"
                                            : NULL;
}

static const char *name_of(ew_text head) {
    return take(&head, "\x93NUMPY") ? "npy"
           : is_mtx(head)           ? "mtx"
           : is_xml(head)           ? "graphml" /* or GEXF, which has the same reader */
           : is_json(head)          ? "json"
           : is_dot(head)           ? "dot"
           : is_pajek(head)         ? "pajek"
           : is_gml(head)           ? "gml"
           : is_damaged_mtx(head)   ? "mtx"
                                    : "csv";
}

/* XML may be in UTF-16 without the request saying so. Its first characters are ASCII, which is every other byte. */
static bool is_wide_xml(ew_text head) {
    bool little = take(&head, "\xff\xfe");
    char narrow[WIDE_HEAD];
    size_t length = 0;
    if (!little && !take(&head, "\xfe\xff"))
        return false;
    for (size_t i = !little; i < head.length && length < sizeof narrow; i += 2)
        narrow[length++] = head.bytes[i];
    return is_xml((ew_text){narrow, length});
}

/* A request that speaks of columns is about a table, and so is a file that continues one. */
static bool may_be_sif(const ew_builder *builder) {
    const ew_read_options *o = &builder->options;
    return builder->into == EW_EDGES && !o->source && !o->target && !o->header && !o->delimiter &&
           (!builder->graph || (builder->earlier.format && strcmp(builder->earlier.format, "sif") == 0));
}

static ew_status detect(ew_task *t, ew_file *f, const ew_builder *builder, const char **name) {
    ew_text head;
    EW_TRY(ew_file_peek(t, f, HEAD, &head));
    bool whole = head.length < HEAD;
    take(&head, EW_BYTE_ORDER_MARK);
    ew_drop_blanks(&head);
    if (is_fenced(head))
        return ew_fail(t, EW_INVALID_INPUT, "The file begins with a Markdown fence. Remove the lines with ```.");
    *name = f->entry && ew_is_tu_part(f->entry) ? "tu" : is_wide_xml(head) ? "graphml" : name_of(head);
    if (strcmp(*name, "csv") == 0 && may_be_sif(builder) && ew_is_sif(head, whole))
        *name = "sif";
    const char *foreign = foreign_name(f->entry, head, whole);
    if (foreign)
        return ew_fail(t, EW_INVALID_INPUT, "The file is %s, which is not read. Save it as CSV, GraphML, GML or .xlsx.",
                       foreign);
    return EW_OK;
}

ew_status ew_find_format(ew_task *t, ew_file *f, const ew_builder *builder, const ew_file_format **format) {
    const char *name = builder->options.format;
    if (!name && builder->used.sheet)
        name = "csv";
    if (!name)
        EW_TRY(detect(t, f, builder, &name));
    for (*format = formats; *format < formats + EW_COUNT(formats); ++*format)
        if (strcmp((*format)->name, name) == 0)
            return EW_OK;
    return ew_fail_param(t, EW_INVALID_PARAMETER, "format", "'format' must be one of %s.", EW_READ_FORMATS);
}
