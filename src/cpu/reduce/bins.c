/* Finds the bins of a batch of elements, in loops without branches that the compiler vectorises.
 *
 * Among evenly spaced edges nothing is searched. Scaling an element gives the nearest edge, and one
 * comparison with that edge tells on which side it lies:
 *
 *     edges 0 10 20 30      element 18      nearest edge 2      18 < 20, so the bin is 1
 *
 * Among other edges, all elements of the batch take each step of a binary search together, so that
 * their loads overlap. */
#include "cpu/reduce/bins.h"

#include "core/convert.h"
#include "cpu/copy/plane.h"
#include "cpu/tuning/count.h"

const char *read_items(const struct loop *items, int operand, opsift_dtype dtype,
                       struct range batch, char *buffer) {
    if (is_read_in_place(items, operand, dtype))
        return items->data[operand] + batch.begin * dtype_width(dtype);
    read_positions(buffer, dtype, items, operand, batch);
    return buffer;
}

/* ---- Integers -------------------------------------------------------------------------------- */

INLINE uint64_t clamp_narrow_values(uint32_t *restrict bins, const char *restrict elements,
                                    int64_t count, uint32_t outside, int width) {
    uint32_t largest = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint32_t value = (uint32_t)load_unsigned(elements + i * width, width);
        largest = value > largest ? value : largest;
        bins[i] = value < outside ? value : outside;
    }
    return largest;
}

static uint64_t clamp_values(uint32_t *restrict bins, const char *restrict elements, int64_t count,
                             uint32_t outside, int width) {
    switch (width) {
    case 1: return clamp_narrow_values(bins, elements, count, outside, 1);
    case 2: return clamp_narrow_values(bins, elements, count, outside, 2);
    case 4: return clamp_narrow_values(bins, elements, count, outside, 4);
    default: break;
    }
    uint64_t largest = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t value = load_unsigned(elements + i * 8, 8);
        largest = value > largest ? value : largest;
        bins[i] = (uint32_t)(value < outside ? value : outside);
    }
    return largest;
}

/* ---- Floats: `dtype` is a constant, float32 or float64 --------------------------------------- */

/* A copy of what the loops need, which their stores cannot be taken to change. */
struct scale {
    double low, high;
    uint32_t bins;
    const char *edges;
};

static struct scale scale_of(const struct histogram *histogram) {
    return (struct scale){histogram->low, histogram->high, (uint32_t)histogram->bins,
                          histogram->edges};
}

INLINE bool is_within(struct scale scale, const char *element, opsift_dtype dtype) {
    if (dtype == OPSIFT_FLOAT64)
        return (int)(load_float64(element) >= scale.low) &
               (int)(load_float64(element) <= scale.high);
    const float value = load_as_float(element, dtype);
    return (value >= (float)scale.low) & (value <= (float)scale.high);
}

INLINE bool is_below_edge(struct scale scale, const char *element, uint32_t edge,
                          opsift_dtype dtype) {
    if (dtype == OPSIFT_FLOAT64)
        return load_float64(element) < ((const double *)scale.edges)[(int32_t)edge];
    return load_as_float(element, dtype) < ((const float *)scale.edges)[(int32_t)edge];
}

INLINE uint32_t at_most(uint32_t value, uint32_t limit) {
    return value < limit ? value : limit;
}

/* The element's distance from the lowest edge, in bins, plus `offset`, rounded down and kept within
 * [0, bins]. The operations and their order are PyTorch's, since they decide the bin of an element
 * near an edge. */
INLINE uint32_t scaled(struct scale scale, const char *element, float offset, opsift_dtype dtype) {
    if (dtype == OPSIFT_FLOAT64) {
        const double bins = scale.bins;
        const double place =
            (load_float64(element) - scale.low) * bins / (scale.high - scale.low) + offset;
        const double capped = place < bins ? place : bins;
        return (uint32_t)(int32_t)(capped > 0 ? capped : 0);
    }
    const float bins = (float)scale.bins, low = (float)scale.low;
    const float place =
        (load_as_float(element, dtype) - low) * bins / ((float)scale.high - low) + offset;
    const float capped = place < bins ? place : bins;
    return at_most((uint32_t)(int32_t)(capped > 0 ? capped : 0), scale.bins);
}

/* The last bin also holds its upper edge. */
INLINE uint32_t bin_or_outside(struct scale scale, const char *element, uint32_t bin,
                               opsift_dtype dtype) {
    return choose_bits(is_within(scale, element, dtype), at_most(bin, scale.bins - 1), scale.bins);
}

INLINE void search_edges(uint32_t *restrict bins, const char *restrict elements, int64_t count,
                         struct scale scale, opsift_dtype dtype) {
    const int width = dtype_width(dtype);
    memset(bins, 0, (size_t)count * sizeof *bins);
    for (uint32_t length = scale.bins; length > 1; length -= length / 2) {
        const uint32_t half = length / 2;
        for (int64_t i = 0; i < count; i++)
            bins[i] += choose_bits(
                is_below_edge(scale, elements + i * width, bins[i] + half, dtype), 0, half);
    }
}

/* For bins so narrow that rounding has made their edges uneven. */
INLINE uint32_t search_nearby_edges(struct scale scale, const char *element, opsift_dtype dtype) {
    const uint32_t guess = scaled(scale, element, 0, dtype);
    uint32_t edge = guess > 0 ? guess - 1 : 0;
    while (edge <= at_most(guess + 1, scale.bins) && !is_below_edge(scale, element, edge, dtype))
        edge++;
    return edge - 1;
}

INLINE void bin_floats(const struct binning *binning, uint32_t *restrict bins,
                       const char *restrict elements, int64_t count, opsift_dtype dtype) {
    const struct scale scale = scale_of(binning->histogram);
    const int width = dtype_width(dtype);
    if (binning->histogram->rule == BIN_BY_SCALING) {
        for (int64_t i = 0; i < count; i++)
            bins[i] = bin_or_outside(scale, elements + i * width,
                                     scaled(scale, elements + i * width, 0, dtype), dtype);
        return;
    }
    if (binning->has_even_edges) {
        for (int64_t i = 0; i < count; i++)
            bins[i] = scaled(scale, elements + i * width, 0.5F, dtype);
        for (int64_t i = 0; i < count; i++)
            bins[i] -= is_below_edge(scale, elements + i * width, bins[i], dtype);
    } else if (binning->histogram->rule == BIN_BY_NEARBY_EDGES) {
        for (int64_t i = 0; i < count; i++)
            bins[i] = search_nearby_edges(scale, elements + i * width, dtype);
    } else {
        search_edges(bins, elements, count, scale, dtype);
    }
    for (int64_t i = 0; i < count; i++)
        bins[i] = bin_or_outside(scale, elements + i * width, bins[i], dtype);
}

/* Whether scaling takes each edge to itself. Scaling never reverses an order, so it then takes each
 * element to one of the two edges of its bin. */
INLINE bool are_edges_even(struct scale scale, opsift_dtype dtype) {
    uint32_t differences = 0;
    for (int64_t edge = 0; edge <= scale.bins; edge++)
        differences |=
            scaled(scale, scale.edges + edge * dtype_width(dtype), 0.5F, dtype) ^ (uint32_t)edge;
    return differences == 0;
}

struct binning plan_binning(const struct histogram *histogram) {
    struct binning binning = {histogram, histogram->items.dtypes[HISTOGRAM_INPUT], false,
                              HISTOGRAM_ELEMENT_COST_BYTES};
    if (histogram->rule == BIN_BY_SCALING && binning.dtype != OPSIFT_FLOAT64)
        binning.dtype = OPSIFT_FLOAT32;
    if (!histogram->edges)
        return binning;
    binning.has_even_edges = binning.dtype == OPSIFT_FLOAT64
                                 ? are_edges_even(scale_of(histogram), OPSIFT_FLOAT64)
                                 : are_edges_even(scale_of(histogram), OPSIFT_FLOAT32);
    const int64_t steps = binning.has_even_edges ? 1 : bit_length((uint64_t)histogram->bins);
    binning.element_cost += steps * HISTOGRAM_SEARCH_STEP_COST_BYTES;
    return binning;
}

uint64_t find_bins(const struct binning *binning, struct range batch, uint32_t *bins) {
    _Alignas(CACHE_LINE) char buffer[HISTOGRAM_BATCH_ELEMENTS * sizeof(double)];
    const struct histogram *const histogram = binning->histogram;
    const char *const elements =
        read_items(&histogram->items, HISTOGRAM_INPUT, binning->dtype, batch, buffer);
    if (histogram->rule == BIN_IS_VALUE)
        return clamp_values(bins, elements, length_of(batch), (uint32_t)histogram->bins,
                            dtype_width(binning->dtype));
    if (binning->dtype == OPSIFT_FLOAT64)
        bin_floats(binning, bins, elements, length_of(batch), OPSIFT_FLOAT64);
    else
        bin_floats(binning, bins, elements, length_of(batch), OPSIFT_FLOAT32);
    return 0;
}
