/* Placeholders for the compiled kernels. The emulator has its own copy of them, so a build without
 * nvcc can be tested too. */
#include "cuda/driver.h"

const struct images cuda_images = {.of = {"move", "order_64", "order_128"}};
