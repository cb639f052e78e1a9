#include "cpu/order/extremes/scan.h"

#include "cpu/order/keys/line_tiles.h"

static bool neighbours_are_contiguous(const struct lines *lines) {
    return lines->starts.dims[0].strides[LINES_INPUT] == KEY_BYTES;
}

static bool run_across_memory(const struct lines *lines, int operand) {
    const struct loop_dim *const neighbours = &lines->starts.dims[0];
    return neighbours->size >= LANES &&
           lines->strides[operand] != dtype_width(lines->starts.dtypes[operand]) &&
           abs64(neighbours->strides[operand]) <= abs64(lines->strides[operand]);
}

/* The operand whose layout decides. Running results are several times as large as the input. */
static int largest_operand(bool is_running) {
    return is_running ? LINES_INDICES : LINES_INPUT;
}

static void plan_across(struct scan *scan, bool is_running, int64_t tile_elements) {
    const struct lines *const lines = scan->lines;
    const bool is_in_place = neighbours_are_contiguous(lines);
    const int64_t neighbours = round_up(lines->starts.dims[0].size, LANES);
    const bool has_long_rows = run_across_memory(lines, largest_operand(is_running));
    int64_t positions = SCAN_TRANSPOSED_TILE_POSITIONS;
    if (has_long_rows && run_across_memory(lines, LINES_INPUT))
        positions = clamp64(tile_elements / neighbours / 2, SCAN_ACROSS_TILE_POSITIONS, positions);
    scan->tile_length = min64(min64(positions, tile_elements / LANES), lines->length);
    scan->group_size = min64(neighbours, SCAN_GROUP_MOST_LINES);
    if (is_running || !is_in_place)
        scan->group_size =
            min64(scan->group_size, tile_elements / scan->tile_length / LANES * LANES);
    /* Of lines that are read in place, only a group that is narrower than a vector is copied. */
    scan->tile_bytes = scan->tile_length * (is_in_place ? LANES : scan->group_size) * KEY_BYTES;
    scan->share_unit = has_long_rows ? SCAN_SHARE_LEAST_ROW_BYTES / KEY_BYTES : LANES;
}

static void plan_along(struct scan *scan, bool is_running, int64_t tile_elements) {
    const struct lines *const lines = scan->lines;
    const bool is_in_place = lines_are_contiguous(lines);
    scan->share_unit = is_in_place ? 1 : neighbours_within(lines, CACHE_LINE);
    /* Lines whose results interleave are kept together as well. */
    if (is_running && abs64(lines->starts.dims[0].strides[LINES_INDICES]) == 8)
        scan->share_unit = max64(scan->share_unit, lanes_in_use(lines));
    scan->group_size = min64(lines->starts.dims[0].size, SCAN_GROUP_MOST_LINES);
    scan->tile_length = lines->length;
    if (is_running || !is_in_place) {
        const int64_t fitting = tile_elements / padded_length(lines->length);
        scan->group_size = clamp64(fitting, scan->share_unit, scan->group_size);
        scan->tile_length = min64(lines->length, round_up(tile_elements / scan->group_size, LANES));
    }
    scan->tile_bytes = is_in_place ? 0 : scan->group_size * staging_pitch(scan->tile_length);
}

void plan_scan(const struct call *call, const struct lines *lines, bool is_running,
               struct scan *scan) {
    const int64_t tile_elements =
        (is_running ? SCAN_RUNNING_TILE_BYTES : SCAN_TILE_BYTES) / KEY_BYTES;
    scan->lines = lines;
    const int64_t per_lane =
        is_running ? SCAN_RUNNING_TRANSPOSED_ELEMENTS_PER_LANE : SCAN_TRANSPOSED_ELEMENTS_PER_LANE;
    scan->is_across = run_across_memory(lines, largest_operand(is_running)) ||
                      lines->length <= per_lane * lanes_in_use(lines);
    (scan->is_across ? plan_across : plan_along)(scan, is_running, tile_elements);

    const int64_t count = lines->starts.count;
    const int64_t element_cost = is_running ? 2 * KEY_BYTES + 8 : KEY_BYTES;
    const int64_t line_cost = lines->length * element_cost +
                              (scan->is_across ? SCAN_LANE_COST_BYTES : SCAN_LINE_COST_BYTES);
    scan->teams = form_teams(call, ceil_div(count, scan->share_unit),
                             min64(count, scan->share_unit) * line_cost);
}

struct plane read_tile(const struct scan *scan, const struct line_group *group,
                       struct range positions, char *room) {
    if (!scan->is_across)
        return contiguous_lines(group, positions.begin, length_of(positions), room);
    if (neighbours_are_contiguous(scan->lines) && group->count >= LANES)
        return plane_at(group_plane(group, LINES_INPUT), 0, positions.begin);
    const int64_t pitch = ceil_div(group->count, LANES);
    fill_tile((vec *)(void *)room, pitch, group, positions.begin, length_of(positions));
    return plane_transposed(
        dense_plane(room, pitch * LANES, scan->lines->starts.dtypes[LINES_INPUT]));
}
