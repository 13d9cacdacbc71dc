package dev.reactorgpu.test;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each test a {@link GpuContext} as a parameter, and fails the test if it leaves a table, a stream or a pipeline
 * open. The extension closes the context.
 *
 * <p>A test shares its context with its constructor and its {@code @BeforeEach} and {@code @AfterEach} methods. If a
 * {@code @BeforeAll} method takes one, the whole class shares that, and it is checked when the class ends.
 */
public final class GpuExtension implements ParameterResolver {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(GpuExtension.class);

    /** For the steps that a cancel leaves running. Only a test that leaks waits so long. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final UnaryOperator<GpuContext.Builder> settings;
    private final Duration patience;

    /** For {@code @ExtendWith}. The context has the default settings, so it uses the GPU where there is one. */
    public GpuExtension() {
        this(UnaryOperator.identity(), PATIENCE);
    }

    GpuExtension(UnaryOperator<GpuContext.Builder> settings, Duration patience) {
        this.settings = settings;
        this.patience = patience;
    }

    /** For {@code @RegisterExtension}, with settings of your own. They are applied on the test's thread, for each new context. */
    public static GpuExtension with(UnaryOperator<GpuContext.Builder> settings) {
        return new GpuExtension(requireNonNull(settings), PATIENCE);
    }

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
        return parameter.getParameter().getType() == GpuContext.class;
    }

    @Override
    public GpuContext resolveParameter(ParameterContext parameter, ExtensionContext test) {
        ExtensionContext.Store store = test.getStore(NAMESPACE);
        CheckedContext context = store.get(this, CheckedContext.class);
        if (context == null) {
            context = new CheckedContext(settings.apply(GpuContext.builder()).build(), patience);
            store.put(this, context);
        }
        return context.gpu();
    }
}
