<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.reactorgpu</groupId>
    <artifactId>reactor-gpu-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>reactor-gpu-spark</artifactId>
  <description>Pipelines and plans on the GPUs of a Spark cluster</description>

  <properties>
    <module.name>dev.reactorgpu.spark</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.reactorgpu</groupId>
      <artifactId>reactor-gpu-ops</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.13</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.reactorgpu</groupId>
      <artifactId>reactor-gpu-core</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>dev.reactorgpu</groupId>
      <artifactId>reactor-gpu-io</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.reactorgpu</groupId>
      <artifactId>reactor-gpu-ops</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.reactorgpu</groupId>
      <artifactId>reactor-gpu-sql</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.reactorgpu</groupId>
      <artifactId>reactor-gpu-iceberg</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.reactorgpu</groupId>
      <artifactId>reactor-gpu-sql</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>s3</artifactId>
      <version>${aws.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
