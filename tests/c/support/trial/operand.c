#include "support/trial/operand.h"

#include "support/base/check.h"
#include "support/base/device.h"

#include <inttypes.h>

opsift_device device_for(const char *name) {
    const bool is_on_cpu =
        !strcmp(name, "lengths") || !strcmp(name, "batch_sizes") || !strcmp(name, "q");
    return is_on_cpu ? (opsift_device){OPSIFT_CPU, 0} : device_under_test.device;
}

void make_number(operand *tensor) {
    tensor->view.is_number = true;
    tensor->view.device = (opsift_device){OPSIFT_CPU, 0};
    if (!tests_the_cpu())
        device_under_test.disown(tensor->block.pages);
}

extent extent_of(const array *contents, const layout *placement) {
    int64_t width = contents->count > 0 ? (int64_t)contents->width : 0;
    extent bytes = {0, width};
    for (int dim = 0; dim < contents->shape.ndim; dim++) {
        int64_t reach = width * placement->strides[dim] * (contents->shape.sizes[dim] - 1);
        bytes.before += reach < 0 ? -reach : 0;
        bytes.after += reach > 0 ? reach : 0;
    }
    return bytes;
}

void place_operand(arena *memory, operand *tensor, array *contents, layout placement) {
    const shape *of = &contents->shape;
    extent span = extent_of(contents, &placement);
    size_t bytes = (size_t)(span.before + span.after);
    const opsift_device device = device_for(tensor->name);
    if (device.type != OPSIFT_CPU)
        placement.margin -= placement.margin % contents->width;
    tensor->contents = contents;
    tensor->layout = placement;
    tensor->block = guarded_allocate(bytes, placement.at_upper_guard, placement.margin);
    if (device.type != OPSIFT_CPU)
        device_under_test.adopt(tensor->block.pages, tensor->block.page_bytes);
    tensor->view = (opsift_tensor){
        .device = device,
        .data = tensor->block.data + span.before,
        .dtype = contents->dtype,
        .ndim = of->ndim,
        .shape = of->sizes,
        .strides = placement.omits_strides ? NULL : tensor->layout.strides,
    };
    tensor->saved_view = tensor->view;
    scatter(contents, tensor->view.data, placement.strides);
    gather(contents, tensor->view.data, placement.strides);
    tensor->saved_pages = arena_allocate(memory, tensor->block.page_bytes);
    memcpy(tensor->saved_pages, tensor->block.pages, tensor->block.page_bytes);
    note("%s: %s %s, strides %s, %zu bytes from the %s guard", tensor->name,
         DTYPES[contents->dtype].name, print_list(of->sizes, of->ndim).text,
         placement.omits_strides ? "NULL" : print_list(placement.strides, of->ndim).text,
         placement.margin, placement.at_upper_guard ? "upper" : "lower");
}

static void check_view_unchanged(const operand *tensor) {
    const opsift_tensor *now = &tensor->view;
    const opsift_tensor *before = &tensor->saved_view;
    CHECK_THAT(now->data == before->data && now->dtype == before->dtype &&
                   now->ndim == before->ndim && now->shape == before->shape &&
                   now->strides == before->strides && now->owner == before->owner,
               "the struct of %s has changed", tensor->name);
}

static void check_pages_as_saved(const operand *tensor) {
    CHECK_THAT(memcmp(tensor->block.pages, tensor->saved_pages, tensor->block.page_bytes) == 0,
               "a stray write in or around %s", tensor->name);
}

static array *read_view(arena *memory, const opsift_tensor *view, const int64_t *strides) {
    array *elements = new_array(memory, view->dtype, shape_of(view));
    gather(elements, view->data, strides);
    return elements;
}

void check_operand_untouched(arena *memory, const operand *tensor) {
    check_view_unchanged(tensor);
    if (tensor->block.pages) {
        check_pages_as_saved(tensor);
    } else if (tensor->contents) {
        const array *now = read_view(memory, &tensor->view, tensor->view.strides);
        check_arrays_match(tensor->name, now, tensor->contents);
    }
}

static void order_dims(const opsift_tensor *view, memory_order wanted, int *order) {
    for (int i = 0; i < view->ndim; i++)
        order[i] = wanted == COLUMN_MAJOR ? view->ndim - 1 - i : i;
    if (wanted == SECOND_DIM_SLOWEST) {
        order[0] = 1;
        order[1] = 0;
    }
    for (int i = 1; i < view->ndim && wanted == SECOND_DIM_FASTEST; i++)
        order[i] = i + 1 < view->ndim ? i + 1 : 1;
    for (int i = 1; i < view->ndim && wanted == ANY_DENSE_ORDER; i++) {
        for (int j = i; j > 0 && view->strides[order[j - 1]] < view->strides[i]; j--) {
            order[j] = order[j - 1];
            order[j - 1] = i;
        }
    }
}

static void check_allocated_strides(const operand *tensor) {
    const opsift_tensor *view = &tensor->view;
    int order[OPSIFT_MAX_DIMS];
    int64_t strides[OPSIFT_MAX_DIMS];
    order_dims(view, tensor->order, order);
    dense_strides(shape_of(view), order, strides);
    for (int dim = 0; dim < view->ndim && tensor->expected->count > 0; dim++) {
        CHECK_THAT(view->shape[dim] == 1 || view->strides[dim] == strides[dim],
                   "%s has the strides %s, not %s", tensor->name,
                   print_list(view->strides, view->ndim).text,
                   print_list(strides, view->ndim).text);
    }
}

void check_operand_result(arena *memory, operand *tensor) {
    const opsift_tensor *view = &tensor->view;
    const array *expected = tensor->expected;
    CHECK_THAT(view->dtype == expected->dtype, "%s is %s, not %s", tensor->name,
               opsift_dtype_name(view->dtype), DTYPES[expected->dtype].name);
    CHECK_THAT(same_shape(shape_of(view), expected->shape), "%s has the shape %s, not %s",
               tensor->name, print_list(view->shape, view->ndim).text,
               print_list(expected->shape.sizes, expected->shape.ndim).text);
    if (tensor->contents && same_shape(tensor->contents->shape, expected->shape)) {
        check_view_unchanged(tensor);
    } else {
        CHECK(view->owner);
        check_allocated_strides(tensor);
    }
    const int64_t *strides = tensor->block.pages ? tensor->layout.strides : view->strides;
    array *actual = read_view(memory, view, strides);
    check_arrays_match(tensor->name, actual, expected);
    if (tensor->block.pages) {
        /* With the elements accounted for, any difference left is in a gap. */
        ptrdiff_t offset = (uint8_t *)view->data - tensor->block.pages;
        scatter(actual, tensor->saved_pages + offset, strides);
        check_pages_as_saved(tensor);
    }
}
