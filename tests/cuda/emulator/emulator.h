/* A stand-in for the CUDA driver, which runs the kernels on the CPU. It serves one host thread.
 *
 * It aborts on what a GPU would refuse or get wrong: see CONTRIBUTING.md for the list. */
#ifndef TESTS_EMULATOR_H
#define TESTS_EMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* ---- For tests ------------------------------------------------------------------------------- */

enum { EMULATED_GPUS = 2 };

EXPORTED extern struct emulator {
    uint64_t seed;       /* of the order of blocks and threads */
    int64_t most_blocks; /* a smaller grid than asked for makes the kernels loop; 0 for no limit */
    int gpu;             /* the only one that may get work */
    void *stream;        /* the only one that may get work */
    bool refuses_memory; /* as if there were none left */
    bool refuses_launches;
    bool is_poisoned;                                    /* an assertion has failed */
    int64_t launches, waits, bytes_touched, allocations; /* the last counts those that are live */
} emulator;

/* Makes whole pages count as the device's memory, or no longer. */
EXPORTED void emulator_adopt(void *pages, size_t bytes);
EXPORTED void emulator_disown(void *pages);

/* While it is hidden, the host faults on the device's memory. */
EXPORTED void emulator_hide_memory(bool hidden);

/* ---- Within the emulator --------------------------------------------------------------------- */

struct emulated_kernel {
    const char *name;
    void (*run)(const void *job);
    size_t job_bytes;
    int most_threads;
};

extern struct launched {
    const struct emulated_kernel *kernel;
    const void *job;
    int64_t block, blocks;
    int thread, threads;
} launched;

#define INSIST(condition, problem) ((condition) ? (void)0 : stop_emulator(problem))
_Noreturn void stop_emulator(const char *problem);

/* Runs every block of `launched`. */
void run_grid(void);

/* Waits until all threads of the block, or of the warp, have made the same call. `site` identifies
 * that call in the source. meet_warp() returns the `value` of each lane. */
void meet_block(int site);
const uint64_t *meet_warp(int site, uint64_t value);

void fail_assertion(const char *text);

void *checked_address(const void *address, size_t bytes, size_t alignment);
void *allocate_pages(size_t bytes);
void free_pages(void *memory);

/* Makes hidden memory accessible while the device itself uses it. */
void expose_memory(bool exposed);

#endif
