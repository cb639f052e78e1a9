/* pack_padded_sequence and its inverse, pad_packed_sequence.
 *
 * The padded form has the shape (time, batch, ...), with the longest sequence first. The packed
 * form lists, for one time step after another, only the rows of the sequences that have not ended:
 *
 *     sequences    a0 a1 a2,  b0 b1,  c0
 *     packed       a0 b0 c0   a1 b1   a2
 *     batch sizes  3          2       1
 */
#include "ops/layout/pieces.h"
#include "ops/layout/sorted_counts.h"

/* Consecutive time steps that have the same batch size. */
struct step_run {
    int64_t first_step, steps, batch, first_row;
};

struct packing {
    const struct view *padded;             /* (time, batch, ...) */
    const struct view *packed;             /* (rows, ...) */
    const struct value *padding;           /* NULL when packing */
    struct plane step_plane, packed_plane; /* one padded step, and all packed rows */
    bool has_planes;                       /* their strides let both be seen as matrices */
    struct join join;
};

static opsift_status copy_run(struct call *call, const struct packing *packing,
                              struct step_run run) {
    struct view padded, packed;
    view_copy(&padded, packing->padded);
    view_narrow(&padded, 0, run.first_step, run.steps);
    padded.shape[1] = run.batch;
    view_copy(&packed, packing->packed);
    view_narrow(&packed, 0, run.first_row, run.batch);
    view_insert(&packed, 0, run.steps, run.batch * packed.strides[0]);
    if (!packing->padding)
        return copy_view(call, &packed, &padded);
    TRY(copy_view(call, &padded, &packed));
    view_narrow(&padded, 1, run.batch, packing->padded->shape[1] - run.batch);
    return copy_view(call, &padded, &packing->padding->view);
}

static void add_run_to_join(struct packing *packing, struct step_run run) {
    const int64_t cols = count_in_dims(packing->packed, 1, packing->packed->ndim);
    for (int64_t step = 0; step < run.steps; step++) {
        const int64_t padded = (run.first_step + step) * view_byte_stride(packing->padded, 0);
        const int64_t packed =
            (run.first_row + step * run.batch) * packing->packed_plane.row_stride;
        struct piece piece = {.from =
                                  packing->padding ? packing->packed_plane : packing->step_plane,
                              .offset = packing->padding ? padded : packed,
                              .rows = run.batch,
                              .cols = cols};
        piece.from.data += packing->padding ? packed : padded;
        join_add(&packing->join, piece);
        if (packing->padding)
            join_add(&packing->join, (struct piece){.offset = padded,
                                                    .first_row = run.batch,
                                                    .rows = packing->padded->shape[1] - run.batch,
                                                    .cols = cols});
    }
}

/* A run of at least this many steps is moved by a strided copy of its own. Shorter ones add a piece
 * for each step to the join, which takes only what can be seen as matrices. */
static int64_t fewest_steps_for_copy(const struct call *call, const struct packing *packing) {
    if (!packing->has_planes)
        return 0;
    const int64_t row_bytes =
        count_in_dims(packing->packed, 1, packing->packed->ndim) * view_width(packing->packed);
    return kernels_for(call)->costs.fewest_pieces_for_copy(packing->padded->shape[1], row_bytes);
}

/* Moves the rows in either direction. In unpacking, steps past the last batch size are all
 * padding. */
static opsift_status move_rows(struct call *call, struct packing *packing,
                               const struct sorted_counts *batch_sizes) {
    if (view_count(packing->padded) == 0)
        return OPSIFT_OK;
    struct view step;
    view_copy(&step, packing->padded);
    view_remove(&step, 0);
    packing->has_planes = view_as_plane(&step, 1, &packing->step_plane) &&
                          view_as_plane(packing->packed, 1, &packing->packed_plane);
    const int64_t steps = packing->padding ? packing->padded->shape[0] : batch_sizes->length;
    const int64_t long_run = fewest_steps_for_copy(call, packing);
    const int64_t most_runs = batch_sizes->run_count + 1;
    const int64_t joined_steps = long_run > steps ? steps : min64(steps, long_run * most_runs);
    TRY(join_start(call, &packing->join, joined_steps * (packing->padding ? 2 : 1)));
    packing->join.to = packing->padding ? packing->step_plane : packing->packed_plane;
    packing->join.padding = packing->padding ? packing->padding->bytes : NULL;

    struct step_run run = {0};
    for (int64_t i = 0; run.first_step < steps; i++) {
        const struct count_run sizes =
            i < batch_sizes->run_count ? batch_sizes->runs[i] : (struct count_run){0, steps};
        run.batch = sizes.value;
        run.steps = sizes.end - run.first_step;
        if (run.steps >= long_run)
            TRY(copy_run(call, packing, run));
        else
            add_run_to_join(packing, run);
        run.first_step += run.steps;
        run.first_row += run.steps * run.batch;
    }
    return join_run(call, &packing->join);
}

static opsift_status pack(struct call *call, const opsift_tensor *input_tensor,
                          const opsift_tensor *lengths_tensor, bool batch_first,
                          opsift_tensor *data_tensor, opsift_tensor *batch_sizes_tensor) {
    struct view input, lengths, data, batch_sizes;
    struct sorted_counts counts;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(call_host_input(call, "lengths", lengths_tensor, &lengths));
    if (view_count(&input) == 0)
        return FAIL(call, VALUE, "input is empty: its shape is %s", SHAPE_OF(&input));
    if (input.ndim < 2)
        return FAIL(call, INDEX, "input needs a time and a batch dimension, but has shape %s",
                    SHAPE_OF(&input));
    if (batch_first)
        view_transpose(&input, 0, 1);
    TRY(read_sorted_counts(call, &lengths, &counts));
    if (counts.length != input.shape[1])
        return FAIL(call, VALUE, "there are %" PRId64 " lengths for %" PRId64 " sequences",
                    counts.length, input.shape[1]);
    if (counts.largest > input.shape[0])
        return FAIL(call, VALUE, "lengths holds %" PRId64 ", but input has %" PRId64 " time steps",
                    counts.largest, input.shape[0]);

    view_start(&data, "data", NULL, input.dtype);
    view_append(&data, counts.sum, 0);
    view_append_dims(&data, &input, 2, input.ndim);
    layout_row_major(&data);
    start_result(&batch_sizes, "batch_sizes", OPSIFT_INT64, 1, &counts.largest);
    TRY(call_output(call, data_tensor, &data));
    TRY(call_host_output(call, batch_sizes_tensor, &batch_sizes));
    conjugate_counts(&counts);
    TRY(move_rows(call, &(struct packing){.padded = &input, .packed = &data}, &counts));
    store_sorted_counts(&counts, &batch_sizes);
    return OPSIFT_OK;
}

opsift_status opsift_pack_padded_sequence(const opsift_context *context, const opsift_tensor *input,
                                          const opsift_tensor *lengths, bool batch_first,
                                          opsift_tensor *data, opsift_tensor *batch_sizes) {
    struct call call;
    call_begin(&call, context, "pack_padded_sequence");
    return call_end(&call, pack(&call, input, lengths, batch_first, data, batch_sizes));
}

static opsift_status check_unpackable(const struct call *call, const struct view *data,
                                      const struct sorted_counts *batch_sizes,
                                      int64_t total_length) {
    if (data->ndim < 1 || data->ndim == OPSIFT_MAX_DIMS)
        return FAIL(call, VALUE, "data cannot have %d dimensions", data->ndim);
    if (batch_sizes->sum > data->shape[0])
        return FAIL(call, VALUE,
                    "batch_sizes adds up to %" PRId64 ", but data has %" PRId64 " rows",
                    batch_sizes->sum, data->shape[0]);
    if (total_length > 0 && total_length < batch_sizes->length)
        return FAIL(call, VALUE, "total_length is %" PRId64 ", but there are %" PRId64 " steps",
                    total_length, batch_sizes->length);
    return OPSIFT_OK;
}

static opsift_status unpack(struct call *call, const opsift_tensor *data_tensor,
                            const opsift_tensor *batch_sizes_tensor, bool batch_first,
                            const opsift_tensor *padding_tensor, int64_t total_length,
                            opsift_tensor *out_tensor, opsift_tensor *lengths_tensor) {
    struct view data, batch_sizes, out, lengths;
    struct sorted_counts counts;
    struct value padding;
    TRY(call_input(call, "data", data_tensor, &data));
    TRY(call_host_input(call, "batch_sizes", batch_sizes_tensor, &batch_sizes));
    TRY(read_sorted_counts(call, &batch_sizes, &counts));
    TRY(check_unpackable(call, &data, &counts, total_length));
    value_zero(&padding, data.dtype);
    if (padding_tensor)
        TRY(call_value(call, "padding", padding_tensor, data.dtype, &padding));

    view_start(&out, "out", NULL, data.dtype);
    view_append(&out, max64(total_length, counts.length), 0);
    view_append(&out, counts.largest, 0);
    view_append_dims(&out, &data, 1, data.ndim);
    layout_row_major(&out);
    view_transpose(&out, 0, batch_first);
    TRY(call_output(call, out_tensor, &out));
    view_transpose(&out, 0, batch_first);
    start_result(&lengths, "lengths", OPSIFT_INT64, 1, &counts.largest);
    if (lengths_tensor)
        TRY(call_host_output(call, lengths_tensor, &lengths));
    TRY(move_rows(call, &(struct packing){.padded = &out, .packed = &data, .padding = &padding},
                  &counts));
    conjugate_counts(&counts);
    if (lengths_tensor)
        store_sorted_counts(&counts, &lengths);
    return OPSIFT_OK;
}

opsift_status opsift_pad_packed_sequence(const opsift_context *context, const opsift_tensor *data,
                                         const opsift_tensor *batch_sizes, bool batch_first,
                                         const opsift_tensor *padding, int64_t total_length,
                                         opsift_tensor *out, opsift_tensor *lengths) {
    struct call call;
    call_begin(&call, context, "pad_packed_sequence");
    return call_end(
        &call, unpack(&call, data, batch_sizes, batch_first, padding, total_length, out, lengths));
}
