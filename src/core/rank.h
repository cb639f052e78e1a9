/* Which order statistics a selection wants. A rank is a position in the stable sort of a line, from
 * 0, with NaNs last. The ranks of a median or quantile depend on how many NaNs the line has, so an
 * operator passes a rule, and kernels work out the ranks line by line. */
#ifndef OPSIFT_CORE_RANK_H
#define OPSIFT_CORE_RANK_H

#include "core/convert.h"

#include <float.h>

enum nan_rule {
    NAN_IS_LARGEST,
    NAN_WINS,      /* the first NaN is the answer */
    NAN_IS_SKIPPED /* unless there is nothing else */
};

struct rank_rule {
    enum nan_rule nans;
    opsift_interpolation interpolation;
    int64_t count;           /* of answers per line */
    const double *fractions; /* one for each answer, in [0, 1]; NULL selects `rank` */
    int64_t rank;
    bool has_float32_ranks; /* round fraction * (length - 1) to float32, as PyTorch does */
    /* If checks are deferred, the fractions may be here instead: on the input's device, in its
     * dtype. */
    const char *device_fractions;
    int64_t fraction_stride; /* in bytes */
};

/* An answer lies `weight` of the way from the entry of rank `low` to that of rank `high`, which is
 * the next or the same. */
struct ranks {
    int64_t low, high;
    double weight;
};

INLINE bool rule_interpolates(const struct rank_rule *rule) {
    return rule->interpolation == OPSIFT_LINEAR || rule->interpolation == OPSIFT_MIDPOINT;
}

INLINE struct ranks ranks_at_fraction(const struct rank_rule *rule, double fraction, int64_t length,
                                      int64_t nans) {
    if (nans > 0 && (rule->nans == NAN_WINS || nans == length))
        return (struct ranks){length - nans, length - nans, 0};
    const double product = fraction * (double)(length - nans - 1);
    const double exact = rule->has_float32_ranks && length <= 1 << 24 ? (float)product : product;
    const int64_t below = (int64_t)exact;
    const double weight = exact - (double)below;
    const int64_t above = below + (weight > 0);
    const int64_t nearest = below + (weight > 0.5 || (weight == 0.5 && below % 2));
    switch (rule->interpolation) {
    case OPSIFT_LINEAR: return (struct ranks){below, above, weight};
    case OPSIFT_MIDPOINT: return (struct ranks){below, above, 0.5};
    case OPSIFT_LOWER: return (struct ranks){below, below, 0};
    case OPSIFT_HIGHER: return (struct ranks){above, above, 0};
    default: return (struct ranks){nearest, nearest, 0};
    }
}

INLINE struct ranks wanted_ranks(const struct rank_rule *rule, int64_t answer, int64_t length,
                                 int64_t nans) {
    if (!rule->fractions)
        return (struct ranks){rule->rank, rule->rank, 0};
    return ranks_at_fraction(rule, rule->fractions[answer], length, nans);
}

/* PyTorch's lerp, fused and measured from the nearer end, for a <= b. PyTorch goes wrong where the
 * gap b - a is not finite, and there this differs. A gap that overflows is taken between the halves
 * of the ends, which are exact. If it is still not finite, neither is one of the ends, and their
 * sum is the answer: that infinity, or NaN between -inf and inf. */
INLINE float lerp_float32(float a, float b, float weight) {
    const bool overflows = b - a > FLT_MAX;
    const float low = overflows ? a / 2 : a, high = overflows ? b / 2 : b, gap = high - low;
    const float value =
        __builtin_fmaf(weight < 0.5F ? weight : weight - 1, gap, weight < 0.5F ? low : high);
    return gap <= FLT_MAX ? value * (overflows ? 2.0F : 1.0F) : a + b;
}

INLINE double lerp_float64(double a, double b, double weight) {
    const bool overflows = b - a > DBL_MAX;
    const double low = overflows ? a / 2 : a, high = overflows ? b / 2 : b, gap = high - low;
    const double value =
        __builtin_fma(weight < 0.5 ? weight : weight - 1, gap, weight < 0.5 ? low : high);
    return gap <= DBL_MAX ? value * (overflows ? 2.0 : 1.0) : a + b;
}

/* For float32 and float64. */
INLINE void interpolate(void *to, const void *low, const void *high, double weight,
                        opsift_dtype dtype) {
    if (dtype == OPSIFT_FLOAT32) {
        const float a = load_as_float(low, dtype), b = load_as_float(high, dtype);
        store_float(to, lerp_float32(a, b, (float)weight), dtype);
    } else {
        const double value = lerp_float64(load_float64(low), load_float64(high), weight);
        memcpy(to, &value, sizeof value);
    }
}

#endif
