package dev.reactorgpu.io.internal.storage;

/**
 * A file as it was when it was listed.
 *
 * @param modified milliseconds on the storage's own clock
 * @param version changes when the content does
 * @param behindLink whether the listing reached it through a link to a folder
 */
public record StoredFile(String path, long size, long modified, String version, boolean behindLink) {
    public String name() {
        return Locations.name(path);
    }
}
