/* Upsert of one column: the cells of a new file, `over`, replace or follow those that are stored, `under`. */
#pragma once

#include "core/table/table.h"

/* Among the nulls of the upper column, this marks a cell that was left out, so that what is under it shows. Any other
 * null covers it. */
enum { EW_UNSET = 2 };

typedef struct {
    size_t under_rows, over_rows;
    size_t rows;            /* of the result; those past under_rows that nothing covers are null */
    const uint32_t *places; /* distinct: the row that each of `over` covers; NULL if they follow those of `under` */
    bool in_place;          /* without `places`, they cover the rows of the same numbers instead */
} ew_upsert;

/* Either column may be NULL, for one of nulls. Integers and numbers give numbers, and sparse and dense vectors sparse
 * ones. Kinds that differ otherwise are allowed only if no cell of `under` shows. The result may share arrays with
 * either, and has no text that was covered. It has the provenance of those whose cells may show. Errors:
 * EW_INVALID_INPUT, also for an integer that no number holds exactly. Cost: O(rows), and the distinct texts. */
ew_status ew_upsert_column(ew_task *t, const ew_upsert *o, const ew_column *under, const ew_column *over,
                           ew_column *result);

/* Whether no row has a value that shows the column's type: each is null, or a word for that such as NA. */
bool ew_is_untyped(const ew_column *c, size_t rows);

/* Adds to `strings` those of `more` that it lacks, leaving its arrays as they were. (*numbers)[i] is the number that
 * string i of `more` then has. Only `more` is indexed, so a few strings join many at the cost of reading those once. */
ew_status ew_strings_merge(ew_task *t, ew_strings *strings, const ew_strings *more, uint32_t **numbers);
