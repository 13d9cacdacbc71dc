package dev.reactorgpu.io.internal.json.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.cell.JsonColumn;
import dev.reactorgpu.io.internal.text.cudf.DeviceCells;
import dev.reactorgpu.io.internal.text.cudf.DeviceCells.Cells;
import dev.reactorgpu.io.internal.text.cudf.PrefixSums;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns JSON lines into columns on the device. It finds the lines, then the cells of one level of nesting after the other, and
 * leaves their conversion to {@link DeviceCells}. It accepts nothing that the host's parser refuses.
 */
public final class DeviceJson {
    static final Program PROGRAM = new Program(
            DeviceJson.class,
            "/dev/reactorgpu/io/internal/cudf/block.cu",
            "/dev/reactorgpu/io/internal/text/cudf/spans.cu",
            "json_tokens.cu",
            "json.cu");

    /** The bytes in which one thread looks for lines. */
    private static final int STRETCH = 128;

    /** The kernels look a little beyond any text. Line feeds fill it on each side of the lines. */
    private static final int MARGIN = 64;

    private static final int KEY_BYTES = 16;
    private static final int LEVELS_IN_LINE = JsonColumn.MOST_LEVELS - 1;

    private final Owned scratch;
    private final long text;
    private final DeviceMemoryBuffer refused;

    private DeviceJson(Owned scratch, long hostText, int length) {
        this.scratch = scratch;
        refused = scratch.add(Launches.upload(new long[1]));
        text = allocate(MARGIN + length + MARGIN).getAddress();
        Cuda.asyncMemset(text, (byte) '\n', MARGIN);
        Cuda.asyncMemset(text + MARGIN + length, (byte) '\n', MARGIN);
        Launches.copy(hostText, text + MARGIN, length);
    }

    /**
     * Gives null if some line is not valid or does not fit the columns, or if a map has very many keys.
     *
     * @param hostText the address of whole lines, which stay as they are
     */
    public static @Nullable Batch parse(long hostText, int length, JsonColumn row) {
        try (Owned scratch = new Owned()) {
            return new DeviceJson(scratch, hostText, length).parse(MARGIN + length, row);
        }
    }

    private @Nullable Batch parse(int size, JsonColumn row) {
        int stretches = (size + STRETCH - 1) / STRETCH;
        DeviceMemoryBuffer offsets = allocate(4L * (stretches + 1));
        PROGRAM.launch("count_lines", stretches, text, size, offsets.getAddress());
        int rows = sum(offsets, stretches);
        long lines = allocateSpans(rows);
        PROGRAM.launch("find_lines", stretches, text, size, offsets.getAddress(), lines);
        List<Cells> cells = members(row, lines, rows, true);
        List<ColumnVector> columns = Launches.download(refused, 0, 1)[0] != 0 ? null : DeviceCells.convert(text, cells);
        return columns == null ? null : new CudfBatch(rows, columns);
    }

    private Cells cells(JsonColumn column, long spans, int count) {
        if (column.parser() != null || column.isStruct()) {
            List<Cells> members = column.isStruct() ? members(column, spans, count, false) : List.of();
            return new Cells(column.field(), column.inferred(), count, spans, null, members);
        }
        DeviceMemoryBuffer offsets = allocate(4L * (count + 1));
        launch("count_elements", count, text, spans, count, LEVELS_IN_LINE, offsets.getAddress());
        int total = sum(offsets, count);
        JsonColumn child = column.child(0);
        JsonColumn value = column.isList() ? child : child.child(1);
        long keys = column.isList() ? 0 : allocateSpans(total);
        long values = allocateSpans(total);
        launch(
                "split_elements",
                count,
                text,
                spans,
                count,
                LEVELS_IN_LINE,
                offsets.getAddress(),
                sorts(value),
                keys,
                values,
                refused.getAddress());
        Cells elements = cells(value, values, total);
        if (!column.isList()) {
            elements = new Cells(
                    child.field(), false, total, keys, null, List.of(cells(child.child(0), keys, total), elements));
        }
        return new Cells(column.field(), column.inferred(), count, spans, offsets, List.of(elements));
    }

    private List<Cells> members(JsonColumn struct, long spans, int count, boolean areLines) {
        long all = (long) count * struct.children().size();
        long found = allocateSpans(all);
        if (all > 0) {
            Cuda.asyncMemset(found, (byte) -1, DeviceCells.SPAN_BYTES * all);
        }
        launch(
                "split_objects",
                count,
                text,
                spans,
                scratch.add(Launches.upload(keyTable(struct))).getAddress(),
                found,
                refused.getAddress(),
                count,
                struct.keys().size(),
                struct.inferred() ? 0 : 1,
                areLines ? 1 : 0,
                LEVELS_IN_LINE);
        List<Cells> members = new ArrayList<>();
        for (JsonColumn child : struct.children()) {
            members.add(cells(child, found + (long) DeviceCells.SPAN_BYTES * count * members.size(), count));
        }
        return members;
    }

    /** A {@code Key} of {@code json.cu} for each key, and then their names. */
    private static long[] keyTable(JsonColumn struct) {
        int start = KEY_BYTES * struct.keys().size();
        int names = struct.keys().keySet().stream()
                .mapToInt(key -> key.getBytes(UTF_8).length)
                .sum();
        long[] words = new long[(int) (Sizes.roundUp(start + names + MARGIN, 8) / 8)];
        ByteBuffer table = ByteBuffer.allocate(8 * words.length).order(ByteOrder.LITTLE_ENDIAN);
        for (Map.Entry<String, Integer> key : struct.keys().entrySet()) {
            byte[] name = key.getKey().getBytes(UTF_8);
            int column = key.getValue();
            table.putInt(start).putInt(name.length).putInt(column);
            table.putInt(column == JsonColumn.NOT_READ ? 0 : sorts(struct.child(column)));
            table.put(start, name);
            start += name.length;
        }
        table.rewind().asLongBuffer().get(words);
        return words;
    }

    @SuppressWarnings("EnumOrdinal") // The kernel numbers the sorts alike.
    private static int sorts(JsonColumn column) {
        return Stream.of(JsonColumn.Sort.values())
                .filter(column::takes)
                .mapToInt(sort -> 1 << sort.ordinal())
                .sum();
    }

    /** Turns sizes into offsets, and waits for their total. */
    private static int sum(DeviceMemoryBuffer sizes, int count) {
        PrefixSums.exclusive(sizes.getAddress(), count);
        try (DeviceMemoryBuffer last = sizes.slice(4L * count, 4)) {
            return Launches.downloadInts(last, 1)[0];
        }
    }

    private static void launch(String kernel, int threads, long... arguments) {
        if (threads > 0) {
            PROGRAM.launch(kernel, threads, arguments);
        }
    }

    private long allocateSpans(long count) {
        return allocate(DeviceCells.SPAN_BYTES * count).getAddress();
    }

    private DeviceMemoryBuffer allocate(long bytes) {
        return scratch.add(Launches.allocate(bytes));
    }
}
