#include "ops/layout/pieces.h"

struct padding {
    const opsift_tensor *sequences;
    int64_t count;
    opsift_side side;
    bool are_plain;  /* row-major, not empty, and of one dtype and trailing shape */
    struct view out; /* (time, batch, ...) */
    struct value value;
};

/* The rows of the output that a sequence of `length` fills, in its place in the batch. */
static void place_in_output(const struct padding *padding, int64_t i, int64_t first_row,
                            int64_t length, struct view *place) {
    view_copy(place, &padding->out);
    view_narrow(place, 0, first_row, length);
    view_narrow(place, 1, i, 1);
    view_remove(place, 1);
}

static opsift_status check_sequence(struct call *call, const struct padding *padding, int64_t i,
                                    struct view *first) {
    struct view sequence;
    TRY(call_item_view(call, "sequence", padding->sequences, i, &sequence));
    TRY(call_use_device(call, &sequence));
    if (sequence.ndim == 0 || sequence.ndim == OPSIFT_MAX_DIMS)
        return FAIL(call, VALUE, "sequence %" PRId64 " has %d dimensions", i, sequence.ndim);
    first->shape[0] = sequence.shape[0];
    if (!view_broadcasts_to(&sequence, first))
        return FAIL(call, VALUE, "sequence %" PRId64 " has shape %s, which does not fit %s", i,
                    SHAPE_OF(&sequence), SHAPE_OF(first));
    return check_castable(call, sequence.dtype, first->dtype);
}

/* Finds the longest, and checks that each can be copied to the output. */
static opsift_status survey(struct call *call, struct padding *padding) {
    struct view first;
    TRY(call_item_view(call, "sequence", padding->sequences, 0, &first));
    int64_t longest = 0;
    padding->are_plain = true;
    for (int64_t i = 0; i < padding->count; i++) {
        padding->are_plain = padding->are_plain && is_plain_like(&padding->sequences[i], &first, 0);
        if (i == 0 || !padding->are_plain)
            TRY(check_sequence(call, padding, i, &first));
        longest = max64(longest, padding->sequences[i].shape[0]);
    }
    view_start_like(&padding->out, "out", first.dtype, &first);
    padding->out.shape[0] = longest;
    view_insert(&padding->out, 1, padding->count, 0);
    return OPSIFT_OK;
}

/* Where a sequence goes, and where its padding does. */
struct rows {
    struct piece data, rest;
};

INLINE struct rows rows_of(const struct padding *padding, int64_t i, int64_t cols) {
    const int64_t length = padding->sequences[i].shape[0], missing = padding->out.shape[0] - length;
    const int64_t offset = i * view_byte_stride(&padding->out, 1);
    const bool pads_left = padding->side == OPSIFT_LEFT;
    return (struct rows){
        {.offset = offset, .first_row = pads_left ? missing : 0, .rows = length, .cols = cols},
        {.offset = offset, .first_row = pads_left ? 0 : length, .rows = missing, .cols = cols}};
}

/* Sequence `i`, broadcast to the `place` that it fills. */
static opsift_status view_sequence(const struct call *call, const struct padding *padding,
                                   int64_t i, struct view *sequence, struct view *place) {
    struct view given;
    TRY(call_item_view(call, "sequence", padding->sequences, i, &given));
    place_in_output(padding, i, rows_of(padding, i, 0).data.first_row, given.shape[0], place);
    view_expand(sequence, &given, place);
    return OPSIFT_OK;
}

/* The sequences whose strides make no matrix. */
static opsift_status copy_leftovers(struct call *call, const struct padding *padding,
                                    bool out_is_plane) {
    for (int64_t i = 0; i < padding->count; i++) {
        struct view sequence, place;
        struct plane unused;
        TRY(view_sequence(call, padding, i, &sequence, &place));
        if (out_is_plane && view_as_plane(&sequence, 1, &unused))
            continue;
        TRY(copy_view(call, &place, &sequence));
        const struct piece rest = rows_of(padding, i, 0).rest;
        place_in_output(padding, i, rest.first_row, rest.rows, &place);
        TRY(copy_view(call, &place, &padding->value.view));
    }
    return OPSIFT_OK;
}

static opsift_status fill_output(struct call *call, const struct padding *padding) {
    const struct view *const out = &padding->out;
    struct view sequence, place;
    struct join join;
    place_in_output(padding, 0, 0, out->shape[0], &place);
    TRY(join_start(call, &join, 2 * padding->count));
    const bool out_is_plane = view_as_plane(&place, 1, &join.to);
    join.padding = padding->value.bytes;
    if (abs64(out->strides[1]) < abs64(out->strides[0]))
        join.shared_rows = out->shape[0];
    const struct span avoided = span_to_avoid(call, out);
    const int64_t cols = count_in_dims(out, 2, out->ndim), width = view_width(out);
    /* Narrow columns of padding are slow to store, and all of it at once is not. */
    const bool pads_first = join.shared_rows > 0 && cols * width < CACHE_LINE;
    bool has_leftovers = false;
    for (int64_t i = 0; i < padding->count; i++) {
        struct rows rows = rows_of(padding, i, cols);
        rows.data.from =
            (struct plane){padding->sequences[i].data, cols * width, width, out->dtype};
        bool is_piece = out_is_plane;
        if (!padding->are_plain ||
            reaches_into(avoided, rows.data.from.data, rows.data.rows * cols * width)) {
            TRY(view_sequence(call, padding, i, &sequence, &place));
            TRY(call_check_apart(call, out, &sequence));
            is_piece = out_is_plane && view_as_plane(&sequence, 1, &rows.data.from);
        }
        if (is_piece) {
            join_add(&join, rows.data);
            if (!pads_first)
                join_add(&join, rows.rest);
        }
        has_leftovers |= !is_piece;
    }
    if (pads_first)
        TRY(copy_view(call, out, &padding->value.view));
    TRY(join_run(call, &join));
    return has_leftovers ? copy_leftovers(call, padding, out_is_plane) : OPSIFT_OK;
}

static opsift_status pad_sequence(struct call *call, struct padding *padding, bool batch_first,
                                  const opsift_tensor *value, opsift_tensor *out_tensor) {
    struct view *const out = &padding->out;
    TRY(check_list(call, padding->sequences, padding->count, 1));
    if (padding->side != OPSIFT_RIGHT && padding->side != OPSIFT_LEFT)
        return FAIL(call, PARAMETER, "side is not valid: %d", (int)padding->side);
    TRY(survey(call, padding));
    value_zero(&padding->value, out->dtype);
    if (value)
        TRY(call_value(call, "padding", value, out->dtype, &padding->value));
    view_transpose(out, 0, batch_first);
    layout_row_major(out);
    TRY(call_output(call, out_tensor, out));
    view_transpose(out, 0, batch_first);
    return view_count(out) > 0 ? fill_output(call, padding) : OPSIFT_OK;
}

opsift_status opsift_pad_sequence(const opsift_context *context, const opsift_tensor *sequences,
                                  int64_t count, bool batch_first, const opsift_tensor *padding,
                                  opsift_side side, opsift_tensor *out) {
    struct call call;
    struct padding job;
    call_begin(&call, context, "pad_sequence");
    job.sequences = sequences;
    job.count = count;
    job.side = side;
    return call_end(&call, pad_sequence(&call, &job, batch_first, padding, out));
}
