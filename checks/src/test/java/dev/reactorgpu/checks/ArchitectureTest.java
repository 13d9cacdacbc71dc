package dev.reactorgpu.checks;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses ALL = new ClassFileImporter()
            .importPackages("dev.reactorgpu")
            .that(DescribedPredicate.not(resideInAPackage("..checks..")));
    private static final DescribedPredicate<JavaClass> INTERNAL =
            resideInAPackage("dev.reactorgpu..internal..").or(nameMatching(".*Internals(\\$.*)?"));

    @Test
    void everyModuleIsChecked() {
        assertThat(ALL)
                .extracting(JavaClass::getSimpleName)
                .contains(
                        "GpuContext",
                        "GpuExtension",
                        "ParquetSink",
                        "Frame",
                        "SqlContext",
                        "IcebergSink",
                        "GpuCluster",
                        "Main",
                        "GpuCodecs",
                        "DatasetService",
                        "ClusterEmbeddings");
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(ALL);
    }

    @Test
    void onlyCudfPackagesUseJcudf() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..cudf..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("ai.rapids..")
                .check(ALL);
    }

    @Test
    void backendsUseNoReactor() {
        noClasses()
                .that()
                .resideInAnyPackage("..cudf..", "..cpu..", "..backend..", "..kernel..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("reactor..", "org.reactivestreams..")
                .check(ALL);
    }

    @Test
    void theCommandLineAndTheExamplesUseOnlyThePublicApi() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.reactorgpu.cli..", "dev.reactorgpu.examples..")
                .should()
                .dependOnClassesThat(INTERNAL)
                .check(ALL);
    }

    @Test
    void theStagePlannerKnowsNothingOfSpark() {
        noClasses()
                .that()
                .resideInAnyPackage("..spark.internal.plan", "..spark.internal.stage", "..spark.internal.block")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.spark..", "scala..")
                .check(ALL);
    }

    @Test
    void thePlannerAndTheOperatorsKnowNoFileFormat() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.reactorgpu.ops.internal..",
                        "..spark.internal.plan",
                        "..spark.internal.stage",
                        "..spark.internal.block")
                .and()
                .resideOutsideOfPackages("..ops.internal.source.parquet", "..ops.internal.source.file")
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "dev.reactorgpu.io..",
                                "org.apache.parquet..",
                                "..ops.internal.source.parquet",
                                "..ops.internal.source.file")
                        // Casts parse numbers as the text formats do.
                        .and(DescribedPredicate.not(resideInAPackage("..io.internal.text.."))))
                .check(ALL);
    }

    @Test
    void thePublicApiShowsNoInternalType() {
        List<JavaMember> members = ALL.stream()
                .filter(type -> !INTERNAL.test(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .toList();
        assertThat(members)
                .isNotEmpty()
                .noneMatch(member -> member.getAllInvolvedRawTypes().stream().anyMatch(INTERNAL));
    }

    /** See {@code Concat}. */
    @Test
    void theLibraryAvoidsTheOperatorsThatCanLoseARequest() {
        DescribedPredicate<JavaMethodCall> unsafe = DescribedPredicate.describe(
                "Reactor's concatenation of an array",
                call -> call.getTargetOwner().getPackageName().equals("reactor.core.publisher")
                        && Set.of("thenMany", "concatWith", "concatWithValues", "startWith", "concat")
                                .contains(call.getName())
                        && !(call.getName().equals("concat")
                                && call.getTarget()
                                        .getRawParameterTypes()
                                        .get(0)
                                        .isEquivalentTo(Iterable.class)));
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.reactorgpu.examples..", "dev.reactorgpu.jmh..")
                .should()
                .callMethodWhere(unsafe)
                .check(ALL);
    }
}
