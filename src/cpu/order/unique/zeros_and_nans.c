#include "cpu/order/unique/zeros_and_nans.h"

#include "cpu/order/keys/key_filter.h"

/* The lanes from key `i` of the batch on that hold `wanted`. */
INLINE uint64_t lanes_with(const struct batch *batch, int64_t i, key wanted) {
    return bits_equal(vec_load(batch->keys + i), splat(wanted)) & low_bits(batch->count - i);
}

void note_zeros_and_nans(struct sightings *seen, const struct batch *batch) {
    if (!has_nans(batch->codec))
        return;
    uint64_t zeros = 0;
    int64_t nans = 0;
    for (int64_t i = 0; i < batch->count; i += LANES) {
        uint64_t lanes = lanes_with(batch, i, KEY_MAX);
        for (; batch->has_runs && lanes; lanes &= lanes - 1)
            nans += run_length(batch, i + __builtin_ctzll(lanes));
        nans += count_bits(lanes);
        zeros |= lanes_with(batch, i, 0);
    }
    if (nans > 0) {
        seen->nan_span = (struct range){seen->nans ? seen->nan_span.begin : batch->covered.begin,
                                        batch->covered.end};
        seen->nans += nans;
    }
    if (zeros && !seen->has_zero) {
        seen->has_zero = true;
        copy_elements_with_key((char *)&seen->first_zero, 1, batch->codec,
                               batch->elements + batch->covered.begin * KEY_BYTES,
                               length_of(batch->covered), 0);
    }
}

struct correction {
    const struct unique_rows *input;
    struct codec codec;
    const struct sightings *seen;
    int workers;
    struct unique_outputs outputs;
};

static void store_nans_share(void *argument, int worker) {
    const struct correction *const correction = argument;
    const struct sightings *const seen = correction->seen + worker;
    const struct unique_outputs outputs = correction->outputs;
    const struct codec codec = correction->codec;
    const char *const elements = correction->input->data;
    int64_t place = correction->input->count - count_nans(seen, correction->workers - worker);
    const int64_t end = place + seen->nans;
    for (int64_t i = place; outputs.counts && i < end; i++)
        store_integer(outputs.counts + i * 8, 1, 8);
    for (int64_t i = seen->nan_span.begin; i < seen->nan_span.end; i += LANES) {
        const int64_t rest = seen->nan_span.end - i;
        const vec keys = rest >= LANES ? load_keys_at(codec, elements, i)
                                       : load_keys_part(codec, elements + i * KEY_BYTES, rest);
        /* There are more NaNs than places only if another thread has changed the input. */
        for (uint64_t lanes = bits_equal(keys, splat(KEY_MAX)); lanes && place < end;
             lanes &= lanes - 1, place++) {
            const int64_t position = i + __builtin_ctzll(lanes);
            copy_bytes(outputs.values + place * KEY_BYTES, elements + position * KEY_BYTES,
                       KEY_BYTES);
            if (outputs.inverse)
                store_integer(outputs.inverse + position * 8, place, 8);
        }
    }
}

void store_zeros_and_nans(const struct call *call, const struct unique_rows *input,
                          const struct sightings *seen, int workers,
                          const struct unique_outputs *outputs) {
    const struct codec codec = codec_for(input->dtype, false);
    if (!has_nans(codec))
        return;
    if (count_nans(seen, workers) > 0)
        run_workers(call, workers, store_nans_share,
                    &(struct correction){input, codec, seen, workers, *outputs});
    for (int worker = 0; worker < workers; worker++) {
        if (seen[worker].has_zero) {
            const int64_t place = min64(count_sorted_below(codec, outputs->values, input->count, 0),
                                        input->count - 1);
            store_integer(outputs->values + place * KEY_BYTES, seen[worker].first_zero, KEY_BYTES);
            return;
        }
    }
}
