/* A tensor argument, with what the test knows about it. */
#ifndef TESTS_OPERAND_H
#define TESTS_OPERAND_H

#include "support/base/guarded.h"
#include "support/reference/array.h"
#include "support/trial/layout.h"

/* The strides that an allocated output must have. */
typedef enum memory_order {
    ROW_MAJOR,
    COLUMN_MAJOR,
    SECOND_DIM_SLOWEST,
    SECOND_DIM_FASTEST,
    ANY_DENSE_ORDER /* it follows the inputs; the tests against PyTorch say how */
} memory_order;

typedef struct operand {
    opsift_tensor view; /* what the library is given */
    const char *name;   /* the parameter, as error messages call it */
    array *contents;    /* before the call; NULL for an output with no memory yet */
    bool is_input;
    array *expected; /* after a successful call; NULL if it must not change */
    memory_order order;
    bool takes_any_dtype; /* the output chooses the dtype of the result */

    layout layout;
    guarded_block block;  /* zeroed if the library allocates the memory */
    uint8_t *saved_pages; /* the block before the call */
    opsift_tensor saved_view;
    struct operand *next;
} operand;

/* The bytes that a tensor spans on either side of its first element's address. */
typedef struct extent {
    int64_t before, after;
} extent;

extent extent_of(const array *contents, const layout *placement);

/* Lays `contents` out in guarded memory. Where the layout gives several elements one address,
 * `contents` is updated to the value that ends up there. */
void place_operand(arena *memory, operand *tensor, array *contents, layout placement);

/* The device under test, unless a parameter of that name is always on the CPU. */
opsift_device device_for(const char *name);

/* Marks a 0-d operand as a plain number, like the 2 in `x * 2`. Numbers are on the CPU. */
void make_number(operand *tensor);

void check_operand_untouched(arena *memory, const operand *tensor);

/* The dtype, shape and elements are the expected ones, and no other byte has changed. */
void check_operand_result(arena *memory, operand *tensor);

#endif
