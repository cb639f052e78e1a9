#include "cuda/plan.h"

_Static_assert((int)SPACE_OPERANDS == (int)LOOP_OPERANDS, "a space holds any loop's operands");

opsift_status plan_space(const struct call *call, const struct loop *loop, struct space *space) {
    if (loop->ndim > SPACE_DIMS)
        return FAIL(call, UNSUPPORTED, "more than %d dimensions above size 1", SPACE_DIMS);
    *space = (struct space){.count = loop->count, .ndim = loop->ndim};
    while (space->ndim > 1 && loop->dims[space->ndim - 1].size == 1)
        space->ndim--;
    for (int i = 0; i < loop->operands; i++)
        space->data[i] = loop->on_host[i] ? NULL : loop->data[i];
    for (int dim = 0; dim < space->ndim; dim++) {
        space->dims[dim].size = divisor_of(loop->dims[dim].size);
        for (int i = 0; i < loop->operands; i++)
            space->dims[dim].strides[i] = loop->dims[dim].strides[i];
    }
    return OPSIFT_OK;
}

struct unit unit_filled_with(const void *element, opsift_dtype dtype) {
    struct unit unit;
    for (int offset = 0; offset < MAX_WIDTH; offset += dtype_width(dtype))
        copy_bytes((char *)&unit + offset, element, dtype_width(dtype));
    return unit;
}

struct source source_of(const struct loop *loop, int operand) {
    struct source source = {.dtype = loop->dtypes[operand],
                            .repeats = loop->dims[0].strides[operand] == 0};
    if (loop->on_host[operand])
        source.value = unit_filled_with(loop->data[operand], source.dtype);
    return source;
}

uint64_t line_address_bits(const struct loop *loop, int operand) {
    uint64_t bits = (uintptr_t)loop->data[operand];
    for (int dim = 1; dim < loop->ndim; dim++)
        bits |= (uint64_t)loop->dims[dim].strides[operand];
    return bits;
}

int widen_indexing(struct loop *loop, uint64_t stride_bits) {
    struct loop_dim *const inner = &loop->dims[0];
    const int width = dtype_width(loop->dtypes[BASE]);
    uint64_t bits = stride_bits | (uint64_t)(inner->size * width);
    for (int i = 0; i < loop->operands; i++) {
        if (loop->on_host[i])
            continue;
        if (inner->strides[i] != (i < FIRST_INDEX ? width : 0))
            return width;
        bits |= i < FIRST_INDEX ? line_address_bits(loop, i) : 0;
    }
    const int unit = widest_unit(bits);
    inner->size /= unit / width;
    loop->count /= unit / width;
    inner->strides[DENSE] = inner->strides[BASE] = unit;
    return unit;
}
