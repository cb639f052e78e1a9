#include "cpu/order/sort/steps.h"

/* Where the parts of a team's scratch begin, in bytes. The notes come first. */
struct scratch_layout {
    int64_t waiting, partition, narrow, end;
};

INLINE struct scratch_layout lay_out_scratch(int64_t length, int workers) {
    const int buckets =
        length >= COUNTING_SORT_FEWEST_KEYS ? 1 << COUNTING_SORT_MOST_DIGIT_BITS : 1;
    struct scratch_layout layout;
    layout.waiting = workers * (int64_t)sizeof(struct share_note);
    layout.partition = layout.waiting + round_up((int64_t)sizeof(struct waiting_runs) +
                                                     most_waiting_runs(workers) *
                                                         (int64_t)sizeof(struct waiting_run),
                                                 CACHE_LINE);
    layout.narrow = layout.partition + max64(sample_sort_scratch_bytes(workers),
                                             partition_table_bytes(workers, buckets));
    layout.end = layout.narrow + round_up(4 * min64(length, SORT_NARROW_MOST_WORDS), CACHE_LINE);
    return layout;
}

int64_t sort_scratch_bytes(int64_t length, int workers) {
    return lay_out_scratch(length, workers).end;
}

struct sort_scratch scratch_of(const struct sort_setup *setup, int64_t length) {
    const struct scratch_layout layout = lay_out_scratch(length, setup->workers);
    char *const memory = setup->scratch;
    return (struct sort_scratch){setup->scratch, (void *)(memory + layout.waiting),
                                 memory + layout.partition, (void *)(memory + layout.narrow)};
}

struct line_sort *make_line_sorts(struct call *call, struct teams teams, struct codec codec,
                                  int64_t length, bool wants_order) {
    const struct scratch_layout layout = lay_out_scratch(length, teams.workers);
    /* Wide values are sorted in the output itself, and narrow ones as 32-bit words. */
    const int64_t bytes = wants_order      ? layout.end
                          : KEY_BITS >= 32 ? layout.narrow
                                           : layout.narrow + round_up(4 * length, CACHE_LINE);
    struct line_sort *const sorts = call_scratch(call, teams.count, sizeof *sorts);
    char *const scratch = sorts ? call_scratch(call, teams.count, bytes) : NULL;
    if (!scratch)
        return NULL;
    for (int team = 0; team < teams.count; team++) {
        sorts[team].setup = (struct sort_setup){call, codec, teams.workers, scratch + team * bytes};
        sorts[team].count = length;
    }
    return sorts;
}

void run_step(struct line_sort *wave, int count, opsift_task *task) {
    bool is_done = true;
    for (int i = 0; i < count; i++)
        is_done &= wave[i].is_done;
    if (is_done)
        return;
    if (count == 1 && wave->setup.workers == 1)
        task(wave, 0);
    else
        run_teams(wave->setup.call, teams_of(wave, count), task, wave, sizeof *wave);
}

struct key_stats noted_stats(const struct sort_setup *setup, int workers) {
    struct partial_stats all = notes_of(setup)[0].stats;
    for (int worker = 1; worker < workers; worker++)
        all = combine_stats(all, notes_of(setup)[worker].stats);
    return finish_stats(all);
}
