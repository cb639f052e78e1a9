/* Brackets: two pivots from a sample, which almost surely enclose a wanted rank. */
#ifndef OPSIFT_CPU_ORDER_SELECT_BRACKET_H
#define OPSIFT_CPU_ORDER_SELECT_BRACKET_H

#include "cpu/order/select/quickselect.h"

/* How many ranks of the sample to leave on each side of `centre`. The number of sampled keys below
 * the wanted one is binomial, with the mean `centre`. The margin is `deviations` standard
 * deviations of that number, plus `deviations` ranks for the ends of the sample, where the standard
 * deviation vanishes. */
INLINE int64_t margin_for(int64_t centre, int64_t sample_size, int deviations) {
    const double variance = (double)centre * (double)(sample_size - centre) / (double)sample_size;
    return (int64_t)(deviations * __builtin_sqrt(variance)) + deviations;
}

INLINE struct range ranks_around(int64_t centre, int64_t sample_size, int deviations) {
    const int64_t margin = margin_for(centre, sample_size, deviations);
    return (struct range){centre - margin, centre + margin + 1};
}

/* The keys of the first and the last of `ranks` in a padded sample. An end that lies beyond the
 * sample leaves the bracket open on that side. */
INLINE struct key_range bracket_of(const key *sample, int64_t size, struct range ranks,
                                   key *spare) {
    return (struct key_range){
        ranks.begin >= 0 ? quickselect(sample, size, ranks.begin, spare).value : KEY_MIN,
        ranks.end <= size ? quickselect(sample, size, ranks.end - 1, spare).value : KEY_MAX};
}

#endif
