package io.tailrace.cli.generate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** CSV with a header. Changes start with their operation, and NULL is an empty field. */
record CsvOutput(FakeTable table, Function<RowEvent, Path> fileOf) implements Output {
  private static final int PART = 10_000;
  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

  static CsvOutput plain(FakeTable table, Path folder) {
    return new CsvOutput(table, event -> folder.resolve(table.name() + ".csv"));
  }

  /** The files come close to the sizes at which DMS starts a new one: 1 GB and 32 MB. */
  static CsvOutput dms(FakeTable table, DmsFolder folder) {
    return new CsvOutput(
        table,
        event ->
            folder.file(event, (event.kind() == RowEvent.Kind.LOAD ? 500 : 15) * PART, ".csv"));
  }

  @Override
  public int recordsPerPart() {
    return PART;
  }

  @Override
  public InOrder write(List<RowEvent> part) throws IOException {
    RowEvent first = part.get(0);
    Path file = fileOf.apply(first);
    List<@Nullable String> header = start(first, DmsFolder.OPERATION_COLUMN);
    table.fields().forEach(field -> header.add(field.name()));
    byte[] rows = csv(part.stream().map(this::fields).toList());
    return () -> {
      if (Files.notExists(file)) {
        Files.write(file, csv(List.of(header)));
      }
      Files.write(file, rows, APPEND);
    };
  }

  private List<@Nullable String> fields(RowEvent event) {
    List<@Nullable String> fields = start(event, DmsFolder.operation(event));
    for (Object value : table.row(event.id(), event.version())) {
      fields.add(
          value instanceof LocalDateTime time
              ? TIMESTAMP.format(time)
              : Objects.toString(value, null));
    }
    return fields;
  }

  private static List<@Nullable String> start(RowEvent event, String operation) {
    return new ArrayList<>(event.kind() == RowEvent.Kind.LOAD ? List.of() : List.of(operation));
  }

  private static byte[] csv(List<List<@Nullable String>> records) throws IOException {
    StringWriter text = new StringWriter();
    try (CsvWriter csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(text)) {
      records.forEach(csv::writeRecord);
    }
    return text.toString().getBytes(UTF_8);
  }
}
