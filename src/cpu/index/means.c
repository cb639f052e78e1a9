/* The last step of a scattered mean: each cell's sum is divided by the number of its values. */
#include "core/convert.h"
#include "cpu/copy/geometry.h"
#include "cpu/index/kernels.h"
#include "cpu/runtime/parallel.h"
#include "cpu/tuning/index.h"

INLINE void divide_float(char *cell, int64_t count, opsift_dtype dtype) {
    if (dtype == OPSIFT_FLOAT32) {
        store_float(cell, load_as_float(cell, dtype) / (float)count, dtype);
    } else {
        const double mean = load_float64(cell) / (double)count;
        memcpy(cell, &mean, sizeof mean);
    }
}

INLINE void divide_integer(char *cell, int64_t count, opsift_dtype dtype) {
    const int64_t sum = load_as_integer(cell, dtype);
    store_integer(cell,
                  dtype_is_unsigned(dtype) ? (int64_t)((uint64_t)sum / (uint64_t)count)
                                           : sum / count - (sum % count < 0),
                  dtype_width(dtype));
}

INLINE void divide_row(struct plane cells, struct plane counts, int64_t cols) {
    const opsift_dtype part = dtype_real(cells.dtype);
    for (int64_t col = 0; col < cols; col++) {
        char *const cell = plane_at(cells, 0, col).data;
        const int64_t count =
            max64(load_signed(plane_at(counts, 0, col).data, dtype_width(counts.dtype)), 1);
        if (dtype_kind(part) == KIND_INTEGER)
            divide_integer(cell, count, part);
        else
            divide_float(cell, count, part);
        if (part != cells.dtype)
            divide_float(cell + dtype_width(part), count, part);
    }
}

/* Contiguous floats with one count for the row, or one for each, are divided in vectors. */
INLINE void divide_float_row(struct plane cells, struct plane counts, int64_t cols,
                             opsift_dtype dtype) {
    int32_t shared = (int32_t)load_signed(counts.data, sizeof shared);
    if (counts.col_stride == 0)
        divide_row(dense_plane(cells.data, cols, dtype),
                   (struct plane){(char *)&shared, 0, 0, OPSIFT_INT32}, cols);
    else
        divide_row(dense_plane(cells.data, cols, dtype),
                   dense_plane(counts.data, cols, OPSIFT_INT32), cols);
}

static void divide_part(struct loop *loop, void *unused, struct room room) {
    (void)unused, (void)room;
    const opsift_dtype dtype = loop->dtypes[MEANS_CELLS];
    const int64_t *const steps = loop->dims[0].strides;
    const bool is_plain = steps[MEANS_CELLS] == dtype_width(dtype) &&
                          loop->dtypes[MEANS_COUNTS] == OPSIFT_INT32 &&
                          (steps[MEANS_COUNTS] == 0 || steps[MEANS_COUNTS] == sizeof(int32_t));
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        for (int64_t row = 0; row < walk.rows; row++) {
            const struct plane cells = plane_at(walk_plane(&walk, MEANS_CELLS), row, 0);
            const struct plane counts = plane_at(walk_plane(&walk, MEANS_COUNTS), row, 0);
            if (is_plain && dtype == OPSIFT_FLOAT32)
                divide_float_row(cells, counts, walk.cols, OPSIFT_FLOAT32);
            else if (is_plain && dtype == OPSIFT_FLOAT64)
                divide_float_row(cells, counts, walk.cols, OPSIFT_FLOAT64);
            else
                divide_row(cells, counts, walk.cols);
        }
    }
}

opsift_status cpu_divide_by_counts(struct call *call, struct loop *loop) {
    run_on_loop(call, loop, MEANS_DIVISION_COST_BYTES, &(struct loop_work){divide_part, NULL, 0});
    return OPSIFT_OK;
}
