// What the kernels for text formats share.

// A part of the text. A negative size stands for null.
struct alignas(8) Span {
    int start, size;
};

constexpr u64 EACH_BYTE = 0x0101010101010101ULL, TOP_BITS = 0x80 * EACH_BYTE;

static __device__ i64 thread_index() { return (i64) blockIdx.x * THREADS + ME; }

// The bytes of the character that begins with a byte above 127, or 0 if it is not valid UTF-8. It may look past the text's end.
static __device__ int wide_character(const u8* at) {
    u32 lead = at[0], second = at[1];
    int size = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (second < (lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80)) return 0;
    if (second > (lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF)) return 0;
    for (int i = 2; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80) return 0;
    }
    return size;
}

// The place of the first byte of a word that has its top bit set, or 8.
static __device__ int first_marked(u64 marks) { return marks ? (__ffsll(marks) - 1) / 8 : 8; }
