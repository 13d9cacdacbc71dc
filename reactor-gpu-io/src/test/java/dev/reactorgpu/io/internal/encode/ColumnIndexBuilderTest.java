package dev.reactorgpu.io.internal.encode;

import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.io.internal.format.SchemaWriter;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.junit.jupiter.api.Test;

class ColumnIndexBuilderTest {
    /** The first and last characters of each length, and those beside the surrogates. */
    private static final int[] EDGES = {0, 'a', 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x10FFFF};

    private static ColumnIndex index(ArrowType type, byte[]... pageValues) {
        ColumnIndexBuilder builder = new ColumnIndexBuilder(
                new SchemaWriter(List.of(field("c", type))).leaves().get(0));
        for (byte[] value : pageValues) {
            builder.addPage(1, 0, new Limits(value, value));
        }
        return builder.build();
    }

    @Test
    void cutTextIsValidAndStillBoundsTheValue() throws CharacterCodingException {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            int[] characters = random.ints(random.nextInt(60), 0, EDGES.length)
                    .map(edge -> EDGES[edge])
                    .toArray();
            byte[] value = new String(characters, 0, characters.length).getBytes(UTF_8);
            ColumnIndex index = index(STRING, value);
            byte[] min = index.min_values.get(0).array();
            byte[] max = index.max_values.get(0).array();
            assertThat(Arrays.compareUnsigned(min, value)).isNotPositive();
            assertThat(Arrays.compareUnsigned(max, value)).isNotNegative();
            for (byte[] limit : List.of(min, max)) {
                assertThat(UTF_8.encode(UTF_8.newDecoder().decode(ByteBuffer.wrap(limit)))
                                .remaining())
                        .isLessThanOrEqualTo(64);
            }
        }
    }

    @Test
    void aMaximumThatCannotBeRaisedIsKeptWholeOrLeavesNoIndex() {
        byte[] highest = new byte[Limits.LONGEST + 1];
        Arrays.fill(highest, (byte) 0xFF);
        assertThat(index(ArrowType.Binary.INSTANCE, highest)).isNull();
        assertThat(index(ArrowType.Binary.INSTANCE, Arrays.copyOf(highest, 100)).max_values)
                .containsExactly(ByteBuffer.wrap(highest, 0, 100));
    }

    @Test
    void theOrderIsThatOfTheCutLimits() {
        String start = "a".repeat(62);
        ColumnIndex index = index(STRING, (start + "bbb").getBytes(UTF_8), (start + "€").getBytes(UTF_8));
        assertThat(index.boundary_order).isEqualTo(BoundaryOrder.UNORDERED);
    }
}
