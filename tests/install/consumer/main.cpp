// The header as C++, and a call that is large enough to start the pool.
#include <opsift.h>

#include <cstring>
#include <numeric>
#include <vector>

int main() {
    const int64_t length = 1 << 22;
    std::vector<int32_t> falling(length);
    std::iota(falling.rbegin(), falling.rend(), 1);
    opsift_tensor input = {}, value = {}, index = {};
    input.data = falling.data();
    input.dtype = OPSIFT_INT32;
    input.ndim = 1;
    input.shape = &length;
    const bool is_right =
        opsift_kthvalue(nullptr, &input, 1000, 0, false, &value, &index) == OPSIFT_OK &&
        *static_cast<int32_t *>(value.data) == 1000 &&
        *static_cast<int64_t *>(index.data) == length - 1000;
    opsift_free(&value);
    opsift_free(&index);
    return is_right && std::strcmp(opsift_version(), OPSIFT_VERSION) == 0 ? 0 : 1;
}
