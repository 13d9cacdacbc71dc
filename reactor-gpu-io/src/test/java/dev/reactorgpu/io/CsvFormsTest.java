package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.DATE;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Single files as people save them: each gives the clean file's rows, or an error that says what to do. */
class CsvFormsTest {
    private static final String CLEAN =
            "id,name,day,amount,paid\n1,Zoë,2024-03-04,1234.5,true\n2,\"a, \"\"b\"\"\",2024-03-25,-7.25,false\n";
    private static final long MARCH_4 = LocalDate.of(2024, 3, 4).toEpochDay();
    private static final List<List<Object>> ROWS =
            List.of(row(1L, "Zoë", MARCH_4, 1234.5, true), row(2L, "a, \"b\"", MARCH_4 + 21, -7.25, false));

    @TempDir
    Path folder;

    private CsvSource source(String text) {
        return source(text.getBytes(UTF_8));
    }

    private CsvSource source(byte[] text) {
        return CsvSource.of(CsvFiles.put(folder.resolve("a.csv"), text));
    }

    private static List<List<Object>> read(Rig rig, CsvSource source) {
        return rig.rows(source.read(rig.gpu));
    }

    private static void assertFails(Rig rig, CsvSource source, String... words) {
        assertThatThrownBy(() -> read(rig, source))
                .isInstanceOf(DatasetException.class)
                .hasMessageContaining("a.csv")
                .hasMessageContainingAll(words);
    }

    private static String delimited(String delimiter) {
        return CLEAN.replaceAll(",(?! )", delimiter);
    }

    private static String withDays(String first, String second) {
        return CLEAN.replace("2024-03-04", first).replace("2024-03-25", second);
    }

    @OnBothBackends
    void usualFormsGiveTheSameAsTheCleanOne(BackendKind kind) {
        List<String> forms = List.of(
                CLEAN,
                "\uFEFF" + CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                CLEAN.strip(),
                delimited(";"),
                delimited("\t"),
                delimited("|"),
                delimited(", "),
                delimited(", ").replace("2, ", "2,"),
                "\uFEFFsep=;\r\n" + delimited(";"),
                "sep=~\n" + delimited("~"),
                "\n\n" + CLEAN.replace("\n", "\n\n  \n,,,,\n"),
                CLEAN.replace("\n", ",\n"),
                "\n".repeat(20_000) + CLEAN,
                "Sales\n" + CLEAN,
                "Sales\n" + delimited(";"),
                "Sales, by day\n\n" + delimited("\t"),
                "\"Sales,\nby day\",,,,\n,,,,\n" + CLEAN,
                "Exported,2024-04-01\nBy,Ann\n\n" + CLEAN,
                CLEAN.replace("id,name", " id ,\"name\u00A0\""),
                CLEAN.replace("true", "TRUE").replace("false", " False "),
                CLEAN.replace("1234.5", "\"1.2345E3\"").replace("\n1,", "\n\"1\","),
                CLEAN.replace("1234.5", "\"1,234.5\""),
                withDays("04/03/2024", "25/03/2024"),
                withDays("3/4/2024", "3/25/2024"),
                withDays("04.03.2024", "25.03.2024"),
                withDays("2024-3-4", "2024-03-25"),
                withDays("2024/03/04", "2024/3/25"),
                withDays("4 Mar 2024", "25 MARCH 2024"),
                withDays("\"March 4, 2024\"", "\"Mar 25, 2024\""));
        try (Rig rig = Rig.open(kind)) {
            String columns = CsvFiles.columns(source(CLEAN));
            for (String form : forms) {
                assertThat(CsvFiles.columns(source(form))).as(form).isEqualTo(columns);
                assertThat(read(rig, source(form))).as(form).isEqualTo(ROWS);
            }
        }
    }

    @OnBothBackends
    void anAmbiguousFormNamesTheOptionThatSettlesIt(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            CsvSource dates = source("d,t\n,\n04/03/2024,04/03/2024 1:30 PM\n");
            assertFails(
                    rig, dates, "line 3", "column \"d\"", "\"04/03/2024\"", "datePattern()", "%d/%m/%Y or %m/%d/%Y");
            assertThat(read(rig, dates.datePattern("%d/%m/%Y")))
                    .containsExactly(row(MARCH_4, (MARCH_4 * 86_400 + 13 * 3600 + 1800) * 1_000_000));
            assertFails(rig, source("d\n25/03/24\n"), "line 2", "datePattern()");

            CsvSource comma = source("a;b\n1;2\n1.234,5;12,5\n");
            assertFails(rig, comma, "line 3", "\"1.234,5\"", "decimalComma()");
            assertThat(read(rig, comma.decimalComma())).containsExactly(row(1.0, 2.0), row(1234.5, 12.5));
            assertThat(read(rig, source("a;b\nx,y;-0,25\n").decimalComma())).containsExactly(row("x,y", -0.25));

            CsvSource point = source("a;b\nx;1.234\n");
            assertFails(rig, point, "line 2", "\"1.234\"", "decimalPoint()");
            assertThat(read(rig, point.decimalPoint())).containsExactly(row("x", 1.234));
            assertThat(read(rig, point.decimalComma())).containsExactly(row("x", 1234L));
            assertThat(read(rig, point.columnType("b", STRING))).containsExactly(row("x", "1.234"));

            CsvSource bare = source("x,2023\ny,5\n");
            assertFails(rig, bare, "line 1", "header(true)", "header(false)");
            assertThat(read(rig, bare.header(true))).containsExactly(row("y", 5L));
            assertThat(read(rig, bare.header(false))).containsExactly(row("x", 2023L), row("y", 5L));

            CsvSource both = source("a,b;c\nd,e;f\n");
            assertFails(rig, both, "line 1", "delimiter()");
            assertThat(read(rig, both.delimiter(';'))).containsExactly(row("d,e", "f"));

            CsvSource groups = source("Sales,,Costs,\nnet,gross,fixed,other\n1,2,3,4\n");
            assertFails(rig, groups, "line 1", "skipLines()");
            assertThat(read(rig, groups.skipLines(1))).containsExactly(row(1L, 2L, 3L, 4L));

            assertFails(rig, source("name\nSmith,John\nDoe,Jane\n"), "line 2", "skipLines()");
            CsvSource tags = source("tags\na|b\nc|d\n");
            assertFails(rig, tags, "line 2", "delimiter()");
            assertThat(read(rig, tags.delimiter(','))).containsExactly(row("a|b"), row("c|d"));
        }
    }

    @OnBothBackends
    void eachColumnTakesTheFirstPatternThatFitsAllOfIt(BackendKind kind) {
        CsvSource source = source(
                        "a,b,c,d,n\n20240304,\"Mon, 4 Mar 24 10:00:00 +0130\",04.03.2024 10h00.25 UTC,4/3/2024 1:30,20241304\n")
                .datePattern("%Y%m%d", "%a, %-d %b %y %T %z", "%d.%m.%Y %Hh%M.%S %Z", "%d/%m/%Y %I:%M", "%d/%m/%Y");
        long midnight = MARCH_4 * 86_400_000_000L;
        try (Rig rig = Rig.open(kind)) {
            assertThat(read(rig, source))
                    .containsExactly(row(
                            MARCH_4,
                            midnight + 30_600_000_000L,
                            midnight + 36_025_000_000L,
                            midnight + 5_400_000_000L,
                            20241304L));
        }
    }

    @OnBothBackends
    void inferenceLosesNothing(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            CsvSource source = source("""
                    zip,big,mixed,huge,phone,none
                    01001,9007199254740993,9007199254740993,18446744073709551616,+4930,
                    99501,1,0.5,1,+1,
                    """);
            assertThat(read(rig, source))
                    .containsExactly(
                            row(
                                    "01001",
                                    9007199254740993L,
                                    new BigDecimal("9007199254740993.0"),
                                    new BigDecimal("18446744073709551616"),
                                    "+4930",
                                    null),
                            row("99501", 1L, new BigDecimal("0.5"), BigDecimal.ONE, "+1", null));
        }
    }

    @OnBothBackends
    void onlyAnUnquotedFieldIsANullText(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            CsvSource source =
                    source("s,n\n\"\",\"\"\n,1\nNA, NA\n\"NA\",2\n x ,3\n,\n\n").nullText("NA");
            List<List<Object>> rows =
                    List.of(row("", null), row(null, 1L), row(null, null), row("NA", 2L), row(" x ", 3L));
            assertThat(read(rig, source)).isEqualTo(rows);
            assertThat(read(rig, source.keepEmptyRows()))
                    .hasSize(6)
                    .containsSequence(rows)
                    .endsWith(row(null, null));
            assertThat(read(rig, source("s\r\n\r\n\"\"\r\nx\r\n\r\n")))
                    .containsExactly(row((Object) null), row(""), row("x"), row((Object) null));
        }
    }

    @OnBothBackends
    void aQuoteIsSpecialOnlyAtTheStartOfAField(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            assertThat(read(rig, source("a,b\n5\" disk,\"x\ny\"\nsay \"hi\",z\n")))
                    .containsExactly(row("5\" disk", "x\ny"), row("say \"hi\"", "z"));
            assertThat(read(rig, CsvFiles.inPiecesOf(1, source("a, b\nx, y\nx,  y\nz,  \"1\n2\" \nz,w\nx, y\n"))))
                    .containsExactly(row("x", "y"), row("x", " y"), row("z", "1\n2"), row("z", "w"), row("x", "y"));
            CsvSource speech = source("a\tb\nx\t\"Hi,\" she said\n");
            assertFails(rig, speech, "line 2", "column \"b\"", "noQuotes()");
            assertThat(read(rig, speech.noQuotes())).containsExactly(row("x", "\"Hi,\" she said"));
            assertFails(rig, source("a,b\nx,y\nz,\"open\nmore\n"), "line 3", "column \"b\"", "quote");
            assertFails(rig, source("a,\"b\nx,y\n"), "line 1", "quote");
        }
    }

    @OnBothBackends
    void aBadRowNamesItsLineAndColumn(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            String top = "A title\r\n\r\ns,n,d\r\n\"two\r\nlines\",1,2024-01-01\r\nx,2,2024-01-01\r\n";
            Schema schema = schema(field("s", STRING), Field.notNullable("n", INT32), field("d", DATE));
            Map<String, List<String>> faults = Map.of(
                    "x,1", List.of("line 7, column \"d\"", "2 fields instead of 3"),
                    "x,1,,4", List.of("line 7, column \"#4\"", "4 fields instead of 3"),
                    "\"a\nb\",1.5,", List.of("line 8, column \"n\"", "\"1.5\""),
                    "x,2147483648,", List.of("line 7, column \"n\"", "\"2147483648\""),
                    "x,,", List.of("line 7, column \"n\"", "forbids nulls"),
                    "x,1,2023-02-29", List.of("line 7, column \"d\"", "\"2023-02-29\" is not a date"));
            faults.forEach((bad, words) -> {
                CsvSource source = source(top + bad + "\r\ny,3,\r\n").schema(schema);
                assertFails(rig, source, words.toArray(String[]::new));
                assertFails(rig, CsvFiles.inPiecesOf(8, source), words.toArray(String[]::new));
            });
        }
    }

    @OnBothBackends
    void theCharsetIsAnOptionAndNeverAGuess(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            Charset windows = Charset.forName("windows-1252");
            assertFails(rig, source(CLEAN.getBytes(windows)), "line 2", "column \"name\"", "UTF-8", "charset()");
            assertThat(read(rig, source(CLEAN.getBytes(windows)).charset(windows)))
                    .isEqualTo(ROWS);
            assertFails(rig, source(CLEAN.getBytes(UTF_16)), "line 1", "charset()");
            assertThat(read(rig, source(CLEAN.getBytes(UTF_16)).charset(UTF_16)))
                    .isEqualTo(ROWS);
            assertFails(rig, source("a\nx\n\u0081\n".getBytes(ISO_8859_1)).charset(windows), "line 3", "charset()");
        }
    }

    @OnBothBackends
    void aDeclaredSchemaBindsByNameOrByPosition(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            assertThat(read(
                            rig,
                            source(withDays("04.03.2024", "25.03.2024"))
                                    .schema(schema(field("DAY", DATE), field("id", STRING)))))
                    .containsExactly(row(MARCH_4, "1"), row(MARCH_4 + 21, "2"));
            Schema schema = schema(field("zip", INT64), field("x", FLOAT64));
            assertThat(read(rig, source("01001,2\n").header(false).schema(schema)))
                    .containsExactly(row(1001L, 2.0));
            assertFails(rig, source("1,2,3\n").header(false).schema(schema), "line 1", "3 fields");
            assertFails(rig, source("zip,y\n1,2\n").schema(schema), "Column \"x\"", "declared schema");
            assertThat(read(rig, source("zip,y\n1,2\n").schema(schema).unionSchemas()))
                    .containsExactly(row(1L, null));
            assertFails(rig, source(CLEAN).columnType("nam", STRING), "\"nam\"");
            assertThatThrownBy(() -> read(rig, source(CLEAN).schema(schema(listOf("name", STRING)))))
                    .hasMessageContainingAll("\"name\"", "cannot be read from text");
        }
    }

    @Test
    void namesAreMadeDistinct() {
        assertThat(source(",a,a,a_1,A\n0,x,x,x,x\n").schema().block().getFields())
                .extracting(Field::getName)
                .containsExactly("column0", "a", "a_2", "a_1", "A");
        assertThat(source("a,b,c\nx,y,z\nn,m\n1,2\n").skipLines(2).schema().block())
                .isEqualTo(schema(field("n", INT64), field("m", INT64)));
    }

    @Test
    void aWideFileIsReadUpToTheLimit() {
        assertThat(source("a,".repeat(4999) + "a\n" + "1,".repeat(4999) + "x\n")
                        .schema()
                        .block()
                        .getFields())
                .hasSize(5000)
                .endsWith(field("a_4998", INT64), field("a_4999", STRING));
        assertThatThrownBy(() -> source("a,".repeat(100_000) + "a\n").schema().block())
                .hasMessageContaining("limit of 100000");
    }

    @Test
    void optionsAreCheckedAtOnce() {
        CsvSource source = CsvSource.of(folder);
        assertThatThrownBy(() -> source.delimiter('"')).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> source.delimiter('§')).hasMessageContaining("ASCII");
        assertThatThrownBy(() -> source.skipLines(-1)).hasMessageContaining("-1");
        assertThatThrownBy(() -> source.datePattern("dd/MM/yyyy")).hasMessageContainingAll("dd/MM/yyyy", "%d/%m/%Y");
        assertThatThrownBy(() -> source.datePattern("%Y %q")).hasMessageContaining("has %q");
    }
}
