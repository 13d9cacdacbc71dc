package dev.reactorgpu.io.internal.parquet;

import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Counters;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts where the pages of one write are compressed, and logs each reason for the host once. Thread-safe. */
final class CompressionLog {
    private static final Logger LOG = LoggerFactory.getLogger(CompressionLog.class);

    enum HostReason {
        NO_COMPRESSOR("there is no GPU, or no NVRTC"),
        FEW_BYTES("they are too few to be worth a call on the GPU"),
        PAGE_SIZE("their chunk has a page that is empty or too large for the GPU"),
        NO_DEVICE_MEMORY("the device budget has no room for the call"),
        DEVICE_FAILED("nvCOMP could not compress them"),
        HALVED_ROW_GROUP("their row group was too large for a file, and is encoded again");

        private final String text;

        HostReason(String text) {
            this.text = text;
        }
    }

    private final Counters counters;
    private final String root;
    private final Set<HostReason> reasons = ConcurrentHashMap.newKeySet();

    CompressionLog(Counters counters, String root) {
        this.counters = counters;
        this.root = root;
    }

    void onDevice(long pages) {
        counters.add(Counter.DEVICE_COMPRESSED_PAGES, pages);
    }

    void onHost(long pages, HostReason reason) {
        counters.add(Counter.HOST_COMPRESSED_PAGES, pages);
        if (pages > 0 && reasons.add(reason)) {
            LOG.debug("The host compresses pages for {}, because {}.", root, reason.text);
        }
    }

    Set<HostReason> reasons() {
        return Set.copyOf(reasons);
    }
}
