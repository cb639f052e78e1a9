/* A scatter for many workers, by what is published as "propagation blocking". Each block of the
 * target has one worker as its owner. The items go through two steps, a batch at a time:
 *
 *   1. Each worker sorts the items of its share into a list by owner, with a stable partition.
 *   2. Each owner stores its items from the first worker's list, then from the second's, and so on.
 *
 * With two workers, and items for the blocks of the owners a and b:
 *
 *     shares   b0 a1 b2 | a3 b4 a5      lists   a1 b0 b2 | a3 a5 b4
 *     a stores a1 a3 a5, and b stores b0 b2 b4
 *
 * So the work does not grow with the number of workers, and each element receives its items in the
 * order of the input. Only store_own_items() touches the target. */
#include "cpu/copy/rows.h"
#include "cpu/index/shared_target.h"
#include "cpu/index/tiles.h"
#include "cpu/runtime/stable_partition.h"

struct dealing {
    const struct call *call;
    struct indexed_move *move;
    struct workspace workspace; /* each part begins with a struct dealer */
    int block_bits;
    bool copies_items; /* as their payload; otherwise that is their offset in the dense operand */
    int64_t payload_bytes;
    int64_t capacity;   /* of a worker's list, in items */
    struct range batch; /* of items */
};

/* One worker's part of a batch. */
struct dealer {
    const struct dealing *dealing;
    struct stable_partition partition; /* its buckets are the owners */
    struct range positions;            /* of its share, in the loop */
    struct room tile_room;
    /* The owner of each item, in input order. Dealing goes by these, so it agrees with the counts
     * even if another thread changes the indices. */
    uint16_t *owners, *next_owner;
    int64_t *offsets; /* the list: where in the base each item goes, and its payload */
    char *payloads;
};

_Static_assert(MAX_WORKERS <= UINT16_MAX, "an owner's number has 16 bits");

/* Fibonacci hashing spreads the blocks, so that all owners have work even if the indices are
 * sorted, or crowd into a part of the target. */
INLINE uint16_t owner_of(int64_t offset, int block_bits, uint16_t owners) {
    const uint32_t hash = (uint32_t)((uint64_t)offset >> block_bits) * 0x9e3779b9U;
    return (uint16_t)((hash >> 16) * owners >> 16);
}

static void find_owners(const struct listed_items *tile, void *argument) {
    struct dealer *const dealer = argument;
    const struct dealing *const dealing = dealer->dealing;
    const int64_t origin = origin_of(tile, &dealing->move->indexing->loop), count = tile->count;
    const uint16_t workers = (uint16_t)dealing->workspace.workers;
    uint16_t *restrict const owners = dealer->next_owner;
    for (int64_t i = 0; i < count; i++)
        owners[i] = owner_of(origin + tile->offsets[i], dealing->block_bits, workers);
    dealer->next_owner += count;
}

INLINE void deal_tile_with(const struct dealer *dealer, struct listed_items tile, bool copies_items,
                           int64_t bytes) {
    const struct loop *const loop = &dealer->dealing->move->indexing->loop;
    const int64_t origin = origin_of(&tile, loop);
    const int64_t dense_origin = tile.dense.data - loop->data[INDEXING_DENSE];
    const uint16_t *const owners = dealer->next_owner;
    struct range *const places = dealer->partition.places;
    int64_t *const offsets = dealer->offsets;
    char *const payloads = dealer->payloads;
#pragma GCC unroll 4
    for (int64_t i = 0; i < tile.count; i++) {
        const int64_t place = places[owners[i]].begin++;
        char *const payload = payloads + place * bytes;
        /* The processor does not follow so many streams. */
        __builtin_prefetch((char *)(offsets + place) + CACHE_LINE, 1);
        __builtin_prefetch(payload + CACHE_LINE, 1);
        offsets[place] = origin + tile.offsets[i];
        if (!copies_items)
            store_integer(payload, dense_origin + i * tile.dense.row_stride, 8);
        else if (is_element_width(bytes))
            copy_bytes(payload, plane_at(tile.dense, i, 0).data, bytes);
        else
            copy_run(payload, plane_at(tile.dense, i, 0).data, bytes);
    }
}

static void deal_tile(const struct listed_items *tile, void *argument) {
    struct dealer *const dealer = argument;
    const int64_t bytes = dealer->dealing->payload_bytes;
    switch (dealer->dealing->copies_items ? bytes : 0) {
    case 0: deal_tile_with(dealer, *tile, false, 8); break;
    case 1: deal_tile_with(dealer, *tile, true, 1); break;
    case 2: deal_tile_with(dealer, *tile, true, 2); break;
    case 4: deal_tile_with(dealer, *tile, true, 4); break;
    case 8: deal_tile_with(dealer, *tile, true, 8); break;
    case 16: deal_tile_with(dealer, *tile, true, 16); break;
    default: deal_tile_with(dealer, *tile, true, bytes); break;
    }
    dealer->next_owner += tile->count;
}

static void visit_share(struct dealer *dealer, tile_task *task) {
    struct indexed_move *const move = dealer->dealing->move;
    dealer->next_owner = dealer->owners;
    for_each_tile(move, &move->indexing->loop, dealer->positions, dealer->tile_room, task, dealer);
}

static void count_items(void *argument, int worker, struct range share, struct range *places) {
    (void)worker;
    struct dealer *const dealer = argument;
    visit_share(dealer, find_owners);
#pragma GCC unroll 8
    for (int64_t i = share.begin; i < share.end; i++)
        places[dealer->owners[i]].end++;
}

static void deal_items(void *argument, int worker, struct range share, struct range *places) {
    (void)worker, (void)share, (void)places;
    visit_share(argument, deal_tile);
}

/* The room for one item: its owner, its offset and its payload. */
INLINE int64_t bytes_per_item(const struct dealing *dealing) {
    return 2 + 8 + dealing->payload_bytes;
}

static void deal_own_share(void *argument, int worker) {
    const struct dealing *const dealing = argument;
    const int workers = dealing->workspace.workers;
    const struct range share = share_of(length_of(dealing->batch), worker, workers);
    struct room room = room_of(&dealing->workspace, worker);
    struct dealer *const dealer = take_room(&room, round_up(sizeof *dealer, CACHE_LINE));
    dealer->dealing = dealing;
    dealer->partition =
        (struct stable_partition){.count = length_of(share),
                                  .workers = 1,
                                  .buckets = workers,
                                  .count_items = count_items,
                                  .deal_items = deal_items,
                                  .argument = dealer,
                                  .places = take_room(&room, partition_table_bytes(1, workers))};
    dealer->positions = positions_of_items(
        &dealing->move->indexing->loop,
        (struct range){dealing->batch.begin + share.begin, dealing->batch.begin + share.end});
    dealer->owners = take_room(&room, dealing->capacity * 2);
    dealer->offsets = take_room(&room, dealing->capacity * 8);
    dealer->payloads = take_room(&room, dealing->capacity * dealing->payload_bytes);
    dealer->tile_room = room;
    run_partition(dealing->call, &dealer->partition);
}

static void store_own_items(void *argument, int owner) {
    const struct dealing *const dealing = argument;
    struct listed_items items =
        items_from_anywhere(&dealing->move->indexing->loop, length_of(dealing->move->total_span));
    for (int worker = 0; worker < dealing->workspace.workers; worker++) {
        const struct dealer *const dealer = (void *)room_of(&dealing->workspace, worker).memory;
        if (dealer->partition.count == 0)
            continue;
        const struct range places = places_of_bucket(&dealer->partition, owner);
        void *const payloads = dealer->payloads + places.begin * dealing->payload_bytes;
        items.offsets = dealer->offsets + places.begin;
        items.count = length_of(places);
        if (dealing->copies_items)
            items.dense = dense_plane(payloads, items.cols, items.dense.dtype);
        else
            items.picked_rows = payloads;
        store_items(dealing->move, &items);
    }
}

bool scatter_by_dealing(struct call *call, struct indexed_move *move, int workers) {
    const struct loop *const loop = &move->indexing->loop;
    const int64_t count = item_count(loop);
    const int width = dtype_width(loop->dtypes[INDEXING_DENSE]);
    const int64_t item_bytes = item_elements(loop) * width;
    const bool is_run = item_bytes == width || loop->dims[0].strides[INDEXING_DENSE] == width;
    const int64_t block_bytes = length_of(move->total_span) / workers / DEALING_BLOCKS_PER_OWNER;
    struct dealing dealing = {
        .call = call,
        .move = move,
        .block_bits = (int)clamp64(bit_length((uint64_t)block_bytes | 1) - 1,
                                   DEALING_BLOCK_LEAST_BITS, DEALING_BLOCK_MOST_BITS),
        .copies_items = is_run && item_bytes <= DEALING_COPIED_ITEM_MOST_BYTES};
    dealing.payload_bytes = dealing.copies_items ? item_bytes : 8;
    /* This rounding keeps every list aligned to a cache line. */
    dealing.capacity =
        round_up(min64(DEALING_BATCH_BYTES / bytes_per_item(&dealing), ceil_div(count, workers)),
                 CACHE_LINE);
    dealing.workspace = call_workspace(
        call, workers,
        round_up(sizeof(struct dealer), CACHE_LINE) + partition_table_bytes(1, workers) +
            dealing.capacity * bytes_per_item(&dealing) + FULL_TILE_BYTES);
    if (dealing.workspace.workers == 1)
        return false;
    for (int64_t done = 0; done < count; done = dealing.batch.end) {
        dealing.batch = (struct range){done, min64(done + workers * dealing.capacity, count)};
        run_workers(call, workers, deal_own_share, &dealing);
        run_workers(call, workers, store_own_items, &dealing);
    }
    return true;
}
