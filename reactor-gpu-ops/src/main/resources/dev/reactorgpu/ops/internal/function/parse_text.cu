// Casts from text to floats and booleans. It follows values.cu and numerals.cu.
HELPER bool is_white_space(u8 symbol) { return symbol == ' ' || (symbol >= '\t' && symbol <= '\r'); }

template <class Float> RARE bool parse_float(Text text, Float& value) {
    int from = 0, to = text.size;
    while (from < to && is_white_space(text.bytes[from])) from++;
    while (from < to && is_white_space(text.bytes[to - 1])) to--;
    return numerals::parse(text.bytes + from, to - from, value);
}

RARE bool parse_boolean(Text text, bool& value) {
    auto is = [&](const char* word) { return numerals::is_word(text.bytes, text.size, word); };
    u8 digit = text.size == 1 ? text.bytes[0] : 0;
    value = digit == '1' || is("true") || is("t") || is("yes") || is("y");
    return value || digit == '0' || is("false") || is("f") || is("no") || is("n");
}
