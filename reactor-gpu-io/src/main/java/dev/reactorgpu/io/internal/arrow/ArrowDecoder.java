package dev.reactorgpu.io.internal.arrow;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.stream.BodyOptions;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.stream.TableDecoder;
import dev.reactorgpu.io.internal.stream.TooLargeException;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Makes a table of each record batch of a body. All that a batch grows by is counted against the limits before it is allocated. */
final class ArrowDecoder implements TableDecoder<ArrowFramer.Frame> {
    private static final String BODY = "the body";

    /** Matching columns by name takes the square of their number. */
    private static final int MOST_FIELDS = 20_000;

    private final Owned owned = new Owned();
    private final BodyOptions options;
    private final BufferAllocator allocator;
    private final LongConsumer total;
    private @Nullable Schema schema;
    private @Nullable BatchReader batches;
    private @Nullable IndexedFile file;
    private ArrowFramer.@Nullable Frame unread;
    private boolean hasEncodedColumns;

    ArrowDecoder(BodyOptions options, BufferAllocator allocator) {
        this.options = options;
        this.allocator = allocator;
        total = options.totalLimit().counter("Once it is decompressed and decoded, the body");
    }

    @Override
    public void accept(ArrowFramer.Frame frame) {
        unread = frame;
    }

    @Override
    public @Nullable HostTable next() {
        return blamingTheSender(() -> {
            while (true) {
                try (IpcFile.Frame message = nextMessage()) {
                    if (message == null) {
                        return null;
                    }
                    HostTable table = read(message, requireNonNull(batches));
                    if (table != null) {
                        return table;
                    }
                }
            }
        });
    }

    @Override
    public @Nullable Schema schema() {
        return schema;
    }

    /** The next dictionary or record batch that has arrived. */
    private IpcFile.@Nullable Frame nextMessage() {
        ArrowFramer.Frame frame = unread;
        unread = null;
        if (frame != null) {
            Message header = frame.header();
            if (header == null) {
                openFile(owned.add(join(frame.body())));
            } else if (batches == null) {
                start(ArrowChecks.readSchema(header));
            } else {
                return new IpcFile.Frame(header, join(frame.body()));
            }
        }
        return file == null ? null : file.next(allocator);
    }

    private ArrowBuf join(List<byte[]> chunks) {
        ArrowBuf all = Buffers.exact(
                allocator, chunks.stream().mapToLong(chunk -> chunk.length).sum());
        long at = 0;
        for (byte[] chunk : chunks) {
            all.setBytes(at, chunk);
            at += chunk.length;
        }
        return all;
    }

    private void openFile(ArrowBuf bytes) {
        file = owned.add(new IndexedFile(
                BODY,
                bytes.capacity(),
                ranges -> ranges.forEach(range -> bytes.getBytes(range.offset(), range.target()))));
        start(file.schema());
    }

    private void start(Schema sent) {
        List<Field> stored = sent.getFields();
        if (stored.stream().flatMap(StoredFields::flatten).count() > MOST_FIELDS) {
            throw new InvalidInputException("The Arrow schema has more than " + MOST_FIELDS + " columns and fields.");
        }
        schema = options.declared() != null ? options.declared() : StoredFields.asSent(stored);
        hasEncodedColumns = options.declared() != null
                || stored.stream()
                        .flatMap(StoredFields::flatten)
                        .anyMatch(field -> field.getDictionary() != null || StoredFields.hasViews(field));
        ColumnMapping mapping = new ColumnMapping(stored, schema.getFields(), schema.getFields());
        batches = owned.add(new BatchReader(BODY, stored, mapping, allocator));
    }

    /** Null for a dictionary. */
    private @Nullable HostTable read(IpcFile.Frame message, BatchReader reader) {
        LongConsumer growth = options.batchLimit()
                .counter("Once it is decompressed and decoded, a record batch")
                .andThen(isPlain(message.header()) ? bytes -> {} : total);
        try (StoredBatch batch = reader.read(message, growth)) {
            if (batch == null) {
                options.batchLimit().require("The sum of the dictionaries", reader.dictionaries.bytes());
                return null;
            }
            growth.accept((reader.mapping.gapBytes() - 1) * batch.rows());
            return reader.mapping.copy(batch, 0, batch.rows(), reader.dictionaries, allocator);
        }
    }

    /** Such a batch counts towards the body's limit only as it was sent. */
    private boolean isPlain(Message header) {
        return !hasEncodedColumns
                && header.headerType() == MessageHeader.RecordBatch
                && ((RecordBatch) header.header(new RecordBatch())).compression() == null;
    }

    /** Arrow reports damaged input with many kinds of exception. */
    private static @Nullable HostTable blamingTheSender(Supplier<@Nullable HostTable> reading) {
        try {
            return reading.get();
        } catch (InvalidInputException | TooLargeException | OutOfMemoryException e) {
            throw e;
        } catch (GpuException e) {
            throw new InvalidInputException(String.valueOf(e.getMessage()), e);
        } catch (RuntimeException e) {
            throw new InvalidInputException(
                    "The Arrow data is damaged: " + (e instanceof Malformed ? e.getMessage() : e) + ".", e);
        }
    }

    @Override
    public void close() {
        owned.close();
    }
}
