package dev.reactorgpu.io.internal.schema;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.dataset.CaseInsensitiveNames;
import dev.reactorgpu.io.internal.format.FieldIds;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.union.Widening;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Matches a file's columns with the wanted fields, by name or by field id. */
public final class ColumnBinder {
    private final String file;
    private final @Nullable String reference;
    private final String remedy;
    private final List<Field> dataset;

    private final @Nullable FieldIdMapping ids;

    private ColumnBinder(
            String file, @Nullable String reference, String remedy, List<Field> dataset, @Nullable FieldIdMapping ids) {
        this.ids = ids;
        this.dataset = dataset;
        this.file = file;
        this.reference = reference;
        this.remedy = remedy;
    }

    /** Allows no difference from the schema of {@code reference} but order, nullability and columns of the null type. */
    public static ColumnBinder strict(String file, String reference, String remedy) {
        return new ColumnBinder(file, reference, remedy, List.of(), null);
    }

    /** Fills gaps with nulls, widens, and ignores what is not wanted. Letter case counts only where it tells two of the dataset's columns apart. */
    public static ColumnBinder lenient(String file, List<Field> dataset) {
        return new ColumnBinder(file, null, "", dataset, null);
    }

    /** Widens and ignores as a lenient one does. The caller fills the columns that the file lacks, and a struct's fields get their defaults. */
    public static ColumnBinder byId(String file, FieldIdMapping ids) {
        return new ColumnBinder(file, null, "", List.of(), ids);
    }

    /** With {@code all}, a strict binder also refuses the file's other columns. */
    public List<Binding> bind(List<Field> wanted, List<ParquetField> columns, boolean all) {
        if (ids == null) {
            return bind(wanted, dataset, columns, all, "");
        } else if (ids.names().isEmpty() && columns.stream().allMatch(column -> FieldIds.of(column.field()) == null)) {
            throw new DatasetException(file + " has no field ids, and its table has no name mapping.");
        }
        return bindById(ids, wanted, columns, "");
    }

    private List<Binding> bindById(
            FieldIdMapping mapping, List<Field> wanted, List<ParquetField> nodes, String parent) {
        List<Binding> bindings = new ArrayList<>();
        for (Field field : wanted) {
            ParquetField source = mapping.find(field, nodes);
            byte[] value = mapping.defaultOf(field);
            String path = parent + field.getName();
            bindings.add(
                    source == null && (parent.isEmpty() || value != null)
                            ? new Binding(path, field, null, List.of(), value, false)
                            : bind(field, source, path));
        }
        return bindings;
    }

    /** The parts of a list or a map have fixed names. */
    private List<Binding> bindChildren(Field target, ParquetField source, String path) {
        boolean isStruct = target.getType() instanceof ArrowType.Struct && FieldIds.of(target) != null;
        return ids != null && isStruct
                ? bindById(ids, target.getChildren(), source.children(), path + ".")
                : bind(target.getChildren(), target.getChildren(), source.children(), true, path + ".");
    }

    private List<Binding> bind(
            List<Field> wanted, List<Field> siblings, List<ParquetField> nodes, boolean all, String parent) {
        Map<String, ParquetField> unused = new LinkedHashMap<>();
        nodes.forEach(node -> unused.put(node.field().getName(), node));
        List<Binding> bindings = new ArrayList<>();
        for (Field field : wanted) {
            ParquetField source = unused.remove(field.getName());
            String path = parent + field.getName();
            bindings.add(bind(
                    field,
                    source == null && reference == null ? inAnotherCase(field, siblings, nodes, path) : source,
                    path));
        }
        if (reference != null && all && !unused.isEmpty()) {
            throw failure(parent + unused.keySet().iterator().next(), "is in " + file + " but not in " + reference);
        }
        return bindings;
    }

    private @Nullable ParquetField inAnotherCase(
            Field field, List<Field> siblings, List<ParquetField> nodes, String path) {
        String folded = CaseInsensitiveNames.fold(field.getName());
        Predicate<Field> alike =
                other -> CaseInsensitiveNames.fold(other.getName()).equals(folded);
        List<ParquetField> found =
                nodes.stream().filter(node -> alike.test(node.field())).toList();
        if (found.isEmpty() || siblings.stream().filter(alike).count() > 1) {
            return null;
        } else if (found.size() > 1) {
            throw failure(
                    path,
                    "could be any of "
                            + found.stream().map(node -> node.field().getName()).toList() + " in " + file);
        }
        return found.get(0);
    }

    private Binding bind(Field target, @Nullable ParquetField source, String path) {
        if (source != null && source.isLeaf() && source.leaf().refusal() != null) {
            throw new DatasetException("Column \"" + path + "\" of " + file + " is "
                    + source.leaf().refusal() + ", which tables cannot carry. Select the other columns.");
        }
        boolean onlyNulls = source != null
                && source.field().getType() instanceof ArrowType.Null
                && (reference == null || (target.isNullable() && !(target.getType() instanceof ArrowType.Null)));
        if (source == null || onlyNulls) {
            if (reference != null && source == null) {
                throw failure(path, "is in " + reference + " but not in " + file);
            } else if (!target.isNullable()) {
                throw failure(path, "is declared as not nullable, but is not in " + file);
            }
            return new Binding(path, target, null, List.of());
        }
        ArrowType stored = UtcTimestamps.typeBeside(source.field(), target);
        ArrowType widened = reference == null ? Widening.common(target.getType(), stored) : stored;
        if (widened == null || !Widening.isSame(widened, target.getType())) {
            throw failure(
                    path,
                    "is " + Types.describe(source.field()) + " in " + file + " but " + Types.describe(target) + " in "
                            + (ids != null ? "its table" : reference == null ? "the declared schema" : reference));
        }
        Binding binding = new Binding(path, target, source, bindChildren(target, source, path));
        if (binding.leaves().findAny().isEmpty()) {
            return anyLeaf(binding);
        }
        return binding;
    }

    /** Only a column of values can tell where its parents are null and how long they are. */
    private Binding anyLeaf(Binding binding) {
        List<Binding> children = new ArrayList<>(binding.children());
        for (int i = 0; i < children.size(); i++) {
            Binding child = children.get(i);
            ParquetField standIn = ids == null ? namesake(child, binding.node()) : unusedLeaf(binding.node());
            if (standIn != null) {
                // The child has the type of nulls here, so none of its values is ever read.
                children.set(
                        i,
                        new Binding(
                                child.path(), child.target(), standIn, List.of(), child.defaultValue(), ids != null));
                return new Binding(binding.path(), binding.target(), binding.source(), children);
            }
        }
        throw failure(binding.path(), "has none of the wanted fields in " + file);
    }

    private static @Nullable ParquetField namesake(Binding child, ParquetField parent) {
        int index = Types.find(
                ParquetField.fields(parent.children()), child.target().getName());
        return index < 0 ? null : parent.children().get(index);
    }

    /** One of the fields that the table has dropped, as if it had only nulls. */
    private static @Nullable ParquetField unusedLeaf(ParquetField parent) {
        return parent.leaves()
                .findFirst()
                .map(leaf -> new ParquetField(
                        Field.nullable(leaf.field().getName(), ArrowType.Null.INSTANCE),
                        leaf.definition(),
                        leaf.repetition(),
                        List.of(),
                        leaf.leaf()))
                .orElse(null);
    }

    private DatasetException failure(String path, String problem) {
        return new DatasetException(("Column \"" + path + "\" " + problem + ". " + remedy).strip());
    }
}
