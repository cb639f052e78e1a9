/* isin: puts the members' keys in the first of these forms that suits them, and looks each element
 * up in that.
 *
 *     a list          few members or few elements: all pairs are compared, in vectors
 *     a bitmap        members within a small range
 *     a dictionary    any others, unless they collide in its hash table
 *     a search tree   the rest, so that no input can make the call slow */
#include "cpu/order/search/membership.h"

#include "cpu/order/keys/dictionary.h"
#include "cpu/order/keys/key_stats.h"
#include "cpu/order/quicksort/quicksort.h"
#include "cpu/order/search/search_tree.h"

struct set;

/* Stores for each query a number that is nonzero if it is a member. */
typedef void lookup(const struct set *set, struct queries *queries, uint32_t *restrict hits);

struct set {
    const struct membership *membership;
    int workers;
    key *keys;
    int64_t count;
    lookup *look_up;
    union {
        struct {
            uint32_t *words;
            key lowest;
            unsigned_key span; /* from the lowest key to the highest */
        } bitmap;
        struct dictionary dictionary;
        struct search_tree tree;
    };
};

static void look_up_in_list(const struct set *set, struct queries *queries,
                            uint32_t *restrict hits) {
    _Alignas(CACHE_LINE) unsigned_key found[SEARCH_BATCH_KEYS];
    compare_all_pairs(queries, set->keys, set->count, true, found);
    for (int64_t i = 0; i < queries->count; i++)
        hits[i] = (uint32_t)found[i];
}

/* The steps are separate loops, so that all but the loads can use vectors. */
static void look_up_in_bitmap(const struct set *set, struct queries *queries,
                              uint32_t *restrict hits) {
    _Alignas(CACHE_LINE) uint32_t wanted_bits[SEARCH_BATCH_KEYS];
    const uint32_t *const words = set->bitmap.words;
    const unsigned_key span = set->bitmap.span;
    const key lowest = set->bitmap.lowest;
    const int64_t count = queries->count;
    for (int64_t i = 0; i < count; i++) {
        const unsigned_key offset = digit_of(queries->keys[i], lowest, 0);
        const uint32_t is_within = offset <= span;
        wanted_bits[i] = is_within << ((uint32_t)offset % 32);
        hits[i] = (uint32_t)(offset / 32) & -is_within;
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        hits[i] = words[hits[i]];
    for (int64_t i = 0; i < count; i++)
        hits[i] &= wanted_bits[i];
}

static opsift_status make_bitmap(struct call *call, struct set *set, key lowest,
                                 unsigned_key span) {
    const int64_t word_count = (int64_t)(span / 32) + 1;
    uint32_t *const words = call_scratch(call, word_count, sizeof *words);
    if (!words)
        return OPSIFT_ERROR_MEMORY;
    memset(words, 0, (size_t)word_count * sizeof *words);
    for (int64_t i = 0; i < set->count; i++) {
        const unsigned_key offset = digit_of(set->keys[i], lowest, 0);
        words[offset / 32] |= 1U << offset % 32;
    }
    set->look_up = look_up_in_bitmap;
    set->bitmap.words = words;
    set->bitmap.lowest = lowest;
    set->bitmap.span = span;
    return OPSIFT_OK;
}

#if KEY_BITS >= 32
static void look_up_in_dictionary(const struct set *set, struct queries *queries,
                                  uint32_t *restrict hits) {
    find_keys(&set->dictionary, queries->keys, queries->count, hits, (const char *)queries->keys);
}

static void look_up_in_tree(const struct set *set, struct queries *queries,
                            uint32_t *restrict hits) {
    search_in_tree(&set->tree, queries);
    for (int64_t i = 0; i < queries->count; i++)
        hits[i] = set->keys[min64(queries->places[i], set->count - 1)] == queries->keys[i];
}

static opsift_status make_tree(struct call *call, struct set *set) {
    struct search_tree *const tree = &set->tree;
    tree->memory = call_scratch(call, plan_tree(tree, (struct codec){0}, set->count), 1);
    if (!tree->memory)
        return OPSIFT_ERROR_MEMORY;
    quicksort(set->keys, set->count, ALL_KEYS);
    tree->elements = (const char *)set->keys;
    index_leaves(tree, (struct range){0, tree->leaves});
    finish_tree(tree);
    set->look_up = look_up_in_tree;
    return OPSIFT_OK;
}

OWN_FRAME bool fill_dictionary(struct set *set, void *memory) {
    uint32_t ids[DICTIONARY_BATCH_KEYS];
    set->dictionary = make_dictionary(memory, set->count, set->count);
    for (int64_t done = 0; done < set->count; done += DICTIONARY_BATCH_KEYS) {
        const int64_t count = min64(DICTIONARY_BATCH_KEYS, set->count - done);
        if (!add_keys(&set->dictionary, set->keys + done, count, ids,
                      (const char *)(set->keys + done + count)))
            return false;
    }
    return true;
}

static opsift_status make_dictionary_or_tree(struct call *call, struct set *set) {
    if (set->count > DICTIONARY_MOST_KEYS)
        return make_tree(call, set);
    void *const memory = call_scratch(call, dictionary_bytes(set->count), 1);
    if (!memory)
        return OPSIFT_ERROR_MEMORY;
    set->look_up = look_up_in_dictionary;
    return fill_dictionary(set, memory) ? OPSIFT_OK : make_tree(call, set);
}

static bool suits_bitmap(uint64_t span, int64_t members, int64_t elements) {
    const int64_t sparse_bits =
        min64(elements, MEMBERSHIP_SPARSE_BITMAP_MOST_BITS / MEMBERSHIP_BITS_PER_ELEMENT) *
        MEMBERSHIP_BITS_PER_ELEMENT;
    const int64_t dense_bits = min64(members, DICTIONARY_MOST_KEYS) * MEMBERSHIP_BITS_PER_MEMBER;
    return span < (uint64_t)max64(MEMBERSHIP_SMALL_BITMAP_BITS, max64(sparse_bits, dense_bits));
}
#endif

static bool suits_list(int64_t members, int64_t elements) {
    const int64_t vectors = round_up(elements, COMPARED_KEYS) / LANES;
    return (double)members * (double)(vectors - MEMBERSHIP_MEMBER_COMPARISONS) <=
           MEMBERSHIP_TABLE_COMPARISONS + (double)elements * MEMBERSHIP_ELEMENT_COMPARISONS;
}

static opsift_status choose_form(struct call *call, struct set *set) {
    const int64_t elements = set->membership->elements.count;
    set->look_up = look_up_in_list;
    if (suits_list(set->count, elements))
        return OPSIFT_OK;
    const struct partial_stats stats =
        measure_range((struct codec){0}, (const char *)set->keys, (struct range){0, set->count});
    const unsigned_key span = digit_of(stats.high, stats.low, 0);
#if KEY_BITS >= 32
    if (!suits_bitmap(span, set->count, elements))
        return make_dictionary_or_tree(call, set);
#endif
    return make_bitmap(call, set, stats.low, span);
}

/* Leaves out the NaNs, so that no element finds one. Returns the number of keys. */
static int64_t load_members(const struct membership *membership, key *keys) {
    const struct codec codec = codec_for(membership->elements.dtypes[0], false);
    int64_t kept = 0;
    for (int64_t i = 0; i < membership->member_count; i += LANES) {
        const int64_t count = min64(LANES, membership->member_count - i);
        const vec loaded = load_keys_part(codec, membership->members + i * KEY_BYTES, count);
        const uint64_t nans = has_nans(codec) ? bits_equal(loaded, splat(nan_key(codec))) : 0;
        kept += vec_store_bits(keys + kept, loaded, low_bits(count) & ~nans, KEY_BYTES);
    }
    return kept;
}

static void test_share(void *argument, int worker) {
    const struct set *const set = argument;
    const struct loop *const elements = &set->membership->elements;
    const bool invert = set->membership->invert;
    const struct range share = share_in_units(elements->count, CACHE_LINE, worker, set->workers);
    struct queries queries;
    _Alignas(CACHE_LINE) uint32_t hits[SEARCH_BATCH_KEYS];
    for (int64_t first = share.begin; first < share.end; first += SEARCH_BATCH_KEYS) {
        const int64_t count = min64(SEARCH_BATCH_KEYS, share.end - first);
        char *restrict const out = set->membership->out + first;
        load_queries(&queries, elements, elements->dtypes[0], (struct range){first, first + count});
        set->look_up(set, &queries, hits);
        for (int64_t i = 0; i < count; i++)
            out[i] = (char)((hits[i] != 0) != invert);
    }
}

opsift_status test_membership(struct call *call, const struct membership *membership) {
    struct set set;
    set.membership = membership;
    set.keys = call_scratch(call, padded_length(membership->member_count), KEY_BYTES);
    if (!set.keys)
        return OPSIFT_ERROR_MEMORY;
    set.count = load_members(membership, set.keys);
    TRY(choose_form(call, &set));
    set.workers =
        workers_for(call, membership->elements.count * (KEY_BYTES + MEMBERSHIP_LOOKUP_COST_BYTES));
    run_workers(call, set.workers, test_share, &set);
    return OPSIFT_OK;
}
