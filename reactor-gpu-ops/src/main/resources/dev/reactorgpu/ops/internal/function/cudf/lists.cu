// What cuDF lacks for building, cutting and searching lists of any type. Each thread takes a row, or an element in interleave.
typedef unsigned char u8;
typedef long long i64;

// The place that a gather turns into null.
constexpr int NOWHERE = 0x7fffffff;
// A table's 32 levels, of which a map takes two here, and the values inside.
constexpr int MOST_LEVELS = 66;

struct Column {
    const u8* data;
    const unsigned* validity;
    const int* offsets;

    __device__ bool is_null(int row) const { return validity && !(validity[row >> 5] >> (row & 31) & 1); }
    __device__ int size(int row) const { return offsets[row + 1] - offsets[row]; }
    __device__ i64 whole(int row) const { return ((const i64*) data)[row]; }
    __device__ double floating(int row, int width) const { return width == 4 ? ((const float*) data)[row] : ((const double*) data)[row]; }
};

static __device__ i64 thread_number() { return blockIdx.x * (i64) blockDim.x + threadIdx.x; }

// The offsets of lists that have a value from each of `width` columns, and the places of their elements in those columns laid end to end.
extern "C" __global__ void interleave(i64 rows, i64 width, int* places, int* offsets) {
    i64 at = thread_number();
    if (at < rows * width) places[at] = at % width * rows + at / width;
    if (at <= rows) offsets[at] = at * width;
}

static __device__ i64 forwards(i64 position, int size) { return position < 0 ? position + size + 1 : position; }

// The arguments are the lists and the two positions. A row's place is its own, unless a position is null.
extern "C" __global__ void find_slices(const Column* arguments, i64 rows, int* starts, int* sizes, int* places) {
    i64 row = thread_number();
    if (row >= rows) return;
    int size = arguments[0].is_null(row) ? 0 : arguments[0].size(row);
    i64 start = max(1LL, forwards(arguments[1].whole(row), size)) - 1, end = min((i64) size, forwards(arguments[2].whole(row), size));
    starts[row] = start < end ? start : 0;
    sizes[row] = start < end ? end - start : 0;
    places[row] = arguments[1].is_null(row) || arguments[2].is_null(row) ? NOWHERE : row;
}

enum Kind : i64 { FIXED, FLOATS, BYTES, LISTS, STRUCTS };

// One level of two columns of the same type. The nodes of a type are listed with each before its children.
struct Node {
    Kind kind;
    i64 width, depth;
    Column left, right;
};

static __device__ bool same_bytes(const u8* left, const u8* right, int count) {
    for (int i = 0; i < count; i++) {
        if (left[i] != right[i]) return false;
    }
    return true;
}

// Leaves out the children.
static __device__ bool same_at(const Node& node, int left, int right) {
    const Column &a = node.left, &b = node.right;
    if (a.is_null(left) || b.is_null(right)) return a.is_null(left) && b.is_null(right);
    if (node.kind == FIXED) return same_bytes(a.data + left * node.width, b.data + right * node.width, node.width);
    if (node.kind == FLOATS) {
        double x = a.floating(left, node.width), y = b.floating(right, node.width);
        return x == y || (x != x && y != y);
    }
    if (node.kind == STRUCTS) return true;
    return a.size(left) == b.size(right) && (node.kind == LISTS || same_bytes(a.data + a.offsets[left], b.data + b.offsets[right], a.size(left)));
}

struct Ranges {
    int left, right, count;
};

// A value covers one range of rows at each level, since a null list is empty and the fields of a null struct are null.
static __device__ bool same(const Node* nodes, int count, int left, int right) {
    if (count == 1) return same_at(*nodes, left, right);
    Ranges levels[MOST_LEVELS + 1];
    levels[0] = Ranges{left, right, 1};
    for (const Node* node = nodes; node < nodes + count; node++) {
        Ranges rows = levels[node->depth];
        for (int i = 0; i < rows.count; i++) {
            if (!same_at(*node, rows.left + i, rows.right + i)) return false;
        }
        if (node->kind == LISTS && rows.count > 0) {
            const int* offsets = node->left.offsets + rows.left;
            rows = Ranges{offsets[0], node->right.offsets[rows.right], offsets[rows.count] - offsets[0]};
        }
        levels[node->depth + 1] = rows;
    }
    return true;
}

// After the lists come the nodes of their elements and of the wanted values. A row's place is its own, unless either is null.
extern "C" __global__ void find_values(const Column* lists, i64 node_count, i64 rows, i64* positions, int* places) {
    i64 row = thread_number();
    if (row >= rows) return;
    const Node* nodes = (const Node*) (lists + 1);
    bool null = lists->is_null(row) || nodes->right.is_null(row);
    int position = 0;
    for (int i = 0; !null && position == 0 && i < lists->size(row); i++) {
        if (same(nodes, node_count, lists->offsets[row] + i, row)) position = i + 1;
    }
    positions[row] = position;
    places[row] = null ? NOWHERE : row;
}
