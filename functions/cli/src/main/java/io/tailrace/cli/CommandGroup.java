package io.tailrace.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;

/** Every command, by the job that it is for and in the order in which help lists them. */
enum CommandGroup {
  TRY("Try it", DemoCommand.class, GenerateCommand.class),
  PREPARE("Prepare a source", DoctorCommand.class, InitCommand.class, AnalyzeCommand.class),
  COPY(
      "Copy changes",
      ApplyCommand.class,
      ConsumeCommand.class,
      CaptureCommand.class,
      BackfillCommand.class),
  LOOK("Look at the copy", StatusCommand.class, SqlCommand.class),
  MEND(
      "Put the copy right",
      RejectedCommand.class,
      ReplayCommand.class,
      InspectCommand.class,
      EraseCommand.class,
      VerifyCommand.class,
      IndexCommand.class),
  WATCH("Watch AWS services", DmsCommand.class, SpectrumCommand.class);

  private final String heading;

  @SuppressWarnings("ImmutableEnumChecker") // List.of cannot be changed.
  private final List<Class<?>> commands;

  CommandGroup(String heading, Class<?>... commands) {
    this.heading = heading;
    this.commands = List.of(commands);
  }

  static List<Class<?>> allCommands() {
    return Stream.of(values()).flatMap(group -> group.commands.stream()).toList();
  }

  static String nameOf(Class<?> command) {
    return command.getAnnotation(Command.class).name();
  }

  /** The list of commands in the top-level help. */
  static String render(Help help) {
    int width = help.subcommands().keySet().stream().mapToInt(String::length).max().orElse(0);
    StringBuilder text = new StringBuilder();
    for (CommandGroup group : values()) {
      Map<String, String> rows = new LinkedHashMap<>();
      for (Class<?> command : group.commands) {
        rows.put(
            nameOf(command) + " ".repeat(Math.max(0, width - nameOf(command).length())),
            command.getAnnotation(Command.class).description()[0]);
      }
      text.append(help.createHeading("%n%s:%n", group.heading)).append(help.createTextTable(rows));
    }
    return text.toString();
  }
}
