/* index, index_put_, index_put_add_ */
#include "accumulate/reducing.h"
#include "support/suite.h"

enum { MOST_INDICES = 4 };

typedef struct subscript {
    int dim, count;
    const operand *indices[MOST_INDICES];
    const array *picks;
    const char *expected_error;
} subscript;

/* The picks of `slices`, which are row-major positions within `covered` dimensions from `dim`. */
static array *pick_within(trial *t, shape whole, int dim, int covered, const array *slices) {
    shape of = whole;
    split rows = {split_at(whole, dim).outer, 1, split_at(whole, dim + covered - 1).inner};
    for (int i = 0; i < covered; i++) {
        rows.size *= whole.sizes[dim + i];
        of = with_dim_removed(of, dim);
    }
    for (int i = 0; i < slices->shape.ndim; i++)
        of = with_dim_inserted(of, dim + i, slices->shape.sizes[i]);
    return pick_slices(t, rows, slices, of);
}

static subscript by_mask(trial *t, shape whole, int dim, const operand *mask) {
    const array *slices = true_positions(t, mask->contents);
    return (subscript){dim, 1, {mask}, pick_within(t, whole, dim, mask->view.ndim, slices), NULL};
}

static subscript by_integers(trial *t, shape whole, int dim, int count, shape common) {
    subscript s = {.dim = dim, .count = count};
    array *slices = new_array(&t->memory, OPSIFT_INT64, common);
    int64_t leader = choose_below(t->choices, count);
    for (int i = 0; i < count; i++) {
        axis along = {dim + i, whole.sizes[dim + i], true};
        shape of = i == leader || along.size == 0 ? common : draw_broadcastable_shape(t, common);
        drawn_index index = draw_indices(t, draw_index_dtype(t), of, along, !s.expected_error);
        s.indices[i] = index.tensor;
        s.expected_error = s.expected_error ? s.expected_error : index.expected_error;
        const array *positions = broadcast_array(&t->memory, index.positions, common);
        for (int64_t j = 0; j < slices->count; j++)
            int64s(slices)[j] = int64s(slices)[j] * along.size + int64s(positions)[j];
    }
    s.picks = pick_within(t, whole, dim, count, slices);
    return s;
}

static subscript draw_subscript(trial *t, shape whole) {
    int dim = draw_dim(t, whole);
    int most = whole.ndim - dim < MOST_INDICES ? whole.ndim - dim : MOST_INDICES;
    shape covered = {.ndim = (int)choose_between(t->choices, 1, most)};
    memcpy(covered.sizes, whole.sizes + dim, (size_t)covered.ndim * sizeof(int64_t));
    if (one_in(t->choices, 2))
        return by_mask(t, whole, dim, draw_input(t, "index", OPSIFT_BOOL, covered));

    int64_t places = element_count(covered);
    int64_t count = choose_between(t->choices, 0, one_in(t->choices, 4) ? 4 : 2 * places);
    int64_t rows = choose_between(t->choices, 1, 5);
    shape common = one_in(t->choices, 2) ? SHAPE(count) : SHAPE(rows, count / rows);
    if (one_in(t->choices, 20))
        common = SHAPE_0D;
    return by_integers(t, whole, dim, covered.ndim, places > 0 ? common : SHAPE(0));
}

static void check_index(trial *t, const operand *input, subscript s) {
    array *expected = read_picks(t, input->contents, s.picks);
    operand *out = expect_output(t, "out", expected, ANY_DENSE_ORDER);
    int dim = maybe_negative_dim(t, s.dim, input->view.ndim);
    RUN_OR_REJECT(t, s.expected_error,
                  opsift_index(t->context, &input->view, dim, views_of(t, s.indices, s.count),
                               s.count, &out->view));
}

static void index_case(trial *t) {
    shape of = draw_shape(t, 1);
    const operand *input = draw_input(t, "input", choose_dtype(t->choices, KINDS_ALL), of);
    check_index(t, input, draw_subscript(t, of));
}

static void check_index_put(trial *t, operand *target, subscript s, const operand *values) {
    const bool is_masked_fill = s.indices[0]->view.dtype == OPSIFT_BOOL && values->view.ndim == 0;
    const array *stored = values->view.is_number || is_masked_fill
                              ? scalar_as(t, values, target->view.dtype)
                              : values->contents;
    expect_in_place(target, write_picks_in_place(t, target, s.picks, stored));
    int dim = maybe_negative_dim(t, s.dim, target->view.ndim);
    RUN_OR_REJECT(t, s.expected_error,
                  opsift_index_put_(t->context, &target->view, dim, views_of(t, s.indices, s.count),
                                    s.count, &values->view));
}

static void index_put_case(trial *t) {
    shape of = draw_shape(t, 1);
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ALL);
    subscript s = draw_subscript(t, of);
    const operand *values =
        one_in(t->choices, 4)
            ? draw_scalar(t, "values", dtype)
            : draw_input(t, "values", dtype, draw_broadcastable_shape(t, s.picks->shape));
    /* With a mask, it is unspecified which value stays where elements share an address. */
    bool may_overlap = s.indices[0]->view.dtype != OPSIFT_BOOL || values->contents->count == 1;
    check_index_put(t, (may_overlap ? draw_input : draw_target)(t, "target", dtype, of), s, values);
}

static operand *draw_addends(trial *t, opsift_dtype dtype, shape picked) {
    const shape of = draw_broadcastable_shape(t, picked);
    return one_in(t->choices, 2) ? draw_input(t, "values", dtype, of)
                                 : input_in_any_layout(t, "values", inexact_array(t, dtype, of));
}

static void index_put_add_case(trial *t) {
    const shape of = draw_shape(t, 1);
    operand *target = draw_target(t, "target", choose_dtype(t->choices, KINDS_CASTABLE), of);
    const subscript s = draw_subscript(t, of);
    const operand *values = draw_addends(t, target->view.dtype, s.picks->shape);
    expect_in_place(target, reduce_picks(t, target->contents, s.picks, values->contents, ADDING));
    RUN_OR_REJECT(t, s.expected_error,
                  opsift_index_put_add_(t->context, &target->view, s.dim,
                                        views_of(t, s.indices, s.count), s.count, &values->view));
}

/* ---- Masks, integer tensors, numbers and colons in one subscript ----------------------------- */

typedef enum entry_kind { COLON, NUMBER, INTEGERS, MASK } entry_kind;

typedef struct mixture {
    shape whole;
    int64_t strides[OPSIFT_MAX_DIMS]; /* of `whole`, in row-major order */
    int count;
    const operand *tensors[OPSIFT_MAX_DIMS]; /* NULL for a colon or a number */
    opsift_tensor others[OPSIFT_MAX_DIMS];
    bool is_indexed[OPSIFT_MAX_DIMS]; /* for each dimension */
    array *starts;                    /* the row-major position that the indices add up to */
    const char *expected_error;
} mixture;

static void add_positions(trial *t, mixture *m, const array *positions, int64_t stride) {
    const shape common = broadcast_shapes(m->starts->shape, positions->shape);
    const array *added = broadcast_array(&t->memory, positions, common);
    m->starts = broadcast_array(&t->memory, m->starts, common);
    for (int64_t i = 0; i < added->count; i++)
        int64s(m->starts)[i] += int64s(added)[i] * stride;
}

static void add_number(trial *t, mixture *m, int dim) {
    array *position = new_array(&t->memory, OPSIFT_INT64, SHAPE_0D);
    *int64s(position) = choose_below(t->choices, m->whole.sizes[dim]);
    add_positions(t, m, position, m->strides[dim]);
    *int64s(position) -= one_in(t->choices, 2) ? m->whole.sizes[dim] : 0;
    m->others[m->count] = view_of(position);
    m->others[m->count].is_number = true;
}

static void add_integers(trial *t, mixture *m, int dim, shape of) {
    const axis along = {dim, m->whole.sizes[dim], true};
    const bool may_be_bad = !m->expected_error && element_count(of) > 0;
    const drawn_index index = draw_indices(t, draw_index_dtype(t), of, along, may_be_bad);
    add_positions(t, m, index.positions, m->strides[dim]);
    m->tensors[m->count] = index.tensor;
    m->expected_error = m->expected_error ? m->expected_error : index.expected_error;
}

/* Adds a mask with `wanted` true elements, or with one if it is too small for that. Either count
 * broadcasts with the other indices. */
static void add_mask(trial *t, mixture *m, int dim, int ndim, int64_t wanted) {
    shape of = {.ndim = ndim};
    memcpy(of.sizes, m->whole.sizes + dim, (size_t)ndim * sizeof(int64_t));
    array *mask = new_array(&t->memory, OPSIFT_BOOL, of);
    int64_t missing = wanted <= mask->count ? wanted : 1;
    for (int64_t i = 0; i < mask->count; i++) {
        mask->bytes[i] = choose_below(t->choices, mask->count - i) < missing;
        missing -= mask->bytes[i];
    }
    add_positions(t, m, true_positions(t, mask), m->strides[dim + ndim - 1]);
    m->tensors[m->count] = input_in_any_layout(t, "index", mask);
}

static void draw_mixture(trial *t, mixture *m, shape whole) {
    *m = (mixture){.whole = whole, .starts = new_array(&t->memory, OPSIFT_INT64, SHAPE_0D)};
    dense_strides(whole, NULL, m->strides);
    const int64_t length = choose_between(t->choices, 0, 6);
    for (int dim = 0, room = MOST_INDICES; dim < whole.ndim; m->count++) {
        entry_kind kind = choose_below(t->choices, room > 0 ? MASK + 1 : INTEGERS);
        /* One flaw puts the output inside the input. A number narrows the input to one slice, which
         * might then not overlap the output. */
        if (kind == NUMBER && t->plan.injects == FLAWED_ARGUMENTS)
            kind = COLON;
        const int covered =
            kind == MASK && room > 1 && dim + 1 < whole.ndim && one_in(t->choices, 2) ? 2 : 1;
        if (kind == NUMBER)
            add_number(t, m, dim);
        else if (kind == INTEGERS)
            add_integers(t, m, dim, one_in(t->choices, 4) ? SHAPE(2, 1) : SHAPE(length));
        else if (kind == MASK)
            add_mask(t, m, dim, covered, length);
        room -= kind >= INTEGERS ? covered : 0;
        for (int i = 0; i < covered; i++)
            m->is_indexed[dim++] = kind != COLON;
    }
}

static array *picks_of(trial *t, const mixture *m) {
    shape rest = SHAPE_0D;
    int64_t rest_strides[OPSIFT_MAX_DIMS];
    int place = 0, runs = 0; /* of indexed dimensions */
    for (int dim = 0; dim < m->whole.ndim; dim++) {
        if (!m->is_indexed[dim]) {
            rest_strides[rest.ndim] = m->strides[dim];
            rest.sizes[rest.ndim++] = m->whole.sizes[dim];
        } else if (dim == 0 || !m->is_indexed[dim - 1]) {
            place = ++runs == 1 ? dim : 0;
        }
    }
    shape of = rest;
    int64_t inner = 1;
    for (int dim = place; dim < rest.ndim; dim++)
        inner *= rest.sizes[dim];
    for (int i = 0; i < m->starts->shape.ndim; i++)
        of = with_dim_inserted(of, place + i, m->starts->shape.sizes[i]);
    array *picks = new_array(&t->memory, OPSIFT_INT64, of);
    const split rows = {element_count(rest) / inner, m->starts->count, inner};
    cursor at = {.shape = &rest, .strides = rest_strides};
    for (int64_t row = 0; row < element_count(rest); row++, advance(&at))
        for (int64_t i = 0; i < rows.size; i++)
            int64s(picks)[position_in_row(rows, row, i)] = at.offset + int64s(m->starts)[i];
    return picks;
}

static const opsift_tensor *entries_of(mixture *m) {
    for (int i = 0; i < m->count; i++)
        if (m->tensors[i])
            m->others[i] = m->tensors[i]->view;
    return m->others;
}

static void mixed_index_case(trial *t) {
    const shape of = draw_nonempty_shape(t, 1);
    const operand *input = draw_input(t, "input", choose_dtype(t->choices, KINDS_ALL), of);
    mixture m;
    draw_mixture(t, &m, of);
    operand *out =
        expect_output(t, "out", read_picks(t, input->contents, picks_of(t, &m)), ANY_DENSE_ORDER);
    RUN_OR_REJECT(t, m.expected_error,
                  opsift_index(t->context, &input->view, 0, entries_of(&m), m.count, &out->view));
}

static void mixed_index_put_case(trial *t) {
    const shape of = draw_nonempty_shape(t, 1);
    operand *target = draw_target(t, "target", choose_dtype(t->choices, KINDS_ALL), of);
    mixture m;
    draw_mixture(t, &m, of);
    const array *picks = picks_of(t, &m);
    const operand *values =
        draw_input(t, "values", target->view.dtype, draw_broadcastable_shape(t, picks->shape));
    array *expected = write_picks_in_place(t, target, picks, values->contents);
    expected->bits_unspecified |= values->view.ndim == 0; /* a masked fill casts its value */
    expect_in_place(target, expected);
    RUN_OR_REJECT(
        t, m.expected_error,
        opsift_index_put_(t->context, &target->view, 0, entries_of(&m), m.count, &values->view));
}

static void mixed_index_put_add_case(trial *t) {
    const shape of = draw_nonempty_shape(t, 1);
    operand *target = draw_target(t, "target", choose_dtype(t->choices, KINDS_CASTABLE), of);
    mixture m;
    draw_mixture(t, &m, of);
    const array *picks = picks_of(t, &m);
    const operand *values = draw_addends(t, target->view.dtype, picks->shape);
    expect_in_place(target, reduce_picks(t, target->contents, picks, values->contents, ADDING));
    RUN_OR_REJECT(t, m.expected_error,
                  opsift_index_put_add_(t->context, &target->view, 0, entries_of(&m), m.count,
                                        &values->view));
}

/* ---- Fixed cases ----------------------------------------------------------------------------- */

/* The smallest of these rows are copied as a single element, and the others as runs of elements. */
static const struct {
    int64_t bytes;
    bool masked;
} ROWS[] = {{4, false}, {12, false}, {40, false}, {1200, false}, {16, true}, {1200, true}};

/* Beyond 1 MiB, the kernels prefetch, and each thread of a scatter owns a part of the target. */
static operand *distant_rows(trial *t, int64_t row_bytes) {
    shape of = SHAPE(1100000 / row_bytes, row_bytes / 4);
    return add_input(t, "target", distinct_array(t, OPSIFT_INT32, of), row_major_layout(of));
}

static subscript draw_some_rows(trial *t, shape of, bool masked) {
    if (!masked)
        return by_integers(t, of, 0, 1, SHAPE(of.sizes[0] / (of.sizes[1] > 1 ? 2 : 8)));
    array *mask = new_array(&t->memory, OPSIFT_BOOL, SHAPE(of.sizes[0]));
    for (int64_t i = 0; i < mask->count; i++)
        mask->bytes[i] = one_in(t->choices, 3);
    return by_mask(t, of, 0, input_in_any_layout(t, "index", mask));
}

static void read_distant_rows(trial *t, int64_t i) {
    const operand *input = distant_rows(t, ROWS[i].bytes);
    check_index(t, input, draw_some_rows(t, input->contents->shape, ROWS[i].masked));
}

static void write_distant_rows(trial *t, int64_t i) {
    operand *target = distant_rows(t, ROWS[i].bytes);
    subscript s = draw_some_rows(t, target->contents->shape, ROWS[i].masked);
    array *values = distinct_array(t, OPSIFT_INT32, s.picks->shape);
    check_index_put(t, target, s, add_input(t, "values", values, row_major_layout(values->shape)));
}

static void index_reaches_distant_rows(trial *t) {
    run_on_each_thread_count(t, read_distant_rows, COUNT_OF(ROWS));
}

static void index_put_reaches_distant_rows(trial *t) {
    run_on_each_thread_count(t, write_distant_rows, COUNT_OF(ROWS));
}

/* A sliding window, large enough that threads would otherwise share the work. */
static void put_into_windows(trial *t, int64_t variant) {
    shape of = SHAPE(600, 100);
    operand *target =
        add_input(t, "target", distinct_array(t, OPSIFT_INT64, of), (layout){.strides = {1, 1}});
    subscript s = by_integers(t, of, (int)variant, 1, SHAPE(of.sizes[variant]));
    check_index_put(t, target, s,
                    input_in_any_layout(t, "values", distinct_array(t, OPSIFT_INT64, of)));
}

static void index_put_keeps_the_order_where_the_target_overlaps(trial *t) {
    run_on_each_thread_count(t, put_into_windows, 2);
}

#define LIST(...) (opsift_tensor[]){__VA_ARGS__}, (int)COUNT_OF(((opsift_tensor[]){__VA_ARGS__}))

static void subscripts_reject(trial *t) {
    const opsift_context *c = t->context;
    const opsift_tensor *matrix = &zeros(t, OPSIFT_INT64, SHAPE(3, 2))->view;
    const opsift_tensor *deep = &zeros(t, OPSIFT_INT64, SHAPE(1, 1, 1, 1, 1))->view;
    const opsift_tensor *hollow = &zeros(t, OPSIFT_INT64, SHAPE(0, 2))->view;
    opsift_tensor two = zeros(t, OPSIFT_INT64, SHAPE(2))->view;
    opsift_tensor three = zeros(t, OPSIFT_INT64, SHAPE(3))->view;
    opsift_tensor real = zeros(t, OPSIFT_FLOAT32, SHAPE(2))->view;
    opsift_tensor mask = VECTOR(t, OPSIFT_BOOL, 1, 0, 1)->view;
    opsift_tensor flag = zeros(t, OPSIFT_BOOL, SHAPE_0D)->view;
    opsift_tensor *out = &unallocated(t)->view;
    shape ones = SHAPE_0D;
    while (ones.ndim < OPSIFT_MAX_DIMS)
        ones = with_dim_inserted(ones, 0, 1);
    opsift_tensor deepest = zeros(t, OPSIFT_INT64, ones)->view;

    REJECTS(t, opsift_index(c, hollow, 0, LIST(two), out), OPSIFT_ERROR_INDEX, "size 0");
    REJECTS(t, opsift_index(c, matrix, 0, LIST(real), out), OPSIFT_ERROR_TYPE, "float32");
    REJECTS(t, opsift_index(c, matrix, 1, LIST(mask), out), OPSIFT_ERROR_INDEX, "mask", "dim 1");
    REJECTS(t, opsift_index(c, matrix, 0, LIST(two, three), out), OPSIFT_ERROR_INDEX, "broadcast");
    REJECTS(t, opsift_index(c, matrix, 1, LIST(two, two), out), OPSIFT_ERROR_INDEX, "3 dimensions");
    REJECTS(t, opsift_index(c, matrix, 2, LIST(two), out), OPSIFT_ERROR_INDEX, "dim 2");
    REJECTS(t, opsift_index(c, matrix, 0, LIST(mask, three), out), OPSIFT_ERROR_INDEX, "broadcast");
    REJECTS(t, opsift_index(c, matrix, 0, LIST(mask, *OPSIFT_INT(-3)), out), OPSIFT_ERROR_INDEX,
            "index -3", "dimension 1");
    REJECTS(t, opsift_index(c, matrix, 0, LIST(*OPSIFT_REAL(1)), out), OPSIFT_ERROR_TYPE,
            "float64");
    REJECTS(t, opsift_index(c, matrix, 0, LIST(two, {0}, {0}), out), OPSIFT_ERROR_INDEX,
            "3 dimensions");
    REJECTS(t, opsift_index(c, matrix, 0, LIST(flag), out), OPSIFT_ERROR_UNSUPPORTED, "0-d");
    REJECTS(t, opsift_index(c, deep, 0, LIST(two, two, two, two, two), out),
            OPSIFT_ERROR_UNSUPPORTED, "4");
    REJECTS(t, opsift_index(c, matrix, 0, LIST(deepest), out), OPSIFT_ERROR_VALUE, "64");
    REJECTS(t, opsift_index(c, matrix, 0, &two, 0, out), OPSIFT_ERROR_VALUE, "count");
    REJECTS(t, opsift_index(c, matrix, 0, NULL, 1, out), OPSIFT_ERROR_PARAMETER, "NULL");

    t->operator_name = "index_put_";
    REJECTS(t, opsift_index_put_(c, matrix, 0, LIST(two), &three), OPSIFT_ERROR_VALUE, "values");
    REJECTS(t, opsift_index_put_(c, matrix, 0, LIST(mask), &three), OPSIFT_ERROR_VALUE, "values");
    REJECTS(t, opsift_index_put_(c, matrix, 0, LIST(two), &real), OPSIFT_ERROR_TYPE, "float32");
    REJECTS(t, opsift_index_put_(c, matrix, 0, LIST(three), matrix), OPSIFT_ERROR_VALUE, "overlap");
    REJECTS(t, opsift_index_put_(c, &two, 0, LIST(two), OPSIFT_INT(1)), OPSIFT_ERROR_VALUE,
            "overlap");
    REJECTS(t, opsift_index_put_(c, matrix, 0, LIST(two), NULL), OPSIFT_ERROR_PARAMETER, "values");
}

/* CUDA does not store more than a single value through indices. */
SUITE(subscript,
      .random_cases = TESTS({"index", index_case}, {"index_put_", index_put_case},
                            {"index", mixed_index_case}, {"index_put_", mixed_index_put_case},
                            {"index_put_add_", index_put_add_case},
                            {"index_put_add_", mixed_index_put_add_case}),
      .examples = TESTS({"index", index_reaches_distant_rows},
                        {"index_put_", index_put_reaches_distant_rows},
                        {"index_put_", index_put_keeps_the_order_where_the_target_overlaps},
                        {"index", subscripts_reject}),
      .cpu_only = OPERATORS("index_put_", "index_put_add_"));
