/* A sieve with the caller's bounds. */
#ifndef OPSIFT_CPU_ORDER_BRACKET_H
#define OPSIFT_CPU_ORDER_BRACKET_H

#include "cpu/order/keys.h"

opsift_status bracket_line(struct call *call, const struct lines *line,
                           struct bracketing *bracketing) PER_KEY(bracket_line);

#endif
