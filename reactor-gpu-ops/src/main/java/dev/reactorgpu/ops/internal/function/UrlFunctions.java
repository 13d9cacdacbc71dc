package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.net.URLDecoder;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a URL. Any text is cut at the delimiters of RFC 3986, whatever lies between them, because logs are full of URLs that {@code
 * java.net.URI} refuses.
 */
public final class UrlFunctions {
    private static final String CUDA = Program.source(UrlFunctions.class, "url.cu");

    private static final Pattern PARTS = Pattern.compile("""
            (?:(?<scheme>[A-Za-z][A-Za-z0-9+.-]*):)?
            (?://(?:[^/?\\#]*@)?(?<host>\\[[^\\]/?\\#]*[^:/?\\#]*|[^:/?\\#]+)?(?::(?<port>[^/?\\#]*))?)?
            (?<path>[^?\\#]*)
            (?:\\?(?<query>[^\\#]*))?
            (?:\\#(?<fragment>.*))?
            """, Pattern.COMMENTS | Pattern.DOTALL);

    private static final Pattern PORT = Pattern.compile("0*([0-9]{1,5})");
    private static final int LARGEST_PORT = 65_535;
    private static final Pattern BARE_PERCENT = Pattern.compile("%(?![0-9A-Fa-f]{2})");

    public static final Primitive URL_SCHEME = part("scheme");
    public static final Primitive URL_HOST = part("host");
    public static final Primitive URL_PATH = part("path");
    public static final Primitive URL_QUERY = part("query");
    public static final Primitive URL_FRAGMENT = part("fragment");

    public static final Primitive URL_PORT = named("url_port")
            .takes(Parameter.STRING)
            .returns(ValueType.INT32)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> port((String) a[0]))
            .onDevice(CudaForm.statements(call -> "v#r = url_port(v#0); n#r |= v#r < 0;", StringFunctions.CUDA, CUDA));

    public static final Primitive URL_PARAMETER = named("url_parameter")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING)
            .returns(ValueType.STRING)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> parameter((String) a[0], (String) a[1]))
            .onDevice(CudaForm.writing(call -> "n#r = !url_parameter(w#r, v#0, v#1);", StringFunctions.CUDA, CUDA));

    private UrlFunctions() {}

    private static Primitive part(String part) {
        return named("url_" + part)
                .takes(Parameter.STRING)
                .returns(ValueType.STRING)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> find((String) a[0], part))
                .onDevice(CudaForm.statements(
                        call -> "v#r = url_" + part + "(v#0); if (v#r.size < 0) { n#r = true; v#r = Text{}; }",
                        StringFunctions.CUDA,
                        CUDA));
    }

    private static @Nullable String find(String url, String part) {
        Matcher parts = PARTS.matcher(url);
        return parts.matches() ? parts.group(part) : null;
    }

    private static @Nullable Long port(String url) {
        Matcher digits = PORT.matcher(Objects.requireNonNullElse(find(url, "port"), ""));
        long port = digits.matches() ? Long.parseLong(digits.group(1)) : Long.MAX_VALUE;
        return port <= LARGEST_PORT ? port : null;
    }

    private static @Nullable String parameter(String url, String name) {
        for (String pair : Objects.requireNonNullElse(find(url, "query"), "").split("&")) {
            String[] sides = pair.split("=", 2);
            if (!pair.isEmpty() && decode(sides[0]).equals(name)) {
                return sides.length == 1 ? "" : decode(sides[1]);
            }
        }
        return null;
    }

    /** As in browsers, a percent sign that starts no escape stands for itself. */
    private static String decode(String text) {
        return URLDecoder.decode(BARE_PERCENT.matcher(text).replaceAll("%25"), UTF_8);
    }
}
