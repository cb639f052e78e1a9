/* A static B+ tree, also called an S+ tree. Its leaves are the sorted elements where they lie, and
 * each level above holds the last key of each node below. With 4 keys in a node, and M for KEY_MAX:
 *
 *     level 0    7 21 M M
 *     leaves     1 3 4 7 | 9 12 20 21 | 30 35
 *
 * One vector comparison counts the keys of a node that are less than the query, and that count is
 * the child to visit. So a search touches one cache line for each level, where bisection touches
 * nearly one for each halving. The last key of a level is M, so that no search goes past it. */
#include "cpu/order/search/search_tree.h"

#include "cpu/order/keys/key_stats.h"

enum { NODE_KEYS = SEARCH_NODE_BYTES / KEY_BYTES };

int64_t plan_tree(struct search_tree *tree, struct codec codec, int64_t length) {
    tree->codec = codec;
    tree->length = length;
    tree->leaves = ceil_div(length, NODE_KEYS);
    tree->height = 0;
    if (length * KEY_BYTES <= SEARCH_COUNTED_MOST_BYTES)
        return padded_length(length) * KEY_BYTES;
    int64_t keys = 0;
    for (int64_t nodes = tree->leaves; nodes > 1; nodes = ceil_div(nodes, NODE_KEYS)) {
        tree->level_starts[tree->height++] = keys;
        keys += round_up(nodes, NODE_KEYS);
    }
    return round_up(keys * KEY_BYTES, CACHE_LINE);
}

bool index_leaves(const struct search_tree *tree, struct range leaves) {
    if (length_of(leaves) == 0)
        return true;
    const struct codec codec = tree->codec;
    const char *const elements = tree->elements;
    key *const lowest = tree->memory;
    const int64_t keyed_end = tree->height > 0 ? min64(leaves.end, tree->leaves - 1) : 0;
    for (int64_t leaf = leaves.begin; leaf < keyed_end; leaf++)
        lowest[leaf] = key_of(codec, elements + ((leaf + 1) * NODE_KEYS - 1) * KEY_BYTES);
    const int64_t begin = max64(leaves.begin * NODE_KEYS - 1, 0);
    return is_monotonic(NON_DECREASING, codec, elements + begin * KEY_BYTES,
                        min64(leaves.end * NODE_KEYS, tree->length) - begin);
}

void finish_tree(const struct search_tree *tree) {
    if (tree->height == 0)
        load_keys(tree->codec, tree->memory, tree->elements, tree->length);
    int64_t count = tree->leaves;
    for (int level = 0; level < tree->height; level++, count = ceil_div(count, NODE_KEYS)) {
        key *const keys = tree->memory + tree->level_starts[level];
        for (int64_t i = 0; level > 0 && i < count - 1; i++)
            keys[i] = tree->memory[tree->level_starts[level - 1] + (i + 1) * NODE_KEYS - 1];
        for (int64_t i = count - 1; i < round_up(count, NODE_KEYS); i++)
            keys[i] = KEY_MAX;
    }
}

/* How many elements of a node are less than `sought`. */
INLINE int64_t place_in_node(struct codec codec, const char *node, key sought) {
    uint64_t less = 0;
#pragma GCC unroll 2
    for (int lane = 0; lane < NODE_KEYS; lane += LANES)
        less |= bits_less(load_keys_at(codec, node, lane), splat(sought)) << lane;
    return count_bits(less);
}

/* Moves each query from its node on this level to a node on the level `below`. */
INLINE void descend(struct queries *queries, const char *level, const char *below, bool is_root) {
    const int64_t count = queries->count;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = is_root ? 0 : queries->places[i] * NODE_KEYS;
        const int64_t child =
            first + place_in_node((struct codec){0}, level + first * KEY_BYTES, queries->keys[i]);
        queries->places[i] = child;
        if (!is_root)
            __builtin_prefetch(below + child * SEARCH_NODE_BYTES);
    }
}

/* A last leaf that is not full is read together with the end of the one before it. */
INLINE void search_leaves(struct queries *queries, struct codec codec, const char *elements,
                          int64_t length) {
    const int64_t count = queries->count;
#pragma GCC unroll 2
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = min64(queries->places[i] * NODE_KEYS, length - NODE_KEYS);
        queries->places[i] =
            first + place_in_node(codec, elements + first * KEY_BYTES, queries->keys[i]);
    }
}

static void search_by_counting(const struct search_tree *tree, struct queries *queries) {
    _Alignas(CACHE_LINE) unsigned_key counts[SEARCH_BATCH_KEYS];
    const int64_t count = queries->count;
    compare_all_pairs(queries, tree->memory, tree->length, false, counts);
    for (int64_t i = 0; i < count; i++)
        queries->places[i] = (int64_t)counts[i];
}

static const char *level_at(const struct search_tree *tree, int level) {
    return level < 0 ? tree->elements : (const char *)(tree->memory + tree->level_starts[level]);
}

void search_in_tree(const struct search_tree *tree, struct queries *queries) {
    if (tree->height == 0) {
        search_by_counting(tree, queries);
        return;
    }
    descend(queries, level_at(tree, tree->height - 1), NULL, true);
    for (int level = tree->height - 2; level >= 0; level--)
        descend(queries, level_at(tree, level), level_at(tree, level - 1), false);
    search_leaves(queries, tree->codec, tree->elements, tree->length);
}
