package dev.reactorgpu.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;

/** Reads and writes a table with Iceberg's own generic readers and writers. */
record JavaPeer(Table table) {
    List<Record> records(IcebergGenerics.ScanBuilder scan) {
        try (CloseableIterable<Record> records = scan.build()) {
            return StreamSupport.stream(records.spliterator(), false).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<List<Object>> rows() {
        return rows(Expressions.alwaysTrue());
    }

    List<List<Object>> rows(Expression filter) {
        table.refresh();
        return Records.plain(table.schema(), records(IcebergGenerics.read(table).where(filter)));
    }

    List<FileScanTask> files() {
        table.refresh();
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().includeColumnStats().planFiles()) {
            return StreamSupport.stream(tasks.spliterator(), false)
                    .sorted(Comparator.<FileScanTask, Long>comparing(
                                    task -> task.file().dataSequenceNumber())
                            .thenComparing(task -> task.file().pos()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private OutputFile newFile() {
        return table.io().newOutputFile(table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet"));
    }

    /** Iceberg's own transforms give it. */
    PartitionKey partitionOf(Record record) {
        PartitionKey key = new PartitionKey(table.spec(), table.schema());
        key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(record));
        return key;
    }

    /** A file for each partition, with several row groups and pages if it has over 100 rows. */
    List<DataFile> write(List<Record> records) throws IOException {
        List<DataFile> files = new ArrayList<>();
        for (var partition : records.stream()
                .collect(Collectors.groupingBy(this::partitionOf, LinkedHashMap::new, Collectors.toList()))
                .entrySet()) {
            DataWriter<Record> writer = Parquet.writeData(newFile())
                    .forTable(table)
                    .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "1000")
                    .set(TableProperties.PARQUET_PAGE_ROW_LIMIT, "30")
                    .createWriterFunc(GenericParquetWriter::create)
                    .withPartition(partition.getKey())
                    .build();
            try (writer) {
                writer.write(partition.getValue());
            }
            files.add(writer.toDataFile());
        }
        return files;
    }

    void append(List<Record> records) throws IOException {
        AppendFiles append = table.newAppend();
        write(records).forEach(append::appendFile);
        append.commit();
    }

    /** Takes files of one partition. From format version 3 on it writes deletion vectors, and before that one file for all. */
    void deletePositions(List<FileScanTask> files, Function<FileScanTask, LongStream> positions) throws IOException {
        RowDelta delta = table.newRowDelta();
        FileScanTask first = files.get(0);
        if (TableUtil.formatVersion(table) >= 3) {
            BaseDVFileWriter writer = new BaseDVFileWriter(
                    OutputFileFactory.builderFor(table, 0, 0)
                            .format(FileFormat.PUFFIN)
                            .build(),
                    path -> null);
            try (writer) {
                for (FileScanTask task : files) {
                    List<DeleteFile> old = task.deletes().stream()
                            .filter(file -> file.content() == FileContent.POSITION_DELETES)
                            .toList();
                    if (!old.isEmpty()) {
                        writer.delete(
                                task.file().location(),
                                new BaseDeleteLoader(table.io()::newInputFile)
                                        .loadPositionDeletes(old, task.file().location()),
                                task.spec(),
                                task.partition());
                    }
                    old.stream().filter(ContentFileUtil::isFileScoped).forEach(delta::removeDeletes);
                    positions
                            .apply(task)
                            .forEach(position ->
                                    writer.delete(task.file().location(), position, task.spec(), task.partition()));
                }
            }
            writer.result().deleteFiles().forEach(delta::addDeletes);
        } else {
            PositionDeleteWriter<Record> writer = Parquet.writeDeletes(newFile())
                    .withSpec(first.spec())
                    .withPartition(first.partition())
                    .buildPositionWriter();
            try (writer) {
                files.forEach(task -> positions
                        .apply(task)
                        .forEach(position -> writer.write(
                                PositionDelete.<Record>create().set(task.file().location(), position))));
            }
            delta.addDeletes(writer.toDeleteFile());
        }
        delta.validateFromSnapshot(table.currentSnapshot().snapshotId()).commit();
    }

    /** Takes records with only the keys. */
    DeleteFile equalityDeletes(Schema keys, List<Record> records, PartitionSpec spec, StructLike partition)
            throws IOException {
        EqualityDeleteWriter<Record> writer = Parquet.writeDeletes(newFile())
                .rowSchema(keys)
                .equalityFieldIds(TypeUtil.indexById(keys.asStruct()).values().stream()
                        .filter(field -> field.type().isPrimitiveType())
                        .map(NestedField::fieldId)
                        .toList())
                .createWriterFunc(GenericParquetWriter::create)
                .withSpec(spec)
                .withPartition(partition)
                .buildEqualityWriter();
        try (writer) {
            writer.write(records);
        }
        return writer.toDeleteFile();
    }
}
