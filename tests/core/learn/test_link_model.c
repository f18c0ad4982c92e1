/* Fitting a link model, and keeping it by the names of its metrics. */
#include "core/base/random.h"
#include "core/learn/tasks/link_blend.h"
#include "core/learn/tasks/link_mix.h"
#include "tests/support/unit.h"

/* Jaccard tells every link from every non-edge, but one huge value hides that from a linear fit. */
static void a_model_gives_way_to_a_better_metric(void **state) {
    enum { PAIRS = 200, LINKS = PAIRS / 2 };
    ew_task *t = *state;
    ew_random random = ew_random_stream(0, 0);
    double sure[PAIRS], noisy[PAIRS], *odds;
    for (size_t i = 0; i < PAIRS; i++) {
        sure[i] = i == 0 ? 1000 : i < LINKS;
        noisy[i] = (i < LINKS) + random_normal(&random);
    }
    ew_link_model model = {{2, {EW_JACCARD, EW_KATZ}}};
    ew_pair_measures measures = {{PAIRS}, {[EW_JACCARD] = sure, [EW_KATZ] = noisy}};
    ew_ranking ranking;
    assert_ok(ew_link_linear_fit(t, &model, &measures, LINKS));
    assert_int_equal(model.metrics.count, 1);
    assert_int_equal(model.metrics.at[0], EW_JACCARD);
    assert_ok(ew_link_model_score(t, &model, &measures, &odds));
    assert_ok(ew_rank_links(t, odds, PAIRS, LINKS, &ranking));
    assert_close(ranking.auc, 1, 0);
}

/* The metrics are not in the order of their table, as they would not be once a later release had changed it. */
static void a_stored_model_follows_the_names_of_its_metrics(void **state) {
    enum { PAIRS = 200, LINKS = PAIRS / 2 };
    ew_task *t = *state;
    ew_random random = ew_random_stream(0, 0);
    double weak[PAIRS], strong[PAIRS], *odds, *again;
    for (size_t i = 0; i < PAIRS; i++) {
        weak[i] = (i < LINKS) + random_normal(&random);
        strong[i] = 1.5 * (i < LINKS) + random_normal(&random);
    }
    ew_link_model model = {{2, {EW_KATZ, EW_JACCARD}}, .effort = 64, .paths_digits = 2, .op = EW_L2}, loaded;
    ew_pair_measures measures = {{PAIRS}, {[EW_JACCARD] = weak, [EW_KATZ] = strong}};
    ew_model stored;
    ew_strings names;
    assert_ok(ew_link_linear_fit(t, &model, &measures, LINKS));
    assert_ok(ew_model_new(t, EW_MODEL_VERSION, &stored));
    assert_ok(ew_link_model_save(t, &model, stored));
    assert_ok(ew_model_get_strings(t, stored, "metrics", &names));
    assert_int_equal(names.count, 2);
    assert_string_equal(ew_string(&names, 0).bytes, "katz");

    assert_ok(ew_link_model_load(t, stored, &loaded));
    assert_true(loaded.effort == 64 && loaded.paths_digits == 2 && loaded.op == EW_L2 && !loaded.contiguous);
    assert_ok(ew_link_model_score(t, &model, &measures, &odds));
    assert_ok(ew_link_model_score(t, &loaded, &measures, &again));
    assert_memory_equal(odds, again, PAIRS * sizeof *odds);

    assert_ok(ew_model_put_text(t, stored, "metrics", "salton"));
    assert_refused(ew_link_model_load(t, stored, &loaded), EW_INTERNAL, "unknown");
}

/* Every fifth of `count` pairs is for validation. */
static ew_examples split_pairs(ew_task *t, size_t count, size_t links) {
    ew_examples e;
    assert_ok(ew_link_pair_examples(t, count, links, &e));
    e.val.items = must_alloc(t, count, sizeof *e.val.items);
    e.train.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        ew_row_list *rows = i % 5 ? &e.train : &e.val;
        rows->items[rows->count++] = i;
    }
    return e;
}

/* Links lie at both extremes of one metric, which only trees can learn. The other is a linear model's to use. */
static void a_blend_takes_trees_that_help_and_is_stored_whole(void **state) {
    enum { PAIRS = 1000, LINKS = PAIRS / 2 };
    ew_task *t = *state;
    ew_random random = ew_random_stream(0, 0);
    double spread[PAIRS], shifted[PAIRS], *odds, *again;
    for (size_t i = 0; i < PAIRS; i++) {
        spread[i] = (i < LINKS ? 4 : 1) * random_normal(&random);
        shifted[i] = (i < LINKS) + random_normal(&random);
    }
    ew_link_model model = {{2, {EW_JACCARD, EW_KATZ}}}, loaded;
    ew_pair_measures measures = {{PAIRS}, {[EW_JACCARD] = spread, [EW_KATZ] = shifted}};
    ew_model stored;
    ew_ranking ranking;
    ew_link_examples examples = {measures, split_pairs(t, PAIRS, LINKS), LINKS};
    assert_ok(ew_link_blend_fit(t, &model, &examples, EW_LINK_AUTO, (ew_network_trials){0}, 0));
    assert_ok(ew_model_new(t, EW_MODEL_VERSION, &stored));
    assert_ok(ew_link_model_save(t, &model, stored));
    assert_ok(ew_link_model_load(t, stored, &loaded));
    assert_ok(ew_link_model_score(t, &model, &measures, &odds));
    assert_ok(ew_link_model_score(t, &loaded, &measures, &again));
    assert_memory_equal(odds, again, PAIRS * sizeof *odds);
    assert_ok(ew_rank_links(t, odds, PAIRS, LINKS, &ranking));
    assert_true(ranking.auc > 0.85); /* a linear model can expect 0.76 */
}

static void hits_share_out_ties(void **state) {
    ew_node nodes[32] = {[24] = 1, 1, 1, 1, 1, 1, 1, 1};
    uint8_t is_link[32] = {[0] = 1, [9] = 1, [23] = 1, [31] = 1};
    double scores[32] = {9, 9, 9, 9, 9, 9, 9, 9, 5, 5, 5, 5, 5, 5, 5, 5, 1};
    /* Node 0 has one link among its best eight, one of eight that tie for two places, and one far below. */
    assert_close(ew_count_hits(nodes, is_link, scores, 32), 1 + 0.25 + 0 + 1, 0);
}

/* One node has 20 candidates, of which the last is a link. Only the first candidate is below a perfect AUC. */
static void a_mix_does_not_buy_auc_with_the_top_of_the_list(void **state) {
    enum { PAIRS = 200, LINKS = PAIRS / 2, LISTED = 20 };
    ew_task *t = *state;
    ew_random random = ew_random_stream(0, 0);
    float rough[PAIRS], sharp[PAIRS], right[LISTED] = {[LISTED - 1] = 1}, wrong[LISTED] = {[LISTED - 1] = -10};
    ew_node nodes[LISTED] = {0};
    uint8_t is_link[LISTED] = {[LISTED - 1] = 1};
    for (size_t i = 0; i < PAIRS; i++) {
        rough[i] = (float)((i < LINKS) + random_normal(&random));
        sharp[i] = i < LINKS ? 5 : -5;
    }
    ew_link_examples e = {
        .drawn = split_pairs(t, PAIRS, LINKS), .lists = {{LISTED, nodes}, .is_link = is_link}, .val_links = 1};
    ew_link_mix mix;
    assert_ok(ew_link_pair_examples(t, LISTED, 0, &e.listed));
    e.listed.val = e.listed.train;
    assert_ok(ew_choose_link_mix(t, &e, (ew_link_candidate_scores[]){{rough, right}, {sharp, wrong}}, 2, &mix));
    assert_true(mix.weights[0] > 0 && mix.weights[1] == 0);
    assert_ok(ew_choose_link_mix(t, &e, (ew_link_candidate_scores[]){{rough, right}, {sharp, right}}, 2, &mix));
    assert_true(mix.weights[1] > 0);
}

UNIT_TESTS(UNIT_TEST(a_model_gives_way_to_a_better_metric), UNIT_TEST(a_stored_model_follows_the_names_of_its_metrics),
           UNIT_TEST(a_blend_takes_trees_that_help_and_is_stored_whole), UNIT_TEST(hits_share_out_ties),
           UNIT_TEST(a_mix_does_not_buy_auc_with_the_top_of_the_list))
