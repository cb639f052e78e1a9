#include "parameters.h"

#include "copies.h"
#include "key.h"
#include "ndarray.h"
#include "tensors.h"

#define INTO(name) .offset = offsetof(struct arguments, name)

static void *member(struct job *job, const struct parameter *parameter) {
    return (char *)&job->arguments + parameter->offset;
}

static opsift_tensor **tensor_member(struct job *job, const struct parameter *parameter) {
    return member(job, parameter);
}

/* Room for the tensor that the member points to. */
static opsift_tensor *new_member(struct job *job, const struct parameter *parameter) {
    opsift_tensor *const tensor = job_allocate(job, sizeof *tensor);
    *tensor_member(job, parameter) = tensor;
    return tensor;
}

/* ---- Plain values ---------------------------------------------------------------------------- */

static bool flag(struct job *job, const struct parameter *parameter, PyObject *object) {
    if (!PyLong_Check(object) && !is_numpy_bool(object))
        return job_raise(job, PyExc_TypeError, "%s must be a bool, not %s", parameter->name,
                         Py_TYPE(object)->tp_name);
    const int truth = PyObject_IsTrue(object);
    *(bool *)member(job, parameter) = truth;
    return truth >= 0;
}

static bool integer(struct job *job, const struct parameter *parameter, PyObject *object) {
    return take_integer(job, parameter->name, object, member(job, parameter));
}

static bool positive(struct job *job, const struct parameter *parameter, PyObject *object) {
    return integer(job, parameter, object) &&
           (*(int64_t *)member(job, parameter) > 0 ||
            job_raise(job, PyExc_ValueError, "%s must be positive, not %R", parameter->name,
                      object));
}

static bool dimension(struct job *job, const struct parameter *parameter, PyObject *object) {
    int64_t dim;
    if (!take_integer(job, parameter->name, object, &dim))
        return false;
    if (dim <= OPSIFT_ALL_DIMS || dim > INT32_MAX)
        return job_raise(job, PyExc_IndexError, "dim %lld is out of range", (long long)dim);
    job->arguments.dim = (int)dim;
    return true;
}

/* A string, or the text of any other object. PyTorch's constants lose their "torch.". */
static const char *name_of(struct job *job, PyObject *object) {
    static const char prefix[] = "torch.";
    PyObject *const text = PyUnicode_Check(object) ? object : job_keep(job, PyObject_Str(object));
    const char *const name = text ? PyUnicode_AsUTF8(text) : NULL;
    return name && strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static bool choice(struct job *job, const struct parameter *parameter, PyObject *object) {
    const char *const name = name_of(job, object);
    if (!name)
        return false;
    for (int i = 0; parameter->choices[i]; i++) {
        if (strcmp(name, parameter->choices[i]) == 0) {
            *(int *)member(job, parameter) = i;
            return true;
        }
    }
    char list[128] = "";
    for (size_t i = 0, used = 0; parameter->choices[i]; i++, used = strlen(list))
        PyOS_snprintf(list + used, sizeof list - used, i ? ", %s" : "%s", parameter->choices[i]);
    return job_raise(job, PyExc_ValueError, "%s must be one of %s, not %R", parameter->name, list,
                     object);
}

static bool dtype(struct job *job, const struct parameter *parameter, PyObject *object) {
    const char *const name = name_of(job, object);
    if (!name)
        return false;
    job->arguments.dtype = dtype_named(name);
    return job->arguments.dtype ||
           ndarray_take_dtype(job, parameter->name, object, &job->arguments.dtype);
}

/* ---- Tensors --------------------------------------------------------------------------------- */

static bool array(struct job *job, const struct parameter *parameter, PyObject *object) {
    opsift_tensor *const tensor = new_member(job, parameter);
    return tensor && take_array(job, parameter->name, object, READ, tensor);
}

static bool input(struct job *job, const struct parameter *parameter, PyObject *object) {
    if (job->returns != RETURNS_INPUT)
        return array(job, parameter, object);
    job->given[0] = object;
    opsift_tensor *const tensor = new_member(job, parameter);
    return tensor && take_array(job, parameter->name, object, WRITE, tensor);
}

/* The work on a table is that of its indices and the result, whatever its own size. */
static bool table(struct job *job, const struct parameter *parameter, PyObject *object) {
    const bool is_taken = array(job, parameter, object);
    job->elements = 0;
    return is_taken;
}

static bool operand(struct job *job, const struct parameter *parameter, PyObject *object) {
    opsift_tensor *const tensor = new_member(job, parameter);
    return tensor && take_operand(job, parameter->name, object, tensor);
}

static bool vector(struct job *job, const struct parameter *parameter, PyObject *object,
                   opsift_dtype element) {
    opsift_tensor *const tensor = new_member(job, parameter);
    return tensor && take_vector(job, parameter->name, object, element, tensor);
}

static bool sizes(struct job *job, const struct parameter *parameter, PyObject *object) {
    return vector(job, parameter, object, OPSIFT_INT64);
}

static bool integers(struct job *job, const struct parameter *parameter, PyObject *object) {
    return (is_list_or_tuple(object) ? sizes : array)(job, parameter, object);
}

/* The library refuses a negative length, and so a uint64 that wraps. */
static bool lengths(struct job *job, const struct parameter *parameter, PyObject *object) {
    if (!integers(job, parameter, object))
        return false;
    opsift_tensor *const tensor = *tensor_member(job, parameter);
    return !is_integer_dtype(tensor->dtype) || convert_tensor(job, tensor, OPSIFT_INT64);
}

static bool indices(struct job *job, const struct parameter *parameter, PyObject *object) {
    return integers(job, parameter, object) &&
           widen_unless_int32(job, parameter->name, job->arguments.index);
}

static bool int64_indices(struct job *job, const struct parameter *parameter, PyObject *object) {
    return integers(job, parameter, object) &&
           widen_index(job, parameter->name, job->arguments.index);
}

/* They take the dtype of the input, which comes before them. The library rounds a number itself. */
static bool fractions(struct job *job, const struct parameter *parameter, PyObject *object) {
    const bool is_single = job->arguments.input->dtype == OPSIFT_FLOAT32;
    const opsift_dtype wanted = is_single ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64;
    if (is_list_or_tuple(object))
        return vector(job, parameter, object, wanted);
    if (!operand(job, parameter, object))
        return false;
    opsift_tensor *const q = job->arguments.q;
    const bool is_real = q->dtype >= OPSIFT_UINT8 && q->dtype <= OPSIFT_FLOAT64;
    return q->is_number || !is_real || convert_tensor(job, q, wanted);
}

static bool start_list(struct job *job, Py_ssize_t count) {
    job->arguments.tensors =
        (struct tensor_list){job_allocate(job, (size_t)count * sizeof(opsift_tensor)), count};
    return job->arguments.tensors.items;
}

static bool arrays(struct job *job, const struct parameter *parameter, PyObject *object) {
    PyObject *const items = take_items(job, parameter->name, object);
    bool is_good = items && start_list(job, PyTuple_GET_SIZE(items));
    for (Py_ssize_t i = 0; is_good && i < PyTuple_GET_SIZE(items); i++)
        is_good = take_array(job, "an item of the list", PyTuple_GET_ITEM(items, i), READ,
                             &job->arguments.tensors.items[i]);
    return is_good;
}

static bool outputs(struct job *job, const struct parameter *parameter, PyObject *object) {
    if (job->returns != RETURNS_VALUES_AND_INDICES) {
        job->given[0] = object;
        return take_array(job, parameter->name, object, WRITE, &job->outputs[0]);
    }
    PyObject *const items = take_items(job, parameter->name, object);
    if (items && PyTuple_GET_SIZE(items) != 2)
        return job_raise(job, PyExc_TypeError, "out must be a pair: (values, indices)");
    bool is_good = items;
    for (int i = 0; is_good && i < 2; i++) {
        job->given[i] = PyTuple_GET_ITEM(items, i);
        is_good = take_array(job, i ? "out[1]" : "out[0]", job->given[i], WRITE, &job->outputs[i]);
    }
    return is_good;
}

/* A PackedSequence, ours or PyTorch's. Its `unsorted_indices` become the index. */
static bool packed(struct job *job, const struct parameter *parameter, PyObject *object) {
    static const struct parameter fields[] = {
        {"data", array, INTO(input)},
        {"batch_sizes", lengths, INTO(batch_sizes)},
        {"unsorted_indices", indices, INTO(index)},
    };
    if (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) != 4)
        return job_raise(job, PyExc_TypeError, "%s must be a PackedSequence, not %s",
                         parameter->name, Py_TYPE(object)->tp_name);
    PyObject *const order = PyTuple_GET_ITEM(object, 3);
    return array(job, &fields[0], PyTuple_GET_ITEM(object, 0)) &&
           lengths(job, &fields[1], PyTuple_GET_ITEM(object, 1)) &&
           (order == Py_None || indices(job, &fields[2], order));
}

static bool subscript(struct job *job, const struct parameter *Py_UNUSED(parameter),
                      PyObject *object) {
    return take_key(job, object);
}

/* ---- The table ------------------------------------------------------------------------------- */

/* In the order of the header's enumerations. */
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define FORMATS CHOICES("ND", "NCHW", "NHWC", "NC1HWC0", "FRACTAL_NZ")

static const struct parameter PARAMETERS[] = {
    {"input", operand, INTO(input), .function = "where"},
    {"input", table, INTO(input), .function = "gather"},
    {"input", table, INTO(input), .function = "index"},
    {"input", table, INTO(input), .function = "index_select"},
    {"input", table, INTO(input), .function = "take"},
    {"input", input, INTO(input)},
    {"condition", array, INTO(mask)},
    {"mask", array, INTO(mask)},
    {"index", int64_indices, INTO(index), .function = "index_fill"},
    {"index", int64_indices, INTO(index), .function = "index_fill_"},
    {"index", int64_indices, INTO(index), .function = "take"},
    {"index", indices, INTO(index)},
    {"source", array, INTO(source)},
    {"src", operand, INTO(source)},
    {"other", operand, INTO(value)},
    {"value", operand, INTO(value)},
    {"values", operand, INTO(value)},
    {"padding_value", operand, INTO(value)},
    {"lengths", lengths, INTO(lengths)},
    {"q", fractions, INTO(q)},
    {"shape", sizes, INTO(shape)},
    {"tensors", arrays, INTO(tensors)},
    {"sequences", arrays, INTO(tensors)},
    {"indices", subscript, INTO(tensors)},
    {"sequence", packed, INTO(input)},
    {"out", .take = outputs},

    {"dim", dimension, INTO(dim), .alias = "axis"},
    {"k", integer, INTO(k)},
    {"total_length", positive, INTO(total_length)},
    {"dtype", dtype, INTO(dtype)},
    {"interpolation", choice, INTO(interpolation),
     CHOICES("linear", "lower", "higher", "midpoint", "nearest")},
    {"padding_side", choice, INTO(side), CHOICES("right", "left")},
    {"memory_format", choice, INTO(memory_format),
     CHOICES("preserve_format", "contiguous_format", "channels_last")},
    {"format", choice, INTO(format), FORMATS},
    {"source_format", choice, INTO(source_format), FORMATS},

    {"keepdim", flag, INTO(keepdim), .alias = "keepdims"},
    {"largest", flag, INTO(largest)},
    {"sorted", flag, INTO(sorted)},
    {"descending", flag, INTO(descending)},
    {"return_inverse", flag, INTO(return_inverse)},
    {"return_counts", flag, INTO(return_counts)},
    {"as_tuple", flag, INTO(as_tuple)},
    {"batch_first", flag, INTO(batch_first)},
    {"enforce_sorted", flag, INTO(enforce_sorted)},
    {"accumulate", flag, INTO(accumulate)},
    {"stable", flag, INTO(ignored)},
    {"sparse_grad", flag, INTO(ignored)},
    {"non_blocking", flag, INTO(ignored)},
};

const struct parameter *find_parameter(const char *function, PyObject *name) {
    for (size_t i = 0; i < Py_ARRAY_LENGTH(PARAMETERS); i++) {
        const struct parameter *const parameter = &PARAMETERS[i];
        if (PyUnicode_CompareWithASCIIString(name, parameter->name) == 0 &&
            (!parameter->function || strcmp(parameter->function, function) == 0))
            return parameter;
    }
    return NULL;
}
