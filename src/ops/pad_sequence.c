#include "ops/pieces.h"

struct padding {
    const opsift_tensor *sequences;
    int64_t count;
    opsift_side side;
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

/* Finds the longest, and checks that each can be copied to the output. */
static opsift_status survey(struct call *call, struct padding *padding) {
    struct view first, sequence;
    TRY(call_view(call, "a sequence", &padding->sequences[0], &first));
    int64_t longest = 0;
    for (int64_t i = 0; i < padding->count; i++) {
        TRY(call_view(call, "a sequence", &padding->sequences[i], &sequence));
        TRY(call_use_device(call, &sequence));
        if (sequence.ndim == 0 || sequence.ndim == OPSIFT_MAX_DIMS)
            return FAIL(call, VALUE, "sequence %" PRId64 " has %d dimensions", i, sequence.ndim);
        first.shape[0] = sequence.shape[0];
        if (!view_broadcasts_to(&sequence, &first))
            return FAIL(call, VALUE, "sequence %" PRId64 " has shape %s, which does not fit %s", i,
                        SHAPE_OF(&sequence), SHAPE_OF(&first));
        TRY(check_castable(call, sequence.dtype, first.dtype));
        longest = max64(longest, sequence.shape[0]);
    }
    view_start_like(&padding->out, "out", first.dtype, &first);
    padding->out.shape[0] = longest;
    view_insert(&padding->out, 1, padding->count, 0);
    return OPSIFT_OK;
}

struct sequence {
    struct view view; /* with the output's trailing shape */
    struct piece data, rest;
    bool is_piece;
};

static opsift_status take_sequence(const struct call *call, const struct padding *padding,
                                   const struct view *column, int64_t i,
                                   struct sequence *sequence) {
    struct view given, shape;
    TRY(call_view(call, "a sequence", &padding->sequences[i], &given));
    const int64_t length = given.shape[0], missing = column->shape[0] - length;
    view_copy(&shape, column);
    shape.shape[0] = length;
    view_expand(&sequence->view, &given, &shape);
    const bool pads_left = padding->side == OPSIFT_LEFT;
    sequence->rest = sequence->data =
        (struct piece){.offset = i * view_byte_stride(&padding->out, 1),
                       .first_row = pads_left ? missing : 0,
                       .rows = length,
                       .cols = count_in_dims(column, 1, column->ndim)};
    sequence->rest.first_row = pads_left ? 0 : length;
    sequence->rest.rows = missing;
    sequence->is_piece = view_as_plane(&sequence->view, 1, &sequence->data.from);
    return OPSIFT_OK;
}

/* For strides that make no matrix. */
static opsift_status copy_singly(struct call *call, const struct padding *padding, int64_t i,
                                 const struct sequence *sequence) {
    struct view place;
    place_in_output(padding, i, sequence->data.first_row, sequence->data.rows, &place);
    TRY(copy_view(call, &place, &sequence->view));
    place_in_output(padding, i, sequence->rest.first_row, sequence->rest.rows, &place);
    return copy_view(call, &place, &padding->value.view);
}

static opsift_status fill_output(struct call *call, const struct padding *padding) {
    struct view column;
    struct sequence sequence;
    struct join join;
    place_in_output(padding, 0, 0, padding->out.shape[0], &column);
    TRY(join_start(call, &join, 2 * padding->count));
    const bool out_is_plane = view_as_plane(&column, 1, &join.to);
    join.padding = padding->value.bytes;
    if (abs64(padding->out.strides[1]) < abs64(padding->out.strides[0]))
        join.shared_rows = padding->out.shape[0];
    const bool is_private = call_is_private(call, &padding->out);
    bool has_leftovers = false;
    for (int64_t i = 0; i < padding->count; i++) {
        TRY(take_sequence(call, padding, &column, i, &sequence));
        if (!is_private)
            TRY(call_check_apart(call, &padding->out, &sequence.view));
        if (out_is_plane && sequence.is_piece) {
            join_add(&join, sequence.data);
            join_add(&join, sequence.rest);
        } else {
            has_leftovers = true;
        }
    }
    TRY(join_run(call, &join));
    for (int64_t i = 0; has_leftovers && i < padding->count; i++) {
        TRY(take_sequence(call, padding, &column, i, &sequence));
        if (!out_is_plane || !sequence.is_piece)
            TRY(copy_singly(call, padding, i, &sequence));
    }
    return OPSIFT_OK;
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
