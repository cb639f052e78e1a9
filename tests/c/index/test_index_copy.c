/* index_copy, index_copy_ */
#include "support/picks.h"
#include "support/suite.h"

typedef struct copying {
    int dim;
    drawn_index index;
    const operand *source;
    array *expected;
} copying;

static copying draw_copying(trial *t, const array *input) {
    shape of = input->shape;
    int dim = draw_dim(t, of);
    split rows = split_at(of, dim);
    int64_t count = of.sizes[dim] = draw_index_count(t, rows.size);
    if (of.ndim <= 1)
        of = count == 1 && one_in(t->choices, 2) ? SHAPE_0D : SHAPE(count);
    shape listed = count == 1 && one_in(t->choices, 2) ? SHAPE_0D : SHAPE(count);
    bool is_checked = rows.outer * rows.inner > 0;
    drawn_index index =
        draw_indices(t, OPSIFT_INT64, listed, (axis){dim, rows.size, false}, is_checked);
    const operand *source = draw_input(t, "source", input->dtype, of);
    array *expected =
        write_picks(t, input, pick_slices(t, rows, index.positions, of), source->contents);
    return (copying){maybe_negative_dim(t, dim, input->shape.ndim), index, source, expected};
}

static void index_copy_case(trial *t) {
    bool overwrites = one_in(t->choices, 4);
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    operand *input = (overwrites ? draw_target : draw_input)(t, "input", dtype, draw_shape(t, 0));
    copying copy = draw_copying(t, input->contents);
    operand *out = overwrites ? expect_in_place(input, copy.expected)
                              : expect_output(t, "out", copy.expected, ROW_MAJOR);
    RUN_OR_REJECT(t, copy.index.expected_error,
                  opsift_index_copy(t->context, &input->view, copy.dim, &copy.index.tensor->view,
                                    &copy.source->view, &out->view));
}

static void index_copy_in_place_case(trial *t) {
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    operand *target = draw_target(t, "target", dtype, draw_shape(t, 0));
    copying copy = draw_copying(t, target->contents);
    expect_in_place(target, copy.expected);
    RUN_OR_REJECT(t, copy.index.expected_error,
                  opsift_index_copy_(t->context, &target->view, copy.dim, &copy.index.tensor->view,
                                     &copy.source->view));
}

static void index_copy_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *three = &VECTOR(t, OPSIFT_INT64, 2, 0, 1)->view;
    const opsift_tensor *order = &VECTOR(t, OPSIFT_INT64, 1, 2, 0)->view;
    const opsift_tensor *negative = &VECTOR(t, OPSIFT_INT64, 0, -1, 2)->view;
    const opsift_tensor *first = &VECTOR(t, OPSIFT_INT64, 0)->view;
    const opsift_tensor *int32 = &VECTOR(t, OPSIFT_INT32, 0)->view;
    const opsift_tensor *empty = &zeros(t, OPSIFT_INT64, SHAPE(0))->view;
    const opsift_tensor *matrix = &zeros(t, OPSIFT_INT64, SHAPE(3, 2))->view;
    const opsift_tensor *square = &zeros(t, OPSIFT_INT64, SHAPE(1, 1))->view;
    opsift_tensor *out = &VECTOR(t, OPSIFT_INT64, 9, 9, 9)->view;
    opsift_tensor expanded = *three;
    expanded.strides = (int64_t[]){0};

    REJECTS(t, opsift_index_copy(c, three, 0, negative, order, out), OPSIFT_ERROR_INDEX, "-1");
    REJECTS(t, opsift_index_copy(c, three, 0, order, out, out), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_index_copy_(c, three, 0, negative, order), OPSIFT_ERROR_INDEX, "-1");
    REJECTS(t, opsift_index_copy_(c, empty, 0, first, first), OPSIFT_ERROR_INDEX, "size 0");
    REJECTS(t, opsift_index_copy_(c, three, 1, first, first), OPSIFT_ERROR_INDEX, "dim 1");
    REJECTS(t, opsift_index_copy_(c, three, 0, square, first), OPSIFT_ERROR_INDEX, "1-D");
    REJECTS(t, opsift_index_copy_(c, three, 0, int32, first), OPSIFT_ERROR_TYPE, "index", "int32");
    REJECTS(t, opsift_index_copy_(c, three, 0, first, int32), OPSIFT_ERROR_TYPE, "source", "int32");
    REJECTS(t, opsift_index_copy_(c, three, 0, first, order), OPSIFT_ERROR_VALUE, "size 3",
            "size 1");
    REJECTS(t, opsift_index_copy_(c, matrix, 0, first, first), OPSIFT_ERROR_VALUE, "source");
    REJECTS(t, opsift_index_copy_(c, matrix, 0, first, square), OPSIFT_ERROR_VALUE, "source");
    REJECTS(t, opsift_index_copy_(c, three, 0, three, order), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_index_copy_(c, three, 0, order, three), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_index_copy_(c, &expanded, 0, order, order), OPSIFT_ERROR_VALUE, "itself");
    REJECTS(t, opsift_index_copy_(c, three, 0, order, NULL), OPSIFT_ERROR_PARAMETER, "source");
}

/* CUDA scatters no more than a single value. */
SUITE(index_copy,
      .random_cases = TESTS({"index_copy", index_copy_case},
                            {"index_copy", index_copy_in_place_case}),
      .examples = TESTS({"index_copy", index_copy_rejects}), .cpu_only = OPERATORS("index_copy"));
