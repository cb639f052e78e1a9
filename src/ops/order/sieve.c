/* sieve: counts the elements below, at, between and above two bounds, and keeps those between. It
 * is one round of a selection whose data lies in several places. */
#include "core/convert.h"
#include "ops/order/lines.h"

#include <math.h>

static bool are_in_order(const void *low, const void *high, opsift_dtype dtype) {
    if (dtype_kind(dtype) == KIND_FLOAT)
        return isnan(load_as_double(high, dtype)) ||
               load_as_double(low, dtype) <= load_as_double(high, dtype);
    const int64_t first = load_as_integer(low, dtype), second = load_as_integer(high, dtype);
    return dtype_is_unsigned(dtype) ? (uint64_t)first <= (uint64_t)second : first <= second;
}

static opsift_status run_kernel(struct call *call, const struct view *input,
                                struct sieve_query *sieve_query) {
    if (view_count(input) == 0)
        return OPSIFT_OK;
    struct view flat;
    struct lines line;
    TRY(flatten(call, input, &flat));
    plan_lines(&line, 0, &flat, &flat, NULL);
    return kernels_for(call)->order.sieve(call, &line, sieve_query);
}

static opsift_status sieve(struct call *call, const opsift_tensor *input_tensor,
                           const opsift_tensor *low_tensor, const opsift_tensor *high_tensor,
                           opsift_tensor *between_tensor, opsift_tensor *counts_tensor) {
    struct view input, between, counts, found;
    struct value low, high;
    TRY(take_ordered(call, input_tensor, &input, NULL));
    TRY(kernels_for(call)->check_feature(call, FEATURE_SIEVE, &input));
    TRY(call_value(call, "low", low_tensor, input.dtype, &low));
    TRY(call_value(call, "high", high_tensor, input.dtype, &high));
    if (!are_in_order(low.bytes, high.bytes, input.dtype))
        return FAIL(call, VALUE, "low is %.17g, which ranks above high, %.17g",
                    load_as_double(low.bytes, input.dtype),
                    load_as_double(high.bytes, input.dtype));
    struct sieve_query sieve_query = {.low = low.bytes, .high = high.bytes};
    TRY(run_kernel(call, &input, &sieve_query));

    start_result(&between, "between", input.dtype, 1, &sieve_query.counts[OPSIFT_BETWEEN]);
    view_copy(&found, &between);
    found.data = sieve_query.between;
    found.device = call->device;
    start_result(&counts, "counts", OPSIFT_INT64, 1, (const int64_t[]){OPSIFT_SIEVE_COUNTS});
    TRY(call_output(call, between_tensor, &between));
    TRY(call_host_output(call, counts_tensor, &counts));
    TRY(copy_view(call, &between, &found));
    for (int i = 0; i < OPSIFT_SIEVE_COUNTS; i++)
        store_integer(counts.data + i * view_byte_stride(&counts, 0), sieve_query.counts[i], 8);
    return OPSIFT_OK;
}

opsift_status opsift_sieve(const opsift_context *context, const opsift_tensor *input,
                           const opsift_tensor *low, const opsift_tensor *high,
                           opsift_tensor *between, opsift_tensor *counts) {
    struct call call;
    call_begin(&call, context, "sieve");
    return call_end(&call, sieve(&call, input, low, high, between, counts));
}
