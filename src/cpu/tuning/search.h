/* Tuning constants of cpu/order/search/. order.h says how to read them. */
#ifndef OPSIFT_CPU_TUNING_SEARCH_H
#define OPSIFT_CPU_TUNING_SEARCH_H

#include "cpu/tuning/order.h"

enum {
    /* Searches that are in flight together. More hide more of memory's latency, and take more
     * stack. A multiple of SEARCH_COMPARED_VECTORS * VEC_BYTES, and at most DICTIONARY_BATCH_KEYS.
     */
    SEARCH_BATCH_KEYS = 256,

    /* Vectors of queries that stay in registers while they are compared with a list of keys. */
    SEARCH_COMPARED_VECTORS = 4
};

/* ---- Searching boundaries: search.c and search_tree.c ---------------------------------------- */

enum {
    /* A node is a cache line, unless that would take more than two comparisons. */
    SEARCH_NODE_BYTES = 2 * VEC_BYTES < CACHE_LINE ? 2 * VEC_BYTES : CACHE_LINE,

    /* Comparing a vector of queries with this many bytes of boundaries takes about as long as two
     * levels of a tree. At least a node, and below 256 so that a byte holds the count. */
    SEARCH_COUNTED_MOST_BYTES = 3 * VEC_BYTES,

    /* A tree repays the pass that builds it if there is a value for so many boundaries. A sorter
     * makes that pass a gather. */
    SEARCH_TREE_BOUNDARIES_PER_VALUE = 64,
    SEARCH_TREE_SORTER_BOUNDARIES_PER_VALUE = 8,

    /* Rows with fewer values do not repay the setting up of a tree, and share batches instead. */
    SEARCH_TREE_FEWEST_VALUES = 12,

    /* Fewer keys are bisected one by one, since each step of a batch waits for its own stores. */
    SEARCH_IN_STEP_FEWEST_KEYS = 12,

    /* The cost of one search, for each halving of the boundaries. */
    SEARCH_TREE_HALVING_COST_BYTES = 4,
    SEARCH_BISECTION_HALVING_COST_BYTES = 12,

    /* The cost of fetching one boundary through a sorter. */
    SEARCH_SORTER_COST_BYTES = 32
};

/* ---- Membership: membership.c ---------------------------------------------------------------- */

/* What a bitmap or a dictionary costs, in comparisons of two vectors: to set up, for each member,
 * and for each element. Comparing all pairs is chosen where it costs less. */
enum {
    MEMBERSHIP_TABLE_COMPARISONS = 2048,
    MEMBERSHIP_MEMBER_COMPARISONS = 6,
    MEMBERSHIP_ELEMENT_COMPARISONS = 2
};

enum {
    /* A bitmap of this size is always used. It covers the narrow keys, which have no dictionary. */
    MEMBERSHIP_SMALL_BITMAP_BITS = 1 << 16,

    /* With this many bits for each member, it is about as large as a dictionary. */
    MEMBERSHIP_BITS_PER_MEMBER = 256,

    /* A sparser one must fit the second cache, and the elements must repay clearing it. */
    MEMBERSHIP_SPARSE_BITMAP_MOST_BITS = 1 << 22,
    MEMBERSHIP_BITS_PER_ELEMENT = 32,

    /* The cost of looking an element up, beyond reading it. */
    MEMBERSHIP_LOOKUP_COST_BYTES = 8
};

#endif
