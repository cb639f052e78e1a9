/* What only a device has: its errors, its waits, and sizes past a launch or past 32 bits. */
#include "support/suite.h"

#include <emulator.h>
#include <sys/mman.h>

static opsift_context plain_context(bool defers_checks) {
    return (opsift_context){.stream = emulator.stream, .defers_checks = defers_checks};
}

static void failures_have_categories(trial *t) {
    const opsift_context c = plain_context(false);
    const opsift_tensor *row = &VECTOR(t, OPSIFT_INT32, 4, 0, 1)->view;
    opsift_tensor *out = &unallocated(t)->view;
    opsift_tensor odd = *row;
    odd.device.index = EMULATED_GPUS;
    REJECTS(t, opsift_nonzero(&c, &odd, out), OPSIFT_ERROR_DEVICE, "device 2");
    odd.device.index = -1;
    REJECTS(t, opsift_nonzero(&c, &odd, out), OPSIFT_ERROR_DEVICE, "-1");
    odd = *row;
    odd.data = (char *)odd.data + 1;
    REJECTS(t, opsift_nonzero(&c, &odd, out), OPSIFT_ERROR_UNSUPPORTED, "aligned");
    t->operator_name = "cat";
    REJECTS(t, opsift_cat(&c, (opsift_tensor[]){*row, odd}, 2, 0, out), OPSIFT_ERROR_UNSUPPORTED,
            "aligned");
    odd = *row;
    odd.device.index = 0;
    REJECTS(t, opsift_cat(&c, (opsift_tensor[]){*row, odd}, 2, 0, out), OPSIFT_ERROR_DEVICE,
            "same");
    t->operator_name = "nonzero";
    emulator.refuses_memory = true;
    REJECTS(t, opsift_nonzero(&c, row, out), OPSIFT_ERROR_MEMORY, "memory");
    emulator.refuses_memory = false;
    emulator.refuses_launches = true;
    REJECTS(t, opsift_nonzero(&c, row, out), OPSIFT_ERROR_DEVICE, "launch");
    emulator.refuses_launches = false;
}

static void the_rest_is_unsupported(trial *t) {
    const opsift_context c = plain_context(false);
    const opsift_tensor *row = &VECTOR(t, OPSIFT_INT64, 2, 0, 1)->view;
    opsift_tensor *given = &VECTOR(t, OPSIFT_INT64, 7, 7, 7)->view, *out = &unallocated(t)->view;
    t->operator_name = "";
    REJECTS(t, opsift_unique(&c, row, 0, out, NULL, NULL), OPSIFT_ERROR_UNSUPPORTED, "CPU");
    REJECTS(t, opsift_sieve(&c, row, OPSIFT_INT(0), OPSIFT_INT(1), out, &unallocated(t)->view),
            OPSIFT_ERROR_UNSUPPORTED, "CPU");
    REJECTS(t, opsift_scatter(&c, row, 0, row, row, given), OPSIFT_ERROR_UNSUPPORTED, "source");
    REJECTS(t, opsift_index_put_(&c, given, 0, row, 1, row), OPSIFT_ERROR_UNSUPPORTED, "values");
    REJECTS(t, opsift_argsort(&c, &zeros(t, OPSIFT_INT8, SHAPE(2049))->view, 0, false, out),
            OPSIFT_ERROR_UNSUPPORTED, "2048");
}

static void callers_are_told_of_bad_indices(trial *t) {
    const opsift_context c = plain_context(false);
    const opsift_tensor *row = &VECTOR(t, OPSIFT_FLOAT32, 4, 0, 1)->view;
    const opsift_tensor *index = &VECTOR(t, OPSIFT_INT64, 1, 77, -9)->view;
    REJECTS(t, opsift_index_fill_(&c, row, 0, index, OPSIFT_REAL(5)), OPSIFT_ERROR_INDEX, "77");
    t->operator_name = "index_select";
    REJECTS(t,
            opsift_index_select(&c, row, 0, &VECTOR(t, OPSIFT_INT32, 0, -3)->view,
                                &unallocated(t)->view),
            OPSIFT_ERROR_INDEX, "-3");
    CHECK(!emulator.is_poisoned);
}

static void check_asserts(const opsift_context *c, opsift_status status) {
    CHECK(status == OPSIFT_OK || status == OPSIFT_ERROR_DEVICE);
    CHECK(opsift_synchronize(c, device_under_test.device) == OPSIFT_ERROR_DEVICE);
    CHECK(strstr(opsift_last_error(), "assertion"));
    emulator.is_poisoned = false;
}

static void deferred_checks_assert(trial *t) {
    const opsift_context c = plain_context(true);
    const opsift_tensor *row = &VECTOR(t, OPSIFT_FLOAT32, 4, 0, 1)->view;
    const opsift_tensor *index = &VECTOR(t, OPSIFT_INT64, 1, 3)->view;
    opsift_tensor out = {0};
    check_asserts(&c, opsift_index_fill_(&c, row, 0, index, OPSIFT_REAL(5)));
    CHECK(((const float *)row->data)[1] == 0);
    check_asserts(&c, opsift_index_select(&c, row, 0, index, &out));
    check_asserts(&c, opsift_quantile(&c, row, row, 0, false, OPSIFT_LINEAR, &out));
    opsift_free(&out);
}

/* Only calls whose output size depends on the data may wait for the GPU. The others can then be
 * captured in a CUDA graph. */
static void only_sizes_make_a_call_wait(trial *t) {
    const opsift_context c = plain_context(true);
    const opsift_tensor *line = &zeros(t, OPSIFT_FLOAT32, SHAPE(40000))->view;
    const opsift_tensor *row = &VECTOR(t, OPSIFT_FLOAT32, 4, 0, 1)->view;
    const opsift_tensor *index = &VECTOR(t, OPSIFT_INT64, 2, 0)->view;
    const opsift_tensor *mask = &VECTOR(t, OPSIFT_BOOL, 1, 0, 1)->view;
    const opsift_tensor *q = &VECTOR(t, OPSIFT_FLOAT32, 0.75, 0.25)->view;
    opsift_tensor outs[9] = {0};
    const int64_t waits = emulator.waits;
    CHECK(opsift_quantile(&c, row, q, 0, false, OPSIFT_LINEAR, &outs[0]) == OPSIFT_OK);
    CHECK(((float *)outs[0].data)[0] == 2.5F && ((float *)outs[0].data)[1] == 0.5F);
    CHECK(opsift_topk(&c, line, 9, 0, true, true, &outs[1], &outs[2]) == OPSIFT_OK);
    CHECK(opsift_median(&c, line, OPSIFT_ALL_DIMS, false, &outs[3], NULL) == OPSIFT_OK);
    CHECK(opsift_index_select(&c, row, 0, index, &outs[4]) == OPSIFT_OK);
    CHECK(opsift_index_fill_(&c, row, 0, index, OPSIFT_REAL(5)) == OPSIFT_OK);
    CHECK(opsift_where(&c, mask, row, OPSIFT_REAL(2), &outs[5]) == OPSIFT_OK);
    CHECK(opsift_stack(&c, (opsift_tensor[]){*row, *row}, 2, 0, &outs[6]) == OPSIFT_OK);
    CHECK(emulator.waits == waits);
    CHECK(opsift_nonzero(&c, mask, &outs[7]) == OPSIFT_OK);
    CHECK(opsift_masked_select(&c, row, mask, &outs[8]) == OPSIFT_OK);
    CHECK(emulator.waits == waits + 2);
    for (int64_t i = 0; i < COUNT_OF(outs); i++)
        opsift_free(&outs[i]);
}

static void a_thousand_inputs_take_three_launches(trial *t) {
    enum { COUNT = 1000 };
    const opsift_context c = plain_context(false);
    array *elements = distinct_array(t, OPSIFT_INT16, SHAPE(COUNT, 3));
    const opsift_tensor whole =
        add_input(t, "x", elements, row_major_layout(elements->shape))->view;
    opsift_tensor *rows = arena_allocate(&t->memory, COUNT * sizeof *rows), out = {0};
    for (int i = 0; i < COUNT; i++)
        rows[i] = (opsift_tensor){(int16_t *)whole.data + 3 * i, OPSIFT_INT16, 1, whole.shape + 1,
                                  .device = whole.device};
    const int64_t launches = emulator.launches;
    CHECK(opsift_stack(&c, rows, COUNT, 0, &out) == OPSIFT_OK);
    CHECK(emulator.launches == launches + 3);
    CHECK(memcmp(out.data, elements->bytes, COUNT * 3 * sizeof(int16_t)) == 0);
    opsift_free(&out);
}

/* Three elements, 5 GiB apart in memory that is never touched in between. */
static void offsets_have_64_bits(trial *t) {
    const int64_t size = 3, stride = (int64_t)5 << 30;
    const size_t bytes = (size_t)(size * stride);
    const opsift_context c = plain_context(false);
    int8_t *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(data != MAP_FAILED);
    emulator_adopt(data, bytes);
    const opsift_tensor far = {data,  OPSIFT_INT8, 1,
                               &size, &stride,     .device = device_under_test.device};
    const opsift_tensor *last = &VECTOR(t, OPSIFT_INT64, 2)->view;
    opsift_tensor out = {0}, places = {0};
    CHECK(opsift_copy(&c, &VECTOR(t, OPSIFT_INT8, 9, 0, 1)->view, &far) == OPSIFT_OK);
    CHECK(opsift_index_fill_(&c, &far, 0, last, OPSIFT_INT(5)) == OPSIFT_OK);
    CHECK(data[2 * stride] == 5);
    CHECK(opsift_median(&c, &far, 0, false, &out, &places) == OPSIFT_OK);
    CHECK(*(int8_t *)out.data == 5 && *(int64_t *)places.data == 2);
    CHECK(opsift_nonzero(&c, &far, &places) == OPSIFT_OK && ((int64_t *)places.data)[1] == 2);
    CHECK(opsift_cat(&c, &far, 1, 0, &out) == OPSIFT_OK && ((int8_t *)out.data)[2] == 5);
    CHECK(opsift_masked_select(&c, &far, &VECTOR(t, OPSIFT_BOOL, 0, 0, 1)->view, &out) ==
          OPSIFT_OK);
    CHECK(*(int8_t *)out.data == 5);
    opsift_free(&out);
    opsift_free(&places);
    emulator_disown(data);
    CHECK(munmap(data, bytes) == 0);
}

SUITE(device, .examples = TESTS(
                  {"nonzero", failures_have_categories}, {"unique", the_rest_is_unsupported},
                  {"index_fill", callers_are_told_of_bad_indices},
                  {"index_fill", deferred_checks_assert}, {"any", only_sizes_make_a_call_wait},
                  {"stack", a_thousand_inputs_take_three_launches}, {"any", offsets_have_64_bits}));
