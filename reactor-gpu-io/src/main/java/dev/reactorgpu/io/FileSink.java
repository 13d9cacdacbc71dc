package dev.reactorgpu.io;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.block.TextCodec;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.filescan.FileScan;
import dev.reactorgpu.io.internal.journal.JournalProtocol;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.write.FolderTarget;
import dev.reactorgpu.io.internal.write.OutputFormat;
import dev.reactorgpu.io.internal.write.RollingWrite;
import dev.reactorgpu.io.internal.write.WriteJob;
import dev.reactorgpu.io.internal.write.WriteSpec;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Describes a dataset to write, as a folder in the Hive layout. It is immutable, and nothing is written before a subscription.
 *
 * @param <S> the sink of one format, which each setting returns
 */
public abstract sealed class FileSink<S extends FileSink<S>> permits ParquetSink, CsvSink, JsonSink, ArrowSink {
    private static final int LONGEST_ID = 1000;

    private final String root;
    private List<String> keys = List.of();
    private WriteMode mode = WriteMode.ERROR;
    private Compression compression = Compression.AUTO;
    /** In place of the compression. It is no constant of that enum, over which programs may switch. */
    private boolean gzip;

    private long maxFileSize = 256 * Sizes.MIB;
    private long maxFileRows = Long.MAX_VALUE;
    private int maxOpenFiles = 32;
    private Function<String, Storage> storages = S3Settings.DEFAULTS;
    private String streamId = "default";
    private @Nullable String writeId;

    FileSink(String root) {
        if (root.isEmpty()) {
            throw new IllegalArgumentException("A dataset cannot be written to the root of the file system.");
        }
        this.root = root;
    }

    FileSink(FileSink<S> other) {
        root = other.root;
        keys = other.keys;
        mode = other.mode;
        compression = other.compression;
        gzip = other.gzip;
        maxFileSize = other.maxFileSize;
        maxFileRows = other.maxFileRows;
        maxOpenFiles = other.maxOpenFiles;
        storages = other.storages;
        streamId = other.streamId;
        writeId = other.writeId;
    }

    abstract S copy();

    /** Refuses a codec that the format lacks. */
    abstract OutputFormat<?> format(Compression codec);

    /** Makes a folder for each value of these columns, the first outermost. The files do not repeat them. */
    public S partitionBy(String... columns) {
        return partitionBy(List.of(columns));
    }

    public S partitionBy(List<String> columns) {
        return with(copy -> copy.keys = Names.distinct("partitionBy", columns));
    }

    /** The default is {@link WriteMode#ERROR}. */
    public S mode(WriteMode writeMode) {
        return with(copy -> copy.mode = requireNonNull(writeMode));
    }

    /**
     * The default is {@link Compression#AUTO}.
     *
     * @throws IllegalArgumentException for Snappy, unless the format is Parquet
     */
    public S compression(Compression codec) {
        var unused = format(codec);
        return with(copy -> {
            copy.compression = codec;
            copy.gzip = false;
        });
    }

    /** No file is larger than this. The default is 256 MiB. */
    public S maxFileSize(long bytes) {
        return with(copy -> copy.maxFileSize = Sizes.positive("maxFileSize", bytes));
    }

    public S maxFileRows(long rows) {
        return with(copy -> copy.maxFileRows = Sizes.positive("maxFileRows", rows));
    }

    /** The most files that are open at once, whatever the number of keys. It does not change the output. The default is 32. */
    public S maxOpenFiles(int count) {
        return with(copy -> copy.maxOpenFiles = (int) Sizes.positive("maxOpenFiles", count));
    }

    public S s3(S3Options options) {
        return storages(options.settings);
    }

    /** The name under which commits store their position. Each stream that feeds a dataset needs its own. The default is "default". */
    public S streamId(String id) {
        return with(copy -> copy.streamId = requireId("streamId", id));
    }

    /**
     * Makes {@link #write} safe to repeat. Once a write with this id has been committed to the dataset, another one cancels its input,
     * changes nothing, and gives a {@linkplain WriteResult#isRepeat repeat}, whatever its rows and its mode.
     */
    public S writeId(String id) {
        return with(copy -> copy.writeId = requireId("writeId", id));
    }

    private static String requireId(String setting, String id) {
        if (id.isEmpty() || id.length() > LONGEST_ID) {
            throw new IllegalArgumentException(
                    setting + " must have 1 to " + LONGEST_ID + " characters, but has " + id.length() + ".");
        }
        return id;
    }

    /**
     * Reads, at each subscription, what the last commit of this {@linkplain #streamId stream} stored. That is {@link
     * StreamPosition#start} if there was none, also for a missing dataset. It arrives on a thread that may block.
     */
    public Mono<StreamPosition> position() {
        return FileScan.inspect(() -> Internals.position(spec().storedProgress()));
    }

    /**
     * Writes the tables at each subscription, and takes ownership of them. It is a terminal: whatever upstream operators
     * drop is closed. An error or a cancel publishes nothing. The result arrives on a thread that may block.
     *
     * <p>It commits once, so it refuses a flux that is marked as endless. If the tables have positions, it stores the last.
     */
    public Mono<WriteResult> write(Flux<GpuTable> tables) {
        return Mono.defer(() -> run(tables, new Scope(), spec().newReadSet()));
    }

    /**
     * As {@link #write}, but it commits whenever the trigger says, and when the input completes. Each commit waits for demand and gives a
     * result. There is none without rows, unless the position has moved. An error or a cancel loses only what has not been reported.
     *
     * <p>If the tables have positions, each commit holds exactly the rows up to one, and stores it. Their source must then start from
     * {@link #position}. A write that is to be restarted needs {@link WriteMode#APPEND}. The modes that overwrite are refused.
     */
    public Flux<WriteResult> writeRolling(Flux<GpuTable> tables, CommitTrigger trigger) {
        return RollingWrite.run(spec(), Internals.claim(tables), trigger.limits, trigger.until)
                .map(commit -> new WriteResult(keys, commit))
                .contextWrite(ContextBoundary::enter);
    }

    Mono<WriteResult> run(Flux<GpuTable> tables, Scope scope, ReadSet reads) {
        return WriteJob.run(spec(), Internals.claim(tables), scope, reads)
                .map(commit -> new WriteResult(keys, commit))
                .contextWrite(ContextBoundary::enter);
    }

    WriteSpec spec() {
        return new WriteSpec(
                root,
                keys,
                WriteSpec.Mode.valueOf(mode.name()),
                format(compression),
                new FolderTarget(JournalProtocol.INSTANCE),
                maxFileSize,
                maxFileRows,
                maxOpenFiles,
                storages,
                streamId,
                writeId);
    }

    S storages(Function<String, Storage> byLocation) {
        return with(copy -> copy.storages = byLocation);
    }

    S withGzip() {
        return with(copy -> copy.gzip = true);
    }

    TextCodec textCodec(Compression codec) {
        TextCodec chosen = isZstd(codec) ? TextCodec.ZSTD : TextCodec.NONE;
        return gzip ? TextCodec.GZIP : chosen;
    }

    /** For the formats that otherwise have no codec. */
    static boolean isZstd(Compression codec) {
        return switch (codec) {
            case AUTO, NONE -> false;
            case ZSTD -> true;
            case SNAPPY -> throw new IllegalArgumentException("Only Parquet can be written with Snappy. Choose Zstd.");
        };
    }

    private S with(Consumer<FileSink<S>> change) {
        S copy = copy();
        change.accept(copy);
        return copy;
    }

    @Override
    public String toString() {
        return root;
    }
}
