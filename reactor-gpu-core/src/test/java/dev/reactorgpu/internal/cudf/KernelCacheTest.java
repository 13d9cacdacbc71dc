package dev.reactorgpu.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelCacheTest {
    @TempDir
    Path folder;

    private final AtomicInteger compilations = new AtomicInteger();

    private void get(KernelCache cache, String recipe) {
        byte[] image = cache.get(recipe, () -> {
            compilations.incrementAndGet();
            return recipe.getBytes(UTF_8);
        });
        assertThat(image).asString(UTF_8).isEqualTo(recipe);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    @Test
    void eachRecipeIsCompiledOnce() {
        List.of("a", "b", "a", "b").forEach(recipe -> get(new KernelCache(folder, 10), recipe));
        assertThat(compilations).hasValue(2);
    }

    @Test
    void aFileThatWasCutOffIsCompiledAgain() throws IOException {
        KernelCache cache = new KernelCache(folder, 10);
        get(cache, "a kernel");
        Path file = files().get(0);
        byte[] whole = Files.readAllBytes(file);
        for (int size = 0; size < whole.length; size++) {
            Files.write(file, Arrays.copyOf(whole, size));
            get(cache, "a kernel");
        }
        assertThat(compilations).hasValue(1 + whole.length);
    }

    @Test
    void theFolderStaysWithinItsLimit() throws IOException {
        for (int i = 0; i < 25; i++) {
            get(new KernelCache(folder, 10), "kernel " + i);
            assertThat(files()).hasSizeBetween(1, 10);
        }
    }

    @Test
    void aFolderThatCannotBeMadeOnlyCostsTime() throws IOException {
        KernelCache cache =
                new KernelCache(Files.createFile(folder.resolve("file")).resolve("kernels"), 10);
        get(cache, "a");
        get(cache, "a");
        assertThat(compilations).hasValue(2);
    }
}
