package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TailraceTest {
  @TempDir Path folder;

  @Test
  void printsTheVersionOfTheBuild() {
    assertThat(new Cli(folder).run("--version").out()).matches("tailrace \\d+\\.\\d+\\.\\d+.*\\R");
  }

  @Test
  void helpListsEachCommandOnceUnderItsJob() {
    String help = new Cli(folder).run("--help").out();

    assertThat(help).containsSubsequence("Try it:", "  demo ", "Copy changes:", "  apply ");
    assertThat(CommandGroup.allCommands())
        .allSatisfy(
            command ->
                assertThat(help).containsOnlyOnce("\n  " + CommandGroup.nameOf(command) + " "));
  }

  @Test
  void aCommandsHelpListsOnlyItsOwnSubcommands() {
    assertThat(new Cli(folder).run("capture", "--help").out())
        .contains("Commands:", "  install ")
        .doesNotContain("Try it");
  }

  @Test
  void aMisplacedUrlIsWrongUsageAndItsPasswordIsNotRepeated() {
    Cli.Result result = new Cli(folder).run("jdbc:mysql://127.0.0.1/shop?password=hunter2");

    assertThat(result.status()).isEqualTo(ExitStatus.WRONG_USAGE);
    assertThat(result.err()).contains("tailrace --help").doesNotContain("hunter2");
  }
}
