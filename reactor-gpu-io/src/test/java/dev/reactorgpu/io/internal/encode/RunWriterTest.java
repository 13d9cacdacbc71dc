package dev.reactorgpu.io.internal.encode;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RunWriterTest {
    private static byte[] drain(RunWriter writer) {
        Bytes page = new Bytes();
        writer.drainTo(page, true);
        return Arrays.copyOf(page.array(), page.size());
    }

    @Test
    void listsOfOneLengthGiveTheSameBytesAsTheirSingleLevels() {
        Random random = new Random(1);
        for (int page = 0; page < 2000; page++) {
            RunWriter together = new RunWriter(1);
            RunWriter singly = new RunWriter(1);
            for (int part = 0; part < 6; part++) {
                int length = 1 + random.nextInt(random.nextBoolean() ? 20 : 800);
                int count = 1 + random.nextInt(random.nextBoolean() ? 5 : 80);
                together.addLists(length, count);
                for (int list = 0; list < count; list++) {
                    singly.add(0, 1);
                    singly.add(1, length - 1);
                }
            }
            assertThat(drain(together)).isEqualTo(drain(singly));
        }
    }
}
