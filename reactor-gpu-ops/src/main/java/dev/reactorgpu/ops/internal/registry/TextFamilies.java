package dev.reactorgpu.ops.internal.registry;

import dev.reactorgpu.ops.internal.function.HashFunctions;
import dev.reactorgpu.ops.internal.function.StringFunctions;
import dev.reactorgpu.ops.internal.function.cudf.RegexFunctions;
import dev.reactorgpu.ops.internal.function.cudf.StringBuildingFunctions;
import java.util.List;

/** The classes that define functions of text. */
final class TextFamilies {
    static final List<Class<?>> ALL =
            List.of(HashFunctions.class, RegexFunctions.class, StringBuildingFunctions.class, StringFunctions.class);

    private TextFamilies() {}
}
