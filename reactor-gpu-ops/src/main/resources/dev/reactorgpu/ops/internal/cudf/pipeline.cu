// Sums over a block, and the loop of a kernel that finds the rows which pass a test. It comes after hashing.cu. Blocks have 256 threads.

// Adds up a number from each thread of the block, all of which must call it and all of which get the sum.
HELPER u32 block_sum(u32 value) {
    __shared__ u32 sum;
    __syncthreads();
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    value = warp_running_sum(value);
    if ((threadIdx.x & 31) == 31 && value) atomicAdd(&sum, value);
    __syncthreads();
    return sum;
}

HELPER u32 add_block_sum(u64* total, u32 value) {
    u32 sum = block_sum(value);
    if (threadIdx.x == 0 && sum) atomicAdd(total, (u64) sum);
    return sum;
}

// Gives each thread of the block, in their order, so much room from `used` on, and adds all of it to that. All threads must call it.
HELPER u32 claim_in_order(u32 size, u32& used) {
    __shared__ u32 warp_sizes[8];
    u32 through = warp_running_sum(size), start = used + through - size;
    if ((threadIdx.x & 31) == 31) warp_sizes[threadIdx.x / 32] = through;
    __syncthreads();
    for (int warp = 0; warp < 8; warp++) {
        if (warp < threadIdx.x / 32) start += warp_sizes[warp];
        used += warp_sizes[warp];
    }
    __syncthreads();
    return start;
}

// Each block has a chunk of the rows, which is a multiple of 32. The mask has a bit for each row, and counts has a number for each block.
struct Selection {
    i64 rows;
    i64 chunk;
    u32* mask;
    u32* counts;
};

template <class Test> HELPER void select_rows(const Selection& selection, u64* total, Test passes) {
    int lane = threadIdx.x & 31, end = min(selection.rows, (blockIdx.x + 1) * selection.chunk);
    u32 count = 0;
    for (i64 row = blockIdx.x * selection.chunk + threadIdx.x; row - lane < end; row += 256) {
        u32 word = __ballot_sync(~0u, row < end && passes(row));
        if (lane == 0) {
            selection.mask[row >> 5] = word;
            count += __popc(word);
        }
    }
    count = add_block_sum(total, count);
    if (threadIdx.x == 0) selection.counts[blockIdx.x] = count;
}
