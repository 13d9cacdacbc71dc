package dev.reactorgpu.io.internal.cudf;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.schema.Binding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.Type;

/**
 * Writes the footer that cuDF gets in place of the files' own. It has only the wanted columns, in the wanted order, with
 * plain names and standard lists, whose levels are those of the old layouts too. This class does not load cuDF.
 */
public final class CudfSchema {
    private CudfSchema() {}

    /** A row group, with a chunk for each leaf. */
    public record RowGroupChunks(long rows, List<ColumnMetaData> chunks) {}

    public static boolean canDecode(Binding leaf) {
        ParquetField.Leaf stored = leaf.node().leaf();
        return switch (leaf.target().getType().getTypeID()) {
            case Decimal -> Layout.of(leaf.target()).width() > 0 && stored.width() > 0 && stored.width() <= 16;
            case Null -> stored.type() == Type.INT32 && leaf.node().definition() > 0;
            default -> true;
        };
    }

    /**
     * Whether the column has required text inside a struct that may be null. cuDF 26.08 leaves the length of such a value
     * uninitialised where the struct is null, and then crashes (NVIDIA/cudf issue 23655).
     */
    public static boolean mishandlesNulls(Binding column) {
        return mishandlesNulls(column, 0);
    }

    /** {@code inList} is the definition level from which the nearest list has an element. */
    private static boolean mishandlesNulls(Binding binding, int inList) {
        ParquetField node = binding.node();
        Layout.Kind kind = Layout.of(binding.target()).kind();
        if (kind == Layout.Kind.BYTES) {
            return !node.field().isNullable() && node.definition() > inList;
        }
        int inner = kind == Layout.Kind.LIST ? node.definition() + 1 : inList;
        return binding.children().stream().anyMatch(child -> mishandlesNulls(child, inner));
    }

    /** Scratch for each value: its levels, the place of its text, or a form that cuDF makes on the way to its type. */
    public static int scratchBytes(Binding leaf) {
        ParquetField.Leaf stored = leaf.node().leaf();
        return switch (stored.type()) {
            case FIXED_LEN_BYTE_ARRAY -> 2 + Math.max(8, stored.width());
            case BYTE_ARRAY -> 8;
            default -> 2;
        };
    }

    static String name(int column) {
        return "c" + column;
    }

    /** For a file in which the chunks follow the magic, one after the other. */
    public static ByteBuffer footer(List<Binding> columns, List<RowGroupChunks> groups) {
        List<SchemaElement> schema =
                new ArrayList<>(List.of(new SchemaElement("schema").setNum_children(columns.size())));
        List<List<String>> paths = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            add(columns.get(i), List.of(name(i)), 0, schema, paths);
        }
        List<RowGroup> rowGroups = new ArrayList<>();
        long at = Footer.MAGIC_BYTES;
        for (RowGroupChunks group : groups) {
            List<ColumnChunk> chunks = new ArrayList<>();
            long bytes = 0;
            for (ColumnMetaData chunk : group.chunks()) {
                long firstDataPage =
                        Sizes.clamp(chunk.data_page_offset - Footer.start(chunk), 0, chunk.total_compressed_size);
                ColumnMetaData moved = new ColumnMetaData(
                        chunk.type,
                        chunk.encodings.stream().filter(Objects::nonNull).toList(),
                        paths.get(chunks.size()),
                        chunk.codec,
                        chunk.num_values,
                        chunk.total_uncompressed_size,
                        chunk.total_compressed_size,
                        at + firstDataPage);
                if (firstDataPage > 0) {
                    moved.setDictionary_page_offset(at);
                }
                chunks.add(new ColumnChunk(at).setMeta_data(moved));
                at += chunk.total_compressed_size;
                bytes += chunk.total_uncompressed_size;
            }
            rowGroups.add(new RowGroup(chunks, bytes, group.rows()));
        }
        return Footer.serialize(new FileMetaData(
                1, schema, groups.stream().mapToLong(RowGroupChunks::rows).sum(), rowGroups));
    }

    /** {@code outer} is the definition level that the enclosing groups account for. */
    private static void add(
            Binding binding, List<String> path, int outer, List<SchemaElement> schema, List<List<String>> paths) {
        ParquetField node = binding.node();
        SchemaElement element = new SchemaElement(path.get(path.size() - 1))
                .setRepetition_type(
                        node.definition() > outer ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED);
        schema.add(element);
        if (node.isLeaf()) {
            describe(element, binding);
            paths.add(path);
            return;
        }
        element.setNum_children(binding.children().size());
        if (Layout.of(binding.target()).kind() == Layout.Kind.LIST) {
            element.setConverted_type(ConvertedType.LIST).setLogicalType(LogicalType.LIST(new ListType()));
            schema.add(new SchemaElement("list")
                    .setRepetition_type(FieldRepetitionType.REPEATED)
                    .setNum_children(1));
            add(binding.children().get(0), below(path, "list", "element"), node.definition() + 1, schema, paths);
            return;
        }
        for (int i = 0; i < binding.children().size(); i++) {
            add(binding.children().get(i), below(path, name(i)), node.definition(), schema, paths);
        }
    }

    private static List<String> below(List<String> path, String... names) {
        return Stream.concat(path.stream(), Stream.of(names)).toList();
    }

    /** Times stay plain integers here, because the option that INT96 needs would change their unit. */
    private static void describe(SchemaElement element, Binding binding) {
        ParquetField.Leaf leaf = binding.node().leaf();
        ArrowType type = binding.target().getType();
        element.setType(leaf.type());
        if (leaf.type() == Type.FIXED_LEN_BYTE_ARRAY) {
            element.setType_length(leaf.width());
        }
        if (type instanceof ArrowType.Decimal decimal) {
            asDecimal(element, decimal.getPrecision(), decimal.getScale());
        } else if (type instanceof ArrowType.FloatingPoint && leaf.width() == 2) {
            // cuDF would make a list of two bytes of each float16. As a decimal it is one number, with its bytes
            // swapped.
            asDecimal(element, 4, 0);
        } else if (type instanceof ArrowType.Int integer) {
            element.setLogicalType(
                    LogicalType.INTEGER(new IntType((byte) integer.getBitWidth(), integer.getIsSigned())));
        } else if (type instanceof ArrowType.Date) {
            element.setLogicalType(LogicalType.DATE(new DateType()));
        } else if (leaf.type() == Type.BYTE_ARRAY) {
            element.setConverted_type(ConvertedType.UTF8).setLogicalType(LogicalType.STRING(new StringType()));
        }
    }

    private static void asDecimal(SchemaElement element, int precision, int scale) {
        element.setConverted_type(ConvertedType.DECIMAL)
                .setPrecision(precision)
                .setScale(scale)
                .setLogicalType(LogicalType.DECIMAL(new DecimalType(scale, precision)));
    }
}
