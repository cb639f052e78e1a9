/* where: for each element, `a` if the condition holds and otherwise `b`. */
#include "ops/shared/common.h"

/* Replaces a single value in host memory by its cast, so that the kernel need not cast it for each
 * element. Of any other choice it only checks that the cast exists. */
static opsift_status cast_scalar_choice(const struct call *call, const struct view **choice,
                                        opsift_dtype dtype, struct value *value) {
    const struct view *const view = *choice;
    if (view->dtype == dtype || view->ndim > 0 || !is_host(view->device))
        return check_castable(call, view->dtype, dtype);
    /* PyTorch lets a number overflow to infinity in the 16-bit floats alone. */
    if (view->is_number && dtype != OPSIFT_FLOAT16 && dtype != OPSIFT_BFLOAT16)
        TRY(value_check_range(call, view, dtype));
    *choice = &value->view;
    return value_cast(call, view, dtype, value);
}

static opsift_status where(struct call *call, const opsift_tensor *condition_tensor,
                           const opsift_tensor *a_tensor, const opsift_tensor *b_tensor,
                           opsift_tensor *out_tensor) {
    struct view condition, a, b, out;
    TRY(call_operand(call, "condition", condition_tensor, &condition));
    TRY(call_operand(call, "a", a_tensor, &a));
    TRY(call_operand(call, "b", b_tensor, &b));
    if (condition.dtype != OPSIFT_UINT8)
        TRY(check_dtype(call, &condition, OPSIFT_BOOL));
    condition.may_be_output = a.may_be_output = b.may_be_output = true;

    struct promotion promotion = {0};
    promotion_add(&promotion, a_tensor);
    promotion_add(&promotion, b_tensor);
    const opsift_dtype dtype = promotion_result(&promotion);
    if (!dtype)
        return FAIL(call, TYPE, "a is %s and b is %s, which have no common dtype",
                    opsift_dtype_name(a.dtype), opsift_dtype_name(b.dtype));
    const struct view *if_true = &a, *if_false = &b;
    struct value values[2];
    TRY(cast_scalar_choice(call, &if_true, dtype, &values[0]));
    TRY(cast_scalar_choice(call, &if_false, dtype, &values[1]));

    view_start_like(&out, "out", dtype, &condition);
    TRY(broadcast_with(call, &out, &a));
    TRY(broadcast_with(call, &out, &b));
    struct view dense[3];
    const struct view *const layout_operands[] = {as_if_cast(&condition, OPSIFT_BOOL, &dense[0]),
                                                  as_if_cast(if_true, dtype, &dense[1]),
                                                  as_if_cast(if_false, dtype, &dense[2])};
    layout_following(&out, layout_operands, 3);
    TRY(call_output(call, out_tensor, &out));
    return where_view(call, &out, &condition, if_true, if_false);
}

opsift_status opsift_where(const opsift_context *context, const opsift_tensor *condition,
                           const opsift_tensor *a, const opsift_tensor *b, opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "where");
    return call_end(&call, where(&call, condition, a, b, out));
}
