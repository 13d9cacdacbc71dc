// Checks JSON and finds values in it, by the rules of JsonText. Only json_is_valid may be given text that it has not accepted.
constexpr int JSON_DEEPEST = 128;

// The byte here, or 0 at the end.
HELPER u32 json_peek(Text json, int at) { return at < json.size ? json.bytes[at] : 0; }
HELPER bool json_is_space(u32 symbol) { return symbol == ' ' || symbol == '\n' || symbol == '\r' || symbol == '\t'; }
HELPER bool json_opens(u32 symbol) { return (symbol | 32) == '{'; }
HELPER bool json_closes(u32 symbol) { return (symbol | 32) == '}'; }

HELPER int json_skip_space(Text json, int at) {
    while (json_is_space(json_peek(json, at))) at++;
    return at;
}

// The code unit of a backslash, a u and four digits, or -1.
HELPER int json_unit(Text json, int at) {
    if (json.size - at < 6 || json.bytes[at] != '\\' || json.bytes[at + 1] != 'u') return -1;
    int unit = 0;
    for (int i = 2; i < 6; i++) unit = unit * 16 | text_hex(json.bytes[at + i]);
    return max(unit, -1);
}

// What a backslash and this letter stand for, or 0.
HELPER u32 json_short_escape(u32 letter) {
    switch (letter) {
        case '"': case '\\': case '/': return letter;
        case 'b': return '\b';
        case 'f': return '\f';
        case 'n': return '\n';
        case 'r': return '\r';
        case 't': return '\t';
        default: return 0;
    }
}

// The packed code point of an escape and the escape's size, which is 0 if it is wrong.
struct JsonEscape {
    u32 packed;
    int size;
};

RARE JsonEscape json_escape(Text json, int at) {
    if (u32 plain = json_short_escape(json_peek(json, at + 1))) return {plain, 2};
    int unit = json_unit(json, at);
    if (unit < 0) return {};
    u32 point = unit;
    if (point < 0x80) return {point, 6};
    if (point < 0x800) return {0xC080 | point >> 6 << 8 | (point & 63), 6};
    if (point >> 11 != 0xD800 >> 11) return {0xE08080 | point >> 12 << 16 | (point >> 6 & 63) << 8 | (point & 63), 6};
    int low = json_unit(json, at + 6);
    if (point >= 0xDC00 || low >> 10 != 0xDC00 >> 10) return {};
    point = 0x10000 + ((point & 1023) << 10 | (low & 1023));
    return {0xF0808080 | point >> 18 << 24 | (point >> 12 & 63) << 16 | (point >> 6 & 63) << 8 | (point & 63), 12};
}

// Reads one code point of a string, packed.
HELPER u32 json_next(Text json, int& at) {
    if (json.bytes[at] != '\\') return text_next(json, at);
    JsonEscape escape = json_escape(json, at);
    at += escape.size;
    return escape.packed;
}

// These give the end of what starts here, or -1 if it is wrong.
HELPER int json_string_end(Text json, int at) {
    for (at++;;) {
        u32 symbol = json_peek(json, at);
        if (symbol == '"') return at + 1;
        int size = symbol == '\\' ? json_escape(json, at).size : symbol >= ' ';
        if (size == 0) return -1;
        at += size;
    }
}

HELPER int json_digits_end(Text json, int at) {
    int end = at;
    while (json_peek(json, end) - '0' < 10) end++;
    return end > at ? end : -1;
}

template <int SIZE> HELPER int json_word_end(Text json, int at, const char (&word)[SIZE]) {
    return text_has_at(json, at, Text{(const u8*) word, SIZE - 1}) ? at + SIZE - 1 : -1;
}

HELPER int json_scalar_end(Text json, int at) {
    u32 first = json_peek(json, at);
    if (first == 't') return json_word_end(json, at, "true");
    if (first == 'f') return json_word_end(json, at, "false");
    if (first == 'n') return json_word_end(json, at, "null");
    if (first == 'N') return json_word_end(json, at, "NaN");
    bool has_sign = first == '-' || first == '+';
    at += has_sign;
    if (json_peek(json, at) == 'I') return max(json_word_end(json, at, "Infinity"), has_sign ? json_word_end(json, at, "INF") : -1);
    if (first == '+') return -1;
    at = json_peek(json, at) == '0' ? at + 1 : json_digits_end(json, at);
    if (at >= 0 && json_peek(json, at) == '.') at = json_digits_end(json, at + 1);
    if (at >= 0 && (json_peek(json, at) | 32) == 'e') {
        u32 sign = json_peek(json, ++at);
        at = json_digits_end(json, at + (sign == '+' || sign == '-'));
    }
    return at;
}

RARE bool json_is_valid(Text json) {
    // A key or an element may be left out, which also lets a comma come last.
    enum { VALUE, ELEMENT, KEY, COLON, COMMA } expected = VALUE;
    // A bit for each open bracket, which is set for an object. The innermost is the lowest.
    u128 objects = 0;
    int depth = 0, at = 0;
    while (at >= 0 && (at = json_skip_space(json, at)) < json.size) {
        u32 symbol = json.bytes[at];
        if (json_closes(symbol)) {
            if (depth-- == 0 || expected == VALUE || expected == COLON || (symbol == '}') != (bool) (objects & 1)) return false;
            objects >>= 1;
            expected = COMMA;
            at++;
        } else if (expected == COLON || expected == COMMA) {
            if (depth == 0 || symbol != (expected == COLON ? ':' : ',')) return false;
            expected = expected == COLON ? VALUE : objects & 1 ? KEY : ELEMENT;
            at++;
        } else if (symbol == '"') {
            expected = expected == KEY ? COLON : COMMA;
            at = json_string_end(json, at);
        } else if (expected == KEY) {
            return false;
        } else if (json_opens(symbol)) {
            if (++depth > JSON_DEEPEST) return false;
            objects = objects << 1 | (symbol == '{');
            expected = symbol == '{' ? KEY : ELEMENT;
            at++;
        } else {
            expected = COMMA;
            at = json_scalar_end(json, at);
        }
    }
    return at >= 0 && depth == 0 && expected == COMMA;
}

// Passes a value and the comma behind it. It stops at the next key or element, or at the parent's closing bracket.
RARE int json_skip(Text json, int at) {
    for (int depth = 0;;) {
        u32 symbol = json.bytes[at];
        if (depth == 0 && symbol == ',') return json_skip_space(json, at + 1);
        depth += json_opens(symbol) - json_closes(symbol);
        if (depth < 0) return at;
        at = symbol == '"' ? json_string_end(json, at) : at + 1;
    }
}

// A step takes where a value starts and gives where its child does, with -1 for none.
RARE int json_step(Text json, int at, Text key) {
    if (at < 0 || json.bytes[at] != '{') return -1;
    for (at = json_skip_space(json, at + 1); json.bytes[at] == '"'; at = json_skip(json, at)) {
        int end = json_string_end(json, at);
        bool found = text_decodes_to<json_next>(text_between(json, at + 1, end - 1), key);
        at = json_skip_space(json, json_skip_space(json, end) + 1);
        if (found) return at;
    }
    return -1;
}

RARE int json_step(Text json, int at, i64 index) {
    if (at < 0 || json.bytes[at] != '[') return -1;
    at = json_skip_space(json, at + 1);
    if (index < 0) {
        for (int next = at; json.bytes[next] != ']'; next = json_skip(json, next)) index++;
    }
    for (; index > 0 && json.bytes[at] != ']'; index--) at = json_skip(json, at);
    return index == 0 && json.bytes[at] != ']' ? at : -1;
}

// With only the escapes that JSON needs.
HELPER void json_put_escaped(Writer& out, u32 packed) {
    if (packed >= ' ' && packed != '"' && packed != '\\') return text_put_packed(out, packed);
    u8 letter = packed >= ' ' ? packed : packed >= '\b' && packed <= '\r' ? "btnufr"[packed - '\b'] : 'u';
    put(out, '\\');
    put(out, letter);
    for (int shift = 12; letter == 'u' && shift >= 0; shift -= 4) put(out, "0123456789ABCDEF"[packed >> shift & 15]);
}

// Whether there is a value here that is not null.
RARE bool json_put(Writer& result, Text json, int at) {
    if (at < 0 || json.bytes[at] == 'n') return false;
    Writer out = result;
    if (json.bytes[at] == '"') {
        for (at++; json.bytes[at] != '"';) text_put_packed(out, json_next(json, at));
    } else if (!json_opens(json.bytes[at])) {
        put(out, text_between(json, at, json_scalar_end(json, at)));
    } else {
        int depth = 0;
        do {
            u8 symbol = json.bytes[at++];
            if (symbol == '"') {
                put(out, symbol);
                while (json.bytes[at] != '"') json_put_escaped(out, json_next(json, at));
                at++;
            }
            at = json_skip_space(json, at);
            if (symbol != ',' || !json_closes(json.bytes[at])) put(out, symbol);
            depth += json_opens(symbol) - json_closes(symbol);
        } while (depth > 0);
    }
    result = out;
    return true;
}
