#include "ops/find/compared.h"

#include "core/convert.h"
#include "core/exact.h"

#include <math.h>

opsift_status take_compared(struct call *call, const char *name, const opsift_tensor *tensor,
                            struct view *view) {
    TRY(call_operand(call, name, tensor, view));
    TRY(kernels_for(call)->check_feature(call, FEATURE_SEARCH, view));
    return check_ordered(call, view);
}

/* In PyTorch's promotion, a number yields to a 0-d tensor, and both to a tensor with dimensions. */
static bool is_rounded_to(const struct view *view, const struct view *other) {
    return dtype_kind(view->dtype) == KIND_FLOAT && dtype_kind(other->dtype) == KIND_FLOAT &&
           (other->ndim > 0 || (view->is_number && !other->is_number));
}

void adopt_dtype(struct view *view, const struct view *other, char bytes[MAX_WIDTH]) {
    if (view->ndim > 0 || view->dtype == other->dtype)
        return;
    const bool is_exact = cast_to_neighbour(bytes, other->dtype, view->data, view->dtype) == 0;
    if (is_exact || (is_rounded_to(view, other) && isfinite(load_as_double(bytes, other->dtype)))) {
        view->data = bytes;
        view->dtype = other->dtype;
    }
}
