package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.iceberg.IcebergCatalogs;
import dev.reactorgpu.iceberg.IcebergSink;
import dev.reactorgpu.iceberg.IcebergSource;
import java.io.Closeable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The Iceberg catalog whose tables a command can name. */
final class CatalogOptions {
    private static final String PREFIX = "iceberg:";

    @Option(
            names = "--catalog",
            paramLabel = "KEY=VALUE",
            description = "A property of an Iceberg catalog, such as uri, warehouse or name. It may be repeated. "
                    + PREFIX + "db.events then stands for a table.")
    Map<String, String> properties = new LinkedHashMap<>();

    @Spec(Spec.Target.MIXEE)
    @Nullable
    CommandSpec command;

    private @Nullable Catalog catalog;

    static boolean namesTable(String location) {
        return location.startsWith(PREFIX);
    }

    boolean isGiven() {
        return !properties.isEmpty();
    }

    IcebergSource source(String location, S3Flags s3) {
        return IcebergSource.of(open(s3), identifier(location));
    }

    IcebergSink sink(String location, S3Flags s3) {
        return IcebergSink.to(open(s3), identifier(location));
    }

    private TableIdentifier identifier(String location) {
        if (!location.matches(PREFIX + "[^.]+(\\.[^.]+)*")) {
            throw usage(location + " is not of the form " + PREFIX + "NAMESPACE.TABLE.");
        }
        return TableIdentifier.parse(location.substring(PREFIX.length()));
    }

    /** It blocks, once. The command closes it. */
    Catalog open(S3Flags s3) {
        if (!isGiven()) {
            throw usage(
                    "A table by its name needs a catalog, such as --catalog uri=jdbc:sqlite:catalog.db --catalog warehouse=tables.");
        } else if (catalog == null) {
            Map<String, String> all = new HashMap<>(s3.asCatalogProperties());
            all.putAll(properties);
            catalog = IcebergCatalogs.load(requireNonNullElse(all.remove("name"), "default"), all);
            if (catalog instanceof Closeable closeable) {
                requireNonNull(command).commandLine().<BaseCommand>getCommand().closeAtEnd(closeable);
            }
        }
        return catalog;
    }

    private ParameterException usage(String rule) {
        return new ParameterException(requireNonNull(command).commandLine(), rule);
    }
}
