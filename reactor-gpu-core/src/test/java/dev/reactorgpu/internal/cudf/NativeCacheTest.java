package dev.reactorgpu.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.testing.Jvm;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeCacheTest {
    @TempDir
    Path folder;

    /** Extracts in a JVM of its own. */
    public static void main(String[] arguments) throws IOException {
        System.out.print(
                NativeCache.extract("cudf", List.of(URI.create(arguments[0]).toURL()), Path.of(arguments[1])));
    }

    @Test
    void jvmsThatStartTogetherShareOneWholeCopy() throws Exception {
        byte[] library = new byte[20 << 20];
        new Random(1).nextBytes(library);
        Path jar = folder.resolve("native.jar");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            zip.setLevel(0);
            zip.putNextEntry(new ZipEntry("amd64/libx.so"));
            zip.write(library);
        }
        String url = "jar:" + jar.toUri() + "!/amd64/libx.so";
        Path cache = folder.resolve("cache");
        List<Process> jvms = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            jvms.add(Jvm.command(NativeCacheTest.class, url, cache.toString()).start());
        }
        Set<String> folders = new HashSet<>();
        for (Process jvm : jvms) {
            folders.add(new String(jvm.getInputStream().readAllBytes(), UTF_8));
            assertThat(jvm.waitFor()).isZero();
        }
        assertThat(folders).hasSize(1);
        Path extracted = Path.of(folders.iterator().next());
        assertThat(extracted.toFile().list()).containsExactlyInAnyOrder("libx.so", "lock");
        assertThat(Arrays.mismatch(Files.readAllBytes(extracted.resolve("libx.so")), library))
                .isEqualTo(-1);

        FileTime written = Files.getLastModifiedTime(extracted.resolve("libx.so"));
        assertThat(NativeCache.extract("cudf", List.of(URI.create(url).toURL()), cache))
                .isEqualTo(extracted);
        assertThat(Files.getLastModifiedTime(extracted.resolve("libx.so"))).isEqualTo(written);
    }
}
