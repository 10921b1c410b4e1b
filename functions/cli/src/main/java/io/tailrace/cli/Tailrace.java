package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.config.Settings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IFactory;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ScopeType;

/** The top-level command. */
@Command(
    name = "tailrace",
    description = "Keeps SQL tables equal to a source database.",
    versionProvider = BuildVersion.class,
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    usageHelpAutoWidth = true)
public final class Tailrace {
  final Map<String, String> environment;
  final InputStream in;
  final Path stateFolder;

  /**
   * Sets the surroundings of a run.
   *
   * @param stateFolder holds the embedded database and the vault
   */
  public Tailrace(Map<String, String> environment, InputStream in, Path stateFolder) {
    this.environment = environment;
    this.in = in;
    this.stateFolder = stateFolder;
  }

  public static void main(String[] arguments) {
    System.exit(
        new Tailrace(System.getenv(), System.in, Path.of(".tailrace").toAbsolutePath())
            .run(
                // Straight to the descriptor, so that a closed pipe shows in checkError().
                new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8),
                new PrintWriter(System.err, true, UTF_8),
                arguments));
  }

  /** Runs one command line and returns its {@link ExitStatus}. */
  public int run(PrintWriter rawOut, PrintWriter rawErr, String... arguments) {
    List<String> given = new ArrayList<>(List.of(arguments));
    environment.entrySet().stream()
        .filter(variable -> variable.getKey().startsWith("TAILRACE_"))
        .forEach(variable -> given.add(variable.getValue()));
    SafeOutput safe = new SafeOutput(given);
    PrintWriter out = safe.results(rawOut);
    PrintWriter err = safe.messages(rawErr);
    Terminal terminal = new Terminal(this, out, err, rawErr);
    CommandLine commandLine =
        new CommandLine(
            this,
            new IFactory() {
              @Override
              public <K> K create(Class<K> type) throws Exception {
                return type == Terminal.class
                    ? type.cast(terminal)
                    : CommandLine.defaultFactory().create(type);
              }
            });
    commandsFor(arguments).forEach(commandLine::addSubcommand);
    UsageMessageSpec usage = commandLine.getCommandSpec().usageMessage();
    usage.exitCodeListHeading("%nExit status:%n").exitCodeList(ExitStatus.meanings());
    Map<String, IHelpSectionRenderer> sections = new HashMap<>(usage.sectionMap());
    sections.remove(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING);
    sections.put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, CommandGroup::render);
    usage.sectionMap(sections);
    try {
      return commandLine
          .setOut(out)
          .setErr(err)
          .setExpandAtFiles(false)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setParameterExceptionHandler(Failures::wrongUsage)
          .setExecutionExceptionHandler(new Failures(new Settings(environment)))
          .execute(arguments);
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** Reading a command's options loads its classes, so only the one that is named is read. */
  private static List<Class<?>> commandsFor(String[] arguments) {
    String first = arguments.length == 0 ? "" : arguments[0];
    return CommandGroup.allCommands().stream()
        .filter(command -> CommandGroup.nameOf(command).equals(first))
        .findFirst()
        .map(List::<Class<?>>of)
        .orElseGet(CommandGroup::allCommands);
  }
}
