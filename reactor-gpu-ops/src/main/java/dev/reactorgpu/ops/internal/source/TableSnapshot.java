package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongToIntFunction;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** A source as one run of a plan sees it. */
public interface TableSnapshot {
    /** What a source can do beyond giving all its columns once. */
    enum Capability {
        /** It reads only the columns that a request names. */
        PROJECTION,
        /** It can be read several times, also at once. Otherwise the plan keeps its tables for the other scans. */
        REREAD
    }

    /** What a source makes of a condition. */
    enum Pushdown {
        NONE,
        /** It skips some of the rows that do not meet it, and the plan filters the rest. */
        INEXACT,
        /** It gives only the rows that meet it. */
        EXACT
    }

    /** What plans show for a scan of it. */
    String name();

    /** Names it at the start of an error's sentence. */
    String origin();

    Schema schema();

    TableStatistics statistics();

    Set<Capability> capabilities();

    Pushdown pushdown(ColumnPredicate condition);

    /** Emits any number of tables with the requested columns, in order. The subscriber owns them. */
    Flux<TableHandle> read(Engine engine, ScanRequest request);

    /**
     * Cuts the rows that a request may need into serialisable splits, which have them in order and which other processes can read.
     * It may block.
     *
     * @param count how many splits so many stored bytes should make
     */
    default List<TableSnapshot> split(ScanRequest request, LongToIntFunction count) {
        throw new GpuException(origin() + " cannot be read on a cluster.");
    }

    /** A split with what only the process that reads it can hold, such as footers. It may block. */
    default TableSnapshot openSplit() {
        return this;
    }

    /**
     * The same rows, if they can be read so that those with equal values of these columns follow each other. Its splits then keep
     * each such group whole. It may block.
     */
    default Optional<TableSnapshot> groupedBy(List<String> columns) {
        return Optional.empty();
    }

    /** Present if a scan can give ids of rows, and the rows can be read again by those. */
    default Optional<RowFetcher> fetcher() {
        return Optional.empty();
    }

    /** The context that its tables belong to already, if there is one. */
    default Optional<Engine> engine() {
        return Optional.empty();
    }
}
