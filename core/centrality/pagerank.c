/* Power iteration in which each node pulls from its in-neighbours, so that a score has one writer and one order of
 * addition. A round shrinks the error by `damping` at least, so the last change bounds what is left.
 *
 * On an undirected graph conjugate gradients get there in far fewer rounds, and the power iteration only confirms it.
 */
#include "core/centrality/pagerank.h"

#include <assert.h>

#include <math.h>

#include "core/base/memory.h"
#include "core/centrality/conjugate_gradients.h"
#include "core/graph/degree.h"
#include "core/linalg/spmv.h"

enum { MAX_ROUNDS = 100000, NODES_PER_PIECE = 1 << 13 };
static const double TOLERANCE = 1e-10, ROUNDING = 1e-14;
static const double STALLED_TOLERANCE = 1e-7; /* what will do if rounding stands in the way */

typedef struct {
    double error;         /* by how much the scores miss their equations */
    long double followed; /* the score that is not at a dead end */
} totals;

typedef struct {
    const ew_graph *reversed;
    double *strength;
    const double *preference; /* NULL if every node has 1 */
    double damping, jump;     /* the second is what a preference of 1 gets */
    double tolerance;         /* for the error */
    double *score;
    double guessed; /* the sum of the guess that `score` starts with; 0 if there is none */
    double *shares; /* what a node sends along an edge of weight 1 */
    double *next;   /* the shares of the next round */
    double *residual;
    ew_pieces rows, nodes; /* for the loops that read edges, and for the others */
    totals *partial;
} iteration;

static double jump_to(const iteration *it, ew_node v) {
    return it->preference ? it->jump * it->preference[v] : it->jump;
}

/* Runs a loop, and adds up its pieces' totals in order. */
static ew_status run_and_sum(ew_task *t, iteration *it, ew_pieces pieces, void (*run)(void *, ew_piece), totals *all) {
    EW_TRY(ew_for(t, pieces, run, it));
    *all = (totals){0};
    for (const totals *part = it->partial; part < it->partial + pieces.count; part++)
        *all = (totals){all->error + part->error, all->followed + part->followed};
    return EW_OK;
}

/* The error falls geometrically, so its logarithm measures the progress. */
static ew_status report_progress(ew_task *t, const iteration *it, double error) {
    return ew_progress(t, log(fmax(error, it->tolerance)) / log(it->tolerance));
}

/* Conjugate gradients start from no scores. An isolated node has its own at once, and takes no part in them. */
static void start_at_jump(void *context, ew_piece piece) {
    const iteration *it = context;
    for (ew_node v = piece.begin; v < piece.end; v++) {
        bool takes_part = it->residual && it->strength[v] > 0;
        it->score[v] = takes_part ? 0 : jump_to(it, v);
        if (takes_part)
            it->residual[v] = jump_to(it, v);
    }
}

/* Scales the guess to add up to 1, and computes the shares from which its residual follows. */
static void start_at_guess(void *context, ew_piece piece) {
    const iteration *it = context;
    for (ew_node v = piece.begin; v < piece.end; v++) {
        it->score[v] = it->residual && it->strength[v] == 0 ? jump_to(it, v) : it->score[v] / it->guessed;
        it->shares[v] = it->strength[v] > 0 ? it->score[v] / it->strength[v] : 0;
    }
}

static void residual_of_guess(void *context, ew_piece piece) {
    const iteration it = *(iteration *)context;
    for (ew_node v = piece.begin; v < piece.end; v++) {
        double followed = it.damping * ew_spmv_row(it.reversed, NULL, it.shares, v, EW_ROWS_IN_ORDER);
        it.residual[v] = followed + jump_to(&it, v) - it.score[v];
    }
}

/* Without a guess, the first step is chosen to give each component its whole score, which removes the error along the
 * eigenvector that would converge most slowly. */
static ew_status solve_undirected(ew_task *t, iteration *it) {
    if (it->guessed > 0)
        EW_TRY(ew_for(t, it->rows, residual_of_guess, it));
    return ew_conjugate_gradients(t, &(ew_walk_equations){it->reversed, it->strength, it->damping, it->score,
                                                          it->residual, .direction = it->shares, .product = it->next,
                                                          .first_step = it->guessed > 0 ? 0 : 1 / (1 - it->damping),
                                                          .tolerance = it->tolerance / 2, .max_rounds = MAX_ROUNDS});
}

static inline void set_score(const iteration *it, ew_node v, double score, totals *sum) {
    sum->error += fabs(score - it->score[v]);
    it->score[v] = score;
    if (it->strength[v] > 0) {
        it->next[v] = score / it->strength[v];
        sum->followed += score;
    }
}

/* Computes the first shares from the scores. It clamps those to [0, 1], since conjugate gradients may leave one that is
 * nearly 0 just below it. */
static void start_shares(void *context, ew_piece piece) {
    const iteration it = *(iteration *)context;
    totals sum = {0};
    for (ew_node v = piece.begin; v < piece.end; v++)
        set_score(&it, v, it.score[v] > 0 ? EW_MIN(it.score[v], 1) : 0, &sum);
    it.partial[piece.index] = sum;
}

static void pull(void *context, ew_piece piece) {
    const iteration it = *(iteration *)context;
    totals sum = {0};
    for (ew_node v = piece.begin; v < piece.end; v++)
        set_score(&it, v, it.damping * ew_spmv_row(it.reversed, NULL, it.shares, v, EW_ROWS_IN_ORDER) + jump_to(&it, v),
                  &sum);
    it.partial[piece.index] = sum;
}

/* If the change fails to shrink, it is all rounding, and more rounds would not help. */
static ew_status power_iteration(ew_task *t, iteration *it, double sources) {
    totals all;
    EW_TRY(run_and_sum(t, it, it->nodes, start_shares, &all));
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double before = round ? all.error : INFINITY;
        it->jump = (double)(1 - it->damping * all.followed) / sources;
        EW_SWAP(it->shares, it->next);
        EW_TRY(run_and_sum(t, it, it->rows, pull, &all));
        if (all.error <= it->tolerance || (all.error >= before && all.error <= STALLED_TOLERANCE * (1 - it->damping)))
            return EW_OK;
        EW_TRY(report_progress(t, it, all.error));
    }
    return ew_fail_param(t, EW_UNDEFINED, "damping", "PageRank has not converged after %d rounds. Lower damping.",
                         MAX_ROUNDS);
}

static ew_status solve(ew_task *t, const ew_graph *g, iteration *it) {
    long double linked = 0, isolated = 0; /* the preferences of the nodes with edges, and of the others */
    for (ew_node u = 0; u < g->n; u++) {
        if (ew_degree(g, u) > 0)
            EW_TRY(ew_check_divisible(t, it->strength[u]));
        double preference = it->preference ? it->preference[u] : 1;
        *(ew_degree(g, u) > 0 ? &linked : &isolated) += preference;
    }
    double sources = (double)(linked + isolated);
    it->jump = 1 / (g->directed ? sources : (double)isolated + (double)linked / (1 - it->damping));
    EW_TRY(ew_for(t, it->nodes, it->guessed > 0 ? start_at_guess : start_at_jump, it));
    if (!g->directed)
        EW_TRY(solve_undirected(t, it));
    return power_iteration(t, it, sources);
}

ew_status ew_pagerank_from(ew_task *t, const ew_graph *g, const ew_graph *reversed, double damping,
                           const double *preference, double *score) {
    assert(reversed->n == g->n && damping >= 0 && damping < 1);
    ew_scope scope = ew_scope_open(t);
    iteration it = {.reversed = reversed,
                    .preference = preference,
                    .damping = damping,
                    .tolerance = fmax(TOLERANCE * (1 - damping), ROUNDING),
                    .score = score,
                    .rows = ew_pieces_by_entries(reversed),
                    .nodes = ew_pieces_of(g->n, NODES_PER_PIECE)};
    EW_NEW(t, it.strength, g->n);
    EW_NEW(t, it.shares, g->n);
    EW_NEW(t, it.next, g->n);
    EW_NEW(t, it.partial, EW_MAX(it.rows.count, it.nodes.count));
    if (!g->directed)
        EW_NEW(t, it.residual, g->n);
    for (ew_node u = 0; u < g->n; u++)
        it.guessed += score[u];
    EW_TRY(ew_add_strengths(t, g, it.strength));
    EW_TRY(solve(t, g, &it));
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_pagerank(ew_task *t, const ew_graph *g, const ew_graph *reversed, double damping, const double *preference,
                      double *score) {
    memset(score, 0, g->n * sizeof *score);
    return ew_pagerank_from(t, g, reversed, damping, preference, score);
}
