/* The kernels that find extremes, as device.h describes them. */
#ifndef OPSIFT_CPU_ORDER_EXTREMES_EXTREMES_H
#define OPSIFT_CPU_ORDER_EXTREMES_EXTREMES_H

#include "cpu/order/keys/keys.h"

opsift_status find_extremes(struct call *call, struct lines *lines,
                            const struct extreme_output *outputs) PER_KEY(find_extremes);

opsift_status find_running_extremes(struct call *call, struct lines *lines, enum extreme extreme)
    PER_KEY(find_running_extremes);

#endif
