package dev.reactorgpu.io.internal.format;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/**
 * The one table of what writers are known to get wrong. A footer loses its untrue statistics as it is read, so nothing else
 * needs to doubt them.
 */
public final class WriterFaults {
    private static final String NEVER = "999999";
    private static final Pattern CREATED_BY = Pattern.compile("(\\S*)(?:.*? version (\\S+))?.*", Pattern.DOTALL);

    private enum Defect {
        LIMITS,
        NULL_COUNT,
        /** The count can be too high, so only a count of all values misleads. */
        HIGH_NULL_COUNT,
        /** Compressed version 2 pages say that they are not. */
        UNMARKED_COMPRESSION,
        /** A page's first value takes its prefix from the page before. */
        CARRIED_PREFIX
    }

    private record KnownDefect(String writer, String fixedIn, Defect fault, Predicate<ParquetField> columns) {}

    /** Until Arrow 4, its writer called itself parquet-cpp 1.5.1. Polars gives no version. */
    private static final List<KnownDefect> TABLE = List.of(
            // PARQUET-251: the limits' buffers were reused. Files that name no writer are from that time.
            new KnownDefect("parquet-mr", "1.8.0", Defect.LIMITS, WriterFaults::isBytes),
            new KnownDefect("", NEVER, Defect.LIMITS, WriterFaults::isBytes),
            // PARQUET-686: everything was compared as signed. PARQUET-1246 and PARQUET-1225: a NaN spoiled the limits.
            new KnownDefect(
                    "parquet-mr", "1.10.0", Defect.LIMITS, leaf -> isBytes(leaf) || isUnsigned(leaf) || isFloat(leaf)),
            new KnownDefect("parquet-cpp", "1.3.0", Defect.LIMITS, WriterFaults::isUnsigned),
            new KnownDefect("parquet-cpp", "1.4.1", Defect.LIMITS, WriterFaults::isFloat),
            // PARQUET-1655: decimals were compared wrongly. Arrow issues 15042 and 34106: dictionary arrays were looked
            // at in part.
            new KnownDefect("parquet-cpp", NEVER, Defect.LIMITS, WriterFaults::isBytes),
            new KnownDefect("parquet-cpp-arrow", "4.0.0", Defect.LIMITS, WriterFaults::isBytes),
            new KnownDefect("parquet-cpp-arrow", "12.0.0", Defect.LIMITS, WriterFaults::isVariableBytes),
            new KnownDefect("parquet-cpp-arrow", "12.0.0", Defect.NULL_COUNT, WriterFaults::isVariableBytes),
            // ARROW-12513 and PARQUET-2067: the nulls of dictionary arrays and of enclosing lists were not counted.
            new KnownDefect("parquet-cpp", NEVER, Defect.NULL_COUNT, leaf -> true),
            new KnownDefect("parquet-cpp-arrow", "6.0.0", Defect.NULL_COUNT, leaf -> true),
            // PARQUET-246
            new KnownDefect("parquet-mr", "1.8.0", Defect.CARRIED_PREFIX, WriterFaults::isBytes),
            new KnownDefect("", NEVER, Defect.CARRIED_PREFIX, WriterFaults::isBytes),
            // ARROW-10353
            new KnownDefect("parquet-cpp", "2.0.0", Defect.UNMARKED_COMPRESSION, leaf -> true),
            // Seen in 1.44: the pages' limits are merged in the physical type's order, and a page with a NaN is left
            // out.
            new KnownDefect(
                    "Polars",
                    NEVER,
                    Defect.LIMITS,
                    leaf -> leaf.leaf().type() == Type.FIXED_LEN_BYTE_ARRAY || isUnsigned(leaf) || isFloat(leaf)),
            // Seen in 1.44: each page of a dictionary adds the whole chunk's nulls.
            new KnownDefect("Polars", NEVER, Defect.HIGH_NULL_COUNT, leaf -> true),
            // hyparquet-writer issue 38
            new KnownDefect(
                    "hyparquet", NEVER, Defect.LIMITS, leaf -> leaf.field().getType() instanceof ArrowType.Decimal));

    private final List<KnownDefect> entries;

    WriterFaults(FileMetaData metadata) {
        Matcher createdBy = CREATED_BY.matcher(metadata.isSetCreated_by() ? metadata.created_by.strip() : "");
        String writer = createdBy.matches() ? createdBy.group(1) : "";
        Version version = Version.parse(Objects.requireNonNullElse(createdBy.group(2), ""));
        entries = TABLE.stream()
                .filter(entry -> entry.writer.equalsIgnoreCase(writer) && version.isBefore(entry.fixedIn))
                .toList();
    }

    boolean hidesCompression() {
        return entries.stream().anyMatch(entry -> entry.fault == Defect.UNMARKED_COMPRESSION);
    }

    /** Whether a page of the chunk may need the page before it, so that none can be left out. */
    public boolean chainsPages(ColumnMetaData chunk, ParquetField leaf) {
        return chunk.encodings.contains(Encoding.DELTA_BYTE_ARRAY)
                && entries.stream().anyMatch(entry -> entry.fault == Defect.CARRIED_PREFIX && entry.columns.test(leaf));
    }

    /** For the statistics of one page, which has this many values. */
    void removeUntrueStatistics(Statistics statistics, long values, ParquetField leaf) {
        for (KnownDefect entry : entries) {
            if (entry.columns.test(leaf)) {
                remove(entry.fault, statistics, values);
            }
        }
    }

    void removeUntrueStatistics(List<RowGroup> groups, List<ParquetField> columns) {
        for (KnownDefect entry : entries) {
            columns.stream().flatMap(ParquetField::leaves).filter(entry.columns).forEach(leaf -> {
                for (RowGroup group : groups) {
                    ColumnMetaData chunk = group.columns.get(leaf.leaf().index()).meta_data;
                    if (chunk != null && chunk.statistics != null) {
                        remove(entry.fault, chunk.statistics, chunk.num_values);
                    }
                }
            });
        }
    }

    private static void remove(Defect fault, Statistics statistics, long values) {
        if (fault == Defect.LIMITS) {
            statistics.unsetMin();
            statistics.unsetMax();
            statistics.unsetMin_value();
            statistics.unsetMax_value();
        } else if (fault == Defect.NULL_COUNT || (fault == Defect.HIGH_NULL_COUNT && statistics.null_count >= values)) {
            statistics.unsetNull_count();
        }
    }

    private static boolean isVariableBytes(ParquetField leaf) {
        return leaf.leaf().type() == Type.BYTE_ARRAY;
    }

    private static boolean isBytes(ParquetField leaf) {
        return isVariableBytes(leaf) || leaf.leaf().type() == Type.FIXED_LEN_BYTE_ARRAY;
    }

    private static boolean isUnsigned(ParquetField leaf) {
        return leaf.field().getType() instanceof ArrowType.Int integer && !integer.getIsSigned();
    }

    private static boolean isFloat(ParquetField leaf) {
        return leaf.field().getType() instanceof ArrowType.FloatingPoint;
    }
}
