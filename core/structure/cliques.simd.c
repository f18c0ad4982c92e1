/* The search from one root. At each level the `candidates` are joined to all of the clique so far. So are the `tried`,
 * whose cliques were listed already, and the `outsiders`, neighbours of the root that rank below it. A clique is
 * maximal when none of the three is left. */
#include "core/structure/cliques.h"

#define INLINE static inline __attribute__((always_inline))

enum { SETS_PER_LEVEL = 3, ROWS_AHEAD = 4 }; /* the sets are candidates, tried and branches */

INLINE bool has_bit(const uint64_t *set, uint32_t i) {
    return set[i / 64] >> (i % 64) & 1;
}

INLINE void flip_bit(uint64_t *set, uint32_t i) {
    set[i / 64] ^= 1ULL << (i % 64);
}

INLINE uint32_t lowest_bit(size_t word, uint64_t bits) {
    return (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits);
}

INLINE uint32_t count_common(const uint64_t *a, const uint64_t *b, size_t words) {
    uint32_t count = 0;
    for (size_t w = 0; w < words; w++)
        count += (uint32_t)__builtin_popcountll(a[w] & b[w]);
    return count;
}

INLINE ew_status write_clique(ew_clique_search *s, uint32_t size, size_t words) {
    ew_node *nodes;
    uint32_t at = 0;
    EW_TRY(ew_add_list(s->task, s->writer, size, &nodes));
    if (!nodes)
        return EW_OK;
    uint32_t before_root = 0;
    for (size_t w = 0; w < words; w++)
        for (uint64_t bits = s->clique[w]; bits; bits &= bits - 1) {
            ew_node u = s->above[lowest_bit(w, bits)];
            nodes[at++ + (u > s->root)] = u;
            before_root += u < s->root;
        }
    nodes[before_root] = s->root;
    return EW_OK;
}

/* The neighbours of the node that has most of them among the `count` candidates. A maximal clique has a candidate that
 * is not one of these, so only those need a branch. */
INLINE const uint64_t *pivot_row(const ew_clique_search *s, const uint64_t *candidates, uint32_t count,
                                 uint32_t outsider_count, size_t words) {
    const uint32_t *outsiders = s->outsiders.data;
    const uint64_t *tried = candidates + words;
    uint64_t best = 0; /* the number of neighbours, and below it the row */
    for (uint32_t i = 0; i < outsider_count && best >> 32 < count; i++) {
        uint64_t common = count_common(candidates, s->rows + outsiders[i] * words, words);
        best = EW_MAX(best, common << 32 | outsiders[i]);
    }
    for (size_t w = 0; w < words && best >> 32 < count; w++)
        for (uint64_t bits = candidates[w] | tried[w]; bits; bits &= bits - 1) {
            uint32_t i = lowest_bit(w, bits);
            uint64_t common = count_common(candidates, s->rows + i * words, words);
            best = EW_MAX(best, common << 32 | i);
        }
    return s->rows + (uint32_t)best * words;
}

/* Moves those of the first `count` outsiders that are joined to candidate i to the front, and counts them. */
INLINE uint32_t keep_outsiders(const ew_clique_search *s, uint32_t count, uint32_t i, size_t words) {
    uint32_t *outsiders = s->outsiders.data, kept = 0;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t row = outsiders[at];
        outsiders[at] = outsiders[kept];
        outsiders[kept] = row;
        kept += has_bit(s->rows + row * words, i);
    }
    return kept;
}

static ew_status expand_narrow(ew_clique_search *s, uint64_t *sets, uint32_t size, uint32_t outsiders);
static ew_status expand_wide(ew_clique_search *s, uint64_t *sets, uint32_t size, uint32_t outsiders);

/* Lists the maximal cliques that hold the present one, of `size` nodes. It has at least one candidate. */
INLINE ew_status expand(ew_clique_search *s, uint64_t *sets, uint32_t size, uint32_t outsiders, size_t words) {
    uint64_t *candidates = sets, *tried = sets + words, *branches = tried + words, *next = branches + words;
    uint32_t count = count_common(candidates, candidates, words);
    EW_TRY(ew_check_after(s->task, &s->unchecked, (count + outsiders) * words));
    if (size + count < s->min_size)
        return EW_OK;
    const uint64_t *pivot = pivot_row(s, candidates, count, outsiders, words);
    for (size_t w = 0; w < words; w++)
        branches[w] = candidates[w] & ~pivot[w];
    for (size_t w = 0; w < words; w++)
        for (uint64_t bits = branches[w]; bits; bits &= bits - 1) {
            uint32_t i = lowest_bit(w, bits), kept = keep_outsiders(s, outsiders, i, words);
            uint64_t any_candidate = 0, any_tried = 0;
            for (size_t v = 0; v < words; v++) {
                any_candidate |= next[v] = candidates[v] & s->rows[i * words + v];
                any_tried |= next[words + v] = tried[v] & s->rows[i * words + v];
            }
            flip_bit(s->clique, i);
            if (any_candidate)
                EW_TRY((words == 1 ? expand_narrow : expand_wide)(s, next, size + 1, kept));
            else if (!any_tried && !kept && size + 1 >= s->min_size)
                EW_TRY(write_clique(s, size + 1, words));
            flip_bit(s->clique, i);
            flip_bit(candidates, i);
            flip_bit(tried, i);
        }
    return EW_OK;
}

/* Most roots need one word for a set, and the compiler then drops the loops over words. */
static ew_status expand_narrow(ew_clique_search *s, uint64_t *sets, uint32_t size, uint32_t outsiders) {
    return expand(s, sets, size, outsiders, 1);
}

static ew_status expand_wide(ew_clique_search *s, uint64_t *sets, uint32_t size, uint32_t outsiders) {
    return expand(s, sets, size, outsiders, s->words);
}

/* Sets the bits of u's upward neighbours in `row`, and counts them. */
INLINE uint32_t fill_row(ew_clique_search *s, ew_node u, uint64_t *row) {
    const ew_node *neighbors = ew_neighbors(s->upward, u);
    const uint32_t *places = s->place;
    uint32_t count = 0, degree = ew_degree(s->upward, u);
    for (uint32_t i = 0; i < degree; i++)
        if (places[neighbors[i]]) {
            flip_bit(row, places[neighbors[i]] - 1);
            count++;
        }
    s->unchecked += degree;
    return count;
}

/* Gives a row to each outsider that is joined to a candidate. Returns false if one is joined to all `count` of them,
 * for then no clique of this root is maximal. */
static bool fill_outsiders(ew_clique_search *s, uint32_t count, uint32_t *outsider_count) {
    const ew_node *neighbors = ew_neighbors(s->graph, s->root);
    uint32_t *outsiders = s->outsiders.data, row = count;
    for (uint32_t i = 0, degree = ew_degree(s->graph, s->root); i < degree; i++) {
        if (i + ROWS_AHEAD < degree)
            __builtin_prefetch(ew_neighbors(s->upward, neighbors[i + ROWS_AHEAD]));
        if (s->place[neighbors[i]])
            continue;
        uint32_t joined = fill_row(s, neighbors[i], s->rows + row * s->words);
        if (joined == count)
            return false;
        outsiders[row - count] = row;
        row += joined > 0;
    }
    *outsider_count = row - count;
    return true;
}

/* An edge between candidates is in the upward row of one of them, and is copied to the other's row. */
static void fill_candidates(ew_clique_search *s, uint32_t count, uint64_t *scratch) {
    size_t words = s->words;
    for (uint32_t i = 0; i < count; i++) {
        if (!fill_row(s, s->above[i], scratch))
            continue;
        for (size_t w = 0; w < words; w++) {
            s->rows[i * words + w] |= scratch[w];
            for (; scratch[w]; scratch[w] &= scratch[w] - 1)
                flip_bit(s->rows + lowest_bit(w, scratch[w]) * words, i);
        }
    }
}

ew_status EW_SIMD(ew_search_cliques)(ew_clique_search *s, ew_node root) {
    uint32_t count = ew_degree(s->upward, root), degree = ew_degree(s->graph, root), outsiders = 0;
    s->root = root;
    if (count + 1 < s->min_size || count == 0)
        return degree == 0 && s->min_size <= 1 ? write_clique(s, 1, 0) : EW_OK;
    size_t words = s->words = (count + 63) / 64;
    s->above = ew_neighbors(s->upward, root);
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(ew_neighbors(s->upward, s->above[i]));

    /* The bits hold the rows, the clique, and the sets of each level. Those below the first level need no clearing. */
    size_t cleared = ((size_t)degree + 1 + SETS_PER_LEVEL) * words;
    EW_TRY(ew_buffer_reserve(s->task, &s->bits, (cleared + words * SETS_PER_LEVEL * count) * sizeof(uint64_t)));
    EW_TRY(ew_buffer_reserve(s->task, &s->outsiders, degree * sizeof(uint32_t)));
    s->rows = memset(s->bits.data, 0, cleared * sizeof(uint64_t));
    s->clique = s->rows + degree * words;
    uint64_t *sets = s->clique + words;

    for (uint32_t i = 0; i < count; i++)
        s->place[s->above[i]] = i + 1;
    bool promising = fill_outsiders(s, count, &outsiders);
    if (promising)
        fill_candidates(s, count, sets);
    for (uint32_t i = 0; i < count; i++) {
        s->place[s->above[i]] = 0;
        flip_bit(sets, i);
    }
    if (!promising)
        return ew_check_after(s->task, &s->unchecked, degree);
    return (words == 1 ? expand_narrow : expand_wide)(s, sets, 1, outsiders);
}
