/* Candidates by common neighbours, with MaxScore pruning (Turtle and Flood 1995, "Query Evaluation: Strategies and
 * Optimizations"). Each neighbour of the source pushes its term to its own neighbours. Most of those edges lie in the
 * rows of a few hubs, which add least to a score. So hubs push last, smallest first, and only until the rest together
 * could not lift a new node into the top k; the nodes that still could win are then looked up in the remaining rows.
 * Terms are added in the same order either way, so a score does not depend on where the pushing stops. */
#include "core/base/sort.h"
#include "core/link/candidate_search.h"
#include "core/link/overlap.h"

enum {
    HUB_DEGREE = 256,
    MARGIN = 2,     /* by which the remaining hubs must fall short, so that few nodes are left to look up */
    HUB_RATIO = 4,  /* of a row to the nodes reached, past which it is cheaper to look those up in it */
    MAX_MERGED = 8, /* rows that are read side by side */
    PLENTY = 8,     /* times as many nodes as are wanted must be expected in all rows that are merged */
};

static const double ROUNDING = 1e-9; /* bounds are loosened by this share, so that rounding drops no tie */

/* The hubs beside a source that have not pushed yet, by degree. A key holds the degree in its upper half and the node
 * in its lower, and `number` is the term. */
typedef struct {
    const ew_keyed *next, *end;
    double sum;       /* of the most that each can add */
    uint64_t entries; /* in their rows */
} hubs;

static inline ew_link link_of(const ew_candidate_search *f, ew_node u, ew_node v, double sum) {
    return (ew_link){ew_overlap_score(f->query.metric, sum, ew_degree(f->graph, u), ew_degree(f->graph, v)), u, v};
}

/* No candidate of u whose sum is below this can score as much as `threshold`. */
static double min_sum_for(const ew_candidate_search *f, ew_node u, double threshold) {
    const ew_link_metric_info *metric = &ew_link_metrics[f->query.metric];
    threshold = EW_MAX(threshold, f->query.min_score) * (1 - ROUNDING);
    return metric->min_sum ? metric->min_sum(threshold, ew_degree(f->graph, u)) : threshold;
}

/* A hub adds its term to the sum of each of its neighbours, times the entry's value if there are values. */
static inline double added_by(const ew_candidate_search *f, const ew_keyed *hub, ew_node v) {
    const ew_graph *g = f->graph;
    uint64_t at = ew_entry_from(g, (ew_node)hub->key, v);
    return at < g->offsets[(ew_node)hub->key + 1] && g->targets[at] == v ? hub->number * ew_value(g, at) : 0;
}

static double most_added_by(const ew_candidate_search *f, const ew_keyed *hub) {
    uint64_t first = f->graph->offsets[(ew_node)hub->key];
    return f->unit ? hub->number * f->unit->values[first + f->unit->by_value[first]] : hub->number;
}

/* Whether no candidate of u could be kept, even one that shared all its neighbours. */
static bool is_hopeless(const ew_candidate_search *f, ew_node u, double min_sum) {
    const ew_graph *g = f->graph;
    double sum = 0;
    for (const ew_node *a = ew_neighbors(g, u), *end = a + ew_degree(g, u); a < end && sum < min_sum; a++)
        sum += ew_degree(g, *a) > 1 ? ew_overlap_term(f->query.metric, ew_degree(g, *a)) : 0;
    return sum < min_sum;
}

/* Pushes from all neighbours but the hubs, which it lists. A search that samples rows has no hubs. */
static ew_status push_short_rows(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u, hubs *h) {
    const ew_graph *g = f->graph;
    *h = (hubs){0};
    w->hubs.size = 0;
    ew_accumulator_next_step(w->accumulator);
    for (const ew_node *a = ew_neighbors(g, u), *end = a + ew_degree(g, u); a < end; a++) {
        uint64_t degree = ew_degree(g, *a);
        double term = f->unit ? f->unit->mirrored[a - g->targets] : ew_overlap_term(f->query.metric, (double)degree);
        if (degree >= HUB_DEGREE && !f->query.max_row) {
            ew_keyed hub = {degree << 32 | *a, .number = term};
            EW_PUSH(f->task, &w->hubs, ew_keyed, hub);
            h->sum += most_added_by(f, &hub);
            h->entries += degree;
        } else if (degree > 1) {
            EW_TRY(ew_push_sum(f->task, w->accumulator, *a, term));
        }
    }
    EW_TRY(ew_buffer_reserve(f->task, &w->hubs, w->hubs.size));
    ew_keyed *listed = w->hubs.data;
    size_t count = w->hubs.size / sizeof *listed;
    ew_sort_keyed(listed, count, listed + count);
    h->next = listed;
    h->end = listed + count;
    return EW_OK;
}

/* Offers the nodes reached, with what the hubs add to their sums. Sums below *min_sum are passed over, and it rises as
 * better links are kept. */
static ew_status offer_reached(const ew_candidate_search *f, ew_candidate_slot *w, ew_top_k *best, ew_node u, hubs h,
                               double *min_sum) {
    const ew_sparse_vector sums = w->accumulator->current;
    double needed = *min_sum - h.sum;
    for (const ew_node *v = sums.nodes; v < sums.nodes + sums.count; v++) {
        double sum = sums.at[*v].sum;
        if (sum < needed)
            continue;
        for (const ew_keyed *hub = h.next; hub < h.end; hub++)
            sum += added_by(f, hub, *v);
        ew_link link = link_of(f, u, *v, sum);
        if (ew_is_good_enough(f, best, link)) {
            EW_TRY(ew_offer(f, best, link));
            *min_sum = EW_MAX(*min_sum, min_sum_for(f, u, ew_threshold_score(best)));
            needed = *min_sum - h.sum;
        }
    }
    return ew_check_after(f->task, &w->accumulator->unchecked, sums.count);
}

/* Whether the rows dwarf what is reached, and many nodes are likely to be in all of them. */
static bool are_worth_merging(const ew_candidate_search *f, hubs h, uint64_t reached) {
    size_t count = (size_t)(h.end - h.next);
    if (count == 0 || count > (f->unit ? 1 : MAX_MERGED) || h.entries <= HUB_RATIO * count * reached)
        return false;
    double in_all = f->graph->n;
    for (const ew_keyed *hub = h.next; hub < h.end; hub++)
        in_all *= (double)(hub->key >> 32) / f->graph->n;
    return count == 1 || in_all >= PLENTY * (double)f->query.top;
}

/* Pushes from the hubs until the rest are too few to matter. To know that, it needs a threshold before the scores are
 * complete: sums only grow, so the top k by the sums so far give a lower bound. That trial is repeated each time the
 * nodes reached have doubled. A search for the best overall has its threshold from earlier sources. */
static ew_status push_hubs(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u, hubs *h, double *min_sum) {
    for (uint64_t tried = 0; h->next < h->end; h->next++) {
        uint64_t reached = w->accumulator->current.count;
        if (are_worth_merging(f, *h, reached))
            break;
        if (!f->query.overall && h->entries > reached && reached > 2 * tried) {
            ew_top_k_clear(&w->trial);
            EW_TRY(offer_reached(f, w, &w->trial, u, (hubs){0}, min_sum));
            tried = reached;
        }
        if (MARGIN * h->sum < *min_sum)
            break;
        EW_TRY(ew_push_sum(f->task, w->accumulator, (ew_node)h->next->key, h->next->number));
        h->sum = h->next + 1 < h->end ? h->sum - most_added_by(f, h->next) : 0;
        h->entries -= h->next->key >> 32;
    }
    return EW_OK;
}

/* Rows are in this order, in which nodes of equal sums stand best first. */
static inline uint64_t rank_of(const ew_candidate_search *f, ew_node v) {
    return (f->rows_by_degree ? (uint64_t)ew_degree(f->graph, v) << 32 : 0) | v;
}

/* What is left to read of a hub's row. */
typedef struct {
    const ew_node *at, *end;
    double term;
} cursor;

static void skip_to_rank(const ew_candidate_search *f, cursor *c, uint64_t rank) {
    for (const ew_node *end = c->end; c->at < end;) {
        const ew_node *middle = c->at + (end - c->at) / 2;
        if (rank_of(f, *middle) < rank)
            c->at = middle + 1;
        else
            end = middle;
    }
}

/* Offers the nodes that share only these hubs with u. It reads their rows side by side, until not even a node in all of
 * them could be kept. Otherwise each neighbour of a hub with few other candidates would read the whole row, which is
 * quadratic. */
static ew_status offer_merged(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u, hubs h) {
    const ew_node *rows = f->rows_by_degree ? f->rows_by_degree : f->graph->targets;
    cursor cursors[MAX_MERGED], *last = cursors;
    for (const ew_keyed *hub = h.next; hub < h.end; hub++) {
        const uint64_t *offsets = f->graph->offsets + (ew_node)hub->key;
        *last++ = (cursor){rows + offsets[0], rows + offsets[1], hub->number};
    }
    for (;;) {
        uint64_t first = UINT64_MAX;
        double max_sum = 0, sum = 0;
        for (const cursor *c = cursors; c < last; c++)
            if (c->at < c->end) {
                first = EW_MIN(first, rank_of(f, *c->at));
                max_sum += c->term;
            }
        ew_node v = (ew_node)first;
        if (first == UINT64_MAX || !ew_is_good_enough(f, &w->best, link_of(f, u, v, max_sum)))
            return EW_OK;
        /* A node is in no more rows than it has neighbours, which may rule out the rest of its degree. */
        uint64_t degree = ew_degree(f->graph, v);
        bool too_few = f->rows_by_degree && !ew_is_good_enough(f, &w->best, link_of(f, u, v, (double)degree));
        for (cursor *c = cursors; c < last; c++)
            if (too_few) {
                skip_to_rank(f, c, (degree + 1) << 32);
            } else if (c->at < c->end && *c->at == v) {
                sum += c->term;
                c->at++;
            }
        if (!too_few && w->accumulator->current.at[v].count == 0 &&
            ew_is_good_enough(f, &w->best, link_of(f, u, v, sum)))
            EW_TRY(ew_offer(f, &w->best, link_of(f, u, v, sum)));
        EW_TRY(ew_check_after(f->task, &w->accumulator->unchecked, 0));
    }
}

/* The same for one hub whose entries have values. */
static ew_status offer_by_value(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u, const ew_keyed *hub) {
    const uint64_t *offsets = f->graph->offsets + (ew_node)hub->key;
    for (uint64_t rank = offsets[0]; rank < offsets[1]; rank++) {
        uint64_t at = offsets[0] + f->unit->by_value[rank];
        ew_link link = link_of(f, u, f->graph->targets[at], hub->number * f->unit->values[at]);
        if (!ew_is_good_enough(f, &w->best, link))
            break;
        if (w->accumulator->current.at[link.target].count == 0)
            EW_TRY(ew_offer(f, &w->best, link));
        EW_TRY(ew_check_after(f->task, &w->accumulator->unchecked, 0));
    }
    return EW_OK;
}

ew_status ew_offer_overlaps(const ew_candidate_search *f, ew_candidate_slot *w, ew_node u) {
    double min_sum = min_sum_for(f, u, ew_threshold_score(&w->best));
    hubs h;
    if (is_hopeless(f, u, min_sum))
        return EW_OK;
    EW_TRY(push_short_rows(f, w, u, &h));
    EW_TRY(push_hubs(f, w, u, &h, &min_sum));
    EW_TRY(offer_reached(f, w, &w->best, u, h, &min_sum));
    if (!are_worth_merging(f, h, w->accumulator->current.count))
        return EW_OK;
    return f->unit ? offer_by_value(f, w, u, h.next) : offer_merged(f, w, u, h);
}
