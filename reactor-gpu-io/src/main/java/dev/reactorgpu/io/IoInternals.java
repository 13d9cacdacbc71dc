package dev.reactorgpu.io;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.compaction.Compaction;
import dev.reactorgpu.io.internal.filescan.FileScanSpec;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.scan.DatasetFooters;
import dev.reactorgpu.io.internal.scan.FolderGroups;
import dev.reactorgpu.io.internal.scan.ParquetDataset;
import dev.reactorgpu.io.internal.scan.ParquetScan;
import dev.reactorgpu.io.internal.scan.ParquetScanSpec;
import dev.reactorgpu.io.internal.scan.Split;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.write.Committed;
import dev.reactorgpu.io.internal.write.RollingWrite;
import dev.reactorgpu.io.internal.write.WriteSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What the planner and a cluster need of sources and sinks. It is not part of the API. */
public final class IoInternals {
    private IoInternals() {}

    /** Skips the folders and row groups that cannot match, but keeps all rows of the others. The columns need not be selected. */
    public static ParquetSource prune(ParquetSource source, ParquetFilter filter) {
        return source.prune(filter);
    }

    /** See {@link DatasetFooters#of}. */
    public static Mono<DatasetFooters> footers(ParquetSource source, int mostFiles) {
        return footers(source, mostFiles, false);
    }

    public static Mono<DatasetFooters> footers(ParquetSource source, int mostFiles, boolean cached) {
        return Mono.deferContextual(context ->
                source.inspect(spec -> DatasetFooters.of(spec, ReadSet.listenerIn(context), mostFiles, cached)));
    }

    /** See {@link DatasetFooters#ofSplit}. */
    public static Optional<DatasetFooters> footersOfSplit(ParquetSource source) {
        return DatasetFooters.ofSplit(source.spec());
    }

    /** A filter that only skips rows. See {@link Condition.ValueTest}. */
    public static ParquetFilter valueTest(String column, Predicate<HostColumn> anyMayMatch, boolean nullMayMatch) {
        return new ParquetFilter(new Condition.ValueTest(column, anyMayMatch, nullMayMatch));
    }

    /** As {@link ParquetSource#read}, for a plan. */
    public static Flux<TableHandle> read(Engine engine, ParquetSource source) {
        return ParquetScan.flux(engine, source.spec());
    }

    /** The files whose folders may match. It blocks, and lists them unless the source is {@link #reading} some already. */
    public static Split list(ParquetSource source) {
        ParquetScanSpec spec = source.spec();
        return (spec.split() == null ? ParquetDataset.describe(spec) : ParquetDataset.ofSplit(spec)).whole();
    }

    public static ParquetSource reading(ParquetSource source, Split split) {
        return source.reading(split);
    }

    /** See {@link FolderGroups#arrange}. */
    public static Optional<ParquetSource> groupedBy(ParquetSource source, List<String> keys) {
        return FolderGroups.arrange(source.spec(), keys).map(ParquetSource::of);
    }

    public static ParquetScanSpec spec(ParquetSource source) {
        return source.spec();
    }

    public static ParquetSource source(ParquetScanSpec spec) {
        return ParquetSource.of(spec);
    }

    public static FileScanSpec spec(SequentialSource<?> source) {
        return source.spec;
    }

    public static WriteSpec spec(FileSink<?> sink) {
        return sink.spec();
    }

    public static WriteResult result(List<String> keys, Committed commit) {
        return new WriteResult(keys, commit);
    }

    public static CompactionResult result(Compaction.Summary summary) {
        return new CompactionResult(summary);
    }

    /** Checks a list of column names that a user gave to a setting. */
    public static List<String> distinct(String setting, List<String> names) {
        return Names.distinct(setting, names);
    }

    public static S3Settings settings(S3Options options) {
        return options.settings;
    }

    /** Runs a rolling write as {@link FileSink#writeRolling} does. */
    public static Flux<Committed> writeRolling(WriteSpec spec, Flux<TableHandle> tables, CommitTrigger trigger) {
        return RollingWrite.run(spec, tables, trigger.limits, trigger.until);
    }

    public static Condition all(List<ParquetFilter> filters) {
        return new Condition.Junction(
                true, filters.stream().map(filter -> filter.condition).toList());
    }
}
