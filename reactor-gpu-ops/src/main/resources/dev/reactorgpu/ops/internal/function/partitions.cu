// The device's side of PartitionFunctions. The hash is Murmur3 for x86, with 32 bits and a seed of 0.
HELPER unsigned murmur_rotate(unsigned word, int bits) { return word << bits | word >> (32 - bits); }
HELPER unsigned murmur_scramble(unsigned word) { return murmur_rotate(word * 0xCC9E2D51u, 15) * 0x1B873593u; }
HELPER unsigned murmur_add(unsigned hash, unsigned word) { return murmur_rotate(hash ^ murmur_scramble(word), 13) * 5 + 0xE6546B64u; }

HELPER unsigned murmur_finish(unsigned hash, int size) {
    hash ^= size;
    hash = (hash ^ hash >> 16) * 0x85EBCA6Bu;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35u;
    return hash ^ hash >> 16;
}

RARE unsigned murmur_text(Text text) {
    unsigned hash = 0, word = 0;
    for (int i = 0; i < text.size; i++) {
        word |= (unsigned) text.bytes[i] << 8 * (i % 4);
        if (i % 4 == 3) {
            hash = murmur_add(hash, word);
            word = 0;
        }
    }
    return murmur_finish(hash ^ murmur_scramble(word), text.size);
}

HELPER unsigned murmur_word(i64 x) { return murmur_finish(murmur_add(murmur_add(0, x), x >> 32), 8); }

// The fewest bytes that hold the digits in two's complement, the most significant first.
RARE unsigned murmur_decimal(i128 x) {
    int size = 1;
    for (i128 rest = (x < 0 ? ~x : x) >> 7; rest != 0; rest >>= 8) size++;
    u8 bytes[16];
    for (int i = 0; i < size; i++) bytes[i] = (u8) (x >> 8 * (size - 1 - i));
    return murmur_text(Text{bytes, size});
}

HELPER i128 floor_multiple(i128 x, i64 width) {
    i128 rest = remainder_of(x, width);
    return x - (rest < 0 ? rest + width : rest);
}

HELPER void put_hex(Writer& out, Text text, i64 most) {
    for (int i = 0; i < text.size && i < most; i++) {
        put(out, (u8) "0123456789abcdef"[text.bytes[i] >> 4]);
        put(out, (u8) "0123456789abcdef"[text.bytes[i] & 15]);
    }
}
