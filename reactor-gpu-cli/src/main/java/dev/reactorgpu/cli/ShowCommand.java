package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSource;
import java.io.PrintWriter;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "show", description = "Show a dataset's schema and first rows.")
final class ShowCommand extends BaseCommand {
    @Mixin
    InputOptions input = new InputOptions();

    @Option(names = "--rows", paramLabel = "N", description = "How many rows to show (default: 10).")
    int limit = 10;

    @Override
    void run(GpuContext gpu, CommandLine command) {
        if (limit < 0) {
            throw new IllegalArgumentException("--rows must not be negative.");
        }
        Input source = input.source();
        List<Field> fields = requireNonNull(source.schema().block()).getFields();
        PrintWriter out = command.getOut();
        describe(fields).forEach(out::println);
        out.println();
        if (source instanceof Input.Files files && files.source() instanceof ParquetSource parquet) {
            source = new Input.Files(Timestamps.retyped(parquet, fields, ShowCommand::inUtc));
        }
        requireNonNull(source.frame().show(gpu, limit).block()).lines().forEach(out::println);
    }

    /** A line for each column. */
    static List<String> describe(List<Field> fields) {
        int width = fields.stream()
                .mapToInt(field -> field.getName().length())
                .max()
                .orElse(0);
        return fields.stream()
                .map(field ->
                        field.getName() + " ".repeat(width + 2 - field.getName().length()) + typeOf(field))
                .toList();
    }

    /** This command shows Parquet's instants in UTC, and a frame would show them in their zone. */
    private static ArrowType.Timestamp inUtc(ArrowType.Timestamp type) {
        return type.getTimezone() == null ? type : new ArrowType.Timestamp(type.getUnit(), "UTC");
    }

    private static String typeOf(Field field) {
        return ArrowTypes.describe(field) + (field.isNullable() ? "" : " not null");
    }
}
