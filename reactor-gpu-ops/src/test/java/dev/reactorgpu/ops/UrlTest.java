package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.net.URI;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** DuckDB has no URL parts, so {@link URI} and {@link URLDecoder} are the oracles wherever they take the text. */
class UrlTest {
    private static final Expr X = col("x");
    private static final Expr[] PARTS = {
        X.urlScheme(), X.urlHost(), X.urlPort(), X.urlPath(), X.urlQuery(), X.urlFragment()
    };

    private final RandomTexts texts = new RandomTexts(3);

    private String url() {
        String authority = texts.one(List.of("", "", "me@", "me:p%40ss@"))
                + texts.one(List.of("example.com", "WWW.Example.org", "10.0.0.1", "[2001:db8::1]", "[::ffff:1.2.3.4]"))
                + texts.one(List.of("", "", ":", ":0", ":080", ":65535"));
        return texts.one(List.of("", "https://" + authority, "SVN+ssh.2://" + authority, "//" + authority, "file:/a"))
                + texts.some(List.of("/a", "/é😀", "/b%20c", "/x:1@y", "/;p=1"), 3)
                + texts.one(List.of("", "?" + texts.some(List.of("a=1", "&", "/", "?", "@", "h://i:2"), 4)))
                + texts.one(List.of("", "#" + texts.some(List.of("top", "?a=2", "/", "€"), 3)));
    }

    @OnBothBackends
    void partsAreThoseOfJavasUri(BackendKind kind) {
        List<URI> urls = Stream.generate(this::url).limit(1500).map(URI::create).toList();
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.column(
                                    Fields.STRING,
                                    urls.stream().map(URI::toString).toArray())
                            .select(PARTS)))
                    .containsExactlyElementsOf(urls.stream()
                            .map(url -> Fields.row(
                                    url.getScheme(),
                                    url.getHost(),
                                    url.getPort() < 0 ? null : (long) url.getPort(),
                                    url.getRawPath(),
                                    url.getRawQuery(),
                                    url.getRawFragment()))
                            .toList());
        }
    }

    @OnBothBackends
    void anyTextIsCutAtTheDelimiters(BackendKind kind) {
        Map<String, List<Object>> parts = new LinkedHashMap<>();
        parts.put(null, Fields.row(null, null, null, null, null, null));
        parts.put("", Fields.row(null, null, null, "", null, null));
        parts.put("example.com/a", Fields.row(null, null, null, "example.com/a", null, null));
        parts.put("example.com:80/a", Fields.row("example.com", null, null, "80/a", null, null));
        parts.put("1x://a", Fields.row(null, null, null, "1x://a", null, null));
        parts.put("mailto:me@b.c?s=1", Fields.row("mailto", null, null, "me@b.c", "s=1", null));
        parts.put("file:///etc", Fields.row("file", null, null, "/etc", null, null));
        parts.put("h://a@b:1@bü_ch.de:65536/a b|c\n", Fields.row("h", "bü_ch.de", null, "/a b|c\n", null, null));
        parts.put("h://a:8x?#", Fields.row("h", "a", null, "", "", ""));
        parts.put("h://:000000080#a?b#\n", Fields.row("h", null, 80L, "", null, "a?b#\n"));
        parts.put("//[::1:80/]", Fields.row(null, "[::1:80", null, "/]", null, null));
        parts.put("//[::1]x:99999999999", Fields.row(null, "[::1]x", null, "", null, null));
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.column(Fields.STRING, parts.keySet().toArray()).select(PARTS)))
                    .containsExactlyElementsOf(parts.values());
        }
    }

    /** The escapes are those at the edges of what UTF-8 allows. */
    @OnBothBackends
    void parametersAreDecodedAsByJavasDecoder(BackendKind kind) {
        List<String> pieces = List.of(
                "a + = é 😀 %26 %2b %25 %00 %80 %8F %90 %9f %A0 %BF %80 %BF %C0 %C2 %DF %E0 %ED %EF %F0 %F4 %F5 %C3%A4 %F0%9F%98%80"
                        .split(" "));
        List<String> values =
                Stream.generate(() -> texts.some(pieces, 6)).limit(6000).toList();
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.column(
                    Fields.STRING,
                    values.stream().map(value -> "/?qq=0&q=" + value + "&q=2").toArray());
            assertThat(f.values(frame, X.urlParameter("q")))
                    .containsExactlyElementsOf(values.stream()
                            .map(value -> URLDecoder.decode(value, UTF_8))
                            .toList());

            Frame odd = f.column(
                    Fields.STRING,
                    "?%C3%A4+b=1",
                    "?&&ä%20b&x",
                    "?ä b=5%&",
                    "?ä b=%4%zz%41%4",
                    "?x#&ä b=1",
                    "ä b=1",
                    "?ä=1&Ä b=2",
                    null);
            assertThat(f.values(odd, X.urlParameter("ä b")))
                    .containsExactly("1", "", "5%", "%4%zzA%4", null, null, null, null);
            assertThat(f.values(f.column(Fields.STRING, "?&=1", "?"), X.urlParameter("")))
                    .containsExactly("1", null);
        }
    }
}
