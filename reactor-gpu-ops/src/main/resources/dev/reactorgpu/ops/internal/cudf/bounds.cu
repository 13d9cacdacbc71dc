// Upper bounds on the scores of all pairs of two matrices' rows, from float16 products. Follows products.cu.
//
// The second matrix's rows are called columns. Of each tile of 64 columns, a row keeps only its two greatest bounds, with
// the column's place in the tile in their lowest bits. A bound is on a.b, less |b|^2 / 2 if the score is a distance.

constexpr int GROUP = 16;        // panels of columns that run together, so that they share the L2 cache
constexpr float NONE = -3e38f;   // below every bound, and still finite with a place in its lowest bits
constexpr float SHORT_OF_HALF = 0.5f - 0x1p-16f;  // leaves room for the rounding of squared lengths

// The rows from `first_row`, which begins a panel, to `end_row`. Each has `tiles` entries in `bounds`.
// If there are `starts`, the matrices are the same, and a row meets only the columns from its start up to itself.
struct Band {
  float2* bounds;
  const int* starts;
  i64 first_row, end_row, tiles, columns, is_distance;

  __device__ int from(i64 row) const { return starts ? starts[row] : 0; }

  __device__ int to(i64 row) const { return starts ? row : columns; }

  // The first panel of columns that the row's panel meets begins here, and so do the row's entries.
  __device__ int first_column(i64 row) const { return from(row & -PANEL) & -PANEL; }

  __device__ float2* of(i64 row) const { return bounds + (row - first_row) * tiles - first_column(row) / TILE; }
};

// WHOLE says that all rows meet all columns.
template <bool WHOLE>
__device__ inline void keep_greatest(const Fragment& sums, const Band& band, int first_row, int tile, const float* a_norms,
                                     const float* b_norms) {
  int place = lane_id() % 4 * 2;
  float bias = band.is_distance ? -SHORT_OF_HALF : 0;
  float firsts[2] = {NONE, NONE}, seconds[2] = {NONE, NONE}, norms[2];
  int from[2], to[2];
#pragma unroll
  for (int i = 0; i < 2; i++) {
    int row = first_row + 8 * i + lane_id() / 4;
    norms[i] = __ldg(a_norms + row);
    from[i] = WHOLE || row >= band.end_row ? 0 : band.from(row) - tile * TILE - place;
    to[i] = band.to(row) - tile * TILE - place;
  }
#pragma unroll
  for (int j = 0; j < 8; j++) {
    float2 both = __ldg((const float2*) (b_norms + tile * TILE + 8 * j + place));
#pragma unroll
    for (int k = 0; k < 4; k++) {
      int i = k / 2;
      int column = 8 * j + k % 2;
      float norm = k % 2 ? both.y : both.x;
      float bound = fmaf(sums[j][k], norms[i], bias * norm) * norm;
      bound = __int_as_float(__float_as_int(bound) & -TILE | column);
      if (!WHOLE && (column < from[i] || column >= to[i])) bound = NONE;
      seconds[i] = fmaxf(seconds[i], fminf(firsts[i], bound));
      firsts[i] = fmaxf(firsts[i], bound);
    }
  }
#pragma unroll
  for (int i = 0; i < 2; i++) {
    float first = firsts[i] > NONE ? __int_as_float(__float_as_int(firsts[i]) | place) : NONE;
    float second = seconds[i];
#pragma unroll
    for (int step = 1; step < 4; step *= 2) {
      float other = __shfl_xor_sync(ALL_LANES, first, step);
      second = fmaxf(fmaxf(second, __shfl_xor_sync(ALL_LANES, second, step)), fminf(first, other));
      first = fmaxf(first, other);
    }
    int row = first_row + 8 * i + lane_id() / 4;
    if (row < band.end_row && place == 0) band.of(row)[tile] = {first, second};
  }
}

// One block for each panel of rows and panel of columns. `tiles` is even.
extern "C" __global__ void __launch_bounds__(PANEL, PRODUCTS == 2 ? 3 : 2)
bound_scores(const uint4* a, const float* a_norms, const uint4* b, const float* b_norms, i64 stride, Band band) {
  int row_panels = (band.end_row - band.first_row + PANEL - 1) / PANEL;
  int group = blockIdx.x / (GROUP * row_panels);
  int within = blockIdx.x % (GROUP * row_panels);
  int group_size = min(GROUP, (int) band.tiles / 2 - GROUP * group);
  int first_row = band.first_row + within / group_size * PANEL;
  int last_row = min(first_row + PANEL, (int) band.end_row) - 1;
  int first_column = band.first_column(first_row) + (GROUP * group + within % group_size) * PANEL;
  if (first_column >= band.to(last_row)) return;
  bool whole = band.from(last_row) <= first_column && first_column + PANEL <= band.to(first_row);

  // Rounding two unit vectors to float16 changes their product by at most 2^-10. Each addition may add to that.
  float error = 1.05f * 0x1p-10f + stride * 0x1p-22f;
  Fragment sums[4];
#pragma unroll
  for (int i = 0; i < 128; i++) sums[i / 32][i / 4 % 8][i % 4] = error;
  i64 chunks = stride / DEPTH;
  multiply(sums, a + first_row / PANEL * chunks * CHUNK, b + first_column / PANEL * chunks * CHUNK, chunks);
#pragma unroll
  for (int i = 0; i < 4; i++) {
    int row = first_row + first_row_of(i);
    int tile = first_column / TILE + tile_of(i);
    if (whole) {
      keep_greatest<true>(sums[i], band, row, tile, a_norms, b_norms);
    } else {
      keep_greatest<false>(sums[i], band, row, tile, a_norms, b_norms);
    }
  }
}
