package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Row;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A few rows below their columns' names, aligned for people to read. */
final class TextTable {
    private static final int WIDEST_CELL = 48;
    private static final String CUT = "...";

    private TextTable() {}

    /** Takes ownership of the tables. Each line ends with a line feed. */
    static Mono<String> of(Flux<GpuTable> tables) {
        return Mono.defer(() -> {
            AtomicReference<List<Field>> columns = new AtomicReference<>(List.of());
            return tables.doOnNext(table -> columns.set(table.schema().getFields()))
                    .as(GpuFlux.rows())
                    .map(row -> texts(row).map(TextTable::cell).toList())
                    .collectList()
                    .map(rows -> {
                        List<List<String>> lines = new ArrayList<>(rows);
                        lines.add(
                                0,
                                requireNonNull(columns.get()).stream()
                                        .map(field -> printable(field.getName()))
                                        .toList());
                        return align(lines);
                    });
        });
    }

    private static String cell(String text) {
        return printable(
                width(text) <= WIDEST_CELL
                        ? text
                        : text.substring(0, text.offsetByCodePoints(0, WIDEST_CELL - CUT.length())) + CUT);
    }

    /** Control characters would break the lines, or command a terminal. */
    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    private static Stream<String> texts(Row row) {
        List<Field> fields = row.schema().getFields();
        return IntStream.range(0, fields.size()).mapToObj(i -> text(row.get(i), fields.get(i)));
    }

    private static String text(@Nullable Object value, Field field) {
        List<Field> children = field.getChildren();
        if (value instanceof List<?> list) {
            return joined(list.stream().map(element -> text(element, children.get(0))), "[", "]");
        } else if (value instanceof Map<?, ?> map) {
            return joined(map.entrySet().stream().map(entry -> text(entry, children.get(0))), "[", "]");
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return "{" + text(entry.getKey(), children.get(0)) + ", " + text(entry.getValue(), children.get(1)) + "}";
        } else if (value instanceof Row struct) {
            return joined(texts(struct), "{", "}");
        } else if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, WIDEST_CELL));
        } else if (value instanceof Instant instant) {
            return inZone(instant, ((ArrowType.Timestamp) field.getType()).getTimezone());
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : String.valueOf(value);
    }

    private static String inZone(Instant instant, String zone) {
        OffsetDateTime local = onClock(instant, zone);
        if (local == null) {
            return instant.toString();
        }
        String clock = local.withOffsetSameLocal(ZoneOffset.UTC).toInstant().toString();
        return clock.replace("Z", local.getOffset().getId());
    }

    /** A file may name a zone that this JVM does not know, and the instant is still worth showing. */
    static @Nullable OffsetDateTime onClock(Instant instant, String zone) {
        try {
            return instant.atZone(ZoneId.of(zone)).toOffsetDateTime();
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static String joined(Stream<String> texts, String open, String close) {
        return texts.limit(WIDEST_CELL).collect(Collectors.joining(", ", open, close));
    }

    private static String align(List<List<String>> lines) {
        int[] widths = IntStream.range(0, lines.get(0).size())
                .map(column -> lines.stream()
                        .mapToInt(line -> width(line.get(column)))
                        .max()
                        .orElseThrow())
                .toArray();
        return lines.stream()
                .map(line -> IntStream.range(0, widths.length)
                                .mapToObj(i -> line.get(i) + " ".repeat(widths[i] - width(line.get(i))))
                                .collect(Collectors.joining("  "))
                                .stripTrailing()
                        + "\n")
                .collect(Collectors.joining());
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
