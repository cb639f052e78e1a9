/* The first k entries of the stable sort of a contiguous line. */
#ifndef OPSIFT_CPU_ORDER_TOPK_TOPK_H
#define OPSIFT_CPU_ORDER_TOPK_TOPK_H

#include "cpu/order/select/floyd_rivest.h"
#include "cpu/order/sort/sort.h"
#include "cpu/order/topk/threshold.h"

/* The method that suits the length and k, and the scratch of one team of threads. */
struct topk_plan {
    struct sort_setup setup;
    const struct lines *line; /* the shape of one contiguous line, for `floyd_rivest` */
    int64_t length, k;
    bool in_input_order, sorts_all; /* the second for a line so short that it is sorted whole */
    int64_t block;     /* the elements for each vector of minima; LANES if none are taken */
    key *keys, *spare; /* for quickselect among the minima, or among all keys */
    struct floyd_rivest *floyd_rivest; /* instead, for a long line with no minima */
    struct candidates candidates;
    int64_t *order; /* of the candidates, once sorted */
};

/* Makes a plan for each team, or returns NULL if memory is short. */
struct topk_plan *make_topk_plans(struct call *call, const struct lines *lines,
                                  const struct sorting *sorting, struct teams teams)
    PER_KEY(make_topk_plans);

void topk_of_line(struct topk_plan *plan, const char *elements, char *values, int64_t *indices)
    PER_KEY(topk_of_line);

#endif
