// XXH64 for one thread, of the byte forms that HashFunctions describes.
constexpr u64 XXH_1 = 0x9E3779B185EBCA87, XXH_2 = 0xC2B2AE3D27D4EB4F, XXH_3 = 0x165667B19E3779F9,
              XXH_4 = 0x85EBCA77C2B2AE63, XXH_5 = 0x27D4EB2F165667C5;

HELPER u64 xxh_rotate(u64 word, int bits) { return word << bits | word >> (64 - bits); }
HELPER u64 xxh_round(u64 lane, u64 word) { return xxh_rotate(lane + word * XXH_2, 31) * XXH_1; }
HELPER u64 xxh_add(u64 hash, u64 word) { return xxh_rotate(hash ^ xxh_round(0, word), 27) * XXH_1 + XXH_4; }

HELPER i64 xxh_finish(u64 hash) {
    hash = (hash ^ hash >> 33) * XXH_2;
    hash = (hash ^ hash >> 29) * XXH_3;
    return hash ^ hash >> 32;
}

template <int SIZE> HELPER u64 xxh_load(const u8* bytes) {
    u64 word = 0;
    for (int i = 0; i < SIZE; i++) word |= (u64) bytes[i] << 8 * i;
    return word;
}

RARE i64 hash_text(Text text, u64 seed) {
    const u8 *at = text.bytes, *end = at + text.size;
    u64 hash = seed + XXH_5;
    if (text.size >= 32) {
        u64 lanes[] = {seed + XXH_1 + XXH_2, seed + XXH_2, seed, seed - XXH_1};
        for (; end - at >= 32; at += 32) {
            for (int i = 0; i < 4; i++) lanes[i] = xxh_round(lanes[i], xxh_load<8>(at + 8 * i));
        }
        hash = xxh_rotate(lanes[0], 1) + xxh_rotate(lanes[1], 7) + xxh_rotate(lanes[2], 12) + xxh_rotate(lanes[3], 18);
        for (int i = 0; i < 4; i++) hash = (hash ^ xxh_round(0, lanes[i])) * XXH_1 + XXH_4;
    }
    hash += text.size;
    for (; end - at >= 8; at += 8) hash = xxh_add(hash, xxh_load<8>(at));
    for (; end - at >= 4; at += 4) hash = xxh_rotate(hash ^ xxh_load<4>(at) * XXH_1, 23) * XXH_2 + XXH_3;
    for (; at < end; at++) hash = xxh_rotate(hash ^ *at * XXH_5, 11) * XXH_1;
    return xxh_finish(hash);
}

HELPER i64 hash_word(i64 word, u64 seed) { return xxh_finish(xxh_add(seed + XXH_5 + 8, word)); }

HELPER i64 hash_wide(i128 x, u64 seed) { return xxh_finish(xxh_add(xxh_add(seed + XXH_5 + 16, x), x >> 64)); }

HELPER i64 hash_float(double x, u64 seed) {
    bool whole = x == floor(x) && x >= -0x1p63 && x < 0x1p63;
    return hash_word(whole ? (i64) x : __double_as_longlong(one_nan(x)), seed);
}

HELPER i64 hash_decimal(i128 x, int scale, u64 seed) {
    for (; scale > 0; scale--) {
        i128 tenth = quotient(x, 10);
        if (tenth * 10 != x) break;
        x = tenth;
    }
    if (scale == 0 && is_narrow(x)) return hash_word(x, seed);
    return xxh_finish(xxh_add(xxh_add(xxh_add(seed + XXH_5 + 24, x), x >> 64), scale));
}
