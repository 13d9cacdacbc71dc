package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.FileMetaData;
import reactor.core.publisher.Flux;

/** Writes and inspects datasets for tests. */
final class Datasets {
    private Datasets() {}

    /** Writes the rows as one file with this very name. */
    static Path put(Rig rig, Path file, Schema schema, List<List<Object>> rows) throws IOException {
        Path scratch = Files.createDirectories(file.getParent()).resolve(".scratch");
        WriteResult result = ParquetSink.to(scratch)
                .write(Flux.just(rig.table(schema, rows)))
                .block();
        Files.move(Path.of(result.files().get(0).path()), file, StandardCopyOption.REPLACE_EXISTING);
        Files.delete(scratch.resolve("_SUCCESS"));
        Files.delete(scratch);
        return file;
    }

    /** Files of consecutive numbers, with one row group each. */
    static Path numbers(Rig rig, Path folder, int files, int rowsInFile) {
        ParquetSink.to(folder)
                .maxFileRows(rowsInFile)
                .write(Numbers.tables(rig, files, rowsInFile))
                .block();
        return folder;
    }

    /** All files and folders, hidden ones too, as relative paths. */
    static List<String> entries(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.skip(1)
                    .map(path -> folder.relativize(path).toString())
                    .sorted()
                    .toList();
        }
    }

    static FileMetaData footer(String file) throws IOException {
        return Footer.parse(ByteBuffer.wrap(Files.readAllBytes(Path.of(file))).order(ByteOrder.LITTLE_ENDIAN));
    }

    static void editFooter(Path file, Consumer<FileMetaData> edit) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        FileMetaData metadata = Footer.parse(bytes);
        edit.accept(metadata);
        Files.write(file, Arrays.copyOf(bytes.array(), bytes.limit() - 8 - bytes.getInt(bytes.limit() - 8)));
        Files.write(file, Footer.serialize(metadata).array(), StandardOpenOption.APPEND);
    }

    /** The open descriptors of this process that point below the folder. */
    static List<Path> descriptorsIn(Path folder) throws IOException {
        List<Path> open = new ArrayList<>();
        if (Files.isDirectory(Path.of("/proc/self/fd"))) {
            try (DirectoryStream<Path> links = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
                for (Path link : links) {
                    try {
                        open.add(Files.readSymbolicLink(link));
                    } catch (NoSuchFileException closedMeanwhile) {
                        // Then it is not open.
                    }
                }
            }
        }
        return open.stream().filter(path -> path.startsWith(folder)).toList();
    }
}
