/* kthvalue, median, quantile and topk: chooses the kernels by the length of the lines.
 *
 * A short line is done by one warp in its registers, and any other by one block, with a radix
 * selection. A long line is first narrowed down as in Floyd and Rivest's selection. Each round
 * draws a sample, takes from it two bounds (the bracket) that almost surely enclose the answer, and
 * lets many blocks keep the entries between them (the sieve). */
#include "cuda/order_jobs.h"
#include "cuda/plan.h"
#include "cuda/table.h"
#include "cuda/tuning.h"

enum { SMALL_SAMPLE = CUDA_SELECT_SMALL_SAMPLE_ROOT * CUDA_SELECT_SMALL_SAMPLE_ROOT };

_Static_assert(SMALL_SAMPLE % (BATCH * LARGEST_BLOCK) == 0, "a sample is drawn in whole batches");
_Static_assert((int)ORDER_VALUES == (int)LINES_VALUES && (int)ORDER_INDICES == (int)LINES_INDICES,
               "the kernels take the operands of lines as they come");

/* The kernels for one size of entry. */
struct kernel_family {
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

static struct kernel_family narrow = FAMILY(64), wide = FAMILY(128);

struct order_plan {
    struct order_job job;
    struct kernel_family *family;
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
    return count < CUDA_SELECT_LARGE_SAMPLE_FROM_ENTRIES ? CUDA_SELECT_SMALL_SAMPLE_ROOT
                                                         : CUDA_SELECT_LARGE_SAMPLE_ROOT;
}

/* Room for what a round keeps of `count` entries: the share that the widest bracket is expected to
 * hold, and some to spare. */
static int64_t room_after_round(const struct order_job *job, int64_t count) {
    const int64_t root = sample_root(count);
    const int64_t bracket = BRACKET_DEVIATIONS * root + 2 * BRACKET_SLACK;
    return ceil_div(count, root * root) * (bracket + bracket * CUDA_SELECT_SPARE_EIGHTHS / 8) +
           job->k;
}

static opsift_status take_scratch(struct call *call, struct order_plan *plan) {
    struct order_job *const job = &plan->job;
    const int64_t lines = job->starts.count, bytes = plan->family->entry_bytes;
    const int64_t root = sample_root(job->length), first = room_after_round(job, job->length);
    /* Rounds fill two buffers in turn. Each keeps less than the one before, so the first two rounds
     * settle their sizes. */
    const int64_t second = first > CUDA_SELECT_MOST_CANDIDATES ? room_after_round(job, first) : 0;
    const int64_t entries = root * root + first + second;
    job->searches = call_scratch(call, lines, (int64_t)sizeof(struct search) + entries * bytes);
    if (!job->searches)
        return OPSIFT_ERROR_MEMORY;
    job->sample.data = (char *)(job->searches + lines);
    plan->buffers[0] = job->sample.data + lines * root * root * bytes;
    plan->buffers[1] = plan->buffers[0] + lines * first * bytes;
    return OPSIFT_OK;
}

static opsift_status start_plan(struct call *call, struct order_plan *plan,
                                const struct lines *lines, bool descending) {
    struct order_job *const job = &plan->job;
    TRY(plan_space(call, &lines->starts, &job->starts));
    job->length = lines->length;
    for (int i = 0; i < lines->starts.operands; i++)
        job->strides[i] = lines->strides[i];
    job->dtype = lines->starts.dtypes[LINES_INPUT];
    job->codec = codec_for(job->dtype, descending);
    plan->family = job->codec.width <= 4 && job->length < UINT32_MAX ? &narrow : &wide;
    return job->length >= CUDA_SELECT_LONG_LINE_ELEMENTS ? take_scratch(call, plan) : OPSIFT_OK;
}

static int threads_for(const struct order_job *job) {
    const bool has_few_lines = job->starts.count < CUDA_SELECT_MANY_LINES;
    return has_few_lines && job->length > CUDA_SELECT_SMALL_BLOCK_ELEMENTS ? LARGEST_BLOCK : BLOCK;
}

/* Leaves few enough candidates for one block. */
static opsift_status run_rounds(const struct call *call, struct order_plan *plan) {
    struct order_job *const job = &plan->job;
    const int64_t lines = job->starts.count;
    job->candidates = (struct entry_buffer){NULL, job->length};
    for (int round = 0; round == 0 || job->candidates.capacity > CUDA_SELECT_MOST_CANDIDATES;
         round++) {
        const int64_t count = job->candidates.capacity;
        job->sample.capacity = sample_root(count) * sample_root(count);
        job->kept = (struct entry_buffer){plan->buffers[round % 2], room_after_round(job, count)};
        job->blocks_per_line =
            min64(count / SIEVE_TILE + 2, ceil_div(CUDA_SELECT_SIEVE_BLOCKS, lines));
        TRY(launch(call, &plan->family->bracket, lines, threads_for(job), job));
        TRY(launch(call, &plan->family->sieve, lines * job->blocks_per_line, BLOCK, job));
        job->candidates = job->kept;
    }
    return OPSIFT_OK;
}

static opsift_status launch_plan(const struct call *call, struct order_plan *plan) {
    const struct order_job *const job = &plan->job;
    struct kernel_family *const family = plan->family;
    if (job->length * family->entry_bytes <= SHORT_LINE_BYTES && job->k <= WARP)
        return launch(call, job->length <= TINY_LINE ? &family->tiny : &family->short_lines,
                      ceil_div(job->starts.count, BLOCK / WARP), BLOCK, job);
    if (job->searches)
        TRY(run_rounds(call, plan));
    return launch(call, job->k > 0 ? &family->first : &family->ranks,
                  job->starts.count * job->rule.count, threads_for(job), job);
}

opsift_status cuda_select(struct call *call, struct lines *lines, const struct rank_rule *rule) {
    struct order_plan plan = {.job.rule = *rule};
    struct order_job *const job = &plan.job;
    TRY(start_plan(call, &plan, lines, false));
    const int64_t at_once = job->searches ? 1 : MOST_ANSWERS;
    for (; job->first_answer < rule->count; job->first_answer += at_once) {
        job->rule.count = min64(rule->count - job->first_answer, at_once);
        if (rule->fractions)
            copy_bytes(job->fractions, rule->fractions + job->first_answer,
                       job->rule.count * (int64_t)sizeof(double));
        TRY(launch_plan(call, &plan));
    }
    return OPSIFT_OK;
}

opsift_status cuda_sort(struct call *call, struct lines *lines, const struct sorting *sorting) {
    if (sorting->k > LARGEST_K)
        return FAIL(call, UNSUPPORTED, "more than %d sorted entries of a line, on CUDA", LARGEST_K);
    struct order_plan plan = {.job = {.k = (int)sorting->k,
                                      .in_input_order = sorting->in_input_order,
                                      .skips_values = sorting->skips_values,
                                      .rule = {.interpolation = OPSIFT_LOWER, .count = 1}}};
    TRY(start_plan(call, &plan, lines, sorting->descending));
    return launch_plan(call, &plan);
}
