package dev.reactorgpu.examples.analytics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.test.GpuExtension;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sample has clicks just after midnight in Berlin, and a session across the start of summer time. */
@ExtendWith(GpuExtension.class)
class ClickReportTest {
    private static List<String> lines(Frame answer, GpuContext gpu) {
        return answer.toFlux(gpu)
                .as(GpuFlux.rows())
                .map(row -> row.values().stream()
                        .map(value -> value instanceof Double number
                                ? String.format(Locale.ROOT, "%.2f", number)
                                : String.valueOf(value))
                        .collect(Collectors.joining(" ")))
                .collectList()
                .block();
    }

    @ParameterizedTest
    @ValueSource(strings = {"data/clicks.csv", "data/clicks.jsonl"})
    void bothFormatsGiveTheAnswers(String file, GpuContext gpu) {
        ClickReport report = new ClickReport(file);

        assertThat(lines(report.users(ChronoUnit.DAYS), gpu))
                .containsExactly("2025-03-23 1", "2025-03-24 2", "2025-03-30 2", "2025-03-31 2");
        assertThat(lines(report.users(ChronoUnit.WEEKS), gpu))
                .containsExactly("2025-03-17 1", "2025-03-24 3", "2025-03-31 2");
        assertThat(lines(report.sessions().drop("start"), gpu))
                .containsExactly("u1 0 3", "u2 0 1", "u1 1 1", "u3 0 1", "u2 1 2", "u3 1 1", "u1 2 1");
        assertThat(lines(report.sevenDayAverage(), gpu))
                .containsExactlyInAnyOrder("2025-03-23 0.29", "2025-03-24 0.71", "2025-03-30 0.86", "2025-03-31 0.71");
        assertThat(lines(report.latency(), gpu))
                .containsExactlyInAnyOrder("phone 105.00 255.00", "desktop 145.00 455.00");
        assertThat(lines(report.pagesByDevice(), gpu)).containsExactlyInAnyOrder("/home 4 1", "/shop 1 2", "/cart 1 1");
        assertThat(lines(report.subtotals(), gpu))
                .containsExactly(
                        "desktop /cart 1 0",
                        "desktop /home 1 0",
                        "desktop /shop 2 0",
                        "desktop null 4 1",
                        "phone /cart 1 0",
                        "phone /home 4 0",
                        "phone /shop 1 0",
                        "phone null 6 1",
                        "null null 10 3");
    }
}
