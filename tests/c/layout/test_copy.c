/* copy, cast, clone, fill */
#include "support/reference/patterns.h"
#include "support/suite.h"

#include <math.h>

static opsift_dtype draw_target_dtype(trial *t, opsift_dtype source) {
    bool keeps_dtype = is_kind(source, KIND_FLOAT8) || one_in(t->choices, 3);
    return keeps_dtype ? source : choose_dtype(t->choices, KINDS_CASTABLE);
}

static array *naive_copy(trial *t, const array *source, opsift_dtype dtype, shape of) {
    array *result = broadcast_array(&t->memory, cast_array(&t->memory, source, dtype), of);
    result->bits_unspecified |= source->dtype == OPSIFT_BOOL && dtype == OPSIFT_BOOL;
    return result;
}

static void copy_case(trial *t) {
    shape of = draw_shape(t, 0);
    opsift_dtype from = choose_dtype(t->choices, KINDS_ALL);
    opsift_dtype to = draw_target_dtype(t, from);
    operand *source = draw_input(t, "source", from, draw_broadcastable_shape(t, of));
    operand *target = draw_target(t, "target", to, of);
    expect_in_place(target, naive_copy(t, source->contents, to, of));
    RUN(t, opsift_copy(t->context, &source->view, &target->view));
}

static void cast_case(trial *t) {
    shape of = draw_shape(t, 0);
    opsift_dtype from = choose_dtype(t->choices, KINDS_ALL);
    opsift_dtype to = draw_target_dtype(t, from);
    operand *input = draw_input(t, "input", from, of);
    operand *out = expect_output(t, "out", naive_copy(t, input->contents, to, of), ANY_DENSE_ORDER);
    RUN(t, opsift_cast(t->context, &input->view, to, &out->view));
}

static void check_clone(trial *t, const operand *input, opsift_memory_format format) {
    const memory_order orders[] = {[OPSIFT_PRESERVE_FORMAT] = ANY_DENSE_ORDER,
                                   [OPSIFT_CONTIGUOUS_FORMAT] = ROW_MAJOR,
                                   [OPSIFT_CHANNELS_LAST] = SECOND_DIM_FASTEST};
    note("format %d", format);
    operand *out = expect_allocated_output(
        t, "out", with_canonical_bools(&t->memory, input->contents), orders[format]);
    RUN(t, opsift_clone(t->context, &input->view, format, &out->view));
}

/* Only allocated outputs: one that the caller provides takes the path that copy_case() tests. */
static void clone_case(trial *t) {
    shape of = draw_shape(t, 0);
    const operand *input = draw_input(t, "input", choose_dtype(t->choices, KINDS_ALL), of);
    bool may_be_images = of.ndim == 4 || of.ndim == 5;
    check_clone(t, input, (opsift_memory_format)choose_below(t->choices, 2 + may_be_images));
}

/* Sides of a matrix to transpose: numbers of image channels, less than a tile, whole and
 * overlapping tiles, and more than a panel of tiles. */
static const int64_t SIDES[] = {2, 3, 4, 5, 16, 67, 530};
enum { SIDE_COUNT = COUNT_OF(SIDES), WIDTH_COUNT = COUNT_OF(DTYPE_OF_EACH_WIDTH) };

static void transpose_matrix(trial *t, int64_t variant) {
    opsift_dtype dtype = DTYPE_OF_EACH_WIDTH[variant % WIDTH_COUNT];
    int64_t rows = SIDES[variant / WIDTH_COUNT % SIDE_COUNT];
    int64_t cols = SIDES[variant / WIDTH_COUNT / SIDE_COUNT];
    if (rows * cols > 100000)
        rows = 131;
    layout by_columns = {.strides = {1, rows}, .at_upper_guard = one_in(t->choices, 2)};
    check_clone(t, add_input(t, "input", distinct_array(t, dtype, SHAPE(rows, cols)), by_columns),
                OPSIFT_CONTIGUOUS_FORMAT);
}

static void clone_transposes_every_width(trial *t) {
    run_on_each_thread_count(t, transpose_matrix, (int64_t)WIDTH_COUNT * SIDE_COUNT * SIDE_COUNT);
}

/* Planes that are large enough to be prefetched in blocks, for which it is enough that their
 * columns lie far apart. Their sides leave partial blocks. */
static void transpose_in_blocks(trial *t, int64_t variant) {
    enum { BYTES = 12 << 20 };
    opsift_dtype dtype = DTYPE_OF_EACH_WIDTH[variant % WIDTH_COUNT];
    int64_t width = (int64_t)DTYPES[dtype].width;
    int64_t rows = 1024 / width + 1, cols = 1024 / width + 1;
    layout by_columns = {.strides = {1, BYTES / width / cols + 1}, .at_upper_guard = variant % 2};
    check_clone(t, add_input(t, "input", distinct_array(t, dtype, SHAPE(rows, cols)), by_columns),
                OPSIFT_CONTIGUOUS_FORMAT);
}

/* Target rows of whole KiB are staged, if the copy is large enough to get a buffer for that. */
static void transpose_in_staged_blocks(trial *t, int64_t variant) {
    opsift_dtype dtype = variant ? OPSIFT_FLOAT32 : OPSIFT_COMPLEX128;
    shape of = SHAPE(4097, 3072 / (int64_t)DTYPES[dtype].width);
    check_clone(t,
                add_input(t, "input", distinct_array(t, dtype, of), (layout){.strides = {1, 4097}}),
                OPSIFT_CONTIGUOUS_FORMAT);
}

static void clone_transposes_large_planes(trial *t) {
    run_on_each_thread_count(t, transpose_in_blocks, WIDTH_COUNT);
    run_on_each_thread_count(t, transpose_in_staged_blocks, 2);
}

/* Images large enough for several threads, of 2, 3 and 4 channels, to and from channels last. */
static void convert_images(trial *t, int64_t variant) {
    shape of = SHAPE(2, 2 + variant / 2, 101, 131);
    bool splits = variant % 2;
    const operand *input = add_input(t, "input", distinct_array(t, OPSIFT_FLOAT32, of),
                                     splits ? channels_last_layout(of) : row_major_layout(of));
    check_clone(t, input, splits ? OPSIFT_CONTIGUOUS_FORMAT : OPSIFT_CHANNELS_LAST);
}

static void clone_converts_images(trial *t) {
    run_on_each_thread_count(t, convert_images, 6);
}

static void fill_case(trial *t) {
    shape of = draw_shape(t, 0);
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    operand *target = draw_target(t, "target", dtype, of);
    operand *value = draw_scalar(t, "value", dtype);
    expect_in_place(target, broadcast_array(&t->memory, scalar_as(t, value, dtype), of));
    RUN(t, opsift_fill(t->context, &target->view, &value->view));
}

static void cast_serves_every_pair_of_dtypes(trial *t) {
    for (opsift_dtype from = OPSIFT_BOOL; is_kind(from, KINDS_CASTABLE); from++) {
        array *elements = new_array(&t->memory, from, SHAPE(1001));
        fill_with_pattern(t->choices, elements, PATTERN_MIXED);
        const operand *input = add_input(t, "input", elements, row_major_layout(elements->shape));
        for (opsift_dtype to = OPSIFT_BOOL; is_kind(to, KINDS_CASTABLE); to++) {
            array *actual = new_array(&t->memory, to, elements->shape);
            opsift_tensor out = view_of(actual);
            CHECK(opsift_cast(t->context, &input->view, to, &out) == OPSIFT_OK);
            clear_notes();
            note("from %s", DTYPES[from].name);
            check_arrays_match(DTYPES[to].name, actual, naive_copy(t, elements, to, actual->shape));
        }
    }
}

static void cast_saturates(trial *t) {
    operand *input = VECTOR(t, OPSIFT_FLOAT32, NAN, INFINITY, -INFINITY, 300, -1.9, 127.9);
    array *expected =
        array_of(&t->memory, OPSIFT_INT8, SHAPE(6), VALUES(0, 127, -128, 127, -1, 127));
    operand *out = expect_output(t, "out", expected, ROW_MAJOR);
    RUN(t, opsift_cast(t->context, &input->view, OPSIFT_INT8, &out->view));
}

static void cast_keeps_the_order_of_dimensions(trial *t) {
    array *elements = draw_array(t, OPSIFT_INT16, SHAPE(2, 3));
    operand *input = add_input(t, "input", elements, (layout){.strides = {2, 7}});
    array *expected = cast_array(&t->memory, elements, OPSIFT_FLOAT32);
    operand *out = expect_allocated_output(t, "out", expected, COLUMN_MAJOR);
    RUN(t, opsift_cast(t->context, &input->view, OPSIFT_FLOAT32, &out->view));
}

static void copy_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *vector = &VECTOR(t, OPSIFT_INT32, 3, 4, 5)->view;
    const opsift_tensor *pair = &VECTOR(t, OPSIFT_INT32, 1, 2)->view;
    const opsift_tensor *row = &zeros(t, OPSIFT_INT32, SHAPE(1, 3))->view;
    const opsift_tensor *float8 = &zeros(t, OPSIFT_FLOAT8_E5M2, SHAPE(3))->view;
    opsift_tensor head = *pair;
    opsift_tensor tail = *pair;
    head.data = vector->data;
    tail.data = (int32_t *)vector->data + 1;
    opsift_tensor expanded = *vector;
    expanded.data = pair->data;
    expanded.strides = (int64_t[]){0};

    REJECTS(t, opsift_copy(c, pair, vector), OPSIFT_ERROR_VALUE, "source", "2");
    REJECTS(t, opsift_copy(c, row, vector), OPSIFT_ERROR_VALUE, "source");
    REJECTS(t, opsift_copy(c, &head, &tail), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_copy(c, vector, &expanded), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_copy(c, float8, vector), OPSIFT_ERROR_UNSUPPORTED, "float8_e5m2");
    REJECTS(t, opsift_copy(c, NULL, vector), OPSIFT_ERROR_PARAMETER, "source");
    REJECTS(t, opsift_copy(c, vector, NULL), OPSIFT_ERROR_PARAMETER, "target");
}

static void cast_rejects(trial *t) {
    const opsift_tensor *vector = &VECTOR(t, OPSIFT_INT32, 3, 4, 5)->view;
    opsift_tensor *out = &unallocated(t)->view;
    REJECTS(t, opsift_cast(t->context, vector, OPSIFT_NO_DTYPE, out), OPSIFT_ERROR_PARAMETER,
            "dtype");
    REJECTS(t, opsift_cast(t->context, vector, OPSIFT_DTYPE_COUNT, out), OPSIFT_ERROR_PARAMETER,
            "dtype");
}

static void clone_rejects(trial *t) {
    opsift_tensor *cube = &zeros(t, OPSIFT_INT32, SHAPE(2, 2, 2))->view;
    opsift_tensor *out = &unallocated(t)->view;
    REJECTS(t, opsift_clone(t->context, cube, OPSIFT_CHANNELS_LAST, out), OPSIFT_ERROR_VALUE, "3");
    REJECTS(t, opsift_clone(t->context, cube, (opsift_memory_format)3, out), OPSIFT_ERROR_PARAMETER,
            "format");
    REJECTS(t, opsift_clone(t->context, cube, OPSIFT_PRESERVE_FORMAT, cube), OPSIFT_ERROR_VALUE,
            "overlap");
}

static void fill_rejects_values_out_of_range(trial *t) {
    const opsift_tensor imaginary = {.data = (double[]){0, 1}, .dtype = OPSIFT_COMPLEX128};
    const struct {
        opsift_dtype dtype;
        const opsift_tensor *value;
    } fills[] = {
        {OPSIFT_FLOAT32, &imaginary},          {OPSIFT_INT8, OPSIFT_INT(128)},
        {OPSIFT_INT8, OPSIFT_INT(-129)},       {OPSIFT_INT8, OPSIFT_REAL(-128.5)},
        {OPSIFT_UINT8, OPSIFT_INT(256)},       {OPSIFT_UINT8, OPSIFT_INT(-256)},
        {OPSIFT_UINT8, OPSIFT_REAL(-0.5)},     {OPSIFT_INT32, OPSIFT_REAL(NAN)},
        {OPSIFT_INT32, OPSIFT_REAL(INFINITY)}, {OPSIFT_INT64, OPSIFT_REAL(0x1p63)},
        {OPSIFT_FLOAT16, OPSIFT_INT(65505)},   {OPSIFT_BFLOAT16, OPSIFT_REAL(3.4e38)},
        {OPSIFT_FLOAT32, OPSIFT_REAL(1e39)},
    };
    for (int64_t i = 0; i < COUNT_OF(fills); i++) {
        const opsift_tensor *target = &VECTOR(t, fills[i].dtype, 1, 2)->view;
        REJECTS(t, opsift_fill(t->context, target, fills[i].value), OPSIFT_ERROR_VALUE, "value",
                DTYPES[fills[i].dtype].name);
    }
}

SUITE(copy,
      .random_cases = TESTS({"copy", copy_case}, {"cast", cast_case}, {"clone", clone_case},
                            {"fill", fill_case}),
      .examples = TESTS({"cast", cast_serves_every_pair_of_dtypes}, {"cast", cast_saturates},
                        {"cast", cast_keeps_the_order_of_dimensions}, {"copy", copy_rejects},
                        {"cast", cast_rejects}, {"clone", clone_transposes_every_width},
                        {"clone", clone_transposes_large_planes}, {"clone", clone_converts_images},
                        {"clone", clone_rejects}, {"fill", fill_rejects_values_out_of_range}));
