package dev.reactorgpu.iceberg.internal.catalog;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.io.ByteArrayOutputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.jspecify.annotations.Nullable;

/** Lets Iceberg reach local files and S3 without Hadoop. It is for metadata, and holds each file in memory while that is read or written. */
public final class StorageFileIO implements FileIO, SupportsStorageCredentials {
    private static final long serialVersionUID = 1L;

    private final HashMap<String, String> properties = new HashMap<>();
    private List<StorageCredential> credentials = List.of();
    private transient @Nullable S3Settings settings;

    /** Catalogs call it, and then {@link #initialize}. */
    public StorageFileIO() {}

    StorageFileIO(S3Settings settings) {
        this.settings = settings;
    }

    @Override
    public void initialize(Map<String, String> given) {
        properties.putAll(given);
    }

    @Override
    public Map<String, String> properties() {
        return Collections.unmodifiableMap(properties);
    }

    @Override
    public void setCredentials(List<StorageCredential> given) {
        credentials = List.copyOf(given);
    }

    @Override
    public List<StorageCredential> credentials() {
        return credentials;
    }

    private Storage storageOf(String path) {
        return (settings != null ? settings : TableStorage.settings(this)).apply(path);
    }

    @Override
    public InputFile newInputFile(String location) {
        return new Input(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new Output(location);
    }

    @Override
    public void deleteFile(String location) {
        String path = TableStorage.path(location);
        storageOf(path).delete(path);
    }

    private final class Input implements InputFile {
        private final String location;
        private @Nullable StoredFile found;

        Input(String location) {
            this.location = location;
        }

        private @Nullable StoredFile find() {
            if (found == null) {
                String path = TableStorage.path(location);
                found = storageOf(path).find(path);
            }
            return found;
        }

        /** Iceberg retries every other failure for minutes, and the storage has already retried what might pass. */
        private StoredFile require() {
            try {
                return Optional.ofNullable(find())
                        .orElseThrow(() -> new NotFoundException("Cannot read %s: it does not exist.", location));
            } catch (DatasetException e) {
                throw new NotFoundException(e, "%s", e.getMessage());
            }
        }

        @Override
        public long getLength() {
            return require().size();
        }

        @Override
        public SeekableInputStream newStream() {
            StoredFile file = require();
            return new InMemoryInputFile(location, storageOf(file.path()).readAll(file)).newStream();
        }

        @Override
        public String location() {
            return location;
        }

        @Override
        public boolean exists() {
            return find() != null;
        }
    }

    private final class Output implements OutputFile {
        private final String location;

        Output(String location) {
            this.location = location;
        }

        @Override
        public PositionOutputStream create() {
            if (toInputFile().exists()) {
                throw new AlreadyExistsException("Cannot write %s: it exists already.", location);
            }
            return createOrOverwrite();
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            return new Upload(TableStorage.path(location));
        }

        @Override
        public String location() {
            return location;
        }

        @Override
        public InputFile toInputFile() {
            return new Input(location);
        }
    }

    /** The file appears, whole and durable, when the stream is closed. */
    private final class Upload extends PositionOutputStream {
        private final String path;
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private boolean closed;

        Upload(String path) {
            this.path = path;
        }

        @Override
        public long getPos() {
            return bytes.size();
        }

        @Override
        public void write(int value) {
            bytes.write(value);
        }

        @Override
        public void write(byte[] values, int offset, int length) {
            bytes.write(values, offset, length);
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                storageOf(path).put(path, bytes.toByteArray(), path + "." + UUID.randomUUID() + ".tmp");
            }
        }
    }
}
