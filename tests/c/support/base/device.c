#include "support/base/device.h"

tested_device tested = {.largest_k = INT64_MAX};
