#include "signature.h"

static PyObject *evaluate_literal(const char *text, size_t length) {
    PyObject *const ast = PyImport_ImportModule("ast");
    PyObject *const value =
        ast ? PyObject_CallMethod(ast, "literal_eval", "s#", text, (Py_ssize_t)length) : NULL;
    Py_XDECREF(ast);
    return value;
}

static bool raise_mismatch(const struct signature *signature) {
    PyErr_Format(PyExc_SystemError, "%s: DOC and .parameters disagree about parameter number %d",
                 signature->name, signature->count + 1);
    return false;
}

static bool has_another_parameter(const struct signature *signature,
                                  const struct parameter *parameters) {
    return signature->count < MAX_PARAMETERS && parameters[signature->count].keyword;
}

/* `text` begins with "name" or "name=default", which has that `length`. */
static bool add_slot(struct signature *signature, const char *text, size_t length,
                     const struct parameter *parameters) {
    if (!has_another_parameter(signature, parameters))
        return raise_mismatch(signature);
    const struct parameter *const parameter = &parameters[signature->count];
    const size_t name_length = strcspn(text, "=,)");
    if (strlen(parameter->keyword) != name_length ||
        memcmp(text, parameter->keyword, name_length) != 0)
        return raise_mismatch(signature);
    PyObject *const keyword = PyUnicode_InternFromString(parameter->keyword);
    if (!keyword)
        return false;
    struct slot *const slot = &signature->slots[signature->count++];
    *slot = (struct slot){.parameter = parameter, .keyword = keyword};
    if (name_length == length)
        return true;
    slot->default_value = evaluate_literal(text + name_length + 1, length - name_length - 1);
    return slot->default_value;
}

bool signature_read(struct signature *signature, const char *text,
                    const struct parameter *parameters) {
    *signature = (struct signature){.positional_count = MAX_PARAMETERS};
    const size_t name_length = strcspn(text, "(");
    PyOS_snprintf(signature->name, sizeof signature->name, "%.*s", (int)name_length, text);
    for (text += name_length; *text != ')';) {
        text += strspn(text, "(, ");
        const size_t length = strcspn(text, ",)");
        if (*text == '*')
            signature->positional_count = signature->count;
        else if (!add_slot(signature, text, length, parameters))
            return false;
        text += length;
    }
    signature->positional_count = Py_MIN(signature->positional_count, signature->count);
    return !has_another_parameter(signature, parameters) || raise_mismatch(signature);
}

static bool is_spelled(PyObject *keyword, const char *name) {
    return name && PyUnicode_CompareWithASCIIString(keyword, name) == 0;
}

static int find_slot(const struct signature *signature, PyObject *keyword) {
    /* Python interns the keywords in source code, so comparing pointers nearly always finds it. */
    for (int i = 0; i < signature->count; i++)
        if (signature->slots[i].keyword == keyword)
            return i;
    for (int i = 0; i < signature->count; i++) {
        const struct parameter *const parameter = signature->slots[i].parameter;
        if (is_spelled(keyword, parameter->keyword) || is_spelled(keyword, parameter->alias))
            return i;
    }
    return -1;
}

static bool place_keywords(const struct signature *signature, const struct python_call *call,
                           PyObject *keywords, PyObject *const *values, PyObject **placed) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(keywords); i++) {
        PyObject *const keyword = PyTuple_GET_ITEM(keywords, i);
        const int slot = find_slot(signature, keyword);
        if (slot < 0)
            return call_raise(call, PyExc_TypeError, "unexpected keyword argument %R", keyword);
        if (placed[slot])
            return call_raise(call, PyExc_TypeError, "%U is given twice", keyword);
        placed[slot] = values[i];
    }
    return true;
}

bool signature_bind(const struct signature *signature, struct python_call *call,
                    PyObject *const *arguments, Py_ssize_t positional_count, PyObject *keywords) {
    if (positional_count > signature->positional_count)
        return call_raise(call, PyExc_TypeError, "%zd positional arguments, and the limit is %d",
                          positional_count, signature->positional_count);
    PyObject *placed[MAX_PARAMETERS];
    for (int i = 0; i < MAX_PARAMETERS; i++)
        placed[i] = i < positional_count ? arguments[i] : NULL;
    if (keywords &&
        !place_keywords(signature, call, keywords, arguments + positional_count, placed))
        return false;
    for (int i = 0; i < signature->count; i++) {
        const struct slot *const slot = &signature->slots[i];
        PyObject *const object = placed[i] ? placed[i] : slot->default_value;
        if (!object)
            return call_raise(call, PyExc_TypeError, "the argument %U is missing", slot->keyword);
        const struct parameter *const parameter = slot->parameter;
        if (object != Py_None || slot->default_value != Py_None) {
            if (!parameter->parse(call, parameter, object))
                return false;
        } else if (parameter->value_of_none) {
            *(int *)member_for(call, parameter) = parameter->value_of_none;
        }
    }
    return true;
}
