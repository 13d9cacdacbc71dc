package dev.reactorgpu.jmh.suite;

import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Refuses values that a benchmark cannot run with. */
public final class OptionChecks {
    private OptionChecks() {}

    public static void require(CommandLine command, boolean holds, String rule) {
        if (!holds) {
            throw new ParameterException(command, rule);
        }
    }

    /** Checks each integer option that was given. */
    public static void requirePositiveIntegers(CommandLine command) {
        command.getParseResult().matchedOptions().forEach(option -> {
            if (option.getValue() instanceof Integer value && value <= 0) {
                throw new ParameterException(
                        command, option.longestName() + " must be positive, but is " + value + ".");
            }
        });
    }
}
