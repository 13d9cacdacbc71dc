package dev.reactorgpu.cli;

import static dev.reactorgpu.cli.Commands.put;
import static dev.reactorgpu.cli.Commands.read;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.cli.Commands.Outcome;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatsTest {
    private static final List<List<Object>> ROWS =
            List.of(row(9007199254740993L, "01001"), row(null, ""), row(-1L, null));

    @TempDir
    Path folder;

    private static Outcome run(Object... arguments) {
        return Commands.run(Stream.concat(Stream.of(arguments), Stream.of("--backend", "cpu"))
                .toArray());
    }

    private static List<String> shown(Outcome outcome) {
        assertThat(outcome.err()).isEmpty();
        return outcome.out().lines().dropWhile(line -> !line.isEmpty()).skip(1).toList();
    }

    private static Path onlyFile(Path dataset) throws IOException {
        try (Stream<Path> files = Files.list(dataset)) {
            return files.filter(file -> file.getFileName().toString().startsWith("part-"))
                    .findAny()
                    .orElseThrow();
        }
    }

    private Path parquet() {
        return put(folder.resolve("in"), schema(field("id", INT64), field("zip", STRING)), ROWS);
    }

    @OnBothBackends
    void rowsSurviveACopyThroughEveryFormat(BackendKind kind) throws IOException {
        Rig.open(kind).close();
        Path last = parquet();
        for (String step :
                List.of("csv gzip csv.gz", "jsonl zstd jsonl.zst", "arrow auto arrow", "parquet auto parquet")) {
            String[] words = step.split(" ");
            Path next = folder.resolve("as-" + words[0]);
            Outcome copy = Commands.run(
                    "copy",
                    last,
                    next,
                    "--format",
                    words[0],
                    "--compression",
                    words[1],
                    "--backend",
                    kind,
                    "--memory",
                    "256m");
            assertThat(copy.out()).as(copy.err()).startsWith("Wrote 3 rows to 1 files");
            assertThat(onlyFile(next).toString()).endsWith("." + words[2]);
            last = next;
        }
        assertThat(read(last)).isEqualTo(ROWS);
    }

    @Test
    void csvOutputTakesADelimiterAndGuardsFormulasUnlessTold() throws IOException {
        Path in = Files.writeString(folder.resolve("in.ndjson"), "{\"a\":\"=1\",\"b\":-2}\n");
        run("copy", in, folder.resolve("a"), "--format", "csv");
        run("copy", in, folder.resolve("b"), "--format", "csv", "--output-delimiter", "tab", "--no-escape-formulas");
        assertThat(onlyFile(folder.resolve("a"))).hasContent("a,b\r\n'=1,-2\r\n");
        assertThat(onlyFile(folder.resolve("b"))).hasExtension("tsv").hasContent("a\tb\r\n=1\t-2\r\n");
    }

    @Test
    void theFormatIsToldByTheExtensionsInAFileAFolderOrAGlob() throws IOException {
        Path tsv = Files.writeString(folder.resolve("a.TSV"), "PARENT\tn\nx\t1\n");
        Path json = Files.writeString(folder.resolve("about.json"), "{\"about\":true}\n");
        Files.writeString(folder.resolve("README.md"), "Notes");
        for (Object location : List.of(tsv, folder, folder + "/a.*")) {
            assertThat(shown(run("show", location))).containsExactly("PARENT  n", "x       1");
        }
        assertThat(shown(run("show", json))).containsExactly("about", "true");

        Files.writeString(folder.resolve("b.jsonl"), "{}\n");
        assertThat(run("show", folder).err()).contains("a.TSV", "b.jsonl", "different formats");

        Path text = Files.writeString(folder.resolve("a.txt"), "a,b\n1,2\n");
        assertThat(run("show", text).err()).contains("a.txt", "--input-format");
        assertThat(shown(run("show", text, "--input-format", "csv"))).hasSize(2);
    }

    @Test
    void whatHoldsParquetStaysParquetWhateverTheNames() throws IOException {
        Path in = parquet();
        Files.writeString(in.resolve("about.json"), "{\"about\":true}\n");
        assertThat(shown(run("show", in))).hasSize(4);
        Path hive = Files.move(onlyFile(in), in.resolve("000000_0"));
        assertThat(shown(run("show", in))).hasSize(4);

        Path stray = Files.writeString(in.resolve("0.csv"), "a,b\n1,2\n");
        assertThat(run("show", in).err()).contains("0.csv", "Parquet");
        Files.delete(stray);
        Files.move(hive, in.resolve("misnamed.csv"));
        assertThat(shown(run("show", in))).hasSize(4);
        Files.move(in.resolve("misnamed.csv"), in.resolve("misnamed.json"));
        assertThat(shown(run("show", in))).hasSize(4);
    }

    @Test
    void anOverwriteWithJsonLinesDeletesNoJsonDocument() throws IOException {
        Path in = Files.writeString(folder.resolve("in.csv"), "a\n1\n");
        Path out = Files.createDirectory(folder.resolve("out"));
        Files.writeString(out.resolve("old.json"), "{\"a\":2}\n{\"a\":3}\n");
        Files.writeString(out.resolve("part-0.json"), "{\"a\":4}\n");
        Object[] overwrite = {"copy", in, out, "--format", "jsonl", "--mode", "overwrite"};
        for (String document : List.of("{\"a\":5}\n", "[{},\n{}]", "// Settings\n{}")) {
            Path settings = Files.writeString(out.resolve("settings.json"), document);
            assertThat(run(overwrite).err()).contains("settings.json may be a document");
            assertThat(settings).hasContent(document);
            Files.delete(settings);
        }
        assertThat(run(overwrite).exit()).isZero();
        assertThat(shown(run("show", out))).containsExactly("a", "1");
    }

    @Test
    void anOutputThatIsNamedLikeAnotherFormatGetsANote() throws IOException {
        Path in = parquet();
        assertThat(run("copy", in, folder.resolve("a.csv")).err()).contains("folder of Parquet files", "--format");
        assertThat(read(folder.resolve("a.csv"))).isEqualTo(ROWS);
        assertThat(run("copy", in, folder.resolve("b.csv"), "--format", "csv").err())
                .isEmpty();
    }

    @Test
    void jsonLinesWithoutKeysHaveNoColumnsToShow() throws IOException {
        for (String text : List.of("", "{}\n")) {
            Path in = Files.writeString(folder.resolve("in.jsonl"), text);
            assertThat(run("show", in).err()).contains("in.jsonl: no columns were found");
            assertThat(run("copy", in, folder.resolve("out")).err()).contains("no columns were found");
        }
    }

    @Test
    void aTitleAsWideAsTheTableIsNotTakenForItsHeader() throws IOException {
        Map<String, String> headers = Map.of(
                "Sales, March\n\nname,town\nAl,Rome\nBo,Ulm\n", "name  town",
                "Sales, March\nname,n\nAl,1\nBo,2\n", "name  n",
                "Report,Sales\nBy,Jo\n\nname,n\nAl,1\nBo,2\n", "name  n",
                "Sales\n\nn\n1\n2\n", "n");
        for (Map.Entry<String, String> file : headers.entrySet()) {
            Path in = Files.writeString(folder.resolve("in.csv"), file.getKey());
            assertThat(run("show", in).err()).contains("line 1", "a title above it", "--skip-lines");
            assertThat(shown(run(
                            "show", in, "--skip-lines", file.getKey().lines().count() - 3)))
                    .hasSize(3)
                    .startsWith(file.getValue());
        }
        for (String text : List.of("name,n\n\nAl,x\nBo,y\n", "name, n\nAl,1\nBo,2\n", "name,n\n\nAl,1\n\nBo,2\n")) {
            Path in = Files.writeString(folder.resolve("in.csv"), text);
            assertThat(shown(run("show", in))).hasSize(3).startsWith("name  n");
        }
    }

    @Test
    void theValuesOfOneColumnAreNotSkippedAsTitles() throws IOException {
        for (String text : List.of("Company name\nAcme\nFoo,Inc\n", "Full name\nDoe, Jane\nRoe, Al\n")) {
            Path in = Files.writeString(folder.resolve("in.csv"), text);
            assertThat(run("show", in).err()).contains("single column", "--delimiter");
            assertThat(shown(run("show", in, "--delimiter", "tab")))
                    .isEqualTo(text.lines().toList());
        }
    }

    @Test
    void anArrowFilesSecondsBecomeMillisecondsInParquet() throws IOException {
        Path in = Files.writeString(folder.resolve("in.csv"), "k,t\na,1970-01-01 00:00:02\n");
        run(
                "copy",
                in,
                folder.resolve("arrow"),
                "--format",
                "arrow",
                "--type",
                "t=timestamp(s)",
                "--partition-by",
                "k");
        assertThat(run("copy", folder.resolve("arrow"), folder.resolve("out")).err())
                .isEmpty();
        assertThat(read(folder.resolve("out"))).containsExactly(row(2000L, "a"));
    }

    @Test
    void leadingSpacesSurviveACopyThroughCsv() {
        List<List<Object>> rows = List.of(row("x", " y"), row("z", " w"));
        Path in = put(folder.resolve("in"), schema(field("a", STRING), field(" b", STRING)), rows);
        run("copy", in, folder.resolve("text"), "--format", "csv");
        run("copy", folder.resolve("text"), folder.resolve("back"));
        assertThat(read(folder.resolve("back"))).isEqualTo(rows);
    }

    @Test
    void theOptionsThatMessagesNameSettleWhatIsAmbiguous() throws IOException {
        Path in = Files.writeString(
                folder.resolve("in.csv"),
                "Report\nday;price;town;n\n03/04/2024;1,234;Köln;NA\n05/06/2024;2,500;\"Ulm;7\n",
                ISO_8859_1);
        Outcome outcome = run(
                "show",
                in,
                "--charset",
                "latin1",
                "--delimiter",
                ";",
                "--skip-lines",
                1,
                "--header",
                "--no-quotes",
                "--decimal-comma",
                "--date-pattern",
                "%d/%m/%Y",
                "--null-text",
                "NA",
                "--infer-from-all-rows",
                "--type",
                "price=decimal(6,4)",
                "--type",
                "n=uint8");
        assertThat(shown(outcome))
                .containsExactly(
                        "day         price   town  n",
                        "2024-04-03  1.2340  Köln  null",
                        "2024-06-05  2.5000  \"Ulm  7");
        assertThat(outcome.out()).contains("uint8");

        Path bare = Files.writeString(folder.resolve("bare.csv"), "a,2024-01-01 00:00:00\n");
        assertThat(shown(run("show", bare, "--no-header", "--type", "column1=timestamp(ms,UTC)")))
                .containsExactly("column0  column1", "a        2024-01-01T00:00:00Z");
    }

    @Test
    void anOptionThatWouldHaveNoEffectIsAWrongCommandLine() throws IOException {
        Path in = parquet();
        Path json = Files.writeString(folder.resolve("a.jsonl"), "{\"a\":1}\n");
        Path out = folder.resolve("out");
        assertWrong(
                run("show", in, "--charset", "latin1"),
                "--charset does not apply to the input, whose format is parquet");
        assertWrong(run("show", json, "--delimiter", ";"), "--delimiter does not apply");
        assertWrong(run("show", json, "--type", "a=integer"), "'integer' is not string, bool");
        assertWrong(run("copy", in, out, "--no-escape-formulas"), "need --format csv");
        assertWrong(run("copy", in, out, "--compression", "gzip"), "gzip is only for CSV");
        assertThat(out).doesNotExist();
    }

    @Test
    void parquetsInstantsAreShownInUtcBelowTheirZone() {
        ArrowType berlin = new ArrowType.Timestamp(TimeUnit.MILLISECOND, "Europe/Berlin");
        Path in = put(
                folder.resolve("in"),
                schema(field("t", berlin), field("id", INT64), listOf("l", berlin)),
                List.of(row(0L, 1L, row(1L))));
        Outcome outcome = run("show", in, "--select", "t,l");
        assertThat(shown(outcome)).endsWith("1970-01-01T00:00:00Z  [1970-01-01T00:00:00.001Z]");
        assertThat(outcome.out()).contains("Europe/Berlin");
    }

    private static void assertWrong(Outcome outcome, String message) {
        assertThat(outcome.err()).contains(message);
        assertThat(outcome.exit()).isEqualTo(2);
    }

    @Test
    void theVectorCommandsReadOtherFormatsToo() throws IOException {
        Path in = Files.writeString(folder.resolve("in.jsonl"), "{\"v\":[1.0,0.0]}\n{\"v\":[0.0,1.5]}\n");
        Outcome outcome = run("kmeans", in, folder.resolve("out"), "--vector", "v", "--clusters", 2);
        assertThat(outcome.out()).as(outcome.err()).contains("Fitted 2 centroids of width 2 to 2 rows");
    }
}
