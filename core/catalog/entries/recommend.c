#include <inttypes.h>

#include "core/base/hash.h"
#include "core/catalog/answers.h"
#include "core/catalog/recommendations.h"
#include "core/recommend/choice.h"
#include "core/recommend/sides.h"

enum { USUAL_TOP = 10 };

static const char *const directions[] = {"stored", "reversed", "undirected"};

/* The model knows its items by id, so it serves later revisions and other graphs. */
static ew_status save_sides(ew_task *t, const ew_input *in, const ew_sides *sides, ew_model m) {
    ew_string_list ids = {0};
    for (uint32_t i = 0; i < sides->item_count; i++)
        EW_TRY(ew_list_string(t, &ids, ew_string(&in->dataset->node_ids, sides->items[i])));
    const ew_digest parts[] = {ew_digest_of(ids.ends.data, ids.ends.size),
                               ew_digest_of(ids.bytes.data, ids.bytes.size)};
    ew_digest digest = ew_digest_of(parts, sizeof parts);
    const char *hex = ew_format(t, "%016" PRIx64 "%016" PRIx64, digest.high64, digest.low64);
    EW_TRY(hex ? ew_model_put_text(t, m, "items_digest", hex) : ew_failure(t));
    EW_TRY(ew_model_put_strings(t, m, "items", ew_listed(&ids)));
    if (sides->source_type)
        EW_TRY(ew_model_put_text(t, m, "source_type", sides->source_type));
    EW_TRY(ew_model_put_flag(t, m, "one_sided", sides->one_sided));
    return ew_model_put_text(t, m, "direction", directions[sides->both_ways ? EW_UNDIRECTED : in->spec.direction]);
}

/* All of the source but its recommender. `time` is an edge column, or NULL. */
static ew_status load_sides(ew_task *t, const ew_input *in, ew_model m, const ew_column *time,
                            ew_recommendation_source *source) {
    ew_history_spec spec = {.weight = in->spec.column, .time = time ? time->name : NULL};
    int direction;
    EW_TRY(ew_model_get_strings(t, m, "items", &spec.item_ids));
    EW_TRY(ew_model_get_text(t, m, "items_digest", &spec.digest));
    EW_TRY(ew_model_get_choice(t, m, "direction", directions, EW_COUNT(directions), &direction));
    EW_TRY(ew_model_get_flag(t, m, "one_sided", &source->one_sided));
    if (ew_model_has(m, "source_type"))
        EW_TRY(ew_model_get_text(t, m, "source_type", &source->source_type));
    spec.direction = (ew_direction)direction;
    return ew_histories_of(t, in->dataset, &spec, &source->histories);
}

static ew_status list_active_users(ew_task *t, const ew_input *in, const ew_sides *sides, ew_event_split *spec) {
    ew_node *users;
    EW_NEW(t, users, in->dataset->nodes.rows);
    for (ew_node u = 0; u < in->dataset->nodes.rows; u++)
        if (sides->is_user[u] && ew_history_length(spec->histories, u) > 0)
            users[spec->user_count++] = u;
    spec->users = users;
    return spec->user_count
               ? EW_OK
               : ew_fail_param(t, EW_INVALID_INPUT, "weight",
                               "Every edge between a user and an item has a weight of 0 or less. Send weight=none.");
}

static json_t *describe_choice(const ew_recommender_choice *c) {
    json_t *settings = json_pack("{s:b, s:o}", "weights", c->values.usual_weight != 0, "half_life",
                                 c->values.half_life ? json_real(c->values.half_life) : json_null());
    if (c->method->setting_name)
        json_object_set_new(settings, c->method->setting_name, json_real(c->method->settings[c->setting]));
    if (c->method->head)
        json_object_set_new(settings, "items", json_integer(c->method->head));
    return settings;
}

static json_t *describe_verdict(const ew_verdict *v) {
    return json_pack("{s:o, s:o, s:o}", "recall", ew_json_number(v->users ? v->recall.mean : NAN), "ndcg",
                     ew_json_number(v->users ? v->ndcg.mean : NAN), "coverage",
                     ew_json_number(v->users ? v->coverage : NAN));
}

static json_t *interval_of(ew_user_mean m, size_t users) {
    const double bounds[] = {EW_MAX(m.mean - 1.96 * m.error, 0), EW_MIN(m.mean + 1.96 * m.error, 1)};
    return users ? ew_json_numbers(bounds, 2) : json_null();
}

static ew_status note_doubts(ew_task *t, const ew_input *in, const ew_recommender_report *report) {
    const ew_recommender_choice *chosen = &report->candidates[report->chosen];
    if (isnan(chosen->ndcg))
        EW_TRY(ew_note(t, "There are too few edges to choose by, so %s has its usual settings.", chosen->method->name));
    if (report->test.users == 0)
        return ew_arg_number(in, "test") > 0 ? ew_note(t, "There are too few edges to test on.") : EW_OK;
    ew_user_mean lead = ew_lead_over(&report->test, &report->popularity);
    if (strcmp(ew_arg_text(in, "method"), ew_popularity.name) == 0)
        return EW_OK;
    return lead.mean > 3 * lead.error
               ? EW_OK
               : ew_note(t, "The model does not beat its baseline, the popular items, by three standard errors.");
}

static ew_status summarize(ew_task *t, const ew_sides *sides, const ew_event_split *spec,
                           const ew_recommender_report *report, ew_result *out) {
    static const char *const holdouts[] = {"moment", "latest", "random"};
    const ew_recommender_choice *chosen = &report->candidates[report->chosen];
    const ew_verdict *test = &report->test;
    json_t *candidates = json_array();
    EW_TRY(ew_summarize(t, out, "method", json_string(chosen->method->name)));
    EW_TRY(ew_summarize(t, out, "settings", describe_choice(chosen)));
    if (json_object_update_new(out->summary, describe_verdict(test)) != 0)
        return ew_out_of_memory(t);
    EW_TRY(ew_summarize(t, out, "intervals",
                        json_pack("{s:o, s:o}", "recall", interval_of(test->recall, test->users), "ndcg",
                                  interval_of(test->ndcg, test->users))));
    EW_TRY(ew_summarize(t, out, "baselines", json_pack("{s:o}", "popularity", describe_verdict(&report->popularity))));
    EW_TRY(ew_summarize(t, out, "split", json_string(holdouts[report->holdout])));
    EW_TRY(ew_summarize(t, out, "counts",
                        json_pack("{s:I, s:I, s:I, s:I}", "users", (json_int_t)spec->user_count, "items",
                                  (json_int_t)sides->item_count, "test_users", (json_int_t)test->users, "test_edges",
                                  (json_int_t)test->pairs)));
    EW_TRY(ew_summarize(t, out, "candidates", candidates));
    for (const ew_recommender_choice *c = report->candidates; c < report->candidates + report->candidate_count; c++)
        EW_TRY(ew_json_append(t, candidates,
                              json_pack("{s:s, s:o, s:o}", "method", c->method->name, "score", ew_json_number(c->ndcg),
                                        "settings", describe_choice(c))));
    return EW_OK;
}

static ew_status record_type(ew_task *t, const ew_input *in, const char *parameter, const char *type) {
    return type && *type && !ew_arg_given(in, parameter) ? ew_arg_record(t, in, parameter, ew_json_text(type)) : EW_OK;
}

static ew_status run_recommend(ew_task *t, const ew_input *in, ew_result *out) {
    int method = ew_arg_choice(in, "method");
    ew_sides sides = {ew_arg_text(in, "source_type"), ew_arg_text(in, "target_type")};
    ew_recommendation_source source = {0};
    ew_recommender_report report;
    const ew_column *time;
    EW_TRY(ew_arg_column(t, in, "time", &time));
    EW_TRY(ew_find_sides(t, in->dataset, in->spec.direction, &sides));
    EW_TRY(record_type(t, in, "source_type", sides.source_type));
    EW_TRY(record_type(t, in, "target_type", sides.target_type));
    EW_TRY(save_sides(t, in, &sides, out->model));
    EW_TRY(load_sides(t, in, out->model, time, &source));
    ew_event_split spec = {source.histories, .symmetric = sides.one_sided && sides.both_ways,
                           .test = ew_arg_number(in, "test"), .seed = in->seed};
    EW_TRY(list_active_users(t, in, &sides, &spec));

    ew_phases phases = ew_phases_begin(t, 5);
    ew_phase(&phases, NULL, 4);
    EW_TRY(ew_choose_recommender(t, &spec, method ? ew_recommender_methods[method - 1] : NULL, out->model,
                                 &source.recommender, &report));
    EW_TRY(summarize(t, &sides, &spec, &report, out));
    EW_TRY(note_doubts(t, in, &report));
    ew_phase(&phases, "ranking", 1);
    EW_TRY(ew_add_recommendations(t, in, &source, out));
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_status apply_recommend(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    const char *time_name = ew_json_string_at(trained->params, "time");
    const ew_column *time = time_name ? ew_table_find(&in->dataset->edges, time_name) : NULL;
    int64_t top = ew_json_integer_at(trained->params, "top");
    ew_recommendation_source source = {.welcomes_unknown = true};
    if (!ew_arg_given(in, "top"))
        EW_TRY(ew_arg_record(t, in, "top", json_integer(top ? top : USUAL_TOP)));
    EW_TRY(load_sides(t, in, trained->model, time, &source));
    EW_TRY(ew_recommender_load(t, trained->model, source.histories->item_count, &source.recommender));
    if (source.histories->missing == source.histories->item_count)
        return ew_fail_param(t, EW_INVALID_INPUT, "model",
                             "This graph has none of the items that the model was trained on. Train it again here.");
    if (source.recommender.values.half_life && !time)
        EW_TRY(ew_note(t, "This graph has no edge column '%.120s', so all of a user's items count alike.", time_name));
    return ew_add_recommendations(t, in, &source, out);
}

EW_ALGORITHM(recommend) = {
    .name = "recommend",
    .group = "links",
    .summary = "Finds the items that each user may want next, and measures how well on edges that it has never seen.",
    .details =
        "The users are by default of the commonest `type` among the edges' sources, and the items of the commonest "
        "type that they are joined to, whichever way the edges run. Without that column, sources are users and "
        "targets are items. If some node is both, as among friends, every node is both; a directed graph then "
        "recommends whom to link to. An undirected file whose degrees show two kinds of thing, with ids that merely "
        "overlap, counts as two-sided, with a note. No user is offered itself, or what it has. An edge whose weight "
        "is 0 or less is a dislike: nothing is learned from it or judged by it, and its item is not offered to that "
        "user.\n\n"
        "`ease` predicts each item from all others by ridge regression (Steck 2019). It inverts a matrix of the users "
        "or of the items, whichever are fewer: `auto` tries it up to about 12,000, and it can be asked for up to "
        "about 20,000. Beyond its limit, and up to two million edges, `auto` tries it on the 8,000 most popular "
        "items; the others then follow by popularity, with the score 0. `als` fits 64 factors (Hu, Koren and Volinsky "
        "2008). `rp3` follows walks of three steps, and discounts popular items (Paudel et al. 2016); each item keeps "
        "its 200 best others, or 100 from two million edges on. `popularity` scores an item by the share of the users "
        "who have it. A method that would not fit in a third of the memory gives way to the best of the others, with "
        "a note. Equal scores go by popularity.\n\n"
        "A tenth of the edges is held out to choose the method and its settings on. That includes whether an item "
        "counts by log(1 + its weight over the usual one), where repeats add up, and whether it counts by 1 / (1 + a "
        "/ `half_life`), where a is the number of the user's later edges. The share `test`, which comes after that "
        "tenth, gives the summary. The model that is kept is then fitted to all edges.\n\n"
        "With `time`, the two parts come after two moments that are the same for all users. If that leaves fewer than "
        "500 users to judge by, and fewer than a quarter of all, they are each user's latest edges. Without it they "
        "are pairs drawn at random. A user is judged on a part if it has an earlier edge, and a new item in it. The "
        "figures are for the ten best, whatever `top` is, on at most 10,000 users.\n\n"
        "`predict` scores a user from the edges that it has in that graph, so later users and purchases count at "
        "once. A user with none, or an id that the graph does not have, gets the popular items, with a note. Items "
        "that came after training are not offered until the model is trained again. The time for one user does not "
        "depend on how many others there are, even after a write to a node column if `--memory` is 2G or more; the "
        "first request after the edges or the ids change reads them all.",
    .example = "top=3",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params =
        (const ew_param[]){
            {"method", EW_PARAM_TEXT, "How to score items. `auto` takes the one that does best on held-out edges.",
             .default_value = "auto", .choices = "auto|ease|als|rp3|popularity"},
            {"source_type", EW_PARAM_TEXT, "The `type` of the nodes to recommend to."},
            {"target_type", EW_PARAM_TEXT, "The `type` of the nodes to recommend."},
            {"time", EW_PARAM_EDGE_COLUMN, "The edge column that says when, or `none`.", .default_value = "time"},
            {"test", EW_PARAM_NUMBER, "The share of the edges to test on; 0 skips the test.", .default_value = "0.1",
             .range = "[0, 0.8]"},
            {"top", EW_PARAM_INTEGER, "How many items to give each user; 0 stores only the model.",
             .default_value = "10", .range = "[0, 1000000]"},
            {"nodes", EW_PARAM_NODE, "Answer for these users only. The model learns from all.", .list = true},
            EW_ANSWER_FILTER_PARAM,
            EW_CANDIDATE_FILTER_PARAM,
            {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "The user."},
                                  {"target", "text", "The item."},
                                  {"score", "number", "Each user's highest come first. It is no probability."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){
            {"method", "text", "The method that was used."},
            {"settings", "object",
             "Its `regularization` or `beta`, whether it uses `weights`, and its `half_life` in edges, or null. If "
             "`ease` scores only the most popular, `items` says how many."},
            {"recall", "number", "The mean share of a user's test items that are among its ten best."},
            {"ndcg", "number",
             "The mean of NDCG@10, which counts a test item more the higher it stands; 1 is perfect."},
            {"coverage", "number", "The share of the items that are among the ten best of some tested user."},
            {"intervals", "object", "For `recall` and `ndcg`, the 95% interval as `[low, high]`."},
            {"baselines", "object", "Under `popularity`, the same three figures for the popular items."},
            {"split", "text", "How edges were held out: `moment`, `latest` or `random`."},
            {"counts", "object",
             "The `users` and `items` of the model, and the `test_users` and `test_edges` behind the figures."},
            {"candidates", "list", "Each `method` that was tried, its best `settings`, and their NDCG as `score`."},
            {0}},
    .run = run_recommend,
    .view_only = true,
    .apply = apply_recommend,
    .apply_params = "top|candidate_filter",
    .serves_unknown_nodes = true,
};
