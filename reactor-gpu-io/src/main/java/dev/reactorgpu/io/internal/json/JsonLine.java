package dev.reactorgpu.io.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.reactorgpu.io.internal.cell.JsonColumn;
import dev.reactorgpu.io.internal.cell.JsonColumn.Sort;
import dev.reactorgpu.io.internal.text.TextReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The line that is being read, as Jackson's tokens. It words the faults of syntax, and says where any fault is. */
@SuppressWarnings("ByteBufferBackingArray") // A line's values lie in an array of its own, from its start.
final class JsonLine {
    static final String IS_ARRAY = "it is a JSON array, but JSON lines have one object on each line."
            + " Convert the file first, as with jq -c '.[]'.";

    private static final Set<String> WORDS = Set.of("NaN", "Infinity", "-Infinity");
    private static final int LONGEST_QUOTE = 80;
    private static final JsonFactory JSON = new JsonFactoryBuilder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(JsonColumn.MOST_LEVELS)
                    .maxNameLength(TextReader.LONGEST_RECORD)
                    .maxNumberLength(TextReader.LONGEST_RECORD)
                    .maxStringLength(TextReader.LONGEST_RECORD)
                    .build())
            .build();

    private final JsonOrigin origin;
    private final CharsetDecoder decoder = UTF_8.newDecoder();
    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private CharBuffer chars = CharBuffer.allocate(0);
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private @Nullable JsonParser tokens;
    private long number;

    interface Visitor {
        /** Begins at the object's first token, and must end at its last. */
        void visit(JsonLine line) throws IOException;
    }

    private JsonLine(JsonOrigin origin) {
        this.origin = origin;
    }

    /** Visits the lines that are not blank, and counts them. */
    static int forEach(JsonOrigin origin, Visitor visitor) {
        JsonLine line = new JsonLine(origin);
        ByteBuffer text = origin.text();
        int objects = 0;
        int start = 0;
        while (start < text.limit()) {
            int end = start;
            while (end < text.limit() && text.get(end) != '\n') {
                end++;
            }
            objects += line.read(text.slice(start, end - start), visitor) ? 1 : 0;
            start = end + 1;
        }
        return objects;
    }

    private boolean read(ByteBuffer text, Visitor visitor) {
        number++;
        int length = text.remaining();
        if (length > TextReader.LONGEST_RECORD) {
            throw origin.fault(number, null, TextReader.TOO_LONG);
        } else if (length > chars.capacity()) {
            chars = CharBuffer.allocate(length + length / 2);
            bytes = ByteBuffer.allocate(chars.capacity());
        }
        // Decoding from an array is several times as fast. What precedes a bad byte is still parsed, to find its
        // column.
        boolean isUtf8 = !decoder.reset()
                .decode(bytes.clear().put(text).flip(), chars.clear(), true)
                .isError();
        try (JsonParser opened = JSON.createParser(chars.array(), 0, chars.position())) {
            tokens = opened;
            if (!isUtf8) {
                throw notUtf8();
            }
            return visit(visitor);
        } catch (StreamConstraintsException e) {
            throw origin.fault(
                    number, null, "it is nested deeper than the limit of " + JsonColumn.MOST_LEVELS + " levels.");
        } catch (JsonProcessingException e) {
            throw fault(describe(e));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean visit(Visitor visitor) throws IOException {
        JsonToken first = next();
        if (first == null) {
            return false;
        } else if (first != JsonToken.START_OBJECT) {
            throw origin.fault(
                    number,
                    null,
                    first == JsonToken.START_ARRAY ? IS_ARRAY : "each line must be a JSON object, but this is none.");
        }
        visitor.visit(this);
        for (int at = offset(); at < chars.position(); at++) {
            if (" \t\r".indexOf(chars.get(at)) < 0) {
                throw fault(
                        "more follows the object. Each needs a line of its own that ends with LF or CRLF, and no comma.");
            }
        }
        return true;
    }

    private RuntimeException notUtf8() throws IOException {
        String problem = "byte " + (bytes.position() + 1) + " of the line is not valid in " + origin.encodingAdvice();
        try {
            next();
            tokens().skipChildren();
            return fault(problem);
        } catch (JsonProcessingException cutOff) {
            return fault(problem);
        }
    }

    private static String describe(JsonProcessingException failure) {
        String message = failure.getOriginalMessage();
        if (message.startsWith("Unexpected end-of-input")) {
            return "the line ends inside its object. JSON lines have one whole object on each line, so the file is cut off,"
                    + " or it is pretty-printed. Then convert it first, as with jq -c.";
        }
        return "it is not valid JSON. " + message.replaceFirst(" \\((for|not recognized) .*", "") + ".";
    }

    private JsonParser tokens() {
        return requireNonNull(tokens);
    }

    /** It is only null in a blank line. */
    private @Nullable JsonToken next() throws IOException {
        return tokens().nextToken();
    }

    /** Moves to an array's next element, or gives false at its end. */
    boolean nextElement() throws IOException {
        return next() != JsonToken.END_ARRAY;
    }

    /** Moves to the value of an object's next key, or gives null at its end. */
    @Nullable
    String nextKey() throws IOException {
        String key = tokens().nextFieldName();
        if (key != null) {
            next();
        }
        return key;
    }

    /** Null for JSON's null. */
    @Nullable
    Sort sort() throws IOException {
        return switch (tokens().currentToken()) {
            case VALUE_NULL -> null;
            case START_OBJECT -> Sort.OBJECT;
            case START_ARRAY -> Sort.ARRAY;
            case VALUE_STRING ->
                tokens().getTextLength() <= "-Infinity".length() && WORDS.contains(tokens().getText())
                        ? Sort.WORD
                        : Sort.STRING;
            default -> Sort.BARE;
        };
    }

    void skipValue() throws IOException {
        tokens().skipChildren();
    }

    /** The characters of a string, or any other value as it is written, which it moves past. The next call overwrites them. */
    ByteBuffer value() throws IOException {
        JsonParser parser = tokens();
        if (parser.currentToken().isScalarValue()) {
            return encode(CharBuffer.wrap(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength()));
        }
        int start = offset() - 1;
        skipValue();
        return encode(CharBuffer.wrap(chars.array(), start, offset() - start));
    }

    /** The result's array holds the UTF-8 from its start to the limit. The next call overwrites it. */
    ByteBuffer encode(CharBuffer text) {
        if (encoder.reset().encode(text, bytes.clear(), true).isError()) {
            throw fault("the escape \\u%04x is half of a surrogate pair, which is no character."
                    .formatted((int) text.get()));
        }
        return bytes.flip();
    }

    /** Where the last token ends. */
    private int offset() {
        return (int) tokens().currentLocation().getCharOffset();
    }

    /** For a message. */
    static String excerpt(ByteBuffer value) {
        String text = new String(value.array(), 0, value.limit(), UTF_8);
        return text.codePointCount(0, text.length()) <= LONGEST_QUOTE
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_QUOTE)) + "...";
    }

    /** A fault of the current value. */
    RuntimeException fault(String problem) {
        String path = path(tokens().getParsingContext());
        return origin.fault(number, path.isEmpty() ? null : path, problem);
    }

    /** What to do if the current value does not fit the inferred columns. */
    String inferenceAdvice() {
        JsonParser tokens = tokens();
        boolean nested = tokens.getParsingContext().getNestingDepth()
                > (tokens.currentToken().isStructStart() ? 2 : 1);
        return origin.inferenceAdvice(nested);
    }

    /** A fault of a key of the object that has just ended. */
    RuntimeException faultOfKey(String key, String problem) {
        return origin.fault(number, member(path(tokens().getParsingContext()), key), problem);
    }

    private static String path(JsonStreamContext context) {
        if (context.inRoot()) {
            return "";
        }
        String parent = path(context.getParent());
        if (context.hasCurrentName()) {
            return member(parent, context.getCurrentName());
        }
        return context.inArray() && context.hasCurrentIndex() ? parent + "[" + context.getCurrentIndex() + "]" : parent;
    }

    private static String member(String parent, String key) {
        return parent.isEmpty() ? key : parent + "." + key;
    }
}
