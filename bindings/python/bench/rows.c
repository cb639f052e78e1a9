/* The loops that a C programmer would write around Highway's vqsort and VQSelect, for `opsift
 * bench`. In Python they would take longer than Highway does on a short row, which would be unfair
 * to it. The benchmark finds Highway at run time, and passes its functions in. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Highway's functions have one more parameter, an empty struct that names the order. */
typedef void sort_function(void *elements, size_t count);
typedef void select_function(void *elements, size_t count, size_t rank);

/* A row-major matrix, whose elements have `width` bytes. */
struct rows {
    const char *data;
    size_t count, length, width;
};

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void sort_rows(sort_function *sort, struct rows rows, char *sorted);

/* `buffer` has room for one row. */
EXPORTED void select_in_rows(select_function *select, struct rows rows, size_t rank, char *buffer,
                             char *selected);

/* Packs each float32 and its position into a uint64, and has `sort` order those. */
EXPORTED void argsort_rows(sort_function *sort, struct rows rows, bool descending, uint64_t *order);

void sort_rows(sort_function *sort, struct rows rows, char *sorted) {
    const size_t bytes = rows.length * rows.width;
    for (size_t row = 0; row < rows.count; row++)
        sort(memcpy(sorted + row * bytes, rows.data + row * bytes, bytes), rows.length);
}

void select_in_rows(select_function *select, struct rows rows, size_t rank, char *buffer,
                    char *selected) {
    const size_t bytes = rows.length * rows.width;
    for (size_t row = 0; row < rows.count; row++) {
        select(memcpy(buffer, rows.data + row * bytes, bytes), rows.length, rank);
        memcpy(selected + row * rows.width, buffer + rank * rows.width, rows.width);
    }
}

/* An unsigned integer that orders as the float does. */
static uint32_t key_of(float value) {
    value += 0.0F; /* turns -0 into +0 */
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> 31) | 1U << 31);
}

void argsort_rows(sort_function *sort, struct rows rows, bool descending, uint64_t *order) {
    const float *values = (const float *)rows.data;
    const uint32_t flip = descending ? UINT32_MAX : 0;
    for (size_t row = 0; row < rows.count; row++, values += rows.length, order += rows.length) {
        for (size_t i = 0; i < rows.length; i++)
            order[i] = (uint64_t)(key_of(values[i]) ^ flip) << 32 | i;
        sort(order, rows.length);
        for (size_t i = 0; i < rows.length; i++)
            order[i] &= UINT32_MAX;
    }
}
