#include "cpu/order/select/bracket.h"
#include "cpu/order/select/select.h"
#include "cpu/order/topk/sort.h"
#include "cpu/order/unique/unique.h"

const struct order_kernels order_kernels PER_KEY(order_kernels) = {
    .select = select_lines,
    .sieve = bracket_line,
    .sort = sort_lines,
    .find_unique = find_unique,
    .store_unique = store_unique,
};
