/* Casts between the 16-bit floats and float32, for every value.
 *
 * The reference never rounds. It finds the midpoints between neighbouring 16-bit values, and
 * expects each float to go to the value between whose midpoints it lies. */
#include "support/suite.h"

#include <math.h>

enum { CODES = 1 << 16, SIGN = 1 << 15, FLOAT_INFINITY = 0x7f800000 };

static const opsift_dtype HALVES[] = {OPSIFT_FLOAT16, OPSIFT_BFLOAT16};

static long double value_of(opsift_dtype dtype, uint32_t code) {
    return load_number(dtype, &(uint16_t){(uint16_t)code}).real;
}

static uint32_t bits_of(float value) {
    return (uint32_t)load_bits(&value, sizeof value);
}

typedef struct rounding {
    opsift_dtype dtype;
    uint32_t infinity;   /* its code */
    uint32_t ends[SIGN]; /* for each code, the bits of the first float that rounds higher */
} rounding;

static const rounding *rounding_to(trial *t, opsift_dtype dtype) {
    rounding *table = arena_allocate(&t->memory, sizeof(rounding));
    uint32_t code = 0;
    for (; isfinite(value_of(dtype, code)); code++) {
        long double value = value_of(dtype, code);
        long double next = value_of(dtype, code + 1);
        long double gap = isfinite(next) ? next - value : value - value_of(dtype, code - 1);
        long double midpoint = value + gap / 2;
        CHECK((float)midpoint == midpoint);
        table->ends[code] = bits_of((float)midpoint) + (code % 2 == 0); /* a tie goes to even */
    }
    table->dtype = dtype;
    table->infinity = code;
    table->ends[code] = FLOAT_INFINITY + 1;
    return table;
}

static void cast_vector(const opsift_context *context, const array *from, const array *to) {
    opsift_tensor source = view_of(from);
    opsift_tensor target = view_of(to);
    CHECK(opsift_copy(context, &source, &target) == OPSIFT_OK);
}

/* `floats` must be in order of rising magnitude. */
static void check_narrowing(const rounding *table, const array *floats, const array *halves) {
    cast_vector(NULL, floats, halves);
    const uint32_t *given = (const uint32_t *)floats->bytes;
    const uint16_t *actual = (const uint16_t *)halves->bytes;
    uint32_t code = 0;
    for (int64_t i = 0; i < floats->count; i++) {
        uint32_t magnitude = given[i] & INT32_MAX;
        while (code <= table->infinity && magnitude >= table->ends[code])
            code++;
        bool is_right = code > table->infinity ? actual[i] % (uint32_t)SIGN > table->infinity
                                               : actual[i] == (code | (given[i] >> 31) * SIGN);
        CHECK_THAT(is_right, "the float %#x became the %s %#x", given[i], DTYPES[table->dtype].name,
                   actual[i]);
    }
}

static void every_half_widens_exactly(trial *t) {
    array *floats = new_array(&t->memory, OPSIFT_FLOAT32, SHAPE(CODES));
    for (int64_t i = 0; i < COUNT_OF(HALVES); i++) {
        array *halves = new_array(&t->memory, HALVES[i], SHAPE(CODES));
        for (int64_t code = 0; code < CODES; code++)
            store_bits(element_at(halves, code), 2, (uint64_t)code);
        cast_vector(t->context, halves, floats);
        check_arrays_match("the floats", floats, cast_array(&t->memory, halves, OPSIFT_FLOAT32));
    }
}

/* Both ends of each code's range of floats, in both signs; the last range is that of the NaNs. */
static void every_rounding_boundary(trial *t) {
    for (int64_t i = 0; i < COUNT_OF(HALVES); i++) {
        const rounding *table = rounding_to(t, HALVES[i]);
        shape of = SHAPE(table->infinity + 2, 4);
        array *floats = new_array(&t->memory, OPSIFT_FLOAT32, of);
        for (uint32_t code = 0; code <= table->infinity + 1; code++) {
            uint32_t first = code > 0 ? table->ends[code - 1] : 0;
            uint32_t last = code > table->infinity ? INT32_MAX : table->ends[code] - 1;
            uint32_t row[] = {first, first | 1U << 31, last, last | 1U << 31};
            memcpy(element_at(floats, code * COUNT_OF(row)), row, sizeof row);
        }
        check_narrowing(table, floats, new_array(&t->memory, HALVES[i], of));
    }
}

static void every_float(trial *t) {
    const int64_t batch = 1 << 20;
    array *floats = new_array(&t->memory, OPSIFT_FLOAT32, SHAPE(batch));
    for (int64_t i = 0; i < COUNT_OF(HALVES); i++) {
        const rounding *table = rounding_to(t, HALVES[i]);
        array *halves = new_array(&t->memory, HALVES[i], SHAPE(batch));
        uint32_t *bits = (uint32_t *)floats->bytes;
        for (int64_t first = 0; first <= UINT32_MAX; first += batch) {
            for (int64_t j = 0; j < batch; j++)
                bits[j] = (uint32_t)(first + j);
            check_narrowing(table, floats, halves);
        }
    }
}

SUITE(half,
      .examples = TESTS({"copy", every_half_widens_exactly}, {"copy", every_rounding_boundary}));

SUITE(every_float, .examples = TESTS({"copy", every_float}), .slow = true);
