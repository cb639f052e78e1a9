/* A scatter that reduces, in up to four steps. For the mean of {2, 4, 9} at the indices {0, 0, 2}
 * of {7, 7, 7}, without the input's own elements:
 *
 *     count the values of each cell                 2 0 1
 *     set the cells that get any to the identity    0 7 0
 *     combine the values with the cells             6 7 9
 *     divide by the counts                          3 7 9
 *
 * Where the index is expanded, whole rows get the same values, and so share one count. */
#include "ops/accumulate/reduction.h"

#include "core/convert.h"
#include "ops/accumulate/cells.h"

#include <math.h>

struct scatter_reduction {
    struct scatter *scatter;
    struct scatter_rule rule;
    struct combination combination;
    bool is_checked; /* the indices need no further check of their range */
    struct view cells;
    /* These two have an element for each cell or row that the index can reach, or else no data. */
    struct view counts;
    struct view marks; /* true where the count is not 0 */
};

static opsift_status take_combination(const struct call *call, const struct view *input,
                                      struct scatter_rule rule, struct combination *combination) {
    static const enum combine_op OPS[] = {[OPSIFT_SUM] = COMBINE_ADD,
                                          [OPSIFT_PROD] = COMBINE_MULTIPLY,
                                          [OPSIFT_MEAN] = COMBINE_ADD,
                                          [OPSIFT_AMAX] = COMBINE_MAX,
                                          [OPSIFT_AMIN] = COMBINE_MIN};
    TRY(check_accumulates(call, input));
    if ((unsigned)rule.reduction > OPSIFT_AMIN)
        return FAIL(call, VALUE, "there is no reduction %d", (int)rule.reduction);
    if (rule.reduction == OPSIFT_MEAN && input->dtype == OPSIFT_BOOL)
        return FAIL(call, TYPE, "%s is bool, which has no mean", input->name);
    if (rule.reduction >= OPSIFT_AMAX && dtype_kind(input->dtype) == KIND_COMPLEX)
        return FAIL(call, TYPE, "%s is %s, which has no order", input->name,
                    opsift_dtype_name(input->dtype));
    *combination = (struct combination){.op = OPS[rule.reduction]};
    if (!rule.alpha)
        return OPSIFT_OK;
    struct value alpha;
    TRY(call_value(call, "alpha", rule.alpha, cell_dtype(COMBINE_ADD, input->dtype), &alpha));
    double parts[2];
    convert(parts, OPSIFT_COMPLEX128, alpha.bytes, alpha.view.dtype);
    if (parts[0] != 1 || parts[1] != 0)
        combination->op = COMBINE_ADD_SCALED;
    memcpy(combination->scale, alpha.bytes, sizeof combination->scale);
    return OPSIFT_OK;
}

static void set_value(struct value *value, opsift_dtype dtype, double number) {
    value_zero(value, dtype);
    convert(value->bytes, dtype, &number, OPSIFT_FLOAT64);
}

/* What a cell starts from if its own element takes no part. Infinities saturate in an integer. */
static double identity_of(enum combine_op op, opsift_dtype dtype) {
    if (op == COMBINE_MAX)
        return dtype == OPSIFT_BOOL ? 0 : -INFINITY;
    if (op == COMBINE_MIN)
        return INFINITY;
    return op == COMBINE_MULTIPLY ? 1.0 : 0.0;
}

/* The index with one entry for all cells that share a count. */
static void index_of_counts(const struct scatter *scatter, struct view *index) {
    without_expansion(index, &scatter->index);
    index->shape[scatter->dim] = scatter->index.shape[scatter->dim];
}

/* To reset a row once by its mark beats resetting it for each of its values, if those are many. */
OWN_FRAME opsift_status take_counts_and_marks(struct call *call, struct scatter_reduction *job) {
    const struct scatter *const scatter = job->scatter;
    const int64_t values = scatter->index.shape[scatter->dim];
    const int64_t size = size_along(&scatter->input, scatter->dim);
    const bool is_mean = job->rule.reduction == OPSIFT_MEAN;
    struct view reached;
    index_of_counts(scatter, &reached);
    const bool has_rows = view_count(&reached) < view_count(&scatter->index);
    reached.shape[scatter->dim] = size;
    view_start_like(&job->counts, "counts", values < INT32_MAX ? OPSIFT_INT32 : OPSIFT_INT64,
                    &reached);
    view_start_like(&job->marks, "marks", OPSIFT_BOOL, &reached);
    if (is_mean)
        TRY(scratch_view(call, &job->counts));
    if (!job->rule.include_self && (is_mean || (has_rows && values >= size)))
        TRY(scratch_view(call, &job->marks));
    return OPSIFT_OK;
}

OWN_FRAME opsift_status scatter_values(struct call *call, const struct scatter_reduction *job,
                                       struct view *target, struct view *index,
                                       const struct view *values,
                                       const struct combination *combination) {
    struct indexed indexed;
    index_elements(&indexed, target, job->scatter->dim, index);
    indexed.is_checked = job->is_checked;
    indexed.combination = combination;
    return write_indexed(call, &indexed, values);
}

/* Fills in the counts, or the marks, or both. */
OWN_FRAME opsift_status count_values(struct call *call, struct scatter_reduction *job) {
    struct view *const tally = job->counts.data ? &job->counts : &job->marks;
    struct value value;
    set_value(&value, tally->dtype, job->rule.include_self);
    TRY(copy_view(call, tally, &value.view));
    set_value(&value, tally->dtype, 1);
    struct view index;
    index_of_counts(job->scatter, &index);
    TRY(scatter_values(call, job, tally, &index, &value.view,
                       job->counts.data ? &(struct combination){.op = COMBINE_ADD} : NULL));
    return job->counts.data && job->marks.data ? copy_view(call, &job->marks, tally) : OPSIFT_OK;
}

/* The part of the cells that the index can reach. */
static void crop_cells(const struct scatter_reduction *job, struct view *reached) {
    view_copy(reached, &job->cells);
    crop_to(reached, &job->scatter->index);
    reached->shape[job->scatter->dim] = size_along(&job->cells, job->scatter->dim);
}

OWN_FRAME opsift_status reset_cells(struct call *call, struct scatter_reduction *job) {
    struct value identity;
    set_value(&identity, job->cells.dtype, identity_of(job->combination.op, job->cells.dtype));
    struct view reached;
    crop_cells(job, &reached);
    if (job->marks.data)
        return where_view(call, &reached, &job->marks, &identity.view, &reached);
    return scatter_values(call, job, &reached, &job->scatter->index, &identity.view, NULL);
}

OWN_FRAME opsift_status divide_cells(struct call *call, const struct scatter_reduction *job) {
    struct view reached;
    crop_cells(job, &reached);
    struct loop loop;
    LOOP_OVER(&loop, MEMORY_ORDER, &reached, &job->counts);
    return loop.count > 0 ? kernels_for(call)->divide_by_counts(call, &loop) : OPSIFT_OK;
}

static opsift_status reduce_in_cells(struct call *call, struct scatter_reduction *job) {
    struct scatter *const scatter = job->scatter;
    if (job->counts.data || job->marks.data)
        TRY(count_values(call, job));
    if (!job->rule.include_self)
        TRY(reset_cells(call, job));
    if (scatter->source.view.ndim > 0)
        crop_to(&scatter->source.view, &scatter->index);
    TRY(scatter_values(call, job, &job->cells, &scatter->index, &scatter->source.view,
                       &job->combination));
    return job->counts.data ? divide_cells(call, job) : OPSIFT_OK;
}

/* Checks the indices where a bad one could show, and takes all the scratch. */
static opsift_status prepare(struct call *call, struct scatter_reduction *job,
                             const opsift_tensor *out_tensor) {
    struct scatter *const scatter = job->scatter;
    const bool is_copy = needs_copy(call, &scatter->input, job->combination.op,
                                    job->rule.in_place ? stored_bytes(&scatter->index) : 0);
    job->is_checked = job->rule.in_place ? !is_copy : is_given(out_tensor);
    if (job->is_checked)
        TRY(check_scatter_indices(call, scatter));
    if (is_copy)
        TRY(scratch_cells(call, &scatter->input, job->combination.op, &job->cells));
    view_at_least_1d(&scatter->index);
    if (job->rule.include_self && job->rule.reduction != OPSIFT_MEAN)
        return OPSIFT_OK;
    return take_counts_and_marks(call, job);
}

opsift_status reduce_scattered(struct call *call, struct scatter *scatter, struct scatter_rule rule,
                               opsift_tensor *out_tensor) {
    struct view *const input = &scatter->input;
    struct scatter_reduction job;
    job.scatter = scatter;
    job.rule = rule;
    job.cells.data = job.counts.data = job.marks.data = NULL;
    TRY(take_combination(call, input, rule, &job.combination));
    if (rule.in_place)
        TRY(check_target(call, input));
    const bool has_values = view_count(&scatter->index) > 0;
    if (has_values)
        TRY(prepare(call, &job, out_tensor));

    struct view output, *const out = rule.in_place ? input : &output;
    if (!rule.in_place) {
        input->may_be_output = true;
        start_result(out, "out", input->dtype, input->ndim, input->shape);
        TRY(call_output(call, out_tensor, out));
    }
    const bool is_copy = job.cells.data != NULL;
    if (!is_copy)
        view_copy(&job.cells, out);
    if (job.cells.data != input->data)
        TRY(copy_view(call, &job.cells, input));
    if (has_values)
        TRY(reduce_in_cells(call, &job));
    job.cells.ndim = out->ndim; /* a 0-d view has become 1-D meanwhile */
    return is_copy ? copy_view(call, out, &job.cells) : OPSIFT_OK;
}
