/* isin: whether each element is among the test elements. */
#include "core/exact.h"
#include "ops/find/compared.h"

/* Casts the test elements to `dtype`. One that it cannot hold equals no element, and is dropped. */
static opsift_status cast_members(struct call *call, const struct view *tests, opsift_dtype dtype,
                                  struct membership *membership) {
    const int64_t count = view_count(tests);
    membership->member_count = count;
    if (dtype_holds(dtype, tests->dtype))
        return dense_input(call, tests, dtype, &membership->members);
    const char *given;
    TRY(dense_input(call, tests, tests->dtype, &given));
    char *const members = call_scratch(call, count, dtype_width(dtype));
    if (!members)
        return OPSIFT_ERROR_MEMORY;
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        kept += cast_to_neighbour(members + kept * dtype_width(dtype), dtype,
                                  given + i * view_width(tests), tests->dtype) == 0;
    membership->members = members;
    membership->member_count = kept;
    return OPSIFT_OK;
}

static opsift_status isin(struct call *call, const opsift_tensor *elements_tensor,
                          const opsift_tensor *tests_tensor, bool invert,
                          opsift_tensor *out_tensor) {
    struct view elements, tests, out;
    TRY(take_compared(call, "elements", elements_tensor, &elements));
    TRY(take_compared(call, "test_elements", tests_tensor, &tests));
    start_result(&out, "out", OPSIFT_BOOL, elements.ndim, elements.shape);
    TRY(call_output(call, out_tensor, &out));
    if (view_count(&out) == 0)
        return OPSIFT_OK;
    char element[MAX_WIDTH], test[MAX_WIDTH];
    adopt_dtype(&tests, &elements, test);
    adopt_dtype(&elements, &tests, element);

    struct membership membership;
    TRY(cast_members(call, &tests, elements.dtype, &membership));
    TRY(dense_output(call, &out, &membership.out));
    LOOP_OVER(&membership.elements, ROW_MAJOR_ORDER, &elements);
    membership.invert = invert;
    TRY(kernels_for(call)->order.test_membership(call, &membership));
    return deliver_dense_output(call, &out, membership.out);
}

opsift_status opsift_isin(const opsift_context *context, const opsift_tensor *elements,
                          const opsift_tensor *test_elements, bool invert, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "isin");
    return call_end(&call, isin(&call, elements, test_elements, invert, out));
}
