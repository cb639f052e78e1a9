/* A hash table that numbers distinct keys in the order of their arrival, as in dictionary encoding.
 * Those numbers are the keys' ids. They start at 1 and never change, so a user can keep whatever
 * else it knows of the keys in plain arrays. */
#ifndef OPSIFT_CPU_ORDER_KEYS_DICTIONARY_H
#define OPSIFT_CPU_ORDER_KEYS_DICTIONARY_H

#include "cpu/order/keys/keys.h"
#include "cpu/tuning/dictionary.h"

enum { NO_ID = 0 };

struct dictionary {
    int64_t size, capacity; /* the number of keys: now, and at most */
    key *keys;              /* by id, in a padded buffer */
    uint32_t *slots;        /* each holds an id, or NO_ID */
    int slot_bits;          /* how many bits of a hash choose a slot */
};

/* The memory for up to `capacity` keys, in whole cache lines. A dictionary touches only as much of
 * it as its keys need. */
int64_t dictionary_bytes(int64_t capacity) PER_KEY(dictionary_bytes);

/* An empty dictionary, for a capacity from 1 to DICTIONARY_MOST_KEYS. It need not grow until it has
 * the `expected` number of keys. */
struct dictionary make_dictionary(void *memory, int64_t capacity, int64_t expected)
    PER_KEY(make_dictionary);

/* Stores the ids of up to DICTIONARY_BATCH_KEYS keys, and adds the keys that are new. It returns
 * false if they exceed the capacity or collide too often. The dictionary is then of no more use.
 *
 * Meanwhile it prefetches as many elements from `upcoming`, which may be any address. Memory would
 * otherwise stand idle during the look-ups. */
bool add_keys(struct dictionary *dictionary, const key *keys, int64_t count, uint32_t *ids,
              const char *upcoming) PER_KEY(add_keys);

/* The same, but a key that is not in the dictionary gets NO_ID. */
void find_keys(const struct dictionary *dictionary, const key *keys, int64_t count, uint32_t *ids,
               const char *upcoming) PER_KEY(find_keys);

#endif
