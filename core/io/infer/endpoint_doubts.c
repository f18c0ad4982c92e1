#include "core/io/infer/endpoint_doubts.h"

#include <math.h>

#include "core/io/infer/names.h"

enum { FEW_ROWS = 10 }; /* below this, counts of distinct cells mean little */

/* Each of the next functions is one ground for doubt. It weighs the chosen ends against a rival pair. */
typedef bool ground(const ew_evidence *s, const size_t ends[2], const size_t rival[2]);

/* `0.53,ann,bob`: a chosen column holds fractions or dates. Such ids exist, so either no cell may stand in both
 * chosen columns, or the rivals must be two other columns. */
static bool has_measure(const ew_evidence *s, const size_t ends[2], const size_t rival[2]) {
    bool dates = s->columns[ends[0]].content == EW_DATES || s->columns[ends[1]].content == EW_DATES;
    bool apart = !ew_is_among(rival[0], ends) && !ew_is_among(rival[1], ends);
    return (ew_holds_measures(s, ends[0]) || ew_holds_measures(s, ends[1])) &&
           (ew_overlap_of(&s->profile, ends[0], ends[1]).shared == 0 || (apart && (dates || s->layout->header)));
}

/* `1385982000 11 12`: one chosen column could be Unix times and the other could not, while the rivals share ids or,
 * after a leading time, are alike. */
static bool has_unix_times(const ew_evidence *s, const size_t ends[2], const size_t rival[2]) {
    for (ew_side side = EW_SOURCE; side <= EW_TARGET; side++) {
        const ew_column_profile *other = &s->columns[ends[!side]];
        if (!ew_holds_times(&s->columns[ends[side]]) || ew_is_among(ends[side], rival) ||
            other->high >= EW_FIRST_UNIX_TIME)
            continue;
        if (ew_share_nodes(s, rival[0], rival[1]) ||
            (side == EW_SOURCE && ew_holds_scores(s, rival[0]) == ew_holds_scores(s, rival[1]) &&
             s->columns[rival[0]].content == s->columns[rival[1]].content))
            return true;
    }
    return false;
}

/* Whether no row has a greater number in column `a` than in column `b`. */
static bool never_exceeds(const ew_evidence *s, size_t a, size_t b) {
    const ew_column_profile *x = &s->columns[a], *y = &s->columns[b];
    for (size_t row = 0; row < s->profile.rows; row++)
        if (x->content == EW_WORDS || y->content == EW_WORDS || x->values[row] > y->values[row])
            return false;
    return true;
}

/* Whether the rival columns are only facts about the chosen ids, as names are beside ids. That shows only if some id
 * stands in both chosen columns. */
static bool only_describe(const ew_evidence *s, const size_t rival[2], const size_t ends[2]) {
    return ew_overlap_of(&s->profile, ends[0], ends[1]).shared > 0 && ew_describes(&s->profile, rival, ends);
}

/* `speaker,listener,start,end`: the first chosen column never exceeds the second, and they are measures, or two
 * other columns look like ids. */
static bool is_interval(const ew_evidence *s, const size_t ends[2], const size_t rival[2]) {
    if (ew_is_among(rival[0], ends) || ew_is_among(rival[1], ends) || !never_exceeds(s, ends[0], ends[1]))
        return false;
    if (ew_holds_measures(s, ends[0]) || ew_holds_measures(s, ends[1]))
        return true;
    if (only_describe(s, rival, ends))
        return false;
    const ew_column_profile *x = &s->columns[rival[0]], *y = &s->columns[rival[1]];
    if (ew_holds_times(&s->columns[ends[0]]) && ew_holds_times(&s->columns[ends[1]]))
        return x->content == y->content && ew_holds_times(x) == ew_holds_times(y);
    return x->content == EW_WORDS && ew_share_nodes(s, rival[0], rival[1]);
}

/* The interactions of SIF files, arrows, and what a header calls them. */
static bool is_relation_word(ew_text cell) {
    return ew_text_is(cell, "pp") || ew_text_is(cell, "pd") || ew_text_is(cell, "->") || ew_text_is(cell, "--") ||
           ew_text_is(cell, "relation") || ew_text_is(cell, "predicate");
}

/* `ann likes bob`, as knowledge graphs and SIF files are written: the second chosen column stands between the
 * rivals, and has no cell in common with the first. It is a relation if it begins with a usual word for one, or if
 * it has few distinct words while the rivals are alike or share ids, or if the rivals hold nearly the same ids. */
static bool has_relation(const ew_evidence *s, const size_t ends[2], const size_t rival[2]) {
    const ew_column_profile *head = &s->columns[rival[0]], *tail = &s->columns[rival[1]];
    size_t rows = s->profile.rows, middle = ends[1];
    if (rival[0] != ends[0] || middle != rival[0] + 1 || middle + 1 != rival[1] || head->content != tail->content ||
        s->columns[middle].content != EW_WORDS || ew_overlap_of(&s->profile, ends[0], middle).shared > 0)
        return false;
    uint32_t first = s->columns[middle].codes[0];
    if (first != EW_NONE && is_relation_word(ew_string(&s->profile.cells.strings, first)))
        return true;
    ew_overlap o = ew_overlap_of(&s->profile, rival[0], rival[1]);
    if (!s->layout->header && o.loops == 0 && o.shared >= 4 && 4 * o.shared >= 3 * o.more)
        return true;
    size_t kinds = s->columns[middle].distinct;
    bool alike = head->content == EW_WORDS
                     ? tail->bytes <= 2 * head->bytes
                     : !ew_holds_scores(s, rival[1]) && (kinds == 1 || ew_have_like_ranges(head, tail));
    if (alike && o.fewer > EW_MIN(kinds, 2) && 2 * o.fewer > o.more && kinds * kinds <= o.fewer + 1 &&
        !s->layout->header && o.loops == 0)
        return true;
    if (o.shared == 0 || 50 * o.loops > rows || (rows >= FEW_ROWS && kinds > o.fewer / 2))
        return false;
    return head->content == EW_WORDS ||
           (!ew_holds_scores(s, rival[1]) && (rows < FEW_ROWS ? 2 * o.shared >= o.fewer && 2 * kinds <= EW_MAX(rows, 4)
                                                              : ew_have_like_ranges(head, tail)));
}

/* `0,ann,bob`, `1,bob,cy`: the first chosen column counts up, and the next two share ids. Ids may count up too: a
 * tree may list each child in turn with its parent, and a ring each node with the next. */
static bool has_row_numbers(const ew_evidence *s, const size_t ends[2], const size_t rival[2]) {
    const ew_column_profile *x = &s->columns[rival[0]], *y = &s->columns[rival[1]];
    size_t rows = s->profile.rows;
    if (!s->columns[ends[0]].counts || rival[0] != ends[1] || rival[1] != ends[1] + 1 || x->content != y->content)
        return false;
    if (ew_share_nodes(s, rival[0], rival[1]))
        return true;
    ew_overlap o = ew_overlap_of(&s->profile, rival[0], rival[1]);
    bool tree = never_exceeds(s, ends[1], ends[0]) && ew_overlap_of(&s->profile, ends[0], ends[1]).loops == 0;
    return x->content == EW_INTEGERS && !tree && 2 * rows >= FEW_ROWS && o.loops == 0 && o.fewer > 2 &&
           2 * o.shared >= o.fewer && o.fewer + o.more - o.shared <= rows && x->distinct < rows && o.chance >= 1;
}

/* The share of the distinct cells of the more varied column that also stand in the other. */
static double affinity(const ew_evidence *s, const size_t ends[2]) {
    ew_overlap o = ew_overlap_of(&s->profile, ends[0], ends[1]);
    return (double)o.shared / (double)EW_MAX(o.more, 1);
}

/* Too few rows to show a link, but mostly the same numbers stand in both columns, and never in one row. */
static bool draw_on_same_numbers(const ew_evidence *s, const size_t ends[2]) {
    const ew_column_profile *x = &s->columns[ends[0]], *y = &s->columns[ends[1]];
    ew_overlap o = ew_overlap_of(&s->profile, ends[0], ends[1]);
    return x->content == EW_INTEGERS && y->content == EW_INTEGERS && o.fewer >= FEW_ROWS && o.loops == 0 &&
           2 * o.shared >= o.more && ew_have_like_ranges(x, y) && !ew_holds_times(x) && !ew_holds_scores(s, ends[0]);
}

/* `140 1157 1232`: the chosen columns have next to no ids in common. The rivals have, or they are named as ids are. */
static bool share_no_ids(const ew_evidence *s, const size_t ends[2], const size_t rival[2]) {
    const ew_column_profile *x = &s->columns[rival[0]], *y = &s->columns[rival[1]];
    if (affinity(s, ends) > 0.1 || ew_describes(&s->profile, rival, ends))
        return false;
    if (ew_is_same_pair(rival, s->hinted) || (rival[0] == ends[1] && draw_on_same_numbers(s, rival)) ||
        (ew_share_nodes(s, rival[0], rival[1]) && affinity(s, rival) > 4 * affinity(s, ends)))
        return true;
    size_t most = EW_MAX(s->columns[ends[0]].distinct, s->columns[ends[1]].distinct);
    return ew_names_id(s->layout->names[rival[0]]) && ew_names_id(s->layout->names[rival[1]]) && !x->counts &&
           !y->counts && 2 * most < EW_MIN(x->distinct, y->distinct);
}

/* `home,away,score1,score2`: names with one stem may be those of two values. Values are often equal within a row,
 * which endpoints seldom are. */
static bool are_values(const ew_evidence *s, const size_t ends[2], const size_t rival[2]) {
    const ew_column_profile *x = &s->columns[rival[0]], *y = &s->columns[rival[1]];
    size_t rows = s->profile.rows, loops = ew_overlap_of(&s->profile, ends[0], ends[1]).loops;
    ew_overlap o = ew_overlap_of(&s->profile, rival[0], rival[1]);
    if (ew_is_among(rival[0], ends) || ew_is_among(rival[1], ends) || x->content != y->content || 20 * o.loops > rows ||
        only_describe(s, rival, ends))
        return false;
    bool hinted = ew_is_same_pair(rival, s->hinted), linked = ew_share_nodes(s, rival[0], rival[1]);
    if (ew_names_id(s->layout->names[ends[0]]) && !hinted)
        return false;
    return (loops > 1 && 10 * loops >= rows && (hinted || linked || (2 * loops > rows && o.shared > 0))) ||
           (s->columns[ends[0]].content == EW_INTEGERS && (hinted || (x->content == EW_WORDS && linked)));
}

/* account,counterparty,currency,channel; or drug,target,source, where the source is that of the record. The chosen
 * columns that the rivals leave out hold a few words, and come after them. */
static bool are_categories(const ew_evidence *s, const size_t ends[2], const size_t rival[2]) {
    const ew_column_profile *x = &s->columns[rival[0]], *y = &s->columns[rival[1]];
    if (!s->layout->header || x->content != y->content || affinity(s, ends) > 0 || ew_is_among(ends[0], rival) ||
        (ends[0] < ends[1] && ew_is_among(ends[1], rival)) || EW_MAX(x->distinct, y->distinct) == s->profile.rows)
        return false;
    for (const size_t *end = ends; end < ends + 2; end++)
        if (!ew_is_among(*end, rival) &&
            (s->columns[*end].content != EW_WORDS || !ew_is_repetitive(s, *end) || *end < rival[1] ||
             s->columns[*end].distinct >= EW_MIN(x->distinct, y->distinct)))
            return false;
    return true;
}

static const struct {
    ground *holds;
    unsigned choices;
    const char *why;
} grounds[] = {
    {has_measure, EW_BY_PLACE | EW_BY_STEM, "hold dates or measurements"},
    {has_unix_times, EW_BY_PLACE | EW_BY_STEM, "seem to hold Unix times"},
    {is_interval, EW_BY_BOUNDS, "seem to be the bounds of an interval"},
    {has_relation, EW_BY_PLACE, "seem to be a node and a relation"},
    {has_row_numbers, EW_BY_PLACE, "seem to be a row's number and a node"},
    {share_no_ids, EW_BY_PLACE, "have hardly an id in common"},
    {are_values, EW_BY_STEM, "seem to hold values of the edges"},
    {are_categories, EW_BY_PLACE | EW_BY_REVERSED, "seem to hold a category of the edges"},
};

const char *ew_find_doubt(const ew_evidence *s, unsigned choice, ew_column_pair *rival) {
    const size_t *ends = s->layout->ends;
    for (size_t g = 0; g < EW_COUNT(grounds); g++) {
        rival->merit = -INFINITY;
        for (size_t a = 0; a < s->profile.width && grounds[g].choices & choice; a++)
            for (size_t b = a + 1; b < s->profile.width && ew_may_be_endpoint(s, a); b++) {
                ew_column_pair p = {{a, b}};
                if (ew_is_same_pair(p.ends, s->hinted))
                    memcpy(p.ends, s->hinted, sizeof p.ends);
                if (ew_may_be_endpoint(s, b) && !ew_is_same_pair(p.ends, ends) && grounds[g].holds(s, ends, p.ends) &&
                    (p.merit = ew_pair_merit(s, a, b)) > rival->merit)
                    *rival = p;
            }
        if (isfinite(rival->merit))
            return grounds[g].why;
    }
    return NULL;
}
