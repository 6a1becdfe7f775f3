/* OpenCL C's common built-in functions, for AMDGPU code objects that are built without ROCm's device libraries.
 * percycle_add_gpu_program puts this before a kernel's source. Launches have no global offset and only whole groups. */
#pragma clang system_header

#define PERCYCLE_BUILT_IN_ static inline __attribute__((overloadable, always_inline))

#define PERCYCLE_OF_AXIS_(builtin, beyond) \
    (axis == 0 ? builtin##_x() : axis == 1 ? builtin##_y() : axis == 2 ? builtin##_z() : (beyond))

PERCYCLE_BUILT_IN_ size_t get_local_id(uint axis) {
    return PERCYCLE_OF_AXIS_(__builtin_amdgcn_workitem_id, 0);
}
PERCYCLE_BUILT_IN_ size_t get_group_id(uint axis) {
    return PERCYCLE_OF_AXIS_(__builtin_amdgcn_workgroup_id, 0);
}
PERCYCLE_BUILT_IN_ size_t get_local_size(uint axis) {
    return PERCYCLE_OF_AXIS_(__builtin_amdgcn_workgroup_size, 1);
}
PERCYCLE_BUILT_IN_ size_t get_global_size(uint axis) {
    return (uint)PERCYCLE_OF_AXIS_(__builtin_amdgcn_grid_size, 1);
}
PERCYCLE_BUILT_IN_ size_t get_enqueued_local_size(uint axis) {
    return get_local_size(axis);
}
PERCYCLE_BUILT_IN_ size_t get_global_offset(uint axis) {
    return 0;
}

/* A grid's side fits 32 bits, in which a GPU is far faster. */
PERCYCLE_BUILT_IN_ size_t get_num_groups(uint axis) {
    return (uint)get_global_size(axis) / (uint)get_local_size(axis);
}
PERCYCLE_BUILT_IN_ size_t get_global_id(uint axis) {
    return (uint)get_group_id(axis) * (uint)get_local_size(axis) + (uint)get_local_id(axis);
}

/* The packet's `setup` field. */
PERCYCLE_BUILT_IN_ uint get_work_dim(void) {
    return ((__constant ushort *)__builtin_amdgcn_dispatch_ptr())[1] & 3;
}

PERCYCLE_BUILT_IN_ size_t get_local_linear_id(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
PERCYCLE_BUILT_IN_ size_t get_global_linear_id(void) {
    return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
}

PERCYCLE_BUILT_IN_ void mem_fence(cl_mem_fence_flags flags) {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
}
PERCYCLE_BUILT_IN_ void barrier(cl_mem_fence_flags flags) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
PERCYCLE_BUILT_IN_ void work_group_barrier(cl_mem_fence_flags flags) {
    barrier(flags);
}

/* OpenCL C widens a scalar argument to a vector by itself, so `min(vector, 0.0f)` needs no form of its own. */
#define PERCYCLE_EACH_VECTOR_(define, type) \
    define(type##2, 2) define(type##3, 3) define(type##4, 4) define(type##8, 8) define(type##16, 16)

#define PERCYCLE_ORDERED_(type, lanes)                           \
    PERCYCLE_BUILT_IN_ type min(type x, type y) {                \
        return y < x ? y : x;                                    \
    }                                                            \
    PERCYCLE_BUILT_IN_ type max(type x, type y) {                \
        return x < y ? y : x;                                    \
    }                                                            \
    PERCYCLE_BUILT_IN_ type clamp(type x, type low, type high) { \
        return min(max(x, low), high);                           \
    }

#define PERCYCLE_NUMBER_(type) PERCYCLE_ORDERED_(type, 1) PERCYCLE_EACH_VECTOR_(PERCYCLE_ORDERED_, type)

#define PERCYCLE_BY_LANE_(lanes, value)                                 \
    _Pragma("unroll") for (int i = 0; i < (lanes); i++) x[i] = (value); \
    return x

#define PERCYCLE_REAL_VECTOR_(type, lanes)                \
    PERCYCLE_BUILT_IN_ type fma(type x, type y, type z) { \
        PERCYCLE_BY_LANE_(lanes, fma(x[i], y[i], z[i]));  \
    }                                                     \
    PERCYCLE_BUILT_IN_ type mad(type x, type y, type z) { \
        return x * y + z;                                 \
    }                                                     \
    PERCYCLE_BUILT_IN_ type fmin(type x, type y) {        \
        PERCYCLE_BY_LANE_(lanes, fmin(x[i], y[i]));       \
    }                                                     \
    PERCYCLE_BUILT_IN_ type fmax(type x, type y) {        \
        PERCYCLE_BY_LANE_(lanes, fmax(x[i], y[i]));       \
    }                                                     \
    PERCYCLE_BUILT_IN_ type fabs(type x) {                \
        PERCYCLE_BY_LANE_(lanes, fabs(x[i]));             \
    }

#define PERCYCLE_REAL_(type, suffix)                      \
    PERCYCLE_BUILT_IN_ type fma(type x, type y, type z) { \
        return __builtin_fma##suffix(x, y, z);            \
    }                                                     \
    PERCYCLE_BUILT_IN_ type mad(type x, type y, type z) { \
        return x * y + z;                                 \
    }                                                     \
    PERCYCLE_BUILT_IN_ type fmin(type x, type y) {        \
        return __builtin_fmin##suffix(x, y);              \
    }                                                     \
    PERCYCLE_BUILT_IN_ type fmax(type x, type y) {        \
        return __builtin_fmax##suffix(x, y);              \
    }                                                     \
    PERCYCLE_BUILT_IN_ type fabs(type x) {                \
        return __builtin_fabs##suffix(x);                 \
    }                                                     \
    PERCYCLE_EACH_VECTOR_(PERCYCLE_REAL_VECTOR_, type)    \
    PERCYCLE_NUMBER_(type)

PERCYCLE_NUMBER_(char)
PERCYCLE_NUMBER_(uchar)
PERCYCLE_NUMBER_(short)
PERCYCLE_NUMBER_(ushort)
PERCYCLE_NUMBER_(int)
PERCYCLE_NUMBER_(uint)
PERCYCLE_NUMBER_(long)
PERCYCLE_NUMBER_(ulong)
PERCYCLE_REAL_(float, f)
#ifdef cl_khr_fp64
PERCYCLE_REAL_(double, )
#endif

#define PERCYCLE_ATOMIC_(type, space)                                             \
    PERCYCLE_BUILT_IN_ type atomic_add(volatile space type *place, type amount) { \
        return __atomic_fetch_add(place, amount, __ATOMIC_RELAXED);               \
    }                                                                             \
    PERCYCLE_BUILT_IN_ type atomic_inc(volatile space type *place) {              \
        return atomic_add(place, (type)1);                                        \
    }

PERCYCLE_ATOMIC_(int, __global)
PERCYCLE_ATOMIC_(uint, __global)
PERCYCLE_ATOMIC_(int, __local)
PERCYCLE_ATOMIC_(uint, __local)

/* Some releases of clang would drop the call without a word. */
#define printf(...) _Pragma("GCC error \"printf is not available in percycle's AMDGPU code objects\"") 0
