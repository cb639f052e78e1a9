/* Tuning constants of cpu/order/keys/dictionary.c. */
#ifndef OPSIFT_CPU_TUNING_DICTIONARY_H
#define OPSIFT_CPU_TUNING_DICTIONARY_H

enum {
    /* The most keys in one request to a dictionary. It takes a key and 2 bytes of stack for each.
     */
    DICTIONARY_BATCH_KEYS = 512,

    /* Slots must be numbered in 32 bits. */
    DICTIONARY_MOST_KEYS = 1 << 28,

    /* With s slots for each key, about one key in 2s is away from home, and costs several times as
     * much. So a dictionary is roomy while its slots fit the second cache, and denser after. */
    DICTIONARY_SLOTS_PER_KEY = 4,
    DICTIONARY_ROOMY_SLOTS_PER_KEY = 16,
    DICTIONARY_MOST_ROOMY_SLOTS = 1 << 16,

    /* A dictionary grows only between batches, so it must have room for a batch of new keys. */
    DICTIONARY_FEWEST_SLOTS = 4 * DICTIONARY_BATCH_KEYS,

    /* With a quarter of the slots taken, chance puts fewer than one key in 10^8 this far from its
     * home. */
    DICTIONARY_MOST_PROBES = 32
};

#endif
