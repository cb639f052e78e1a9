#include "support/trial/aliasing.h"

#include "support/base/check.h"

#include <inttypes.h>

static operand *choose_operand(choices *source, operand *operands, const operand *written) {
    operand *chosen = NULL;
    int64_t seen = 0;
    for (operand *tensor = operands; tensor; tensor = tensor->next) {
        bool fits = written ? tensor != written : tensor->expected != NULL;
        if (fits && tensor->block.pages && tensor->contents->count > 0 && one_in(source, ++seen))
            chosen = tensor;
    }
    return chosen;
}

static void fill_in(const operand *tensor, const array *elements) {
    scatter(elements, tensor->view.data, tensor->layout.strides);
}

static array *read_back(arena *memory, const operand *tensor) {
    array *elements = new_array(memory, tensor->contents->dtype, tensor->contents->shape);
    gather(elements, tensor->view.data, tensor->layout.strides);
    return elements;
}

/* Zeroes one tensor, and looks for a zero byte in the other. Both must start as junk. */
static bool are_disjoint(arena *memory, const operand *painted, const operand *other) {
    fill_in(painted, new_array(memory, painted->contents->dtype, painted->contents->shape));
    const array *seen = read_back(memory, other);
    return !memchr(seen->bytes, 0, (size_t)seen->count * seen->width);
}

static bool holds_its_contents(arena *memory, const operand *tensor) {
    const array *now = read_back(memory, tensor);
    return memcmp(now->bytes, tensor->contents->bytes, (size_t)now->count * now->width) == 0;
}

/* From the first element of `other` to that of `written`, in bytes. */
static int64_t choose_distance(choices *source, extent written, extent other, int64_t width) {
    int64_t nearest = -other.before - written.after;
    int64_t farthest = other.after + written.before;
    switch (choose_below(source, 4)) {
    case 0: return 0;
    case 1: return width * choose_between(source, -3, 3);
    case 2: return (one_in(source, 2) ? nearest : farthest) + choose_between(source, -1, 1);
    default: return choose_between(source, nearest, farthest);
    }
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static void share_a_block(choices *source, operand *written, operand *other) {
    extent first = extent_of(written->contents, &written->layout);
    extent second = extent_of(other->contents, &other->layout);
    int64_t distance = choose_distance(source, first, second, (int64_t)other->contents->width);
    int64_t before = larger(second.before, first.before - distance);
    int64_t after = larger(second.after, first.after + distance);
    other->block = written->block =
        guarded_allocate((size_t)(before + after), one_in(source, 2), 0);
    other->view.data = other->block.data + before;
    written->view.data = other->block.data + before + distance;
    note("%s starts %" PRId64 " bytes after %s", written->name, distance, other->name);
}

void begin_aliasing(aliasing *shared, choices *source, arena *memory, operand *operands) {
    operand *written = choose_operand(source, operands, NULL);
    operand *other = written ? choose_operand(source, operands, written) : NULL;
    if (!other)
        return;
    *shared = (aliasing){.pair = {written, other}, .originals = {*written, *other}};
    bool borrows_strides = !written->is_input &&
                           same_shape(written->contents->shape, other->contents->shape) &&
                           one_in(source, 2);
    if (borrows_strides) {
        note("%s takes the strides of %s", written->name, other->name);
        written->layout = other->layout;
        written->view.strides = written->layout.strides;
    }
    share_a_block(source, written, other);
    opsift_overlap overlap = OPSIFT_DISJOINT;
    CHECK(opsift_find_overlap(&written->view, &other->view, &overlap) == OPSIFT_OK);
    CHECK(overlap != OPSIFT_DISJOINT || are_disjoint(memory, written, other));
    shared->may_be_refused = overlap != OPSIFT_DISJOINT || borrows_strides;
    fill_in(written, written->contents);
    fill_in(other, other->contents);
    shared->keeps_contents = !written->is_input || holds_its_contents(memory, written);

    other->saved_pages = written->saved_pages = arena_allocate(memory, other->block.page_bytes);
    memcpy(other->saved_pages, other->block.pages, other->block.page_bytes);
    written->saved_view = written->view;
    other->saved_view = other->view;
}

void accept_aliased_results(const aliasing *shared, arena *memory) {
    for (int i = 0; i < 2; i++) {
        const operand *tensor = shared->pair[i];
        ptrdiff_t offset = (uint8_t *)tensor->view.data - tensor->block.pages;
        if (tensor->expected)
            scatter(read_back(memory, tensor), tensor->saved_pages + offset,
                    tensor->layout.strides);
    }
    check_operand_untouched(memory, shared->pair[0]);
}

void end_aliasing(aliasing *shared) {
    guarded_release(shared->pair[0]->block);
    for (int i = 0; i < 2; i++) {
        *shared->pair[i] = shared->originals[i];
        shared->pair[i] = NULL;
    }
}
