package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class CsvRecordEndsTest {
    @Test
    void partsOfAnySizeFindTheEndOfTheLastWholeRecord() {
        Pattern record =
                Pattern.compile("\\G(?:(?:\"(?:[^\"]|\"\")*+\"|(?!\"))[^,\r\n]*+(?:,|(?=[\r\n])))*?(?:\n|\r(?!\\z))");
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            String text = random.ints(random.nextInt(60), 0, 9)
                    .mapToObj(i -> "\"\",,\n\rabc".substring(i, i + 1))
                    .collect(Collectors.joining());
            int expected = record.matcher(text)
                    .results()
                    .mapToInt(MatchResult::end)
                    .max()
                    .orElse(0);
            ByteBuffer bytes = ByteBuffer.wrap(text.getBytes(UTF_8)).order(ByteOrder.LITTLE_ENDIAN);
            for (int partBytes : new int[] {1, 9, 100}) {
                assertThat(new CsvRecordEnds(new Dialect(',', false, true), partBytes).last(bytes))
                        .as(text)
                        .isEqualTo(expected);
            }
        }
    }
}
