#include "support/base/guarded.h"

#include "support/base/check.h"
#include "support/base/device.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

guarded_block guarded_allocate(size_t bytes, bool at_upper_guard, size_t margin) {
    size_t page = page_size();
    size_t page_bytes = ((bytes + margin) / page + 1) * page;
    uint8_t *mapping =
        mmap(NULL, page_bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapping != MAP_FAILED);
    uint8_t *pages = mapping + page;
    CHECK(mprotect(pages, page_bytes, PROT_READ | PROT_WRITE) == 0);
    memset(pages, JUNK_BYTE, page_bytes);
    size_t offset = at_upper_guard ? page_bytes - margin - bytes : margin;
    return (guarded_block){.pages = pages, .page_bytes = page_bytes, .data = pages + offset};
}

void guarded_release(guarded_block block) {
    if (!tests_the_cpu())
        device_under_test.disown(block.pages);
    CHECK(munmap(block.pages - page_size(), block.page_bytes + 2 * page_size()) == 0);
}
