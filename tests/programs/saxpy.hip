// The device and the host both define `scale` and `saxpy`, with different conventions.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
typedef struct Stream *hipStream_t;
typedef __SIZE_TYPE__ size_t;
extern "C" int __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
extern "C" int hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, size_t, hipStream_t);

struct Weights {
  float values[8];
};

static __host__ __device__ __attribute__((noinline)) float scale(Weights weights, int index) {
  return weights.values[index & 7] * 2.0f;
}

template <class T> __global__ void saxpy(Weights weights, const T *x, T *y, int count) {
  for (int i = __builtin_amdgcn_workitem_id_x(); i < count; i += 64)
    y[i] += scale(weights, i) * x[i];
}

float run(Weights weights, float *x, float *y, double *u, double *v, int count) {
  saxpy<<<dim3(4), dim3(64)>>>(weights, x, y, count);
  saxpy<<<dim3(4), dim3(64)>>>(weights, u, v, count);
  return scale(weights, count);
}
