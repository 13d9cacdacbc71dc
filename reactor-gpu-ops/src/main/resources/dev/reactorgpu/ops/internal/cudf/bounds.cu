// Upper bounds on the scores of all pairs of two matrices' rows, from float16 products. Follows matrix.cu.
//
// The second matrix's rows are called columns. Of each tile of 64 columns, a row keeps only its two greatest bounds, with
// the column's place in the tile in their lowest bits. A bound is on a.b, less |b|^2 / 2 if the score is a distance.

#ifndef TENSOR_CORES
#define TENSOR_CORES (__CUDA_ARCH__ >= 800)
#endif

constexpr int TILE = 64;
constexpr int FRAGMENT = 16;     // rows and elements of what one mma instruction takes
constexpr int GROUP = 16;        // column blocks that run together, so that they share the L2 cache
constexpr float NONE = -3e38f;   // below every bound, and still finite with a place in its lowest bits
constexpr float SHORT_OF_HALF = 0.5f - 0x1p-16f;  // leaves room for the rounding of squared lengths

__device__ inline unsigned two_halves(float low, float high, double scale) {
  return Half(low * scale).bits | (unsigned) Half(high * scale).bits << 16;
}

// One block for each 16 rows, up to a multiple of 64. They are scaled to unit length, so that float16 can hold them, and
// stored as the registers of mma's lanes, so that the product loads whole cache lines and needs no shared memory.
extern "C" __global__ void pack(const float* matrix, i64 rows, i64 stride, uint4* packed, float* norms) {
  __shared__ double scales[FRAGMENT];
  i64 first = (i64) blockIdx.x * FRAGMENT;
  auto vector = [&](int row) { return matrix + min(first + row, rows - 1) * stride; };
  int warp = threadIdx.x / WARP;
  int warps = blockDim.x / WARP;
  for (int row = warp; row < FRAGMENT; row += warps) {
    double squares = squares_of(vector(row), stride, 1);
    if (lane_id() == 0) {
      scales[row] = squares > 0 ? rsqrt(squares) : 0;
      norms[first + row] = sqrt(squares);
    }
  }
  __syncthreads();
  int row = lane_id() / 4;
  int steps = stride / FRAGMENT;
  for (int step = warp; step < steps; step += warps) {
    // A product does not depend on the order of the elements, so a lane takes four neighbours.
    float4 upper = ((const float4*) vector(row))[4 * step + lane_id() % 4];
    float4 lower = ((const float4*) vector(row + 8))[4 * step + lane_id() % 4];
    packed[((i64) blockIdx.x * steps + step) * WARP + lane_id()] = {
        two_halves(upper.x, upper.y, scales[row]), two_halves(lower.x, lower.y, scales[row + 8]),
        two_halves(upper.z, upper.w, scales[row]), two_halves(lower.z, lower.w, scales[row + 8])};
  }
}

#if TENSOR_CORES

__device__ inline void multiply_add(float (&sums)[4], uint4 a, unsigned b0, unsigned b1) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
               : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

#else

__device__ inline float2 widen(unsigned halves) {
  float2 values;
  asm("{.reg .b16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y;}"
      : "=f"(values.x), "=f"(values.y) : "r"(halves));
  return values;
}

#endif

// A lane has the products of the rows lane / 4 and 8 more of each 16, with the columns 2 (lane % 4) and 1 more of each 8.
typedef float Products[4][8][4];

// Multiplies 64 rows by 64 columns. A fragment's successor among the rows is `next` entries further on.
__device__ inline void multiply(Products& sums, const uint4* a, const uint4* b, int next) {
#if TENSOR_CORES
  uint4 as[2][4], bs[2][4];
  auto fetch = [&](int buffer, int at) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      as[buffer][i] = __ldg(a + i * next + at + lane_id());
      bs[buffer][i] = __ldg(b + i * next + at + lane_id());
    }
  };
  fetch(0, 0);
  fetch(1, WARP);
  for (int at = 0; at < next; at += 2 * WARP) {
#pragma unroll
    for (int buffer = 0; buffer < 2; buffer++) {
#pragma unroll
      for (int i = 0; i < 4; i++) {
#pragma unroll
        for (int j = 0; j < 4; j++) {
          multiply_add(sums[i][2 * j], as[buffer][i], bs[buffer][j].x, bs[buffer][j].z);
          multiply_add(sums[i][2 * j + 1], as[buffer][i], bs[buffer][j].y, bs[buffer][j].w);
        }
      }
      if (at + 2 * WARP < next) fetch(buffer, at + (2 + buffer) * WARP);
    }
  }
#else
  // Each turn takes two elements: one half of what one of the four lanes of a row has.
  for (int turn = 0; turn < next / 4; turn++) {
    int at = turn / 8 * WARP + turn / 2 % 4;
    auto two_rows = [&](const uint4* fragment, int row) { return __ldg((const uint2*) (fragment + at + 4 * row) + turn % 2); };
    float2 rows[8];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      uint2 both = two_rows(a + i * next, lane_id() / 4);
      rows[2 * i] = widen(both.x);
      rows[2 * i + 1] = widen(both.y);
    }
#pragma unroll
    for (int j = 0; j < 16; j++) {
      uint2 both = two_rows(b + j / 4 * next, lane_id() % 4 * 2 + j % 2);
      float2 column = widen(j / 2 % 2 ? both.y : both.x);
#pragma unroll
      for (int i = 0; i < 8; i++) {
        float& sum = sums[i / 2][j / 2][i % 2 * 2 + j % 2];
        sum = fmaf(rows[i].x, column.x, fmaf(rows[i].y, column.y, sum));
      }
    }
  }
#endif
}

// The rows from `first_row` to `end_row`, and the tiles from `first_tile` on, of which a row has `tiles` in `bounds`.
// If there are `starts`, the matrices are the same, and a row meets only the columns from its start up to itself.
struct Band {
  float2* bounds;
  const int* starts;
  i64 first_row, end_row, first_tile, tiles, columns, is_distance;

  __device__ int from(i64 row) const { return starts ? starts[row] : 0; }

  __device__ int to(i64 row) const { return starts ? row : columns; }

  __device__ float2* of(i64 row) const { return bounds + (row - first_row) * tiles - first_tile; }
};

template <bool WHOLE>
__device__ inline void keep_greatest(Products& sums, Band band, int first_row, int tile, const float* a_norms, const float* b_norms) {
  int place = lane_id() % 4 * 2;
  float norms[16], biases[16];
#pragma unroll
  for (int j = 0; j < 16; j++) {
    norms[j] = b_norms[tile * TILE + j / 2 * 8 + place + j % 2];
    biases[j] = band.is_distance ? -SHORT_OF_HALF * norms[j] * norms[j] : 0;
  }
#pragma unroll
  for (int i = 0; i < 8; i++) {
    int row = first_row + 8 * i + lane_id() / 4;
    bool exists = row < band.end_row;
    int from = WHOLE || !exists ? 0 : band.from(row) - tile * TILE - place;
    int to = band.to(row) - tile * TILE - place;
    float norm = a_norms[row];
    float first = NONE, second = NONE;
#pragma unroll
    for (int j = 0; j < 16; j++) {
      int column = j / 2 * 8 + j % 2;
      float bound = fmaf(sums[i / 2][j / 2][i % 2 * 2 + j % 2] * norms[j], norm, biases[j]);
      bound = __int_as_float(__float_as_int(bound) & -TILE | column);
      if (!WHOLE && (column < from || column >= to)) bound = NONE;
      second = fmaxf(second, fminf(first, bound));
      first = fmaxf(first, bound);
    }
    if (first > NONE) first = __int_as_float(__float_as_int(first) | place);
#pragma unroll
    for (int step = 1; step < 4; step *= 2) {
      float other = __shfl_xor_sync(ALL_LANES, first, step);
      second = fmaxf(fmaxf(second, __shfl_xor_sync(ALL_LANES, second, step)), fminf(first, other));
      first = fmaxf(first, other);
    }
    if (exists && place == 0) band.of(row)[tile] = {first, second};
  }
}

// One warp for each 64 rows and tile. A block of four has two of each, so that half of its loads hit the L1 cache.
extern "C" __global__ void __launch_bounds__(128, 2)
bound_scores(const uint4* a, const float* a_norms, const uint4* b, const float* b_norms, i64 stride, Band band) {
  int row_blocks = (band.end_row - band.first_row + 2 * TILE - 1) / (2 * TILE);
  int group = blockIdx.x / (GROUP * row_blocks);
  int within = blockIdx.x % (GROUP * row_blocks);
  int group_size = min(GROUP, (int) (band.tiles + 1) / 2 - GROUP * group);
  int warp = threadIdx.x / WARP;
  int first_row = band.first_row + (within / group_size * 2 + warp / 2) * TILE;
  int tile = band.first_tile + (GROUP * group + within % group_size) * 2 + warp % 2;
  int last_row = min(first_row + TILE, (int) band.end_row) - 1;
  if (first_row > last_row || tile * TILE >= band.to(last_row) || (tile + 1) * TILE <= band.from(first_row)) return;

  // Rounding two unit vectors to float16 changes their product by at most 2^-10. Each addition may add to that.
  float error = 1.05f * 0x1p-10f + stride * 0x1p-22f;
  Products sums;
#pragma unroll
  for (int i = 0; i < 128; i++) sums[i / 32][i / 4 % 8][i % 4] = error;
  int next = stride / FRAGMENT * WARP;
  multiply(sums, a + (i64) (first_row / FRAGMENT) * next, b + (i64) tile * (TILE / FRAGMENT) * next, next);
  if (band.from(last_row) <= tile * TILE && (tile + 1) * TILE <= band.to(first_row)) {
    keep_greatest<true>(sums, band, first_row, tile, a_norms, b_norms);
  } else {
    keep_greatest<false>(sums, band, first_row, tile, a_norms, b_norms);
  }
}
