/* The two ways to find the first extremes in one piece of a group's lines; see scan.h. */
#ifndef OPSIFT_CPU_ORDER_EXTREMES_SEARCH_H
#define OPSIFT_CPU_ORDER_EXTREMES_SEARCH_H

#include "cpu/order/extremes/leaders.h"

enum { MOST_DIRECTIONS = 2 };

/* One worker's memory. Each array has room for a whole group. */
struct extreme_search {
    const struct scan *scan;
    int directions;
    bool wants_positions;                    /* if not, those of the leaders may be left unset */
    struct leaders leaders[MOST_DIRECTIONS]; /* the results */
    unsigned_key *steps[MOST_DIRECTIONS];    /* see across.c */
    char *tile;
};

void search_across(const struct extreme_search *search, const struct line_group *group,
                   struct range piece) PER_KEY(search_across);

void search_along(const struct extreme_search *search, const struct line_group *group,
                  struct range piece) PER_KEY(search_along);

#endif
