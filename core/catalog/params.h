/* Parameters, of algorithms and of routes alike. One list yields their validation, defaults and documentation. */
#pragma once

#include "core/catalog/json.h"

typedef enum {
    EW_PARAM_BOOL,
    EW_PARAM_INTEGER,
    EW_PARAM_NUMBER,
    EW_PARAM_TEXT,
    EW_PARAM_TIME,        /* a date, a date and time, or a number; kept as text */
    EW_PARAM_NODE,        /* an id */
    EW_PARAM_PAIRS,       /* [[source, target]] */
    EW_PARAM_NODE_COLUMN, /* a column's name, or "none" */
    EW_PARAM_EDGE_COLUMN,
    EW_PARAM_MEMBER_COLUMN,
    EW_PARAM_GRAPH,   /* another graph's name */
    EW_PARAM_JOB,     /* a finished job's id or name */
    EW_PARAM_FEATURE, /* a node column, an algorithm's name, {"algorithm", "params"} or {"job"} */
    EW_PARAM_OBJECT,  /* any JSON object */
} ew_param_type;

/* A list of these ends with {0}. */
typedef struct {
    const char *name;
    ew_param_type type;
    const char *help;
    const char *default_value; /* the default, written as in a query: "0.85", "weak", "25,10" */
    const char *range;         /* of a number: "[0, 1)", "(0, inf)" */
    const char *choices;       /* "weak|strong"; for a feature, further names that it accepts */
    bool list;                 /* a list of them; one alone will do */
    bool whole; /* a query does not split its value at commas, but repeats the name; lists of nodes are always so */
    bool may_be_empty;  /* an empty list is as good as none */
    bool whole_results; /* of features: any algorithm or job will do, and may be named by "as"; see table_items.h */
    bool required;
    bool fits; /* the default shrinks to fit the graph, so it is filled in late; see ew_arg_fit() */
} ew_param;

/* Several lists that are in force together; it ends with NULL. */
typedef const ew_param *const ew_param_lists[];

static inline bool ew_is_column_param(const ew_param *p) {
    return p->type == EW_PARAM_NODE_COLUMN || p->type == EW_PARAM_EDGE_COLUMN || p->type == EW_PARAM_MEMBER_COLUMN;
}

/* NULL if there is none of that name. */
const ew_param *ew_param_find(ew_param_lists lists, const char *name);

/* Which of the words of "a|b|c" `text` is, counting from 0; -1 if it is none of them. */
int ew_choice_index(const char *choices, const char *text);

/* Adds one name=value of a query to the object `given`, as the JSON that a body would hold. A NULL value stands for
 * a name with no '='. Errors, here and below: EW_INVALID_PARAMETER. */
ew_status ew_params_add_text(ew_task *t, ew_param_lists lists, const char *name, const char *value, json_t *given);

/* Refuses a name that no list has, and suggests the one meant; and the first such name in `given`, if there is one. */
ew_status ew_params_refuse_name(ew_task *t, ew_param_lists lists, const char *name);
ew_status ew_params_refuse_unknown(ew_task *t, ew_param_lists lists, const json_t *given);

/* A new object, which the task owns, with the values in `given` of the parameters in `lists`: checked, in
 * canonical form, in the order of the lists, and with defaults. Null counts as absent. Other names are passed over.
 * Defaults of columns, and those that fit, depend on the graph and are left out. Doing it twice changes nothing. */
ew_status ew_params_resolve(ew_task *t, ew_param_lists lists, const json_t *given, json_t **resolved);

/* The parameter's default, as a value that the task owns. It must have one. */
ew_status ew_param_default(ew_task *t, const ew_param *p, json_t **value);

typedef struct {
    double low, high;
    bool low_open, high_open;
} ew_range;

/* Without a `range`, all numbers. */
ew_range ew_param_range(const ew_param *p);
