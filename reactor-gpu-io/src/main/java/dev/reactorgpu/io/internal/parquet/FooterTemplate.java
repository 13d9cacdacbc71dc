package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.KeyMetadata;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import dev.reactorgpu.io.internal.metadata.WrittenMetadata;
import dev.reactorgpu.io.internal.write.WritePlan;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;

/** What the footers of one write have in common: the schema and the key-value entries. Thread-safe. */
final class FooterTemplate {
    private static final String CREATED_BY = "reactor-gpu version 0.1.0";

    final List<SchemaWriter.LeafPath> leaves;
    /** The size of a file with no row groups, and room for counts to grow. */
    final int emptyFileBytes;

    final WrittenMetadata metadata;

    private final List<SchemaElement> elements;
    private final List<KeyValue> ownEntries;

    FooterTemplate(WritePlan plan) {
        this(
                plan,
                new KeyMetadata(
                        plan.keys.getFields(),
                        Arrays.stream(plan.keyColumns).boxed().toList()));
    }

    FooterTemplate(WritePlan plan, KeyMetadata keys) {
        List<Field> stored = plan.stored.getFields();
        SchemaWriter writer = new SchemaWriter(stored);
        leaves = writer.leaves();
        elements = writer.elements();
        ownEntries = keys.entries(stored);
        metadata = new WrittenMetadata(stored, plan.input.getFields());
        emptyFileBytes = Footer.MAGIC_BYTES + serialize(List.of()).remaining() + 16;
    }

    ByteBuffer serialize(List<RowGroup> groups) {
        return Footer.serialize(new FileMetaData(
                        1,
                        elements,
                        groups.stream().mapToLong(group -> group.num_rows).sum(),
                        groups)
                .setKey_value_metadata(Stream.concat(ownEntries.stream(), metadata.entries().stream())
                        .toList())
                .setCreated_by(CREATED_BY)
                .setColumn_orders(Collections.nCopies(leaves.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()))));
    }
}
