package io.tailrace.decode.dms;

import static io.tailrace.decode.dms.Layout.NONE;
import static java.util.stream.Collectors.groupingBy;

import io.tailrace.decode.dms.FileName.Kind;
import io.tailrace.model.Change.Operation;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Works out the {@link CsvLayout} of a file without a header, whose lines are {@code [Op,]
 * [timestamp,] columns, [change sequence,] [before image]}. Where two readings fit, it asks for a
 * rule.
 */
final class FrameFinder {
  /** The Op, the table and the schema. */
  static final int TRANSACTION_FIELDS = 3;

  private final KnownTable table;
  private final Kind kind;
  private final List<Line> sample;
  private final int width;
  private final List<List<String>> columnLists;

  FrameFinder(KnownTable table, Kind kind, List<Line> lines) {
    this.table = table;
    this.kind = kind;
    sample =
        lines.stream().collect(groupingBy(Line::width)).values().stream()
            .max(
                Comparator.<List<Line>>comparingInt(List::size)
                    .thenComparingInt(alike -> alike.get(0).width()))
            .orElseThrow();
    width = sample.get(0).width();
    columnLists = table.columnLists();
    if (table.key().isEmpty() || columnLists.isEmpty()) {
      throw table.needsKeyAndColumns(table.key().isEmpty() ? "key" : "columns");
    }
  }

  CsvLayout find() {
    int operation = hasOperation() ? 0 : NONE;
    int first = kind == Kind.TRANSACTIONS ? TRANSACTION_FIELDS : operation + 1;
    if (hasTimestamp(first)) {
      return findTail(operation, first, first + 1);
    }
    if (mayBeRespelledTimestamp(first)) {
      throw table.needsRule(
          ("field %d holds a time that is not spelled as DMS spells it (2026-03-01 08:00:00), as if a"
                  + " spreadsheet had saved the file. Use the file as DMS wrote it, unless that field is the"
                  + " table's first column")
              .formatted(first + 1),
          "dms: {timestamp_column: \"\"}");
    }
    return findTail(operation, NONE, first);
  }

  /** Taken for the first column, such a field would shift all the others. */
  private boolean mayBeRespelledTimestamp(int field) {
    int end = field + columnLists.stream().mapToInt(List::size).max().orElseThrow();
    return table.options().timestampColumn() == null
        && width > end
        && !isTemporal(0)
        && !Marks.mostly(sample, end, Marks::isSequence)
        && Marks.mostly(sample, field, Marks::resemblesTimestamp);
  }

  /** Finds the fields after the columns, when those before them are known. */
  CsvLayout findTail(int operation, int timestamp, int first) {
    int sequence =
        IntStream.range(first, width)
            .filter(field -> isChanges() && Marks.mostly(sample, field, Marks::isSequence))
            .max()
            .orElse(NONE);
    int count = columnCount(first, sequence).orElseThrow(() -> misfit(first, sequence));
    int end = Math.max(first + count, sequence + 1);
    // A new column looks like a before-image key, except that it would precede the sequence.
    boolean imaged =
        isChanges()
            && (sequence != NONE || table.options().beforeImagePrefix() != null)
            && isImageWidth(width - end, count)
            && sample.stream().noneMatch(line -> isInsertWithValuesFrom(line, end));
    int tail = width - first - count;
    if (isChanges() && operation == NONE && sequence == NONE && tail > 0) {
      throw misfit(first, sequence);
    }
    int sequenceFromEnd = sequence == NONE ? 0 : width - sequence;
    return new CsvLayout(
        width, operation, timestamp, first, tail, sequenceFromEnd, imaged ? width - end : 0);
  }

  private boolean isChanges() {
    return kind == Kind.CHANGES || kind == Kind.TRANSACTIONS;
  }

  private boolean hasOperation() {
    Boolean stated = isChanges() ? table.options().opInChanges() : table.options().opInLoad();
    if (kind == Kind.TRANSACTIONS) {
      return true;
    } else if (stated != null) {
      return stated;
    } else if (isChanges()) {
      return sample.stream().anyMatch(line -> Marks.operation(line.text(0)) != null);
    }
    return Marks.mostly(sample, 0, "I"::equals)
        && (columnLists.stream().noneMatch(names -> names.size() == width)
            || (Marks.mostly(sample, 1, Marks::isTimestamp) && !isTemporal(1)));
  }

  private boolean hasTimestamp(int field) {
    String stated = table.options().timestampColumn();
    if (stated != null) {
      return !stated.isEmpty();
    }
    // When the table itself starts with timestamps, DMS's makes the run of them one longer.
    int own = (int) IntStream.range(0, width).takeWhile(this::isTemporal).count();
    return Marks.mostly(sample, field, Marks::isTimestamp)
        && (own == 0
            || (width > field + columnLists.get(0).size()
                && Marks.mostly(sample, field + own, Marks::isTimestamp)));
  }

  private boolean isTemporal(int column) {
    List<String> names = columnLists.get(0);
    if (column >= names.size()) {
      return false;
    }
    return switch (table.type(names.get(column)).kind()) {
      case DATETIME, INSTANT -> true;
      default -> false;
    };
  }

  private Optional<Integer> columnCount(int first, int sequence) {
    int rest = width - first;
    if (sequence != NONE) {
      int before = sequence - first;
      return columnLists.stream()
          .filter(names -> names.size() == before || listsSequence(names, before, rest))
          .map(List::size)
          .findFirst();
    }
    List<Integer> counts = columnLists.stream().map(List::size).toList();
    boolean imaged = isChanges() && table.options().beforeImagePrefix() != null;
    return counts.stream()
        .filter(count -> imaged && isImageWidth(rest - count, count))
        .findFirst()
        .or(() -> counts.stream().filter(count -> count <= rest).max(Comparator.naturalOrder()));
  }

  /** A rule may list the change sequence as a column, to have it stored. */
  private static boolean listsSequence(List<String> names, int place, int room) {
    return place < names.size()
        && names.size() <= room
        && names.get(place).toLowerCase(Locale.ROOT).contains("seq");
  }

  private boolean isImageWidth(int fields, int columns) {
    return fields > 0 && (fields == columns || fields == table.key().orElseThrow().size());
  }

  private static boolean isInsertWithValuesFrom(Line line, int field) {
    return Marks.operation(line.text(0)) == Operation.INSERT
        && IntStream.range(field, line.width()).anyMatch(i -> !line.text(i).isEmpty());
  }

  private UnreadableFile misfit(int first, int sequence) {
    if (width == 1) {
      return table.needsRule(
          "its lines have one field, so they seem to use another delimiter",
          OtherDelimiter.rule(OtherDelimiter.firstIn(sample.get(0).text(0)).orElse("DELIMITER")));
    }
    return table.needsRule(
        ("its lines have %d values after %d leading fields of DMS's own (Op, timestamp), but %s is"
                + " known to have %d columns")
            .formatted(
                (sequence == NONE ? width : sequence) - first,
                first,
                table.name(),
                columnLists.get(0).size()),
        "dms:",
        "  other_columns: [[FIRST_COLUMN, NEXT_COLUMN]]  # the columns that this file has",
        "  # If the leading fields were miscounted, state op_in_load, op_in_changes or"
            + " timestamp_column.");
  }
}
