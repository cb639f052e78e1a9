#include "ops/index/indexed.h"

opsift_status check_index_dtype(const struct call *call, const struct view *index) {
    if (index->dtype != OPSIFT_INT64 && index->dtype != OPSIFT_INT32)
        return FAIL(call, TYPE, "%s must be int32 or int64, not %s", index->name,
                    opsift_dtype_name(index->dtype));
    return OPSIFT_OK;
}

opsift_status check_slice_index(const struct call *call, const struct view *index) {
    if (index->ndim > 1)
        return FAIL(call, INDEX, "index must be 0-d or 1-D, but has shape %s", SHAPE_OF(index));
    return OPSIFT_OK;
}

opsift_status refuse_index(const struct call *call, int64_t index, int dim, int64_t size) {
    return FAIL(call, INDEX,
                "index %" PRId64 " is out of bounds for dimension %d with size %" PRId64, index,
                dim, size);
}

opsift_status take_source(struct call *call, const char *name, const opsift_tensor *tensor,
                          opsift_dtype dtype, struct value *source) {
    if (tensor && tensor->is_number)
        return call_value(call, name, tensor, dtype, source);
    TRY(call_operand(call, name, tensor, &source->view));
    return check_dtype(call, &source->view, dtype);
}

opsift_status check_scatterable(const struct call *call, const struct view *source) {
    if (view_count(source) <= 1)
        return OPSIFT_OK;
    return kernels_for(call)->check_feature(call, FEATURE_SCATTER_MANY_VALUES, source);
}

void indexed_start(struct indexed *indexed, const struct view *tensor) {
    view_copy(&indexed->base, tensor);
    indexed->index_count = 0;
    indexed->overlaps_itself = indexed->is_checked = false;
    indexed->flattened = NULL;
    indexed->combination = NULL;
}

void indexed_add(struct indexed *indexed, const struct view *index, const struct view *tensor,
                 int dim, enum negative_indices negative) {
    const int added = indexed->index_count++;
    const int64_t size = tensor->shape[dim];
    indexed->indices[added] = index;
    indexed->dims[added] = dim;
    indexed->axes[added] = (struct axis){.lowest = negative == NEGATIVE_WRAPS ? -size : 0,
                                         .size = size,
                                         .stride = view_byte_stride(tensor, dim)};
}

void index_slices(struct indexed *indexed, const struct view *tensor, int dim, struct view *index,
                  enum negative_indices negative) {
    view_at_least_1d(index);
    while (index->ndim < tensor->ndim - dim)
        view_append(index, 1, 0);
    indexed_start(indexed, tensor);
    indexed_add(indexed, index, tensor, dim, negative);
    indexed->base.shape[dim] = index->shape[0];
    indexed->base.strides[dim] = 0;
}

opsift_status check_indices(struct call *call, struct indexed *indexed) {
    indexed->is_checked = true;
    for (int i = 0; i < indexed->index_count; i++) {
        struct view index;
        without_expansion(&index, indexed->indices[i]);
        struct loop loop;
        LOOP_OVER(&loop, MEMORY_ORDER, &index);
        bool found = false;
        int64_t bad;
        if (loop.count > 0)
            TRY(kernels_for(call)->find_bad_index(call, &loop, &indexed->axes[i], &found, &bad));
        if (found)
            return refuse_index(call, bad, indexed->dims[i], indexed->axes[i].size);
    }
    return OPSIFT_OK;
}

opsift_status check_indices_if_given(struct call *call, struct indexed *indexed,
                                     const opsift_tensor *output) {
    return is_given(output) ? check_indices(call, indexed) : OPSIFT_OK;
}

static void plan_indexing(struct indexing *indexing, const struct indexed *indexed,
                          const struct view *dense, enum loop_order order) {
    const struct view *operands[LOOP_OPERANDS] = {dense, &indexed->base};
    for (int i = 0; i < indexed->index_count; i++) {
        operands[INDEXING_FIRST_INDEX + i] = indexed->indices[i];
        indexing->axes[i] = indexed->axes[i];
    }
    indexing->flattened = indexed->flattened;
    indexing->combination = indexed->combination;
    loop_over(&indexing->loop, order, operands, INDEXING_FIRST_INDEX + indexed->index_count);
}

static opsift_status run_kernel(struct call *call, struct indexed *indexed, indexing_kernel *kernel,
                                struct indexing *indexing) {
    /* A kernel treats a bad index as 0, but along an empty axis even 0 is out of range. */
    bool runs = indexing->loop.count > 0, met_bad_index = true;
    for (int i = 0; i < indexed->index_count; i++)
        runs &= indexed->axes[i].size > 0;
    if (runs)
        TRY(kernel(call, indexing, &met_bad_index));
    return met_bad_index && !indexed->is_checked ? check_indices(call, indexed) : OPSIFT_OK;
}

opsift_status read_indexed(struct call *call, struct indexed *indexed, const struct view *out) {
    struct indexing indexing;
    plan_indexing(&indexing, indexed, out, MEMORY_ORDER);
    return run_kernel(call, indexed, kernels_for(call)->gather, &indexing);
}

/* How far apart the elements of neighbouring indices are likely to lie, in bytes. */
static int64_t largest_axis_stride(const struct indexed *indexed) {
    int64_t step = 0;
    for (int i = 0; i < indexed->index_count; i++)
        step = max64(step, abs64(indexed->axes[i].stride));
    return step;
}

opsift_status write_indexed(struct call *call, struct indexed *indexed, const struct view *source) {
    struct view dense;
    view_expand(&dense, source, &indexed->base);
    struct indexing indexing;
    plan_indexing(&indexing, indexed, &dense, ROW_MAJOR_ORDER);
    indexing.loop.is_serial = indexed->overlaps_itself;
    if (!indexed->overlaps_itself)
        loop_order_by_indexed(&indexing.loop, INDEXING_BASE, largest_axis_stride(indexed));
    return run_kernel(call, indexed, kernels_for(call)->scatter, &indexing);
}
