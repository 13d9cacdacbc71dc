package dev.reactorgpu.checks;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Datasets and commits do not depend on the file format. */
class DatasetArchitectureTest {
    private static final JavaClasses IO = new ClassFileImporter().importPackages("dev.reactorgpu.io");

    /** Any other internal package must do without Parquet, so a new one is covered from the start. */
    private static final DescribedPredicate<JavaClass> PARQUET = resideInAnyPackage(Stream.of(
                    "parquet",
                    "format",
                    "metadata",
                    "schema",
                    "scan",
                    "decode",
                    "encode",
                    "cudf",
                    "follow",
                    "compaction")
            .map(name -> "dev.reactorgpu.io.internal." + name + "..")
            .toArray(String[]::new));

    private static final DescribedPredicate<JavaClass> FORMAT_FREE =
            resideInAPackage("dev.reactorgpu.io.internal..").and(DescribedPredicate.not(PARQUET));

    @Test
    void listingStagingRotationAndCommitsUseNothingOfParquet() {
        noClasses()
                .that(FORMAT_FREE)
                .should()
                .dependOnClassesThat(PARQUET.or(resideInAnyPackage("org.apache.parquet..", "dev.reactorgpu.io")))
                .check(IO);
    }

    /** ArchUnit does not see string literals, but a class file holds them as plain text. */
    @Test
    void theyDoNotSpellItsNameOrExtension() throws IOException {
        assertThat(IO.that(FORMAT_FREE)).isNotEmpty();
        for (JavaClass type : IO.that(FORMAT_FREE)) {
            try (InputStream bytes =
                    type.getSource().orElseThrow().getUri().toURL().openStream()) {
                assertThat(new String(bytes.readAllBytes(), ISO_8859_1))
                        .withFailMessage("%s names Parquet. Ask the FileFormat instead.", type.getName())
                        .doesNotContainIgnoringCase("parquet");
            }
        }
    }

    @Test
    void aWriteCommitsOnlyThroughTheProtocol() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.write", "..internal.commit", "..internal.parquet")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..internal.journal")
                .check(IO);
    }
}
