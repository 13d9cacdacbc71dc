package dev.reactorgpu.ops.internal.registry;

import dev.reactorgpu.ops.internal.function.CaseFunctions;
import dev.reactorgpu.ops.internal.function.DigestFunctions;
import dev.reactorgpu.ops.internal.function.HashFunctions;
import dev.reactorgpu.ops.internal.function.JsonFunctions;
import dev.reactorgpu.ops.internal.function.PaddingFunctions;
import dev.reactorgpu.ops.internal.function.StringFunctions;
import dev.reactorgpu.ops.internal.function.SubstringFunctions;
import dev.reactorgpu.ops.internal.function.UrlFunctions;
import dev.reactorgpu.ops.internal.function.cudf.RegexFunctions;
import dev.reactorgpu.ops.internal.function.cudf.StringBuildingFunctions;
import java.util.List;

/** The classes that define functions of text. */
final class TextFamilies {
    static final List<Class<?>> ALL = List.of(
            CaseFunctions.class,
            DigestFunctions.class,
            HashFunctions.class,
            JsonFunctions.class,
            PaddingFunctions.class,
            RegexFunctions.class,
            StringBuildingFunctions.class,
            StringFunctions.class,
            SubstringFunctions.class,
            UrlFunctions.class);

    private TextFamilies() {}
}
