/* Nearly every read of a ledger misses the cache. So edges are taken in tiles, and each step is made for the whole tile
 * before the next, which lets the reads overlap. */
#include "core/learn/features/history_features.h"

#include <float.h>

#include "core/base/parallel.h"
#include "core/table/time_span.h"

enum { TILE = 128, EDGES_A_PIECE = 8 * TILE };

typedef enum { SOURCE_OUT, SOURCE_IN, TARGET_OUT, TARGET_IN, PAIR, REVERSE, RUNS } run_kind;
static const char *const RUN_NAMES[] = {"source_out", "source_in", "target_out", "target_in", "pair", "reverse"};

typedef enum { COUNT, PARTNERS, IDLE, AGE, SUM, MEAN, LAST, RATIO } figure;
static const char *const FIGURE_NAMES[] = {"count", "partners", "idle", "age", "sum", "mean", "last", "ratio"};

enum { ENDS = (1 << PAIR) - 1, OWN_ENDS = 1 << SOURCE_OUT | 1 << TARGET_IN, ALL = (1 << RUNS) - 1 };
enum { OF_EDGES, OF_AMOUNTS, OF_LABELS };

/* The runs that have each figure over the whole past, and those that have it in every window. */
static const struct {
    figure figure;
    int of;
    unsigned whole, windowed;
} FIGURES[] = {
    {COUNT, OF_EDGES, ALL, ENDS | 1 << PAIR},
    {PARTNERS, OF_EDGES, ENDS, OWN_ENDS},
    {IDLE, OF_EDGES, ALL},
    {AGE, OF_EDGES, ENDS},
    {SUM, OF_AMOUNTS, 0, ENDS},
    {MEAN, OF_AMOUNTS, ENDS},
    {RATIO, OF_AMOUNTS, ALL},
    {LAST, OF_AMOUNTS, 1 << SOURCE_OUT | 1 << SOURCE_IN},
    {SUM, OF_LABELS, ENDS, ENDS},
    {MEAN, OF_LABELS, ALL, OWN_ENDS},
    {LAST, OF_LABELS, ALL},
};

/* Places in a run: one for the start of each window, and then these. A figure covers the entries from one up to NOW. */
enum { BEGIN = EW_MAX_HISTORY_WINDOWS, LATEST, NOW, MARKS };

typedef struct {
    run_kind run;
    figure figure;
    unsigned measure, from;
    float *values;
} feature;

/* The past of an edge is what is stored and what was added. A partner that both have met counts in each, so the third
 * part holds those meetings, and is subtracted. */
enum { STORED, ADDED, TWICE, PARTS };

typedef struct {
    const ew_edge_history *history;
    const ew_node *sources, *targets; /* of the edges, as that history numbers them */
} part;

typedef struct {
    const ew_edge_history_spec *spec;
    const ew_dated_edges *edges;
    part parts[PARTS];
    unsigned part_count;
    feature *features; /* run by run */
    size_t feature_count;
} description;

/* One run of each edge of a tile, as it stood at some moment. */
typedef struct {
    size_t size;
    unsigned parts;
    const ew_ledger *ledgers[PARTS];
    uint32_t marks[PARTS][MARKS][TILE];
    double latest[TILE]; /* the time of the entries from LATEST on; -infinity if there are none */
} snapshot;

/* For each i, the first place from low[i] up to high[i] whose key is not below bounds[i]. */
static void search(const double *keys, const uint32_t *low, const uint32_t *high, const double *bounds, size_t size,
                   uint32_t *found) {
    uint32_t lengths[TILE], open[TILE + 1];
    size_t count = 0;
    for (uint32_t i = 0; i < size; i++) {
        lengths[i] = high[i] - low[i];
        found[i] = low[i];
        open[count] = i;
        count += lengths[i] > 0;
    }
    for (size_t left = 0; count > 0; count = left, left = 0)
        for (size_t k = 0; k < count; k++) {
            uint32_t i = open[k], half = lengths[i] / 2;
            found[i] += (lengths[i] - half) & -(uint32_t)(keys[found[i] + half] < bounds[i]);
            lengths[i] = half;
            __builtin_prefetch(keys + found[i] + half / 2);
            open[left] = i;
            left += half > 0;
        }
}

/* Sets BEGIN and NOW to the two ends of each whole run. */
static void find_runs(const part *p, run_kind run, size_t first, size_t size, const ew_ledger **ledger,
                      uint32_t marks[MARKS][TILE]) {
    const ew_edge_history *h = p->history;
    bool of_source = run == SOURCE_OUT || run == SOURCE_IN || run == PAIR;
    const ew_node *own = (of_source ? p->sources : p->targets) + first;
    const ew_node *other = (of_source ? p->targets : p->sources) + first;
    *ledger = run >= PAIR ? &h->pairs : run == SOURCE_OUT || run == TARGET_OUT ? &h->out : &h->in;
    for (size_t i = 0; i < size; i++) {
        marks[BEGIN][i] = own[i] == EW_NONE ? 0 : (*ledger)->first[own[i]];
        marks[NOW][i] = own[i] == EW_NONE ? 0 : (*ledger)->first[own[i] + 1];
    }
    if (run < PAIR)
        return;
    double bounds[TILE];
    for (size_t i = 0; i < size; i++)
        bounds[i] = other[i];
    search(h->pair_target, marks[BEGIN], marks[NOW], bounds, size, marks[BEGIN]);
    for (size_t i = 0; i < size; i++) { /* most pairs are new, and need no second search */
        bool is_new = marks[BEGIN][i] == marks[NOW][i] || h->pair_target[marks[BEGIN][i]] != bounds[i]++;
        marks[NOW][i] = is_new ? marks[BEGIN][i] : marks[NOW][i];
    }
    search(h->pair_target, marks[BEGIN], marks[NOW], bounds, size, marks[NOW]);
}

static void mark_latest(snapshot *s) {
    unsigned parts = EW_MIN(s->parts, TWICE);
    for (size_t i = 0; i < s->size; i++)
        s->latest[i] = -INFINITY;
    for (unsigned p = 0; p < parts; p++)
        for (size_t i = 0; i < s->size; i++)
            if (s->marks[p][NOW][i] > s->marks[p][BEGIN][i])
                s->latest[i] = EW_MAX(s->latest[i], s->ledgers[p]->time[s->marks[p][NOW][i] - 1]);
    for (unsigned p = 0; p < parts; p++) {
        const double *time = s->ledgers[p]->time;
        uint32_t(*marks)[TILE] = s->marks[p];
        for (size_t i = 0; i < s->size; i++) { /* without a tie, at most one entry is left to search */
            bool untied = marks[NOW][i] - marks[BEGIN][i] > 1 && time[marks[NOW][i] - 2] < s->latest[i];
            marks[LATEST][i] = untied ? marks[NOW][i] - 1 : marks[BEGIN][i];
        }
        search(time, marks[LATEST], marks[NOW], s->latest, s->size, marks[LATEST]);
    }
}

/* Moves NOW back to the end of the entries that are earlier than each time, by `delay` at least, and sets the rest. */
static void rewind_to(const ew_edge_history_spec *spec, const double *times, double delay, snapshot *s) {
    double bounds[TILE];
    for (size_t i = 0; i < s->size; i++)
        bounds[i] = !isfinite(times[i]) ? -INFINITY
                    : delay > 0         ? fmin(nextafter(times[i] - delay, INFINITY), times[i])
                                        : times[i];
    for (unsigned p = 0; p < s->parts; p++)
        search(s->ledgers[p]->time, s->marks[p][BEGIN], s->marks[p][NOW], bounds, s->size, s->marks[p][NOW]);
    for (unsigned w = spec->window_count, outer = BEGIN; w-- > 0; outer = w) {
        for (size_t i = 0; i < s->size; i++)
            bounds[i] = times[i] - delay - spec->windows[w];
        for (unsigned p = 0; p < s->parts; p++)
            search(s->ledgers[p]->time, s->marks[p][outer], s->marks[p][NOW], bounds, s->size, s->marks[p][w]);
    }
    mark_latest(s);
}

/* What a run has totalled before a place. At its beginning this reads the ledger's first entry, which is in the cache,
 * and multiplies it by 0, to spare a branch. */
static inline uint32_t count_before(const uint32_t *totals, uint32_t begin, uint32_t at) {
    uint32_t mask = -(uint32_t)(at > begin);
    return totals[(at - 1) & mask] & mask;
}

static inline double sum_before(const double *totals, uint32_t begin, uint32_t at) {
    static const double FACTORS[] = {0, 1};
    return totals[(at - 1) & -(uint32_t)(at > begin)] * FACTORS[at > begin];
}

/* The entries of one part from a mark up to NOW; or, given totals, what those gain there. */
static void add_counts(const snapshot *s, unsigned p, unsigned from, const uint32_t *totals, double sign, double *sum) {
    const uint32_t *begin = s->marks[p][BEGIN], *low = s->marks[p][from], *high = s->marks[p][NOW];
    for (size_t i = 0; !totals && i < s->size; i++)
        sum[i] += high[i] - low[i];
    for (size_t i = 0; totals && i < s->size; i++)
        sum[i] += sign * (count_before(totals, begin[i], high[i]) - count_before(totals, begin[i], low[i]));
}

static void add_sums(const snapshot *s, unsigned p, unsigned from, const double *totals, double *sum) {
    const uint32_t *begin = s->marks[p][BEGIN], *low = s->marks[p][from], *high = s->marks[p][NOW];
    for (size_t i = 0; i < s->size; i++)
        sum[i] += sum_before(totals, begin[i], high[i]) - sum_before(totals, begin[i], low[i]);
}

static void find_means(const snapshot *s, const feature *f, double *means) {
    double known[TILE] = {0};
    for (unsigned p = 0; p < EW_MIN(s->parts, TWICE); p++) {
        add_sums(s, p, f->from, s->ledgers[p]->sum[f->measure], means);
        add_counts(s, p, f->from, s->ledgers[p]->known[f->measure], 1, known);
    }
    for (size_t i = 0; i < s->size; i++)
        means[i] /= known[i];
}

static void find_ages(const snapshot *s, const double *times, double *ages) {
    for (size_t i = 0; i < s->size; i++)
        ages[i] = -INFINITY;
    for (unsigned p = 0; p < EW_MIN(s->parts, TWICE); p++)
        for (size_t i = 0; i < s->size; i++)
            if (s->marks[p][NOW][i] > s->marks[p][BEGIN][i])
                ages[i] = EW_MAX(ages[i], times[i] - s->ledgers[p]->time[s->marks[p][BEGIN][i]]);
}

static void find_feature(const snapshot *s, const feature *f, const ew_dated_edges *edges, size_t first) {
    const double *times = edges->times + first;
    double values[TILE] = {0};
    switch (f->figure) {
    case COUNT:
        for (unsigned p = 0; p < EW_MIN(s->parts, TWICE); p++)
            add_counts(s, p, f->from, NULL, 1, values);
        break;
    case PARTNERS:
        for (unsigned p = 0; p < s->parts; p++)
            add_counts(s, p, f->from, s->ledgers[p]->partners, p == TWICE ? -1 : 1, values);
        break;
    case IDLE:
        for (size_t i = 0; i < s->size; i++)
            values[i] = times[i] - s->latest[i];
        break;
    case AGE: find_ages(s, times, values); break;
    case SUM:
        for (unsigned p = 0; p < EW_MIN(s->parts, TWICE); p++)
            add_sums(s, p, f->from, s->ledgers[p]->sum[f->measure], values);
        break;
    case MEAN:
    case LAST: find_means(s, f, values); break;
    case RATIO:
        find_means(s, f, values);
        for (size_t i = 0; i < s->size; i++)
            values[i] = edges->values[f->measure][first + i] / fabs(values[i]);
        break;
    }
    for (size_t i = 0; i < s->size; i++) {
        float value = (float)values[i];
        f->values[first + i] = fabsf(value) <= FLT_MAX ? value : NAN;
    }
}

static bool is_of_label(const ew_edge_history_spec *spec, const feature *f) {
    return f->figure >= SUM && f->measure >= spec->amounts;
}

static void describe_tile(const description *d, size_t first, size_t size) {
    const ew_edge_history_spec *spec = d->spec;
    const feature *f = d->features, *end = f + d->feature_count;
    snapshot s;
    s.size = size;
    s.parts = d->part_count;
    for (run_kind run = 0; run < RUNS; run++) {
        for (unsigned p = 0; p < s.parts; p++)
            find_runs(&d->parts[p], run, first, size, &s.ledgers[p], s.marks[p]);
        rewind_to(spec, d->edges->times + first, 0, &s);
        for (; f < end && f->run == run && !is_of_label(spec, f); f++)
            find_feature(&s, f, d->edges, first);
        if (spec->label_delay > 0)
            rewind_to(spec, d->edges->times + first, spec->label_delay, &s);
        for (; f < end && f->run == run; f++)
            find_feature(&s, f, d->edges, first);
    }
}

static void describe_edges(void *context, ew_piece piece) {
    for (size_t first = piece.begin; first < piece.end; first += TILE)
        describe_tile(context, first, EW_MIN(piece.end - first, TILE));
}

static ew_status add_feature(ew_task *t, const ew_edge_history_spec *spec, feature f, ew_buffer *features,
                             ew_table *table) {
    bool measured = f.figure >= SUM, windowed = f.from < BEGIN;
    const char *window = windowed ? ew_format_span(t, spec->windows[f.from], spec->ticks_a_second) : "";
    const char *name = window ? ew_format(t, "%s_%s%s%s%s%s", RUN_NAMES[f.run], measured ? spec->names[f.measure] : "",
                                          measured ? "_" : "", FIGURE_NAMES[f.figure], windowed ? "_" : "", window)
                              : NULL;
    if (!name || !(f.values = ew_table_add_scalars(t, table, name, EW_F32)))
        return ew_failure(t);
    return ew_buffer_add(t, features, &f, sizeof f);
}

static ew_status add_features_of(ew_task *t, const ew_edge_history_spec *spec, run_kind run, ew_buffer *features,
                                 ew_table *table) {
    for (size_t i = 0; i < EW_COUNT(FIGURES); i++) {
        int of = FIGURES[i].of;
        unsigned end = of == OF_EDGES ? 1 : of == OF_AMOUNTS ? spec->amounts : spec->measures;
        for (unsigned m = of == OF_LABELS ? spec->amounts : 0; m < end; m++) {
            feature f = {run, FIGURES[i].figure, m, FIGURES[i].figure == LAST ? LATEST : BEGIN};
            if (FIGURES[i].whole >> run & 1)
                EW_TRY(add_feature(t, spec, f, features, table));
            for (f.from = 0; FIGURES[i].windowed >> run & 1 && f.from < spec->window_count; f.from++)
                EW_TRY(add_feature(t, spec, f, features, table));
        }
    }
    return EW_OK;
}

static ew_status add_time_of_day(ew_task *t, double ticks_a_second, const double *times, ew_table *table) {
    double hour = 3600 * ticks_a_second, day = 24 * hour;
    float *hours = ew_table_add_scalars(t, table, "time_of_day", EW_F32);
    if (!hours)
        return ew_failure(t);
    for (size_t row = 0; row < table->rows; row++)
        hours[row] = (float)((times[row] - floor(times[row] / day) * day) / hour);
    return EW_OK;
}

static ew_status describe(ew_task *t, description d, ew_table *table) {
    ew_buffer features = {0};
    for (run_kind run = 0; run < RUNS; run++)
        EW_TRY(add_features_of(t, d.spec, run, &features, table));
    d.features = features.data;
    d.feature_count = features.size / sizeof(feature);
    if (d.spec->ticks_a_second > 0)
        EW_TRY(add_time_of_day(t, d.spec->ticks_a_second, d.edges->times, table));
    return ew_for(t, ew_pieces_of(d.edges->count, EDGES_A_PIECE), describe_edges, &d);
}

ew_status ew_history_features(ew_task *t, const ew_edge_history_spec *spec, const ew_edge_history *history,
                              const ew_dated_edges *edges, ew_table *table) {
    return describe(t, (description){spec, edges, {{history, edges->sources, edges->targets}}, 1}, table);
}

ew_status ew_added_edge_features(ew_task *t, const ew_edge_history_spec *spec, const ew_edge_history *history,
                                 const ew_added_edges *added, ew_table *table) {
    const ew_dated_edges *edges = &added->edges;
    ew_edge_history among, twice;
    ew_node *sources, *targets;
    double *met_twice;
    EW_NEW(t, sources, edges->count);
    EW_NEW(t, targets, edges->count);
    EW_NEW(t, met_twice, edges->count);
    for (size_t i = 0; i < edges->count; i++) {
        sources[i] = added->stored[edges->sources[i]];
        targets[i] = added->stored[edges->targets[i]];
        double met = ew_first_contact(history, sources[i], targets[i]);
        met_twice[i] = isfinite(met) && isfinite(edges->times[i]) ? EW_MAX(met, edges->times[i]) : NAN;
    }
    EW_TRY(ew_edge_history_build(t, edges, &among));
    EW_TRY(ew_edge_history_build(
        t, &(ew_dated_edges){edges->count, edges->nodes, edges->sources, edges->targets, met_twice}, &twice));
    description d = {spec,
                     edges,
                     {[STORED] = {history, sources, targets},
                      [ADDED] = {&among, edges->sources, edges->targets},
                      [TWICE] = {&twice, edges->sources, edges->targets}},
                     PARTS};
    return describe(t, d, table);
}
