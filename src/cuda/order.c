/* kthvalue, median, quantile and topk: chooses the kernels by the length of the lines. */
#include "cuda/order_jobs.h"
#include "cuda/plan.h"
#include "cuda/table.h"

enum {
    SHORTEST_LONG_LINE = 1 << 15,
    MOST_CANDIDATES = 1 << 16, /* for the last block */
    SMALL_SAMPLE_ROOT = 64,    /* a sample's size is the square, and a multiple of any batch */
    LARGE_SAMPLE_ROOT = 128,
    LARGE_SAMPLE_FROM = 1 << 21,
    SIEVE_BLOCKS = 4096, /* a few times what a GPU runs at once */
    MANY_LINES = 512     /* small blocks, one for each line, then fill a GPU */
};

_Static_assert(SMALL_SAMPLE_ROOT *SMALL_SAMPLE_ROOT % (BATCH * LARGEST_BLOCK) == 0,
               "a sample is drawn in whole batches");
_Static_assert((int)ORDER_VALUES == (int)LINES_VALUES && (int)ORDER_INDICES == (int)LINES_INDICES,
               "the kernels take the operands of lines as they come");

/* The kernels for one size of entry. */
struct family {
    int64_t entry_bytes;
    struct kernel tiny, short_lines, bracket, sieve, ranks, first;
};

#define FAMILY(bits)                                                                               \
    {                                                                                              \
        (bits) / 8, KERNEL_NAMED(ORDER_##bits##_MODULE, select_tiny_##bits),                       \
            KERNEL_NAMED(ORDER_##bits##_MODULE, select_short_##bits),                              \
            KERNEL_NAMED(ORDER_##bits##_MODULE, bracket_##bits),                                   \
            KERNEL_NAMED(ORDER_##bits##_MODULE, sieve_##bits),                                     \
            KERNEL_NAMED(ORDER_##bits##_MODULE, select_ranks_##bits),                              \
            KERNEL_NAMED(ORDER_##bits##_MODULE, select_first_##bits)                               \
    }

static struct family narrow = FAMILY(64), wide = FAMILY(128);

struct plan {
    struct order_job job;
    struct family *family;
    char *buffers[2]; /* rounds fill them in turn */
};

static struct key_codec codec_for(opsift_dtype dtype, bool descending) {
    const int width = dtype_width(dtype);
    const uint64_t sign = low_bits(8L * width) / 2 + 1;
    const bool is_signed_integer = dtype_kind(dtype) == KIND_INTEGER && !dtype_is_unsigned(dtype);
    return (struct key_codec){.sign = sign,
                              .infinity = (uint64_t)dtype_infinity_bits(dtype),
                              .flip = (is_signed_integer ? sign : 0) ^
                                      (descending ? low_bits(8L * width) : 0),
                              .width = width,
                              .is_bool = dtype == OPSIFT_BOOL};
}

static int64_t sample_root(int64_t count) {
    return count < LARGE_SAMPLE_FROM ? SMALL_SAMPLE_ROOT : LARGE_SAMPLE_ROOT;
}

/* Room for what a round keeps of `count` entries: the widest bracket, and 3/8 of it to spare. */
static int64_t room_after_round(const struct order_job *job, int64_t count) {
    const int64_t root = sample_root(count);
    const int64_t bracket = BRACKET_DEVIATIONS * root + 2 * BRACKET_SLACK;
    return ceil_div(count, root * root) * (bracket + bracket * 3 / 8) + job->k;
}

static opsift_status take_scratch(struct call *call, struct plan *plan) {
    struct order_job *const job = &plan->job;
    const int64_t lines = job->starts.count, bytes = plan->family->entry_bytes;
    const int64_t root = sample_root(job->length), first = room_after_round(job, job->length);
    /* A third round keeps less than the first, and a fourth less than the second. */
    const int64_t second = first > MOST_CANDIDATES ? room_after_round(job, first) : 0;
    const int64_t entries = root * root + first + second;
    job->searches = call_scratch(call, lines, (int64_t)sizeof(struct search) + entries * bytes);
    if (!job->searches)
        return OPSIFT_ERROR_MEMORY;
    job->sample.data = (char *)(job->searches + lines);
    plan->buffers[0] = job->sample.data + lines * root * root * bytes;
    plan->buffers[1] = plan->buffers[0] + lines * first * bytes;
    return OPSIFT_OK;
}

static opsift_status start_plan(struct call *call, struct plan *plan, const struct lines *lines,
                                bool descending) {
    struct order_job *const job = &plan->job;
    TRY(plan_space(call, &lines->starts, &job->starts));
    job->length = lines->length;
    for (int i = 0; i < lines->starts.operands; i++)
        job->strides[i] = lines->strides[i];
    job->dtype = lines->starts.dtypes[LINES_INPUT];
    job->codec = codec_for(job->dtype, descending);
    plan->family = job->codec.width <= 4 && job->length < UINT32_MAX ? &narrow : &wide;
    return job->length >= SHORTEST_LONG_LINE ? take_scratch(call, plan) : OPSIFT_OK;
}

static int threads_for(const struct order_job *job) {
    return job->starts.count < MANY_LINES && job->length > 4 * TILE ? LARGEST_BLOCK : BLOCK;
}

/* Leaves few enough candidates for one block. */
static opsift_status run_rounds(const struct call *call, struct plan *plan) {
    struct order_job *const job = &plan->job;
    const int64_t lines = job->starts.count;
    job->candidates = (struct entry_buffer){NULL, job->length};
    for (int round = 0; round == 0 || job->candidates.capacity > MOST_CANDIDATES; round++) {
        const int64_t count = job->candidates.capacity;
        job->sample.capacity = sample_root(count) * sample_root(count);
        job->kept = (struct entry_buffer){plan->buffers[round % 2], room_after_round(job, count)};
        job->blocks_per_line = min64(count / SIEVE_TILE + 2, ceil_div(SIEVE_BLOCKS, lines));
        TRY(launch(call, &plan->family->bracket, lines, threads_for(job), job));
        TRY(launch(call, &plan->family->sieve, lines * job->blocks_per_line, BLOCK, job));
        job->candidates = job->kept;
    }
    return OPSIFT_OK;
}

static opsift_status run(const struct call *call, struct plan *plan) {
    const struct order_job *const job = &plan->job;
    struct family *const family = plan->family;
    if (job->length * family->entry_bytes <= SHORT_LINE_BYTES && job->k <= WARP)
        return launch(call, job->length <= TINY_LINE ? &family->tiny : &family->short_lines,
                      ceil_div(job->starts.count, BLOCK / WARP), BLOCK, job);
    if (job->searches)
        TRY(run_rounds(call, plan));
    return launch(call, job->k > 0 ? &family->first : &family->ranks,
                  job->starts.count * job->rule.count, threads_for(job), job);
}

opsift_status cuda_select(struct call *call, struct lines *lines, const struct rank_rule *rule) {
    struct plan plan = {.job.rule = *rule};
    struct order_job *const job = &plan.job;
    TRY(start_plan(call, &plan, lines, false));
    const int64_t at_once = job->searches ? 1 : MOST_ANSWERS;
    for (; job->first_answer < rule->count; job->first_answer += at_once) {
        job->rule.count = min64(rule->count - job->first_answer, at_once);
        if (rule->fractions)
            copy_bytes(job->fractions, rule->fractions + job->first_answer,
                       job->rule.count * (int64_t)sizeof(double));
        TRY(run(call, &plan));
    }
    return OPSIFT_OK;
}

opsift_status cuda_sort(struct call *call, struct lines *lines, const struct sorting *sorting) {
    if (sorting->k > LARGEST_K)
        return FAIL(call, UNSUPPORTED, "more than %d sorted entries of a line, on CUDA", LARGEST_K);
    struct plan plan = {.job = {.k = (int)sorting->k,
                                .in_input_order = sorting->in_input_order,
                                .skips_values = sorting->skips_values,
                                .rule = {.interpolation = OPSIFT_LOWER, .count = 1}}};
    TRY(start_plan(call, &plan, lines, sorting->descending));
    return run(call, &plan);
}
