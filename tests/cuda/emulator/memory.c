/* The device's memory: a list of the pages that kernels may touch, and the host may not. */
#include "emulator.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_REGIONS = 1 << 15, DRIVER_ALIGNMENT = 256, JUNK = 0xa5 };

/* A wider access is to a struct, of which a thread reads only a member, so it does not count in
 * `bytes_touched`. */
enum { WIDEST_ACCESS = 16 };

static struct region {
    char *pages;
    size_t bytes;
} regions[MOST_REGIONS];
static int region_count;
static bool is_hidden;

static void protect(struct region region, bool hidden) {
    INSIST(mprotect(region.pages, region.bytes, hidden ? PROT_NONE : PROT_READ | PROT_WRITE) == 0,
           "the device's memory is not mapped");
}

static void protect_all(bool hidden) {
    for (int i = 0; i < region_count; i++)
        protect(regions[i], hidden);
}

static bool contains(const struct region *region, const void *address) {
    return (uintptr_t)address - (uintptr_t)region->pages < region->bytes;
}

static struct region *find_region(const void *address) {
    static int latest;
    for (int tries = 0; tries <= region_count; tries++, latest++) {
        latest = latest < region_count ? latest : 0;
        if (region_count > 0 && contains(&regions[latest], address))
            return &regions[latest];
    }
    return NULL;
}

void emulator_adopt(void *pages, size_t bytes) {
    INSIST(region_count < MOST_REGIONS, "too many allocations");
    regions[region_count++] = (struct region){pages, bytes};
    if (is_hidden)
        protect(regions[region_count - 1], true);
}

void emulator_disown(void *pages) {
    struct region *const region = find_region(pages);
    if (region)
        *region = regions[--region_count];
}

void emulator_hide_memory(bool hidden) {
    if (hidden != is_hidden)
        protect_all(hidden);
    is_hidden = hidden;
}

void expose_memory(bool exposed) {
    if (is_hidden)
        protect_all(!exposed);
}

void *checked_address(const void *address, size_t bytes, size_t alignment) {
    const struct region *const region = find_region(address);
    INSIST(region && contains(region, (const char *)address + bytes - 1),
           "an access outside the device's memory");
    INSIST((uintptr_t)address % alignment == 0, "a misaligned access");
    emulator.bytes_touched += bytes <= WIDEST_ACCESS ? (int64_t)bytes : 0;
    return (void *)address;
}

void *allocate_pages(size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), mapped = (bytes / page + 1) * page;
    char *const pages =
        mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    memset(pages, JUNK, mapped);
    emulator_adopt(pages, mapped);
    return pages + (mapped - bytes) / DRIVER_ALIGNMENT * DRIVER_ALIGNMENT % page;
}

void free_pages(void *memory) {
    const struct region *const region = find_region(memory);
    INSIST(region, "the memory is not the device's");
    munmap(region->pages, region->bytes);
    emulator_disown(memory);
}
