package dev.reactorgpu.jmh.serving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.jmh.serving.Question.Total;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServingCommandTest {
    private final StringWriter output = new StringWriter();

    private int run(String arguments) {
        PrintWriter writer = new PrintWriter(output, true);
        return new ServingCommand().commandLine().setOut(writer).setErr(writer).execute(arguments.split(" "));
    }

    @Test
    void everyEngineAnswersAtASmallSizeAndNothingIsLeft(@TempDir Path folder) {
        int status = run("--backend cpu --rows 3000 --callers 3 --seconds 0.1 --scratch " + folder);
        assertThat(output.toString())
                .containsPattern("prepared +[1-9]")
                .containsPattern("built anew +[1-9]")
                .containsPattern("as SQL +[1-9]")
                .containsPattern("DuckDB +[1-9]")
                .contains("Every answer was right");
        assertThat(status).isZero();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aWrongMissingOrRepeatedRowEndsTheMeasurement() {
        Total first = new Total(1, 10, 2);
        List<Question> questions = List.of(new Question(5, "kiosk", Set.of(first, new Total(2, 7, 1))));
        for (List<Total> answer : List.of(List.of(first, new Total(2, 8, 1)), List.of(first), List.of(first, first))) {
            assertThatThrownBy(() -> Load.measure(List.of(question -> answer), questions, Duration.ZERO))
                    .hasMessageContaining("The answer for kiosk from 5 is wrong");
        }
    }

    @Test
    void aBadOptionIsNamed() {
        assertThat(run("--callers 0")).isEqualTo(2);
        assertThat(run("--seconds 0")).isEqualTo(2);
        assertThat(output.toString()).contains("--callers must be positive", "--seconds must be above 0");
    }
}
