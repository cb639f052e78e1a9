#include "library/workloads.h"

#include "support/base/check.h"

#define LIST(...) ((int64_t[]){__VA_ARGS__})

static opsift_tensor view(const void *data, opsift_dtype dtype, int ndim, const int64_t *shape,
                          const int64_t *strides) {
    return (opsift_tensor){
        .data = (void *)data, .dtype = dtype, .ndim = ndim, .shape = shape, .strides = strides};
}

static opsift_tensor repeated(const int64_t *value, const int64_t *times) {
    static const int64_t no_stride = 0;
    return view(value, OPSIFT_INT64, 1, times, &no_stride);
}

static int64_t if_within(int64_t i, int64_t count, int64_t entry) {
    return i < count ? entry : -1;
}

/* ---- Moving ---------------------------------------------------------------------------------- */

static int64_t unchanged(const workload_args *args, int64_t i) {
    return if_within(i, args->count, i % COLUMNS);
}

static int64_t transposed(const workload_args *args, int64_t i) {
    return if_within(i, args->count, i / args->rows);
}

static int64_t is_past_first_column(const workload_args *args, int64_t i) {
    return if_within(i, args->count, i % COLUMNS != 0);
}

static opsift_status cast(workload_args *args) {
    return opsift_cast(args->context, args->flat, OPSIFT_BOOL, args->out);
}

static opsift_status transpose(workload_args *args) {
    opsift_tensor input = *args->matrix;
    input.shape = LIST(COLUMNS, args->rows);
    input.strides = LIST(1, COLUMNS);
    return opsift_clone(args->context, &input, OPSIFT_CONTIGUOUS_FORMAT, args->out);
}

static opsift_status format_cast(workload_args *args) {
    return opsift_format_cast(args->context, args->matrix, OPSIFT_ND, OPSIFT_FRACTAL_NZ, 0, NULL,
                              args->out);
}

static int64_t in_fractal_blocks(const workload_args *args, int64_t i) {
    int64_t padded_rows = (args->rows + 15) / 16 * 16;
    int64_t row = i / 32 % padded_rows;
    int64_t column = i / 32 / padded_rows * 32 + i % 32;
    return if_within(i, padded_rows * 256, row < args->rows && column < COLUMNS ? column : 0);
}

static opsift_status cat(workload_args *args) {
    opsift_tensor parts[] = {*args->flat, *args->flat};
    parts[0].shape = LIST(args->count - COLUMNS);
    parts[1].shape = LIST(COLUMNS);
    return opsift_cat(args->context, parts, 2, 0, args->out);
}

static opsift_status stack(workload_args *args) {
    opsift_tensor columns[COLUMNS];
    const int64_t stride = COLUMNS;
    for (int i = 0; i < COLUMNS; i++)
        columns[i] = view((uint8_t *)args->flat->data + i, OPSIFT_UINT8, 1, &args->rows, &stride);
    return opsift_stack(args->context, columns, COLUMNS, 1, args->out);
}

static opsift_status pad_sequence(workload_args *args) {
    return opsift_pad_sequence(args->context, args->matrix, 1, true, NULL, OPSIFT_RIGHT, args->out);
}

static opsift_status pack(workload_args *args) {
    opsift_tensor lengths = repeated(&args->rows, LIST(COLUMNS));
    return opsift_pack_padded_sequence(args->context, args->matrix, &lengths, false, args->out,
                                       args->out + 1);
}

static opsift_status unpack(workload_args *args) {
    opsift_tensor batch_sizes = repeated(LIST(COLUMNS), &args->rows);
    return opsift_pad_packed_sequence(args->context, args->flat, &batch_sizes, false, NULL, 0,
                                      args->out, NULL);
}

/* ---- Masks ----------------------------------------------------------------------------------- */

static opsift_status where(workload_args *args) {
    return opsift_where(args->context, args->mask, args->flat, OPSIFT_INT(255), args->out);
}

static int64_t first_column_filled(const workload_args *args, int64_t i) {
    return if_within(i, args->count, i % COLUMNS ? i % COLUMNS : 255);
}

static opsift_status masked_fill(workload_args *args) {
    return opsift_masked_fill(args->context, args->flat, args->mask, OPSIFT_INT(1), args->out);
}

static opsift_status masked_select(workload_args *args) {
    return opsift_masked_select(args->context, args->flat, args->mask, args->out);
}

static int64_t first_column_dropped(const workload_args *args, int64_t i) {
    return if_within(i, args->count - args->rows, 1 + i % (COLUMNS - 1));
}

static opsift_status masked_scatter(workload_args *args) {
    return opsift_masked_scatter(args->context, args->flat, args->mask, args->flat, args->out);
}

static int64_t spread_past_first_column(const workload_args *args, int64_t i) {
    return if_within(i, args->count, i % COLUMNS ? (i - i / COLUMNS - 1) % COLUMNS : 0);
}

static opsift_status count_nonzero(workload_args *args) {
    return opsift_count_nonzero(args->context, args->flat, args->out);
}

static int64_t count_past_first_column(const workload_args *args, int64_t i) {
    return if_within(i, 1, args->count - args->rows);
}

/* The input is sparse, since the output has 16 bytes for each nonzero element. */
static opsift_status nonzero(workload_args *args) {
    static const bool last_only[COLUMNS] = {[COLUMNS - 1] = true};
    opsift_tensor input = view(last_only, OPSIFT_BOOL, 2, args->matrix->shape, LIST(0, 1));
    return opsift_nonzero(args->context, &input, args->out);
}

static int64_t last_column_coordinates(const workload_args *args, int64_t i) {
    return if_within(i, 2 * args->rows, i % 2 ? COLUMNS - 1 : i / 2);
}

/* ---- Indices --------------------------------------------------------------------------------- */

static opsift_status index_select(workload_args *args) {
    opsift_tensor index = repeated(LIST(args->rows - 1), &args->rows);
    return opsift_index_select(args->context, args->matrix, 0, &index, args->out);
}

static opsift_status subscript(workload_args *args) {
    opsift_tensor index = repeated(LIST(-1), &args->rows);
    return opsift_index(args->context, args->matrix, 0, &index, 1, args->out);
}

static opsift_status take(workload_args *args) {
    opsift_tensor index = repeated(LIST(args->count - 1), &args->count);
    return opsift_take(args->context, args->flat, &index, args->out);
}

static int64_t all_the_last(const workload_args *args, int64_t i) {
    return if_within(i, args->count, COLUMNS - 1);
}

static opsift_status gather(workload_args *args) {
    opsift_tensor index =
        view(LIST(args->rows - 1), OPSIFT_INT64, 2, args->matrix->shape, LIST(0, 0));
    return opsift_gather(args->context, args->matrix, 0, &index, args->out);
}

static opsift_status scatter(workload_args *args) {
    opsift_tensor index = view(LIST(0), OPSIFT_INT64, 2, LIST(args->rows, 1), LIST(0, 0));
    return opsift_scatter(args->context, args->matrix, 1, &index, OPSIFT_INT(255), args->out);
}

static opsift_status index_fill(workload_args *args) {
    opsift_tensor index = repeated(LIST(0), LIST(1));
    return opsift_index_fill(args->context, args->matrix, 1, &index, OPSIFT_INT(255), args->out);
}

static opsift_status index_copy(workload_args *args) {
    const uint8_t value = 255;
    opsift_tensor index = repeated(LIST(0), LIST(1));
    opsift_tensor column = view(&value, OPSIFT_UINT8, 2, LIST(args->rows, 1), LIST(0, 0));
    return opsift_index_copy(args->context, args->matrix, 1, &index, &column, args->out);
}

static opsift_status index_put(workload_args *args) {
    opsift_tensor index = repeated(LIST(args->count - 1), LIST(1));
    CHECK(opsift_clone(args->context, args->flat, OPSIFT_PRESERVE_FORMAT, args->out) == OPSIFT_OK);
    return opsift_index_put_(args->context, args->out, 0, &index, 1, OPSIFT_INT(255));
}

static int64_t last_filled(const workload_args *args, int64_t i) {
    return i == args->count - 1 ? 255 : unchanged(args, i);
}

/* ---- Accumulation ---------------------------------------------------------------------------- */

static opsift_status scatter_add(workload_args *args) {
    opsift_tensor index = view(LIST(0), OPSIFT_INT64, 2, LIST(args->rows, 5), LIST(0, 0));
    return opsift_scatter_add(args->context, args->matrix, 1, &index, OPSIFT_INT(51), args->out);
}

static opsift_status index_reduce(workload_args *args) {
    const uint8_t value = 255;
    opsift_tensor index = repeated(LIST(0), LIST(1));
    opsift_tensor column = view(&value, OPSIFT_UINT8, 2, LIST(args->rows, 1), LIST(0, 0));
    return opsift_index_reduce(args->context, args->matrix, 1, &index, &column, OPSIFT_MEAN, false,
                               args->out);
}

static opsift_status index_put_add(workload_args *args) {
    opsift_tensor index = repeated(LIST(args->count - 1), LIST(256 - COLUMNS));
    CHECK(opsift_clone(args->context, args->flat, OPSIFT_PRESERVE_FORMAT, args->out) == OPSIFT_OK);
    return opsift_index_put_add_(args->context, args->out, 0, &index, 1, OPSIFT_INT(1));
}

/* ---- Order: the first output is the indices or the counts ------------------------------------ */

static int64_t position_of_rank(const workload_args *args, int64_t rank) {
    return if_within(rank, args->count, rank % args->rows * COLUMNS + rank / args->rows);
}

static opsift_status kthvalue(workload_args *args) {
    return opsift_kthvalue(args->context, args->flat, args->count - args->rows, 0, false,
                           args->out + 1, args->out);
}

static int64_t last_but_one(const workload_args *args, int64_t i) {
    return if_within(i, 1, args->count - 2);
}

static opsift_status median(workload_args *args) {
    return opsift_median(args->context, args->flat, 0, false, args->out + 1, args->out);
}

static int64_t position_of_median(const workload_args *args, int64_t i) {
    return if_within(i, 1, position_of_rank(args, (args->count - 1) / 2));
}

static opsift_status quantile(workload_args *args) {
    float row[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        row[i] = (float)i;
    opsift_tensor input = view(row, OPSIFT_FLOAT32, 2, args->matrix->shape, LIST(0, 1));
    return opsift_quantile(args->context, &input, OPSIFT_REAL(0.5), OPSIFT_ALL_DIMS, false,
                           OPSIFT_LINEAR, args->out);
}

static int64_t middle_column(const workload_args *args, int64_t i) {
    (void)args;
    return if_within(i, 1, COLUMNS / 2);
}

static opsift_status sieve(workload_args *args) {
    return opsift_sieve(args->context, args->flat, OPSIFT_INT(0), OPSIFT_INT(255), args->out,
                        args->out + 1);
}

static opsift_status topk(workload_args *args) {
    return opsift_topk(args->context, args->flat, args->rows, 0, true, true, args->out + 1,
                       args->out);
}

static int64_t last_column_positions(const workload_args *args, int64_t i) {
    return if_within(i, args->rows, (i + 1) * COLUMNS - 1);
}

static opsift_status unique(workload_args *args) {
    return opsift_unique(args->context, args->flat, OPSIFT_ALL_DIMS, args->out + 1, NULL,
                         args->out);
}

static opsift_status unique_consecutive(workload_args *args) {
    opsift_tensor runs =
        view(args->flat->data, OPSIFT_UINT8, 2, LIST(COLUMNS, args->rows), LIST(1, 0));
    return opsift_unique_consecutive(args->context, &runs, OPSIFT_ALL_DIMS, args->out + 1, NULL,
                                     args->out);
}

static int64_t column_lengths(const workload_args *args, int64_t i) {
    return if_within(i, COLUMNS, args->rows);
}

static opsift_status argsort(workload_args *args) {
    return opsift_argsort(args->context, args->flat, 0, false, args->out);
}

static opsift_status sort_values(workload_args *args) {
    return opsift_sort(args->context, args->flat, 0, false, args->out, NULL);
}

static int64_t value_of_rank(const workload_args *args, int64_t i) {
    return if_within(i, args->count, i / args->rows);
}

/* ---- Extremes and modes: the first output is the indices ------------------------------------- */

static opsift_status argmax(workload_args *args) {
    return opsift_argmax(args->context, args->matrix, 1, false, args->out);
}

static int64_t last_column_of_each_row(const workload_args *args, int64_t i) {
    return if_within(i, args->rows, COLUMNS - 1);
}

static opsift_status cummin(workload_args *args) {
    return opsift_cummin(args->context, args->flat, 0, args->out + 1, args->out);
}

static int64_t start_of_row(const workload_args *args, int64_t i) {
    return if_within(i, args->count, i - i % COLUMNS);
}

static opsift_status mode(workload_args *args) {
    return opsift_mode(args->context, args->flat, 0, false, args->out + 1, args->out);
}

static int64_t start_of_last_row(const workload_args *args, int64_t i) {
    return if_within(i, 1, args->count - COLUMNS);
}

/* ---- Counting -------------------------------------------------------------------------------- */

static opsift_status bincount(workload_args *args) {
    return opsift_bincount(args->context, args->flat, NULL, 0, args->out);
}

static opsift_status histc(workload_args *args) {
    double row[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        row[i] = i;
    opsift_tensor input = view(row, OPSIFT_FLOAT64, 2, args->matrix->shape, LIST(0, 1));
    return opsift_histc(args->context, &input, COLUMNS, -0.5, COLUMNS - 0.5, args->out);
}

static opsift_status count_in_columns(workload_args *args) {
    return opsift_count_nonzero_along(args->context, args->matrix, LIST(0), 1, false, args->out);
}

static int64_t lengths_past_first_column(const workload_args *args, int64_t i) {
    return if_within(i, COLUMNS, i > 0 ? args->rows : 0);
}

static opsift_status all_in_columns(workload_args *args) {
    return opsift_all(args->context, args->matrix, LIST(0), 1, false, args->out);
}

static int64_t is_later_column(const workload_args *args, int64_t i) {
    (void)args;
    return if_within(i, COLUMNS, i > 0);
}

/* ---- Searches, running sums and repeats ------------------------------------------------------ */

static opsift_status bucketize(workload_args *args) {
    const opsift_tensor row = view(args->flat->data, OPSIFT_UINT8, 1, LIST(COLUMNS), NULL);
    return opsift_bucketize(args->context, args->flat, &row, true, false, args->out);
}

static opsift_status isin(workload_args *args) {
    return opsift_isin(args->context, args->flat, OPSIFT_INT(0), true, args->out);
}

static opsift_status cumsum(workload_args *args) {
    return opsift_cumsum(args->context, args->mask, 0, OPSIFT_UINT8, args->out);
}

static int64_t wrapped_count_so_far(const workload_args *args, int64_t i) {
    return if_within(i, args->count, (i - i / COLUMNS) % 256);
}

static opsift_status repeat_interleave(workload_args *args) {
    opsift_tensor repeats = repeated(LIST(1), &args->rows);
    return opsift_repeat_interleave(args->context, args->matrix, &repeats, 0, -1, args->out);
}

/* Its output has 8 bytes for each class, so it gets an eighth of the rows. */
static opsift_status one_hot(workload_args *args) {
    opsift_tensor labels = repeated(LIST(COLUMNS - 1), LIST(args->rows / 8 + 1));
    return opsift_one_hot(args->context, &labels, -1, args->out);
}

static int64_t is_last_class(const workload_args *args, int64_t i) {
    return if_within(i, (args->rows / 8 + 1) * COLUMNS, i % COLUMNS == COLUMNS - 1);
}

const workload WORKLOADS[] = {
    {"cast", cast, is_past_first_column, 0},
    {"clone", transpose, transposed, 0},
    {"format_cast", format_cast, in_fractal_blocks, 0},
    {"cat", cat, unchanged, 0},
    {"stack", stack, unchanged, 0},
    {"pad_sequence", pad_sequence, unchanged, 0},
    {"pack_padded_sequence", pack, unchanged, 0.04},
    {"pad_packed_sequence", unpack, unchanged, 0.07},
    {"where", where, first_column_filled, 0},
    {"masked_fill", masked_fill, is_past_first_column, 0},
    {"masked_select", masked_select, first_column_dropped, 0.13},
    {"masked_scatter", masked_scatter, spread_past_first_column, 0.13},
    {"count_nonzero", count_nonzero, count_past_first_column, 0},
    {"count_nonzero along", count_in_columns, lengths_past_first_column, 0},
    {"all", all_in_columns, is_later_column, 0},
    {"bincount", bincount, column_lengths, 0},
    {"histc", histc, column_lengths, 0},
    {"nonzero", nonzero, last_column_coordinates, 0.2},
    {"index_select", index_select, unchanged, 0},
    {"index", subscript, unchanged, 0},
    {"take", take, all_the_last, 0},
    {"gather", gather, unchanged, 0},
    {"scatter", scatter, first_column_filled, 0},
    {"index_fill", index_fill, first_column_filled, 0},
    {"index_copy", index_copy, first_column_filled, 0},
    {"index_put_", index_put, last_filled, 0},
    {"scatter_add", scatter_add, first_column_filled, 0},
    {"index_reduce", index_reduce, first_column_filled, 0},
    {"index_put_add_", index_put_add, last_filled, 0},
    {"kthvalue", kthvalue, last_but_one, 0.05},
    {"median", median, position_of_median, 0.05},
    {"quantile", quantile, middle_column, 4.25},
    {"sieve", sieve, first_column_dropped, 2.1},
    {"topk", topk, last_column_positions, 8},
    {"unique", unique, column_lengths, 0},
    {"unique_consecutive", unique_consecutive, column_lengths, 1.2},
    {"argsort", argsort, position_of_rank, 4},
    {"sort", sort_values, value_of_rank, 4},
    {"argmax", argmax, last_column_of_each_row, 0},
    {"cummin", cummin, start_of_row, 0},
    {"mode", mode, start_of_last_row, 5},
    {"bucketize", bucketize, unchanged, 0},
    {"isin", isin, is_past_first_column, 0},
    {"cumsum", cumsum, wrapped_count_so_far, 0},
    {"repeat_interleave", repeat_interleave, unchanged, 0.04},
    {"one_hot", one_hot, is_last_class, 0.01},
};
const int WORKLOAD_COUNT = COUNT_OF(WORKLOADS);
