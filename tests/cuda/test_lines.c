/* Selection at each length where the kernels change, and in lines that take several rounds. */
#include "order/ordering.h"

#include "support/reference/patterns.h"
#include <emulator.h>
#include <math.h>

#define INLINE static inline
#include "cuda/scramble.h"

static void any_kthvalue(trial *t, operand *input, int dim) {
    t->operator_name = "kthvalue";
    check_kthvalue(t, input, draw_k(t, input->view.shape[dim]), dim, false);
}

static void any_median(trial *t, operand *input, int dim) {
    check_median(t, input, dim, one_in(t->choices, 2));
}

static void any_topk(trial *t, operand *input, int dim) {
    const int64_t size = input->view.shape[dim];
    t->operator_name = "topk";
    check_topk(t, input,
               draw_k(t, size < device_under_test.largest_k ? size : device_under_test.largest_k),
               dim, one_in(t->choices, 2), one_in(t->choices, 2));
}

static void any_quantile(trial *t, operand *input, int dim) {
    const opsift_dtype dtype = input->view.dtype;
    array *q = array_of(&t->memory, dtype, SHAPE(3), VALUES(0.625, 0.001, 1));
    if (dtype == OPSIFT_FLOAT32 || dtype == OPSIFT_FLOAT64)
        check_quantile(t, input, input_in_any_layout(t, "q", q), dim, one_in(t->choices, 2));
}

static void at_each_size(trial *t) {
    const line_size sizes[] = {
        {OPSIFT_FLOAT32, 9, 256},   {OPSIFT_FLOAT32, 3, 257},   {OPSIFT_INT64, 3, 512},
        {OPSIFT_FLOAT64, 2, 513},   {OPSIFT_BFLOAT16, 3, 1024}, {OPSIFT_INT8, 2, 1025},
        {OPSIFT_INT32, 1, 32767},   {OPSIFT_FLOAT32, 1, 32768}, {OPSIFT_FLOAT16, 2, 33001},
        {OPSIFT_FLOAT64, 1, 40001}, {OPSIFT_INT8, 1, 50001},    {OPSIFT_BOOL, 1, 33000}};
    void (*const checks[])(trial *, operand *, int) = {any_kthvalue, any_median, any_topk,
                                                       any_quantile};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        for (int64_t j = 0; j < COUNT_OF(checks); j++)
            check_on_lines(t, sizes[i], checks[j]);
}

/* The CPU back end is the reference here, since the tests' own is too slow. Returns the number of
 * times that the GPU read the line. */
static double compare_with_cpu(trial *t, const operand *line, int64_t k, bool is_topk) {
    const opsift_tensor on_cpu = view_of(line->contents);
    const opsift_tensor *const inputs[] = {&on_cpu, &line->view};
    opsift_tensor values[2] = {0}, indices[2] = {0};
    const int64_t before = emulator.bytes_touched;
    for (int i = 0; i < 2; i++)
        CHECK(
            (is_topk ? opsift_topk(t->context, inputs[i], k, 0, true, true, &values[i], &indices[i])
             : k > 0 ? opsift_kthvalue(t->context, inputs[i], k, 0, false, &values[i], &indices[i])
                     : opsift_median(t->context, inputs[i], 0, false, &values[i], &indices[i])) ==
            OPSIFT_OK);
    const size_t count = is_topk ? (size_t)k : 1, width = line->contents->width;
    CHECK(memcmp(values[0].data, values[1].data, count * width) == 0);
    CHECK(memcmp(indices[0].data, indices[1].data, count * sizeof(int64_t)) == 0);
    for (int i = 0; i < 2; i++) {
        opsift_free(&values[i]);
        opsift_free(&indices[i]);
    }
    return (double)(emulator.bytes_touched - before) / (double)line->contents->count /
           (double)width;
}

static operand *line_of(trial *t, array *elements) {
    t->own_context.outputs = (opsift_factory){0};
    t->ledger.failing_request = 0;
    return add_input(t, "input", elements, row_major_layout(elements->shape));
}

/* The count of reads includes the samples and the keys that are kept. If the pivots missed the
 * wanted rank, the line would be read three more times. */
static void long_lines_are_read_about_once(trial *t) {
    enum { LENGTH = 2200003 };
    const pattern patterns[] = {PATTERN_SMALL, PATTERN_TIES, PATTERN_SORTED};
    for (int64_t i = 0; i < COUNT_OF(patterns); i++) {
        array *elements = new_array(&t->memory, OPSIFT_FLOAT32, SHAPE(LENGTH));
        fill_with_pattern(t->choices, elements, patterns[i]);
        ((float *)elements->bytes)[LENGTH / 3] = NAN;
        const operand *line = line_of(t, elements);
        const double reads[] = {compare_with_cpu(t, line, LENGTH / 2, false),
                                compare_with_cpu(t, line, 1000, true),
                                compare_with_cpu(t, line, 0, false)};
        for (int64_t j = 0; j < COUNT_OF(reads); j++)
            CHECK_THAT(reads[j] < 2, "%s: %g reads", pattern_name(patterns[i]), reads[j]);
    }
}

/* Puts the lowest elements, and then the highest, exactly where the kernel draws its sample. */
static void misleading_samples_do_no_harm(trial *t) {
    enum { LENGTH = 600000, SAMPLE = 4096 };
    for (int side = -1; side <= 1; side += 2) {
        array *elements = new_array(&t->memory, OPSIFT_INT32, SHAPE(LENGTH));
        int32_t *const numbers = (int32_t *)elements->bytes;
        for (int i = 0; i < LENGTH; i++)
            numbers[i] = (int32_t)choose_below(t->choices, 1000);
        for (int i = 0; i < SAMPLE; i++)
            numbers[(unsigned __int128)scramble((uint64_t)i) * LENGTH >> 64] = side * (5000 + i);
        const operand *line = line_of(t, elements);
        CHECK(compare_with_cpu(t, line, LENGTH / 2, false) > 3);
        compare_with_cpu(t, line, 2000, true);
    }
}

SUITE(lines,
      .examples = TESTS({"selection", at_each_size}, {"kthvalue", long_lines_are_read_about_once},
                        {"kthvalue", misleading_samples_do_no_harm}));
