package dev.reactorgpu.io;

import static dev.reactorgpu.io.JsonFiles.asIfInferred;
import static dev.reactorgpu.io.JsonFiles.file;
import static dev.reactorgpu.io.JsonFiles.inPieces;
import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.cell.CellParser;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Drounds=20} runs twenty times as many cases. */
class JsonPropertyTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 1);
    private static final List<ArrowType> SCALARS = RandomTables.SCALARS.stream()
            .filter(type -> CellParser.supports(field("", type)))
            .toList();

    private final Random random = new Random(18);

    @TempDir
    Path folder;

    @OnBothBackends
    void randomTablesComeBackHoweverTheyAreSpelled(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            for (int seed = 0; seed < 60 * ROUNDS; seed++) {
                RandomTables tables = new RandomTables(seed, SCALARS);
                Schema schema = tables.schema();
                List<List<Object>> rows = tables.rows(schema, random.nextInt(seed % 10 == 0 ? 1500 : 40));
                JsonSource source = file(folder, ".jsonl", spell(schema, rows)).schema(schema);
                assertThat(rig.rows(inPieces(source, 1 + random.nextInt(1 << (seed % 2 == 0 ? 22 : 11)))
                                .read(rig.gpu)))
                        .as("seed " + seed)
                        .isEqualTo(rows);
            }
            assertThat(rig.gpu.stats().decodedColumns().keySet()).isSubsetOf("kernels");
        }
    }

    @OnBothBackends
    void floatsAreRoundedAsJavaDoes(BackendKind kind) {
        List<String> numerals = new ArrayList<>(List.of("0", "-0.0", "1e-400", "4.9e-324", "2e-324", "3e-324", "1e23"));
        for (int i = 0; i < 1500 * ROUNDS; i++) {
            double wide = Double.longBitsToDouble(random.nextLong() >>> (i % 4 == 0 ? 11 : 1));
            float narrow = Float.intBitsToFloat(random.nextInt(0x7f7fffff));
            if (wide < Double.MAX_VALUE) {
                numerals.addAll(aroundTie(wide, Math.nextUp(wide)));
            }
            numerals.addAll(aroundTie(narrow, Math.nextUp(narrow)));
            numerals.add((random.nextLong() >> random.nextInt(64)) + "e" + (random.nextInt(60) - 40));
        }
        String text = numerals.stream()
                .map(numeral ->
                        "{\"d\":" + numeral + (Double.parseDouble(numeral) < 3e38 ? ",\"f\":" + numeral : "") + "}")
                .collect(Collectors.joining("\n"));
        JsonSource source = file(folder, ".jsonl", text.getBytes(UTF_8));
        try (Rig rig = Rig.open(kind)) {
            assertThat(rig.rows(source.schema(schema(field("d", FLOAT64), field("f", FLOAT32)))
                            .read(rig.gpu)))
                    .isEqualTo(numerals.stream()
                            .map(numeral -> row(
                                    Double.parseDouble(numeral),
                                    Double.parseDouble(numeral) < 3e38 ? Float.parseFloat(numeral) : null))
                            .toList());
            assertThat(rig.gpu.stats().decodedColumns().keySet()).isSubsetOf("kernels");
        }
    }

    @OnBothBackends
    void anInferredFloatTakesJustWhatADoubleKeeps(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            for (int i = 0; i < 150 * ROUNDS; i++) {
                double value = Double.longBitsToDouble(random.nextLong(1, i % 5 == 0 ? 5000 : 0x7feL << 52));
                BigDecimal printed = new BigDecimal(value).round(new MathContext(1 + random.nextInt(22)));
                BigDecimal written = printed.add(printed.ulp().multiply(BigDecimal.valueOf(i % 3)))
                        .stripTrailingZeros();
                double nearest = Double.parseDouble(written.toString());
                boolean kept = new BigDecimal(nearest).subtract(written).abs().compareTo(written.ulp()) < 0;
                JsonSource source =
                        JsonFiles.lines(folder, "{'d':" + written.unscaledValue() + "e" + -written.scale() + "}");
                Object outcome = outcome(rig, asIfInferred(source, schema(field("d", FLOAT64))));
                assertThat(outcome.toString()).contains(kept ? "[[" + nearest + "]]" : "without loss");
                assertThat(kept || i % 3 > 0)
                        .as("%s was printed from a double", written)
                        .isTrue();
            }
        }
    }

    private static List<String> aroundTie(double low, double high) {
        BigDecimal tie = new BigDecimal(low).add(new BigDecimal(high)).multiply(new BigDecimal("0.5"));
        BigDecimal little = tie.ulp().movePointLeft(30);
        return Stream.of(low, tie, tie.add(little), tie.subtract(little))
                .map(Object::toString)
                .toList();
    }

    @OnBothBackends
    void inferredColumnsHoldWhatDuckDbReads(BackendKind kind) throws SQLException {
        Path lines = folder.resolve("rows.jsonl");
        Path parquet = folder.resolve("rows.parquet");
        try (Rig rig = Rig.open(kind);
                DuckDb duckDb = new DuckDb()) {
            duckDb.run("""
                    COPY (SELECT (hash(i) >> 1)::BIGINT - 4611686018427387904 AS id, nullif(i % 3, 2) = 1 AS flag,
                            pow(1.37, i * 4 - 2000) AS ratio, chr(i::INT + 1) || chr(128000 + i::INT) AS text,
                            DATE '0001-01-01' + i::INT * 3651 AS day, make_timestamp(i * 7654321987654 - 2999999999999999) AS at,
                            [{'k': j, 'tags': [j::VARCHAR || 'é', NULL]} FOR j IN range(i % 4)] AS items
                        FROM range(1000) numbers(i)) TO 'FILE'""".replace("FILE", lines.toString()));
            duckDb.run(
                    "COPY (SELECT * REPLACE (id::BIGINT AS id) FROM read_json('" + lines + "')) TO '" + parquet + "'");
            JsonSource source = JsonSource.of(lines);
            assertThat(JsonFiles.types(source))
                    .isEqualTo("id:int64 flag:bool ratio:float64 text:string day:date at:timestamp(us)"
                            + " items:list<struct<k:int64,tags:list<string>>>");
            assertThat(rig.rows(inPieces(source, 20_000).read(rig.gpu)))
                    .isEqualTo(duckDb.read(parquet.toString(), source.schema().block()));
            assertThat(rig.gpu.stats().decodedColumns().keySet()).isSubsetOf("kernels");
        }
    }

    @OnBothBackends
    void aDamagedLineGivesTheHostsRowsOrItsError(BackendKind kind) {
        byte[] symbols = "{}[]\",:\\u0123456789.eE+-TZ \t\r\n\0éd😀".getBytes(UTF_8);
        int refused = 0;
        try (Rig rig = Rig.open(kind);
                Rig host = Rig.open(BackendKind.CPU)) {
            for (int seed = 0; seed < 400 * ROUNDS; seed++) {
                RandomTables tables = new RandomTables(seed, SCALARS);
                Schema schema = tables.schema();
                byte[] text = spell(schema, tables.rows(schema, 1));
                text[random.nextInt(text.length)] = symbols[random.nextInt(symbols.length)];
                JsonSource lines = file(folder, ".jsonl", text);
                JsonSource source = seed % 3 == 0 ? asIfInferred(lines, schema) : lines.schema(schema);
                Object expected = outcome(host, source);
                assertThat(outcome(rig, source)).as("seed " + seed).isEqualTo(expected);
                if (expected instanceof String message) {
                    assertThat(message).startsWith("Cannot read " + source + ", line ");
                    refused++;
                }
            }
        }
        assertThat(refused).isBetween(100 * ROUNDS, 380 * ROUNDS);
    }

    private static Object outcome(Rig rig, JsonSource source) {
        try {
            return rig.rows(source.read(rig.gpu));
        } catch (DatasetException e) {
            return e.getMessage();
        }
    }

    private byte[] spell(Schema schema, List<List<Object>> rows) {
        Field line = Types.struct("", false, schema.getFields());
        return rows.stream()
                .map(row -> spell(line, row) + (random.nextInt(9) == 0 ? "\r\n\n" : "\n"))
                .collect(Collectors.joining())
                .getBytes(UTF_8);
    }

    private String spell(Field field, Object value) {
        String space = random.nextInt(9) == 0 ? " " : "";
        return space
                + (value == null
                        ? "null"
                        : value instanceof List<?> parts ? nested(field, parts) : scalar(field, value))
                + space;
    }

    /** A struct's keys come in any order, and those of nulls may be missing. */
    private String nested(Field field, List<?> parts) {
        List<String> spelled = new ArrayList<>();
        boolean isStruct = field.getType() instanceof ArrowType.Struct;
        for (int i = 0; i < parts.size(); i++) {
            Field child = field.getChildren().get(isStruct ? i : 0);
            if (field.getType() instanceof ArrowType.Map && parts.get(i) instanceof List<?> entry) {
                spelled.add(
                        quote(entry.get(0)) + ":" + spell(child.getChildren().get(1), entry.get(1)));
            } else if (!isStruct || parts.get(i) != null || random.nextBoolean()) {
                spelled.add((isStruct ? quote(child.getName()) + ":" : "") + spell(child, parts.get(i)));
            }
        }
        if (isStruct) {
            Collections.shuffle(spelled, random);
        }
        return (field.getType() instanceof ArrowType.List ? "[%s]" : "{%s}").formatted(String.join(",", spelled));
    }

    private String scalar(Field field, Object value) {
        ArrowType type = field.getType();
        if (type instanceof ArrowType.Int integer && !integer.getIsSigned()) {
            return Long.toUnsignedString((Long) value & (-1L >>> (64 - integer.getBitWidth())));
        } else if (type instanceof ArrowType.Time time) {
            return quote(LocalTime.ofNanoOfDay((Long) value * (1_000_000_000 / Types.unitsPerSecond(time.getUnit()))));
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            Instant instant = Instant.EPOCH.plus(
                    (Long) value * (1_000_000_000 / Types.unitsPerSecond(timestamp.getUnit())), ChronoUnit.NANOS);
            return quote(
                    timestamp.getTimezone() == null
                            ? instant.atOffset(ZoneOffset.UTC).toLocalDateTime()
                            : instant.atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 48))));
        }
        return switch (type.getTypeID()) {
            case Utf8 -> quote(value);
            case Date -> quote(LocalDate.ofEpochDay((Long) value));
            default -> random.nextInt(9) == 0 ? quote(value) : value.toString();
        };
    }

    private String quote(Object text) {
        return text.toString()
                .chars()
                .mapToObj(c ->
                        random.nextInt(20) == 0 ? "\\u%04x".formatted(c) : c == '"' ? "\\\"" : Character.toString(c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
