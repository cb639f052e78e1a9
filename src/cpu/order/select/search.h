/* The search for an answer's ranks in what a partition (see partition.h) has counted and kept. A
 * round of it has these steps, in this order:
 *
 *   1. choose_inner_bracket(), from a sample of the kept keys.
 *   2. narrow_share(), in which the workers keep the few keys within that.
 *   3. identify_targets(), which finds each rank's key by quickselect.
 *   4. count_targets_in_share(), in which the workers count that key in their shares of the line.
 *   5. locate_targets(), which finds its position.
 *
 * Steps 1, 2 and 4 only take work off steps 3 and 5, so one worker alone leaves them out. */
#ifndef OPSIFT_CPU_ORDER_SELECT_SEARCH_H
#define OPSIFT_CPU_ORDER_SELECT_SEARCH_H

#include "cpu/order/select/partition.h"
#include "cpu/order/select/quickselect.h"

/* An answer lies between the entries of at most two ranks. */
enum { MOST_TARGETS = 2 };

enum progress { SOUGHT, IDENTIFIED, LOCATED };

/* The entry of one rank. */
struct target {
    int64_t rank;
    enum progress progress;
    struct key_range range; /* while it is sought: the keys that it can still have */
    int misses;
    enum zone zone; /* this and the next, once it is identified */
    struct occurrence occurrence;
    int64_t position; /* once it is located */
};

/* What one worker found: in its share of the kept keys, and in its share of the line. */
struct search_share {
    struct split inner, targets[MOST_TARGETS];
};

struct search {
    const struct partition_pass *pass;
    struct partition *partition;
    struct target targets[MOST_TARGETS];
    int target_count;
    double weight;    /* the answer lies this far from the first target to the last */
    bool is_narrowed; /* to `inner`, in this round */
    struct key_range inner;
    struct search_share *shares; /* one for each worker; NULL if steps 1, 2 and 4 are left out */
    key *spare;                  /* as long as the kept keys */
};

void choose_inner_bracket(struct search *search) PER_KEY(choose_inner_bracket);
void narrow_share(struct search *search, int worker) PER_KEY(narrow_share);
/* A target that the bracket missed stays sought, and its range shrinks. */
void identify_targets(struct search *search) PER_KEY(identify_targets);
void count_targets_in_share(struct search *search, int worker) PER_KEY(count_targets_in_share);
void locate_targets(struct search *search) PER_KEY(locate_targets);

#endif
