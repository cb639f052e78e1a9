#ifndef OPSIFT_CPU_ORDER_SEARCH_MEMBERSHIP_H
#define OPSIFT_CPU_ORDER_SEARCH_MEMBERSHIP_H

#include "cpu/order/keys/keys.h"

opsift_status test_membership(struct call *call, const struct membership *membership)
    PER_KEY(test_membership);

#endif
