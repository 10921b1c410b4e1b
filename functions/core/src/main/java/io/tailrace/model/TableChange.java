package io.tailrace.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one statement at the source did to one table.
 *
 * @param id the same whenever the statement is delivered. Both halves of a rename share it.
 * @param other in a rename, the table's other name
 * @param doubt why the rows from before it may no longer equal the source's, or empty
 */
public record TableChange(
    long id,
    SourceTable table,
    Position position,
    Kind kind,
    @Nullable SourceTable other,
    List<ColumnChange> columns,
    String doubt) {

  /** The kinds of change. Their names are stored. */
  public enum Kind {
    /** A snapshot has listed its columns. */
    DESCRIBED,
    CREATED,
    CREATED_IF_ABSENT,
    ALTERED,
    /** The table stays in the copy. */
    DROPPED,
    /** A MySQL database is dropped, whose tables the statement does not name. */
    SCHEMA_DROPPED,
    /** A helper table of an online schema change has served its purpose, and leaves the copy. */
    DISCARDED,
    RENAMED_TO,
    RENAMED_FROM
  }

  public SourceTable otherName() {
    return Objects.requireNonNull(other);
  }

  /** Whether it happened after a change, a stored row or another statement. */
  public boolean follows(Position earlier) {
    return earlier.equals(Position.NONE) || Precedence.compare(earlier, position) < 0;
  }

  public TableChange as(Kind otherKind) {
    return new TableChange(id, table, position, otherKind, other, columns, doubt);
  }

  public TableChange with(List<ColumnChange> otherColumns) {
    return new TableChange(id, table, position, kind, other, otherColumns, doubt);
  }

  /** This with a doubt, unless it has one already. */
  public TableChange doubted(String why) {
    return new TableChange(
        id, table, position, kind, other, columns, doubt.isEmpty() ? why : doubt);
  }

  /** The other half of a rename, which belongs to the new name. */
  public TableChange arrival() {
    return new TableChange(
        id,
        /* table= */ otherName(),
        position,
        Kind.RENAMED_FROM,
        /* other= */ table,
        List.of(),
        "");
  }

  /** The columns whose names changed, from former to new. */
  public Map<String, String> renames() {
    Map<String, String> renames = new LinkedHashMap<>();
    for (ColumnChange column : columns) {
      if (column instanceof ColumnChange.Altered altered
          && !altered.former().equals(altered.name())) {
        renames.put(altered.former(), altered.name());
      }
    }
    return renames;
  }
}
