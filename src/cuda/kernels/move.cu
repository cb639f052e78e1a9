/* The module of kernels that move data. */
#include "cuda/kernels/indexing.h"
#include "cuda/kernels/join.h"
#include "cuda/kernels/map.h"
#include "cuda/kernels/mask.h"
