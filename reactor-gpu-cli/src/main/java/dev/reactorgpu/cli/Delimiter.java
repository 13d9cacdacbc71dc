package dev.reactorgpu.cli;

import picocli.CommandLine;

/** One character. A tab is awkward to type, so it has two other spellings. */
final class Delimiter implements CommandLine.ITypeConverter<Character> {
    @Override
    public Character convert(String text) {
        if (text.equals("tab") || text.equals("\\t")) {
            return '\t';
        } else if (text.length() != 1) {
            throw new CommandLine.TypeConversionException("'" + text + "' is not one character, or tab");
        }
        return text.charAt(0);
    }
}
