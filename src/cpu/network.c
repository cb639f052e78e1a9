#include "cpu/network.h"

/* Batcher's merge exchange. */
static int list_exchanges(struct exchange *exchanges, int length) {
    const int top = (1 << bit_length((uint64_t)length - 1)) / 2;
    int count = 0;
    for (int bit = top; bit > 0; bit /= 2) {
        for (int span = 2 * top; span > bit; span /= 2) {
            const bool is_first = span == 2 * top;
            const int distance = is_first ? bit : span - bit;
            for (int run = is_first ? 0 : bit; run + distance < length; run += 2 * bit)
                for (int i = run; i < run + bit && i + distance < length; i++)
                    exchanges[count++] = (struct exchange){(uint8_t)i, (uint8_t)(i + distance)};
        }
    }
    return count;
}

void build_network(struct network *network, int64_t length, struct range needed) {
    bool matters[LONGEST_NETWORK] = {false};
    memset(matters + needed.begin, true, (size_t)(needed.end - needed.begin));
    int kept = 0;
    for (int i = list_exchanges(network->exchanges, (int)length) - 1; i >= 0; i--) {
        const struct exchange exchange = network->exchanges[i];
        if (matters[exchange.low] || matters[exchange.high]) {
            matters[exchange.low] = matters[exchange.high] = true;
            network->exchanges[MOST_EXCHANGES - ++kept] = exchange;
        }
    }
    network->count = kept;
}
