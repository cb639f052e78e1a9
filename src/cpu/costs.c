#include "cpu/costs.h"

#include "cpu/tuning/operators.h"

bool cpu_prefers_fill_by_mask(const struct slice_fill *fill) {
    if (fill->elements < INDEX_FILL_MASK_FEWEST_ELEMENTS)
        return false;
    /* Along the innermost dimension a scatter stores single elements, and `where` whole vectors. */
    if (fill->slice_stride == fill->width) {
        const int64_t scatter_bytes = fill->indices * INDEX_FILL_STORE_COST_BYTES *
                                      (fill->in_place ? 1 : INDEX_FILL_OUT_OF_PLACE_FACTOR);
        return scatter_bytes >= fill->slices * fill->width;
    }
    return !fill->in_place && fill->slice_stride >= INDEX_FILL_LONG_RUN_BYTES &&
           fill->indices >= fill->slices / INDEX_FILL_SLICES_PER_FILLED;
}

int64_t cpu_fewest_pieces_for_copy(int64_t rows, int64_t row_bytes) {
    const bool is_small = row_bytes < CACHE_LINE || rows * row_bytes < PACK_SMALL_PIECE_BYTES;
    return is_small ? PACK_COPY_FEWEST_PIECES : INT64_MAX;
}

bool cpu_prefers_repeat_by_index(const struct repetition *repetition) {
    const struct survey *const counts = repetition->counts;
    return repetition->rows >= REPEAT_BY_INDEX_FEWEST_ROWS && repetition->item_bytes <= MAX_WIDTH &&
           counts->total <= counts->length * REPEAT_BY_INDEX_LONGEST_MEAN_RUN;
}

bool cpu_prefers_copy_to_check(int64_t target_bytes, int64_t index_bytes) {
    return index_bytes >= ACCUMULATE_COPY_LEAST_INDEX_BYTES &&
           index_bytes / ACCUMULATE_COPY_COST_FACTOR >= target_bytes;
}
