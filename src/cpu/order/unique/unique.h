/* The device entries for unique. The first finds how many distinct values there are, so that the
 * caller can size the outputs, and the second fills those. */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_UNIQUE_H
#define OPSIFT_CPU_ORDER_UNIQUE_UNIQUE_H

#include "cpu/order/keys/keys.h"

opsift_status find_unique(struct call *call, struct unique_rows *unique_rows) PER_KEY(find_unique);
opsift_status store_unique(struct call *call, const struct unique_rows *unique_rows,
                           const struct unique_outputs *outputs) PER_KEY(store_unique);

#endif
