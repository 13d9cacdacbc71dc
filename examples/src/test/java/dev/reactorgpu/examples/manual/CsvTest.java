package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.test.TestTables.verifyRows;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.test.GpuExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The CSV source that the manual quotes. */
@ExtendWith(GpuExtension.class)
class CsvTest {
    record Order(String zip, LocalDate day, double amount) {}

    @Test
    void anExportOfASpreadsheet(GpuContext gpu, @TempDir Path folder) throws IOException {
        Files.writeString(
                folder.resolve("orders.csv"),
                "\uFEFFOrders\r\n\r\nzip;day;amount\r\n01067;03/04/2024;1.234,50\r\n;;\r\n");

        CsvSource source = CsvSource.of(folder).decimalComma().datePattern("%d/%m/%Y");
        Frame orders = Frame.scan(source);

        verifyRows(orders.toFlux(gpu), Order.class)
                .expectNext(new Order("01067", LocalDate.of(2024, 4, 3), 1234.5))
                .verifyComplete();
    }
}
