/* stack, cat, packing and padding. The table of pieces travels in the argument of the kernel, so
 * there is one launch for as many pieces as that can hold. */
#include "cuda/plan.h"
#include "cuda/table.h"

_Static_assert(offsetof(struct short_join_job, pieces) == offsetof(struct long_join_job, pieces),
               "a short job is the beginning of a long one");
_Static_assert(sizeof(struct short_join_job) <= LEAST_WORKSPACE_BYTES, "a short job always fits");

static struct kernel join_few = KERNEL_NAMED(MOVE_MODULE, join_few);
static struct kernel join_many = KERNEL_NAMED(MOVE_MODULE, join_many);

static struct join_piece plan_piece(const struct plane *to, const struct piece *piece) {
    const struct plane *const from = &piece->from;
    struct join_piece plan = {.to = to->data + piece->offset + piece->first_row * to->row_stride,
                              .from = from->data,
                              .row_stride = from->row_stride,
                              .col_stride = from->col_stride,
                              .dtype = from->data ? from->dtype : to->dtype};
    const int width = plan.width = dtype_width(plan.dtype);
    int64_t cols = piece->cols;
    if (plan.dtype == to->dtype && to->col_stride == width &&
        (!from->data || from->col_stride == width)) {
        const int64_t row_bits = piece->rows > 1 ? to->row_stride | from->row_stride : 0;
        plan.width = widest_unit((uintptr_t)plan.to | (uintptr_t)plan.from |
                                 (uint64_t)(row_bits | cols * width));
        plan.col_stride = plan.width;
        cols /= plan.width / width;
    }
    plan.cols = divisor_of(cols);
    plan.count = piece->rows * cols;
    return plan;
}

/* Operators make no view of inputs that are like the first, so the alignment of those has not been
 * checked yet. */
static opsift_status check_aligned(const struct call *call, const struct join *join) {
    for (int64_t i = 0; i < join->piece_count; i++) {
        const struct plane *const from = &join->pieces[i].from;
        if (widest_unit((uintptr_t)from->data) < dtype_width(from->dtype))
            return FAIL(call, UNSUPPORTED, "an input is not aligned to its elements");
    }
    return OPSIFT_OK;
}

opsift_status cuda_join(struct call *call, const struct join *join) {
    TRY(check_aligned(call, join));
    const int64_t long_bytes = sizeof(struct long_join_job);
    const struct workspace job = call_workspace(
        call, 1, join->piece_count > FEW_PIECES ? long_bytes : LEAST_WORKSPACE_BYTES);
    const int64_t most_pieces = job.bytes >= long_bytes ? MANY_PIECES : FEW_PIECES;
    struct join_head *const head = (void *)job.memory;
    struct join_piece *const pieces = (void *)(job.memory + offsetof(struct long_join_job, pieces));
    *head = (struct join_head){.row_stride = join->to.row_stride,
                               .col_stride = join->to.col_stride,
                               .dtype = join->to.dtype};
    if (join->padding)
        head->padding = unit_filled_with(join->padding, join->to.dtype);
    for (int64_t first = 0; first < join->piece_count; first += most_pieces) {
        head->piece_count = (int)min64(join->piece_count - first, most_pieces);
        head->tiles = 0;
        for (int i = 0; i < head->piece_count; i++) {
            pieces[i] = plan_piece(&join->to, &join->pieces[first + i]);
            pieces[i].first_tile = head->tiles;
            head->tiles += ceil_div(pieces[i].count, TILE);
        }
        TRY(launch(call, head->piece_count <= FEW_PIECES ? &join_few : &join_many, head->tiles,
                   BLOCK, head));
    }
    return OPSIFT_OK;
}
