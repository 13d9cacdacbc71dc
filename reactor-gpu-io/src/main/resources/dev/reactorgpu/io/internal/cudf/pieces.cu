// Copies pieces of one buffer into another, with a block of threads for each.
typedef unsigned long long u64;

struct Piece {
    u64 from, to, length;
};

template <typename Word> static __device__ void copy(const unsigned char* from, unsigned char* to, u64 length) {
    u64 words = length / sizeof(Word);
    for (u64 i = threadIdx.x; i < words; i += blockDim.x) {
        ((Word*) to)[i] = ((const Word*) from)[i];
    }
    for (u64 i = words * sizeof(Word) + threadIdx.x; i < length; i += blockDim.x) {
        to[i] = from[i];
    }
}

extern "C" __global__ void copy_pieces(const Piece* pieces, const unsigned char* source, unsigned char* target) {
    Piece piece = pieces[blockIdx.x];
    const unsigned char* from = source + piece.from;
    unsigned char* to = target + piece.to;
    if (((u64) from | (u64) to) % sizeof(uint4) == 0) {
        copy<uint4>(from, to, piece.length);
    } else {
        copy<unsigned char>(from, to, piece.length);
    }
}
