package dev.reactorgpu.jmh.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class StreamCommandTest {
    private static final Duration WINDOW = Duration.ofMillis(1);
    private static final VectorPool POOL = new VectorPool(100);

    private final StringWriter output = new StringWriter();

    private int run(String arguments) {
        PrintWriter writer = new PrintWriter(output, true);
        return new StreamCommand().commandLine().setOut(writer).setErr(writer).execute(arguments.split(" "));
    }

    @Test
    @Tag("long")
    void runsAtASmallSize() {
        int status = run("--backend cpu --seconds 1 --rate 200 --batch-rows 200 --vectors 500");
        assertThat(output.toString())
                .containsPattern("reactor-gpu +[\\d,]+ +200 ")
                .containsPattern("plain Reactor +[\\d,]+ ")
                .contains("Every count");
        assertThat(status).isZero();
    }

    @Test
    void aBadOptionIsNamed() {
        assertThat(run("--batch-delay 0")).isEqualTo(2);
        assertThat(run("--seconds 0.01")).isEqualTo(2);
        assertThat(output.toString()).contains("--batch-delay must be positive", "--seconds must last");
    }

    private static void measureWith(UnaryOperator<Flux<WindowCount>> fault) {
        Pipeline right = new ReactorPipeline(new CentroidFinder(POOL.centroids()), WINDOW);
        Measurement.of(
                events -> fault.apply(right.count(events)),
                EventSource.paced(POOL, 1000, Duration.ofMillis(100)),
                WINDOW);
    }

    @Test
    void aCountThatIsMissingRepeatedOrInventedIsNoticed() {
        measureWith(counts -> counts);
        assertThatThrownBy(() -> measureWith(counts -> counts.skip(1))).hasMessageContaining("are wrong");
        assertThatThrownBy(() -> measureWith(counts -> counts.concatMap(count -> Flux.just(count, count))))
                .hasMessageContaining("came twice");
        assertThatThrownBy(() -> measureWith(counts -> counts.startWith(new WindowCount(Instant.MAX, 0, 1))))
                .hasMessageContaining("No event belongs");
    }

    @Test
    void aWindowIsClosedByTheFirstEventAfterItWhichIsDueAtItsOwnTime() {
        EventSource source = EventSource.paced(POOL, 30, Duration.ofSeconds(1));
        assertThat(source.firstEventFrom(Instant.ofEpochMilli(100))).isEqualTo(3);
        assertThat(source.firstEventFrom(Instant.ofEpochMilli(101))).isEqualTo(4);
        assertThat(source.dueNanos(33) - source.dueNanos(0)).isEqualTo(1_100_000_000);
    }

    @Test
    void theAimNeedsBothBounds() {
        assertThat(StreamCommand.verdict(10, 99)).endsWith("is met.");
        assertThat(StreamCommand.verdict(9.9, 1)).endsWith("is missed.");
        assertThat(StreamCommand.verdict(50, 100)).endsWith("is missed.");
    }
}
