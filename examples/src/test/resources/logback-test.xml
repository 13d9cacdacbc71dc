<configuration>
  <!-- The tests make many requests fail on purpose. -->
  <root level="OFF"/>
</configuration>
