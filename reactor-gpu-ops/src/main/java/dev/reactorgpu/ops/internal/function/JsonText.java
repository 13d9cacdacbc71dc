package dev.reactorgpu.ops.internal.function;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks JSON and finds values in it, on the host. Beyond RFC 8259, it takes NaN, infinities and a comma before a closing bracket, as DuckDB does. */
final class JsonText {
    /** The device keeps a bit for each open bracket. */
    static final int DEEPEST = 128;

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** Finds every escape. Jackson looks only at the low byte of a hexadecimal digit, and so takes İ for 0. */
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:(u(?![0-9A-Fa-f]{4}))|.)");

    private JsonText() {}

    /** What is wrong with the text, as the end of a sentence about it. */
    static Optional<String> problem(String json) {
        if (json.contains("\\u") && ESCAPE.matcher(json).results().anyMatch(escape -> escape.group(1) != null)) {
            return Optional.of("is not JSON: an escape lacks its four hexadecimal digits");
        }
        try (JsonParser parser = JSON.createParser(json)) {
            do {
                if (parser.nextToken() == null) {
                    return Optional.of("is not JSON: it holds no value");
                } else if (parser.getParsingContext().getNestingDepth() > DEEPEST) {
                    return Optional.of("is nested more than " + DEEPEST + " deep");
                } else if (parser.getText()
                        .codePoints()
                        .anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
                    return Optional.of("is not JSON: it has half of a surrogate pair");
                }
            } while (!parser.getParsingContext().inRoot());
            return parser.nextToken() == null ? Optional.empty() : Optional.of("is not JSON: it holds several values");
        } catch (JsonProcessingException e) {
            return Optional.of("is not JSON near character " + (e.getLocation().getCharOffset() + 1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes a text without a {@link #problem}, and the values of {@link JsonPath#steps}. */
    static @Nullable String extract(String json, List<Object> steps) {
        try (JsonParser parser = JSON.createParser(json)) {
            parser.nextToken();
            for (int i = 0; i < steps.size(); i++) {
                if (steps.get(i) instanceof Long index && index < 0 && parser.hasToken(JsonToken.START_ARRAY)) {
                    List<String> elements = new ArrayList<>();
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        elements.add(compact(parser));
                    }
                    long place = elements.size() + index;
                    return place < 0 ? null : extract(elements.get((int) place), steps.subList(i + 1, steps.size()));
                } else if (!enter(parser, steps.get(i))) {
                    return null;
                }
            }
            if (parser.hasToken(JsonToken.VALUE_NULL)) {
                return null;
            }
            return parser.currentToken().isScalarValue() ? parser.getText() : compact(parser);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Moves from the start of a value to that of its first child with this key or index, if it has one. */
    private static boolean enter(JsonParser parser, Object step) throws IOException {
        if (!parser.hasToken(step instanceof String ? JsonToken.START_OBJECT : JsonToken.START_ARRAY)) {
            return false;
        }
        for (long index = 0; !parser.nextValue().isStructEnd(); index++) {
            if (step.equals(step instanceof String ? parser.currentName() : (Object) index)) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }

    /** Reads a value, and gives it without white space and needless escapes. Numbers keep all their digits. */
    private static String compact(JsonParser parser) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            do {
                if (parser.currentToken().isNumeric()) {
                    out.writeNumber(parser.getText());
                } else {
                    out.copyCurrentEvent(parser);
                }
            } while (!out.getOutputContext().inRoot() && parser.nextToken() != null);
        }
        return text.toString();
    }
}
