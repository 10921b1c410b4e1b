package io.tailrace.decode.read;

import io.tailrace.model.SourceTable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Debezium's way of naming a topic after a table. */
public final class TopicNames {
  private TopicNames() {}

  /** Reads as much of {@code server.database.schema.table} as the name has. */
  public static @Nullable SourceTable table(String topic) {
    String[] parts = topic.split("\\.", -1);
    int last = parts.length - 1;
    if (parts[last].isEmpty()) {
      return null;
    } else if (last < 3) {
      return new SourceTable(
          last == 2 ? parts[0] : "", "", last > 0 ? parts[last - 1] : "", parts[last]);
    }
    String server = String.join(".", Arrays.copyOf(parts, last - 2));
    return new SourceTable(server, parts[last - 2], parts[last - 1], parts[last]);
  }

  /** Whether the name is the table's, given that topics and schemas replace odd characters. */
  public static boolean names(String name, SourceTable table) {
    boolean withDatabase = !table.database().isEmpty() && name.split("\\.", -1).length > 3;
    String own = withDatabase ? table.database() + "." + table : table.toString();
    return ("." + plain(name)).endsWith("." + plain(own));
  }

  private static String plain(String name) {
    return name.replaceAll("[^A-Za-z0-9.]", "_");
  }
}
