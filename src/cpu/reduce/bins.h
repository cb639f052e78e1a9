/* Finding the bins of a histogram's elements, a batch at a time. */
#ifndef OPSIFT_CPU_REDUCE_BINS_H
#define OPSIFT_CPU_REDUCE_BINS_H

#include "cpu/simd/vector.h"
#include "device.h"

struct binning {
    const struct histogram *histogram;
    opsift_dtype dtype; /* in which the elements are read */
    bool has_even_edges;
    int64_t element_cost; /* in bytes, as for workers_for() */
};

struct binning plan_binning(const struct histogram *histogram) PER_ISA(plan_binning);

/* Stores the bin of each element in `batch`, which has up to HISTOGRAM_BATCH_ELEMENTS positions.
 * One that is in no bin gets the number of bins. For BIN_IS_VALUE it returns the largest element,
 * with its bits read as unsigned, and otherwise 0. */
uint64_t find_bins(const struct binning *binning, struct range batch, uint32_t *bins)
    PER_ISA(find_bins);

INLINE bool is_read_in_place(const struct loop *items, int operand, opsift_dtype dtype) {
    return items->dims[1].size == 1 && items->dtypes[operand] == dtype &&
           items->dims[0].strides[operand] == dtype_width(dtype);
}

/* An operand's elements in `batch`, contiguous and in `dtype`. They are copied to `buffer` unless
 * they already lie so. */
const char *read_items(const struct loop *items, int operand, opsift_dtype dtype,
                       struct range batch, char *buffer) PER_ISA(read_items);

#endif
