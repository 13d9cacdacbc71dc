// Splits strings into lists, with a thread for each row.
typedef unsigned char u8;
typedef long long i64;

// Where the part ends that starts here. Without a separator, each code point is a part.
static __device__ int part_end(const u8* text, int at, int end, const u8* separator, int size) {
    if (size == 0) {
        do at++; while (at < end && (text[at] & 0xC0) == 0x80);
        return min(at, end);
    }
    for (; at <= end - size; at++) {
        int same = 0;
        while (same < size && text[at + same] == separator[same]) same++;
        if (same == size) return at;
    }
    return end;
}

// Without part_offsets, it counts each row's parts and bytes into the place after the row's. With them, it takes the running sums of
// those counts, and writes the parts.
extern "C" __global__ void split(const u8* text, const unsigned* validity, const int* offsets, i64 rows, const u8* separator,
                                 i64 separator_size, int* parts, int* bytes, int* part_offsets, u8* target) {
    i64 row = blockIdx.x * (i64) blockDim.x + threadIdx.x;
    if (row >= rows) return;
    if (row == 0) {
        if (part_offsets) part_offsets[0] = 0; else parts[0] = bytes[0] = 0;
    }
    int part = part_offsets ? parts[row] : 0, written = part_offsets ? bytes[row] : 0, end = offsets[row + 1];
    bool more = !validity || (validity[row >> 5] >> (row & 31) & 1);
    for (int at = offsets[row]; more;) {
        int stop = part_end(text, at, end, separator, separator_size);
        for (int i = at; part_offsets && i < stop; i++) target[written + (i - at)] = text[i];
        written += stop - at;
        part++;
        if (part_offsets) part_offsets[part] = written;
        more = stop < end;
        if (more) at = stop + separator_size;
    }
    if (!part_offsets) parts[row + 1] = part, bytes[row + 1] = written;
}
