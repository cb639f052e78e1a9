/* pack_padded_sequence and its inverse. */
#include "ops/layout/pieces.h"
#include "ops/layout/staircase.h"

/* Consecutive time steps that have the same batch size. */
struct run {
    int64_t first_step, steps, batch, first_row;
};

struct packing {
    const struct view *padded;   /* (time, batch, ...) */
    const struct view *packed;   /* (rows, ...) */
    const struct value *padding; /* NULL when packing */
    struct plane step_plane, packed_plane;
    bool has_planes;
    struct join join;
};

static opsift_status copy_run(struct call *call, const struct packing *packing, struct run run) {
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

static void add_run(struct packing *packing, struct run run) {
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

/* Steps past the last batch size are all padding. */
static opsift_status move_rows(struct call *call, struct packing *packing,
                               const struct staircase *batch_sizes) {
    if (view_count(packing->padded) == 0)
        return OPSIFT_OK;
    struct view step;
    view_copy(&step, packing->padded);
    view_remove(&step, 0);
    packing->has_planes = view_as_plane(&step, 1, &packing->step_plane) &&
                          view_as_plane(packing->packed, 1, &packing->packed_plane);
    const int64_t steps = packing->padding ? packing->padded->shape[0] : batch_sizes->width;
    const int64_t long_run = fewest_steps_for_copy(call, packing);
    const int64_t most_runs = batch_sizes->count + 1;
    const int64_t joined_steps = long_run > steps ? steps : min64(steps, long_run * most_runs);
    TRY(join_start(call, &packing->join, joined_steps * (packing->padding ? 2 : 1)));
    packing->join.to = packing->padding ? packing->step_plane : packing->packed_plane;
    packing->join.padding = packing->padding ? packing->padding->bytes : NULL;

    struct run run = {0};
    for (int64_t i = 0; run.first_step < steps; i++) {
        const struct stair stair =
            i < batch_sizes->count ? batch_sizes->stairs[i] : (struct stair){0, steps};
        run.batch = stair.height;
        run.steps = stair.end - run.first_step;
        if (run.steps >= long_run)
            TRY(copy_run(call, packing, run));
        else
            add_run(packing, run);
        run.first_step += run.steps;
        run.first_row += run.steps * run.batch;
    }
    return join_run(call, &packing->join);
}

static opsift_status pack(struct call *call, const opsift_tensor *input_tensor,
                          const opsift_tensor *lengths_tensor, bool batch_first,
                          opsift_tensor *data_tensor, opsift_tensor *batch_sizes_tensor) {
    struct view input, lengths, data, batch_sizes;
    struct staircase stairs;
    TRY(call_input(call, "input", input_tensor, &input));
    TRY(call_host_input(call, "lengths", lengths_tensor, &lengths));
    if (view_count(&input) == 0)
        return FAIL(call, VALUE, "input is empty: its shape is %s", SHAPE_OF(&input));
    if (input.ndim < 2)
        return FAIL(call, INDEX, "input needs a time and a batch dimension, but has shape %s",
                    SHAPE_OF(&input));
    if (batch_first)
        view_transpose(&input, 0, 1);
    TRY(read_staircase(call, &lengths, &stairs));
    if (stairs.width != input.shape[1])
        return FAIL(call, VALUE, "there are %" PRId64 " lengths for %" PRId64 " sequences",
                    stairs.width, input.shape[1]);
    if (stairs.height > input.shape[0])
        return FAIL(call, VALUE, "lengths holds %" PRId64 ", but input has %" PRId64 " time steps",
                    stairs.height, input.shape[0]);

    view_start(&data, "data", NULL, input.dtype);
    view_append(&data, stairs.area, 0);
    view_append_dims(&data, &input, 2, input.ndim);
    layout_row_major(&data);
    start_result(&batch_sizes, "batch_sizes", OPSIFT_INT64, 1, &stairs.height);
    TRY(call_output(call, data_tensor, &data));
    TRY(call_host_output(call, batch_sizes_tensor, &batch_sizes));
    transpose_staircase(&stairs);
    TRY(move_rows(call, &(struct packing){.padded = &input, .packed = &data}, &stairs));
    store_staircase(&stairs, &batch_sizes);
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
                                      const struct staircase *batch_sizes, int64_t total_length) {
    if (data->ndim < 1 || data->ndim == OPSIFT_MAX_DIMS)
        return FAIL(call, VALUE, "data cannot have %d dimensions", data->ndim);
    if (batch_sizes->area > data->shape[0])
        return FAIL(call, VALUE,
                    "batch_sizes adds up to %" PRId64 ", but data has %" PRId64 " rows",
                    batch_sizes->area, data->shape[0]);
    if (total_length > 0 && total_length < batch_sizes->width)
        return FAIL(call, VALUE, "total_length is %" PRId64 ", but there are %" PRId64 " steps",
                    total_length, batch_sizes->width);
    return OPSIFT_OK;
}

static opsift_status unpack(struct call *call, const opsift_tensor *data_tensor,
                            const opsift_tensor *batch_sizes_tensor, bool batch_first,
                            const opsift_tensor *padding_tensor, int64_t total_length,
                            opsift_tensor *out_tensor, opsift_tensor *lengths_tensor) {
    struct view data, batch_sizes, out, lengths;
    struct staircase stairs;
    struct value padding;
    TRY(call_input(call, "data", data_tensor, &data));
    TRY(call_host_input(call, "batch_sizes", batch_sizes_tensor, &batch_sizes));
    TRY(read_staircase(call, &batch_sizes, &stairs));
    TRY(check_unpackable(call, &data, &stairs, total_length));
    value_zero(&padding, data.dtype);
    if (padding_tensor)
        TRY(call_value(call, "padding", padding_tensor, data.dtype, &padding));

    view_start(&out, "out", NULL, data.dtype);
    view_append(&out, max64(total_length, stairs.width), 0);
    view_append(&out, stairs.height, 0);
    view_append_dims(&out, &data, 1, data.ndim);
    layout_row_major(&out);
    view_transpose(&out, 0, batch_first);
    TRY(call_output(call, out_tensor, &out));
    view_transpose(&out, 0, batch_first);
    start_result(&lengths, "lengths", OPSIFT_INT64, 1, &stairs.height);
    if (lengths_tensor)
        TRY(call_host_output(call, lengths_tensor, &lengths));
    TRY(move_rows(call, &(struct packing){.padded = &out, .packed = &data, .padding = &padding},
                  &stairs));
    transpose_staircase(&stairs);
    if (lengths_tensor)
        store_staircase(&stairs, &lengths);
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
