/* index_add and index_reduce, which have an index for each slice of values. */
#include "ops/accumulate/reduction.h"

OWN_FRAME opsift_status reduce_slices(struct call *call, const opsift_tensor *input, int dim,
                                      const opsift_tensor *index, const opsift_tensor *source,
                                      struct scatter_rule rule, opsift_tensor *out) {
    struct slice_scatter slices;
    TRY(take_slice_scatter(call, &slices, name_of_input(rule), input, dim, index, source));
    if (source->ndim != input->ndim) /* unlike in index_copy, 0-d does not count as 1-D */
        return FAIL(call, VALUE, "source has shape %s, but %s has shape %s", SHAPE_OF(source),
                    name_of_input(rule), SHAPE_OF(input));
    return reduce_scattered(call, &slices.scatter, rule, out);
}

opsift_status opsift_index_add(const opsift_context *context, const opsift_tensor *input, int dim,
                               const opsift_tensor *index, const opsift_tensor *source,
                               const opsift_tensor *alpha, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "index_add");
    const struct scatter_rule rule = {
        .reduction = OPSIFT_SUM, .include_self = true, .alpha = alpha};
    return call_end(&call, reduce_slices(&call, input, dim, index, source, rule, out));
}

opsift_status opsift_index_add_(const opsift_context *context, const opsift_tensor *target, int dim,
                                const opsift_tensor *index, const opsift_tensor *source,
                                const opsift_tensor *alpha) {
    struct call call;
    call_begin(&call, context, "index_add_");
    const struct scatter_rule rule = {
        .reduction = OPSIFT_SUM, .include_self = true, .alpha = alpha, .in_place = true};
    return call_end(&call, reduce_slices(&call, target, dim, index, source, rule, NULL));
}

opsift_status opsift_index_reduce(const opsift_context *context, const opsift_tensor *input,
                                  int dim, const opsift_tensor *index, const opsift_tensor *source,
                                  opsift_reduction reduction, bool include_self,
                                  opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "index_reduce");
    const struct scatter_rule rule = {.reduction = reduction, .include_self = include_self};
    return call_end(&call, reduce_slices(&call, input, dim, index, source, rule, out));
}

opsift_status opsift_index_reduce_(const opsift_context *context, const opsift_tensor *target,
                                   int dim, const opsift_tensor *index, const opsift_tensor *source,
                                   opsift_reduction reduction, bool include_self) {
    struct call call;
    call_begin(&call, context, "index_reduce_");
    const struct scatter_rule rule = {
        .reduction = reduction, .include_self = include_self, .in_place = true};
    return call_end(&call, reduce_slices(&call, target, dim, index, source, rule, NULL));
}
