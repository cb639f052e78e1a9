#include "ops/layout/staircase.h"

opsift_status read_staircase(struct call *call, const struct view *view,
                             struct staircase *staircase) {
    TRY(check_dtype(call, view, OPSIFT_INT64));
    if (view->ndim != 1 || view->shape[0] == 0)
        return FAIL(call, VALUE, "%s must be 1-D and not empty, but has shape %s", view->name,
                    SHAPE_OF(view));
    const int64_t width = view->shape[0], stride = view_byte_stride(view, 0);
    int64_t height = load_signed(view->data, 8);
    *staircase = (struct staircase){.width = width, .height = height};
    staircase->stairs = call_host_scratch(call, clamp64(height, 1, width), sizeof(struct stair));
    if (!staircase->stairs)
        return OPSIFT_ERROR_MEMORY;
    for (int64_t begin = 0, highest = height; begin < width;) {
        if (height < 1 || height > highest)
            return FAIL(call, VALUE,
                        "%s must be positive and must not rise, but entry %" PRId64 " is %" PRId64,
                        view->name, begin, height);
        int64_t end = begin, next = height, area;
        while (next == height && ++end < width)
            next = load_signed(view->data + end * stride, 8);
        if (__builtin_mul_overflow(height, end - begin, &area) ||
            __builtin_add_overflow(staircase->area, area, &staircase->area))
            return FAIL(call, VALUE, "the sum of %s overflows", view->name);
        staircase->stairs[staircase->count++] = (struct stair){height, end};
        highest = height;
        height = next;
        begin = end;
    }
    return OPSIFT_OK;
}

void transpose_staircase(struct staircase *staircase) {
    struct stair *const stairs = staircase->stairs;
    for (int64_t first = 0, last = staircase->count - 1; first <= last; first++, last--) {
        const struct stair top = stairs[first], bottom = stairs[last];
        stairs[first] = (struct stair){bottom.end, bottom.height};
        stairs[last] = (struct stair){top.end, top.height};
    }
    staircase->width = staircase->height;
    staircase->height = stairs[0].height;
}

void store_staircase(const struct staircase *staircase, const struct view *view) {
    char *const data = view->data;
    const int64_t stride = view_byte_stride(view, 0);
    for (int64_t s = 0, i = 0; s < staircase->count; s++)
        for (const struct stair stair = staircase->stairs[s]; i < stair.end; i++)
            store_integer(data + i * stride, stair.height, 8);
}
