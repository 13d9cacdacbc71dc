package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.hive.KeyText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Turns the decoded columns of one file into the source's tables, by adding what its folders spell. */
final class FileOutput {
    private final InputFile file;
    private final Schema output;
    private final Runnable onTable;
    private final Schema stored;
    private final Schema keys;
    /** For each column of the output, its place among the stored columns and then the keys. */
    private final int[] order;

    FileOutput(InputFile file, Schema output, Predicate<String> isFromFolder, Runnable onTable) {
        this.file = file;
        this.output = output;
        this.onTable = onTable;
        List<Field> inFile = new ArrayList<>();
        List<Field> inFolder = new ArrayList<>();
        List<Field> fields = output.getFields();
        order = new int[fields.size()];
        for (int i = 0; i < order.length; i++) {
            boolean isKey = isFromFolder.test(fields.get(i).getName());
            order[i] = isKey ? ~inFolder.size() : inFile.size();
            (isKey ? inFolder : inFile).add(fields.get(i));
        }
        Arrays.setAll(order, i -> order[i] < 0 ? inFile.size() + ~order[i] : order[i]);
        stored = new Schema(inFile);
        keys = new Schema(inFolder);
    }

    /** Gives this, or one that takes from the folders the keys that only other files store. */
    FileOutput withKeysMissingFrom(PieceReader reader) {
        List<Field> fields = stored.getFields();
        Set<String> missing = IntStream.range(0, fields.size())
                .filter(reader::lacks)
                .mapToObj(i -> fields.get(i).getName())
                .filter(file.keys()::containsKey)
                .collect(Collectors.toSet());
        return missing.isEmpty()
                ? this
                : new FileOutput(
                        file,
                        output,
                        name -> missing.contains(name) || Types.find(keys.getFields(), name) >= 0,
                        onTable);
    }

    InputFile file() {
        return file;
    }

    /** The columns to take from the file. */
    Schema stored() {
        return stored;
    }

    /** The device bytes that the keys of so many rows take, at most. */
    long keyBytes(long rows) {
        return rows
                * keys.getFields().stream()
                        .mapToLong(key -> 2 * Long.BYTES
                                + String.valueOf(file.keys().get(key.getName())).length())
                        .sum();
    }

    /** Borrows the batch. */
    Result<TableHandle> emit(Batch decoded, StepContext step) {
        if (decoded.rows() == 0) {
            return Result.nothing();
        }
        Backend backend = step.backend();
        Batch all = keys.getFields().isEmpty()
                ? decoded
                : step.temporary(backend.beside(decoded, step.temporary(keyColumns(decoded.rows(), step))));
        TableHandle table = step.emit(backend.select(all, order), output);
        step.engine().counters().add(Counter.ROWS_READ, decoded.rows());
        onTable.run();
        return Result.of(table);
    }

    private Batch keyColumns(int rows, StepContext step) {
        List<Field> fields = keys.getFields();
        try (TableBuilder builder = new TableBuilder(fields, step.engine().hostAllocator())) {
            for (int i = 0; i < fields.size(); i++) {
                KeyText.parse(fields.get(i), file.keys().get(fields.get(i).getName()), builder.column(i), file.path());
            }
            try (HostTable values = builder.build(1)) {
                return step.backend().repeat(step.temporary(step.backend().upload(values, keys)), new int[] {rows});
            }
        }
    }
}
