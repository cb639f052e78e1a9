#include "parameters.h"

#include "copies.h"
#include "ndarray.h"
#include "subscript.h"
#include "tensors.h"

#define INTO(name) .offset = offsetof(struct arguments, name)

static void *member(struct python_call *call, const struct parameter *parameter) {
    return (char *)&call->arguments + parameter->offset;
}

static opsift_tensor **tensor_member(struct python_call *call, const struct parameter *parameter) {
    return member(call, parameter);
}

/* Room for the tensor that the member points to. */
static opsift_tensor *new_member(struct python_call *call, const struct parameter *parameter) {
    opsift_tensor *const tensor = call_allocate(call, sizeof *tensor);
    *tensor_member(call, parameter) = tensor;
    return tensor;
}

/* ---- Plain values ---------------------------------------------------------------------------- */

static bool flag(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    if (!PyLong_Check(object) && !is_numpy_bool(object))
        return call_raise(call, PyExc_TypeError, "%s must be a bool, not %s", parameter->name,
                          Py_TYPE(object)->tp_name);
    const int truth = PyObject_IsTrue(object);
    *(bool *)member(call, parameter) = truth;
    return truth >= 0;
}

static bool integer(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    return take_integer(call, parameter->name, object, member(call, parameter));
}

static bool positive(struct python_call *call, const struct parameter *parameter,
                     PyObject *object) {
    return integer(call, parameter, object) &&
           (*(int64_t *)member(call, parameter) > 0 ||
            call_raise(call, PyExc_ValueError, "%s must be positive, not %R", parameter->name,
                       object));
}

static bool dimension(struct python_call *call, const struct parameter *parameter,
                      PyObject *object) {
    int64_t dim;
    if (!take_integer(call, parameter->name, object, &dim))
        return false;
    if (dim <= OPSIFT_ALL_DIMS || dim > INT32_MAX)
        return call_raise(call, PyExc_IndexError, "dim %lld is out of range", (long long)dim);
    call->arguments.dim = (int)dim;
    return true;
}

/* A string, or the text of any other object. PyTorch's constants lose their "torch.". */
static const char *name_of(struct python_call *call, PyObject *object) {
    static const char prefix[] = "torch.";
    PyObject *const text = PyUnicode_Check(object) ? object : call_keep(call, PyObject_Str(object));
    const char *const name = text ? PyUnicode_AsUTF8(text) : NULL;
    return name && strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

static bool choice(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    const char *const name = name_of(call, object);
    if (!name)
        return false;
    for (int i = 0; parameter->choices[i]; i++) {
        if (strcmp(name, parameter->choices[i]) == 0) {
            *(int *)member(call, parameter) = i;
            return true;
        }
    }
    char list[128] = "";
    for (size_t i = 0, used = 0; parameter->choices[i]; i++, used = strlen(list))
        PyOS_snprintf(list + used, sizeof list - used, i ? ", %s" : "%s", parameter->choices[i]);
    return call_raise(call, PyExc_ValueError, "%s must be one of %s, not %R", parameter->name, list,
                      object);
}

static bool dtype(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    const char *const name = name_of(call, object);
    if (!name)
        return false;
    call->arguments.dtype = dtype_named(name);
    return call->arguments.dtype ||
           ndarray_take_dtype(call, parameter->name, object, &call->arguments.dtype);
}

/* ---- Tensors --------------------------------------------------------------------------------- */

static bool array(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    opsift_tensor *const tensor = new_member(call, parameter);
    return tensor && take_array(call, parameter->name, object, READ, tensor);
}

static bool input(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    if (call->returns != RETURNS_INPUT)
        return array(call, parameter, object);
    call->given_outputs[0] = object;
    opsift_tensor *const tensor = new_member(call, parameter);
    return tensor && take_array(call, parameter->name, object, WRITE, tensor);
}

/* The work on a table is that of its indices and the result, whatever its own size. */
static bool table(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    const bool is_taken = array(call, parameter, object);
    call->elements = 0;
    return is_taken;
}

static bool operand(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    opsift_tensor *const tensor = new_member(call, parameter);
    return tensor && take_operand(call, parameter->name, object, tensor);
}

static bool vector(struct python_call *call, const struct parameter *parameter, PyObject *object,
                   opsift_dtype element) {
    opsift_tensor *const tensor = new_member(call, parameter);
    return tensor && take_vector(call, parameter->name, object, element, tensor);
}

static bool sizes(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    return vector(call, parameter, object, OPSIFT_INT64);
}

static bool integers(struct python_call *call, const struct parameter *parameter,
                     PyObject *object) {
    return (is_list_or_tuple(object) ? sizes : array)(call, parameter, object);
}

/* The library refuses a negative length, and so a uint64 that wraps. */
static bool lengths(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    if (!integers(call, parameter, object))
        return false;
    opsift_tensor *const tensor = *tensor_member(call, parameter);
    return !is_integer_dtype(tensor->dtype) || convert_tensor(call, tensor, OPSIFT_INT64);
}

static bool indices(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    return integers(call, parameter, object) &&
           widen_unless_int32(call, parameter->name, call->arguments.index);
}

static bool int64_indices(struct python_call *call, const struct parameter *parameter,
                          PyObject *object) {
    return integers(call, parameter, object) &&
           widen_index(call, parameter->name, call->arguments.index);
}

/* They take the dtype of the input, which comes before them. The library rounds a number itself. */
static bool fractions(struct python_call *call, const struct parameter *parameter,
                      PyObject *object) {
    const bool is_single = call->arguments.input->dtype == OPSIFT_FLOAT32;
    const opsift_dtype wanted = is_single ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64;
    if (is_list_or_tuple(object))
        return vector(call, parameter, object, wanted);
    if (!operand(call, parameter, object))
        return false;
    opsift_tensor *const q = call->arguments.q;
    const bool is_real = q->dtype >= OPSIFT_UINT8 && q->dtype <= OPSIFT_FLOAT64;
    return q->is_number || !is_real || convert_tensor(call, q, wanted);
}

static bool start_list(struct python_call *call, Py_ssize_t count) {
    call->arguments.tensors =
        (struct tensor_list){call_allocate(call, (size_t)count * sizeof(opsift_tensor)), count};
    return call->arguments.tensors.items;
}

static bool arrays(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    PyObject *const items = take_items(call, parameter->name, object);
    bool is_good = items && start_list(call, PyTuple_GET_SIZE(items));
    for (Py_ssize_t i = 0; is_good && i < PyTuple_GET_SIZE(items); i++)
        is_good = take_array(call, "an item of the list", PyTuple_GET_ITEM(items, i), READ,
                             &call->arguments.tensors.items[i]);
    return is_good;
}

static bool outputs(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    if (call->returns != RETURNS_VALUES_AND_INDICES) {
        call->given_outputs[0] = object;
        return take_array(call, parameter->name, object, WRITE, &call->outputs[0]);
    }
    PyObject *const items = take_items(call, parameter->name, object);
    if (items && PyTuple_GET_SIZE(items) != 2)
        return call_raise(call, PyExc_TypeError, "out must be a pair: (values, indices)");
    bool is_good = items;
    for (int i = 0; is_good && i < 2; i++) {
        call->given_outputs[i] = PyTuple_GET_ITEM(items, i);
        is_good = take_array(call, i ? "out[1]" : "out[0]", call->given_outputs[i], WRITE,
                             &call->outputs[i]);
    }
    return is_good;
}

/* A PackedSequence, ours or PyTorch's. Its `unsorted_indices` become the index. */
static bool packed(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    static const struct parameter fields[] = {
        {"data", array, INTO(input)},
        {"batch_sizes", lengths, INTO(batch_sizes)},
        {"unsorted_indices", indices, INTO(index)},
    };
    if (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) != 4)
        return call_raise(call, PyExc_TypeError, "%s must be a PackedSequence, not %s",
                          parameter->name, Py_TYPE(object)->tp_name);
    PyObject *const order = PyTuple_GET_ITEM(object, 3);
    return array(call, &fields[0], PyTuple_GET_ITEM(object, 0)) &&
           lengths(call, &fields[1], PyTuple_GET_ITEM(object, 1)) &&
           (order == Py_None || indices(call, &fields[2], order));
}

static bool subscript(struct python_call *call, const struct parameter *Py_UNUSED(parameter),
                      PyObject *object) {
    return take_key(call, object);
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
