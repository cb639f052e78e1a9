#include "support/picks.h"

#include <inttypes.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 128 };

array *read_picks(trial *t, const array *input, const array *picks) {
    array *result = new_array(&t->memory, input->dtype, picks->shape);
    for (int64_t i = 0; i < picks->count; i++)
        assign(result, i, input, int64s(picks)[i]);
    return result;
}

array *write_picks(trial *t, const array *target, const array *picks, const array *values) {
    array *result = cast_array(&t->memory, target, target->dtype);
    if (!same_shape(values->shape, picks->shape))
        values = broadcast_array(&t->memory, values, picks->shape);
    for (int64_t i = 0; i < picks->count; i++)
        assign(result, int64s(picks)[i], values, i);
    return result;
}

array *write_picks_in_place(trial *t, const operand *target, const array *picks,
                            const array *values) {
    const array *contents = target->contents;
    int64_t width = (int64_t)contents->width;
    array *offsets = new_array(&t->memory, OPSIFT_INT64, contents->shape);
    cursor at = {.shape = &contents->shape,
                 .strides = target->layout.strides,
                 .offset = ((uint8_t *)target->view.data - target->block.data) / width};
    for (int64_t i = 0; i < offsets->count; i++, advance(&at))
        int64s(offsets)[i] = at.offset;
    array memory = {.dtype = contents->dtype, .width = contents->width};
    memory.bytes = target->block.data;
    memory.count = (target->block.pages + target->block.page_bytes - memory.bytes) / width;
    memory.shape = SHAPE(memory.count);
    return read_picks(t, write_picks(t, &memory, read_picks(t, offsets, picks), values), offsets);
}

array *pick_slices(trial *t, split rows, const array *slices, shape of) {
    array *picks = new_array(&t->memory, OPSIFT_INT64, of);
    int64_t *next = int64s(picks);
    for (int64_t outer = 0; outer < rows.outer; outer++)
        for (int64_t i = 0; i < slices->count; i++)
            for (int64_t inner = 0; inner < rows.inner; inner++)
                *next++ = (outer * rows.size + int64s(slices)[i]) * rows.inner + inner;
    return picks;
}

array *true_positions(trial *t, const array *mask) {
    array *positions = new_array(&t->memory, OPSIFT_INT64, SHAPE(mask->count));
    positions->count = 0;
    for (int64_t i = 0; i < mask->count; i++)
        if (mask->bytes[i])
            int64s(positions)[positions->count++] = i;
    positions->shape = SHAPE(positions->count);
    return positions;
}

opsift_dtype draw_index_dtype(trial *t) {
    return one_in(t->choices, 3) ? OPSIFT_INT32 : OPSIFT_INT64;
}

static array *draw_entries(trial *t, opsift_dtype dtype, shape of, axis along) {
    array *entries = new_array(&t->memory, dtype, of);
    choices bulk = choices_for_bulk(t->choices);
    bool consecutive = one_in(t->choices, 6);
    int64_t step = one_in(t->choices, 5) ? along.size / 3 + 1 : 1;
    for (int64_t i = 0; i < entries->count; i++) {
        int64_t entry =
            consecutive ? i % along.size : choose_below(&bulk, along.size) / step * step;
        entry -= along.takes_negatives && one_in(&bulk, 2) ? along.size : 0;
        store_bits(element_at(entries, i), entries->width, (uint64_t)entry);
    }
    return entries;
}

static array *wrapped(trial *t, const array *entries, int64_t size) {
    array *positions = new_array(&t->memory, OPSIFT_INT64, entries->shape);
    for (int64_t i = 0; i < entries->count; i++) {
        int32_t entry = (int32_t)load_bits(element_at(entries, i), entries->width);
        int64s(positions)[i] = entry < 0 ? entry + size : entry;
    }
    return positions;
}

static const char *spoil(trial *t, array *entries, axis along) {
    bool is_wide = entries->dtype == OPSIFT_INT64;
    const int64_t bad_entries[] = {
        along.size,
        along.takes_negatives ? -along.size - 1 : -1,
        is_wide ? INT64_MAX : INT32_MAX,
        is_wide ? INT64_MIN : INT32_MIN,
        is_wide ? (int64_t)1 << 32 : along.size + 1, /* in bounds if read as 32 bits */
    };
    int64_t bad = bad_entries[choose_below(t->choices, COUNT_OF(bad_entries))];
    int64_t victim =
        one_in(t->choices, 3) ? entries->count - 1 : choose_below(t->choices, entries->count);
    store_bits(element_at(entries, victim), entries->width, (uint64_t)bad);
    char *expected_error = arena_allocate(&t->memory, MESSAGE_BYTES);
    snprintf(expected_error, MESSAGE_BYTES,
             "index %" PRId64 " is out of bounds for dimension %d with size %" PRId64, bad,
             along.dim, along.size);
    return expected_error;
}

int64_t draw_index_count(trial *t, int64_t size) {
    return size > 0 ? choose_between(t->choices, 0, one_in(t->choices, 4) ? 4 : 2 * size) : 0;
}

drawn_index draw_indices(trial *t, opsift_dtype dtype, shape of, axis along, bool may_be_bad) {
    array *entries = draw_entries(t, dtype, of, along);
    bool is_plain_random_case = t->plan.injects == NO_FAULTS && t->plan.max_elements > 0;
    drawn_index index = {0};
    if (may_be_bad && is_plain_random_case && entries->count > 0 && one_in(t->choices, 8)) {
        index.positions = wrapped(t, entries, along.size);
        index.expected_error = spoil(t, entries, along);
        index.tensor = input_in_any_layout(t, "index", entries);
        return index;
    }
    layout placement = choose_layout(t->choices, of);
    maybe_overlap_elements(t->choices, of, &placement);
    index.tensor = add_input(t, "index", entries, placement);
    index.positions = wrapped(t, entries, along.size);
    return index;
}

drawn_index draw_index_within(trial *t, shape whole, int dim) {
    shape of = whole;
    for (int other = 0; other < of.ndim; other++)
        if (of.sizes[other] > 1 && one_in(t->choices, 4))
            of.sizes[other] = choose_between(t->choices, 1, of.sizes[other]);
    int64_t size = split_at(whole, dim).size;
    of.sizes[dim] = draw_index_count(t, size);
    if (of.ndim == 0 && one_in(t->choices, 2))
        of.ndim = 1;
    return draw_indices(t, draw_index_dtype(t), of, (axis){dim, size, false}, true);
}

array *pick_elements(trial *t, shape whole, int dim, const array *index) {
    int64_t strides[OPSIFT_MAX_DIMS] = {0};
    dense_strides(whole, NULL, strides);
    int64_t step = 0;
    if (dim >= 0) {
        step = strides[dim];
        strides[dim] = 0;
    }
    array *picks = new_array(&t->memory, OPSIFT_INT64, index->shape);
    cursor at = {.shape = &index->shape, .strides = strides};
    for (int64_t i = 0; i < picks->count; i++, advance(&at))
        int64s(picks)[i] = at.offset + int64s(index)[i] * step;
    return picks;
}
