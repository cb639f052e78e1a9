/* The number of distinct keys is estimated as ecologists estimate that of species. The more keys a
 * sample holds just once, and the fewer twice, the more it has missed: once^2 / (2 twice) by Chao's
 * estimator. That tends to be too low where some keys are far more common than others. */
#include "cpu/order/unique/sample.h"

#include "cpu/order/keys/dictionary.h"
#include "cpu/order/keys/hash.h"
#include "cpu/tuning/unique.h"

/* The element for a draw, which is never the last. Even steps could fall in with a period of the
 * input. */
INLINE const char *drawn_element(const struct unique_rows *input, int64_t draw) {
    const uint64_t position = hash_of((uint64_t)draw + 1) * (uint64_t)(input->rows - 1) >> 32;
    return input->data + position * KEY_BYTES;
}

static void draw_keys(const struct unique_rows *input, int64_t first_draw, key *keys) {
    for (int64_t i = 0; i < UNIQUE_SAMPLE_STEP_KEYS; i++)
        copy_bytes(keys + i, drawn_element(input, first_draw + i), KEY_BYTES);
    load_keys(codec_for(input->dtype, false), keys, (const char *)keys, UNIQUE_SAMPLE_STEP_KEYS);
}

struct glance glance_at(const struct call *call, const struct unique_rows *input) {
    _Alignas(CACHE_LINE) key keys[UNIQUE_SAMPLE_STEP_KEYS + LANES];
    draw_keys(input, 0, keys);
    int64_t changes = 0;
    for (int64_t draw = 0; draw < UNIQUE_SAMPLE_STEP_KEYS; draw++) {
        const char *const element = drawn_element(input, draw);
        changes += load_signed(element, KEY_BYTES) != load_signed(element + KEY_BYTES, KEY_BYTES);
    }
    return (struct glance){measure_keys(call, 1, codec_for(KEY_DTYPE, false), (const char *)keys,
                                        UNIQUE_SAMPLE_STEP_KEYS),
                           changes * UNIQUE_HASHED_MEAN_RUN < UNIQUE_SAMPLE_STEP_KEYS};
}

opsift_status estimate_distinct(struct call *call, const struct unique_rows *input, int64_t few,
                                int64_t *estimate) {
    const int64_t most_draws =
        round_up((int64_t)(UNIQUE_SAMPLE_KEYS_PER_ROOT * __builtin_sqrt((double)input->rows)),
                 UNIQUE_SAMPLE_STEP_KEYS);
    void *const memory = call_scratch(call, 1, dictionary_bytes(most_draws));
    uint32_t *const counts = call_scratch(call, most_draws + 1, sizeof *counts);
    if (!memory || !counts)
        return OPSIFT_ERROR_MEMORY;
    memset(counts, 0, (size_t)(most_draws + 1) * sizeof *counts);
    struct dictionary dictionary = make_dictionary(memory, most_draws, UNIQUE_SAMPLE_STEP_KEYS);
    int64_t once = 0, twice = 0;
    for (int64_t draws = 0; draws < most_draws;) {
        _Alignas(CACHE_LINE) key keys[UNIQUE_SAMPLE_STEP_KEYS + LANES];
        uint32_t ids[UNIQUE_SAMPLE_STEP_KEYS];
        draw_keys(input, draws, keys);
        draws += UNIQUE_SAMPLE_STEP_KEYS;
        if (!add_keys(&dictionary, keys, UNIQUE_SAMPLE_STEP_KEYS, ids, (const char *)keys))
            break;
        for (int64_t i = 0; i < UNIQUE_SAMPLE_STEP_KEYS; i++) {
            const uint32_t count = ++counts[ids[i]];
            once += (count == 1) - (count == 2);
            twice += (count == 2) - (count == 3);
        }
        *estimate = dictionary.size + once * once / (2 * twice + 1);
        /* A few repeats may be chance. Many, or a lack of new keys, are not. */
        const bool is_settled = twice >= UNIQUE_SAMPLE_TELLING_PAIRS || once == 0;
        if (draws == most_draws || (is_settled && *estimate <= few))
            return OPSIFT_OK;
    }
    *estimate = input->rows;
    return OPSIFT_OK;
}
