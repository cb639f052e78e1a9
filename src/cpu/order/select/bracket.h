/* A sieve with the caller's bounds. */
#ifndef OPSIFT_CPU_ORDER_SELECT_BRACKET_H
#define OPSIFT_CPU_ORDER_SELECT_BRACKET_H

#include "cpu/order/keys/keys.h"

opsift_status bracket_line(struct call *call, const struct lines *line,
                           struct sieve_query *sieve_query) PER_KEY(bracket_line);

#endif
