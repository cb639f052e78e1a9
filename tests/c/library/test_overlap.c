/* find_overlap */
#include "support/suite.h"

enum { BUFFER_BYTES = 2048 };

typedef struct window {
    opsift_tensor view;
    shape shape;
    int64_t strides[3];
} window;

/* A small view near the middle of `buffer`, with any strides at all. */
static void draw_window(trial *t, uint8_t *buffer, window *w) {
    w->shape.ndim = (int)choose_below(t->choices, 4);
    for (int dim = 0; dim < w->shape.ndim; dim++) {
        w->shape.sizes[dim] = one_in(t->choices, 30) ? 0 : choose_between(t->choices, 1, 4);
        w->strides[dim] = choose_between(t->choices, -9, 9);
    }
    int64_t offset = choose_between(t->choices, -8, 8);
    offset *= one_in(t->choices, 4) ? 1 : 4;
    w->view = (opsift_tensor){.data = buffer + BUFFER_BYTES / 2 + offset,
                              .dtype = choose_dtype(t->choices, KINDS_REAL),
                              .ndim = w->shape.ndim,
                              .shape = w->shape.sizes,
                              .strides = w->strides};
    note("%s %s, strides %s, at byte %lld", DTYPES[w->view.dtype].name,
         print_list(w->shape.sizes, w->shape.ndim).text, print_list(w->strides, w->shape.ndim).text,
         (long long)offset);
}

static bool share_a_byte(trial *t, const window *a, const window *b) {
    array *marks = new_array(&t->memory, a->view.dtype, a->shape);
    memset(marks->bytes, 1, (size_t)marks->count * marks->width);
    scatter(marks, a->view.data, a->strides);
    array *seen = new_array(&t->memory, b->view.dtype, b->shape);
    gather(seen, b->view.data, b->strides);
    return memchr(seen->bytes, 1, (size_t)seen->count * seen->width) != NULL;
}

static bool are_identical(const window *a, const window *b) {
    bool identical = a->view.data == b->view.data && same_shape(a->shape, b->shape) &&
                     DTYPES[a->view.dtype].width == DTYPES[b->view.dtype].width;
    for (int dim = 0; identical && dim < a->shape.ndim; dim++)
        identical = a->shape.sizes[dim] == 1 || a->strides[dim] == b->strides[dim];
    return identical;
}

static opsift_overlap find_overlap(opsift_tensor a, opsift_tensor b) {
    opsift_overlap overlap = OPSIFT_OVERLAPS;
    CHECK(opsift_find_overlap(&a, &b, &overlap) == OPSIFT_OK);
    return overlap;
}

/* opsift.h allows an undecided answer for strides that are too complex, but views this small must
 * always be decided. */
static void find_overlap_case(trial *t) {
    uint8_t *buffer = arena_allocate(&t->memory, BUFFER_BYTES);
    window a = {0};
    window b = {0};
    draw_window(t, buffer, &a);
    draw_window(t, buffer, &b);
    const window *other = one_in(t->choices, 10) ? &a : &b;
    opsift_overlap expected = OPSIFT_DISJOINT;
    if (share_a_byte(t, &a, other))
        expected = are_identical(&a, other) ? OPSIFT_IDENTICAL : OPSIFT_OVERLAPS;
    CHECK(find_overlap(a.view, other->view) == expected);
}

static void large_interleaved_views_are_disjoint(trial *t) {
    const opsift_tensor matrix = zeros(t, OPSIFT_INT16, SHAPE(500, 600))->view;
    opsift_tensor even = matrix;
    even.shape = (int64_t[]){500, 300};
    even.strides = (int64_t[]){600, 2};
    opsift_tensor odd = even;
    odd.data = (int16_t *)matrix.data + 1;
    CHECK(find_overlap(even, odd) == OPSIFT_DISJOINT);

    opsift_tensor left = even;
    left.strides = matrix.strides;
    opsift_tensor right = left;
    right.data = (int16_t *)matrix.data + 300;
    CHECK(find_overlap(left, right) == OPSIFT_DISJOINT);
    CHECK(find_overlap(odd, right) == OPSIFT_OVERLAPS);
}

static void find_overlap_rejects(trial *t) {
    const opsift_tensor *vector = &VECTOR(t, OPSIFT_INT8, 1, 2)->view;
    opsift_overlap overlap = OPSIFT_DISJOINT;
    REJECTS(t, opsift_find_overlap(vector, NULL, &overlap), OPSIFT_ERROR_PARAMETER, "NULL");
    REJECTS(t, opsift_find_overlap(vector, vector, NULL), OPSIFT_ERROR_PARAMETER, "NULL");
}

SUITE(overlap, .random_cases = TESTS({"find_overlap", find_overlap_case}),
      .examples = TESTS({"find_overlap", large_interleaved_views_are_disjoint},
                        {"find_overlap", find_overlap_rejects}),
      .ignores_isa = true, .cpu_only = OPERATORS("find_overlap"));
