package dev.reactorgpu.io.internal.format;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;

/**
 * A logical type that the Parquet structures on the class path do not know, as its bytes. Spark puts its own structures
 * before ours, and those of Spark 4.0 would drop VARIANT, GEOMETRY and GEOGRAPHY. To its superclass it is unset.
 */
@SuppressWarnings("serial") // Thrift serializes it as a part of its schema element, through write.
final class RawLogicalType extends LogicalType {
    final short id;
    private final byte[] bytes;

    private RawLogicalType(ByteBuffer stored) {
        id = Thrift.firstFieldId(stored);
        bytes = new byte[stored.remaining()];
        stored.get(stored.position(), bytes);
    }

    /** Parses any logical type. */
    static LogicalType parse(ByteBuffer stored) {
        LogicalType parsed = Thrift.read(new LogicalType(), stored.duplicate());
        return parsed.isSet() ? parsed : new RawLogicalType(stored);
    }

    /** Puts back the logical types that were dropped when {@code metadata} was parsed from {@code footer}. */
    static void restore(FileMetaData metadata, ByteBuffer footer) {
        if (metadata.schema.stream().noneMatch(RawLogicalType::wasDropped)) {
            return;
        }
        List<ByteBuffer> stored = Thrift.structs(Thrift.field(footer, FileMetaData._Fields.SCHEMA));
        for (int i = 0; i < stored.size(); i++) {
            SchemaElement element = metadata.schema.get(i);
            if (wasDropped(element)) {
                element.logicalType =
                        new RawLogicalType(Thrift.field(stored.get(i), SchemaElement._Fields.LOGICAL_TYPE));
            }
        }
    }

    private static boolean wasDropped(SchemaElement element) {
        return element.isSetLogicalType() && !element.logicalType.isSet();
    }

    /** The protocol must be the compact one, in which a struct's bytes do not depend on what surrounds it. */
    @Override
    public void write(TProtocol protocol) throws TException {
        protocol.getTransport().write(bytes);
    }
}
