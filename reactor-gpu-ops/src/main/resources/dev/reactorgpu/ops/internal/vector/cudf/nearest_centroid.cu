// Unit vectors and their nearest centroids. HALF says whether the vectors are float16. All sums are at least float32.

#if HALF
typedef unsigned short Element;
__device__ inline float widen(Element bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
__device__ inline Element narrow(float value) {
    Element bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#else
typedef float Element;
__device__ inline float widen(Element value) { return value; }
__device__ inline Element narrow(float value) { return value; }
#endif

constexpr int WARP = 32;
constexpr int TILE = 128;  // rows and centroids that a block compares at once
constexpr int DEPTH = 16;  // dimensions in shared memory at once
constexpr int LOADS = TILE * DEPTH / 256;

template <typename T>
__device__ inline T warp_sum(T value) {
    for (int step = WARP / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
    return value;
}

// A row's factor to unit length is the square of its entry in `scales`. The factor itself would overflow a float for a
// tiny vector. An entry of 0 marks a row without a direction.
__device__ inline float to_unit(Element value, float scale) { return widen(value) * scale * scale; }

// One warp for each row. `unit` starts as a copy of `values`, and `validity` with all bits set.
extern "C" __global__ void normalize(const Element* values, const int* offsets, int rows, int width, Element* unit,
                                     float* scales, unsigned* validity, int* status) {
    long long row = (blockIdx.x * (long long) blockDim.x + threadIdx.x) / WARP;
    int lane = threadIdx.x % WARP;
    if (row >= rows) return;
    long long start = offsets[row];
    int length = offsets[row + 1] - offsets[row];
    double squares = 0;
    if (length == width) {
        for (int i = lane; i < width; i += WARP) {
            double value = widen(values[start + i]);
            squares += value * value;
        }
        squares = warp_sum(squares);
    } else if (length != 0) {
        status[0] = length;
    }
    bool directed = squares > 0 && isfinite(squares);
    double factor = directed ? rsqrt(squares) : 0;
    if (directed) {
        for (int i = lane; i < width; i += WARP) unit[start + i] = narrow(widen(values[start + i]) * factor);
    } else if (lane == 0) {
        atomicAnd(&validity[row / 32], ~(1u << (row % 32)));
        atomicAdd(&status[1], 1);
    }
    if (lane == 0) scales[row] = sqrt(factor);
}

// A block of 16 x 16 threads takes TILE rows past all centroids. Each thread keeps 8 x 8 products in registers, as four
// groups of 4 x 4 that lie half a tile apart, so that its reads of shared memory are wide and free of conflicts.
extern "C" __global__ void __launch_bounds__(256, 2)
nearest(const Element* values, const int* offsets, const float* scales, int rows, int width, const float* centroids,
        const float* half_squares, int count, int* ids) {
    __shared__ __align__(16) float vector_tile[DEPTH][TILE + 4];
    __shared__ __align__(16) float centroid_tile[DEPTH][TILE + 4];
    __shared__ int starts[TILE];
    __shared__ float row_scales[TILE];
    __shared__ float best_scores[TILE];
    __shared__ int best_ids[TILE];

    const int x = threadIdx.x % 16;
    const int y = threadIdx.x / 16;
    const long long first_row = blockIdx.x * (long long) TILE;
    const float lowest = __int_as_float(0xff800000);
    if (threadIdx.x < TILE) {
        bool inside = first_row + threadIdx.x < rows;
        starts[threadIdx.x] = inside ? offsets[first_row + threadIdx.x] : 0;
        row_scales[threadIdx.x] = inside ? scales[first_row + threadIdx.x] : 0;
        best_scores[threadIdx.x] = lowest;
        best_ids[threadIdx.x] = 0;
    }
    __syncthreads();

    for (int first_id = 0; first_id < count; first_id += TILE) {
        float products[8][8] = {};
        Element next_vectors[LOADS];
        float next_centroids[LOADS];
        // The next slice is fetched into registers while the current one is multiplied.
        auto fetch = [&](int dimension) {
#pragma unroll
            for (int i = 0; i < LOADS; i++) {
                int at = y + 16 * i;
                bool inside = dimension < width;
                next_vectors[i] = inside && row_scales[at] != 0 ? values[starts[at] + dimension] : Element(0);
                next_centroids[i] = inside && first_id + at < count ? centroids[(first_id + at) * width + dimension] : 0;
            }
        };
        fetch(x);
        for (int depth = 0; depth < width; depth += DEPTH) {
#pragma unroll
            for (int i = 0; i < LOADS; i++) {
                vector_tile[x][y + 16 * i] = to_unit(next_vectors[i], row_scales[y + 16 * i]);
                centroid_tile[x][y + 16 * i] = next_centroids[i];
            }
            __syncthreads();
            fetch(depth + DEPTH + x);
#pragma unroll
            for (int k = 0; k < DEPTH; k++) {
                __align__(16) float a[8];
                __align__(16) float b[8];
#pragma unroll
                for (int half = 0; half < 2; half++) {
                    *(float4*) &a[4 * half] = *(const float4*) &vector_tile[k][TILE / 2 * half + 4 * y];
                    *(float4*) &b[4 * half] = *(const float4*) &centroid_tile[k][TILE / 2 * half + 4 * x];
                }
#pragma unroll
                for (int i = 0; i < 8; i++) {
#pragma unroll
                    for (int j = 0; j < 8; j++) products[i][j] += a[i] * b[j];
                }
            }
            __syncthreads();
        }

#pragma unroll
        for (int i = 0; i < 8; i++) {
            float best = lowest;
            int best_id = 0;
#pragma unroll
            for (int j = 0; j < 8; j++) {
                int id = first_id + TILE / 2 * (j / 4) + 4 * x + j % 4;
                float score = id < count ? products[i][j] - half_squares[id] : lowest;
                if (score > best) best = score, best_id = id;
            }
            for (int step = 8; step > 0; step /= 2) {
                float other = __shfl_xor_sync(~0u, best, step);
                int other_id = __shfl_xor_sync(~0u, best_id, step);
                if (other > best || (other == best && other_id < best_id)) best = other, best_id = other_id;
            }
            int at = TILE / 2 * (i / 4) + 4 * y + i % 4;
            if (x == 0 && best > best_scores[at]) best_scores[at] = best, best_ids[at] = best_id;
        }
    }
    __syncthreads();
    if (threadIdx.x < TILE && first_row + threadIdx.x < rows) ids[first_row + threadIdx.x] = best_ids[threadIdx.x];
}

// One warp for each row. The distance from the score would lose its digits for a vector that is close to its centroid.
extern "C" __global__ void distances(const Element* values, const int* offsets, const float* scales, int rows, int width,
                                     const float* centroids, const float* half_squares, const int* ids, float* l2,
                                     float* cosine) {
    long long row = (blockIdx.x * (long long) blockDim.x + threadIdx.x) / WARP;
    int lane = threadIdx.x % WARP;
    if (row >= rows) return;
    float scale = scales[row];
    float squares = 0;
    float product = 0;
    for (int i = lane; scale != 0 && i < width; i += WARP) {
        float value = to_unit(values[(long long) offsets[row] + i], scale);
        float centroid = centroids[ids[row] * width + i];
        squares += (value - centroid) * (value - centroid);
        product += value * centroid;
    }
    squares = warp_sum(squares);
    product = warp_sum(product);
    if (lane == 0) {
        l2[row] = sqrtf(squares);
        cosine[row] = fmaxf(0, 1 - product / sqrtf(2 * half_squares[ids[row]]));
    }
}
