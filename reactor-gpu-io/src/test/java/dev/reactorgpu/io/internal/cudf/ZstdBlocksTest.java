package dev.reactorgpu.io.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ZstdBlocksTest {
    private static final byte[] TEXT = new Random(1)
            .ints(80_000, 1000, 9999)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining())
            .getBytes(UTF_8);

    private static ZstdBlocks.Frame read(byte[] frame, int size) {
        return new ZstdBlocks(new Arena()).add(ByteBuffer.wrap(frame), 0, size);
    }

    @Test
    void itFindsEachBlockAndTheChecksum() {
        assertThat(read(Zstd.compress(TEXT, 1), TEXT.length)).isEqualTo(new ZstdBlocks.Frame(0, 3, false, -1));
        try (ZstdCompressCtx context = new ZstdCompressCtx()) {
            byte[] frame =
                    context.setLevel(1).setChecksum(true).setContentSize(false).compress(TEXT);
            assertThat(read(frame, TEXT.length)).isEqualTo(new ZstdBlocks.Frame(0, 3, true, -1));
        }
    }

    @Test
    void bytesThatDidNotCompressAreUsedWhereTheyLie() {
        byte[] noise = new byte[5000];
        new Random(1).nextBytes(noise);
        byte[] frame = Zstd.compress(noise);
        assertThat(Arrays.copyOfRange(frame, (int) read(frame, noise.length).raw(), frame.length))
                .isEqualTo(noise);
    }

    @Test
    void anythingButOneWholeFrameOfTheRightSizeIsLeftToTheHost() {
        byte[] frame = Zstd.compress(TEXT);
        byte[] twice =
                ByteBuffer.allocate(2 * frame.length).put(frame).put(frame).array();
        assertThatThrownBy(() -> read(frame, TEXT.length + 1)).isInstanceOf(Malformed.class);
        assertThatThrownBy(() -> read(twice, TEXT.length)).isInstanceOf(Malformed.class);
        for (int length = 0; length < frame.length; length += 1 + length / 3) {
            byte[] cut = Arrays.copyOf(frame, length);
            assertThatThrownBy(() -> read(cut, TEXT.length)).isInstanceOf(Malformed.class);
        }
    }
}
