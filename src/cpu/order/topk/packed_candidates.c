#include "cpu/order/topk/packed_candidates.h"

#include "cpu/order/sort/steps.h"
#include "cpu/tuning/topk.h"

enum { POSITION_BITS = 32 };

/* The stable sort has shortcuts for keys that are in order, or have a small range. The first block
 * of candidates is enough to rule both out. */
bool suit_packing(const struct topk_plan *plans, int count) {
    if (KEY_BITS != 32 || plans->k < TOPK_UNCACHED_FROM_CANDIDATES || plans->length > UINT32_MAX)
        return false;
    for (const struct topk_plan *plan = plans; plan < plans + count; plan++) {
        const char *const elements = plan->candidates.elements;
        const struct range first_block = {0, ORDER_BLOCK_KEYS};
        const int bits = finish_stats(measure_range(plan->codec, elements, first_block)).bits;
        if (plan->candidates.count != plan->k || bits + bit_length((uint64_t)plan->k) <= 32 ||
            is_monotonic(NON_DECREASING, plan->codec, elements, ORDER_BLOCK_KEYS) ||
            is_monotonic(STRICTLY_DECREASING, plan->codec, elements, ORDER_BLOCK_KEYS))
            return false;
    }
    return true;
}

static void load_words(const void *source, struct range range, void *words) {
    const struct topk_plan *const plan = source;
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS + LANES];
    for (int64_t begin = range.begin; begin < range.end; begin += ORDER_BLOCK_KEYS) {
        const int64_t count = min64(ORDER_BLOCK_KEYS, range.end - begin);
        const int64_t *const positions = plan->candidates.positions + begin;
        int64_t *restrict const packed = (int64_t *)words + (begin - range.begin);
        load_keys(plan->codec, keys, plan->candidates.elements + begin * KEY_BYTES, count);
        for (int64_t i = 0; i < count; i++)
            packed[i] = (int64_t)((uint64_t)keys[i] << POSITION_BITS) | positions[i];
    }
}

/* Values follow from their keys, except for zeros and NaNs, which are fetched from the line. */
static void unpack_share(void *argument, int worker) {
    const struct topk_plan *const plan = argument;
    const struct range share = share_of(plan->k, worker, plan->sort->setup.workers);
    const char *const line = plan->line.starts[LINES_INPUT];
    _Alignas(CACHE_LINE) key keys[ORDER_BLOCK_KEYS];
    for (int64_t begin = share.begin; begin < share.end; begin += ORDER_BLOCK_KEYS) {
        const int64_t count = min64(ORDER_BLOCK_KEYS, share.end - begin);
        int64_t *const words = plan->results.positions + begin;
        char *const values = plan->results.elements + begin * KEY_BYTES;
        for (int64_t i = 0; i < count; i++) {
            keys[i] = (key)(words[i] >> POSITION_BITS);
            words[i] &= UINT32_MAX;
        }
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a block is not empty
        if (has_shared_key(plan->codec, keys[0], keys[count - 1]))
            for (int64_t i = 0; i < count; i++)
                copy_bytes(values + i * KEY_BYTES, line + words[i] * KEY_BYTES, KEY_BYTES);
        else
            store_elements(plan->codec, values, keys, count);
    }
}

void sort_packed_candidates(struct topk_plan *plans, int count) {
    const struct call *const call = plans->sort->setup.call;
    const struct teams teams = teams_of(plans->sort, count);
    for (struct topk_plan *plan = plans; plan < plans + count; plan++)
        plan_word_sort(&plan->sort->words, load_words, plan, plan->results.positions, plan->k,
                       scratch_of(&plan->sort->setup, plan->k).partition);
    sort_words_64(call, teams, &plans->sort->words, sizeof *plans->sort);
    run_teams(call, teams, unpack_share, plans, sizeof *plans);
}
