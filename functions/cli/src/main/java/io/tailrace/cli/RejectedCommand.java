package io.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.tailrace.config.InvalidSetting;
import io.tailrace.engine.Engine;
import io.tailrace.engine.RejectedFilter;
import io.tailrace.engine.RejectedKeys;
import io.tailrace.engine.RejectedRecord;
import io.tailrace.model.RawRecord;
import io.tailrace.model.Rejection.Reason;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rejected", description = "List, show or discard set-aside records.")
final class RejectedCommand implements Callable<Integer> {
  private static final int ID_LENGTH_PRINTED = 12;

  enum Action {
    LIST,
    SHOW,
    DISCARD
  }

  /** A record, in the shape that {@code --format json} prints. */
  record Entry(
      String id,
      Instant time,
      String table,
      Reason reason,
      String origin,
      String message,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> key) {
    static Entry of(RejectedRecord record, Map<String, String> key) {
      return new Entry(
          record.id(),
          record.time(),
          record.table(),
          record.rejection().reason(),
          record.origin(),
          record.rejection().message(),
          key);
    }
  }

  /** A record with its content, as text and as its exact bytes. */
  record Shown(
      @JsonUnwrapped Entry entry,
      String format,
      String content,
      String contentBase64,
      @Nullable String decoded) {}

  private record Group(String table, Reason reason) {}

  private record GroupSummary(long records, String firstMessage) {}

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "ACTION",
      description = "list (the default), show or discard.")
  private Action action = Action.LIST;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "ID",
      description = "A record's id, or enough of its start to tell it from the others.")
  private @Nullable String id;

  @Mixin private RejectedOptions chosen;

  @Option(
      names = "--key",
      paramLabel = "COLUMN=VALUE",
      description = "Only records of this row. Give it once for each column.")
  private List<String> key = List.of();

  @Option(names = "--all", description = "Lets discard remove every record.")
  private boolean all;

  @Mixin private DestinationOptions options;
  @Mixin private FormatOption format;
  @Mixin private Terminal terminal;

  @Override
  public Integer call() {
    RejectedFilter filter = chosen.filter(id);
    if (action == Action.SHOW && id == null) {
      throw new InvalidSetting("Name the record to show. `tailrace rejected` lists the ids.");
    }
    if (action == Action.DISCARD && filter.equals(RejectedFilter.ALL) && key.isEmpty() && !all) {
      throw new InvalidSetting(
          "Discarding is final. Give an id, --table, --reason, --key or --all.");
    }
    try (CommandDestination destination = options.open()) {
      Engine engine = destination.engine();
      switch (action) {
        case LIST -> list(engine, filter);
        case SHOW -> show(engine, chosen.theOne(engine, id));
        case DISCARD -> discard(engine);
      }
    }
    return ExitStatus.OK;
  }

  private void forEach(Engine engine, RejectedFilter filter, Consumer<RejectedKeys.Keyed> each) {
    Map<String, String> values = KeyArguments.parse(key);
    engine
        .rejectedKeys()
        .forEach(
            filter,
            record -> {
              if (values.isEmpty() || record.has(values)) {
                each.accept(record);
              }
            });
  }

  private void list(Engine engine, RejectedFilter filter) {
    if (format.value() == Format.JSON) {
      try (JsonList list = new JsonList(terminal.out())) {
        forEach(
            engine,
            filter,
            record -> list.generator().writePOJO(Entry.of(record.entry().record(), record.key())));
      }
      return;
    }
    Map<Group, GroupSummary> groups = new LinkedHashMap<>();
    TextTable records = terminal.table("Id", "Time", "Table", "Key", "Reason", "Origin");
    forEach(
        engine,
        filter,
        record -> {
          Entry entry = Entry.of(record.entry().record(), record.key());
          records.row(
              entry.id.substring(0, Math.min(entry.id.length(), ID_LENGTH_PRINTED)),
              entry.time.truncatedTo(ChronoUnit.SECONDS),
              entry.table,
              KeyArguments.text(entry.key),
              entry.reason,
              entry.origin);
          groups.merge(
              new Group(entry.table, entry.reason),
              new GroupSummary(1, entry.message),
              (sum, next) -> new GroupSummary(sum.records + 1, sum.firstMessage));
        });
    if (groups.isEmpty()) {
      terminal.out().println("No set-aside records.");
      return;
    }
    records.close();
    groups.forEach(
        (group, summary) ->
            terminal
                .out()
                .printf(
                    "%n%s, %s: %d record(s). The first:%n%s",
                    TerminalText.line(group.table),
                    group.reason,
                    summary.records,
                    TerminalText.lines(summary.firstMessage).indent(2)));
  }

  private void show(Engine engine, RejectedRecord record) {
    RawRecord kept =
        engine
            .content(record)
            .orElseThrow(
                () ->
                    new CommandFailed(
                        "The record holds hidden values, and is not in this vault. Set"
                            + " TAILRACE_VAULT to the function's."));
    Entry entry = Entry.of(record, Map.of());
    String text = new String(kept.content(), UTF_8);
    String decoded = DecodedContent.of(kept, terminal);
    if (format.value() == Format.JSON) {
      terminal.printJson(
          new Shown(
              entry,
              kept.format(),
              text,
              Base64.getEncoder().encodeToString(kept.content()),
              decoded));
      return;
    }
    terminal
        .out()
        .println(
            TerminalText.lines(
                "Id:      %s\nTime:    %s\nTable:   %s\nOrigin:  %s\nReason:  %s\nMessage: %s\n\n%s"
                    .formatted(
                        entry.id,
                        entry.time,
                        entry.table,
                        entry.origin,
                        entry.reason,
                        entry.message,
                        decoded == null ? text : text + "\n\nDecoded:\n" + decoded)));
  }

  private void discard(Engine engine) {
    RejectedFilter filter = chosen.resolve(engine, id);
    long discarded;
    if (key.isEmpty()) {
      discarded = engine.discard(filter);
    } else {
      List<RejectedKeys.Keyed> records = new ArrayList<>();
      forEach(engine, filter, records::add);
      engine.rejectedKeys().remove(records);
      discarded = records.size();
    }
    if (format.value() == Format.JSON) {
      terminal.printJson(Map.of("discarded", discarded));
    } else {
      terminal.out().printf("Discarded %d record(s).%n", discarded);
    }
  }
}
