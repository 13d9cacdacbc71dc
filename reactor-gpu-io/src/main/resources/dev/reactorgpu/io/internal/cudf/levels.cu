// Turns repetition and definition levels into validity and offsets. The first kernel counts, so that the host can allocate
// the columns and every page knows where it begins. The second writes.

// Counts what the page adds to each node. An entry that repeats below a node is inside it too, which writing checks.
static __device__ bool count_slots(u8* arena, Sections in, Page& page, const Leaf& leaf, Node* nodes) {
    int entries = page.entries;
    int present = leaf.definition == 0 ? entries : count_levels(in.definitions, entries, leaf.definition, leaf.definition);
    if (present < 0) return false;
    auto defined_from = [&](u32 level) {
        return level == 0 || present == entries ? entries
             : level == leaf.definition ? present : count_levels(in.definitions, entries, level, leaf.definition);
    };
    for (u32 i = 0; i < leaf.depth; i++) {
        Node& node = nodes[i];
        int inside = defined_from(node.inside_from), valid = defined_from(node.definition);
        int repeated = node.repetition == leaf.repetition ? 0 : count_levels(in.repetitions, entries, node.repetition + 1, leaf.repetition);
        if (repeated < 0 || repeated > inside) return false;
        if (ME == 0) {
            counts_of(arena, leaf, i)[blockIdx.x - leaf.first_page] = inside - repeated;
            atomicAdd(&node.slots, (u64) (inside - repeated));
            if (valid < inside) atomicAdd(&node.nulls, (u64) (inside - valid));
        }
    }
    page.present = present;
    page.last_definition = leaf.definition;
    if (leaf.repetition > 0 && present < entries) {
        __syncthreads();
        for_runs(in.definitions, high_bit(leaf.definition) + 1, entries, [&](const Runs& runs) {
            if (ME == 0) page.last_definition = runs.value(runs.count - 1, runs.end() - 1);
        });
    }
    return true;
}

KERNEL measure_levels(u8* arena, u64* faults, const Leaf* leaves, Node* nodes, Page* pages) {
    Page& page = pages[blockIdx.x];
    const Leaf& leaf = leaves[page.leaf];
    if (page.encoding != DICTIONARY) return require(faults, count_slots(arena, sections(arena, page, leaf), page, leaf, nodes + leaf.first_node));
    page.present = page.entries;
    for (u32 i = ME; i < leaf.depth; i += THREADS) counts_of(arena, leaf, i)[blockIdx.x - leaf.first_page] = 0;
}

// What the pages before this one add to a row of the leaf's counts.
static __device__ u32 count_before(u8* arena, const Leaf& leaf, u32 row) {
    const u32* counts = counts_of(arena, leaf, row);
    u32 mine = 0, total;
    for (u32 page = ME; page < blockIdx.x - leaf.first_page; page += THREADS) mine += counts[page];
    running_sum(mine, total);
    return total;
}

// For any one thread. An entry may only add to a list that has an element already, and must be one itself.
static __device__ bool may_repeat(const Node* nodes, u32 repetition, u32 definition, u32 definition_before) {
    while (nodes->repetition < repetition) nodes++;
    return min(definition, definition_before) >= nodes->inside_from;
}

// A byte for each entry.
struct Levels {
    u8 *definitions, *repetitions;
};

static __device__ bool expand_levels(Sections in, const Page& page, const Leaf& leaf, const Node* nodes, Levels out) {
    auto expand = [&](Bytes levels, u32 most, u8* bytes) {
        for_values(levels, high_bit(most) + 1, page.entries, most + 1, [=](u32 i, u32 level) { bytes[i] = level; });
    };
    expand(in.definitions, leaf.definition, out.definitions);
    if (leaf.repetition == 0) return true;
    expand(in.repetitions, leaf.repetition, out.repetitions);
    bool is_broken = false;
    for (u32 i = ME; i < page.entries; i += THREADS) {
        is_broken |= !may_repeat(nodes, out.repetitions[i], out.definitions[i], out.definitions[i == 0 ? 0 : i - 1]);
    }
    return !__syncthreads_or(is_broken);
}

// Clears the validity of the node's nulls. It calls `on_slot` with each slot, the number of the page's elements or values
// that come before it, and whether it is valid. A thread takes 8 entries at a time.
template <class Action>
static __device__ void for_slots(Levels levels, u32 entries, const Leaf& leaf, Node node, u32 first_slot, Action on_slot) {
    u32 child_repetition = node.repetition + node.is_list, child_definition = node.definition + node.is_list;
    for (u32 first = 0, first_child = 0, total; first < entries; first += 8 * THREADS, first_slot += total & 0xFFFF, first_child += total >> 16) {
        u32 mine = first + 8 * ME, count = mine < entries ? min(8u, entries - mine) : 0, slots = 0, valid = 0, children = 0;
        u64 definitions = count > 0 ? load8(levels.definitions + mine) : 0;
        u64 repetitions = count > 0 && leaf.repetition > 0 ? load8(levels.repetitions + mine) : 0;
        for (u32 i = 0; i < count; i++, definitions >>= 8, repetitions >>= 8) {
            slots |= ((u8) repetitions <= node.repetition && (u8) definitions >= node.inside_from) << i;
            valid |= ((u8) definitions >= node.definition) << i;
            children |= ((u8) repetitions <= child_repetition && (u8) definitions >= child_definition) << i;
        }
        u32 both = __popc(slots) | __popc(children) << 16, before = running_sum(both, total) - both;
        u32 slot = first_slot + (before & 0xFFFF), word = slot / 32;
        u64 nulls = 0;
        for (u32 i = 0; i < count; i++) {
            if (!(slots >> i & 1)) continue;
            nulls |= (u64) (~valid >> i & 1) << (slot - 32 * word);
            on_slot(slot++, first_child + (before >> 16) + __popc(low_bits(children, i)), valid >> i & 1);
        }
        if (node.validity && (u32) nulls) atomicAnd(node.validity + word, ~(u32) nulls);
        if (node.validity && nulls >> 32) atomicAnd(node.validity + word + 1, ~(u32) (nulls >> 32));
    }
}

// Whether a chunk begins with its row group's first row, and a page that goes on with a row may do so.
static __device__ bool follows_on(u8* arena, Sections in, const Page* pages, const Leaf& leaf, const Node* nodes) {
    const Page& page = pages[blockIdx.x];
    u32 repetition = first_level(in.repetitions, leaf.repetition);
    if (page.first_row >= 0) return count_before(arena, leaf, 0) == (u32) page.first_row && repetition == 0;
    return may_repeat(nodes, repetition, leaf.definition, pages[blockIdx.x - 1].last_definition);
}

static __device__ bool write_nodes(u8* arena, Page* pages, const Leaf& leaf, const Node* nodes) {
    Page& page = pages[blockIdx.x];
    Sections in = sections(arena, page, leaf);
    if (leaf.repetition > 0 && !follows_on(arena, in, pages, leaf, nodes)) return false;
    bool simple = is_simple(page, leaf);
    u8* bytes = leaf.level_scratch + (leaf.width > 0 ? 4ULL * leaf.entries : 0) + page.first_entry;
    Levels levels = {bytes, bytes + leaf.entries};
    if (!simple && !expand_levels(in, page, leaf, nodes, levels)) return false;
    auto first_slot = [&](u32 i) { return leaf.repetition == 0 ? page.first_entry : count_before(arena, leaf, i); };
    bool is_last = ME == 0 && blockIdx.x + 1 == leaf.first_page + leaf.pages;
    for (u32 i = 0; i + 1 < leaf.depth; i++) {
        Node node = nodes[i];
        if (!node.offsets && (simple || !node.validity)) continue;
        u32 first = first_slot(i), first_child = first_slot(i + 1);
        if (simple) {
            find_rows(in.repetitions, page.entries, node.offsets + first, first_child);
        } else {
            for_slots(levels, page.entries, leaf, node, first, [=](u32 slot, u32 child, bool) {
                if (node.offsets) node.offsets[slot] = first_child + child;
            });
        }
        if (is_last && node.offsets) node.offsets[node.slots] = nodes[i + 1].slots;
    }
    Node node = nodes[leaf.depth - 1];
    u32 first = page.first_slot = first_slot(leaf.depth - 1);
    if (leaf.width > 0) {
        u32* slots = slots_of_values(page, leaf);
        if (!simple) for_slots(levels, page.entries, leaf, node, first, [=](u32 slot, u32 value, bool valid) { if (valid) slots[value] = slot; });
        return true;
    }
    const u32* ends = (const u32*) (arena + page.ends);
    u32 first_byte = page.first_byte = count_before(arena, leaf, leaf.depth);
    auto write_offset = [=](u32 slot, u32 value, bool) { node.offsets[slot] = first_byte + start_of(ends, value); };
    if (simple) {
        for (u32 i = ME, entries = page.entries; i < entries; i += THREADS) write_offset(first + i, i, true);
    } else {
        for_slots(levels, page.entries, leaf, node, first, write_offset);
    }
    if (is_last) node.offsets[node.slots] = leaf.text_bytes;
    return true;
}

KERNEL write_levels(u8* arena, u64* faults, const Leaf* leaves, const Node* nodes, Page* pages) {
    Page& page = pages[blockIdx.x];
    const Leaf& leaf = leaves[page.leaf];
    if (page.encoding == DICTIONARY || write_nodes(arena, pages, leaf, nodes + leaf.first_node)) return;
    require(faults, false);
    __syncthreads();
    page.present = 0;
}
