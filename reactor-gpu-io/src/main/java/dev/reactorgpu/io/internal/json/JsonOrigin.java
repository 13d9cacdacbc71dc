package dev.reactorgpu.io.internal.json;

import dev.reactorgpu.io.internal.text.TextPiece;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Some whole lines, and what an error says about where they are from and what to do. */
interface JsonOrigin {
    /** UTF-8 that is not yet checked, from position 0 to the limit. */
    ByteBuffer text();

    /** See {@link TextPiece#fault}. */
    RuntimeException fault(long line, @Nullable String column, String problem);

    /** The name of the encoding with a full stop, and what to do if the text has another. */
    String encodingAdvice();

    /** What to do about a key or a value that the inferred columns lack. Only a column that is not nested can have a type of its own. */
    String inferenceAdvice(boolean nested);

    record OfFile(TextPiece piece) implements JsonOrigin {
        @Override
        public ByteBuffer text() {
            return piece.text();
        }

        @Override
        public RuntimeException fault(long line, @Nullable String column, String problem) {
            return piece.fault(line, column, problem);
        }

        @Override
        public String encodingAdvice() {
            return piece.file().charset() + ". Name the file's encoding with charset() or --charset.";
        }

        @Override
        public String inferenceAdvice(boolean nested) {
            return "Use inferFromAllRows() or --infer-from-all-rows, or "
                    + (nested
                            ? "declare all columns with schema()."
                            : "declare the column with columnType() or --type.");
        }
    }
}
