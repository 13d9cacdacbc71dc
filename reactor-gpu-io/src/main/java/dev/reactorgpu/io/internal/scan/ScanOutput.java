package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNullElseGet;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.dataset.InputFile;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Turns decoded columns into the source's table: it adds the constant columns and row ids, filters, and drops what only that needed. */
final class ScanOutput {
    private ScanOutput() {}

    /** Consecutive rows of a batch that come from one row group, after {@code before} of its selected rows. */
    record Span(RowGroupRead rowGroup, int rows, long before) {}

    /** Borrows {@code stored}. What it makes on the way lives until the step ends. */
    static TableHandle emit(ParquetScan scan, Batch stored, List<Span> spans, StepContext step) {
        Backend backend = step.backend();
        FileLayout layout = spans.get(0).rowGroup().layout();
        Batch all = stored;
        if (!layout.constants().isEmpty()) {
            all = step.temporary(backend.beside(stored, step.temporary(constants(layout, spans, step))));
        }
        int[] order = layout.order();
        int positions = scan.positionColumn();
        if (positions >= 0) {
            all = step.temporary(
                    backend.beside(all, step.temporary(rowNumbers(spans, RowGroupRead::firstRow, backend))));
            order = order.clone();
            order[positions] = order.length;
        }
        Batch read = step.temporary(backend.select(all, order));
        Batch output = backend.select(
                read, IntStream.range(0, scan.schema().getFields().size()).toArray());
        RowIds ids = scan.rowIds();
        if (ids != null) {
            output = backend.beside(step.temporary(output), step.temporary(ids.of(spans, backend)));
        }
        if (!scan.dataset().spec().filter().isAlways()) {
            output = backend.take(step.temporary(output), matchingRows(scan, read, step));
        }
        return step.emit(output, ids == null ? scan.schema() : RowIds.after(scan.schema()));
    }

    /** One int64 column with each row's number in its row group, plus what that group begins with. The caller owns it. */
    static Batch rowNumbers(List<Span> spans, ToLongFunction<RowGroupRead> first, Backend backend) {
        LongStream.Builder firsts = LongStream.builder();
        IntStream.Builder counts = IntStream.builder();
        for (Span span : spans) {
            long base = first.applyAsLong(span.rowGroup());
            RowRanges selected = requireNonNullElseGet(
                    span.rowGroup().selection(),
                    () -> RowRanges.of(0, (int) span.rowGroup().rows()));
            long skip = span.before();
            int left = span.rows();
            for (int i = 0; left > 0; i++) {
                int length = selected.to(i) - selected.from(i);
                if (skip < length) {
                    int count = (int) Math.min(left, length - skip);
                    firsts.add(base + selected.from(i) + skip);
                    counts.add(count);
                    left -= count;
                }
                skip = Math.max(0, skip - length);
            }
        }
        return backend.sequences(firsts.build().toArray(), counts.build().toArray());
    }

    private static Batch constants(FileLayout layout, List<Span> spans, StepContext step) {
        List<Field> fields = layout.constants();
        try (TableBuilder builder = new TableBuilder(fields, step.engine().hostAllocator())) {
            for (Span span : spans) {
                InputFile file = span.rowGroup().file();
                for (int i = 0; i < fields.size(); i++) {
                    file.appendConstant(fields.get(i), builder.column(i));
                }
            }
            try (HostTable values = builder.build(spans.size())) {
                Batch once = step.temporary(step.backend().upload(values, new Schema(fields)));
                return step.backend()
                        .repeat(once, spans.stream().mapToInt(Span::rows).toArray());
            }
        }
    }

    /** Only the filter's columns come to the host, where one implementation serves rows and statistics alike. */
    private static RowRanges matchingRows(ParquetScan scan, Batch read, StepContext step) {
        List<String> names = scan.dataset().spec().filter().columns().toList();
        int[] columns = names.stream()
                .mapToInt(name -> Types.indexOf(scan.readSchema(), name))
                .toArray();
        Batch operands = step.temporary(step.backend().select(read, columns));
        try (HostTable host = step.backend()
                .download(operands, Types.select(scan.readSchema(), columns), step.engine()::transferBuffer)) {
            IntPredicate test = scan.dataset().filter().on(name -> host.column(names.indexOf(name)));
            RowRanges rows = new RowRanges();
            for (int row = 0; row < host.rows(); row++) {
                if (test.test(row)) {
                    rows.add(row, row + 1);
                }
            }
            return rows;
        }
    }
}
