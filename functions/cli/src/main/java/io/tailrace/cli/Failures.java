package io.tailrace.cli;

import io.tailrace.config.InvalidSetting;
import io.tailrace.config.Settings;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;
import tools.jackson.core.JacksonException;

/** Turns an exception into a message and an exit status. */
final class Failures implements IExecutionExceptionHandler {
  private final Settings settings;

  Failures(Settings settings) {
    this.settings = settings;
  }

  static int wrongUsage(ParameterException mistake, String[] unusedArguments) {
    CommandLine command = mistake.getCommandLine();
    PrintWriter err = command.getErr();
    String message = String.valueOf(mistake.getMessage());
    if (message.equals("Missing required subcommand")) {
      command.usage(err);
      return ExitStatus.WRONG_USAGE;
    }
    print(err, message);
    UnmatchedArgumentException.printSuggestions(mistake, err);
    err.printf("See `%s --help`.%n", command.getCommandSpec().qualifiedName());
    return ExitStatus.WRONG_USAGE;
  }

  @Override
  public int handleExecutionException(Exception failure, CommandLine command, ParseResult parsed) {
    print(command.getErr(), describe(failure));
    if (settings.optional("TAILRACE_DEBUG").isPresent()) {
      failure.printStackTrace(command.getErr());
    }
    return failure instanceof InvalidSetting ? ExitStatus.WRONG_USAGE : ExitStatus.FAILED;
  }

  private static String describe(Throwable failure) {
    if (failure instanceof UncheckedIOException && failure.getCause() != null) {
      String cause = describe(failure.getCause());
      return failure.getCause().toString().equals(failure.getMessage())
          ? cause
          : failure.getMessage() + ": " + cause;
    }
    if (failure instanceof NoSuchFileException missing) {
      return missing.getFile() + " does not exist.";
    }
    if (failure instanceof AccessDeniedException denied) {
      return "No permission to use " + denied.getFile() + ".";
    }
    // The parser's messages quote the input, which may be row values.
    if (failure.getMessage() == null || failure instanceof JacksonException) {
      return failure.getClass().getName() + ". Set TAILRACE_DEBUG=1 to see where.";
    }
    return failure.getMessage();
  }

  private static void print(PrintWriter err, String message) {
    err.println("tailrace: " + TerminalText.lines(message));
  }
}
