/* Sorts that teams share: waves of lines that each need another algorithm, and runs of tied rows
 * that are too long for one worker. */
#include "order/ordering.h"
#include "support/reference/patterns.h"

static trial *begin_on_tasks(trial *own, const trial *parent, int tasks) {
    begin_trial(own, parent->operator_name, parent->choices, (trial_plan){0});
    own->context = &own->own_context;
    own->own_context.threads = shuffled_tasks(own->choices, tasks);
    return own;
}

/* Lines along `dim` with the patterns from `first` on, one each. */
static array *lines_of_patterns(trial *t, line_size size, int dim, int64_t first) {
    const shape of = with_dim_inserted(SHAPE(size.count), dim, size.length);
    array *elements = new_array(&t->memory, size.dtype, of);
    array *line = new_array(&t->memory, size.dtype, SHAPE(size.length));
    for (int64_t row = 0; row < size.count; row++) {
        fill_with_pattern(t->choices, line, (pattern)((first + row) % PATTERN_COUNT));
        for (int64_t i = 0; i < size.length; i++)
            assign(elements, position_in_row(split_at(of, dim), row, i), line, i);
    }
    return elements;
}

/* On 7 tasks the last wave has fewer lines than teams. */
static void waves_mix_algorithms(trial *parent) {
    const line_size sizes[] = {{OPSIFT_FLOAT64, 5, 33000},
                               {OPSIFT_FLOAT32, 3, 50000},
                               {OPSIFT_INT64, 11, 16000},
                               {OPSIFT_BFLOAT16, 3, 50000}};
    int64_t first = choose_below(parent->choices, PATTERN_COUNT);
    for (int64_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        trial own, *t = begin_on_tasks(&own, parent, i % 2 ? 7 : MANY_TASKS);
        const int dim = (int)choose_below(t->choices, 2);
        array *elements = lines_of_patterns(t, sizes[i / 2], dim, first);
        check_any_sort(t, add_input(t, "input", elements, row_major_layout(elements->shape)), dim);
        first += sizes[i / 2].count;
        end_trial(t);
    }
}

/* The first columns have few values, so that long runs go on to the next. The third also spans all
 * 64 bits, so its close values tie at first and take it again. */
static void long_runs_of_rows_wait_for_the_team(trial *parent) {
    enum { ROWS = 100000, COLS = 4 };
    const int task_counts[] = {2, 7, MANY_TASKS};
    for (int64_t i = 0; i < COUNT_OF(task_counts); i++) {
        trial own, *t = begin_on_tasks(&own, parent, task_counts[i]);
        array *rows = new_array(&t->memory, OPSIFT_INT64, SHAPE(ROWS, COLS));
        choices source = choices_for_bulk(t->choices);
        for (int64_t *row = int64s(rows); row < int64s(rows) + rows->count; row += COLS) {
            row[0] = one_in(&source, 10) ? choose_below(&source, 1000) : 7;
            row[1] = choose_below(&source, 2);
            row[2] = one_in(&source, 100) ? INT64_MIN : choose_below(&source, 2);
            row[3] = row[1] == 0 ? 0 : choose_below(&source, 5000);
        }
        check_unique(t, add_input(t, "input", rows, row_major_layout(rows->shape)), 0, false, true);
        end_trial(t);
    }
}

SUITE(sort_teams, .examples = TESTS({"sort", waves_mix_algorithms},
                                    {"unique", long_runs_of_rows_wait_for_the_team}));
