package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Takes the messages that follow a schema, in their order. It keeps the dictionaries, and gives the record batches. */
final class BatchReader implements Resource {
    final ColumnMapping mapping;
    final Dictionaries dictionaries;
    private final String path;
    private final List<Field> physical;
    private final BufferAllocator allocator;

    BatchReader(String path, List<Field> stored, ColumnMapping mapping, BufferAllocator allocator) {
        this.path = path;
        this.mapping = mapping;
        this.allocator = allocator;
        physical = stored.stream().map(StoredFields::physical).toList();
        dictionaries = Dictionaries.empty(mapping.stored, allocator);
    }

    /**
     * Borrows the message, and gives null if it is a dictionary.
     *
     * @param growth see {@link StoredBatch#growth}
     */
    @Nullable
    StoredBatch read(IpcFile.Frame message, LongConsumer growth) {
        Message header = message.header();
        if (header.headerType() == MessageHeader.DictionaryBatch) {
            DictionaryBatch change = (DictionaryBatch) header.header(new DictionaryBatch());
            dictionaries.update(path, change, message.body(), growth, allocator);
            return null;
        }
        Malformed.unless(
                header.headerType() == MessageHeader.RecordBatch,
                "a message is neither a record batch nor a dictionary");
        RecordBatch layout = (RecordBatch) header.header(new RecordBatch());
        return new StoredBatch(path, layout, message.body(), physical, mapping.read, growth);
    }

    @Override
    public void close() {
        dictionaries.close();
    }
}
