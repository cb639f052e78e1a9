/* The first extremes of many lines, one in each lane, with no branch on the data.
 *
 * A lane is as narrow as an element, and may be too narrow for a position. So it holds a step: the
 * distance from a base position. Before the steps could overflow they are added to the base, which
 * then moves up. After that, step 0 says that the leader is still the same. */
#include "cpu/order/extremes/search.h"

#define MOST_STEPS ((int64_t)KEY_MAX - (KEY_BITS < 64 ? KEY_MIN : 0))

/* Updates one direction's leaders with a tile, whose first position is `first_step` from the base.
 * Returns whether they all have the largest key that there is, so that none can change again. */
static bool challenge_leaders(const struct extreme_search *search, int direction, struct plane tile,
                              int64_t lines, int64_t positions, int64_t first_step, int64_t ahead) {
    const struct extreme_codec codec = search->leaders[direction].codec;
    key *const leaders = search->leaders[direction].elements;
    unsigned_key *const steps = search->steps[direction];
    const char *const old_leaders = first_step == 0 ? tile.data : (const char *)leaders;
    vec lowest = splat(KEY_MAX);
    for (int64_t next = 0; next < lines; next += LANES) {
        const int64_t line = vector_start(next, lines);
        const char *from = tile.data + line * KEY_BYTES;
        vec leader = vec_load(old_leaders + line * KEY_BYTES);
        vec best = extreme_keys_of(codec, leader);
        vec best_step = first_step == 0 ? splat(0) : vec_load(steps + line);
        vec step = splat(first_step);
        for (int64_t i = 0; i < positions; i++, from += tile.col_stride) {
            __builtin_prefetch(from + ahead);
            const vec elements = vec_load(from), keys = extreme_keys_of(codec, elements);
            const vmask wins = vec_less(best, keys, KEY_BYTES);
            best = vec_max(best, keys, KEY_BYTES);
            leader = vec_select(wins, elements, leader, KEY_BYTES);
            best_step = vec_select(wins, step, best_step, KEY_BYTES);
            step = vec_add(step, splat(1), KEY_BYTES);
        }
        vec_store(leaders + line, leader);
        vec_store(steps + line, best_step);
        lowest = vec_min(lowest, best, KEY_BYTES);
    }
    return bits_equal(lowest, splat(KEY_MAX)) == ALL_LANES;
}

static void add_steps_to_base(const struct extreme_search *search, int64_t lines, int64_t base,
                              bool is_first_base) {
    for (int direction = 0; search->wants_positions && direction < search->directions;
         direction++) {
        int64_t *restrict const positions = search->leaders[direction].positions;
        unsigned_key *restrict const steps = search->steps[direction];
        if (is_first_base) {
            for (int64_t line = 0; line < lines; line++)
                positions[line] = base + (int64_t)steps[line];
        } else {
            for (int64_t line = 0; line < lines; line++)
                positions[line] = steps[line] ? base + (int64_t)steps[line] : positions[line];
        }
    }
}

/* How far ahead the next tile lies: further along the lines, or at the start of the next group. */
static int64_t distance_to_next_tile(const struct line_group *group, struct plane tile,
                                     struct range piece, struct range positions) {
    if (positions.end < piece.end)
        return length_of(positions) * tile.col_stride;
    return (piece.begin - positions.begin) * tile.col_stride + group->count * KEY_BYTES;
}

void search_across(const struct extreme_search *search, const struct line_group *group,
                   struct range piece) {
    int64_t base = piece.begin;
    bool is_settled = false;
    for (int64_t begin = piece.begin; begin < piece.end && !is_settled;
         begin += search->scan->tile_length) {
        const struct range positions = tile_at(search->scan, piece, begin);
        if (positions.end - 1 - base > MOST_STEPS) {
            add_steps_to_base(search, group->count, base, base == piece.begin);
            for (int direction = 0; direction < search->directions; direction++)
                memset(search->steps[direction], 0, (size_t)group->count * KEY_BYTES);
            base = begin - 1;
        }
        const struct plane tile = read_tile(search->scan, group, positions, search->tile);
        const int64_t ahead =
            tile.data == search->tile ? 0 : distance_to_next_tile(group, tile, piece, positions);
        is_settled = true;
        for (int direction = 0; direction < search->directions; direction++)
            is_settled &= challenge_leaders(search, direction, tile, group->count,
                                            length_of(positions), begin - base, ahead);
    }
    add_steps_to_base(search, group->count, base, base == piece.begin);
}
