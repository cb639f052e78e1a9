/* What the steps of top-k share. */
#ifndef OPSIFT_CPU_ORDER_TOPK_PLAN_H
#define OPSIFT_CPU_ORDER_TOPK_PLAN_H

#include "cpu/order/select/floyd_rivest.h"
#include "cpu/order/sort/sort.h"
#include "cpu/order/topk/threshold.h"

/* The method that suits the length and k, and the scratch of one team of threads. */
struct topk_plan {
    _Alignas(CACHE_LINE) struct line_sort *sort; /* the teams' sorts are neighbours, as in a wave */
    struct codec codec;
    int workers;
    int64_t length, k;
    bool in_input_order, sorts_all; /* the second for a line so short that it is sorted whole */
    int64_t block;     /* the elements for each vector of minima; LANES if none are taken */
    key *keys, *spare; /* for quickselect among the minima, or among all keys */
    struct floyd_rivest *floyd_rivest; /* instead, for a long line with no minima */
    struct candidates room;
    int64_t *order; /* of the candidates, once sorted */

    /* The line in hand. */
    struct line_group line;
    struct candidates results, candidates;
};

#endif
