// Maps case by the tables of CaseTables. Each has pairs of a packed code point and what it becomes, in ascending order.
RARE u64 case_look_up(const u64* table, int pairs, u32 packed) {
    int low = 0, high = pairs - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[2 * middle] < packed) low = middle + 1; else high = middle;
    }
    return table[2 * low] == packed ? table[2 * low + 1] : packed;
}

// A is the first of the 26 ASCII letters that change.
template <int WORDS> HELPER u64 case_next(Text text, int& at, const u64 (&table)[WORDS], u32 a) {
    u32 packed = text_next(text, at);
    return packed >= 0x80 ? case_look_up(table, WORDS / 2, packed) : packed - a < 26 ? packed ^ 32 : packed;
}
