#include "cpu/order/select.h"

const struct order_kernels order_kernels PER_KEY(order_kernels) = {
    .select = select_lines,
};
