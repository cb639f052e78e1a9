#include "support/base/device.h"

test_device device_under_test = {.largest_k = INT64_MAX};
