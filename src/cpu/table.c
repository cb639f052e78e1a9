/* The CPU's table of kernels. This file is compiled once for each instruction set, and dispatch.c
 * chooses among the tables. */
#include "cpu/copy/kernels.h"
#include "cpu/costs.h"
#include "cpu/index/kernels.h"
#include "cpu/index/repeat.h"
#include "cpu/mask/kernels.h"
#include "cpu/reduce/counting.h"
#include "cpu/reduce/running_sum.h"
#include "cpu/tuning/operators.h"

extern const struct order_kernels order_kernels_8 PER_ISA(8_order_kernels);
extern const struct order_kernels order_kernels_16 PER_ISA(16_order_kernels);
extern const struct order_kernels order_kernels_32 PER_ISA(32_order_kernels);
extern const struct order_kernels order_kernels_64 PER_ISA(64_order_kernels);

static const struct order_kernels *order_kernels_for(opsift_dtype dtype) {
    switch (dtype_width(dtype)) {
    case 1: return &order_kernels_8;
    case 2: return &order_kernels_16;
    case 4: return &order_kernels_32;
    default: return &order_kernels_64;
    }
}

/* Kernels take short lines in groups, from the innermost dimension of `starts`. If that has too few
 * lines to fill a group, a longer dimension takes its place. */
static void reorder_for_groups(struct lines *lines) {
    struct loop *const starts = &lines->starts;
    if (starts->dims[0].size >= LINE_GROUP_ENOUGH_LINES ||
        lines->length > LINE_GROUP_LONGEST_LINE_ELEMENTS)
        return;
    for (int dim = 1; dim < starts->ndim; dim++) {
        if (starts->dims[dim].size >= LINE_GROUP_REORDER_LINES) {
            loop_move_dim(starts, dim, 0);
            return;
        }
    }
}

static opsift_status cpu_select(struct call *call, struct lines *lines,
                                const struct rank_rule *rule) {
    reorder_for_groups(lines);
    return order_kernels_for(lines->starts.dtypes[LINES_INPUT])->select(call, lines, rule);
}

static opsift_status cpu_sieve(struct call *call, const struct lines *line,
                               struct sieve_query *sieve_query) {
    return order_kernels_for(line->starts.dtypes[LINES_INPUT])->sieve(call, line, sieve_query);
}

static opsift_status cpu_sort(struct call *call, struct lines *lines,
                              const struct sorting *sorting) {
    reorder_for_groups(lines);
    return order_kernels_for(lines->starts.dtypes[LINES_INPUT])->sort(call, lines, sorting);
}

static opsift_status cpu_find_unique(struct call *call, struct unique_rows *unique_rows) {
    return order_kernels_for(unique_rows->dtype)->find_unique(call, unique_rows);
}

static opsift_status cpu_store_unique(struct call *call, const struct unique_rows *unique_rows,
                                      const struct unique_outputs *outputs) {
    return order_kernels_for(unique_rows->dtype)->store_unique(call, unique_rows, outputs);
}

static opsift_status cpu_extremes(struct call *call, struct lines *lines,
                                  const struct extreme_output *outputs) {
    reorder_for_groups(lines);
    return order_kernels_for(lines->starts.dtypes[LINES_INPUT])->extremes(call, lines, outputs);
}

static opsift_status cpu_running_extremes(struct call *call, struct lines *lines,
                                          enum extreme extreme) {
    reorder_for_groups(lines);
    return order_kernels_for(lines->starts.dtypes[LINES_INPUT])
        ->running_extremes(call, lines, extreme);
}

static opsift_status cpu_mode(struct call *call, struct lines *lines) {
    reorder_for_groups(lines);
    return order_kernels_for(lines->starts.dtypes[LINES_INPUT])->mode(call, lines);
}

static opsift_status cpu_search(struct call *call, const struct boundary_search *search) {
    return order_kernels_for(search->dtype)->search(call, search);
}

static opsift_status cpu_test_membership(struct call *call, const struct membership *membership) {
    return order_kernels_for(membership->elements.dtypes[0])->test_membership(call, membership);
}

/* The CPU has every feature. */
static opsift_status cpu_check_feature(const struct call *call, enum feature feature,
                                       const struct view *operand) {
    (void)call, (void)feature, (void)operand;
    return OPSIFT_OK;
}

/* A CPU kernel has finished when it returns. */
static opsift_status cpu_synchronize(const struct call *call) {
    (void)call;
    return OPSIFT_OK;
}

const struct kernels kernels PER_ISA(kernels) = {
    .copy = cpu_copy,
    .copy_each = cpu_copy_each,
    .where = cpu_where,
    .join = cpu_join,
    .count_nonzero = cpu_count_nonzero,
    .snapshot_mask = cpu_snapshot_mask,
    .nonzero = cpu_nonzero,
    .masked_gather = cpu_masked_gather,
    .masked_scatter = cpu_masked_scatter,
    .find_bad_index = cpu_find_bad_index,
    .gather = cpu_gather,
    .scatter = cpu_scatter,
    .divide_by_counts = cpu_divide_by_counts,
    .order = {cpu_select, cpu_sieve, cpu_sort, cpu_find_unique, cpu_store_unique, cpu_extremes,
              cpu_running_extremes, cpu_mode, cpu_search, cpu_test_membership},
    .histogram = cpu_histogram,
    .survey_bins = cpu_survey_bins,
    .reduce_nonzero = cpu_reduce_nonzero,
    .cumsum = cpu_cumsum,
    .survey = cpu_survey,
    .repeat = cpu_repeat,
    .one_hot = cpu_one_hot,
    .check_feature = cpu_check_feature,
    .synchronize = cpu_synchronize,
    .costs = {cpu_prefers_fill_by_mask, cpu_fewest_pieces_for_copy, cpu_prefers_repeat_by_index,
              cpu_prefers_copy_to_check},
};
