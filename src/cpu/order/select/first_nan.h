/* Where the rule is NAN_WINS, as in median and quantile, the first NaN of a line is every answer.
 * Finding it early saves reading the rest. */
#ifndef OPSIFT_CPU_ORDER_SELECT_FIRST_NAN_H
#define OPSIFT_CPU_ORDER_SELECT_FIRST_NAN_H

#include "cpu/order/select/answers.h"

/* Returns the position of the first NaN among contiguous floats. If there is none, it returns
 * `count` and has filled a padded buffer with their ascending keys. */
int64_t load_keys_until_nan(opsift_dtype dtype, key *keys, const char *elements, int64_t count)
    PER_KEY(load_keys_until_nan);

/* The position of the first NaN within `range` of one line of a group, or the end of the range. */
int64_t first_nan_in_line(const struct line_group *group, int64_t line, struct range range)
    PER_KEY(first_nan_in_line);

INLINE void answer_with_nan(const struct answers *answers, const struct rank_rule *rule,
                            int64_t line, int64_t position) {
    for (int64_t answer = 0; answer < rule->count; answer++)
        store_answer(answers, line, answer, position, position, 0);
}

/* Probes the start of each line for a NaN that wins. If every line has one, it stores the group's
 * answers and returns true. It gives up at the first line that has none. The more `workers` wait
 * to share the selection, the less it probes. */
bool answer_with_leading_nans(const struct line_group *group, const struct rank_rule *rule,
                              int workers) PER_KEY(answer_with_leading_nans);

#endif
