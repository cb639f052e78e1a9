/* A scatter whose items come in the order of their offsets, as when the indices are a range or the
 * result of nonzero. A first pass checks that, and soon gives up if it is not so. Then each worker
 * stores its own share. Equal offsets must stay with one worker, so a share that begins in the
 * middle of a run of them leaves that run to the share before:
 *
 *     even shares   0 1 4 | 4 4 7 | 8 8 9      stored as   0 1 4 4 4 | 7 | 8 8 9 */
#include "cpu/index/shared_target.h"
#include "cpu/index/tiles.h"

/* What a worker finds in its share. It is at the start of its room. */
struct sorted_share {
    const struct loop *loop;
    struct range items;
    bool is_sorted;
    int64_t first_offset, last_offset;
    int64_t first_run; /* how many items have the first offset */
};

struct sorted_scatter {
    struct indexed_move *move;
    struct workspace workspace;
};

enum { SHARE_BYTES = CACHE_LINE };
_Static_assert(sizeof(struct sorted_share) <= SHARE_BYTES, "a share fits its place");

INLINE struct sorted_share *share_at(const struct sorted_scatter *scatter, int worker) {
    return (void *)room_of(&scatter->workspace, worker).memory;
}

INLINE struct room tile_room(const struct sorted_scatter *scatter, int worker) {
    struct room room = room_of(&scatter->workspace, worker);
    take_room(&room, SHARE_BYTES);
    return room;
}

static void check_tile(const struct listed_items *tile, void *argument) {
    struct sorted_share *const share = argument;
    const int64_t *const offsets = tile->offsets, origin = origin_of(tile, share->loop);
    if (share->first_run == 0)
        share->first_offset = share->last_offset = origin + offsets[0];
    int64_t falls = origin + offsets[0] < share->last_offset;
    for (int64_t i = 1; i < tile->count; i++)
        falls |= offsets[i] < offsets[i - 1];
    for (int64_t i = 0; i < tile->count && origin + offsets[i] == share->first_offset; i++)
        share->first_run++;
    share->is_sorted &= !falls;
    share->last_offset = origin + offsets[tile->count - 1];
}

/* Each step is as long as all before it, so little is read beyond the first item out of order. */
static void check_share(void *argument, int worker) {
    const struct sorted_scatter *const scatter = argument;
    const struct loop *const loop = &scatter->move->indexing->loop;
    const struct range items = share_of(item_count(loop), worker, scatter->workspace.workers);
    struct sorted_share *const share = share_at(scatter, worker);
    *share = (struct sorted_share){.loop = loop, .items = items, .is_sorted = true};
    for (struct range step = {0, items.begin}; share->is_sorted && step.end < items.end;) {
        const int64_t length = max64(step.end - items.begin, SCATTER_ORDER_PROBE_ITEMS);
        step = (struct range){step.end, min64(step.end + length, items.end)};
        for_each_tile(scatter->move, loop, positions_of_items(loop, step),
                      tile_room(scatter, worker), check_tile, share);
    }
}

/* Moves the ends of the shares out of the runs. False if the items are not sorted. */
static bool separate_shares(const struct sorted_scatter *scatter) {
    struct sorted_share *taker = share_at(scatter, 0); /* the last share that is not empty */
    for (int worker = 1; worker < scatter->workspace.workers; worker++) {
        struct sorted_share *const share = share_at(scatter, worker);
        if (!share->is_sorted || share->first_offset < taker->last_offset)
            return false;
        if (share->first_offset == taker->last_offset)
            taker->items.end = share->items.begin += share->first_run;
        if (length_of(share->items) > 0)
            taker = share;
    }
    return share_at(scatter, 0)->is_sorted;
}

static void store_share(void *argument, int worker) {
    const struct sorted_scatter *const scatter = argument;
    const struct sorted_share *const share = share_at(scatter, worker);
    if (length_of(share->items) > 0)
        move_in_tiles(scatter->move, share->loop, positions_of_items(share->loop, share->items),
                      tile_room(scatter, worker));
}

bool scatter_if_sorted(struct call *call, struct indexed_move *move, int workers) {
    workers = (int)min64(workers, item_count(&move->indexing->loop));
    struct sorted_scatter scatter = {move,
                                     call_workspace(call, workers, SHARE_BYTES + FULL_TILE_BYTES)};
    if (scatter.workspace.workers == 1)
        return false;
    run_workers(call, workers, check_share, &scatter);
    if (!separate_shares(&scatter))
        return false;
    run_workers(call, workers, store_share, &scatter);
    return true;
}
