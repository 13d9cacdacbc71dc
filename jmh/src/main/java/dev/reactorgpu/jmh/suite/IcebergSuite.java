package dev.reactorgpu.jmh.suite;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.iceberg.IcebergSource;
import dev.reactorgpu.iceberg.internal.type.IcebergSchemas;
import dev.reactorgpu.iceberg.internal.write.FileMetrics;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.internal.format.FieldIds;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.jmh.job.SqliteCatalog;
import dev.reactorgpu.ops.Frame;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/** Another suite's very files as Iceberg tables in a catalog on SQLite, from which deletion vectors may have removed some rows. */
final class IcebergSuite implements Suite {
    /** Multiples of it, modulo 2^32, spread evenly without a short period. */
    private static final long SCATTER = 2_654_435_761L;

    private static final long RANGE = 1L << 32;

    private final Suite plain;
    private final long deletedBelow;
    private @Nullable Catalog catalog;

    IcebergSuite(Suite plain, double deletedShare) {
        this.plain = plain;
        deletedBelow = (long) (deletedShare * RANGE);
    }

    @Override
    public String title() {
        return plain.title() + " from Iceberg";
    }

    @Override
    public Path root() {
        return plain.root();
    }

    @Override
    public List<String> tableNames() {
        return plain.tableNames();
    }

    @Override
    public boolean isComplete() {
        return catalog != null;
    }

    /** The metadata is made anew for each run. */
    @Override
    public void generate(Supplier<GpuContext> contexts) {
        if (!plain.isComplete()) {
            plain.generate(contexts);
        }
        Path warehouse = root().resolve(".iceberg");
        Folders.delete(warehouse);
        catalog = SqliteCatalog.in(warehouse);
        try {
            for (String name : tableNames()) {
                register(catalog, name);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void register(Catalog tables, String name) throws IOException {
        Path folder = root().resolve(name);
        Table table = tables.createTable(
                TableIdentifier.of("db", name),
                IcebergSchemas.of(
                        requireNonNull(ParquetSource.of(folder).schema().block())
                                .getFields(),
                        name),
                PartitionSpec.unpartitioned(),
                Map.of(TableProperties.FORMAT_VERSION, "3"));
        table.updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        List<DataFile> files = Folders.parquetFiles(folder).stream()
                .map(file -> describe(file, table))
                .toList();
        AppendFiles append = table.newAppend();
        files.forEach(append::appendFile);
        append.commit();

        BaseDVFileWriter vectors = new BaseDVFileWriter(
                OutputFileFactory.builderFor(table, 0, 0)
                        .format(FileFormat.PUFFIN)
                        .build(),
                path -> null);
        try (vectors) {
            files.forEach(file -> LongStream.range(0, file.recordCount())
                    .filter(position -> (position + 1) * SCATTER % RANGE < deletedBelow)
                    .forEach(position -> vectors.delete(file.location(), position, table.spec(), null)));
        }
        if (!vectors.result().deleteFiles().isEmpty()) {
            RowDelta delta = table.newRowDelta()
                    .validateFromSnapshot(table.currentSnapshot().snapshotId());
            vectors.result().deleteFiles().forEach(delta::addDeletes);
            delta.commit();
        }
    }

    /** With the metrics that the sink would give it. The suites' columns are flat. */
    private static DataFile describe(Path path, Table table) {
        Footer footer = Footer.read(
                new LocalStorage(),
                StoredFile.immutable(
                        path.toAbsolutePath().toString(), path.toFile().length()));
        Schema schema = table.schema();
        List<ParquetField> identified = footer.columns().stream()
                .map(column -> new ParquetField(
                        FieldIds.with(
                                column.field(),
                                schema.findField(column.field().getName()).fieldId()),
                        column.definition(),
                        column.repetition(),
                        List.of(),
                        column.leaf()))
                .toList();
        return DataFiles.builder(table.spec())
                .withPath(footer.file().path())
                .withFileSizeInBytes(footer.file().size())
                .withMetrics(FileMetrics.of(
                        new Footer(footer.file(), footer.metadata(), identified, footer.dataEnd(), footer.faults()),
                        schema,
                        MetricsConfig.forTable(table)))
                .build();
    }

    @Override
    public Frame scan(String table) {
        return IcebergSource.of(requireNonNull(catalog), TableIdentifier.of("db", table))
                .frame();
    }

    @Override
    public String rowsInDuckDb(String table) {
        return deletedBelow == 0
                ? plain.rowsInDuckDb(table)
                : "SELECT * EXCLUDE (file_row_number) FROM read_parquet(" + Sql.glob(root().resolve(table))
                        + ", file_row_number = true) WHERE (file_row_number + 1) * " + SCATTER + " % " + RANGE + " >= "
                        + deletedBelow;
    }

    @Override
    public int queryCount() {
        return plain.queryCount();
    }

    @Override
    public String label(int number) {
        return plain.label(number);
    }

    @Override
    public Query query(int number, Function<String, Frame> tables) {
        return plain.query(number, tables);
    }

    @Override
    public List<String> sql(int number) {
        return plain.sql(number);
    }
}
