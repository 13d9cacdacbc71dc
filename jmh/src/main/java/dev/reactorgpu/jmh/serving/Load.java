package dev.reactorgpu.jmh.serving;

import dev.reactorgpu.jmh.serving.Question.Total;
import dev.reactorgpu.jmh.suite.Latencies;
import dev.reactorgpu.jmh.suite.Timings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** What some callers got done, each on a thread of its own and with one question at a time. */
record Load(Latencies latencies, double perSecond) {
    /** The callers take the questions in turn, and each asks at least one. It fails if any answer is wrong. */
    static Load measure(List<Caller> callers, List<Question> questions, Duration length)
            throws InterruptedException, ExecutionException {
        AtomicInteger asked = new AtomicInteger();
        long start = System.nanoTime();
        List<Callable<List<Double>>> loops = new ArrayList<>();
        for (Caller caller : callers) {
            loops.add(() -> {
                List<Double> millis = new ArrayList<>();
                do {
                    millis.add(time(caller, questions.get(Math.floorMod(asked.getAndIncrement(), questions.size()))));
                } while (System.nanoTime() - start < length.toNanos());
                return millis;
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(callers.size());
        try {
            List<Double> all = new ArrayList<>();
            for (Future<List<Double>> loop : threads.invokeAll(loops)) {
                all.addAll(loop.get());
            }
            double perSecond = all.size() / Timings.secondsSince(start);
            return new Load(new Latencies(all.stream().sorted().toList()), perSecond);
        } finally {
            threads.shutdown();
        }
    }

    private static double time(Caller caller, Question question) throws SQLException {
        long start = System.nanoTime();
        List<Total> answer = caller.ask(question);
        double millis = 1000 * Timings.secondsSince(start);
        question.check(answer);
        return millis;
    }
}
