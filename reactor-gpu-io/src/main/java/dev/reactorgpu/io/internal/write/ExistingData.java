package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.KeyMetadata;
import dev.reactorgpu.io.internal.format.Node;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.hive.KeyText;
import dev.reactorgpu.io.internal.schema.Binder;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.schema.Widening;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The rules of the write modes, for the data files that the dataset already has. */
record ExistingData(WriteSpec spec, Storage storage, List<StoredFile> files) {
    private static final String REMEDY = "New files must have the dataset's schema.";

    void requireAllowed() {
        if (spec.mode() == WriteSpec.Mode.ERROR && !files.isEmpty()) {
            throw new DatasetException(
                    spec.root() + " already has data. Choose the mode append, overwrite or overwrite-partitions.");
        }
    }

    /** Whether old files stay beside the new ones, or may. */
    boolean isKept() {
        return !files.isEmpty() && spec.mode() != WriteSpec.Mode.OVERWRITE;
    }

    /** Allows nulls exactly where the dataset does, so that all its files keep one schema. */
    Schema adapt(Schema data) {
        return isKept()
                ? new Schema(adapt(
                        data.getFields(),
                        Node.fields(Footer.read(storage, files.get(0)).columns())))
                : data;
    }

    private static List<Field> adapt(List<Field> ours, List<Field> theirs) {
        return ours.stream()
                .map(field -> {
                    int index = Types.find(theirs, field.getName());
                    if (index < 0) {
                        return field;
                    }
                    Field other = theirs.get(index);
                    return new Field(
                            field.getName(),
                            Types.nullable(field, other.isNullable()).getFieldType(),
                            adapt(field.getChildren(), other.getChildren()));
                })
                .toList();
    }

    /** The files that a commit deletes. It refuses if those that stay conflict with the new ones. */
    List<StoredFile> replacedBy(@Nullable WritePlan plan, Collection<List<@Nullable String>> written) {
        requireAllowed();
        if (spec.mode() == WriteSpec.Mode.OVERWRITE) {
            return files;
        } else if (plan == null) {
            return List.of();
        }
        // Other writers escape names differently, so partitions are compared by their values.
        Set<List<@Nullable String>> values =
                spec.mode() == WriteSpec.Mode.OVERWRITE_PARTITIONS ? Set.copyOf(written) : Set.of();
        Map<Boolean, List<StoredFile>> byFate = new HashMap<>();
        Map<List<@Nullable String>, List<@Nullable String>> respelled = new HashMap<>();
        for (StoredFile file : files) {
            Map<String, @Nullable String> keys = HivePath.keys(spec.root(), file.path());
            if (!List.copyOf(keys.keySet()).equals(spec.keys())) {
                throw new DatasetException(file.path() + " is partitioned by " + keys.keySet() + ", but this write by "
                        + spec.keys() + ".");
            }
            List<@Nullable String> ours =
                    respelled.computeIfAbsent(new ArrayList<>(keys.values()), theirs -> respell(plan, theirs, file));
            byFate.computeIfAbsent(values.contains(ours), fate -> new ArrayList<>())
                    .add(file);
        }
        byFate.getOrDefault(false, List.of()).stream().findFirst().ifPresent(kept -> requireSameSchema(plan, kept));
        return byFate.getOrDefault(true, List.of());
    }

    /** Also checks that the old folders are values of the new keys' types. */
    private static List<@Nullable String> respell(WritePlan plan, List<@Nullable String> values, StoredFile file) {
        List<@Nullable String> ours = new ArrayList<>();
        try (BufferAllocator allocator = Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE)) {
            for (int i = 0; i < values.size(); i++) {
                Field key = Types.nullable(plan.keys.getFields().get(i), true);
                try (ColumnBuilder builder = new ColumnBuilder(Layout.of(key), allocator)) {
                    KeyText.parse(key, values.get(i), builder, file.path());
                    try (HostColumn value = builder.build()) {
                        ours.add(KeyText.format(key, value, 0));
                    }
                }
            }
        }
        return ours;
    }

    private void requireSameSchema(WritePlan plan, StoredFile kept) {
        Footer footer = Footer.read(storage, kept);
        List<Binding> bindings = Binder.strict(kept.path(), "the new data", REMEDY)
                .bind(plan.stored.getFields(), footer.columns(), true);
        List<Field> adapted = adapt(plan.stored.getFields(), Node.fields(footer.columns()));
        for (int i = 0; i < bindings.size(); i++) {
            if (!adapted.get(i).equals(bindings.get(i).target())) {
                throw new DatasetException("Column \"" + bindings.get(i).path() + "\" allows nulls in only one of "
                        + kept.path() + " and the new data. " + REMEDY);
            }
        }
        for (Field theirs : KeyMetadata.read(footer).keys()) {
            int index = Types.find(plan.keys.getFields(), theirs.getName());
            if (index >= 0
                    && !Widening.isSame(
                            theirs.getType(), plan.keys.getFields().get(index).getType())) {
                throw new DatasetException("Partition column \"" + theirs.getName() + "\" is " + Types.describe(theirs)
                        + " in " + kept.path() + " but "
                        + Types.describe(plan.keys.getFields().get(index)) + " in the new data. " + REMEDY);
            }
        }
    }
}
