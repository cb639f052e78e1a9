#include "ops/layout/sorted_counts.h"

opsift_status read_sorted_counts(struct call *call, const struct view *view,
                                 struct sorted_counts *counts) {
    TRY(check_dtype(call, view, OPSIFT_INT64));
    if (view->ndim != 1 || view->shape[0] == 0)
        return FAIL(call, VALUE, "%s must be 1-D and not empty, but has shape %s", view->name,
                    SHAPE_OF(view));
    const int64_t length = view->shape[0], stride = view_byte_stride(view, 0);
    int64_t value = load_signed(view->data, 8);
    *counts = (struct sorted_counts){.length = length, .largest = value};
    counts->runs = call_host_scratch(call, clamp64(value, 1, length), sizeof(struct count_run));
    if (!counts->runs)
        return OPSIFT_ERROR_MEMORY;
    for (int64_t begin = 0, previous = value; begin < length;) {
        if (value < 1 || value > previous)
            return FAIL(call, VALUE,
                        "%s must be positive and must not rise, but entry %" PRId64 " is %" PRId64,
                        view->name, begin, value);
        int64_t end = begin, next = value, run_sum;
        while (next == value && ++end < length)
            next = load_signed(view->data + end * stride, 8);
        if (__builtin_mul_overflow(value, end - begin, &run_sum) ||
            __builtin_add_overflow(counts->sum, run_sum, &counts->sum))
            return FAIL(call, VALUE, "the sum of %s overflows", view->name);
        counts->runs[counts->run_count++] = (struct count_run){value, end};
        previous = value;
        value = next;
        begin = end;
    }
    return OPSIFT_OK;
}

void conjugate_counts(struct sorted_counts *counts) {
    struct count_run *const runs = counts->runs;
    for (int64_t first = 0, last = counts->run_count - 1; first <= last; first++, last--) {
        const struct count_run front = runs[first], back = runs[last];
        runs[first] = (struct count_run){back.end, back.value};
        runs[last] = (struct count_run){front.end, front.value};
    }
    counts->length = counts->largest;
    counts->largest = runs[0].value;
}

void store_sorted_counts(const struct sorted_counts *counts, const struct view *view) {
    char *const data = view->data;
    const int64_t stride = view_byte_stride(view, 0);
    for (int64_t r = 0, i = 0; r < counts->run_count; r++)
        for (const struct count_run run = counts->runs[r]; i < run.end; i++)
            store_integer(data + i * stride, run.value, 8);
}
