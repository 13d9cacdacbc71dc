package dev.reactorgpu;

import dev.reactorgpu.internal.engine.Caches;
import dev.reactorgpu.internal.util.Sizes;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A snapshot of one cache. Its figures are 0 until it has been loaded. Old rows that running queries still see are not in them. */
public final class CacheStats {
    private final String name;
    private final long rowCount;
    private final long storedBytes;
    private final long deviceBytes;
    private final long plainBytes;
    private final long loads;
    private final @Nullable Instant loadedAt;

    CacheStats(Caches.Cache cache) {
        Caches.Contents contents = cache.contents();
        name = cache.name();
        rowCount = contents.rows();
        storedBytes = contents.storedBytes();
        deviceBytes = contents.deviceBytes();
        plainBytes = contents.plainBytes();
        loads = contents.loads();
        loadedAt = contents.loadedAt();
    }

    public String name() {
        return name;
    }

    public long rowCount() {
        return rowCount;
    }

    /** What its columns and its kept join indexes hold, in any tier. */
    public long storedBytes() {
        return storedBytes;
    }

    /** The part of {@link #storedBytes} that is on the device. */
    public long deviceBytes() {
        return deviceBytes;
    }

    /** What its rows would hold as ordinary tables. */
    public long plainBytes() {
        return plainBytes;
    }

    /** How often it has got new rows, including the first time. */
    public long loads() {
        return loads;
    }

    /** When it last got new rows. */
    public Optional<Instant> loadedAt() {
        return Optional.ofNullable(loadedAt);
    }

    @Override
    public String toString() {
        return "CacheStats[" + name + ": " + rowCount + " rows in " + Sizes.format(storedBytes) + " ("
                + Sizes.format(deviceBytes) + " on the device, " + Sizes.format(plainBytes) + " as tables), loads "
                + loads + (loadedAt == null ? "" : ", loaded at " + loadedAt) + "]";
    }
}
