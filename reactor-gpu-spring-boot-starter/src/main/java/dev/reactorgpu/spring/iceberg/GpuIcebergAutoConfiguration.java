package dev.reactorgpu.spring.iceberg;

import dev.reactorgpu.iceberg.IcebergCatalogs;
import dev.reactorgpu.iceberg.IcebergSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.spring.internal.IcebergProperties;
import dev.reactorgpu.spring.internal.TableResolver;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Makes a {@link Catalog} of the properties, unless the application has its own, and gives that catalog's tables to SQL. */
@AutoConfiguration
@ConditionalOnClass(IcebergCatalogs.class)
@EnableConfigurationProperties(IcebergProperties.class)
public final class GpuIcebergAutoConfiguration {
    GpuIcebergAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    @Conditional(HasCatalogProperties.class)
    Catalog gpuIcebergCatalog(IcebergProperties properties) {
        return IcebergCatalogs.load(properties.name(), properties.catalog());
    }

    @Bean
    TableResolver gpuIcebergTables(ObjectProvider<Catalog> catalogs) {
        return new TableResolver() {
            @Override
            public Optional<Frame> byLocation(String location) {
                return IcebergSource.isMetadataFile(location)
                        ? Optional.of(IcebergSource.of(location).frame())
                        : Optional.empty();
            }

            @Override
            public Optional<Function<List<String>, Frame>> byQualifiedName() {
                return Optional.ofNullable(catalogs.getIfUnique()).map(IcebergSource::tablesOf);
            }
        };
    }

    static final class HasCatalogProperties extends SpringBootCondition {
        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return new ConditionOutcome(
                    Binder.get(context.getEnvironment())
                            .bind("reactor-gpu.iceberg.catalog", Bindable.mapOf(String.class, String.class))
                            .isBound(),
                    "whether reactor-gpu.iceberg.catalog has properties");
        }
    }
}
