#include "support/base/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char notes[4096];

void fail(const char *file, int line, const char *format, ...) {
    fprintf(stderr, "%s%s:%d: FAILED: ", notes, file, line);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

void note(const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (getenv("OPSIFT_TEST_VERBOSE")) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    size_t used = strlen(notes);
    if (used + strlen(line) + 2 <= sizeof notes)
        snprintf(notes + used, sizeof notes - used, "%s\n", line);
}

void clear_notes(void) {
    notes[0] = '\0';
}

void *checked_calloc(size_t bytes) {
    void *memory = calloc(bytes ? bytes : 1, 1);
    CHECK_THAT(memory, "the test itself found no room for %zu bytes", bytes);
    return memory;
}
