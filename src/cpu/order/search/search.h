#ifndef OPSIFT_CPU_ORDER_SEARCH_SEARCH_H
#define OPSIFT_CPU_ORDER_SEARCH_SEARCH_H

#include "cpu/order/keys/keys.h"

opsift_status search_boundaries(struct call *call, const struct boundary_search *search)
    PER_KEY(search_boundaries);

#endif
