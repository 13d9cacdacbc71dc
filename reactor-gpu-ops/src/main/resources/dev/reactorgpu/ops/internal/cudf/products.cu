// Float16 products of 128 rows with 128 columns, by a block of four warps. Follows matrix.cu.
// PRODUCTS chooses the instructions: 2 for Hopper's wgmma, 1 for the mma of other tensor cores, and 0 for none.

#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && __CUDACC_VER_MAJOR__ >= 13 && !defined(PRODUCTS)
#define PRODUCTS 2
#elif !defined(PRODUCTS) || __CUDA_ARCH__ < 800
#undef PRODUCTS
#define PRODUCTS (__CUDA_ARCH__ >= 800)
#endif

constexpr int TILE = 64;          // columns of which a warp has products in one Fragment
constexpr int PANEL = 2 * TILE;   // rows that are packed together
constexpr int DEPTH = 32;         // elements of each of those in one chunk
constexpr int CHUNK = PANEL * DEPTH * 2 / sizeof(uint4);

__device__ inline unsigned two_halves(float low, float high, double scale) {
  return Half(low * scale).bits | (unsigned) Half(high * scale).bits << 16;
}

// One block for each 8 rows, up to a whole panel. They are scaled to unit length, so that float16 can hold them. A panel
// is a run of chunks. In a chunk, each 8 rows have four 8 x 8 matrices, which is the layout that wgmma reads.
extern "C" __global__ void pack(const float* matrix, i64 rows, i64 stride, uint4* packed, float* norms) {
  __shared__ double scales[8];
  i64 first = 8ll * blockIdx.x;
  auto vector = [&](int row) { return matrix + min(first + row, rows - 1) * stride; };
  int warp = threadIdx.x / WARP;
  double squares = squares_of(vector(warp), stride, 1);
  if (lane_id() == 0) {
    scales[warp] = squares > 0 ? rsqrt(squares) : 0;
    norms[first + warp] = sqrt(squares);
  }
  __syncthreads();
  double scale = scales[lane_id() % 8];
  int chunks = stride / DEPTH;
  for (int chunk = warp; chunk < chunks; chunk += 8) {
    const float4* eight = (const float4*) (vector(lane_id() % 8) + chunk * DEPTH) + lane_id() / 8 * 2;
    float4 low = eight[0], high = eight[1];
    packed[(first / PANEL * chunks + chunk) * CHUNK + first % PANEL / 8 * WARP + lane_id()] = {
        two_halves(low.x, low.y, scale), two_halves(low.z, low.w, scale),
        two_halves(high.x, high.y, scale), two_halves(high.z, high.w, scale)};
  }
}

// 16 rows by a tile. For each 8 columns, a lane has the columns 2 (lane % 4) and 1 more, of the row lane / 4 and then of
// the one 8 further on. A warp has four fragments, whose places in the block first_row_of and tile_of give.
typedef float Fragment[8][4];

#if PRODUCTS == 2

__device__ inline int first_row_of(int fragment) { return fragment / 2 * 64 + threadIdx.x / WARP * 16; }

__device__ inline int tile_of(int fragment) { return fragment % 2; }

constexpr int STAGES = 4;

__device__ inline unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// Tells wgmma where 8 x 8 matrices lie: 128 bytes apart along a row, and 512 from one 8 rows to the next.
__device__ inline u64 describe(const uint4* first) { return (shared_address(first) & 0x3ffff) / 16 | 8 << 16 | 32ull << 32; }

#define FOUR(sums) "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
#define ALL(f) FOUR(f[0]), FOUR(f[1]), FOUR(f[2]), FOUR(f[3]), FOUR(f[4]), FOUR(f[5]), FOUR(f[6]), FOUR(f[7])

// Starts to multiply 64 rows by 128 columns, for 16 elements.
__device__ inline void multiply_add(Fragment& left, Fragment& right, const uint4* a, const uint4* b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
               "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21,"
               "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43,"
               "%44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63},"
               "%64, %65, 1, 1, 1, 0, 0;"
               : ALL(left), ALL(right)
               : "l"(describe(a)), "l"(describe(b)));
}

// The copy engine fetches chunks into a ring of stages, ahead of the tensor cores.
__device__ inline void multiply(Fragment (&sums)[4], const uint4* a, const uint4* b, int chunks) {
  __shared__ __align__(128) uint4 ring[STAGES][2][CHUNK];
  __shared__ u64 arrived[STAGES];
  auto fetch = [&](int chunk) {
    unsigned barrier = shared_address(&arrived[chunk % STAGES]);
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "n"(sizeof(ring[0])) : "memory");
    for (int side = 0; side < 2; side++) {
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                   ::"r"(shared_address(ring[chunk % STAGES][side])), "l"((side ? b : a) + chunk * CHUNK),
                     "n"(sizeof(ring[0][0])), "r"(barrier) : "memory");
    }
  };
  if (threadIdx.x == 0) {
    for (u64& barrier : arrived) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared_address(&barrier)) : "memory");
    asm volatile("fence.proxy.async;" ::: "memory");
    for (int chunk = 0; chunk < min(STAGES, chunks); chunk++) fetch(chunk);
  }
  __syncthreads();
  asm volatile("" : ALL(sums[0]), ALL(sums[1]), ALL(sums[2]), ALL(sums[3])::"memory");
#pragma unroll 1
  for (int chunk = 0; chunk < chunks; chunk++) {
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }"
                 ::"r"(shared_address(&arrived[chunk % STAGES])), "r"(chunk / STAGES % 2) : "memory");
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const auto& stage = ring[chunk % STAGES];
      multiply_add(sums[i % 2 * 2], sums[i % 2 * 2 + 1], stage[0] + i % 2 * CHUNK / 2 + i / 2 * 16, stage[1] + i / 2 * 16);
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
    // All warps have now finished with the chunk before this one.
    __syncthreads();
    if (threadIdx.x == 0 && chunk > 0 && chunk - 1 + STAGES < chunks) fetch(chunk - 1 + STAGES);
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL(sums[0]), ALL(sums[1]), ALL(sums[2]), ALL(sums[3])::"memory");
}

#else

__device__ inline int first_row_of(int fragment) { return threadIdx.x / WARP / 2 * 64 + fragment * 16; }

__device__ inline int tile_of(int) { return threadIdx.x / WARP % 2; }

// Four elements of one row of a panel. A product does not depend on the order of the elements, so any four will do.
__device__ inline uint2 quad(const uint4* panel, int row, int number) {
  return __ldg((const uint2*) (panel + number / 8 * CHUNK + row / 8 * WARP + number / 2 % 4 * 8 + row % 8) + number % 2);
}

#endif
#if PRODUCTS == 1

// The operands go straight from the cache into registers, two steps ahead.
__device__ inline void multiply(Fragment (&sums)[4], const uint4* a, const uint4* b, int chunks) {
  uint2 as[2][8], bs[2][8];
  auto fetch = [&](int chunk, int step) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
      as[step][i] = quad(a + chunk * CHUNK + (first_row_of(0) / 8 + i) * WARP, lane_id() / 4, 4 * step + lane_id() % 4);
      bs[step][i] = quad(b + chunk * CHUNK + (tile_of(0) * 8 + i) * WARP, lane_id() / 4, 4 * step + lane_id() % 4);
    }
  };
  fetch(0, 0);
  fetch(0, 1);
  for (int chunk = 0; chunk < chunks; chunk++) {
#pragma unroll
    for (int step = 0; step < 2; step++) {
#pragma unroll
      for (int i = 0; i < 32; i++) {
        float* sum = sums[i / 8][i % 8];
        uint2 upper = as[step][i / 8 * 2], lower = as[step][i / 8 * 2 + 1], column = bs[step][i % 8];
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                     : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x), "r"(column.y));
      }
      if (chunk + 1 < chunks) fetch(chunk + 1, step);
    }
  }
}

#elif PRODUCTS == 0

__device__ inline float4 widen(uint2 halves) {
  float4 v;
  asm("{ .reg .b16 x, y, z, w; mov.b32 {x, y}, %4; mov.b32 {z, w}, %5;"
      "cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; cvt.f32.f16 %2, z; cvt.f32.f16 %3, w; }"
      : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "r"(halves.x), "r"(halves.y));
  return v;
}

__device__ inline void multiply(Fragment (&sums)[4], const uint4* a, const uint4* b, int chunks) {
  for (int number = 0; number < chunks * DEPTH / 4; number++) {
    float4 rows[8];
#pragma unroll
    for (int i = 0; i < 8; i++) rows[i] = widen(quad(a + (first_row_of(0) / 8 + i) * WARP, lane_id() / 4, number));
#pragma unroll
    for (int j = 0; j < 16; j++) {
      float4 column = widen(quad(b + (tile_of(0) * 8 + j / 2) * WARP, lane_id() % 4 * 2 + j % 2, number));
#pragma unroll
      for (int i = 0; i < 8; i++) {
        float& sum = sums[i / 2][j / 2][i % 2 * 2 + j % 2];
        sum = add_products(rows[i], column, sum);
      }
    }
  }
}

#endif
