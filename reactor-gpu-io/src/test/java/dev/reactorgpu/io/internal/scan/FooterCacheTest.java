package dev.reactorgpu.io.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.Test;

class FooterCacheTest {
    private static Footer footer(String path, String version) {
        FileMetaData metadata = new FileMetaData(1, List.of(new SchemaElement("root")), 0, List.of());
        return new Footer(new StoredFile(path, 100, 0, version, false), metadata, List.of(), 4, null);
    }

    @Test
    void theLeastRecentlyUsedGoesAndAnotherVersionIsNotFound() {
        FooterCache cache = new FooterCache(4);
        Footer first = footer("a", "1");
        Footer second = footer("b", "1");
        cache.add(first);
        cache.add(second);
        assertThat(cache.find(first.file())).isSameAs(first);
        cache.add(footer("c", "1"));
        assertThat(cache.find(first.file())).isSameAs(first);
        assertThat(cache.find(second.file())).isNull();
        assertThat(cache.find(footer("a", "2").file())).isNull();
    }
}
