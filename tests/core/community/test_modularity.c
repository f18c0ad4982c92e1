#include "core/community/modularity.h"

#include "tests/support/unit.h"

/* From the definitions, by the matrix of weights. */
static void check_group(const ew_graph *g, const uint32_t *of, uint32_t c, double resolution,
                        const ew_partition_scores *got) {
    double total = 0, inner = 0, out = 0, in = 0, cut = 0;
    for (ew_node u = 0; u < g->n; u++)
        for (ew_node v = 0; v < g->n; v++) {
            double weight = ew_has_edge(g, u, v) ? ew_value(g, ew_entry_from(g, u, v)) : 0;
            weight *= u == v && !g->directed ? 2 : 1;
            total += weight;
            inner += of[u] == c && of[v] == c ? weight : 0;
            out += of[u] == c ? weight : 0;
            in += of[v] == c ? weight : 0;
            cut += (of[u] == c) != (of[v] == c) ? weight / (g->directed ? 1 : 2) : 0;
        }
    if (total > 0)
        assert_close(got->share[c], inner / total - resolution * out * in / total / total, 1e-14);
    if (out > 0 && out < total)
        assert_close(got->conductance[c], cut / fmin(out, total - out), 1e-14);
    else
        assert_false(isfinite(got->conductance[c]));
}

static void scores_match_their_definitions(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 120; seed++) {
        const ew_dataset *d = random_dataset(t, seed, 40, seed / 6 % 4);
        ew_view_spec spec = {.column = d->weight, .loops = true};
        const ew_graph *g = view_as(t, d, spec);
        uint32_t *label = must_alloc(t, g->n, sizeof *label);
        ew_random random = {seed};
        for (ew_node u = 0; u < g->n; u++)
            label[u] = (uint32_t)ew_random_below(&random, EW_MIN(g->n, 1 + seed % 7));
        ew_components groups;
        ew_partition_scores got;
        double resolution = (double)(seed % 5) / 2, sum = 0;
        assert_ok(ew_components_of_labels(t, g->n, label, &groups));
        assert_ok(ew_score_partition(t, g, view_as(t, d, ew_view_reversed(spec)), &groups, resolution, &got));
        for (uint32_t c = 0; c < groups.count; c++) {
            check_group(g, groups.of, c, resolution, &got);
            sum += got.share[c];
        }
        if (ew_entries(g) > 0)
            assert_close(got.modularity, sum, 1e-14);
        else
            assert_true(isnan(got.modularity));
    }
}

static void a_light_rest_keeps_its_volume(void **state) {
    ew_task *t = *state;
    const ew_graph *g = view_of(t, dataset_of(t, "a-b:1e30 b-c:1 c-d:1"));
    ew_components groups;
    ew_partition_scores got;
    uint32_t label[] = {0, 0, 2, 2};
    assert_ok(ew_components_of_labels(t, 4, label, &groups));
    assert_ok(ew_score_partition(t, g, g, &groups, 1, &got));
    assert_close(got.conductance[0], 1.0 / 3, 1e-15);
}

UNIT_TESTS(UNIT_TEST(scores_match_their_definitions), UNIT_TEST(a_light_rest_keeps_its_volume))
