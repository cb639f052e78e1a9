/* format_cast */
#include "support/suite.h"

enum { FORMATS = OPSIFT_FRACTAL_NZ + 1 };

static int64_t blocks_of(int64_t size, int64_t block) {
    return (size + block - 1) / block;
}

static int64_t block_columns(const array *plain) {
    return plain->width == 1 ? 32 : 16;
}

static shape stored_shape(const array *plain, opsift_format format) {
    const int64_t *size = plain->shape.sizes;
    if (format == OPSIFT_NHWC)
        return SHAPE(size[0], size[2], size[3], size[1]);
    if (format == OPSIFT_NC1HWC0)
        return SHAPE(size[0], blocks_of(size[1], 16), size[2], size[3], 16);
    shape of = plain->shape;
    if (format == OPSIFT_FRACTAL_NZ) {
        const int rows = of.ndim - 2, columns = of.ndim - 1;
        of.sizes[rows] = blocks_of(size[columns], block_columns(plain));
        of.sizes[columns] = blocks_of(size[rows], 16);
        of.sizes[of.ndim++] = 16;
        of.sizes[of.ndim++] = block_columns(plain);
    }
    return of;
}

static int64_t stored_position(const array *plain, opsift_format format, int64_t position) {
    if (format == OPSIFT_ND || format == OPSIFT_NCHW)
        return position;
    const int64_t *size = plain->shape.sizes;
    if (format == OPSIFT_FRACTAL_NZ) {
        const int64_t rows = size[plain->shape.ndim - 2], columns = size[plain->shape.ndim - 1];
        const int64_t n = position % columns, m = position / columns % rows;
        const int64_t n0 = block_columns(plain), matrix = position / columns / rows;
        const int64_t strip = matrix * blocks_of(columns, n0) + n / n0;
        return (strip * blocks_of(rows, 16) * 16 + m) * n0 + n % n0;
    }
    const int64_t pixels = size[2] * size[3], pixel = position % pixels;
    const int64_t c = position / pixels % size[1], image = position / pixels / size[1];
    if (format == OPSIFT_NHWC)
        return (image * pixels + pixel) * size[1] + c;
    return ((image * blocks_of(size[1], 16) + c / 16) * pixels + pixel) * 16 + c % 16;
}

static array *naive_store(trial *t, const array *plain, opsift_format format) {
    array *stored = new_array(&t->memory, plain->dtype, stored_shape(plain, format));
    for (int64_t i = 0; i < plain->count; i++)
        assign(stored, stored_position(plain, format, i), plain, i);
    stored->bits_unspecified |= plain->dtype == OPSIFT_BOOL;
    return stored;
}

static bool is_image(opsift_format format) {
    return format != OPSIFT_ND && format != OPSIFT_FRACTAL_NZ;
}

/* Padding multiplies the elements by up to 512, so most sizes are kept small. */
static shape draw_plain_shape(trial *t, int ndim) {
    shape of = {.ndim = ndim};
    for (int dim = 0; dim < ndim; dim++)
        of.sizes[dim] = choose_between(t->choices, 1, 2);
    of.sizes[choose_between(t->choices, 0, ndim - 1)] = choose_between(t->choices, 0, 5);
    of.sizes[one_in(t->choices, 2) ? 1 : ndim - 2] = choose_between(t->choices, 1, 35);
    if (one_in(t->choices, 2))
        of.sizes[ndim - 1] = choose_between(t->choices, 15, 34);
    return of;
}

static void format_cast_case(trial *t) {
    opsift_format from = (opsift_format)choose_between(t->choices, 0, FORMATS - 1);
    opsift_format to = (opsift_format)choose_between(t->choices, 0, FORMATS - 1);
    int ndim = is_image(from) || is_image(to) ? 4 : (int)choose_between(t->choices, 2, 3);
    array *plain = draw_array(t, choose_dtype(t->choices, KINDS_ALL), draw_plain_shape(t, ndim));
    shape original = stored_shape(plain, to == OPSIFT_NHWC ? to : OPSIFT_ND);
    bool gives_shape = from >= OPSIFT_NC1HWC0 || one_in(t->choices, 2);
    operand *input = input_in_any_layout(t, "input", naive_store(t, plain, from));
    operand *out = expect_output(t, "out", naive_store(t, plain, to), ROW_MAJOR);
    RUN(t, opsift_format_cast(t->context, &input->view, from, to, ndim,
                              gives_shape ? original.sizes : NULL, &out->view));
}

static void format_cast_pads_channels_with_zeros(trial *t) {
    operand *input = tensor_of(t, OPSIFT_INT16, SHAPE(1, 2, 1, 2), VALUES(1, 2, 3, 4));
    array *expected = array_of(&t->memory, OPSIFT_INT16, SHAPE(1, 1, 1, 2, 16),
                               (const double[32]){1, 3, [16] = 2, 4});
    operand *out = expect_given_output(t, "out", expected);
    RUN(t, opsift_format_cast(t->context, &input->view, OPSIFT_NCHW, OPSIFT_NC1HWC0, 0, NULL,
                              &out->view));
}

static void format_cast_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *vector = &zeros(t, OPSIFT_INT16, SHAPE(3))->view;
    const opsift_tensor *blocks = &zeros(t, OPSIFT_INT16, SHAPE(1, 1, 16, 16))->view;
    opsift_tensor *out = &unallocated(t)->view;
    const opsift_format nd = OPSIFT_ND, nz = OPSIFT_FRACTAL_NZ;

    REJECTS(t, opsift_format_cast(c, vector, nd, nz, 0, NULL, out), OPSIFT_ERROR_VALUE,
            "FRACTAL_NZ", "at least 2");
    REJECTS(t, opsift_format_cast(c, vector, OPSIFT_NHWC, nd, 0, NULL, out), OPSIFT_ERROR_VALUE,
            "NHWC", "exactly 4");
    REJECTS(t, opsift_format_cast(c, vector, nd, (opsift_format)FORMATS, 0, NULL, out),
            OPSIFT_ERROR_PARAMETER, "format");
    REJECTS(t, opsift_format_cast(c, blocks, nz, nd, 0, NULL, out), OPSIFT_ERROR_VALUE, "shape");
    REJECTS(t, opsift_format_cast(c, blocks, nz, nd, 2, (int64_t[]){17, 16}, out),
            OPSIFT_ERROR_VALUE, "(17, 16)", "(1, 2, 16, 16)");
    REJECTS(t, opsift_format_cast(c, blocks, nz, nd, 2, (int64_t[]){-1, 16}, out),
            OPSIFT_ERROR_PARAMETER, "negative");
    REJECTS(t, opsift_format_cast(c, blocks, nz, nd, 2, (int64_t[]){INT64_MAX, 16}, out),
            OPSIFT_ERROR_PARAMETER, "overflows");
}

SUITE(format, .random_cases = TESTS({"format_cast", format_cast_case}),
      .examples = TESTS({"format_cast", format_cast_pads_channels_with_zeros},
                        {"format_cast", format_cast_rejects}));
