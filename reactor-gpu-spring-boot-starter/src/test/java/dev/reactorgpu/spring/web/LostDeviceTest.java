package dev.reactorgpu.spring.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.DyingDevice;
import dev.reactorgpu.testing.Numbers;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

class LostDeviceTest {
    @Test
    void aFatalErrorInOneRequestTurnsHealthDownAndLaterRequestsAway() throws Exception {
        DyingDevice device = new DyingDevice();
        try (Service service = new Service(BackendKind.CPU, device)) {
            service.serve(Numbers.tables(service.rig, 2, 10));
            assertThat(service.get("/tables", "*/*").statusCode()).isEqualTo(200);

            device.die();
            for (int request = 0; request < 2; request++) {
                HttpResponse<String> response = service.get("/tables", "*/*");
                assertThat(response.statusCode()).isEqualTo(503);
                assertThat(response.headers().firstValue("Retry-After")).isEmpty();
                assertThat(response.body()).contains("restart the process");
            }
            HttpResponse<String> health = service.get("/actuator/health/gpu", "*/*");
            assertThat(health.statusCode()).isEqualTo(503);
            assertThat(health.body()).contains("\"status\":\"DOWN\"", "DeviceLostException", DyingDevice.MESSAGE);
            service.assertClean();
        }
    }
}
