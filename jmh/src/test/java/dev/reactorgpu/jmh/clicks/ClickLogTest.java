package dev.reactorgpu.jmh.clicks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.jmh.job.Pyarrow;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClickLogTest {
    @Test
    void everyQueryHasRowsAndMatchesDuckDb(@TempDir Path folder) {
        assumeTrue(Pyarrow.isInstalled(), "pyarrow is not installed");
        StringWriter out = new StringWriter();
        int status = ClickLogCommand.commandLine(new ClickLogCommand())
                .setOut(new PrintWriter(out))
                .execute("--rows=30000", "--backend=cpu", "--data=" + folder);
        assertThat(out.toString().strip()).contains("written by parquet-cpp").endsWith("27 of 27 match");
        assertThat(status).isZero();
        // A saved answer has two lines before its rows.
        assertThat(IntStream.rangeClosed(1, 27))
                .allSatisfy(
                        query -> assertThat(Files.readAllLines(folder.resolve("rows-30000/answers/" + query + ".tsv")))
                                .hasSizeGreaterThan(2));
    }
}
