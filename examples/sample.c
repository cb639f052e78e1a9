/* Top-k sampling for a batch of sequences, as an inference engine would do it: opsift takes its
 * memory from the engine's arena and its threads from the engine's team.
 *
 * cc sample.c $(pkg-config --cflags --libs opsift) */
#include <opsift.h>

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 8, VOCABULARY = 152000, K = 40, STEPS = 6, THREADS = 4, ARENA_BYTES = 16 << 20 };

static const float TEMPERATURE = 0.8F;

/* ---- The engine's memory: everything from one step is dropped at once ------------------------ */

struct arena {
    size_t used;
    char bytes[ARENA_BYTES];
};

/* opsift aligns what it is given, and allocates only on the calling thread. */
static void *arena_allocate(void *user, size_t bytes, opsift_device device) {
    struct arena *const arena = user;
    if (device.type != OPSIFT_CPU || bytes > ARENA_BYTES - arena->used)
        return NULL;
    arena->used += bytes;
    return arena->bytes + arena->used - bytes;
}

static void arena_release(void *user, void *memory, opsift_device device) {
    (void)user, (void)memory, (void)device;
}

/* ---- The engine's threads -------------------------------------------------------------------- */

struct team {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    opsift_task *task;
    void *argument;
    int unclaimed, unfinished;
    bool is_dismissed;
};

/* With the lock held: runs one task if there is one, and otherwise waits for news. */
static void work_or_wait(struct team *team) {
    if (team->unclaimed == 0) {
        pthread_cond_wait(&team->changed, &team->lock);
        return;
    }
    const int index = --team->unclaimed;
    pthread_mutex_unlock(&team->lock);
    team->task(team->argument, index);
    pthread_mutex_lock(&team->lock);
    if (--team->unfinished == 0)
        pthread_cond_broadcast(&team->changed);
}

static void *team_member(void *user) {
    struct team *const team = user;
    pthread_mutex_lock(&team->lock);
    while (!team->is_dismissed)
        work_or_wait(team);
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

static void team_run(void *user, int tasks, opsift_task *task, void *argument) {
    struct team *const team = user;
    pthread_mutex_lock(&team->lock);
    team->task = task;
    team->argument = argument;
    team->unclaimed = team->unfinished = tasks;
    pthread_cond_broadcast(&team->changed);
    while (team->unfinished > 0)
        work_or_wait(team);
    pthread_mutex_unlock(&team->lock);
}

static void team_dismiss(struct team *team, const pthread_t *members, int count) {
    pthread_mutex_lock(&team->lock);
    team->is_dismissed = true;
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
    for (int i = 0; i < count; i++)
        pthread_join(members[i], NULL);
}

/* ---- Sampling -------------------------------------------------------------------------------- */

static float uniform(void) {
    return (float)rand() / (float)RAND_MAX;
}

/* One of K logits in descending order, with the probability that a softmax gives it. */
static int draw(const float *logits) {
    float cumulative[K], total = 0;
    for (int i = 0; i < K; i++)
        cumulative[i] = total += expf((logits[i] - logits[0]) / TEMPERATURE);
    const float target = uniform() * total;
    int choice = 0;
    while (choice < K - 1 && cumulative[choice] < target)
        choice++;
    return choice;
}

static opsift_status sample(const opsift_context *context, const opsift_tensor *logits,
                            int64_t *tokens) {
    /* Outputs may be the caller's memory, or zeroed structs that the context's allocator fills. */
    float best[BATCH][K];
    opsift_tensor values = {
        .data = best, .dtype = OPSIFT_FLOAT32, .ndim = 2, .shape = (int64_t[]){BATCH, K}};
    opsift_tensor candidates = {0};
    const opsift_status status =
        opsift_topk(context, logits, K, -1, true, true, &values, &candidates);
    if (status != OPSIFT_OK)
        return status;
    for (int row = 0; row < BATCH; row++)
        tokens[row] = ((const int64_t *)candidates.data)[row * K + draw(best[row])];
    opsift_free(&candidates);
    return OPSIFT_OK;
}

/* Stands in for a model. */
static void predict(float *logits) {
    for (int i = 0; i < BATCH * VOCABULARY; i++)
        logits[i] = -logf(uniform() + 1e-9F);
}

static opsift_status generate(const opsift_context *context, struct arena *arena) {
    static float scores[BATCH * VOCABULARY];
    const opsift_tensor logits = {.data = scores,
                                  .dtype = OPSIFT_FLOAT32,
                                  .ndim = 2,
                                  .shape = (int64_t[]){BATCH, VOCABULARY}};
    for (int step = 0; step < STEPS; step++) {
        int64_t tokens[BATCH];
        arena->used = 0;
        predict(scores);
        const opsift_status status = sample(context, &logits, tokens);
        if (status != OPSIFT_OK)
            return status;
        printf("step %d:", step);
        for (int row = 0; row < BATCH; row++)
            printf(" %6lld", (long long)tokens[row]);
        printf("  (%zu bytes of the arena)\n", arena->used);
    }
    return OPSIFT_OK;
}

int main(void) {
    static struct arena arena;
    static struct team team = {.lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER};
    pthread_t members[THREADS - 1];
    int started = 0;
    while (started < THREADS - 1 && !pthread_create(&members[started], NULL, team_member, &team))
        started++;

    const opsift_context context = {.memory = {arena_allocate, arena_release, &arena},
                                    .threads = {team_run, &team, started + 1}};
    const opsift_status status = generate(&context, &arena);
    team_dismiss(&team, members, started);
    if (status != OPSIFT_OK)
        fprintf(stderr, "%s error: %s\n", opsift_status_name(status), opsift_last_error());
    return status == OPSIFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
