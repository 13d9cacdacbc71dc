// Measures, searches and cuts UTF-8 where it lies. The other helpers for text come after these.
HELPER bool text_continues(u8 symbol) { return (symbol & 0xC0) == 0x80; }
HELPER Text text_between(Text text, int from, int to) { return Text{text.bytes + from, to - from}; }

HELPER int count_points(Text text) {
    int count = 0;
    for (int i = 0; i < text.size; i++) count += !text_continues(text.bytes[i]);
    return count;
}

HELPER int skip_points(Text text, int at, i64 count) {
    for (; count > 0 && at < text.size; count--) {
        do at++; while (at < text.size && text_continues(text.bytes[at]));
    }
    return at;
}

// Where the code point starts that ends here.
HELPER int text_back(Text text, int end) {
    do end--; while (end > 0 && text_continues(text.bytes[end]));
    return end;
}

// Reads one code point, packed: as a number whose digits of base 256 are its bytes. Such numbers have the order of the code points.
HELPER u32 text_next(Text text, int& at) {
    u32 packed = text.bytes[at++];
    if (packed >= 0xC0) {
        while (packed >> 24 == 0 && at < text.size && text_continues(text.bytes[at])) packed = packed << 8 | text.bytes[at++];
    }
    return packed;
}

HELPER void text_put_packed(Writer& out, u64 packed) {
    if (packed > 0xFF) {
        for (int shift = (63 - __clzll(packed)) & ~7; shift > 0; shift -= 8) put(out, (u8) (packed >> shift));
    }
    put(out, (u8) packed);
}

// NEXT reads a packed code point of the encoded text.
template <u32 (*NEXT)(Text, int&)> HELPER bool text_decodes_to(Text encoded, Text plain) {
    int at = 0, next = 0;
    while (at < encoded.size && next < plain.size) {
        if (NEXT(encoded, at) != text_next(plain, next)) return false;
    }
    return at == encoded.size && next == plain.size;
}

// The value of a hexadecimal digit, or -1.
HELPER int text_hex(u8 symbol) {
    u32 digit = symbol - '0', letter = (symbol | 32) - 'a';
    return digit < 10 ? (int) digit : letter < 6 ? (int) letter + 10 : -1;
}

HELPER bool text_has_at(Text text, int at, Text part) {
    if (part.size > text.size - at) return false;
    for (int i = 0; i < part.size; i++) {
        if (text.bytes[at + i] != part.bytes[i]) return false;
    }
    return true;
}

HELPER u64 text_bytes_equal(u64 word, u8 symbol) {
    u64 low = 0x7f7f7f7f7f7f7f7fULL, differing = word ^ symbol * 0x0101010101010101ULL;
    return ~(((differing & low) + low) | differing | low);
}

// Skips bytes at which these two cannot start, eight at a time, and at most to the end. The second may be -1 for any.
HELPER int text_skip_to(Text text, int at, u8 first, int second) {
    if (at >= text.size) return text.size;
    int skipped = (u64) (text.bytes + at) & 7;
    for (int start = at - skipped; start < text.size; start += 8, skipped = 0) {
        u64 word = *(const u64*) (text.bytes + start), hits = text_bytes_equal(word, first) & ~0ULL << 8 * skipped;
        if (second >= 0) hits &= text_bytes_equal(word, second) >> 8 | 1ULL << 63;
        if (hits) return min(text.size, start + (__ffsll(hits) - 1) / 8);
    }
    return text.size;
}

// The first byte from here on at which the part starts, or -1.
HELPER int text_find(Text text, int at, Text part) {
    if (part.size == 0) return at;
    u8 first = part.bytes[0];
    int second = part.size > 1 ? part.bytes[1] : -1;
    for (; (at = text_skip_to(text, at, first, second)) <= text.size - part.size; at++) {
        if (text_has_at(text, at, part)) return at;
    }
    return -1;
}

HELPER int text_position(Text text, Text part) {
    int at = text_find(text, 0, part);
    return at < 0 ? 0 : 1 + count_points(text_between(text, 0, at));
}

// The code points between two places, which count from 0 and may lie outside of the text.
HELPER Text text_slice(Text text, i64 from, i64 to) {
    from = max(from, 0LL);
    int start = skip_points(text, 0, from);
    return text_between(text, start, to >= text.size ? text.size : to <= from ? start : skip_points(text, start, to - from));
}

HELPER i64 text_clamp(i128 place) { return place < 0 ? 0 : place > 0x7fffffff ? 0x7fffffff : (i64) place; }

HELPER Text substring(Text text, i64 start, i128 length) {
    i64 place = start < 0 ? count_points(text) + start : start - 1, other = text_clamp(place + length);
    return text_slice(text, min(place, other), max(place, other));
}

HELPER Text text_left(Text text, i64 count) { return text_slice(text, 0, count < 0 ? count_points(text) + count : count); }

HELPER Text text_right(Text text, i64 count) {
    return text_slice(text, count < 0 ? text_clamp(-(i128) count) : count_points(text) - count, text.size);
}

// Where the part ends that starts here. Without a separator, each code point is a part.
HELPER int text_part_end(Text text, int at, Text separator) {
    int end = separator.size == 0 ? skip_points(text, at, 1) : text_find(text, at, separator);
    return end < 0 ? text.size : end;
}

HELPER Text text_part(Text text, Text separator, i64 number) {
    if (number < 0) {
        number += 2;
        for (int at = 0; (at = text_part_end(text, at, separator)) < text.size; at += separator.size) number++;
    }
    for (int at = 0; number > 0; number--) {
        int end = text_part_end(text, at, separator);
        if (number == 1) return text_between(text, at, end);
        if (end == text.size) break;
        at = end + separator.size;
    }
    return Text{};
}

HELPER Text text_trim_start(Text text, Text characters) {
    int at = 0;
    while (at < text.size) {
        int end = skip_points(text, at, 1);
        if (text_find(characters, 0, text_between(text, at, end)) < 0) break;
        at = end;
    }
    return text_between(text, at, text.size);
}

HELPER Text text_trim_end(Text text, Text characters) {
    while (text.size > 0) {
        int at = text_back(text, text.size);
        if (text_find(characters, 0, text_between(text, at, text.size)) < 0) break;
        text.size = at;
    }
    return text;
}

// The byte of a pattern that matches only itself, or -1.
HELPER int text_plain_at(Text pattern, int at) {
    int symbol = at < pattern.size ? pattern.bytes[at] : -1;
    return symbol == '%' || symbol == '_' || symbol == '\\' ? -1 : symbol;
}

// NEXT reads the units that are compared: BYTES, or code points without their case.
// After a mismatch it is enough to let the latest % take one more code point, or all up to where the pattern could go on.
template <auto NEXT, bool BYTES = false> HELPER bool like(Text text, Text pattern) {
    int at = 0, next = 0, retry_next = -1, retry_at = 0, first = -1, second = -1;
    while (at < text.size) {
        int symbol = next < pattern.size ? pattern.bytes[next] : -1;
        if (symbol == '%') {
            if (++next == pattern.size) return true;
            retry_next = next;
            retry_at = at;
            first = BYTES ? text_plain_at(pattern, next) : -1;
            second = text_plain_at(pattern, next + 1);
        } else if (symbol == '_') {
            next++;
            at = skip_points(text, at, 1);
        } else if (symbol < 0 || NEXT(pattern, next += symbol == '\\') != NEXT(text, at)) {
            if (retry_next < 0) return false;
            next = retry_next;
            at = retry_at = first < 0 ? skip_points(text, retry_at, 1) : text_skip_to(text, retry_at + 1, first, second);
        }
    }
    while (next < pattern.size && pattern.bytes[next] == '%') next++;
    return next == pattern.size;
}

HELPER u32 text_next_byte(Text text, int& at) { return text.bytes[at++]; }
