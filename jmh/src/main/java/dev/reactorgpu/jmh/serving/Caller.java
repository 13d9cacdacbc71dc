package dev.reactorgpu.jmh.serving;

import dev.reactorgpu.jmh.serving.Question.Total;
import java.sql.SQLException;
import java.util.List;

/** One thread's way to an engine. It waits for each answer. */
interface Caller {
    List<Total> ask(Question question) throws SQLException;
}
