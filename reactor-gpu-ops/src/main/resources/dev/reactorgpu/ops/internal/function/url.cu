// The parts of a URL by RFC 3986, as UrlFunctions describes them. A part that the URL lacks has a negative size.
HELPER Text url_none() { return Text{nullptr, -1}; }

// The first of these bytes from here on, or the end.
HELPER int url_until(Text url, int at, u8 a, u8 b, u8 c) {
    while (at < url.size && url.bytes[at] != a && url.bytes[at] != b && url.bytes[at] != c) at++;
    return at;
}

HELPER int url_until(Text url, int at, u8 symbol) { return url_until(url, at, symbol, symbol, symbol); }

HELPER Text url_scheme(Text url) {
    for (int at = 0; at < url.size; at++) {
        u32 symbol = url.bytes[at];
        if ((symbol | 32) - 'a' < 26) continue;
        if (at > 0 && symbol == ':') return text_between(url, 0, at);
        if (at == 0 || !(symbol - '0' < 10 || symbol == '+' || symbol == '-' || symbol == '.')) break;
    }
    return url_none();
}

// Without an authority it is empty, and lies where the path starts.
HELPER Text url_authority(Text url) {
    int at = url_scheme(url).size + 1;
    bool present = url.size - at >= 2 && url.bytes[at] == '/' && url.bytes[at + 1] == '/';
    return present ? text_between(url, at + 2, url_until(url, at + 2, '/', '?', '#')) : text_between(url, at, at);
}

// Gives the host, and leaves what follows it.
HELPER Text url_take_host(Text& authority) {
    int from = authority.size;
    while (from > 0 && authority.bytes[from - 1] != '@') from--;
    int bracket = from < authority.size && authority.bytes[from] == '[' ? url_until(authority, from, ']') : from;
    int to = url_until(authority, bracket, ':');
    Text host = text_between(authority, from, to);
    authority = text_between(authority, to, authority.size);
    return host;
}

HELPER Text url_host(Text url) {
    Text authority = url_authority(url), host = url_take_host(authority);
    return host.size == 0 ? url_none() : host;
}

// -1 if there is none.
HELPER int url_port(Text url) {
    Text rest = url_authority(url);
    url_take_host(rest);
    int port = 0;
    for (int at = 1; at < rest.size; at++) {
        u32 digit = rest.bytes[at] - '0';
        if (digit > 9 || (port = 10 * port + digit) > 65535) return -1;
    }
    return rest.size > 1 ? port : -1;
}

HELPER Text url_path(Text url) {
    Text authority = url_authority(url);
    int from = authority.bytes - url.bytes + authority.size;
    return text_between(url, from, url_until(url, from, '?', '#', '#'));
}

HELPER Text url_query(Text url) {
    int at = url_until(url, 0, '?', '#', '#');
    return at < url.size && url.bytes[at] == '?' ? text_between(url, at + 1, url_until(url, at, '#')) : url_none();
}

HELPER Text url_fragment(Text url) {
    int at = url_until(url, 0, '#');
    return at < url.size ? text_between(url, at + 1, url.size) : url_none();
}

// The byte that an escape here stands for, or a negative number.
HELPER int url_escape(Text text, int at) {
    if (text.size - at < 3 || text.bytes[at] != '%') return -1;
    return text_hex(text.bytes[at + 1]) * 16 | text_hex(text.bytes[at + 2]);
}

// Reads the escapes of one code point, whose first byte is given. What is not UTF-8 becomes U+FFFD, as in Java's decoder.
RARE u32 url_next_escaped(Text text, int& at, u32 packed) {
    constexpr u32 REPLACEMENT = 0xEFBFBD;
    if (packed < 0xC2 || packed > 0xF4) return REPLACEMENT;
    int least = packed == 0xE0 ? 0xA0 : packed == 0xF0 ? 0x90 : 0x80, most = packed == 0xF4 ? 0x8F : 0xBF;
    for (int rest = packed < 0xE0 ? 1 : packed < 0xF0 ? 2 : 3; rest > 0; rest--, at += 3, least = 0x80, most = 0xBF) {
        int symbol = url_escape(text, at);
        if (symbol < least || symbol > most) return REPLACEMENT;
        packed = packed << 8 | symbol;
    }
    bool surrogate = packed >= 0xEDA080 && packed <= 0xEDBFBF;
    return surrogate ? REPLACEMENT : packed;
}

// Reads one decoded code point, packed.
HELPER u32 url_next(Text text, int& at) {
    int escaped = url_escape(text, at);
    if (escaped < 0) {
        u32 packed = text_next(text, at);
        return packed == '+' ? ' ' : packed;
    }
    at += 3;
    return escaped < 0x80 ? escaped : url_next_escaped(text, at, escaped);
}

// Whether the URL has the parameter.
RARE bool url_parameter(Writer& result, Text url, Text name) {
    Text query = url_query(url);
    for (int from = 0, to; from < query.size; from = to + 1) {
        to = url_until(query, from, '&');
        Text pair = text_between(query, from, to), key = text_between(pair, 0, url_until(pair, 0, '='));
        if (pair.size > 0 && text_decodes_to<url_next>(key, name)) {
            Writer out = result;
            for (int at = key.size + 1; at < pair.size;) text_put_packed(out, url_next(pair, at));
            result = out;
            return true;
        }
    }
    return false;
}
