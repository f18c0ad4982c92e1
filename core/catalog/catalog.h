/* The catalog has one entry for each algorithm. Validation, defaults, the OpenAPI description, the reference page
 * and the console's forms all come from the entries, and every computation starts at ew_catalog_run(). */
#pragma once

#include "core/catalog/params.h"
#include "core/catalog/result.h"
#include "core/dataset/view.h"

typedef struct ew_algorithm ew_algorithm;

/* Finds the other graphs and the jobs that parameters name. A graph's columns are only declared while a job is
 * being bound, and loaded while it runs. */
typedef struct {
    ew_status (*graph)(ew_task *t, void *context, const char *name, ew_dataset *d);
    ew_status (*job)(ew_task *t, void *context, const char *name, const ew_result **result);
    void *context;
    bool awaited; /* the client will hear of the job's errors anyway, so binding need not look its pairs up */
} ew_resolver;

/* What an entry's run() is given. Read the parameters through args.h. */
typedef struct {
    const ew_algorithm *algorithm;
    json_t *params;
    const ew_resolver *resolver;
    const ew_dataset *dataset; /* after the filters */
    ew_view_spec spec;         /* the view that the entry's flags and the parameters ask for */
    const ew_graph *graph;     /* that view; NULL with EW_VIEW_NONE */
    uint64_t seed;
    bool binding; /* the parameters are only being checked, so no column is loaded */
} ew_input;

enum {
    EW_VIEW_WEIGHTS = 1,    /* values come from `weight`; else from `length`, if the entry has that parameter */
    EW_VIEW_UNDIRECTED = 2, /* a directed graph loses its direction, with a note */
    EW_VIEW_LOOPS = 4,
    EW_VIEW_NONE = 8, /* `spec` is filled in, but the entry builds what views it needs */
};

typedef enum {
    EW_ROW_PER_NODE,   /* run() finds the column `node` in place, and a row for each */
    EW_ROW_PER_MEMBER, /* likewise `member`; a plain graph is one member, with the graph's name */
    EW_ROWS_OTHER,     /* run() sets the number of rows, and adds every column */
} ew_rows;

/* A list of these ends with {0}. */
typedef struct {
    const char *name;
    const char *kind; /* number, integer, text, boolean, time or vector; in a summary also list or object */
    const char *help;
} ew_field;

/* How a long job is divided among machines. Each shard adds to an array of integers, `words` for each node. Their sum
 * has no order, so finish() gives the bytes that run() does. */
typedef struct {
    unsigned words;
    unsigned (*count)(ew_node nodes, const json_t *params); /* of shards; 1 if the job is too short to divide */
    ew_status (*add)(ew_task *t, const ew_input *in, unsigned shard, unsigned shards, uint64_t *sums);
    ew_status (*finish)(ew_task *t, const ew_input *in, const uint64_t *sums, ew_result *out);
} ew_sharding;

struct ew_algorithm {
    const char *name;
    const char *group;   /* nodes, links, graphs, embeddings, spectra or learning */
    const char *summary; /* one sentence */
    const char *details; /* Markdown: the definition, its edge cases, the method and its source */
    const char *example; /* a query that runs on the sample graph: "k=4" */
    unsigned view;
    const ew_param *params; /* besides the common ones; may be NULL */
    ew_rows rows;
    const ew_field *columns;        /* after `node` or `member` */
    const ew_field *summary_fields; /* of the summary; may be NULL */
    ew_status (*run)(ew_task *t, const ew_input *in, ew_result *out);
    const ew_sharding *sharding; /* may be NULL */

    /* Refuses, before a job is queued, what the parameters' types cannot. It reads no row, and may be NULL. */
    ew_status (*check)(ew_task *t, const ew_input *in);

    /* It reads the graph through views, ids and the columns that its parameters name, and loads any other column that
     * it wants (ew_column_load). So nothing else is loaded for it, where other entries find all three tables whole. */
    bool view_only;

    /* Its numbers mean nothing beside another run's, as with numbered groups, embeddings and eigenvectors. A model
     * that takes them as features keeps them, and never computes them again. Every trained model counts as such. */
    bool arbitrary;

    /* Its model is made of one graph's own nodes and edges, and serves only while those stay as they were. */
    bool transductive;

    /* Adding a constant to a feature changes none of its answers, so features are centred even with scale=none. */
    bool shift_invariant;

    /* An entry that trains a model has this, and its jobs are always stored. `in` holds the parameters of
     * `predict`, and the graph to apply the model to. `out` starts with no rows and no columns. */
    ew_status (*apply)(ew_task *t, const ew_input *in, const ew_result *model, ew_result *out);

    /* What apply() can do besides predict for nodes or members, as lists such as "pairs|top": the further parameters
     * of `predict` that it reads, and the further values of `output`. Either may be NULL. */
    const char *apply_params, *apply_outputs;

    /* apply() answers for `nodes` that the graph does not have, so binding lets them pass. */
    bool serves_unknown_nodes;
};

/* Defines an entry: `EW_ALGORITHM(pagerank) = {...};`. The linker gathers them, so there is no list to keep. */
#define EW_ALGORITHM(id)                                                                                        \
    static const ew_algorithm algorithm_##id;                                                                   \
    static const ew_algorithm *const entry_##id __attribute__((used, section("ew_catalog"))) = &algorithm_##id; \
    static const ew_algorithm algorithm_##id

size_t ew_catalog_size(void);
const ew_algorithm *ew_catalog_entry(size_t index);

/* NULL if there is none of that name. */
const ew_algorithm *ew_catalog_find(const char *name);

/* Errors: EW_NOT_FOUND, suggesting the name meant. */
ew_status ew_catalog_require(ew_task *t, const char *name, const ew_algorithm **algorithm);

/* The parameters that every entry takes, and an entry's own. */
extern const ew_param ew_common_params[];
const ew_param *ew_own_params(const ew_algorithm *algorithm);

/* A new object of the parameters in `given`, checked, and with defaults. Errors: EW_INVALID_PARAMETER. */
ew_status ew_catalog_resolve(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *given,
                             json_t **params);

/* Checks the parameters of a new job, against the graph too, whose columns need only be declared. *params is a new
 * object with the defaults, in which the names of jobs have become ids. */
ew_status ew_catalog_bind(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *given,
                          const ew_resolver *resolver, json_t **params);

/* Runs an algorithm, for a job or as a step of another algorithm. `given` may be NULL. If `used` is not NULL, it
 * gets every parameter's value, with those that were chosen while running. Everything belongs to the task. */
ew_status ew_catalog_run(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *given,
                         const ew_resolver *resolver, ew_result *out, json_t **used);

/* The same, for a step of a divided job, or for all of any job if `shard` is NULL. Given `count`, it computes one
 * shard, and puts its sums in out->sums. Given `sums` instead, those of all shards, it finishes. */
typedef struct {
    unsigned index, count;
    const uint64_t *sums;
} ew_shard;

ew_status ew_catalog_run_shard(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *given,
                               const ew_resolver *resolver, const ew_shard *shard, ew_result *out, json_t **used);

/* The view that an entry sees, given its resolved parameters. It leaves the notes that are due. */
ew_status ew_catalog_view(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *params,
                          ew_view_spec *spec);

/* Gives an empty result its first column, and its rows. */
ew_status ew_catalog_start_rows(ew_task *t, ew_rows rows, const ew_dataset *d, ew_result *out);
