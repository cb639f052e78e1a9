/* copy and where. A copy is a where whose condition is always true. */
#include "cuda/plan.h"
#include "cuda/table.h"
#include "cuda/tuning.h"

_Static_assert((int)MAP_CONDITION == (int)WHERE_CONDITION && (int)MAP_TRUE == (int)WHERE_TRUE,
               "the kernels take the operands of where as they come");

static struct kernel map_units = KERNEL_NAMED(MOVE_MODULE, map_units);
static struct kernel map_elements = KERNEL_NAMED(MOVE_MODULE, map_elements);
static struct kernel map_casting = KERNEL_NAMED(MOVE_MODULE, map_casting);

static opsift_status launch_map(const struct call *call, struct kernel *kernel,
                                const struct loop *loop) {
    struct map_job job = {.condition = source_of(loop, MAP_CONDITION),
                          .if_true = source_of(loop, MAP_TRUE),
                          .if_false = source_of(loop, MAP_FALSE),
                          .dtype = loop->dtypes[MAP_OUT]};
    TRY(plan_space(call, loop, &job.space));
    return launch(call, kernel, ceil_div(loop->count, kernel == &map_casting ? BLOCK : TILE), BLOCK,
                  &job);
}

/* Whether each thread can move `lanes` elements of an inner line at once, as one aligned unit. */
static bool fits_units(const struct loop *loop, int lanes) {
    for (int i = 0; i < loop->operands; i++) {
        const int64_t stride = loop->dims[0].strides[i], width = dtype_width(loop->dtypes[i]);
        if (loop->on_host[i] || (stride == 0 && i != MAP_OUT))
            continue;
        if (stride != width || widest_unit(line_address_bits(loop, i)) < width * lanes)
            return false;
    }
    return loop->dims[0].size % lanes == 0 ||
           loop->dims[0].size >= CUDA_MAP_SHORTEST_SPLIT_ELEMENTS;
}

opsift_status cuda_copy_each(struct call *call, struct copies *copies) {
    for (int64_t i = 0; i < copies->count; i++) {
        struct loop loop;
        loop_copy(&loop, &copies->loop);
        point_loop_at_copy(&loop, copies, i);
        TRY(cuda_copy(call, &loop));
    }
    return OPSIFT_OK;
}

opsift_status cuda_where(struct call *call, struct loop *loop) {
    const opsift_dtype dtype = loop->dtypes[MAP_OUT];
    if (loop->dtypes[MAP_TRUE] != dtype || loop->dtypes[MAP_FALSE] != dtype)
        return launch_map(call, &map_casting, loop);
    const int lanes = MAX_WIDTH / dtype_width(dtype);
    if (!fits_units(loop, lanes))
        return launch_map(call, &map_elements, loop);

    const int64_t size = loop->dims[0].size, whole = size - size % lanes;
    loop_reframe(loop, 0, 0, whole / lanes);
    for (int i = 0; i < loop->operands; i++)
        loop->dims[0].strides[i] *= lanes;
    TRY(launch_map(call, &map_units, loop));
    if (whole == size)
        return OPSIFT_OK;
    for (int i = 0; i < loop->operands; i++)
        loop->dims[0].strides[i] /= lanes;
    loop_reframe(loop, 0, whole, size - whole);
    return launch_map(call, &map_elements, loop);
}

static void set_constant(struct loop *loop, int operand, const void *value, opsift_dtype dtype) {
    loop->data[operand] = (char *)value;
    loop->dtypes[operand] = dtype;
    loop->on_host[operand] = true;
    for (int dim = 0; dim < loop->ndim; dim++)
        loop->dims[dim].strides[operand] = 0;
}

opsift_status cuda_copy(struct call *call, struct loop *loop) {
    static const struct unit unused;
    static const bool always = true;
    loop->operands = MAP_OPERANDS;
    loop->data[MAP_TRUE] = loop->data[COPY_FROM];
    loop->dtypes[MAP_TRUE] = loop->dtypes[COPY_FROM];
    loop->on_host[MAP_TRUE] = loop->on_host[COPY_FROM];
    for (int dim = 0; dim < loop->ndim; dim++)
        loop->dims[dim].strides[MAP_TRUE] = loop->dims[dim].strides[COPY_FROM];
    set_constant(loop, MAP_CONDITION, &always, OPSIFT_BOOL);
    set_constant(loop, MAP_FALSE, &unused, loop->dtypes[COPY_TO]);
    return cuda_where(call, loop);
}
