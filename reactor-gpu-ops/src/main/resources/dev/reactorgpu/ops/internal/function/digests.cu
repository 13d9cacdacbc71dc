// MD5 (RFC 1321) and SHA-256 (FIPS 180-4) for one thread. The rounds are unrolled, so that a block stays in registers.
static __device__ const u32 MD5_SINES[] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

static __device__ const u32 SHA_ROOTS[] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

HELPER u32 digest_rotate(u32 word, int right) { return word >> right | word << (32 - right); }

// The shift of a word's byte.
template <bool BIG_END> HELPER int digest_shift(int place) { return 8 * (BIG_END ? 3 - place : place); }

// Loads a block of the padded text, from which so many bytes are left. The last block is the one that has room for the size.
template <bool BIG_END> HELPER void digest_load(u32 (&block)[16], Text text, int left) {
    const u8* bytes = text.bytes + text.size - left;
#pragma unroll
    for (int i = 0; i < 64; i++) {
        u32 symbol = i < left ? bytes[i] : i == left ? 0x80 : 0;
        block[i / 4] = (i % 4 == 0 ? 0 : block[i / 4]) | symbol << digest_shift<BIG_END>(i % 4);
    }
    if (left < 56) {
        block[14 + BIG_END] = (u32) text.size << 3;
        block[15 - BIG_END] = text.size >> 29;
    }
}

template <bool BIG_END, int WORDS> HELPER void digest_store(u8* hex, const u32 (&state)[WORDS]) {
#pragma unroll
    for (int i = 0; i < 8 * WORDS; i++) {
        u32 digit = state[i / 8] >> (digest_shift<BIG_END>(i / 2 % 4) + (i % 2 == 0 ? 4 : 0)) & 15;
        hex[i] = digit + (digit < 10 ? '0' : 'a' - 10);
    }
}

RARE void digest_md5(u8* hex, Text text) {
    u32 state[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}, block[16];
    for (int left = text.size; left >= -8; left -= 64) {
        digest_load<false>(block, text, left);
        u32 a = state[0], b = state[1], c = state[2], d = state[3];
#pragma unroll
        for (int i = 0; i < 64; i++) {
            u32 sum = a + MD5_SINES[i], shifts;
            if (i < 16) sum += ((b & c) | (~b & d)) + block[i % 16], shifts = 22 << 24 | 17 << 16 | 12 << 8 | 7;
            else if (i < 32) sum += ((d & b) | (~d & c)) + block[(5 * i + 1) % 16], shifts = 20 << 24 | 14 << 16 | 9 << 8 | 5;
            else if (i < 48) sum += (b ^ c ^ d) + block[(3 * i + 5) % 16], shifts = 23 << 24 | 16 << 16 | 11 << 8 | 4;
            else sum += (c ^ (b | ~d)) + block[7 * i % 16], shifts = 21 << 24 | 15 << 16 | 10 << 8 | 6;
            a = d, d = c, c = b;
            b += digest_rotate(sum, 32 - (shifts >> i % 4 * 8 & 255));
        }
        state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    }
    digest_store<false>(hex, state);
}

RARE void digest_sha256(u8* hex, Text text) {
    u32 state[] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}, block[16];
    for (int left = text.size; left >= -8; left -= 64) {
        digest_load<true>(block, text, left);
        u32 a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll
        for (int i = 0; i < 64; i++) {
            if (i >= 16) {
                u32 x = block[(i + 1) % 16], y = block[(i + 14) % 16];
                block[i % 16] += block[(i + 9) % 16] + (digest_rotate(x, 7) ^ digest_rotate(x, 18) ^ x >> 3)
                                 + (digest_rotate(y, 17) ^ digest_rotate(y, 19) ^ y >> 10);
            }
            u32 first = h + (digest_rotate(e, 6) ^ digest_rotate(e, 11) ^ digest_rotate(e, 25)) + ((e & f) ^ (~e & g))
                        + SHA_ROOTS[i] + block[i % 16];
            u32 second = (digest_rotate(a, 2) ^ digest_rotate(a, 13) ^ digest_rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
        }
        state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
    }
    digest_store<true>(hex, state);
}
