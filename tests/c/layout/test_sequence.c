/* pack_padded_sequence, pad_packed_sequence, pad_sequence */
#include "support/suite.h"

/* A batch in both of its forms. */
typedef struct batch {
    shape padded;
    bool batch_first;
    array *lengths, *batch_sizes;
    shape packed;
    int64_t row_size; /* the elements of one step of one sequence */
} batch;

static array *draw_falling_lengths(trial *t, int64_t sequences, int64_t time) {
    array *lengths = new_array(&t->memory, OPSIFT_INT64, SHAPE(sequences));
    choices bulk = choices_for_bulk(t->choices);
    int64_t length = one_in(t->choices, 3) ? choose_between(t->choices, 1, time) : time;
    int64_t largest_drop = one_in(t->choices, 5) ? 0 : 4 * time / sequences + 1;
    int64_t odds_of_drop = sequences / time + 2;
    for (int64_t i = 0; i < sequences; i++) {
        int64s(lengths)[i] = length;
        length -= one_in(&bulk, odds_of_drop) ? choose_between(&bulk, 0, largest_drop) : 0;
        length = length > 1 ? length : 1;
    }
    return lengths;
}

static batch draw_batch(trial *t) {
    batch b = {.padded = draw_nonempty_shape(t, 2)};
    b.batch_first = one_in(t->choices, 2);
    note("batch_first %d", b.batch_first);
    b.lengths =
        draw_falling_lengths(t, b.padded.sizes[!b.batch_first], b.padded.sizes[b.batch_first]);
    b.batch_sizes = new_array(&t->memory, OPSIFT_INT64, SHAPE(int64s(b.lengths)[0]));
    b.packed = with_dim_removed(b.padded, 0);
    b.packed.sizes[0] = 0;
    for (int64_t sequence = 0; sequence < b.lengths->count; sequence++) {
        for (int64_t step = 0; step < int64s(b.lengths)[sequence]; step++) {
            int64s(b.batch_sizes)[step]++;
            b.packed.sizes[0]++;
        }
    }
    b.row_size = split_at(b.packed, 0).inner;
    return b;
}

/* For each element of the packed form, its position in the padded one. */
static const int64_t *padded_positions(trial *t, const batch *b) {
    int64_t *positions = int64s(new_array(&t->memory, OPSIFT_INT64, b->packed));
    int64_t *next = positions;
    for (int64_t step = 0; step < b->batch_sizes->count; step++) {
        for (int64_t sequence = 0; sequence < int64s(b->batch_sizes)[step]; sequence++) {
            int64_t row = b->batch_first ? sequence * b->padded.sizes[1] + step
                                         : step * b->padded.sizes[1] + sequence;
            for (int64_t i = 0; i < b->row_size; i++)
                *next++ = row * b->row_size + i;
        }
    }
    return positions;
}

static void pack_case(trial *t) {
    batch b = draw_batch(t);
    operand *input = draw_input(t, "input", choose_dtype(t->choices, KINDS_ALL), b.padded);
    operand *lengths = input_in_any_layout(t, "lengths", b.lengths);

    array *packed = new_array(&t->memory, input->contents->dtype, b.packed);
    const int64_t *positions = padded_positions(t, &b);
    for (int64_t i = 0; i < packed->count; i++)
        assign(packed, i, input->contents, positions[i]);

    operand *data = expect_output(t, "data", packed, ROW_MAJOR);
    operand *batch_sizes = expect_output(t, "batch_sizes", b.batch_sizes, ROW_MAJOR);
    RUN(t, opsift_pack_padded_sequence(t->context, &input->view, &lengths->view, b.batch_first,
                                       &data->view, &batch_sizes->view));
}

static array *all_padding(trial *t, const operand *padding, opsift_dtype dtype, shape of) {
    return padding ? broadcast_array(&t->memory, scalar_as(t, padding, dtype), of)
                   : new_array(&t->memory, dtype, of);
}

static void pad_case(trial *t) {
    batch b = draw_batch(t);
    int64_t total_length = b.padded.sizes[b.batch_first];
    if (one_in(t->choices, 2)) {
        total_length = -choose_below(t->choices, 2);
        b.padded.sizes[b.batch_first] = b.batch_sizes->count;
    }
    shape with_surplus = b.packed;
    with_surplus.sizes[0] += one_in(t->choices, 8);
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    operand *data = draw_input(t, "data", dtype, with_surplus);
    operand *batch_sizes = input_in_any_layout(t, "batch_sizes", b.batch_sizes);
    operand *padding = one_in(t->choices, 3) ? NULL : draw_scalar(t, "padding", dtype);

    array *padded = all_padding(t, padding, dtype, b.padded);
    const int64_t *positions = padded_positions(t, &b);
    for (int64_t i = element_count(b.packed) - 1; i >= 0; i--)
        assign(padded, positions[i], data->contents, i);

    operand *out = expect_output(t, "out", padded, b.batch_first ? SECOND_DIM_SLOWEST : ROW_MAJOR);
    operand *lengths =
        one_in(t->choices, 3) ? NULL : expect_output(t, "lengths", b.lengths, ROW_MAJOR);
    RUN(t, opsift_pad_packed_sequence(t->context, &data->view, &batch_sizes->view, b.batch_first,
                                      padding ? &padding->view : NULL, total_length, &out->view,
                                      lengths ? &lengths->view : NULL));
}

/* After the first, a sequence may need a cast, or a broadcast to the shape `of`. */
static operand *draw_later_sequence(trial *t, opsift_dtype dtype, shape of) {
    if (is_kind(dtype, KINDS_CASTABLE) && one_in(t->choices, 8))
        dtype = choose_dtype(t->choices, KINDS_CASTABLE);
    if (of.ndim > 1 && one_in(t->choices, 8))
        of.sizes[choose_between(t->choices, 1, of.ndim - 1)] = 1;
    return draw_input(t, "sequence", dtype, of);
}

static void pad_sequence_case(trial *t) {
    bool many = t->plan.injects != FLAWED_ARGUMENTS && one_in(t->choices, 16);
    int64_t count = choose_between(t->choices, 1, many ? 70 : 5);
    t->plan.max_elements = t->plan.max_elements / count + 1;
    const shape longest = draw_shape(t, 1);
    const int64_t time = longest.sizes[0], row_size = split_at(longest, 0).inner;
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    bool batch_first = one_in(t->choices, 2);
    opsift_side side = one_in(t->choices, 2) ? OPSIFT_LEFT : OPSIFT_RIGHT;
    note("batch_first %d, side %d", batch_first, side);
    operand *padding = one_in(t->choices, 3) ? NULL : draw_scalar(t, "padding", dtype);
    array *padded = all_padding(t, padding, dtype, with_dim_inserted(longest, !batch_first, count));

    const operand **sequences = arena_allocate(&t->memory, (size_t)count * sizeof(operand *));
    int64_t full = choose_below(t->choices, count);
    for (int64_t i = 0; i < count; i++) {
        shape of = longest;
        of.sizes[0] =
            i == full || one_in(t->choices, 4) ? time : choose_between(t->choices, 0, time);
        sequences[i] = i ? draw_later_sequence(t, dtype, of) : draw_input(t, "sequence", dtype, of);
        const array *rows =
            broadcast_array(&t->memory, cast_array(&t->memory, sequences[i]->contents, dtype), of);
        for (int64_t j = 0; j < rows->count; j++) {
            int64_t step = j / row_size + (side == OPSIFT_LEFT ? time - of.sizes[0] : 0);
            int64_t row = batch_first ? i * time + step : step * count + i;
            assign(padded, row * row_size + j % row_size, rows, j);
        }
    }

    operand *out = expect_output(t, "out", padded, ROW_MAJOR);
    RUN(t, opsift_pad_sequence(t->context, views_of(t, sequences, count), count, batch_first,
                               padding ? &padding->view : NULL, side, &out->view));
}

static opsift_status pack(trial *t, const operand *input, const operand *lengths) {
    return opsift_pack_padded_sequence(t->context, &input->view, lengths ? &lengths->view : NULL,
                                       false, &unallocated(t)->view, &unallocated(t)->view);
}

static void pack_rejects(trial *t) {
    const operand *input = zeros(t, OPSIFT_FLOAT32, SHAPE(3, 2));
    const operand *lengths = VECTOR(t, OPSIFT_INT64, 1, 1);

    REJECTS(t, pack(t, input, VECTOR(t, OPSIFT_INT64, 1, 2)), OPSIFT_ERROR_VALUE, "lengths", "2");
    REJECTS(t, pack(t, input, VECTOR(t, OPSIFT_INT64, 4, 1)), OPSIFT_ERROR_VALUE, "lengths", "4");
    REJECTS(t, pack(t, input, VECTOR(t, OPSIFT_INT64, 2, 0)), OPSIFT_ERROR_VALUE, "lengths", "0");
    REJECTS(t, pack(t, input, VECTOR(t, OPSIFT_INT64, 2, -7)), OPSIFT_ERROR_VALUE, "-7");
    REJECTS(t, pack(t, input, VECTOR(t, OPSIFT_INT64, 2, 1, 1)), OPSIFT_ERROR_VALUE, "lengths");
    REJECTS(t, pack(t, input, VECTOR(t, OPSIFT_INT32, 2, 1)), OPSIFT_ERROR_TYPE, "int32");
    REJECTS(t, pack(t, input, NULL), OPSIFT_ERROR_PARAMETER, "lengths");
    REJECTS(t, pack(t, zeros(t, OPSIFT_FLOAT32, SHAPE(2)), lengths), OPSIFT_ERROR_INDEX, "input");
    REJECTS(t, pack(t, zeros(t, OPSIFT_FLOAT32, SHAPE(0, 2)), lengths), OPSIFT_ERROR_VALUE,
            "input");
}

static opsift_status pad(trial *t, const operand *batch_sizes, const opsift_tensor *padding,
                         int64_t total_length) {
    return opsift_pad_packed_sequence(t->context, &zeros(t, OPSIFT_INT8, SHAPE(5))->view,
                                      &batch_sizes->view, false, padding, total_length,
                                      &unallocated(t)->view, &unallocated(t)->view);
}

static void pad_rejects(trial *t) {
    const operand *sound = VECTOR(t, OPSIFT_INT64, 2, 2, 1);
    const operand *rising = VECTOR(t, OPSIFT_INT64, 2, 1, 2);
    const operand *with_zero = VECTOR(t, OPSIFT_INT64, 2, 0);
    const operand *too_many_rows = VECTOR(t, OPSIFT_INT64, 3, 3);
    const operand *wrapping_sum = VECTOR(t, OPSIFT_INT64, 0x1p62, 0x1p62, 0x1p62, 0x1p62);
    const operand *none = zeros(t, OPSIFT_INT64, SHAPE(0));

    REJECTS(t, pad(t, rising, NULL, 0), OPSIFT_ERROR_VALUE, "batch_sizes");
    REJECTS(t, pad(t, with_zero, NULL, 0), OPSIFT_ERROR_VALUE, "batch_sizes");
    REJECTS(t, pad(t, too_many_rows, NULL, 0), OPSIFT_ERROR_VALUE, "5");
    REJECTS(t, pad(t, wrapping_sum, NULL, 0), OPSIFT_ERROR_VALUE, "batch_sizes");
    REJECTS(t, pad(t, none, NULL, 0), OPSIFT_ERROR_VALUE, "batch_sizes");
    REJECTS(t, pad(t, VECTOR(t, OPSIFT_INT32, 1), NULL, 0), OPSIFT_ERROR_TYPE, "int32");
    REJECTS(t, pad(t, sound, NULL, 2), OPSIFT_ERROR_VALUE, "total_length", "2");
    REJECTS(t, pad(t, sound, NULL, INT64_MAX), OPSIFT_ERROR_PARAMETER, "overflow");
    REJECTS(t, pad(t, sound, OPSIFT_INT(200), 0), OPSIFT_ERROR_VALUE, "padding", "200");
}

static void pad_sequence_rejects(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor list[] = {zeros(t, OPSIFT_INT8, SHAPE(4, 2))->view,
                                  zeros(t, OPSIFT_INT8, SHAPE(1, 3))->view,
                                  zeros(t, OPSIFT_INT8, SHAPE_0D)->view};
    const opsift_side side = OPSIFT_RIGHT;
    opsift_tensor *out = &unallocated(t)->view;

    REJECTS(t, opsift_pad_sequence(c, list, 0, false, NULL, side, out), OPSIFT_ERROR_VALUE,
            "count");
    REJECTS(t, opsift_pad_sequence(c, list, 2, false, NULL, side, out), OPSIFT_ERROR_VALUE,
            "sequence 1", "3");
    REJECTS(t, opsift_pad_sequence(c, list + 1, 2, false, NULL, side, out), OPSIFT_ERROR_VALUE,
            "sequence 1", "0 dimensions");
    REJECTS(t, opsift_pad_sequence(c, list, 1, false, OPSIFT_INT(200), side, out),
            OPSIFT_ERROR_VALUE, "padding", "200");
    REJECTS(t, opsift_pad_sequence(c, list, 1, false, NULL, (opsift_side)2, out),
            OPSIFT_ERROR_PARAMETER, "side");
}

/* More sequences than steps, and enough that workers divide the sequences among them. */
static void pad_many_short_sequences(trial *t, int64_t side) {
    enum { SEQUENCES = 2500, STEPS = 9 };
    const operand **inputs = arena_allocate(&t->memory, SEQUENCES * sizeof(operand *));
    array *expected = new_array(&t->memory, OPSIFT_INT32, SHAPE(STEPS, SEQUENCES));
    for (int64_t i = 0; i < SEQUENCES; i++) {
        shape of = SHAPE(1 + i % STEPS);
        inputs[i] =
            add_input(t, "sequence", distinct_array(t, OPSIFT_INT32, of), row_major_layout(of));
        int64_t first = side == OPSIFT_LEFT ? STEPS - of.sizes[0] : 0;
        for (int64_t step = 0; step < of.sizes[0]; step++)
            assign(expected, (first + step) * SEQUENCES + i, inputs[i]->contents, step);
    }
    operand *out = expect_output(t, "out", expected, ROW_MAJOR);
    RUN(t, opsift_pad_sequence(t->context, views_of(t, inputs, SEQUENCES), SEQUENCES, false, NULL,
                               (opsift_side)side, &out->view));
}

static void pad_sequence_divides_many_sequences(trial *t) {
    run_on_each_thread_count(t, pad_many_short_sequences, 2);
}

SUITE(sequence,
      .random_cases = TESTS({"pack_padded_sequence", pack_case}, {"pad_packed_sequence", pad_case},
                            {"pad_sequence", pad_sequence_case}),
      .examples = TESTS({"pack_padded_sequence", pack_rejects},
                        {"pad_packed_sequence", pad_rejects},
                        {"pad_sequence", pad_sequence_divides_many_sequences},
                        {"pad_sequence", pad_sequence_rejects}));
