#include "cpu/order/bracket.h"
#include "cpu/order/select.h"
#include "cpu/order/sort.h"
#include "cpu/order/unique.h"

const struct order_kernels order_kernels PER_KEY(order_kernels) = {
    .select = select_lines,
    .bracket = bracket_line,
    .sort = sort_lines,
    .find_unique = find_unique,
    .store_unique = store_unique,
};
