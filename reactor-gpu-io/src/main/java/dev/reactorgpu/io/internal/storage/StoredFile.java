package dev.reactorgpu.io.internal.storage;

/**
 * A file as it was when it was listed.
 *
 * @param modified milliseconds on the storage's own clock
 * @param version changes when the content does. It is empty for a file that is never changed
 * @param behindLink whether the listing reached it through a link to a folder
 */
public record StoredFile(String path, long size, long modified, String version, boolean behindLink) {
    /** A file that a table's metadata lists with its size, so that the storage need not be asked. */
    public static StoredFile immutable(String path, long size) {
        return new StoredFile(path, size, 0, "", false);
    }

    public String name() {
        return Locations.name(path);
    }
}
