<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0}: %message%n%exception{2}</pattern>
    </encoder>
  </appender>
  <!-- The tests make many requests fail on purpose. -->
  <logger name="org.springframework" level="OFF"/>
  <logger name="reactor.netty" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
