#include "results.h"

#include "array.h"
#include "ndarray.h"

static PyObject *values_and_indices_type, *packed_sequence_type;

bool results_prepare(void) {
    PyObject *const module = PyImport_ImportModule("opsift._results");
    values_and_indices_type = module ? PyObject_GetAttrString(module, "ValuesAndIndices") : NULL;
    packed_sequence_type =
        values_and_indices_type ? PyObject_GetAttrString(module, "PackedSequence") : NULL;
    Py_XDECREF(module);
    return packed_sequence_type;
}

void results_begin(struct job *job) {
    if (!job->has_dlpack_input)
        job->context.outputs = (opsift_factory){.create = ndarray_create, .user = job};
}

void results_end(struct job *job) {
    for (int i = 0; job->has_dlpack_input && i < JOB_OUTPUTS; i++)
        opsift_free(&job->outputs[i]);
}

/* Borrowed from the job. */
static PyObject *output_object(struct job *job, int i) {
    if (job->given[i])
        return job->given[i];
    if (!job->outputs[i].dtype)
        return Py_None;
    return job->has_dlpack_input ? job_keep(job, array_adopt(&job->outputs[i]))
                                 : job->outputs[i].owner;
}

/* Takes over `item`, which may be NULL. A failure clears `*tuple`. */
static void set_item(PyObject **tuple, Py_ssize_t position, PyObject *item) {
    if (item)
        PyTuple_SET_ITEM(*tuple, position, item);
    else
        Py_CLEAR(*tuple);
}

static PyObject *output_tuple(struct job *job, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++)
        set_item(&tuple, i, Py_XNewRef(output_object(job, i)));
    return tuple;
}

/* tuple.__new__(type, outputs), since a named tuple's own __new__ is Python code. */
static PyObject *named_tuple(struct job *job, PyObject *type, int count) {
    PyObject *arguments = PyTuple_New(1);
    if (arguments)
        set_item(&arguments, 0, output_tuple(job, count));
    return job_keep(job, arguments) ? PyTuple_Type.tp_new((PyTypeObject *)type, arguments, NULL)
                                    : NULL;
}

static PyObject *columns(struct job *job) {
    PyObject *const base = output_object(job, 0);
    const opsift_tensor *const matrix = &job->outputs[0];
    opsift_tensor column = *matrix;
    column.ndim = 1;
    PyObject *tuple = base ? PyTuple_New(matrix->shape[1]) : NULL;
    for (Py_ssize_t i = 0; tuple && i < matrix->shape[1]; i++) {
        column.data = (int64_t *)matrix->data + (matrix->shape[0] ? i * matrix->strides[1] : 0);
        set_item(&tuple, i, (job->has_dlpack_input ? array_view : ndarray_view)(&column, base));
    }
    return tuple;
}

PyObject *results_build(struct job *job) {
    if (job->returns == RETURNS_COLUMNS)
        return columns(job);
    if (job->returns == RETURNS_PACKED_SEQUENCE)
        return named_tuple(job, packed_sequence_type, JOB_OUTPUTS);
    int count = 1;
    while (count < JOB_OUTPUTS && job->outputs[count].dtype)
        count++;
    if (count == 1)
        return Py_XNewRef(output_object(job, 0));
    if (job->returns == RETURNS_VALUES_AND_INDICES)
        return named_tuple(job, values_and_indices_type, count);
    return output_tuple(job, count);
}
