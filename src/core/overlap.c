#include "core/overlap.h"

/* Two views share a byte if some sum of multiples of their strides equals the distance between
 * them. That is a bounded knapsack problem, or linear Diophantine equation, which a depth-first
 * search solves here. Slices of one tensor leave only two or three candidates per dimension. A
 * search that takes more than this many steps gives up, and reports an overlap. */
enum { SEARCH_STEPS = 4096 };

struct term {
    int64_t stride; /* positive, in bytes */
    int64_t most;   /* it is taken 0 to `most` times */
};

struct sum {
    int count;
    int64_t reach;                          /* of all terms together */
    struct term terms[2 * OPSIFT_MAX_DIMS]; /* by falling stride */
};

static void add_term(struct sum *sum, struct term term) {
    int place = sum->count++;
    for (; place > 0 && sum->terms[place - 1].stride < term.stride; place--)
        sum->terms[place] = sum->terms[place - 1];
    sum->terms[place] = term;
    sum->reach += term.stride * term.most;
}

static void add_terms(struct sum *sum, const struct view *view) {
    for (int dim = 0; dim < view->ndim; dim++)
        if (view->shape[dim] > 1 && view->strides[dim] != 0)
            add_term(sum, (struct term){abs64(view_byte_stride(view, dim)), view->shape[dim] - 1});
}

static void merge_equal_strides(struct sum *sum) {
    int kept = 0;
    for (int i = 0; i < sum->count; i++) {
        if (kept > 0 && sum->terms[kept - 1].stride == sum->terms[i].stride)
            sum->terms[kept - 1].most += sum->terms[i].most;
        else
            sum->terms[kept++] = sum->terms[i];
    }
    sum->count = kept;
}

/* Whether the terms from `term` on, whose largest sum is `reach`, may add up to a value in [low,
 * high]. */
// NOLINTNEXTLINE(misc-no-recursion): one level per dimension
static bool may_reach(const struct term *term, int64_t reach, int64_t low, int64_t high,
                      int *steps) {
    if (high < 0 || low > reach)
        return false;
    if (low <= 0 || high >= reach)
        return true;
    // NOLINTNEXTLINE(clang-analyzer-core.*): past the last term, the reach is 0
    const int64_t rest = reach - term->stride * term->most;
    const int64_t last = min64(term->most, high / term->stride);
    for (int64_t times = ceil_div(max64(low - rest, 0), term->stride); times <= last; times++) {
        const int64_t taken = times * term->stride;
        if (--*steps < 0 || may_reach(term + 1, rest, low - taken, high - taken, steps))
            return true;
    }
    return false;
}

struct span span_of(const struct view *view) {
    struct span span = {(uintptr_t)view->data, (uintptr_t)view->data + (uintptr_t)view_width(view)};
    for (int dim = 0; dim < view->ndim; dim++) {
        const int64_t extent = (view->shape[dim] - 1) * view_byte_stride(view, dim);
        span.begin += (uintptr_t)min64(extent, 0);
        span.end += (uintptr_t)max64(extent, 0);
    }
    return span;
}

static bool is_identical(const struct view *a, const struct view *b) {
    bool same = a->data == b->data && view_width(a) == view_width(b) &&
                view_has_shape(a, b->ndim, b->shape);
    for (int dim = 0; same && dim < a->ndim; dim++)
        same = a->shape[dim] == 1 || a->strides[dim] == b->strides[dim];
    return same;
}

opsift_overlap find_overlap(const struct view *a, const struct view *b) {
    const struct span span_a = span_of(a), span_b = span_of(b);
    if (span_a.end <= span_b.begin || span_b.end <= span_a.begin || view_count(a) == 0 ||
        view_count(b) == 0 || a->device.type != b->device.type)
        return OPSIFT_DISJOINT;
    if (is_identical(a, b))
        return OPSIFT_IDENTICAL;
    /* Counting up from the bottom of `a` and down from the top of `b` makes every term positive. */
    struct sum sum;
    sum.count = 0;
    sum.reach = 0;
    add_terms(&sum, a);
    add_terms(&sum, b);
    const int64_t distance = (int64_t)(span_b.end - span_a.begin) - view_width(b);
    merge_equal_strides(&sum);
    int steps = SEARCH_STEPS;
    return may_reach(sum.terms, sum.reach, distance - view_width(a) + 1,
                     distance + view_width(b) - 1, &steps)
               ? OPSIFT_OVERLAPS
               : OPSIFT_DISJOINT;
}

bool overlaps_itself(const struct view *view) {
    int64_t step;
    if ((view_flat_stride(view, 0, view->ndim, &step) && step != 0) || view_count(view) == 0)
        return false;
    for (int dim = 0; dim < view->ndim; dim++)
        if (view->shape[dim] > 1 && view->strides[dim] == 0)
            return true;
    struct sum sum;
    sum.count = 0;
    sum.reach = 0;
    add_terms(&sum, view);
    /* Two positions share an element if their offsets are equal. Take the dimension of largest
     * stride in which they differ. Those of smaller stride must cancel that difference, and can
     * each move either way, which doubles their range. */
    for (int i = 0; i < sum.count; i++)
        sum.terms[i].most *= 2;
    int steps = SEARCH_STEPS;
    int64_t inner = sum.reach;
    for (int i = 0; i < sum.count; i++) {
        const int64_t stride = sum.terms[i].stride, most = sum.terms[i].most / 2;
        inner -= stride * most;
        for (int64_t apart = stride; apart <= min64(inner, stride * most); apart += stride)
            if (--steps < 0 ||
                may_reach(&sum.terms[i + 1], 2 * inner, inner + apart, inner + apart, &steps))
                return true;
    }
    return false;
}
