kernel void test_empty(void) {}

__attribute__((reqd_work_group_size(8, 4, 2))) kernel void test_fixed_group(void) {}

kernel void test_count(global uint *counts) {
    counts[get_global_id(0)]++;
}

/* Each work-item says where it is. */
kernel void test_geometry(global uint *out) {
    out += 16 * get_global_linear_id();
    for (uint axis = 0; axis < 3; axis++) {
        *out++ = get_global_id(axis);
        *out++ = get_local_id(axis);
        *out++ = get_group_id(axis);
        *out++ = get_local_size(axis);
        *out++ = get_num_groups(axis);
    }
    *out = get_work_dim();
}

/* Values that need padding between them, and three pieces of local memory that must not overlap. */
kernel void test_mixed(char c, global long *out, float f, local char *bytes, long l, local long *longs, double d) {
    local int fixed[65];
    size_t i = get_local_id(0), other = get_local_size(0) - 1 - i;
    fixed[i] = 1000 * i;
    bytes[i] = c + i;
    longs[i] = l * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = fixed[other] + bytes[other] + longs[other] + (long)(f * d);
}

kernel void test_prelude(global float4 *x, global int *n) {
    x[1] = fma(x[0], x[0], (float4)1) + mad(x[0], 2.0f, 3.0f);
    x[2] = min(x[0], 0.0f) + 10 * fmax(x[0], 2.0f) + 100 * fabs(x[0]);
    n[0] = clamp(n[0], 0, 5) + max(-1, -2) + min(7u, 0xffffffffu);
    atomic_inc(&n[1]);
}

kernel void test_image(read_only image2d_t image) {}

#ifdef __AMDGCN__
/* In version 5 these are where the device libraries find the host's services. */
kernel void test_hostcall(global long *out) {
    *out = ((constant long *)__builtin_amdgcn_implicitarg_ptr())[10];
}

kernel void test_heap(global long *out) {
    *out = ((constant long *)__builtin_amdgcn_implicitarg_ptr())[12];
}
#endif
