/* What all selection algorithms share: how NaNs count, and how answers are stored. An answer is one
 * result for one line, so a call for three quantiles has three answers for each. */
#ifndef OPSIFT_CPU_ORDER_SELECT_ANSWERS_H
#define OPSIFT_CPU_ORDER_SELECT_ANSWERS_H

#include "cpu/order/keys/line_groups.h"

/* Whether the ranks depend on how many NaNs a line has. */
INLINE bool counts_nans(const struct rank_rule *rule, struct codec codec) {
    return rule->nans != NAN_IS_LARGEST && has_nans(codec);
}

INLINE bool nan_wins(const struct rank_rule *rule, struct codec codec) {
    return rule->nans == NAN_WINS && has_nans(codec);
}

/* Where the answers of a group go. */
struct answers {
    struct plane input, values, indices;
    bool interpolates;
};

INLINE struct answers answers_of(const struct line_group *group, const struct rank_rule *rule) {
    return (struct answers){group_plane(group, LINES_INPUT), group_plane(group, LINES_VALUES),
                            wants_indices(group->lines) ? group_plane(group, LINES_INDICES)
                                                        : (struct plane){0},
                            KEY_BITS >= 32 && rule_interpolates(rule)};
}

/* Stores an answer that lies `weight` of the way between the elements at two positions. */
INLINE void store_answer(const struct answers *answers, int64_t line, int64_t answer, int64_t low,
                         int64_t high, double weight) {
    char *const value = plane_at(answers->values, line, answer).data;
    const char *const element = plane_at(answers->input, line, low).data;
    if (answers->interpolates)
        interpolate(value, element, plane_at(answers->input, line, high).data, weight,
                    KEY_BITS == 32 ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64);
    else
        copy_bytes(value, element, KEY_BYTES);
    if (answers->indices.data)
        store_integer(plane_at(answers->indices, line, answer).data, low, 8);
}

#endif
