// Splits CSV into cells. The parity of the quotes before a line break tells whether it ends a record, so all rows are found side
// by side. Then a thread walks each row by the real rules, and refuses the text wherever that parity could have misled.

constexpr int CHUNK_BYTES = 64;

// As CsvKernels numbers them.
enum Blank { NEVER, SPACES, SPACES_AND_DELIMITERS };
enum Kind { UNREAD, PADDING, TEXT, VALUE, DECIMAL_COMMA };
enum Refusal { MALFORMED = 1, UNPAIRED_QUOTE = 2 };

struct Syntax {
    i64 delimiter;
    // No byte equals it if quotes are ordinary characters.
    i64 quote;
    i64 blank;
};

struct Field {
    int kind, column;
};

static __device__ bool is_break(u8 symbol) { return symbol == '\n' || symbol == '\r'; }

static __device__ bool may_have(u64 word, u8 symbol) {
    u64 others = word ^ symbol * EACH_BYTE;
    return (others - EACH_BYTE) & ~others & TOP_BITS;
}

// Visits the places of a chunk that have a quote or a line break, and a few others.
template <typename Visit> static __device__ void for_marks(const u8* text, int size, int chunk, Visit visit) {
    int end = min(size, (chunk + 1) * CHUNK_BYTES);
    for (int start = chunk * CHUNK_BYTES; start < end; start += 8) {
        u64 word = *(const u64*) (text + start);
        if (may_have(word, '"') || may_have(word, '\n') || may_have(word, '\r')) {
            for (int at = start; at < min(end, start + 8); at++, word >>= 8) visit(at, (u8) word);
        }
    }
}

KERNEL count_quotes(const u8* text, i64 size, int* counts, i64 quote) {
    i64 chunk = thread_index();
    if (chunk * CHUNK_BYTES >= size) return;
    int count = 0;
    for_marks(text, size, chunk, [&](int, u8 symbol) { count += symbol == quote; });
    counts[chunk] = count;
}

static __device__ bool is_blank(const u8* text, int size, int at, const Syntax& syntax) {
    if (syntax.blank == NEVER) return false;
    while (at < size && (text[at] == syntax.delimiter ? syntax.blank == SPACES_AND_DELIMITERS : text[at] == ' ')) at++;
    return at == size || is_break(text[at]);
}

// Counts the rows that begin after each chunk's line breaks. Given `starts`, it takes the counts as sums, and writes those places.
KERNEL find_rows(const u8* text, i64 size, const int* quotes_before, int* counts, int* starts, Syntax syntax) {
    i64 chunk = thread_index();
    if (chunk * CHUNK_BYTES >= size || (starts && counts[chunk] == counts[chunk + 1])) return;
    int count = starts ? counts[chunk] : 0;
    auto begin_row = [&](int at) {
        if (at == size || is_blank(text, size, at, syntax)) return;
        if (starts) starts[count] = at;
        count++;
    };
    if (chunk == 0) begin_row(0);
    bool in_quotes = quotes_before[chunk] & 1;
    for_marks(text, size, chunk, [&](int at, u8 symbol) {
        in_quotes ^= symbol == syntax.quote;
        bool half = symbol == '\r' && at + 1 < size && text[at + 1] == '\n';
        if (!in_quotes && is_break(symbol) && !half) begin_row(at + 1);
    });
    if (!starts) counts[chunk] = count;
}

// One row's bytes. No other thread touches them.
struct Row {
    u8* text;
    int at, end;
    Syntax syntax;
    int refusal;

    __device__ bool has_ended() const { return at == end || is_break(text[at]); }

    __device__ bool begins_with_quote() const { return at < end && text[at] == syntax.quote; }

    // Undoubles the quotes in place.
    __device__ Span quoted_field() {
        int start = ++at, written = start;
        for (; at < end; at++, written++) {
            u8 symbol = text[at];
            if (symbol == '"' && (++at == end || text[at] != '"')) return {start, written - start};
            if (written != at) text[written] = symbol;
        }
        refusal |= MALFORMED;
        return {start, 0};
    }

    __device__ Span bare_field() {
        int start = at;
        bool odd = false;
        for (; at < end; at++) {
            u8 symbol = text[at];
            if (symbol == syntax.delimiter || is_break(symbol)) break;
            odd ^= symbol == syntax.quote;
        }
        if (odd) refusal |= UNPAIRED_QUOTE;
        return {start, at - start};
    }

    __device__ Span trimmed(Span cell) const {
        while (cell.size > 0 && text[cell.start] == ' ') cell.start++, cell.size--;
        while (cell.size > 0 && text[cell.start + cell.size - 1] == ' ') cell.size--;
        return cell;
    }

    __device__ bool spells(Span cell, const int* word, int size) const {
        bool same = cell.size == size;
        for (int i = 0; same && i < size; i++) same = text[cell.start + i] == word[i];
        return same;
    }

    // A point becomes a comma, which no number has, so digits in groups are left to the host.
    __device__ void swap_marks(Span cell) {
        for (int i = cell.start; i < cell.start + cell.size; i++) {
            if (text[i] == ',' || text[i] == '.') text[i] ^= ',' ^ '.';
        }
    }
};

// Writes the spans of each column one after the other. Beyond `width`, the fields are the columns that the file lacks.
KERNEL split_rows(u8* text, i64 size, const int* starts, i64 rows, const Field* fields, i64 width, i64 field_count,
                  const int* null_text, i64 null_size, i64 longest, Span* spans, int* refusal, Syntax syntax) {
    i64 index = thread_index();
    if (index >= rows) return;
    Row row = {text, starts[index], index + 1 < rows ? starts[index + 1] : (int) size, syntax, 0};
    for (int i = 0; i < width && !row.refusal; i++) {
        if (i > 0 && (row.at == row.end || text[row.at++] != syntax.delimiter)) {
            row.refusal = MALFORMED;
            break;
        }
        Field field = fields[i];
        bool quoted = row.begins_with_quote();
        Span cell = quoted ? row.quoted_field() : row.bare_field();
        if (field.kind == PADDING && cell.size > 0) row.refusal |= MALFORMED;
        if (field.kind < TEXT) continue;
        if (field.kind != TEXT) cell = row.trimmed(cell);
        if ((field.kind != TEXT || !quoted) && (cell.size == 0 || row.spells(cell, null_text, null_size))) cell.size = -1;
        if (field.kind == DECIMAL_COMMA) row.swap_marks(cell);
        spans[field.column * rows + index] = cell;
    }
    for (int i = width; i < field_count; i++) spans[fields[i].column * rows + index] = {0, -1};
    if (!row.refusal && (!row.has_ended() || row.at - starts[index] > longest)) row.refusal = MALFORMED;
    if (row.refusal) atomicOr(refusal, row.refusal);
}
