/* The bundled GPU kernels, for both back ends. A work-item moves 16 bytes at a time, the widest load that a GPU has. */

kernel void empty(void) {}

kernel void copy(global float4 *restrict to, global const float4 *restrict from) {
    size_t i = get_global_id(0);
    to[i] = from[i];
}

kernel void triad(global float4 *restrict a, global const float4 *restrict b, global const float4 *restrict c, float scale) {
    size_t i = get_global_id(0);
    a[i] = fma((float4)scale, c[i], b[i]);
}

/* Eight chains hide the latency of an FMA. The unrolling keeps the loop's own instructions under 1% of a lap. Each
 * chain accumulates, since only that form can be issued in pairs on RDNA 3 and packed on CDNA 2. */
kernel void fma_peak(global float *out, float factor, float term, uint laps) {
    float first = (float)(get_global_id(0) % 64);
    float8 chains = first + (float8)(0, 1, 2, 3, 4, 5, 6, 7);
    float8 terms = term + chains * 0x1p-10f;
    for (uint lap = 0; lap < laps; lap++) {
#pragma unroll
        for (int step = 0; step < 64; step++)
            chains = fma(terms, (float8)factor, chains);
    }
    float4 four = chains.lo + chains.hi;
    float2 two = four.lo + four.hi;
    out[get_global_id(0)] = two.x + two.y;
}

/* Each group adds up `laps` vectors for each of its work-items, whose number is a power of two. */
kernel void reduce(global uint *restrict sums, global const uint4 *restrict values, uint laps, local uint *shared) {
    uint item = get_local_id(0), items = get_local_size(0);
    global const uint4 *own = values + get_group_id(0) * items * laps + item;
    uint4 sum = 0;
    for (uint lap = 0; lap < laps; lap++)
        sum += own[lap * items];
    shared[item] = sum.x + sum.y + sum.z + sum.w;
    for (uint reach = items / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach)
            shared[item] += shared[item + reach];
    }
    if (item == 0)
        sums[get_group_id(0)] = shared[0];
}
