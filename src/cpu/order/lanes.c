/* An insertion sort. Only a strictly smaller key moves ahead, which keeps ties in order. */
#include "cpu/order/lanes.h"

enum { TILE_LENGTH = 128, LONGEST_LINE = KEY_BITS == 8 ? INT8_MAX : 4096, STEPS_TO_TRANSPOSE = 3 };

static int64_t insertion_steps(const struct lines *lines, int64_t k) {
    return (k + (lines_are_contiguous(lines) ? STEPS_TO_TRANSPOSE : 1)) * lines->length - k * k / 2;
}

bool suits_lanes(const struct lines *lines, int64_t k, int64_t line_steps) {
    const int64_t lanes = min64(LANES, lines->starts.dims[0].size);
    return lines->length <= LONGEST_LINE && k <= MOST_LEADERS &&
           insertion_steps(lines, k) <= lanes * line_steps;
}

int workers_for_lanes(const struct call *call, const struct lines *lines, int64_t k) {
    return workers_for(call,
                       lines->starts.count * (insertion_steps(lines, k) * KEY_BYTES + k * 16));
}

/* An element on its way into the sorted entries. Once it has found its place, it goes on as the
 * entry that it displaced; the original key tells when that has happened. */
struct traveller {
    vec original, key, position;
};

INLINE void meet(struct traveller *traveller, vec *entry, vec *position) {
    const vmask displaces = vec_less(traveller->original, *entry, KEY_BYTES);
    const vec old_entry = *entry, old_position = *position;
    if (KEY_BITS == 64) {
        *entry = vec_select(displaces, traveller->key, old_entry, KEY_BYTES);
        traveller->key = vec_select(displaces, old_entry, traveller->key, KEY_BYTES);
    } else {
        *entry = vec_min(old_entry, traveller->key, KEY_BYTES);
        traveller->key = vec_max(old_entry, traveller->key, KEY_BYTES);
    }
    *position = vec_select(displaces, traveller->position, old_position, KEY_BYTES);
    traveller->position = vec_select(displaces, old_position, traveller->position, KEY_BYTES);
}

/* Inserts `count` elements, the first from position `first`. They pass each entry together. */
INLINE void insert(struct leaders *leaders, struct codec codec, const vec *elements, int64_t first,
                   int count, int64_t k) {
    struct traveller travellers[INSERTED_AT_ONCE];
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        const vec keys = keys_of(codec, elements[i]);
        travellers[i] = (struct traveller){keys, keys, splat(first + i)};
    }
    for (int64_t place = 0; place < min64(first, k); place++) {
        vec entry = leaders->keys[place], position = leaders->positions[place].all;
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            meet(&travellers[i], &entry, &position);
        leaders->keys[place] = entry;
        leaders->positions[place].all = position;
    }
    if (first >= k)
        return;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
#pragma GCC unroll 4
        for (int later = i + 1; later < count; later++)
            meet(&travellers[later], &travellers[i].key, &travellers[i].position);
        leaders->keys[first + i] = travellers[i].key;
        leaders->positions[first + i].all = travellers[i].position;
    }
}

void find_leaders(struct leaders *leaders, const struct group *group, struct codec codec,
                  int64_t k) {
    const int64_t length = group->lines->length;
    const struct plane lines = plane_transposed(group_plane(group, LINES_INPUT));
    vec tile[TILE_LENGTH];
    const struct plane staged = dense_plane(tile, LANES, lines.dtype);
    if (group->count < LANES)
        memset(tile, 0, (size_t)min64(length, TILE_LENGTH) * sizeof *tile);
    for (int64_t begin = 0; begin < length; begin += TILE_LENGTH) {
        const int64_t count = min64(TILE_LENGTH, length - begin);
        const struct plane part = plane_at(lines, begin, 0);
        copy_plane(&staged, &part, count, group->count);
        int64_t i = 0;
        for (; i < count % INSERTED_AT_ONCE; i++)
            insert(leaders, codec, tile + i, begin + i, 1, k);
        for (; i < count; i += INSERTED_AT_ONCE)
            insert(leaders, codec, tile + i, begin + i, INSERTED_AT_ONCE, k);
    }
}
