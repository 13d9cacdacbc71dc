// Scores in float32 the pairs that the bounds do not rule out, and chooses among them. Follows bounds.cu.
// A score is a.b, or -|a - b|^2 / 2 for a distance, so that the greatest is always the best.

// One row, and what it is compared with. All lanes of a warp call the methods together.
struct Row {
  const float4* vector;
  const float4* columns;
  const float2* bounds;
  int quads, from, to;
  bool is_distance;
  float bias;

  __device__ Row(Band band, i64 row, const float* a, const float* a_norms, const float* b, i64 stride)
      : vector((const float4*) (a + row * stride)), columns((const float4*) b), bounds(band.of(row)), quads(stride / 4),
        from(band.from(row)), to(band.to(row)), is_distance(band.is_distance),
        bias(is_distance ? SHORT_OF_HALF * a_norms[row] * a_norms[row] : 0) {}

  __device__ int first_tile() const { return from / TILE; }

  __device__ int end_tile() const { return (to + TILE - 1) / TILE; }

  // The least bound of a column that can have this score.
  __device__ float bar(float score) const { return fmaxf(score + bias, NONE / 2); }

  __device__ float score(int column) const {
    const float4* other = columns + (i64) column * quads;
    float sum = 0;
#pragma unroll 3
    for (int i = lane_id(); i < quads; i += WARP) {
      float4 x = vector[i];
      float4 y = other[i];
      if (is_distance) x = y = {x.x - y.x, x.y - y.y, x.z - y.z, x.w - y.w};
      sum = add_products(x, y, sum);
    }
    sum = warp_sum(sum);
    return is_distance ? 0 - sum / 2 : sum;
  }

  // Visits the tile's columns that can reach the bar, in order. A visit may raise the bar.
  template <typename Visit> __device__ void candidates(int tile, float2 greatest, const float& bar, Visit visit) const {
    int first = tile * TILE + (__float_as_int(greatest.x) & (TILE - 1));
    bool several = greatest.y >= bar;
    int end = several ? min(to, (tile + 1) * TILE) : first + 1;
    for (int column = several ? max(from, tile * TILE) : first; column < end; column++) {
      if ((column == first ? greatest.x : greatest.y) >= bar) visit(column);
    }
  }

  // The same for all tiles.
  template <typename Visit> __device__ void candidates(const float& bar, Visit visit) const {
    for (int base = first_tile(); base < end_tile(); base += WARP) {
      float2 own = base + lane_id() < end_tile() ? bounds[base + lane_id()] : float2{NONE, NONE};
      for (unsigned open = __ballot_sync(ALL_LANES, own.x >= bar); open; open &= open - 1) {
        int lane = __ffs(open) - 1;
        candidates(base + lane, {__shfl_sync(ALL_LANES, own.x, lane), __shfl_sync(ALL_LANES, own.y, lane)}, bar, visit);
      }
    }
  }

  // The column with the greatest bound.
  __device__ int likeliest() const {
    float bound = NONE;
    int column = from;
    for (int tile = first_tile() + lane_id(); tile < end_tile(); tile += WARP) {
      float first = bounds[tile].x;
      if (first > bound) bound = first, column = tile * TILE + (__float_as_int(first) & (TILE - 1));
    }
    for (int step = WARP / 2; step > 0; step /= 2) {
      float other = __shfl_xor_sync(ALL_LANES, bound, step);
      int other_column = __shfl_xor_sync(ALL_LANES, column, step);
      if (other > bound || (other == bound && other_column < column)) bound = other, column = other_column;
    }
    return column;
  }
};

__device__ inline float infinity() { return __int_as_float(0x7f800000); }

// One warp for each row, by distance.
extern "C" __global__ void nearest(int* ids, float* scores, const float* a, const float* a_norms, const float* b,
                                   i64 stride, Band band) {
  i64 at = band.first_row + warp_id();
  if (at >= band.end_row) return;
  Row row(band, at, a, a_norms, b, stride);
  int best = -1;
  float best_score = -infinity();
  if (row.from < row.to && a_norms[at] > 0) {
    best = row.likeliest();
    best_score = row.score(best);
    float bar = row.bar(best_score);
    row.candidates(bar, [&](int column) {
      float score = column == best ? best_score : row.score(column);
      if (score > best_score || (score == best_score && column <= best)) {
        best = column;
        best_score = score;
        // Nothing later beats an equal vector, so that many copies of one do not all meet each other.
        bar = score == 0 ? infinity() : row.bar(score);
      }
    });
  }
  if (lane_id() == 0) {
    ids[at] = best;
    scores[at] = best_score;
  }
}

// One warp for each row. `found` gets the row, the column and the score of each pair. The count passes the capacity if they do not fit.
extern "C" __global__ void closer(const float* floors, i64 capacity, u64* count, int* found, const float* a,
                                  const float* a_norms, const float* b, i64 stride, Band band) {
  i64 at = band.first_row + warp_id();
  if (at >= band.end_row) return;
  Row row(band, at, a, a_norms, b, stride);
  float floor = floors[at];
  float bar = floor < 0 ? row.bar(floor) : infinity();
  row.candidates(bar, [&](int column) {
    float score = row.score(column);
    if (score > floor) {
      u64 slot = __shfl_sync(ALL_LANES, lane_id() == 0 ? atomicAdd(count, 1) : 0, 0);
      if (slot >= capacity) {
        bar = infinity();
      } else if (lane_id() == 0) {
        found[3 * slot] = at;
        found[3 * slot + 1] = column;
        found[3 * slot + 2] = __float_as_int(score);
      }
    }
  });
}

constexpr int BLOCK = 256;
constexpr int MOST_KEPT = 1024;
constexpr int TILES_AT_ONCE = MOST_KEPT / TILE;

// A greater key has a greater score, or the same score and an earlier source.
__device__ inline u64 key_of(float score, unsigned source) {
  unsigned bits = __float_as_uint(score + 0.0f);
  return (u64) (bits >> 31 ? ~bits : bits | 1u << 31) << 32 | ~source;
}

__device__ inline float score_of(u64 key) {
  unsigned bits = key >> 32;
  return __uint_as_float(bits >> 31 ? bits & ~(1u << 31) : ~bits);
}

// A bitonic sort by the whole block.
__device__ void sort_descending(u64* keys, int count) {
  int size = count < 2 ? 1 : 1 << (32 - __clz(count - 1));
  for (int i = count + threadIdx.x; i < size; i += BLOCK) keys[i] = 0;
  __syncthreads();
  for (int run = 2; run <= size; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      for (int pair = threadIdx.x; pair < size / 2; pair += BLOCK) {
        int low = 2 * pair - (pair & (gap - 1));
        u64 x = keys[low], y = keys[low + gap];
        if ((x < y) == ((low & run) == 0)) keys[low] = y, keys[low + gap] = x;
      }
      __syncthreads();
    }
  }
}

// One block for each row, which has `known` earlier scores in order, and gets its `k` best of those and the columns.
// The sources number all rows' earlier scores first, and then the columns.
extern "C" __global__ void __launch_bounds__(BLOCK)
top(const float* earlier, i64 known, i64 first_source, i64 k, int* sources, float* scores, const float* a,
    const float* a_norms, const float* b, i64 stride, Band band) {
  __shared__ u64 keys[2 * MOST_KEPT];
  __shared__ int open_tiles[BLOCK];
  __shared__ int count, open;
  i64 at = band.first_row + blockIdx.x;
  Row row(band, at, a, a_norms, b, stride);
  for (int i = threadIdx.x; i < known; i += BLOCK) keys[i] = key_of(earlier[at * known + i], at * known + i);
  if (threadIdx.x == 0) count = known;
  __syncthreads();
  int sorted = known;
  u64 least = known == k ? keys[k - 1] : key_of(-infinity(), 0);
  for (int base = 0; base < row.end_tile(); base += BLOCK) {
    if (threadIdx.x == 0) open = 0;
    __syncthreads();
    int tile = base + threadIdx.x;
    if (tile < row.end_tile() && row.bounds[tile].x >= row.bar(score_of(least))) open_tiles[atomicAdd(&open, 1)] = tile;
    __syncthreads();
    int tiles = open;
    for (int done = 0; done < tiles; done += TILES_AT_ONCE) {
      float bar = row.bar(score_of(least));
      for (int i = done + threadIdx.x / WARP; i < min(tiles, done + TILES_AT_ONCE); i += BLOCK / WARP) {
        row.candidates(open_tiles[i], row.bounds[open_tiles[i]], bar, [&](int column) {
          u64 key = key_of(row.score(column), first_source + column);
          if (key > least && lane_id() == 0) keys[atomicAdd(&count, 1)] = key;
        });
      }
      __syncthreads();
      int filled = count;
      __syncthreads();
      if (filled > min(2 * (int) k, MOST_KEPT)) {
        if (threadIdx.x == 0) count = k;
        sort_descending(keys, filled);
        sorted = k;
        least = keys[k - 1];
      }
    }
    __syncthreads();
  }
  if (count > sorted) sort_descending(keys, count);
  for (int i = threadIdx.x; i < k; i += BLOCK) {
    sources[at * k + i] = ~(unsigned) keys[i];
    scores[at * k + i] = score_of(keys[i]);
  }
}
