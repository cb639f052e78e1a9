/* An index over sorted elements, for many searches. To make one, call plan_tree(), then
 * index_leaves() on every leaf, which threads may share, and then finish_tree(). */
#ifndef OPSIFT_CPU_ORDER_SEARCH_SEARCH_TREE_H
#define OPSIFT_CPU_ORDER_SEARCH_SEARCH_TREE_H

#include "cpu/order/search/queries.h"

enum { TREE_MOST_LEVELS = 32 };

struct search_tree {
    struct codec codec;
    const char *elements;
    int64_t length, leaves;
    int height; /* 0 for a few elements, whose keys are then all in `memory` */
    key *memory;
    int64_t level_starts[TREE_MOST_LEVELS]; /* within `memory`, from the lowest level up */
};

/* Plans a tree over `length` elements, and returns the bytes that it needs, in whole cache lines.
 * The caller then sets `memory` and `elements`. */
int64_t plan_tree(struct search_tree *tree, struct codec codec, int64_t length) PER_KEY(plan_tree);

/* Returns whether those leaves are sorted, and follow the one before them. If any is not, searches
 * stay within bounds but their answers depend on the instruction set. */
bool index_leaves(const struct search_tree *tree, struct range leaves) PER_KEY(index_leaves);

void finish_tree(const struct search_tree *tree) PER_KEY(finish_tree);

/* Sets the places of the queries. */
void search_in_tree(const struct search_tree *tree, struct queries *queries)
    PER_KEY(search_in_tree);

#endif
