package dev.reactorgpu.iceberg.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.scan.PlannedFile;
import dev.reactorgpu.iceberg.internal.scan.PositionDeletes;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.io.internal.write.WriteJob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.OutputFileFactory;
import reactor.core.publisher.Flux;

/** Writes each data file's deleted positions: as a deletion vector from format version 3 on, and as a Parquet file of its own before. */
record DeleteFiles(SinkSettings settings, TableVersion base, Table table, Engine engine) {
    private static final int FILES_AT_ONCE = 8;
    private static final int POSITIONS_IN_TABLE = 1 << 17;

    /** Adds to each index what had been deleted before, and writes them. It blocks. */
    List<DeleteFile> write(Map<PlannedFile, PositionDeleteIndex> positions) {
        positions.forEach((planned, index) -> new PositionDeletes(
                        planned.file().location(), planned.positionDeletes(), base.storages())
                .addTo(index));
        return base.metadata().formatVersion() >= 3
                ? writeVectors(positions)
                : writeParquet(List.copyOf(positions.entrySet()));
    }

    private List<DeleteFile> writeVectors(Map<PlannedFile, PositionDeleteIndex> positions) {
        BaseDVFileWriter writer = new BaseDVFileWriter(
                OutputFileFactory.builderFor(table, 0, 0)
                        .format(FileFormat.PUFFIN)
                        .build(),
                path -> null);
        try (writer) {
            positions.forEach((planned, index) -> writer.delete(
                    planned.file().location(),
                    index,
                    specOf(planned.file()),
                    planned.file().partition()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return writer.result().deleteFiles();
    }

    private PartitionSpec specOf(DataFile file) {
        return base.metadata().spec(file.specId());
    }

    private List<DeleteFile> writeParquet(List<Map.Entry<PlannedFile, PositionDeleteIndex>> positions) {
        TableLayout layout = TableLayout.of(base, table, List.of())
                .with(DeleteSchemaUtil.pathPosSchema(), PartitionSpec.unpartitioned(), List.of());
        try (TableStaging own = new TableStaging(() -> layout, UUID.randomUUID().toString())) {
            own.open();
            // The user's limits are for data files.
            WriteHandle handle = TableTarget.handle(new SinkSettings(settings.table), layout, own.writer(), Map.of());
            List<List<StagedFiles.File>> staged = Parallel.map(
                    IntStream.range(0, positions.size()).boxed().toList(),
                    FILES_AT_ONCE,
                    i -> requireNonNull(WriteJob.stage(
                                            handle,
                                            i,
                                            false,
                                            rows(
                                                    positions.get(i).getKey().file(),
                                                    positions.get(i).getValue()),
                                            new Scope())
                                    .block())
                            .files());
            Iterator<TableStaging.Published> published = own.publish(
                            staged.stream().flatMap(List::stream).toList(), MetricsConfig.forPositionDelete())
                    .iterator();
            List<DeleteFile> files = new ArrayList<>();
            for (int i = 0; i < positions.size(); i++) {
                DataFile data = positions.get(i).getKey().file();
                staged.get(i).forEach(unused -> files.add(describe(published.next(), data)));
            }
            return files;
        }
    }

    /** Some readers find a delete file's data file by the bounds of its paths, which a footer may have cut short. */
    private DeleteFile describe(TableStaging.Published file, DataFile data) {
        Map<Integer, ByteBuffer> bounds =
                Map.of(MetadataColumns.DELETE_FILE_PATH.fieldId(), StandardCharsets.UTF_8.encode(data.location()));
        Metrics found = file.metrics();
        return FileMetadata.deleteFileBuilder(specOf(data))
                .ofPositionDeletes()
                .withPath(file.location())
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(file.staged().bytes())
                .withPartition(data.partition())
                .withReferencedDataFile(data.location())
                .withMetrics(new Metrics(
                        found.recordCount(),
                        found.columnSizes(),
                        found.valueCounts(),
                        found.nullValueCounts(),
                        null,
                        bounds,
                        bounds))
                .build();
    }

    private Flux<TableHandle> rows(DataFile file, PositionDeleteIndex index) {
        return Stages.source(engine, Stages.Options.named("deletes of " + base.name()), () -> from(0, file, index));
    }

    /** The table of the next positions, and then a task for the rest. */
    private HostTask<TableHandle> from(long first, DataFile file, PositionDeleteIndex index) {
        return () -> {
            Schema schema = PositionDeletes.SCHEMA;
            byte[] path = file.location().getBytes(StandardCharsets.UTF_8);
            try (TableBuilder rows = new TableBuilder(schema.getFields(), engine.hostAllocator())) {
                long next = first;
                for (;
                        next < file.recordCount() && rows.column(1).length() < POSITIONS_IN_TABLE;
                        next += POSITIONS_IN_TABLE) {
                    index.forEachInRange(next, next + POSITIONS_IN_TABLE, position -> {
                        rows.column(0).appendBytes(path, 0, path.length);
                        rows.column(1).appendLong(position);
                    });
                }
                TableHandle made =
                        engine.adopt(rows.build(rows.column(1).length()), schema, "deletes of " + base.name());
                return new Result<>(
                        List.of(made), next < file.recordCount() ? List.of(from(next, file, index)) : List.of());
            }
        };
    }
}
