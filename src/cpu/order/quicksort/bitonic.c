/* Batcher's bitonic sort of some vectors of keys as one sequence. It is the base case of quicksort.
 * keys/sorting_network.h explains the network. Runs of up to 16 vectors are sorted entirely in
 * registers, and then merged.
 *
 * The network compares near neighbours most often, and comparing two vectors needs no shuffle,
 * while comparing two lanes does. So a run goes down the vectors first and across the lanes
 * second, and is transposed at the end. With four vectors of four lanes, the places are:
 *
 *     v[0] = [0 4  8 12]
 *     v[1] = [1 5  9 13]
 *     v[2] = [2 6 10 14]
 *     v[3] = [3 7 11 15]
 */
#include "cpu/order/quicksort/bitonic.h"

enum { RUN_KEYS = NETWORK_VECTORS * LANES };

/* The lane that holds a column of the picture above. It only permutes bits, so it also maps the XOR
 * of two columns to that of their lanes. With fewer vectors than lanes, transpose() moves keys only
 * within groups of `vectors` lanes, so the column's number is rotated to put each key in its final
 * group from the start. Two vectors of four lanes hold [0 4 2 6] and [1 5 3 7]. */
INLINE int lane_of_column(int column, int vectors) {
    return vectors >= LANES ? column : (column * vectors) % LANES | (column * vectors) / LANES;
}

/* Merges sorted runs in pairs, into runs of `columns` whole columns. Each key is compared with its
 * mirror image in the other run, then with keys in other lanes at halving distances, and last with
 * those in other vectors of its own lane. */
INLINE void merge_columns(vec *v, int vectors, int columns) {
    const int mirror = lane_of_column(columns - 1, vectors),
              upper = lane_of_column(columns / 2, vectors);
    UNROLLED
    for (int i = 0; i < (vectors + 1) / 2; i++) {
        vec low = v[i], high = vec_swap(v[vectors - 1 - i], mirror, KEY_BYTES);
        compare_exchange(&low, &high);
        v[vectors - 1 - i] = vec_swap(vec_blend(high, low, upper, KEY_BYTES), mirror, KEY_BYTES);
        v[i] = vec_blend(low, high, upper, KEY_BYTES);
    }
    UNROLLED
    for (int step = LANES / 4; step > 0; step /= 2) {
        const int bit = lane_of_column(step, vectors);
        UNROLLED
        for (int i = 0; i < vectors; i++) {
            vec low = v[i], high = vec_swap(v[i], bit, KEY_BYTES);
            compare_exchange(&low, &high);
            if (step <= columns / 4)
                v[i] = vec_blend(low, high, bit, KEY_BYTES);
        }
    }
    merge_across_vectors(v, vectors, vectors / 2);
}

/* Swaps bit b of each key's vector number with bit b of its lane number, for every b that both
 * have. */
INLINE void transpose(vec *v, int vectors) {
    UNROLLED
    for (int bit = 1; bit < (vectors < LANES ? vectors : LANES); bit *= 2) {
        UNROLLED
        for (int i = 0; i < vectors; i++) {
            if (!(i & bit))
                vec_transpose_pair(&v[i], &v[i + bit], bit, KEY_BYTES);
        }
    }
}

/* Vector `i` of the keys, with KEY_MAX in place of those past the end. The order of the lanes does
 * not matter yet, so a partial vector is loaded as the last whole one, and the lanes that repeat
 * earlier keys are replaced. */
INLINE vec load_padded(const key *keys, int64_t length, int64_t i, int vectors) {
    if (i < vectors / 2)
        return vec_load(keys + i * LANES);
    const vec lane = vec_iota(KEY_BYTES), filler = splat(KEY_MAX);
    if (vectors == 1)
        return vec_select(vec_less(lane, splat(length), KEY_BYTES),
                          vec_load_part(keys, length * KEY_BYTES), filler, KEY_BYTES);
    const int64_t start = min64(i * LANES, length - LANES);
    return vec_select(vec_less(lane, splat(i * LANES - start), KEY_BYTES), filler,
                      vec_load(keys + start), KEY_BYTES);
}

/* Sorts `length` keys in a power of two of vectors. The first half of those must be full, since
 * they are loaded and stored whole. */
INLINE void sort_vectors(key *sorted, const key *keys, int64_t length, int vectors) {
    vec v[NETWORK_VECTORS], rest[NETWORK_VECTORS / 2];
    UNROLLED
    for (int i = 0; i < vectors; i++)
        v[i] = load_padded(keys, length, i, vectors);
    sort_lanes_in_registers(v, vectors);
    UNROLLED
    for (int columns = 2; columns <= LANES; columns *= 2)
        merge_columns(v, vectors, columns);
    transpose(v, vectors);
    UNROLLED
    for (int i = 0; i < vectors; i++) {
        /* With more vectors than lanes, transpose() works on square blocks, and leaves a part of
         * each column in each block. */
        const int64_t place = vectors > LANES ? i / LANES + i % LANES * (vectors / LANES) : i;
        if (place < vectors / 2)
            vec_store(sorted + place * LANES, v[i]);
        else if (HAS_PARTIAL_ACCESS)
            vec_store_part(sorted + min64(place * LANES, length), v[i],
                           clamp64(length - place * LANES, 0, LANES) * KEY_BYTES);
        else
            rest[place - vectors / 2] = v[i];
    }
    const int64_t stored = (int64_t)(vectors / 2) * LANES;
    if (!HAS_PARTIAL_ACCESS)
        copy_run((char *)(sorted + stored), (const char *)rest, (length - stored) * KEY_BYTES);
}

static void sort_run(key *sorted, const key *keys, int64_t count) {
    switch (bit_length((uint64_t)max64(count - 1, 0) / LANES)) {
    case 0: sort_vectors(sorted, keys, count, 1); break;
    case 1: sort_vectors(sorted, keys, count, 2); break;
    case 2: sort_vectors(sorted, keys, count, 4); break;
    case 3: sort_vectors(sorted, keys, count, 8); break;
    default: sort_vectors(sorted, keys, count, 16); break;
    }
}

/* The last steps of a merge, which compare lanes, for two vectors at once. Each step first moves
 * the keys to compare into the same lane of different vectors. That leaves the keys at even places
 * in one vector, and those at odd places in the other. */
INLINE void merge_within_vectors(vec *first, vec *second) {
    UNROLLED
    for (int bit = LANES / 2; bit > 0; bit /= 2) {
        vec_transpose_pair(first, second, bit, KEY_BYTES);
        compare_exchange(first, second);
    }
    vec_interleave_pair(first, second, KEY_BYTES);
}

/* The steps of a merge that stay within `count` vectors, in registers. */
INLINE void finish_merge(vec *run, int count) {
    vec v[NETWORK_VECTORS];
    UNROLLED
    for (int i = 0; i < count; i++)
        v[i] = run[i];
    merge_across_vectors(v, count, count / 2);
    UNROLLED
    for (int i = 0; i < count; i += 2) {
        merge_within_vectors(&v[i], &v[i + 1]);
        run[i] = v[i];
        run[i + 1] = v[i + 1];
    }
}

/* Merges a sorted run of `half` vectors with the sorted rest of `count`, which may be shorter. The
 * missing vectors stand for KEY_MAX, which no step would move, so their steps are skipped. */
static void merge_runs(vec *v, int64_t half, int64_t count) {
    /* The upper keys may stay mirrored, since the steps below treat all lanes alike. */
#pragma GCC unroll 4
    for (int64_t i = half; i < count; i++) {
        v[i] = vec_swap(v[i], LANES - 1, KEY_BYTES);
        compare_exchange(&v[2 * half - 1 - i], &v[i]);
    }
    for (int64_t step = half / 2; step >= NETWORK_VECTORS; step /= 2)
        for (int64_t first = step; first < count; first += 2 * step)
#pragma GCC unroll 4
            for (int64_t i = first; i < min64(first + step, count); i++)
                compare_exchange(&v[i - step], &v[i]);
    int64_t i = 0;
    for (; i + NETWORK_VECTORS <= count; i += NETWORK_VECTORS)
        finish_merge(v + i, NETWORK_VECTORS);
    if (i < count)
        finish_merge(v + i, NETWORK_VECTORS / 2);
}

OWN_FRAME void sort_and_merge_runs(key *keys, int64_t count) {
    vec v[BITONIC_MOST_VECTORS];
    const int64_t vectors = round_up(ceil_div(count, LANES), NETWORK_VECTORS / 2);
    for (int64_t i = vectors - NETWORK_VECTORS / 2; i < vectors; i++)
        v[i] = splat(KEY_MAX);
    for (int64_t i = 0; i < count; i += RUN_KEYS)
        sort_run((key *)v + i, keys + i, min64(RUN_KEYS, count - i));
    for (int64_t half = NETWORK_VECTORS; half < vectors; half *= 2)
        for (int64_t i = 0; i + half < vectors; i += 2 * half)
            merge_runs(v + i, half, min64(2 * half, vectors - i));
    copy_run((char *)keys, (const char *)v, count * KEY_BYTES);
}

void bitonic_sort(key *keys, int64_t count) {
    if (count <= RUN_KEYS)
        sort_run(keys, keys, count);
    else
        sort_and_merge_runs(keys, count);
}
