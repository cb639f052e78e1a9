/* unique of single elements that have few distinct keys, whatever their range. */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_HASHING_H
#define OPSIFT_CPU_ORDER_UNIQUE_HASHING_H

#include "cpu/order/keys/keys.h"

struct hashing;

/* Sets `input->count`, and `*result` to what the second step needs. It leaves both as they are if
 * the keys prove too many or collide. */
opsift_status try_hashing(struct call *call, struct unique_rows *input, bool expects_runs,
                          struct hashing **result) PER_KEY(try_hashing);

void store_from_hashing(const struct call *call, struct hashing *hashing,
                        const struct unique_outputs *outputs) PER_KEY(store_from_hashing);

#endif
