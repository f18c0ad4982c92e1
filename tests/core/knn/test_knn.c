#include "core/base/random.h"
#include "core/knn/knn.h"
#include "tests/support/unit.h"

enum { ROWS = 600 };

ORACLE static double plain_score(const float *a, const float *b, size_t width, ew_knn_metric metric) {
    double ab = 0, aa = 0, bb = 0, apart = 0;
    for (size_t i = 0; i < width; i++) {
        ab += (double)a[i] * b[i];
        aa += (double)a[i] * a[i];
        bb += (double)b[i] * b[i];
        apart += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
    }
    return metric == EW_KNN_COSINE ? ab / sqrt(aa * bb) : metric == EW_KNN_DOT ? ab : sqrt(apart);
}

static ew_column sparse_copy(ew_task *t, const float *values, uint32_t width) {
    double *kept = must_alloc(t, ROWS * width, sizeof *kept);
    ew_column c = {"v", EW_F64, EW_SPARSE, width, .values = kept};
    c.offsets = must_alloc(t, ROWS + 1, sizeof *c.offsets);
    c.indices = must_alloc(t, ROWS * width, sizeof *c.indices);
    for (size_t i = 0, count = 0; i < ROWS * width; i++) {
        kept[count] = values[i];
        c.indices[count] = i % width;
        c.offsets[i / width + 1] = count += values[i] != 0;
    }
    return c;
}

/* Huge numbers; points so far from the origin that floats cannot tell their cosines apart; and many ties. */
enum { HUGE_NUMBERS, FAR_AWAY, TIES, KINDS };

static float *random_vectors(ew_task *t, uint32_t width, int kind) {
    ew_random random = {width};
    float *values = must_alloc(t, ROWS * width, sizeof *values);
    for (size_t i = 0; i < ROWS * width; i++) {
        double x = random_normal(&random), bit = (double)ew_random_below(&random, 2);
        values[i] = (float)(kind == HUGE_NUMBERS ? 1e30 * x * bit : kind == FAR_AWAY ? 1e4 + x : bit);
    }
    return values;
}

/* The scores of one source are right and in order, and no row that is missing is nearer. */
static void check_source(const ew_knn_search *s, const float *values, const ew_knn_pairs *p, size_t first, size_t k) {
    size_t width = s->vectors->width, source = p->sources[first];
    double sign = s->metric == EW_KNN_EUCLIDEAN ? -1 : 1, slack = s->metric == EW_KNN_COSINE ? 1e-14 : 0;
    bool listed[ROWS] = {false};
    listed[source] = true;
    for (size_t i = first; i < first + k; i++) {
        uint32_t v = p->targets[i];
        assert_true(p->sources[i] == source && !listed[v] && !s->excluded[v]);
        listed[v] = true;
        double expected = plain_score(values + source * width, values + v * width, width, s->metric);
        assert_true(fabs(p->scores[i] - expected) <= slack + 1e-13 * fabs(expected));
        assert_true(i == first || sign * p->scores[i] < sign * p->scores[i - 1] ||
                    (p->scores[i] == p->scores[i - 1] && v > p->targets[i - 1]));
    }
    double last = sign * p->scores[first + k - 1];
    for (size_t v = 0; v < ROWS; v++)
        if (!listed[v] && !s->excluded[v])
            assert_false(sign * plain_score(values + source * width, values + v * width, width, s->metric) >
                         last + slack + 1e-13 * fabs(last));
}

static void check_search(ew_task *t, const ew_knn_search *s, const float *values) {
    size_t width = s->vectors->width, usable = 0;
    ew_knn_pairs pairs;
    for (size_t u = 0; u < ROWS; u++)
        usable += !s->excluded[u] && !isnan(plain_score(values + u * width, values + u * width, width, s->metric));
    size_t k = EW_MIN(s->k, usable - 1);
    assert_ok(ew_knn(t, s, &pairs));
    assert_int_equal(pairs.left_out, ROWS - usable);
    assert_int_equal(pairs.count, usable * k);
    for (size_t first = 0; first < pairs.count; first += 7 * k)
        check_source(s, values, &pairs, first, k);
}

static void neighbors_match_a_full_comparison(void **state) {
    ew_task *t = *state;
    uint8_t excluded[ROWS] = {[3] = 1, [ROWS - 1] = 1};
    for (uint32_t width = 1; width < 40; width += 17)
        for (int kind = 0; kind < KINDS; kind++) {
            float *values = random_vectors(t, width, kind);
            ew_column dense = {"v", EW_F32, EW_FIXED, width, .values = values}, sparse = sparse_copy(t, values, width);
            for (ew_knn_metric metric = EW_KNN_COSINE; metric <= EW_KNN_DOT; metric++) {
                size_t k = width == 1 && kind == TIES ? 1000 : width / 3 + 1;
                check_search(t, &(ew_knn_search){&dense, ROWS, metric, k, .excluded = excluded}, values);
                check_search(t, &(ew_knn_search){&sparse, ROWS, metric, k, .excluded = excluded}, values);
            }
        }
}

static void one_query_gets_the_same_cosines_either_way(void **state) {
    ew_task *t = *state;
    enum { WIDTH = 37 };
    float *values = random_vectors(t, WIDTH, HUGE_NUMBERS);
    ew_column vectors = {"v", EW_F32, EW_FIXED, WIDTH, .values = values};
    values[WIDTH] = NAN;
    FOR_EACH_ISA(t) {
        double cosines[ROWS];
        ew_knn_pairs pairs;
        assert_ok(ew_knn(t, &(ew_knn_search){&vectors, ROWS, EW_KNN_COSINE, ROWS, (uint32_t[]){5, 1, 5}, 3}, &pairs));
        assert_ok(ew_cosines_with(t, (ew_vector_cell){&vectors, 5}, &vectors, ROWS, cosines));
        assert_int_equal(pairs.count, ROWS - 2);
        assert_true(isnan(cosines[1]));
        for (size_t i = 0; i < pairs.count; i++) {
            assert_true(pairs.scores[i] == cosines[pairs.targets[i]]);
            assert_close(pairs.scores[i],
                         plain_score(values + 5 * WIDTH, values + pairs.targets[i] * WIDTH, WIDTH, EW_KNN_COSINE),
                         1e-12);
        }
    }
}

/* Few queries are compared one way round, and many both ways. */
static void some_queries_among_some_targets(void **state) {
    ew_task *t = *state;
    enum { WIDTH = 20, K = 4 };
    float *values = random_vectors(t, WIDTH, FAR_AWAY);
    ew_column vectors = {"v", EW_F32, EW_FIXED, WIDTH, .values = values};
    uint8_t targets[ROWS], others[ROWS];
    uint32_t queries[ROWS];
    for (uint32_t u = 0; u < ROWS; u++) {
        others[u] = !(targets[u] = u % 7 != 0);
        queries[u] = ROWS - 1 - u;
    }
    FOR_EACH_ISA(t)
        for (size_t count = 70; count < ROWS; count += 450) {
            ew_knn_search s = {&vectors, ROWS, EW_KNN_EUCLIDEAN, K, queries, count, .targets = targets};
            ew_knn_pairs pairs;
            assert_ok(ew_knn(t, &s, &pairs));
            assert_int_equal(pairs.count, count * K);
            s.excluded = others;
            for (size_t q = 0; q < count; q += 3) {
                assert_int_equal(pairs.sources[q * K], queries[q]);
                check_source(&s, values, &pairs, q * K, K);
            }
        }
}

enum { MANY_ROWS = 3000, NARROW = 4, TOP = 5 };

static double share_found(const ew_knn_pairs *truth, const ew_knn_pairs *found) {
    size_t hits = 0;
    assert_int_equal(found->count, truth->count);
    for (size_t i = 0; i < truth->count; i++)
        for (size_t j = i / TOP * TOP; j < i / TOP * TOP + TOP; j++)
            hits += found->sources[j] == truth->sources[i] && found->targets[j] == truth->targets[i] &&
                    found->scores[j] == truth->scores[i];
    return (double)hits / (double)truth->count;
}

static void lists_find_the_share_that_they_report(void **state) {
    ew_task *t = *state;
    ew_random random = {1};
    float *values = must_alloc(t, MANY_ROWS * NARROW, sizeof *values);
    for (size_t i = 0; i < MANY_ROWS * NARROW; i++)
        values[i] = (float)random_normal(&random);
    ew_column vectors = {"v", EW_F32, EW_FIXED, NARROW, .values = values};
    for (ew_knn_metric metric = EW_KNN_COSINE; metric <= EW_KNN_DOT; metric++) {
        ew_knn_search s = {&vectors, MANY_ROWS, metric, TOP, .method = EW_KNN_EXACT_IF_QUICK};
        ew_knn_pairs truth, found, again;
        assert_ok(ew_knn(t, &s, &truth));
        s.method = EW_KNN_APPROXIMATE;
        t->threads = 1;
        assert_ok(ew_knn(t, &s, &found));
        t->threads = 3;
        assert_ok(ew_knn(t, &s, &again));
        assert_true(truth.exact && !found.exact && found.recall >= 0.94);
        assert_true(fabs(share_found(&truth, &found) - found.recall) < 0.03);
        assert_memory_equal(found.targets, again.targets, found.count * sizeof *found.targets);
    }
}

static void lists_give_way_where_all_must_be_probed(void **state) {
    ew_task *t = *state;
    enum { WIDE = 48 };
    ew_random random = {2};
    float *values = must_alloc(t, MANY_ROWS * WIDE, sizeof *values);
    ew_random_signs(&random, 1, values, MANY_ROWS * WIDE);
    ew_knn_search s = {&(ew_column){"v", EW_F32, EW_FIXED, WIDE, .values = values}, MANY_ROWS, EW_KNN_COSINE, TOP};
    ew_knn_pairs truth, found;
    assert_ok(ew_knn(t, &s, &truth));
    s.method = EW_KNN_APPROXIMATE;
    assert_ok(ew_knn(t, &s, &found));
    assert_true(found.exact && share_found(&truth, &found) == 1);
}

static void numbers_whose_squares_overflow_are_refused(void **state) {
    ew_task *t = *state;
    ew_column vectors = {"v", EW_F64, EW_FIXED, 1, .values = (double[]){1, 1e200}};
    assert_refused(ew_knn(t, &(ew_knn_search){&vectors, 2, EW_KNN_DOT, 1}, &(ew_knn_pairs){0}), EW_INVALID_INPUT,
                   "too large");
}

UNIT_TESTS(UNIT_TEST(neighbors_match_a_full_comparison), UNIT_TEST(one_query_gets_the_same_cosines_either_way),
           UNIT_TEST(some_queries_among_some_targets), UNIT_TEST(lists_find_the_share_that_they_report),
           UNIT_TEST(lists_give_way_where_all_must_be_probed), UNIT_TEST(numbers_whose_squares_overflow_are_refused))
