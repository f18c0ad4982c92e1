/* A graph as it is stored: three tables. Algorithms work on views of it (view.h). The columns `node` and `member` that
 * begin two of the tables are always loaded, and any other may be only declared (table.h). */
#pragma once

#include "core/dataset/mask.h"
#include "core/table/table.h"

/* Limits on what comes in, in files and in parameters. */
enum { EW_MAX_ID_LENGTH = 4096, EW_MAX_NESTING = 64 };

/* Makes something from `context` on the task `t`. Whatever `t` still owns afterwards is kept with the value, so
 * a builder frees its scratch. It leaves no notes, for it does not run every time. */
typedef ew_status ew_memo_build(ew_task *t, const void *context, const void **value);

/* A memo (memoization) remembers what was built from a dataset. get() returns the value under `key`, building it if
 * need be, and keeps it alive until the caller's scope closes. */
typedef struct {
    ew_status (*get)(ew_task *t, void *store, const char *key, ew_memo_build *build, const void *context,
                     const void **value);
    void *store;
    const char *prefix; /* of every key: it tells this dataset from all others */

    /* The prefix for what follows from the node ids and the edge table alone, which is the same for datasets that agree
     * on those. NULL stands for `prefix`. */
    const char *edges_prefix;
} ew_memo;

/* How a graph's files wrote their edges, so that edges in a parameter can be read alike. Each is NULL or 0 if unknown.
 */
typedef struct {
    const char *sides[2]; /* the types of sources and of targets, whose ids are stored as TYPE/id */
    const char *time_format;
    char decimal;
} ew_edge_notation;

typedef struct {
    const char *name;
    int64_t revision;
    int64_t origin; /* the graph's first revision: one that is deleted and made again has another */
    bool directed;
    const char *weight; /* the name of the edge column that holds weights, or NULL */
    ew_strings node_ids, member_ids;
    ew_table nodes;       /* first `node`, counting from 0; a collection's has an EW_MEMBER column `member` */
    ew_table edges;       /* first `source` and `target` */
    ew_table members;     /* first `member`, counting from 0; it has no rows unless this is a collection */
    ew_memo memo;         /* {0} remembers nothing */
    ew_mask stored_edges; /* of a subset: which rows of the stored edge table it has. Else {0} */
    ew_edge_notation notation;
} ew_dataset;

static inline const ew_node *ew_sources(const ew_dataset *d) {
    return d->edges.columns[0].values;
}

static inline const ew_node *ew_targets(const ew_dataset *d) {
    return d->edges.columns[1].values;
}

/* An undirected dataset with these ids and edges, whose arrays it keeps, and no other columns. */
ew_status ew_dataset_make(ew_task *t, ew_strings node_ids, size_t edges, ew_node *sources, ew_node *targets,
                          ew_dataset *d);

/* The ids "first", "first + 1" and so on. */
ew_status ew_counting_ids(ew_task *t, uint32_t count, uint64_t first, ew_strings *ids);

/* If the ids are the numbers from 0 or from 1, in any order, that is *first, and (*places)[u] is how far u's id lies
 * above it: u's row in a matrix. Otherwise *first is -1 and *places NULL. */
ew_status ew_places_by_id(ew_task *t, const ew_strings *ids, const ew_node **places, int *first);

/* Loads every column of the caller's own copy of a dataset; or only `source` and `target`. */
ew_status ew_dataset_load(ew_task *t, ew_dataset *d);
ew_status ew_dataset_load_ends(ew_task *t, ew_dataset *d);

/* Gives the dataset lists of columns that the task owns, so that columns can be added to a shared one. */
ew_status ew_dataset_unshare(ew_task *t, ew_dataset *d);

/* Points the node and member columns of `table` at the dataset's ids. */
void ew_dataset_link(const ew_dataset *d, ew_table *table);

/* What `build` makes of this dataset, from its memo if it has one. The key must name all else that the value
 * depends on. The value can outlive the dataset's arrays, so it must not point into them. With a memo, `build` may be
 * NULL, and then so is *value unless it is there already. */
ew_status ew_remember(ew_task *t, const ew_dataset *d, const char *key, ew_memo_build *build, const void *context,
                      const void **value);

/* The same for a value that depends on no node or member column, and so outlasts a write to one. */
ew_status ew_remember_with_edges(ew_task *t, const ew_dataset *d, const char *key, ew_memo_build *build,
                                 const void *context, const void **value);

/* An index of the node ids. */
ew_status ew_node_index(ew_task *t, const ew_dataset *d, ew_dictionary *index);

/* The part of a dataset that two masks keep; NULL keeps all. An edge goes when either of its ends does. The nodes
 * that stay are numbered afresh, in order, and (*original)[u] is the number that u had; with no node mask they keep
 * their numbers and *original is NULL. Members stay. The part remembers nothing, and borrows from the whole. All
 * its columns are loaded, which subset.h avoids. */
ew_status ew_dataset_subset(ew_task *t, const ew_dataset *d, const uint8_t *keep_node, const uint8_t *keep_edge,
                            ew_dataset *part, const ew_node **original);

/* Makes (*rows)[d->edges.rows]: the row of the stored edge table that each edge is, however many subsets lie between.
 * They ascend. Cost: linear in the stored edges. */
ew_status ew_stored_edge_rows(ew_task *t, const ew_dataset *d, size_t **rows);
