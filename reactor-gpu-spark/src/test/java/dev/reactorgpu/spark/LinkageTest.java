package dev.reactorgpu.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.Frame;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.unsafe.UnsafeAllocationManager;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassWriter;
import org.apache.xbean.asm9.tree.ClassNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Spark's jars come before an application's, so the library runs on other versions than it was compiled against. This finds
 * what those lack, also on paths that no test takes, and also where only a signature changed.
 */
class LinkageTest {
    // The tags of a class file's constants.
    private static final int CLASS = 7;
    private static final Set<Integer> MEMBERS = Set.of(9, 10, 11);

    /** The JDK is the same under any Spark, and Micrometer is optional. */
    private static final String UNCHECKED = "(\\[|java/|io/micrometer/).*";

    private final Map<String, Set<String>> members = new HashMap<>();

    @ParameterizedTest
    @ValueSource(
            classes = {
                GpuContext.class,
                ParquetSource.class,
                Frame.class,
                GpuCluster.class,
                // Spark 4.0 ships the rest of Arrow, but not these two jars.
                CommonsCompressionFactory.class,
                UnsafeAllocationManager.class
            })
    void allThatAJarRefersToIsThere(Class<?> inJar) throws IOException, URISyntaxException {
        Path location = Path.of(
                inJar.getProtectionDomain().getCodeSource().getLocation().toURI());
        Set<String> missing = new TreeSet<>();
        try (FileSystem jar = Files.isDirectory(location) ? null : FileSystems.newFileSystem(location);
                Stream<Path> files = Files.walk(jar == null ? location : jar.getPath("/"))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                missing.addAll(missingFor(new ClassReader(Files.readAllBytes(file))));
            }
        }
        assertThat(members).isNotEmpty();
        assertThat(missing).isEmpty();
    }

    @Test
    void aMissingClassAndAChangedSignatureAreFound() throws IOException {
        String name = "org/apache/spark/SparkConf";
        ClassWriter caller = new ClassWriter(0);
        caller.visit(61, 0, "Caller", null, name + "Gone", null);
        caller.newMethod(name, "getAppId", "()Ljava/lang/String;", false);
        caller.newMethod(name, "getAppId", "()I", false);
        assertThat(missingFor(new ClassReader(caller.toByteArray())))
                .containsOnly("Caller needs " + name + "Gone", "Caller needs " + name + ".getAppId()I");
    }

    private Set<String> missingFor(ClassReader user) throws IOException {
        Set<String> missing = new HashSet<>();
        char[] text = new char[user.getMaxStringLength()];
        for (int i = 1; i < user.getItemCount(); i++) {
            int at = user.getItem(i);
            int tag = at == 0 ? 0 : user.readByte(at - 1);
            if (tag != CLASS && !MEMBERS.contains(tag)) {
                continue;
            }
            String owner = tag == CLASS ? user.readUTF8(at, text) : user.readClass(at, text);
            String member = "";
            if (tag != CLASS) {
                int nameAndType = user.getItem(user.readUnsignedShort(at + 2));
                member = "." + user.readUTF8(nameAndType, text) + user.readUTF8(nameAndType + 2, text);
            }
            if (!owner.matches(UNCHECKED)
                    && !(tag == CLASS && owner.equals(user.getClassName()))
                    && !membersOf(owner).contains(member)) {
                missing.add(user.getClassName() + " needs " + owner + member);
            }
        }
        return missing;
    }

    /** Those that it inherits too, and "" for the class itself. There are none if it is missing. */
    private Set<String> membersOf(String name) throws IOException {
        if (members.containsKey(name)) {
            return members.get(name);
        }
        Set<String> found = new HashSet<>();
        try (InputStream bytes = getClass().getClassLoader().getResourceAsStream(name + ".class")) {
            if (bytes != null) {
                byte[] content = bytes.readAllBytes();
                // An older ASM refuses the version of a newer JDK's classes, though it can read their members.
                content[7] = (byte) Math.min(content[7], 61);
                ClassNode type = new ClassNode();
                new ClassReader(content).accept(type, ClassReader.SKIP_CODE);
                for (String parent : type.interfaces) {
                    found.addAll(membersOf(parent));
                }
                if (type.superName != null) {
                    found.addAll(membersOf(type.superName));
                }
                found.removeIf(member -> member.startsWith(".<init>"));
                found.add("");
                type.fields.forEach(field -> found.add("." + field.name + field.desc));
                type.methods.forEach(method -> found.add("." + method.name + method.desc));
            }
        }
        members.put(name, found);
        return found;
    }
}
