/* The first entries of lines that are taken one in each lane. */
#include "cpu/order/lanes.h"
#include "cpu/order/sort.h"

struct job {
    const struct lines *lines;
    const struct sorting *sorting;
    int workers;
};

bool sorts_in_lanes(const struct lines *lines, const struct sorting *sorting) {
    /* What the other ways cost for each line: a fixed part, a read, and any transposition. */
    const int64_t reading = lines->length * KEY_BYTES / (lines_are_contiguous(lines) ? 128 : 12);
    return suits_lanes(lines, sorting->k, (sorting->k < lines->length ? 130 : 100) + reading);
}

static void store_entries(const struct job *job, const struct group *group,
                          const struct leaders *leaders) {
    const struct plane input = group_plane(group, LINES_INPUT);
    const struct plane values = group_plane(group, LINES_VALUES);
    const struct plane indices = group_plane(group, LINES_INDICES);
    const int64_t k = job->sorting->k, count = group->count;
    const bool stores_values = !job->sorting->skips_values;
    for (int64_t line = 0; line < count; line++) {
        for (int64_t i = 0; i < k; i++) {
            const int64_t position = leaders->positions[i].each[line];
            store_integer(plane_at(indices, line, i).data, position, 8);
            if (stores_values)
                copy_bytes(plane_at(values, line, i).data, plane_at(input, line, position).data,
                           KEY_BYTES);
        }
    }
}

static void sort_share(void *argument, int worker) {
    const struct job *const job = argument;
    const struct codec codec =
        codec_for(job->lines->starts.dtypes[LINES_INPUT], job->sorting->descending);
    struct leaders leaders;
    struct group_walk groups;
    for (lane_groups_start(&groups, job->lines, worker, job->workers); groups_next(&groups);) {
        find_leaders(&leaders, &groups.group, codec, job->sorting->k);
        store_entries(job, &groups.group, &leaders);
    }
}

void sort_in_lanes(const struct call *call, const struct lines *lines,
                   const struct sorting *sorting) {
    struct job job = {lines, sorting, workers_for_lanes(call, lines, sorting->k)};
    run_workers(call, job.workers, sort_share, &job);
}
