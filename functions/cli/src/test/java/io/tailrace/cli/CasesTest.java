package io.tailrace.cli;

import static org.assertj.core.api.Assertions.fail;

import io.tailrace.testing.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs each folder under {@code cases} through the command line. {@code -Dtailrace.cases=REGEX}
 * chooses some by name.
 */
class CasesTest {
  private static final Path CASES = Repository.file("functions/cli/src/test/resources/cases");
  private static final JsonMapper JSON =
      JsonMapper.builder()
          // A misspelt check would otherwise pass unseen.
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .build();

  static Stream<Arguments> cases() throws IOException {
    Pattern chosen = Pattern.compile(System.getProperty("tailrace.cases", ""));
    try (Stream<Path> files = Files.walk(CASES)) {
      return files
          .filter(file -> file.endsWith("case.json"))
          .map(file -> CASES.relativize(file.getParent()).toString())
          .filter(chosen.asPredicate())
          .sorted()
          .flatMap(name -> read(name).engines().stream().map(engine -> Arguments.of(name, engine)))
          .toList()
          .stream();
    }
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("cases")
  void endsInARightResult(String name, String engine, @TempDir Path folder) throws IOException {
    Case spec = read(name);
    PathUtils.copyDirectory(CASES.resolve(name), folder);
    try (CaseRun run = new CaseRun(spec, engine, folder)) {
      for (Case.Step step : spec.steps()) {
        run.play(step);
      }
      List<String> differences = new ArrayList<>();
      for (Case.Result right : spec.accept()) {
        try {
          run.check(right);
          return;
        } catch (AssertionError difference) {
          differences.add(difference.getMessage());
        }
      }
      fail("%s%n%s%nIt printed:%n%s", spec.about(), differences.get(0), run.output());
    }
  }

  private static Case read(String name) {
    return JSON.readValue(CASES.resolve(name).resolve("case.json"), Case.class);
  }
}
