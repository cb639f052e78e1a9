/* A table knows only keys, which tell neither the sign of a zero nor one NaN from another. But the
 * first zero in the input stands for both, and each NaN is a value of its own. So the workers note
 * these elements as they fill a table, and its results are corrected afterwards. */
#ifndef OPSIFT_CPU_ORDER_UNIQUE_ZEROS_AND_NANS_H
#define OPSIFT_CPU_ORDER_UNIQUE_ZEROS_AND_NANS_H

#include "cpu/order/unique/batches.h"

/* What one worker has seen in its share_of() the input. It starts zeroed. */
struct sightings {
    int64_t nans;
    struct range nan_span; /* positions that include them all */
    bool has_zero;
    key first_zero; /* the element's bits */
};

void note_zeros_and_nans(struct sightings *seen, const struct batch *batch)
    PER_KEY(note_zeros_and_nans);

INLINE int64_t count_nans(const struct sightings *seen, int workers) {
    int64_t nans = 0;
    for (int worker = 0; worker < workers; worker++)
        nans += seen[worker].nans;
    return nans;
}

/* Corrects outputs in which all else has been stored. The NaNs become the last values. */
void store_zeros_and_nans(const struct call *call, const struct unique_rows *input,
                          const struct sightings *seen, int workers,
                          const struct unique_outputs *outputs) PER_KEY(store_zeros_and_nans);

#endif
