typedef float float4 __attribute__((ext_vector_type(4)));
typedef struct { float4 weights[3]; int radius; } Filter;

__attribute__((noinline)) static float4 weigh(Filter filter, __local const float4 *row, int at) {
  float4 sum = 0;
  for (int i = -filter.radius; i <= filter.radius; i++) sum += row[at + i] * filter.weights[i < 0 ? -i : i];
  return sum;
}

__kernel void blur(__global float4 *image, __constant Filter *filter, volatile __global int *done) {
  __local float4 row[256];
  int at = __builtin_amdgcn_workitem_id_x();
  row[at] = image[at];
  __builtin_amdgcn_s_barrier();
  image[at] = weigh(*filter, row, at).wzyx;
  __sync_fetch_and_add(done, 1);
}
