<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>


  <!-- It has no parent, so that importing it sets the versions of these artifacts and of nothing else. -->
  <groupId>dev.reactorgpu</groupId>
  <artifactId>reactor-gpu-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The versions of reactor-gpu's libraries</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.reactorgpu</groupId>
        <artifactId>reactor-gpu-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.reactorgpu</groupId>
        <artifactId>reactor-gpu-test</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.reactorgpu</groupId>
        <artifactId>reactor-gpu-io</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.reactorgpu</groupId>
        <artifactId>reactor-gpu-ops</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.reactorgpu</groupId>
        <artifactId>reactor-gpu-sql</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.reactorgpu</groupId>
        <artifactId>reactor-gpu-iceberg</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.reactorgpu</groupId>
        <artifactId>reactor-gpu-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.reactorgpu</groupId>
        <artifactId>reactor-gpu-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <!-- NVRTC, for a machine that has a driver and no CUDA toolkit. Nothing brings it unless you add it. -->
      <dependency>
        <groupId>org.bytedeco</groupId>
        <artifactId>cuda-redist</artifactId>
        <version>13.3-9.25-1.5.14</version>
        <classifier>linux-x86_64</classifier>
        <scope>runtime</scope>
        <exclusions>
          <exclusion>
            <groupId>*</groupId>
            <artifactId>*</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <!-- Lets "mvn spotless:apply" pass through this module. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
