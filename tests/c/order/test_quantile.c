/* median, nanmedian, quantile and nanquantile */
#include "order/ordering.h"

#include <math.h>
#include <sys/mman.h>

/* The rows of an input in sorted order; the whole of it is one row. */
typedef struct sorted_rows {
    const array *elements;
    const int64_t *order;
    split rows;
    bool skips_nans;
} sorted_rows;

static sorted_rows sort_rows(trial *t, const array *elements, int dim, bool skips_nans) {
    if (dim == OPSIFT_ALL_DIMS) {
        elements = reshaped(&t->memory, elements, SHAPE(elements->count));
        dim = 0;
    }
    return (sorted_rows){elements, int64s(stable_argsort(&t->memory, elements, dim, false)),
                         split_at(elements->shape, dim), skips_nans};
}

static int64_t index_of_rank(const sorted_rows *sorted, int64_t row, int64_t rank) {
    return sorted->order[position_in_row(sorted->rows, row, rank)];
}

static const uint8_t *element_of_rank(const sorted_rows *sorted, int64_t row, int64_t rank) {
    return element_at(sorted->elements,
                      position_in_row(sorted->rows, row, index_of_rank(sorted, row, rank)));
}

/* The rank of the quantile `fraction` among the row's elements that are not NaN. If the result is
 * to be NaN, the rank of the row's first NaN. */
static double rank_at(const sorted_rows *sorted, int64_t row, double fraction) {
    int64_t numbers = 0;
    for (int64_t end = sorted->rows.size; numbers < end;) {
        int64_t middle = (numbers + end) / 2;
        if (has_nan(sorted->elements->dtype, element_of_rank(sorted, row, middle)))
            end = middle;
        else
            numbers = middle + 1;
    }
    if (numbers == 0 || (numbers < sorted->rows.size && !sorted->skips_nans))
        return (double)numbers;
    return fraction * (double)(numbers - 1);
}

static int maybe_negative_dim_or_all(trial *t, int dim, const operand *input) {
    return dim == OPSIFT_ALL_DIMS ? dim : maybe_negative_dim(t, dim, input->view.ndim);
}

void check_median(trial *t, const operand *input, int dim, bool skips_nans) {
    const bool is_whole = dim == OPSIFT_ALL_DIMS, keepdim = one_in(t->choices, 2);
    const sorted_rows sorted = sort_rows(t, input->contents, dim, skips_nans);
    shape result = reduced_shape(input->contents->shape, dim, keepdim && !is_whole);
    array *medians = new_array(&t->memory, input->view.dtype, result);
    array *places = new_array(&t->memory, OPSIFT_INT64, result);
    medians->bits_unspecified = is_whole;
    for (int64_t row = 0; row < medians->count; row++) {
        int64_t rank = (int64_t)rank_at(&sorted, row, 0.5);
        int64s(places)[row] = index_of_rank(&sorted, row, rank);
        copy_element(element_at(medians, row), element_of_rank(&sorted, row, rank), medians->width);
    }

    t->operator_name = skips_nans ? "nanmedian" : "median";
    note("%s, keepdim %d", t->operator_name, keepdim);
    opsift_tensor *values = &expect_output(t, "values", medians, ROW_MAJOR)->view;
    opsift_tensor *indices =
        is_whole ? NULL : &expect_output(t, "indices", places, ROW_MAJOR)->view;
    dim = maybe_negative_dim_or_all(t, dim, input);
    RUN(t, (skips_nans ? opsift_nanmedian : opsift_median)(t->context, &input->view, dim, keepdim,
                                                           values, indices));
}

/* The weight is rounded to the dtype before it is compared with a half. */
static long double lerp(opsift_dtype dtype, long double low, long double high, double weight) {
    if (dtype == OPSIFT_FLOAT32) {
        float a = (float)low, b = (float)high, w = (float)weight;
        return w < 0.5F ? fmaf(w, b - a, a) : fmaf(w - 1, b - a, b);
    }
    double a = (double)low, b = (double)high;
    return weight < 0.5 ? fma(weight, b - a, a) : fma(weight - 1, b - a, b);
}

static long double interpolated(opsift_dtype dtype, long double low, long double high,
                                double weight) {
    if (isinf(low) && isinf(high))
        return low == high ? low : NAN;
    if (isinf(low) || isinf(high))
        return isinf(low) ? low : high;
    const long double value = lerp(dtype, low, high, weight);
    return isfinite(value) ? value : 2 * lerp(dtype, low / 2, high / 2, weight);
}

static long double quantile_of_row(const sorted_rows *sorted, int64_t row, double fraction,
                                   opsift_interpolation interpolation) {
    opsift_dtype dtype = sorted->elements->dtype;
    double rank = rank_at(sorted, row, fraction);
    long double low = load_number(dtype, element_of_rank(sorted, row, (int64_t)floor(rank))).real;
    long double high = load_number(dtype, element_of_rank(sorted, row, (int64_t)ceil(rank))).real;
    switch (interpolation) {
    case OPSIFT_LOWER: return low;
    case OPSIFT_HIGHER: return high;
    case OPSIFT_NEAREST: return rint(rank) < rank ? low : high;
    case OPSIFT_MIDPOINT: return interpolated(dtype, low, high, 0.5);
    default: return interpolated(dtype, low, high, rank - floor(rank));
    }
}

void check_quantile(trial *t, const operand *input, const operand *q, int dim, bool skips_nans) {
    const opsift_dtype dtype = input->view.dtype;
    const opsift_interpolation interpolation = choose_below(t->choices, OPSIFT_NEAREST + 1);
    const bool keepdim = one_in(t->choices, 2);
    const sorted_rows sorted = sort_rows(t, input->contents, dim, skips_nans);
    const array *fractions = cast_array(&t->memory, q->contents, dtype);
    shape result = reduced_shape(input->contents->shape, dim, keepdim);
    const int64_t rows = element_count(result);
    array *quantiles = new_array(
        &t->memory, dtype, q->view.ndim ? with_dim_inserted(result, 0, fractions->count) : result);
    quantiles->bits_unspecified = true;
    for (int64_t i = 0; i < quantiles->count; i++) {
        double fraction = (double)load_number(dtype, element_at(fractions, i / rows)).real;
        store_number(dtype, element_at(quantiles, i),
                     (number){.real = quantile_of_row(&sorted, i % rows, fraction, interpolation)});
    }

    t->operator_name = skips_nans ? "nanquantile" : "quantile";
    note("%s, interpolation %d, keepdim %d", t->operator_name, interpolation, keepdim);
    operand *out = expect_output(t, "out", quantiles, ANY_DENSE_ORDER);
    dim = maybe_negative_dim_or_all(t, dim, input);
    RUN(t, (skips_nans ? opsift_nanquantile : opsift_quantile)(
               t->context, &input->view, &q->view, dim, keepdim, interpolation, &out->view));
}

/* A whole tensor is read in the order of its memory, which decides between -0 and +0. */
static operand *draw_whole_input(trial *t, opsift_dtype dtype, shape of) {
    array *elements = draw_array_with_strays(t, dtype, of);
    layout placement = row_major_layout(of);
    if (!one_in(t->choices, 3)) {
        placement = choose_layout(t->choices, of);
        maybe_overlap_elements(t->choices, of, &placement);
        for (int64_t i = 0; i < elements->count; i++)
            if (!is_nonzero(dtype, element_at(elements, i)))
                store_bits(element_at(elements, i), elements->width, 0);
    }
    return add_input(t, "input", elements, placement);
}

static void any_median(trial *t, operand *input, int dim) {
    check_median(t, input, dim, one_in(t->choices, 2));
}

static void median_case(trial *t) {
    opsift_dtype dtype = choose_dtype(t->choices, KINDS_ORDERED);
    if (one_in(t->choices, 4)) {
        any_median(t, draw_whole_input(t, dtype, draw_nonempty_shape(t, 0)), OPSIFT_ALL_DIMS);
        return;
    }
    shape of = draw_shape(t, 0);
    int dim = draw_dim(t, of);
    of.sizes[dim] += of.sizes[dim] == 0;
    any_median(t, draw_input_with_strays(t, dtype, of), dim);
}

/* Multiples of an eighth often fall exactly on a rank, or halfway between two. The algorithm
 * changes at 3 and at 13 fractions. */
static operand *draw_q(trial *t, opsift_dtype dtype, int64_t rows) {
    static const int64_t counts[] = {0, 1, 2, 2, 3, 12, 13, 40};
    const bool is_vector = !one_in(t->choices, 3), is_number = !is_vector && one_in(t->choices, 2);
    int64_t count = counts[choose_below(t->choices, rows > 1000 ? 5 : COUNT_OF(counts))];
    array *fractions = new_array(&t->memory, is_number ? OPSIFT_FLOAT64 : dtype,
                                 is_vector ? SHAPE(count) : SHAPE_0D);
    for (int64_t i = 0; i < fractions->count; i++) {
        int64_t steps = one_in(t->choices, 2) ? 8 : 1000;
        long double fraction = (long double)choose_between(t->choices, 0, steps) / steps;
        store_number(fractions->dtype, element_at(fractions, i), (number){.real = fraction});
    }
    operand *q = input_in_any_layout(t, "q", fractions);
    q->view.is_number = is_number;
    return q;
}

static void any_quantile(trial *t, operand *input, int dim) {
    int64_t rows = element_count(reduced_shape(input->contents->shape, dim, false));
    check_quantile(t, input, draw_q(t, input->view.dtype, rows), dim, one_in(t->choices, 2));
}

static void quantile_case(trial *t) {
    opsift_dtype dtype = one_in(t->choices, 2) ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64;
    shape of = draw_nonempty_shape(t, 0);
    if (one_in(t->choices, 4))
        any_quantile(t, draw_whole_input(t, dtype, of), OPSIFT_ALL_DIMS);
    else
        any_quantile(t, draw_input_with_strays(t, dtype, of), draw_dim(t, of));
}

/* The longest lines that are handled one per vector lane, both sides of the length from which a
 * line is sampled, and a line that several threads share. */
static void median_at_each_size(trial *t) {
    const line_size sizes[] = {{OPSIFT_INT8, 70, 127},     {OPSIFT_BFLOAT16, 40, 127},
                               {OPSIFT_FLOAT16, 1, 16383}, {OPSIFT_UINT8, 1, 16384},
                               {OPSIFT_FLOAT32, 3, 16385}, {OPSIFT_FLOAT64, 1, 66000}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        check_on_lines(t, sizes[i], any_median);
}

static void quantiles_at_each_count(trial *t, operand *input, int dim) {
    const int64_t count = one_in(t->choices, 2) ? 12 : 13;
    array *fractions = new_array(&t->memory, input->view.dtype, SHAPE(count));
    for (int64_t i = 0; i < count; i++)
        store_number(fractions->dtype, element_at(fractions, i),
                     (number){.real = (long double)(i * 5 % count) / (count - 1)});
    check_quantile(t, input, input_in_any_layout(t, "q", fractions), dim, !one_in(t->choices, 4));
}

static void quantile_at_each_size(trial *t) {
    const line_size sizes[] = {{OPSIFT_FLOAT32, 20, 127},
                               {OPSIFT_FLOAT32, 3, 16384},
                               {OPSIFT_FLOAT32, 1, 40000},
                               {OPSIFT_FLOAT64, 1, 40000}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++)
        check_on_lines(t, sizes[i], quantiles_at_each_count);
}

/* Each line has two NaNs within its first `reach` elements, and the search must find the first. */
static void check_lines_with_nans(const trial *parent, line_size size, int dim, int64_t reach) {
    trial t;
    begin_trial(&t, parent->operator_name, parent->choices, (trial_plan){0});
    const shape of = with_dim_inserted(SHAPE(size.count), dim, size.length);
    array *elements = new_array(&t.memory, size.dtype, of);
    for (int64_t nan = 0; nan < 2 * size.count; nan++) {
        const int64_t line = nan / 2, place = choose_below(t.choices, reach);
        const int64_t at = dim == 0 ? place * size.count + line : line * size.length + place;
        store_number(size.dtype, element_at(elements, at), (number){.real = NAN});
    }
    check_median(&t, add_input(&t, "input", elements, row_major_layout(of)), dim, false);
    end_trial(&t);
}

/* The start of a line is searched for NaNs first. A later NaN is found by whichever thread has that
 * part of the line. */
static void median_of_lines_with_nans(trial *t) {
    const line_size sizes[] = {
        {OPSIFT_FLOAT32, 40, 100}, {OPSIFT_BFLOAT16, 5, 3000}, {OPSIFT_FLOAT32, 2, 120000}};
    for (int64_t i = 0; i < COUNT_OF(sizes); i++) {
        for (int dim = 0; dim < 2; dim++) {
            check_lines_with_nans(t, sizes[i], dim, 32);
            check_lines_with_nans(t, sizes[i], dim, sizes[i].length);
        }
    }
}

/* Most of the line is memory that faults when it is read. */
static void median_stops_at_a_leading_nan(trial *t) {
    enum { READABLE_BYTES = 64 << 10, BYTES = 64 << 20, PLACE = 1000 };
    if (!tests_the_cpu())
        return;
    const guarded_block block = guarded_allocate(BYTES, false, 0);
    ((float *)block.data)[PLACE] = NAN;
    CHECK(mprotect(block.data + READABLE_BYTES, BYTES - READABLE_BYTES, PROT_NONE) == 0);
    const opsift_tensor line = {.data = block.data,
                                .dtype = OPSIFT_FLOAT32,
                                .ndim = 1,
                                .shape = (int64_t[]){BYTES / sizeof(float)}};
    opsift_tensor value = zeros(t, OPSIFT_FLOAT32, SHAPE_0D)->view;
    opsift_tensor index = zeros(t, OPSIFT_INT64, SHAPE_0D)->view;
    CHECK(opsift_median(t->context, &line, 0, false, &value, &index) == OPSIFT_OK);
    CHECK(isnan(*(float *)value.data) && *(int64_t *)index.data == PLACE);
    guarded_release(block);
}

static void median_of_nothing(trial *t) {
    const struct {
        opsift_dtype dtype;
        double answer;
    } cases[] = {{OPSIFT_FLOAT32, NAN},   {OPSIFT_BFLOAT16, NAN}, {OPSIFT_INT64, -0x1p63},
                 {OPSIFT_INT32, -0x1p31}, {OPSIFT_INT16, 0},      {OPSIFT_UINT8, 0}};
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        opsift_dtype dtype = cases[i].dtype;
        opsift_tensor value = VECTOR(t, dtype, 5)->view;
        value.ndim = 0;
        CHECK(opsift_median(t->context, &zeros(t, dtype, SHAPE(0, 3))->view, OPSIFT_ALL_DIMS, false,
                            &value, NULL) == OPSIFT_OK);
        CHECK(same_value(dtype, value.data,
                         array_of(&t->memory, dtype, SHAPE_0D, &cases[i].answer)->bytes));
    }
}

/* PyTorch's answers, which check the reference's arithmetic as well. */
static void quantile_known_answers(trial *t) {
    const operand *ramp = VECTOR(t, OPSIFT_FLOAT32, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    const operand *unbounded = VECTOR(t, OPSIFT_FLOAT32, 0, INFINITY);
    const struct {
        const operand *input;
        double q;
        opsift_interpolation interpolation;
        float answer;
    } cases[] = {
        {ramp, 0.7, OPSIFT_LOWER, 6},
        {ramp, 0.3, OPSIFT_HIGHER, 4},
        {ramp, 0.7, OPSIFT_LOWER | OPSIFT_ROUNDED_RANK, 7},
        {ramp, 0.3, OPSIFT_HIGHER | OPSIFT_ROUNDED_RANK, 3},
        {ramp, 0.25, OPSIFT_NEAREST, 2},
        {ramp, 0.75, OPSIFT_NEAREST, 8},
        {ramp, 0.125, OPSIFT_MIDPOINT, 1.5F},
        {ramp, 0.125, OPSIFT_LINEAR, 1.25F},
        {unbounded, 0.25, OPSIFT_LINEAR, INFINITY},
        {unbounded, 0.5, OPSIFT_LINEAR, INFINITY},
        {unbounded, 1, OPSIFT_MIDPOINT, INFINITY},
        {VECTOR(t, OPSIFT_FLOAT32, -INFINITY, 0), 0.25, OPSIFT_LINEAR, -INFINITY},
        {VECTOR(t, OPSIFT_FLOAT32, -INFINITY, INFINITY), 0.5, OPSIFT_LINEAR, NAN},
        {VECTOR(t, OPSIFT_FLOAT32, -0.0), 0.5, OPSIFT_LINEAR, 0},
        {VECTOR(t, OPSIFT_FLOAT32, -3e38, 3e38), 0.5, OPSIFT_LINEAR, 0},
    };
    opsift_tensor out = zeros(t, OPSIFT_FLOAT32, SHAPE_0D)->view;
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(opsift_quantile(t->context, &cases[i].input->view, OPSIFT_REAL(cases[i].q), 0, false,
                              cases[i].interpolation, &out) == OPSIFT_OK);
        CHECK_THAT(same_value(OPSIFT_FLOAT32, out.data, &cases[i].answer), "case %d gave %g",
                   (int)i, *(float *)out.data);
    }
}

static void median_rejects(trial *t) {
    const opsift_context *c = t->context;
    const arguments a = ordering_arguments(t);

    REJECTS(t, opsift_median(c, a.no_rows, 0, false, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "empty");
    REJECTS(t, opsift_median(c, a.row, 1, false, a.values, a.indices), OPSIFT_ERROR_INDEX, "dim");
    REJECTS(t, opsift_nanmedian(c, a.row, -2, false, a.values, a.indices), OPSIFT_ERROR_INDEX,
            "nanmedian", "-2");
    REJECTS(t, opsift_median(c, a.unordered, OPSIFT_ALL_DIMS, false, a.values, NULL),
            OPSIFT_ERROR_TYPE, "complex64");
    REJECTS(t, opsift_median(c, a.row, OPSIFT_ALL_DIMS, false, a.values, a.indices),
            OPSIFT_ERROR_PARAMETER, "indices");
    REJECTS(t, opsift_median(c, a.row, 0, false, a.values, NULL), OPSIFT_ERROR_PARAMETER,
            "indices");
    REJECTS(t, opsift_median(c, a.row, 0, false, a.values, a.values), OPSIFT_ERROR_VALUE,
            "overlap");
}

static opsift_status linear_quantile(trial *t, const operand *input, const opsift_tensor *q,
                                     int dim) {
    return opsift_quantile(t->context, &input->view, q, dim, true, OPSIFT_LINEAR,
                           &unallocated(t)->view);
}

static void quantile_rejects(trial *t) {
    const operand *row = VECTOR(t, OPSIFT_FLOAT32, 4, 7, 1);
    const opsift_tensor *half = OPSIFT_REAL(0.5);
    shape deepest = SHAPE_0D;
    while (deepest.ndim < OPSIFT_MAX_DIMS)
        deepest = with_dim_inserted(deepest, 0, 1);

    REJECTS(t, linear_quantile(t, row, OPSIFT_REAL(1.5), 0), OPSIFT_ERROR_VALUE, "q ", "1.5");
    REJECTS(t, linear_quantile(t, row, OPSIFT_REAL(NAN), 0), OPSIFT_ERROR_VALUE, "q ", "nan");
    REJECTS(t, linear_quantile(t, row, &VECTOR(t, OPSIFT_FLOAT32, 0.5, -0.25)->view, 0),
            OPSIFT_ERROR_VALUE, "-0.25");
    REJECTS(t, linear_quantile(t, row, &VECTOR(t, OPSIFT_FLOAT64, 0.5)->view, 0), OPSIFT_ERROR_TYPE,
            "float64");
    REJECTS(t, linear_quantile(t, row, &zeros(t, OPSIFT_FLOAT32, SHAPE(1, 1))->view, 0),
            OPSIFT_ERROR_VALUE, "q ");
    REJECTS(t, linear_quantile(t, row, NULL, 0), OPSIFT_ERROR_PARAMETER, "q ");
    REJECTS(t, linear_quantile(t, row, half, 1), OPSIFT_ERROR_INDEX, "dim");
    REJECTS(t, linear_quantile(t, zeros(t, OPSIFT_FLOAT16, SHAPE(3)), half, 0), OPSIFT_ERROR_TYPE,
            "float16");
    REJECTS(t, linear_quantile(t, zeros(t, OPSIFT_FLOAT32, SHAPE(0, 3)), half, 1),
            OPSIFT_ERROR_VALUE, "empty");
    REJECTS(t,
            linear_quantile(t, zeros(t, OPSIFT_FLOAT32, deepest),
                            &VECTOR(t, OPSIFT_FLOAT32, 0.5)->view, 0),
            OPSIFT_ERROR_VALUE, "64");
    REJECTS(t,
            opsift_nanquantile(t->context, &row->view, half, 0, false, OPSIFT_NEAREST + 1,
                               &unallocated(t)->view),
            OPSIFT_ERROR_PARAMETER, "nanquantile", "interpolation", "5");
}

SUITE(quantile, .random_cases = TESTS({"median", median_case}, {"quantile", quantile_case}),
      .examples = TESTS({"median", median_of_nothing}, {"median", median_rejects},
                        {"median", median_at_each_size}, {"median", median_of_lines_with_nans},
                        {"median", median_stops_at_a_leading_nan},
                        {"quantile", quantile_known_answers}, {"quantile", quantile_rejects},
                        {"quantile", quantile_at_each_size}));
