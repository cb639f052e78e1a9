#include "ops/index/selection.h"

opsift_status check_index_dtype(const struct call *call, const struct view *index) {
    if (index->dtype != OPSIFT_INT64 && index->dtype != OPSIFT_INT32)
        return FAIL(call, TYPE, "%s must be int32 or int64, not %s", index->name,
                    opsift_dtype_name(index->dtype));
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

void selection_start(struct selection *selection, const struct view *tensor) {
    view_copy(&selection->base, tensor);
    selection->index_count = 0;
    selection->overlaps_itself = selection->is_checked = false;
    selection->flattened = NULL;
}

void selection_add(struct selection *selection, const struct view *index, const struct view *tensor,
                   int dim, enum negative_indices negative) {
    const int added = selection->index_count++;
    const int64_t size = tensor->shape[dim];
    selection->indices[added] = index;
    selection->dims[added] = dim;
    selection->axes[added] = (struct axis){.lowest = negative == NEGATIVE_WRAPS ? -size : 0,
                                           .size = size,
                                           .stride = view_byte_stride(tensor, dim)};
}

void select_slices(struct selection *selection, const struct view *tensor, int dim,
                   struct view *index, enum negative_indices negative) {
    view_at_least_1d(index);
    while (index->ndim < tensor->ndim - dim)
        view_append(index, 1, 0);
    selection_start(selection, tensor);
    selection_add(selection, index, tensor, dim, negative);
    selection->base.shape[dim] = index->shape[0];
    selection->base.strides[dim] = 0;
}

opsift_status check_indices(struct call *call, struct selection *selection) {
    selection->is_checked = true;
    for (int i = 0; i < selection->index_count; i++) {
        /* An expanded index need only be read once. */
        struct view index;
        view_copy(&index, selection->indices[i]);
        for (int dim = 0; dim < index.ndim; dim++)
            if (index.strides[dim] == 0)
                index.shape[dim] = min64(index.shape[dim], 1);
        struct loop loop;
        LOOP_OVER(&loop, MEMORY_ORDER, &index);
        bool found = false;
        int64_t bad;
        if (loop.count > 0)
            TRY(kernels_for(call)->find_bad_index(call, &loop, &selection->axes[i], &found, &bad));
        if (found)
            return refuse_index(call, bad, selection->dims[i], selection->axes[i].size);
    }
    return OPSIFT_OK;
}

opsift_status check_indices_for(struct call *call, struct selection *selection,
                                const opsift_tensor *output) {
    return is_given(output) ? check_indices(call, selection) : OPSIFT_OK;
}

static void plan_indexing(struct indexing *indexing, const struct selection *selection,
                          const struct view *dense, enum loop_order order) {
    const struct view *operands[LOOP_OPERANDS] = {dense, &selection->base};
    for (int i = 0; i < selection->index_count; i++) {
        operands[INDEXING_FIRST_INDEX + i] = selection->indices[i];
        indexing->axes[i] = selection->axes[i];
    }
    indexing->flattened = selection->flattened;
    loop_over(&indexing->loop, order, operands, INDEXING_FIRST_INDEX + selection->index_count);
}

static opsift_status move(struct call *call, struct selection *selection, indexing_kernel *kernel,
                          struct indexing *indexing) {
    /* A kernel takes a bad index for 0, which an empty axis lacks too. */
    bool runs = indexing->loop.count > 0, met_bad_index = true;
    for (int i = 0; i < selection->index_count; i++)
        runs &= selection->axes[i].size > 0;
    if (runs)
        TRY(kernel(call, indexing, &met_bad_index));
    return met_bad_index && !selection->is_checked ? check_indices(call, selection) : OPSIFT_OK;
}

opsift_status read_selection(struct call *call, struct selection *selection,
                             const struct view *out) {
    struct indexing indexing;
    plan_indexing(&indexing, selection, out, MEMORY_ORDER);
    return move(call, selection, kernels_for(call)->gather, &indexing);
}

/* How far apart the elements of neighbouring indices are likely to lie, in bytes. */
static int64_t farthest_step(const struct selection *selection) {
    int64_t step = 0;
    for (int i = 0; i < selection->index_count; i++)
        step = max64(step, abs64(selection->axes[i].stride));
    return step;
}

opsift_status write_selection(struct call *call, struct selection *selection,
                              const struct view *source) {
    struct view dense;
    view_expand(&dense, source, &selection->base);
    struct indexing indexing;
    plan_indexing(&indexing, selection, &dense, ROW_MAJOR_ORDER);
    indexing.loop.is_serial = selection->overlaps_itself;
    if (!selection->overlaps_itself)
        loop_order_by_indexed(&indexing.loop, INDEXING_BASE, farthest_step(selection));
    return move(call, selection, kernels_for(call)->scatter, &indexing);
}
