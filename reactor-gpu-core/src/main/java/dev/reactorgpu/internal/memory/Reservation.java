package dev.reactorgpu.internal.memory;

import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import java.util.function.Consumer;

/** A request's place in the queue and then its grant. The semaphore's lock guards its fields. */
public final class Reservation implements Resource {
    private final MemorySemaphore semaphore;
    final Request request;
    final long ticket;
    final Consumer<Reservation> onGrant;
    long bytes;
    List<TableCell> victims = List.of();

    Reservation(MemorySemaphore semaphore, Request request, long ticket, Consumer<Reservation> onGrant) {
        this.semaphore = semaphore;
        this.request = request;
        this.ticket = ticket;
        this.onGrant = onGrant;
    }

    /** Leaves the queue. Returns false if it is too late, in which case the grant's callback runs or has run. */
    public boolean cancel() {
        return semaphore.cancel(this);
    }

    /** Spills the tables that were chosen to make room. Every grant must call it, once, on its stream. */
    public void spillVictims() {
        TableCell.evictAll(victims);
    }

    public void restoreInputs() {
        request.inputs().forEach(input -> input.restore(this));
    }

    /** Ends a grant, and returns the bytes that did not become tables. */
    @Override
    public void close() {
        semaphore.release(this);
    }
}
