package dev.reactorgpu.io.internal.json;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.internal.stream.BodyOptions;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.stream.Ipc;
import dev.reactorgpu.io.internal.stream.SizeLimit;
import dev.reactorgpu.io.internal.stream.TooLargeException;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

@Timeout(60)
class JsonStreamsTest {
    private static final SizeLimit BATCH = new SizeLimit("the batch limit", 256 << 10);
    private static final BodyOptions INFERRED = new BodyOptions(null, BATCH, SizeLimit.NONE);

    @AutoClose
    private final Rig rig = Rig.open(BackendKind.CPU);

    @Test
    void chunksMayEndAnywhereInTextAsWindowsSavesIt() {
        byte[] body = "\uFEFF{\"n\":1,\"s\":\"é😀\"}\r\n\r\n{\"l\":[2],\"n\":2.5}".getBytes(UTF_8);
        for (int size = 1; size < 12; size++) {
            assertThat(rig.rows(JsonStreams.decode(rig.gpu, Ipc.chunks(body, size), INFERRED)))
                    .containsExactly(row(1.0, "é😀", null), row(2.5, null, row(2L)));
        }
    }

    @Test
    void declaredColumnsHaveTheirTypesAlsoWithoutRows() {
        Schema schema = schema(field("n", INT32), listOf("v", FLOAT32), field("absent", STRING));
        assertThat(rig.rows(decode("{\"n\":\"7\",\"other\":{},\"v\":[1,0.5]}\n", declared(schema))))
                .containsExactly(row(7L, row(1f, 0.5f), null));
        assertThat(decode("\n", declared(schema))
                        .as(GpuFlux.use(tables -> tables.map(GpuTable::schema)))
                        .collectList()
                        .block())
                .containsExactly(schema);
        assertThat(rig.rows(decode("\n", INFERRED))).isEmpty();
    }

    @Test
    void aWholeLineIsEmittedWhileTheNextIsIncomplete() throws InterruptedException {
        Sinks.Many<byte[]> body = Sinks.many().unicast().onBackpressureBuffer();
        BlockingQueue<List<Object>> rows = new LinkedBlockingQueue<>();
        Disposable reading = JsonStreams.decodePromptly(rig.gpu, body.asFlux(), INFERRED)
                .concatMapIterable(rig::rows)
                .subscribe(rows::add);
        body.tryEmitNext("{\"n\":1}\n{\"n\"".getBytes(UTF_8)).orThrow();
        assertThat(rows.take()).containsExactly(1L);
        body.tryEmitNext(":2}\n".getBytes(UTF_8)).orThrow();
        assertThat(rows.take()).containsExactly(2L);
        reading.dispose();
        Rig.await("the body is cancelled", () -> body.currentSubscriberCount() == 0);
    }

    @Test
    void manyBlocksKeepEveryRowInOrder() {
        Flux<byte[]> lines = Flux.range(0, 50_000).map(n -> ("{\"n\":" + n + "}\n").getBytes(UTF_8));
        assertThat(Numbers.read(rig, JsonStreams.decodePromptly(rig.gpu, lines, declared(Numbers.SCHEMA))))
                .isEqualTo(Numbers.upTo(50_000));
    }

    @Test
    void anEndlessBodyIsReadOnlyALittleAheadOfTheDemand() {
        AtomicLong taken = new AtomicLong();
        Flux<byte[]> endless =
                Flux.just("{\"n\":1}\n".getBytes(UTF_8)).repeat().doOnNext(chunk -> taken.incrementAndGet());
        StepVerifier.create(JsonStreams.decodePromptly(rig.gpu, endless, INFERRED), 1)
                .consumeNextWith(GpuTable::close)
                .expectNoEvent(Duration.ofMillis(200))
                .thenCancel()
                .verify();
        assertThat(taken.get()).isLessThan(2000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"n":1.5}      | line 1001, column "n": 1.5 is not
            {"n":"x"}      | TableBody.schema()
            {"m":1}        | line 1001, column "m": this key is not in the lines
            {"n":1,"n":2}  | line 1001, column "n"
            {"n":          | line 1001
            [{"n":1}]      | line 1001: it is a JSON array
            {"n":1,"é":2}  | Send the body in that encoding
            """)
    void aBadLineInALaterBlockIsNamed(String line, String message) {
        Flux<byte[]> lines = Flux.range(1, 1001).map(n -> (n > 1000 ? line : "{\"n\":1}\n").getBytes(ISO_8859_1));
        assertThatThrownBy(() -> rig.rows(JsonStreams.decodePromptly(rig.gpu, lines, INFERRED)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aLineWithoutAnEndIsRefusedAtTheLimit() {
        Flux<byte[]> endless = Flux.concat(
                Flux.just("{\"n\":1}\n{\"s\":\"".getBytes(UTF_8)),
                Flux.just("x".repeat(1000).getBytes(UTF_8)).repeat());
        assertThatThrownBy(() -> rig.rows(JsonStreams.decodePromptly(rig.gpu, endless, INFERRED)))
                .isInstanceOf(TooLargeException.class)
                .hasMessageStartingWith("Line 2 is larger than the batch limit");
    }

    @Test
    void theLimitsHoldForWhatShortTextStandsFor() {
        assertThatThrownBy(() -> rig.rows(decode("{\"l\":[" + "0,".repeat(50_000) + "0]}", INFERRED)))
                .isInstanceOf(TooLargeException.class)
                .hasMessageStartingWith("The table that begins at line 1 is larger than the batch limit");
        BodyOptions small = new BodyOptions(null, BATCH, new SizeLimit("the total", 50_000));
        assertThatThrownBy(() -> rig.rows(decode("{\"n\":1}\n" + "{}\n".repeat(10_000), small)))
                .isInstanceOf(TooLargeException.class)
                .hasMessageStartingWith("Once it is parsed, the body is larger than the total");
    }

    private static BodyOptions declared(Schema schema) {
        return new BodyOptions(schema, BATCH, SizeLimit.NONE);
    }

    private Flux<GpuTable> decode(String body, BodyOptions options) {
        return JsonStreams.decode(rig.gpu, Ipc.chunks(body.getBytes(UTF_8), 1000), options);
    }
}
