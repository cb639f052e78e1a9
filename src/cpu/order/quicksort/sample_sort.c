/* Sample sort. Splitters from a sorted sample divide the words into a bucket for each worker, of
 * about equal size. The team deals the words to their buckets, in the result's own memory, and each
 * worker then sorts its bucket by quicksort. A lone worker goes straight to that.
 *
 * A word belongs to the first bucket whose splitter it does not exceed. Looking that up for each
 * word would take longer than the rest of the sort. So a worker splits a block of words by the
 * middle splitter with vectors, then each side by its own middle splitter, and so on. The block
 * stays in the cache, and comes apart into one piece for each bucket. */
#include "cpu/order/quicksort/sample_sort.h"

#include "cpu/order/keys/sampling.h"
#include "cpu/order/quicksort/quicksort.h"

/* Other files know it as sort_words_32() and sort_words_64(). */
word_sorter sort_words PER_KEY(sort_words);

static key *splitters_of(const struct word_sort *sort) {
    return (key *)(void *)(sort->scratch + lay_out_sample_sort(sort->partition.workers).splitters);
}

/* Choosing the splitters ------------------------------------------------------------------------*/

static key *sample_of(const struct word_sort *sort) {
    return (key *)(void *)(sort->scratch + lay_out_sample_sort(sort->partition.workers).sample);
}

static int64_t sample_size(const struct word_sort *sort) {
    const double root = __builtin_cbrt((double)sort->count);
    return clamp64((int64_t)(root * root) / SAMPLE_SORT_SAMPLE_DIVISOR, 1,
                   (int64_t)SAMPLE_SORT_MOST_SAMPLES_PER_BUCKET * sort->partition.buckets);
}

static void sample_share(void *argument, int worker) {
    const struct word_sort *const sort = argument;
    if (sort->count == 0)
        return;
    const int64_t size = sample_size(sort);
    const double stretch = (double)sort->count / (double)size;
    const struct range share = share_of(size, worker, sort->partition.workers);
    key *const sample = sample_of(sort);
    for (int64_t i = share.begin; i < share.end; i++) {
        const int64_t position = sampled_position(i, stretch);
        sort->load(sort->source, (struct range){position, position + 1}, sample + i);
    }
}

/* A word so common that it would be two splitters gets a bucket to itself, which needs no sort. */
static void choose_splitters(void *argument, int unused) {
    const struct word_sort *const sort = argument;
    (void)unused;
    if (sort->count == 0)
        return;
    const int64_t size = sample_size(sort), buckets = sort->partition.buckets;
    key *const sample = sample_of(sort), *const splitters = splitters_of(sort);
    quicksort(sample, size, ALL_KEYS);
    for (int64_t bucket = 0; bucket < buckets; bucket++)
        splitters[bucket] = bucket + 1 < buckets ? sample[(bucket + 1) * size / buckets] : KEY_MAX;
    key previous = KEY_MIN;
    for (int64_t bucket = 0; bucket + 1 < buckets; bucket++) {
        const key own = splitters[bucket];
        splitters[bucket] -= own > previous && own == splitters[bucket + 1];
        previous = own;
    }
}

/* Splitting blocks ------------------------------------------------------------------------------*/

/* Words that all belong to `buckets`. A worker has two buffers, and each split moves words from one
 * to the other. A piece owns the same places in both, with a vector to spare for each of its
 * buckets, since a split stores whole vectors. */
struct piece_of_block {
    const key *words;
    int64_t count;
    struct range buckets;
    key *own, *other; /* where its places begin in the buffer with its words, and in the other */
};

INLINE int64_t places_of_piece(const struct piece_of_block *piece) {
    return piece->count + length_of(piece->buckets) * LANES;
}

/* Leaves the lower half of the buckets in `piece`, and returns the upper half. */
INLINE struct piece_of_block split_piece(struct piece_of_block *piece, const key *splitters) {
    const struct piece_of_block whole = *piece;
    const int64_t middle = whole.buckets.begin + length_of(whole.buckets) / 2;
    const int64_t odd = whole.count % LANES;
    struct split_ends split = {whole.other, whole.other + places_of_piece(&whole),
                               splat(splitters[middle - 1])};
#pragma GCC unroll 4
    for (int64_t i = 0; i < whole.count - odd; i += LANES)
        split_vector(&split, vec_load(whole.words + i), LANES);
    split_vector(&split, vec_load(whole.words + whole.count - odd), odd);
    *piece = (struct piece_of_block){whole.other,
                                     split.left - whole.other,
                                     {whole.buckets.begin, middle},
                                     whole.other,
                                     whole.own};
    const int64_t taken = places_of_piece(piece);
    return (struct piece_of_block){split.right,
                                   whole.count - piece->count,
                                   {middle, whole.buckets.end},
                                   whole.other + taken,
                                   whole.own + taken};
}

/* Counts a piece of few buckets without moving it, from how many words exceed each splitter. */
static void count_by_comparing(struct piece_of_block piece, const key *splitters,
                               struct range *places) {
    vec bounds[SAMPLE_SORT_COMPARED_SPLITTERS], above[SAMPLE_SORT_COMPARED_SPLITTERS] = {0};
    for (int i = 0; i < SAMPLE_SORT_COMPARED_SPLITTERS; i++)
        bounds[i] = splat(splitters[min64(piece.buckets.begin + i, piece.buckets.end - 1)]);
    for (int64_t at = 0; at < piece.count; at += LANES) {
        vec v = vec_load(piece.words + at);
        if (UNLIKELY(at + LANES > piece.count))
            v = vec_select(vec_less(vec_iota(KEY_BYTES), splat(piece.count - at), KEY_BYTES), v,
                           splat(KEY_MIN), KEY_BYTES);
#pragma GCC unroll 16
        for (int i = 0; i < SAMPLE_SORT_COMPARED_SPLITTERS; i++)
            above[i] = count_less(above[i], bounds[i], v);
    }
    int64_t rest = piece.count;
    for (int64_t i = 0; i + 1 < length_of(piece.buckets); i++) {
        const int64_t later = sum_of_lanes(above[i]);
        places[piece.buckets.begin + i].end += rest - later;
        rest = later;
    }
    places[piece.buckets.end - 1].end += rest;
}

// NOLINTNEXTLINE(misc-no-recursion): on half of the buckets
static void count_piece(struct piece_of_block piece, const key *splitters, struct range *places) {
    while (piece.count > 0 && length_of(piece.buckets) > SAMPLE_SORT_COMPARED_SPLITTERS + 1) {
        const struct piece_of_block higher = split_piece(&piece, splitters);
        count_piece(piece, splitters, places);
        piece = higher;
    }
    if (piece.count > 0)
        count_by_comparing(piece, splitters, places);
}

// NOLINTNEXTLINE(misc-no-recursion): on half of the buckets
static void deal_piece(struct piece_of_block piece, const key *splitters, struct range *places,
                       key *result) {
    while (piece.count > 0 && length_of(piece.buckets) > 1) {
        const struct piece_of_block higher = split_piece(&piece, splitters);
        deal_piece(piece, splitters, places, result);
        piece = higher;
    }
    struct range *const own = &places[piece.buckets.begin];
    if (piece.count <= length_of(*own))
        copy_run((char *)(result + own->begin), (const char *)piece.words, piece.count * KEY_BYTES);
    own->begin += piece.count;
    /* The buckets are more streams than the processor's own prefetcher follows. */
    const int64_t ahead = min64(length_of(*own), piece.count + CACHE_LINE / KEY_BYTES);
    for (int64_t i = 0; i < ahead; i += CACHE_LINE / KEY_BYTES)
        __builtin_prefetch(result + own->begin + i, 1, 2);
}

static void pass_over_share(const struct word_sort *sort, int worker, struct range share,
                            struct range *places, bool deals) {
    const struct sample_sort_layout layout = lay_out_sample_sort(sort->partition.workers);
    char *const buffers = sort->scratch + layout.buffers + 2L * worker * layout.buffer_bytes;
    key *const first = (void *)buffers, *const second = (void *)(buffers + layout.buffer_bytes);
    const int64_t block_words = layout.block_bytes / KEY_BYTES;
    for (int64_t begin = share.begin; begin < share.end; begin += block_words) {
        const struct range block = {begin, min64(begin + block_words, share.end)};
        const struct piece_of_block whole = {
            first, length_of(block), {0, sort->partition.buckets}, first, second};
        sort->load(sort->source, block, first);
        if (deals)
            deal_piece(whole, splitters_of(sort), places, sort->words);
        else
            count_piece(whole, splitters_of(sort), places);
    }
}

static void count_words(void *argument, int worker, struct range share, struct range *places) {
    pass_over_share(argument, worker, share, places, false);
}

static void deal_words(void *argument, int worker, struct range share, struct range *places) {
    pass_over_share(argument, worker, share, places, true);
}

/* Sorting the buckets ---------------------------------------------------------------------------*/

static void sort_alone(void *argument, int unused) {
    const struct word_sort *const sort = argument;
    (void)unused;
    if (sort->count == 0)
        return;
    sort->load(sort->source, (struct range){0, sort->count}, sort->words);
    quicksort(sort->words, sort->count, ALL_KEYS);
}

static void sort_bucket(void *argument, int bucket) {
    struct word_sort *const sort = argument;
    /* If another thread changed the input between the two passes, some places have no word. */
    if (sort->count == 0 || !sort->partition.is_complete) {
        if (bucket == 0)
            sort_alone(sort, 0);
        return;
    }
    const key *const splitters = splitters_of(sort);
    const struct range places = places_of_bucket(&sort->partition, bucket);
    if (length_of(places) > 1)
        quicksort((key *)sort->words + places.begin, length_of(places),
                  (struct key_range){bucket > 0 ? (key)(splitters[bucket - 1] + 1) : KEY_MIN,
                                     splitters[bucket]});
}

void sort_words(const struct call *call, struct teams teams, struct word_sort *first,
                int64_t stride) {
    if (teams.workers == 1) {
        if (teams.count == 1)
            sort_alone(first, 0);
        else
            run_teams(call, teams, sort_alone, first, stride);
        return;
    }
    int64_t count = 0;
    for (int team = 0; team < teams.count; team++) {
        struct word_sort *const sort = (void *)((char *)first + team * stride);
        count += sort->count;
        sort->partition = (struct stable_partition){.count = sort->count,
                                                    .workers = teams.workers,
                                                    .buckets = teams.workers,
                                                    .count_items = count_words,
                                                    .deal_items = deal_words,
                                                    .argument = sort,
                                                    .places = (void *)sort->scratch};
    }
    if (count == 0)
        return;
    run_teams(call, teams, sample_share, first, stride);
    run_teams(call, leaders_of(teams), choose_splitters, first, stride);
    run_partitions(call, &first->partition, teams.count, stride);
    run_teams(call, teams, sort_bucket, first, stride);
}
