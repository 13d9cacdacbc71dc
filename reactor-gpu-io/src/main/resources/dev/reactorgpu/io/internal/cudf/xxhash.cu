// XXH64 with a seed of 0, which is the checksum of a Zstd frame.
constexpr u64 PRIME_1 = 0x9E3779B185EBCA87, PRIME_2 = 0xC2B2AE3D27D4EB4F, PRIME_3 = 0x165667B19E3779F9,
              PRIME_4 = 0x85EBCA77C2B2AE63, PRIME_5 = 0x27D4EB2F165667C5;

static __device__ u64 rotate(u64 word, u32 bits) { return word << bits | word >> (64 - bits); }
static __device__ u64 mix(u64 sum, u64 word) { return rotate(sum + word * PRIME_2, 31) * PRIME_1; }

// For one warp, of bytes that are aligned to 8. Its lanes load 8 stripes at a time, and every fourth has the same sum.
static __device__ u64 xxhash(const u8* bytes, u32 size) {
    u32 stripes = size / 32, at = 32 * stripes, column = LANE % 4;
    u64 sum = column == 0 ? PRIME_1 + PRIME_2 : column == 1 ? PRIME_2 : column == 2 ? 0 : 0 - PRIME_1, hash = PRIME_5;
    auto load = [=](u32 stripe) { return stripe + LANE / 4 < stripes ? ((const u64*) bytes)[4 * stripe + LANE] : 0; };
    u64 ahead = load(0);
    for (u32 first = 0; first < stripes; first += 8) {
        u64 words = ahead;
        ahead = load(first + 8);
        for (u32 i = 0; i < min(8u, stripes - first); i++) sum = mix(sum, __shfl_sync(ALL_LANES, words, 4 * i + column));
    }
    if (stripes > 0) {
        u64 sums[4];
        for (u32 i = 0; i < 4; i++) sums[i] = __shfl_sync(ALL_LANES, sum, i);
        hash = rotate(sums[0], 1) + rotate(sums[1], 7) + rotate(sums[2], 12) + rotate(sums[3], 18);
        for (u32 i = 0; i < 4; i++) hash = (hash ^ mix(0, sums[i])) * PRIME_1 + PRIME_4;
    }
    hash += size;
    for (; at + 8 <= size; at += 8) hash = rotate(hash ^ mix(0, load8(bytes + at)), 27) * PRIME_1 + PRIME_4;
    for (; at + 4 <= size; at += 4) hash = rotate(hash ^ (u32) load8(bytes + at) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    for (; at < size; at++) hash = rotate(hash ^ bytes[at] * PRIME_5, 11) * PRIME_1;
    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return hash ^ hash >> 32;
}
