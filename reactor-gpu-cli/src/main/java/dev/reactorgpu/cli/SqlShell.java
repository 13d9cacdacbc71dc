package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.sql.SqlContext;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import reactor.core.Disposable;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Reads queries from a terminal and runs them in one context, which stays warm. Ctrl-C cancels a query, or drops what has been typed. */
final class SqlShell {
    private static final String HELP = """
            End a query with a semicolon. Ctrl-C cancels one, and Ctrl-D ends the shell.
            .tables        lists the tables
            .schema TABLE  lists a table's columns
            .quit          ends the shell""";

    private final SqlPrinter printer;
    private final PrintWriter out;
    private final Consumer<RuntimeException> errors;
    private volatile CompletableFuture<?> running = new CompletableFuture<>();

    SqlShell(SqlPrinter printer, PrintWriter out, Consumer<RuntimeException> errors) {
        this.printer = printer;
        this.out = out;
        this.errors = errors;
    }

    void run() throws IOException {
        try (Terminal terminal =
                TerminalBuilder.builder().system(true).dumb(true).build()) {
            String state = requireNonNullElse(
                    System.getenv("XDG_STATE_HOME"), System.getProperty("user.home") + "/.local/state");
            run(terminal, Path.of(state, "reactor-gpu", "sql-history"));
        }
    }

    void run(Terminal terminal, Path history) throws IOException {
        LineReader reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .variable(LineReader.HISTORY_FILE, history)
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, true)
                .build();
        terminal.handle(Terminal.Signal.INT, signal -> running.cancel(true));
        SqlContext.warmUp().subscribe();
        out.println("SQL on the " + ContextOptions.nameOf(printer.gpu()) + " backend. Type .help for help.");
        String typed = "";
        while (true) {
            try {
                String line = reader.readLine(typed.isEmpty() ? "sql> " : "...> ");
                if (typed.isEmpty() && line.strip().matches("\\.(quit|exit)")) {
                    break;
                } else if (typed.isEmpty() && line.strip().startsWith(".")) {
                    show(() -> command(line.strip()));
                } else {
                    typed = execute(SqlScript.of(typed + line + "\n"));
                }
            } catch (UserInterruptException e) {
                typed = "";
            } catch (EndOfFileException e) {
                break;
            }
        }
        reader.getHistory().save();
    }

    /** Returns the text that still lacks its semicolon. A failure drops all that follows it. */
    private String execute(SqlScript script) {
        for (String statement : script.statements()) {
            long start = System.nanoTime();
            if (!show(() -> printer.lines(statement))) {
                return "";
            }
            out.printf(Locale.ROOT, "Time: %.3f s%n", (System.nanoTime() - start) / 1e9);
        }
        return script.rest();
    }

    private Mono<List<String>> command(String line) {
        String[] words = line.split("\\s+", 2);
        if (words[0].equals(".schema") && words.length == 2) {
            return printer.sql()
                    .query("SELECT * FROM " + words[1])
                    .schema()
                    .map(schema -> ShowCommand.describe(schema.getFields()));
        }
        return Mono.just(
                line.equals(".tables")
                        ? printer.sql().tableNames()
                        : HELP.lines().toList());
    }

    private boolean show(Supplier<Mono<List<String>>> lines) {
        // Ctrl-C must find the result from before the query begins.
        CompletableFuture<List<String>> result = new CompletableFuture<>();
        running = result;
        Disposable query = Mono.defer(lines)
                .single()
                .subscribeOn(Schedulers.boundedElastic())
                .subscribe(result::complete, result::completeExceptionally);
        try {
            result.join().forEach(out::println);
            return true;
        } catch (CancellationException e) {
            out.println("Cancelled.");
        } catch (CompletionException e) {
            errors.accept(Exceptions.propagate(requireNonNullElse(e.getCause(), e)));
        } finally {
            query.dispose();
        }
        return false;
    }
}
