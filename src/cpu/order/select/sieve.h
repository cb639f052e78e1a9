/* The device entry `sieve`, which serves opsift_sieve(). */
#ifndef OPSIFT_CPU_ORDER_SELECT_SIEVE_H
#define OPSIFT_CPU_ORDER_SELECT_SIEVE_H

#include "cpu/order/keys/keys.h"

opsift_status sieve_line(struct call *call, const struct lines *line, struct sieve_query *query)
    PER_KEY(sieve_line);

#endif
