/* Strided copies. */
#include "cpu/copy/kernels.h"
#include "cpu/copy/permute.h"

enum { SHORTEST_STRIDED_ROW = 8, ROWS_BY_COLUMN = 128, SMALL_PLANE = 4096, FEW_ELEMENTS = 32 };

INLINE void copy_elements(struct plane to, struct plane from, int64_t rows, int64_t cols,
                          int64_t width) {
    for (int64_t row = 0; row < rows; row++) {
        char *restrict const out = to.data + row * to.row_stride;
        const char *restrict const in = from.data + row * from.row_stride;
        /* With these strides constant, the compiler turns the loops into shuffles. */
        const bool shuffles = to.col_stride == width && cols * width >= 2L * VEC_BYTES;
        if (shuffles && from.col_stride == 2 * width) {
            for (int64_t col = 0; col < cols; col++)
                copy_bytes(out + col * width, in + col * 2 * width, width);
        } else if (shuffles && from.col_stride == -width) {
            for (int64_t col = 0; col < cols; col++)
                copy_bytes(out + col * width, in - col * width, width);
        } else if (from.col_stride == 0) {
            char value[MAX_WIDTH];
            copy_bytes(value, in, width);
            copy_strided_row(out, to.col_stride, value, 0, cols, (int)width);
        } else {
            copy_strided_row(out, to.col_stride, in, from.col_stride, cols, (int)width);
        }
    }
}

void copy_strided(const struct plane *to, const struct plane *from, int64_t rows, int64_t cols,
                  int64_t width) {
    switch (width) {
    case 1: copy_elements(*to, *from, rows, cols, 1); break;
    case 2: copy_elements(*to, *from, rows, cols, 2); break;
    case 4: copy_elements(*to, *from, rows, cols, 4); break;
    case 8: copy_elements(*to, *from, rows, cols, 8); break;
    default: copy_elements(*to, *from, rows, cols, 16); break;
    }
}

/* For rows of `end` to twice `end` bytes. */
INLINE void copy_short_rows(struct plane to, struct plane from, int64_t rows, int64_t bytes,
                            int64_t end) {
#pragma GCC unroll 2
    for (int64_t row = 0; row < rows; row++)
        copy_both_ends(to.data + row * to.row_stride, from.data + row * from.row_stride, bytes,
                       end);
}

/* The processor prefetches neither far across a gap nor ahead of a short run. */
INLINE void copy_long_rows(struct plane to, struct plane from, int64_t rows, int64_t bytes) {
    const int64_t ahead =
        bytes <= 1024 && abs64(from.row_stride) > 2 * bytes ? ceil_div(2048, bytes) : rows;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t at = 0; row + ahead < rows && at < bytes; at += CACHE_LINE)
            __builtin_prefetch(from.data + (row + ahead) * from.row_stride + at);
        copy_run(to.data + row * to.row_stride, from.data + row * from.row_stride, bytes);
    }
}

void copy_rows(const struct plane *to_plane, const struct plane *from_plane, int64_t rows,
               int64_t bytes) {
    const struct plane to = plane_from(to_plane), from = plane_from(from_plane);
    if (rows == 1) {
        copy_run(to.data, from.data, bytes);
    } else if (is_element_width(bytes)) {
        const struct plane out = plane_transposed(to), in = plane_transposed(from);
        copy_strided(&out, &in, 1, rows, bytes);
    } else {
        switch (bit_length((uint64_t)bytes - 1)) {
        case 2: copy_short_rows(to, from, rows, bytes, 2); break;
        case 3: copy_short_rows(to, from, rows, bytes, 4); break;
        case 4: copy_short_rows(to, from, rows, bytes, 8); break;
        case 5: copy_short_rows(to, from, rows, bytes, 16); break;
        case 6: copy_short_rows(to, from, rows, bytes, 32); break;
        case 7: copy_short_rows(to, from, rows, bytes, 64); break;
        default: copy_long_rows(to, from, rows, bytes); break;
        }
    }
}

INLINE void fill_rows(struct plane to, struct plane from, int64_t rows, int64_t cols, int width) {
    for (int64_t row = 0; row < rows; row++)
        fill_run(to.data + row * to.row_stride,
                 vec_repeat(from.data + row * from.row_stride, width), cols * width);
}

static void copy_by_columns(struct plane to, struct plane from, int64_t rows, int64_t cols,
                            int width) {
    for (int64_t row = 0; row < rows; row += ROWS_BY_COLUMN) {
        const struct plane out = plane_transposed(plane_at(to, row, 0));
        const struct plane in = plane_transposed(plane_at(from, row, 0));
        copy_strided(&out, &in, cols, min64(ROWS_BY_COLUMN, rows - row), width);
    }
}

void copy_plane_through(const struct plane *to_plane, const struct plane *from_plane, int64_t rows,
                        int64_t cols, struct room staging) {
    struct plane to = plane_from(to_plane), from = plane_from(from_plane);
    const int width = dtype_width(to.dtype);
    if (cols == 1 || (rows > 1 && to.row_stride == width && to.col_stride != width)) {
        const int64_t old_rows = rows;
        to = plane_transposed(to);
        from = plane_transposed(from);
        rows = cols;
        cols = old_rows;
    }
    if (to.row_stride == cols * to.col_stride && from.row_stride == cols * from.col_stride) {
        cols *= rows;
        rows = 1;
    }
    const bool transposes = to.col_stride == width && from.row_stride == width && rows > 1;
    if (to.dtype != from.dtype)
        cast_plane(&to, &from, rows, cols);
    else if (to.col_stride == width && from.col_stride == width)
        copy_rows(&to, &from, rows, cols * width);
    else if (to.col_stride == width && from.col_stride == 0 &&
             !(transposes && cols <= MOST_CHANNELS))
        fill_rows(to, from, rows, cols, width);
    else if (transposes && rows * cols > FEW_ELEMENTS)
        transpose_plane(&to, &from, rows, cols, staging);
    else if (cols < SHORTEST_STRIDED_ROW && rows > cols)
        copy_by_columns(to, from, rows, cols, width);
    else
        copy_strided(&to, &from, rows, cols, width);
}

void read_positions(char *buffer, opsift_dtype dtype, const struct loop *loop, int operand,
                    struct range range) {
    struct walk walk;
    for (walk_start(&walk, loop, range); walk_next(&walk);) {
        const struct plane to = dense_plane(buffer, walk.cols, dtype);
        const struct plane from = walk_plane(&walk, operand);
        copy_plane(&to, &from, walk.rows, walk.cols);
        buffer += walk.rows * to.row_stride;
    }
}

void expose_transposition(struct loop *loop, int operand) {
    const int width = dtype_width(loop->dtypes[operand]);
    if (abs64(loop->dims[0].strides[operand]) <= width)
        return;
    for (int dim = 2; dim < loop->ndim; dim++)
        if (loop->dims[dim].strides[operand] == width)
            loop_move_dim(loop, dim, 1);
}

static void copy_part_of_loop(struct loop *loop, void *unused, struct room room) {
    (void)unused;
    struct walk walk;
    for (walk_start(&walk, loop, loop_all(loop)); walk_next(&walk);) {
        const struct plane to = walk_plane(&walk, COPY_TO), from = walk_plane(&walk, COPY_FROM);
        copy_plane_through(&to, &from, walk.rows, walk.cols, room);
    }
}

/* A short run that is contiguous on both sides moves as one wider element. */
static void widen_elements(struct loop *loop) {
    static const opsift_dtype dtypes[MAX_WIDTH + 1] = {
        [2] = OPSIFT_UINT16, [4] = OPSIFT_UINT32, [8] = OPSIFT_UINT64, [16] = OPSIFT_COMPLEX128};
    const struct loop_dim run = loop->dims[0];
    const int width = dtype_width(loop->dtypes[COPY_TO]);
    if (loop->dtypes[COPY_TO] != loop->dtypes[COPY_FROM] || run.strides[COPY_TO] != width ||
        run.strides[COPY_FROM] != width || !is_element_width(run.size * width))
        return;
    loop->dtypes[COPY_TO] = loop->dtypes[COPY_FROM] = dtypes[run.size * width];
    loop_drop_dims(loop, loop, 1);
}

struct plan {
    struct loop_work work;
    int64_t position_bytes; /* what one costs */
};

static void copy_in_large_planes(struct loop *loop, void *unused, struct room room) {
    run_in_large_planes(loop, copy_part_of_loop, unused, room);
}

/* Rearranges `loop`, which is to be copied `times` times, to suit the plan. */
static struct plan plan_copy(struct loop *loop, int64_t times) {
    if (loop->ndim > 2)
        widen_elements(loop);
    const int64_t width = dtype_width(loop->dtypes[COPY_TO]);
    if (suits_offsets(loop))
        return (struct plan){{.task = copy_by_offsets}, width + 16};
    expose_transposition(loop, COPY_FROM);
    const bool is_plain = loop->dtypes[COPY_FROM] == loop->dtypes[COPY_TO] &&
                          loop->dims[0].strides[COPY_FROM] == width;
    const bool transposes = loop->dims[1].strides[COPY_FROM] == width &&
                            loop->dims[0].size * loop->dims[1].size > 2L * FEW_ELEMENTS;
    return (struct plan){
        {.task = transposes ? copy_part_of_loop : copy_in_large_planes,
         .room_bytes = transposes ? staging_bytes_for(times * loop->count * width) : 0},
        is_plain ? width : 2 * width + 2};
}

opsift_status cpu_copy(struct call *call, struct loop *loop) {
    if (loop->ndim == 2 && loop->count <= SMALL_PLANE) {
        const struct plane to = loop_plane(loop, COPY_TO), from = loop_plane(loop, COPY_FROM);
        copy_plane(&to, &from, loop->dims[1].size, loop->dims[0].size);
        return OPSIFT_OK;
    }
    const struct plan plan = plan_copy(loop, 1);
    run_on_parts(call, loop, plan.position_bytes, &plan.work);
    return OPSIFT_OK;
}

struct batch {
    struct copies *copies;
    loop_task *task;
    struct workspace workspace;
};

static void copy_share_of_batch(void *argument, int worker) {
    const struct batch *const batch = argument;
    const struct range share = share_of(batch->copies->count, worker, batch->workspace.workers);
    struct room room = room_of(&batch->workspace, worker);
    struct loop *const loop = own_loop(&batch->workspace, &room, &batch->copies->loop);
    for (int64_t i = share.begin; i < share.end; i++) {
        aim_at_copy(loop, batch->copies, i);
        batch->task(loop, NULL, room);
    }
}

opsift_status cpu_copy_each(struct call *call, struct copies *copies) {
    struct loop *const loop = &copies->loop;
    const struct plan plan = plan_copy(loop, copies->count);
    const struct teams teams =
        form_teams(call, copies->count, loop->count * plan.position_bytes + KIB);
    if (teams.workers > 1) {
        for (int64_t i = 0; i < copies->count; i++) {
            aim_at_copy(loop, copies, i);
            run_on_parts(call, loop, plan.position_bytes, &plan.work);
        }
    } else {
        struct batch batch = {copies, plan.work.task,
                              workspace_with_loops(call, teams.count, plan.work.room_bytes)};
        run_workers(call, batch.workspace.workers, copy_share_of_batch, &batch);
    }
    return OPSIFT_OK;
}
