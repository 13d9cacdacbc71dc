// How keys are hashed and found. The kernels that build an index and the generated ones that probe it must agree on all of it.
typedef unsigned char u8;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;

#define KERNEL extern "C" __global__ void
#define HELPER static __device__ __forceinline__
#define THREAD(name, count) i64 name = blockIdx.x * (i64) blockDim.x + threadIdx.x; if (name >= count) return

// No partitioning uses this seed, so the keys of one partition still spread over all slots.
#define SLOT_SEED (1ULL << 32)

HELPER u64 mix(u64 x) {
    x = (x ^ x >> 32) * 0x9E3779B97F4A7C15ULL;
    return (x ^ x >> 29) * 0x9E3779B97F4A7C15ULL;
}

// The next 8 bytes, or all that are left, of which there must be some. It reads only aligned words that hold one of them.
HELPER u64 word_at(const u8* bytes, int left) {
    int skipped = (u64) bytes & 7;
    const u64* aligned = (const u64*) (bytes - skipped);
    u64 word = aligned[0] >> 8 * skipped;
    if (skipped && left > 8 - skipped) word |= aligned[1] << (64 - 8 * skipped);
    return left < 8 ? word & ((1ULL << 8 * left) - 1) : word;
}

HELPER bool same_words(const u8* a, const u8* b, int size) {
    for (int at = 0; at < size; at += 8) {
        if (word_at(a + at, size - at) != word_at(b + at, size - at)) return false;
    }
    return true;
}

// Each of these three adds one key column to a hash.
HELPER u64 hash_null(u64 hash) { return mix(hash + 1); }
HELPER u64 hash_words(u64 hash, u64 low, u64 high) { return mix(hash ^ low) + high + 2; }

HELPER u64 hash_bytes(u64 hash, const u8* bytes, int size) {
    for (int at = 0; at < size; at += 8) hash = mix(hash ^ word_at(bytes + at, size - at)) + 3;
    return hash_words(hash, size, 0);
}

HELPER i64 bucket_of(u64 hash, i64 buckets) { return __umul64hi(mix(hash), buckets); }

// A bitmap has a word for each 32 of `count` integers from `least` on. The low half says which of them are keys, and the high half where the
// run of their places begins. This gives a key's place, which is below the number of different keys, or -1.
HELPER int place_in_bitmap(const u64* bitmap, i64 least, u64 count, i64 key) {
    u64 offset = (u64) key - (u64) least;
    if (offset >= count) return -1;
    u64 word = __ldg(bitmap + (offset >> 5));
    u32 bit = 1u << (offset & 31);
    return word & bit ? ((int) (word >> 32) + __popc((u32) word & (bit - 1))) & 0x7fffffff : -1;
}

// Keeps the order of signed numbers among unsigned ones, and is its own inverse.
HELPER u64 unsigned_order(u64 value) { return value ^ 1ULL << 63; }

// A range is two words. Both ends are kept as the greatest of unsigned numbers, so that zeros stand for an empty one.
HELPER void extend_range(u64* range, i64 value) {
    range[0] = max(range[0], ~unsigned_order(value));
    range[1] = max(range[1], unsigned_order(value));
}

// Every thread of a warp must call it.
HELPER void merge_ranges(u64* total, const u64* own) {
    for (int end = 0; end < 2; end++) {
        u64 value = own[end];
        for (int distance = 16; distance > 0; distance /= 2) value = max(value, __shfl_xor_sync(~0u, value, distance));
        if ((threadIdx.x & 31) == 0 && value > ((volatile u64*) total)[end]) atomicMax(total + end, value);
    }
}

// The sum of the values in the lanes up to this one. Every thread of a warp must call it.
HELPER u32 warp_running_sum(u32 value) {
    for (int distance = 1; distance < 32; distance *= 2) {
        u32 earlier = __shfl_up_sync(~0u, value, distance);
        if ((threadIdx.x & 31) >= distance) value += earlier;
    }
    return value;
}
