/* The kernel that finds modes, as device.h describes it. */
#ifndef OPSIFT_CPU_ORDER_MODE_MODE_H
#define OPSIFT_CPU_ORDER_MODE_MODE_H

#include "cpu/order/keys/keys.h"

opsift_status find_modes(struct call *call, struct lines *lines) PER_KEY(find_modes);

#endif
