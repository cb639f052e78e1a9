/* Inputs that drive recursion as deep as it goes. The depth is checked as in every trial: see
 * support/base/stack.h. */
#include "support/base/stack.h"
#include "support/suite.h"

/* The search takes a level for each distinct stride of either view. No element is read. */
static void overlap_of_many_dimensions(trial *t) {
    enum { DIMS = 60 };
    int64_t sizes[DIMS], strides[2][DIMS];
    for (int64_t dim = 0; dim < DIMS; dim++) {
        sizes[dim] = 2;
        strides[0][dim] = 4000 + 8 * dim;
        strides[1][dim] = 4004 + 8 * dim;
    }
    opsift_tensor a = zeros(t, OPSIFT_UINT8, SHAPE(1))->view;
    a.ndim = DIMS;
    a.shape = sizes;
    a.strides = strides[0];
    opsift_tensor b = a;
    b.strides = strides[1];
    opsift_overlap overlap;
    confine_stack();
    const opsift_status status = opsift_find_overlap(&a, &b, &overlap);
    release_stack();
    CHECK(status == OPSIFT_OK && overlap == OPSIFT_OVERLAPS);
}

/* Each column cuts the rows that still tie exactly in half, and both halves are sorted in turn. */
static void rows_that_halve(trial *t) {
    enum { BITS = 17, ROWS = 1 << BITS };
    array *sorted = new_array(&t->memory, OPSIFT_UINT8, SHAPE(ROWS, BITS));
    array *reversed = new_array(&t->memory, OPSIFT_UINT8, SHAPE(ROWS, BITS));
    for (int64_t i = 0; i < sorted->count; i++) {
        sorted->bytes[i] = i / BITS >> (BITS - 1 - i % BITS) & 1;
        reversed->bytes[i] = !sorted->bytes[i];
    }
    operand *input = add_input(t, "input", reversed, row_major_layout(reversed->shape));
    operand *values = expect_allocated_output(t, "values", sorted, ROW_MAJOR);
    RUN(t, opsift_unique(t->context, &input->view, 0, &values->view, NULL, NULL));
}

SUITE(stack_depth,
      .examples = TESTS({"find_overlap", overlap_of_many_dimensions}, {"unique", rows_that_halve}),
      .not_under_qemu = true);
