// Matrices of float32, a vector in each row. A row is padded with zeros to `stride` elements, a multiple of 32.

typedef long long i64;
typedef unsigned long long u64;

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = ~0u;

__device__ inline int lane_id() { return threadIdx.x % WARP; }

__device__ inline i64 warp_id() { return (blockIdx.x * (i64) blockDim.x + threadIdx.x) / WARP; }

template <typename T> __device__ inline T warp_sum(T value) {
  for (int step = WARP / 2; step > 0; step /= 2) value += __shfl_xor_sync(ALL_LANES, value, step);
  return value;
}

__device__ inline float add_products(float4 a, float4 b, float sum) {
  return fmaf(a.x, b.x, fmaf(a.y, b.y, fmaf(a.z, b.z, fmaf(a.w, b.w, sum))));
}

struct Half {
  unsigned short bits;

  __device__ explicit Half(double value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"((float) value)); }

  __device__ operator double() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
};

template <typename T> __device__ inline double squares_of(const T* vector, int width, double factor) {
  double squares = 0;
#pragma unroll 4
  for (int i = lane_id(); i < width; i += WARP) {
    double value = vector[i] * factor;
    squares += value * value;
  }
  return warp_sum(squares);
}

struct Status {
  int wrong_length;
  int too_long;
};

// Returns whether the vector can be used. One that cannot becomes a row of zeros.
template <typename T>
__device__ bool convert(const T* vector, int width, int stride, bool unit, float* row, T* scaled, Status* status) {
  double shift = 1;
  double squares = squares_of(vector, width, shift);
  // Only the squares of float64 can leave the range of a double.
  if (sizeof(T) == 8 && !(squares > 1e-200 && squares < 1e200)) {
    shift = squares < 1 ? 0x1p600 : 0x1p-600;
    squares = squares_of(vector, width, shift);
  }
  bool usable = width > 0 && isfinite(squares) && (squares > 0 || !unit);
  if (usable && !unit && sqrt(squares) / shift > 1e18) status->too_long = 1;
  double factor = unit ? rsqrt(squares) : 1 / shift;
#pragma unroll 4
  for (int i = lane_id(); i < stride; i += WARP) {
    bool present = usable && i < width;
    double value = present ? vector[i] * shift * factor : 0;
    row[i] = value;
    if (present && scaled) scaled[i] = T(value);
  }
  return usable;
}

// One warp for each list. `scaled` is null, or a copy of `elements` that takes the unit vectors too.
extern "C" __global__ void to_matrix(const char* elements, i64 element_bytes, const int* offsets, i64 rows, i64 width,
                                     i64 stride, i64 unit, float* matrix, int* row_offsets, bool* usable, char* scaled,
                                     Status* status) {
  i64 row = warp_id();
  if (row >= rows) return;
  int length = offsets[row + 1] - offsets[row];
  if (length != width && length != 0) {
    status->wrong_length = length;
    length = 0;
  }
  const char* from = elements + offsets[row] * element_bytes;
  char* to = scaled ? scaled + offsets[row] * element_bytes : nullptr;
  float* out = matrix + row * stride;
  bool ok = element_bytes == 2   ? convert((const Half*) from, length, stride, unit, out, (Half*) to, status)
            : element_bytes == 4 ? convert((const float*) from, length, stride, unit, out, (float*) to, status)
                                 : convert((const double*) from, length, stride, unit, out, (double*) to, status);
  if (lane_id() == 0) {
    usable[row] = ok;
    row_offsets[row + 1] = (row + 1) * stride * sizeof(float);
    if (row == 0) row_offsets[0] = 0;
  }
}

// One warp for each row. A row without a centroid is null in all three columns, whose validity starts with all bits set.
extern "C" __global__ void distances(const float* matrix, i64 rows, i64 stride, const float* centroids, const int* ids,
                                     float* l2, float* cosine, unsigned* validity, u64* nulls) {
  i64 row = warp_id();
  if (row >= rows) return;
  int id = ids[row];
  if (id < 0) {
    if (lane_id() == 0) {
      atomicAnd(&validity[row / 32], ~(1u << row % 32));
      atomicAdd(nulls, 1);
    }
    return;
  }
  const float* vector = matrix + row * stride;
  const float* centroid = centroids + id * stride;
  float scale = rsqrt(squares_of(centroid, stride, 1));
  float squares = 0;
  float unit_squares = 0;
  for (int i = lane_id(); i < stride; i += WARP) {
    float difference = vector[i] - centroid[i];
    float unit_difference = vector[i] - centroid[i] * scale;
    squares += difference * difference;
    unit_squares += unit_difference * unit_difference;
  }
  squares = warp_sum(squares);
  unit_squares = warp_sum(unit_squares);
  if (lane_id() == 0) {
    l2[row] = sqrtf(squares);
    // One minus a product would lose its digits for a vector that is close to its centroid.
    cosine[row] = unit_squares / 2;
  }
}

// A warp takes 32 rows in the order of their clusters and 32 elements of each, and so mostly adds to one cluster once.
// A cluster has `stride` sums and then its count.
extern "C" __global__ void add_to_clusters(const float* matrix, i64 rows, i64 stride, const int* ids, const int* order,
                                           i64 one, u64* sums) {
  i64 parts = stride / WARP;
  i64 first = warp_id() / parts * WARP;
  int element = warp_id() % parts * WARP + lane_id();
  if (first >= rows) return;
  int count = min(rows - first, (i64) WARP);
  int own_row = order[first + min(lane_id(), count - 1)];
  int own_id = ids[own_row];
  float values[WARP];
#pragma unroll
  for (int i = 0; i < WARP; i++) values[i] = matrix[__shfl_sync(ALL_LANES, own_row, i) * stride + element];
  float scale = one;
  i64 sum = 0;
  int members = 0;
#pragma unroll
  for (int i = 0; i < WARP; i++) {
    int id = __shfl_sync(ALL_LANES, own_id, i);
    int next = __shfl_sync(ALL_LANES, own_id, (i + 1) % WARP);
    sum += __float2int_rn(values[i] * scale);
    members++;
    if (i + 1 == count || (i + 1 < count && next != id)) {
      atomicAdd(&sums[id * (stride + 1) + element], sum);
      if (element == 0) atomicAdd(&sums[id * (stride + 1) + stride], members);
      sum = members = 0;
    }
  }
}
