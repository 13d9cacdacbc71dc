package dev.reactorgpu.ops.internal.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import java.util.AbstractList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The tables of {@code case.cu}. Making them takes about 50 ms, so it waits until a kernel needs one. */
final class CaseTables {
    /** The later planes have only ideographs, tags and private characters. */
    private static final int END_OF_CASE = 0x20000;

    private static final Map<String, String> SOURCES = new ConcurrentHashMap<>();
    private static final List<String> FIRST =
            List.of(StringFunctions.CUDA, Program.source(CaseTables.class, "case.cu"));

    private CaseTables() {}

    /** The helpers of a {@link CudaForm}, which end with a table and a function of this name that reads one mapped code point. */
    static List<String> helpers(String name, UnaryOperator<String> mapping) {
        return new AbstractList<>() {
            @Override
            public String get(int index) {
                return index < FIRST.size()
                        ? FIRST.get(index)
                        : SOURCES.computeIfAbsent(name, unused -> source(name, mapping));
            }

            @Override
            public int size() {
                return FIRST.size() + 1;
            }
        };
    }

    /** No code point becomes more than 8 bytes. */
    private static String source(String name, UnaryOperator<String> mapping) {
        HexFormat hex = HexFormat.of();
        String table = IntStream.range(0x80, END_OF_CASE)
                .filter(point ->
                        Character.isLowerCase(point) || Character.isUpperCase(point) || Character.isTitleCase(point))
                .mapToObj(Character::toString)
                .filter(from -> !mapping.apply(from).equals(from))
                .flatMap(from -> Stream.of(from, mapping.apply(from)))
                .map(text -> "0x" + hex.formatHex(text.getBytes(UTF_8)))
                .collect(Collectors.joining(","));
        return """
                static __device__ const u64 %1$s_table[] = {%2$s};
                HELPER u64 %1$s(Text text, int& at) { return case_next(text, at, %1$s_table, '%3$s'); }
                """.formatted(name, table, mapping.apply("a").equals("a") ? "A" : "a");
    }
}
