package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Cryptographic digests of text or bytes, in hexadecimal. */
public final class DigestFunctions {
    private static final String CUDA = Program.source(DigestFunctions.class, "digests.cu");

    public static final Primitive MD5 = digest("md5", "MD5", 32);
    public static final Primitive SHA256 = digest("sha256", "SHA-256", 64);

    private DigestFunctions() {}

    private static Primitive digest(String name, String algorithm, int digits) {
        // The pass that finds the sizes has no room, and need not read the text.
        String statements = "w#r.size = " + digits + "; if (w#r.room) digest_" + name + "(w#r.bytes, v#0);";
        return named(name)
                .takes(Parameter.ANY)
                .resolvedBy((t, self, a) -> t.call(
                        self,
                        ValueType.STRING,
                        a.get(0).type().is(Kind.BINARY) ? a.get(0) : t.expect(a.get(0), ValueType.STRING)))
                .neverFails()
                .propagatesNulls()
                .onHost(call -> {
                    MessageDigest digest = instance(algorithm);
                    boolean binary = call.argument(0).type().is(Kind.BINARY);
                    return a -> HexFormat.of()
                            .formatHex(digest.digest(((String) a[0]).getBytes(binary ? ISO_8859_1 : UTF_8)));
                })
                .onDevice(CudaForm.writing(call -> statements, CUDA));
    }

    private static MessageDigest instance(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This JVM has no " + algorithm, e);
        }
    }
}
