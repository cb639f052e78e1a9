/* scatter_add and scatter_reduce, which have an index for each value. */
#include "ops/accumulate/reduction.h"

OWN_FRAME opsift_status reduce_elements(struct call *call, const opsift_tensor *input, int dim,
                                        const opsift_tensor *index, const opsift_tensor *source,
                                        struct scatter_rule rule, opsift_tensor *out) {
    struct scatter scatter;
    TRY(take_scatter(call, &scatter, name_of_input(rule), input, dim, index, source));
    return reduce_scattered(call, &scatter, rule, out);
}

opsift_status opsift_scatter_add(const opsift_context *context, const opsift_tensor *input, int dim,
                                 const opsift_tensor *index, const opsift_tensor *source,
                                 opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "scatter_add");
    const struct scatter_rule rule = {.reduction = OPSIFT_SUM, .include_self = true};
    return call_end(&call, reduce_elements(&call, input, dim, index, source, rule, out));
}

opsift_status opsift_scatter_add_(const opsift_context *context, const opsift_tensor *target,
                                  int dim, const opsift_tensor *index,
                                  const opsift_tensor *source) {
    struct call call;
    call_begin(&call, context, "scatter_add_");
    const struct scatter_rule rule = {
        .reduction = OPSIFT_SUM, .include_self = true, .in_place = true};
    return call_end(&call, reduce_elements(&call, target, dim, index, source, rule, NULL));
}

opsift_status opsift_scatter_reduce(const opsift_context *context, const opsift_tensor *input,
                                    int dim, const opsift_tensor *index,
                                    const opsift_tensor *source, opsift_reduction reduction,
                                    bool include_self, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "scatter_reduce");
    const struct scatter_rule rule = {.reduction = reduction, .include_self = include_self};
    return call_end(&call, reduce_elements(&call, input, dim, index, source, rule, out));
}

opsift_status opsift_scatter_reduce_(const opsift_context *context, const opsift_tensor *target,
                                     int dim, const opsift_tensor *index,
                                     const opsift_tensor *source, opsift_reduction reduction,
                                     bool include_self) {
    struct call call;
    call_begin(&call, context, "scatter_reduce_");
    const struct scatter_rule rule = {
        .reduction = reduction, .include_self = include_self, .in_place = true};
    return call_end(&call, reduce_elements(&call, target, dim, index, source, rule, NULL));
}
