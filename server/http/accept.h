/* Choosing among what a client accepts (RFC 9110, 12.5). */
#pragma once

#include "server/http/request.h"

/* How much a client wants something. The members count in this order. */
typedef struct {
    double weight;   /* its `q`; 0 if it is refused, or not named at all */
    int specificity; /* 3 if it is named, 2 if its kind is, and 1 if it only falls under a wildcard */
    size_t place;    /* in the header */
} ew_preference;

/* By the most specific item of `header` that covers a media type, whose parameters are passed over, or a coding. */
ew_preference ew_preference_for(const ew_request *r, const char *header, const char *offer);

/* Whether the client accepts `offer`, and would rather have it than *best; which it then becomes. */
bool ew_prefers(ew_preference offer, ew_preference *best);
