/* searchsorted and bucketize: where each value would go among sorted boundaries. */
#include "core/exact.h"
#include "ops/find/compared.h"

/* Sets `*bad` and `*found` if an int64 `view` has an element outside [lowest, end). */
OWN_FRAME opsift_status find_outside(struct call *call, const struct view *view, int64_t lowest,
                                     int64_t end, bool *found, int64_t *bad) {
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, view);
    const struct axis axis = {.lowest = lowest, .size = end};
    return loop.count > 0 ? kernels_for(call)->find_bad_index(call, &loop, &axis, found, bad)
                          : OPSIFT_OK;
}

static opsift_status check_rows_match(const struct call *call, const struct view *boundaries,
                                      const struct view *values) {
    bool match =
        boundaries->ndim == 1 || (boundaries->ndim > 1 && boundaries->ndim == values->ndim);
    for (int dim = 0; match && dim < boundaries->ndim - 1; dim++)
        match = boundaries->shape[dim] == values->shape[dim];
    if (!match)
        return FAIL(call, VALUE, "%s has shape %s, which is neither a vector nor rows for %s",
                    boundaries->name, SHAPE_OF(boundaries), SHAPE_OF(values));
    return OPSIFT_OK;
}

static opsift_status check_sorter(struct call *call, const struct view *sorter,
                                  const struct view *boundaries) {
    TRY(check_dtype(call, sorter, OPSIFT_INT64));
    if (!view_has_shape(sorter, boundaries->ndim, boundaries->shape))
        return FAIL(call, VALUE, "sorter has shape %s, but %s has shape %s", SHAPE_OF(sorter),
                    boundaries->name, SHAPE_OF(boundaries));
    const int64_t length = sorter->shape[sorter->ndim - 1];
    bool found = false;
    int64_t bad = 0;
    TRY(find_outside(call, sorter, 0, length, &found, &bad));
    if (found)
        return FAIL(call, INDEX, "sorter holds %" PRId64 ", outside [0, %" PRId64 ")", bad, length);
    return OPSIFT_OK;
}

/* Chooses a dtype that holds the boundaries, and if possible the values too. */
static opsift_status choose_dtype(struct call *call, const struct view *boundaries,
                                  const struct view *values, struct boundary_search *search) {
    const opsift_dtype candidates[] = {boundaries->dtype, values->dtype, OPSIFT_INT16,
                                       OPSIFT_INT32,      OPSIFT_INT64,  OPSIFT_FLOAT32,
                                       OPSIFT_FLOAT64};
    /* One value is not worth a cast of the boundaries. */
    const size_t count = values->ndim > 0 ? sizeof candidates / sizeof *candidates : 1;
    for (size_t i = 0; i < count; i++) {
        search->dtype = candidates[i];
        search->values_fit = dtype_holds(search->dtype, values->dtype);
        if (search->values_fit && dtype_holds(search->dtype, boundaries->dtype))
            return OPSIFT_OK;
    }
    /* No dtype holds both int64 and floats, but float64 holds most int64 that programs have. */
    const struct view *const integers = values->dtype == OPSIFT_INT64 ? values : boundaries;
    const struct view *const others = integers == values ? boundaries : values;
    search->values_fit = false;
    if (values->ndim > 0 && integers->dtype == OPSIFT_INT64 &&
        dtype_kind(others->dtype) == KIND_FLOAT) {
        const int64_t limit = (int64_t)1 << 53;
        bool is_too_large = false;
        TRY(find_outside(call, integers, -limit, limit, &is_too_large, &(int64_t){0}));
        search->values_fit = !is_too_large;
    }
    search->dtype = search->values_fit ? OPSIFT_FLOAT64 : boundaries->dtype;
    return OPSIFT_OK;
}

/* The copies before and after the kernel have large frames too, so this one ends with the kernel.
 */
OWN_FRAME opsift_status run_kernel(struct call *call, const struct view *values,
                                   struct boundary_search search) {
    struct loop loop;
    LOOP_OVER(&loop, ROW_MAJOR_ORDER, values);
    search.values = &loop;
    return kernels_for(call)->order.search(call, &search);
}

static opsift_status run_search(struct call *call, const struct view *boundaries,
                                const struct view *values, const struct view *sorter, bool right,
                                const struct view *out) {
    struct boundary_search search = {
        .rows = boundaries->ndim > 1 ? view_count(values) / values->shape[values->ndim - 1] : 1,
        .length = boundaries->shape[boundaries->ndim - 1],
        .right = right,
        .out_width = view_width(out)};
    TRY(choose_dtype(call, boundaries, values, &search));
    TRY(dense_input(call, boundaries, search.dtype, &search.boundaries));
    if (sorter)
        TRY(dense_input(call, sorter, OPSIFT_INT64, &search.sorter));
    TRY(dense_output(call, out, &search.out));
    TRY(run_kernel(call, values, search));
    return deliver_dense_output(call, out, search.out);
}

static opsift_status search_views(struct call *call, const struct view *boundaries,
                                  struct view *values, bool out_int32, bool right,
                                  const struct view *sorter, opsift_tensor *out_tensor) {
    TRY(check_rows_match(call, boundaries, values));
    if (sorter)
        TRY(check_sorter(call, sorter, boundaries));
    if (out_int32 && boundaries->shape[boundaries->ndim - 1] >= INT32_MAX)
        return FAIL(call, VALUE, "%s has shape %s, which is too long for out_int32",
                    boundaries->name, SHAPE_OF(boundaries));
    struct view out;
    start_result(&out, "out", out_int32 ? OPSIFT_INT32 : OPSIFT_INT64, values->ndim, values->shape);
    TRY(call_output(call, out_tensor, &out));
    char value[MAX_WIDTH];
    adopt_dtype(values, boundaries, value);
    return view_count(&out) > 0 ? run_search(call, boundaries, values, sorter, right, &out)
                                : OPSIFT_OK;
}

static opsift_status searchsorted(struct call *call, const opsift_tensor *boundaries_tensor,
                                  const opsift_tensor *values_tensor, bool out_int32, bool right,
                                  const opsift_tensor *sorter_tensor, opsift_tensor *out) {
    struct view boundaries, values, sorter;
    TRY(take_compared(call, "sorted_sequence", boundaries_tensor, &boundaries));
    TRY(take_compared(call, "values", values_tensor, &values));
    if (sorter_tensor)
        TRY(call_input(call, "sorter", sorter_tensor, &sorter));
    return search_views(call, &boundaries, &values, out_int32, right,
                        sorter_tensor ? &sorter : NULL, out);
}

opsift_status opsift_searchsorted(const opsift_context *context,
                                  const opsift_tensor *sorted_sequence, const opsift_tensor *values,
                                  bool out_int32, bool right, const opsift_tensor *sorter,
                                  opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "searchsorted");
    return call_end(&call,
                    searchsorted(&call, sorted_sequence, values, out_int32, right, sorter, out));
}

static opsift_status bucketize(struct call *call, const opsift_tensor *input_tensor,
                               const opsift_tensor *boundaries_tensor, bool out_int32, bool right,
                               opsift_tensor *out) {
    struct view input, boundaries;
    TRY(take_compared(call, "input", input_tensor, &input));
    TRY(take_compared(call, "boundaries", boundaries_tensor, &boundaries));
    if (boundaries.ndim != 1)
        return FAIL(call, VALUE, "boundaries must be a vector, but has shape %s",
                    SHAPE_OF(&boundaries));
    return search_views(call, &boundaries, &input, out_int32, right, NULL, out);
}

opsift_status opsift_bucketize(const opsift_context *context, const opsift_tensor *input,
                               const opsift_tensor *boundaries, bool out_int32, bool right,
                               opsift_tensor *out) {
    struct call call;
    call_begin(&call, context, "bucketize");
    return call_end(&call, bucketize(&call, input, boundaries, out_int32, right, out));
}
