package dev.reactorgpu.io.internal.scan;

/**
 * Decides whether one kind of look-up on one column is still worth making in a scan. After a few trials, look-ups may cost what
 * they have saved, and a hundredth of the scan on top, so that a change in the data or the filter is noticed. Thread-safe.
 */
final class LookupBudget {
    private static final int FREE_LOSSES = 8;
    private static final int SCAN_BYTES_FOR_EACH_BYTE = 100;

    private int losses;
    private long balance;

    synchronized boolean allows(long rowGroupBytes) {
        balance += rowGroupBytes / SCAN_BYTES_FOR_EACH_BYTE;
        return losses < FREE_LOSSES || balance > 0;
    }

    /** Both are in bytes of the scan that take as long. */
    synchronized void settle(long cost, long saved) {
        losses += saved < cost && losses < FREE_LOSSES ? 1 : 0;
        balance += saved - cost;
    }
}
