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

static int64_t unchanged(const job *work, int64_t i) {
    return if_within(i, work->count, i % COLUMNS);
}

static int64_t transposed(const job *work, int64_t i) {
    return if_within(i, work->count, i / work->rows);
}

static int64_t is_past_first_column(const job *work, int64_t i) {
    return if_within(i, work->count, i % COLUMNS != 0);
}

static opsift_status cast(job *work) {
    return opsift_cast(work->context, work->flat, OPSIFT_BOOL, work->out);
}

static opsift_status transpose(job *work) {
    opsift_tensor input = *work->matrix;
    input.shape = LIST(COLUMNS, work->rows);
    input.strides = LIST(1, COLUMNS);
    return opsift_clone(work->context, &input, OPSIFT_CONTIGUOUS_FORMAT, work->out);
}

static opsift_status format_cast(job *work) {
    return opsift_format_cast(work->context, work->matrix, OPSIFT_ND, OPSIFT_FRACTAL_NZ, 0, NULL,
                              work->out);
}

static int64_t in_fractal_blocks(const job *work, int64_t i) {
    int64_t padded_rows = (work->rows + 15) / 16 * 16;
    int64_t row = i / 32 % padded_rows;
    int64_t column = i / 32 / padded_rows * 32 + i % 32;
    return if_within(i, padded_rows * 256, row < work->rows && column < COLUMNS ? column : 0);
}

static opsift_status cat(job *work) {
    opsift_tensor parts[] = {*work->flat, *work->flat};
    parts[0].shape = LIST(work->count - COLUMNS);
    parts[1].shape = LIST(COLUMNS);
    return opsift_cat(work->context, parts, 2, 0, work->out);
}

static opsift_status stack(job *work) {
    opsift_tensor columns[COLUMNS];
    const int64_t stride = COLUMNS;
    for (int i = 0; i < COLUMNS; i++)
        columns[i] = view((uint8_t *)work->flat->data + i, OPSIFT_UINT8, 1, &work->rows, &stride);
    return opsift_stack(work->context, columns, COLUMNS, 1, work->out);
}

static opsift_status pad_sequence(job *work) {
    return opsift_pad_sequence(work->context, work->matrix, 1, true, NULL, OPSIFT_RIGHT, work->out);
}

static opsift_status pack(job *work) {
    opsift_tensor lengths = repeated(&work->rows, LIST(COLUMNS));
    return opsift_pack_padded_sequence(work->context, work->matrix, &lengths, false, work->out,
                                       work->out + 1);
}

static opsift_status unpack(job *work) {
    opsift_tensor batch_sizes = repeated(LIST(COLUMNS), &work->rows);
    return opsift_pad_packed_sequence(work->context, work->flat, &batch_sizes, false, NULL, 0,
                                      work->out, NULL);
}

/* ---- Masks ----------------------------------------------------------------------------------- */

static opsift_status where(job *work) {
    return opsift_where(work->context, work->mask, work->flat, OPSIFT_INT(255), work->out);
}

static int64_t first_column_filled(const job *work, int64_t i) {
    return if_within(i, work->count, i % COLUMNS ? i % COLUMNS : 255);
}

static opsift_status masked_fill(job *work) {
    return opsift_masked_fill(work->context, work->flat, work->mask, OPSIFT_INT(1), work->out);
}

static opsift_status masked_select(job *work) {
    return opsift_masked_select(work->context, work->flat, work->mask, work->out);
}

static int64_t first_column_dropped(const job *work, int64_t i) {
    return if_within(i, work->count - work->rows, 1 + i % (COLUMNS - 1));
}

static opsift_status masked_scatter(job *work) {
    return opsift_masked_scatter(work->context, work->flat, work->mask, work->flat, work->out);
}

static int64_t spread_past_first_column(const job *work, int64_t i) {
    return if_within(i, work->count, i % COLUMNS ? (i - i / COLUMNS - 1) % COLUMNS : 0);
}

static opsift_status count_nonzero(job *work) {
    return opsift_count_nonzero(work->context, work->flat, work->out);
}

static int64_t count_past_first_column(const job *work, int64_t i) {
    return if_within(i, 1, work->count - work->rows);
}

/* A dense input would give eight bytes for each of its own. */
static opsift_status nonzero(job *work) {
    static const bool last_only[COLUMNS] = {[COLUMNS - 1] = true};
    opsift_tensor input = view(last_only, OPSIFT_BOOL, 2, work->matrix->shape, LIST(0, 1));
    return opsift_nonzero(work->context, &input, work->out);
}

static int64_t last_column_coordinates(const job *work, int64_t i) {
    return if_within(i, 2 * work->rows, i % 2 ? COLUMNS - 1 : i / 2);
}

/* ---- Indices --------------------------------------------------------------------------------- */

static opsift_status index_select(job *work) {
    opsift_tensor index = repeated(LIST(work->rows - 1), &work->rows);
    return opsift_index_select(work->context, work->matrix, 0, &index, work->out);
}

static opsift_status subscript(job *work) {
    opsift_tensor index = repeated(LIST(-1), &work->rows);
    return opsift_index(work->context, work->matrix, 0, &index, 1, work->out);
}

static opsift_status take(job *work) {
    opsift_tensor index = repeated(LIST(work->count - 1), &work->count);
    return opsift_take(work->context, work->flat, &index, work->out);
}

static int64_t all_the_last(const job *work, int64_t i) {
    return if_within(i, work->count, COLUMNS - 1);
}

static opsift_status gather(job *work) {
    opsift_tensor index =
        view(LIST(work->rows - 1), OPSIFT_INT64, 2, work->matrix->shape, LIST(0, 0));
    return opsift_gather(work->context, work->matrix, 0, &index, work->out);
}

static opsift_status scatter(job *work) {
    opsift_tensor index = view(LIST(0), OPSIFT_INT64, 2, LIST(work->rows, 1), LIST(0, 0));
    return opsift_scatter(work->context, work->matrix, 1, &index, OPSIFT_INT(255), work->out);
}

static opsift_status index_fill(job *work) {
    opsift_tensor index = repeated(LIST(0), LIST(1));
    return opsift_index_fill(work->context, work->matrix, 1, &index, OPSIFT_INT(255), work->out);
}

static opsift_status index_put(job *work) {
    opsift_tensor index = repeated(LIST(work->count - 1), LIST(1));
    CHECK(opsift_clone(work->context, work->flat, OPSIFT_PRESERVE_FORMAT, work->out) == OPSIFT_OK);
    return opsift_index_put_(work->context, work->out, 0, &index, 1, OPSIFT_INT(255));
}

static int64_t last_filled(const job *work, int64_t i) {
    return i == work->count - 1 ? 255 : unchanged(work, i);
}

/* ---- Order: the first output is the indices or the counts ------------------------------------ */

static int64_t position_of_rank(const job *work, int64_t rank) {
    return if_within(rank, work->count, rank % work->rows * COLUMNS + rank / work->rows);
}

static opsift_status kthvalue(job *work) {
    return opsift_kthvalue(work->context, work->flat, work->count - work->rows, 0, false,
                           work->out + 1, work->out);
}

static int64_t last_but_one(const job *work, int64_t i) {
    return if_within(i, 1, work->count - 2);
}

static opsift_status median(job *work) {
    return opsift_median(work->context, work->flat, 0, false, work->out + 1, work->out);
}

static int64_t position_of_median(const job *work, int64_t i) {
    return if_within(i, 1, position_of_rank(work, (work->count - 1) / 2));
}

static opsift_status quantile(job *work) {
    float row[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        row[i] = (float)i;
    opsift_tensor input = view(row, OPSIFT_FLOAT32, 2, work->matrix->shape, LIST(0, 1));
    return opsift_quantile(work->context, &input, OPSIFT_REAL(0.5), OPSIFT_ALL_DIMS, false,
                           OPSIFT_LINEAR, work->out);
}

static int64_t middle_column(const job *work, int64_t i) {
    (void)work;
    return if_within(i, 1, COLUMNS / 2);
}

static opsift_status sieve(job *work) {
    return opsift_sieve(work->context, work->flat, OPSIFT_INT(0), OPSIFT_INT(255), work->out,
                        work->out + 1);
}

static opsift_status topk(job *work) {
    return opsift_topk(work->context, work->flat, work->rows, 0, true, true, work->out + 1,
                       work->out);
}

static int64_t last_column_positions(const job *work, int64_t i) {
    return if_within(i, work->rows, (i + 1) * COLUMNS - 1);
}

static opsift_status unique(job *work) {
    return opsift_unique(work->context, work->flat, OPSIFT_ALL_DIMS, work->out + 1, NULL,
                         work->out);
}

static opsift_status unique_consecutive(job *work) {
    opsift_tensor runs =
        view(work->flat->data, OPSIFT_UINT8, 2, LIST(COLUMNS, work->rows), LIST(1, 0));
    return opsift_unique_consecutive(work->context, &runs, OPSIFT_ALL_DIMS, work->out + 1, NULL,
                                     work->out);
}

static int64_t column_lengths(const job *work, int64_t i) {
    return if_within(i, COLUMNS, work->rows);
}

static opsift_status argsort(job *work) {
    return opsift_argsort(work->context, work->flat, 0, false, work->out);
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
    {"nonzero", nonzero, last_column_coordinates, 0.2},
    {"index_select", index_select, unchanged, 0},
    {"index", subscript, unchanged, 0},
    {"take", take, all_the_last, 0},
    {"gather", gather, unchanged, 0},
    {"scatter", scatter, first_column_filled, 0},
    {"index_fill", index_fill, first_column_filled, 0},
    {"index_put_", index_put, last_filled, 0},
    {"kthvalue", kthvalue, last_but_one, 0.05},
    {"median", median, position_of_median, 0.05},
    {"quantile", quantile, middle_column, 4.25},
    {"sieve", sieve, first_column_dropped, 2.1},
    {"topk", topk, last_column_positions, 8},
    {"unique", unique, column_lengths, 0},
    {"unique_consecutive", unique_consecutive, column_lengths, 1.2},
    {"argsort", argsort, position_of_rank, 4},
};
const int WORKLOAD_COUNT = COUNT_OF(WORKLOADS);
