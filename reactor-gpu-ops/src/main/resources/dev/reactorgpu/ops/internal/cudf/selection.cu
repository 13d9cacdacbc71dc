// The fixed kernels around a Selection, after pipeline.cu.

// Selects the records of grouping.cu that hold a group.
KERNEL select_records(const u64* records, i64 words, u64* total, Selection selection) {
    select_rows(selection, total, [&](i64 slot) { return records[slot * words] != 0; });
}

// Lists the selected rows in order, counting from `first`. It has as many blocks as the kernel that selected them.
KERNEL list_rows(i64 first, int* numbers, Selection selection) {
    if (selection.counts[blockIdx.x] == 0) return;
    u32 earlier = 0;
    for (int block = threadIdx.x; block < blockIdx.x; block += 256) earlier += selection.counts[block];
    u32 done = block_sum(earlier);
    int lane = threadIdx.x & 31, warp = threadIdx.x / 32;
    i64 end = (min(selection.rows, (blockIdx.x + 1) * selection.chunk) + 31) / 32;
    for (i64 start = blockIdx.x * selection.chunk / 32; start < end; start += 256) {
        u32 word = start + threadIdx.x < end ? selection.mask[start + threadIdx.x] : 0;
        u32 place = claim_in_order(__popc(word), done);
        // The whole warp writes the rows of each lane's word, so that the stores lie side by side.
        for (u32 lanes = __ballot_sync(~0u, word); lanes; lanes &= lanes - 1) {
            int owner = __ffs(lanes) - 1;
            u32 bits = __shfl_sync(~0u, word, owner), at = __shfl_sync(~0u, place, owner);
            if (bits >> lane & 1) numbers[at + __popc(bits & ((1u << lane) - 1))] = first + 32 * (start + 32 * warp + owner) + lane;
        }
    }
}
