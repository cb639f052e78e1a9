/* opsift_allocate() and opsift_release(), which keep large released blocks for reuse. A test sees
 * that a block was reused when malloc() is not called. */
#include "support/suite.h"

#include <sys/wait.h>
#include <unistd.h>

enum { SMALLEST_KEPT = 128 << 10, LARGE = 8 << 20, MOST_KEPT_BYTES = 64 << 20 };
enum { THREADS = 4, TURNS = 40 };

static char *marked_block(size_t bytes, char mark) {
    char *const block = opsift_allocate(bytes);
    CHECK_THAT(block && (uintptr_t)block % 64 == 0, "%p for %zu bytes", (void *)block, bytes);
    for (size_t at = 0; at < bytes; at += bytes / 3 + 1)
        block[at] = block[bytes - 1] = mark;
    return block;
}

static void check_and_release(char *block, size_t bytes, char mark) {
    for (size_t at = 0; at < bytes; at += bytes / 3 + 1)
        CHECK(block[at] == mark && block[bytes - 1] == mark);
    opsift_release(block);
}

/* Allocates and releases a block, and says whether that needed no new memory. */
static bool finds_kept(size_t bytes) {
    ledger books = {0};
    watch_malloc(&books);
    char *const block = marked_block(bytes, 1);
    watch_malloc(NULL);
    check_and_release(block, bytes, 1);
    return books.requests == 0;
}

static bool is_reused(size_t released, size_t wanted) {
    opsift_release(opsift_allocate(released));
    return finds_kept(wanted);
}

/* How many of `count` blocks, released together, are there for the next round. */
static int64_t count_kept(int count, size_t bytes) {
    void *blocks[count];
    ledger books = {0};
    for (int round = 0; round < 2; round++) {
        watch_malloc(round == 1 ? &books : NULL);
        for (int i = 0; i < count; i++)
            blocks[i] = opsift_allocate(bytes);
        for (int i = 0; i < count; i++)
            opsift_release(blocks[i]);
    }
    watch_malloc(NULL);
    return count - books.requests;
}

static void blocks_are_aligned_and_distinct(trial *t) {
    (void)t;
    const size_t sizes[] = {0, 1, 63, 64, 65, 4097, LARGE - 1, LARGE, LARGE, LARGE + 1};
    char *blocks[COUNT_OF(sizes)];
    for (int i = 0; i < COUNT_OF(sizes); i++)
        blocks[i] = marked_block(sizes[i], (char)i);
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_and_release(blocks[i], sizes[i], (char)i);
    opsift_release(NULL);
}

static void absurd_sizes_fail(trial *t) {
    (void)t;
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 63, INT64_MAX, INT64_MAX / 2, (size_t)1 << 60};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        CHECK_THAT(!opsift_allocate(sizes[i]), "%zu bytes were allocated", sizes[i]);
}

static void a_large_block_serves_a_similar_size(trial *t) {
    (void)t;
    CHECK(is_reused(LARGE, LARGE));
    CHECK(is_reused(2 * LARGE + 70000, 2 * LARGE + 1));
    CHECK(is_reused(SMALLEST_KEPT, SMALLEST_KEPT));
    CHECK(!is_reused(SMALLEST_KEPT - 1, SMALLEST_KEPT - 1));
}

static void little_is_kept(trial *t) {
    (void)t;
    CHECK(count_kept(40, SMALLEST_KEPT) == 32);
    CHECK(count_kept(10, LARGE) == MOST_KEPT_BYTES / LARGE);
}

/* Some sizes exceed all that the cache may keep, and there are enough turns for huge pages to be
 * requested. */
static void resized_blocks_hold_all_their_bytes(trial *t) {
    for (int turn = 0; turn < TURNS; turn++) {
        const size_t sizes[] = {(size_t)choose_below(t->choices, 3L * MOST_KEPT_BYTES),
                                (size_t)choose_below(t->choices, 2L * LARGE)};
        char *const blocks[] = {marked_block(sizes[0], 1), marked_block(sizes[1], 2)};
        check_and_release(blocks[0], sizes[0], 1);
        check_and_release(blocks[1], sizes[1], 2);
    }
}

static void kept_blocks_make_way_when_memory_is_short(trial *t) {
    (void)t;
    CHECK(count_kept(1, LARGE) == 1);
    ledger books = {.failing_request = 1};
    watch_malloc(&books);
    void *const block = opsift_allocate(LARGE / 8);
    watch_malloc(NULL);
    CHECK(block && !finds_kept(LARGE));
    opsift_release(block);
}

static void both_sides_of_a_fork_carry_on(trial *t) {
    (void)t;
    char *const held = marked_block(LARGE, 7);
    opsift_release(opsift_allocate(LARGE));
    const pid_t child = fork();
    CHECK(child >= 0 && !finds_kept(LARGE));
    CHECK(is_reused(LARGE, LARGE));
    check_and_release(held, LARGE, 7);
    if (child == 0)
        _exit(0);
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

typedef struct parcel {
    char *block;
    char mark;
} parcel;

/* Releases the block that it was given, and leaves a new one in its place. */
static void *take_turns(void *argument) {
    parcel *const own = argument;
    for (int turn = 0; turn < TURNS; turn++) {
        check_and_release(own->block, LARGE, own->mark);
        own->block = marked_block(LARGE, own->mark);
    }
    return NULL;
}

static void any_thread_may_release(trial *t) {
    (void)t;
    pthread_t threads[THREADS];
    parcel parcels[THREADS];
    for (int i = 0; i < THREADS; i++) {
        parcels[i] = (parcel){marked_block(LARGE, (char)i), (char)i};
        CHECK(pthread_create(&threads[i], NULL, take_turns, &parcels[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        check_and_release(parcels[i].block, LARGE, parcels[i].mark);
    }
}

/* By default, both sanitizers abort where malloc() would return NULL, and ThreadSanitizer kills a
 * forked child that starts threads. */
SUITE(heap,
      .examples =
          TESTS({"allocate", blocks_are_aligned_and_distinct}, {"allocate", absurd_sizes_fail},
                {"allocate", a_large_block_serves_a_similar_size}, {"release", little_is_kept},
                {"allocate", kept_blocks_make_way_when_memory_is_short},
                {"allocate", resized_blocks_hold_all_their_bytes},
                {"release", both_sides_of_a_fork_carry_on}, {"release", any_thread_may_release}),
      .ignores_isa = true,
      .environment = "ASAN_OPTIONS=allocator_may_return_null=1 "
                     "TSAN_OPTIONS=allocator_may_return_null=1:die_after_fork=0");
