#include "parameters.h"

#include "copies.h"
#include "ndarray.h"
#include "tensors.h"

static opsift_tensor *tensor_for(struct python_call *call, const struct parameter *parameter) {
    return *(opsift_tensor **)member_for(call, parameter);
}

/* Allocates the tensor that the parameter's member points to. */
static opsift_tensor *new_tensor_for(struct python_call *call, const struct parameter *parameter) {
    opsift_tensor *const tensor = call_allocate(call, sizeof *tensor);
    *(opsift_tensor **)member_for(call, parameter) = tensor;
    return tensor;
}

/* The earlier argument that the parameter DEPENDS_ON. */
static const opsift_tensor *array_depended_on(const struct python_call *call,
                                              const struct parameter *parameter) {
    return *(opsift_tensor *const *)(call->arguments + parameter->array_offset);
}

/* ---- Plain values ---------------------------------------------------------------------------- */

bool parse_flag(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    if (!PyLong_Check(object) && !is_numpy_bool(object))
        return call_raise(call, PyExc_TypeError, "%s must be a bool, not %s", parameter->keyword,
                          Py_TYPE(object)->tp_name);
    const int truth = PyObject_IsTrue(object);
    *(bool *)member_for(call, parameter) = truth;
    return truth >= 0;
}

bool parse_integer(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    return take_integer(call, parameter->keyword, object, member_for(call, parameter));
}

bool parse_positive_integer(struct python_call *call, const struct parameter *parameter,
                            PyObject *object) {
    return parse_integer(call, parameter, object) &&
           (*(int64_t *)member_for(call, parameter) > 0 ||
            call_raise(call, PyExc_ValueError, "%s must be positive, not %R", parameter->keyword,
                       object));
}

bool parse_real(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    if (!PyNumber_Check(object))
        return call_raise(call, PyExc_TypeError, "%s must be a number, not %s", parameter->keyword,
                          Py_TYPE(object)->tp_name);
    *(double *)member_for(call, parameter) = PyFloat_AsDouble(object);
    return !PyErr_Occurred();
}

bool parse_dim(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    int64_t dim;
    if (!take_integer(call, parameter->keyword, object, &dim))
        return false;
    if (dim <= OPSIFT_ALL_DIMS || dim > INT32_MAX)
        return call_raise(call, PyExc_IndexError, "dim %lld is out of range", (long long)dim);
    *(int *)member_for(call, parameter) = (int)dim;
    return true;
}

/* A string, or the text of any other object. PyTorch's constants lose their "torch.". */
static const char *name_of(struct python_call *call, PyObject *object) {
    static const char prefix[] = "torch.";
    PyObject *const text = PyUnicode_Check(object) ? object : call_keep(call, PyObject_Str(object));
    const char *const name = text ? PyUnicode_AsUTF8(text) : NULL;
    return name && strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

bool parse_choice(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    const char *const name = name_of(call, object);
    if (!name)
        return false;
    for (int i = 0; parameter->choices[i]; i++) {
        if (strcmp(name, parameter->choices[i]) == 0) {
            *(int *)member_for(call, parameter) = i;
            return true;
        }
    }
    char list[128] = "";
    for (size_t i = 0, used = 0; parameter->choices[i]; i++, used = strlen(list))
        PyOS_snprintf(list + used, sizeof list - used, i ? ", %s" : "%s", parameter->choices[i]);
    return call_raise(call, PyExc_ValueError, "%s must be one of %s, not %R", parameter->keyword,
                      list, object);
}

bool parse_dtype(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    const char *const name = name_of(call, object);
    if (!name)
        return false;
    opsift_dtype *const dtype = member_for(call, parameter);
    *dtype = dtype_named(name);
    return *dtype || ndarray_take_dtype(call, parameter->keyword, object, dtype);
}

/* ---- Tensors --------------------------------------------------------------------------------- */

bool parse_array(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    opsift_tensor *const tensor = new_tensor_for(call, parameter);
    return tensor && take_array(call, parameter->keyword, object, READ, tensor);
}

bool parse_target(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    call->given_outputs[0] = object;
    call->target = new_tensor_for(call, parameter);
    return call->target && take_array(call, parameter->keyword, object, WRITE, call->target);
}

bool parse_lookup_table(struct python_call *call, const struct parameter *parameter,
                        PyObject *object) {
    const bool is_parsed = parse_array(call, parameter, object);
    call->elements = 0;
    return is_parsed;
}

bool parse_array_or_number(struct python_call *call, const struct parameter *parameter,
                           PyObject *object) {
    opsift_tensor *const tensor = new_tensor_for(call, parameter);
    return tensor && take_operand(call, parameter->keyword, object, tensor);
}

static bool parse_list(struct python_call *call, const struct parameter *parameter,
                       PyObject *object, opsift_dtype element) {
    opsift_tensor *const tensor = new_tensor_for(call, parameter);
    return tensor && take_vector(call, parameter->keyword, object, element, tensor);
}

bool parse_shape(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    return parse_list(call, parameter, object, OPSIFT_INT64);
}

bool parse_real_list(struct python_call *call, const struct parameter *parameter,
                     PyObject *object) {
    return parse_list(call, parameter, object, OPSIFT_FLOAT64);
}

bool parse_dims(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    PyObject *const list =
        is_list_or_tuple(object) ? object : call_keep(call, PyTuple_Pack(1, object));
    return list && parse_list(call, parameter, list, OPSIFT_INT64);
}

static bool parse_array_or_integer_list(struct python_call *call, const struct parameter *parameter,
                                        PyObject *object) {
    return is_list_or_tuple(object) ? parse_list(call, parameter, object, OPSIFT_INT64)
                                    : parse_array(call, parameter, object);
}

/* A uint64 of 2**63 or more becomes a negative length, which the library refuses. */
bool parse_lengths(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    if (!parse_array_or_integer_list(call, parameter, object))
        return false;
    opsift_tensor *const tensor = tensor_for(call, parameter);
    return !is_integer_dtype(tensor->dtype) || convert_tensor(call, tensor, OPSIFT_INT64);
}

bool parse_indices(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    return parse_array_or_integer_list(call, parameter, object) &&
           widen_unless_int32(call, parameter->keyword, tensor_for(call, parameter));
}

bool parse_int64_indices(struct python_call *call, const struct parameter *parameter,
                         PyObject *object) {
    return parse_array_or_integer_list(call, parameter, object) &&
           widen_index(call, parameter->keyword, tensor_for(call, parameter));
}

/* A plain number is passed on as it is, since the library rounds it to the right precision. */
bool parse_fractions(struct python_call *call, const struct parameter *parameter,
                     PyObject *object) {
    const bool is_single = array_depended_on(call, parameter)->dtype == OPSIFT_FLOAT32;
    const opsift_dtype wanted = is_single ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64;
    if (is_list_or_tuple(object))
        return parse_list(call, parameter, object, wanted);
    if (!parse_array_or_number(call, parameter, object))
        return false;
    opsift_tensor *const q = tensor_for(call, parameter);
    const bool is_real = q->dtype >= OPSIFT_UINT8 && q->dtype <= OPSIFT_FLOAT64;
    return q->is_number || !is_real || convert_tensor(call, q, wanted);
}

/* ---- Several tensors ------------------------------------------------------------------------- */

bool parse_array_list(struct python_call *call, const struct parameter *parameter,
                      PyObject *object) {
    PyObject *const items = take_items(call, parameter->keyword, object);
    if (!items)
        return false;
    struct tensor_list *const list = member_for(call, parameter);
    list->count = PyTuple_GET_SIZE(items);
    list->items = call_allocate(call, (size_t)list->count * sizeof *list->items);
    bool is_good = list->items;
    for (Py_ssize_t i = 0; is_good && i < list->count; i++)
        is_good = take_array(call, "an item of the list", PyTuple_GET_ITEM(items, i), READ,
                             &list->items[i]);
    return is_good;
}

bool parse_subscript(struct python_call *call, const struct parameter *parameter,
                     PyObject *object) {
    return take_subscript(call, object, array_depended_on(call, parameter),
                          member_for(call, parameter));
}

/* The tuple is (data, batch_sizes, sorted_indices, unsorted_indices). Each field that is needed is
 * parsed as if it were a parameter. */
bool parse_packed_sequence(struct python_call *call, const struct parameter *parameter,
                           PyObject *object) {
    if (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) != 4)
        return call_raise(call, PyExc_TypeError, "%s must be a PackedSequence, not %s",
                          parameter->keyword, Py_TYPE(object)->tp_name);
    const size_t start = parameter->offset;
    const struct parameter data = {"data",
                                   .offset = start + offsetof(struct packed_sequence, data)};
    const struct parameter batch_sizes = {
        "batch_sizes", .offset = start + offsetof(struct packed_sequence, batch_sizes)};
    const struct parameter unsorted_indices = {
        "unsorted_indices", .offset = start + offsetof(struct packed_sequence, unsorted_indices)};
    PyObject *const order = PyTuple_GET_ITEM(object, 3);
    return parse_array(call, &data, PyTuple_GET_ITEM(object, 0)) &&
           parse_lengths(call, &batch_sizes, PyTuple_GET_ITEM(object, 1)) &&
           (order == Py_None || parse_indices(call, &unsorted_indices, order));
}

/* ---- Outputs --------------------------------------------------------------------------------- */

static bool take_output(struct python_call *call, int position, const char *name,
                        PyObject *object) {
    call->given_outputs[position] = object;
    return take_array(call, name, object, WRITE, &call->outputs[position]);
}

bool parse_out(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    return take_output(call, 0, parameter->keyword, object);
}

bool parse_out_pair(struct python_call *call, const struct parameter *parameter, PyObject *object) {
    PyObject *const items = take_items(call, parameter->keyword, object);
    if (!items)
        return false;
    if (PyTuple_GET_SIZE(items) != 2)
        return call_raise(call, PyExc_TypeError, "out must be a pair of arrays");
    return take_output(call, 0, "out[0]", PyTuple_GET_ITEM(items, 0)) &&
           take_output(call, 1, "out[1]", PyTuple_GET_ITEM(items, 1));
}
