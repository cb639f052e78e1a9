/* Finds the first k entries of a contiguous line without sorting the rest.
 *
 * For a small k, one read folds the line into the minima of small groups. The k-th of those bounds
 * the k-th entry, and only the few blocks whose minima reach it are read again. That takes no luck
 * and no branch, so sorted input is as quick as any. For a large k the bound is found exactly. */
#ifndef OPSIFT_CPU_ORDER_TOPK_TOPK_H
#define OPSIFT_CPU_ORDER_TOPK_TOPK_H

#include "cpu/order/select/search.h"
#include "cpu/order/sort/sorter.h"
#include "cpu/order/topk/cut.h"

/* The scratch of one team. */
struct picker {
    struct sorter sorter;
    const struct lines *line; /* the shape of one contiguous line, for the search */
    int64_t length, k;
    bool in_input_order, sorts_all;
    int64_t block;         /* the elements that fold into one vector of minima */
    key *keys, *spare;     /* those minima */
    struct search *search; /* in their place, for a long line that is not folded */
    struct picks picks;
    int64_t *order;
};

/* Makes a picker for each team, or returns NULL. */
struct picker *make_pickers(struct call *call, const struct lines *lines,
                            const struct sorting *sorting, struct teams teams)
    PER_KEY(make_pickers);

void pick_first(struct picker *picker, const char *elements, char *values, int64_t *indices)
    PER_KEY(pick_first);

#endif
