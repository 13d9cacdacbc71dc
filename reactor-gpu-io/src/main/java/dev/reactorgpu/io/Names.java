package dev.reactorgpu.io;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks lists of column names that users give. */
final class Names {
    private Names() {}

    static List<String> distinct(String setting, List<String> names) {
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(name)) {
                throw new IllegalArgumentException("Column \"" + name + "\" is given twice to " + setting + ".");
            }
        }
        return List.copyOf(names);
    }
}
