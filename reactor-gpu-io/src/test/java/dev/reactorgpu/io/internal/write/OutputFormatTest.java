package dev.reactorgpu.io.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.dataset.DatasetLister;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.journal.JournalProtocol;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Partition folders, rotation, commits and listing, with a format that is not Parquet: a header, and then a number on each line. */
class OutputFormatTest {
    private static final String HEADER = "n\n";
    private static final Schema SCHEMA =
            Fields.schema(Fields.field("k", Fields.INT64), Fields.field("n", Fields.INT64));

    @TempDir
    Path folder;

    @Test
    void anotherFormatIsPartitionedRotatedOverwrittenAndListed() throws IOException {
        Files.writeString(folder.resolve("README.md"), "Numbers");
        write(10);
        write(1000);

        List<InputFile> files = new DatasetLister(
                        S3Settings.DEFAULTS, LinesFormat.INSTANCE, ReadSet.ListingListener.NONE)
                .list(List.of(folder.toString()), false);
        assertThat(files)
                .hasSizeGreaterThan(10)
                .allMatch(file -> file.stored().size() <= 300 && file.path().endsWith(".txt"));
        List<Long> numbers = new ArrayList<>();
        for (InputFile file : files) {
            List<String> lines = Files.readAllLines(Path.of(file.path()));
            assertThat(lines.get(0) + "\n").isEqualTo(HEADER);
            List<Long> inFile = lines.stream().skip(1).map(Long::valueOf).toList();
            assertThat(inFile).allMatch(n -> file.keys().equals(Map.of("k", Long.toString(n % 2))));
            numbers.addAll(inFile);
        }
        assertThat(numbers.stream().mapToLong(n -> n).sorted().toArray()).isEqualTo(Numbers.upTo(1000));
        assertThat(folder.resolve("README.md")).exists();
    }

    private void write(int count) {
        WriteSpec spec = new WriteSpec(
                folder.toString(),
                List.of("k"),
                WriteSpec.Mode.OVERWRITE,
                LinesFormat.INSTANCE,
                new FolderTarget(JournalProtocol.INSTANCE),
                300,
                Long.MAX_VALUE,
                4,
                S3Settings.DEFAULTS,
                "default",
                null);
        List<List<Object>> rows =
                LongStream.range(0, count).mapToObj(n -> Fields.row(n % 2, n)).toList();
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            WriteJob.run(spec, Internals.claim(rig.tables(SCHEMA, rows, 100)), new Scope(), spec.newReadSet())
                    .block();
        }
    }

    private record Lines(Partition partition, int rows, String text) implements EncodedRowGroup {}

    private enum LinesFormat implements FileFormat, OutputFormat<Lines> {
        INSTANCE;

        @Override
        public String displayName() {
            return "text";
        }

        @Override
        public String extension() {
            return "txt";
        }

        @Override
        public boolean recognizes(Storage storage, StoredFile file) {
            return false;
        }

        @Override
        public FileFormat fileFormat() {
            return this;
        }

        @Override
        public ExistingFile readExisting(Storage storage, StoredFile file) {
            throw new AssertionError("An overwrite keeps no file");
        }

        @Override
        public RowGroupEncoder<Lines> newEncoder(Engine engine, WriteSpec spec, WritePlan plan) {
            return new LinesEncoder(engine);
        }
    }

    private record LinesEncoder(Engine engine) implements RowGroupEncoder<Lines> {
        @Override
        public int leafCount() {
            return 1;
        }

        @Override
        public boolean prefersLargestRowGroups(long bytes, long rows) {
            return false;
        }

        @Override
        public Task<EncodedRowGroups<Lines>> encode(List<BucketBatch> batches, List<RowGroupPlan> groups) {
            return new HostTask<>() {
                @Override
                public Result<EncodedRowGroups<Lines>> run() {
                    return Result.of(new EncodedRowGroups<>(
                            groups.stream().map(group -> lines(batches, group)).toList(), new Owned()));
                }

                @Override
                public void close() {
                    Owned.closeAll(batches);
                }
            };
        }

        private Lines lines(List<BucketBatch> batches, RowGroupPlan group) {
            StringBuilder text = new StringBuilder();
            for (RowGroupPlan.BatchSlice slice : group.slices()) {
                try (HostTable table = batches.get(slice.batch()).table().copyToHost(engine::transferBuffer)) {
                    for (int row = slice.from(); row < slice.to(); row++) {
                        text.append(table.column(0).getLong(row)).append('\n');
                    }
                }
            }
            return new Lines(group.partition(), group.rows(), text.toString());
        }

        @Override
        public FileEncoder<Lines> newFile(WriteHeapBudget heap) {
            return new LinesFile();
        }
    }

    private static final class LinesFile implements FileEncoder<Lines> {
        @Override
        public long sizeWith(Lines group, long offset) {
            return Math.max(offset, HEADER.length()) + group.text().length();
        }

        @Override
        public boolean hasRoomFor(Lines group) {
            return true;
        }

        @Override
        public List<ByteBuffer> append(Lines group, long offset) {
            return List.of(UTF_8.encode((offset == 0 ? HEADER : "") + group.text()));
        }

        @Override
        public List<ByteBuffer> end(long offset) {
            return List.of();
        }

        @Override
        public void abandon() {}
    }
}
