#include "ops/shared/dense.h"

opsift_status dense_input(struct call *call, const struct view *view, opsift_dtype dtype,
                          const char **data) {
    *data = view->data;
    if (view->dtype == dtype && is_row_major(view))
        return OPSIFT_OK;
    struct view copy;
    view_start_like(&copy, view->name, dtype, view);
    TRY(scratch_view(call, &copy));
    *data = copy.data;
    return copy_view(call, &copy, view);
}

opsift_status dense_output(struct call *call, const struct view *out, char **data) {
    *data = is_row_major(out) ? out->data : call_scratch(call, view_count(out), view_width(out));
    return *data ? OPSIFT_OK : OPSIFT_ERROR_MEMORY;
}

opsift_status deliver_dense_output(struct call *call, const struct view *out, char *data) {
    if (data == out->data)
        return OPSIFT_OK;
    struct view dense;
    view_copy(&dense, out);
    layout_row_major(&dense);
    dense.data = data;
    return copy_view(call, out, &dense);
}
