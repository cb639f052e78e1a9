/* Names, promotion, broadcasting, devices and the life of an output. */
#include "support/suite.h"

static void names_and_sizes(trial *t) {
    (void)t;
    for (opsift_dtype dtype = OPSIFT_BOOL; dtype < OPSIFT_DTYPE_COUNT; dtype++) {
        CHECK(opsift_dtype_size(dtype) == DTYPES[dtype].width);
        CHECK(strcmp(opsift_dtype_name(dtype), DTYPES[dtype].name) == 0);
    }
    CHECK(opsift_dtype_size(OPSIFT_NO_DTYPE) == 0);
    CHECK(opsift_dtype_size(OPSIFT_DTYPE_COUNT) == 0);
    CHECK(opsift_dtype_name(OPSIFT_DTYPE_COUNT) != NULL);
    const char *const categories[] = {"parameter", "type",        "value", "index",
                                      "memory",    "unsupported", "device"};
    for (opsift_status status = OPSIFT_ERROR_PARAMETER; status <= OPSIFT_ERROR_DEVICE; status++)
        CHECK(strcmp(opsift_status_name(status), categories[status - 1]) == 0);
    CHECK(opsift_status_name((opsift_status)99) != NULL);
    CHECK(strcmp(opsift_version(), OPSIFT_VERSION) == 0);
    CHECK(opsift_default_threads() >= 1);
}

static void check_result_type(opsift_tensor a, opsift_tensor b, opsift_dtype expected) {
    opsift_dtype dtype = OPSIFT_NO_DTYPE;
    opsift_status status = opsift_result_type((opsift_tensor[]){a, b}, 2, &dtype);
    CHECK_THAT(dtype == expected && (status == OPSIFT_OK) == (expected != OPSIFT_NO_DTYPE),
               "%s with %d-d %s gave %s", DTYPES[a.dtype].name, b.ndim, DTYPES[b.dtype].name,
               opsift_dtype_name(dtype));
}

static void result_type_of_every_pair(trial *t) {
    for (opsift_dtype a = OPSIFT_BOOL; a < OPSIFT_DTYPE_COUNT; a++) {
        opsift_tensor vector = view_of(new_array(&t->memory, a, SHAPE(1)));
        for (opsift_dtype b = OPSIFT_BOOL; b < OPSIFT_DTYPE_COUNT; b++) {
            check_result_type(vector, view_of(new_array(&t->memory, b, SHAPE(1))), promote(a, b));
            check_result_type(vector, view_of(new_array(&t->memory, b, SHAPE_0D)),
                              promote_with_0d(a, b));
        }
    }
}

static void numbers_yield_to_tensors_of_their_kind(trial *t) {
    check_result_type(zeros(t, OPSIFT_INT8, SHAPE_0D)->view, *OPSIFT_INT(1), OPSIFT_INT8);
    check_result_type(zeros(t, OPSIFT_BOOL, SHAPE(2))->view, *OPSIFT_INT(1), OPSIFT_INT64);
    check_result_type(zeros(t, OPSIFT_INT8, SHAPE(2))->view, *OPSIFT_REAL(1), OPSIFT_FLOAT32);
    check_result_type(zeros(t, OPSIFT_FLOAT16, SHAPE(2))->view, *OPSIFT_REAL(1), OPSIFT_FLOAT16);
    check_result_type(*OPSIFT_NUMBER(int8_t, OPSIFT_INT8, 1),
                      *OPSIFT_NUMBER(uint32_t, OPSIFT_UINT32, 1), OPSIFT_INT64);
}

static void broadcast_shape(trial *t) {
    opsift_tensor tensors[] = {
        zeros(t, OPSIFT_INT8, SHAPE(3, 1))->view, zeros(t, OPSIFT_BOOL, SHAPE_0D)->view,
        zeros(t, OPSIFT_INT8, SHAPE(2, 1, 0))->view, zeros(t, OPSIFT_INT8, SHAPE(7))->view};
    shape result = SHAPE_0D;
    CHECK(opsift_broadcast_shape(tensors, 3, &result.ndim, result.sizes) == OPSIFT_OK);
    CHECK(same_shape(result, SHAPE(2, 3, 0)));
    REJECTS(t, opsift_broadcast_shape(tensors, 4, &result.ndim, result.sizes), OPSIFT_ERROR_VALUE,
            "7");
    CHECK(same_shape(result, SHAPE(2, 3, 0)));
    REJECTS(t, opsift_broadcast_shape(tensors, 3, NULL, result.sizes), OPSIFT_ERROR_PARAMETER,
            "NULL");
}

static void allocated_output_is_reused_then_replaced(trial *t) {
    const opsift_context context = {.memory = t->context->memory};
    opsift_tensor like = {.dtype = OPSIFT_FLOAT32, .ndim = 2, .shape = (int64_t[]){2, 3}};
    opsift_tensor out = {0};
    CHECK(opsift_prepare_output(&context, &like, &out) == OPSIFT_OK);
    const void *first_data = out.data;
    CHECK(opsift_prepare_output(&context, &like, &out) == OPSIFT_OK);
    CHECK(out.data == first_data);

    int64_t allocations = t->ledger.live_count;
    like.shape = (int64_t[]){4, 5};
    CHECK(opsift_prepare_output(&context, &like, &out) == OPSIFT_OK);
    CHECK(same_shape(shape_of(&out), SHAPE(4, 5)) && out.strides[0] == 5 && out.strides[1] == 1);
    CHECK(t->ledger.live_count == allocations);

    opsift_free(&out);
    CHECK(!out.data && !out.dtype && !out.owner && t->ledger.live_count == 0);
}

static void free_ignores_what_it_does_not_own(trial *t) {
    operand *borrowed = VECTOR(t, OPSIFT_INT8, 1, 2);
    opsift_free(NULL);
    opsift_free(&borrowed->view);
    check_operand_untouched(&t->memory, borrowed);
}

static void prepare_output_rejects(trial *t) {
    const opsift_tensor huge = {.dtype = OPSIFT_INT8, .ndim = 1, .shape = &(int64_t){1LL << 50}};
    REJECTS(t, opsift_prepare_output(t->context, &huge, &unallocated(t)->view), OPSIFT_ERROR_MEMORY,
            "1125899906842624");
    REJECTS(t, opsift_prepare_output(t->context, &huge, &VECTOR(t, OPSIFT_INT8, 1)->view),
            OPSIFT_ERROR_VALUE, "shape");
    REJECTS(t, opsift_prepare_output(t->context, NULL, &unallocated(t)->view),
            OPSIFT_ERROR_PARAMETER, "like");
}

static void devices_must_agree(trial *t) {
    const opsift_tensor *mask = &VECTOR(t, OPSIFT_BOOL, 1, 0)->view;
    opsift_tensor elsewhere = VECTOR(t, OPSIFT_BOOL, 1, 0)->view;
    elsewhere.device.type = OPSIFT_CUDA;
    REJECTS(t, opsift_where(t->context, mask, mask, &elsewhere, &unallocated(t)->view),
            OPSIFT_ERROR_DEVICE, "device");
    REJECTS(t, opsift_where(t->context, mask, mask, mask, &elsewhere), OPSIFT_ERROR_DEVICE, "out");
}

SUITE(interface,
      .examples = TESTS({"names", names_and_sizes}, {"result_type", result_type_of_every_pair},
                        {"result_type", numbers_yield_to_tensors_of_their_kind},
                        {"broadcast_shape", broadcast_shape},
                        {"prepare_output", allocated_output_is_reused_then_replaced},
                        {"free", free_ignores_what_it_does_not_own},
                        {"prepare_output", prepare_output_rejects}, {"where", devices_must_agree}),
      .ignores_isa = true);
