/* The modes of many short lines, one in each lane of a vector. */
#ifndef OPSIFT_CPU_ORDER_MODE_COUNTING_H
#define OPSIFT_CPU_ORDER_MODE_COUNTING_H

#include "cpu/order/keys/keys.h"

/* Whether it can take these lines, and is expected to beat sorting them. */
bool suits_counting(const struct lines *lines) PER_KEY(suits_counting);
opsift_status count_modes(struct call *call, const struct lines *lines) PER_KEY(count_modes);

#endif
