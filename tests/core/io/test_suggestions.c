/* Guesses about a table are checked against what it holds, and what is suggested instead works. */
#include "core/io/print.h"
#include "core/io/read.h"
#include "tests/support/unit.h"

static ew_status read_text(ew_task *t, const char *file, ew_read_options options, ew_dataset *d) {
    return ew_read_file(t, source_of(t, file, strlen(file), 4096), SIZE_MAX, &(ew_builder){.options = options}, d);
}

static ew_read_options with(ew_read_options o, const ew_suggestion *s) {
    const struct {
        const char *name, **text;
        ew_choice *choice;
    } fields[] = {{"format", &o.format},       {"source", &o.source},           {"target", &o.target},
                  {"time", &o.time},           {"source_type", &o.source_type}, {"target_type", &o.target_type},
                  {"header", NULL, &o.header}, {"mirrored", NULL, &o.mirrored}, {"directed", NULL, &o.directed}};
    for (const ew_setting *setting = s->settings; setting < s->settings + s->count; setting++) {
        size_t i = 0;
        while (strcmp(fields[i].name, setting->parameter) != 0)
            require(++i < EW_COUNT(fields), "%s", setting->parameter);
        if (fields[i].text)
            *fields[i].text = setting->value;
        else
            *fields[i].choice = strcmp(setting->value, "true") == 0 ? EW_YES : EW_NO;
    }
    return o;
}

/* After a question: every suggestion must be accepted. `d` is what the first gives. */
static void follow_suggestions(ew_task *t, const char *file, ew_read_options options, ew_dataset *d) {
    ew_error error = t->error;
    ew_task_recover(t);
    ew_suggestion *suggestions = ew_copy(t, error.suggestions, sizeof error.suggestions);
    require(error.suggestion_count > 0, "%s: %s", file, error.detail);
    for (unsigned i = error.suggestion_count; i-- > 0;)
        require(read_text(t, file, with(options, &suggestions[i]), d) == EW_OK, "%s: %u: %s", file, i, t->error.detail);
}

static const char *edges_of(ew_task *t, const ew_dataset *d) {
    ew_printer p = {t};
    const ew_column *type = ew_table_find(&d->edges, "type");
    for (size_t e = 0; e < d->edges.rows; e++) {
        ew_print(&p, e ? " " : "");
        ew_print(&p, ew_string(&d->node_ids, ew_sources(d)[e]).bytes);
        ew_print(&p, d->directed ? ">" : "-");
        ew_print(&p, ew_string(&d->node_ids, ew_targets(d)[e]).bytes);
        if (type) {
            ew_print(&p, ":");
            ew_print(&p, ew_element_text(type, e).bytes);
        }
    }
    ew_print_char(&p, '\0');
    return p.text.data;
}

static void the_first_suggestion_gives_the_graph_that_was_meant(void **state) {
    static const struct {
        const char *file, *edges;
        ew_read_options options;
    } examples[] = {{"link,A,B,c1,c2\n0,1,2,0,0\n1,1,3,0,0\n2,2,3,0,0\n", "1-2 1-3 2-3"},
                    {"home,away,score1,score2\nann,bob,3,4\nbob,cy,5,1\n", "ann-bob bob-cy"},
                    {",V1,V2,V3,V4,V5,V6\n1,0,1,0,0,0,1\n2,1,0,1,0,0,0\n3,0,1,0,1,0,0\n4,0,0,1,0,1,0\n5,0,0,0,1,0,1\n6,"
                     "1,0,0,0,1,0\n",
                     "1-2 1-6 2-3 3-4 4-5 5-6"},
                    {"0 1 0 1\n1 0 1 0\n0 1 0 1\n1 0 1 0\n", "1-2 1-4 2-3 3-4"},
                    {",u1,u2,u3\ns1,1,0,0\ns2,0,1,1\n", "left/s1-right/u1 left/s2-right/u2 left/s2-right/u3"},
                    {"g1,pp,g2\ng2,pp,g3\ng3,pd,g4\n", "g1-g2:pp g2-g3:pp g3-g4:pd"},
                    {"g1 -- g2\ng3 -- g4\ng4 -- g5\n", "g1-g2:-- g3-g4:-- g4-g5:--"},
                    {"1 pp 2\n2 pp 3\n3 pd 4\n", "1-2:pp 2-3:pp 3-4:pd"},
                    {"ann likes bob\ncy likes dee\neve hates fay\n", "ann>bob:likes cy>dee:likes eve>fay:hates"},
                    {"s1,s2,player1,player2\n3,4,ann,bob\n5,1,bob,cy\n", "ann-bob bob-cy"},
                    {"1,a,2,k\n2,b,3,k\n3,c,4,k\n2,d,4,k\n4,e,1,k\n", "1-2:a 2-3:b 3-4:c 2-4:d 4-1:e"},
                    {"ann,red,3\nbob,blue,4\n", "ann-red bob-blue"},
                    {"1 likes 2\n3 likes 4\n", "1>2:likes 3>4:likes"},
                    {"ann likes bob\ncy likes dee\n", "ann>bob:likes cy>dee:likes"},
                    {"drug,target,source\nd1,p1,ChEMBL\nd1,p2,ChEMBL\nd2,p1,ChEMBL\n", "d1-p1 d1-p2 d2-p1"},
                    {"account,other,currency,channel\n1,2,EUR,web\n1,3,EUR,web\n2,3,EUR,web\n", "1-2 1-3 2-3"},
                    {"0,1\nann,bob\nbob,cy\n", "ann-bob bob-cy"},
                    {",0,1\n0,5,6\n1,6,7\n2,7,9\n3,5,9\n", "5-6 6-7 7-9 5-9"},
                    {"20 41 42\n40 42 43\n40 43 44\n60 44 45\n80 45 46\n80 46 47\n"
                     "100 47 48\n120 48 49\n140 49 50\n140 50 41\n",
                     "41-42 42-43 43-44 44-45 45-46 46-47 47-48 48-49 49-50 50-41"},
                    {"a likes b\nb likes c\n", "a>b:likes b>c:likes"},
                    {"1385982000 11 12\n1385982020 13 14\n1385982040 11 13\n", "11-12 13-14 11-13"},
                    {"2021-03-01,ann,bob\n2021-03-02,bob,cy\n", "ann-bob bob-cy", {.header = EW_NO}},
                    {"speaker,listener,start,end\nann,bob,1,5\nbob,cy,7,9\nann,cy,1,4\n", "ann-bob bob-cy ann-cy"},
                    {"Person.id|Person.id|creationDate\n1|2|1278777892244\n2|3|1280169318754\n", "1-2 2-3"},
                    {"head,relation,tail\na,likes,b\nb,knows,c\n", "a-b b-c", {.header = EW_YES}},
                    {"head,relation,tail\na,likes,b\nb,knows,c\n", "a>b:likes b>c:knows"},
                    {"tx,payer,payee\n1001,1,2\n1002,2,3\n", "1-2 2-3", {.source = "payer"}},
                    {"who,whom\nann,bob\n", "ann-bob"},
                    {"1 2 3\n2 3\n3 4\n", "1-2 1-3 2-3 3-4"},
                    {"[{\"home\": \"ann\", \"away\": \"bob\", \"score1\": 3, \"score2\": 4},"
                     " {\"away\": \"cy\", \"home\": \"bob\", \"score1\": 5, \"score2\": 1}]",
                     "ann-bob bob-cy"},
                    {"{\"tx\": 7, \"payer\": 1, \"payee\": 2}\n{\"tx\": 8, \"payer\": 2, \"payee\": 3}\n", "1-2 2-3"}};
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(examples); i++) {
        ew_dataset d;
        const char *file = examples[i].file;
        require(read_text(t, file, examples[i].options, &d) == EW_AMBIGUOUS_INPUT, "%s: %s", file, t->error.detail);
        follow_suggestions(t, file, examples[i].options, &d);
        require(strcmp(edges_of(t, &d), examples[i].edges) == 0, "%s gave %s", file, edges_of(t, &d));
    }
}

static void plain_files_are_read_unasked(void **state) {
    static const char *const examples[][2] = {
        {"~id,~from,~to,~label,km:int\ne1,a,b,route,5\n", "a>b:route"},
        {"# directed, weighted\n1 2 0.5\n", "1>2"},
        {"# Directed by Ann\n1 2\n", "1-2"},
        {"1 2 3\n2 3 4\n3 4 5\n", "1-2 2-3 3-4"},
        {"0 1 1\n0 2 1\n0 3 1\n", "0-1 0-2 0-3"},
        {"1385982000 1385982020 5\n1385982020 1385982040 7\n", "1385982000-1385982020 1385982020-1385982040"},
        {"team1,team2,home,away\nann,bob,3,4\nbob,cy,5,1\n", "ann-bob bob-cy"},
        {"target,source,km\na,hub,1\nb,hub,2\nb,hub,2\n", "hub-a hub-b hub-b"},
        {",0,1\n0,ann,bob\n1,bob,cy\n", "ann-bob bob-cy"},
        {"1,tea,2\n2,jam,3\n3,ham,1\n1,rye,3\n", "1-tea 2-jam 3-ham 1-rye"},
        {"dl,n\nn,m\n", "dl-n n-m"},
        {"{\"type\": \"node\", \"id\": \"0\"}\n{\"type\": \"node\", \"id\": \"1\"}\n"
         "{\"start\": {\"id\": \"0\"}, \"end\": {\"id\": \"1\"}}\n",
         "0-1"}};
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(examples); i++) {
        ew_dataset d;
        require(read_text(t, examples[i][0], (ew_read_options){0}, &d) == EW_OK, "%s: %s", examples[i][0],
                t->error.detail);
        require(strcmp(edges_of(t, &d), examples[i][1]) == 0, "%s gave %s", examples[i][0], edges_of(t, &d));
    }
}

static void other_formats_are_refused_by_name(void **state) {
    static const char *const examples[][2] = {
        {"DL\nN=2 NM=1\nFORMAT = FULLMATRIX\nDATA:\n0 1\n1 0\n", "UCINET DL"},
        {"dl n = 3, format = edgelist1\ndata:\n1 2\n", "UCINET DL"},
        {"4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"},
        {"% a path, and a node alone\n5 3 001\n2 7\n1 7 3 8\n2 8 4 9\n3 9\n\n", "METIS"},
        {"PAR1\x15\x04\x15", "Parquet"}};
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(examples); i++)
        assert_refused(read_text(t, examples[i][0], (ew_read_options){0}, &(ew_dataset){0}), EW_INVALID_INPUT,
                       examples[i][1]);
}

enum { KINDS_OF_CELL = 9 };

static const char *random_cell(ew_task *t, ew_random *r, uint64_t kind, unsigned row) {
    unsigned n = (unsigned)ew_random_below(r, 12);
    const char *const cells[KINDS_OF_CELL] = {ew_format(t, "%u", n),
                                              ew_format(t, "n%u", n),
                                              ew_format(t, "%u", row),
                                              ew_format(t, "0.%u", n),
                                              ew_format(t, "2021-03-1%u", n % 10),
                                              ew_format(t, "%u", 1400000000 + 20 * row),
                                              n % 2 ? "likes" : "knows",
                                              n % 2 ? "0" : "1",
                                              n ? "7" : ""};
    return cells[kind];
}

/* Any columns under any names, as delimited text with or without a header, or as JSON Lines. */
static const char *random_table(ew_task *t, ew_random *r) {
    static const char *const names[] = {"home", "away", "c1",  "c2", "user_id", "item_id", "start",
                                        "end",  "time", "who", "",   "weight",  "member",  "type"};
    uint64_t kinds[6], labels[6], width = 2 + ew_random_below(r, 5), style = ew_random_below(r, 4);
    bool json = style == 0, header = style > 1;
    ew_printer p = {t};
    for (size_t i = 0; i < width; i++) {
        kinds[i] = i > 0 && ew_random_below(r, 2) ? kinds[i - 1] : ew_random_below(r, KINDS_OF_CELL);
        labels[i] = i > 0 && ew_random_below(r, 2) ? labels[i - 1] ^ 1 : ew_random_below(r, EW_COUNT(names));
    }
    for (unsigned row = !header, rows = 1 + (unsigned)ew_random_below(r, 20); row <= rows; row++)
        for (size_t i = 0; i < width; i++) {
            const char *cell = row ? random_cell(t, r, kinds[i], row) : names[labels[i]];
            ew_print(&p, json ? ew_format(t, "%s\"%s\": \"%s\"", i ? "" : "{", names[labels[i]], cell) : cell);
            ew_print(&p, i + 1 < width ? "," : json ? "}\n" : "\n");
        }
    ew_print_char(&p, '\0');
    return p.text.data;
}

static void every_suggestion_is_accepted(void **state) {
    enum { TABLES = SIZED(1500, 500) };
    ew_task *t = *state;
    unsigned questions = 0;
    for (uint64_t seed = 1; seed <= TABLES; seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_dataset d;
        const char *file = random_table(t, &(ew_random){seed});
        if (read_text(t, file, (ew_read_options){0}, &d) == EW_AMBIGUOUS_INPUT) {
            follow_suggestions(t, file, (ew_read_options){0}, &d);
            questions++;
        }
        ew_task_recover(t);
        ew_scope_close(t, scope);
    }
    assert_true(questions > TABLES / 5);
}

static void a_long_file_is_advised_on_its_head(void **state) {
    ew_task *t = *state;
    ew_buffer file = {0};
    ew_dataset d;
    for (int e = 0; e < 70000; e++)
        assert_ok(ew_buffer_printf(t, &file, "%d %d %d\n", 1385982000 + e, e % 89, 1 + e % 97));
    assert_int_equal(read_text(t, file.data, (ew_read_options){0}, &d), EW_AMBIGUOUS_INPUT);
    follow_suggestions(t, file.data, (ew_read_options){0}, &d);
    assert_int_equal(d.node_ids.count, 98);
    assert_non_null(ew_table_find(&d.edges, "time"));
}

UNIT_TESTS(UNIT_TEST(the_first_suggestion_gives_the_graph_that_was_meant), UNIT_TEST(plain_files_are_read_unasked),
           UNIT_TEST(other_formats_are_refused_by_name), UNIT_TEST(every_suggestion_is_accepted),
           UNIT_TEST(a_long_file_is_advised_on_its_head))
