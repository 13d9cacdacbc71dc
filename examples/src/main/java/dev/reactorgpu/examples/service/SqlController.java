package dev.reactorgpu.examples.service;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.sql.SqlContext;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** SQL over the datasets. No query can name a path, and none runs for longer than its time limit. */
@RestController
final class SqlController {
    private final GpuContext gpu;
    private final Datasets datasets;
    private final Duration timeLimit;

    SqlController(GpuContext gpu, Datasets datasets, @Value("${service.sql-time-limit:30s}") Duration timeLimit) {
        this.gpu = gpu;
        this.datasets = datasets;
        this.timeLimit = timeLimit;
    }

    /** The request's parameters are the query's, as text. */
    @PostMapping(path = "/sql", consumes = MediaType.TEXT_PLAIN_VALUE)
    Flux<GpuTable> query(@RequestBody String query, @RequestParam Map<String, String> values) {
        Mono<Void> deadline = Mono.delay(timeLimit)
                .then(Mono.error(() -> new ResponseStatusException(
                        HttpStatus.GATEWAY_TIMEOUT, "The query took longer than " + timeLimit.toMillis() + " ms.")));
        return tablesOf(query)
                .flatMapMany(sql -> sql.query(query, values).toFlux(gpu))
                .takeUntilOther(deadline)
                .onErrorMap(datasets::explain);
    }

    /** Datasets come and go, and each is checked for links before its use. So a request has its own tables: those that its text may name. */
    private Mono<SqlContext> tablesOf(String query) {
        String text = query.toLowerCase(Locale.ROOT);
        return datasets.names()
                .filter(name -> Pattern.compile("(?<!\\w)" + name.toLowerCase(Locale.ROOT) + "(?!\\w)")
                        .matcher(text)
                        .find())
                .concatMap(name -> datasets.source(name).map(source -> Map.entry(name, source)))
                .collect(SqlContext::create, (sql, table) -> sql.register(table.getKey(), table.getValue()));
    }
}
