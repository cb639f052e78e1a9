/* A scatter by the "owner computes" rule. Each worker owns a range of the target. It reads all the
 * indices, and stores only the items that fall within that range. Workers never wait for each
 * other, but the work grows with their number, so this suits only a few. */
#include "cpu/index/shared_target.h"
#include "cpu/index/tiles.h"

/* The lists of a tile's owned items are stored in whole vectors, so each has a line to spare. */
enum { LIST_BYTES = INDEX_FULL_TILE_ITEMS * sizeof(int64_t) + CACHE_LINE };

struct owner {
    const struct indexed_move *move;
    const struct loop *loop;
    struct range owned;
    int64_t *offsets, *rows;
};

/* It compresses vectors, since a branch on each item would be mispredicted. */
static void store_owned_items(const struct listed_items *tile, void *argument) {
    enum { LANES = VEC_BYTES / 8 };
    const struct owner owner = *(const struct owner *)argument;
    struct listed_items items = *tile;
    const int64_t begin = owner.owned.begin - origin_of(tile, owner.loop);
    const int64_t end = begin + length_of(owner.owned);
    vec rows = vec_iota(8);
    int64_t count = 0, i = 0;
    for (; i + LANES <= items.count; i += LANES, rows = vec_add(rows, vec_splat(LANES, 8), 8)) {
        const vec offsets = vec_load(items.offsets + i);
        const uint64_t bits = mask_bits(vec_less(offsets, vec_splat(end, 8), 8), 8) &
                              ~mask_bits(vec_less(offsets, vec_splat(begin, 8), 8), 8);
        vec_store_bits(owner.offsets + count, offsets, bits, 8);
        count += vec_store_bits(owner.rows + count, rows, bits, 8);
    }
    for (; i < items.count; i++) {
        owner.offsets[count] = items.offsets[i];
        owner.rows[count] = i;
        count += items.offsets[i] >= begin && items.offsets[i] < end;
    }
    items.offsets = owner.offsets;
    items.picked_rows = owner.rows;
    items.count = count;
    store_items(owner.move, &items);
}

struct owners {
    struct indexed_move *move;
    struct workspace workspace;
};

static void scatter_own_range(void *argument, int worker) {
    const struct owners *const owners = argument;
    const struct range span = owners->move->total_span;
    const struct range share = share_of(length_of(span), worker, owners->workspace.workers);
    struct room room = room_of(&owners->workspace, worker);
    struct owner owner = {.move = owners->move,
                          .loop = &owners->move->indexing->loop,
                          .owned = {span.begin + share.begin, span.begin + share.end}};
    owner.offsets = take_room(&room, LIST_BYTES);
    owner.rows = take_room(&room, LIST_BYTES);
    for_each_tile(owners->move, owner.loop, loop_all(owner.loop), room, store_owned_items, &owner);
}

bool scatter_by_owners(struct call *call, struct indexed_move *move, int workers) {
    struct owners owners = {move, call_workspace(call, workers, 2L * LIST_BYTES + FULL_TILE_BYTES)};
    if (owners.workspace.workers == 1)
        return false;
    run_workers(call, workers, scatter_own_range, &owners);
    return true;
}
