#include "core/loop.h"

/* Whether dimension `a` belongs inside `b` in memory order. The first operand that has different,
 * nonzero strides along the two decides. */
static bool belongs_inside(const struct loop *loop, const struct loop_dim *a,
                           const struct loop_dim *b) {
    for (int i = 0; i < loop->operands; i++) {
        const int64_t stride_a = abs64(a->strides[i]), stride_b = abs64(b->strides[i]);
        if (stride_a && stride_b && stride_a != stride_b)
            return stride_a < stride_b;
    }
    return false;
}

void loop_move_dim(struct loop *loop, int from, int to) {
    const int step = from > to ? -1 : 1;
    for (int dim = from; dim != to; dim += step) {
        const struct loop_dim moved = loop->dims[dim];
        loop->dims[dim] = loop->dims[dim + step];
        loop->dims[dim + step] = moved;
    }
}

static void sort_dims(struct loop *loop) {
    for (int dim = 1; dim < loop->ndim; dim++) {
        int place = dim;
        while (place > 0 && belongs_inside(loop, &loop->dims[dim], &loop->dims[place - 1]))
            place--;
        loop_move_dim(loop, dim, place);
    }
}

static bool can_merge(const struct loop *loop, const struct loop_dim *inner,
                      const struct loop_dim *outer) {
    for (int i = 0; i < loop->operands; i++)
        if (outer->strides[i] != inner->strides[i] * inner->size)
            return false;
    return true;
}

static void merge_dims(struct loop *loop) {
    int last = 0;
    for (int dim = 1; dim < loop->ndim; dim++) {
        if (can_merge(loop, &loop->dims[last], &loop->dims[dim]))
            loop->dims[last].size *= loop->dims[dim].size;
        else if (++last != dim)
            loop->dims[last] = loop->dims[dim];
    }
    loop->ndim = last + 1;
}

static void pad_dims(struct loop *loop) {
    if (loop->ndim == 1)
        loop->dims[loop->ndim++] = (struct loop_dim){.size = 1};
}

INLINE void take_dims(struct loop *loop, const struct view *const *operands, int count) {
    const struct view *const first = operands[0];
    int widths[LOOP_OPERANDS];
    loop->operands = count;
    loop->count = view_count(first);
    loop->is_serial = false;
    loop->ndim = 0;
    for (int i = 0; i < count; i++) {
        loop->data[i] = operands[i]->data;
        loop->dtypes[i] = operands[i]->dtype;
        loop->on_host[i] = is_host(operands[i]->device);
        widths[i] = view_width(operands[i]);
    }
    for (int dim = first->ndim - 1; dim >= 0 && loop->count > 0; dim--) {
        if (first->shape[dim] == 1)
            continue;
        struct loop_dim *const added = &loop->dims[loop->ndim++];
        added->size = first->shape[dim];
        for (int i = 0; i < count; i++)
            added->strides[i] = view_broadcast_stride(operands[i], first, dim) * widths[i];
    }
    if (loop->ndim == 0) {
        loop->dims[loop->ndim++].size = loop->count;
        for (int i = 0; i < count; i++)
            loop->dims[0].strides[i] = widths[i];
    }
}

void loop_over(struct loop *loop, enum loop_order order, const struct view *const *operands,
               int count) {
    switch (count) {
    case 1: take_dims(loop, operands, 1); break;
    case 2: take_dims(loop, operands, 2); break;
    case 3: take_dims(loop, operands, 3); break;
    default: take_dims(loop, operands, count); break;
    }
    if (loop->ndim > 1) {
        if (order == MEMORY_ORDER)
            sort_dims(loop);
        merge_dims(loop);
    }
    pad_dims(loop);
}

void loop_order_by_indexed(struct loop *loop, int operand, int64_t indexed_stride) {
    if (loop->dims[1].size == 1)
        return;
    for (int dim = 1; dim < loop->ndim; dim++) {
        const int64_t own = loop->dims[dim].strides[operand];
        int place = dim;
        for (; place > 0; place--) {
            const int64_t inner = loop->dims[place - 1].strides[operand];
            if (abs64(own ? own : indexed_stride) >= abs64(inner ? inner : indexed_stride))
                break;
        }
        loop_move_dim(loop, dim, place);
    }
    merge_dims(loop);
    pad_dims(loop);
}

void loop_reframe(struct loop *loop, int dim, int64_t begin, int64_t size) {
    loop->count = loop->count / loop->dims[dim].size * size;
    loop->dims[dim].size = size;
    for (int i = 0; i < loop->operands; i++)
        loop->data[i] += begin * loop->dims[dim].strides[i];
}

void loop_slice(struct loop *part, const struct loop *loop, int dim, struct range range) {
    loop_copy(part, loop);
    loop_reframe(part, dim, range.begin, length_of(range));
}

void loop_drop_dims(struct loop *part, const struct loop *loop, int count) {
    memmove(part, loop, offsetof(struct loop, dims));
    for (int dim = 0; dim < count; dim++)
        part->count /= loop->dims[dim].size;
    part->ndim -= count;
    memmove(part->dims, loop->dims + count, (size_t)part->ndim * sizeof *part->dims);
    pad_dims(part);
}

static void move_along(struct walk *walk, int dim, int64_t steps) {
    walk->coordinates[dim] += steps;
    for (int i = 0; i < walk->loop->operands; i++)
        walk->data[i] += steps * walk->loop->dims[dim].strides[i];
}

void walk_seek(struct walk *walk, int64_t position) {
    const struct loop *const loop = walk->loop;
    for (int dim = 0; dim < loop->ndim; dim++) {
        walk->coordinates[dim] = 0;
        if (position > 0) {
            move_along(walk, dim, position % loop->dims[dim].size);
            position /= loop->dims[dim].size;
        }
    }
}

/* Moves to the start of the next rectangle. If there is one, the current rectangle reached the end
 * of its rows, so the next starts at column 0. */
void walk_step(struct walk *walk) {
    move_along(walk, 0, -walk->coordinates[0]);
    int dim = 1;
    int64_t steps = walk->rows;
    for (; walk->coordinates[dim] + steps == walk->loop->dims[dim].size; dim++, steps = 1)
        move_along(walk, dim, -walk->coordinates[dim]);
    move_along(walk, dim, steps);
}
