/* Sorts words: signed integers of 32 or 64 bits that the caller makes from its input, a block at a
 * time. A team of any size may share the work. */
#ifndef OPSIFT_CPU_ORDER_QUICKSORT_SAMPLE_SORT_H
#define OPSIFT_CPU_ORDER_QUICKSORT_SAMPLE_SORT_H

#include "cpu/order/keys/keys.h"
#include "cpu/runtime/stable_partition.h"
#include "cpu/tuning/sort.h"

/* Stores the words of the items in `block` at `words`, and nothing past them. A lone worker asks
 * once for all, so it may sort in place. A team asks for the same items again. */
typedef void word_loader(const void *source, struct range block, void *words);

struct word_sort {
    word_loader *load;
    const void *source;
    void *words;   /* the result */
    int64_t count; /* a sort of none is skipped */
    char *scratch; /* sample_sort_scratch_bytes() */

    struct stable_partition partition; /* set by the sort */
};

INLINE void plan_word_sort(struct word_sort *sort, word_loader *load, const void *source,
                           void *words, int64_t count, char *scratch) {
    sort->load = load;
    sort->source = source;
    sort->words = words;
    sort->count = count;
    sort->scratch = scratch;
}

/* Where the parts of the scratch begin, in bytes. The partition's table comes first. */
struct sample_sort_layout {
    int64_t splitters, sample, buffers, end;
    int64_t block_bytes, buffer_bytes; /* each worker has two buffers for a block */
};

INLINE struct sample_sort_layout lay_out_sample_sort(int workers) {
    const int64_t buckets = workers;
    struct sample_sort_layout layout;
    layout.block_bytes = clamp64(SAMPLE_SORT_BLOCK_BYTES_PER_BUCKET * buckets,
                                 SAMPLE_SORT_BLOCK_LEAST_BYTES, SAMPLE_SORT_BLOCK_MOST_BYTES);
    layout.buffer_bytes = round_up(layout.block_bytes + (buckets + 1) * VEC_BYTES, CACHE_LINE);
    layout.splitters = partition_table_bytes(workers, workers);
    layout.sample = layout.splitters + round_up(buckets * 8, CACHE_LINE);
    layout.buffers = layout.sample + buckets * SAMPLE_SORT_MOST_SAMPLES_PER_BUCKET * 8;
    layout.end = layout.buffers + 2L * workers * layout.buffer_bytes;
    return layout;
}

INLINE int64_t sample_sort_scratch_bytes(int workers) {
    return workers == 1 ? 0 : lay_out_sample_sort(workers).end;
}

/* Gives each team one of the sorts, which lie `stride` bytes apart. A single worker needs neither
 * `call` nor scratch. */
typedef void word_sorter(const struct call *call, struct teams teams, struct word_sort *first,
                         int64_t stride);
word_sorter sort_words_32 PER_ISA(32_sort_words);
word_sorter sort_words_64 PER_ISA(64_sort_words);

INLINE void sort_words_of_width(int word_bytes, const struct call *call, struct teams teams,
                                struct word_sort *first, int64_t stride) {
    (word_bytes == 4 ? sort_words_32 : sort_words_64)(call, teams, first, stride);
}

#endif
