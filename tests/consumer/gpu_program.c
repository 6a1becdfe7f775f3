#include <percycle_gpu.h>
#include <stdio.h>

extern const percycle_gpu_program kernels;

int main(void) {
    printf("%zu %s", kernels.object_count, kernels.source);
    return 0;
}
