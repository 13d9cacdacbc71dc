// What the threads of one block do together. Unless a comment says otherwise, all of them must make each call.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#define ME threadIdx.x
#define LANE (threadIdx.x & 31)
#define WARP (threadIdx.x >> 5)
constexpr u32 THREADS = 256, WARPS = THREADS / 32, ALL_LANES = ~0u;

// For any one thread. It touches the whole words around the address, so a buffer needs 16 spare bytes.
static __device__ u64 load8(const u8* address) {
    u32 shift = (u64) address & 7;
    const u64* words = (const u64*) (address - shift);
    return words[0] >> 8 * shift | words[1] << 1 << (63 - 8 * shift);
}

static __device__ u32 high_bit(u32 number) { return 31 - __clz(number); }

static __device__ u32 low_bits(u64 word, u32 bits) { return word & ((1ULL << bits) - 1); }

struct Bytes {
    const u8* start;
    u32 size;

    // For any one thread. Reads a number of up to 32 bits, and moves `at` past it.
    __device__ bool varint(u32& at, u32& value) const {
        value = 0;
        for (u32 shift = 0; shift < 32 && at < size; shift += 7) {
            u32 byte = start[at++];
            value |= (byte & 127) << shift;
            if (byte < 128) return shift < 28 || byte < 16;
        }
        return false;
    }

    __device__ Bytes after(u32 bytes) const { return {start + bytes, size - bytes}; }
};

// For one warp. The sum up to and including this lane's value.
template <class T>
static __device__ T warp_sum(T value) {
    for (u32 distance = 1; distance < 32; distance *= 2) {
        T before = __shfl_up_sync(ALL_LANES, value, distance);
        if (LANE >= distance) value += before;
    }
    return value;
}

// The sum up to and including this thread's value. It begins with a barrier.
template <class T>
static __device__ T running_sum(T value, T& total) {
    __shared__ T sums[WARPS];
    value = warp_sum(value);
    __syncthreads();
    if (LANE == 31) sums[WARP] = value;
    __syncthreads();
    total = 0;
    for (u32 warp = 0; warp < WARPS; warp++) {
        if (warp == WARP) value += total;
        total += sums[warp];
    }
    return value;
}

// For any one thread. The first of THREADS ascending ends that is greater than the position.
static __device__ u32 holder(const u32* ends, u32 position) {
    u32 index = 0;
    for (u32 step = THREADS / 2; step > 0; step /= 2) {
        if (ends[index + step - 1] <= position) index += step;
    }
    return index;
}

static __device__ u32 start_of(const u32* ends, u32 index) { return index == 0 ? 0 : ends[index - 1]; }

static __device__ void copy(u8* __restrict__ to, const u8* __restrict__ from, u32 size) {
    u32 head = min(size, (u32) -(u64) to & 7), words = (size - head) / 8, tail = head + 8 * words;
    if (ME < head) to[ME] = from[ME];
#pragma unroll 4
    for (u32 word = ME; word < words; word += THREADS) ((u64*) (to + head))[word] = load8(from + head + 8 * word);
    if (tail + ME < size) to[tail + ME] = from[tail + ME];
}
