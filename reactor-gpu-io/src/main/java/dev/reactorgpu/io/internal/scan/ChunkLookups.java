package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.decode.DictionaryPage;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.filter.RowFilter;
import dev.reactorgpu.io.internal.format.BloomFilter;
import dev.reactorgpu.io.internal.format.FileInput;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.PageLocations;
import dev.reactorgpu.io.internal.format.PageStatistics;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Puts the tests of one column to the bloom filter, the dictionary and the page index of its chunk. Each {@code suits} method
 * needs only the footer. Each {@code ask} method reads, and throws {@link Malformed} at damage before it concludes anything.
 */
final class ChunkLookups {
    /** With more values, a usual filter nearly always has a false positive. */
    private static final int MOST_BLOOM_VALUES = 256;
    /** Decoding and testing a byte of a dictionary takes about as long as scanning this many. */
    private static final int DICTIONARY_BYTE_COST = 2;
    /** The same for the limits of one page. */
    private static final long PAGE_COST = 256;

    private final Engine engine;
    private final RowGroupRead rowGroup;
    private final Binding column;
    private final Bounds bounds;
    private final List<RowFilter.ColumnTest> tests;
    private final Set<RowFilter.ColumnTest> refuted;
    private final ColumnMetaData chunk;
    private final FileInput file;
    private long cost;

    /** @param refuted the tests that no row of the row group passes, to which this adds */
    ChunkLookups(
            Engine engine,
            RowGroupRead rowGroup,
            Binding column,
            Bounds bounds,
            List<RowFilter.ColumnTest> tests,
            Set<RowFilter.ColumnTest> refuted) {
        this.engine = engine;
        this.rowGroup = rowGroup;
        this.column = column;
        this.bounds = bounds;
        this.tests = tests;
        this.refuted = refuted;
        chunk = rowGroup.footer().chunk(rowGroup.metadata(), column.node());
        FileInput counted = rowGroup.input(engine);
        file = new FileInput(counted.storage(), counted.footer(), bytes -> {
            counted.onBytesRead().accept(bytes);
            cost += Math.max(bytes, counted.requestBytes());
        });
    }

    String name() {
        return column.target().getName();
    }

    /** What the look-ups have taken so far, in bytes of a scan. */
    long cost() {
        return cost;
    }

    private List<RowFilter.ColumnTest> open(Predicate<RowFilter.ColumnTest> suitable) {
        return tests.stream()
                .filter(test -> !refuted.contains(test) && test.mayReject(bounds) && suitable.test(test))
                .toList();
    }

    boolean suitsBloomFilter() {
        return BloomFilter.isIn(chunk)
                && !open(test -> !soughtBytes(test).isEmpty()).isEmpty();
    }

    private List<byte[]> soughtBytes(RowFilter.ColumnTest test) {
        List<Object> literals = test.soughtValues();
        List<List<byte[]>> spellings = literals.size() > MOST_BLOOM_VALUES
                ? List.of()
                : literals.stream()
                        .map(value -> PlainLiterals.of(column, value))
                        .toList();
        return spellings.stream().anyMatch(List::isEmpty)
                ? List.of()
                : spellings.stream().flatMap(List::stream).toList();
    }

    /** The chunk's own limits are asked for too. A filter that lacks them is damaged, or hashes other bytes than it should. */
    void askBloomFilter() {
        StoredLimits limits =
                chunk.statistics == null ? null : StoredLimits.of(file.footer(), column.node(), chunk.statistics);
        List<byte[]> present = limits == null ? List.of() : limits.actualValues(column.node(), chunk.statistics);
        List<RowFilter.ColumnTest> asked = open(test -> true);
        List<List<byte[]>> sought = asked.stream().map(this::soughtBytes).toList();
        BitSet found = BloomFilter.mayContain(
                file,
                chunk,
                Stream.concat(present.stream(), sought.stream().flatMap(List::stream))
                        .toList());
        Malformed.unless(found.nextClearBit(0) >= present.size(), "a bloom filter lacks a value of its chunk");
        for (int i = 0, from = present.size(); i < asked.size(); i++) {
            int to = from + sought.get(i).size();
            if (to > from && found.get(from, to).isEmpty()) {
                refuted.add(asked.get(i));
            }
            from = to;
        }
    }

    boolean suitsDictionary() {
        return DictionaryPage.mayCoverChunk(file, chunk)
                && !open(this::needsValues).isEmpty();
    }

    /** The limits answer a test for a range as well as the dictionary would. */
    private boolean needsValues(RowFilter.ColumnTest test) {
        return test instanceof RowFilter.BoundValueTest
                || !test.soughtValues().isEmpty()
                || (bounds.limits() == null && !(test instanceof RowFilter.BoundNullTest));
    }

    void askDictionary() {
        try (HostColumn values = readDictionary()) {
            if (values == null) {
                return;
            }
            cost += DICTIONARY_BYTE_COST * values.bytes();
            List<RowFilter.ColumnTest> failed =
                    open(test -> needsValues(test) && !test.mayMatchAnyOf(values, bounds.mayBeNull()));
            if (!failed.isEmpty() && DictionaryPage.coversChunk(file, chunk)) {
                refuted.addAll(failed);
            }
        }
    }

    /** An entry that cannot be converted is an error only if a row that is read has it. */
    private @Nullable HostColumn readDictionary() {
        try {
            return DictionaryPage.read(file, chunk, column, engine.hostAllocator());
        } catch (DatasetException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new Malformed("a dictionary cannot be decoded", e);
        }
    }

    boolean suitsPageIndex() {
        return !isOnePage()
                && PageStatistics.isIn(file, rowGroup.metadata(), column.node())
                && !open(test -> bounds.mayBeNull() || !(test instanceof RowFilter.BoundValueTest))
                        .isEmpty();
    }

    /** Its index would only repeat the footer's statistics. */
    private boolean isOnePage() {
        return chunk.isSetStatistics() && Footer.dataPages(chunk).orElse(0) == 1;
    }

    /** Enters the rows that may pass, for each test that some page fails, and returns whether there is such a test. */
    boolean askPageIndex(IdentityHashMap<RowFilter.ColumnTest, RowRanges> candidates) {
        PageStatistics index = PageStatistics.read(file, rowGroup.metadata(), column.node());
        StoredLimits.checkPages(file.footer(), column.node(), chunk.statistics, index);
        PageLocations pages = index.locations();
        List<RowFilter.ColumnTest> asked = open(test -> true);
        List<RowRanges> rows =
                Stream.generate(RowRanges::new).limit(asked.size()).toList();
        for (int page = 0; page < pages.size(); page++) {
            int from = pages.firstRow(page);
            int to = pages.endRow(page);
            try (Owned owned = new Owned()) {
                Bounds known = ChunkStatistics.bounds(
                        file.footer(), index.pages().get(page), to - from, column, engine.hostAllocator(), owned);
                for (int i = 0; i < asked.size(); i++) {
                    if (asked.get(i).mayMatch(name -> known)) {
                        rows.get(i).add(from, to);
                    }
                }
            }
        }
        cost += PAGE_COST * pages.size();
        int before = candidates.size();
        for (int i = 0; i < asked.size(); i++) {
            if (rows.get(i).rows() < rowGroup.metadata().num_rows) {
                candidates.put(asked.get(i), rows.get(i));
            }
        }
        return candidates.size() > before;
    }
}
