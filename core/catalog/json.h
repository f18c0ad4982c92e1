/* Helpers that make jansson's values belong to a task, and its failures errors of the task. jansson serves for what is
 * small: parameters, summaries and errors. */
#pragma once

#include <jansson.h>

#include "core/base/hash.h"
#include "core/dataset/dataset.h"

/* Hands a new reference to the task, and returns it. NULL, from a failure of jansson's or here, records the error. */
json_t *ew_json_own(ew_task *t, json_t *value);

/* Points `pointer` at a new value that the task owns, or returns from the calling function. */
#define EW_JSON(t, pointer, value)                \
    do {                                          \
        if (!((pointer) = ew_json_own(t, value))) \
            return ew_failure(t);                 \
    } while (0)

/* Both take over the reference to `value`, and fail if it is NULL. */
ew_status ew_json_set(ew_task *t, json_t *object, const char *key, json_t *value);
ew_status ew_json_append(ew_task *t, json_t *array, json_t *value);

/* Whether jansson would take these bytes as a string. */
bool ew_is_utf8(ew_text text);

/* New references. What is not finite becomes null; so does a NULL string, and bytes that are not UTF-8 become '?'. */
json_t *ew_json_number(double value);
json_t *ew_json_numbers(const double *values, size_t count);
json_t *ew_json_text(const char *text);

/* A member of an object; NULL or 0 if it is absent or of another type. */
static inline const char *ew_json_string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline int64_t ew_json_integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* The items of an array of strings, or of NULL. */
ew_status ew_json_names(ew_task *t, const json_t *array, ew_names *names);

/* The task's notes, as a new array. */
json_t *ew_json_notes(const ew_task *t);

/* Compact text that the task owns, or NULL on failure. Unlike jansson's own, it writes 0.1 as 0.1. */
const char *ew_json_print(ew_task *t, const json_t *value);

/* About how many bytes jansson holds for a value. */
size_t ew_json_footprint(const json_t *value);

/* A hash of a value, which does not depend on the order of an object's members. `left_out` is NULL, or a list that ends
 * with NULL and names members of the outermost object to skip. */
ew_digest ew_json_digest(const json_t *value, const char *const *left_out);
