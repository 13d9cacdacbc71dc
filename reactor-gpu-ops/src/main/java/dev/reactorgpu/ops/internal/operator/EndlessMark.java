package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.EndlessInput;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Remembers that a flux was announced as endless, for the parts of a plan that begin to listen later. */
public final class EndlessMark implements EndlessInput {
    private final List<EndlessInput> listeners = new ArrayList<>();
    private boolean announced;

    /** Is announced as soon as one of the others is. */
    public static EndlessMark anyOf(Collection<EndlessMark> marks) {
        EndlessMark any = new EndlessMark();
        marks.forEach(mark -> mark.listen(any));
        return any;
    }

    public void listen(EndlessInput listener) {
        synchronized (this) {
            if (!announced) {
                listeners.add(listener);
                return;
            }
        }
        listener.announced();
    }

    @Override
    public void announced() {
        List<EndlessInput> waiting;
        synchronized (this) {
            announced = true;
            waiting = List.copyOf(listeners);
            listeners.clear();
        }
        waiting.forEach(EndlessInput::announced);
    }
}
