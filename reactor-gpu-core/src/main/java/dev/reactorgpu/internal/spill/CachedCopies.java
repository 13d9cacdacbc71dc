package dev.reactorgpu.internal.spill;

import dev.reactorgpu.error.SpillException;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides which copies of cached tables give up their host memory. Thread-safe, and no data moves under its lock.
 *
 * <p>A copy's heat is the number of its restores, in which older ones count less. Time is measured in restored bytes.
 */
final class CachedCopies {
    /** The heat that displaces only what is never read, or has not been for a very long time. */
    static final double BARELY_READ = 0.01;

    /** A swap costs as much as several slow restores, and tables of about the same heat would swap for ever. */
    private static final int HOTTER_BY = 3;

    private static final int HALF_LIFE_IN_HOST_LIMITS = 8;

    private static final Comparator<Candidate> FIRST_TO_GO = Comparator.<Candidate, Boolean>comparing(
                    candidate -> candidate.heat > 0)
            .thenComparing(candidate -> !candidate.redundant)
            .thenComparingDouble(Candidate::heat);

    private final double halfLife;
    private final Map<CachedCopy, Heat> copies = new LinkedHashMap<>();
    /** Held while copies are dropped, so that a thread that finds none left also finds their room. */
    private final Object dropping = new Object();

    private long now;

    private record Heat(double value, long at) {}

    private record Candidate(CachedCopy copy, long bytes, double heat, boolean redundant) {}

    CachedCopies(long hostLimit) {
        halfLife = (double) HALF_LIFE_IN_HOST_LIMITS * Math.max(1, hostLimit);
    }

    synchronized void add(CachedCopy copy) {
        copies.put(copy, new Heat(0, now));
    }

    synchronized void remove(CachedCopy copy) {
        copies.remove(copy);
    }

    synchronized boolean isEmpty() {
        return copies.isEmpty();
    }

    synchronized double heat(CachedCopy copy) {
        Heat heat = copies.get(copy);
        return heat == null ? 0 : decayed(heat);
    }

    private double decayed(Heat heat) {
        return heat.value == 0 ? 0 : heat.value * Math.pow(0.5, (now - heat.at) / halfLife);
    }

    synchronized void countRestore(CachedCopy copy, long bytes) {
        now += bytes;
        copies.put(copy, new Heat(heat(copy) + 1, now));
    }

    /** For a table that steps have read on the device, which its copy has not noticed. */
    synchronized void countAsRead(CachedCopy copy) {
        copies.put(copy, new Heat(Math.max(heat(copy), 1), now));
    }

    /** Claims room in the tier, from which it displaces copies that are much colder than {@code heat}. Null if that is not enough. */
    @Nullable
    Resource claim(HostTier tier, long bytes, double heat) {
        HostBudget budget = tier.budget();
        Resource claim = budget.claim(bytes, false);
        if (claim != null || heat == 0) {
            return claim;
        }
        List<Candidate> colder = colder(tier, heat);
        if (colder.stream().mapToLong(Candidate::bytes).sum() < bytes - (budget.limit() - budget.used())) {
            return null;
        }
        colder.sort(FIRST_TO_GO);
        boolean diskRefused = false;
        for (int i = 0; claim == null && i < colder.size(); i++) {
            Candidate candidate = colder.get(i);
            if (candidate.redundant || !diskRefused) {
                try {
                    candidate.copy.tryDemote(tier);
                } catch (SpillException e) {
                    // Nothing is lost. A caller that cannot do without the room goes to the disk itself, and reports
                    // this.
                    diskRefused = true;
                }
                claim = budget.claim(bytes, false);
            }
        }
        return claim;
    }

    private synchronized List<Candidate> colder(HostTier tier, double than) {
        List<Candidate> colder = new ArrayList<>();
        copies.forEach((copy, heat) -> {
            long bytes = copy.bytesIn(tier);
            if (bytes > 0 && HOTTER_BY * decayed(heat) < than) {
                colder.add(new Candidate(copy, bytes, decayed(heat), copy.isRedundant()));
            }
        });
        return colder;
    }

    /** Leaves each table in one place only. Returns whether that freed anything. */
    boolean dropRedundant() {
        synchronized (dropping) {
            boolean freed = false;
            for (CachedCopy copy : snapshot()) {
                freed |= copy.tryDropRedundant();
            }
            return freed;
        }
    }

    private synchronized List<CachedCopy> snapshot() {
        return List.copyOf(copies.keySet());
    }
}
