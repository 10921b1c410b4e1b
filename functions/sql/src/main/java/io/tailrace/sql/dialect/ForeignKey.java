package io.tailrace.sql.dialect;

import java.util.List;

/**
 * A foreign key. Its tables are named as in {@link RowSql#table}.
 *
 * @param passesOnDeletes whether deleting a parent deletes or changes its children
 * @param passesOnUpdates whether children follow their parent to a new key
 * @param leadsFurther whether the child is a table that Tailrace writes, or a parent itself
 */
public record ForeignKey(
    String child,
    List<String> columns,
    String parent,
    List<String> parentColumns,
    boolean passesOnDeletes,
    boolean passesOnUpdates,
    boolean leadsFurther) {}
