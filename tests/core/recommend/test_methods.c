/* Each method beside its formula in dense doubles, and the held-out parts and measures beside their definitions. */
#include <lapacke.h>

#include "core/recommend/als.h"
#include "core/recommend/judge.h"
#include "tests/support/unit.h"

/* Users are the first nodes, and items the rest; or all nodes are both. */
typedef struct {
    size_t users, items;
    ew_dataset d;
    const ew_histories *h;
    ew_node *everyone;
    ew_profile_spec spec;
    ew_interactions x;
    double *weights, *latest; /* [users, items] */
} shop;

static shop *shop_of(ew_task *t, uint64_t seed, size_t users, size_t items, size_t edges, bool one_sided) {
    ew_random r = {seed};
    size_t first_item = one_sided ? 0 : users;
    shop *s = must_alloc(t, 1, sizeof *s);
    ew_node *from = must_alloc(t, edges, sizeof *from), *to = must_alloc(t, edges, sizeof *to);
    ew_strings ids;
    ew_history_spec spec = {.digest = "", .direction = EW_UNDIRECTED, .weight = "weight", .time = "time"};
    *s = (shop){users, items, .everyone = must_alloc(t, users, sizeof(ew_node)),
                .weights = must_alloc(t, users * items, sizeof(double)),
                .latest = must_alloc(t, users * items, sizeof(double))};
    assert_ok(ew_counting_ids(t, (uint32_t)(first_item + items), 0, &ids));
    assert_ok(ew_counting_ids(t, (uint32_t)items, first_item, &spec.item_ids));
    assert_ok(ew_dataset_make(t, ids, edges, from, to, &s->d));
    double *weights = ew_table_add_scalars(t, &s->d.edges, "weight", EW_F64);
    double *times = ew_table_add_scalars(t, &s->d.edges, "time", EW_F64);
    for (size_t e = 0; e < edges; e++) {
        size_t u = e < users ? e : ew_random_below(&r, users), i = ew_random_below(&r, 1 + ew_random_below(&r, items));
        from[e] = (ew_node)u;
        to[e] = (ew_node)(first_item + (one_sided && i == u ? (i + 1) % items : i));
        s->weights[u * items + i] += weights[e] = 1 + (double)ew_random_below(&r, 4);
        s->latest[u * items + i] = times[e] = floor((double)e / 3);
    }
    for (ew_node u = 0; u < users; u++)
        s->everyone[u] = u;
    assert_ok(ew_histories_of(t, &s->d, &spec, &s->h));
    s->spec = (ew_profile_spec){s->h, .values = {2}};
    assert_ok(ew_interactions_of(t, &s->spec, s->everyone, users, &s->x));
    return s;
}

/* [users, items], from the edge table. */
static double *dense_profiles(ew_task *t, const shop *s, double half_life) {
    const double *times = ew_table_find(&s->d.edges, "time")->values;
    double *x = must_alloc(t, s->users * s->items, sizeof *x);
    for (size_t u = 0; u < s->users; u++) {
        double *row = x + u * s->items, total = 0, count = 0;
        for (size_t e = 0; half_life && e < s->d.edges.rows; e++)
            for (size_t i = 0; ew_sources(&s->d)[e] == u && i < s->items; i++)
                row[i] += times[e] > s->latest[u * s->items + i];
        for (size_t i = 0; i < s->items; i++) {
            total += row[i] = s->weights[u * s->items + i] ? 1 / (1 + (half_life ? row[i] / half_life : 0)) : 0;
            count += row[i] > 0;
        }
        for (size_t i = 0; i < s->items; i++)
            row[i] *= count / total * log2(1 + s->weights[u * s->items + i] / 2);
    }
    return x;
}

static ew_recommender fitted(ew_task *t, const shop *s, const ew_recommender_method *method, double setting) {
    ew_recommender r = {method, {2, 4}};
    ew_model m;
    float *state = must_alloc(t, method->cost(&s->x).state_floats, sizeof *state);
    assert_ok(ew_model_new(t, EW_MODEL_VERSION, &m));
    assert_ok(ew_recommender_train(t, &(ew_recommender_fit){&s->x, setting, 1, state}, m, &r));
    assert_ok(ew_recommender_load(t, m, (uint32_t)s->items, &r));
    return r;
}

/* Every list has the oracle's scores, and leaves out none that is better. */
static void compare(ew_task *t, const shop *s, const ew_recommender *r, const double *expected) {
    for (size_t top = 5; top <= s->items; top = top < s->items ? s->items : SIZE_MAX) {
        ew_recommendations best = {top}, alone = {top};
        assert_ok(ew_rank_items(t, r, s->spec, s->everyone, s->users, &best));
        for (size_t u = 0; u < s->users; u++) {
            const double *scores = expected + u * s->items, *had = s->weights + u * s->items;
            size_t lacking = 0, better = 0, count = best.counts[u];
            for (size_t k = 0; k < count; k++) {
                uint32_t item = best.items[u * top + k];
                float score = best.scores[u * top + k];
                require(had[item] == 0 && fabs(score - scores[item]) < 1e-4, "%g for %g", score, scores[item]);
                assert_true(k == 0 || score <= best.scores[u * top + k - 1]);
            }
            for (size_t i = 0; i < s->items; i++) {
                lacking += had[i] == 0;
                better += had[i] == 0 && scores[i] > best.scores[u * top + count - 1] + 1e-4;
            }
            assert_true(count == EW_MIN(top, lacking) && better <= count);
        }
        assert_ok(ew_rank_items(t, r, s->spec, s->everyone + 1, 1, &alone));
        assert_memory_equal(alone.scores, best.scores + top, alone.counts[0] * sizeof(float));
    }
}

/* c[m, n] = aᵀb if `turned`, and else ab. */
ORACLE static double *product(ew_task *t, bool turned, const double *a, const double *b, size_t m, size_t k, size_t n) {
    double *c = must_alloc(t, m * n, sizeof *c);
    for (size_t i = 0; i < m; i++)
        for (size_t l = 0; l < k; l++) {
            double factor = turned ? a[l * m + i] : a[i * k + l];
            for (size_t j = 0; factor != 0 && j < n; j++)
                c[i * n + j] += factor * b[l * n + j];
        }
    return c;
}

static const size_t shapes[][3] = {{40, 15, 150}, {15, 90, 200}, {300, 270, 2500}, {262, 300, 2500}};

static double *ease_scores(ew_task *t, const shop *s, const double *x) {
    size_t n = s->items;
    double *gram = product(t, true, x, x, n, s->users, n);
    double *p = must_alloc(t, n * n, sizeof *p), *b = must_alloc(t, n * n, sizeof *b);
    for (size_t i = 0; i < n; i++) {
        gram[i * n + i] += 10;
        p[i * n + i] = 1;
    }
    assert_int_equal(LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', (int)n, (int)n, gram, (int)n, p, (int)n), 0);
    for (size_t i = 0; i < n * n; i++)
        b[i] = -p[i] / p[i % n * (n + 1)];
    return product(t, false, dense_profiles(t, s, 4), b, s->users, n, n);
}

static void ease_is_its_closed_form_on_either_side(void **state) {
    ew_task *t = *state;
    for (size_t shape = 0; shape < EW_COUNT(shapes); shape++) {
        shop *s = shop_of(t, shape, shapes[shape][0], shapes[shape][1], shapes[shape][2], false);
        double *expected = ease_scores(t, s, dense_profiles(t, s, 0));
        ew_recommender r = fitted(t, s, &ew_ease, 10);
        FOR_EACH_ISA(t) {
            compare(t, s, &r, expected);
        }
    }
}

enum { HEAD = 25 };

static ew_status fit_small_head(ew_task *t, const ew_recommender_fit *fit, ew_model m) {
    return ew_fit_ease_to_head(t, fit, HEAD, m);
}

static void ease_of_the_head_is_ease_without_the_tail(void **state) {
    ew_task *t = *state;
    shop *s = shop_of(t, 8, 60, 90, 300, false);
    ew_recommender_method method = ew_ease;
    method.fit = fit_small_head;
    ew_recommender r = fitted(t, s, &method, 10);
    double *x = dense_profiles(t, s, 0);
    for (size_t u = 0; u < s->users; u++)
        for (size_t rank = HEAD; rank < s->items; rank++)
            x[u * s->items + r.shelf.by_popularity[rank]] = 0;
    double *expected = ease_scores(t, s, x);
    for (size_t at = 0; at < s->users * s->items; at++)
        expected[at] = fmax(expected[at], 0);
    compare(t, s, &r, expected);
}

static void rp3_is_three_steps_of_a_walk(void **state) {
    ew_task *t = *state;
    const size_t sizes[][3] = {{40, 15, 150}, {15, 90, 200}, {250, 500, 600}}; /* in the last, few items are reached */
    for (size_t shape = 0; shape < EW_COUNT(sizes); shape++) {
        shop *s = shop_of(t, shape, sizes[shape][0], sizes[shape][1], sizes[shape][2], false);
        size_t n = s->items;
        double *x = dense_profiles(t, s, 0), *onward = dense_profiles(t, s, 0),
               *degrees = must_alloc(t, n, sizeof(double));
        for (size_t u = 0; u < s->users; u++) {
            double degree = 0;
            for (size_t i = 0; i < n; i++) {
                degree += x[u * n + i];
                degrees[i] += x[u * n + i];
            }
            for (size_t i = 0; i < n; i++)
                onward[u * n + i] /= degree;
        }
        double *walks = product(t, true, x, onward, n, s->users, n);
        for (size_t i = 0; i < n * n; i++)
            walks[i] = walks[i] ? walks[i] / degrees[i / n] / pow(degrees[i % n], 0.3) : 0;
        ew_recommender r = fitted(t, s, &ew_rp3, 0.3);
        compare(t, s, &r, product(t, false, dense_profiles(t, s, 4), walks, s->users, n, n));
    }
}

static void popularity_is_the_share_of_users(void **state) {
    ew_task *t = *state;
    shop *s = shop_of(t, 1, 40, 30, 200, false);
    double *expected = must_alloc(t, s->users * s->items, sizeof *expected);
    for (size_t at = 0; at < s->users * s->items; at++)
        for (size_t u = 0; u < s->users; u++)
            expected[at] += (s->weights[u * s->items + at % s->items] > 0) / 40.0;
    ew_recommender r = fitted(t, s, &ew_popularity, 0);
    compare(t, s, &r, expected);
}

enum { F = EW_ALS_FACTORS };

/* Solves (base + α Σ v yyᵀ) z = Σ (1 + αv) y for one dense row. */
ORACLE static void solve_densely(const double *base, const double *y, const double *row, size_t n, double alpha,
                                 double *z) {
    double a[F * F];
    memcpy(a, base, sizeof a);
    memset(z, 0, F * sizeof *z);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; row[i] && k < F; k++) {
            z[k] += (1 + alpha * row[i]) * y[i * F + k];
            for (size_t l = 0; l < F; l++)
                a[k * F + l] += alpha * row[i] * y[i * F + k] * y[i * F + l];
        }
    assert_int_equal(LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', F, 1, a, F, z, F), 0);
}

static double *doubles_of(ew_task *t, const ew_matrix *m) {
    double *values = must_alloc(t, m->rows * m->columns, sizeof *values);
    for (size_t i = 0; i < m->rows * m->columns; i++)
        values[i] = m->values[i];
    return values;
}

static void half_a_sweep_of_als_solves_the_normal_equations(void **state) {
    ew_task *t = *state;
    shop *s = shop_of(t, 5, 60, 150, 900, false);
    double *x = dense_profiles(t, s, 0), z[F];
    ew_matrix items, users;
    assert_ok(ew_matrix_new(t, s->items, F, &items));
    assert_ok(ew_matrix_new(t, s->users, F, &users));
    FOR_EACH_ISA(t) {
        ew_random_signs(&(ew_random){t->isa}, 0.3F, items.values, s->items * F);
        double *y = doubles_of(t, &items), *base = product(t, true, y, y, F, s->items, F);
        for (size_t k = 0; k < F; k++)
            base[k * F + k] += 2;
        assert_ok(ew_als_solve(t, (ew_als_settings){2, 5, 1e-6F}, &s->x.by_user, &items, &users));
        for (size_t u = 0; u < s->users; u++) {
            solve_densely(base, y, x + u * s->items, s->items, 5, z);
            for (size_t k = 0; k < F; k++)
                assert_float_equal(users.values[u * F + k], z[k], 1e-4);
        }
    }
}

/* Solves for every row of x[rows, n], given y[n, F]. Returns the loss of the two. */
static double solve_side(ew_task *t, const double *x, size_t rows, size_t n, ew_als_settings s, const double *y,
                         double *z) {
    double *base = product(t, true, y, y, F, n, F), loss = 0;
    for (size_t k = 0; k < F; k++) {
        loss += s.regularization * base[k * F + k];
        base[k * F + k] += s.regularization;
    }
    for (size_t u = 0; u < rows; u++) {
        solve_densely(base, y, x + u * n, n, s.confidence, z + u * F);
        const double *scores = product(t, false, y, z + u * F, n, F, 1);
        for (size_t i = 0; i < n; i++)
            loss += (1 + s.confidence * x[u * n + i]) * pow((x[u * n + i] > 0) - scores[i], 2);
    }
    for (size_t at = 0; at < rows * F; at++)
        loss += s.regularization * z[at] * z[at];
    return loss;
}

/* The fit solves each row only roughly, so it is the losses that must agree. */
static void als_reaches_the_loss_of_exact_sweeps(void **state) {
    ew_task *t = *state;
    shop *s = shop_of(t, 7, 90, 120, 900, false);
    double *x = dense_profiles(t, s, 0), *turned = must_alloc(t, s->users * s->items, sizeof *turned), confidence;
    double *users = must_alloc(t, s->users * F, sizeof *users);
    ew_matrix items;
    ew_model m;
    for (size_t at = 0; at < s->users * s->items; at++)
        turned[at % s->items * s->users + at / s->items] = x[at];
    assert_ok(ew_matrix_new(t, s->items, F, &items));
    ew_random_signs(&(ew_random){2}, 0.1F, items.values, s->items * F);
    double *y = doubles_of(t, &items);
    assert_ok(ew_model_new(t, EW_MODEL_VERSION, &m));
    assert_ok(ew_als.fit(t, &(ew_recommender_fit){&s->x, 1, 2, items.values}, m));
    assert_ok(ew_model_get_number(t, m, "confidence", &confidence));
    const ew_als_settings settings = {1 + confidence, (float)confidence};
    for (int sweep = 0; sweep < 8; sweep++) {
        solve_side(t, x, s->users, s->items, settings, y, users);
        solve_side(t, turned, s->items, s->users, settings, users, y);
    }
    double exact = solve_side(t, x, s->users, s->items, settings, y, users);
    double found = solve_side(t, x, s->users, s->items, settings, doubles_of(t, &items), users);
    require(fabs(found / exact - 1) < 0.005, "%g for %g", found, exact);
}

static void als_ranks_as_if_it_scored_every_item(void **state) {
    ew_task *t = *state;
    shop *s = shop_of(t, 6, 200, 400, 3000, false);
    ew_recommender r = fitted(t, s, &ew_als, 1);
    ew_matrix factors;
    double confidence, identity[F * F] = {0}, z[F];
    assert_ok(ew_model_get_matrix(t, r.fitted, "factors", s->items, F, &factors));
    assert_ok(ew_model_get_number(t, r.fitted, "confidence", &confidence));
    double *y = doubles_of(t, &factors), *profiles = dense_profiles(t, s, 4);
    double *expected = must_alloc(t, s->users * s->items, sizeof *expected);
    for (size_t k = 0; k < F; k++)
        identity[k * F + k] = 1;
    for (size_t u = 0; u < s->users; u++) {
        solve_densely(identity, y, profiles + u * s->items, s->items, confidence, z);
        memcpy(expected + u * s->items, product(t, false, y, z, s->items, F, 1), s->items * sizeof *expected);
    }
    compare(t, s, &r, expected);
}

static void the_parts_follow_one_another_in_time(void **state) {
    ew_task *t = *state;
    shop *s = shop_of(t, 7, 100, 80, 3000, false);
    ew_event_parts holdout;
    double first[EW_ALL_PARTS] = {INFINITY, INFINITY, INFINITY}, last[EW_ALL_PARTS] = {0}, sizes[EW_ALL_PARTS] = {0};
    assert_ok(ew_hold_out_events(t, &(ew_event_split){s->h, s->everyone, s->users, .test = 0.2}, &holdout));
    assert_int_equal(holdout.kind, EW_BY_MOMENT);
    for (size_t e = 0; e < 3000; e++) {
        uint8_t part = holdout.parts[e];
        first[part] = fmin(first[part], s->h->times[e]);
        last[part] = fmax(last[part], s->h->times[e]);
        sizes[part]++;
    }
    assert_true(last[0] < first[1] && last[1] < first[2]);
    assert_float_equal(sizes[EW_CHOOSING_PART], 300, 4);
    assert_float_equal(sizes[EW_TESTING_PART], 600, 4);
}

/* The times decide the kind: rising, rising within each user but far apart, and all the same. */
static void an_edge_is_hidden_from_both_its_ends(void **state) {
    ew_task *t = *state;
    for (ew_event_split_kind kind = EW_BY_MOMENT; kind <= EW_AT_RANDOM; kind++) {
        shop *s = shop_of(t, kind, 400, 400, 2000, true);
        double *times = ew_table_find(&s->d.edges, "time")->values;
        ew_node *from = s->d.edges.columns[0].values, *to = s->d.edges.columns[1].values;
        for (size_t e = 0; kind != EW_BY_MOMENT && e < 2000; e++) {
            from[e] = (ew_node)(e / 100 * 20 + e % 20);
            to[e] = (ew_node)(e / 100 * 20 + (e + 1 + e / 20 % 5) % 20);
            times[e] = kind == EW_BY_LATEST ? (double)e : 0;
        }
        ew_event_parts holdout;
        assert_ok(
            ew_histories_of(t, &s->d, &(ew_history_spec){s->d.node_ids, "", EW_UNDIRECTED, .time = "time"}, &s->h));
        assert_ok(ew_hold_out_events(t, &(ew_event_split){s->h, s->everyone, s->users, true, 0.1}, &holdout));
        assert_int_equal(holdout.kind, kind);
        for (size_t e = 0; e < 2000; e++)
            assert_int_equal(ew_first_part(s->h, holdout.parts, from[e], to[e]),
                             ew_first_part(s->h, holdout.parts, to[e], from[e]));
    }
}

/* Before the test, item p has three users, q two and r one, and a has none of them. */
static void the_measures_are_their_definitions(void **state) {
    ew_task *t = *state;
    ew_dataset *d = dataset_of(t, "p q r s a>s a>q a>r b>p b>q b>r c>p c>q e>p");
    const uint8_t parts[9] = {EW_TESTING_PART, EW_TESTING_PART};
    const ew_node users[] = {4, 5, 6, 7};
    const ew_histories *h;
    ew_interactions x;
    ew_model m;
    ew_recommender r = {&ew_popularity};
    ew_verdict verdict = {.ndcgs = (double[1]){0}};
    ew_strings items = {4, d->node_ids.ends, d->node_ids.bytes};
    assert_ok(ew_histories_of(t, d, &(ew_history_spec){items, ""}, &h));
    assert_ok(ew_interactions_of(t, &(ew_profile_spec){h, parts, EW_TESTING_PART}, users, 4, &x));
    assert_ok(ew_model_new(t, EW_MODEL_VERSION, &m));
    assert_ok(ew_recommender_train(t, &(ew_recommender_fit){&x}, m, &r));
    assert_ok(ew_judge(t, &r, h, &(ew_event_parts){.parts = parts, .judged[EW_TESTING_PART] = {users, 1}},
                       EW_TESTING_PART, &verdict));
    assert_float_equal(verdict.ndcg.mean, (1 / log2(3) + 0.5) / (1 + 1 / log2(3)), 1e-6);
    assert_true(verdict.recall.mean == 1 && verdict.coverage == 0.75 && verdict.pairs == 2);
}

UNIT_TESTS(UNIT_TEST(ease_is_its_closed_form_on_either_side), UNIT_TEST(ease_of_the_head_is_ease_without_the_tail),
           UNIT_TEST(rp3_is_three_steps_of_a_walk), UNIT_TEST(popularity_is_the_share_of_users),
           UNIT_TEST(half_a_sweep_of_als_solves_the_normal_equations), UNIT_TEST(als_reaches_the_loss_of_exact_sweeps),
           UNIT_TEST(als_ranks_as_if_it_scored_every_item), UNIT_TEST(the_parts_follow_one_another_in_time),
           UNIT_TEST(an_edge_is_hidden_from_both_its_ends), UNIT_TEST(the_measures_are_their_definitions))
