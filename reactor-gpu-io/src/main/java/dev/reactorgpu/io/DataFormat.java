package dev.reactorgpu.io;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.arrow.ArrowFormat;
import dev.reactorgpu.io.internal.block.CsvOutputFormat;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.dataset.DatasetLister;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileScan;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.json.JsonFormat;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.listing.Sidecars;
import dev.reactorgpu.io.internal.parquet.ParquetFormat;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** The formats of files, for programs that learn theirs at run time. */
public enum DataFormat {
    PARQUET,
    CSV,
    JSONL,
    ARROW;

    /**
     * Tells the format of a file, a folder or a glob by the files' extensions, on a thread that may block. It is Parquet if any
     * file is. Files of two other formats are an error, but {@code .json} files beside others are taken
     * for metadata.
     */
    public static Mono<DataFormat> detect(String location, S3Options s3) {
        String normal = Locations.normalize(location);
        return PARQUET.names(normal)
                ? Mono.just(PARQUET)
                : FileScan.inspect(
                        () -> of(new DatasetLister(s3.settings, AnyFile.INSTANCE, ReadSet.ListingListener.NONE)
                                .list(List.of(normal), false)));
    }

    public FileSource source(String... locations) {
        return switch (this) {
            case PARQUET -> ParquetSource.of(locations);
            case CSV -> CsvSource.of(locations);
            case JSONL -> JsonSource.of(locations);
            case ARROW -> ArrowSource.of(locations);
        };
    }

    public FileSink<?> sink(String location) {
        return switch (this) {
            case PARQUET -> ParquetSink.to(location);
            case CSV -> CsvSink.to(location);
            case JSONL -> JsonSink.to(location);
            case ARROW -> ArrowSink.to(location);
        };
    }

    private boolean names(String path) {
        Set<String> extensions = switch (this) {
            case PARQUET -> Set.of(ParquetFormat.INSTANCE.extension());
            case CSV -> CsvOutputFormat.EXTENSIONS;
            case JSONL -> JsonFormat.EXTENSIONS;
            case ARROW -> ArrowFormat.EXTENSIONS;
        };
        return extensions.contains(FileStreams.extension(path));
    }

    private static DataFormat of(List<InputFile> files) {
        Storage storage = files.get(0).storage();
        Map<DataFormat, StoredFile> firsts = new EnumMap<>(DataFormat.class);
        List<StoredFile> json = new ArrayList<>();
        List<StoredFile> unnamed = new ArrayList<>();
        for (InputFile file : files) {
            DataFormat format = Stream.of(values())
                    .filter(each -> each.names(file.path()))
                    .findAny()
                    .orElse(null);
            if (format == null) {
                if (file.stored().size() > 0
                        && !Sidecars.hasDocumentName(file.stored().name())) {
                    unnamed.add(file.stored());
                }
            } else if (FileStreams.extension(file.path()).equals("json")) {
                json.add(file.stored());
            } else {
                firsts.putIfAbsent(format, file.stored());
            }
        }
        if (firsts.isEmpty() && !json.isEmpty()) {
            firsts.put(JSONL, json.get(0));
        }
        if (firsts.containsKey(PARQUET)) {
            return PARQUET;
        }
        // Hive's and Trino's Parquet files have no extension, and any file may have a wrong one.
        List<StoredFile> all = Sidecars.without(
                storage,
                ParquetFormat.INSTANCE,
                files.stream().map(InputFile::stored).toList());
        Optional<StoredFile> firstUnnamed =
                all.stream().filter(Set.copyOf(unnamed)::contains).findFirst();
        if (Stream.of(all.stream().limit(1), firstUnnamed.stream(), firsts.values().stream())
                .flatMap(some -> some)
                .distinct()
                .anyMatch(file -> isParquet(storage, file))) {
            return PARQUET;
        } else if (firsts.isEmpty()) {
            return parquetUnlessPlainlyNot(storage, firstUnnamed.map(List::of).orElse(unnamed));
        } else if (firsts.size() > 1) {
            List<String> paths = firsts.values().stream().map(StoredFile::path).toList();
            throw new DatasetException(paths.get(0) + " and " + paths.get(1)
                    + " have different formats. Choose the files of one with a glob.");
        }
        return firsts.keySet().iterator().next();
    }

    /** A CSV header can begin as Parquet does. */
    private static boolean isParquet(Storage storage, StoredFile file) {
        try {
            return ParquetFormat.INSTANCE.recognizes(storage, file) && Footer.read(storage, file) != null;
        } catch (DatasetException e) {
            return false;
        }
    }

    /** The Parquet source has the better message for a damaged file, and for a folder without data. */
    private static DataFormat parquetUnlessPlainlyNot(Storage storage, List<StoredFile> files) {
        if (files.isEmpty() || ParquetFormat.INSTANCE.recognizes(storage, files.get(0))) {
            return PARQUET;
        }
        throw new DatasetException(files.get(0).path()
                + " is not a Parquet file, and its extension tells no other format."
                + " Name the format with --input-format, or use its source.");
    }

    /** Lists as for Parquet, but leaves out no file. */
    private enum AnyFile implements FileFormat {
        INSTANCE;

        @Override
        public String displayName() {
            return ParquetFormat.INSTANCE.displayName();
        }

        @Override
        public String extension() {
            return ParquetFormat.INSTANCE.extension();
        }

        @Override
        public boolean recognizes(Storage storage, StoredFile file) {
            return true;
        }
    }
}
