package dev.reactorgpu.iceberg.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.format.FieldIds;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.scan.LeafStatistics;
import dev.reactorgpu.ops.internal.expr.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** The column metrics of a manifest's entry, from the file's footer and as the table's properties ask for them. */
public final class FileMetrics {
    private final Map<Integer, Long> sizes = new HashMap<>();
    private final Map<Integer, Long> values = new HashMap<>();
    private final Map<Integer, Long> nulls = new HashMap<>();
    private final Map<Integer, Long> nans = new HashMap<>();
    private final Map<Integer, ByteBuffer> lower = new HashMap<>();
    private final Map<Integer, ByteBuffer> upper = new HashMap<>();

    private FileMetrics() {}

    /** The file must have field ids. */
    public static Metrics of(Footer footer, Schema schema, MetricsConfig config) {
        FileMetrics metrics = new FileMetrics();
        footer.columns().stream().flatMap(ParquetField::leaves).forEach(leaf -> {
            int id = requireNonNull(FieldIds.of(leaf.field()));
            metrics.add(id, schema.findType(id), LeafStatistics.of(footer, leaf), config.columnMode(id));
        });
        return new Metrics(
                footer.metadata().num_rows,
                metrics.sizes,
                metrics.values,
                metrics.nulls,
                metrics.nans,
                metrics.lower,
                metrics.upper);
    }

    private void add(int id, Type type, LeafStatistics statistics, MetricsModes.MetricsMode mode) {
        if (mode instanceof MetricsModes.None) {
            return;
        }
        sizes.put(id, statistics.bytes());
        // Iceberg defines the others only for fields that a row has once.
        if (statistics.leaf().repetition() > 0) {
            return;
        }
        values.put(id, statistics.values());
        if (statistics.nulls() >= 0) {
            nulls.put(id, statistics.nulls());
        }
        if (statistics.hasNoNan() && (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE)) {
            nans.put(id, 0L);
        }
        LeafStatistics.Limits limits = statistics.limits();
        if (limits != null && !(mode instanceof MetricsModes.Counts)) {
            int length = mode instanceof MetricsModes.Truncate truncate ? truncate.length() : Integer.MAX_VALUE;
            Object min = bound(type, limits.min(), length, false);
            Object max = bound(type, limits.max(), length, true);
            if (min != null && max != null) {
                lower.put(id, Conversions.toByteBuffer(type, min));
                upper.put(id, Conversions.toByteBuffer(type, max));
            }
        }
    }

    /** Null if there is none. A UUID gets none, since Iceberg's releases disagree on their order. */
    private static @Nullable Object bound(Type type, Object limit, int length, boolean isUpper) {
        return switch (type.typeId()) {
            case BOOLEAN -> ((BigInteger) limit).signum() != 0;
            case INTEGER, DATE -> ((BigInteger) limit).intValueExact();
            case LONG, TIME, TIMESTAMP, TIMESTAMP_NANO -> ((BigInteger) limit).longValueExact();
            case FLOAT -> ((Double) limit).floatValue();
            case DOUBLE -> limit;
            case DECIMAL -> new BigDecimal((BigInteger) limit, ((DecimalType) type).scale());
            case STRING -> {
                String text = new String((byte[]) limit, StandardCharsets.UTF_8);
                if (Values.mayBeGarbled(text)) {
                    yield null;
                }
                yield isUpper
                        ? UnicodeUtil.truncateStringMax(text, length)
                        : UnicodeUtil.truncateStringMin(text, length);
            }
            case BINARY -> {
                ByteBuffer bytes = ByteBuffer.wrap((byte[]) limit);
                yield isUpper
                        ? BinaryUtil.truncateBinaryMax(bytes, length)
                        : BinaryUtil.truncateBinaryMin(bytes, length);
            }
            case FIXED ->
                ((byte[]) limit).length == ((FixedType) type).length() && ((FixedType) type).length() <= length
                        ? ByteBuffer.wrap((byte[]) limit)
                        : null;
            default -> null;
        };
    }
}
