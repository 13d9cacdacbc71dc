<configuration>
  <!-- For the processes that tests start, whose output they keep. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.reactorgpu" level="INFO"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
