package dev.reactorgpu.io.internal.listing;

import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Documents and scripts beside a dataset's files. Any other name may be data, as Hive's and Trino's files have no extension.
 * So a CSV file among Parquet files stays an error, where skipping it could lose rows.
 */
public final class Sidecars {
    private static final Logger LOG = LoggerFactory.getLogger(Sidecars.class);
    private static final int THREADS = 16;
    private static final Pattern NAMES = Pattern.compile(
            "(readme|licen[cs]e|notice|copying|citation|changelog|manifest|(md5|sha\\d*)sums)(\\.\\w+)?|thumbs\\.db|desktop\\.ini",
            Pattern.CASE_INSENSITIVE);
    private static final Set<String> EXTENSIONS = Set.of(
            "md rst txt html pdf docx png jpg jpeg svg gif json yaml yml toml avsc log py ipynb sql sh crc md5 sha256 manifest metadata"
                    .split(" "));

    private Sidecars() {}

    /** Leaves out the files that have such a name and that the format does not recognise. It blocks. */
    public static List<StoredFile> without(Storage storage, FileFormat format, List<StoredFile> files) {
        List<StoredFile> suspects = files.stream()
                .filter(file -> hasSidecarName(file.name(), format))
                .toList();
        Set<StoredFile> sidecars = ConcurrentHashMap.newKeySet();
        Parallel.forEach(suspects, THREADS, file -> {
            if (!format.recognizes(storage, file)) {
                LOG.info("{} is not {}, and is left alone.", file.path(), format.displayName());
                sidecars.add(file);
            }
        });
        return sidecars.isEmpty()
                ? files
                : files.stream().filter(file -> !sidecars.contains(file)).toList();
    }

    /** Whether it is named like a README, a licence or a list of checksums, whatever its extension. */
    public static boolean hasDocumentName(String name) {
        return NAMES.matcher(name).matches();
    }

    private static boolean hasSidecarName(String name, FileFormat format) {
        int dot = name.lastIndexOf('.');
        String extension = dot < 0 ? "" : name.substring(dot + 1).toLowerCase(Locale.ROOT);
        return !extension.equals(format.extension()) && (EXTENSIONS.contains(extension) || hasDocumentName(name));
    }
}
