package dev.reactorgpu.io;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Describes files to read, of any format. It is immutable, and nothing is listed or read before a subscription. */
public sealed interface FileSource permits ParquetSource, SequentialSource {
    /** Reads only these columns, in this order. */
    FileSource select(String... names);

    FileSource select(List<String> names);

    /** Takes the columns of all files, with nulls in the gaps and types widened. It looks into every file before the first batch. */
    FileSource unionSchemas();

    /** Declares all columns, partition keys included. Other columns of the files are left out, and a location without files has no rows. */
    FileSource schema(Schema schema);

    /** Declares the type of one partition column, which is otherwise inferred from the folders' names. */
    FileSource partitionType(String column, ArrowType type);

    /** Emits tables as they are ready, instead of in the order of the files and their rows. */
    FileSource unordered();

    FileSource s3(S3Options options);

    /**
     * Each subscription lists and reads the files anew, and gets at least one table, if need be without rows. The
     * subscriber owns the tables, which arrive on a thread that may block.
     */
    Flux<GpuTable> read(GpuContext gpu);

    /** The schema that {@link #read} would emit, on a thread that may block. */
    Mono<Schema> schema();

    /** The total size of the files as they are stored, whatever is selected from them, on a thread that may block. */
    Mono<Long> byteSize();
}
