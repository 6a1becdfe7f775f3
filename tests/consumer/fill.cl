kernel void fill(global int *x) {
    x[get_global_id(0)] = 1;
}
