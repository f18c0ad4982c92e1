/* Runs the check and, in doubt, puts the question with its suggestions. The grounds are in endpoint_doubts.c. */
#include "core/io/infer/endpoints.h"

#include "core/io/infer/endpoint_doubts.h"
#include "core/io/infer/names.h"
#include "core/io/infer/shapes.h"

enum {
    ROWS_LOOKED_UP = 4,  /* each look passes over all the ids of a graph */
    PLAUSIBLE_WITHIN = 3 /* a pair with less merit than the best by this much is not suggested */
};

/* If the request names one end, the pair must have it, and is turned so that it is on that side. */
static bool fit_to_request(const ew_evidence *s, size_t ends[2]) {
    ew_side side = s->builder->options.source ? EW_SOURCE : EW_TARGET;
    if (!s->builder->options.source && !s->builder->options.target)
        return true;
    if (ends[!side] == s->layout->ends[side])
        EW_SWAP(ends[0], ends[1]);
    return ends[side] == s->layout->ends[side];
}

/* Lists the likeliest pairs other than the chosen, best first, and returns how many there are. */
static size_t rank_pairs(const ew_evidence *s, ew_column_pair best[EW_MAX_SUGGESTIONS]) {
    size_t count = 0;
    for (size_t a = 0; a < s->profile.width; a++)
        for (size_t b = a + 1; b < s->profile.width; b++) {
            ew_column_pair p = {{a, b}, ew_pair_merit(s, a, b)};
            if (ew_is_same_pair(p.ends, s->hinted))
                memcpy(p.ends, s->hinted, sizeof p.ends);
            if (ew_is_same_pair(p.ends, s->layout->ends) || !fit_to_request(s, p.ends))
                continue;
            for (size_t i = 0; i < count; i++)
                if (p.merit > best[i].merit)
                    EW_SWAP(p, best[i]);
            if (count < EW_MAX_SUGGESTIONS)
                best[count++] = p;
        }
    return count;
}

static const char *name_to_suggest(ew_task *t, const ew_layout *l, size_t column) {
    return l->names[column].length > EW_MAX_SETTING_LENGTH ? ew_format(t, "%zu", column + 1)
                                                           : ew_layout_name(t, l, column);
}

/* Suggests two columns, with `types` for their sides unless that is NULL. Without a header, times that stand before
 * the endpoints would not be found, so `time` is suggested too. */
static ew_status suggest_pair(ew_task *t, const ew_evidence *s, const size_t ends[2], const char *const types[2]) {
    const ew_layout *l = s->layout;
    const char *source = name_to_suggest(t, l, ends[0]), *target = name_to_suggest(t, l, ends[1]);
    bool timed = !l->header && !s->builder->options.time && !ew_is_among(0, ends) && ew_holds_times(&s->columns[0]);
    if (!source || !target)
        return ew_failure(t);
    const ew_read_options *told = &s->builder->options;
    (void)ew_suggest(t, "source", told->source ? NULL : source, "target", told->target ? NULL : target, "time",
                     timed ? "1" : NULL, "source_type", types ? types[0] : NULL, "target_type",
                     types ? types[1] : NULL);
    return EW_OK;
}

/* `user_id` and `item_id` may number different things, so the pair is suggested both with and without types for its
 * sides. Two sides come first if equal numbers share a row about as often as chance predicts, for self-loops are
 * rarer than that. */
static ew_status suggest_sides(ew_task *t, const ew_evidence *s, const size_t ends[2]) {
    const ew_builder *builder = s->builder;
    ew_text stems[2] = {ew_id_stem(s->layout->names[ends[0]]), ew_id_stem(s->layout->names[ends[1]])};
    if (builder->graph || builder->options.source_type || builder->options.target_type || !stems[0].length ||
        !stems[1].length || ew_text_equal(stems[0], stems[1]) || s->columns[ends[0]].content != EW_INTEGERS)
        return suggest_pair(t, s, ends, NULL);
    const char *const types[2] = {ew_copy(t, stems[0].bytes, stems[0].length),
                                  ew_copy(t, stems[1].bytes, stems[1].length)};
    if (!types[0] || !types[1])
        return ew_failure(t);
    ew_overlap o = ew_overlap_of(&s->profile, ends[0], ends[1]);
    bool two_sides = o.loops > 0 && 2 * (double)o.loops >= o.chance;
    EW_TRY(suggest_pair(t, s, ends, two_sides ? types : NULL));
    return suggest_pair(t, s, ends, two_sides ? NULL : types);
}

static bool is_mutual(ew_text relation) {
    return ew_text_is(relation, "--") || ew_text_is(relation, "pp") || ew_text_is(relation, "pd");
}

/* A new graph of nothing but rows such as `ann likes bob`, where the relation has a direction. */
static bool holds_triples(const ew_evidence *s, const size_t ends[2]) {
    const ew_read_options *o = &s->builder->options;
    const ew_record *first = s->layout->rows.records;
    return s->layout->width == 3 && !s->layout->header && ends[0] == 0 && ends[1] == 2 &&
           s->columns[1].content == EW_WORDS && !s->builder->graph && !o->format && !o->source && !o->target &&
           first->count == 3 && !is_mutual(first->cells[1]);
}

/* The rival comes first, if there is one; and what was guessed comes last, so that the user can insist on it. */
static ew_status ask(ew_task *t, const ew_evidence *s, const char *why, const ew_column_pair *rival) {
    const ew_layout *l = s->layout;
    const char *list = ew_layout_list(t, l);
    if (!list)
        return ew_failure(t);
    ew_record_error(t, EW_AMBIGUOUS_INPUT, 0, "source",
                    "%s The columns are: %s. Name the endpoints with source= and target=, and add source_type= and "
                    "target_type= if they number different things.",
                    why, list);
    ew_column_pair best[EW_MAX_SUGGESTIONS];
    size_t count = rank_pairs(s, best);
    bool guessed = l->ends[0] < s->profile.width && l->ends[1] < s->profile.width;
    if (rival && holds_triples(s, rival->ends))
        (void)ew_suggest(t, "format", "triples");
    if (rival || count > 0)
        EW_TRY(suggest_sides(t, s, rival ? rival->ends : best[0].ends));
    if (!guessed && ew_may_be_matrix(s->builder, l))
        (void)ew_suggest(t, "format", "matrix");
    for (size_t i = !rival; i < count && t->root->error.suggestion_count + guessed < EW_MAX_SUGGESTIONS; i++)
        if (rival ? best[i].merit > rival->merit : best[i].merit > best[0].merit - PLAUSIBLE_WITHIN)
            EW_TRY(suggest_pair(t, s, best[i].ends, NULL));
    if (guessed)
        EW_TRY(suggest_pair(t, s, l->ends, NULL));
    return ew_failure(t);
}

static ew_status ask_for_ends(ew_task *t, const ew_builder *builder, const ew_layout *l, const char *why) {
    ew_evidence s;
    if (l->rows.count == 0)
        return ew_fail(t, EW_INVALID_INPUT, "The file has a header, but no rows.");
    EW_TRY(ew_gather_evidence(t, builder, l, &s));
    return ask(t, &s, why, NULL);
}

/* The rules by which the endpoints were chosen; 0 for names such as source and target, which are not doubted. */
static unsigned choice_of(const ew_layout *l) {
    const ew_text names[2] = {l->names[l->ends[0]], l->names[l->ends[1]]};
    ew_pairing pairing = ew_find_pair(names, 2, (size_t[2]){0});
    if (pairing == EW_NO_PAIR)
        return l->header && ew_text_equal(names[0], names[1]) ? EW_BY_STEM : EW_BY_PLACE;
    return (pairing == EW_PLAIN_PAIR ? 0 : EW_BY_STEM) | (ew_names_bound(names[0]) ? EW_BY_BOUNDS : 0) |
           (l->ends[0] > l->ends[1] ? EW_BY_REVERSED : 0);
}

/* How many of the first few cells of a column are ids of the graph. */
static size_t ids_known(const ew_evidence *s, size_t column) {
    const ew_sample *rows = &s->layout->rows;
    size_t known = 0;
    for (const ew_record *r = rows->records; r < rows->records + EW_MIN(rows->count, ROWS_LOOKED_UP); r++)
        known += column < r->count && ew_strings_scan(&s->builder->graph->node_ids, r->cells[column]) != EW_NONE;
    return known;
}

/* Rows without a header are added to a table such as tx,payer,payee, whose header they do not fit, or which came as
 * JSON. The first two are the ends if the rows only lack that table's last columns, if no later column could be an end,
 * or if the graph's ids show it. */
static bool lacks_earlier_header(const ew_evidence *s) {
    const ew_builder *builder = s->builder;
    bool named = builder->told.source || builder->told.target;
    if (!builder->graph || s->layout->header || (builder->earlier.header != EW_YES && !named))
        return false;
    const ew_edge_header *last = &builder->last_header;
    if (s->layout->width < last->names.count && last->ends[0] == 0 && last->ends[1] == 1)
        return false;
    const ew_table *edges = &builder->graph->edges;
    size_t roles = 2 + (builder->graph->weight != NULL) + (ew_table_find(edges, "time") != NULL);
    if (!named && edges->count <= roles && s->profile.width <= roles + 1)
        return false;
    for (size_t column = 2; column < s->profile.width; column++) {
        if (!ew_may_be_endpoint(s, column) || ew_holds_times(&s->columns[column]) ||
            s->columns[column].content != s->columns[column - 1].content)
            continue;
        size_t first = ids_known(s, 0), other = ids_known(s, column);
        if (other > first || (other == first && (named || first == 0)))
            return true;
    }
    return false;
}

static ew_status check_guess(ew_task *t, const ew_builder *builder, const ew_layout *l, unsigned choice) {
    ew_evidence s;
    ew_column_pair rival = {0};
    EW_TRY(ew_gather_evidence(t, builder, l, &s));
    const char *why = ew_find_doubt(&s, choice, &rival);
    if (!why && lacks_earlier_header(&s))
        return ask(t, &s, "The file has no header, and earlier files had their endpoints in named columns.", NULL);
    if (!why)
        return choice == EW_BY_PLACE ? ew_check_not_adjacency(t, builder, l, &s.profile) : EW_OK;
    const char *source = ew_layout_name(t, l, l->ends[0]), *target = ew_layout_name(t, l, l->ends[1]);
    if (!source || !target ||
        !(why = ew_format(t, "The columns %s and %s were taken for the endpoints, but they %s.", source, target, why)))
        return ew_failure(t);
    return ask(t, &s, why, &rival);
}

ew_status ew_check_endpoints(ew_task *t, const ew_builder *builder, const ew_layout *l) {
    bool guessed = l->ends[0] != EW_NO_COLUMN && l->ends[1] != EW_NO_COLUMN;
    unsigned choice = guessed ? choice_of(l) : EW_BY_PLACE;
    if (choice & (EW_BY_PLACE | EW_BY_STEM))
        EW_TRY(ew_check_not_matrix(t, builder, l));
    if (!guessed)
        return ask_for_ends(t, builder, l, "It is not clear which columns are the endpoints.");
    if (!choice || l->width < 3 || l->rows.count == 0 || EW_MAX(l->ends[0], l->ends[1]) >= EW_MAX_PROFILED)
        return EW_OK;
    ew_scope scope = ew_scope_open(t);
    ew_status status = check_guess(t, builder, l, choice);
    ew_scope_close(t, scope);
    return status;
}
