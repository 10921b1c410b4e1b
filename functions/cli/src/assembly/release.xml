<?xml version="1.0" encoding="UTF-8"?>
<!-- Runs and deploys with no Maven: the Lambda jar stands where template.yaml looks for it. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>../../tailrace</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>target/tailrace-cli.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>../lambda/target/tailrace-lambda.jar</source>
      <outputDirectory>functions/lambda/target</outputDirectory>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>../..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>*.md</include>
        <include>LICENSE</include>
        <include>template.yaml</include>
        <include>samconfig.toml</include>
        <include>docs/**</include>
        <include>events/**</include>
        <include>infra/**</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib/dependencies</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
    </dependencySet>
  </dependencySets>
</assembly>
