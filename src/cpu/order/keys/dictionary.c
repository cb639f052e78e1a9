/* Open addressing with linear probing. A key's hash chooses its home slot, and its id is in the
 * first slot from there on that was free. If 70 and 50 have the home 1, and 90 has the home 4:
 *
 *     keys by id   1: 70   2: 90   3: 50        slots   0 1 3 0 2 0 0 0
 *
 * Slots are small, so most can be left empty, and nearly every key is at home. A batch of keys
 * first tries only the homes, with no branch that could be mispredicted. The few that miss are
 * listed, and probe on afterwards.
 *
 * No key lies DICTIONARY_MOST_PROBES slots from its home or further. So keys that are built to
 * collide can make a dictionary fail, but cannot make it slow. */
#include "cpu/order/keys/dictionary.h"

#include "cpu/order/keys/hash.h"
#include "cpu/order/keys/list_word.h"

static int bits_for(int64_t slots) {
    return bit_length((uint64_t)slots - 1);
}

static int slot_bits_for(int64_t size, int64_t capacity) {
    const int64_t roomy = clamp64(size * DICTIONARY_ROOMY_SLOTS_PER_KEY, DICTIONARY_FEWEST_SLOTS,
                                  DICTIONARY_MOST_ROOMY_SLOTS);
    return bits_for(min64(max64(roomy, size * DICTIONARY_SLOTS_PER_KEY),
                          max64(capacity * DICTIONARY_SLOTS_PER_KEY, DICTIONARY_FEWEST_SLOTS)));
}

/* Probes run on past the last home, so that they need not wrap round. */
static int64_t slot_bytes(int slot_bits) {
    return (((int64_t)1 << slot_bits) + DICTIONARY_MOST_PROBES) * (int64_t)sizeof(uint32_t);
}

static int64_t key_bytes(int64_t capacity) {
    return padded_length(capacity + 1) * KEY_BYTES;
}

int64_t dictionary_bytes(int64_t capacity) {
    return key_bytes(capacity) +
           round_up(slot_bytes(slot_bits_for(capacity, capacity)), CACHE_LINE);
}

INLINE uint32_t home_of(key value, int slot_bits) {
    return hash_of((unsigned_key)value) >> (32 - slot_bits);
}

/* The slot that holds the key's id, or else the free one that should. NULL if that is too far. */
INLINE uint32_t *probe(const struct dictionary *dictionary, key value) {
    uint32_t *const home = dictionary->slots + home_of(value, dictionary->slot_bits);
    for (uint32_t *slot = home; slot < home + DICTIONARY_MOST_PROBES; slot++)
        if (*slot == NO_ID || dictionary->keys[*slot] == value)
            return slot;
    return NULL;
}

static bool rehash(struct dictionary *dictionary, int slot_bits) {
    dictionary->slot_bits = slot_bits;
    memset(dictionary->slots, 0, (size_t)slot_bytes(slot_bits));
    for (int64_t id = 1; id <= dictionary->size; id++) {
        uint32_t *const slot = probe(dictionary, dictionary->keys[id]);
        if (!slot)
            return false;
        *slot = (uint32_t)id;
    }
    return true;
}

struct dictionary make_dictionary(void *memory, int64_t capacity, int64_t expected) {
    struct dictionary dictionary = {.capacity = capacity,
                                    .keys = memory,
                                    .slots = (void *)((char *)memory + key_bytes(capacity))};
    dictionary.keys[NO_ID] = 0;
    rehash(&dictionary, slot_bits_for(min64(expected, capacity), capacity));
    return dictionary;
}

/* Stores the id in each key's home, and lists the keys that are not the one with that id. The steps
 * are separate loops, so that two can use vectors and no load of the third waits for a store. */
static int64_t try_homes(const struct dictionary *dictionary, const key *restrict keys,
                         int64_t count, uint32_t *restrict ids, uint16_t *restrict misses,
                         const char *upcoming) {
    enum { STEP = CACHE_LINE / 8 };
    _Alignas(CACHE_LINE) key found[DICTIONARY_BATCH_KEYS];
    const uint32_t *restrict const slots = dictionary->slots;
    const key *restrict const known = dictionary->keys;
    const int slot_bits = dictionary->slot_bits;
    for (int64_t i = 0; i < count; i++)
        ids[i] = home_of(keys[i], slot_bits);
    int64_t missed = 0, i = 0;
    for (; i + STEP <= count; i += STEP) {
        __builtin_prefetch(upcoming + i * KEY_BYTES);
#pragma GCC unroll 8
        for (int64_t j = i; j < i + STEP; j++)
            found[j] = known[ids[j] = slots[ids[j]]];
    }
    for (; i < count; i++)
        found[i] = known[ids[i] = slots[ids[i]]];
    for (i = 0; i + WORD_BITS <= count; i += WORD_BITS) {
        uint64_t hits = 0;
#pragma GCC unroll 16
        for (int64_t lane = 0; lane < WORD_BITS; lane += LANES)
            hits |= bits_equal(vec_load(found + i + lane), vec_load(keys + i + lane)) << lane;
        missed += list_word(misses + missed, ~hits, i);
    }
    for (; i < count; i++) {
        misses[missed] = (uint16_t)i;
        missed += found[i] != keys[i];
    }
    return missed;
}

bool add_keys(struct dictionary *dictionary, const key *keys, int64_t count, uint32_t *ids,
              const char *upcoming) {
    /* A free slot leads to the key of NO_ID, which must not pass for a match. So that is a copy of
     * the first key, whose home is never free. */
    if (dictionary->size == 0 && count > 0) {
        dictionary->keys[NO_ID] = dictionary->keys[1] = keys[0];
        dictionary->slots[home_of(keys[0], dictionary->slot_bits)] = 1;
        dictionary->size = 1;
    }
    uint16_t misses[DICTIONARY_BATCH_KEYS];
    const int64_t missed = try_homes(dictionary, keys, count, ids, misses, upcoming);
    if (missed == 0)
        return true;
    const int slot_bits = slot_bits_for(dictionary->size, dictionary->capacity);
    if (slot_bits > dictionary->slot_bits && !rehash(dictionary, slot_bits))
        return false;
    for (int64_t i = 0; i < missed; i++) {
        const key value = keys[misses[i]];
        uint32_t *const slot = probe(dictionary, value);
        if (!slot)
            return false;
        if (*slot == NO_ID) {
            if (dictionary->size == dictionary->capacity)
                return false;
            dictionary->keys[++dictionary->size] = value;
            *slot = (uint32_t)dictionary->size;
        }
        ids[misses[i]] = *slot;
    }
    return true;
}

void find_keys(const struct dictionary *dictionary, const key *keys, int64_t count, uint32_t *ids,
               const char *upcoming) {
    uint16_t misses[DICTIONARY_BATCH_KEYS];
    const int64_t missed = try_homes(dictionary, keys, count, ids, misses, upcoming);
    /* A key whose home is free is absent. Dropping those first spares a branch on each. */
    int64_t displaced = 0;
    for (int64_t i = 0; i < missed; i++) {
        misses[displaced] = misses[i];
        displaced += ids[misses[i]] != NO_ID;
    }
    for (int64_t i = 0; i < displaced; i++) {
        const uint32_t *const slot = probe(dictionary, keys[misses[i]]);
        ids[misses[i]] = slot ? *slot : NO_ID;
    }
}
