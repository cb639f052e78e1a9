/* Vector quicksort. When sampled pivots keep failing, the middle of the range of keys takes their
 * place, which bounds the depth by the number of bits. */
#include "cpu/order/quicksort/bitonic.h"

#include <stdatomic.h>

enum { BATCH = 4, BATCH_KEYS = BATCH * LANES, WIDE_SAMPLE_FROM = 4096, MOST_SEGMENTS = 256 };

void sort_keys(const struct call *call, int workers, key *keys, int64_t count) PER_KEY(sort_keys);

/* The free room is [left, unread_left) and [unread_right, right). */
struct partition {
    key *left, *right;
    vec pivot;
};

INLINE void place(struct partition *partition, vec v, uint64_t valid, int64_t count) {
    const uint64_t is_right = bits_less(partition->pivot, v) & valid;
    vec_store_split(partition->left, partition->right, v, is_right ^ ALL_LANES, KEY_BYTES);
    partition->left += count - count_bits(is_right);
    partition->right -= count_bits(is_right);
}

/* Reads from the side that has less room, so that both always have enough. */
INLINE void place_next(struct partition *partition, key **unread_left, key **unread_right,
                       int64_t vectors) {
    const int64_t count = vectors * LANES;
    const bool takes_left = *unread_left - partition->left <= partition->right - *unread_right;
    const key *const from = takes_left ? *unread_left : *unread_right - count;
    *unread_left += takes_left ? count : 0;
    *unread_right -= takes_left ? 0 : count;
    vec v[BATCH];
#pragma GCC unroll 8
    for (int64_t i = 0; i < vectors; i++)
        v[i] = vec_load(from + i * LANES);
#pragma GCC unroll 8
    for (int64_t i = 0; i < vectors; i++)
        place(partition, v[i], ALL_LANES, LANES);
}

/* Moves the keys up to `pivot` to the front, and returns their number. */
static int64_t partition_keys(key *keys, int64_t count, key pivot) {
    struct partition partition = {keys, keys + count, splat(pivot)};
    vec ends[2 * BATCH];
#pragma GCC unroll 8
    for (int64_t i = 0; i < BATCH; i++) {
        ends[i] = vec_load(keys + i * LANES);
        ends[BATCH + i] = vec_load(keys + count - BATCH_KEYS + i * LANES);
    }
    key *unread_left = keys + BATCH_KEYS, *unread_right = keys + count - BATCH_KEYS;
    const int64_t odd = count % LANES;
    place(&partition, vec_load(unread_left), low_bits(odd), odd);
    unread_left += odd;
    while ((unread_right - unread_left) % BATCH_KEYS != 0)
        place_next(&partition, &unread_left, &unread_right, 1);
    while (unread_left < unread_right)
        place_next(&partition, &unread_left, &unread_right, BATCH);
#pragma GCC unroll 16
    for (int i = 0; i < 2 * BATCH; i++)
        place(&partition, ends[i], ALL_LANES, LANES);
    return partition.left - keys;
}

INLINE vec median_of_three(vec a, vec b, vec c) {
    return vec_max(vec_min(a, b, KEY_BYTES), vec_min(vec_max(a, b, KEY_BYTES), c, KEY_BYTES),
                   KEY_BYTES);
}

INLINE vec medians_from(const key *keys, int64_t step) {
    return median_of_three(vec_load(keys), vec_load(keys + step), vec_load(keys + 2 * step));
}

static key sample_pivot(const key *keys, int64_t count) {
    _Alignas(VEC_BYTES) key sample[4 * LANES];
    if (count < WIDE_SAMPLE_FROM) {
        vec_store(sample, medians_from(keys + count / 8, count / 3));
        sort_few(sample, LANES);
        return sample[(LANES - 1) / 2];
    }
    for (int64_t i = 0; i < 4; i++)
        vec_store(sample + i * LANES, medians_from(keys + (2 * i + 1) * (count / 25), count / 3));
    sort_few(sample, 4L * LANES);
    return sample[2 * LANES - 1];
}

struct segment {
    key *keys;
    int64_t count;
    struct bracket range; /* all its keys are within this */
    int patience;         /* the levels left for sampled pivots */
};

INLINE bool needs_splitting(const struct segment *segment) {
    return segment->count > FEW_KEYS && segment->range.low < segment->range.high;
}

/* A pivot at the top of the range splits off just its equals, which are then done. */
INLINE void split(struct segment *left, struct segment *right) {
    const struct bracket range = left->range;
    const key pivot =
        left->patience-- > 0
            ? (key)min64(sample_pivot(left->keys, left->count), range.high - 1)
            : (key)((uint64_t)range.low + ((uint64_t)range.high - (uint64_t)range.low) / 2);
    const int64_t count = partition_keys(left->keys, left->count, pivot);
    *right = (struct segment){
        left->keys + count, left->count - count, {(key)(pivot + 1), range.high}, left->patience};
    left->count = count;
    left->range.high = pivot;
}

// NOLINTNEXTLINE(misc-no-recursion): only into the smaller half
static void sort_segment(struct segment segment) {
    while (needs_splitting(&segment)) {
        struct segment other;
        split(&segment, &other);
        const bool is_smaller = segment.count < other.count;
        sort_segment(is_smaller ? segment : other);
        segment = is_smaller ? other : segment;
    }
    if (segment.count > 1 && segment.range.low < segment.range.high)
        sort_few(segment.keys, segment.count);
}

/* Threads split segments in rounds until all are small, and then take one at a time. */
struct team {
    int64_t small;
    int count;
    atomic_int next, total;
    struct segment segments[MOST_SEGMENTS];
};

static void split_segments(void *argument, int worker) {
    struct team *const team = argument;
    (void)worker;
    for (int i; (i = atomic_fetch_add(&team->next, 1)) < team->count;)
        if (team->segments[i].count > team->small && needs_splitting(&team->segments[i]))
            split(&team->segments[i], &team->segments[atomic_fetch_add(&team->total, 1)]);
}

static void sort_segments(void *argument, int worker) {
    struct team *const team = argument;
    (void)worker;
    for (int i; (i = atomic_fetch_add(&team->next, 1)) < team->count;)
        sort_segment(team->segments[i]);
}

OWN_FRAME void sort_in_team(const struct call *call, int workers, struct segment whole) {
    struct team team;
    team.small = whole.count / (4L * workers);
    team.segments[0] = whole;
    team.count = 0;
    atomic_init(&team.total, 1);
    while (team.count < team.total && team.total <= MOST_SEGMENTS / 2) {
        team.count = team.total;
        team.next = 0;
        run_workers(call, (int)min64(workers, team.count), split_segments, &team);
    }
    team.count = team.total;
    team.next = 0;
    run_workers(call, workers, sort_segments, &team);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the keys are written through the segment
void sort_keys(const struct call *call, int workers, key *keys, int64_t count) {
    const struct segment whole = {keys, count, {KEY_MIN, KEY_MAX}, 2 * bit_length((uint64_t)count)};
    if (count <= FEW_KEYS)
        sort_few(keys, count);
    else if (workers == 1)
        sort_segment(whole);
    else
        sort_in_team(call, workers, whole);
}
