package dev.reactorgpu.io.internal.arrow;

import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.stream.ArrowEncoder;
import dev.reactorgpu.io.internal.stream.BodyOptions;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.stream.Ipc;
import dev.reactorgpu.io.internal.stream.SizeLimit;
import dev.reactorgpu.io.internal.stream.TooLargeException;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ArrowDecoderTest {
    private static final Schema SCHEMA = schema(field("n", INT64), field("s", STRING), listOf("l", INT32));
    private static final List<List<Object>> ROWS =
            List.of(row(1L, "one", row(1L, 2L)), row(null, null, null), row(3L, "é", row()));

    @AutoClose
    private final Rig rig = Rig.open(BackendKind.CPU);

    @Test
    void chunksMayEndAnywhere() throws IOException {
        byte[] stream = Ipc.write(SCHEMA, ROWS, 1);
        for (int size = 1; size < 20; size++) {
            assertThat(decode(stream, size)).isEqualTo(ROWS);
        }
    }

    @Test
    void everyCutIsNoticed() throws IOException {
        byte[] stream = Ipc.write(SCHEMA, ROWS, 2);
        for (int length = 0; length < stream.length; length++) {
            byte[] cut = Arrays.copyOf(stream, length);
            assertThatThrownBy(() -> decode(cut, 64)).isInstanceOf(InvalidInputException.class);
        }
    }

    /** The format has no checksum, so some damage gives other valid values. */
    @Test
    void aDamagedByteGivesATableOrBlamesTheSender() throws IOException {
        byte[] stream = Ipc.write(SCHEMA, ROWS, 1);
        int refused = 0;
        for (int at = 0; at < stream.length; at++) {
            for (int value : new int[] {0, 1, 4, 0x7F, 0xFF}) {
                byte[] damaged = stream.clone();
                damaged[at] = (byte) value;
                try {
                    assertThat(decode(damaged, 1000)).hasSameSizeAs(ROWS);
                } catch (InvalidInputException | TooLargeException e) {
                    refused++;
                }
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void aColumnWithTooFewBytesIsNotPadded() throws IOException {
        byte[] stream = withSchema(schema(field("n", INT64)), schema(field("n", INT32)), Ipc.numbers(100));
        assertThatThrownBy(() -> decode(stream, 64))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("Column \"n\" is damaged");
    }

    @Test
    void valuesThatTheirTypeCannotHoldAreRefused() throws IOException {
        byte[] digits = withSchema(
                schema(field("d", Types.decimal(2, 0))),
                schema(field("d", Types.decimal(3, 0))),
                List.of(row(new BigDecimal(100))));
        assertThatThrownBy(() -> decode(digits, 64)).hasMessageContainingAll("Column \"d\"", "more digits");
        byte[] text = withSchema(
                schema(field("s", STRING)), schema(field("s", ArrowType.Binary.INSTANCE)), List.of(row("ff")));
        assertThatThrownBy(() -> decode(text, 64)).hasMessageContainingAll("Column \"s\"", "UTF-8");
    }

    @Test
    void aNullInARequiredColumnIsRefused() throws IOException {
        byte[] stream = withSchema(Numbers.SCHEMA, schema(field("n", INT64)), List.of(row((Object) null)));
        assertThatThrownBy(() -> decode(stream, 64)).hasMessage("Column \"n\" is not nullable, but holds a null.");
    }

    @Test
    void aTypeThatTablesLackIsRefusedByName() throws IOException {
        byte[] stream = Ipc.write(schema(field("day", new ArrowType.Date(DateUnit.MILLISECOND))), List.of(), 0);
        assertThatThrownBy(() -> decode(stream, 64))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("Column \"day\"");
    }

    @Test
    void aLargeBatchIsRefusedBeforeItArrives() throws IOException {
        byte[] head = Arrays.copyOf(Ipc.write(Numbers.SCHEMA, Ipc.numbers(10_000), 1), 1000);
        assertThatThrownBy(() -> decode(head, 64))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContaining("is larger than the batch limit (64");
    }

    /** A stream that declares one schema and has a batch of another. */
    private static byte[] withSchema(Schema declared, Schema real, List<List<Object>> rows) throws IOException {
        ArrowEncoder encoder = new ArrowEncoder();
        byte[] stream = Ipc.write(real, rows, 1);
        int batch = encoder.start(real).length;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(encoder.start(declared));
        bytes.write(stream, batch, stream.length - batch);
        return bytes.toByteArray();
    }

    private List<List<Object>> decode(byte[] stream, int chunkBytes) {
        return rig.rows(ArrowStreams.decode(
                rig.gpu,
                Ipc.chunks(stream, chunkBytes),
                new BodyOptions(null, new SizeLimit("the batch limit", 64 << 10), SizeLimit.NONE)));
    }
}
