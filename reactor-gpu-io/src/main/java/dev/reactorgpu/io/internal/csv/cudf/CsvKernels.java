package dev.reactorgpu.io.internal.csv.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Nvrtc;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.filescan.DeviceDecoding;
import dev.reactorgpu.io.internal.text.TextPiece;
import dev.reactorgpu.io.internal.text.TextReader;
import dev.reactorgpu.io.internal.text.cudf.DeviceCells;
import dev.reactorgpu.io.internal.text.cudf.PrefixSums;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Parses a piece of CSV with the kernels of {@code csv.cu}. It waits for the stream three times. */
@SuppressWarnings("EnumOrdinal") // The kernels have the same enums.
public final class CsvKernels {
    public static final Program PROGRAM = new Program(
            CsvKernels.class,
            "/dev/reactorgpu/io/internal/cudf/block.cu",
            "/dev/reactorgpu/io/internal/text/cudf/spans.cu",
            "csv.cu");

    private static final int CHUNK_BYTES = 64;
    private static final int UNPAIRED_QUOTE = 2;
    private static final String MALFORMED = "malformed row";

    private final Records records;
    private final Owned scratch;
    private final long text;
    private final int size;

    /**
     * How a file's records are written.
     *
     * @param width the fields in each
     * @param named the fields after so many must be empty
     */
    public record Records(
            char delimiter, boolean quotes, int width, int named, boolean keepEmptyRows, String nullText) {
        private long quote() {
            return quotes ? '"' : -1;
        }

        private long blank() {
            return (width == 1 ? Blank.NEVER : keepEmptyRows ? Blank.SPACES : Blank.SPACES_AND_DELIMITERS).ordinal();
        }
    }

    /** A wanted column. Its place is that among the fields of a record, or negative if the file lacks it. */
    public record Column(Field field, boolean lossless, boolean decimalComma, int place) {
        private Kind kind() {
            return field.getType() instanceof ArrowType.Utf8
                    ? Kind.TEXT
                    : decimalComma ? Kind.DECIMAL_COMMA : Kind.VALUE;
        }
    }

    /** Which lines are no rows. */
    private enum Blank {
        NEVER,
        SPACES,
        SPACES_AND_DELIMITERS
    }

    /** What becomes of a field. */
    private enum Kind {
        UNREAD,
        PADDING,
        TEXT,
        VALUE,
        DECIMAL_COMMA
    }

    private CsvKernels(TextPiece piece, Records records, Owned scratch) {
        this.records = records;
        this.scratch = scratch;
        size = piece.length();
        text = allocate(size + CHUNK_BYTES);
        Launches.copy(piece.buffer().memoryAddress(), text, size);
    }

    /** The text, its copy in the columns, two counts for each chunk, and a span and a value for each cell. */
    public static long deviceBytes(long textBytes, long rows, int columns) {
        return 2 * textBytes + textBytes / 8 + (rows + 1) * (Integer.BYTES + 2L * DeviceCells.SPAN_BYTES * columns);
    }

    /** The piece must stay open until the stream is idle. */
    public static DeviceDecoding parse(TextPiece piece, Records records, List<Column> columns) {
        if (!Nvrtc.isUsableOrWarn("CSV is parsed on the host, which is slower.")) {
            return new DeviceDecoding.Refused("no NVRTC");
        }
        try (Owned scratch = new Owned()) {
            return new CsvKernels(piece, records, scratch).parse(columns);
        }
    }

    private DeviceDecoding parse(List<Column> columns) {
        int chunks = (size + CHUNK_BYTES - 1) / CHUNK_BYTES;
        long quotes = allocate(4L * (chunks + 1));
        PROGRAM.launch("count_quotes", chunks, text, size, quotes, records.quote());
        PrefixSums.exclusive(quotes, chunks);
        DeviceMemoryBuffer counts = scratch.add(Launches.allocate(4L * (chunks + 1)));
        findRows(chunks, quotes, counts.getAddress(), 0);
        PrefixSums.exclusive(counts.getAddress(), chunks);
        int rows = Launches.downloadInts(scratch.add(counts.slice(4L * chunks, 4)), 1)[0];
        if ((long) rows * records.width > size + 1L) {
            return new DeviceDecoding.Refused(MALFORMED);
        }
        long spans = allocate((long) DeviceCells.SPAN_BYTES * rows * columns.size());
        if (rows > 0) {
            long starts = allocate(4L * rows);
            findRows(chunks, quotes, counts.getAddress(), starts);
            int refusal = splitRows(starts, rows, columns, spans);
            if (refusal != 0) {
                return new DeviceDecoding.Refused((refusal & UNPAIRED_QUOTE) != 0 ? "quote inside a field" : MALFORMED);
            }
        }
        List<DeviceCells.Cells> cells = new ArrayList<>();
        for (Column column : columns) {
            long first = spans + (long) DeviceCells.SPAN_BYTES * rows * cells.size();
            cells.add(new DeviceCells.Cells(column.field, column.lossless, rows, first));
        }
        List<ColumnVector> vectors = DeviceCells.convert(text, cells);
        return vectors == null
                ? new DeviceDecoding.Refused("unusual value")
                : new DeviceDecoding.Decoded(new CudfBatch(rows, vectors));
    }

    private long allocate(long bytes) {
        return scratch.add(Launches.allocate(bytes)).getAddress();
    }

    private void findRows(int chunks, long quotes, long counts, long starts) {
        PROGRAM.launch(
                "find_rows",
                chunks,
                text,
                size,
                quotes,
                counts,
                starts,
                records.delimiter,
                records.quote(),
                records.blank());
    }

    /** Gives the bits of the reasons to refuse the text. */
    private int splitRows(long starts, int rows, List<Column> columns, long spans) {
        int[] fields = fields(columns);
        byte[] nullText = records.nullText.getBytes(UTF_8);
        // One upload holds the word for the answer, the text for null and the fields.
        int[] words = Stream.of(
                        IntStream.of(0),
                        IntStream.range(0, nullText.length).map(i -> nullText[i] & 0xFF),
                        IntStream.of(fields))
                .flatMapToInt(part -> part)
                .toArray();
        DeviceMemoryBuffer uploaded = scratch.add(Launches.upload(words));
        long address = uploaded.getAddress();
        PROGRAM.launch(
                "split_rows",
                rows,
                text,
                size,
                starts,
                rows,
                address + 4L * (1 + nullText.length),
                records.width,
                fields.length / 2,
                address + 4,
                nullText.length,
                TextReader.LONGEST_RECORD,
                spans,
                address,
                records.delimiter,
                records.quote(),
                records.blank());
        return Launches.downloadInts(uploaded, 1)[0];
    }

    /** A kind and a column for each field, and then for each column that the file lacks. */
    private int[] fields(List<Column> columns) {
        int absent = (int) columns.stream().filter(column -> column.place < 0).count();
        int[] fields = new int[2 * (records.width + absent)];
        for (int place = 0; place < records.width; place++) {
            fields[2 * place] = (place < records.named ? Kind.UNREAD : Kind.PADDING).ordinal();
        }
        int beyond = records.width;
        for (int i = 0; i < columns.size(); i++) {
            int place = columns.get(i).place < 0 ? beyond++ : columns.get(i).place;
            fields[2 * place] = columns.get(i).kind().ordinal();
            fields[2 * place + 1] = i;
        }
        return fields;
    }
}
