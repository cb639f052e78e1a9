/* The module of kernels that select, on entries of 64 bits. */
#define ENTRY_BITS 64
#include "cuda/kernels/select_long.h"
#include "cuda/kernels/select_short.h"
