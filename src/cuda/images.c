/* The modules that nvcc compiled. This is a file of its own so that tests can link another. */
#include "cuda/driver.h"

#ifdef CUDA_ABSENCE

const struct images cuda_images = {.absence = CUDA_ABSENCE};

#else

#define EMBED(name)                                                                                \
    extern const char(name)[] PRIVATE(name) __attribute__((visibility("hidden")));                 \
    __asm__(".pushsection .rodata\n.balign 64\n"                                                   \
            "opsift_private_" #name ": .incbin \"" IMAGE_FOLDER "/" #name                          \
            ".fatbin\"\n.popsection")

EMBED(move);
EMBED(order_64);
EMBED(order_128);

const struct images cuda_images = {
    .of = {[MOVE_MODULE] = move, [ORDER_64_MODULE] = order_64, [ORDER_128_MODULE] = order_128}};

#endif
