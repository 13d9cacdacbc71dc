package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.checkpoint.StepProgress;
import dev.reactorgpu.internal.checkpoint.StepProgress.Span;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamPositionTest {
    @ParameterizedTest
    @ValueSource(strings = {"", " ", "events-0", "a=1&b=2", ";", ",:", "%41+", "東京😀", "line\nbreak\0", "../x"})
    void anyNameSurvivesAsAsciiWithoutSpaces(String name) {
        Offsets offsets = new Offsets(Map.of(name, Long.MIN_VALUE, "other", Long.MAX_VALUE));
        StreamPosition position = new StreamPosition(new Progress(
                offsets, List.of(new StepProgress(name, -1, List.of(new Span(offsets, -2))))));
        assertThat(position.encode()).matches("[!-~]+");
        StreamPosition decoded = StreamPosition.decode(position.encode());
        assertThat(decoded).isEqualTo(position).hasSameHashCodeAs(position);
        assertThat(decoded.offset(name)).hasValue(Long.MIN_VALUE);
    }

    /** Users store this text. It must be read the same in every release. */
    @Test
    void versionOneIsPinned() {
        String text = "1;a+b%3B=7&events-0=41;window+%28at%29,60000,-5:events-0=50,30:events-0=55&new=0;distinct,9";
        List<Span> spans = List.of(
                new Span(new Offsets(Map.of("events-0", 50L)), -5),
                new Span(new Offsets(Map.of("events-0", 55L, "new", 0L)), 30));
        StreamPosition position = new StreamPosition(new Progress(
                new Offsets(Map.of("events-0", 41L, "a b;", 7L)),
                List.of(new StepProgress("window (at)", 60_000, spans), new StepProgress("distinct", 9, List.of()))));
        assertThat(StreamPosition.decode(text)).isEqualTo(position);
        assertThat(position.encode()).isEqualTo(text);
        assertThat(StreamPosition.decode("1;")).isEqualTo(StreamPosition.start());
    }

    @Test
    void aPartitionIsKnownByItsText() {
        StreamPosition position = StreamPosition.after(Map.of("3", 9L));
        assertThat(position.offset(3)).hasValue(9);
        assertThat(position.offset(4)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1;a",
                "1;a=",
                "1;a=x",
                "1;a=1&",
                "1;a=1&a=2",
                "1;a=1\n",
                "1;%=1",
                "1;%FF=1",
                "1;a=9223372036854775808",
                "1;a=1;",
                "1;a=1;window",
                "1;a=1;window,5,7",
                "1;a=1;window,5,7:a"
            })
    void damagedTextIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StreamPosition.decode(text))
                .withMessage("The text of this stream position is damaged.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1", "2;a=1", "{\"a\":1}"})
    void otherTextIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StreamPosition.decode(text))
                .withMessageContaining("not a stream position of a version that this release knows");
    }

    @Test
    void aNameThatWouldComeBackAsAnotherIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(StreamPosition.after(Map.of("a" + Character.MIN_HIGH_SURROGATE, 1L))::encode)
                .withMessageContaining("half of a surrogate pair");
    }
}
