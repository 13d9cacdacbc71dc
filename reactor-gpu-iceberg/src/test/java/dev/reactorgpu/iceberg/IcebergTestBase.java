package dev.reactorgpu.iceberg;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A catalog and a context for each test, on each backend. */
@ParameterizedClass
@EnumSource(
        value = BackendKind.class,
        names = {"CPU", "GPU"})
abstract class IcebergTestBase {
    @Parameter
    BackendKind kind;

    @TempDir
    Path folder;

    Rig rig;
    Warehouse warehouse;

    @BeforeEach
    void open() {
        rig = Rig.open(kind);
        warehouse = new Warehouse(folder);
    }

    @AfterEach
    void close() {
        Owned.closeAll(Stream.of(rig, warehouse).filter(Objects::nonNull).toList());
    }

    List<List<Object>> read(IcebergSource source) {
        return read(source.frame());
    }

    List<List<Object>> read(Frame frame) {
        return rig.rows(frame.toFlux(rig.gpu));
    }

    static void assertRefused(ThrowableAssert.ThrowingCallable action, String... parts) {
        assertThatThrownBy(action).isInstanceOf(GpuException.class).hasMessageContainingAll(parts);
    }
}
