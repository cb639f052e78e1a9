/* The arguments of the kernels that select.
 *
 * They work on entries: integers with an element's key in the upper half and its position in the
 * lower. Entries never tie, and their order is that of a stable sort. */
#ifndef OPSIFT_CUDA_ORDER_JOBS_H
#define OPSIFT_CUDA_ORDER_JOBS_H

#include "core/rank.h"
#include "cuda/jobs.h"

enum {
    TINY_LINE = 8 * WARP,
    SHORT_LINE_BYTES = 256 * WARP, /* the entries that a warp keeps in registers */
    MOST_ANSWERS = 32,             /* in one launch */
    LARGEST_K = 2048,              /* a block sorts them in shared memory */
    SIEVED_PER_THREAD = 16,
    SIEVE_TILE = BLOCK * SIEVED_PER_THREAD
};

/* A bracket reaches this many standard deviations, and a few entries more, to each side of where
 * the sample puts the answer. It misses less than once in a million times. */
enum { BRACKET_DEVIATIONS = 5, BRACKET_SLACK = 12 };

/* How elements become unsigned keys. */
struct key_codec {
    uint64_t sign;     /* the top bit of an element */
    uint64_t infinity; /* its bits for a float, else 0 */
    uint64_t flip;     /* the bits to invert last of all */
    int width;
    bool is_bool;
};

/* What the rounds have learnt of one long line. */
struct search {
    struct unit low, high; /* entries that bracket the answer */
    uint64_t below, kept;  /* entries under the bracket, and within it */
    uint64_t candidates;   /* entries that the round before kept */
    uint64_t nans, first_nan;
    bool has_missed;
};

/* Room for `capacity` entries for each line. */
struct entry_buffer {
    char *data;
    int64_t capacity;
};

enum { ORDER_INPUT, ORDER_VALUES, ORDER_INDICES, ORDER_OPERANDS };

struct order_job {
    struct space starts;
    int64_t length, strides[ORDER_OPERANDS];
    struct key_codec codec;
    opsift_dtype dtype;

    /* Either the first `k` entries are wanted, or with k = 0 those that the rule names. */
    int k;
    bool in_input_order, skips_values;
    struct rank_rule rule; /* of its `fractions`, use only whether they are NULL */
    int64_t first_answer;
    double fractions[MOST_ANSWERS];

    /* For long lines. A round sieves `candidates`, or at first the lines, into `kept`. */
    struct search *searches;
    struct entry_buffer sample, candidates, kept;
    int64_t blocks_per_line;
};

#endif
