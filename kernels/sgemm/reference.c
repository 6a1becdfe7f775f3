#include "kernels/sgemm/sgemm.h"

void sgemm_reference(const struct sgemm_problem *problem) {
    size_t n = problem->n, k = problem->k;
    for (size_t i = 0; i < problem->m; i++) {
        float *restrict c = problem->c + i * n;
        for (size_t j = 0; j < n; j++)
            c[j] = 0;
        for (size_t p = 0; p < k; p++)
            for (size_t j = 0; j < n; j++)
                c[j] += problem->a[i * k + p] * problem->b[p * n + j];
    }
}
