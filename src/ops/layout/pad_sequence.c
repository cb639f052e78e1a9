/* pad_sequence: stacks sequences of different lengths, and fills each up to the longest. A sequence
 * and its padding are two pieces of one `join`. Sequences whose strides cannot be seen as a matrix
 * are the leftovers, and get strided copies afterwards. */
#include "ops/layout/pieces.h"

struct padded_batch {
    const opsift_tensor *sequences;
    int64_t count;
    opsift_side side;
    bool are_uniform; /* row-major, not empty, and of one dtype and trailing shape */
    struct view out;  /* (time, batch, ...) */
    struct value value;
};

/* The rows of the output that a sequence of `length` fills, in its place in the batch. */
static void place_in_output(const struct padded_batch *batch, int64_t i, int64_t first_row,
                            int64_t length, struct view *place) {
    view_copy(place, &batch->out);
    view_narrow(place, 0, first_row, length);
    view_narrow(place, 1, i, 1);
    view_remove(place, 1);
}

static opsift_status check_sequence(struct call *call, const struct padded_batch *batch, int64_t i,
                                    struct view *first) {
    struct view sequence;
    TRY(call_item_view(call, "sequence", batch->sequences, i, &sequence));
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
static opsift_status check_sequences(struct call *call, struct padded_batch *batch) {
    struct view first;
    TRY(call_item_view(call, "sequence", batch->sequences, 0, &first));
    int64_t longest = 0;
    batch->are_uniform = true;
    for (int64_t i = 0; i < batch->count; i++) {
        batch->are_uniform =
            batch->are_uniform && is_row_major_like(&batch->sequences[i], &first, 0);
        if (i == 0 || !batch->are_uniform)
            TRY(check_sequence(call, batch, i, &first));
        longest = max64(longest, batch->sequences[i].shape[0]);
    }
    view_start_like(&batch->out, "out", first.dtype, &first);
    batch->out.shape[0] = longest;
    view_insert(&batch->out, 1, batch->count, 0);
    return OPSIFT_OK;
}

/* Where a sequence goes, and where its padding does. */
struct sequence_pieces {
    struct piece data, padding;
};

INLINE struct sequence_pieces pieces_of(const struct padded_batch *batch, int64_t i, int64_t cols) {
    const int64_t length = batch->sequences[i].shape[0], missing = batch->out.shape[0] - length;
    const int64_t offset = i * view_byte_stride(&batch->out, 1);
    const bool pads_left = batch->side == OPSIFT_LEFT;
    return (struct sequence_pieces){
        {.offset = offset, .first_row = pads_left ? missing : 0, .rows = length, .cols = cols},
        {.offset = offset, .first_row = pads_left ? 0 : length, .rows = missing, .cols = cols}};
}

/* Sequence `i`, broadcast to the `place` that it fills. */
static opsift_status view_sequence(const struct call *call, const struct padded_batch *batch,
                                   int64_t i, struct view *sequence, struct view *place) {
    struct view given;
    TRY(call_item_view(call, "sequence", batch->sequences, i, &given));
    place_in_output(batch, i, pieces_of(batch, i, 0).data.first_row, given.shape[0], place);
    view_expand(sequence, &given, place);
    return OPSIFT_OK;
}

/* Copies and pads the sequences that did not become pieces. */
static opsift_status copy_leftovers(struct call *call, const struct padded_batch *batch,
                                    bool out_is_plane) {
    for (int64_t i = 0; i < batch->count; i++) {
        struct view sequence, place;
        struct plane unused;
        TRY(view_sequence(call, batch, i, &sequence, &place));
        if (out_is_plane && view_as_plane(&sequence, 1, &unused))
            continue;
        TRY(copy_view(call, &place, &sequence));
        const struct piece padding = pieces_of(batch, i, 0).padding;
        place_in_output(batch, i, padding.first_row, padding.rows, &place);
        TRY(copy_view(call, &place, &batch->value.view));
    }
    return OPSIFT_OK;
}

static opsift_status fill_output(struct call *call, const struct padded_batch *batch) {
    const struct view *const out = &batch->out;
    struct view sequence, place;
    struct join join;
    place_in_output(batch, 0, 0, out->shape[0], &place);
    TRY(join_start(call, &join, 2 * batch->count));
    const bool out_is_plane = view_as_plane(&place, 1, &join.to);
    join.padding = batch->value.bytes;
    if (abs64(out->strides[1]) < abs64(out->strides[0]))
        join.shared_rows = out->shape[0];
    const struct span avoided = span_to_avoid(call, out);
    const int64_t cols = count_in_dims(out, 2, out->ndim), width = view_width(out);
    /* Padding in narrow columns is slow to store. It is faster to fill the whole output first. */
    const bool pads_first = join.shared_rows > 0 && cols * width < CACHE_LINE;
    bool has_leftovers = false;
    for (int64_t i = 0; i < batch->count; i++) {
        struct sequence_pieces pieces = pieces_of(batch, i, cols);
        pieces.data.from =
            (struct plane){batch->sequences[i].data, cols * width, width, out->dtype};
        bool is_piece = out_is_plane;
        if (!batch->are_uniform ||
            reaches_into(avoided, pieces.data.from.data, pieces.data.rows * cols * width)) {
            TRY(view_sequence(call, batch, i, &sequence, &place));
            TRY(call_check_apart(call, out, &sequence));
            is_piece = out_is_plane && view_as_plane(&sequence, 1, &pieces.data.from);
        }
        if (is_piece) {
            join_add(&join, pieces.data);
            if (!pads_first)
                join_add(&join, pieces.padding);
        }
        has_leftovers |= !is_piece;
    }
    if (pads_first)
        TRY(copy_view(call, out, &batch->value.view));
    TRY(join_run(call, &join));
    return has_leftovers ? copy_leftovers(call, batch, out_is_plane) : OPSIFT_OK;
}

static opsift_status pad_sequence(struct call *call, struct padded_batch *batch, bool batch_first,
                                  const opsift_tensor *value, opsift_tensor *out_tensor) {
    struct view *const out = &batch->out;
    TRY(check_list(call, batch->sequences, batch->count, 1));
    if (batch->side != OPSIFT_RIGHT && batch->side != OPSIFT_LEFT)
        return FAIL(call, PARAMETER, "side is not valid: %d", (int)batch->side);
    TRY(check_sequences(call, batch));
    value_zero(&batch->value, out->dtype);
    if (value)
        TRY(call_value(call, "padding", value, out->dtype, &batch->value));
    view_transpose(out, 0, batch_first);
    layout_row_major(out);
    TRY(call_output(call, out_tensor, out));
    view_transpose(out, 0, batch_first);
    return view_count(out) > 0 ? fill_output(call, batch) : OPSIFT_OK;
}

opsift_status opsift_pad_sequence(const opsift_context *context, const opsift_tensor *sequences,
                                  int64_t count, bool batch_first, const opsift_tensor *padding,
                                  opsift_side side, opsift_tensor *out) {
    struct call call;
    struct padded_batch batch;
    call_begin(&call, context, "pad_sequence");
    batch.sequences = sequences;
    batch.count = count;
    batch.side = side;
    return call_end(&call, pad_sequence(&call, &batch, batch_first, padding, out));
}
