/* cc start.c $(pkg-config --cflags --libs opsift) */
#include <opsift.h>

#include <stdio.h>

int main(void) {
    float data[] = {3.5F, -1, 8, 2, 0.25F};
    opsift_tensor x = {.data = data, .dtype = OPSIFT_FLOAT32, .ndim = 1, .shape = (int64_t[]){5}};
    opsift_tensor value = {0}, index = {0};
    if (opsift_kthvalue(NULL, &x, 2, 0, false, &value, &index) != OPSIFT_OK) {
        fprintf(stderr, "%s\n", opsift_last_error());
        return 1;
    }
    printf("the second smallest is %g, at %d\n", *(float *)value.data, (int)*(int64_t *)index.data);
    opsift_free(&value);
    opsift_free(&index);
    return 0;
}
