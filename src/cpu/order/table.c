/* The order kernels for one instruction set and key width. */
#include "cpu/order/extremes/extremes.h"
#include "cpu/order/mode/mode.h"
#include "cpu/order/search/membership.h"
#include "cpu/order/search/search.h"
#include "cpu/order/select/select.h"
#include "cpu/order/select/sieve.h"
#include "cpu/order/sort_lines.h"
#include "cpu/order/unique/unique.h"

const struct order_kernels order_kernels PER_KEY(order_kernels) = {
    .select = select_lines,
    .sieve = sieve_line,
    .sort = sort_lines,
    .find_unique = find_unique,
    .store_unique = store_unique,
    .extremes = find_extremes,
    .running_extremes = find_running_extremes,
    .mode = find_modes,
    .search = search_boundaries,
    .test_membership = test_membership,
};
