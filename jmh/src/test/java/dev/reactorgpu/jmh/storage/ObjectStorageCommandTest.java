package dev.reactorgpu.jmh.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObjectStorageCommandTest {
    @Test
    void aSmallFileTakesOneRequestForItsFooterAndOneForItsColumns(@TempDir Path folder) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        String arguments = "--backend cpu --rows 3000 --small-files 30 --large-files 1 --delay 1 --runs 1 --scratch ";
        int status = new ObjectStorageCommand()
                .commandLine()
                .setOut(writer)
                .setErr(writer)
                .execute((arguments + folder).split(" "));
        // The listing takes a few more.
        assertThat(output.toString()).containsPattern("30 +all 10 +6\\d ").containsPattern("30 +3 +6\\d ");
        assertThat(status).isZero();
        assertThat(folder).isEmptyDirectory();
    }
}
