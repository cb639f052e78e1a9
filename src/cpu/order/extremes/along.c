/* The first extremes of contiguous lines, one line at a time.
 *
 * The line is cut into blocks. A pass that tracks no positions finds the extremes of each, and only
 * the first block that holds the line's extreme is read again, to find where.
 *
 * That pass makes no keys either. Read as integers, the bits of positive floats rise with their
 * values, and those of negative floats fall. So whatever signs a lane has met, its two extremes and
 * a NaN are among three elements: the signed minimum, the signed maximum and the unsigned maximum.
 */
#include "cpu/order/extremes/search.h"

/* Elements among which each lane's extremes are. Integers need only the first two. */
struct candidates {
    vec low, high, unsigned_high;
};

/* `sign` is the top bit for unsigned integers, and otherwise 0. */
INLINE void add_candidates(struct candidates *found, vec elements, bool are_floats, key sign) {
    const vec signed_elements = are_floats ? elements : elements ^ splat(sign);
    found->low = vec_min(found->low, signed_elements, KEY_BYTES);
    found->high = vec_max(found->high, signed_elements, KEY_BYTES);
    if (are_floats)
        found->unsigned_high = vec_max(found->unsigned_high, elements ^ splat(KEY_MIN), KEY_BYTES);
}

/* The block may begin up to a vector early, if it is the last. */
INLINE struct candidates candidates_in(const char *line, struct range block, bool are_floats,
                                       key sign) {
    struct candidates found = {splat(KEY_MAX), splat(KEY_MIN), splat(KEY_MIN)};
    add_candidates(&found, vec_load(line + (block.end - LANES) * KEY_BYTES), are_floats, sign);
#pragma GCC unroll 2
    for (int64_t i = block.begin; i < block.end - LANES; i += LANES) {
        __builtin_prefetch(line + i * KEY_BYTES + ORDER_PREFETCH_BYTES);
        add_candidates(&found, vec_load(line + i * KEY_BYTES), are_floats, sign);
    }
    return (struct candidates){found.low ^ splat(sign), found.high ^ splat(sign),
                               found.unsigned_high ^ splat(KEY_MIN)};
}

INLINE key best_candidate(struct extreme_codec codec, struct candidates found, bool are_floats) {
    vec keys =
        vec_max(extreme_keys_of(codec, found.low), extreme_keys_of(codec, found.high), KEY_BYTES);
    if (are_floats)
        keys = vec_max(keys, extreme_keys_of(codec, found.unsigned_high), KEY_BYTES);
    return (key)vec_largest(keys, KEY_BYTES);
}

/* The first position from `begin` on with the `wanted` key. There is one, unless another thread has
 * changed the line. */
INLINE int64_t find_key(struct extreme_codec codec, const char *line, int64_t begin, int64_t count,
                        key wanted) {
    for (int64_t next = begin; next < count; next += LANES) {
        const int64_t i = min64(next, count - LANES);
        const uint64_t matches =
            bits_equal(extreme_keys_of(codec, vec_load(line + i * KEY_BYTES)), splat(wanted));
        if (matches)
            return i + __builtin_ctzll(matches);
    }
    return begin;
}

/* The same for an element's own bits. They are so quick to compare that many vectors can share a
 * branch, and a short line then mispredicts none. */
INLINE int64_t find_element(const char *line, int64_t begin, int64_t count, key wanted) {
    const int64_t last = count - LANES;
    for (int64_t first = begin; first < count; first += EXTREME_BLOCK_FEWEST_VECTORS * LANES) {
        const int64_t end = min64(first + EXTREME_BLOCK_FEWEST_VECTORS * LANES, last);
        uint64_t hits = 1; /* for the vector at `end` */
        for (int64_t i = first + round_up(end - first, LANES) - LANES; i >= first; i -= LANES)
            hits = 2 * hits + (bits_equal(vec_load(line + i * KEY_BYTES), splat(wanted)) != 0);
        const int64_t at = min64(first + (int64_t)__builtin_ctzll(hits) * LANES, end);
        const uint64_t matches = bits_equal(vec_load(line + at * KEY_BYTES), splat(wanted));
        if (matches)
            return at + __builtin_ctzll(matches);
    }
    return begin;
}

INLINE struct range block_at(int64_t begin, int64_t count) {
    const int64_t vectors =
        clamp64(begin / LANES / 2, EXTREME_BLOCK_FEWEST_VECTORS, EXTREME_BLOCK_MOST_VECTORS);
    return (struct range){begin, min64(begin + vectors * LANES, count)};
}

/* Elements of one line, which fill at least a vector. */
struct stretch {
    const char *elements;
    int64_t count;
    int64_t position; /* of the first */
    bool has_leaders; /* from an earlier stretch */
};

INLINE void search_stretch(const struct extreme_search *search, int64_t line,
                           struct stretch stretch, int directions, bool are_floats, key sign) {
    key best[MOST_DIRECTIONS];
    int64_t best_block[MOST_DIRECTIONS]; /* where it begins; -1 if the earlier leader holds */
    for (int i = 0; i < directions; i++) {
        const struct leaders *const leaders = &search->leaders[i];
        best[i] =
            stretch.has_leaders ? extreme_key_of(leaders->codec, leaders->elements[line]) : KEY_MIN;
        best_block[i] = stretch.has_leaders ? -1 : 0;
    }
    /* Nothing beats the largest key, so the search ends at the first NaN. */
    for (struct range block = block_at(0, stretch.count);
         block.begin < stretch.count && min64(best[0], best[directions - 1]) < KEY_MAX;
         block = block_at(block.end, stretch.count)) {
        const struct candidates found = candidates_in(stretch.elements, block, are_floats, sign);
        for (int i = 0; i < directions; i++) {
            const key candidate = best_candidate(search->leaders[i].codec, found, are_floats);
            best_block[i] = candidate > best[i] ? block.begin : best_block[i];
            best[i] = (key)max64(candidate, best[i]);
        }
    }
    for (int i = 0; i < directions; i++) {
        const struct leaders *const leaders = &search->leaders[i];
        if (best_block[i] < 0)
            continue;
        int64_t at = 0;
        if (is_shared_extreme_key(leaders->codec, best[i])) {
            at = find_key(leaders->codec, stretch.elements, best_block[i], stretch.count, best[i]);
            leaders->elements[line] =
                (key)load_signed(stretch.elements + at * KEY_BYTES, KEY_BYTES);
        } else {
            const key element = element_of_extreme_key(leaders->codec, best[i]);
            leaders->elements[line] = element;
            if (search->wants_positions)
                at = find_element(stretch.elements, best_block[i], stretch.count, element);
        }
        leaders->positions[line] = stretch.position + at;
    }
}

/* Fills a vector with fewer elements, and then with copies of the first, which lose every tie. */
INLINE vec load_padded(const char *elements, int64_t count) {
    const vec part = vec_load_part(elements, count * KEY_BYTES);
    return vec_select(vec_less(vec_iota(KEY_BYTES), splat(count), KEY_BYTES), part,
                      splat(load_signed(&part, KEY_BYTES)), KEY_BYTES);
}

INLINE void search_tile(const struct extreme_search *search, struct plane tile, int64_t lines,
                        struct range positions, bool has_leaders, int directions, bool are_floats) {
    const key sign = !are_floats && dtype_is_unsigned(tile.dtype) ? KEY_MIN : 0;
    const int64_t count = length_of(positions);
    for (int64_t line = 0; line < lines; line++) {
        const char *elements = plane_at(tile, line, 0).data;
        vec padded;
        if (count < LANES) {
            padded = load_padded(elements, count);
            elements = (const char *)&padded;
        }
        const struct stretch stretch = {elements, max64(count, LANES), positions.begin,
                                        has_leaders};
        search_stretch(search, line, stretch, directions, are_floats, sign);
    }
}

void search_along(const struct extreme_search *search, const struct line_group *group,
                  struct range piece) {
    const bool are_floats = has_nans(search->leaders[0].codec.codec);
    for (int64_t begin = piece.begin; begin < piece.end; begin += search->scan->tile_length) {
        const struct range positions = tile_at(search->scan, piece, begin);
        const struct plane tile = read_tile(search->scan, group, positions, search->tile);
        const bool has_leaders = begin > piece.begin;
        if (search->directions == 1 && are_floats)
            search_tile(search, tile, group->count, positions, has_leaders, 1, true);
        else if (search->directions == 1)
            search_tile(search, tile, group->count, positions, has_leaders, 1, false);
        else if (are_floats)
            search_tile(search, tile, group->count, positions, has_leaders, 2, true);
        else
            search_tile(search, tile, group->count, positions, has_leaders, 2, false);
    }
}
