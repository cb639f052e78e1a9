/* The module of kernels that select, on entries of 128 bits. */
#define ENTRY_BITS 128
#include "cuda/kernels/select_long.h"
#include "cuda/kernels/select_short.h"
