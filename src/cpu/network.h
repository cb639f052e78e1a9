/* Sorting networks for any small length. */
#ifndef OPSIFT_CPU_NETWORK_H
#define OPSIFT_CPU_NETWORK_H

#include "core/base.h"

/* Positions and counts within this length fit in the narrowest lane. */
enum { LONGEST_NETWORK = 127, MOST_EXCHANGES = 1471 };

/* Puts the smaller of two entries at `low`. */
struct exchange {
    uint8_t low, high;
};

struct network {
    int count;
    struct exchange exchanges[MOST_EXCHANGES]; /* the last `count` of them */
};

/* Leaves out the exchanges that the `needed` entries of the result do not depend on. */
void build_network(struct network *network, int64_t length, struct range needed)
    PRIVATE(build_network);

#endif
