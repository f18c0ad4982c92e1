#include "server/http/accept.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    const char *header, *offer;
    size_t items;
    ew_preference found;
} rating;

static int specificity(ew_text range, const char *offer) {
    size_t kind = strcspn(offer, "/") + 1;
    if (range.length == strcspn(offer, ";") && strncasecmp(range.bytes, offer, range.length) == 0)
        return 3;
    if (range.length == kind + 1 && range.bytes[kind] == '*' && strncasecmp(range.bytes, offer, kind) == 0)
        return 2;
    return (range.length == 1 || range.length == 3) && memcmp(range.bytes, "*/*", range.length) == 0;
}

/* Reads an item's parameters, and gives its end. */
static const char *read_weight(const char *at, double *weight) {
    *weight = 1;
    for (bool quoted = false; *at && (quoted || *at != ','); at++) {
        quoted ^= *at == '"';
        const char *name = at + 1 + strspn(at + 1, " \t");
        if (!quoted && *at == ';' && strncasecmp(name, "q=", 2) == 0)
            *weight = strtod(name + 2, NULL);
    }
    return at;
}

static enum MHD_Result rate_line(void *context, enum MHD_ValueKind kind, const char *name, const char *value) {
    rating *r = context;
    if (strcasecmp(name, r->header) != 0)
        return MHD_YES;
    while (*(value += strspn(value, ", \t"))) {
        ew_text range = {value, strcspn(value, ",; \t")};
        ew_preference item = {.specificity = specificity(range, r->offer), .place = r->items++};
        value = read_weight(value + range.length, &item.weight);
        if (item.specificity > r->found.specificity)
            r->found = item;
    }
    return MHD_YES;
}

ew_preference ew_preference_for(const ew_request *r, const char *header, const char *offer) {
    rating rated = {header, offer};
    MHD_get_connection_values(r->connection, MHD_HEADER_KIND, rate_line, &rated);
    return rated.found;
}

bool ew_prefers(ew_preference offer, ew_preference *best) {
    bool better = offer.weight != best->weight             ? offer.weight > best->weight
                  : offer.specificity != best->specificity ? offer.specificity > best->specificity
                                                           : offer.place < best->place;
    if (better && offer.weight > 0)
        *best = offer;
    return better && offer.weight > 0;
}
