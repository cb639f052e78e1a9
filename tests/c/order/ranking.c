#include "order/ranking.h"

#include "support/reference/patterns.h"

/* Items of `width` numbers each, and two buffers with room for the index of each item. */
typedef struct sorting {
    long double *numbers;
    int64_t count, width;
    bool descending;
    int64_t *buffers;
} sorting;

static sorting new_sorting(arena *memory, int64_t count, int64_t width, bool descending) {
    return (sorting){arena_allocate(memory, (size_t)(count * width) * sizeof(long double)), count,
                     width, descending,
                     arena_allocate(memory, 2 * (size_t)count * sizeof(int64_t))};
}

static inline bool precedes(const long double *a, const long double *b, int64_t width) {
    for (int64_t i = 0; i + 1 < width && !ranks_below(*a, *b) && !ranks_below(*b, *a); i++) {
        a++;
        b++;
    }
    return ranks_below(*a, *b);
}

/* A merge sort, which unlike qsort() is stable. Returns whichever buffer ends up sorted. */
static int64_t *merge_sort(sorting items) {
    const int64_t count = items.count, width = items.width;
    int64_t *from = items.buffers, *to = items.buffers + count;
    for (int64_t i = 0; i < count; i++)
        from[i] = i;
    for (int64_t run = 1; run < count; run *= 2) {
        for (int64_t start = 0; start < count; start += 2 * run) {
            int64_t middle = start + run < count ? start + run : count;
            int64_t end = middle + run < count ? middle + run : count;
            for (int64_t i = start, left = start, right = middle; i < end; i++) {
                bool takes_right = left == middle;
                if (left < middle && right < end) {
                    const long double *a = items.numbers + from[left] * width;
                    const long double *b = items.numbers + from[right] * width;
                    takes_right = items.descending ? precedes(a, b, width) : precedes(b, a, width);
                }
                to[i] = from[takes_right ? right++ : left++];
            }
        }
        int64_t *merged = to;
        to = from;
        from = merged;
    }
    return from;
}

static long double number_in_row(const array *elements, split rows, int64_t row, int64_t i) {
    return load_number(elements->dtype, element_at(elements, position_in_row(rows, row, i))).real;
}

array *stable_argsort(arena *memory, const array *elements, int dim, bool descending) {
    split rows = split_at(elements->shape, dim);
    array *indices = new_array(memory, OPSIFT_INT64, elements->shape);
    sorting items = new_sorting(memory, rows.size, 1, descending);
    for (int64_t row = 0; row < rows.outer * rows.inner; row++) {
        for (int64_t i = 0; i < rows.size; i++)
            items.numbers[i] = number_in_row(elements, rows, row, i);
        const int64_t *order = merge_sort(items);
        for (int64_t i = 0; i < rows.size; i++)
            int64s(indices)[position_in_row(rows, row, i)] = order[i];
    }
    return indices;
}

int64_t *stable_order_of_slices(arena *memory, const array *elements, int dim) {
    split rows = split_at(elements->shape, dim);
    sorting items = new_sorting(memory, rows.size, rows.outer * rows.inner, false);
    for (int64_t i = 0; i < rows.size; i++)
        for (int64_t row = 0; row < items.width; row++)
            items.numbers[i * items.width + row] = number_in_row(elements, rows, row, i);
    return merge_sort(items);
}

array *take_along(arena *memory, const array *elements, int dim, const array *indices) {
    split from = split_at(elements->shape, dim), to = split_at(indices->shape, dim);
    array *taken = new_array(memory, elements->dtype, indices->shape);
    taken->bits_unspecified = elements->dtype == OPSIFT_BOOL;
    for (int64_t row = 0; row < to.outer * to.inner; row++) {
        for (int64_t i = 0; i < to.size; i++) {
            int64_t position = position_in_row(to, row, i);
            assign(taken, position, elements,
                   position_in_row(from, row, int64s(indices)[position]));
        }
    }
    return taken;
}

array *reshaped(arena *memory, const array *elements, shape to) {
    CHECK(element_count(to) == elements->count);
    array *result = arena_allocate(memory, sizeof(array));
    *result = *elements;
    result->shape = to;
    return result;
}

shape reduced_shape(shape of, int dim, bool keepdim) {
    shape result = SHAPE_0D;
    for (int each = 0; each < of.ndim; each++) {
        bool is_reduced = each == dim || dim == OPSIFT_ALL_DIMS;
        if (keepdim || !is_reduced)
            result.sizes[result.ndim++] = is_reduced ? 1 : of.sizes[each];
    }
    return result;
}

array *draw_array_with_strays(trial *t, opsift_dtype dtype, shape of) {
    array *elements = draw_array(t, dtype, of);
    if (elements->count == 0 || one_in(t->choices, 2))
        return elements;
    array *strays = new_array(&t->memory, dtype, SHAPE(choose_between(t->choices, 1, 4)));
    fill_with_pattern(t->choices, strays, PATTERN_MIXED);
    note("with %d strays", (int)strays->count);
    for (int64_t i = 0; i < strays->count; i++) {
        int64_t anywhere = choose_below(t->choices, elements->count);
        assign(elements, one_in(t->choices, 4) ? elements->count - 1 : anywhere, strays, i);
    }
    return elements;
}

operand *draw_input_with_strays(trial *t, opsift_dtype dtype, shape of) {
    layout placement = choose_layout(t->choices, of);
    maybe_overlap_elements(t->choices, of, &placement);
    return add_input(t, "input", draw_array_with_strays(t, dtype, of), placement);
}

int64_t draw_k(trial *t, int64_t size) {
    switch (choose_below(t->choices, 4)) {
    case 0: return choose_near_power_of_two(t->choices, size);
    case 1: return size + 1 - choose_near_power_of_two(t->choices, size);
    default: return choose_between(t->choices, 1, size);
    }
}

void check_on_lines(trial *parent, line_size size,
                    void (*check)(trial *, operand *input, int dim)) {
    static const int thread_counts[] = {1, 2, 7};
    for (int64_t i = 0; i < COUNT_OF(thread_counts); i++) {
        trial t;
        trial_plan plan = {.injects = thread_counts[i] == 2 ? FAILING_ALLOCATIONS : NO_FAULTS};
        begin_trial(&t, parent->operator_name, parent->choices, plan);
        note("%s on lines, with %d threads instead", t.operator_name, thread_counts[i]);
        t.context = &t.own_context;
        t.own_context.threads = (opsift_threads){.count = thread_counts[i]};
        int dim = (int)choose_below(t.choices, 2);
        shape of = with_dim_inserted(SHAPE(size.count), dim, size.length);
        check(&t, draw_input_with_strays(&t, size.dtype, of), dim);
        end_trial(&t);
    }
}
