<?xml version="1.0" encoding="UTF-8"?>
<!-- Resolves japicmp for .ci/compatibility. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.reactorgpu</groupId>
  <artifactId>japicmp-runner</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>0.27.0</version>
    </dependency>
  </dependencies>
</project>
