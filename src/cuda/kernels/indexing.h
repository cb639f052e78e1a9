/* Gathers, scatters of one value, and the check of indices. */
#include "cuda/kernels/common.h"

INLINE int64_t load_index(const char *from, const struct index_axis *axis) {
    return axis->width == 8 ? GLOBAL(const int64_t, from) : GLOBAL(const int32_t, from);
}

INLINE bool is_on_axis(int64_t index, const struct index_axis *axis) {
    return index >= axis->lowest && index < axis->size;
}

OUT_OF_LINE void report_bad_index(void) {
    fail_assertion("index out of bounds");
}

KERNEL(check_indices, index_check_job, BLOCK) {
    for (int64_t position = BLOCK_INDEX * BLOCK + THREAD; position < job->space.count;
         position += BLOCKS * BLOCK) {
        if (is_on_axis(load_index(address_at(&job->space, position), &job->axis), &job->axis))
            continue;
        if (job->first_bad)
            global_min(job->first_bad, (uint64_t)position);
        else
            report_bad_index();
        return;
    }
}

/* Loads the unit of a position, and finds where it goes: nowhere, if an index is bad. */
INLINE struct unit load_indexed(const struct indexing_job *job, int64_t position, char **to,
                                int most_axes) {
    const struct space *const space = &job->space;
    int64_t at[SPACE_OPERANDS];
    locate(space, position, at, FIRST_INDEX + most_axes);
    bool is_good = true;
    UNROLL
    for (int i = 0; i < most_axes; i++) {
        if (i >= job->axis_count)
            break;
        const struct index_axis *const axis = &job->axes[i];
        const int64_t index = load_index(space->data[FIRST_INDEX + i] + at[FIRST_INDEX + i], axis);
        is_good = is_good && is_on_axis(index, axis);
        at[BASE] += is_good ? (index < 0 ? index + axis->size : index) * axis->stride : 0;
    }
    if (!is_good) {
        if (job->asserts)
            report_bad_index();
        return unit_of(0, 0);
    }
    *to = job->scatters ? space->data[BASE] + at[BASE] : space->data[DENSE] + at[DENSE];
    return job->scatters ? load_source(&job->dense, space->data[DENSE], at[DENSE], job->width)
                         : load_unit(space->data[BASE] + at[BASE], job->width);
}

INLINE void move_indexed(const struct indexing_job *job, int most_axes) {
    FOR_EACH_OF_BLOCK (tile, ceil_div(job->space.count, TILE)) {
        struct unit units[BATCH];
        char *targets[BATCH];
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            const int64_t position = tile * TILE + i * BLOCK + THREAD;
            targets[i] = NULL;
            if (position < job->space.count)
                units[i] = load_indexed(job, position, &targets[i], most_axes);
        }
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            if (targets[i])
                store_unit(targets[i], units[i], job->width);
        }
    }
}

KERNEL(move_by_index, indexing_job, BLOCK) {
    move_indexed(job, 1);
}

KERNEL(move_by_indices, indexing_job, BLOCK) {
    move_indexed(job, MOST_INDICES);
}
