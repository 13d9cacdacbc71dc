// Reads JSON on one thread. A line feed ends every line, and is no white space here, so no loop needs another bound.

// The sorts of value, as bits. A BARE one is a number or a boolean, and a WORD is a string that spells NaN or an infinity.
constexpr int STRING = 1, WORD = 2, BARE = 4, OBJECT = 8, ARRAY = 16;

// Only the first mark is certain.
static __device__ u64 bytes_below(u64 word, u8 limit) { return (word - limit * EACH_BYTE) & ~word & TOP_BITS; }

static __device__ int hex4(const u8* at) {
    int value = 0;
    for (int i = 0; i < 4; i++) {
        u32 digit = at[i] - '0', letter = (at[i] | 32) - 'a';
        if (digit > 9 && letter > 5) return -1;
        value = value << 4 | (digit <= 9 ? digit : letter + 10);
    }
    return value;
}

// Moves past the escape whose backslash it is at. Gives its code point, or -1 if it is bad or a lone surrogate.
static __device__ int read_escape(u8*& at) {
    u8 letter = at[1];
    at += 2;
    switch (letter) {
        case '"':
        case '\\':
        case '/': return letter;
        case 'b': return '\b';
        case 'f': return '\f';
        case 'n': return '\n';
        case 'r': return '\r';
        case 't': return '\t';
        case 'u': break;
        default: return -1;
    }
    int high = hex4(at);
    at += 4;
    if (high < 0xD800 || high > 0xDFFF) return high;
    int low = high < 0xDC00 && at[0] == '\\' && at[1] == 'u' ? hex4(at + 2) : -1;
    at += 6;
    return low < 0xDC00 || low > 0xDFFF ? -1 : 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

// Rewrites a valid string in place, which never makes it longer. Gives its new size.
static __device__ int unescape(u8* start, int size) {
    u8* to = start;
    for (u8* at = start; at < start + size;) {
        if (*at != '\\') {
            *to++ = *at++;
            continue;
        }
        int point = read_escape(at), more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *to++ = more == 0 ? point : 0xFF80 >> more | point >> 6 * more;
        while (more-- > 0) *to++ = 0x80 | (point >> 6 * more & 63);
    }
    return to - start;
}

// After a call has given false, the position is of no more use.
struct Reader {
    u8* at;
    // Whether the last string had an escape.
    bool escaped;

    __device__ u8 peek() {
        while (*at == ' ' || *at == '\t' || *at == '\r') at++;
        return *at;
    }

    __device__ bool take(u8 symbol) {
        bool found = peek() == symbol;
        at += found;
        return found;
    }

    __device__ bool take_word(const char* word) {
        int size = 0;
        for (; word[size]; size++) {
            if (at[size] != word[size]) return false;
        }
        at += size;
        return true;
    }

    __device__ bool take_non_finite() { return take_word("NaN") || take_word("Infinity") || take_word("-Infinity"); }

    __device__ bool take_digits() {
        u8* start = at;
        while ((u32) *at - '0' < 10) at++;
        return at > start;
    }

    __device__ bool take_number() {
        at += *at == '-';
        if (*at == '0') at++;
        else if (!take_digits()) return false;
        if (*at == '.') {
            at++;
            if (!take_digits()) return false;
        }
        if ((*at | 32) != 'e') return true;
        at += at[1] == '+' || at[1] == '-' ? 2 : 1;
        return take_digits();
    }

    __device__ bool take_string() {
        if (!take('"')) return false;
        escaped = false;
        while (true) {
            u64 word = load8(at);
            int plain = first_marked((word & TOP_BITS) | bytes_below(word, ' ') | bytes_below(word ^ '"' * EACH_BYTE, 1) |
                                     bytes_below(word ^ '\\' * EACH_BYTE, 1));
            at += plain;
            if (plain == 8) continue;
            u8 symbol = word >> 8 * plain;
            if (symbol == '"') break;
            if (symbol == '\\') {
                escaped = true;
                if (read_escape(at) < 0) return false;
            } else {
                int size = wide_character(at);
                if (size == 0) return false;
                at += size;
            }
        }
        at++;
        return true;
    }

    __device__ bool take_scalar() {
        switch (*at) {
            case '"': return take_string();
            case 't': return take_word("true");
            case 'f': return take_word("false");
            case 'n': return take_word("null");
            default: return take_non_finite() || take_number();
        }
    }

    // Checks all of a value, which may hold at most `levels` objects and arrays in each other. That is less than 64.
    __device__ bool take_value(int levels) {
        // A bit for each level that is open, set for an object.
        u64 objects = 0;
        int depth = 0;
        do {
            if (depth > 0 && (objects & 1) && !(take_string() && take(':'))) return false;
            u8 first = peek();
            if (first == '{' || first == '[') {
                if (depth == levels) return false;
                at++;
                if (!take(first == '{' ? '}' : ']')) {
                    objects = objects << 1 | (first == '{');
                    depth++;
                    continue;
                }
            } else if (!take_scalar()) {
                return false;
            }
            for (; depth > 0 && !take(','); depth--, objects >>= 1) {
                if (!take(objects & 1 ? '}' : ']')) return false;
            }
        } while (depth > 0);
        return true;
    }

    // The characters of the string that was just taken, and began at `quote`.
    __device__ Span characters(u8* text, u8* quote) const {
        int size = at - quote - 2;
        return {(int) (quote + 1 - text), escaped ? unescape(quote + 1, size) : size};
    }

    __device__ bool take_key(u8* text, Span& key) {
        peek();
        u8* quote = at;
        if (!take_string()) return false;
        key = characters(text, quote);
        return take(':');
    }

    // Takes null, or a value of one of these sorts. Only a null has a negative size.
    __device__ bool take_cell(u8* text, int sorts, int levels, Span& cell) {
        u8 first = peek();
        u8* start = at;
        if (!take_value(levels)) return false;
        if (first != '"') {
            cell = {(int) (start - text), first == 'n' ? -1 : (int) (at - start)};
            return first == 'n' || (sorts & (first == '{' ? OBJECT : first == '[' ? ARRAY : BARE));
        }
        cell = characters(text, start);
        Reader inside{start + 1};
        return (sorts & STRING) || ((sorts & WORD) && inside.take_non_finite() && inside.at == start + 1 + cell.size);
    }
};
